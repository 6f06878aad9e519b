"""The summary that `Model.write_scores` returns."""

from functools import cached_property

import pyarrow as pa

from fairsql._audit import metrics
from fairsql._front.results import tables
from fairsql._front.summaries.display import Block, Displayed, Facts, Grid, count, figure, heading_of, note_line
from fairsql._jobs.publish import WrittenBatch
from fairsql._model.arrays import UNKNOWN

_MAX_GROUPS_SHOWN = 100


class Batch(Displayed):
    """The rows that one call of `Model.write_scores` wrote. Print it for a summary.

    A figure that is undefined is `None`.

    Example:
        >>> import duckdb, fairsql
        >>> con = duckdb.connect()
        >>> fairsql.load_example(con, "adult")
        >>> batch = fairsql.fit(con, "adult").write_scores(con, "adult", "decisions")
    """

    def __init__(self, written: WrittenBatch) -> None:
        self._written = written
        self._selection = written.outcomes.comparison.selection

    @property
    def rows(self) -> int:
        """The number of rows written.

        >>> batch.rows
        48842
        """
        return self._written.rows

    @property
    def unscored(self) -> int:
        """The number of rows whose decision is NULL. They count in no rate.

        >>> batch.unscored
        0
        """
        return self._written.unscored

    @property
    def statuses(self) -> dict[str, int]:
        """The number of rows with each value of `fair_status` that occurs.

        >>> batch.statuses
        {'ok': 48...}
        """
        return dict(self._written.statuses)

    @property
    def selection_rate(self) -> float | None:
        """The share selected, among the rows that have a decision.

        >>> round(batch.selection_rate, 2)
        0.24
        """
        return metrics.overall(self._selection)

    @property
    def parity_gap(self) -> float | None:
        """The highest selection rate of a group minus the lowest.

        >>> round(batch.parity_gap, 2)
        0.0
        """
        return self._written.gap

    @cached_property
    def groups(self) -> pa.Table:
        """A table with a row for each group in the batch.

        >>> batch.groups.column_names
        ['sex', 'rows', 'selected', 'unscored', 'selection_rate']
        """
        counts = self._written.outcomes.counts  # by group, decision and label
        selected, _ = self._selection
        figures = {
            "rows": tables.counts(counts.sum(axis=(1, 2)).tolist()),
            "selected": tables.counts(selected.tolist()),
            "unscored": tables.counts(counts[:, UNKNOWN].sum(axis=1).tolist()),
            "selection_rate": tables.floats(metrics.by_group(self._selection)),
        }
        return tables.by_group(self._written.outcomes.groups, figures)

    @property
    def replaced(self) -> int:
        """The number of old rows that `replace_by` removed.

        >>> batch.replaced
        0
        """
        return self._written.replaced

    def _blocks(self) -> list[Block]:
        written = self._written
        groups = written.outcomes.groups
        blocks: list[Block] = [
            f"fairsql model {written.model} wrote {self.rows:,} rows to {written.into}",
            self._facts(),
        ]
        if groups.columns and len(groups):
            blocks.append(self._group_grid())
        if len(groups) > _MAX_GROUPS_SHOWN:
            blocks.append(f"And {len(groups) - _MAX_GROUPS_SHOWN:,} more groups.")
        return [*blocks, *map(note_line, written.notes)]

    def _facts(self) -> Facts:
        statuses = ", ".join(f"{rows:,} {status}" for status, rows in self.statuses.items())
        facts = [
            ("selection rate", figure(self.selection_rate)),
            ("parity gap", figure(self.parity_gap)),
            ("status", statuses or "-"),
        ]
        if names := ", ".join(self._written.inferred_names):
            measured = self._written.with_estimates is not None
            facts.append((names, "estimated from probabilities" if measured else "measured only with max_gap="))
        if self.replaced:
            facts.append(("replaced", f"{self.replaced:,} older rows"))
        if self.unscored:
            facts.append(("no decision", f"{self.unscored:,} rows, which the rates and the gap leave out"))
        if self._written.weight:
            facts.append(("weight", self._written.weight))
        return Facts(facts)

    def _group_grid(self) -> Grid:
        groups = self._written.outcomes.groups
        counts = ("rows", "selected", "unscored")
        lines = [
            [groups.show(group), *(count(row[name]) for name in counts), figure(row["selection_rate"])]
            for group, row in enumerate(self.groups.slice(0, _MAX_GROUPS_SHOWN).to_pylist())
        ]
        return Grid([heading_of(groups), *counts, "selection rate"], lines)
