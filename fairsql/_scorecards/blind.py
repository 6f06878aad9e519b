"""One card for everybody, whose points are moved until the groups' rates are close enough."""

from dataclasses import replace

import numpy as np

from fairsql._features.binned import BinnedRows
from fairsql._model.arrays import Floats
from fairsql._model.errors import listing
from fairsql._model.notes import Note, warning
from fairsql._model.rule import Points
from fairsql._roles.survey import Roles
from fairsql._scorecards import blind_pair, logistic, monotone
from fairsql._scorecards.balanced import balance_notes, columns_to_balance
from fairsql._scorecards.blind_search import search_blind_card
from fairsql._scorecards.monotone import better_direction, bins_in_order
from fairsql._scorecards.scorecard import FitPoints, Scorecard, ScorecardOptions, shared_scorecard
from fairsql._scores.goal import Goal

_MATERIAL = 0.1  # of the spread of the scores
_FEWEST_ROWS = 10  # in a bin, for its points to be more than noise


def fit_blind(
    binned: BinnedRows,
    roles: Roles,
    fit_points: FitPoints,
    options: ScorecardOptions,
    goal: Goal,
) -> Scorecard:
    rows, privileged, signs = binned.rows, roles.privileged or 0, monotone.directions(binned, options.monotone)
    parts = columns_to_balance(roles.plan)
    notes = balance_notes(roles.plan)
    a_pair = rows.groups == 2 and not roles.plan.pooled
    if a_pair and not (signs or goal.min_ratio or goal.also):
        label, proxy = (
            shared_scorecard(binned, fit_points, options),
            fit_points(binned.labelled_by_group(privileged), (), options),
        )
        found = blind_pair.balance_two_groups(binned, label.cards[0], proxy.cards[0], goal, privileged)
        notes += [note for note in proxy.notes if note.warning]
    else:
        label = shared_scorecard(binned, fit_points, options)
        found = search_blind_card(
            binned, label.cards[0], parts, goal, signs, follow_labels=fit_points is logistic.fit_points
        )
    notes += [note for note in label.notes if note.warning]
    notes += reversed_features(binned, label.cards[0], found.cards[0])
    return replace(found, balanced=parts, notes=(*found.notes, *notes))


def reversed_features(binned: BinnedRows, before: Points, after: Points) -> list[Note]:
    """Those where moving against the labels' direction now gains clearly more than it did."""
    rows = [counts.sum(axis=(1, 2)) / binned.rows.unit for counts in binned.counts]
    spread_before, spread_after = (_spread(card, rows) for card in (before, after))
    turned = {}
    for feature, bins in enumerate(binned.features):
        if len(binned.rows.source.rising_bins(bins)) < 2:
            continue
        direction = better_direction(binned, feature)
        order = [place for place in bins_in_order(binned, feature, direction) if rows[feature][place] >= _FEWEST_ROWS]
        then = _gains(np.take(before[feature], order) / spread_before) if order else np.zeros(0)
        now = _gains(np.take(after[feature], order) / spread_after) if order else np.zeros(0)
        if (now > then + _MATERIAL).any():
            turned[bins.column.name] = direction
    if not turned:
        return []
    text = (
        f"Balancing has turned the points of {listing(turned, 500)} against the labels, so a worse value can earn "
        f"more. To forbid that, pass monotone={turned}."
    )
    return [warning("turned", text)]


def _gains(points: Floats) -> Floats:
    """For each pair of bins, how many more points the worse one has; 0 if it has no more."""
    return np.asarray(np.triu(np.maximum(np.subtract.outer(points, points), 0)))


def _spread(card: Points, rows: list[Floats]) -> float:
    """The standard deviation of the scores, were the features independent."""
    variances = [
        np.cov(points, aweights=own, bias=True) for points, own in zip(card, rows, strict=True) if len(own) > 1
    ]
    return float(np.sqrt(np.sum(variances))) or 1.0
