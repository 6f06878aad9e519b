"""Warnings about a feature that fits without an error, and probably not as the caller meant."""

import re
from collections.abc import Iterator

import numpy as np

from fairsql._counting.buckets import NumberCounts
from fairsql._features.binning import MAX_RANGES
from fairsql._features.counter import CategoryCounts
from fairsql._model.arrays import Ints, labelled
from fairsql._model.columns import Column
from fairsql._model.errors import listing
from fairsql._model.notes import Note, warning

_LEAK_ACCURACY = 0.95
_NUMBER = re.compile(r"\s*[-+]?[$€£]?(\d[\d,]*\.?\d*|\.\d+)%?\s*")
_LEADING_ZERO = re.compile(r"\s*0\d")
_FREQUENT = 0.01
_FEWEST_VALUES = 8  # a column with fewer others holds codes throughout
_MOST_CODES = 4
_FAR = 3  # times the width of the other values


def leakage_warning(column: Column, counts: Ints, unit: int) -> Note | None:
    by_label = labelled(counts).sum(axis=1)
    rarer = by_label.sum(axis=0).argmin()
    # A bin of one row always matches its own label, so it is credited with the majority's guess.
    errors = np.where(by_label.sum(axis=1) > unit, by_label.min(axis=1), by_label[:, rarer]).sum()
    majority_errors = by_label[:, rarer].sum()
    accuracy = 1 - errors / by_label.sum()
    if accuracy < _LEAK_ACCURACY or errors > majority_errors / 2:
        return None
    return warning(
        "leakage",
        f"{column.name!r} alone predicts {accuracy:.1%} of the labels, which suggests leakage. If it is only "
        f"known after the outcome, pass exclude=[{column.name!r}].",
    )


def numbers_as_text_warning(counted: CategoryCounts) -> Note | None:
    texts = [value for value in counted.values if isinstance(value, str) and value.strip()]
    words = sorted(text for text in texts if not _NUMBER.fullmatch(text))
    if len(texts) - len(words) <= max(MAX_RANGES, 0.9 * len(texts)) or any(map(_LEADING_ZERO.match, texts)):
        return None
    name, beside = counted.column.name, f", beside {listing(words, 3)}" if words else ""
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


def special_codes_warning(counted: NumberCounts, special: tuple[float, ...]) -> Note | None:
    kept = np.isfinite(counted.low) & np.isfinite(counted.high) & ~np.isin(counted.low, special)
    low, high, rows = counted.low[kept], counted.high[kept], counted.counts.sum(axis=(1, 2, 3))[kept]
    frequent = (low == high) & (low == np.floor(low)) & (rows >= max(_FREQUENT * rows.sum(), 2))
    codes = [int(low[i]) for i in sorted({*_apart(low, high)}) if frequent[i]]
    if not codes:
        return None
    name = counted.column.name
    return warning(
        "codes",
        f"{name!r} often holds {listing(codes)}, far from its other values. A code would share a bin with real "
        f"numbers, so give each its own with special={ {name: codes} }.",
    )


def _apart(low: np.ndarray, high: np.ndarray) -> Iterator[int]:
    """The buckets at either end that a wide gap, or being the few negative ones, sets apart from the rest."""
    low, high = low / 2, high / 2  # so that no difference overflows
    for few in range(1, min(_MOST_CODES, len(low) - _FEWEST_VALUES) + 1):
        step = low[few] - high[few - 1]
        negative = high[few - 1] < 0 <= low[few] and (step / 2 > low[few + 1] - low[few] or len(low) > 2 * MAX_RANGES)
        if negative or step / _FAR > high[-1 - _MOST_CODES] - low[few]:
            yield from range(few)
        if (low[-few] - high[-few - 1]) / _FAR > high[-few - 1] - low[_MOST_CODES]:
            yield from range(len(low) - few, len(low))
