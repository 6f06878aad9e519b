"""Each row's bins as a few small numbers: one code for each block of features.

A search makes many passes, so it stores the codes in a temporary table and does not look the values up again.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import cast

import numpy as np
from msgspec import structs

from fairsql._counting.blocks import Block, blocks_of
from fairsql._counting.results import grouped_counts_query, ints, split_by_set
from fairsql._counting.rows import CELL, LABELS, Rows
from fairsql._model.arrays import Ints
from fairsql._model.bins import Bins, Categories, Ranges
from fairsql._model.columns import Column
from fairsql._model.rule import Points
from fairsql._scores.points_query import block_code, element_for
from fairsql._sql import syntax as s
from fairsql._sql.syntax import Expr, Select
from fairsql._sql.values import ValueExpressions

SETS_PER_STATEMENT = 48  # grouping sets
SCALED_WEIGHT = "_fs_scaled_weight"
NO_BIN = -1  # as an index it reads an array's last entry, so arrays by bin get an extra one for it

_MOST_PAIRED_CODES = 256  # in a block, where rows are also counted by pairs of blocks
_MOST_PAIRED_BLOCKS = 12
_MOST_BLOCK_FEATURES = 8
_MOST_ENTRIES = 2200  # of a block's array for all groups; a longer one is slower to index
_GROUP, _LABEL, _FOLD, _WEIGHT, _CODE = (f"_fs_kept_{name}" for name in ("group", "label", "fold", "weight", "code"))


def can_pair(features: Sequence[Bins]) -> bool:
    """Return whether the features make few enough blocks to afford a grouping set for each pair, as a Hessian needs."""
    blocks = blocks_of([bins.size for bins in features], _MOST_PAIRED_CODES, _MOST_BLOCK_FEATURES)
    return len(blocks) <= _MOST_PAIRED_BLOCKS


@dataclass(frozen=True)
class BinEncoding:
    """How features' bins are joined into codes.

    The methods take any subset of the features, in these bins or in coarser ones. So one stored table serves all the
    folds of a cross-validation, although each fold learns its own bins.
    """

    features: tuple[Bins, ...]
    blocks: list[Block]
    is_stored: bool = False  # whether the rows' relation holds the codes, in place of the features

    @staticmethod
    def of(rows: Rows, features: tuple[Bins, ...], *, any_unbinned: bool = False) -> "BinEncoding":
        # A value in no bin takes one more digit. Unless the bins were given, only held-out rows can have one.
        sizes = [bins.size + (any_unbinned or rows.fold is not None) for bins in features]
        most_codes = _MOST_PAIRED_CODES
        if not can_pair(features):
            most_codes = max(most_codes, _MOST_ENTRIES // rows.groups)
        return BinEncoding(features, blocks_of(sizes, most_codes, _MOST_BLOCK_FEATURES))

    def codes(self, rows: Rows) -> list[Expr]:
        """Return the expression for a row's code in each block."""
        if self.is_stored:
            return [_stored_integer(f"{_CODE}_{block}") for block in range(len(self.blocks))]
        return [_code_expression(rows.values, self.features, block) for block in self.blocks]

    def bin_indexes(self, features: Sequence[Bins]) -> list[Ints]:
        """Return, for each block, the bins that its codes stand for, as an array by code and feature of the block.

        Bins are numbered through all of `features` in turn. A value or a feature that they lack is `NO_BIN`.
        """
        starts = np.cumsum([0, *(bins.size for bins in features)])
        wanted = {bins.column: (bins, start) for bins, start in zip(features, starts[:-1], strict=True)}

        def index_by_digit(encoded: Bins) -> Ints:
            if encoded.column not in wanted:
                return np.full(encoded.size + 1, NO_BIN)
            bins, start = wanted[encoded.column]
            numbers = np.array([*coarse_bin_numbers(bins, encoded), NO_BIN])
            return np.where(numbers == NO_BIN, NO_BIN, start + numbers)

        def indexes_of(block: Block) -> Ints:
            digits_by_feature = zip(block.features, block.bins().T, strict=True)
            by_feature = [index_by_digit(self.features[feature])[digits] for feature, digits in digits_by_feature]
            return np.stack(by_feature, axis=1)

        return [indexes_of(block) for block in self.blocks]

    def points(self, rows: Rows, features: Sequence[Bins], cards: Sequence[Points]) -> Expr:
        """Return the expression for a row's total points, under one card per group or a single one for all."""
        by_card_and_bin = np.array([[*(points for by_bin in card for points in by_bin), 0] for card in cards])
        by_block = [by_card_and_bin[:, indexes].sum(axis=-1).tolist() for indexes in self.bin_indexes(features)]
        return points_from_codes(rows.values, self.codes(rows), by_block)

    def counts(self, rows: Rows, features: Sequence[Bins], scaled: Select) -> Ints:
        """Return the training rows' `SCALED_WEIGHT` by bin, group and label, with bins as in `bin_indexes`."""
        totals = np.zeros((sum(bins.size for bins in features) + 1, rows.groups, LABELS), dtype=np.int64)
        codes = self.codes(rows)
        indexes_by_block = self.bin_indexes(features)
        for start in range(0, len(codes), SETS_PER_STATEMENT):
            batch = slice(start, start + SETS_PER_STATEMENT)
            query = grouped_counts_query(scaled, codes[batch], s.column(SCALED_WEIGHT), by={"cell": s.column(CELL)})
            results = split_by_set(rows.source.fetch(query), len(codes[batch]))
            for result, indexes in zip(results, indexes_by_block[batch], strict=True):
                by_code_and_fold = rows.to_array(result, ints(result["value"]), len(indexes))
                # The training fold keeps its axis, which then spreads a code's weight over the block's features.
                np.add.at(totals, indexes, by_code_and_fold[:, :1])
        return totals[:NO_BIN]


