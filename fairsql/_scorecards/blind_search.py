"""One card for any number of groups, by sequential quadratic programming.

Each step minimises a quadratic model of the logistic loss, within the features' directions and with the groups'
rates taken as linear in the points. A rate's slope in a bin's points is that bin's share of the group's rows near
the cutoff, which is one more aggregate. The pull of the loss weakens with every step, so that the search settles.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from fairsql._features.binned import BinnedRows
from fairsql._model.arrays import Floats, labelled
from fairsql._model.notes import Note, warning
from fairsql._model.rule import POINTS_PER_NAT, Points
from fairsql._scorecards import monotone
from fairsql._scorecards.balanced import BalancedColumn
from fairsql._scorecards.loss import LogisticLoss
from fairsql._scorecards.odds import platt_scaling
from fairsql._scorecards.scorecard import Scorecard, card_of
from fairsql._scorecards.solver import LinearConstraints, solve_hessian, solve_qp
from fairsql._scores.curves import CutoffChoice, CutoffCurve
from fairsql._scores.goal import WARNING_GAP, Goal
from fairsql._scores.histogram import Histogram, Tally

CLOSE_ENOUGH = 0.001  # a gap that counts as none, where the caller allows none
MAX_STEPS = 24
_REACH = 0.6  # of the triangular kernel, in standard deviations of the score
_LONGEST_STEP = 0.5  # likewise
_SHORTENING = 0.7  # of that, with each late step
_SETTLED = 0.02  # likewise
_VERIFIED = 6  # the best trials whose split tie is counted, and not just estimated

_NEARBY = np.linspace(-0.03, 0.03, 61)  # the other overall rates that are looked at, where the rate is free


@dataclass(frozen=True)
class Trial:
    card: Points
    rate: Fraction
    excess: float  # how far the worst column is from the goal; 0 when it is met
    merit: float

    @property
    def rank(self) -> tuple[float, float]:
        return self.excess, -self.merit


@dataclass(frozen=True)
class CardEvaluator:
    parts: Sequence[BalancedColumn]
    goal: Goal

    def choice(self, curve: CutoffCurve, rate: Fraction) -> CutoffChoice:
        if self.goal.places and not self.goal.splits_ties:
            return CutoffChoice(float(curve.cutoffs[curve.at_most(self.goal.places)]))
        return curve.choose(rate, self.goal.splits_ties)

    def trials(self, card: Points, histograms: list[Histogram], curve: CutoffCurve, rate: Fraction) -> list[Trial]:
        rates = [rate] if self.goal.rate is not None else [rate + Fraction(round(1000 * d), 1000) for d in _NEARBY]
        tallies = {own: tally_at(histograms, self.choice(curve, own)) for own in rates if 0 < own <= 1}
        return [self.trial(card, own, tally) for own, tally in tallies.items()]

    def trial(self, card: Points, rate: Fraction, tally: Tally) -> Trial:
        goal, excesses = self.goal, [0.0]
        allowed = goal.tolerance if goal.allows_a_gap else CLOSE_ENOUGH
        for ends in (ends for p in self.parts for metric in goal.metrics if (ends := p.rate_range(tally, metric))):
            excesses.append(0 if allowed is None else ends.gap - allowed)
            excesses.append(0 if goal.min_ratio is None else goal.min_ratio - ends.ratio)
        # Deciding alike for everybody closes any gap, and is of no use.
        useless = goal.rate != 1 and not (tally.selected.any() and tally.refused.any())
        return Trial(card, rate, max(excesses) + useless, tally.cost_weighted_accuracy(goal.cost))


def tally_at(histograms: Sequence[Histogram], choice: CutoffChoice) -> Tally:
    """A tie that is split is taken to fall on the groups in proportion."""
    totals = np.array([own.weights.sum(axis=0) for own in histograms])
    selected = np.array([own.at_least(choice.cutoff) for own in histograms])
    if choice.keep is not None:
        tied = selected - [own.at_least(choice.cutoff + 1) for own in histograms]
        selected = selected - tied * (1 - float(choice.keep) / tied.sum())
    return Tally(totals - selected, selected)


def search_blind_card(
    binned: BinnedRows,
    start: Points,
    parts: Sequence[BalancedColumn],
    goal: Goal,
    signs: monotone.Directions,
    *,
    follow_labels: bool,
) -> Scorecard:
    """With `follow_labels` each step measures the logistic loss again. Otherwise the points stay near the start."""
    judge, pairs = CardEvaluator(parts, goal), list(monotone.ordered_pairs(binned, signs))
    loss = _Loss(binned, start, follow_labels)
    point, trials, settled, margin = loss.start, list[Trial](), False, 0.0
    for step in range(MAX_STEPS):
        card = monotone.make_monotone(card_of(point, binned), binned, signs)
        histograms = binned.scores([card]).histograms()
        everyone = Histogram.merged(histograms)
        curve, spread = CutoffCurve.of(everyone), _spread(everyone)
        rate = goal.rate or _rate_at(everyone, POINTS_PER_NAT * (math.log(goal.cost) - point[-1]))
        found = judge.trials(card, histograms, curve, rate)
        trials += found
        # With many ties the rates move in jumps and the steps stay large, so a late card that meets the goal will do.
        met_now, met_before = (min(trial.excess for trial in some) == 0 for some in (found, trials))
        if (met_now and (settled or not step)) or (met_before and step >= MAX_STEPS // 2):
            break

        choice = judge.choice(curve, rate)
        near = _near(binned, card, choice, max(round(_REACH * spread), 2))
        # Once the steps are small, a goal that is still missed is missed by noise, so aim further inside.
        margin += settled * _one_row(parts, binned) / 2
        limits = LinearConstraints(point, pairs, *_rate_limits(near, tally_at(histograms, choice), parts, goal, margin))
        move = solve_qp(loss.newton_step(point) / (1 + 0.3 * 1.5**step), loss.solve, limits)
        length = loss.length(move) * POINTS_PER_NAT / spread
        longest = _LONGEST_STEP * _SHORTENING ** max(step - MAX_STEPS // 3, 0)
        point, settled = point + move / max(1.0, length / longest), length < _SETTLED

    best = _best(trials, binned, judge)
    note = Note("blind", f"Blind: one card and one cutoff, balanced in {step} steps.")
    if not settled and best.excess > (0 if goal.allows_a_gap else WARNING_GAP - CLOSE_ENOUGH):
        note = warning("blind", f"The blind search has not settled after {MAX_STEPS} steps. This is its best card.")
    return Scorecard([best.card], blind=True, rate=best.rate, notes=(note,))


class _Loss:
    """The quadratic model. A point holds a coefficient in nats for each bin, and last the intercept."""

    def __init__(self, binned: BinnedRows, card: Points, follow_labels: bool) -> None:
        everyone, unit = binned.as_one_group, binned.rows.unit
        slope, intercept = platt_scaling(Histogram.merged(binned.scores([card]).histograms()), unit)
        self.start = np.append(max(slope, 0.01) * np.concatenate(card) / POINTS_PER_NAT, intercept)
        sums = LogisticLoss(everyone)
        # Without the full Hessian, a step on the gradient would overshoot.
        self._sums = sums if follow_labels and sums.has_full_hessian else None
        rows = [
            *(labelled(counts).sum(axis=(1, 2)) for counts in binned.counts),
            [labelled(everyone.rows.totals).sum()],
        ]
        self._curvature: Floats = (
            np.concatenate(rows) / unit * float(everyone.rows.base_rate * (1 - everyone.rows.base_rate))
        )
        self._measured = 0

    def newton_step(self, point: Floats) -> Floats:
        """The step to the model's lowest point."""
        if self._sums is None:
            return np.asarray(self.start - point)
        (found,) = self._sums.at(point[None], [0], with_curvature=self._measured in (0, 3))
        self._curvature = self._curvature if found.curvature is None else found.curvature
        self._measured += 1
        return np.asarray(-self.solve((found.gradient + np.append(point[:-1], 0))[:, None])[:, 0])

    def solve(self, columns: Floats) -> Floats:
        return solve_hessian(columns, self._curvature)

    def length(self, move: Floats) -> float:
        """About how far a move takes a row's score, in nats."""
        if self._curvature.ndim == 2:
            return math.sqrt(max(move @ self._curvature @ move, 0) / self._curvature[-1, -1])
        return math.sqrt(self._curvature[:-1] @ move[:-1] ** 2 / self._curvature[-1])


