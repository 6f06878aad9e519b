"""Put a learned card on a lender's scale, with whole points in every bin."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from fairsql._features.binned import BinnedRows
from fairsql._model.arrays import row_totals
from fairsql._model.errors import FairSQLError
from fairsql._model.options import require_number
from fairsql._model.rule import MOST_POINTS, POINTS_PER_NAT, STEPS_PER_POINT, Points
from fairsql._scorecards.odds import platt_scaling
from fairsql._scores.histogram import Histogram

Scale = Sequence[float]

_LARGEST_SCALE = 1e9


def check_scale(name: str, scale: Any) -> None:
    if scale is None:
        return
    wanted = "a score, the odds at that score and the points for each doubling, as in scale=(600, 50, 20)"
    if not isinstance(scale, tuple | list) or len(scale) != 3 or None in scale:
        raise FairSQLError(f"scale= takes {wanted}, not {scale!r}.")
    score, odds, doubling = scale
    require_number(name, score, "within a billion of 0 for the score", lambda x: abs(x) <= _LARGEST_SCALE)
    require_number(name, odds, "above 0 for the odds", lambda x: x > 0)
    require_number(name, doubling, "above 0, up to a billion, for the doubling", lambda x: 0 < x <= _LARGEST_SCALE)


def score_line(scale: Scale) -> tuple[float, float]:
    """Return the scaled score at even odds, and its rise for each unit of log-odds."""
    score, odds, doubling = map(float, scale)
    rise = doubling / math.log(2)
    return score - rise * math.log(odds), rise


def on_scale(binned: BinnedRows, card: Points, scale: Scale) -> Points:
    """Return a single learned card in whole points, whose total is the score on the scale.

    The odds are those of a logistic fit of the label on the card's total, which takes one pass. Each bin is rounded by
    itself. The constant is then shared among the features so that the mean score is right to half a point.
    """
    slope, intercept = platt_scaling(Histogram.merged(binned.scores([card]).histograms()), binned.rows.unit)
    if slope <= 0:
        raise FairSQLError("scale= needs favorable labels to get more common as points rise, and here they do not.")
    at_even_odds, rise = score_line(scale)
    rounded = []
    constant = at_even_odds + rise * intercept
    for points, counts in zip(card, binned.counts, strict=True):
        exact = np.array(points) * (rise * slope / POINTS_PER_NAT)
        rounded.append(tuple(round(value) * STEPS_PER_POINT for value in exact.tolist()))
        constant += float(np.average(exact - np.rint(exact), weights=row_totals(counts)))
    scaled = with_constant(tuple(rounded), round(constant), STEPS_PER_POINT)
    if 2 * sum(max(map(abs, points)) for points in scaled) > MOST_POINTS:
        raise FairSQLError(f"scale={tuple(scale)} gives totals of over a million points. Use a smaller scale.")
    if all(len(set(points)) == 1 for points in scaled):
        raise FairSQLError(f"scale={tuple(scale)} rounds all bins to the same points. Give more for each doubling.")
    return scaled


def with_constant(card: Points, constant: int, step: int) -> Points:
    """Add a number of steps to every total, shared as evenly as whole steps allow among the features."""
    each, extra = divmod(constant, len(card))
    return tuple(
        tuple(points + step * (each + (feature < extra)) for points in by_bin) for feature, by_bin in enumerate(card)
    )
