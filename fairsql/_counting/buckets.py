"""Count a column of many distinct numbers in a bounded number of exact buckets."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from fairsql._counting.results import floats, split_by_set
from fairsql._counting.rows import CELL, WEIGHT, Rows
from fairsql._model.arrays import UNKNOWN, Floats, Ints
from fairsql._model.columns import Column
from fairsql._model.fitted import Span
from fairsql._sql import syntax as s
from fairsql._sql.dialects import Dialect
from fairsql._sql.syntax import Expr, Select

_HUGE = 1e290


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
        """The rows that `counts` lacks."""
        return self.missing

    @cached_property
    def low(self) -> Floats:
        return np.asarray(self.lows.min(axis=1))

    @cached_property
    def high(self) -> Floats:
        return np.asarray(self.highs.max(axis=1))

    def span(self, special: tuple[float, ...] = ()) -> Span | None:
        ends = np.concatenate([self.low, self.high])
        ends = ends[np.isfinite(ends) & ~np.isin(ends, special)]
        return Span(self.column.name, float(ends.min()), float(ends.max())) if len(ends) else None


@dataclass(frozen=True)
class Split:
    """A bucket to be cut into equal parts."""

    low: float
    high: float
    parts: int


def bucket_counts_query(rows: Rows, columns: Sequence[Column], buckets: Sequence[Sequence[Split] | int]) -> Select:
    """Each column's numbers by `bucket`, with their `low` and `high`.

    An integer asks for all values, rounded to that many bits; the missing ones have a NULL bucket. Splits
    ask for the parts of those buckets alone; all other values have a NULL bucket.
    """
    dialect, cell = rows.values.dialect, s.column(CELL)
    numbers = [s.column(f"value_{i}") for i in range(len(columns))]
    keys = [s.column(f"key_{i}") for i in range(len(columns))]
    carried = [cell, s.column(WEIGHT)]
    read = s.select(
        {value.name: rows.values.value(c) for value, c in zip(numbers, columns, strict=True)},
        rows.query(),
        carry=carried,
    )
    keyed = {
        key.name: _rounded(dialect, value, how) if isinstance(how, int) else _part(dialect, value, how, 0)
        for key, value, how in zip(keys, numbers, buckets, strict=True)
    }
    which = s.which_set(keys)
    outputs = {
        "which": which,
        "cell": cell,
        "bucket": s.coalesce(*keys),
        "weight": rows.total(),
        "low": s.pick(which, [s.call("min", value) for value in numbers]),
        "high": s.pick(which, [s.call("max", value) for value in numbers]),
    }
    return s.select(outputs, s.extend(read, keyed), group=s.grouping_sets([cell, key] for key in keys))


def _rounded(dialect: Dialect, value: Expr, bits: int) -> Expr:
    """Veltkamp's splitting rounds the mantissa with plain arithmetic, bit for bit alike on every engine."""
    scaled = s.mul(value, dialect.exact_double(2.0 ** (53 - bits) + 1))
    size = s.call("abs", value)
    branches = [
        (dialect.is_missing(value), None),
        (s.le(size, dialect.double(_HUGE)), s.sub(scaled, s.sub(scaled, value))),
        (s.lt(size, dialect.double(math.inf)), s.mul(s.call("sign", value), dialect.double(10 * _HUGE))),
    ]
    return s.case(branches, value)


