"""Fit each group's points by logistic regression, with one aggregate query per step for all groups."""

from collections.abc import Sequence

import numpy as np

from fairsql._features.binned import BinnedRows
from fairsql._model.arrays import labelled
from fairsql._model.notes import Note, warning
from fairsql._model.rule import POINTS_PER_NAT, Points
from fairsql._scorecards import monotone, naive_bayes
from fairsql._scorecards.loss import LogisticLoss
from fairsql._scorecards.odds import platt_scaling
from fairsql._scorecards.scorecard import Scorecard, ScorecardOptions, card_of
from fairsql._scorecards.solver import Lbfgs

MAX_PASSES = 60


def fit_points(binned: BinnedRows, pooled: Sequence[int], options: ScorecardOptions) -> Scorecard:
    """Return a card for each group. One that is pooled, or has only one label, keeps its naive Bayes points."""
    cards = naive_bayes.per_group(binned, pooled, options).cards
    directions = monotone.directions(binned, options.monotone)
    solvers = _solvers_from_naive_bayes(binned, cards, pooled, list(monotone.ordered_pairs(binned, directions)))

    loss = LogisticLoss(binned)
    passes = 0
    while (unfinished := [group for group, solver in solvers.items() if not solver.done]) and passes < MAX_PASSES:
        trials = np.zeros((len(cards), loss.width))
        trials[unfinished] = [solvers[group].trial for group in unfinished]
        # Curvature costs more than the gradient, so it is measured now and then, and L-BFGS updates it in between.
        with_curvature = passes == 0 or passes % 6 == 2
        for group, measured in zip(unfinished, loss.at(trials, unfinished, with_curvature), strict=True):
            solvers[group].observe(measured)
        passes += 1

    for group, solver in solvers.items():
        # Rounding can leave two neighbouring bins one point out of order.
        cards[group] = monotone.make_monotone(card_of(solver.best, binned), binned, directions, group)
    return Scorecard(cards, pooled, notes=(_convergence(passes, converged=not unfinished),))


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
