"""The order of a feature's bins, which a blind card keeps where the starting card and the labels agree on it.

A pair is two bins of one feature, numbered through all features. The second must have at least the first's points.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fairsql._features.binned import BinnedRows
from fairsql._model.arrays import GROUP_AXIS, YES, Floats, Ints, labelled, row_totals
from fairsql._model.notes import Note, warning
from fairsql._model.rule import Points

Pair = tuple[int, int]

_STANDARD_ERRORS = 2  # between two bins' favorable rates, for the labels to put one clearly above the other
_FEWEST_LABELS = 30  # in a bin, for them to have a say in the order of a given card
# These are differences between two bins' starting points, in standard deviations of the score.
CLEAR_LEAD = 0.01  # for the card to put one clearly above the other
WIDE_LEAD = 1.0  # pairs this far apart are the last whose order is given up


@dataclass(frozen=True)
class BinOrder:
    """The bins that the starting card and the labels clearly put one above another."""

    binned: BinnedRows
    start: Points
    is_given: bool = False  # then the card alone decides where the labels say too little, as for bins always refused

    def pairs(self, lead: float, card: Points) -> list[Pair]:
        """Return the clear pairs that start at least `lead` apart, and that the card has not reversed already.

        Those that follow from two others are left out.
        """
        pairs: list[Pair] = []
        first_bin = 0
        for is_clear, points in zip(self._clear_orders(lead), card, strict=True):
            is_below = is_clear & np.less_equal.outer(points, points)
            steps = is_below.astype(float)
            has_bin_between = steps @ steps > 0
            pairs += [(low, high) for low, high in (first_bin + np.argwhere(is_below & ~has_bin_between)).tolist()]
            first_bin += len(is_below)
        return pairs

    def reversal_warning(self, card: Points, why: str) -> list[Note]:
        """Return a warning that names every clear pair which the card has the wrong way round, if any."""
        reversals = []
        for bins, points, is_below in zip(self.binned.features, card, self._clear_orders(CLEAR_LEAD), strict=True):
            labels = bins.labels()
            is_reversed = is_below & np.greater.outer(points, points)
            for worse in np.flatnonzero(is_reversed.any(axis=1)):
                better = ", ".join(repr(labels[index]) for index in np.flatnonzero(is_reversed[worse]))
                reversals.append(f"{bins.column.name} {labels[worse]!r} above {better}")
        if not reversals:
            return []
        text = (
            f"Balancing has turned some bins the wrong way round, because {why}. To prevent that, ask for less with "
            "min_impact_ratio= or tolerance=, or hold a numeric feature's order with monotone=. These now have more "
            f"points than bins that are clearly better: {'; '.join(reversals)}."
        )
        return [warning("turned", text)]

    def _clear_orders(self, lead: float) -> Iterator[NDArray[np.bool_]]:
        """Yield a matrix for each feature, which is true where the row's bin is clearly below the column's."""
        least_lead = lead * score_deviation(self.binned, self.start)
        for points, counts in zip(self.start, self.binned.counts, strict=True):
            by_bin_and_label = labelled(counts).sum(axis=GROUP_AXIS) / self.binned.rows.unit
            labels_agree = _has_lower_rate(by_bin_and_label)
            if self.is_given:
                lacks_labels = by_bin_and_label.sum(axis=1) < _FEWEST_LABELS
                labels_agree |= np.logical_or.outer(lacks_labels, lacks_labels)
            yield labels_agree & (np.subtract.outer(points, points) < -least_lead)


def in_order(points: Ints, pairs: Sequence[Pair]) -> Ints:
    """Return the points with every pair in order. It is for mending what rounding has undone."""
    lower, higher = np.array(pairs, dtype=np.int64).reshape(-1, 2).T
    points = points.copy()
    while (points[higher] < points[lower]).any():
        np.maximum.at(points, higher, points[lower])
    return points


def _has_lower_rate(by_bin_and_label: Floats) -> NDArray[np.bool_]:
    """Compare the favorable rates of every two bins by a two-proportion z-test."""
    rows = np.maximum(by_bin_and_label.sum(axis=1), 1e-9)
    favorable = by_bin_and_label[:, YES]
    common_rate = np.add.outer(favorable, favorable) / np.add.outer(rows, rows)
    standard_error = np.sqrt(common_rate * np.maximum(1 - common_rate, 0) * np.add.outer(1 / rows, 1 / rows))
    return np.asarray(np.subtract.outer(favorable / rows, favorable / rows) < -_STANDARD_ERRORS * standard_error)


def score_deviation(binned: BinnedRows, card: Points) -> float:
    """Return the standard deviation that the score would have if the features were independent. It takes no pass."""
    variance = 0.0
    for points, counts in zip(card, binned.counts, strict=True):
        rows = row_totals(counts)
        from_mean = np.array(points) - np.average(points, weights=rows)
        variance += float(np.average(from_mean**2, weights=rows))
    return math.sqrt(variance)
