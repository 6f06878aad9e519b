"""The part of a model's report that shows its scorecard, in the card's own unit."""

import math

import numpy as np

from fairsql._audit.metrics import ratio
from fairsql._front.report import charts
from fairsql._front.report.page import MIN_ROWS_SHOWN, BarGrid, Chart, Content, Section, SideBySide
from fairsql._front.summaries.display import Grid, count, figure
from fairsql._jobs.methods import GIVEN
from fairsql._model.arrays import Floats
from fairsql._model.bins import Bins, Categories
from fairsql._model.fitted import Fitted
from fairsql._model.notes import worded
from fairsql._model.rule import POINTS_PER_NAT, Rule
from fairsql._scorecards.information import bin_statistics, information_value

_MAX_FEATURES = 30
_MAX_CATEGORIES = 15
_MAX_POINT_COLUMNS = 3


def points_text(rule: Rule, stored: float, sign: str = "") -> str:
    """Stored points, or a total of them, exactly as they are in the card's unit."""
    return figure(rule.in_points(stored), f"{sign},.3f").rstrip("0").rstrip(".")


def scorecard_section(fitted: Fitted) -> Section:
    rule = fitted.rule
    if rule.score:
        return Section("Scorecard", [f"There is none: the score is another model's, read from {rule.score.name}."])
    features = range(len(rule.features))
    importance = [_mean_deviation(*_points_and_rows(fitted, feature)) for feature in features]
    shown = sorted(features, key=lambda feature: -importance[feature])[:_MAX_FEATURES]
    text = "Beside a bin's points are its training rows"
    text += " and their share of favorable labels." if fitted.bin_labels else "."
    if len(shown) < len(features):
        text += f" These are the {len(shown)} of {len(features)} features that move scores most."
    text += worded(" Model.scorecard has every bin.")
    names = [rule.features[feature].column.name for feature in shown]
    svg = charts.bars(names, [rule.in_points(importance[feature]) for feature in shown], "points")
    contents: list[Content] = [
        _how_it_scores(fitted),
        Chart(svg, "How far each feature moves a training row's score from its group's mean, on average."),
        *_information_contents(fitted, shown),
        text,
        SideBySide([_feature_grid(fitted, feature) for feature in shown]),
    ]
    return Section("Scorecard", contents)


def _how_it_scores(fitted: Fitted) -> str:
    """How points add up to a decision, and what a point is worth."""
    rule = fitted.rule
    base = f", and {points_text(rule, rule.base_points)} base points" if rule.base_points else ""
    sentences = [f"A row's score is the sum of its bins' points{base}."]
    if fitted.settings.method == "nb":
        offsets = (f"{rule.groups.show(group)} {card.offset:+,}" for group, card in enumerate(rule.cards))
        sentences.append(f"The group itself adds points: {', '.join(offsets)}.")
    cutoffs = [card.cut.cutoff for card in rule.cards]
    if min(cutoffs) == max(cutoffs):
        sentences.append(f"The cutoff is {points_text(rule, cutoffs[0])}.")
    else:
        lowest = points_text(rule, min(cutoffs))
        sentences.append(f"Each group has its own cutoff, from {lowest} to {points_text(rule, max(cutoffs))}.")
    if rule.knockouts:
        names = " or ".join(column.name for column in rule.knockouts)
        sentences.append(f"A row with a yes in {names} is refused whatever its score, and is in no count below.")
    if len(fitted.odds) == 1 and (slope := fitted.odds[0].slope) > 0:
        doubling = rule.in_points(math.log(2) * POINTS_PER_NAT / slope)
        points = format(doubling, charts.points_format([doubling]))
        sentences.append(f"In training, {points} more points doubled the odds of a favorable label.")
    return " ".join(sentences)


def _information_contents(fitted: Fitted, features: list[int]) -> list[Content]:
    """Each feature's information value and range of points, or nothing for a model that holds no labels by bin."""
    if not fitted.bin_labels:
        return []
    rule = fitted.rule
    lines = []
    for feature in features:
        points = [points for card in rule.cards for points in card.points[feature]]
        is_partial = any(each.labelled and each.iv is None for each in bin_statistics(fitted, feature))
        value = figure(information_value(fitted, feature)) + (" *" if is_partial else "")
        name = rule.features[feature].column.name
        lines.append([name, value, points_text(rule, min(points)), points_text(rule, max(points))])
    text = (
        "The information value says how well a feature alone tells the labels apart, in the training rows. By a common "
        "rule of thumb, under 0.02 is of no use and over 0.3 is strong."
    )
    if any(value.endswith("*") for _, value, *_ in lines):
        text += " * Without the bins that have only one label, whose value would be infinite."
    return [text, Grid(["feature", "information value", "lowest points", "highest points"], lines)]


