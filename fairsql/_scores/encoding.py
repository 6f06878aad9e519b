"""Each row's bins as a few small numbers, one for each block of features. A search keeps them in a table."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import cast

import numpy as np
from msgspec import structs

from fairsql._counting.blocks import Block, blocks_of
from fairsql._counting.results import ints, split_by_set
from fairsql._counting.rows import CELL, LABELS, Rows, whole_sum
from fairsql._model.arrays import Ints
from fairsql._model.bins import Bins, Categories, Ranges
from fairsql._model.columns import Column
from fairsql._model.rule import Points
from fairsql._scores.points_query import block_code, element_for
from fairsql._sql import syntax as s
from fairsql._sql.syntax import Expr, Select
from fairsql._sql.values import Values

SETS_PER_STATEMENT = 48
_PAIRED_CODES = 256
_MOST_PAIRED_BLOCKS = 12
_MOST_ENTRIES = 2200  # of a block's array for all groups; a longer one is slower to index
SCALED_WEIGHT = "_fs_scaled_weight"
NO_BIN = -1  # as an index, it reads a last entry that is put there for it


def can_pair(features: Sequence[Bins]) -> bool:
    """Whether a query can afford a grouping set for each pair of their blocks."""
    return len(blocks_of([bins.size for bins in features], _PAIRED_CODES, 8)) <= _MOST_PAIRED_BLOCKS


@dataclass(frozen=True)
class BinEncoding:
    """Its methods take any of its features, in these bins or in others that these cover."""

    features: tuple[Bins, ...]
    blocks: list[Block]
    is_stored: bool = False

    @staticmethod
    def of(rows: Rows, features: tuple[Bins, ...]) -> "BinEncoding":
        # Only held-out rows can have a value never seen, which takes one more digit.
        sizes = [bins.size + (rows.fold is not None) for bins in features]
        most = _PAIRED_CODES if can_pair(features) else max(_PAIRED_CODES, _MOST_ENTRIES // rows.groups)
        return BinEncoding(features, blocks_of(sizes, most, 8))

    def codes(self, rows: Rows) -> list[Expr]:
        if self.is_stored:
            return stored_codes(len(self.blocks))
        return [code_expression(rows.values, self.features, block) for block in self.blocks]

    def bin_indexes(self, features: Sequence[Bins]) -> list[Ints]:
        """For each block, by code and member: its bin's place among all bins of these features, or `NO_BIN`."""
        starts = np.cumsum([0, *(bins.size for bins in features)])
        wanted = {bins.column: (bins, start) for bins, start in zip(features, starts[:-1], strict=True)}

        def by_digit(own: Bins) -> Ints:
            if own.column not in wanted:
                return np.full(own.size + 1, NO_BIN)
            bins, start = wanted[own.column]
            numbers = np.array([*coarse_bin_numbers(bins, own), NO_BIN])
            return np.where(numbers == NO_BIN, NO_BIN, start + numbers)

        return [
            np.stack([by_digit(self.features[f])[digits] for f, digits in zip(b.features, b.bins().T, strict=True)], 1)
            for b in self.blocks
        ]

    def points(self, rows: Rows, features: Sequence[Bins], cards: Sequence[Points]) -> Expr:
        """A row's score, under one card per group or a single one for all."""
        flat = np.array([[*(points for own in card for points in own), 0] for card in cards])
        by_block = [flat[:, places].sum(axis=2).tolist() for places in self.bin_indexes(features)]
        return points_from_codes(rows.values, self.codes(rows), by_block)

    def counts(self, rows: Rows, features: Sequence[Bins], weighed: Select) -> Ints:
        """The training weight in `weighed`, by group and label, for all bins of these features in turn."""
        total = np.zeros((sum(bins.size for bins in features) + 1, *rows.shape[1:]), dtype=np.int64)
        codes, places = self.codes(rows), self.bin_indexes(features)
        for start in range(0, len(codes), SETS_PER_STATEMENT):
            some = slice(start, start + SETS_PER_STATEMENT)
            found = rows.source.fetch(code_counts_query(weighed, codes[some]))
            for part, own in zip(split_by_set(found, len(codes[some])), places[some], strict=True):
                np.add.at(total, own, rows.to_array(part, ints(part["code"]), len(own))[:, :1])
        return total[:-1]


@contextmanager
def stored_encoding(rows: Rows, encoding: BinEncoding, tie_break: Column | None) -> Iterator[tuple[Rows, BinEncoding]]:
    """The rows with nothing but their codes and roles; as they were, if the engine keeps no table."""
    sizes = [block.size for block in encoding.blocks]
    with rows.source.reader.keeping(encoding_query(rows, encoding.codes(rows), sizes, tie_break)) as table:
        yield (rows, encoding) if table is None else (stored_rows(rows, table), replace(encoding, is_stored=True))


