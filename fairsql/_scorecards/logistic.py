"""Fit each group's points by logistic regression, with one aggregate query per step for all groups."""

from collections.abc import Mapping, Sequence

import numpy as np

from fairsql._features.binned import BinnedRows
from fairsql._model.arrays import labelled
from fairsql._model.notes import Note, warning
from fairsql._model.rule import POINTS_PER_NAT, Points
from fairsql._scorecards import monotone, naive_bayes
from fairsql._scorecards.loss import LogisticLoss
from fairsql._scorecards.odds import platt_scaling
from fairsql._scorecards.penalty import can_choose, choose_penalty
from fairsql._scorecards.scorecard import Scorecard, ScorecardOptions, card_of
from fairsql._scorecards.solver import Lbfgs

MAX_PASSES = 60


def fit_points(binned: BinnedRows, pooled: Sequence[int], options: ScorecardOptions) -> Scorecard:
    """Return a card for each group. One that is pooled, or has only one label, keeps its naive Bayes points."""
    cards = naive_bayes.per_group(binned, pooled, options).cards
    directions = monotone.directions(binned, options.monotone)
    ordered_pairs = list(monotone.ordered_pairs(binned, directions))
    solvers = _solvers_from_naive_bayes(binned, cards, pooled, ordered_pairs)

    loss = LogisticLoss(binned)
    passes = _minimise(loss, solvers, len(cards), first_pass=0)
    if solvers and loss.has_full_hessian and can_choose(binned) and passes < MAX_PASSES:
        solvers = _solvers_with_chosen_penalty(binned, loss, solvers, ordered_pairs)
        passes = _minimise(loss, solvers, len(cards), first_pass=passes + 1)

    for group, solver in solvers.items():
        # Rounding can leave two neighbouring bins one point out of order.
        cards[group] = monotone.make_monotone(card_of(solver.best, binned), binned, directions, group)
    converged = all(solver.done for solver in solvers.values())
    return Scorecard(cards, pooled, notes=(_convergence(passes, converged=converged),))


def _minimise(loss: LogisticLoss, solvers: Mapping[int, Lbfgs], groups: int, first_pass: int) -> int:
    """Run the solvers until all are done or the passes run out, and return the number of passes made in all."""
    passes = first_pass
    while (unfinished := [group for group, solver in solvers.items() if not solver.done]) and passes < MAX_PASSES:
        trials = np.zeros((groups, loss.width))
        trials[unfinished] = [solvers[group].trial for group in unfinished]
        # Curvature costs more than the gradient, so it is measured now and then, and L-BFGS updates it in between.
        with_curvature = passes == 0 or (passes - first_pass) % 6 == 2
        for group, measured in zip(unfinished, loss.at(trials, unfinished, with_curvature), strict=True):
            solvers[group].observe(measured)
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
