"""Choose a feature's bins from its label counts."""

import heapq
import math
import sys
from collections import defaultdict
from itertools import pairwise

import numpy as np
from msgspec.structs import replace

from fairsql._counting.buckets import NumberCounts
from fairsql._counting.spellings import commonest_spellings
from fairsql._features.binned import BinnedFeature
from fairsql._features.counter import CategoryCounts
from fairsql._features.given_bins import GivenBins
from fairsql._model.arrays import FOLD_AXIS, GROUP_AXIS, LABEL_AXIS, Flags, Floats, Ints, labelled, row_totals
from fairsql._model.bins import MAX_CATEGORIES, Bins, Categories, Ranges
from fairsql._model.columns import Value, key_of, key_order
from fairsql._model.floats import Aliases, aliases_of, as_written

MAX_RANGES = 32
# Up to this many labelled rows, a regression chooses its penalty. With more, the choice no longer changes the ranking.
SMALL_TABLE_ROWS = 20_000
_SMOOTHED_BINS = 10
_FEWEST_SMOOTHED_ROWS = 50  # labelled, in a bin that no test of its gain has called for
_SECONDS_PER_DAY = 86_400


def bin_feature(
    counted: CategoryCounts | NumberCounts, held_out: int | None, unit: int, given: GivenBins, min_share: float
) -> BinnedFeature:
    """Choose bins from the rows outside the held-out fold, and count those rows in them."""
    counts = without_fold(counted.counts, held_out)
    rest = without_fold(counted.rest, held_out)
    min_rows = min_share * (counts.sum() + rest.sum())
    if isinstance(counted, NumberCounts):
        return _bin_numbers(counted, counts, rest, unit, given, min_rows)
    return _bin_categories(counted, counts, rest, given, min_rows)


def plain_bins(counted: CategoryCounts | NumberCounts) -> BinnedFeature:
    """Bin a column without looking at the labels, to test whether it copies a protected column.

    Bins that are chosen to predict the label could merge the very values that tell groups apart.
    """
    if isinstance(counted, CategoryCounts):
        return bin_feature(counted, held_out=None, unit=1, given=GivenBins(), min_share=0)
    rows = row_totals(counted.counts)
    if len(rows) <= MAX_RANGES:
        cuts = counted.high[:-1]
    else:
        quantile = (rows.cumsum() - rows / 2) * MAX_RANGES // max(rows.sum(), 1)
        cuts = counted.high[np.flatnonzero(np.diff(quantile))]
    bins = Ranges(counted.column, tuple(cuts.tolist()), missing=True)
    return _count_in_ranges(bins, counted, without_fold(counted.counts, None), without_fold(counted.missing, None))


def fitted_to_numbers(bins: Ranges, counted: NumberCounts, given: GivenBins) -> Ranges:
    """Return a given card's ranges with the aliases and the common values that these numbers call for."""
    aliases = _code_aliases(counted, given)
    if not bins.cuts_start_bins:
        aliases += _cut_aliases(counted, [cut for cut in bins.cuts if cut not in bins.special])
    return replace(bins, aliases=aliases, common=_common_values(counted, row_totals(counted.counts)))


def count_in_bins(bins: Bins, counted: CategoryCounts | NumberCounts, held_out: int | None) -> BinnedFeature:
    """Count the rows outside the held-out fold in a given card's bins. Those that are in no bin are left out."""
    counts = without_fold(counted.counts, held_out)
    rest = without_fold(counted.rest, held_out)
    if isinstance(counted, NumberCounts):
        assert isinstance(bins, Ranges)
        return _count_in_ranges(bins, counted, counts, rest * bins.missing)
    assert isinstance(bins, Categories)
    bin_counts = np.zeros((bins.size, *rest.shape), dtype=np.int64)
    find_bin = bins.value_finder()
    for value, count in zip(counted.values, counts, strict=True):
        if (index := find_bin(value)) is not None:
            bin_counts[index] += count
    bin_counts[-1] += rest * bins.other
    return BinnedFeature(bins, bin_counts)


