"""One column's counts, as they come back from the database, and what the caller wants made of them."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from fairsql._counting.blocks import blocks_of
from fairsql._counting.buckets import (
    NumberCounts,
    count_buckets,
    number_counts,
    refine,
)
from fairsql._counting.crosstab import distinct_counts_query, require_exact
from fairsql._counting.results import floats, ints, split_by_set
from fairsql._counting.rows import CELL, WEIGHT, Rows, whole_sum
from fairsql._features.given_bins import GivenBins
from fairsql._model.arrays import Floats, Ints
from fairsql._model.bins import MAX_CATEGORIES
from fairsql._model.columns import Column, Value, band_start, key_of
from fairsql._roles import vocabulary
from fairsql._sql import syntax as s
from fairsql._sql.syntax import Select

# Spark takes at most 62 grouping columns, and DuckDB's memory grows with the sets in a statement.
COLUMNS_PER_STATEMENT = 24
_GLANCE_ROWS = 4096
_MOST_PACKED_CELLS = 30_000
_BUCKET_BITS = 6
_LARGEST_BUCKET_SHARE = 0.02
IDENTIFIER_MIN_ROWS = 100
_IDENTIFIER_SHARE = 0.9
NAMED_IDENTIFIER_SHARE = 0.25  # people apply more than once, so a column named like `id_student` may repeat
_IDENTIFIER_MIN_VALUES = 32
_IDENTIFIER_CAP = 50_000  # this many distinct texts make an identifier of any column


@dataclass(frozen=True)
class CategoryCounts:
    column: Column
    values: list[Value]  # as spelled in the table
    counts: Ints  # by value, fold, group and label
    other: Ints | None = None  # by fold, group and label: the values too rare to be listed

    @property
    def rest(self) -> Ints:
        """The rows that `counts` lacks."""
        return np.zeros(self.counts.shape[1:], dtype=np.int64) if self.other is None else self.other


@dataclass(frozen=True)
class Identifier:
    """A text column that is not worth counting."""

    column: Column


Counted = CategoryCounts | NumberCounts | Identifier


@dataclass(frozen=True)
class FeatureCounter:
    rows: Rows
    unfolded: Rows  # the same rows, cheaper to read
    categorical: Collection[Column]
    spot_identifiers: bool
    given: Mapping[Column, GivenBins]

    def count(self, columns: Sequence[Column]) -> Iterator[Counted]:
        """In no set order, and a few columns at a time, so that a wide table is never held whole."""
        for start in range(0, len(columns), COLUMNS_PER_STATEMENT):
            batch = columns[start : start + COLUMNS_PER_STATEMENT]
            seen = {c: distinct for c, (distinct, _) in self._distinct(batch, _GLANCE_ROWS).items()}
            few = {column: size + 1 for column, size in seen.items() if size <= MAX_CATEGORIES + 2}  # NaN and -0
            many = [column for column in batch if column not in few]
            for column, found in self._by_value(few):
                if _distinct_in(column, found) > MAX_CATEGORIES:
                    many.append(column)
                elif self._is_categorical(column):
                    yield self._few_categories(column, found)
                else:
                    yield number_counts(self.rows, column, found, ("number",) * 3)
            yield from (self._many_categories(column) for column in many if self._is_categorical(column))
            yield from self._bucketed([column for column in many if not self._is_categorical(column)])

    def _is_categorical(self, column: Column) -> bool:
        return column.kind in ("text", "boolean") or column in self.categorical

    def _distinct(self, columns: Sequence[Column], first: int | None) -> dict[Column, tuple[int, int]]:
        """Each column's distinct and present values."""
        (found,) = self.rows.source.fetch(
            distinct_counts_query(self.rows.values, self.unfolded.relation, columns, first)
        ).to_pylist()
        return {column: (found[f"distinct_{i}"], found[f"present_{i}"]) for i, column in enumerate(columns)}

    def _by_value(self, sizes: dict[Column, int]) -> Iterator[tuple[Column, pa.Table]]:
        if not sizes:
            return
        columns, rows = list(sizes), self.rows
        blocks = blocks_of(list(sizes.values()), _MOST_PACKED_CELLS // int(np.prod(rows.shape)), 4)
        packs = [[columns[i] for i in block.features] for block in blocks]
        # Room for NULL, NaN and one value too many.
        found = self.rows.source.fetch(value_counts_query(rows, packs, MAX_CATEGORIES + 3))
        yield from zip((column for pack in packs for column in pack), split_by_set(found, len(columns)), strict=True)

    def _few_categories(self, column: Column, found: pa.Table) -> Counted:
        values = found["text" if column.kind == "text" else "number"]
        present = int(ints(found["rows"]) @ ints(values.is_valid()))
        if self._is_identifier(column, _distinct_in(column, found), present):
            return Identifier(column)
        return self._categories(column, found, values.to_pylist(), [False] * found.num_rows)

    def _many_categories(self, column: Column) -> Counted:
        if self._may_be_identifier(column):
            # Passing the cap in the first rows proves it in any order, and spares a large GROUP BY.
            distinct, _ = self._distinct([column], 2 * _IDENTIFIER_CAP)[column]
            if distinct > _IDENTIFIER_CAP or self._is_identifier(column, *self._distinct([column], None)[column]):
                return Identifier(column)
        listed = [key_of(value) for own in self.given.get(column, GivenBins()).sets for value in own]
        found = self.rows.source.fetch(commonest_counts_query(self.rows, column, listed))
        return self._categories(column, found, found["value"].to_pylist(), found["other"].to_pylist())

    def _may_be_identifier(self, column: Column) -> bool:
        return (
            self.spot_identifiers and column.kind == "text" and not (column in self.categorical or column in self.given)
        )

    def _is_identifier(self, column: Column, distinct: int, present: int) -> bool:
        share = NAMED_IDENTIFIER_SHARE if vocabulary.names_identifier(column.name) else _IDENTIFIER_SHARE
        nearly_unique = distinct > max(share * present, _IDENTIFIER_MIN_VALUES)
        return self._may_be_identifier(column) and (nearly_unique or distinct > _IDENTIFIER_CAP)

    def _categories(self, column: Column, found: pa.Table, values: list[Value], other: list[bool]) -> CategoryCounts:
        values = [value if isinstance(value, str) else key_of(value) for value in values]
        listed = list(dict.fromkeys(values))
        require_exact(column, listed)
        place = {value: i for i, value in enumerate(listed)}
        index = np.array(
            [len(listed) if rare else place[v] for v, rare in zip(values, other, strict=True)], dtype=np.int64
        )
        counts = self.rows.to_array(found, index, len(listed) + 1)
        return CategoryCounts(column, listed, counts[:-1], counts[-1] if any(other) else None)

    def _bucketed(self, columns: Sequence[Column]) -> Iterator[NumberCounts]:
        # Every grouping set computes every column's min and max, so few share a scan; fewest where scans are cheap.
        together = 2 if self.rows.values.dialect.name == "duckdb" else 4
        for start in range(0, len(columns), together):
            coarse = count_buckets(self.rows, columns[start : start + together], _BUCKET_BITS)
            yield from refine(self.rows, coarse, self._parts)

    def _parts(self, counted: NumberCounts) -> Floats:
        """Large buckets are split, and so are those that reach across one of the caller's cuts or codes."""
        weights, given = counted.counts.sum(axis=(1, 2, 3)), self.given.get(counted.column, GivenBins())
        shares, low, high = weights / max(weights.sum(), 1), counted.low[:, None], counted.high[:, None]
        cuts, codes = np.array([*map(band_start, given.cuts)]), np.array(given.special)
        across = ((low < cuts) & (cuts <= high)).any(axis=1) | ((low <= codes) & (codes <= high)).any(axis=1)
        return np.where(across, 64, np.where(shares > _LARGEST_BUCKET_SHARE, 256 * shares, 0))


def _distinct_in(column: Column, found: pa.Table) -> int:
    if column.kind == "text":
        return len(found["text"].drop_null().unique())
    numbers = floats(found["number"])
    return len(np.unique(numbers[~np.isnan(numbers)]))


def value_counts_query(rows: Rows, packs: Sequence[Sequence[Column]], most_values: int) -> Select:
    """Each column's values, as `text` or `number`, with their unweighted `rows`.

    The columns of a pack are counted together and then summed out, which takes fewer hash tables. At most
    `most_values` come back per column.
    """
    values, cell = rows.values, s.column(CELL)
    columns = [column for pack in packs for column in pack]
    key = {column: s.column(f"key_{i}") for i, column in enumerate(columns)}
    # Plain numbers group faster as they are stored, so they are converted afterwards.
    stored = {c for c in columns if c.kind in ("integer", "number")}
    read = {key[c].name: values.raw(c) if c in stored else values.value(c) for c in columns}
    packed = s.select(
        {"pack": s.which_set([key[pack[0]] for pack in packs]), "weight": rows.total(), "rows": s.count_rows()},
        s.select(read, rows.query(), carry=[cell, s.column(WEIGHT)]),
        carry=[cell, *key.values()],
        group=s.grouping_sets([cell, *(key[column] for column in pack)] for pack in packs),
    )

    width = max(map(len, packs))
    slots = s.union_all([s.select({"slot": slot}) for slot in range(width)])
    place = {column: p * width + slot for p, pack in enumerate(packs) for slot, column in enumerate(pack)}
    current = s.add(s.mul(s.column("pack"), width), s.column("slot"))
    texts = [(place[c], key[c]) for c in columns if c.kind == "text"]
    numbers = [(place[c], values.dialect.as_double(key[c])) for c in columns if c.kind != "text"]
    single = {
        "which": s.case([(place[column], i) for i, column in enumerate(columns)], on=current),
        "cell": cell,
        "text": values.dialect.as_text(s.case(texts, on=current)),
        "number": values.dialect.as_double(s.case(numbers, on=current)),
    }
    sums = [s.column("weight"), s.column("rows")]
    unpacked = s.cross_join(s.select(single, packed, carry=sums), s.relation(slots, "slots"))

    which, _, text, number = names = [s.column(name) for name in single]
    totals = {total.name: whole_sum(total) for total in sums}
    summed = s.select(totals, unpacked, carry=names, where=s.ge(which, 0), group=names)
    ranked = s.extend(summed, {"place": s.over(s.call("dense_rank"), [which], [text, number])})
    return s.select({}, ranked, carry=[*names, *sums], where=s.le(s.column("place"), most_values))


def commonest_counts_query(rows: Rows, column: Column, wanted: Sequence[Value] = ()) -> Select:
    """The commonest values of a column with too many to fetch, with the rest summed as `other`.

    Missing values and the `wanted` keys are always listed. A hash breaks ties, since engines sort text differently.
    """
    values, cell, value, weight = rows.values, s.column("cell"), s.column("value"), s.column("weight")
    read = s.select({"cell": s.column(CELL), "value": values.value(column)}, rows.query(), carry=[s.column(WEIGHT)])
    counted = s.select({"weight": rows.total()}, read, carry=[cell, value], group=[cell, value])
    key = s.column("key")
    if column.kind == "text":
        missing, tie = s.eq(key, s.string("")), values.dialect.tie_hash(key)
    else:
        missing, tie = values.dialect.is_missing(key), key
    keyed = s.extend(counted, {"key": values.key(value) if column.kind == "text" else value})
    totalled = s.extend(keyed, {"total": s.case([(missing, 0)], s.over(s.call("sum", weight), [key]))})
    place = s.over(s.call("dense_rank"), order=[s.descending(s.column("total")), tie])
    rare = s.all_of(s.negate(missing), s.gt(s.column("place"), MAX_CATEGORIES))
    if literals := [values.literal(own) for own in wanted if own is not None]:
        rare = s.all_of(rare, s.negate(s.is_in(key, literals)))
    listed = {"other": s.case([(rare, 1)], 0), "value": s.case([(s.negate(rare), value)])}
    merged = s.select(listed, s.extend(totalled, {"place": place}), carry=[cell, weight])
    names = [cell, s.column("other"), value]
    return s.select({"weight": whole_sum(weight)}, merged, carry=names, group=names)
