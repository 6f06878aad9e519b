"""Pick one candidate cutoff per group, from a window of consecutive candidates that each group is allowed.

The searches for a tolerance and for equalized odds both try many windows, and share these steps.
"""

from typing import NamedTuple

import numpy as np

from fairsql._model.arrays import Floats, Ints
from fairsql._scores.curves import CandidateCutoffs

RATE_SLACK = 0.001  # holding the overall rate means coming this close to it, or else as close as any cutoffs can
EPSILON = 1e-12
# Charging any price for each selected row turns the best pick at a held rate into a free one, whose value bounds it
# from above (a Lagrangian relaxation). The searches take the tightest of the bounds at these prices.
PRICES = np.linspace(-1, 1, 9)
_TOTALS = 1000  # how many totals of selected weight are told apart, so the search is exhaustive on fewer rows
_NEIGHBOURS = round(RATE_SLACK * _TOTALS) + 2  # the most totals within the slack, on one side of the target


class CutoffPicks(NamedTuple):
    """A candidate for each group. Of two such tuples the smaller is the better."""

    miss: float  # how far the selected weight is from the target; never less than the slack
    loss: float  # the weight decided correctly, negated
    picks: list[int]


def window_maxima(values: Floats, start: Ints, stop: Ints) -> Floats:
    """Return the highest value in each window `values[start:stop]`, by a sparse table."""
    maxima = np.zeros(len(start))
    width = 1
    run_maxima = values  # of the `width` values from each index on
    while len(run_maxima):
        # Two runs of the longest width that fits, one from either end, cover the window.
        fits = stop - start >= width
        maxima[fits] = np.maximum(run_maxima[start[fits]], run_maxima[stop[fits] - width])
        run_maxima = np.maximum(run_maxima[:-width], run_maxima[width:])
        width *= 2
    return maxima


def best_picks_at_total(
    groups: list[CandidateCutoffs], windows: list[Ints], target: float, total_weight: float
) -> CutoffPicks:
    """Return the most accurate picks that select the target weight, or come nearest to it.

    This is a knapsack by dynamic programming: it adds one group at a time, and keeps the best way to reach each total.
    """
    selected = np.zeros(1)
    correct = np.zeros(1)
    picks = np.zeros((1, 0), dtype=np.int64)
    for group, window in zip(groups[:-1], windows[:-1], strict=True):
        candidates = window[_best_per_total(group.selected[window], group.correct[window], total_weight)]
        selected = np.add.outer(selected, group.selected[candidates]).ravel()
        correct = np.add.outer(correct, group.correct[candidates]).ravel()
        kept = _best_per_total(selected, correct, total_weight)
        selected = selected[kept]
        correct = correct[kept]
        earlier, candidate = np.divmod(kept, len(candidates))
        picks = np.column_stack([picks[earlier], candidates[candidate]])

    # Each total so far needs only those of the last group's candidates that bring it near the target.
    last = groups[-1]
    window = windows[-1]
    candidates = window[_best_per_total(last.selected[window], last.correct[window], total_weight)]
    nearest = np.searchsorted(last.selected[candidates], target - selected)
    near = candidates.take(nearest[:, None] + np.arange(-_NEIGHBOURS, _NEIGHBOURS), mode="clip")
    misses = np.abs(selected[:, None] + last.selected[near] - target)
    misses = np.round(np.maximum(misses, RATE_SLACK * total_weight), 6)
    correct = np.where(misses == misses.min(), correct[:, None] + last.correct[near], -1)
    total, neighbour = np.unravel_index(correct.argmax(), correct.shape)
    best = [*picks[total].tolist(), int(near[total, neighbour])]
    return CutoffPicks(float(misses.min()), -float(correct[total, neighbour]), best)


def _best_per_total(selected: Floats, correct: Floats, total_weight: float) -> Ints:
    """Return the index of the most accurate entry for each rounded total, in rising order of total."""
    total = np.floor(selected / total_weight * _TOTALS + 0.5).astype(np.int64)
    most_correct = np.full(_TOTALS + 1, -1.0)
    np.maximum.at(most_correct, total, correct)
    winners = np.flatnonzero(correct == most_correct[total])
    _, first_of_each_total = np.unique(total[winners], return_index=True)
    return winners[first_of_each_total].astype(np.int64)
