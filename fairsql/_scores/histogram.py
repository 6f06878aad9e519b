"""Rows counted by their score, and by their decision."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, fields
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fairsql._model.arrays import NO, UNKNOWN, YES, Floats, Ints
from fairsql._model.rule import Cut

POINTS_PER_BAND = 125  # counted from the cutoff


@dataclass(frozen=True)
class Histogram:
    """One group's scores, from the highest down, with the weight of each by label."""

    scores: Floats
    weights: Ints  # by score and label
    top: float | None = None  # the highest score, where `scores` holds only the lowest of each bucket

    def at_least(self, cutoff: float) -> Ints:
        """The weight, by label, that a cutoff selects."""
        return np.asarray(self.weights[self.scores >= cutoff].sum(axis=0))

    @staticmethod
    def of(scores: Floats, weights: Ints, top: float | None = None) -> "Histogram":
        """From scores in any order, with repeats."""
        present = weights.any(axis=1)
        distinct, index = np.unique(scores[present], return_inverse=True)
        summed = np.zeros((weights.shape[1], len(distinct)), dtype=np.int64)
        for total, own in zip(summed, weights.T, strict=True):
            np.add.at(total, index, own[present])
        return Histogram(distinct[::-1], summed.T[::-1], top)

    @staticmethod
    def merged(parts: "list[Histogram]") -> "Histogram":
        return Histogram.of(
            np.concatenate([part.scores for part in parts]), np.concatenate([part.weights for part in parts])
        )


@dataclass(frozen=True)
class RateMetric:
    """The share that is selected among the rows with some labels. A group's share is its level."""

    name: str
    labels: tuple[int, ...]
    label: str = ""  # in a word

    def of(self, by_label: NDArray[Any]) -> NDArray[Any]:
        """Weights with the label as their last axis, summed over these labels."""
        return np.asarray(by_label[..., list(self.labels)].sum(axis=-1))


SELECTION_RATE = RateMetric("selection rate", (NO, YES, UNKNOWN))


@dataclass(frozen=True)
class Tally:
    """Weights by group and label. Rows with no score are not in it."""

    refused: Ints
    selected: Ints
    held_out: "Tally | None" = None

    @property
    def totals(self) -> Ints:
        return self.refused + self.selected

    @property
    def rate(self) -> Fraction:
        return Fraction(int(self.selected.sum()), int(self.totals.sum()))

    @property
    def accuracy(self) -> float:
        return self.merit(1)

    def merit(self, cost: float) -> float:
        """The accuracy over the labelled rows, with each unfavorable one counted `cost` times."""
        right = self.selected[:, YES].sum() + cost * self.refused[:, NO].sum()
        return float(right / (self.totals[:, YES].sum() + cost * self.totals[:, NO].sum()))

    def ratio(self) -> float | None:
        """The lowest selection rate over the highest."""
        rates = self.levels(SELECTION_RATE).values()
        return min(rates) / max(rates) if any(rates) else None

    def merged(self, membership: Floats) -> "Tally":
        """Groups summed into others, by a matrix from the old to the new."""
        merge = membership.T.astype(np.int64)
        return Tally(merge @ self.refused, merge @ self.selected)

    def among(self, groups: list[int]) -> "Tally":
        return Tally(self.refused[groups], self.selected[groups])

    def levels(self, measure: RateMetric) -> dict[int, float]:
        """By group, for those that have any such rows."""
        pairs = enumerate(zip(measure.of(self.selected), measure.of(self.totals), strict=True))
        return {group: float(part / whole) for group, (part, whole) in pairs if whole}

    def gap(self, measure: RateMetric) -> float:
        levels = self.levels(measure).values()
        return max(levels, default=0) - min(levels, default=0)


@dataclass(frozen=True, eq=False)
class Margins:
    """Parallel arrays, in no order and with repeats. Rows with no decision are not in them."""

    group: Ints
    margin: Floats  # as `fair_margin`
    decision: Ints  # NO or YES
    label: Ints  # NO, YES or UNKNOWN
    weight: Floats  # in rows

    @staticmethod
    def of(histograms: Sequence[Histogram], cuts: Sequence[Cut], tally: Tally, unit: int, scale: int) -> "Margins":
        """`tally` says how the rows on a cutoff were split, and `scale` is the score that makes a margin of 1."""
        parts = []
        for group, (own, cut) in enumerate(zip(histograms, cuts, strict=True)):
            selected = own.weights * (own.scores > cut.cutoff)[:, None]
            selected[own.scores == cut.cutoff] = tally.selected[group] - selected.sum(axis=0)
            counts = np.stack([own.weights - selected, selected])
            decision, score, label = np.nonzero(counts)
            margin, weight = (own.scores[score] - cut.cutoff) / scale, counts[decision, score, label] / unit
            parts.append(Margins(np.full(len(score), group), margin, decision, label, weight))
        return Margins.joined(parts)

    def where(self, kept: np.ndarray) -> "Margins":
        return Margins(*(getattr(self, own.name)[kept] for own in fields(Margins)))

    @staticmethod
    def joined(parts: "list[Margins]") -> "Margins":
        return Margins(*(np.concatenate([getattr(part, own.name) for part in parts]) for own in fields(Margins)))


@dataclass(frozen=True, eq=False)
class Bands:
    """Parallel arrays, in no order and with repeats."""

    group: Ints
    band: Ints
    label: Ints
    weight: Ints
    points: np.ndarray  # of all that weight, as Python's integers, so that no sum depends on the order

    @staticmethod
    def of(histograms: Sequence[Histogram], cuts: Sequence[Cut]) -> "Bands":
        parts = []
        for group, (own, cut) in enumerate(zip(histograms, cuts, strict=True)):
            place, label = np.nonzero(own.weights)
            scores, weight = own.scores[place].astype(np.int64), own.weights[place, label]
            band = (scores - int(cut.cutoff)) // POINTS_PER_BAND
            parts.append((np.full(len(place), group), band, label, weight, scores.astype(object) * weight))
        return Bands(*map(np.concatenate, zip(*parts, strict=True)))

    def where(self, kept: np.ndarray) -> "Bands":
        return Bands(*(getattr(self, own.name)[kept] for own in fields(Bands)))

    def at_lowest(self, cuts: Sequence[Cut]) -> list[Histogram]:
        """Each group's rows, at the lowest score of their band."""
        owns = [self.where(self.group == group) for group in range(len(cuts))]
        return [own._histogram(cut.cutoff + own.band * POINTS_PER_BAND) for own, cut in zip(owns, cuts, strict=True)]

    def labelled_at_mean(self, group: int) -> Histogram:
        own = self.where((self.group == group) & (self.label != UNKNOWN))
        points, weights = Counter[int](), Counter[int]()
        for band, weight, total in zip(own.band.tolist(), own.weight.tolist(), own.points, strict=True):
            points[band] += int(total)
            weights[band] += weight
        return own._histogram(np.array([points[band] / weights[band] for band in own.band.tolist()]))

    def _histogram(self, scores: Floats) -> Histogram:
        return Histogram.of(scores, np.eye(UNKNOWN + 1, dtype=np.int64)[self.label] * self.weight[:, None])
