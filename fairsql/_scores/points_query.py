"""Expressions for a row's points under one scorecard per group."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from fairsql._counting.blocks import Block, blocks_of
from fairsql._counting.rows import GROUP
from fairsql._model.bins import Bins
from fairsql._model.rule import Cut, Points
from fairsql._sql import syntax as s
from fairsql._sql.syntax import Expr
from fairsql._sql.values import Values

SCORE = "_fs_score"

# Up to here each group gets its own copy of the lookups, which reads best. Beyond, a value's bin is found
# once and indexes an array, so that the cost does not grow with the groups.
MAX_SPELLED_OUT = 2
_MOST_QUICK_FEATURES = 60  # the quick form doubles the SQL, which costs more than it saves on wide tables
WORD_BITS = 62
_MOST_BLOCK_ENTRIES = 1500  # features share an array, but a longer one is slower to index

Lookup = Callable[[Bins, Sequence[int]], Expr]


def feature_points(values: Values, bins: Bins, by_group: Sequence[Sequence[int]]) -> Expr:
    """One feature's points; NULL for a value never seen."""
    if len(set(map(tuple, by_group))) == 1:
        return values.lookup(bins, by_group[0])
    if len(by_group) > MAX_SPELLED_OUT and (found := element_for(values, values.lookup(bins), by_group)) is not None:
        return found
    return s.pick(s.column(GROUP), [values.lookup(bins, row) for row in by_group])


def element_for(values: Values, code: Expr, by_group: Sequence[Sequence[int]]) -> Expr | None:
    """The entry for the row's group and a code counted from 0; None if the dialect has no arrays."""
    index = s.add(*([s.mul(s.column(GROUP), len(by_group[0]))] if len(by_group) > 1 else []), code, 1)
    return values.dialect.element([entry for row in by_group for entry in row], index)


def block_code(features: Sequence[Bins], block: Block, lookup: Lookup) -> Expr:
    digits = zip(block.features, block.sizes, block.strides, strict=True)
    return s.add(*(lookup(features[f], range(0, size * stride, stride)) for f, size, stride in digits))


def total_points(values: Values, features: Sequence[Bins], cards: Sequence[Points]) -> Expr:
    """The sum over all features. A single card serves every group."""
    if packed := Packed.of(values, cards):
        return packed.total_with_unseen(packed.terms(features, values.lookup))
    if 1 < len(cards) <= MAX_SPELLED_OUT:
        return s.pick(s.column(GROUP), [total_points(values, features, [card]) for card in cards])
    terms = [feature_points(values, bins, [card[i] for card in cards]) for i, bins in enumerate(features)]
    return s.add(*(s.coalesce(term, 0) for term in terms))


def training_points(values: Values, features: Sequence[Bins], cards: Sequence[Points]) -> Expr:
    points = total_points(values.without_dictionary(), features, cards)
    return points if (quick := quick_points(values, features, cards)) is None else s.coalesce(quick, points)


def quick_points(values: Values, features: Sequence[Bins], cards: Sequence[Points]) -> Expr | None:
    """The same sum for a row of usual values, and NULL for any other; None if the dialect gains nothing by it."""
    if not values.dialect.dictionary_lookups or len(features) > _MOST_QUICK_FEATURES:
        return None
    if len(cards) == 1:
        return s.add(*(values.quick_lookup(*pair) for pair in zip(features, cards[0], strict=True)))
    if packed := Packed.of(values, cards):
        return packed.total(packed.terms(features, values.quick_lookup))
    terms = []
    for block in blocks_of([bins.size for bins in features], _MOST_BLOCK_ENTRIES // len(cards), len(features)):
        own = [
            [np.take(card[f], bins) for f, bins in zip(block.features, block.bins().T, strict=True)] for card in cards
        ]
        terms.append(
            element_for(values, block_code(features, block, values.quick_lookup), np.sum(own, axis=1).tolist())
        )
    return s.add(*terms)


@dataclass(frozen=True)
class Packed:
    """All groups' points in one integer. Each feature is looked up once, and the row's own part is taken of the sum."""

    words: list[list[int]]  # by feature and bin, and last for a value never seen
    width: int
    lowest: int

    @staticmethod
    def of(values: Values, cards: Sequence[Points]) -> "Packed | None":
        """None if the dialect gains nothing by it, or if they do not fit."""
        if len(cards) == 1 or not values.dialect.dictionary_lookups:
            return None
        by_feature = [np.array([(*own, 0) for own in by_group]) for by_group in zip(*cards, strict=True)]
        width = (sum(int(np.ptp(points)) for points in by_feature) + 1).bit_length()
        if width * len(cards) > WORD_BITS:
            return None
        words = [side_by_side((points - points.min()).tolist(), width) for points in by_feature]
        return Packed(words, width, sum(int(points.min()) for points in by_feature))

    def terms(self, features: Sequence[Bins], lookup: Lookup) -> list[Expr]:
        return [s.cast(lookup(bins, own[:-1]), "BIGINT") for bins, own in zip(features, self.words, strict=True)]

    def total(self, terms: Sequence[Expr]) -> Expr:
        """NULL if any term is."""
        return s.add(own_part(s.add(*terms), self.width), self.lowest)

    def total_with_unseen(self, terms: Sequence[Expr]) -> Expr:
        return self.total([s.coalesce(term, own[-1]) for term, own in zip(terms, self.words, strict=True)])


def side_by_side(by_group: Sequence[Sequence[int]], width: int) -> list[int]:
    """For each bin, all groups' numbers in one integer.

    A lookup then depends on a single column, which lets it run on that column's dictionary.
    """
    return [sum(number << (width * g) for g, number in enumerate(own)) for own in zip(*by_group, strict=True)]


def own_part(word: Expr, width: int) -> Expr:
    return s.bits(word, s.mul(s.column(GROUP), width), width)


def per_group(outputs: Sequence[Expr | int]) -> Expr:
    """A single value serves every group."""
    return s.node(outputs[0]) if len(outputs) == 1 else s.pick(s.column(GROUP), outputs)


def is_selected(cutoff: Expr, cuts: Sequence[Cut], tie_hash: Expr | None, name: str = SCORE) -> Expr:
    score = s.column(name)
    if tie_hash is None:
        return s.ge(score, cutoff)
    wins_tie = s.ge(tie_hash, per_group([cut.tie for cut in cuts]))
    return s.case([(s.eq(score, cutoff), wins_tie)], s.gt(score, cutoff))


def outside_score(values: Values, value: Expr) -> Expr:
    """Another model's score, with NaN as NULL."""
    return s.case([(values.dialect.is_missing(value), None)], value)
