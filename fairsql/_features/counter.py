"""Count each candidate feature by value, fold, group and label, in as few scans as its number of values allows."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from fairsql._counting.blocks import blocks_of
from fairsql._counting.buckets import NumberCounts, count_buckets, number_counts, refine
from fairsql._counting.crosstab import distinct_counts_query, require_exact
from fairsql._counting.results import floats, ints, split_by_set
from fairsql._counting.rows import CELL, WEIGHT, Rows, whole_sum
from fairsql._features.given_bins import GivenBins
from fairsql._model.arrays import Floats, Ints, row_totals
from fairsql._model.bins import MAX_CATEGORIES
from fairsql._model.columns import Column, Value, band_start, key_of
from fairsql._model.floats import aliases_of, as_written
from fairsql._roles import vocabulary
from fairsql._sql import syntax as s
from fairsql._sql.syntax import Expr, Select

# Spark takes at most 62 grouping columns, and DuckDB's memory grows with the sets in a statement.
COLUMNS_PER_STATEMENT = 24
_FIRST_ROWS = 4096  # these are read to guess how many values each column has
_COLUMNS_PER_BLOCK = 4
_MOST_CELLS_PER_BLOCK = 30_000

_BUCKET_BITS = 6
_LARGEST_BUCKET_SHARE = 0.02
_PIECES_FOR_ALL_ROWS = 256  # a large bucket is split into its share of this many
_PIECES_AROUND_A_CUT = 64

IDENTIFIER_MIN_ROWS = 100
IDENTIFIER_MIN_VALUES = 32
_IDENTIFIER_SHARE = 0.9  # distinct values for each row
NAMED_IDENTIFIER_SHARE = 0.25  # people apply more than once, so a column named like `id_student` may repeat
_IDENTIFIER_CAP = 50_000  # this many distinct texts make an identifier of any column


@dataclass(frozen=True)
class CategoryCounts:
    """The rows with each value of a column of categories."""

    column: Column
    values: list[Value]  # as spelled in the table
    counts: Ints  # by value, fold, group and label
    other: Ints | None = None  # by fold, group and label: the values too rare to be listed

    @property
    def rest(self) -> Ints:
        """The rows that are not in `counts`, by fold, group and label."""
        return np.zeros(self.counts.shape[1:], dtype=np.int64) if self.other is None else self.other


@dataclass(frozen=True)
class Identifier:
    """A text column whose values nearly all differ, so that it is not worth counting."""

    column: Column


Counted = CategoryCounts | NumberCounts | Identifier


class _Cardinality(NamedTuple):
    distinct: int
    present: int  # the rows that have a value


@dataclass(frozen=True)
class FeatureCounter:
    """Counts columns of few values by value, other categories by their commonest, and other numbers in buckets."""

    rows: Rows
    unfolded: Rows  # the same rows without their folds, which are cheaper to read
    categorical: Collection[Column]
    spot_identifiers: bool
    given: Mapping[Column, GivenBins]

    def count(self, columns: Sequence[Column]) -> Iterator[Counted]:
        """Yield each column's counts, in no set order. Few are fetched at once, so a wide table takes little memory."""
        for start in range(0, len(columns), COLUMNS_PER_STATEMENT):
            yield from self._count_together(columns[start : start + COLUMNS_PER_STATEMENT])

    def _count_together(self, columns: Sequence[Column]) -> Iterator[Counted]:
        expected_sizes = {}
        many_valued = []
        for column, cardinality in self._cardinalities(columns, _FIRST_ROWS).items():
            if cardinality.distinct <= MAX_CATEGORIES + 2:  # an engine may count NaN and -0 as values
                expected_sizes[column] = cardinality.distinct + 1
            else:
                many_valued.append(column)
        for column, result in self._fetch_value_counts(expected_sizes):
            if _distinct_values(column, result) > MAX_CATEGORIES:
                many_valued.append(column)  # the first rows were misleading
            elif self._is_categorical(column):
                yield self._few_categories(column, result)
            else:
                yield number_counts(self.rows, column, result, ("number",) * 3)
        yield from (self._many_categories(column) for column in many_valued if self._is_categorical(column))
        yield from self.count_in_buckets([column for column in many_valued if not self._is_categorical(column)])

    def _is_categorical(self, column: Column) -> bool:
        return column.kind in ("text", "boolean") or column in self.categorical

    def _cardinalities(self, columns: Sequence[Column], first_rows: int | None) -> dict[Column, _Cardinality]:
        query = distinct_counts_query(self.rows.values, self.unfolded.relation, columns, first_rows)
        (counts,) = self.rows.source.fetch(query).to_pylist()
        return {
            column: _Cardinality(counts[f"distinct_{i}"], counts[f"present_{i}"]) for i, column in enumerate(columns)
        }

    def _fetch_value_counts(self, expected_sizes: dict[Column, int]) -> Iterator[tuple[Column, pa.Table]]:
        """Yield each column with its rows of `value_counts_query`."""
        if not expected_sizes:
            return
        columns = list(expected_sizes)
        most_combinations = _MOST_CELLS_PER_BLOCK // int(np.prod(self.rows.shape))
        blocks = [
            [columns[i] for i in block.features]
            for block in blocks_of(list(expected_sizes.values()), most_combinations, _COLUMNS_PER_BLOCK)
        ]
        # There is room for NULL, NaN and one value too many.
        result = self.rows.source.fetch(value_counts_query(self.rows, blocks, MAX_CATEGORIES + 3))
        in_query_order = [column for block in blocks for column in block]
        yield from zip(in_query_order, split_by_set(result, len(columns)), strict=True)

    def _few_categories(self, column: Column, result: pa.Table) -> Counted:
        values = result["text" if column.kind == "text" else "number"]
        present = int(ints(result["rows"]) @ ints(values.is_valid()))
        if self._is_identifier(column, _Cardinality(_distinct_values(column, result), present)):
            return Identifier(column)
        return self._category_counts(column, result, values.to_pylist(), [False] * result.num_rows)

    def _many_categories(self, column: Column) -> Counted:
        if self._may_be_identifier(column):
            # Passing the cap in the first rows proves it in any order, and spares a large GROUP BY.
            if self._cardinalities([column], 2 * _IDENTIFIER_CAP)[column].distinct > _IDENTIFIER_CAP:
                return Identifier(column)
            if self._is_identifier(column, self._cardinalities([column], None)[column]):
                return Identifier(column)
        listed = [key_of(value) for value in self.given.get(column, GivenBins()).categories]
        listed += [alias for alias, _ in aliases_of(listed)]
        result = self.rows.source.fetch(commonest_counts_query(self.rows, column, listed))
        return self._category_counts(column, result, result["value"].to_pylist(), result["other"].to_pylist())

    def _may_be_identifier(self, column: Column) -> bool:
        named_by_user = column in self.categorical or column in self.given
        return self.spot_identifiers and column.kind == "text" and not named_by_user

    def _is_identifier(self, column: Column, cardinality: _Cardinality) -> bool:
        share = NAMED_IDENTIFIER_SHARE if vocabulary.names_identifier(column.name) else _IDENTIFIER_SHARE
        nearly_unique = cardinality.distinct > max(share * cardinality.present, IDENTIFIER_MIN_VALUES)
        return self._may_be_identifier(column) and (nearly_unique or cardinality.distinct > _IDENTIFIER_CAP)

    def _category_counts(
        self, column: Column, result: pa.Table, values: list[Value], is_other: list[bool]
    ) -> CategoryCounts:
        """Turn a query's result into an array. `values` and `is_other` have an entry for each of its rows."""
        values = [key_of(as_written(value)) if isinstance(value, float) else value for value in values]
        listed = list(dict.fromkeys(values))
        require_exact(column, listed)
        index_of = {value: index for index, value in enumerate(listed)}
        indexes = [len(listed) if rare else index_of[value] for value, rare in zip(values, is_other, strict=True)]
        counts = self.rows.to_array(result, np.array(indexes, dtype=np.int64), len(listed) + 1)
        return CategoryCounts(column, listed, counts[:-1], counts[-1] if any(is_other) else None)

    def count_in_buckets(self, columns: Sequence[Column]) -> Iterator[NumberCounts]:
        """Count columns of numbers in buckets, each of which holds one value or a small share of the rows."""
        # Every grouping set computes every column's min and max, so few share a scan; fewest where scans are cheap.
        per_scan = 2 if self.rows.values.dialect.name == "duckdb" else 4
        within = [given.kept_apart for given in self.given.values() if given.kept_apart]
        for start in range(0, len(columns), per_scan):
            coarse = count_buckets(self.rows, columns[start : start + per_scan], _BUCKET_BITS, within)
            yield from refine(self.rows, coarse, self._pieces)

    def _pieces(self, counted: NumberCounts) -> Floats:
        """Return into how many pieces to split each bucket: the large ones, and those across a given cut or code."""
        given = self.given.get(counted.column, GivenBins())
        if given.kept_apart:
            return np.zeros(len(counted.low))
        cuts = np.array([band_start(cut) for cut in given.cuts])
        codes = np.array([*given.special, *(alias for alias, _ in given.code_aliases)])
        low = counted.low[:, np.newaxis]
        high = counted.high[:, np.newaxis]
        holds_cut = ((low < cuts) & (cuts <= high)).any(axis=1)
        holds_code = ((low <= codes) & (codes <= high)).any(axis=1)
        weights = row_totals(counted.counts)
        shares = weights / max(weights.sum(), 1)
        for_size = np.where(shares > _LARGEST_BUCKET_SHARE, _PIECES_FOR_ALL_ROWS * shares, 0)
        return np.where(holds_cut | holds_code, _PIECES_AROUND_A_CUT, for_size)


