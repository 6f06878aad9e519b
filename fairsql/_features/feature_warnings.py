"""Warnings about a feature that fits without an error, but probably not as the caller meant."""

import re
from collections.abc import Iterator

import numpy as np

from fairsql._counting.buckets import NumberCounts
from fairsql._features.binned import BinnedFeature
from fairsql._features.binning import MAX_RANGES
from fairsql._features.counter import CategoryCounts
from fairsql._model.arrays import GROUP_AXIS, LABEL_AXIS, Floats, Ints, labelled, row_totals
from fairsql._model.bins import Ranges
from fairsql._model.columns import LARGEST_CUT, LARGEST_EXACT_INTEGER, Column
from fairsql._model.errors import listing
from fairsql._model.floats import as_float32
from fairsql._model.notes import Note, warning

_LEAK_ACCURACY = 0.95

_NUMBER = re.compile(r"\s*[-+]?[$€£]?(\d[\d,]*\.?\d*|\.\d+)%?\s*")
_LEADING_ZERO = re.compile(r"\s*0\d")
_MOSTLY_NUMBERS = 0.9

_FREQUENT_SHARE = 0.01
_FEWEST_OTHER_VALUES = 8  # a column with fewer values than this, besides the suspects, may hold nothing but codes
_MOST_CODES = 4  # at each end
_FAR = 3  # times the width of the other values
_ALL_NINES = [number for digits in range(2, 16) for number in (10.0**digits - 1, as_float32(10.0**digits - 1))]


def leakage_warning(column: Column, counts: Ints, unit: int) -> Note | None:
    """Warn if one feature's bins alone predict nearly all labels, and far more than the majority label does."""
    by_label = labelled(counts).sum(axis=GROUP_AXIS)
    rarer_label = by_label.sum(axis=0).argmin()
    majority_errors = by_label[:, rarer_label]
    # A bin of one row always matches its own label, so it counts as predicting the majority label.
    errors = np.where(row_totals(by_label) > unit, by_label.min(axis=LABEL_AXIS), majority_errors).sum()
    accuracy = 1 - errors / by_label.sum()
    if accuracy < _LEAK_ACCURACY or errors > majority_errors.sum() / 2:
        return None
    return warning(
        "leakage",
        f"{column.name!r} alone predicts {accuracy:.1%} of the labels, which suggests leakage. If it is only "
        f"known after the outcome, pass exclude=[{column.name!r}].",
    )


def numbers_as_text_warning(counted: CategoryCounts) -> Note | None:
    """Warn of a text column that holds many different numbers, unless leading zeros show that they are codes."""
    texts = [value for value in counted.values if isinstance(value, str) and value.strip()]
    words = sorted(text for text in texts if not _NUMBER.fullmatch(text))
    numbers = len(texts) - len(words)
    if numbers <= max(MAX_RANGES, _MOSTLY_NUMBERS * len(texts)) or any(map(_LEADING_ZERO.match, texts)):
        return None
    name = counted.column.name
    beside = f", beside {listing(words, 3)}" if words else ""
    return warning(
        "numbers_as_text",
        f"{name!r} is text that holds numbers{beside}, so it is fitted as categories and their order is lost. "
        f"Cast it to a number in a view, as with TRY_CAST, or pass categorical=[{name!r}] if they are codes.",
    )


def date_warning(column: Column) -> Note:
    return warning(
        "date",
        f"{column.name!r} holds dates, and every later date gets the points of its last bin. Pass "
        f"exclude=[{column.name!r}], or turn it into a duration in a view. Naming it in features= keeps it.",
    )


def kept_copy_warning(column: Column, reason: str, option: str) -> Note:
    return warning(
        "copy",
        f"{column.name!r} is {reason}, and is kept because {option}= names it. The model then reads "
        "that group through it, even with blind=True.",
    )


def empty_ranges_note(feature: BinnedFeature) -> Note | None:
    """Name the user's own ranges that have no labelled row."""
    bins = feature.bins
    labelled_rows = row_totals(labelled(feature.counts))
    empty = [index for index in bins.rising if not labelled_rows[index]]
    if len(empty) in (0, len(bins.rising)):
        return None
    labels = bins.labels()
    return Note(
        "empty_bins",
        f"No labelled row has {bins.column.name!r} in {listing(labels[index] for index in empty)}. Such a row gets "
        "the points of a neighbouring bin, and the status out_of_range.",
    )


