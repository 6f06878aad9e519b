"""The report on an audit, whoever made the decisions. A model's report has most of these sections too."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator
from datetime import date
from typing import TYPE_CHECKING

import numpy as np

from fairsql._audit.comparison import GroupComparison
from fairsql._audit.outcomes import Outcomes
from fairsql._audit.slices import Slices
from fairsql._audit.statistics import BELOW, FOUR_FIFTHS, NOT_BELOW, TOO_FEW
from fairsql._front.report import charts, findings
from fairsql._front.report.funnel import funnel_section
from fairsql._front.report.page import MIN_ROWS_SHOWN, Chart, Content, Page, Section
from fairsql._front.summaries.audit import (
    FLAGGED,
    adverse_slice_grids,
    audit_facts,
    detail_grids,
    error_rate_grid,
    group_grid,
    group_verdicts,
    has_error_rates,
    overall_verdict,
    rate_name,
    slice_grid,
    step_name,
)
from fairsql._front.summaries.display import Facts, Grid, count, figure
from fairsql._jobs.bands import CardBands
from fairsql._model.arrays import Floats

if TYPE_CHECKING:
    from fairsql._front.results.audit import Audit

_GROUPS_PER_CHART = 30  # which keeps a chart within a printed page
_MAX_SLICES_INLINE = 40  # a longer list goes at the end, so that it buries nothing
_WORST_SLICES = 15
_MAX_PERIODS = 40
# The kinds of note that are shown under the findings.
_BASIS_NOTES = ("direction", "basis", "fitted_rows", "other_rows", "weight", "unlabelled", "person")
_RESEARCH_FIGURES = ("discrimination score", "NPI", "eta")


def audit_page(audit: Audit) -> Page:
    facts = audit_facts(audit)
    query = audit._outcomes.query
    sections = [
        *audit_sections(audit),
        Section("Overall figures", [Facts([fact for fact in facts if fact[0] not in _RESEARCH_FIGURES])]),
        assumptions_section(audit, *([Facts([("source, in full", query)])] if query else [])),
    ]
    if len(audit.by) > _MAX_SLICES_INLINE:
        sections.append(Section("Every slice", [slice_grid(audit), *adverse_slice_grids(audit)]))
    if research_facts := [fact for fact in facts if fact[0] in _RESEARCH_FIGURES]:
        sections.append(Section("Measures that researchers use", [Facts(research_facts)]))
    return Page(
        title=f"Audit of {audit._outcomes.title}",
        headline=findings.headline(audit),
        verdict=findings.headline_verdict(audit),
        basis=" ".join(note.text for note in audit._notes if note.kind in _BASIS_NOTES and not note.warning),
        findings=findings.audit_findings(audit),
        sections=sections,
    )


def audit_sections(audit: Audit, card: CardBands | None = None) -> list[Section]:
    """The sections on the funnel, on rates by group, on slices, on error rates and on ranking.

    A scorecard's bands are drawn in place of the audit's own, and their table is left to the caller.
    """
    sections = [_rates_section(grouping) for grouping in audit._groupings if grouping._outcomes.groups.columns]
    if audit.stages:
        sections.insert(0, funnel_section(audit))
    if slices := audit._outcomes.by:
        if len(slices.dated) == 1:
            sections.append(Section(f"By {slices.period}", list(_trend_charts(audit, slices))))
        names = [f"{slices.period} of {name}" if i in slices.dated else name for i, name in enumerate(slices.names)]
        sections.append(Section(f"Within each {' and '.join(names)}", _slice_contents(audit)))
    recorded = audit._attributes[0]  # unless all are inferred; only recorded groups have errors and rankings
    if has_error_rates(recorded):
        text = (
            "The true-positive rate is the share selected among rows with a favorable label, and the false-positive "
            "rate that among the others. Precision is the share of favorable labels among those selected. Ranges "
            "are 95% intervals, and a dash is undefined."
        )
        sections.append(Section("Errors by group", [text, error_rate_grid(recorded)]))
    if audit.auc is not None:
        sections.append(_ranking_section(recorded, card))
    return sections


def figures_section(audit: Audit) -> Section:
    contents: list[Content] = [Facts(audit_facts(audit))]
    if audit._single_column_audits:
        contents.append(
            f"Gaps and ratios here are between the combinations of {_sensitive_names(audit._attributes[0])}."
        )
    return Section("Overall figures", contents)


def assumptions_section(audit: Audit | None, *leading: Content) -> Section:
    """The notes that the top of the page does not give, and the limits of any report."""
    notes = audit._notes if audit else []
    remaining = [
        note.text for note in notes if not (note.warning or note.kind in _BASIS_NOTES or findings.is_finding(note))
    ]
    return Section("What was assumed and left out", [*leading, *remaining, findings.LIMITS])


def _sensitive_names(audit: Audit) -> str:
    return " and ".join(audit._outcomes.groups.names)


def _rates_section(audit: Audit) -> Section:
    comparison = audit._comparison
    verdicts = group_verdicts(audit)
    rows = [row | {"four_fifths": verdicts[group]} for group, row in enumerate(audit.groups.to_pylist())]
    names = [comparison.groups.label(group) for group in range(len(rows))]
    rate = rate_name(audit)
    four_fifths = None if comparison.reference is None else FOUR_FIFTHS * rows[comparison.reference]["selection_rate"]
    contents: list[Content] = []
    if audit.selection_rate is not None:
        for start in range(0, len(rows), _GROUPS_PER_CHART):
            shown = slice(start, start + _GROUPS_PER_CHART)
            svg = charts.rates_by_group(names[shown], rows[shown], four_fifths, rate)
            contents.append(Chart(svg, f"Each group's {rate}, with its 95% interval."))
    legend = (
        f"The ratio is a group's rate divided by {'that of the reference' if comparison.named else 'the highest'}. "
        "The shortfall is how many more of its people would have to be selected to match that rate. The z-score "
        "is the difference in standard deviations."
    )
    if audit._outcomes.scoring:
        legend += " SMD is the difference in mean score, in pooled standard deviations."
    if any(row["small"] for row in rows):
        legend += f" * Under 2% of the {audit._outcomes.noun}."
    contents += [group_grid(audit, with_error_rates=False), *detail_grids(audit), legend]
    if audit._outcomes.moments:
        rate = f"estimated {rate}"
    steps = f", from {step_name(audit)}" if audit.stages else ""
    return Section(f"{rate.capitalize()}s by {_sensitive_names(audit)}{steps}", contents)


def _slice_contents(audit: Audit) -> list[Content]:
    text = "Parity overall can hide gaps within slices. Each line is an audit of its own."
    grid = slice_grid(audit)
    audits = list(audit.by.values())
    if len(audits) <= _MAX_SLICES_INLINE:
        return [text, grid, *adverse_slice_grids(audit)]

    def ratio_limits(index: int) -> tuple[float, float]:
        low, high = audits[index].impact_ratio_interval or (1, 2)  # a slice without a ratio sorts last
        return high, low

    verdicts = Counter(map(overall_verdict, audits))
    tally = ", ".join(f"{verdicts[verdict]:,} are {verdict}" for verdict in (BELOW, NOT_BELOW, TOO_FEW))
    if verdicts[FLAGGED]:
        tally += f", and {verdicts[FLAGGED]:,} have a ratio under 0.8 and a significant difference"
    text += (
        f" Of {len(audits):,} slices, {tally}. In these {_WORST_SLICES}, the upper end of the impact ratio's interval "
        "is lowest. All are listed at the end."
    )
    worst = sorted(range(len(audits)), key=ratio_limits)[:_WORST_SLICES]
    return [text, Grid(grid.header, [grid.rows[index] for index in worst])]


def _trend_charts(audit: Audit, slices: Slices) -> Iterator[Content]:
    """A chart over time for each sensitive column alone. Slices that differ only in other columns are added up."""
    date_column = slices.dated[0]
    starts = [slices.keys.native(i)[date_column] for i in range(len(slices))]
    labels = {start: slices.labels(i)[date_column] for i, start in enumerate(starts) if isinstance(start, date)}
    if not labels:
        yield f"No row has a date in {slices.names[date_column]}."
        return
    periods = sorted(labels)
    periods_per_point = math.ceil(len(periods) / _MAX_PERIODS)
    points = periods[::periods_per_point]
    point_of_period: dict[object, int] = {period: i // periods_per_point for i, period in enumerate(periods)}
    point_of_slice = [point_of_period.get(start) for start in starts]
    for grouping in audit.marginals.values():
        comparisons = _comparisons_by_point(grouping, point_of_slice, len(points))
        shown = _largest_groups(grouping)
        names = grouping._outcomes.groups
        ratios = [[comparison.ratio, *(comparison.ratio_interval or (None, None))] for comparison in comparisons]
        svg = charts.over_time(
            [labels[point] for point in points],
            np.array([point.toordinal() for point in points], dtype=float),
            {names.show(group): _rate_series(comparisons, group) for group in shown},
            np.array(ratios, dtype=float),
            rate_name(audit),
        )
        caption = (
            f"{'Estimated rates' if grouping._outcomes.moments else 'Rates'} by {_sensitive_names(grouping)} "
            "and the impact ratio, with 95% intervals. "
            "The dashed level is four fifths."
        )
        if periods_per_point > 1:
            caption += f" Each point pools {periods_per_point} {slices.period}s that have rows."
        if audit._outcomes.person and len(slices) > len(points):
            caption += " Where a point adds up slices, a person counts once in each of them."
        if len(shown) < len(grouping._comparison.compared):
            caption += f" Only the {len(shown)} largest groups are drawn, but the ratio covers all that are compared."
        yield Chart(svg, caption)


def _comparisons_by_point(audit: Audit, point_of_slice: list[int | None], points: int) -> list[GroupComparison]:
    """Compare the groups at each point of a chart over time. A slice without a date belongs to no point."""
    outcomes = audit._outcomes
    assert outcomes.sliced is not None
    counts = np.zeros((points, *outcomes.counts.shape))
    for point, slice_counts in zip(point_of_slice, outcomes.sliced, strict=True):
        if point is not None:
            counts[point] += slice_counts
    comparisons = []
    for point, point_counts in enumerate(counts):
        slices = [i for i, point_of in enumerate(point_of_slice) if point_of == point]
        moments = outcomes.moments and outcomes.moments.within(slices)
        comparisons.append(Outcomes(outcomes.groups, point_counts, scope=outcomes.scope, moments=moments).comparison)
    return comparisons


def _rate_series(comparisons: list[GroupComparison], group: int) -> Floats:
    """A group's rate and its limits in each comparison. They are NaN where it has no rate."""
    series = np.full((len(comparisons), 3), np.nan)
    for point, comparison in enumerate(comparisons):
        if (rate := comparison.rates[group]) is not None:
            low, high = comparison.rate_limits
            series[point] = rate, low[group], high[group]
    return series


