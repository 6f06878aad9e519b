"""Choose a feature's bins from its label counts."""

import heapq
import math
import sys
from collections import defaultdict
from itertools import pairwise

import numpy as np

from fairsql._counting.buckets import NumberCounts
from fairsql._counting.spellings import commonest_spellings
from fairsql._features.counter import CategoryCounts
from fairsql._features.given_bins import GivenBins
from fairsql._model.arrays import Floats, Ints, labelled
from fairsql._model.bins import MAX_CATEGORIES, Bins, Categories, Ranges
from fairsql._model.columns import Value, key_of, key_order

MAX_RANGES = 32
_DAY = 86_400


def bin_feature(
    counted: CategoryCounts | NumberCounts, held_out: int | None, unit: int, given: GivenBins, min_share: float
) -> tuple[Bins, Ints]:
    """The bins, and their counts by bin, group and label, learned without the held-out fold."""
    counts, rest = without_fold(counted.counts, held_out), without_fold(counted.rest, held_out)
    least = min_share * (counts.sum() + rest.sum())
    if isinstance(counted, NumberCounts):
        return _ranges(counted, counts, rest, unit, given, least)
    return _categories(counted, counts, rest, given, least)


def plain_bins(counted: CategoryCounts | NumberCounts) -> tuple[Bins, Ints]:
    """Bins that owe nothing to the labels, which could hide what else a column reveals."""
    if isinstance(counted, CategoryCounts):
        return bin_feature(counted, None, 1, GivenBins(), 0)
    rows = counted.counts.sum(axis=(1, 2, 3))
    quantile = (rows.cumsum() - rows / 2) * MAX_RANGES // max(rows.sum(), 1)
    starts = range(1, len(rows)) if len(rows) <= MAX_RANGES else np.flatnonzero(np.diff(quantile)) + 1
    cuts = tuple(float(counted.high[start - 1]) for start in starts)
    return _counted_in(
        Ranges(counted.column, cuts, True), counted, counted.counts.sum(axis=1), counted.rest.sum(axis=0)
    )


def without_fold(counts: Ints, held_out: int | None) -> Ints:
    """Sum over the folds (the third axis from the end), less one."""
    total = counts.sum(axis=-3)
    return np.asarray(total if held_out is None else total - counts[..., held_out, :, :])


def _categories(
    counted: CategoryCounts, counts: Ints, other: Ints, given: GivenBins, least: float
) -> tuple[Bins, Ints]:
    spelling = commonest_spellings(counted.values, counts.sum(axis=(1, 2)).tolist())
    by_key = defaultdict[Value, Ints](lambda: np.zeros_like(other))
    for value, count in zip(counted.values, counts, strict=True):
        by_key[key_of(value)] += count
    seen = [key for key in by_key if by_key[key].any()]
    seen.sort(key=lambda key: (-by_key[key].sum(), key_order(key)))
    present = [key for key in seen if key is not None]

    if given.sets:
        spelling = {key_of(value): value for own in given.sets for value in own} | spelling
        sets = [[*map(key_of, own)] for own in given.sets]
        if None in seen and not any(None in own for own in sets):
            sets.append([None])
    else:
        rare = int(other.sum())
        # The rarest join `other` until both they and `other` are large enough.
        while present and (by_key[present[-1]].sum() < least or 0 < rare < least):
            rare += int(by_key[present.pop()].sum())
        sets = [[key] for key in seen if key is None or key in present]
    listed = [key for own in sets for key in own]
    other = sum((by_key[key] for key in seen if key not in listed), other)
    has_other = counted.other is not None or bool(other.any())
    merged = tuple(i for i, own in enumerate(sets) for _ in own) if len(listed) > len(sets) else ()
    bins = Categories(counted.column, tuple(spelling[key] for key in listed), has_other, merged)
    return bins, np.stack([np.sum([by_key[key] for key in own], axis=0) for own in sets] + [other] * has_other)


def _ranges(
    counted: NumberCounts, counts: Ints, missing: Ints, unit: int, given: GivenBins, least: float
) -> tuple[Bins, Ints]:
    seen = counts.any(axis=(1, 2))
    exact = bool((counted.low == counted.high)[seen].all())
    ordinary = seen & ~np.isin(counted.low, given.special)
    cuts = given.cuts or _learned_cuts(counted, counts, ordinary, exact, unit, least)
    commonest = counted.low[seen][np.argsort(-counts[seen].sum(axis=(1, 2)), kind="stable")]
    common = tuple(commonest[np.isfinite(commonest)][:MAX_CATEGORIES].tolist()) if exact else ()
    bins = Ranges(counted.column, cuts, bool(missing.any()), common, given.special, bool(given.cuts))
    return _counted_in(bins, counted, counts, missing)


