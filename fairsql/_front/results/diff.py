"""The summary that `Model.diff` returns."""

from functools import cached_property

import numpy as np
import pyarrow as pa

from fairsql._audit.metrics import gap, ratio
from fairsql._front.results import tables
from fairsql._front.summaries.display import Block, Displayed, Facts, Grid, count, figure, heading_of
from fairsql._jobs.diff import DecisionChanges
from fairsql._model.arrays import NO, UNKNOWN, YES, Floats

_MAX_GROUPS_SHOWN = 100
_COUNTS = ("rows", "gained", "lost", "unscored")
# Each rate's column, and its printed heading.
_SELECTION_RATES = {"old_selection_rate": "old rate", "new_selection_rate": "new rate"}
_LABEL_RATES = {"gained_label_rate": "favorable among gained", "lost_label_rate": "favorable among lost"}
_OLD, _NEW, _LABEL = -3, -2, -1  # the last three axes of the counts; the first is the group


class Diff(Displayed):
    """Who gains and who loses when a new model replaces an old one. Print it for a summary.

    Get one from `Model.diff`. A row with no decision counts as not selected.

    Example:
        >>> import duckdb, fairsql
        >>> con = duckdb.connect()
        >>> fairsql.load_example(con, "adult")
        >>> old = fairsql.fit(con, "adult", rate=0.2)
        >>> diff = fairsql.fit(con, "adult", rate=0.3).diff(con, "adult", old)
    """

    def __init__(self, changes: DecisionChanges) -> None:
        self._changes = changes
        self._overall = _figures(changes.counts.sum(axis=0))

    @property
    def rows(self) -> float:
        """The number of rows compared, or for a weighted model the sum of their weights.

        >>> diff.rows
        48842
        """
        return self._overall_count("rows")

    @property
    def gained(self) -> float:
        """The rows that the new model selects and the old one does not.

        >>> round(diff.gained / diff.rows, 2)
        0.1
        """
        return self._overall_count("gained")

    @property
    def lost(self) -> float:
        """The rows that the old model selects and the new one does not.

        >>> diff.lost
        0
        """
        return self._overall_count("lost")

    @cached_property
    def groups(self) -> pa.Table:
        """A table with a row for each group.

        After the sensitive columns come `rows`, `gained`, `lost`, `unscored` (by either model), `old_selection_rate`
        and `new_selection_rate`. Then `gained_label_rate` and `lost_label_rate` give the share of favorable labels
        among the rows that gained and that lost.

        >>> diff.groups.select(["sex", "lost"]).to_pylist()
        [{'sex': 'Female', 'lost': 0}, {'sex': 'Male', 'lost': 0}]
        """
        rows = [_figures(counts) for counts in self._changes.counts]
        figures = {name: tables.counts([row[name] or 0 for row in rows]) for name in _COUNTS}
        figures |= {name: tables.floats([row[name] for row in rows]) for name in _SELECTION_RATES | _LABEL_RATES}
        return tables.by_group(self._changes.groups, figures)

    def _overall_count(self, name: str) -> float:
        return tables.plain_count(self._overall[name] or 0)

    def _blocks(self) -> list[Block]:
        changes = self._changes
        compared = np.delete(changes.counts, changes.unknown, axis=0)
        old_gap = _parity_gap(compared.sum(axis=(_NEW, _LABEL)))
        new_gap = _parity_gap(compared.sum(axis=(_OLD, _LABEL)))
        if any(note.kind == "inferred" for note in changes.notes):  # a gap would cover only some of the groups
            old_gap = new_gap = None
        facts = [
            ("gained", f"{count(self.gained)} rows are selected now, and were not before"),
            ("lost", f"{count(self.lost)} rows were selected before, and are not now"),
            ("parity gap", f"{figure(old_gap)} before, {figure(new_gap)} now"),
        ]
        blocks: list[Block] = [changes.title, Facts(facts), self._group_grid()]
        if len(changes.groups) > _MAX_GROUPS_SHOWN:
            blocks.append(f"And {len(changes.groups) - _MAX_GROUPS_SHOWN:,} more groups.")
        if unscored := self._overall["unscored"]:
            blocks.append(
                f"{count(unscored)} rows have no decision from one model or both. They count as not selected in gained "
                "and lost, and are left out of that model's rates and gap."
            )
        return [*blocks, *(note.text for note in changes.notes)]

    def _group_grid(self) -> Grid:
        groups = self._changes.groups
        counts = self._changes.counts
        has_labels = counts[..., :UNKNOWN].any()
        rates = _SELECTION_RATES | _LABEL_RATES if has_labels else _SELECTION_RATES

        def line(name: str, row: dict[str, float | None]) -> list[str]:
            return [name, *(count(row[column]) for column in _COUNTS), *(figure(row[column]) for column in rates)]

        shown = min(len(groups), _MAX_GROUPS_SHOWN) if groups.columns else 0
        lines = [line(groups.show(group), _figures(counts[group])) for group in range(shown)]
        return Grid([heading_of(groups), *_COUNTS, *rates.values()], [*lines, line("all", self._overall)])


def _figures(counts: Floats) -> dict[str, float | None]:
    """One row of `Diff.groups`, from counts by old decision, new decision and label."""
    not_selected = [NO, UNKNOWN]
    gained = counts[not_selected, YES].sum(axis=0)
    lost = counts[YES, not_selected].sum(axis=0)
    return {
        "rows": float(counts.sum()),
        "gained": float(gained.sum()),
        "lost": float(lost.sum()),
        "unscored": float(counts[UNKNOWN].sum() + counts[:UNKNOWN, UNKNOWN].sum()),
        "old_selection_rate": _share_of_yes(counts.sum(axis=(_NEW, _LABEL))),
        "new_selection_rate": _share_of_yes(counts.sum(axis=(_OLD, _LABEL))),
        "gained_label_rate": _share_of_yes(gained),
        "lost_label_rate": _share_of_yes(lost),
    }


def _share_of_yes(counts: Floats) -> float | None:
    """The share of YES among YES and NO."""
    return ratio(counts[YES], counts[:UNKNOWN].sum())


def _parity_gap(decisions: Floats) -> float | None:
    """The gap in selection rates, from counts by group and decision."""
    decided = decisions[:, :UNKNOWN].sum(axis=1)
    return gap((decisions[decided > 0, YES], decided[decided > 0]))