def without_fold(counts: Ints, held_out: int | None) -> Ints:
    """Sum counts over the folds, leaving out the held-out one."""
    total = counts.sum(axis=FOLD_AXIS)
    return np.asarray(total if held_out is None else total - counts.take(held_out, axis=FOLD_AXIS))


def _bin_categories(
    counted: CategoryCounts, counts: Ints, unlisted: Ints, given: GivenBins, min_rows: float
) -> BinnedFeature:
    """Give each category, or each of the user's sets, a bin. The rare or unlisted ones share the bin `other`."""
    spellings = commonest_spellings(counted.values, row_totals(counts).tolist())
    by_key = defaultdict[Value, Ints](lambda: np.zeros_like(unlisted))
    for value, count in zip(counted.values, counts, strict=True):
        by_key[key_of(value)] += count
    rows = {key: int(count.sum()) for key, count in by_key.items() if count.any()}
    seen = sorted(rows, key=lambda key: (-rows[key], key_order(key)))

    if given.sets:
        spellings = {key_of(value): value for value in given.categories} | spellings
        keys_by_bin = [[key_of(value) for value in values] for values in given.sets]
        if None in seen and None not in given.categories:
            keys_by_bin.append([None])
    else:
        rare = _rare_categories(seen, rows, int(unlisted.sum()), min_rows)
        keys_by_bin = [[key] for key in seen if key not in rare]

    listed = [key for keys in keys_by_bin for key in keys]
    bin_counts = [np.sum([by_key[key] for key in keys], axis=0) for keys in keys_by_bin]
    other = unlisted + sum(by_key[key] for key in seen if key not in listed)
    has_other = counted.other is not None or bool(other.any())
    if has_other:
        bin_counts.append(other)
    bin_indexes = tuple(index for index, keys in enumerate(keys_by_bin) for _ in keys)
    bins = Categories(
        counted.column,
        values=tuple(spellings[key] for key in listed),
        other=has_other,
        merged=bin_indexes if len(listed) > len(keys_by_bin) else (),
        aliases=aliases_of(listed),
    )
    return BinnedFeature(bins, np.stack(bin_counts))


def _rare_categories(
    commonest_first: list[Value], rows: dict[Value, int], rows_in_other: int, min_rows: float
) -> set[Value]:
    """Return the categories that join `other`: the rarest, until both the rest and `other` have `min_rows`."""
    rare: set[Value] = set()
    for key in reversed(commonest_first):
        if key is None:
            continue  # the missing bin may be of any size
        if rows[key] >= min_rows and not 0 < rows_in_other < min_rows:
            break
        rare.add(key)
        rows_in_other += rows[key]
    return rare


def _bin_numbers(
    counted: NumberCounts, counts: Ints, missing: Ints, unit: int, given: GivenBins, min_rows: float
) -> BinnedFeature:
    """Count a numeric feature in ranges, between the user's cuts or else between learned ones."""
    rows = row_totals(counts)
    seen = rows > 0
    single_valued = bool((counted.low == counted.high)[seen].all())
    aliases = _code_aliases(counted, given)
    cuts = given.cuts
    if not cuts:
        codes = [*given.special, *(alias for alias, _ in aliases)]
        ordinary = seen & ~np.isin(counted.low, codes)
        cuts = _learn_cuts(counted, counts, ordinary, single_valued, unit, min_rows, given.is_smoothed)
        aliases += _cut_aliases(counted, [cut for cut in cuts if cut not in codes])
    bins = Ranges(
        counted.column,
        cuts,
        missing=bool(missing.any()),
        common=_common_values(counted, rows),
        special=given.special,
        cuts_start_bins=bool(given.cuts),
        aliases=aliases,
    )
    return _count_in_ranges(bins, counted, counts, missing)


def _common_values(counted: NumberCounts, rows: Ints) -> tuple[float, ...]:
    """Return the values, commonest first, if each bucket that has `rows` holds only one."""
    seen = rows > 0
    if not (counted.low == counted.high)[seen].all():
        return ()
    commonest = counted.low[seen][np.argsort(-rows[seen], kind="stable")]
    return tuple(commonest[np.isfinite(commonest)][:MAX_CATEGORIES].tolist())


