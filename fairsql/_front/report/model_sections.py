"""The sections on a model's scorecard, its scores, its trade-off and its drift."""

import numpy as np

from fairsql._audit.metrics import ratio
from fairsql._front.report import charts
from fairsql._front.report.charts import Spread, accuracy_against_gap
from fairsql._front.report.parts import FEWEST_SHOWN, Barred, Cards, Chart, Section
from fairsql._front.results.check_figures import CheckFigures
from fairsql._front.results.check_text import check_facts, details, ranked_features
from fairsql._front.results.display import Block, Facts, Grid, count, figure
from fairsql._front.results.model_text import drivers_table
from fairsql._jobs.review import Review
from fairsql._model.arrays import Floats
from fairsql._model.bins import Categories
from fairsql._model.fitted import Fitted

_MOST_FEATURES = 30
_MOST_CATEGORIES = 15
_MOST_CARDS = 3
_PANELS_PER_CHART = 12  # which keeps a chart within a printed page
_MOST_DRIVERS = 15


def scorecard_section(fitted: Fitted) -> Section:
    rule = fitted.rule
    if rule.score:
        return Section("Scorecard", [f"There is none: the score is another model's, read from {rule.score.name}."])
    sways = [_sway(*_points_and_rows(fitted, feature)) for feature in range(len(rule.features))]
    shown = sorted(range(len(sways)), key=lambda feature: -sways[feature])[:_MOST_FEATURES]
    text = "A row's score is the sum of its bins' points. More points favor selection; 1,000 multiply the odds by 2.7."
    if fitted.settings.method == "nb":
        offsets = (f"{rule.groups.show(group)} {card.offset:+,}" for group, card in enumerate(rule.cards))
        text += f" The group itself adds points: {', '.join(offsets)}."
    if len(shown) < len(sways):
        text += f" These are the {len(shown)} of {len(sways)} features that move scores most."
    drawn = charts.bars([rule.features[i].column.name for i in shown], [sways[i] for i in shown], "points")
    return Section(
        "Scorecard",
        [
            f"{text} Beside a bin's points are its training rows and their share of favorable labels. "
            "Model.scorecard has every bin.",
            Chart(drawn, "How far each feature moves a training row's score from its group's mean, on average."),
            Cards([_feature_grid(fitted, feature) for feature in shown]),
        ],
    )


def _points_and_rows(fitted: Fitted, feature: int) -> tuple[Floats, Floats]:
    """By group and bin."""
    points = [fitted.rule.card_of(group).points[feature] for group in range(len(fitted.rule.groups))]
    return np.array(points, dtype=float), np.array(fitted.bin_rows[feature])


def _sway(points: Floats, rows: Floats) -> float:
    means = np.array([ratio(own @ weights, weights.sum()) or 0 for own, weights in zip(points, rows, strict=True)])
    return float((np.abs(points - means[:, None]) * rows).sum() / rows.sum())


def _feature_grid(fitted: Fitted, feature: int) -> Barred:
    bins, groups = fitted.rule.features[feature], fitted.rule.groups
    points, by_group = _points_and_rows(fitted, feature)
    rows, labels = by_group.sum(axis=0), bins.labels()
    if (points == points[0]).all():
        header, points = ["points"], points[:1]
    elif len(groups) <= _MOST_CARDS:
        header = [groups.show(group) for group in range(len(groups))]
    else:
        header, points = ["lowest group", "highest group"], np.stack([points.min(axis=0), points.max(axis=0)])
    shown = list(range(bins.size))
    if isinstance(bins, Categories):
        common = [b for b in sorted(shown, key=lambda b: -rows[b]) if rows[b] >= FEWEST_SHOWN]
        shown = common[:_MOST_CATEGORIES]
    known = fitted.bin_labels[feature] if fitted.bin_labels else None
    rates = [[ratio(good, bad + good) if bad + good >= FEWEST_SHOWN else None] for bad, good in known or ()]
    rates, reach = rates or [[]] * bins.size, 2 * (np.abs(points).max() or 1)
    lines = [
        [
            labels[b],
            count(rows[b]),
            *(figure(rate, ".0%") for rate in rates[b]),
            *(figure(p, "+,.0f") for p in points[:, b]),
        ]
        for b in shown
    ]
    bars = [
        [
            (0.0, rows[b] / rows.max()),
            *((0.0, rate or 0.0) for rate in rates[b]),
            *((0.5 + min(own, 0) / reach, 0.5 + max(own, 0) / reach) for own in points[:, b]),
        ]
        for b in shown
    ]
    header = ["rows", *(["favorable"] if known else []), *header]
    if rest := bins.size - len(shown):
        lines.append([f"({rest:,} rarer)", count(float(np.delete(rows, shown).sum())), *[""] * (len(header) - 1)])
        bars.append([(0.0, 0.0)] * len(header))
    return Barred(Grid([bins.column.name, *header], lines), bars)


