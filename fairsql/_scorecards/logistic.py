"""Fit each group's points by logistic regression, with one aggregate query per step for all groups."""

from collections.abc import Sequence

import numpy as np

from fairsql._features.binned import BinnedRows
from fairsql._model.arrays import labelled
from fairsql._model.notes import Note, warning
from fairsql._model.rule import POINTS_PER_NAT
from fairsql._scorecards import monotone, naive_bayes
from fairsql._scorecards.loss import LogisticLoss
from fairsql._scorecards.odds import platt_scaling
from fairsql._scorecards.scorecard import Scorecard, ScorecardOptions, card_of
from fairsql._scorecards.solver import Lbfgs

MAX_PASSES = 60


def fit_points(binned: BinnedRows, pooled: Sequence[int], options: ScorecardOptions) -> Scorecard:
    """Groups that are pooled, or have only one label, keep their naive Bayes points."""
    rows, cards = binned.rows, naive_bayes.per_group(binned, pooled, options).cards
    groups = [g for g, totals in enumerate(labelled(rows.totals)) if totals.all() and g not in pooled]
    histograms = binned.scores(cards).histograms()
    signs, descents = monotone.directions(binned, options.monotone), {}
    pairs = list(monotone.ordered_pairs(binned, signs))
    for group in groups:
        slope, intercept = platt_scaling(histograms[group], rows.unit)
        start = np.append(
            (max(slope, 0) if pairs else slope) * np.concatenate(cards[group]) / POINTS_PER_NAT, intercept
        )
        descents[group] = Lbfgs(start, labelled(rows.totals)[group].sum() / rows.unit, len(binned.features), pairs)

    sums, passes = LogisticLoss(binned), 0
    while (active := [g for g in groups if not descents[g].done]) and passes < MAX_PASSES:
        trials = np.zeros((len(cards), sums.width))
        trials[active] = [descents[group].trial for group in active]
        # Curvature costs more than the gradient, and L-BFGS carries it forward in between.
        found = sums.at(trials, active, with_curvature=passes == 0 or passes % 6 == 2)
        for group, measured in zip(active, found, strict=True):
            descents[group].observe(measured)
        passes += 1
    for group, descent in descents.items():
        # Rounding can leave a step a point the wrong way.
        cards[group] = monotone.make_monotone(card_of(descent.best, binned), binned, signs, group)
    return Scorecard(cards, pooled, notes=(_convergence(passes, converged=not active),))


def _convergence(passes: int, *, converged: bool) -> Note:
    if converged:
        return Note("regression", f"The regression converged in {passes} passes.")
    return warning(
        "regression",
        f"The regression has not converged after {passes} passes, which can cost accuracy but not "
        "parity. Exclude features that nearly repeat each other.",
    )
