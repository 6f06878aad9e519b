"""Turn a total of points into the odds of the favorable label, by Platt scaling."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fairsql._model.arrays import NO, YES, labelled
from fairsql._model.errors import listing
from fairsql._model.fitted import Odds
from fairsql._model.notes import Note
from fairsql._model.rule import POINTS_PER_NAT, Rule
from fairsql._scores.histogram import Histogram

_FEWEST_OF_A_LABEL = 10
_NEWTON_STEPS = 12
_DECIMALS = 4  # so that every machine stores the same odds


def odds_by_card(rule: Rule, histograms: Sequence[Histogram], unit: int) -> tuple[Odds, ...]:
    """Return each card's odds, from each group's scores without the cards' offsets.

    A group with few rows of either label takes the odds of all rows together.
    """
    by_group = [histogram.shifted(rule.card_of(group).offset) for group, histogram in enumerate(histograms)]
    fit_odds = _rising_odds if rule.own_unit is None else _odds_in_any_unit
    everyone = fit_odds(Histogram.merged(by_group), unit)
    if rule.blind:
        return (everyone,)

    def has_enough(histogram: Histogram) -> bool:
        return bool(labelled(histogram.weight_by_label).min() >= _FEWEST_OF_A_LABEL * unit)

    return tuple(fit_odds(histogram, unit) if has_enough(histogram) else everyone for histogram in by_group)


def _rising_odds(histogram: Histogram, unit: int) -> Odds:
    """Return the best odds that never fall as points rise. Where the labels fall, that is their overall odds."""
    slope, intercept = platt_scaling(histogram, unit)
    if slope > 0:
        return Odds(slope, intercept)
    by_label = histogram.weight_by_label
    return Odds(0.0, round(math.log(by_label[YES] / by_label[NO]), _DECIMALS))


def _odds_in_any_unit(histogram: Histogram, unit: int) -> Odds:
    """Return `_rising_odds` for points that are not log-odds. They first get about that centre and spread."""
    rows = labelled(histogram.weights).sum(axis=1)
    centre = round(float(np.average(histogram.scores, weights=rows)))
    spread = round(math.sqrt(np.average((histogram.scores - centre) ** 2, weights=rows))) or 1
    odds = _rising_odds(replace(histogram, scores=(histogram.scores - centre) * POINTS_PER_NAT / spread), unit)
    return Odds(odds.slope * POINTS_PER_NAT / spread, odds.intercept - odds.slope * centre / spread)


def flat_odds_notes(rule: Rule, odds: Sequence[Odds]) -> tuple[Note, ...]:
    """Return a note that names the groups whose probability does not depend on their points."""
    flat = [card for card, card_odds in enumerate(odds) if card_odds.slope == 0]
    if not flat:
        return ()
    where = "" if rule.blind else f" in {listing(map(rule.groups.show, flat))}"
    text = (
        f"Favorable labels do not get more common as points rise{where}, so fair_probability and fair_score are the "
        "same for all such rows."
    )
    return (Note("odds", text),)


def platt_scaling(histogram: Histogram, unit: int) -> tuple[float, float]:
    """Return the slope and intercept of a logistic regression of the label on the score, in nats.

    Naive Bayes points are overconfident, so their slope is usually under 1.
    """
    nats = histogram.scores / POINTS_PER_NAT
    design = np.stack([nats, np.ones(len(nats))], axis=1)
    rows = labelled(histogram.weights).sum(axis=1) / unit
    favorable = histogram.weights[:, YES] / unit
    # The penalty keeps the slope finite where the score separates the labels completely.
    penalty = np.diag([1.0 + float(np.average(nats**2, weights=rows)), 1e-6])
    line = np.array([0.0, np.log(favorable.sum() / (rows - favorable).sum())])
    for _ in range(_NEWTON_STEPS):
        probability = np.exp(-np.logaddexp(0, -design @ line))
        hessian = (design.T * (rows * probability * (1 - probability))) @ design + penalty
        gradient = design.T @ (favorable - rows * probability) - penalty @ line
        step = np.linalg.solve(hessian, gradient)
        line += step / max(1.0, float(np.abs(step).max()))
    slope, intercept = line.tolist()
    return round(slope, _DECIMALS), round(intercept, _DECIMALS)