_GROUP, _LABEL, _FOLD, _WEIGHT, _CODE = (f"_fs_kept_{name}" for name in ("group", "label", "fold", "weight", "code"))


def code_expression(values: Values, features: Sequence[Bins], block: Block) -> Expr:
    """A value never seen takes the last digit."""

    def any_value(bins: Bins, outputs: Sequence[int]) -> Expr:
        return s.coalesce(values.without_dictionary().lookup(bins, outputs[: bins.size]), outputs[-1])

    def usual_value(bins: Bins, outputs: Sequence[int]) -> Expr:
        return values.quick_lookup(bins, outputs[: bins.size])

    lookups = [usual_value, any_value] if values.dialect.dictionary_lookups else [any_value]
    return s.coalesce(*(block_code(features, block, lookup) for lookup in lookups))


def encoding_query(rows: Rows, codes: Sequence[Expr], sizes: Sequence[int], tie_break: Column | None) -> Select:
    small = rows.values.dialect.small_integer
    stored_rows = {_GROUP: small(rows.group, rows.groups), _LABEL: small(rows.label, LABELS)}
    stored_rows |= {_FOLD: small(rows.fold, rows.folds)} if rows.fold else {}
    stored_rows |= {_WEIGHT: rows.weight} if rows.weight else {}
    stored_rows |= {f"{_CODE}_{b}": small(*pair) for b, pair in enumerate(zip(codes, sizes, strict=True))}
    key = [rows.values.raw(tie_break)] if tie_break else []
    return s.select(stored_rows, rows.relation, carry=key, alias=s.UNSHARED_ALIAS)


def stored_rows(rows: Rows, table: Expr) -> Rows:
    fold, weight = rows.fold and _whole(_FOLD), rows.weight and s.column(_WEIGHT)
    return replace(rows, relation=table, group=_whole(_GROUP), label=_whole(_LABEL), fold=fold, weight=weight)


def stored_codes(blocks: int) -> list[Expr]:
    return [_whole(f"{_CODE}_{b}") for b in range(blocks)]


def _whole(name: str) -> Expr:
    return s.cast(s.column(name), "INT")


def points_from_codes(values: Values, codes: Sequence[Expr], by_block: Sequence[Sequence[Sequence[int]]]) -> Expr:
    """`by_block` holds the points by card and code."""
    return s.add(*(element_for(values, *pair) for pair in zip(codes, by_block, strict=True)))


def code_counts_query(weighed: Select, codes: Sequence[Expr]) -> Select:
    """`which` block, its `code`, the `cell` and the `weight` there."""
    read = {f"key_{i}": own for i, own in enumerate(codes)}
    keys, cell, weight = [s.column(name) for name in read], s.column(CELL), s.column(SCALED_WEIGHT)
    return s.select(
        {"which": s.which_set(keys), "code": s.coalesce(*keys), "cell": cell, "weight": whole_sum(weight)},
        s.select(read, weighed, carry=[cell, weight]),
        group=s.grouping_sets([cell, key] for key in keys),
    )


def common_refinement(each: Sequence[Bins]) -> Bins:
    """All are of one kind, and have the same special codes."""
    if isinstance(each[0], Categories):
        listed = cast(Sequence[Categories], each)
        spelled = {key: value for bins in listed for key, value in zip(bins.keys, bins.values, strict=True)}
        return Categories(each[0].column, tuple(spelled.values()), any(bins.other for bins in listed))
    ranges = cast(Sequence[Ranges], each)
    return structs.replace(
        ranges[0],
        cuts=tuple(sorted({cut for bins in ranges for cut in bins.cuts})),
        missing=any(bins.missing for bins in ranges),
        common=tuple(dict.fromkeys(value for bins in ranges for value in bins.common)),
    )


def coarse_bin_numbers(coarse: Bins, fine: Bins) -> list[int]:
    """For each of the covering bins, the number of the bin that holds its values."""
    if coarse == fine:
        return list(range(fine.size))
    if isinstance(coarse, Categories):
        assert isinstance(fine, Categories)
        other = coarse.size - 1 if coarse.other else NO_BIN
        places = {None: NO_BIN} | dict(zip(coarse.keys, coarse.places, strict=True))
        return [places.get(key, other) for key in fine.keys] + [other] * fine.other
    assert isinstance(fine, Ranges)
    ordered = [*(bisect_left(coarse.cuts, cut) for cut in fine.cuts), len(coarse.cuts)]
    missing = coarse.size - 1 if coarse.missing else NO_BIN
    return [*ordered, *map(coarse.bin_of, fine.special), *[missing] * fine.missing]
