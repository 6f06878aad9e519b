"""The best pick of one candidate cutoff per group, where each group has a window of them to pick from."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fairsql._model.arrays import Floats, Ints

# Holding the overall rate means coming this close to it, or else as close as any cutoffs can.
RATE_SLACK = 0.001
EPSILON = 1e-12
_TOTALS = 1000  # bounds the search, which is exhaustive on tables of fewer rows
_REACH = round(RATE_SLACK * _TOTALS) + 2  # the most totals that lie within the slack, on one side of the target


@dataclass(frozen=True)
class CandidateCutoffs:
    levels: Floats
    selected: Floats
    correct: Floats


class CutoffPicks(NamedTuple):
    """The smallest is the best."""

    miss: float  # of the target, and never less than the slack
    loss: float  # the weight correct, negated
    picks: list[int]


def maxima(values: Floats, start: Ints, stop: Ints) -> Floats:
    """The highest value in each window, as the larger of two overlapping spans of 2^k candidates."""
    found, spans, width = np.zeros(len(start)), values, 1
    while len(spans):
        fits = stop - start >= width
        found[fits] = np.maximum(spans[start[fits]], spans[stop[fits] - width])
        spans, width = np.maximum(spans[:-width], spans[width:]), 2 * width
    return found


def nearest_total(groups: list[CandidateCutoffs], windows: list[Ints], target: float, rows: float) -> CutoffPicks:
    """Add one group at a time, and keep the most accurate way to reach each total."""
    selected, correct, picks = np.zeros(1), np.zeros(1), np.zeros((1, 0), dtype=np.int64)
    *others, (last, window) = zip(groups, windows, strict=True)
    for group, allowed in others:
        own = allowed[_best_per_total(group.selected[allowed], group.correct[allowed], rows)]
        selected = np.add.outer(selected, group.selected[own]).ravel()
        correct = np.add.outer(correct, group.correct[own]).ravel()
        kept = _best_per_total(selected, correct, rows)
        selected, correct = selected[kept], correct[kept]
        picks = np.column_stack([picks[kept // len(own)], own[kept % len(own)]])

    # Each total needs only those of the last group's candidates that bring it near the target.
    own = window[_best_per_total(last.selected[window], last.correct[window], rows)]
    places = np.searchsorted(last.selected[own], target - selected)[:, None] + np.arange(-_REACH, _REACH)
    near = own.take(places, mode="clip")
    misses = np.round(np.maximum(np.abs(selected[:, None] + last.selected[near] - target), RATE_SLACK * rows), 6)
    reached = np.where(misses == misses.min(), correct[:, None] + last.correct[near], -1)
    total, place = divmod(int(reached.argmax()), 2 * _REACH)
    return CutoffPicks(
        float(misses.min()), -float(reached[total, place]), [*picks[total].tolist(), int(near[total, place])]
    )


def _best_per_total(selected: Floats, correct: Floats, rows: float) -> Ints:
    slot = np.floor(selected / rows * _TOTALS + 0.5).astype(np.int64)
    best = np.full(_TOTALS + 1, -1.0)
    np.maximum.at(best, slot, correct)
    winners = np.flatnonzero(correct == best[slot])
    return winners[np.unique(slot[winners], return_index=True)[1]].astype(np.int64)
