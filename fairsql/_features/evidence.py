"""Find the values that the labelled training rows say nothing about.

A lender has labels only for those whom it approved. Those it always refused have values that no labelled row has,
and such a value would otherwise get the points of whichever bin it falls in, as if they had been learned for it.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from msgspec.structs import replace

from fairsql._counting.buckets import NumberCounts
from fairsql._counting.rows import Rows
from fairsql._features.binned import BinnedFeature
from fairsql._features.binning import round_between
from fairsql._features.counter import CategoryCounts
from fairsql._model.arrays import GROUP_AXIS, UNKNOWN, YES, Ints, labelled, row_totals
from fairsql._model.bins import Categories, Ranges
from fairsql._model.columns import Value, key_of, key_order
from fairsql._model.fitted import NoEvidence
from fairsql._model.floats import in_other_type

MANY_ROWS = 10  # fewer unlabelled rows than this are never taken for a kind of applicant that gets no label
_CHANCE = 0.001  # that a column has so many together with no label, if labels are missing at random

Interval = tuple[float, float]  # from a start up to, but not including, a stop


def no_evidence_in_categories(counted: CategoryCounts, feature: BinnedFeature, rows: Rows) -> NoEvidence | None:
    """Find the categories whose bin has no labelled row, and the frequent ones that have none in a shared bin."""
    bins = feature.bins
    assert isinstance(bins, Categories)
    has_labels = _has_labels(feature.counts)
    lacking = {
        key_of(value): value
        for value, index in zip(bins.values, bins.bin_indexes, strict=True)
        if not has_labels[index]
    }
    by_key = defaultdict[Value, Ints](lambda: np.zeros_like(counted.rest))
    for value, counts in zip(counted.values, counted.counts, strict=True):
        by_key[key_of(value)] += counts
    many = _many_unlabelled(rows, trials=len(by_key))
    spellings = dict(zip(bins.keys, bins.values, strict=True))
    for key in sorted(by_key, key=key_order):
        if not labelled(by_key[key]).any() and by_key[key].sum() >= many:
            lacking.setdefault(key, spellings.get(key, key))
    other_lacks_labels = bins.other and not has_labels[-1]
    if not lacking and not other_lacks_labels:
        return None
    return NoEvidence(bins.column.name, values=tuple(lacking.values()), other=other_lacks_labels)


def no_evidence_in_numbers(counted: NumberCounts, feature: BinnedFeature, rows: Rows) -> NoEvidence | None:
    """Find the bins with no labelled row, and the ranges where many rows have no label and none has one."""
    bins = feature.bins
    assert isinstance(bins, Ranges)
    has_labels = _has_labels(feature.counts)
    values: list[Value] = [code for code in bins.special if not has_labels[bins.bin_of(code)]]
    if bins.missing and not has_labels[-1]:
        values.append(None)
    # A learned range always has labelled rows, unless it is the only one.
    edges = bins.edges
    empty_bins = [(edges[index], edges[index + 1]) for index in bins.rising if not has_labels[index]]
    return no_evidence_in_ranges(counted, rows, list(bins.bin_by_code), empty_bins, values)


def no_evidence_in_ranges(
    counted: NumberCounts,
    rows: Rows,
    codes: Sequence[float] = (),
    empty_bins: Sequence[Interval] = (),
    values: Sequence[Value] = (),
) -> NoEvidence | None:
    """Add a column's unlabelled ranges to what its bins lack. It is None if no training row lacks evidence either."""
    ranges = _merged([*empty_bins, *_unlabelled_ranges(counted, rows, codes)])
    # Infinite numbers are always out of range. Any other such rows have no label, so this is an upper bound, which
    # `with_rows_lacking_evidence` replaces by a count.
    most_out_of_range = counted.infinite
    if ranges or _has_rows_beyond_labelled_span(counted, codes):
        most_out_of_range += int(rows.totals[:, UNKNOWN].sum())
    if ranges or values or most_out_of_range:
        return NoEvidence(counted.column.name, ranges, tuple(values), rows_out_of_range=most_out_of_range / rows.unit)
    return None


def row_weight(rows: Rows) -> float:
    """Return the weight that counts as one row: 1, as weights are copies, or the mean weight if that is less."""
    return float(min(rows.unit, rows.totals.sum() / rows.count))


def _has_labels(counts: Ints) -> list[bool]:
    return [bool(total) for total in row_totals(labelled(counts))]