def points_from_codes(
    values: ValueExpressions, codes: Sequence[Expr], by_block: Sequence[Sequence[Sequence[int]]]
) -> Expr:
    """Return the sum over blocks of `by_block[block][card][code]`."""
    return s.add(*(element_for(values, code, by_card) for code, by_card in zip(codes, by_block, strict=True)))


def _code_expression(values: ValueExpressions, features: Sequence[Bins], block: Block) -> Expr:
    """Return a row's code in a block. A value never seen takes its feature's last digit."""

    def any_value(bins: Bins, outputs: Sequence[int]) -> Expr:
        return s.coalesce(values.without_dictionary().lookup(bins, outputs[: bins.size]), outputs[-1])

    def usual_value(bins: Bins, outputs: Sequence[int]) -> Expr:
        return values.quick_lookup(bins, outputs[: bins.size])

    lookups = [usual_value, any_value] if values.dialect.dictionary_lookups else [any_value]
    return s.coalesce(*(block_code(features, block, lookup) for lookup in lookups))


@contextmanager
def stored_encoding(rows: Rows, encoding: BinEncoding, tie_break: Column | None) -> Iterator[tuple[Rows, BinEncoding]]:
    """Yield the rows and their encoding as read from a temporary table, or unchanged if the engine cannot keep one."""
    with rows.source.reader.temporary_table(_encoding_query(rows, encoding, tie_break)) as table:
        if table is None:
            yield rows, encoding
        else:
            yield _stored_rows(rows, table), replace(encoding, is_stored=True)


def _encoding_query(rows: Rows, encoding: BinEncoding, tie_break: Column | None) -> Select:
    """Select each row's group, label, fold, weight, codes and key, with the numbers in the smallest types."""
    small_integer = rows.values.dialect.small_integer
    columns = {_GROUP: small_integer(rows.group, rows.groups), _LABEL: small_integer(rows.label, LABELS)}
    if rows.fold:
        columns[_FOLD] = small_integer(rows.fold, rows.folds)
    if rows.weight:
        columns[_WEIGHT] = rows.weight
    for number, (code, block) in enumerate(zip(encoding.codes(rows), encoding.blocks, strict=True)):
        columns[f"{_CODE}_{number}"] = small_integer(code, block.size)
    key = [rows.values.raw(tie_break)] if tie_break else []
    return s.select(columns, rows.relation, carry=key, alias=s.UNSHARED_ALIAS)


def _stored_rows(rows: Rows, table: Expr) -> Rows:
    return replace(
        rows,
        relation=table,
        group=_stored_integer(_GROUP),
        label=_stored_integer(_LABEL),
        fold=_stored_integer(_FOLD) if rows.fold else None,
        weight=s.column(_WEIGHT) if rows.weight else None,
    )


def _stored_integer(name: str) -> Expr:
    return s.cast(s.column(name), "INT")  # arithmetic in the small stored type would overflow


def common_refinement(binnings: Sequence[Bins]) -> Bins:
    """Return bins of one feature that each lie within one bin of every one of these.

    All are of one kind, and have the same special codes.
    """
    aliases = tuple(dict.fromkeys(pair for bins in binnings for pair in bins.aliases))
    if isinstance(binnings[0], Categories):
        categories = cast(Sequence[Categories], binnings)
        spellings = {key: value for bins in categories for key, value in zip(bins.keys, bins.values, strict=True)}
        has_other = any(bins.other for bins in categories)
        return Categories(binnings[0].column, tuple(spellings.values()), has_other, aliases=aliases)
    ranges = cast(Sequence[Ranges], binnings)
    return structs.replace(
        ranges[0],
        cuts=tuple(sorted({cut for bins in ranges for cut in bins.cuts})),
        missing=any(bins.missing for bins in ranges),
        common=tuple(dict.fromkeys(value for bins in ranges for value in bins.common)),
        aliases=aliases,
    )


def coarse_bin_numbers(coarse: Bins, fine: Bins) -> list[int]:
    """Return, for each of the fine bins, the number of the coarse bin that holds its values, or `NO_BIN`."""
    if coarse == fine:
        return list(range(fine.size))
    if isinstance(coarse, Categories):
        assert isinstance(fine, Categories)
        other = coarse.size - 1 if coarse.other else NO_BIN
        number_by_key = {None: NO_BIN} | dict(zip(coarse.keys, coarse.bin_indexes, strict=True))
        listed = [number_by_key.get(key, other) for key in fine.keys]
        return [*listed, other] if fine.other else listed
    assert isinstance(fine, Ranges)
    numbers = [bisect_left(coarse.cuts, cut) for cut in fine.cuts]
    numbers.append(len(coarse.cuts))  # the range above the last cut
    numbers += map(coarse.bin_of, fine.special)
    if fine.missing:
        numbers.append(coarse.size - 1 if coarse.missing else NO_BIN)
    return numbers