def _code_aliases(counted: NumberCounts, given: GivenBins) -> Aliases:
    """Return the aliases of the special codes, except any that the column holds as a number in its own right.

    A FLOAT holds the code 99999999 as 100000000. But in a column that can tell the two apart, that is an amount.
    """
    aliases = []
    for alias, code in given.code_aliases:
        tells_apart = alias.is_integer() and (counted.column.kind == "integer" or code in counted.low)
        if not (tells_apart and alias in counted.low):
            aliases.append((alias, code))
    return tuple(aliases)


def _cut_aliases(counted: NumberCounts, cuts: list[float]) -> Aliases:
    """Return an alias for each learned cut that a FLOAT rounds up, which would put a number on it in the next bin."""
    aliases = []
    for alias, cut in aliases_of(cuts):
        # Training numbers that are closer together than a FLOAT's precision must stay in the bins they were counted in.
        too_close = (counted.high > cut) & (counted.low <= alias) & ((counted.low != alias) | (counted.high != alias))
        if alias > cut and not too_close.any():
            aliases.append((alias, cut))
    return tuple(aliases)


def _count_in_ranges(bins: Ranges, counted: NumberCounts, counts: Ints, missing: Ints) -> BinnedFeature:
    """Add up buckets into bins. No bucket that has rows may reach across a cut or a special code."""
    bin_counts = np.zeros((bins.size, *missing.shape), dtype=np.int64)
    bin_of_bucket = np.array(bins.bins_of(counted.low.tolist()), dtype=np.int64)
    for index in np.unique(bin_of_bucket):
        bin_counts[index] = counts[bin_of_bucket == index].sum(axis=0)
    bin_counts[-1] += missing
    return BinnedFeature(bins, bin_counts)


def _learn_cuts(
    counted: NumberCounts,
    counts: Ints,
    ordinary: Flags,
    single_valued: bool,
    unit: int,
    min_rows: float,
    is_smoothed: bool,
) -> tuple[float, ...]:
    """Choose cuts among the `ordinary` buckets, which are those that have rows and are not special codes."""
    by_label = counts[ordinary].sum(axis=GROUP_AXIS)
    # Only a bucket with labels can start a bin. Each of the others is counted with the one before it.
    with_labels = np.flatnonzero(labelled(by_label).any(axis=LABEL_AXIS))
    if len(with_labels) < 2:
        return ()
    by_label = np.add.reduceat(by_label, [0, *with_labels[1:]])
    rows = row_totals(by_label)
    if single_valued and len(with_labels) <= MAX_RANGES and rows.min() >= min_rows:
        starts = list(range(1, len(with_labels)))
    else:
        starts = _entropy_splits(labelled(by_label) / unit, rows, min_rows)
        labelled_rows = labelled(by_label).sum(axis=LABEL_AXIS) / unit
        if is_smoothed and labelled_rows.sum() <= SMALL_TABLE_ROWS:
            starts = _with_even_splits(starts, labelled_rows, rows, min_rows)

    lows = counted.low[ordinary].tolist()
    highs = counted.high[ordinary].tolist()
    step = _SECONDS_PER_DAY if counted.column.kind == "date" else 1
    cuts = []
    for start in starts:
        above = with_labels[start]
        # Where it can, the cut lies where the labelled rows alone would put it.
        below = with_labels[start - 1] if single_valued and not min_rows else above - 1
        cuts.append(step * round_between(highs[below] / step, lows[above] / step))
    return tuple(cuts)