def _largest_groups(audit: Audit) -> list[int]:
    """The compared groups with the most decisions, as many as a chart can tell apart, in their usual order."""
    _, decided = audit._comparison.selection
    by_size = sorted(audit._comparison.compared, key=lambda group: -decided[group])
    return sorted(by_size[: charts.MAX_LINES])


def _ranking_section(audit: Audit, card: CardBands | None) -> Section:
    outcomes = audit._outcomes
    assert audit._ranking and audit._ranking.bands
    rows = audit.groups.to_pylist()
    curves = {}
    for group in _largest_groups(audit) if outcomes.groups.columns else ():
        can_draw = rows[group]["auc"] is not None and rows[group]["rows"] >= MIN_ROWS_SHOWN
        if can_draw and (ranking := outcomes.ranking(group)):
            curves[outcomes.groups.show(group)] = ranking
    text = (
        f"AUC is {figure(audit.auc)}: the chance that a row with a favorable label has a better score than one "
        f"without. KS is {figure(audit.ks)}: the widest distance between the two labels' distributions."
    )
    if not outcomes.scoring:
        text += " The score here is the margin over a row's own cutoff, which is how the model ranks across groups."
    if card and card.knocked_out.any():
        text += " Knocked-out rows rank lowest whatever their points, so the points alone can have another AUC and KS."
    caption = "Left, the errors at every cutoff. Right, the calibration by band, with 95% intervals."
    title = "How well the score ranks"
    if card:
        svg = charts.roc_and_bands(audit._ranking, curves, card.bands, card.predicted)
        return Section(title, [text, Chart(svg, caption)])
    svg = charts.roc_and_bands(audit._ranking, curves, audit._ranking.bands)
    return Section(title, [text, Chart(svg, caption), _band_grid(audit)])


def _band_grid(audit: Audit) -> Grid:
    assert audit.bands
    lines = [
        [
            str(row["band"]),
            *(figure(row[end], ".4g") if row["rows"] >= MIN_ROWS_SHOWN else "-" for end in ("low", "high")),
            count(row["rows"]),
            count(row["labelled"]),
            figure(row["favorable_rate"]),
            figure(row["selection_rate"]),
        ]
        for row in audit.bands.to_pylist()
    ]
    return Grid(["band", "from", "to", "rows", "labelled", "favorable", rate_name(audit)], lines)
