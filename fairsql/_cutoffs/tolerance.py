"""The most accurate cutoffs whose rates lie within a tolerance, or a ratio, of each other.

The search tries each value that the lowest group's rate could have, called the floor. A floor gives every group a
window of candidate cutoffs, and any pick from those windows keeps the gap.
"""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from fairsql._cutoffs.windows import EPSILON, PRICES, RATE_SLACK, CutoffPicks, best_picks_at_total, window_maxima
from fairsql._model.arrays import Floats, Ints
from fairsql._scores.curves import CandidateCutoffs, CutoffChoice, CutoffCurve, rate_grid

_MOST_FLOORS = 200  # that are tried when the rate is held. The search is exhaustive on tables too small to have more
_ROUNDING = 1e-5  # as a share of all weight; more than rounding can add to a bound


def cutoffs_within(
    curves: list[CutoffCurve], tolerance: float, rate: Fraction | None, ratio: float = 0
) -> list[CutoffChoice]:
    """Return a cutoff for each curve. They hold the overall selection `rate`, unless that is None."""
    search = _GapSearch([curve.candidates for curve in curves], tolerance, ratio, _total_weight(curves))
    picks = search.most_accurate(rate)
    return [CutoffChoice(float(curve.cutoffs[pick])) for curve, pick in zip(curves, picks, strict=True)]


def rates_within(
    curves: list[CutoffCurve], tolerance: float, rate: Fraction | None, unit: int, ratio: float = 0
) -> list[Fraction]:
    """Return a rate for each curve, where ties can be split and so a group may stop after any row."""
    groups = []
    for curve in curves:
        rates = rate_grid()
        rows = round(curve.constrained_weight / unit)
        if rows * tolerance >= 1:
            # Rounding to whole rows afterwards could open the gap past the tolerance.
            rates = np.unique(np.rint(rates * rows)) / rows
        groups.append(curve.at(rates, split_ties=True))
    picks = _GapSearch(groups, tolerance, ratio, _total_weight(curves)).most_accurate(rate)
    chosen = [float(group.rates[pick]) for group, pick in zip(groups, picks, strict=True)]
    return [Fraction(group_rate).limit_denominator(10**7) for group_rate in chosen]


def _total_weight(curves: list[CutoffCurve]) -> float:
    # From the curves, since a true-positive rate of 1 can leave a group's last, unfavorable rows unselected.
    return sum(float(curve.total_weight) for curve in curves)


@dataclass(frozen=True)
class _GapSearch:
    groups: list[CandidateCutoffs]
    tolerance: float
    ratio: float  # 0 for none
    total_weight: float

    def most_accurate(self, rate: Fraction | None) -> list[int]:
        """Return the index of a candidate for each group."""
        floors, least, most = self._usable_floors()
        if not len(floors):  # knock-outs put the ratio out of reach, which the caller reports
            return [len(group.rates) - 1 for group in self.groups]
        if rate is None:
            return self._at_any_rate(floors)
        target = float(rate) * self.total_weight
        return self._at_total(self._floors_near(target, floors, least, most), target)

    def _at_any_rate(self, floors: Floats) -> list[int]:
        correct = np.sum([window_maxima(group.correct, *self._spans(group, floors)) for group in self.groups], axis=0)
        pairs = zip(self.groups, self._windows(floors[correct.argmax()]), strict=True)
        return [int(window[group.correct[window].argmax()]) for group, window in pairs]

    def _at_total(self, floors: Floats, target: float) -> list[int]:
        """Try the floors from the most promising, for as long as one can beat the best so far."""
        slack = RATE_SLACK * self.total_weight
        bounds = self._upper_bounds(floors, target, slack) + _ROUNDING * self.total_weight
        best = CutoffPicks(np.inf, 0, [])
        for floor in np.argsort(-bounds).tolist():
            if best.miss <= np.round(slack, 6) and bounds[floor] < -best.loss:
                break
            best = min(best, best_picks_at_total(self.groups, self._windows(floors[floor]), target, self.total_weight))
        return best.picks

    def _spans(self, group: CandidateCutoffs, floors: Floats) -> tuple[Ints, Ints]:
        """Return where the group's window starts and stops at each floor."""
        ceilings = np.minimum(floors + self.tolerance, floors / self.ratio if self.ratio else 1)
        return np.searchsorted(group.rates, floors - EPSILON), np.searchsorted(group.rates, ceilings + EPSILON)

    def _windows(self, floor: float) -> list[Ints]:
        """Return the indexes of each group's candidates at one floor."""
        spans = (self._spans(group, np.array([floor])) for group in self.groups)
        return [np.arange(start[0], stop[0], dtype=np.int64) for start, stop in spans]

    def _usable_floors(self) -> tuple[Floats, Floats, Floats]:
        """Return the floors that leave every group a candidate, with the least and the most weight each can select."""
        floors = np.unique(np.concatenate([group.rates for group in self.groups]))
        if self.ratio:
            floors = floors[floors > 0]  # selecting nobody has no ratio
        usable = np.ones(len(floors), dtype=bool)
        least = np.zeros(len(floors))
        most = np.zeros(len(floors))
        for group in self.groups:
            start, stop = self._spans(group, floors)
            usable &= start < stop
            least += group.selected.take(start, mode="clip")  # a floor can lie above all that knock-outs leave
            most += group.selected[stop - 1]
        return floors[usable], least[usable], most[usable]

    def _floors_near(self, target: float, floors: Floats, least: Floats, most: Floats) -> Floats:
        """Return the floors that can select the target weight, and the nearest on either side in case none does."""
        slack = RATE_SLACK * self.total_weight
        last_too_low = max(int(np.searchsorted(most, target - slack)) - 1, 0)
        start = int(np.searchsorted(most, most[last_too_low]))  # floors that reach equally far are equally near
        stop = int(np.searchsorted(least, target + slack, side="right")) + 1
        floors = floors[start : max(stop, start + 1)]
        return np.unique(floors[np.linspace(0, len(floors) - 1, _MOST_FLOORS).round().astype(int)])

    def _upper_bounds(self, floors: Floats, target: float, slack: float) -> Floats:
        """Return, for each floor, a bound on the weight decided correctly by picks within the slack of the target."""
        by_floor_and_price = np.tile(PRICES * target + np.abs(PRICES) * slack, (len(floors), 1))
        for group in self.groups:
            start, stop = self._spans(group, floors)
            first = start.min()
            used = slice(first, stop.max())
            for column, price in enumerate(PRICES):
                net = group.correct[used] - price * group.selected[used]
                by_floor_and_price[:, column] += window_maxima(net, start - first, stop - first)
        return np.asarray(by_floor_and_price.min(axis=1))
