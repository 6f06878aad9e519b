"""Move one card's points until a single cutoff meets the goal for every balanced group.

The method is sequential quadratic programming. Each step

1. counts the scores, which gives every group's exact rate under the current card;
2. counts each bin's rows near the cutoff, which says how fast the rates and the accuracy change with that bin's points.
   This pass is skipped while the points are still close to where it was last made;
3. takes the rates as linear in the points, and solves for the best move that meets the goal and keeps the bins' order.

The parameters are the points of every bin, and last an intercept, which is the cutoff with its sign changed.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from fairsql._features.binned import BinnedRows
from fairsql._model.arrays import NO, YES, Floats
from fairsql._model.rule import Points
from fairsql._scorecards.blind_order import Pair, in_order
from fairsql._scorecards.blind_trials import Judge, Trial, selected_at
from fairsql._scorecards.scorecard import as_points
from fairsql._scorecards.solver import LinearConstraints, solve_hessian, solve_qp
from fairsql._scores.curves import CutoffCurve
from fairsql._scores.histogram import Histogram

MAX_STEPS = 40
_PATIENCE = 10  # after this many steps, any card that has met the goal ends the search
_MOST_BLOCKED = 4  # steps in a row on which the order of the bins leaves no way to the goal
_VERIFIED = 6  # the best trials whose split tie is counted, and not just estimated
_LEAST_KEPT = 0.5  # of a repair's change, when it is drawn back towards the start
_BISECTIONS = 5
_NEARBY_RATES = [Fraction(thousandths, 1000) for thousandths in range(-30, 31)]  # tried too, where the rate is free

# These are in standard deviations of the score.
_REACH = 0.6  # how far from the cutoff a row counts as near it
_LONGEST_MOVE = 0.5
_STALE = 0.1  # after the points have moved this far, the rows near the cutoff are counted again
_SETTLED = 0.01  # a move this short is not worth a pass
_SHAKE = 1.0  # the range of the changes that free a search which is stuck

_KEPT_LEAD = 0.02  # the share of its starting lead that a pair keeps; a flattened feature would tie many scores
_PRIME = 1009
_SHORTENING = 0.95  # of the longest move, with each step after `_PATIENCE`
_DAMPING = 0.6  # of the move towards the optimum, with each new count of the rows near the cutoff


@dataclass(frozen=True)
class Objective:
    """What makes one card better than another, among those that meet the goal.

    A card is worse the further it is from `start`, in the squared distance that `curvature` defines. Unless
    `accuracy_share` is 0, it is also better the more accurate it is.
    """

    start: Points
    curvature: Floats  # by parameter: a Hessian, or only its diagonal
    accuracy_share: float = 0.0  # from 0, for the least change, to 1, for accuracy alone
    points_per_nat: float = 1.0  # how many points multiply the odds of the favorable label by e
    cutoff: float = 0.0  # the starting card's best one; it matters only where the goal leaves the rate free
    grain: int = 1  # every bin's points are a multiple of this

    def solve(self, columns: Floats) -> Floats:
        return solve_hessian(columns, self.curvature)

    @property
    def start_parameters(self) -> Floats:
        return np.append(np.concatenate(self.start), -self.cutoff)

    @property
    def total_curvature(self) -> float:
        return float(self.curvature.flat[-1])

    def length(self, move: Floats) -> float:
        """Return about how many points a move changes a row's score by."""
        if self.curvature.ndim == 2:
            return math.sqrt(max(float(move @ self.curvature @ move), 0) / self.total_curvature)
        shares = self.curvature[:-1] / self.total_curvature
        return math.sqrt(shares @ move[:-1] ** 2 + (shares @ move[:-1] + move[-1]) ** 2)

    def rank(self, trial: Trial) -> tuple[float, bool, float]:
        """Return a key that sorts the best trial first."""
        if self.accuracy_share:
            return trial.shortfall, trial.misses_rate, -trial.accuracy
        change = np.append(np.concatenate(trial.card) - np.concatenate(self.start), 0.0)
        if self.curvature.ndim == 1:
            return trial.shortfall, trial.misses_rate, float(self.curvature @ change**2)
        change[-1] = -self.curvature[-1] @ change / self.total_curvature  # the cutoff follows the mean change
        return trial.shortfall, trial.misses_rate, self.length(change)


@dataclass(frozen=True)
class _Measurement:
    """What one count of a card's scores shows."""

    card: Points
    cutoff: float
    selected: Floats  # the weight at that cutoff, by group and label
    deviation: float  # the standard deviation of the scores
    trials: list[Trial]

    @property
    def meets_goal(self) -> bool:
        return any(trial.shortfall == 0 for trial in self.trials)


@dataclass(frozen=True)
class _LocalModel:
    """How the rates and the objective behave around some parameters."""

    made_at: Floats
    slopes: Floats  # by parameter, group and label: the weight that one more point takes across the cutoff
    optimum: Floats  # the best parameters if there were no goal


