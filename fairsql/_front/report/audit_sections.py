"""The sections on an audit, whoever made the decisions."""

import math
from collections import Counter
from collections.abc import Iterator
from datetime import date

import numpy as np

from fairsql._audit.comparison import GroupComparison
from fairsql._audit.slices import Slices
from fairsql._audit.statistics import BELOW, FOUR_FIFTHS, NOT_BELOW, TOO_FEW, wilson
from fairsql._front.report import charts
from fairsql._front.report.charts import MOST_LINES, over_time, roc_and_bands
from fairsql._front.report.parts import FEWEST_SHOWN, Cards, Chart, Section
from fairsql._front.results.audit_figures import AuditFigures
from fairsql._front.results.audit_text import (
    audit_facts,
    detail_grids,
    error_grid,
    group_grid,
    has_errors,
    rate_name,
    slice_grid,
)
from fairsql._front.results.display import Block, Facts, Grid, count, figure

_ROWS_PER_CHART = 30  # which keeps a chart within a printed page
_FEW_SLICES = 40
_WORST_SLICES = 15
_MOST_POINTS = 40


def audit_sections(audit: AuditFigures) -> list[Section]:
    rates = f"{rate_name(audit).capitalize()}s"
    sections = [Section(f"{rates} by {_names(part)}", _rates(part)) for part in (*audit._alone, audit)]
    if slices := audit._outcomes.by:
        if len(slices.dated) == 1:
            sections.append(Section(f"By {slices.period}", list(_over_time(audit, slices))))
        names = [f"{slices.period} of {name}" if i in slices.dated else name for i, name in enumerate(slices.names)]
        sections.append(Section(f"Within each {' and '.join(names)}", _slices(audit)))
    if has_errors(audit):
        text = (
            "The true-positive rate is the share selected among rows with a favorable label, and the false-positive "
            "rate that among the others. Precision is the share of favorable labels among those selected. Ranges "
            "are 95% intervals, and a dash is undefined."
        )
        sections.append(Section("Errors by group", [text, error_grid(audit)]))
    if audit.auc is not None:
        sections.append(Section("How well the score ranks", _ranking(audit)))
    return sections


def figure_section(audit: AuditFigures) -> Section:
    return Section("Overall figures", [Facts(audit_facts(audit))])


def appendix(audit: AuditFigures) -> list[Section]:
    """A long list of slices comes last, so that it buries nothing."""
    return [Section("Every slice", [slice_grid(audit)])] if len(audit.by) > _FEW_SLICES else []


def _names(audit: AuditFigures) -> str:
    return " and ".join(audit._outcomes.groups.names)


def _rates(audit: AuditFigures) -> list[Block | Chart | Cards]:
    rows, groups, comparison = audit.groups.to_pylist(), audit._outcomes.groups, audit._standing
    names = [groups.show(group) for group in range(len(groups))]
    line = None if comparison.reference is None else FOUR_FIFTHS * rows[comparison.reference]["selection_rate"]
    rate = rate_name(audit)
    caption = f"Each group's {rate}, with its 95% interval."
    drawn = [
        Chart(charts.rates(names[i : i + _ROWS_PER_CHART], rows[i : i + _ROWS_PER_CHART], line, rate), caption)
        for i in range(0, len(rows) if audit.selection_rate is not None else 0, _ROWS_PER_CHART)
    ]
    note = (
        f"The ratio is a group's rate over {'that of the reference' if comparison.named else 'the highest'}, and the "
        "shortfall is how many people it lacks to match that rate."
    )
    if audit._outcomes.scoring:
        note += " SMD is the difference in mean score, in pooled standard deviations."
    if any(row["small"] for row in rows):
        note += " * Under 2% of the rows."
    return [*drawn, group_grid(audit, with_errors=False), *detail_grids(audit), note]


def _slices(audit: AuditFigures) -> list[Block | Chart | Cards]:
    text, grid = "Parity overall can hide gaps within each part. Each line is an audit of its own.", slice_grid(audit)
    parts = list(audit.by.values())
    if len(parts) <= _FEW_SLICES:
        return [text, grid]
    verdicts = Counter(part.four_fifths for part in parts)
    text += f" Of {len(parts):,} slices, " + ", ".join(f"{verdicts[v]:,} are {v}" for v in (BELOW, NOT_BELOW, TOO_FEW))
    text += f". These {_WORST_SLICES} have the most surely low ratios, and all are listed at the end."
    worst = sorted(range(len(parts)), key=lambda i: (parts[i].impact_ratio_interval or (1, 2))[::-1])[:_WORST_SLICES]
    return [text, Grid(grid.header, [grid.rows[i] for i in worst])]


