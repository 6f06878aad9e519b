"""The report on a model: the audit of its decisions, its scores, its scorecard and its drift."""

from __future__ import annotations

from typing import TYPE_CHECKING

from fairsql._audit.model_audit import direction
from fairsql._front.report import charts, findings
from fairsql._front.report.audit_page import assumptions_section, audit_sections, figures_section
from fairsql._front.report.balancing import balancing_sections
from fairsql._front.report.page import MIN_ROWS_SHOWN, Chart, Content, Page, Section
from fairsql._front.report.scorecard import scorecard_section
from fairsql._front.report.validation import bands_section, fit_and_table_section
from fairsql._front.summaries.check import check_details, check_facts, check_warnings, most_moved_features
from fairsql._front.summaries.display import Facts, figure
from fairsql._front.summaries.model import drivers_by_column, model_facts
from fairsql._jobs.review import Review
from fairsql._model.fitted import Fitted
from fairsql._model.notes import texts, worded
from fairsql._model.rule import STEPS_PER_POINT

if TYPE_CHECKING:
    from fairsql._front.results.audit import Audit
    from fairsql._front.results.check import Check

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
        *balancing_sections(fitted),
        *_driver_sections(fitted),
        drift_section(check),
        assumptions_section(audit, _fit_facts(fitted, review)),
    ]
    audit_findings = findings.audit_findings(audit) if audit else []
    drift = findings.drift_finding(check)
    has_groups = audit and audit._outcomes.groups.columns
    # A fall in AUC fails no check unless it is given a limit, and a protected or leaking feature fails none at all.
    cautions = [*texts(check_warnings(check), warnings=True), *_feature_cautions(fitted)]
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


def _feature_cautions(fitted: Fitted) -> list[str]:
    return [worded(note.text) for note in fitted.notes if note.kind in ("copy", "protected", "leakage")]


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
    steps_per_point = STEPS_PER_POINT if rule.own_unit else 1
    panels = [
        charts.GroupScores(
            name=rule.groups.show(group) if grouped else "all rows",
            scores=histogram.scores / steps_per_point,
            shares=histogram.weights.sum(axis=1) / histogram.weights.sum(),
            cutoff=rule.in_points(rule.card_of(group).cut.cutoff),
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
        total = format(sum(gaps), charts.points_format(gaps))
        contents += [
            f"In training, {shown[0].highest} had on average {total} more points than {shown[0].lowest}.",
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
