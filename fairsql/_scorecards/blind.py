"""One card for everybody, whose points are moved until the groups' rates are close enough."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from fairsql._features.binned import BinnedRows
from fairsql._model.arrays import Floats, labelled, row_totals
from fairsql._model.notes import Note
from fairsql._model.rule import POINTS_PER_NAT, STEPS_PER_POINT, Points
from fairsql._roles.survey import Roles
from fairsql._scorecards import blind_changes, logistic, monotone
from fairsql._scorecards.balanced import BalancedColumn, balance_notes, columns_to_balance
from fairsql._scorecards.blind_order import CLEAR_LEAD, WIDE_LEAD, Pair, clear_pairs, reversal_warning
from fairsql._scorecards.blind_search import BlindSearch, Objective
from fairsql._scorecards.blind_trials import CLOSE_ENOUGH, Judge, Trial
from fairsql._scorecards.odds import platt_scaling
from fairsql._scorecards.scorecard import FitPoints, Scorecard, ScorecardOptions, shared_scorecard
from fairsql._scores.curves import CutoffCurve
from fairsql._scores.goal import WARNING_GAP, Goal
from fairsql._scores.histogram import Histogram

_ACCURACY_SHARE = 0.6  # following accuracy alone would fit the noise in the rows near the cutoff
_FEWEST_ROWS = 1e-3  # what an empty bin counts as, so that moving it is not free
_FLATTEST = 0.01  # the least slope of the log-odds in a card's own nats
# A card that keeps the order only at this much accuracy has flattened its real features and leans on the rest.
_RUINOUS_COST = 0.05


def fit_blind(
    binned: BinnedRows, roles: Roles, fit_points: FitPoints, options: ScorecardOptions, goal: Goal
) -> Scorecard:
    """Fit one card on all rows, and then move its points until one cutoff meets the goal for the balanced groups."""
    columns = columns_to_balance(roles.plan)
    start = shared_scorecard(binned, fit_points, options)
    objective = _accuracy_objective(binned, start.cards[0], goal, is_regression=fit_points is logistic.fit_points)
    directions = monotone.directions(binned, options.monotone)
    balanced = _balance(binned, columns, goal, objective, list(monotone.ordered_pairs(binned, directions)))
    start_warnings = [note for note in start.notes if note.warning]
    return replace(balanced, notes=(*balanced.notes, *balance_notes(roles.plan), *start_warnings))


def repair(binned: BinnedRows, roles: Roles, options: ScorecardOptions, goal: Goal) -> Scorecard:
    """Meet the goal with the least squared change to the given points, weighted by rows. Whole points stay whole."""
    assert binned.given
    start = binned.given.points
    rows_by_bin = np.concatenate([*map(row_totals, binned.counts), [binned.rows.totals.sum()]]) / binned.rows.unit
    is_whole = not any(points % STEPS_PER_POINT for by_bin in start for points in by_bin)
    curvature = np.maximum(rows_by_bin, _FEWEST_ROWS)
    objective = Objective(start, curvature, grain=STEPS_PER_POINT if is_whole else 1)
    pairs = list(monotone.ordered_pairs(binned, monotone.directions(binned, options.monotone)))
    balanced = _balance(binned, columns_to_balance(roles.plan), goal, objective, pairs, is_given=True)
    return replace(balanced, notes=(*balanced.notes, *balance_notes(roles.plan)))


def _accuracy_objective(binned: BinnedRows, start: Points, goal: Goal, *, is_regression: bool) -> Objective:
    """Return the objective of a learned card: to be accurate, and to keep the log loss near that of the start."""
    slope, intercept = platt_scaling(_all_scores(binned, start), binned.rows.unit)
    points_per_nat = POINTS_PER_NAT / max(slope, _FLATTEST)
    hessian = logistic.shared_hessian(binned) if is_regression else None
    curvature = _independent_curvature(binned) if hessian is None else hessian
    best_cutoff = (math.log(goal.cost) - intercept) * points_per_nat
    return Objective(start, curvature, _ACCURACY_SHARE, points_per_nat, best_cutoff)


def _independent_curvature(binned: BinnedRows) -> Floats:
    """Return the diagonal of the log loss's Hessian, if every row had the overall odds. It takes no pass."""
    rows = [*(labelled(counts).sum(axis=(1, 2)) for counts in binned.counts), [labelled(binned.rows.totals).sum()]]
    base_rate = float(binned.rows.base_rate)
    return np.asarray(np.concatenate(rows) / binned.rows.unit * base_rate * (1 - base_rate))


