"""The result of an audit, and of a comparison of methods."""

import os
from collections.abc import Iterator, Mapping
from functools import cached_property
from types import MappingProxyType
from typing import Any, Self

import numpy as np
import pyarrow as pa

from fairsql._audit import figures, metrics
from fairsql._audit.comparison import GroupComparison
from fairsql._audit.estimates import InferredComparison
from fairsql._audit.notes import audit_notes
from fairsql._audit.outcomes import Outcomes
from fairsql._audit.ranking import Ranking
from fairsql._audit.statistics import Interval, wilson
from fairsql._front.docstrings import documented
from fairsql._front.feedback import warn
from fairsql._front.report.page import notebook_charts, write_page
from fairsql._front.results import tables
from fairsql._front.results.long_tables import audit_table
from fairsql._front.results.workbook import save_audit
from fairsql._front.summaries.audit import audit_blocks, comparison_blocks
from fairsql._front.summaries.display import Block, Displayed
from fairsql._jobs.figures import write_figures
from fairsql._jobs.publish import WriteOptions
from fairsql._model.arrays import UNKNOWN
from fairsql._model.notes import Note, worded
from fairsql._model.options import Names
from fairsql._tables.source import PathArgument, table_text

_SMALL_GROUP_SHARE = 0.02


class Audit(Displayed):
    """The accuracy and fairness of a set of decisions. Print it for a summary.

    Get one from `fairsql.audit`, `Model.audit` or `fairsql.cross_validate`. A figure that is undefined is `None`,
    and `notes` says why.

    Example:
        >>> import duckdb, fairsql
        >>> con = duckdb.connect()
        >>> fairsql.load_example(con, "adult")
        >>> model = fairsql.fit(con, "adult", method="nbns")
        >>> audit = model.audit(con, "adult")
    """

    __module__ = "fairsql"

    def __init__(self, outcomes: Outcomes) -> None:
        self._outcomes = outcomes
        self._comparison = outcomes.comparison
        self._compared_selection = self._comparison.among(self._comparison.selection)
        self._comparisons = [attribute.comparison for attribute in outcomes.attributes or [outcomes]]

    def __reduce__(self) -> tuple[type[Self], tuple[Outcomes]]:
        return type(self), (self._outcomes,)

    @property
    def rows(self) -> float:
        """The number of rows. With `weight=` it is the sum of their weights, and with `person=` the number of people.

        >>> audit.rows
        48842
        """
        return tables.plain_count(self._outcomes.counts.sum())

    @property
    def unscored(self) -> float:
        """The rows whose decision is NULL. They count in no rate.

        >>> audit.unscored
        0
        """
        return tables.plain_count(self._outcomes.counts[:, UNKNOWN].sum())

    @property
    def unknown_group(self) -> float:
        """The rows whose value in a sensitive column is missing, or is one that `unknown` lists.

        >>> audit.unknown_group
        0
        """
        return tables.plain_count(max(audit._outcomes.unknown_group_rows for audit in self._attributes))

    @property
    def accuracy(self) -> float | None:
        """The share of decisions that agree with the label, among the rows that have both.

        >>> round(audit.accuracy, 2)
        0.85
        """
        return metrics.ratio(*metrics.agreement(self._attributes[0]._outcomes.counts))

    @property
    def selection_rate(self) -> float | None:
        """The share selected, among the rows that have a decision.

        >>> round(audit.selection_rate, 2)
        0.29
        """
        return metrics.overall(metrics.selection(self._outcomes.counts))

    @property
    def discrimination_score(self) -> float | None:
        """The privileged group's selection rate minus the other's, where there are two groups.

        >>> round(audit.discrimination_score, 2)
        0.27
        """
        privileged = None if any(self._comparison.set_aside) or self._outcomes.attributes else self._outcomes.privileged
        return metrics.discrimination_score(self._comparison.selection, privileged)

    @property
    def npi(self) -> float | None:
        """The normalised prejudice index: how much a decision reveals about the group, from 0 to 1.

        >>> round(audit.npi, 2)
        0.07
        """
        return None if self._outcomes.attributes else metrics.npi(self._compared_selection)

    @property
    def eta(self) -> float | None:
        """The most that a group is over-represented among the selected or the refused; 0.1 means by a tenth.

        >>> round(audit.eta, 1)
        0.3
        """
        return None if self._outcomes.attributes else metrics.eta(self._compared_selection)

    @property
    def parity_gap(self) -> float | None:
        """The highest selection rate minus the lowest, among the groups that are compared.

        >>> round(audit.parity_gap, 2)
        0.27
        """
        return self._widest_gap.gap

    @property
    def parity_gap_interval(self) -> Interval | None:
        """The 95% interval of `parity_gap`, as a pair. It allows for the number of groups.

        >>> [round(end, 2) for end in audit.parity_gap_interval]
        [0.26, 0.28]
        """
        return self._widest_gap.gap_interval

    @property
    def impact_ratio(self) -> float | None:
        """The lowest selection rate divided by the highest, or by that of the group named in `reference=`.

        >>> round(audit.impact_ratio, 2)
        0.29
        """
        return self._lowest_ratio.ratio

    @property
    def impact_ratio_interval(self) -> Interval | None:
        """The 95% interval of `impact_ratio`, as a pair. It allows for the number of groups.

        >>> [round(end, 2) for end in audit.impact_ratio_interval]
        [0.28, 0.3]
        """
        return self._lowest_ratio.ratio_interval

    @property
    def equal_opportunity_gap(self) -> float | None:
        """The highest true-positive rate minus the lowest. It needs labels.

        >>> round(audit.equal_opportunity_gap, 2)
        0.16
        """
        return self._gap_in("true_positive_rate")

    @property
    def equalized_odds_gap(self) -> float | None:
        """The larger of the gaps in true-positive and in false-positive rates. It needs labels.

        >>> round(audit.equalized_odds_gap, 2)
        0.16
        """
        true_positive_gap = self._gap_in("true_positive_rate")
        false_positive_gap = self._gap_in("false_positive_rate")
        if true_positive_gap is None or false_positive_gap is None:
            return None
        return max(true_positive_gap, false_positive_gap)

    @property
    def four_fifths(self) -> str:
        """Whether the impact ratio is under 0.8: "below", "not below" or "too few to tell".

        >>> audit.four_fifths
        'below'
        """
        return self._comparison.verdict

    @property
    def auc(self) -> float | None:
        """The chance that a row with a favorable label outscores one without. A model's score is its margin.

        >>> round(audit.auc, 2)
        0.92
        """
        return self._ranking.auc if self._ranking else None

    @property
    def ks(self) -> float | None:
        """The Kolmogorov–Smirnov distance between the scores of rows with favorable and with unfavorable labels.

        >>> round(audit.ks, 2)
        0.68
        """
        return self._ranking.ks if self._ranking else None

    @cached_property
    def bands(self) -> pa.Table | None:
        """A table of up to ten bands of the score, worst first. It needs labels and a score.

        >>> audit.bands.column_names
        ['band', 'low', 'high', 'rows', 'labelled', 'favorable_rate', 'selection_rate']
        """
        return _bands_table(self._outcomes)

    @cached_property
    def groups(self) -> pa.Table:
        """A table with a row for each group: its counts, its rates with 95% intervals, and its impact ratio and tests.

        >>> audit.groups.select(["sex", "rows"]).to_pylist()
        [{'sex': 'Female', 'rows': 16192}, {'sex': 'Male', 'rows': 32650}]
        """
        if self._outcomes.attributes:
            return tables.stacked([(audit._outcomes.groups, audit._group_figures) for audit in self._attributes])
        return tables.by_group(self._outcomes.groups, self._group_figures)

    @cached_property
    def marginals(self) -> Mapping[str, Self]:
        """A mapping of each sensitive column's name to an audit by that column alone.

        >>> both = model.audit(con, "adult", sensitive=["sex", "race"])
        >>> both.marginals["race"].groups.num_rows
        5
        """
        if self._outcomes.attributes:
            return MappingProxyType(
                {name: alone for audit in self._attributes for name, alone in audit.marginals.items()}
            )
        names = self._outcomes.groups.names
        if len(names) == 1:
            return MappingProxyType({names[0]: self})
        return MappingProxyType({name: type(self)(self._outcomes.marginal(i)) for i, name in enumerate(names)})

    @cached_property
    def by(self) -> Mapping[Any, Self]:
        """A mapping of each value of `by=` to its own audit. With several columns the keys are tuples.

        It is empty if `by=` was not given.

        >>> model.audit(con, "adult", by="education").by["Masters"].rows
        2657
        """
        slices = self._outcomes.by
        if not slices:
            return MappingProxyType({})
        return MappingProxyType({slices.key(i): type(self)(self._outcomes.within(i)) for i in range(len(slices))})

    @cached_property
    def stages(self) -> Mapping[Any, Self]:
        """A mapping of each step of `stages=` but the first to the audit of those who reached the step before.

        It is empty if `stages=` was not given.

        >>> steps = "SELECT sex, true AS applied, hours_per_week >= 40 AS screened, age > 50 AS hired FROM adult"
        >>> funnel = fairsql.audit(con, fairsql.Query(steps), sensitive="sex", stages=["applied", "screened", "hired"])
        >>> list(funnel.stages)
        ['screened', 'hired']
        """
        return MappingProxyType({step: type(self)(self._outcomes.stage(step)) for step in self._outcomes.stages})

    @property
    def notes(self) -> tuple[str, ...]:
        """Sentences on what was counted, what was left out, and why a figure is `None`.

        >>> print(*audit.notes)
        Selected: ... income = >50K...
        """
        return tuple(note.text for note in self._notes)

    @cached_property
    def table(self) -> pa.Table:
        """One long table of every figure, with a row for each slice, stage, attribute and group.

        Its columns depend only on `by=`. `level` is "table" for the whole table, and "slice" for a slice.

        >>> audit.table.select(["level", "attribute", "group_name", "rows"]).to_pylist()[0]
        {'level': 'table', 'attribute': 'sex', 'group_name': 'Female', 'rows': 16192.0}
        """
        return audit_table(self)

    @documented(WriteOptions, into="The name of a table, or the path of a .parquet, .csv or .xlsx file.")
    def write(self, con: Any, into: PathArgument, *, if_exists: str = "fail", replace_by: Names | None = None) -> None:
        """Publish `table` for a dashboard, with the time of the run in `run_at`. All rows are written, or none.

        Example:
            >>> audit.write(con, "fairness", if_exists="append")
        """
        options = WriteOptions.among(locals())
        warn(write_figures(con, table_text(into), self.table, self._slice_names, options))

    @property
    def _slice_names(self) -> tuple[str, ...]:
        return self._outcomes.by.names if self._outcomes.by else ()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the audit's tables to a file.

        Args:
            path: A .csv file, or an .xlsx workbook, which needs the extra `excel`. An existing file is replaced.

        Example:
            >>> audit.save("audit.csv")
        """
        save_audit(self, path)

    def report(self, path: str | os.PathLike[str]) -> None:
        """Write the audit as one HTML file that needs no network. This needs the extra `report`.

        Args:
            path: The file to write. An existing file is replaced.

        Example:
            >>> audit.report("audit.html")
        """
        from fairsql._front.report.audit_page import audit_page

        write_page(path, lambda: audit_page(self))

    @cached_property
    def _attributes(self) -> list[Self]:
        """The audits of what is judged separately: all recorded columns together, and each inferred attribute."""
        return [type(self)(attribute) for attribute in self._outcomes.attributes] or [self]

    @property
    def _groupings(self) -> list[Self]:
        """The audits that each get a table of groups. Several columns come alone, and then in combination."""
        return [grouping for audit in self._attributes for grouping in (*audit._single_column_audits, audit)]

    @property
    def _widest_gap(self) -> GroupComparison:
        """The comparison whose gap is the worst. One that is undefined might be."""
        return max(self._comparisons, key=lambda comparison: np.inf if comparison.gap is None else comparison.gap)

    @property
    def _lowest_ratio(self) -> GroupComparison:
        return min(self._comparisons, key=lambda comparison: -1 if comparison.ratio is None else comparison.ratio)

    def _gap_in(self, rate: str) -> float | None:
        if self._outcomes.moments or self._outcomes.attributes:
            return None
        shares = metrics.shares(self._outcomes.counts)[rate]
        return metrics.gap(self._comparison.among(shares))

    @cached_property
    def _ranking(self) -> Ranking | None:
        return figures.overall_ranking(self._attributes[0]._outcomes)

    @cached_property
    def _group_figures(self) -> dict[str, pa.Array]:
        return _group_figures(self._outcomes)

    @property
    def _single_column_audits(self) -> list[Self]:
        """The marginals of an audit by several recorded columns. An audit by one such column has none."""
        recorded = self._attributes[0]
        return [marginal for marginal in recorded.marginals.values() if marginal is not recorded]

    @cached_property
    def _notes(self) -> list[Note]:
        marginals = [audit._outcomes for audit in self._single_column_audits]
        slices = [audit._outcomes for audit in self.by.values()]
        notes = audit_notes(self._outcomes, marginals, slices)
        return [Note(note.kind, worded(note.text), note.warning) for note in notes]

    def _blocks(self) -> list[Block]:
        return audit_blocks(self)

    def _chart(self) -> str:
        from fairsql._front.report.audit_page import audit_sections

        return notebook_charts(audit_sections(self))


class Comparison(Displayed, Mapping[str, Audit]):
    """A read-only mapping of each method's name to the `Audit` of its held-out decisions. It prints as one table.

    Example:
        >>> import duckdb, fairsql
        >>> con = duckdb.connect()
        >>> fairsql.load_example(con, "adult")
        >>> comparison = fairsql.compare(con, "adult", methods=["affnb", "nbns"], folds=2)
        >>> {method: audit.four_fifths for method, audit in comparison.items()}
        {'affnb': 'not below', 'nbns': 'below'}
    """

    def __init__(self, title: str, audits: dict[str, Audit], skipped: dict[str, str]) -> None:
        self._title = title
        self._audits = audits
        self._skipped = skipped  # why each method that was not run does not suit the table

    def __getitem__(self, method: str) -> Audit:
        return self._audits[method]

    def __iter__(self) -> Iterator[str]:
        return iter(self._audits)

    def __len__(self) -> int:
        return len(self._audits)

    def _blocks(self) -> list[Block]:
        return comparison_blocks(self._title, self._audits, self._skipped)


def _group_figures(outcomes: Outcomes) -> dict[str, pa.Array]:
    """The columns of `Audit.groups` that follow the sensitive ones."""
    counts = outcomes.counts  # by group, decision and label
    comparison = outcomes.comparison
    rows = counts.sum(axis=(1, 2))
    selected, _ = comparison.selection
    columns = {
        "rows": tables.counts(rows.tolist()),
        "selected": tables.counts(selected.tolist()),
        "unscored": tables.counts(counts[:, UNKNOWN].sum(axis=1).tolist()),
    }
    for name, share in metrics.shares(counts).items():
        columns[name] = tables.floats(metrics.by_group(share))
        for end, limits in zip(("low", "high"), wilson(share), strict=True):
            columns[f"{name}_{end}"] = pa.array(limits, mask=np.isnan(limits))
    columns["impact_ratio"] = tables.floats(comparison.ratios)
    columns["four_fifths"] = pa.array(comparison.verdicts, pa.string())
    columns["small"] = pa.array(rows < _SMALL_GROUP_SHARE * rows.sum())
    columns["reference"] = pa.array([group == comparison.reference for group in range(len(rows))], pa.bool_())
    columns["set_aside"] = pa.array(comparison.set_aside, pa.string())
    statistics = figures.against_reference(comparison) | figures.ranked(outcomes)
    if outcomes.scoring:
        statistics |= figures.scored(outcomes, outcomes.scoring)
    if outcomes.strata:
        statistics |= figures.controlled(comparison, outcomes.strata)
    columns |= {name: tables.floats(values) for name, values in statistics.items()}
    columns["z_score"] = tables.floats(figures.z_scores(comparison))
    columns["flagged"] = pa.array(figures.flagged(comparison.ratios, statistics["p_value"]), pa.bool_())
    if outcomes.strata:  # it is newer than the other controlled figures, and so goes last
        columns["controlled_shortfall"] = columns.pop("controlled_shortfall")
    if isinstance(comparison, InferredComparison):
        columns |= {name: tables.floats(values) for name, values in figures.estimated(comparison).items()}
    return columns


def _bands_table(outcomes: Outcomes) -> pa.Table | None:
    ranking = outcomes.ranking()
    bands = ranking.bands if ranking else None
    if bands is None or not bands.labelled.any():
        return None
    negated = outcomes.scoring is not None and outcomes.scoring.negated
    # Subtracting from 0, unlike negating, gives no -0.0.
    low = 0 - bands.high if negated else bands.low
    high = 0 - bands.low if negated else bands.high
    return pa.table(
        {
            "band": pa.array(range(1, len(low) + 1), pa.int64()),
            "low": tables.floats(low.tolist()),
            "high": tables.floats(high.tolist()),
            "rows": tables.counts(bands.rows.tolist()),
            "labelled": tables.counts(bands.labelled.tolist()),
            "favorable_rate": tables.floats(metrics.by_group((bands.favorable, bands.labelled))),
            "selection_rate": tables.floats(metrics.by_group((bands.selected, bands.decided))),
        }
    )
