"""Fit each group's points by logistic regression, with one aggregate query per step for all groups."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from fairsql._features.binned import BinnedRows
from fairsql._model.arrays import Floats, labelled
from fairsql._model.notes import Note, warning
from fairsql._model.rule import POINTS_PER_NAT, Points
from fairsql._scorecards import monotone, naive_bayes
from fairsql._scorecards.loss import LogisticLoss
from fairsql._scorecards.odds import platt_scaling
from fairsql._scorecards.penalty import can_choose, choose_penalty
from fairsql._scorecards.scorecard import Scorecard, ScorecardOptions, card_of
from fairsql._scorecards.solver import Lbfgs

MAX_PASSES = 60
# Keys in the cache `BinnedRows.scorecards`.
_HESSIAN = "hessian"
_BORROWED = "borrowed hessian"


def fit_points(binned: BinnedRows, pooled: Sequence[int], options: ScorecardOptions) -> Scorecard:
    """Return a card for each group. One that is pooled, or has only one label, keeps its naive Bayes points."""
    cards = naive_bayes.per_group(binned, pooled, options).cards
    directions = monotone.directions(binned, options.monotone)
    ordered_pairs = list(monotone.ordered_pairs(binned, directions))
    solvers = _solvers_from_naive_bayes(binned, cards, pooled, ordered_pairs)

    loss = LogisticLoss(binned)
    passes = _minimise(loss, solvers, len(cards), first_pass=0, borrowed=binned.scorecards.get(_BORROWED))
    if solvers and loss.has_full_hessian and can_choose(binned) and passes < MAX_PASSES:
        solvers = _solvers_with_chosen_penalty(binned, loss, solvers, ordered_pairs)
        passes = _minimise(loss, solvers, len(cards), first_pass=passes + 1)

    for group, solver in solvers.items():
        # Rounding can leave two neighbouring bins one point out of order.
        cards[group] = monotone.make_monotone(card_of(solver.best, binned), binned, directions, group)
    if len(cards) == 1 and solvers and loss.has_full_hessian:
        binned.scorecards[_HESSIAN] = solvers[0].curvature
    converged = all(solver.done for solver in solvers.values())
    return Scorecard(cards, pooled, notes=(_convergence(passes, converged=converged),))


def shared_hessian(binned: BinnedRows) -> Floats | None:
    """Return the last Hessian of the regression that was fitted to all groups together, if it measured one."""
    return binned.as_one_group.scorecards.get(_HESSIAN)


def lend_hessian(binned: BinnedRows, fewer_features: BinnedRows) -> None:
    """Let the regression on some of the features start from the Hessian of the one on all, and not measure its own.

    It comes to the same optimum, to within the solver's tolerance, in about a third of the time.
    """
    hessian = shared_hessian(binned)
    if hessian is None or can_choose(fewer_features.as_one_group):  # choosing a penalty takes the exact Hessian
        return
    by_feature = [np.full(bins.size, bins in fewer_features.features) for bins in binned.features]
    is_kept = np.concatenate([*by_feature, [True]])
    fewer_features.as_one_group.scorecards[_BORROWED] = hessian[np.ix_(is_kept, is_kept)]


def _minimise(
    loss: LogisticLoss, solvers: Mapping[int, Lbfgs], groups: int, first_pass: int, borrowed: Floats | None = None
) -> int:
    """Run the solvers until all are done or the passes run out, and return the number of passes made in all.

    A `borrowed` Hessian takes the place of the first two that would be measured.
    """
    passes = first_pass
    while (unfinished := [group for group, solver in solvers.items() if not solver.done]) and passes < MAX_PASSES:
        trials = np.zeros((groups, loss.width))
        trials[unfinished] = [solvers[group].trial for group in unfinished]
        # Curvature costs more than the gradient, so it is measured now and then, and L-BFGS updates it in between.
        with_curvature = passes == 0 or (passes - first_pass) % 6 == 2
        if borrowed is not None and passes <= 2:
            with_curvature = False
        for group, measured in zip(unfinished, loss.at(trials, unfinished, with_curvature), strict=True):
            is_borrowing = borrowed is not None and passes == 0
            solvers[group].observe(replace(measured, curvature=borrowed) if is_borrowing else measured)
        passes += 1
    return passes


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
        penalty = choose_penalty(binned, optima[group], measured.gradient, measured.curvature)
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
