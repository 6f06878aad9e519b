"""Which groups a gap or a ratio covers, and their selection rates held against the reference's."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from fairsql._audit.metrics import Shares, beyond_strays, by_group, gap, ratio, selection
from fairsql._audit.statistics import (
    NOT_BELOW,
    TOO_FEW,
    Interval,
    four_fifths,
    gap_interval,
    overall_verdict,
    ratio_interval,
)
from fairsql._model.arrays import UNKNOWN, Floats
from fairsql._model.columns import Value, key_of
from fairsql._model.roles import Groups

UNKNOWN_VALUE, SMALL = "unknown", "small"


@dataclass(frozen=True)
class Scope:
    """What the caller asked for. Values are keys, by the name of their sensitive column."""

    unknown: Mapping[str, frozenset[Value]] = field(default_factory=dict)
    min_share: float | None = None
    reference: Mapping[str, Value] = field(default_factory=dict)

    def set_aside(self, groups: Groups, counts: Floats) -> list[str | None]:
        """Why each group is in no gap or ratio. The reference is never too small."""
        rows, named = counts.sum(axis=(1, 2)), self.references(groups) or []
        least = (self.min_share or 0) * rows.sum() * (1 - 1e-12)

        def reason(group: int) -> str | None:
            values = zip(groups.names, groups.members[group], strict=True)
            if any(key_of(value) in self.unknown.get(name, ()) for name, value in values):
                return UNKNOWN_VALUE
            return SMALL if rows[group] < least and named != [group] else None

        return [reason(group) for group in range(len(groups))]

    def references(self, groups: Groups) -> list[int] | None:
        """The groups that fit what was named; None if nothing was, for these columns."""
        wanted = {i: self.reference[name] for i, name in enumerate(groups.names) if name in self.reference}
        if not wanted:
            return None
        return [g for g, member in enumerate(groups.members) if all(key_of(member[i]) == wanted[i] for i in wanted)]


def undecided(counts: Floats) -> list[int]:
    """The groups that a gap cannot speak for: their rows get a decision under half as often as another group's."""
    rows, decided = counts.sum(axis=(1, 2)), counts[:, :UNKNOWN].sum(axis=(1, 2))
    real = np.flatnonzero(beyond_strays(rows))
    shares = decided[real] / rows[real]
    return [int(group) for group in real[(shares == 0) | (shares < shares.max(initial=0) / 2)]]


class GroupComparison:
    """Groups go by their numbers throughout."""

    def __init__(self, groups: Groups, counts: Floats, scope: Scope) -> None:
        self.groups, self.counts = groups, counts
        self.selection = selection(counts)
        self.rates = by_group(self.selection)
        self.set_aside = scope.set_aside(groups, counts)
        self.compared = [g for g, rate in enumerate(self.rates) if rate is not None and not self.set_aside[g]]
        named = scope.references(groups)
        self.named = named is not None
        self.candidates = [group for group in self.compared if named is None or group in named]
        self.reference = max(self.candidates, key=lambda g: (self.rates[g], self.selection[1][g]), default=None)

    def among(self, share: Shares) -> Shares:
        return share[0][self.compared], share[1][self.compared]

    @cached_property
    def undecided(self) -> list[int]:
        return [group for group in undecided(self.counts) if not self.set_aside[group]]

    @property
    def left_out(self) -> dict[int, str]:
        """The groups that the gap does not speak for, each with the reason."""
        aside = {group: reason for group, reason in enumerate(self.set_aside) if reason}
        return dict.fromkeys(self.undecided, "few decisions or none") | aside

    @property
    def gap(self) -> float | None:
        return gap(self.among(self.selection))

    @cached_property
    def gap_interval(self) -> Interval | None:
        return gap_interval(self.among(self.selection))

    @cached_property
    def ratios(self) -> list[float | None]:
        """Each group's rate over the reference's."""
        base = 0.0 if self.reference is None else self.rates[self.reference] or 0.0
        return [
            None if rate is None or aside else ratio(rate, base)
            for rate, aside in zip(self.rates, self.set_aside, strict=True)
        ]

    @property
    def ratio(self) -> float | None:
        known = [ratio for ratio in self.ratios if ratio is not None]
        return min(known) if len(known) > 1 else None

    @property
    def _against(self) -> list[int] | None:
        return np.searchsorted(self.compared, self.candidates).tolist() if self.named else None

    @cached_property
    def ratio_interval(self) -> Interval | None:
        return None if self.ratio is None else ratio_interval(self.among(self.selection), self._against)

    @cached_property
    def verdicts(self) -> list[str | None]:
        """None for a group that is set aside."""
        found = dict(zip(self.compared, four_fifths(self.among(self.selection), self._against), strict=True))
        for group in self.undecided:
            if found.get(group) == NOT_BELOW:
                del found[group]
        return [None if aside else found.get(g, TOO_FEW) for g, aside in enumerate(self.set_aside)]

    @property
    def verdict(self) -> str:
        return overall_verdict([verdict for verdict in self.verdicts if verdict])


def bonferroni_factor(comparison: GroupComparison) -> float:
    """What p-values are multiplied by, because a reference that was picked for its high rate is high partly by luck.

    Any of k groups may turn out highest, so k (k - 1) / 2 pairs stand behind the k - 1 tests that are shown.
    """
    groups, candidates = len(comparison.compared), len(comparison.candidates)
    return (math.comb(groups, 2) - math.comb(groups - candidates, 2)) / (groups - 1) if groups > 1 else 1.0
