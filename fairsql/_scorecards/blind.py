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

_LEAST_REVERSAL = 0.1  # that is worth a warning, in standard deviations of the score
_FEWEST_ROWS = 10  # in a bin, for its points to be more than noise


def fit_blind(
    binned: BinnedRows,
    roles: Roles,
    fit_points: FitPoints,
    options: ScorecardOptions,
    goal: Goal,
) -> Scorecard:
    """Fit one card on all rows, and then move its points until one cutoff meets the goal for the balanced groups."""
    columns = columns_to_balance(roles.plan)
    notes = balance_notes(roles.plan)
    directions = monotone.directions(binned, options.monotone)
    start = shared_scorecard(binned, fit_points, options)
    two_large_groups = binned.rows.groups == 2 and not roles.plan.pooled
    if two_large_groups and not (directions or goal.min_ratio or goal.second_metric):
        # Subtracting a multiple of the points that predict the group is enough to close one gap.
        privileged = roles.privileged or 0
        proxy = fit_points(binned.labelled_by_group(privileged), (), options)
        balanced = blind_pair.balance_two_groups(binned, start.cards[0], proxy.cards[0], goal, privileged)
        notes += [note for note in proxy.notes if note.warning]
    else:
        follow_labels = fit_points is logistic.fit_points
        balanced = search_blind_card(binned, start.cards[0], columns, goal, directions, follow_labels=follow_labels)
    notes += [note for note in start.notes if note.warning]
    notes += _reversal_warning(binned, start.cards[0], balanced.cards[0])
    return replace(balanced, balanced=columns, notes=(*balanced.notes, *notes))


def _reversal_warning(binned: BinnedRows, before: Points, after: Points) -> list[Note]:
    """Warn of the ordered features in which balancing has put a worse bin clearly further above a better one."""
    group_and_label = (1, 2)
    bin_rows = [counts.sum(axis=group_and_label) / binned.rows.unit for counts in binned.counts]
    spread_before = _score_deviation(before, bin_rows)
    spread_after = _score_deviation(after, bin_rows)
    reversed_features = {}
    for feature, bins in enumerate(binned.features):
        if len(binned.rows.source.rising_bins(bins)) < 2:
            continue
        direction = better_direction(binned, feature)
        worst_first = [i for i in bins_in_order(binned, feature, direction) if bin_rows[feature][i] >= _FEWEST_ROWS]
        if not worst_first:
            continue
        old_reversals = _reversals(np.take(before[feature], worst_first) / spread_before)
        new_reversals = _reversals(np.take(after[feature], worst_first) / spread_after)
        if (new_reversals > old_reversals + _LEAST_REVERSAL).any():
            reversed_features[bins.column.name] = direction
    if not reversed_features:
        return []
    text = (
        f"Balancing has turned the points of {listing(reversed_features, 500)} the wrong way round: a value with worse "
        f"outcomes can now earn more points than one with better. To forbid that, pass monotone={reversed_features}."
    )
    return [warning("turned", text)]


def _reversals(points_worst_first: Floats) -> Floats:
    """For each pair of bins, how many more points the worse one has; 0 if it has no more."""
    differences = np.subtract.outer(points_worst_first, points_worst_first)
    return np.asarray(np.triu(np.maximum(differences, 0)))


def _score_deviation(card: Points, bin_rows: list[Floats]) -> float:
    """The standard deviation that the scores would have if the features were independent."""
    variances = [
        np.cov(points, aweights=rows, bias=True) for points, rows in zip(card, bin_rows, strict=True) if len(rows) > 1
    ]
    return float(np.sqrt(np.sum(variances))) or 1.0
