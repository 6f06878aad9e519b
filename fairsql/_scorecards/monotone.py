"""`monotone=`: a feature's points only rise, or only fall, as its value rises."""

from collections.abc import Iterator, Mapping
from itertools import pairwise

import numpy as np

from fairsql._features.binned import BinnedRows
from fairsql._features.given_bins import require_features
from fairsql._model.arrays import NO, YES, Floats, labelled
from fairsql._model.bins import Categories
from fairsql._model.columns import Column
from fairsql._model.errors import FairSQLError, listing
from fairsql._model.notes import Note, warning
from fairsql._model.options import require_choice
from fairsql._model.roles import Groups
from fairsql._model.rule import Points
from fairsql._roles.bins_option import by_column
from fairsql._scorecards.scorecard import Scorecard, as_points
from fairsql._tables.source import Source

Directions = dict[int, str]  # "up" or "down", by the feature's position

_EXAMPLE = "{'income': 'up', 'arrears': 'down'}, or 'auto'"
_OPPOSITE = {"up": "down", "down": "up"}
# A direction draws a warning when it passes all three of these. Smoothing a bumpy trend is its job, and stays under.
_MOST_ERASED = 2 / 3  # the share that it erases of what the feature says about the labels
_LEAST_LOSS_PER_ROW = 0.002  # the log loss that it adds, in nats
_CHANCE = 1e-4  # how rarely noise alone would add as much


def requested_directions(source: Source, monotone: object) -> dict[Column, str]:
    """Return the columns that the caller named, with their directions."""
    if isinstance(monotone, str) and monotone == "auto":
        return {}
    requested = by_column(source, "monotone", monotone, _EXAMPLE)
    for column, direction in requested.items():
        require_choice(f"monotone[{column.name!r}]", direction, ["up", "down", "auto"])
        if column.kind == "text" and column.name not in source.categoricals:
            raise _unordered(column)
    return requested


def directions(binned: BinnedRows, monotone: Mapping[str, str] | str | None) -> Directions:
    """Return the direction of each feature that `monotone=` covers, with "auto" settled from the labels."""
    source = binned.rows.source
    requested = requested_directions(source, monotone)
    require_features("monotone", requested, [bins.column for bins in binned.features])
    by_feature = {}
    for feature, bins in enumerate(binned.features):
        has_order = bool(source.rising_bins(bins))
        categorical = source.categoricals.get(bins.column.name)
        holds_codes = isinstance(bins, Categories) and categorical is not None and not categorical.ordered
        is_automatic = isinstance(monotone, str) and has_order and not holds_codes
        direction = requested.get(bins.column, "auto" if is_automatic else None)
        if direction and not has_order:
            raise _unordered(bins.column)
        if direction:
            by_feature[feature] = better_direction(binned, feature) if direction == "auto" else direction
    return by_feature


def better_direction(binned: BinnedRows, feature: int) -> str:
    """Return the direction that fits the labels with the smaller log loss. "up" wins a draw."""
    counts = _labels_in_order(binned, feature, "up")
    return "up" if _rising_log_loss(counts) <= _rising_log_loss(counts[::-1]) * (1 + 1e-12) else "down"


def bins_in_order(binned: BinnedRows, feature: int, direction: str) -> list[int]:
    """Return the feature's ordered bins, starting from the one that must have the fewest points."""
    rising = binned.rows.source.rising_bins(binned.features[feature])
    return rising if direction == "up" else rising[::-1]


def ordered_pairs(binned: BinnedRows, directions: Directions) -> Iterator[tuple[int, int]]:
    """Yield pairs of bins, numbered through all features, of which the second must have at least the first's points."""
    starts = np.cumsum([0, *(bins.size for bins in binned.features)]).tolist()
    for feature, direction in directions.items():
        yield from pairwise(starts[feature] + number for number in bins_in_order(binned, feature, direction))


