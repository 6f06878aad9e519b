"""The most accurate cutoffs whose levels lie within a tolerance, or a ratio, of each other."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from fairsql._cutoffs.windows import EPSILON, RATE_SLACK, CandidateCutoffs, CutoffPicks, maxima, nearest_total
from fairsql._model.arrays import Floats, Ints
from fairsql._scores.curves import CutoffChoice, CutoffCurve, level_grid

_WINDOWS = 200  # bounds the search when the rate is held. It is exhaustive on tables too small to reach it
_PRICES = np.linspace(-1, 1, 9)
_ROUNDING = 1e-5  # of the rows; more than rounding can add to a bound


@dataclass(frozen=True)
class _Window:
    """How far above the lowest level the others may be."""

    tolerance: float
    ratio: float

    def spans(self, group: CandidateCutoffs, floors: Floats) -> tuple[Ints, Ints]:
        ceilings = np.minimum(floors + self.tolerance, floors / self.ratio if self.ratio else 1)
        return np.searchsorted(group.levels, floors - EPSILON), np.searchsorted(group.levels, ceilings + EPSILON)

    def at(self, groups: list[CandidateCutoffs], floor: float) -> list[Ints]:
        return [np.arange(*np.concatenate(self.spans(group, np.array([floor]))), dtype=np.int64) for group in groups]


def cutoffs_within(
    curves: list[CutoffCurve], tolerance: float, rate: Fraction | None, ratio: float = 0
) -> list[CutoffChoice]:
    """One choice per curve. Without a `rate`, the overall rate is free."""
    groups = [CandidateCutoffs(c.levels, c.selected * 1.0, c.correct * 1.0) for c in curves]
    picks = _most_accurate(groups, curves, _Window(tolerance, ratio), rate)
    return [CutoffChoice(float(curve.cutoffs[i])) for curve, i in zip(curves, picks, strict=True)]


def levels_within(
    curves: list[CutoffCurve], tolerance: float, rate: Fraction | None, unit: int, ratio: float = 0
) -> list[Fraction]:
    """The same where ties can be split, so that a group may stop after any row: one level per curve."""
    groups = []
    for curve in curves:
        levels, rows = level_grid(), round(int(curve.constrained[-1]) / unit)
        if rows * tolerance >= 1:
            # Rounding to whole rows afterwards could open the gap past the tolerance.
            levels = np.unique(np.rint(levels * rows)) / rows
        groups.append(CandidateCutoffs(*curve.at(levels, True)))
    picks = _most_accurate(groups, curves, _Window(tolerance, ratio), rate)
    return [Fraction(float(g.levels[i])).limit_denominator(10**7) for g, i in zip(groups, picks, strict=True)]


def _most_accurate(
    groups: list[CandidateCutoffs], curves: list[CutoffCurve], window: _Window, rate: Fraction | None
) -> list[int]:
    floors, least, most = _floors(groups, window)
    if rate is None:
        correct = np.sum([maxima(group.correct, *window.spans(group, floors)) for group in groups], axis=0)
        allowed = window.at(groups, floors[correct.argmax()])
        return [int(own[group.correct[own].argmax()]) for group, own in zip(groups, allowed, strict=True)]
    # A group's last level can stop short of its last row, where those rows are all unfavorable.
    rows = sum(float(curve.selected[-1]) for curve in curves)
    target = float(rate) * rows
    near = _near(floors, least, most, target, rows)
    slack, best = RATE_SLACK * rows, CutoffPicks(np.inf, 0, [])
    bounds = _bounds(groups, window, near, target, slack) + _ROUNDING * rows
    for i in np.argsort(-bounds).tolist():
        if best.miss <= np.round(slack, 6) and bounds[i] < -best.loss:
            break
        best = min(best, nearest_total(groups, window.at(groups, near[i]), target, rows))
    return best.picks


def _bounds(groups: list[CandidateCutoffs], window: _Window, floors: Floats, target: float, slack: float) -> Floats:
    """The most weight correct that each window can reach within the slack. Any price per selected row bounds it."""
    bounds = np.tile(_PRICES * target + np.abs(_PRICES) * slack, (len(floors), 1))
    for group in groups:
        start, stop = window.spans(group, floors)
        used = slice(first := start.min(), stop.max())
        for i, price in enumerate(_PRICES):
            bounds[:, i] += maxima(group.correct[used] - price * group.selected[used], start - first, stop - first)
    return np.asarray(bounds.min(axis=1))


def _floors(groups: list[CandidateCutoffs], window: _Window) -> tuple[Floats, Floats, Floats]:
    """Each lowest level that leaves every group a candidate, with the least and most it can select."""
    floors = np.unique(np.concatenate([group.levels for group in groups]))
    floors = floors[floors > 0] if window.ratio else floors  # selecting nobody has no ratio
    usable, least, most = np.ones(len(floors), dtype=bool), np.zeros(len(floors)), np.zeros(len(floors))
    for group in groups:
        start, stop = window.spans(group, floors)
        usable &= start < stop
        least += group.selected[start]
        most += group.selected[stop - 1]
    return floors[usable], least[usable], most[usable]


def _near(floors: Floats, least: Floats, most: Floats, target: float, rows: float) -> Floats:
    """The windows that can hold the target, and the nearest on either side in case none hits it."""
    slack = RATE_SLACK * rows
    start = max(int(np.searchsorted(most, target - slack)) - 1, 0)
    stop = int(np.searchsorted(least, target + slack, side="right")) + 1
    start = int(np.searchsorted(most, most[start]))
    floors = floors[start : max(stop, start + 1)]
    return np.unique(floors[np.linspace(0, len(floors) - 1, _WINDOWS).round().astype(int)])
