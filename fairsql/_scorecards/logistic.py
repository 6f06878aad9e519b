"""Fit each group's points by logistic regression, with one aggregate query per step for all groups."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from fairsql._features.binned import BinnedRows
from fairsql._model.arrays import Floats, labelled
from fairsql._model.bins import Bins
from fairsql._model.notes import Note, warning
from fairsql._model.rule import POINTS_PER_NAT, Points
from fairsql._scorecards import monotone, naive_bayes
from fairsql._scorecards.loss import LogisticLoss
from fairsql._scorecards.odds import platt_scaling
from fairsql._scorecards.penalty import can_choose, choose_penalty
from fairsql._scorecards.scorecard import Scorecard, ScorecardOptions, card_of
from fairsql._scorecards.solver import Lbfgs, LinearConstraints, solve_hessian, solve_qp
from fairsql._scores.encoding import coarse_bin_numbers

MAX_PASSES = 60
_PASSES_PER_HESSIAN = 6
# Keys in the cache `BinnedRows.scorecards`.
_OPTIMUM = "optimum"
_START = "start"


class Optimum(NamedTuple):
    """The parameters of a regression on all groups together, and the last Hessian of its loss."""

    features: tuple[Bins, ...]
    parameters: Floats
    hessian: Floats


class _Start(NamedTuple):
    """Parameters that are expected to be near the optimum, with the Hessian there if it is known."""

    parameters: Floats
    hessian: Floats | None = None


def fit_points(binned: BinnedRows, pooled: Sequence[int], options: ScorecardOptions) -> Scorecard:
    """Return a card for each group. One that is pooled, or has only one label, keeps its naive Bayes points."""
    cards = naive_bayes.per_group(binned, pooled, options).cards
    directions = monotone.directions(binned, options.monotone)
    ordered_pairs = list(monotone.ordered_pairs(binned, directions))
    if start := binned.scorecards.get(_START):
        solvers = {0: _solver_from_start(binned, start, ordered_pairs)}
    else:
        solvers = _solvers_from_naive_bayes(binned, cards, pooled, ordered_pairs)

    loss = LogisticLoss(binned)
    passes = _minimise(loss, solvers, len(cards), first_pass=0, start=start)
    if solvers and loss.has_full_hessian and can_choose(binned) and passes < MAX_PASSES:
        solvers = _solvers_with_chosen_penalty(binned, loss, solvers, ordered_pairs)
        passes = _minimise(loss, solvers, len(cards), first_pass=passes + 1)

    for group, solver in solvers.items():
        # Rounding can leave two neighbouring bins one point out of order.
        cards[group] = monotone.make_monotone(card_of(solver.best, binned), binned, directions, group)
    if len(cards) == 1 and solvers and loss.has_full_hessian:
        binned.scorecards[_OPTIMUM] = Optimum(binned.features, solvers[0].best, solvers[0].curvature)
    converged = all(solver.done for solver in solvers.values())
    return Scorecard(cards, pooled, notes=(_convergence(passes, converged=converged),))


def shared_optimum(binned: BinnedRows) -> Optimum | None:
    """Return the result of the regression that was fitted to all groups together, if it measured a whole Hessian."""
    return binned.as_one_group.scorecards.get(_OPTIMUM)


def start_near(binned: BinnedRows, optimum: Optimum | None) -> None:
    """Let the regression on all groups together start from one that was fitted to similar rows or more features.

    The loss is strictly convex, so it comes to its own optimum all the same, in about a third of the time.
    """
    if optimum is None or can_choose(binned.as_one_group):  # choosing a penalty takes the exact Hessian
        return
    if set(binned.features) < set(optimum.features):
        binned.as_one_group.scorecards[_START] = _start_with_fewer_features(binned, optimum)
    else:
        binned.as_one_group.scorecards[_START] = _start_in_other_bins(binned, optimum)


def _start_with_fewer_features(binned: BinnedRows, optimum: Optimum) -> _Start:
    by_feature = [np.full(bins.size, bins in binned.features) for bins in optimum.features]
    is_kept = np.concatenate([*by_feature, [True]])
    hessian = optimum.hessian[np.ix_(is_kept, is_kept)]
    # By the quadratic model of the loss, the other features take over this much of what the dropped ones did.
    dropped_part = optimum.hessian[np.ix_(is_kept, ~is_kept)] @ optimum.parameters[~is_kept]
    return _Start(optimum.parameters[is_kept] + solve_hessian(dropped_part, hessian), hessian)


def _start_in_other_bins(binned: BinnedRows, optimum: Optimum) -> _Start:
    """Give each bin the coefficient of an old bin that it overlaps, or 0 if there is none."""
    *old_by_feature, intercept = np.split(optimum.parameters, np.cumsum([bins.size for bins in optimum.features]))
    by_feature = []
    for bins, old_bins, coefficients in zip(binned.features, optimum.features, old_by_feature, strict=True):
        old_numbers = coarse_bin_numbers(old_bins, bins)
        # Categories that share a bin are numbered one by one. Such a feature starts flat.
        is_by_bin = len(old_numbers) == bins.size
        by_feature.append(np.append(coefficients, 0)[old_numbers] if is_by_bin else np.zeros(bins.size))
    return _Start(np.concatenate([*by_feature, intercept]))


def _minimise(
    loss: LogisticLoss, solvers: Mapping[int, Lbfgs], groups: int, first_pass: int, start: _Start | None = None
) -> int:
    """Run the solvers until all are done or the passes run out, and return the number of passes made in all."""
    passes = first_pass
    while (unfinished := [group for group, solver in solvers.items() if not solver.done]) and passes < MAX_PASSES:
        trials = np.zeros((groups, loss.width))
        trials[unfinished] = [solvers[group].trial for group in unfinished]
        # Curvature costs more than the gradient, so it is measured now and then, and L-BFGS updates it in between.
        # It changes much on the way from naive Bayes, and little from a `start`.
        is_due = (passes - first_pass) % 6 == 2 and not (start and passes == 2)
        borrowed = start.hessian if start and passes == 0 else None
        with_curvature = (passes == 0 or is_due) and borrowed is None
        for group, measured in zip(unfinished, loss.at(trials, unfinished, with_curvature), strict=True):
            solvers[group].observe(measured if borrowed is None else replace(measured, curvature=borrowed))
        passes += 1
    return passes


def _solver_from_start(binned: BinnedRows, start: _Start, ordered_pairs: Sequence[tuple[int, int]]) -> Lbfgs:
    """Return a solver for all rows, which begins at the parameters nearest the start that keep the pairs in order."""
    inverse = np.asarray if start.hessian is None else partial(solve_hessian, curvature=start.hessian)
    into_order = solve_qp(0 * start.parameters, inverse, LinearConstraints(start.parameters, ordered_pairs))
    rows = labelled(binned.rows.totals).sum() / binned.rows.unit
    return Lbfgs(start.parameters + into_order, rows, len(binned.features), ordered_pairs)


def _solvers_with_chosen_penalty(
    binned: BinnedRows, loss: LogisticLoss, finished: Mapping[int, Lbfgs], ordered_pairs: Sequence[tuple[int, int]]
) -> dict[int, Lbfgs]:
    """In one pass, let each group choose its penalty at its plain optimum, and return solvers that go on from there."""
    groups = list(finished)
    optima = np.zeros((binned.rows.groups, loss.width))
    optima[groups] = [solver.best for solver in finished.values()]
    rows = labelled(binned.rows.totals).sum(axis=1) / binned.rows.unit
    solvers = {}
    for group, measured in zip(groups, loss.at(optima, groups, with_curvature=True), strict=True):
        assert measured.curvature is not None
        penalty = choose_penalty(binned, group, optima[group], measured.gradient, measured.curvature)
        solvers[group] = Lbfgs(optima[group], rows[group], len(binned.features), ordered_pairs, penalty)
        solvers[group].observe(measured)
    return solvers


def _solvers_from_naive_bayes(
    binned: BinnedRows, cards: Sequence[Points], pooled: Sequence[int], ordered_pairs: Sequence[tuple[int, int]]
) -> dict[int, Lbfgs]:
    """Return a solver for each group that gets a regression. It starts at the group's card, scaled to log-odds."""
    unit = binned.rows.unit
    histograms = binned.scores(cards).histograms()
    solvers = {}
    for group, labels in enumerate(labelled(binned.rows.totals)):
        if group in pooled or not labels.all():
            continue
        slope, intercept = platt_scaling(histograms[group], unit)
        if ordered_pairs:
            slope = max(slope, 0)  # a negative one would reverse the monotone features
        start = np.append(slope * np.concatenate(cards[group]) / POINTS_PER_NAT, intercept)
        solvers[group] = Lbfgs(start, labels.sum() / unit, len(binned.features), ordered_pairs)
    return solvers


def _convergence(passes: int, *, converged: bool) -> Note:
    if converged:
        return Note("regression", f"The regression converged in {passes} passes.")
    return warning(
        "regression",
        f"The regression has not converged after {passes} passes, which can cost accuracy but not "
        "parity. Exclude features that nearly repeat each other.",
    )
