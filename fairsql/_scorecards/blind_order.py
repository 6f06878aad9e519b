"""The order of a feature's bins, which a blind card keeps where the starting card and the labels agree on it.

A pair is two bins of one feature, numbered through all features. The second must have at least the first's points.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from fairsql._features.binned import BinnedRows
from fairsql._model.arrays import GROUP_AXIS, YES, Floats, Ints, labelled
from fairsql._model.notes import Note, warning
from fairsql._model.rule import Points

Pair = tuple[int, int]

_STANDARD_ERRORS = 2  # between two bins' favorable rates, for the labels to put one clearly above the other
# These are differences between two bins' starting points, in standard deviations of the score.
CLEAR_LEAD = 0.01  # for the card to put one clearly above the other
WIDE_LEAD = 1.0  # pairs this far apart are the last whose order is given up


def clear_pairs(binned: BinnedRows, start: Points, lead: float) -> list[Pair]:
    """Return the clearly ordered pairs that start at least `lead` apart, without those that follow from two others."""
    pairs: list[Pair] = []
    first_bin = 0
    for is_below in _clear_orders(binned, start, lead):
        steps = is_below.astype(float)
        has_bin_between = steps @ steps > 0
        pairs += map(tuple, (first_bin + np.argwhere(is_below & ~has_bin_between)).tolist())
        first_bin += len(is_below)
    return pairs


def in_order(points: Ints, pairs: Sequence[Pair]) -> Ints:
    """Return the points with every pair in order. It is for mending what rounding has undone."""
    lower, higher = np.array(pairs, dtype=np.int64).reshape(-1, 2).T
    points = points.copy()
    while (points[higher] < points[lower]).any():
        np.maximum.at(points, higher, points[lower])
    return points


def reversal_warning(binned: BinnedRows, start: Points, card: Points, why: str) -> list[Note]:
    """Return a warning that names every clearly ordered pair which the card has the wrong way round, if any."""
    reversals = []
    for bins, points, is_below in zip(binned.features, card, _clear_orders(binned, start, CLEAR_LEAD), strict=True):
        labels = bins.labels()
        is_reversed = is_below & np.greater.outer(points, points)
        for worse in np.flatnonzero(is_reversed.any(axis=1)):
            better = ", ".join(repr(labels[index]) for index in np.flatnonzero(is_reversed[worse]))
            reversals.append(f"{bins.column.name} {labels[worse]!r} above {better}")
    if not reversals:
        return []
    text = (
        f"Balancing has turned some bins the wrong way round, because {why}. To prevent that, ask for less with "
        "min_impact_ratio= or tolerance=, or hold a numeric feature's order with monotone=. These now have more points "
        f"than bins with clearly better outcomes: {'; '.join(reversals)}."
    )
    return [warning("turned", text)]


def _clear_orders(binned: BinnedRows, start: Points, lead: float) -> Iterator[NDArray[np.bool_]]:
    """Yield a matrix for each feature, which is true where the row's bin is clearly below the column's.

    In a table with no labels, the starting card alone decides.
    """
    least_lead = lead * float(np.linalg.norm(feature_deviations(binned, start)))
    has_labels = labelled(binned.rows.totals).any()
    for points, counts in zip(start, binned.counts, strict=True):
        is_below = np.subtract.outer(points, points) < -least_lead
        if has_labels:
            is_below &= _has_lower_rate(labelled(counts).sum(axis=GROUP_AXIS) / binned.rows.unit)
        yield is_below


def _has_lower_rate(by_bin_and_label: Floats) -> NDArray[np.bool_]:
    """Compare the favorable rates of every two bins by a two-proportion z-test."""
    rows = np.maximum(by_bin_and_label.sum(axis=1), 1e-9)
    favorable = by_bin_and_label[:, YES]
    common_rate = np.add.outer(favorable, favorable) / np.add.outer(rows, rows)
    standard_error = np.sqrt(common_rate * np.maximum(1 - common_rate, 0) * np.add.outer(1 / rows, 1 / rows))
    return np.asarray(np.subtract.outer(favorable / rows, favorable / rows) < -_STANDARD_ERRORS * standard_error)


def feature_deviations(binned: BinnedRows, card: Points) -> Floats:
    """Return the standard deviation of each feature's points over the rows."""
    deviations = []
    for points, counts in zip(card, binned.counts, strict=True):
        rows = counts.reshape(len(counts), -1).sum(axis=1)
        from_mean = np.array(points) - np.average(points, weights=rows)
        deviations.append(np.sqrt(np.average(from_mean**2, weights=rows)))
    return np.array(deviations)