def _spread(scores: Histogram) -> float:
    rows = scores.weights.sum(axis=1)
    return math.sqrt(np.average((scores.scores - np.average(scores.scores, weights=rows)) ** 2, weights=rows)) or 1.0


def _rate_at(scores: Histogram, cutoff: float) -> Fraction:
    share = float(scores.at_least(cutoff).sum() / scores.weights.sum())
    return Fraction(round(1000 * min(max(share, 0.005), 0.995)), 1000)


def _one_row(parts: Sequence[BalancedColumn], binned: BinnedRows) -> float:
    """What one row is of the smallest group's rate, within reason."""
    rows = binned.rows.totals.sum(axis=1) / binned.rows.unit
    return float(np.clip(1 / min((rows @ part.membership).min() for part in parts), 0.0004, 0.01))


def _near(binned: BinnedRows, card: Points, choice: CutoffChoice, reach: int) -> Floats:
    """By parameter, group and label: the weight that crosses the cutoff for each nat that the parameter rises."""
    by_bin = binned.encoding.counts(binned.rows, binned.features, binned.scores([card]).near(int(choice.cutoff), reach))
    everyone = by_bin[: binned.features[0].size].sum(axis=0, keepdims=True)
    return np.concatenate([by_bin, everyone]) * (POINTS_PER_NAT / reach**2)


