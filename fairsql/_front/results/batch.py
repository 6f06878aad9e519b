"""The summary that `write_scores` returns."""

from functools import cached_property

import pyarrow as pa

from fairsql._audit import metrics
from fairsql._front.results import tables
from fairsql._front.results.display import Block, Displayed, Facts, Grid, count, figure
from fairsql._jobs.publish import WrittenBatch
from fairsql._model.arrays import UNKNOWN

_MOST_SHOWN = 100


class Batch(Displayed):
    """The rows that one call of `write_scores` wrote. A figure that is undefined is `None`."""

    def __init__(self, written: WrittenBatch) -> None:
        self._written = written
        self._selection = written.outcomes.comparison.selection

    @property
    def rows(self) -> int:
        return self._written.rows

    @property
    def unscored(self) -> int:
        """Rows whose decision is NULL."""
        return self._written.unscored

    @property
    def statuses(self) -> dict[str, int]:
        """The number of rows with each status that occurs."""
        return dict(self._written.statuses)

    @property
    def selection_rate(self) -> float | None:
        """The share selected, of the rows that have a decision."""
        return metrics.overall(self._selection)

    @property
    def parity_gap(self) -> float | None:
        """The highest selection rate less the lowest."""
        return self._written.outcomes.comparison.gap

    @cached_property
    def groups(self) -> pa.Table:
        """The sensitive columns, `rows`, `selected`, `unscored` and `selection_rate`."""
        groups, counts = self._written.outcomes.groups, self._written.outcomes.counts
        figures = {
            "rows": tables.weights(counts.sum(axis=(1, 2)).tolist()),
            "selected": tables.weights(self._selection[0].tolist()),
            "unscored": tables.weights(counts[:, UNKNOWN].sum(axis=1).tolist()),
            "selection_rate": tables.floats(metrics.by_group(self._selection)),
        }
        return tables.keyed(tables.group_keys(groups, range(len(groups))), figures)

    def _blocks(self) -> list[Block]:
        written, groups = self._written, self._written.outcomes.groups
        facts = [
            ("selection rate", figure(self.selection_rate)),
            ("parity gap", figure(self.parity_gap)),
            ("status", ", ".join(f"{rows:,} {status}" for status, rows in written.statuses.items()) or "-"),
        ]
        if self.unscored:
            facts.append(("no decision", f"{self.unscored:,} rows, which are in no rate or gap"))
        if written.weight:
            facts.append(("weight", written.weight))
        blocks: list[Block] = [
            f"fairsql model {written.model} wrote {self.rows:,} rows to {written.into}",
            Facts(facts),
        ]
        if groups.columns and len(groups):
            rows = [
                [
                    groups.show(g),
                    *(count(row[n]) for n in ("rows", "selected", "unscored")),
                    figure(row["selection_rate"]),
                ]
                for g, row in enumerate(self.groups.slice(0, _MOST_SHOWN).to_pylist())
            ]
            blocks.append(Grid([" / ".join(groups.names), "rows", "selected", "unscored", "selection rate"], rows))
        if len(groups) > _MOST_SHOWN:
            blocks.append(f"And {len(groups) - _MOST_SHOWN:,} more groups.")
        return [*blocks, *(f"Warning: {note.text}" if note.warning else note.text for note in written.notes)]
