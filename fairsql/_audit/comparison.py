"""Compare the groups' selection rates: the gap, the ratios to the reference, and the four-fifths verdicts."""

from functools import cached_property

import numpy as np

from fairsql._audit import metrics, statistics
from fairsql._audit.metrics import Shares
from fairsql._audit.statistics import BELOW, FOUR_FIFTHS, NOT_BELOW, TOO_FEW, Interval, References
from fairsql._model.arrays import Floats
from fairsql._model.roles import Groups
from fairsql._roles.groups import GroupPlan, Scope, is_small


def undecided(counts: Floats) -> list[int]:
    """Return the groups that never get a decision, or get one under half as often as another group.

    A gap says little about such a group. Small groups are passed over.
    """
    rows = metrics.rows_by_group(counts)
    _, decided = metrics.selection(counts)
    groups = np.flatnonzero(~is_small(rows))
    decided_share = decided[groups] / rows[groups]
    is_undecided = (decided_share == 0) | (decided_share < decided_share.max(initial=0) / 2)
    return [int(group) for group in groups[is_undecided]]


class GroupComparison:
    """The groups of one table or slice, side by side. A group goes by its index in `groups`."""

    def __init__(self, groups: Groups, counts: Floats, scope: Scope, counts_with_ties: Floats | None = None) -> None:
        """Where the median score stands in for a decision, `counts_with_ties` has the rows at the median selected."""
        self.groups = groups
        self.counts = counts
        self.selection = self._selection()
        self.rates = metrics.by_group(self.selection)
        self.set_aside = GroupPlan(groups, metrics.rows_by_group(counts), scope).set_aside
        self.compared = [g for g, rate in enumerate(self.rates) if rate is not None and not self.set_aside[g]]
        self.with_ties = None if counts_with_ties is None else GroupComparison(groups, counts_with_ties, scope)

        named_references = scope.references(groups)
        self.named = named_references is not None  # whether the caller named the reference
        self.possible_references = [g for g in self.compared if named_references is None or g in named_references]
        _, decided = self.selection
        self.reference = max(self.possible_references, key=lambda g: (self.rates[g], decided[g]), default=None)

    def _selection(self) -> Shares:
        return metrics.selection(self.counts)

    @property
    def _compared_rates(self) -> statistics.Selection:
        """What the intervals and verdicts are computed from."""
        return self.among(self.selection)

    def among(self, share: Shares) -> Shares:
        """Return the share of the compared groups alone."""
        numerators, denominators = share
        return numerators[self.compared], denominators[self.compared]

    @cached_property
    def rate_limits(self) -> tuple[Floats, Floats]:
        """The lower and the upper limits of each group's rate."""
        return statistics.wilson(self.selection)

    @property
    def tested(self) -> list[int]:
        """The groups that are tested against the reference."""
        return [] if self.reference is None else [group for group in self.compared if group != self.reference]

    @cached_property
    def undecided(self) -> list[int]:
        """The groups that should be compared, but have few decisions or none."""
        return [group for group in undecided(self.counts) if not self.set_aside[group]]

    @property
    def left_out(self) -> dict[int, str]:
        """The groups that the gap does not cover, each with the reason."""
        set_aside = {group: reason for group, reason in enumerate(self.set_aside) if reason}
        return dict.fromkeys(self.undecided, "few decisions or none") | set_aside

    @property
    def gap(self) -> float | None:
        return metrics.gap(self.among(self.selection))

    @cached_property
    def gap_interval(self) -> Interval | None:
        return statistics.gap_interval(self._compared_rates)

    @cached_property
    def ratios(self) -> list[float | None]:
        """Each group's rate over the reference's."""
        reference_rate = None if self.reference is None else self.rates[self.reference]
        return [
            None if rate is None or set_aside or not reference_rate else rate / reference_rate
            for rate, set_aside in zip(self.rates, self.set_aside, strict=True)
        ]

    @property
    def ratio(self) -> float | None:
        """The impact ratio, which is the lowest of `ratios`."""
        defined = [ratio for ratio in self.ratios if ratio is not None]
        return min(defined) if len(defined) > 1 else None

    @cached_property
    def ratio_interval(self) -> Interval | None:
        if self.ratio is None:
            return None
        return statistics.ratio_interval(self._compared_rates, self._references)

    @property
    def ratio_intervals(self) -> list[Interval | None]:
        """The interval of each of `ratios`. Like `ratio_interval`, they allow for the number of groups."""
        if self.ratio is None:
            return [None] * len(self.groups)
        intervals = statistics.ratio_intervals(self._compared_rates, self._references)
        by_group = dict(zip(self.compared, intervals, strict=True))
        return [by_group.get(group) for group in range(len(self.groups))]

    @cached_property
    def verdicts(self) -> list[str | None]:
        """Each group's four-fifths verdict, or None if it is set aside."""
        verdicts: list[str | None] = [None if set_aside else TOO_FEW for set_aside in self.set_aside]
        by_interval = statistics.four_fifths(self._compared_rates, self._references)
        for group, verdict in zip(self.compared, by_interval, strict=True):
            is_in_doubt = group in self.undecided or self._is_below_with_ties(group)
            verdicts[group] = TOO_FEW if verdict == NOT_BELOW and is_in_doubt else verdict
        return verdicts

    @property
    def verdict(self) -> str:
        return statistics.overall_verdict([verdict for verdict in self.verdicts if verdict])

    @cached_property
    def ties_hide_gap(self) -> bool:
        """Whether the groups would be clearly further apart if the rows at the median counted as selected."""
        with_ties = self.with_ties
        if with_ties is None or with_ties.gap_interval is None or self.gap is None:
            return False
        least_gap_with_ties, _ = with_ties.gap_interval
        if least_gap_with_ties > self.gap or (with_ties.verdict == BELOW and self.verdict != BELOW):
            return True
        # Ties may also have taken a verdict of "not below" away from a group.
        by_interval = statistics.four_fifths(self._compared_rates, self._references)
        pairs = zip(self.compared, by_interval, strict=True)
        return any(verdict == NOT_BELOW and self._is_below_with_ties(group) for group, verdict in pairs)

    @property
    def bonferroni_factor(self) -> float:
        """What p-values are multiplied by, because a reference that was picked for its high rate is partly lucky.

        Any of k groups may turn out highest, so k (k - 1) / 2 pairs stand behind the k - 1 tests that are shown.
        """
        groups = len(self.compared)
        if groups < 2:
            return 1.0
        return statistics.pair_count(groups, len(self.possible_references)) / (groups - 1)

    def _is_below_with_ties(self, group: int) -> bool:
        ratio = self.with_ties.ratios[group] if self.with_ties else None
        return ratio is not None and ratio < FOUR_FIFTHS

    @property
    def _references(self) -> References:
        """The positions of the named references among the compared groups."""
        return [self.compared.index(group) for group in self.possible_references] if self.named else None
