"""What `Model.diff` returns."""

from functools import cached_property

import pyarrow as pa

from fairsql._audit.metrics import gap, ratio
from fairsql._front.results import tables
from fairsql._front.results.display import Block, Displayed, Facts, Grid, count, figure
from fairsql._jobs.diff import DecisionChanges
from fairsql._model.arrays import NO, UNKNOWN, YES, Floats

_MOST_SHOWN = 100
_COUNTS = ("rows", "gained", "lost", "unscored")
_RATES = {
    "old_selection_rate": "old rate",
    "new_selection_rate": "new rate",
    "gained_label_rate": "label rate of gained",
    "lost_label_rate": "label rate of lost",
}


class Diff(Displayed):
    """Who gains and who loses under a new model. A figure that is undefined is `None`."""

    def __init__(self, changes: DecisionChanges) -> None:
        self._changes = changes
        self._overall = _figures(changes.counts.sum(axis=0))

    @property
    def rows(self) -> float:
        return self._count("rows")

    @property
    def gained(self) -> float:
        """Rows that the new model selects and the old one does not."""
        return self._count("gained")

    @property
    def lost(self) -> float:
        """Rows that the old model selects and the new one does not."""
        return self._count("lost")

    @cached_property
    def groups(self) -> pa.Table:
        """The sensitive columns, `rows`, `gained`, `lost`, `unscored` (by either model), and four rates.

        Those are `old_selection_rate`, `new_selection_rate`, `gained_label_rate` and `lost_label_rate`.
        """
        groups, found = self._changes.groups, [_figures(own) for own in self._changes.counts]
        figures = {name: tables.weights([own[name] or 0 for own in found]) for name in _COUNTS}
        figures |= {name: tables.floats([own[name] for own in found]) for name in _RATES}
        return tables.keyed(tables.group_keys(groups, range(len(groups))), figures)

    def _count(self, name: str) -> float:
        rows = self._overall[name] or 0.0
        return int(rows) if rows.is_integer() else rows

    def _blocks(self) -> list[Block]:
        groups, counts = self._changes.groups, self._changes.counts
        labelled = counts[..., :UNKNOWN].any()
        rates = {name: heading for name, heading in _RATES.items() if labelled or "label" not in name}
        named = [(groups.show(g), _figures(counts[g])) for g in range(min(len(groups), _MOST_SHOWN)) if groups.columns]
        rows = [
            [name, *(count(own[n]) for n in _COUNTS), *(figure(own[n]) for n in rates)]
            for name, own in (*named, ("all", self._overall))
        ]
        facts = [
            ("gained", f"{count(self.gained)} rows are selected now, and were not before"),
            ("lost", f"{count(self.lost)} rows were selected before, and are not now"),
            (
                "parity gap",
                f"{figure(_gap(counts.sum(axis=(2, 3))))} before, {figure(_gap(counts.sum(axis=(1, 3))))} now",
            ),
        ]
        blocks: list[Block] = [
            self._changes.title,
            Facts(facts),
            Grid([" / ".join(groups.names), *_COUNTS, *rates.values()], rows),
        ]
        if len(groups) > _MOST_SHOWN:
            blocks.append(f"And {len(groups) - _MOST_SHOWN:,} more groups.")
        if unscored := self._overall["unscored"]:
            blocks.append(
                f"{count(unscored)} rows have no decision from one model or both. They count as not selected in gained "
                "and lost, and are left out of that model's rates and gap."
            )
        return [*blocks, *(note.text for note in self._changes.notes)]


def _figures(counts: Floats) -> dict[str, float | None]:
    """From rows by old decision, new decision and label."""
    unselected = [NO, UNKNOWN]
    gained, lost = counts[unselected, YES].sum(axis=0), counts[YES, unselected].sum(axis=0)
    return {
        "rows": float(counts.sum()),
        "gained": float(gained.sum()),
        "lost": float(lost.sum()),
        "unscored": float(counts[UNKNOWN].sum() + counts[:UNKNOWN, UNKNOWN].sum()),
        "old_selection_rate": _share_yes(counts.sum(axis=(1, 2))),
        "new_selection_rate": _share_yes(counts.sum(axis=(0, 2))),
        "gained_label_rate": _share_yes(gained),
        "lost_label_rate": _share_yes(lost),
    }


def _share_yes(answers: Floats) -> float | None:
    return ratio(answers[YES], answers[:UNKNOWN].sum())


def _gap(decisions: Floats) -> float | None:
    """From rows by group and decision."""
    decided = decisions[:, :UNKNOWN].sum(axis=1)
    return gap((decisions[decided > 0, YES], decided[decided > 0]))
