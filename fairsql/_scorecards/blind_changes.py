"""Warnings about changes to a card that meet the goal, but that a validator would question."""

from collections.abc import Sequence

import numpy as np

from fairsql._features.binned import BinnedRows
from fairsql._model.arrays import LABEL_AXIS
from fairsql._model.notes import Note, warning
from fairsql._model.rule import Points
from fairsql._scorecards.balanced import BalancedColumn
from fairsql._scorecards.blind_order import score_deviation

_FEWEST_ROWS = 30  # in a bin, for its points or its mix of groups to be more than noise
_MOST_WIDENING = 3
_WIDE_SHARE = 0.5  # a feature is one of the widest if its spread is this share of the very widest's

_PURITY = 0.95  # a bin spells out a group that has this share of its rows, and
_MOST_OTHERS = 0.1  # if the other groups' share of it is no more than this much of their share of the table
_FAR = 0.25  # a large change in a bin's points, in standard deviations of the score


def widened_feature_warnings(binned: BinnedRows, start: Points, card: Points, *, is_given: bool) -> list[Note]:
    """Return a warning for each feature whose spread has more than tripled, to become one of the card's widest."""
    before = _spreads(binned, start)
    after = _spreads(binned, card)
    warnings = []
    for bins, old, new in zip(binned.features, before, after, strict=True):
        if new > _MOST_WIDENING * old and new >= _WIDE_SHARE * max(after):
            name = bins.column.name
            growth = f"{new / old:,.1f} times what it was" if old else "all new"
            text = (
                f"Balancing has made {name!r} one of the widest features: the spread from its worst bin to its best is "
                f"{growth}. It now counts more for what it says "
                f"about the groups than about the outcome. To prevent that, {_how_to_drop(name, is_given=is_given)}."
            )
            warnings.append(warning("widened", text))
    return warnings


def group_bin_warnings(
    binned: BinnedRows, columns: Sequence[BalancedColumn], start: Points, card: Points, *, is_given: bool
) -> list[Note]:
    """Return a warning for each feature in which bins that spell out a group have been moved far."""
    far = _FAR * score_deviation(binned, start)
    warnings = []
    for feature, bins in enumerate(binned.features):
        by_group = binned.counts[feature].sum(axis=LABEL_AXIS) / binned.rows.unit
        rows = by_group.sum(axis=1)
        change = np.subtract(card[feature], start[feature])
        change = change - np.average(change, weights=rows)  # adding the same to every bin changes no decision
        labels = bins.labels()
        moved = [
            f"{labels[index]!r} ({column.title} = {group}) has {'gained' if change[index] > 0 else 'lost'} points"
            for index in np.flatnonzero((np.abs(change) > far) & (rows >= _FEWEST_ROWS))
            for column in columns
            for group in _groups_spelled_out(column, by_group[index], by_group.sum(axis=0))
        ]
        if moved:
            name = bins.column.name
            text = (
                f"Balancing has moved bins of {name!r} that nearly spell out a group: {'; '.join(moved)}. That comes "
                f"close to reading the group. To prevent it, {_how_to_drop(name, is_given=is_given)}, or merge those "
                f"bins with others{'' if is_given else ' by bins='}."
            )
            warnings.append(warning("spelled_out", text))
    return warnings


def _groups_spelled_out(column: BalancedColumn, in_bin: np.ndarray, in_table: np.ndarray) -> list[str]:
    """Return the column's value that nearly all of a bin's rows have, if any. The counts are by group."""
    others_in_bin = 1 - in_bin @ column.membership / in_bin.sum()
    others_in_table = 1 - in_table @ column.membership / in_table.sum()
    is_spelled_out = others_in_bin <= np.minimum(1 - _PURITY, _MOST_OTHERS * others_in_table)
    return [column.names[value] for value in np.flatnonzero(is_spelled_out)]


def _spreads(binned: BinnedRows, card: Points) -> list[int]:
    """Return each feature's highest points less its lowest, among the bins that are not rare."""
    spreads = []
    for points, counts in zip(card, binned.counts, strict=True):
        rows = counts.reshape(len(counts), -1).sum(axis=1) / binned.rows.unit
        spreads.append(int(np.ptp(np.array(points)[rows >= min(_FEWEST_ROWS, rows.max())])))
    return spreads


def _how_to_drop(feature: str, *, is_given: bool) -> str:
    return "take it out of the card" if is_given else f"pass exclude=[{feature!r}]"
