"""The report on a model: the audit of its decisions, its scores, its scorecard and its drift."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from fairsql._audit.metrics import ratio
from fairsql._audit.model_audit import direction
from fairsql._front.report import charts, findings
from fairsql._front.report.audit_page import assumptions_section, audit_sections, figures_section
from fairsql._front.report.page import MIN_ROWS_SHOWN, BarGrid, Chart, Content, Page, Section, SideBySide
from fairsql._front.report.validation import bands_section, fit_and_table_section
from fairsql._front.summaries.check import check_details, check_facts, check_warnings, most_moved_features
from fairsql._front.summaries.display import Facts, Grid, count, figure
from fairsql._front.summaries.model import drivers_by_column, model_facts
from fairsql._jobs.review import Review
from fairsql._model.arrays import Floats
from fairsql._model.bins import Bins, Categories
from fairsql._model.fitted import Fitted
from fairsql._model.notes import Note, texts, worded

if TYPE_CHECKING:
    from fairsql._front.results.audit import Audit
    from fairsql._front.results.check import Check

_MAX_FEATURES = 30
_MAX_CATEGORIES = 15
_MAX_POINT_COLUMNS = 3
_MAX_DRIVERS = 15
_PANELS_PER_CHART = 12  # which keeps a chart within a printed page
_VISIBLE_PSI = 0.0005  # anything less is printed as 0.000


def model_page(fitted: Fitted, table_name: str, review: Review, audit: Audit | None, check: Check) -> Page:
    """The whole report. There is no `audit` if the table lacks a sensitive column."""
    sections = [fit_and_table_section(fitted, audit, check)]
    if audit:
        sections += audit_sections(audit, review.bands)
    if review.bands:
        sections.append(bands_section(fitted, review.bands))
    sections.append(_scores_section(fitted, review))
    if not fitted.rule.blind:
        sections.append(_trade_off_section(review))
    if audit:
        sections.append(figures_section(audit))
    sections += [
        scorecard_section(fitted),
        *_driver_sections(fitted),
        drift_section(check),
        assumptions_section(audit, _fit_facts(fitted, review)),
    ]
    audit_findings = findings.audit_findings(audit) if audit else []
    drift = findings.drift_finding(check)
    has_groups = audit and audit._outcomes.groups.columns
    # A fall in AUC fails no check unless it is given a limit, and a protected feature fails none at all.
    cautions = [*texts(check_warnings(check), warnings=True), *texts(_protected_notes(fitted), warnings=False)]
    needed = [*fitted.rule.groups.names, *(name for each in fitted.estimates for name in each.attribute.names)]
    without_groups = f"The table lacks {' or '.join(needed)}, so the groups cannot be compared."
    if not needed:
        without_groups = "The model has no sensitive column, so no groups are compared."
    return Page(
        title=f"fairsql report: {fitted.settings.method} model {fitted.rule.id} on {table_name}",
        headline=findings.headline(audit) if audit and has_groups else without_groups,
        verdict=findings.headline_verdict(audit) if audit and has_groups else None,
        basis=f"{direction(fitted).text} {review.basis.text}",
        findings=[*cautions, *audit_findings, drift] if check.ok else [drift, *cautions, *audit_findings],
        sections=sections,
        about=findings.how_it_uses_groups(fitted),
    )


def _protected_notes(fitted: Fitted) -> list[Note]:
    return [note for note in fitted.notes if note.kind == "protected"]


def _fit_facts(fitted: Fitted, review: Review) -> Facts:
    verb = "recalibrated" if fitted.settings.recalibrated else "fitted"
    return Facts(
        [
            (f"{verb} on", f"{fitted.rows:,} rows of {fitted.source}"),
            *model_facts(fitted),
            *(("note", text) for text in texts(review.batch.notes, warnings=False)),
            *(("warning", text) for text in texts(fitted.notes, warnings=True)),
        ]
    )


def _scores_section(fitted: Fitted, review: Review) -> Section:
    rule = fitted.rule
    grouped = review.batch.grouped
    panels = [
        charts.GroupScores(
            name=rule.groups.show(group) if grouped else "all rows",
            scores=histogram.scores,
            shares=histogram.weights.sum(axis=1) / histogram.weights.sum(),
            cutoff=rule.card_of(group).cut.cutoff,
        )
        for group, histogram in review.scores.items()
        if histogram.weights.sum() >= MIN_ROWS_SHOWN * review.unit
    ]
    text = "A row is selected when its score reaches its group's cutoff."
    if rule.blind:
        text = "A row is selected when its score reaches the cutoff. Scoring does not read its group."
    if rule.tie_break:
        text += f" Exactly on the cutoff, a hash of {rule.tie_break.name} decides."
    if rule.knockouts:
        text += " Knocked-out rows are refused whatever their score, and are not drawn."
    if len(panels) < (len(rule.groups) if grouped else 1):
        text += f" Groups with under {MIN_ROWS_SHOWN} scored rows are not drawn."
    unit = "points"
    if rule.score:
        unit = f"minus {rule.score.name}" if rule.lower_is_better else rule.score.name
    contents: list[Content] = [text]
    caption = "The share of each group's rows at each score. The outermost bars include all scores beyond them."
    for start in range(0, len(panels), _PANELS_PER_CHART):
        svg = charts.histograms(panels[start : start + _PANELS_PER_CHART], charts.score_range(panels), unit)
        contents.append(Chart(svg, caption))
    return Section("Scores and cutoffs", contents)


def _trade_off_section(review: Review) -> Section:
    title = "Accuracy against the gap"
    curve = review.tradeoff
    if curve is None:
        text = (
            "Not drawn: it needs favorable and unfavorable labels, labels for refused rows too, and two groups with "
            "their own cutoffs."
        )
        return Section(title, [text])
    narrowest_gap, narrowest_accuracy = curve.frontier[0]
    widest_gap, widest_accuracy = curve.frontier[-1]
    model_gap, model_accuracy = curve.model
    text = (
        f"With the same scores and {curve.rate:.1%} selected overall, cutoffs per group reach an accuracy of "
        f"{narrowest_accuracy:.1%} at a gap of {narrowest_gap:.1%}, and {widest_accuracy:.1%} at a gap of "
        f"{widest_gap:.1%}. This model has {model_accuracy:.1%} at {model_gap:.1%}."
    )
    caption = worded(
        f"What tolerance= would choose, for the {curve.groups} groups large enough for their own cutoffs. Accuracy "
        "covers their labelled rows. The line is fitted to these very rows, so it is optimistic."
    )
    return Section(title, [text, Chart(charts.accuracy_against_gap(curve), caption)])


def scorecard_section(fitted: Fitted) -> Section:
    rule = fitted.rule
    if rule.score:
        return Section("Scorecard", [f"There is none: the score is another model's, read from {rule.score.name}."])
    features = range(len(rule.features))
    importance = [_mean_deviation(*_points_and_rows(fitted, feature)) for feature in features]
    shown = sorted(features, key=lambda feature: -importance[feature])[:_MAX_FEATURES]
    text = "A row's score is the sum of its bins' points. More points favor selection; 1,000 multiply the odds by 2.7."
    if fitted.settings.method == "nb":
        offsets = (f"{rule.groups.show(group)} {card.offset:+,}" for group, card in enumerate(rule.cards))
        text += f" The group itself adds points: {', '.join(offsets)}."
    if len(shown) < len(features):
        text += f" These are the {len(shown)} of {len(features)} features that move scores most."
    text += " Beside a bin's points are its training rows and their share of favorable labels."
    text += worded(" Model.scorecard has every bin.")
    names = [rule.features[feature].column.name for feature in shown]
    svg = charts.bars(names, [importance[feature] for feature in shown], "points")
    chart = Chart(svg, "How far each feature moves a training row's score from its group's mean, on average.")
    return Section("Scorecard", [text, chart, SideBySide([_feature_grid(fitted, feature) for feature in shown])])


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
    return float((deviations * rows).sum() / rows.sum())


def _feature_grid(fitted: Fitted, feature: int) -> BarGrid:
    bins = fitted.rule.features[feature]
    points_by_group, rows_by_group = _points_and_rows(fitted, feature)
    rows = rows_by_group.sum(axis=0)
    point_headings, points = _point_columns(fitted, points_by_group)
    label_counts = fitted.bin_labels[feature] if fitted.bin_labels else None
    header = [bins.column.name, "rows", *(["favorable"] if label_counts else []), *point_headings]
    labels = bins.labels()
    cell_width = 2 * (np.abs(points).max() or 1)  # in points; zero lies in the middle of the cell
    shown = _bins_to_show(bins, rows)
    lines = []
    bars = []
    for index in shown:
        line = [labels[index], count(rows[index])]
        line_bars = [(0.0, rows[index] / rows.max())]
        if label_counts:
            unfavorable, favorable = label_counts[index]
            labelled = unfavorable + favorable
            rate = ratio(favorable, labelled) if labelled >= MIN_ROWS_SHOWN else None
            line.append(figure(rate, ".0%"))
            line_bars.append((0.0, rate or 0.0))
        for value in points[:, index]:
            line.append(figure(value, "+,.0f"))
            line_bars.append((0.5 + min(value, 0) / cell_width, 0.5 + max(value, 0) / cell_width))
        lines.append(line)
        bars.append(line_bars)
    if hidden := bins.size - len(shown):
        hidden_rows = float(np.delete(rows, shown).sum())
        lines.append([f"({hidden:,} rarer)", count(hidden_rows), *[""] * (len(header) - 2)])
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


def _driver_sections(fitted: Fitted) -> list[Section]:
    """One section, or none for a model without features."""
    contents: list[Content] = []
    for column, ranked in drivers_by_column(fitted).items():
        shown = ranked[:_MAX_DRIVERS]
        names = [f"{driver.feature} ({figure(driver.reveals, '.0%')})" for driver in shown]
        gaps = [driver.gap for driver in shown]
        if rest := ranked[_MAX_DRIVERS:]:
            names.append(f"{len(rest):,} more")
            gaps.append(sum(driver.gap for driver in rest))
        caption = (
            f"Each feature's contribution to that gap. In brackets, how much of {column} the feature alone reveals."
        )
        if shown[0].reveals is None:
            names[: len(shown)] = [driver.feature for driver in shown]
            caption = f"Each feature's contribution to that gap. All are estimates, from the probabilities of {column}."
        contents += [
            f"In training, {shown[0].highest} had on average {sum(gaps):,.0f} more points than {shown[0].lowest}.",
            Chart(charts.signed_bars(names, gaps, "points"), caption),
        ]
    return [Section("What drives the gap in points", contents)] if contents else []


def drift_section(check: Check) -> Section:
    contents: list[Content] = [
        "This compares the table with the fitted rows. A figure has moved when it is past its threshold by more than "
        "sampling noise. The population stability index (PSI) is 0 for a feature that is distributed as in training."
    ]
    if check.problems:
        contents.append(Facts([("moved", problem) for problem in check.problems]))
    rows = [row for row in most_moved_features(check) if row["psi"] is not None]
    if any(row["psi"] >= _VISIBLE_PSI for row in rows):
        svg = charts.bars(
            names=[row["feature"] for row in rows],
            values=[row["psi"] for row in rows],
            unit="PSI",
            moved=[row["moved"] for row in rows],
            limit=check._thresholds.max_psi,
        )
        contents.append(Chart(svg, "How far each feature's distribution is from that in training."))
    return Section("Drift", [*contents, Facts(check_facts(check)), *check_details(check)])