def _rate_limits(
    near: Floats, tally: Tally, parts: Sequence[BalancedColumn], goal: Goal, margin: float
) -> tuple[Floats, Floats]:
    """For every two groups of a column, the first one's level must not be too far under the second's."""
    if goal.rate is not None:
        # The cutoff follows the points, to hold the overall rate.
        near = near - np.multiply.outer(near.sum(axis=(1, 2)), near[-1]) / (near[-1].sum() or 1)
    bounds = [] if goal.min_ratio is None else [(goal.min_ratio, 0.0)]
    if goal.tolerance is not None or not bounds:
        bounds.append((1.0, goal.tolerance or 0.0))
    rows, least = [], []
    for part, metric in ((part, metric) for part in parts for metric in goal.metrics):
        own = tally.merged(part.membership)
        present = metric.of(own.totals) > 0
        wholes = metric.of(own.totals)[present]
        levels, slopes = (
            metric.of(own.selected)[present] / wholes,
            (metric.of(near) @ part.membership)[:, present] / wholes,
        )
        first, second = np.nonzero(~np.eye(len(levels), dtype=bool))
        for ratio, tolerance in bounds:
            inside = min(margin, (tolerance + (1 - ratio) * levels.mean()) / 2)
            rows.append((slopes[:, first] - ratio * slopes[:, second]).T)
            least.append(ratio * levels[second] - tolerance - levels[first] + inside)
    return np.concatenate(rows), np.concatenate(least)


def _best(trials: list[Trial], binned: BinnedRows, judge: CardEvaluator) -> Trial:
    ranked, key = sorted(trials, key=lambda trial: trial.rank), judge.goal.tie_break
    if key is None:
        return ranked[0]
    counted: list[Trial] = []
    for trial in ranked[:_VERIFIED]:
        scores = binned.scores([trial.card])
        tally = scores.tally([scores.single_cutoff(trial.rate, key)] * binned.rows.groups, key)
        counted.append(judge.trial(trial.card, trial.rate, tally))
        if not counted[-1].excess:
            break
    return min(counted, key=lambda trial: trial.rank)