def special_codes_warning(counted: NumberCounts, bins: Ranges, row_weight: float) -> Note | None:
    """Warn of whole numbers that look like codes for "unknown", such as -9 or 99999999, and are not in `special=`.

    `row_weight` is the weight of a typical row.
    """
    ordinary = np.isfinite(counted.low) & np.isfinite(counted.high) & ~np.isin(counted.low, list(bins.bin_by_code))
    low = counted.low[ordinary]
    high = counted.high[ordinary]
    rows = row_totals(counted.counts)[ordinary]

    # A lone outlier is no code, unless it is written like one. 99999998 and 99999999 can share a bucket.
    is_repeated = (low == high) & (rows > row_weight)
    is_nines = (np.isin(abs(low), _ALL_NINES) | np.isin(abs(high), _ALL_NINES)) & (low > high - 10)
    suspects = {bucket for bucket in _far_from_the_rest(low, high) if is_repeated[bucket] or is_nines[bucket]}
    # Rare negative numbers next to 0 may be the tail of a real quantity.
    is_frequent_among_many = (rows >= _FREQUENT_SHARE * rows.sum()) & (len(low) > 2 * MAX_RANGES)
    for bucket in _few_negatives(low, high):
        if is_repeated[bucket] and (is_frequent_among_many[bucket] or _negatives_stand_apart(low, high)):
            suspects.add(bucket)
    if bins.cuts_start_bins:
        # The user's own cuts may already keep a code apart.
        bin_of_bucket = bins.bins_of(low.tolist())
        bins_of_others = {index for bucket, index in enumerate(bin_of_bucket) if bucket not in suspects}
        suspects = {bucket for bucket in suspects if bin_of_bucket[bucket] in bins_of_others}

    edges = {float(edge) for bucket in suspects for edge in (low[bucket], high[bucket])}
    codes = [_as_typed(edge) for edge in sorted(edges) if edge.is_integer()]
    if not codes:
        return None
    name = counted.column.name
    holds = "often holds" if rows[sorted(suspects)].sum() >= _FREQUENT_SHARE * rows.sum() else "holds"
    if max(map(abs, codes)) < LARGEST_CUT:
        advice = f"Give each code a bin of its own with special={ {name: [*map(_as_typed, bins.special), *codes]} }."
    else:
        advice = "Turn it into NULL in a view."  # special= takes no number that large
    return warning(
        "codes",
        f"{name!r} {holds} {listing(codes)}, far from its other values. If that is a code, it is scored like a real "
        f"number. {advice}",
    )


def _as_typed(number: float) -> float:
    """Return a number as a user would type it: -9 for -9.0, but 1e+300 rather than its 301 digits."""
    return int(number) if number.is_integer() and abs(number) < LARGEST_EXACT_INTEGER else number


def _far_from_the_rest(low: Floats, high: Floats) -> Iterator[int]:
    """Yield the few buckets at either end that a gap of several times the others' width sets apart."""
    low = low / 2  # halved so that no difference overflows
    high = high / 2
    for few in range(1, min(_MOST_CODES, len(low) - _FEWEST_OTHER_VALUES) + 1):
        gap_above_lowest = low[few] - high[few - 1]
        if gap_above_lowest / _FAR > high[-1 - _MOST_CODES] - low[few]:
            yield from range(few)
        gap_below_highest = low[-few] - high[-few - 1]
        if gap_below_highest / _FAR > high[-few - 1] - low[_MOST_CODES]:
            yield from range(len(low) - few, len(low))


def _few_negatives(low: Floats, high: Floats) -> range:
    """Return the buckets of negative numbers, if there are only a few in a column of many others."""
    negatives = int((high < 0).sum())
    is_few = negatives <= min(_MOST_CODES, len(low) - _FEWEST_OTHER_VALUES)
    return range(negatives if is_few else 0)


def _negatives_stand_apart(low: Floats, high: Floats) -> bool:
    """Return whether the gap above the negative numbers is over twice the step between the next two values."""
    first = int((high < 0).sum())
    return bool(low[first] / 4 - high[first - 1] / 4 > low[first + 1] / 2 - low[first] / 2)
