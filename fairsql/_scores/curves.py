"""A group's candidate cutoffs, and the rules that give every group the same level.

A level is the share of the constrained weight that is selected: that of the rows which the measure covers.
"""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from fairsql._model.arrays import NO, YES, Floats, Ints
from fairsql._scores.histogram import SELECTION_RATE, Histogram, RateMetric

_LEVEL_STEPS = 2000


@dataclass(frozen=True)
class CutoffChoice:
    """A cutoff. With `keep`, only that much of the constrained weight on the cutoff is selected."""

    cutoff: float
    keep: Fraction | None = None


@dataclass(frozen=True)
class CutoffCurve:
    """Candidates from the highest cutoff, which selects nobody, to the lowest."""

    cutoffs: Floats
    selected: Ints  # weight selected
    correct: Floats  # weight decided as labelled, with the unfavorable rows counted `cost` times
    constrained: Ints  # constrained weight selected

    @staticmethod
    def of(histogram: Histogram, measure: RateMetric = SELECTION_RATE, cost: float = 1) -> "CutoffCurve":
        running = np.concatenate([np.zeros_like(histogram.weights[:1]), histogram.weights.cumsum(axis=0)])
        selected = running.sum(axis=1)
        top = float(histogram.scores[0]) if histogram.top is None else histogram.top
        return CutoffCurve(
            cutoffs=np.concatenate([[above(top)], histogram.scores]),
            selected=selected,
            correct=running[:, YES] + float(cost) * (running[-1, NO] - running[:, NO]),
            constrained=measure.of(running),
        )

    @property
    def levels(self) -> Floats:
        return np.asarray(self.constrained / self.constrained[-1])

    def nearest(self, levels: Floats) -> Ints:
        """For each level, the nearest candidate; the higher cutoff wins a draw."""
        return self._nearest(np.ceil(2 * levels * self.constrained[-1]).astype(np.int64))

    def _nearest(self, doubled: Ints) -> Ints:
        passed = np.searchsorted(self.constrained[1:] + self.constrained[:-1], doubled)
        return np.searchsorted(self.constrained, self.constrained[passed]).astype(np.int64)

    def choose(self, level: Fraction, split_ties: bool) -> CutoffChoice:
        total = int(self.constrained[-1])
        if not split_ties:
            return CutoffChoice(float(self.cutoffs[self._nearest(np.array([doubled_target(level, total)]))[0]]))
        crossing = int(np.searchsorted(self.constrained, math.ceil(level * total)))
        if int(self.constrained[crossing]) == level * total:
            return CutoffChoice(float(self.cutoffs[crossing]))
        return CutoffChoice(float(self.cutoffs[crossing]), level * total - int(self.constrained[crossing - 1]))

    def at_most(self, weight: int) -> int:
        """The lowest candidate that selects no more."""
        return int(np.searchsorted(self.selected, weight, side="right")) - 1

    def at(self, levels: Floats, split_ties: bool) -> tuple[Floats, Floats, Floats]:
        """The level reached, the weight selected and the weight correct, for each level aimed at."""
        if not split_ties:
            index = self.nearest(levels)
            return self.levels[index], self.selected[index] * 1.0, self.correct[index] * 1.0
        upper = np.clip(np.searchsorted(self.levels, levels), 1, len(self.cutoffs) - 1)
        start, width = self.levels[upper - 1], self.levels[upper] - self.levels[upper - 1]
        part = (levels - start) / np.where(width > 0, width, 1)
        selected, correct = (v[upper - 1] + part * (v[upper] - v[upper - 1]) for v in (self.selected, self.correct))
        return levels, np.asarray(selected), np.asarray(correct)


def above(score: float) -> float:
    """The candidate that selects nobody."""
    return max(score + 1, math.nextafter(score, math.inf))


def doubled_target(level: Fraction, total: int) -> int:
    """A score is selected when twice the weight above it, plus its own, is less than this.

    That picks the nearest candidate in whole numbers, here and in the quantile query alike.
    """
    return math.ceil(2 * level * total)


def level_grid() -> Floats:
    return np.arange(_LEVEL_STEPS + 1) / _LEVEL_STEPS


def _candidate_levels(curves: list[CutoffCurve]) -> Floats:
    own = [curve.levels for curve in curves] if len(curves) * max(len(c.cutoffs) for c in curves) < 1e5 else []
    return np.unique(np.concatenate([level_grid(), *own]))


def level_for_rate(curves: list[CutoffCurve], rate: Fraction, split_ties: bool) -> Fraction:
    """The common level whose overall selection rate is nearest `rate`."""
    levels = _candidate_levels(curves)
    selected = np.sum([curve.at(levels, split_ties)[1] for curve in curves], axis=0)
    target = float(rate * sum(int(curve.selected[-1]) for curve in curves))
    if split_ties:
        return Fraction(float(np.interp(target, selected, levels)))
    return Fraction(float(levels[np.abs(selected - target).argmin()]))


def best_level(curves: list[CutoffCurve], split_ties: bool) -> Fraction:
    """The common level with the highest accuracy.

    Tied scores make a group overshoot or fall short of a level, and the gap that opens buys accuracy. So
    levels are ranked as if ties were split, among those that the groups can come closest to.
    """
    levels = _candidate_levels(curves)
    correct = np.sum([curve.at(levels, True)[2] for curve in curves], axis=0)
    gaps = np.ptp([curve.at(levels, split_ties)[0] for curve in curves], axis=0)
    near_best = np.abs(levels - levels[correct.argmax()]) <= 0.05
    reachable = gaps <= max(0.002, float(np.median(gaps[near_best])))
    return Fraction(float(levels[np.where(reachable, correct, -1).argmax()])).limit_denominator(10**12)