def score_section(fitted: Fitted, found: Review) -> Section:
    rule = fitted.rule
    spreads = [
        Spread(
            rule.groups.show(group) if found.batch.grouped else "all rows",
            own.scores,
            own.weights.sum(axis=1) / own.weights.sum(),
            rule.card_of(group).cut.cutoff,
        )
        for group, own in found.scores.items()
        if own.weights.sum() >= FEWEST_SHOWN * found.unit
    ]
    text = "A row is selected when its score reaches its group's cutoff."
    if rule.blind:
        text = "A row is selected when its score reaches the cutoff. Scoring does not read its group."
    if rule.tie_break:
        text += f" Exactly on the cutoff, a hash of {rule.tie_break.name} decides."
    if len(spreads) < (len(rule.groups) if found.batch.grouped else 1):
        text += f" Groups with under {FEWEST_SHOWN} scored rows are not drawn."
    parts: list[Block | Chart | Cards] = [text]
    caption = "The share of each group's rows at each score. The outermost bars include all scores beyond them."
    for i in range(0, len(spreads), _PANELS_PER_CHART):
        unit = f"{'minus ' if rule.lower_is_better else ''}{rule.score.name}" if rule.score else "points"
        parts.append(
            Chart(charts.distributions(spreads[i : i + _PANELS_PER_CHART], charts.score_range(spreads), unit), caption)
        )
    return Section("Scores and cutoffs", parts)


def tradeoff_section(found: Review) -> Section:
    title, curve = "Accuracy against the gap", found.tradeoff
    if curve is None:
        return Section(
            title,
            ["Not drawn: it needs both labels, labels of the refused, and two groups with their own cutoffs."],
        )
    (narrow, fair), (wide, best) = curve.frontier[0], curve.frontier[-1]
    text = (
        f"With the same scores and {curve.rate:.1%} selected overall, cutoffs per group reach an accuracy of "
        f"{fair:.1%} at a gap of {narrow:.1%}, and {best:.1%} at a gap of {wide:.1%}. "
        f"This model has {curve.model[1]:.1%} at {curve.model[0]:.1%}."
    )
    caption = (
        f"What tolerance= would choose, for the {curve.groups} groups large enough for their own cutoffs. Accuracy "
        "covers their labelled rows. The line is fitted to these very rows, so it is optimistic."
    )
    return Section(title, [text, Chart(accuracy_against_gap(curve), caption)])


def drift_section(check: CheckFigures) -> Section:
    parts: list[Block | Chart | Cards] = [
        "This table against the fitted rows. A figure has moved when it is past its threshold by more than sampling "
        "noise. The population stability index (PSI) is 0 for a feature that is distributed as in training."
    ]
    if check.problems:
        parts.append(Facts([("moved", problem) for problem in check.problems]))
    ranked = [row for row in ranked_features(check) if row["psi"] is not None]
    if any(row["psi"] >= 0.0005 for row in ranked):
        names, values, moved = ([row[key] for row in ranked] for key in ("feature", "psi", "moved"))
        drawn = charts.bars(names, values, "PSI", moved, check._thresholds.max_psi)
        parts.append(Chart(drawn, "How far each feature's distribution is from that in training."))
    return Section("Drift", [*parts, Facts(check_facts(check)), *details(check)])


def driver_sections(fitted: Fitted) -> list[Section]:
    """None for a model without features."""
    rows, parts = drivers_table(fitted).to_pylist(), list[Block | Chart | Cards]()
    for column in dict.fromkeys(row["sensitive"] for row in rows):
        own = sorted((row for row in rows if row["sensitive"] == column), key=lambda row: -abs(row["gap"]))
        shown, rest = own[:_MOST_DRIVERS], own[_MOST_DRIVERS:]
        names = [f"{row['feature']} ({figure(row['reveals'], '.0%')})" for row in shown]
        values = [row["gap"] for row in shown]
        if rest:
            names, values = [*names, f"{len(rest):,} more"], [*values, sum(row["gap"] for row in rest)]
        caption = f"Each feature's part in that gap. In brackets, how much of {column} the feature alone reveals."
        parts += [
            f"In training, {own[0]['highest']} had on average {sum(values):,.0f} more points than {own[0]['lowest']}.",
            Chart(charts.signed_bars(names, values, "points"), caption),
        ]
    return [Section("What drives the gap in points", parts)] if parts else []
