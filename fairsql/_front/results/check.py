"""The result of checking a batch against the rows that a model was fitted on."""

from collections.abc import Mapping
from functools import cached_property
from types import MappingProxyType
from typing import Any, Self

import numpy as np
import pyarrow as pa

from fairsql._audit import metrics
from fairsql._drift.changes import Change, Thresholds, accepted_rates, batch_rates, fitted_rates, measure_drift
from fairsql._drift.counts import BatchCounts
from fairsql._front.docstrings import documented
from fairsql._front.feedback import warn
from fairsql._front.report.page import notebook_charts
from fairsql._front.results import tables
from fairsql._front.results.long_tables import check_table
from fairsql._front.summaries.check import check_blocks, check_notes, check_problems
from fairsql._front.summaries.display import Block, Displayed
from fairsql._jobs.figures import write_figures
from fairsql._jobs.publish import WriteOptions
from fairsql._model.arrays import UNKNOWN
from fairsql._model.fitted import Fitted
from fairsql._model.options import Names
from fairsql._roles.groups import unknown_groups
from fairsql._tables.source import PathArgument, table_text


class Check(Displayed):
    """Whether a batch still looks like the rows that a model was fitted on. Print it for a summary.

    Get one from `Model.check`. It is true when nothing has moved. A figure that is undefined is `None`.

    Example:
        >>> import duckdb, fairsql
        >>> con = duckdb.connect()
        >>> fairsql.load_example(con, "adult")
        >>> model = fairsql.fit(con, "adult")
        >>> older = fairsql.Query("SELECT * FROM adult WHERE age > 40")
        >>> check = model.check(con, older)
    """

    __module__ = "fairsql"

    def __init__(self, fitted: Fitted, batch: BatchCounts, thresholds: Thresholds, checks: int = 1) -> None:
        self._fitted = fitted
        self._batch = batch
        self._thresholds = thresholds
        # The whole batch and its slices share one allowance for false alarms.
        self._checks = checks + len(batch.slices)
        self._drift = measure_drift(fitted, batch, thresholds, self._checks)

    def __getstate__(self) -> dict[str, Any]:
        # The cached `by` is a mapping proxy, which cannot be pickled.
        return {name: value for name, value in vars(self).items() if name != "by"}

    def __bool__(self) -> bool:
        return self.ok

    @property
    def ok(self) -> bool:
        """Whether there are no `problems`.

        >>> check.ok
        False
        """
        return not self.problems

    @cached_property
    def problems(self) -> tuple[str, ...]:
        """A sentence for each figure that is past its threshold by more than sampling noise.

        >>> check.problems[0]
        'age: its distribution has shifted, with a PSI of ...'
        """
        problems = check_problems(self)
        if slices := self._batch.by:
            for i, sliced in enumerate(self.by.values()):
                problems += [f"Where {slices.where(i)}: {problem}" for problem in sliced.problems]
        return tuple(problems)

    @cached_property
    def by(self) -> Mapping[Any, Self]:
        """A mapping of each value of `by=` to its own check. With several columns the keys are tuples.

        It is empty if `by=` was not given.

        >>> model.check(con, older, by="race").by["Black"].rows
        1849
        """
        checks = {}
        if slices := self._batch.by:
            for i, counts in enumerate(self._batch.slices):
                checks[slices.key(i)] = type(self)(self._fitted, counts, self._thresholds, self._checks)
        return MappingProxyType(checks)

    @property
    def rows(self) -> float:
        """The number of rows, or for a weighted model the sum of their weights.

        >>> check.rows
        20211
        """
        return tables.plain_count(self._batch.decisions.sum())

    @property
    def unscored(self) -> float:
        """The rows whose decision is NULL. They count in no rate.

        >>> check.unscored
        0
        """
        return tables.plain_count(self._batch.decisions[:, UNKNOWN].sum())

    @property
    def unknown_group(self) -> float | None:
        """The rows in a group that the model has never seen.

        >>> check.unknown_group
        0
        """
        return tables.plain_count(self._batch.decisions[-1].sum()) if self._batch.grouped else None

    @property
    def out_of_range(self) -> float | None:
        """The rows with a number far beyond the training range.

        >>> check.out_of_range
        0
        """
        return None if self._batch.out_of_range is None else tables.plain_count(self._batch.out_of_range)

    @property
    def mostly_missing(self) -> float | None:
        """The rows that lack over half of the features that training rows usually had.

        >>> check.mostly_missing
        0
        """
        return None if self._batch.mostly_missing is None else tables.plain_count(self._batch.mostly_missing)

    @property
    def selection_rate(self) -> float | None:
        """The share selected, among the rows that have a decision.

        >>> round(check.selection_rate, 2)
        0.34
        """
        return _current(self._drift.overall_rate)

    @property
    def parity_gap(self) -> float | None:
        """The highest selection rate minus the lowest, among the groups that the model knows.

        >>> round(check.parity_gap, 2)
        0.03
        """
        recorded = _parity_gap(batch_rates(self._batch), unknown_groups(self._fitted))
        if not self._fitted.estimates:
            return recorded
        estimated = [gap.now for gap in self._batch.inferred_gaps if gap.now is not None]
        return max(recorded or 0, *estimated) if len(estimated) == len(self._fitted.estimates) else None

    @property
    def score_psi(self) -> float | None:
        """The population stability index of the margin, over ten bands of the fitted rows. 0 means no shift.

        >>> round(check.score_psi, 1)
        0.3
        """
        return _current(self._drift.score_psi)

    @property
    def accuracy(self) -> float | None:
        """The share of decisions that agree with the label, among the rows that have both.

        >>> round(check.accuracy, 2)
        0.79
        """
        return metrics.ratio(*metrics.agreement(self._batch.counts))

    @property
    def auc(self) -> float | None:
        """The chance that a row with a favorable label has a higher margin than one without.

        >>> round(check.auc, 2)
        0.86
        """
        return None if self.accuracy is None else self._batch.auc

    @property
    def accuracy_change(self) -> float | None:
        """The batch's accuracy minus that on the rows that set the cutoffs.

        >>> round(check.accuracy_change, 2)
        -0.05
        """
        baseline = self._fitted.baseline
        return _difference(self.accuracy, baseline.accuracy) if baseline else None

    @property
    def auc_change(self) -> float | None:
        """The batch's AUC minus that on the rows that set the cutoffs.

        >>> round(check.auc_change, 2)
        -0.03
        """
        baseline = self._fitted.baseline
        return _difference(self.auc, baseline.auc) if baseline else None

    @cached_property
    def features(self) -> pa.Table:
        """A table with a row for each feature, or for a calibrated model's score column.

        Its columns are `feature`, `psi`, the shares `unseen`, `missing`, `fitted_missing` and `out_of_range`,
        and `moved`.

        >>> check.features.select(["feature", "moved"]).to_pylist()[0]
        {'feature': 'age', 'moved': True}
        """
        changes = self._drift.features.values()
        return pa.table(
            {
                "feature": pa.array(list(self._drift.features), pa.string()),
                "psi": tables.floats([_current(feature.psi) for feature in changes]),
                "unseen": tables.floats([_current(feature.unseen) for feature in changes]),
                "missing": tables.floats([feature.missing.now for feature in changes]),
                "fitted_missing": tables.floats([feature.missing.before for feature in changes]),
                "out_of_range": tables.floats([_current(feature.out_of_range) for feature in changes]),
                "moved": pa.array([feature.moved for feature in changes], pa.bool_()),
            }
        )

    @cached_property
    def groups(self) -> pa.Table:
        """A table with a row for each of the model's groups. It is empty if the batch lacks a sensitive column.

        >>> check.groups.column_names
        ['sex', 'rows', 'selected', 'selection_rate', 'fitted_rate', 'moved']
        """
        groups = self._fitted.rule.groups
        changes = self._drift.rates
        selected, decided = batch_rates(self._batch)
        moved = [group in changes and changes[group].moved for group in range(len(groups))]
        figures = {
            "rows": tables.counts(self._batch.decisions[:-1].sum(axis=1).tolist()),
            "selected": tables.counts(selected.tolist()),
            "selection_rate": tables.floats(metrics.by_group((selected, decided))),
            "fitted_rate": tables.floats(metrics.by_group(fitted_rates(self._fitted))),
            "moved": pa.array(moved, pa.bool_()),
        }
        table = tables.by_group(groups, figures)
        return table if self._batch.grouped else table.slice(0, 0)

    @property
    def notes(self) -> tuple[str, ...]:
        """Sentences on what was compared, and on what could not be.

        >>> print(*check.notes)
        Selected: ... income = >50K...
        """
        return tuple(check_notes(self))

    @cached_property
    def table(self) -> pa.Table:
        """One long table of every figure. Each slice has a row for each group, and then one for each feature.

        Its columns depend only on `by=`. `level` is "table" for the whole table, and "slice" for a slice.

        >>> check.table.select(["level", "group_name", "feature", "moved"]).to_pylist()[2]
        {'level': 'table', 'group_name': None, 'feature': 'age', 'moved': True}
        """
        return check_table(self)

    @documented(WriteOptions, into="The name of a table, or the path of a .parquet, .csv or .xlsx file.")
    def write(self, con: Any, into: PathArgument, *, if_exists: str = "fail", replace_by: Names | None = None) -> None:
        """Publish `table` for a dashboard, with the time of the run in `run_at`. All rows are written, or none.

        Example:
            >>> check.write(con, "drift", if_exists="append")
        """
        options = WriteOptions.among(locals())
        warn(write_figures(con, table_text(into), self.table, self._slice_names, options))

    @property
    def _slice_names(self) -> tuple[str, ...]:
        return self._batch.by.names if self._batch.by else ()

    @property
    def _fitted_gap(self) -> float | None:
        gaps = [
            _parity_gap(accepted_rates(self._fitted), unknown_groups(self._fitted)),
            *(each.fitted_gap for each in self._fitted.estimates),
        ]
        return max((gap for gap in gaps if gap is not None), default=None)

    def _blocks(self) -> list[Block]:
        return check_blocks(self)

    def _chart(self) -> str:
        from fairsql._front.report.model_page import drift_section

        return notebook_charts([drift_section(self)])


def _current(change: Change | None) -> float | None:
    return change.now if change else None


def _difference(now: float | None, before: float | None) -> float | None:
    return None if now is None or before is None else now - before


def _parity_gap(rates: metrics.Shares, unknown: list[int]) -> float | None:
    selected, decided = (np.delete(by_group, unknown) for by_group in rates)
    return metrics.gap(metrics.compared((selected, decided), decided))
