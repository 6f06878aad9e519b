"""Count a column of many distinct numbers in a bounded number of buckets, with exact counts and ends.

`count_buckets` groups the numbers by their leading bits. `refine` then splits the buckets that are too coarse into
pieces of equal width, in further passes.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from fairsql._counting.results import floats, split_by_set
from fairsql._counting.rows import CELL, WEIGHT, Rows
from fairsql._model.arrays import UNKNOWN, Floats, Ints
from fairsql._model.bins import Ranges
from fairsql._model.columns import Column
from fairsql._model.fitted import Span
from fairsql._sql import syntax as s
from fairsql._sql.dialects import Dialect
from fairsql._sql.syntax import Expr, Select
from fairsql._sql.values import ValueExpressions

_HUGE = 1e290  # rounding a larger number would overflow
_NUDGE = 2.0**-30  # relative, and far less than the width of a bucket


@dataclass(frozen=True)
class NumberCounts:
    """Disjoint buckets in rising order. A bucket with low == high holds one value."""

    column: Column
    lows: Floats  # by bucket and group; +inf where the group has no row in the bucket
    highs: Floats  # likewise, with -inf
    counts: Ints  # by bucket, fold, group and label
    missing: Ints  # by fold, group and label
    labelled_low: Floats  # by bucket, the lowest number in a labelled row; +inf if there is none
    labelled_high: Floats  # likewise the highest, with -inf

    @property
    def rest(self) -> Ints:
        """The rows that are in no bucket."""
        return self.missing

    @cached_property
    def low(self) -> Floats:
        """The lowest value in each bucket."""
        return np.asarray(self.lows.min(axis=1))

    @cached_property
    def high(self) -> Floats:
        """The highest value in each bucket."""
        return np.asarray(self.highs.max(axis=1))

    @property
    def infinite(self) -> int:
        """The weight of the rows whose number is infinite."""
        return int(self.counts[np.isinf(self.low)].sum())

    def span(self, codes: Sequence[float] = (), *, labelled: bool = False) -> Span | None:
        """Return the span of the finite numbers other than the codes, in all rows or in the labelled ones."""
        edges = np.concatenate([self.labelled_low, self.labelled_high] if labelled else [self.low, self.high])
        edges = edges[np.isfinite(edges) & ~np.isin(edges, codes)]
        return Span.of(self.column.name, float(edges.min()), float(edges.max())) if len(edges) else None


@dataclass(frozen=True)
class Split:
    """A range of values to be cut into pieces of equal width."""

    low: float
    high: float
    pieces: int


@dataclass(frozen=True)
class Rounding:
    """Buckets of the numbers that round alike to this many bits. None reaches across a cut or a code of `within`."""

    bits: int
    within: Ranges | None = None  # each of its special codes is also a cut


# Given a column's buckets, says into how many pieces each should be split: 5 or more, or 0 to leave it whole.
Refinement = Callable[[NumberCounts], Floats]


def count_buckets(
    rows: Rows, columns: Sequence[Column], bits: int, within: Sequence[Ranges] = ()
) -> list[NumberCounts]:
    """Count each column in one pass, in the buckets of a `Rounding`. `within` has the ranges of any of the columns."""
    ranges = {bins.column: bins for bins in within}
    roundings = [Rounding(bits, ranges.get(column)) for column in columns]
    result = rows.source.fetch(bucket_counts_query(rows, columns, roundings))
    by_column = split_by_set(result, len(columns))
    return [number_counts(rows, column, table) for column, table in zip(columns, by_column, strict=True)]


def refine(rows: Rows, counted: Sequence[NumberCounts], refinement: Refinement) -> list[NumberCounts]:
    """Split buckets until the refinement asks for no more. Each pass serves all columns."""
    counted = list(counted)
    while True:
        # A bucket that holds one value cannot be split.
        pieces = [np.where(buckets.low < buckets.high, np.ceil(refinement(buckets)), 0) for buckets in counted]
        coarse = [i for i, wanted in enumerate(pieces) if wanted.any()]
        if not coarse:
            return counted
        splits = [splits_of(counted[i].low, counted[i].high, pieces[i]) for i in coarse]
        result = rows.source.fetch(bucket_counts_query(rows, [counted[i].column for i in coarse], splits))
        for i, table in zip(coarse, split_by_set(result, len(coarse)), strict=True):
            finer = number_counts(rows, counted[i].column, table)
            was_split = pieces[i] > 0
            rows.require_unchanged(np.array_equal(finer.counts.sum(axis=0), counted[i].counts[was_split].sum(axis=0)))
            counted[i] = _replace_buckets(counted[i], was_split, finer)


def _replace_buckets(old: NumberCounts, was_split: NDArray[np.bool_], finer: NumberCounts) -> NumberCounts:
    kept = ~was_split
    order = np.argsort(np.concatenate([old.low[kept], finer.low]))
    return NumberCounts(
        column=old.column,
        lows=np.concatenate([old.lows[kept], finer.lows])[order],
        highs=np.concatenate([old.highs[kept], finer.highs])[order],
        counts=np.concatenate([old.counts[kept], finer.counts])[order],
        missing=old.missing,
        labelled_low=np.concatenate([old.labelled_low[kept], finer.labelled_low])[order],
        labelled_high=np.concatenate([old.labelled_high[kept], finer.labelled_high])[order],
    )


def splits_of(lows: Floats, highs: Floats, pieces: Floats) -> list[Split]:
    """The ranges to split. Close neighbours of like width are joined, since fewer ranges are quicker to search."""
    low = lows.tolist()
    high = highs.tolist()
    splits: list[Split] = []
    first_width = 0.0  # of the first bucket in the last range
    for bucket in np.flatnonzero(pieces).tolist():
        split = Split(low[bucket], high[bucket], int(pieces[bucket]))
        width = split.high - split.low
        adjoins = bucket > 0 and pieces[bucket - 1] > 0 and split.low - high[bucket - 1] < first_width / 10
        if adjoins and first_width / 2 <= width <= 2 * first_width and math.isfinite(split.high - splits[-1].low):
            splits[-1] = Split(splits[-1].low, split.high, splits[-1].pieces + split.pieces)
        else:
            splits.append(split)
            first_width = width
    return splits


def number_counts(
    rows: Rows, column: Column, result: pa.Table, names: tuple[str, str, str] = ("bucket", "low", "high")
) -> NumberCounts:
    """Read one column's rows of a count query. `names` are the result's columns for the bucket and its two ends."""
    bucket, low, high = (floats(result[name]) + 0.0 for name in names)  # adding 0 turns -0 into 0
    distinct, index = np.unique(bucket, return_inverse=True)  # NaN sorts last, so missing values get the last index
    buckets = int(np.count_nonzero(~np.isnan(distinct)))
    counts = rows.to_array(result, index, buckets + 1)

    _, group, label = rows.decode_cells(result)
    present = ~np.isnan(bucket)
    bucket_and_group = (index * rows.groups + group)[present]
    lows = np.full((buckets, rows.groups), np.inf)
    highs = np.full((buckets, rows.groups), -np.inf)
    np.minimum.at(lows.reshape(-1), bucket_and_group, low[present])
    np.maximum.at(highs.reshape(-1), bucket_and_group, high[present])

    has_label = present & (label != UNKNOWN)
    labelled_low = np.full(buckets, np.inf)
    labelled_high = np.full(buckets, -np.inf)
    np.minimum.at(labelled_low, index[has_label], low[has_label])
    np.maximum.at(labelled_high, index[has_label], high[has_label])
    return NumberCounts(column, lows, highs, counts[:-1], counts[-1], labelled_low, labelled_high)


def bucket_counts_query(rows: Rows, columns: Sequence[Column], buckets: Sequence[Sequence[Split] | Rounding]) -> Select:
    """Count the rows of several numeric columns by bucket, in one scan.

    The result has a row for each column (whose index is `which`), `bucket` and `cell`, with its total `weight` and
    its `low` and `high` value.

    `buckets` says how each column is bucketed. A rounding covers all values, and the missing ones
    get a NULL bucket. With splits, each piece is a bucket, and all values outside them get a NULL bucket.
    """
    dialect = rows.values.dialect
    cell = s.column(CELL)
    numbers = [s.column(f"value_{i}") for i in range(len(columns))]
    keys = [s.column(f"key_{i}") for i in range(len(columns))]
    read = s.select(
        {number.name: rows.values.value(column) for number, column in zip(numbers, columns, strict=True)},
        rows.query(),
        carry=[cell, s.column(WEIGHT)],
    )
    keyed = {
        key.name: _bucket(rows.values, number, how)
        if isinstance(how, Rounding)
        else _piece_index(dialect, number, how, 0)
        for key, number, how in zip(keys, numbers, buckets, strict=True)
    }
    which = s.grouping_set_index(keys)
    outputs = {
        "which": which,
        "cell": cell,
        "bucket": s.coalesce(*keys),
        "weight": rows.total(),
        "low": s.pick(which, [s.call("min", number) for number in numbers]),
        "high": s.pick(which, [s.call("max", number) for number in numbers]),
    }
    return s.select(outputs, s.extend(read, keyed), group=s.grouping_sets([cell, key] for key in keys))


def _bucket(values: ValueExpressions, number: Expr, rounding: Rounding) -> Expr:
    """The rounded number. Its range moves it a little further from 0, so that buckets are still in rising order."""
    rounded = _rounded(values.dialect, number, rounding.bits)
    bins = rounding.within
    if bins is None:
        return rounded
    positions = [*(2 * index for index in bins.rising), *(2 * bins.cuts.index(code) + 1 for code in bins.special)]
    at_zero = positions[bins.bin_of(0.0)]
    distances = [abs(position - at_zero) for position in positions]
    distance = replace(values, already_read={bins.column: number}).quick_lookup(bins, distances)
    return s.mul(rounded, s.add(1, s.mul(distance, values.dialect.exact_double(_NUDGE))))


def _rounded(dialect: Dialect, value: Expr, bits: int) -> Expr:
    """The value rounded to its leading bits, by Veltkamp's splitting, which is bit for bit alike on every engine."""
    scaled = s.mul(value, dialect.exact_double(2.0 ** (53 - bits) + 1))
    size = s.call("abs", value)
    branches = [
        (dialect.is_missing(value), None),
        (s.le(size, dialect.double(_HUGE)), s.sub(scaled, s.sub(scaled, value))),
        (s.lt(size, dialect.double(math.inf)), s.mul(s.call("sign", value), dialect.double(10 * _HUGE))),
    ]
    return s.case(branches, value)


def _piece_index(dialect: Dialect, value: Expr, splits: Sequence[Split], first: int) -> Expr:
    """The index of the piece that holds the value, counted from `first`. A binary search finds its split."""
    if len(splits) > 1:
        middle = len(splits) // 2
        lower = splits[:middle]
        # A split's highest value falls just past its last piece, and so takes one more index.
        first_of_upper = first + sum(split.pieces + 1 for split in lower)
        return s.case(
            [(s.le(value, dialect.double(lower[-1].high)), _piece_index(dialect, value, lower, first))],
            _piece_index(dialect, value, splits[middle:], first_of_upper),
        )
    split = splits[0]
    low = dialect.double(split.low)
    share = s.div(s.cast(s.sub(value, low), "DOUBLE"), dialect.double(split.high - split.low))
    index = dialect.as_double(s.add(s.call("floor", s.mul(share, split.pieces)), first))
    return s.case([(s.all_of(s.ge(value, low), s.le(value, dialect.double(split.high))), index)])
