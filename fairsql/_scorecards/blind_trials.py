"""Judge one card with one cutoff against a blind model's goal, from the histograms of its scores."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from fairsql._model.arrays import NO, YES, Floats
from fairsql._model.rule import Points
from fairsql._scorecards.balanced import BalancedColumn
from fairsql._scores.curves import CutoffChoice, CutoffCurve
from fairsql._scores.goal import WARNING_GAP, Goal
from fairsql._scores.histogram import Histogram

CLOSE_ENOUGH = 0.001  # a gap that counts as none, where the caller allows none
_ROUNDING = 1e-12  # of a rate in floating point


@dataclass(frozen=True)
class Trial:
    """A card, the overall rate that sets its cutoff, and how its decisions do on the training rows."""

    card: Points
    rate: Fraction
    shortfall: float  # how far the worst column's gap or ratio is from the goal; 0 when the goal is met
    misses_rate: bool  # whether tied scores keep the share selected from a rate that the goal sets
    accuracy: float  # weighted by the goal's cost, and 0 without labels


@dataclass(frozen=True)
class Judge:
    """Measures how far a card's decisions are from the goal, in each column that is balanced."""

    columns: Sequence[BalancedColumn]
    goal: Goal
    totals: Floats  # the weight of all rows, by group and label

    def cutoff(self, curve: CutoffCurve, rate: Fraction) -> CutoffChoice:
        """Return the cutoff that the finished model would have at this overall rate."""
        if self.goal.places and not self.goal.splits_ties:
            return CutoffChoice(float(curve.cutoffs[curve.at_most(self.goal.places)]))
        return curve.choose(rate, self.goal.splits_ties)

    def group_rates(self, selected: Floats) -> Iterator[Floats]:
        """Yield the rates that must be close to each other: an array for each balanced column and metric.

        The last two axes of `selected` are group and label, and one axis of the column's values replaces them. This is
        linear in `selected`, so it also turns changes in the selected weight into changes in the rates.
        """
        for column in self.columns:
            for metric in self.goal.metrics:
                covered = metric.of(self.totals) @ column.membership
                has_rate = covered > 0
                if has_rate.sum() > 1:
                    yield metric.of(selected) @ column.membership[:, has_rate] / covered[has_rate]

    def trials(self, card: Points, rates: Sequence[Fraction], selected: Floats) -> list[Trial]:
        """Return a trial for each overall rate. `selected` is the weight by rate, group and label."""
        shortfalls = self._shortfalls(selected).tolist()
        shares = (selected.sum(axis=(1, 2)) / self.totals.sum()).tolist()
        missed = [self.goal.rate is not None and abs(share - self.goal.rate) > WARNING_GAP for share in shares]
        accuracies = self._accuracies(selected).tolist()
        return [Trial(card, *figures) for figures in zip(rates, shortfalls, missed, accuracies, strict=True)]

    def _shortfalls(self, selected: Floats) -> Floats:
        goal = self.goal
        allowed_gap = goal.tolerance if goal.allows_a_gap else CLOSE_ENOUGH
        shortfalls = np.zeros(len(selected))
        for rates in self.group_rates(selected):
            lowest = rates.min(axis=1)
            highest = rates.max(axis=1)
            if allowed_gap is not None:
                shortfalls = np.maximum(shortfalls, highest - lowest - allowed_gap)
            if goal.min_ratio is not None:
                shortfalls = np.maximum(shortfalls, goal.min_ratio - lowest / np.maximum(highest, _ROUNDING))
        shortfalls[shortfalls < _ROUNDING] = 0
        if goal.rate != 1:
            # Deciding alike for everybody closes any gap, and is of no use.
            overall = selected.sum(axis=(1, 2))
            shortfalls += (overall == 0) | (overall == self.totals.sum())
        return shortfalls

    def _accuracies(self, selected: Floats) -> Floats:
        by_label = self.totals.sum(axis=0)
        chosen = selected.sum(axis=1)
        correct = chosen[:, YES] + self.goal.cost * (by_label[NO] - chosen[:, NO])
        return np.asarray(correct / ((by_label[YES] + self.goal.cost * by_label[NO]) or 1))


def selected_at(histograms: Sequence[Histogram], cutoffs: Sequence[CutoffChoice]) -> Floats:
    """Return the selected weight by cutoff, group and label. A split tie is shared among the groups in proportion."""
    scores = np.array([choice.cutoff for choice in cutoffs])
    above = np.zeros((len(cutoffs), len(histograms), histograms[0].weights.shape[1]))
    tied = np.zeros_like(above)
    for group, histogram in enumerate(histograms):
        from_the_top = np.pad(histogram.weights.cumsum(axis=0), ((1, 0), (0, 0)))
        above[:, group] = from_the_top[np.searchsorted(-histogram.scores, -scores, side="left")]
        tied[:, group] = from_the_top[np.searchsorted(-histogram.scores, -scores, side="right")] - above[:, group]
    for index, choice in enumerate(cutoffs):
        if choice.keep is not None:
            tied[index] *= float(choice.keep) / tied[index].sum()
    return above + tied