def _distinct_values(column: Column, result: pa.Table) -> int:
    if column.kind == "text":
        return len(result["text"].drop_null().unique())
    numbers = floats(result["number"])
    return len(np.unique(numbers[~np.isnan(numbers)]))


def value_counts_query(rows: Rows, blocks: Sequence[Sequence[Column]], most_values: int) -> Select:
    """Count many columns by value in one scan, and return at most `most_values` values of each.

    The result has the column's index as `which`, the `cell`, the value as `text` or `number`, its `weight` and its
    unweighted `rows`. The columns of a block are counted together and then summed out, which takes fewer hash
    tables.
    """
    keys = {column: s.column(f"key_{i}") for i, column in enumerate(column for block in blocks for column in block)}
    by_column = _one_row_per_column(rows, blocks, keys, _block_counts_query(rows, blocks, keys))

    which = s.column("which")
    value = [s.column("text"), s.column("number")]
    grouped = [which, s.column("cell"), *value]
    sums = [s.column("weight"), s.column("rows")]
    totals = {total.name: whole_sum(total) for total in sums}
    summed = s.select(totals, by_column, carry=grouped, where=s.ge(which, 0), group=grouped)
    ranked = s.extend(summed, {"value_rank": s.over(s.call("dense_rank"), [which], value)})
    return s.select({}, ranked, carry=[*grouped, *sums], where=s.le(s.column("value_rank"), most_values))


