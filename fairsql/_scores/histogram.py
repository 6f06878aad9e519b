"""Rows counted by their score (`Histogram`), and by their decision (`Tally`)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fairsql._model.arrays import NO, UNKNOWN, YES, Floats, Ints, labelled
from fairsql._model.rule import Cut

POINTS_PER_BAND = 125  # a band starts at the cutoff, so that no band has rows on both sides of it


@dataclass(frozen=True, eq=False)
class Histogram:
    """The weight of the rows at each score, by label. Several groups are a list with one histogram for each."""

    scores: Floats  # distinct, from the highest down
    weights: NDArray[Any]  # by score and label
    selected: NDArray[Any] | None = None  # how much of `weights` is selected, once the rows have been decided
    highest_score: float | None = None  # set where `scores` holds only the lowest score of each bucket
    knocked_out: NDArray[Any] | int = 0  # by label, the weight that no cutoff selects; it is not in `weights`

    @staticmethod
    def of(scores: Floats, weights: NDArray[Any], selected: NDArray[Any] | None = None) -> "Histogram":
        """Return the histogram of scores that may repeat and come in any order. Scores with no weight are dropped."""
        present = weights.any(axis=1)
        distinct, index = np.unique(scores[present], return_inverse=True)

        def by_distinct_score(by_label: NDArray[Any]) -> NDArray[Any]:
            sums = np.zeros((by_label.shape[1], len(distinct)), dtype=by_label.dtype)
            for label_sums, label_weights in zip(sums, by_label.T, strict=True):
                np.add.at(label_sums, index, label_weights[present])
            return sums.T[::-1]

        selected = None if selected is None else by_distinct_score(selected)
        return Histogram(distinct[::-1], by_distinct_score(weights), selected)

    @staticmethod
    def merged(histograms: Sequence["Histogram"]) -> "Histogram":
        """Return one histogram of all their rows."""
        scores = np.concatenate([histogram.scores for histogram in histograms])
        weights = np.concatenate([histogram.weights for histogram in histograms])
        selected = [histogram.selected for histogram in histograms if histogram.selected is not None]
        merged = Histogram.of(scores, weights, np.concatenate(selected) if len(selected) == len(histograms) else None)
        return replace(merged, knocked_out=sum(histogram.knocked_out for histogram in histograms))

    @property
    def weight_by_label(self) -> NDArray[Any]:
        """The weight that a rate is taken over, which includes the knocked-out rows."""
        return np.asarray(self.weights.sum(axis=0) + self.knocked_out)

    @property
    def weight_by_score(self) -> NDArray[Any]:
        return np.asarray(self.weights.sum(axis=1))

    def at_least(self, cutoff: float) -> Ints:
        """Return the weight, by label, of the scores that reach the cutoff."""
        return np.asarray(self.weights[self.scores >= cutoff].sum(axis=0))

    def emptied(self) -> "Histogram":
        """Return a histogram of the same kind with no rows."""
        return Histogram(self.scores[:0], self.weights[:0], None if self.selected is None else self.selected[:0])

    def shifted(self, points: float) -> "Histogram":
        return replace(self, scores=self.scores + points)

    def at_band_floors(self, cutoff: float) -> "Histogram":
        """Return the histogram with each row moved down to the lowest score of its band."""
        return replace(Histogram.of(self._band_floors(cutoff), self.weights), knocked_out=self.knocked_out)

    def with_refused_at_bottom(self, by_label: NDArray[Any] | int) -> "Histogram":
        """Return the decided rows with this knocked-out weight below every score, which is how it ranks."""
        if not np.any(by_label):
            return self
        refused = np.atleast_2d(by_label)
        return Histogram.merged([self, Histogram(np.array([-np.inf]), refused, np.zeros_like(refused))])

    def labelled_at_band_means(self, cutoff: float) -> "Histogram":
        """Return the histogram of the labelled rows, each moved to their mean score in its band."""
        has_label = labelled(self.weights).any(axis=1)
        weights = labelled(self.weights)[has_label]
        _, band = np.unique(self._band_floors(cutoff)[has_label], return_inverse=True)
        weight_by_score = weights.sum(axis=1)
        means = np.bincount(band, self.scores[has_label] * weight_by_score) / np.bincount(band, weight_by_score)
        return Histogram.of(means[band], weights)

    def _band_floors(self, cutoff: float) -> Floats:
        return np.asarray(cutoff + (self.scores - cutoff) // POINTS_PER_BAND * POINTS_PER_BAND)


@dataclass(frozen=True)
class RateMetric:
    """A rate that can be compared between groups: the share selected among the rows with certain labels."""

    name: str
    labels: tuple[int, ...]
    label: str = ""  # the word for those labels in messages

    def of(self, by_label: NDArray[Any]) -> NDArray[Any]:
        """Sum weights, whose last axis is the label, over the labels that this rate covers."""
        return np.asarray(by_label[..., list(self.labels)].sum(axis=-1))


SELECTION_RATE = RateMetric("selection rate", (NO, YES, UNKNOWN))


@dataclass(frozen=True)
class Tally:
    """The weight that is refused and selected, each by group and label. Rows with no score are not in it."""

    refused: Ints
    selected: Ints
    held_out: "Tally | None" = None  # in cross-validation, the same for the rows outside the training folds

    @staticmethod
    def of(histograms: Sequence[Histogram], cutoffs: Sequence[Cut], held_out: "Tally | None" = None) -> "Tally":
        """Apply each group's cutoff to its histogram. All rows on a cutoff are selected."""
        totals = np.array([histogram.weight_by_label for histogram in histograms])
        pairs = zip(histograms, cutoffs, strict=True)
        selected = np.array([histogram.at_least(cutoff.cutoff) for histogram, cutoff in pairs])
        return Tally(totals - selected, selected, held_out)

    @property
    def totals(self) -> Ints:
        return self.refused + self.selected

    @property
    def rate(self) -> Fraction:
        """The selection rate of all rows together."""
        return Fraction(int(self.selected.sum()), int(self.totals.sum()))

    @property
    def accuracy(self) -> float:
        return self.cost_weighted_accuracy(1)

    def cost_weighted_accuracy(self, cost: float) -> float:
        """Return the accuracy over the labelled rows, with each unfavorable one counted `cost` times."""
        correct = self.selected[:, YES].sum() + cost * self.refused[:, NO].sum()
        return float(correct / (self.totals[:, YES].sum() + cost * self.totals[:, NO].sum()))

    def rates(self, metric: RateMetric) -> dict[int, float]:
        """Return each group's rate. A group with no row that the metric covers is left out."""
        pairs = zip(metric.of(self.selected), metric.of(self.totals), strict=True)
        return {group: float(selected / total) for group, (selected, total) in enumerate(pairs) if total}

    def gap(self, metric: RateMetric) -> float:
        """Return the highest group's rate less the lowest."""
        rates = self.rates(metric).values()
        return max(rates, default=0) - min(rates, default=0)

    def ratio(self) -> float | None:
        """Return the lowest selection rate over the highest, or None if nobody is selected."""
        rates = self.rates(SELECTION_RATE).values()
        return min(rates) / max(rates) if any(rates) else None

    def merged(self, membership: Floats) -> "Tally":
        """Sum the groups into new ones. `membership` is 1 where an old group (row) is in a new one (column)."""
        new_by_old = membership.T.astype(np.int64)
        return Tally(new_by_old @ self.refused, new_by_old @ self.selected)

    def among(self, groups: Sequence[int]) -> "Tally":
        """Return the tally of these groups alone, in this order."""
        return Tally(self.refused[list(groups)], self.selected[list(groups)])


def margins_by_group(
    histograms: Sequence[Histogram], cutoffs: Sequence[Cut], tally: Tally, unit: int, scale: int
) -> list[Histogram]:
    """Return each group's decided rows, counted by `fair_margin` and weighted in rows.

    `tally` says how many of the rows on a cutoff were selected. `scale` is the score that makes a margin of 1.
    """
    margins = []
    for histogram, cutoff, selected_in_all in zip(histograms, cutoffs, tally.selected, strict=True):
        margin = (histogram.scores - cutoff.cutoff) / scale
        selected = histogram.weights * (histogram.scores > cutoff.cutoff)[:, None]
        selected[histogram.scores == cutoff.cutoff] = selected_in_all - selected.sum(axis=0)
        scored = Histogram.of(margin, histogram.weights / unit, selected / unit)
        margins.append(scored.with_refused_at_bottom(np.divide(histogram.knocked_out, unit)))
    return margins