def _part(dialect: Dialect, value: Expr, splits: Sequence[Split], first: int) -> Expr:
    """A binary search for the value's split, then its part there, numbered on from `first`."""
    if len(splits) > 1:
        lower, upper = splits[: len(splits) // 2], splits[len(splits) // 2 :]
        after = first + sum(split.parts + 1 for split in lower)
        in_lower = s.le(value, dialect.double(lower[-1].high))
        return s.case([(in_lower, _part(dialect, value, lower, first))], _part(dialect, value, upper, after))
    split = splits[0]
    low = dialect.double(split.low)
    share = s.div(s.cast(s.sub(value, low), "DOUBLE"), dialect.double(split.high - split.low))
    part = dialect.as_double(s.add(s.call("floor", s.mul(share, split.parts)), first))
    return s.case([(s.all_of(s.ge(value, low), s.le(value, dialect.double(split.high))), part)])


# Says into how many parts each bucket should be split: 5 or more, or 0 to leave it whole.
Refinement = Callable[[NumberCounts], Floats]


def count_buckets(rows: Rows, columns: Sequence[Column], bits: int) -> list[NumberCounts]:
    found = rows.source.fetch(bucket_counts_query(rows, columns, [bits] * len(columns)))
    return [number_counts(rows, *pair) for pair in zip(columns, split_by_set(found, len(columns)), strict=True)]


def refine(rows: Rows, counted: Sequence[NumberCounts], parts_of: Refinement) -> list[NumberCounts]:
    """Split buckets, one pass for all the columns at a time, until none that holds several values is asked for."""
    counted = list(counted)
    while True:
        parts = [np.where(c.low < c.high, np.ceil(parts_of(c)), 0) for c in counted]
        coarse = [i for i, wanted in enumerate(parts) if wanted.any()]
        if not coarse:
            return counted
        splits = [splits_of(counted[i].low, counted[i].high, parts[i]) for i in coarse]
        found = rows.source.fetch(bucket_counts_query(rows, [counted[i].column for i in coarse], splits))
        for i, part in zip(coarse, split_by_set(found, len(coarse)), strict=True):
            old, whole = counted[i], parts[i] == 0
            new = number_counts(rows, old.column, part)
            rows.require_unchanged(np.array_equal(new.counts.sum(axis=0), old.counts[~whole].sum(axis=0)))
            order = np.argsort(np.concatenate([old.low[whole], new.low]))
            counted[i] = NumberCounts(
                old.column,
                np.concatenate([old.lows[whole], new.lows])[order],
                np.concatenate([old.highs[whole], new.highs])[order],
                np.concatenate([old.counts[whole], new.counts])[order],
                old.missing,
                np.concatenate([old.labelled_low[whole], new.labelled_low])[order],
                np.concatenate([old.labelled_high[whole], new.labelled_high])[order],
            )


def splits_of(lows: Floats, highs: Floats, parts: Floats) -> list[Split]:
    """Close neighbours of like width are split as one, which is cheaper to search and still narrows each."""
    low = lows.tolist()
    high = highs.tolist()
    splits: list[Split] = []
    first_width = 0.0
    for bucket in np.flatnonzero(parts).tolist():
        split, width = Split(low[bucket], high[bucket], int(parts[bucket])), high[bucket] - low[bucket]
        follows = bucket > 0 and parts[bucket - 1] > 0 and low[bucket] - high[bucket - 1] < first_width / 10
        if follows and first_width / 2 <= width <= 2 * first_width and math.isfinite(split.high - splits[-1].low):
            splits[-1] = Split(splits[-1].low, split.high, splits[-1].parts + split.parts)
        else:
            splits.append(split)
            first_width = width
    return splits


def number_counts(
    rows: Rows, column: Column, found: pa.Table, names: tuple[str, str, str] = ("bucket", "low", "high")
) -> NumberCounts:
    """From one column's rows of a count query. `names` are its bucket, low and high columns."""
    bucket, low, high = (floats(found[name]) + 0.0 for name in names)
    present = ~np.isnan(bucket)
    buckets, index = np.unique(bucket, return_inverse=True)  # NaN sorts last, so the missing values get the last place
    buckets = buckets[~np.isnan(buckets)]
    counts = rows.to_array(found, index, len(buckets) + 1)
    _, group, label = rows.decode_cells(found)
    place = (index * rows.groups + group)[present]
    lows = np.full((len(buckets), rows.groups), np.inf)
    highs = -lows
    np.minimum.at(lows.reshape(-1), place, low[present])
    np.maximum.at(highs.reshape(-1), place, high[present])
    has_label = present & (label != UNKNOWN)
    labelled_low = np.full(len(buckets), np.inf)
    labelled_high = -labelled_low
    np.minimum.at(labelled_low, index[has_label], low[has_label])
    np.maximum.at(labelled_high, index[has_label], high[has_label])
    return NumberCounts(column, lows, highs, counts[:-1], counts[-1], labelled_low, labelled_high)
