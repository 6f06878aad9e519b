"""SQL expressions for a row's points, under one card per group or a single card for all.

The plain form looks each feature up by itself, and runs everywhere. An engine that evaluates a lookup once for each
value in a column's dictionary is faster if no lookup also reads the group. So a few groups' points are packed in
one integer. With more groups than fit, the lookup gives the bin, which indexes an array.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from fairsql._counting.blocks import Block
from fairsql._counting.rows import GROUP
from fairsql._model.bins import Bins
from fairsql._model.rule import Cut, Points
from fairsql._sql import syntax as s
from fairsql._sql.syntax import Expr
from fairsql._sql.values import ValueExpressions

SCORE = "_fs_score"

# Up to this many groups each get their own copy of the lookups, which reads best. With more, a value's bin is found
# once and indexes an array, so that the cost does not grow with the groups.
MAX_SPELLED_OUT = 2
WORD_BITS = 62  # that can be used in a BIGINT
_MOST_QUICK_FEATURES = 60  # the quick form doubles the SQL, which costs more than it saves on wide tables

Lookup = Callable[[Bins, Sequence[int]], Expr]  # from a feature and an output for each bin, to the row's output


def training_points(values: ValueExpressions, features: Sequence[Bins], cards: Sequence[Points]) -> Expr:
    """Return the total points, by the quick form where there is one and it knows the row's values."""
    total = total_points(values.without_dictionary(), features, cards)
    quick = quick_points(values, features, cards)
    return total if quick is None else s.coalesce(quick, total)


def total_points(values: ValueExpressions, features: Sequence[Bins], cards: Sequence[Points]) -> Expr:
    """Return the sum of all features' points, in which a value never seen counts 0."""
    if packed := PackedCards.of(values, cards):
        return packed.total_with_unseen(packed.terms(features, values.lookup))
    if 1 < len(cards) <= MAX_SPELLED_OUT:
        return s.pick(s.column(GROUP), [total_points(values, features, [card]) for card in cards])
    terms = [feature_points(values, bins, [card[feature] for card in cards]) for feature, bins in enumerate(features)]
    return s.add(*(s.coalesce(term, 0) for term in terms))


def quick_points(values: ValueExpressions, features: Sequence[Bins], cards: Sequence[Points]) -> Expr | None:
    """Return a faster `total_points` that is NULL for a row with an unusual value, or None if none would be faster."""
    if not values.dialect.dictionary_lookups or len(features) > _MOST_QUICK_FEATURES:
        return None
    if len(cards) == 1:
        return s.add(*(values.quick_lookup(bins, points) for bins, points in zip(features, cards[0], strict=True)))
    if packed := PackedCards.of(values, cards):
        return packed.total(packed.terms(features, values.quick_lookup))
    terms = []
    for feature, bins in enumerate(features):
        bin_number = values.quick_lookup(bins, range(bins.size))
        terms.append(element_for(values, bin_number, [card[feature] for card in cards]))
    return s.add(*terms)


def feature_points(values: ValueExpressions, bins: Bins, by_group: Sequence[Sequence[int]]) -> Expr:
    """Return one feature's points, which are NULL for a value never seen."""
    if len(set(map(tuple, by_group))) == 1:
        return values.lookup(bins, by_group[0])
    if len(by_group) > MAX_SPELLED_OUT:
        from_array = element_for(values, values.lookup(bins), by_group)
        if from_array is not None:
            return from_array
    return s.pick(s.column(GROUP), [values.lookup(bins, points) for points in by_group])


def element_for(values: ValueExpressions, code: Expr, by_group: Sequence[Sequence[int]]) -> Expr | None:
    """Return `by_group[group][code]` as an array lookup, or None if the dialect has no arrays."""
    group_start = [s.mul(s.column(GROUP), len(by_group[0]))] if len(by_group) > 1 else []
    index = s.add(*group_start, code, 1)  # SQL counts from 1
    return values.dialect.element([entry for entries in by_group for entry in entries], index)


def block_code(features: Sequence[Bins], block: Block, lookup: Lookup) -> Expr:
    """Return the row's code in a block of features."""
    digits = zip(block.features, block.sizes, block.strides, strict=True)
    return s.add(*(lookup(features[feature], range(0, size * stride, stride)) for feature, size, stride in digits))


@dataclass(frozen=True)
class PackedCards:
    """All groups' points side by side in one integer, in a field of bits for each group.

    Each feature is looked up once and the integers are summed. Only then is the field of the row's group taken out.
    """

    words: list[list[int]]  # by feature and bin, with a last one for a value never seen
    width: int  # of a field, in bits
    lowest: int  # the sum of every feature's lowest points, which were taken off so that no field is negative

    @staticmethod
    def of(values: ValueExpressions, cards: Sequence[Points]) -> "PackedCards | None":
        """Pack all groups' points for a bin into one integer. Return None if they do not fit, or it gains nothing."""
        if len(cards) == 1 or not values.dialect.dictionary_lookups:
            return None
        by_feature = [np.array([(*points, 0) for points in by_group]) for by_group in zip(*cards, strict=True)]
        highest_sum = sum(int(np.ptp(points)) for points in by_feature)
        width = (highest_sum + 1).bit_length()
        if width * len(cards) > WORD_BITS:
            return None
        words = [pack_groups((points - points.min()).tolist(), width) for points in by_feature]
        return PackedCards(words, width, sum(int(points.min()) for points in by_feature))

    def terms(self, features: Sequence[Bins], lookup: Lookup) -> list[Expr]:
        """Return each feature's packed points, which are NULL for a value that the lookup does not know."""
        return [s.cast(lookup(bins, words[:-1]), "BIGINT") for bins, words in zip(features, self.words, strict=True)]

    def total(self, terms: Sequence[Expr]) -> Expr:
        """Return the total points of the row's group, which is NULL if any term is."""
        return s.add(field_of_group(s.add(*terms), self.width), self.lowest)

    def total_with_unseen(self, terms: Sequence[Expr]) -> Expr:
        """Return the total points of the row's group, in which a NULL term counts 0."""
        return self.total([s.coalesce(term, words[-1]) for term, words in zip(terms, self.words, strict=True)])


def pack_groups(by_group: Sequence[Sequence[int]], width: int) -> list[int]:
    """Return, for each bin, one integer that holds every group's number in a field of `width` bits."""
    by_bin = zip(*by_group, strict=True)
    return [sum(number << (width * group) for group, number in enumerate(numbers)) for numbers in by_bin]


def field_of_group(word: Expr, width: int) -> Expr:
    """Return the field of the row's group in such an integer."""
    return s.bits(word, s.mul(s.column(GROUP), width), width)


def per_group(outputs: Sequence[Expr | int]) -> Expr:
    """Return the output of the row's group. A single output serves every group."""
    return s.node(outputs[0]) if len(outputs) == 1 else s.pick(s.column(GROUP), outputs)


def is_selected(cutoff: Expr, cutoffs: Sequence[Cut], tie_hash: Expr | None, name: str = SCORE) -> Expr:
    """Return whether the score in the column `name` reaches `cutoff`. With `tie_hash`, `cutoffs` split the ties."""
    score = s.column(name)
    if tie_hash is None:
        return s.ge(score, cutoff)
    wins_tie = s.ge(tie_hash, per_group([group_cutoff.tie for group_cutoff in cutoffs]))
    return s.case([(s.eq(score, cutoff), wins_tie)], s.gt(score, cutoff))


def outside_score(values: ValueExpressions, value: Expr) -> Expr:
    """Return another model's score, with NULL for NaN."""
    return s.case([(values.dialect.is_missing(value), None)], value)
