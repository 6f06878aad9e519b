"""From points to the odds of the favorable label, by a logistic fit of one on the other."""

from collections.abc import Sequence

import numpy as np

from fairsql._model.arrays import YES, labelled
from fairsql._model.fitted import Odds
from fairsql._model.rule import POINTS_PER_NAT, Rule
from fairsql._scores.histogram import Histogram

_FEWEST_OF_A_LABEL = 10


def odds_by_card(rule: Rule, bands: Sequence[Histogram], unit: int) -> tuple[Odds, ...]:
    """`bands` are by group, without the cards' offsets. A group with too little to go on takes the odds of all."""
    scores = [Histogram(own.scores + rule.card_of(g).offset, own.weights) for g, own in enumerate(bands)]
    everyone = Odds(*platt_scaling(Histogram.merged(scores), unit))
    if rule.blind:
        return (everyone,)
    enough = [labelled(own.weights).sum(axis=0).min() >= _FEWEST_OF_A_LABEL * unit for own in scores]
    return tuple(
        Odds(*platt_scaling(own, unit)) if sure else everyone for own, sure in zip(scores, enough, strict=True)
    )


def platt_scaling(histogram: Histogram, unit: int) -> tuple[float, float]:
    """The slope and intercept that best turn naive Bayes points, which are overconfident, into log-odds."""
    x = np.stack([histogram.scores / POINTS_PER_NAT, np.ones(len(histogram.scores))], axis=1)
    rows, favorable = labelled(histogram.weights).sum(axis=1) / unit, histogram.weights[:, YES] / unit
    ridge = np.diag([1.0 + float(np.average(x[:, 0] ** 2, weights=rows)), 1e-6])
    fit = np.array([0.0, np.log(favorable.sum() / (rows - favorable).sum())])
    for _ in range(12):
        p = np.exp(-np.logaddexp(0, -x @ fit))
        step = np.linalg.solve((x.T * (rows * p * (1 - p))) @ x + ridge, x.T @ (favorable - rows * p) - ridge @ fit)
        fit += step / max(1.0, float(np.abs(step).max()))
    return round(float(fit[0]), 4), round(float(fit[1]), 4)