def _points_and_rows(fitted: Fitted, feature: int) -> tuple[Floats, Floats]:
    """A feature's points and its training rows, both by group and bin."""
    points = [fitted.rule.card_of(group).points[feature] for group in range(len(fitted.rule.groups))]
    return np.array(points, dtype=float), np.array(fitted.bin_rows[feature])


def _mean_deviation(points: Floats, rows: Floats) -> float:
    """The mean absolute distance of a row's points from its group's mean."""
    means = [
        ratio(group_points @ group_rows, group_rows.sum()) or 0
        for group_points, group_rows in zip(points, rows, strict=True)
    ]
    deviations = np.abs(points - np.array(means)[:, None])
    return ratio((deviations * rows).sum(), rows.sum()) or 0.0


def _feature_grid(fitted: Fitted, feature: int) -> BarGrid:
    bins = fitted.rule.features[feature]
    points_by_group, rows_by_group = _points_and_rows(fitted, feature)
    rows = rows_by_group.sum(axis=0)
    point_headings, points = _point_columns(fitted, points_by_group)
    label_counts = fitted.bin_labels[feature] if fitted.bin_labels else None
    header = [bins.column.name, "rows", *(["favorable"] if label_counts else []), *point_headings]
    labels = bins.labels()
    cell_width = 2 * (np.abs(points).max() or 1)  # in points; zero lies in the middle of the cell
    # A given card's bins are the lender's own words, so even a rare one reveals nobody's value.
    shown = list(range(bins.size)) if fitted.settings.method == GIVEN else _bins_to_show(bins, rows)
    lines = []
    bars = []
    for index in shown:
        line = [labels[index], count(rows[index])]
        line_bars = [(0.0, rows[index] / (rows.max() or 1))]
        if label_counts:
            unfavorable, favorable = label_counts[index]
            labelled = unfavorable + favorable
            rate = ratio(favorable, labelled) if labelled >= MIN_ROWS_SHOWN else None
            line.append(figure(rate, ".0%"))
            line_bars.append((0.0, rate or 0.0))
        for value in points[:, index]:
            line.append(points_text(fitted.rule, value, "+"))
            line_bars.append((0.5 + min(value, 0) / cell_width, 0.5 + max(value, 0) / cell_width))
        lines.append(line)
        bars.append(line_bars)
    if hidden := bins.size - len(shown):
        hidden_rows = float(np.delete(rows, shown).sum())
        lines.append([f"({hidden:,} rarer)", count(hidden_rows), *[""] * (len(header) - 2)])
        bars.append([(0.0, 0.0)] * (len(header) - 1))
    if in_no_bin := float(np.sum(fitted.rows_in_no_bin(feature))):
        unseen = points_text(fitted.rule, fitted.rule.unseen_points[feature], "+")
        lines.append(["(in no bin)", count(in_no_bin), *[""] * (len(header) - 3), unseen])
        bars.append([(0.0, 0.0)] * (len(header) - 1))
    return BarGrid(Grid(header, lines), bars)


def _point_columns(fitted: Fitted, points: Floats) -> tuple[list[str], Floats]:
    """The headings and values of the points to show: one column if all groups agree, and a range if there are many."""
    groups = fitted.rule.groups
    if (points == points[0]).all():
        return ["points"], points[:1]
    if len(groups) <= _MAX_POINT_COLUMNS:
        return [groups.show(group) for group in range(len(groups))], points
    return ["lowest group", "highest group"], np.stack([points.min(axis=0), points.max(axis=0)])


def _bins_to_show(bins: Bins, rows: Floats) -> list[int]:
    """All ranges of a number in order, or the most common categories."""
    if not isinstance(bins, Categories):
        return list(range(bins.size))
    by_size = sorted(range(bins.size), key=lambda index: -rows[index])
    return [index for index in by_size if rows[index] >= MIN_ROWS_SHOWN][:_MAX_CATEGORIES]
