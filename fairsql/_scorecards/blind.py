"""One card for everybody, whose points are moved until the groups' rates are close enough."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from fairsql._features.binned import BinnedRows, GivenPoints
from fairsql._model.arrays import Floats, labelled, row_totals
from fairsql._model.notes import Note
from fairsql._model.rule import POINTS_PER_NAT, STEPS_PER_POINT, Points
from fairsql._roles.survey import Roles
from fairsql._scorecards import blind_changes, logistic, monotone
from fairsql._scorecards.balanced import balance_notes, columns_to_balance
from fairsql._scorecards.blind_order import CLEAR_LEAD, WIDE_LEAD, BinOrder, Pair, score_deviation
from fairsql._scorecards.blind_search import BlindSearch, Objective
from fairsql._scorecards.blind_trials import CLOSE_ENOUGH, Judge, Trial, selected_at
from fairsql._scorecards.loss import bin_cooccurrence
from fairsql._scorecards.odds import platt_scaling
from fairsql._scorecards.scaled import Scale, on_scale
from fairsql._scorecards.scorecard import FitPoints, Scorecard, ScorecardOptions, shared_scorecard
from fairsql._scores.curves import CutoffCurve
from fairsql._scores.goal import WARNING_GAP, Goal
from fairsql._scores.histogram import Histogram

_ACCURACY_SHARE = 0.6  # following accuracy alone would fit the noise in the rows near the cutoff
_FEWEST_ROWS = 1e-3  # what an empty bin counts as, so that moving it is not free
_WHOLE_DEVIATION = 10  # where the score varies by fewer points, a whole one is too coarse a step for a repair
_BIN_WEIGHT = 0.1  # the weight of each bin's own change, so that changes which cancel out in the totals are not free
_CHANGE_CURVATURE = "curvature of the change"  # a key in the cache `BinnedRows.scorecards`
_FLATTEST = 0.01  # the least slope of the log-odds in a card's own nats
# A card that keeps the order only at this much accuracy has flattened its real features and leans on the rest.
_RUINOUS_COST = 0.05
_PARTIAL_COST = 0.02  # what it is worth to keep only the widest pairs, once the others are given up


def fit_blind(
    binned: BinnedRows, roles: Roles, fit_points: FitPoints, options: ScorecardOptions, goal: Goal, scale: Scale | None
) -> Scorecard:
    """Fit one card on all rows, and then move its points until one cutoff meets the goal for the balanced groups."""
    judge = Judge(columns_to_balance(roles.plan), goal, binned.rows.all_totals.astype(float))
    start = shared_scorecard(binned, fit_points, options)
    objective = _accuracy_objective(binned, start.cards[0], goal, is_regression=fit_points is logistic.fit_points)
    monotone_pairs = _monotone_pairs(binned, options)
    order = BinOrder(binned, objective.start)
    best, why_reversed = _Attempts(BlindSearch(binned, judge, objective, monotone_pairs), order).best()
    if scale is not None:
        # Rounding may lose the goal, so the search goes on from the rounded card in whole points.
        rounded = on_scale(binned, best.card, scale)
        order = BinOrder(binned, on_scale(binned, objective.start, scale))
        whole = replace(binned, given=GivenPoints(rounded))
        judge = replace(judge, goal=replace(goal, rate=best.rate))
        least_change = Objective(rounded, _rows_by_bin(whole), grain=STEPS_PER_POINT)
        best, why_in_whole_points = _Attempts(BlindSearch(whole, judge, least_change, monotone_pairs), order).best()
        why_reversed = why_reversed or why_in_whole_points
    scorecard = _with_notes(best, why_reversed, order, roles)
    return replace(scorecard, notes=(*scorecard.notes, *(note for note in start.notes if note.warning)))


def repair(binned: BinnedRows, roles: Roles, options: ScorecardOptions, goal: Goal) -> Scorecard:
    """Meet the goal with the least squared change to the rows' points."""
    assert binned.given
    start = binned.given.points
    is_whole = not any(points % STEPS_PER_POINT for by_bin in start for points in by_bin)
    stays_whole = is_whole and score_deviation(binned, start) >= _WHOLE_DEVIATION * STEPS_PER_POINT
    objective = Objective(start, _change_curvature(binned), grain=STEPS_PER_POINT if stays_whole else 1)
    judge = Judge(columns_to_balance(roles.plan), goal, binned.rows.all_totals.astype(float))
    order = BinOrder(binned, start, is_given=True)
    search = BlindSearch(binned, judge, objective, _monotone_pairs(binned, options))
    best, why_reversed = _Attempts(search, order).best()
    return _with_notes(best, why_reversed, order, roles)


def _monotone_pairs(binned: BinnedRows, options: ScorecardOptions) -> list[Pair]:
    return list(monotone.ordered_pairs(binned, monotone.directions(binned, options.monotone)))


def _change_curvature(binned: BinnedRows) -> Floats:
    """Return the curvature of the squared change in each row's total. It is cached, since it takes a pass.

    Counting each bin by itself would move features that repeat each other all at once, and change more decisions.
    """
    if _CHANGE_CURVATURE not in binned.scorecards:
        by_bin = _rows_by_bin(binned)
        by_pair = bin_cooccurrence(binned)
        each_bin_alone = np.diag(np.append(by_bin[:-1], 0))
        curvature = by_bin if by_pair is None else (1 - _BIN_WEIGHT) * by_pair + _BIN_WEIGHT * each_bin_alone
        binned.scorecards[_CHANGE_CURVATURE] = curvature
    return np.asarray(binned.scorecards[_CHANGE_CURVATURE])


