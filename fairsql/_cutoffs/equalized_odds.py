"""Cutoffs that keep the groups' true-positive rates within a tolerance, and their false-positive rates too.

Each of the two rates has a floor, which is its value in the lowest group. A pair of floors gives every group a window
of candidate cutoffs, and any pick from those windows keeps both gaps.
"""

from fractions import Fraction

import numpy as np

from fairsql._cutoffs import single
from fairsql._cutoffs.misses import overall_misses
from fairsql._cutoffs.problem import CutoffProblem, CutoffResult
from fairsql._cutoffs.windows import EPSILON, PRICES, RATE_SLACK, CutoffPicks, best_picks_at_total, window_maxima
from fairsql._model.arrays import Floats, Ints
from fairsql._model.errors import FairSQLError
from fairsql._model.rule import Cut
from fairsql._scores.curves import CutoffCurve
from fairsql._scores.goal import WARNING_GAP, Goal

# These bound the search. It is exhaustive on tables too small to reach them.
_MOST_FLOORS = 500  # of each rate
_MOST_WINDOWS = 400
_TOLERANCE_STEPS = 1000  # the smallest tolerance that can be met is found to three decimals


def equalized_odds_cutoffs(problem: CutoffProblem) -> CutoffResult:
    """Return the most accurate cutoffs whose true and false positive rates both agree within the tolerance."""
    scores = problem.scores
    goal = problem.goal
    groups = problem.unpooled
    if not groups:
        return single.single_cutoff(problem)
    histograms = scores.histograms()
    true_positive, false_positive = (
        [CutoffCurve.of(histograms[group], metric, goal.cost) for group in groups] for metric in goal.metrics
    )
    search = EqualizedOddsSearch(true_positive, false_positive, goal.rate)
    picks = search.most_accurate(goal.tolerance or 0)
    if picks is None:
        raise _out_of_reach(goal, search.smallest_tolerance())

    picked = list(zip(groups, true_positive, picks, strict=True))
    by_group = {group: Cut(float(curve.cutoffs[pick])) for group, curve, pick in picked}
    if pooled := problem.scorecard.pooled:
        # Pooled groups take the cutoff that gives all rows together the others' selection rate.
        selected = sum(int(curve.selected[pick]) for _, curve, pick in picked)
        rate = Fraction(selected, int(scores.totals[groups].sum()))
        by_group |= dict.fromkeys(pooled, scores.single_cutoff(rate, None, scored_as=pooled[0]))
    cutoffs = [by_group[group] for group in sorted(by_group)]
    tally = scores.tally(cutoffs)
    return CutoffResult(cutoffs, tally, goal.rate, overall_misses(problem, tally))


def _out_of_reach(goal: Goal, smallest: float) -> FairSQLError:
    at_rate = "" if goal.rate is None else f" at an overall rate of {float(goal.rate):.3f}"
    advice = "" if goal.rate is None else " Or free the rate, with rate='best'."
    return FairSQLError(
        f"No cutoffs keep the gaps in true- and false-positive rates both within {goal.tolerance:g}{at_rate}. The "
        f"smallest that can be met is tolerance={smallest:g}.{advice}"
    )


