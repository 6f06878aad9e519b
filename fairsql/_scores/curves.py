"""A group's candidate cutoffs, and the choice of one rate for all groups.

A rate here is that of the goal's metric, such as the selection rate or the true-positive rate. The rows that the
metric covers are called constrained.
"""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from fairsql._model.arrays import NO, YES, Floats, Ints
from fairsql._scores.histogram import SELECTION_RATE, Histogram, RateMetric

_GRID_STEPS = 2000
_MOST_CANDIDATES = 1e5  # beyond this many in all groups, only the rates on the grid are tried
_NEARBY_RATES = 0.05
_NEGLIGIBLE_GAP = 0.002


@dataclass(frozen=True)
class CutoffChoice:
    """A cutoff. With `keep`, only that much of the constrained weight exactly on the cutoff is selected."""

    cutoff: float
    keep: Fraction | None = None


@dataclass(frozen=True)
class CandidateCutoffs:
    """What each of a group's candidate cutoffs achieves, in order of rising rate."""

    rates: Floats
    selected: Floats  # the weight selected
    correct: Floats  # the weight decided as labelled


@dataclass(frozen=True)
class CutoffCurve:
    """Every cutoff that a group could have, from the highest, which selects nobody, to the lowest."""

    cutoffs: Floats
    selected: Ints  # the weight selected
    correct: Floats  # the weight decided as labelled, with the unfavorable rows counted `cost` times
    constrained: Ints  # the constrained weight selected
    # These two include the knocked-out rows, so even the lowest cutoff may select less.
    total_weight: int
    constrained_weight: int

    @staticmethod
    def of(histogram: Histogram, metric: RateMetric = SELECTION_RATE, cost: float = 1) -> "CutoffCurve":
        by_label = histogram.weight_by_label
        nobody = np.zeros_like(by_label[None])
        selected_by_label = np.concatenate([nobody, histogram.weights.cumsum(axis=0)])
        refused_unfavorable = by_label[NO] - selected_by_label[:, NO]
        highest = float(histogram.scores[0]) if histogram.highest_score is None else histogram.highest_score
        return CutoffCurve(
            cutoffs=np.concatenate([[_cutoff_above(highest)], histogram.scores]),
            selected=selected_by_label.sum(axis=1),
            correct=selected_by_label[:, YES] + float(cost) * refused_unfavorable,
            constrained=metric.of(selected_by_label),
            total_weight=int(by_label.sum()),
            constrained_weight=int(metric.of(by_label)),
        )

    @property
    def rates(self) -> Floats:
        return np.asarray(self.constrained / self.constrained_weight)

    @property
    def candidates(self) -> CandidateCutoffs:
        return CandidateCutoffs(self.rates, self.selected.astype(float), self.correct)

    def choose(self, rate: Fraction, split_ties: bool) -> CutoffChoice:
        """Return the cutoff nearest the rate or, if ties can be split, the one that meets it exactly."""
        if not split_ties:
            (nearest,) = self._nearest(np.array([doubled_target(rate, self.constrained_weight)]))
            return CutoffChoice(float(self.cutoffs[nearest]))
        target = min(rate * self.constrained_weight, Fraction(int(self.constrained[-1])))
        crossing = int(np.searchsorted(self.constrained, math.ceil(target)))
        if int(self.constrained[crossing]) == target:
            return CutoffChoice(float(self.cutoffs[crossing]))
        return CutoffChoice(float(self.cutoffs[crossing]), keep=target - int(self.constrained[crossing - 1]))

    def at_most(self, weight: int) -> int:
        """Return the index of the lowest cutoff that selects no more than this weight."""
        return int(np.searchsorted(self.selected, weight, side="right")) - 1

    def at(self, rates: Floats, split_ties: bool) -> CandidateCutoffs:
        """Return what the group achieves when it aims at each of these rates."""
        cutoff_rates = self.rates
        if not split_ties:
            nearest = self._nearest(np.ceil(2 * rates * self.constrained_weight).astype(np.int64))
            return CandidateCutoffs(cutoff_rates[nearest], self.selected[nearest].astype(float), self.correct[nearest])
        rates = np.minimum(rates, cutoff_rates[-1])
        after = np.clip(np.searchsorted(cutoff_rates, rates), 1, len(self.cutoffs) - 1)
        before = after - 1
        step = cutoff_rates[after] - cutoff_rates[before]
        share_of_tie = (rates - cutoff_rates[before]) / np.where(step > 0, step, 1)

        def interpolated(values: Floats | Ints) -> Floats:
            return np.asarray(values[before] + share_of_tie * (values[after] - values[before]))

        return CandidateCutoffs(rates, interpolated(self.selected), interpolated(self.correct))

    def _nearest(self, doubled_targets: Ints) -> Ints:
        """Return the index of the cutoff nearest each target. The higher cutoff wins a draw."""
        doubled_midpoints = self.constrained[1:] + self.constrained[:-1]
        nearest_weight = self.constrained[np.searchsorted(doubled_midpoints, doubled_targets)]
        return np.searchsorted(self.constrained, nearest_weight).astype(np.int64)


def _cutoff_above(score: float) -> float:
    """Return a cutoff that this score does not reach, even if it is too large for adding 1 to change it."""
    return max(score + 1, math.nextafter(score, math.inf))


def doubled_target(rate: Fraction, total: int) -> int:
    """Return twice the weight to select.

    A score is selected when twice the weight above it, plus its own, is less than this. That finds the nearest cutoff
    in whole numbers, so NumPy and SQL agree on it.
    """
    return math.ceil(2 * rate * total)


def rate_grid() -> Floats:
    return np.arange(_GRID_STEPS + 1) / _GRID_STEPS


def common_rate_for(curves: list[CutoffCurve], selection_rate: Fraction, split_ties: bool) -> Fraction:
    """Return the rate which, given to every group, comes nearest to this overall selection rate."""
    rates = _rates_to_try(curves)
    selected = np.sum([curve.at(rates, split_ties).selected for curve in curves], axis=0)
    target = float(selection_rate * sum(curve.total_weight for curve in curves))
    if split_ties:
        return Fraction(float(np.interp(target, selected, rates)))
    return Fraction(float(rates[np.abs(selected - target).argmin()]))


def most_accurate_common_rate(curves: list[CutoffCurve], split_ties: bool) -> Fraction:
    """Return the rate which, given to every group, has the highest accuracy.

    Tied scores make a group overshoot or fall short of a rate, and the gap that this opens can raise accuracy. So that
    no rate wins by its gap, rates are ranked as if ties were split, and those with a wider gap than usual are skipped.
    """
    rates = _rates_to_try(curves)
    correct = np.sum([curve.at(rates, split_ties=True).correct for curve in curves], axis=0)
    gaps = np.ptp([curve.at(rates, split_ties).rates for curve in curves], axis=0)
    near_best = np.abs(rates - rates[correct.argmax()]) <= _NEARBY_RATES
    usual_gap = max(_NEGLIGIBLE_GAP, float(np.median(gaps[near_best])))
    best = np.where(gaps <= usual_gap, correct, -1).argmax()
    return Fraction(float(rates[best])).limit_denominator(10**12)


def _rates_to_try(curves: list[CutoffCurve]) -> Floats:
    if len(curves) * max(len(curve.cutoffs) for curve in curves) >= _MOST_CANDIDATES:
        return rate_grid()
    return np.unique(np.concatenate([rate_grid(), *(curve.rates for curve in curves)]))