def make_monotone(card: Points, binned: BinnedRows, directions: Directions, group: int | None = None) -> Points:
    """Return the nearest card that keeps the directions. The more labels a bin has in the group, the less it moves."""
    points = [np.array(by_bin, dtype=float) for by_bin in card]
    for feature, direction in directions.items():
        order = bins_in_order(binned, feature, direction)
        counts = labelled(binned.counts[feature])[order] / binned.rows.unit
        by_bin_and_label = (counts.sum(axis=1) if group is None else counts[:, group]) + 0.01  # so that none is 0
        variance_of_log_odds = (1 / by_bin_and_label).sum(axis=1)
        points[feature][order] = isotonic(points[feature][order], 1 / variance_of_log_odds)
    return as_points(points)


def isotonic(values: Floats, weights: Floats) -> Floats:
    """Return the never-falling values that are nearest to these, by weighted least squares."""
    from scipy.optimize import isotonic_regression  # imported late: it would add to every fit's start-up time

    return np.asarray(isotonic_regression(values, weights=weights).x) if len(values) else values


def flattened_feature_warnings(
    binned: BinnedRows, directions: Directions, scorecard: Scorecard, groups: Groups
) -> list[Note]:
    """Return a warning for each feature whose labels run against its direction, in all rows or in a group's own."""

    def runs_against(feature: int, direction: str, group: int | None = None) -> bool:
        return _order_erases_most(_labels_in_order(binned, feature, direction, group) / binned.rows.unit)

    has_card_per_group = len(scorecard.cards) > 1
    with_own_card = [group for group in range(len(groups)) if has_card_per_group and group not in scorecard.pooled]
    warnings = []
    for feature, direction in directions.items():
        opposite = _OPPOSITE[direction]
        if runs_against(feature, direction):
            where = ""
            other_way = "" if runs_against(feature, opposite) else f", or pass {opposite!r} for it"
            advice = f"Leave it out of monotone={other_way}."
        elif against := [groups.show(group) for group in with_own_card if runs_against(feature, direction, group)]:
            where = f" in {listing(against)}"
            advice = "Leave it out of monotone=, unless the direction must hold in every group."
        else:
            continue
        text = (
            f"monotone= lets the points of {binned.features[feature].column.name!r} go only {direction}, but the "
            f"labels{where} clearly do not, so most of that feature's information is lost. {advice}"
        )
        warnings.append(warning("monotone", text))
    return warnings


def _order_erases_most(counts: Floats) -> bool:
    """Return whether making the favorable rate rise through these bins loses most of what they tell, beyond chance."""
    from scipy.special import chdtrc  # the upper tail of chi-squared

    if len(counts) < 2:
        return False
    free_loss = _log_loss(counts, _favorable_rates(counts))
    flat_loss = _log_loss(counts, np.full(len(counts), counts[:, YES].sum() / counts.sum()))
    erased = _rising_log_loss(counts) - free_loss
    is_material = erased > max(_MOST_ERASED * (flat_loss - free_loss), _LEAST_LOSS_PER_ROW * counts.sum())
    # A likelihood-ratio test. It errs towards silence, since the order takes away fewer degrees of freedom than these.
    return bool(is_material and chdtrc(len(counts) - 1, 2 * erased) < _CHANCE)


def _labels_in_order(binned: BinnedRows, feature: int, direction: str, group: int | None = None) -> Floats:
    """Return the weight by bin and label, in a group or in all rows, for the ordered bins that have any."""
    by_group = labelled(binned.counts[feature])[bins_in_order(binned, feature, direction)]
    counts = by_group.sum(axis=1) if group is None else by_group[:, group]
    return np.asarray(counts[counts.any(axis=1)], dtype=float)


def _favorable_rates(counts: Floats) -> Floats:
    return np.asarray(counts[:, YES] / counts.sum(axis=1))


def _rising_log_loss(counts: Floats) -> float:
    """Return the log loss of the best favorable rates that never fall from one bin to the next."""
    return _log_loss(counts, isotonic(_favorable_rates(counts), counts.sum(axis=1)))


def _log_loss(counts: Floats, rates: Floats) -> float:
    rates = rates.clip(1e-12, 1 - 1e-12)
    return float(-(counts[:, YES] @ np.log(rates) + counts[:, NO] @ np.log(1 - rates)))


def _unordered(column: Column) -> FairSQLError:
    return FairSQLError(
        f"monotone= needs numbers, dates or booleans, and {column.name!r} holds categories, which have no order. "
        "Map them to numbers in a view, make them an ordered categorical in a DataFrame, or drop it from monotone=."
    )