def _counted_in(bins: Ranges, counted: NumberCounts, counts: Ints, missing: Ints) -> tuple[Bins, Ints]:
    """No bucket that has rows may reach across a cut or a special code."""
    binned = np.zeros((bins.size, *missing.shape), dtype=np.int64)
    numbers = np.array([bins.bin_of(low) for low in counted.low.tolist()], dtype=np.int64)
    for number in np.unique(numbers):
        binned[number] = counts[numbers == number].sum(axis=0)
    binned[-1] += missing
    return bins, binned


def _learned_cuts(
    counted: NumberCounts, counts: Ints, ordinary: np.ndarray, exact: bool, unit: int, least: float
) -> tuple[float, ...]:
    low, high, by_label = counted.low[ordinary], counted.high[ordinary], counts[ordinary].sum(axis=1)
    # Only buckets with labels can start a bin. The others join the one before them.
    judged = np.flatnonzero(labelled(by_label).any(axis=1))
    if len(judged) < 2:
        return ()
    by_label = np.add.reduceat(by_label, [0, *judged[1:]])
    if exact and len(judged) <= MAX_RANGES and by_label.sum(axis=1).min() >= least:
        starts = list(range(1, len(judged)))
    else:
        starts = _entropy_splits(labelled(by_label) / unit, by_label.sum(axis=1), least)
    # Where single values allow it, the cut is the one that the labelled rows alone would give.
    ends = [judged[i - 1] if exact and not least else judged[i] - 1 for i in starts]
    step = _DAY if counted.column.kind == "date" else 1
    pairs = zip(high[ends].tolist(), low[judged[starts]].tolist(), strict=True)
    return tuple(step * round_between(below / step, above / step) for below, above in pairs)


def _entropy_splits(counts: Floats, rows: Ints, least: float) -> list[int]:
    """Where bins start: the best split first, for as long as its gain is unlikely to be chance.

    A split must gain the nats that it takes to say where it is, plus two for the extra rate. The first is
    always made, so that a weak feature still ranks rows. Each side must keep at least `least` of the `rows`.
    """
    running = np.concatenate([np.zeros((1, 2)), counts.cumsum(axis=0)])
    before = np.concatenate([[0], rows.cumsum()])
    queue: list[tuple[float, int, int, int]] = []

    def consider(start: int, stop: int, first: bool = False) -> None:
        if stop - start < 2:
            return
        whole = running[stop] - running[start]
        left = running[start + 1 : stop] - running[start]
        # Rounded so that the last bit of a logarithm cannot decide between equal splits.
        gains = np.round(_log_loss(whole) - _log_loss(left) - _log_loss(whole - left), 6)
        inner = before[start + 1 : stop]
        gains[np.minimum(inner - before[start], before[stop] - inner) < least] = -np.inf
        best = int(gains.argmax())
        if (first and gains[best] > -np.inf) or gains[best] > math.log(len(gains)) + 2:
            heapq.heappush(queue, (-float(gains[best]), start + 1 + best, start, stop))

    consider(0, len(counts), first=True)
    starts: list[int] = []
    while queue and len(starts) < MAX_RANGES - 1:
        _, split, start, stop = heapq.heappop(queue)
        starts.append(split)
        for side in pairwise((start, split, stop)):
            consider(*side)
    return sorted(starts)


def _log_loss(counts: Floats) -> Floats:
    """The nats needed for the labels of a bin, with labels on the last axis."""
    shares = counts / counts.sum(axis=-1, keepdims=True)
    return np.asarray(-(counts * np.log(np.where(shares > 0, shares, 1))).sum(axis=-1))


def round_between(low: float, high: float) -> float:
    """A short number c with low <= c < high.

    It lies well inside the gap, so that either value falls on the same side as FLOAT, DOUBLE or DECIMAL.
    """
    if math.isinf(low) or math.isinf(high):
        finite = 0.0 if low == -high else low if math.isinf(high) else high
        beyond = finite + math.copysign(abs(finite) + 1, high if math.isinf(high) else low)
        return min(max(beyond, -sys.float_info.max), sys.float_info.max)
    middle, reach = low / 2 + high / 2, high / 8 - low / 8
    for digits in range(17):
        cut = float(f"{middle:.{digits}e}")
        if abs(cut - middle) <= reach and low < cut < high:
            return cut + 0.0
    return low