def _block_counts_query(rows: Rows, blocks: Sequence[Sequence[Column]], keys: Mapping[Column, Expr]) -> Select:
    """Count each `block` by the cell and by the combination of its columns' values."""
    cell = s.column(CELL)
    # Plain numbers group faster as they are stored, so they are converted afterwards.
    read = {
        key.name: rows.values.raw(column) if column.family == "number" else rows.values.value(column)
        for column, key in keys.items()
    }
    return s.select(
        {
            "block": s.grouping_set_index([keys[block[0]] for block in blocks]),
            "weight": rows.total(),
            "rows": s.count_rows(),
        },
        s.select(read, rows.query(), carry=[cell, s.column(WEIGHT)]),
        carry=[cell, *keys.values()],
        group=s.grouping_sets([cell, *(keys[column] for column in block)] for block in blocks),
    )


def _one_row_per_column(
    rows: Rows, blocks: Sequence[Sequence[Column]], keys: Mapping[Column, Expr], block_counts: Select
) -> Select:
    """Repeat each row of a block's counts for each of its columns. `which` is NULL where a block has no more."""
    dialect = rows.values.dialect
    width = max(map(len, blocks))
    slots = s.union_all([s.select({"slot": slot}) for slot in range(width)])
    position = {column: i * width + slot for i, block in enumerate(blocks) for slot, column in enumerate(block)}
    current = s.add(s.mul(s.column("block"), width), s.column("slot"))
    texts = [(position[column], key) for column, key in keys.items() if column.kind == "text"]
    numbers = [(position[column], dialect.as_double(key)) for column, key in keys.items() if column.kind != "text"]
    outputs = {
        "which": s.case([(position[column], i) for i, column in enumerate(keys)], on=current),
        "cell": s.column(CELL),
        "text": dialect.as_text(s.case(texts, on=current)),
        "number": dialect.as_double(s.case(numbers, on=current)),
    }
    repeated = s.select(outputs, block_counts, carry=[s.column("weight"), s.column("rows")])
    return s.cross_join(repeated, s.relation(slots, "slots"))


def commonest_counts_query(rows: Rows, column: Column, wanted: Sequence[Value] = ()) -> Select:
    """Count the commonest values of a column that has too many to fetch, with the rest summed as `other`.

    Missing values and the `wanted` keys are always listed. A hash breaks ties, since engines sort text differently.
    """
    values = rows.values
    cell = s.column("cell")
    value = s.column("value")
    key = s.column("key")
    weight = s.column("weight")
    if column.kind == "text":
        is_missing = s.eq(key, s.string(""))
        tie_order = values.dialect.tie_hash(key)
    else:
        is_missing = values.dialect.is_missing(key)
        tie_order = key

    read = s.select({"cell": s.column(CELL), "value": values.value(column)}, rows.query(), carry=[s.column(WEIGHT)])
    counted = s.select({"weight": rows.total()}, read, carry=[cell, value], group=[cell, value])
    keyed = s.extend(counted, {"key": values.key(value) if column.kind == "text" else value})
    totalled = s.extend(keyed, {"total": s.case([(is_missing, 0)], s.over(s.call("sum", weight), [key]))})
    rank = s.over(s.call("dense_rank"), order=[s.descending(s.column("total")), tie_order])
    ranked = s.extend(totalled, {"value_rank": rank})

    is_rare = s.all_of(s.negate(is_missing), s.gt(s.column("value_rank"), MAX_CATEGORIES))
    if literals := [values.literal(wanted_key) for wanted_key in wanted if wanted_key is not None]:
        is_rare = s.all_of(is_rare, s.negate(s.is_in(key, literals)))
    listed = {"other": s.case([(is_rare, 1)], 0), "value": s.case([(s.negate(is_rare), value)])}
    merged = s.select(listed, ranked, carry=[cell, weight])
    grouped = [cell, s.column("other"), value]
    return s.select({"weight": whole_sum(weight)}, merged, carry=grouped, group=grouped)