def _rows_by_bin(binned: BinnedRows) -> Floats:
    """Return the curvature of the squared change in each bin by itself: its rows, and last all rows."""
    rows = np.concatenate([*map(row_totals, binned.counts), [binned.rows.totals.sum()]]) / binned.rows.unit
    return np.asarray(np.maximum(rows, _FEWEST_ROWS))


def _accuracy_objective(binned: BinnedRows, start: Points, goal: Goal, *, is_regression: bool) -> Objective:
    """Return the objective of a learned card: to be accurate, and to keep the log loss near that of the start."""
    slope, intercept = platt_scaling(_all_scores(binned, start), binned.rows.unit)
    points_per_nat = POINTS_PER_NAT / max(slope, _FLATTEST)
    optimum = logistic.shared_optimum(binned) if is_regression else None
    curvature = optimum.hessian if optimum else _independent_curvature(binned)
    best_cutoff = (math.log(goal.cost) - intercept) * points_per_nat
    return Objective(start, curvature, _ACCURACY_SHARE, points_per_nat, best_cutoff)


def _independent_curvature(binned: BinnedRows) -> Floats:
    """Return the diagonal of the log loss's Hessian, if every row had the overall odds. It takes no pass."""
    rows = [*(labelled(counts).sum(axis=(1, 2)) for counts in binned.counts), [labelled(binned.rows.totals).sum()]]
    base_rate = float(binned.rows.base_rate)
    return np.asarray(np.concatenate(rows) / binned.rows.unit * base_rate * (1 - base_rate))


def _all_scores(binned: BinnedRows, card: Points) -> Histogram:
    return Histogram.merged(binned.scores([card]).histograms())


def _with_notes(best: Trial, why_reversed: str, order: BinOrder, roles: Roles) -> Scorecard:
    """Return the card that was found, with notes on what the search did to the starting one."""
    binned = order.binned
    columns = columns_to_balance(roles.plan)
    if best.card == order.start:
        note = Note("blind", "Blind: one card and one cutoff. The starting points are unchanged.")
    else:
        note = Note("blind", "Blind: one card and one cutoff, with the points moved to balance the groups.")
    notes = (
        note,
        *order.reversal_warning(best.card, why_reversed or "its points were rounded to the scale"),
        *blind_changes.widened_feature_warnings(binned, order.start, best.card, is_given=order.is_given),
        *blind_changes.group_bin_warnings(binned, columns, order.start, best.card, is_given=order.is_given),
        *balance_notes(roles.plan),
    )
    return Scorecard([best.card], blind=True, rate=best.rate, balanced=columns, notes=notes)


def _meets(trial: Trial, goal: Goal) -> bool:
    """Return whether the trial's decisions would draw neither an error nor a warning about their gap."""
    return trial.shortfall <= (0 if goal.allows_a_gap else WARNING_GAP - CLOSE_ENOUGH)


@dataclass(frozen=True)
class _Attempts:
    """Searches that keep less and less of the bins' order. All keep the pairs of `monotone=`."""

    search: BlindSearch  # with those pairs alone
    order: BinOrder

    def best(self) -> tuple[Trial, str]:
        """Return the card that keeps the most order, and the reason why it does not keep all."""
        goal = self.search.judge.goal
        in_order = self._keeping(CLEAR_LEAD)
        if _meets(in_order, goal) and not self._ruin(in_order, self._start()):
            return in_order, ""

        free = self.search.run()
        why = "no card was found that keeps their order and meets the goal"
        if not _meets(free, goal):
            # A ratio that is missed is an error, which gives the best one reached. Otherwise the card will be used.
            worth_reversing = 0 if goal.min_ratio else WARNING_GAP
            is_no_better = free.shortfall >= in_order.shortfall - worth_reversing
            return (in_order, "") if is_no_better else (free, why)
        if _meets(in_order, goal):
            if not (ruin := self._ruin(in_order, free)):
                return in_order, ""
            why = f"keeping their order would {ruin}"
        mostly_in_order = self._keeping(WIDE_LEAD)
        is_usable = _meets(mostly_in_order, goal) and not self._ruin(mostly_in_order, free, _PARTIAL_COST)
        return mostly_in_order if is_usable else free, why

    def _keeping(self, lead: float) -> Trial:
        search = self.search
        pairs = [*search.pairs, *self.order.pairs(lead, search.objective.start)]
        return replace(search, pairs=pairs, is_optional=True).run()

    def _ruin(self, trial: Trial, otherwise: Trial, most_cost: float = _RUINOUS_COST) -> str | None:
        """Return what makes a learned card useless beside another, or None."""
        if not self.search.objective.accuracy_share:
            return None
        if trial.accuracy < otherwise.accuracy - most_cost:
            return f"bring the accuracy down to {trial.accuracy:.3f}"
        # Where the rate is free, any gap can be narrowed by deciding alike for nearly everybody.
        if trial.accuracy < otherwise.accuracy and _rarer_share(trial) < _rarer_share(otherwise) / 2:
            return f"select {float(trial.rate):.1%} of the rows"
        return None

    def _start(self) -> Trial:
        """Return the starting card's trial, at the goal's rate or else at its own best one."""
        search = self.search
        judge = search.judge
        card = search.objective.start
        histograms = search.binned.scores([card]).histograms()
        curve = CutoffCurve.of(Histogram.merged(histograms), cost=judge.goal.cost)
        rate = judge.goal.rate or Fraction(int(curve.selected[curve.correct.argmax()]), curve.total_weight)
        (trial,) = judge.trials(card, [rate], selected_at(histograms, [curve.choose(rate, split_ties=True)]))
        return trial


def _rarer_share(trial: Trial) -> Fraction:
    """Return the share of the rows that get the rarer of the two decisions."""
    return min(trial.rate, 1 - trial.rate)