def _over_time(audit: AuditFigures, slices: Slices) -> Iterator[Block | Chart]:
    """For each sensitive column alone, over all values of any other slicing column."""
    outcomes, dated = audit._outcomes, slices.dated[0]
    assert outcomes.sliced is not None
    starts = [slices.parts.native(i)[dated] for i in range(len(slices))]
    labels = {start: slices.labels(i)[dated] for i, start in enumerate(starts) if isinstance(start, date)}
    periods = sorted(labels)
    if not periods:
        yield f"No row has a date in {slices.names[dated]}."
        return
    run = math.ceil(len(periods) / _MOST_POINTS)
    point = {period: periods[i - i % run] for i, period in enumerate(periods)}
    periods = periods[::run]
    for part in audit._alone or [audit]:
        own = part._outcomes
        assert own.sliced is not None
        counts = {period: np.zeros_like(own.counts) for period in periods}
        for start, sliced in zip(starts, own.sliced, strict=True):
            if isinstance(start, date):
                counts[point[start]] += sliced
        standings = [GroupComparison(own.groups, counts[period], own.scope) for period in periods]
        selected, decided = np.array([comparison.selection for comparison in standings]).swapaxes(0, 1)
        series = np.stack([selected / np.where(decided > 0, decided, np.nan), *wilson((selected, decided))], axis=2)
        ratio = np.array([[s.ratio, *(s.ratio_interval or (None, None))] for s in standings], dtype=float)
        shown = _largest(part)
        drawn = over_time(
            [labels[period] for period in periods],
            np.array([period.toordinal() for period in periods], dtype=float),
            {own.groups.show(group): series[:, group] for group in shown},
            ratio,
            rate_name(audit),
        )
        caption = f"Rates by {_names(part)} and the impact ratio, with 95% intervals. The dashed level is four fifths."
        if run > 1:
            caption += f" Each point pools {run} {slices.period}s that have rows."
        if len(shown) < len(part._standing.compared):
            caption += f" Only the {len(shown)} largest groups are drawn, but the ratio covers all that are compared."
        yield Chart(drawn, caption)


def _largest(audit: AuditFigures) -> list[int]:
    comparison = audit._standing
    return sorted(sorted(comparison.compared, key=lambda group: -comparison.selection[1][group])[:MOST_LINES])


def _ranking(audit: AuditFigures) -> list[Block | Chart | Cards]:
    outcomes, overall, bands = audit._outcomes, audit._ranking, audit.bands
    assert overall and bands
    aucs, rows = audit.groups["auc"].to_pylist(), audit.groups["rows"].to_pylist()
    drawn = [g for g in _largest(audit) if aucs[g] is not None and rows[g] >= FEWEST_SHOWN]
    groups = {outcomes.groups.show(g): ranking.steps for g in drawn if (ranking := outcomes.ranking(g))}
    text = (
        f"AUC is {figure(audit.auc)}: the chance that a row with a favorable label has a better score than one "
        f"without. KS is {figure(audit.ks)}: the widest distance between the two labels' distributions."
    )
    if not outcomes.scoring:
        text += " The score here is the margin over a row's own cutoff, which is how the model ranks across groups."
    caption = "Left, the errors at every cutoff. Right, the calibration by band, with 95% intervals."
    lines = [
        [
            str(row["band"]),
            *(figure(row[end], ".4g") if row["rows"] >= FEWEST_SHOWN else "-" for end in ("low", "high")),
            *(count(row[name]) for name in ("rows", "labelled")),
            *(figure(row[name]) for name in ("favorable_rate", "selection_rate")),
        ]
        for row in bands.to_pylist()
    ]
    header = ["band", "from", "to", "rows", "labelled", "favorable", rate_name(audit)]
    return [text, Chart(roc_and_bands(overall.steps, groups), caption), Grid(header, lines)]
