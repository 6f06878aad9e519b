"""The training rows with each feature's bins and counts, which is all that a scorecard is fitted from."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

from fairsql._counting.rows import Rows
from fairsql._model.arrays import GROUP_AXIS, Ints, row_totals
from fairsql._model.bins import Bins
from fairsql._model.columns import Column
from fairsql._model.rule import OwnUnit, Points
from fairsql._scores.encoding import BinEncoding, stored_encoding
from fairsql._scores.points import PointScores


class BinnedFeature(NamedTuple):
    bins: Bins
    counts: Ints  # by bin, group and label


class GivenPoints(NamedTuple):
    """The points of a given or scaled card, in thousandths."""

    points: Points
    base: int = 0


def mean_points(points: Sequence[int], counts: Ints) -> int:
    """Return the rows' mean points in a feature, rounded up so that a value in no bin is never a reason to refuse."""
    weights = row_totals(counts).tolist() if counts.any() else [1] * len(points)
    return math.ceil(Fraction(sum(map(math.prod, zip(points, weights, strict=True))), sum(weights)))


@dataclass(frozen=True)
class BinnedRows:
    """The training rows, with each feature's bins and the counts in them."""

    rows: Rows
    features: tuple[Bins, ...]
    counts: list[Ints]  # for each feature, by bin, group and label
    encoding: BinEncoding
    given: GivenPoints | None = None  # every card is then in the unit of these points
    scorecards: dict[Any, Any] = field(default_factory=dict, init=False)  # those already fitted, by their options
    _scores: dict[tuple[Points, ...], PointScores] = field(default_factory=dict, init=False)
    _near: dict[tuple[Points, int, int], Ints] = field(default_factory=dict, init=False)

    @staticmethod
    def of(rows: Rows, features: Sequence[BinnedFeature], given: GivenPoints | None = None) -> "BinnedRows":
        bins = tuple(feature.bins for feature in features)
        encoding = BinEncoding.of(rows, bins, any_unbinned=given is not None)
        return BinnedRows(rows, bins, [feature.counts for feature in features], encoding, given)

    def own_unit(self, card: Points) -> OwnUnit | None:
        """Return the constant and the mean points that go with a card, or None if its points are learned log-odds."""
        if self.given is None:
            return None
        return OwnUnit(self.given.base, tuple(map(mean_points, card, self.counts)))

    def scores(self, cards: Sequence[Points]) -> PointScores:
        """Return the rows' scores under these cards. They are remembered, since counting them takes a pass."""
        key = tuple(cards)
        if key not in self._scores:
            if own_unit := self.own_unit(cards[0]):
                scores = PointScores.in_own_unit(
                    self.rows, self.features, cards[0], own_unit, self.counts, self.encoding
                )
            else:
                scores = PointScores(self.rows, self.features, cards, self.counts, encoding=self.encoding)
            self._scores[key] = scores
            if self.rows.fold:
                # Judging the held-out rows needs the whole histogram, and it answers every other question too.
                self._scores[key].histograms()
        return self._scores[key]

    def near_cutoff(self, card: Points, cutoff: int, reach: int) -> Ints:
        """Return the weight near a cutoff, by bin of all features, group and label. It is remembered, like `scores`.

        Each row counts `reach` times on the cutoff, and once less for every point that it is away from it.
        """
        key = (card, cutoff, reach)
        if key not in self._near:
            self._near[key] = self.encoding.counts(self.rows, self.features, self.scores([card]).near(cutoff, reach))
        return self._near[key]

    @contextmanager
    def for_search(self, tie_break: Column | None) -> Iterator["BinnedRows"]:
        """Yield the same rows with their bins stored in a temporary table, which makes many passes cheaper."""
        with stored_encoding(self.rows, self.encoding, tie_break) as (rows, encoding):
            yield replace(self, rows=rows, encoding=encoding)

    def without(self, name: str) -> "BinnedRows":
        """Return the same rows without one feature."""
        kept = [i for i, bins in enumerate(self.features) if bins.column.name != name]
        given = self.given
        if given:
            # Everybody gets the feature's mean points, so that totals keep their level.
            means = map(mean_points, given.points, self.counts)
            dropped = sum(mean for i, mean in enumerate(means) if i not in kept)
            given = GivenPoints(tuple(given.points[i] for i in kept), given.base + dropped)
        features = tuple(self.features[i] for i in kept)
        return replace(self, features=features, counts=[self.counts[i] for i in kept], given=given)

    @cached_property
    def as_one_group(self) -> "BinnedRows":
        """The same rows, with all groups counted together."""
        counts = [counts.sum(axis=GROUP_AXIS, keepdims=True) for counts in self.counts]
        return replace(self, rows=self.rows.as_one_group(), counts=counts)