def _all_scores(binned: BinnedRows, card: Points) -> Histogram:
    return Histogram.merged(binned.scores([card]).histograms())


def _balance(
    binned: BinnedRows,
    columns: Sequence[BalancedColumn],
    goal: Goal,
    objective: Objective,
    monotone_pairs: Sequence[Pair],
    *,
    is_given: bool = False,
) -> Scorecard:
    """Search for the card, and say what the search did to the starting one."""
    start = objective.start
    judge = Judge(columns, goal, binned.rows.all_totals.astype(float))
    best, why_reversed = _Attempts(BlindSearch(binned, judge, objective, monotone_pairs)).best()
    if best.card == start:
        note = Note("blind", "Blind: one card and one cutoff. The starting points are unchanged.")
    else:
        note = Note("blind", "Blind: one card and one cutoff, with the points moved to balance the groups.")
    notes = (
        note,
        *reversal_warning(binned, start, best.card, why_reversed),
        *blind_changes.widened_feature_warnings(binned, start, best.card, is_given=is_given),
        *blind_changes.group_bin_warnings(binned, columns, start, best.card, is_given=is_given),
    )
    return Scorecard([best.card], blind=True, rate=best.rate, balanced=columns, start=start, notes=notes)


def _meets(trial: Trial, goal: Goal) -> bool:
    """Return whether the trial's decisions would draw neither an error nor a warning about their gap."""
    return trial.shortfall <= (0 if goal.allows_a_gap else WARNING_GAP - CLOSE_ENOUGH)


@dataclass(frozen=True)
class _Attempts:
    """Searches that keep less and less of the bins' order. All keep the pairs of `monotone=`."""

    search: BlindSearch  # with those pairs alone

    def best(self) -> tuple[Trial, str]:
        """Return the card that keeps the most order, and the reason why it does not keep all."""
        goal = self.search.judge.goal
        in_order = self._keeping(CLEAR_LEAD)
        if _meets(in_order, goal) and not self._is_ruinous(in_order, self._start_accuracy(in_order.rate)):
            return in_order, ""

        free = self.search.run()
        why = "no card was found that keeps their order and meets the goal"
        if not _meets(free, goal):
            # A ratio that is missed is an error, which gives the best one reached. Otherwise the card will be used.
            worth_reversing = 0 if goal.min_ratio else WARNING_GAP
            is_no_better = free.shortfall >= in_order.shortfall - worth_reversing
            return (in_order, "") if is_no_better else (free, why)
        if _meets(in_order, goal):
            if not self._is_ruinous(in_order, free.accuracy):
                return in_order, ""
            why = f"keeping their order would bring the accuracy down to {in_order.accuracy:.3f}"
        mostly_in_order = self._keeping(WIDE_LEAD)
        is_usable = _meets(mostly_in_order, goal) and not self._is_ruinous(mostly_in_order, free.accuracy)
        return mostly_in_order if is_usable else free, why

    def _keeping(self, lead: float) -> Trial:
        search = self.search
        pairs = [*search.pairs, *clear_pairs(search.binned, search.objective.start, lead)]
        return replace(search, pairs=pairs, is_optional=True).run()

    def _is_ruinous(self, trial: Trial, accuracy_otherwise: float) -> bool:
        return bool(self.search.objective.accuracy_share) and trial.accuracy < accuracy_otherwise - _RUINOUS_COST

    def _start_accuracy(self, rate: Fraction) -> float:
        search = self.search
        curve = CutoffCurve.of(_all_scores(search.binned, search.objective.start), cost=search.judge.goal.cost)
        (correct,) = curve.at(np.array([float(rate)]), split_ties=True).correct
        # Selecting nobody gets every unfavorable row right, and selecting all, every favorable one.
        return float(correct / ((curve.correct[0] + curve.correct[-1]) or 1))
