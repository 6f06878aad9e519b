"""What counting hands on: the training rows, with each feature's bins and their counts."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from fairsql._counting.rows import Rows, as_labels
from fairsql._model.arrays import Ints
from fairsql._model.bins import Bins
from fairsql._model.columns import Column
from fairsql._model.rule import Points
from fairsql._scores.encoding import BinEncoding, stored_encoding
from fairsql._scores.points import PointScores


@dataclass(frozen=True)
class BinnedRows:
    rows: Rows
    features: tuple[Bins, ...]
    counts: list[Ints]  # per feature, by bin, group and label
    encoding: BinEncoding
    weighed: dict[Any, Any] = field(default_factory=dict, init=False)  # scorecards, by how they were made
    _scores: dict[tuple[Points, ...], PointScores] = field(default_factory=dict, init=False)

    def scores(self, cards: Sequence[Points]) -> PointScores:
        if tuple(cards) not in self._scores:
            self._scores[tuple(cards)] = PointScores(
                self.rows, self.features, cards, self.counts, encoding=self.encoding
            )
            if self.rows.fold:  # the held-out scores will be needed whole, and they answer every other question too
                self._scores[tuple(cards)].histograms()
        return self._scores[tuple(cards)]

    @contextmanager
    def for_search(self, tie_break: Column | None) -> Iterator["BinnedRows"]:
        """The same rows, binned once for many passes."""
        with stored_encoding(self.rows, self.encoding, tie_break) as (rows, encoding):
            yield replace(self, rows=rows, encoding=encoding)

    def without(self, name: str) -> "BinnedRows":
        kept = [i for i, bins in enumerate(self.features) if bins.column.name != name]
        return replace(self, features=tuple(self.features[i] for i in kept), counts=[self.counts[i] for i in kept])

    @cached_property
    def as_one_group(self) -> "BinnedRows":
        counts = [counts.sum(axis=1, keepdims=True) for counts in self.counts]
        return replace(self, rows=self.rows.as_one_group(), counts=counts)

    def labelled_by_group(self, group: int) -> "BinnedRows":
        counts = [as_labels(counts, group) for counts in self.counts]
        return replace(self, rows=self.rows.labelled_by_group(group), counts=counts)