@dataclass(frozen=True)
class BlindSearch:
    """A search, in steps from a starting card, for the best card whose one cutoff meets the goal."""

    binned: BinnedRows
    judge: Judge
    objective: Objective
    pairs: Sequence[Pair]  # in each, the second bin keeps at least the points of the first
    is_optional: bool = False  # whether the caller can do without some of the pairs, if they block the goal

    def run(self) -> Trial:
        """Return the best card that meets the goal, or else the one that comes nearest to it."""
        objective = self.objective
        parameters = objective.start_parameters
        optimum = parameters
        trials: list[Trial] = []
        model = None
        models_made = 0
        near_misses = 0
        blocked_steps = 0
        last_move = np.zeros_like(parameters)
        for step in range(MAX_STEPS):
            measured = self._measure(parameters)
            trials += measured.trials
            shortfall = min(trial.shortfall for trial in trials)
            needs_no_change = shortfall == 0 and measured.card == objective.start
            if needs_no_change or (step >= _PATIENCE and shortfall <= self._negligible_shortfall):
                break

            if model is None or objective.length(parameters - model.made_at) > _STALE * measured.deviation:
                model = self._local_model(parameters, measured, models_made)
                models_made += 1
            elif not measured.meets_goal:
                near_misses += 1
            # So near the answer, the goal is missed because rates move in jumps. Aim further inside it each time.
            margin = self._one_row / 2 * (2**near_misses - 1)
            constraints = self._constraints(parameters, model, measured, margin)
            if step < _PATIENCE:
                optimum = model.optimum
                to_optimum = optimum - parameters
            else:
                # Every shake is from the same optimum. If they added up, the card would wander off.
                to_optimum = optimum - parameters + self._shake(step) * measured.deviation
            move = solve_qp(to_optimum, objective.solve, constraints)

            length = objective.length(move) / measured.deviation
            blocked_steps = blocked_steps + 1 if _is_blocked(constraints, move) else 0
            if measured.meets_goal and length < _SETTLED:
                break
            if self.is_optional and blocked_steps == _MOST_BLOCKED:
                break
            longest = _LONGEST_MOVE * _SHORTENING ** max(step - _PATIENCE, 0)
            move = move / max(1.0, length / longest)
            if near_misses and step < _PATIENCE and not self.judge.goal.allows_a_gap and move @ last_move < 0:
                # The last move jumped across equal rates, and a whole move back would do so again.
                move = move / 2
            parameters = parameters + move
            last_move = move
        if not objective.accuracy_share:
            trials += self._drawn_back(min(trials, key=objective.rank))
        return self._best(trials)

    def _drawn_back(self, best: Trial) -> list[Trial]:
        """Return trials between a card that meets the goal and the start, by bisection.

        Rates move in jumps, so the steps may end well past the goal, with a larger change than it needs.
        """
        start = self.objective.start_parameters
        change = np.append(np.concatenate(best.card), start[-1]) - start
        if best.shortfall or not change.any():
            return []
        trials = []
        too_little = _LEAST_KEPT
        enough = 1.0
        for _ in range(_BISECTIONS):
            share = (too_little + enough) / 2
            measured = self._measure(start + share * change)
            trials += measured.trials
            if measured.meets_goal:
                enough = share
            else:
                too_little = share
        return trials

    def _measure(self, parameters: Floats) -> _Measurement:
        card = self._card(parameters)
        histograms = self.binned.scores([card]).histograms()
        everyone = Histogram.merged(histograms)
        curve = CutoffCurve.of(everyone)
        if self.judge.goal.rate is None:
            rate = _rate_at(everyone, -parameters[-1])
            rates = [rate + change for change in sorted(_NEARBY_RATES, key=abs) if 0 < rate + change <= 1]
        else:
            rates = [self.judge.goal.rate]
        cutoffs = [self.judge.cutoff(curve, rate) for rate in rates]
        selected = selected_at(histograms, cutoffs)
        trials = self.judge.trials(card, rates, selected)
        return _Measurement(card, cutoffs[0].cutoff, selected[0], _deviation(everyone), trials)

    def _card(self, parameters: Floats) -> Points:
        grain = self.objective.grain
        points = in_order(np.rint(parameters[:-1] / grain).astype(np.int64) * grain, self.pairs)
        feature_ends = np.cumsum([bins.size for bins in self.binned.features])
        return as_points(np.split(points, feature_ends[:-1]))

    def _local_model(self, parameters: Floats, measured: _Measurement, models_made: int) -> _LocalModel:
        objective = self.objective
        reach = max(round(_REACH * measured.deviation), 2)
        by_bin = self.binned.near_cutoff(measured.card, int(measured.cutoff), reach) / reach**2
        everyone = by_bin[: self.binned.features[0].size].sum(axis=0)
        slopes = np.concatenate([by_bin, everyone[None]])
        if self.judge.goal.rate is not None:
            # The cutoff follows the points to hold the overall rate, so as many rows leave as enter.
            slopes = slopes - np.multiply.outer(slopes.sum(axis=(1, 2)), everyone) / (everyone.sum() or 1)

        to_start = objective.start_parameters - parameters
        move = (1 - objective.accuracy_share) * to_start
        if objective.accuracy_share and (labelled_near := everyone[:, [NO, YES]].sum()):
            # A Newton step for accuracy. At the best cutoff the odds are the cost, which gives its curvature.
            cost = self.judge.goal.cost
            gradient = (slopes[..., YES] - cost * slopes[..., NO]).sum(axis=1) / labelled_near
            in_nats = objective.solve(gradient[:, None])[:, 0] * objective.total_curvature * (1 + cost) / cost
            move += objective.accuracy_share * objective.points_per_nat * in_nats
        # Each model is followed less far than the last, so that the search settles even where the counts are noisy.
        return _LocalModel(parameters, slopes, parameters + move * _DAMPING ** max(models_made - 1, 0))

    def _constraints(
        self, parameters: Floats, model: _LocalModel, measured: _Measurement, margin: float
    ) -> LinearConstraints:
        """Return what a move must keep: the pairs' order, and of any two rates in a column, neither too far below."""
        goal = self.judge.goal
        limits = [] if goal.min_ratio is None else [(goal.min_ratio, 0.0)]  # each is a ratio and a gap
        if goal.tolerance is not None or not limits:
            limits.append((1.0, goal.tolerance or 0.0))
        rows = [np.zeros((0, len(model.slopes)))]
        least = [np.zeros(0)]
        by_column = zip(self.judge.group_rates(measured.selected), self.judge.group_rates(model.slopes), strict=True)
        for rates, slopes in by_column:
            first, second = np.nonzero(~np.eye(len(rates), dtype=bool))
            for ratio, gap in limits:
                room = gap + (1 - ratio) * abs(rates.mean())
                rows.append((slopes[:, first] - ratio * slopes[:, second]).T)
                least.append(ratio * rates[second] - gap - rates[first] + min(margin, 0.75 * room))
        kept_leads = _KEPT_LEAD * self.objective.start_parameters if self.is_optional else 0
        return LinearConstraints(parameters - kept_leads, self.pairs, np.concatenate(rows), np.concatenate(least))

    def _shake(self, step: int) -> Floats:
        """Return a change to the parameters, in standard deviations of the score, that differs from step to step.

        Where many scores are tied, a rate can jump across the whole goal and back. Another order of those ties may
        land inside it. The change depends only on a bin's starting points, so every run gets the same one.
        """
        start = np.concatenate(self.objective.start)
        scrambled = ((start % _PRIME + step) * (start // _PRIME % _PRIME + step) * step**2) % _PRIME / _PRIME - 0.5
        return np.append(_SHAKE * scrambled / math.sqrt(len(self.binned.features)), 0)

    @property
    def _one_row(self) -> float:
        """What one row adds to the rate of the smallest group, within reason."""
        rows = self.judge.totals.sum(axis=1) / self.binned.rows.unit
        smallest = min((rows @ column.membership).min() for column in self.judge.columns)
        return float(np.clip(1 / max(smallest, 1), 0.0004, 0.01))

    @property
    def _negligible_shortfall(self) -> float:
        """The shortfall that is not worth more steps. Whole rows may never give exactly equal rates."""
        return 0.0 if self.judge.goal.allows_a_gap else self._one_row / 2

    def _best(self, trials: list[Trial]) -> Trial:
        ranked = sorted(trials, key=self.objective.rank)
        key = self.judge.goal.tie_break
        if key is None:
            return ranked[0]
        counted: list[Trial] = []
        for trial in ranked[:_VERIFIED]:
            scores = self.binned.scores([trial.card])
            tally = scores.tally([scores.single_cutoff(trial.rate, key)] * self.binned.rows.groups, key)
            counted += self.judge.trials(trial.card, [trial.rate], tally.selected[None].astype(float))
            if counted[-1].shortfall == 0:
                break
        return min(counted, key=self.objective.rank)


def _is_blocked(constraints: LinearConstraints, move: Floats) -> bool:
    """Return whether even the best move is not expected to get the rates half way to the goal."""
    rate_limits = slice(constraints.row_count)
    now = constraints.shortfalls(0 * move)[rate_limits].max(initial=0)
    return bool(constraints.shortfalls(move)[rate_limits].max(initial=0) > now / 2 > 0)


def _deviation(everyone: Histogram) -> float:
    """Return the standard deviation of the scores, or 1 if they are all equal."""
    weights = everyone.weight_by_score
    mean = np.average(everyone.scores, weights=weights)
    return math.sqrt(np.average((everyone.scores - mean) ** 2, weights=weights)) or 1.0


def _rate_at(everyone: Histogram, cutoff: float) -> Fraction:
    """Return the share of the rows that reach the cutoff, in thousandths, and never quite none or all."""
    share = float(everyone.at_least(cutoff).sum() / everyone.weight_by_label.sum())
    return Fraction(round(1000 * min(max(share, 0.005), 0.995)), 1000)
