"""The penalty of the logistic regression, and how a small table chooses its own.

The parameters are one coefficient per bin, in nats, and last the intercept. The penalty is half a weighted sum of the
squared coefficients (the ridge) and of the squared steps between neighbouring bins (the smoothing). A chosen penalty
measures both from a multiple of the bins' weights of evidence, not from 0.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from fairsql._features.binned import BinnedRows
from fairsql._features.binning import SMALL_TABLE_ROWS
from fairsql._model.arrays import NO, YES, Floats, Ints, labelled

MOST_ROWS = SMALL_TABLE_ROWS
_MOST_WORK = 1e9  # groups times the cube of the parameters, which is what each round takes
_ROUNDS = 12
# Every feature's strengths are drawn towards these, with the weight of `_PRIOR_BINS` well-measured bins.
_USUAL_RIDGE = 5.0
_USUAL_SMOOTHING = 20.0
_PRIOR_BINS = 2.0
_EVIDENCE_PRIOR_ROWS = 10  # at the overall favorable rate, which are added to each bin for its weight of evidence
_STRENGTH = 3  # the labels are fitted twice, for the weights of evidence and the card, so both are held back more
_TINY = 1e-9  # stands in for the intercept's penalty of 0, so that the matrix has an inverse


@dataclass(frozen=True)
class Penalty:
    """The strengths of the ridge and of the smoothing."""

    ridge: Floats  # by parameter
    smoothing: Floats | None = None  # a matrix over the parameters

    @staticmethod
    def plain(parameters: int) -> "Penalty":
        """Return a ridge of 1 on every bin, which is scikit-learn's `C=1`."""
        return Penalty(np.append(np.ones(parameters - 1), 0.0))

    @property
    def hessian(self) -> Floats:
        return np.diag(self.ridge) if self.smoothing is None else np.diag(self.ridge) + self.smoothing

    def times(self, factor: float) -> "Penalty":
        return Penalty(factor * self.ridge, None if self.smoothing is None else factor * self.smoothing)

    def gradient(self, parameters: Floats) -> Floats:
        return self.ridge * parameters if self.smoothing is None else self.hessian @ parameters


def can_choose(binned: BinnedRows) -> bool:
    """Return whether the table is small enough for choosing the penalty to be worth its cost."""
    parameters = sum(bins.size for bins in binned.features) + 1
    rows = labelled(binned.rows.totals).sum() / binned.rows.unit
    return bool(rows <= MOST_ROWS and binned.rows.groups * parameters**3 <= _MOST_WORK)


def choose_penalty(binned: BinnedRows, group: int, at: Floats, gradient: Floats, hessian: Floats) -> Penalty:
    """Return the penalty under which the labels are most likely, from the loss's derivatives `at` a fitted card.

    Each feature gets its own smoothing for its ordered bins, and its own ridge for the others. So a noisy trend is
    smoothed, while a feature with real spikes keeps them. The updates are Fellner and Schall's, on the quadratic
    model of the loss, and read no rows.
    """
    features = len(binned.features)
    feature_of_bin = np.repeat(np.arange(features), [bins.size for bins in binned.features])
    lower, higher = _neighbours(binned).T
    steps = np.eye(len(at))[higher] - np.eye(len(at))[lower]
    unordered = np.setdiff1d(np.arange(len(at) - 1), [*lower, *higher])
    singles = np.eye(len(at))[unordered]

    def penalty_of(ridge_by_feature: Floats, smoothing_by_feature: Floats) -> Penalty:
        ridge = Penalty.plain(len(at)).ridge
        ridge[unordered] = ridge_by_feature[feature_of_bin[unordered]]
        return Penalty(ridge, (steps.T * smoothing_by_feature[feature_of_bin[lower]]) @ steps)

    ridge = np.full(features, _USUAL_RIDGE)
    smoothing = np.full(features, _USUAL_SMOOTHING)
    for _ in range(_ROUNDS):
        prior = penalty_of(ridge, smoothing).hessian + _TINY * np.eye(len(at))
        covariance = np.linalg.inv(hessian + prior)
        fit = _QuadraticFit(covariance @ (hessian @ at - gradient), np.linalg.inv(prior) - covariance)
        ridge = np.maximum(fit.updated(ridge, singles, feature_of_bin[unordered], _USUAL_RIDGE), 1)
        smoothing = fit.updated(smoothing, steps, feature_of_bin[lower], _USUAL_SMOOTHING)
    # Rounded, so that every machine goes on with the same penalty.
    chosen = penalty_of(ridge.round(1), smoothing.round(2)).times(_STRENGTH)
    return _towards_evidence(chosen, _smoothed_evidence(binned, group, chosen))


def _smoothed_evidence(binned: BinnedRows, group: int, penalty: Penalty) -> Floats:
    """Return each bin's weight of evidence in the group, with its noise smoothed by the penalty, and then a 0."""
    by_label = labelled(np.concatenate(binned.counts))[:, group] / binned.rows.unit
    shares = by_label.sum(axis=0) / by_label.sum()
    lift = (by_label + _EVIDENCE_PRIOR_ROWS * shares) / shares
    evidence = np.log(lift[:, YES] / lift[:, NO])
    precision = by_label.sum(axis=1) * shares.prod()
    smoothed = np.linalg.solve(np.diag(precision) + penalty.hessian[:-1, :-1], precision * evidence)
    return np.append(smoothed.round(4), 0.0)


def _towards_evidence(penalty: Penalty, evidence: Floats) -> Penalty:
    """Return the penalty on what remains of the parameters after the best multiple of the weights of evidence.

    It draws the card towards the shape that each feature has by itself, where a penalty from 0 would flatten it.
    The multiple has a ridge of 1, and minimising over it leaves a correction of rank one.
    """
    assert penalty.smoothing is not None
    pull = penalty.gradient(evidence)
    correction = np.outer(pull, pull) / (evidence @ pull + 1)
    return Penalty(penalty.ridge, penalty.smoothing - correction)


@dataclass(frozen=True)
class _QuadraticFit:
    """The optimum of the quadratic model under one penalty."""

    parameters: Floats
    learned_covariance: Floats  # how much the labels have narrowed the parameters' covariance

    def updated(self, strengths: Floats, terms: Floats, feature_of_term: Ints, usual: float) -> Floats:
        """Return each feature's next strength: the degrees of freedom that its terms use, over their sum of squares.

        Each row of `terms` is a combination of the parameters whose square is penalised.
        """
        learned = ((terms @ self.learned_covariance) * terms).sum(axis=1)
        freedom = strengths * np.bincount(feature_of_term, learned, len(strengths))
        squares = np.bincount(feature_of_term, (terms @ self.parameters) ** 2, len(strengths))
        return np.asarray((freedom + _PRIOR_BINS) / (squares + _PRIOR_BINS / usual))


def _neighbours(binned: BinnedRows) -> Ints:
    """Return a row for each two neighbouring bins of an ordered feature, numbered through all features."""
    starts = np.cumsum([0, *(bins.size for bins in binned.features)])
    pairs = [
        (start + lower, start + higher)
        for start, bins in zip(starts, binned.features, strict=False)
        for lower, higher in pairwise(binned.rows.source.rising_bins(bins))
    ]
    return np.array(pairs, dtype=np.int64).reshape(-1, 2)
