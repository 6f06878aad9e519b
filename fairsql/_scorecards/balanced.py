"""The groups whose rates a blind model holds together: those of each sensitive column by itself."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from fairsql._model.arrays import Floats, Ints
from fairsql._model.errors import FairSQLError, listing
from fairsql._model.notes import Note, warning
from fairsql._model.roles import Groups
from fairsql._scores.goal import WARNING_GAP, Goal, out_of_reach
from fairsql._scores.histogram import SELECTION_RATE, RateMetric, Tally

SMALLEST_SHARE = 0.02  # the rate of a smaller group moves too much with each row for a search to settle
_WHY = "the features say too little about the group, or too many scores are tied. Cutoffs per group would close it."


@dataclass(frozen=True)
class RateRange:
    """The groups with the lowest and the highest level."""

    names: tuple[str, str]
    low: float
    high: float

    @property
    def gap(self) -> float:
        return self.high - self.low

    @property
    def ratio(self) -> float:
        return self.low / self.high if self.high else 0.0

    def __str__(self) -> str:
        return f"{self.names[0]!r} is selected at {self.low:.2%} and {self.names[1]!r} at {self.high:.2%}"


@dataclass(frozen=True)
class BalancedColumn:
    """Groups that are compared with each other, each made of some of the model's."""

    column: str
    names: list[str]
    membership: Floats  # by the model's group and these
    others: Sequence[str] = ()  # the column's values that are reported but not balanced

    @staticmethod
    def whole(groups: Groups, without: Sequence[int] = ()) -> "BalancedColumn":
        kept = [group for group in range(len(groups)) if group not in without]
        return BalancedColumn(" / ".join(groups.names), [*map(groups.show, kept)], np.eye(len(groups))[:, kept])

    def ends(self, tally: Tally, measure: RateMetric = SELECTION_RATE) -> RateRange | None:
        levels = tally.merged(self.membership).levels(measure)
        if len(levels) < 2:
            return None
        low, high = min(levels, key=levels.__getitem__), max(levels, key=levels.__getitem__)
        return RateRange((self.names[low], self.names[high]), levels[low], levels[high])


def balanced_columns(groups: Groups, totals: Ints, unit: int, min_group_size: float | None) -> list[BalancedColumn]:
    """One for each sensitive column."""
    rows, parts = totals.sum(axis=1) / unit, []
    least = SMALLEST_SHARE * rows.sum() if min_group_size is None else min_group_size
    for position, column in enumerate(groups.columns):
        values, membership = groups.bins(position).values, groups.membership(position)
        names = np.array([column.show(value) for value in values], dtype=object)
        held = (rows @ membership >= max(least, 1e-9)) & [value is not None for value in values]
        parts.append(BalancedColumn(column.name, names[held].tolist(), membership[:, held], names[~held].tolist()))
    return parts


def shortfalls(parts: Sequence[BalancedColumn], tally: Tally, goal: Goal) -> list[Note]:
    """Judged on the decisions themselves. A ratio that was asked for and missed is an error."""
    if goal.min_ratio:
        ratio, column = min(((ends.ratio, p.column) for p in parts if (ends := p.ends(tally))), default=(1.0, ""))
        if ratio < goal.min_ratio - 1e-9:
            raise out_of_reach(goal, ratio, f"For {column}, {_WHY}")
        if goal.tolerance is None:
            return []
    allowed = WARNING_GAP if goal.tolerance is None else goal.tolerance + 1e-12
    notes = []
    for part, measure in product(parts, goal.measures):
        if (ends := part.ends(tally, measure)) and ends.gap > allowed:
            gap = format(ends.gap, ".3f" if ends.gap >= WARNING_GAP else ".2g")
            text = f"blind=True leaves a gap of {gap} in the {measure.name} by {part.column}: {_WHY}"
            notes.append(warning("cutoffs", text))
    return notes


def to_balance(parts: list[BalancedColumn]) -> tuple[list[BalancedColumn], list[Note]]:
    usable = [part for part in parts if len(part.names) > 1]
    if not usable:
        raise FairSQLError(
            "blind=True needs two groups large enough to compare (see min_group_size=), and "
            f"{listing(parts[0].others)} is too small or missing. Fit without it, or merge groups in a view."
        )
    others = [f"{part.column} = {listing(part.others, 30)}" for part in parts if part.others]
    text = (
        f"Reported but not balanced: {'; '.join(others)}. A group needs a value and, unless min_group_size= is "
        f"given, {SMALLEST_SHARE:.0%} of the rows."
    )
    return usable, [warning("blind", text)] if others else []
