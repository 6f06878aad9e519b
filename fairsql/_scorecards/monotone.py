"""Keep a feature's points from moving against its direction."""

from collections.abc import Iterator, Mapping
from itertools import pairwise

import numpy as np

from fairsql._features.binned import BinnedRows
from fairsql._features.given_bins import require_features
from fairsql._model.arrays import NO, YES, Floats, labelled
from fairsql._model.bins import Categories
from fairsql._model.columns import Column
from fairsql._model.errors import FairSQLError
from fairsql._model.options import require_choice
from fairsql._model.rule import Points
from fairsql._roles.bins_option import by_column
from fairsql._scorecards.scorecard import as_points
from fairsql._tables.source import Source

Directions = dict[int, str]  # "up" or "down", by the feature's position
_EXAMPLE = "{'income': 'up', 'arrears': 'down'}, or 'auto'"


def requested_directions(source: Source, monotone: object) -> dict[Column, str]:
    """The columns that the caller named, with their directions."""
    asked = (
        {} if isinstance(monotone, str) and monotone == "auto" else by_column(source, "monotone", monotone, _EXAMPLE)
    )
    for column, direction in asked.items():
        require_choice(f"monotone[{column.name!r}]", direction, ["up", "down", "auto"])
        if column.kind == "text" and column.name not in source.categoricals:
            raise _unordered(column)
    return asked


def directions(binned: BinnedRows, monotone: Mapping[str, str] | str | None) -> Directions:
    asked = requested_directions(binned.rows.source, monotone)
    require_features("monotone", asked, [bins.column for bins in binned.features])
    found = {}
    for feature, bins in enumerate(binned.features):
        has_order = bool(binned.rows.source.rising_bins(bins))
        categorical = binned.rows.source.categoricals.get(bins.column.name)
        holds_codes = isinstance(bins, Categories) and categorical is not None and not categorical.ordered
        is_automatic = isinstance(monotone, str) and has_order and not holds_codes
        direction = asked.get(bins.column, "auto" if is_automatic else None)
        if direction and not has_order:
            raise _unordered(bins.column)
        if direction:
            found[feature] = better_direction(binned, feature) if direction == "auto" else direction
    return found


def better_direction(binned: BinnedRows, feature: int) -> str:
    """The one whose label rates leave the smaller log loss."""
    counts = labelled(binned.counts[feature]).sum(axis=1)[bins_in_order(binned, feature, "up")] * 1.0

    def loss(counts: Floats) -> float:
        counts = counts[counts.any(axis=1)]
        rates = isotonic(counts[:, YES] / counts.sum(axis=1), counts.sum(axis=1)).clip(1e-12, 1 - 1e-12)
        return float(-(counts[:, YES] @ np.log(rates) + counts[:, NO] @ np.log(1 - rates)))

    return "up" if loss(counts) <= loss(counts[::-1]) * (1 + 1e-12) else "down"


def bins_in_order(binned: BinnedRows, feature: int, direction: str) -> list[int]:
    """The ordered bins, from the one that must have the fewest points."""
    rising = binned.rows.source.rising_bins(binned.features[feature])
    return rising if direction == "up" else rising[::-1]


def ordered_pairs(binned: BinnedRows, directions: Directions) -> Iterator[tuple[int, int]]:
    """Pairs of bins, numbered through all features, of which the second must have at least the first one's points."""
    starts = np.cumsum([0, *(bins.size for bins in binned.features)]).tolist()
    for feature, direction in directions.items():
        yield from pairwise(starts[feature] + place for place in bins_in_order(binned, feature, direction))


def make_monotone(card: Points, binned: BinnedRows, directions: Directions, group: int | None = None) -> Points:
    """The nearest card that keeps the directions. The surer a bin's points are, the less they move."""
    points = [np.array(own, dtype=float) for own in card]
    for feature, direction in directions.items():
        order = bins_in_order(binned, feature, direction)
        counts = labelled(binned.counts[feature])[order] / binned.rows.unit
        counts = (counts.sum(axis=1) if group is None else counts[:, group]) + 0.01
        points[feature][order] = isotonic(points[feature][order], 1 / (1 / counts).sum(axis=1))
    return as_points(points)


def isotonic(values: Floats, weights: Floats) -> Floats:
    from scipy.optimize import isotonic_regression  # imported late: it would add to every fit's start-up time

    return np.asarray(isotonic_regression(values, weights=weights).x) if len(values) else values


def _unordered(column: Column) -> FairSQLError:
    return FairSQLError(
        f"monotone= needs numbers, dates or booleans, and {column.name!r} holds categories, which have no order. "
        "Map them to numbers in a view, make them an ordered categorical in a DataFrame, or drop it from monotone=."
    )