def _entropy_splits(label_counts: Floats, rows: Ints, min_rows: float) -> list[int]:
    """Return the buckets at which bins start. The best split is made first, while its gain is unlikely to be chance.

    A split must lower the labels' log loss by the nats that it takes to say where it is, plus two for the extra rate.
    The first split is always made, so that a weak feature still ranks rows. Each side must keep `min_rows` of `rows`.
    """
    labels_before = np.concatenate([np.zeros((1, 2)), label_counts.cumsum(axis=0)])
    rows_before = np.concatenate([[0], rows.cumsum()])
    queue: list[tuple[float, int, int, int]] = []  # the negated gain, the split, and the start and stop that it divides

    def queue_best_split(start: int, stop: int, *, is_first: bool = False) -> None:
        if stop - start < 2:
            return
        whole = labels_before[stop] - labels_before[start]
        left = labels_before[start + 1 : stop] - labels_before[start]
        # Rounded so that the last bit of a logarithm cannot decide between equal splits.
        gains = np.round(_log_loss(whole) - _log_loss(left) - _log_loss(whole - left), 6)
        rows_left = rows_before[start + 1 : stop] - rows_before[start]
        rows_right = rows_before[stop] - rows_before[start + 1 : stop]
        gains[np.minimum(rows_left, rows_right) < min_rows] = -np.inf
        best = int(gains.argmax())
        least_gain = -np.inf if is_first else math.log(len(gains)) + 2
        if gains[best] > least_gain:
            heapq.heappush(queue, (-float(gains[best]), start + 1 + best, start, stop))

    queue_best_split(0, len(label_counts), is_first=True)
    starts: list[int] = []
    while queue and len(starts) < MAX_RANGES - 1:
        _, split, start, stop = heapq.heappop(queue)
        starts.append(split)
        queue_best_split(start, split)
        queue_best_split(split, stop)
    return sorted(starts)


def _with_even_splits(starts: list[int], labelled_rows: Floats, rows: Ints, min_rows: float) -> list[int]:
    """Return the starts with each large bin split evenly into pieces of about a tenth of the labelled rows.

    A small table proves few steps of a steady trend, and so few bins would lose much of it.
    """
    labelled_before = np.append(0, labelled_rows.cumsum())
    rows_before = np.append(0, rows.cumsum())
    piece_rows = max(labelled_before[-1] / _SMOOTHED_BINS, _FEWEST_SMOOTHED_ROWS)
    all_starts = []
    for start, stop in pairwise([0, *starts, len(rows)]):
        all_starts.append(start)
        pieces = round((labelled_before[stop] - labelled_before[start]) / piece_rows)
        for target in np.linspace(labelled_before[start], labelled_before[stop], pieces + 1)[1:-1]:
            split = int(np.abs(labelled_before - target).argmin())
            smaller_side = min(rows_before[split] - rows_before[all_starts[-1]], rows_before[stop] - rows_before[split])
            if smaller_side > 0 and smaller_side >= min_rows:
                all_starts.append(split)
    return all_starts[1:] if len(all_starts) <= MAX_RANGES else starts


def _log_loss(label_counts: Floats) -> Floats:
    """Return the total log loss, in nats, of predicting a bin's labels by their shares in it."""
    shares = label_counts / label_counts.sum(axis=LABEL_AXIS, keepdims=True)
    return np.asarray(-(label_counts * np.log(np.where(shares > 0, shares, 1))).sum(axis=LABEL_AXIS))


def round_between(low: float, high: float) -> float:
    """Return a number of few digits that is at least `low` and under `high`.

    It lies near the middle, so that each of the two falls on its own side as a FLOAT, a DOUBLE or a DECIMAL.
    """
    if math.isinf(low) and math.isinf(high):
        return 1.0
    if math.isinf(high):
        return min(low + (abs(low) + 1), sys.float_info.max)
    if math.isinf(low):
        return max(high - (abs(high) + 1), -sys.float_info.max)
    # From the numbers as they were written, so that their type does not tip the rounding. Halving avoids overflow.
    middle = as_written(low) / 2 + as_written(high) / 2
    reach = as_written(high) / 8 - as_written(low) / 8
    for digits in range(17):
        cut = float(f"{middle:.{digits}e}")
        if abs(cut - middle) <= reach and low < cut < high:
            return cut + 0.0  # never -0.0
    return low