def _many_unlabelled(rows: Rows, trials: int) -> float:
    """Return the weight of rows, all unlabelled, that chance would not bring together in any of so many tries."""
    unlabelled_share = rows.totals[:, UNKNOWN].sum() / rows.totals.sum()
    if not 0 < unlabelled_share < 1:
        return math.inf
    unlikely_rows = math.log(_CHANCE / max(trials, 1)) / math.log(unlabelled_share)
    return max(MANY_ROWS, unlikely_rows) * row_weight(rows)


def _unlabelled_ranges(counted: NumberCounts, rows: Rows, codes: Sequence[float]) -> Iterator[Interval]:
    """Yield each gap between the labelled numbers, or beyond them, that holds many unlabelled rows."""
    many = _many_unlabelled(rows, trials=len(counted.low))
    if math.isinf(many):
        return
    ordinary = np.flatnonzero(~np.isin(counted.low, codes))
    weights = row_totals(counted.counts)[ordinary]
    with_labels = np.flatnonzero(row_totals(labelled(counted.counts))[ordinary]).tolist()
    for before, after in pairwise([-1, *with_labels, len(ordinary)]):
        if weights[before + 1 : after].sum() >= many:
            start = -math.inf if before < 0 else _start_of_gap(counted, ordinary[before], ordinary[before + 1])
            stop = math.inf if after == len(ordinary) else _stop_of_gap(counted, ordinary[after - 1], ordinary[after])
            if start < stop:
                yield start, stop


def _start_of_gap(counted: NumberCounts, labelled_bucket: int, unlabelled_bucket: int) -> float:
    """Return a number above the last labelled one before a gap, and at or below the first unlabelled one."""
    last = float(counted.labelled_high[labelled_bucket])
    if last == counted.high[labelled_bucket]:
        start = round_between(last, float(counted.low[unlabelled_bucket]))
        if start > last:
            return _lowest_form(start, above=last)
    # The unlabelled numbers begin within the labelled bucket, so the gap starts at once.
    return math.nextafter(max(last, in_other_type(last) or last), math.inf)


def _stop_of_gap(counted: NumberCounts, unlabelled_bucket: int, labelled_bucket: int) -> float:
    """Return a number above the last unlabelled one in a gap, and at or below the first labelled one after it."""
    first = float(counted.labelled_low[labelled_bucket])
    last_unlabelled = float(counted.high[unlabelled_bucket])
    if first == counted.low[labelled_bucket]:
        stop = round_between(last_unlabelled, first)
        if stop > last_unlabelled:
            return _lowest_form(stop, above=last_unlabelled)
    return _lowest_form(first, above=last_unlabelled)


def _lowest_form(number: float, above: float) -> float:
    """Return the lower of a number's FLOAT and DOUBLE forms, so that both reach it, if that is still `above`."""
    other = in_other_type(number)
    return other if other is not None and above < other < number else number


def _merged(intervals: Sequence[Interval]) -> tuple[Interval, ...]:
    """Sort intervals, and join those that touch or overlap."""
    merged: list[Interval] = []
    for start, stop in sorted(intervals):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(merged[-1][1], stop))
        elif start < stop:
            merged.append((start, stop))
    return tuple(merged)


def _has_rows_beyond_labelled_span(counted: NumberCounts, codes: Sequence[float]) -> bool:
    trusted = counted.span(codes, labelled=True)
    whole = counted.span(codes)
    if counted.column.family != "number" or trusted is None or whole is None:
        return False
    low, high = trusted.allowed
    return whole.low < low or whole.high > high


def merge_empty_ranges(feature: BinnedFeature) -> BinnedFeature:
    """Join each of the user's ranges that has no labelled row to a neighbour, so that both get the same points.

    Between two neighbours it joins the one with the lower favorable rate. Points are fitted on these bins, and the
    model then shows them in the user's own.
    """
    bins, counts = feature
    if not isinstance(bins, Ranges):
        return feature
    by_label = labelled(counts).sum(axis=GROUP_AXIS)
    with_labels = [index for index in bins.rising if by_label[index].any()]
    if len(with_labels) in (0, len(bins.rising)):
        return feature
    favorable_rate = {index: by_label[index, YES] / by_label[index].sum() for index in with_labels}
    starts = [
        upper if favorable_rate[lower] <= favorable_rate[upper] else lower + 1 for lower, upper in pairwise(with_labels)
    ]
    codes_and_missing = range(len(bins.rising), bins.size)
    merged_bins = replace(bins, cuts=tuple(bins.cuts[start - 1] for start in starts))
    return BinnedFeature(merged_bins, np.add.reduceat(counts, [0, *starts, *codes_and_missing]))