class EqualizedOddsSearch:
    """Windows are given as two arrays by window and group: where its candidates `start`, and where they `stop`."""

    def __init__(
        self, true_positive: list[CutoffCurve], false_positive: list[CutoffCurve], rate: Fraction | None
    ) -> None:
        """Each list has a curve for every group. The overall selection `rate` is held, unless it is None."""
        self._true_positive_rates = [curve.rates for curve in true_positive]
        self._false_positive_rates = [curve.rates for curve in false_positive]
        self._groups = [curve.candidates for curve in true_positive]
        self._total_weight = sum(float(curve.total_weight) for curve in true_positive)
        self._target = None if rate is None else float(rate) * self._total_weight
        self._allowed_miss = WARNING_GAP * self._total_weight
        if self._target is not None:
            every_candidate = [np.arange(len(group.rates)) for group in self._groups]
            unavoidable = best_picks_at_total(self._groups, every_candidate, self._target, self._total_weight).miss
            self._allowed_miss = max(self._allowed_miss, unavoidable) + 1e-6

    def most_accurate(self, tolerance: float, *, any_will_do: bool = False) -> list[int] | None:
        """Return a candidate for each group, or None if only cutoffs far from the overall rate keep the tolerance."""
        start, stop = self._windows(tolerance)
        if not len(start):
            return None
        if self._target is None:
            window = self._most_correct(start, stop, price=0).argmax()
            spans = zip(self._groups, start[window], stop[window], strict=True)
            return [int(first + group.correct[first:end].argmax()) for group, first, end in spans]
        best = self._at_total(start, stop, self._target, any_will_do)
        return best.picks if best.miss <= self._allowed_miss else None

    def smallest_tolerance(self) -> float:
        """Return the smallest tolerance that can be met, by bisection."""
        missed = 0
        met = _TOLERANCE_STEPS
        while met - missed > 1:
            middle = (missed + met) // 2
            if self.most_accurate(middle / _TOLERANCE_STEPS, any_will_do=True) is None:
                missed = middle
            else:
                met = middle
        return met / _TOLERANCE_STEPS

    def _windows(self, tolerance: float) -> tuple[Ints, Ints]:
        """Return the windows that leave every group a candidate, and that can come near the overall rate."""
        true_start, true_stop = _spans(self._true_positive_rates, tolerance)
        false_start, false_stop = _spans(self._false_positive_rates, tolerance)
        # These three are by true-positive floor and false-positive floor.
        usable = np.ones((len(true_start), len(false_start)), dtype=bool)
        least = np.zeros(usable.shape)
        most = np.zeros(usable.shape)
        for number, group in enumerate(self._groups):
            start = np.maximum.outer(true_start[:, number], false_start[:, number])
            stop = np.minimum.outer(true_stop[:, number], false_stop[:, number])
            usable &= start < stop
            least += group.selected.take(start, mode="clip")  # a floor can lie above all that knock-outs leave
            most += group.selected[stop - 1]
        if self._target is not None:
            usable &= (least <= self._target + self._allowed_miss) & (most >= self._target - self._allowed_miss)
        true_floor, false_floor = np.nonzero(usable)
        return (
            np.maximum(true_start[true_floor], false_start[false_floor]),
            np.minimum(true_stop[true_floor], false_stop[false_floor]),
        )

    def _most_correct(self, start: Ints, stop: Ints, price: float) -> Floats:
        """Return each window's highest weight decided correctly, less the price for each unit of weight selected."""
        by_group = (
            window_maxima(group.correct - price * group.selected, start[:, number], stop[:, number])
            for number, group in enumerate(self._groups)
        )
        return np.asarray(sum(by_group))

    def _at_total(self, start: Ints, stop: Ints, target: float, any_will_do: bool) -> CutoffPicks:
        """Try the windows from the most promising, for as long as one can beat the best so far."""
        slack = RATE_SLACK * self._total_weight
        least = sum(group.selected[start[:, number]] for number, group in enumerate(self._groups))
        most = sum(group.selected[stop[:, number] - 1] for number, group in enumerate(self._groups))
        least_misses = np.round(np.maximum(np.maximum(least - target, target - most), slack), 6)
        by_price = [self._most_correct(start, stop, price) + price * target + abs(price) * slack for price in PRICES]
        upper_bounds = np.min(by_price, axis=0)
        best = CutoffPicks(np.inf, 0, [])
        for window in np.lexsort((-upper_bounds, least_misses))[:_MOST_WINDOWS].tolist():
            holds_rate = best.miss <= round(slack, 6)
            if least_misses[window] > best.miss or (holds_rate and upper_bounds[window] <= -best.loss):
                break
            allowed = [np.arange(first, end) for first, end in zip(start[window], stop[window], strict=True)]
            best = min(best, best_picks_at_total(self._groups, allowed, target, self._total_weight))
            if any_will_do and best.miss <= self._allowed_miss:
                break
        return best


def _spans(rates_by_group: list[Floats], tolerance: float) -> tuple[Ints, Ints]:
    """Return, by floor and group, where the candidates within the tolerance of that floor start and stop."""
    floors = np.unique(np.concatenate(rates_by_group))
    if len(floors) > _MOST_FLOORS:
        floors = floors[np.linspace(0, len(floors) - 1, _MOST_FLOORS).round().astype(int)]
    start = [np.searchsorted(rates, floors - EPSILON) for rates in rates_by_group]
    stop = [np.searchsorted(rates, floors + tolerance + EPSILON) for rates in rates_by_group]
    return np.stack(start, axis=1), np.stack(stop, axis=1)
