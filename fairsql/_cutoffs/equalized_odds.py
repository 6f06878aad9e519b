"""The groups' true-positive rates lie within a tolerance of each other, and so do their false-positive rates."""

from fractions import Fraction

import numpy as np

from fairsql._cutoffs import single
from fairsql._cutoffs.problem import CutoffProblem, CutoffResult, as_warnings, missed_rate
from fairsql._cutoffs.windows import EPSILON, RATE_SLACK, CandidateCutoffs, CutoffPicks, maxima, nearest_total
from fairsql._model.arrays import Floats, Ints
from fairsql._model.errors import FairSQLError
from fairsql._model.rule import Cut
from fairsql._scores.curves import CutoffCurve
from fairsql._scores.goal import WARNING_GAP

# These bound the search. It is exhaustive on tables too small to reach them.
_FLOORS = 500
_WINDOWS = 400
_STEPS = 1000  # of the smallest tolerance, from 0 to 1


def equalized_odds_cutoffs(problem: CutoffProblem) -> CutoffResult:
    scores, goal, pooled = problem.scores, problem.goal, problem.scorecard.pooled
    own = [group for group in range(len(problem.groups)) if group not in pooled]
    if not own:
        return single.single_cutoff(problem)
    histograms = scores.histograms()
    curves = [[CutoffCurve.of(histograms[g], measure, goal.cost) for g in own] for measure in goal.measures]
    search = EqualizedOddsSearch(curves[0], curves[1], goal.rate)
    picks = search.most_accurate(goal.tolerance or 0)
    if picks is None:
        held = "" if goal.rate is None else f" at an overall rate of {float(goal.rate):.3f}"
        raise FairSQLError(
            f"No cutoffs keep the gaps in true- and false-positive rates both within {goal.tolerance:g}{held}. The "
            f"smallest that can be met is tolerance={search.smallest_tolerance():g}."
            + (" Or free the rate, with rate='best'." if held else "")
        )
    cuts = {g: Cut(float(curve.cutoffs[i])) for g, curve, i in zip(own, curves[0], picks, strict=True)}
    if pooled:
        chosen = sum(int(curve.selected[i]) for curve, i in zip(curves[0], picks, strict=True))
        rate = Fraction(chosen, int(scores.totals[own].sum()))
        cuts |= dict.fromkeys(pooled, scores.single_cut(rate, None, scored_as=pooled[0]))
    in_order = [cut for _, cut in sorted(cuts.items())]
    tally = scores.tally(in_order)
    return CutoffResult(in_order, tally, goal.rate, as_warnings(missed_rate(tally, goal)))


class EqualizedOddsSearch:
    def __init__(self, first: list[CutoffCurve], second: list[CutoffCurve], rate: Fraction | None) -> None:
        self._levels = [[curve.levels for curve in curves] for curves in (first, second)]
        self._groups = [CandidateCutoffs(c.levels, c.selected * 1.0, c.correct) for c in first]
        self._rows = sum(float(curve.selected[-1]) for curve in first)
        self._target = None if rate is None else float(rate) * self._rows
        self._allowed_miss = WARNING_GAP * self._rows
        if self._target is not None:
            everything = [np.arange(len(group.levels)) for group in self._groups]
            unavoidable = nearest_total(self._groups, everything, self._target, self._rows).miss
            self._allowed_miss = max(self._allowed_miss, unavoidable) + 1e-6

    def most_accurate(self, tolerance: float, *, any_will_do: bool = False) -> list[int] | None:
        """A candidate for each group; None if only cutoffs far from the overall rate keep the tolerance."""
        start, stop = self._windows(tolerance)
        if not len(start):
            return None
        if self._target is None:
            best = self._most(start, stop, 0).argmax()
            pairs = zip(self._groups, start[best], stop[best], strict=True)
            return [int(a + group.correct[a:b].argmax()) for group, a, b in pairs]
        found = self._at_rate(start, stop, self._target, any_will_do)
        return found.picks if found.miss <= self._allowed_miss else None

    def smallest_tolerance(self) -> float:
        low, high = 0, _STEPS
        while high - low > 1:
            middle = (low + high) // 2
            met = self.most_accurate(middle / _STEPS, any_will_do=True) is not None
            low, high = (low, middle) if met else (middle, high)
        return high / _STEPS

    def _windows(self, tolerance: float) -> tuple[Ints, Ints]:
        """Where each group's candidates start and stop, by window and group."""
        (start, stop), (other_start, other_stop) = (_spans(levels, tolerance) for levels in self._levels)
        usable = np.ones((len(start), len(other_start)), dtype=bool)
        least, most = np.zeros(usable.shape), np.zeros(usable.shape)
        for g, group in enumerate(self._groups):
            first, last = (
                np.maximum.outer(start[:, g], other_start[:, g]),
                np.minimum.outer(stop[:, g], other_stop[:, g]),
            )
            usable &= first < last
            least += group.selected[first]
            most += group.selected[last - 1]
        if self._target is not None:
            usable &= (least <= self._target + self._allowed_miss) & (most >= self._target - self._allowed_miss)
        one, other = np.nonzero(usable)
        return np.maximum(start[one], other_start[other]), np.minimum(stop[one], other_stop[other])

    def _most(self, start: Ints, stop: Ints, price: float) -> Floats:
        """Each window's highest weight correct, when each selected row costs the price."""
        gains = (maxima(g.correct - price * g.selected, start[:, i], stop[:, i]) for i, g in enumerate(self._groups))
        return np.asarray(sum(gains))

    def _at_rate(self, start: Ints, stop: Ints, target: float, any_will_do: bool) -> CutoffPicks:
        """Windows are tried from the most promising, for as long as one can beat the best so far."""
        slack = RATE_SLACK * self._rows
        least = sum(group.selected[start[:, i]] for i, group in enumerate(self._groups))
        most = sum(group.selected[stop[:, i] - 1] for i, group in enumerate(self._groups))
        misses = np.round(np.maximum(np.maximum(least - target, target - most), slack), 6)
        prices = np.linspace(-1, 1, 9)
        bounds = np.min([self._most(start, stop, p) + p * target + abs(p) * slack for p in prices], axis=0)
        best = CutoffPicks(np.inf, 0, [])
        for window in np.lexsort((-bounds, misses))[:_WINDOWS].tolist():
            hit = best.miss <= round(slack, 6)
            if misses[window] > best.miss or (hit and bounds[window] <= -best.loss):
                break
            allowed = [np.arange(a, b) for a, b in zip(start[window], stop[window], strict=True)]
            best = min(best, nearest_total(self._groups, allowed, target, self._rows))
            if any_will_do and best.miss <= self._allowed_miss:
                break
        return best


def _spans(levels: list[Floats], tolerance: float) -> tuple[Ints, Ints]:
    floors = np.unique(np.concatenate(levels))
    if len(floors) > _FLOORS:
        floors = floors[np.linspace(0, len(floors) - 1, _FLOORS).round().astype(int)]
    start = np.stack([np.searchsorted(own, floors - EPSILON) for own in levels], axis=1)
    return start, np.stack([np.searchsorted(own, floors + tolerance + EPSILON) for own in levels], axis=1)
