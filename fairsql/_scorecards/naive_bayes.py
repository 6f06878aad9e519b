"""Naive Bayes points, straight from the counts: the log of a bin's likelihood under one label over the other."""

from collections.abc import Callable, Sequence

import numpy as np

from fairsql._features.binned import BinnedRows
from fairsql._model.arrays import NO, YES, Floats, Ints, labelled
from fairsql._model.rule import POINTS_PER_NAT, Points
from fairsql._scorecards.monotone import directions, make_monotone
from fairsql._scorecards.scorecard import Scorecard, ScorecardOptions, as_points

# A group of this many rows trusts its own counts and those of all rows equally.
_EVEN_TRUST_ROWS = 3000


def per_group(binned: BinnedRows, pooled: Sequence[int], options: ScorecardOptions) -> Scorecard:
    """Return a card for each group. One that is pooled, or has no labels, gets the card of all rows together."""
    by_feature = [_feature_points(group_points, counts, binned.rows.unit, options) for counts in binned.counts]
    shared_card = _shared_card(binned, options)
    feature_directions = directions(binned, options.monotone)
    cards = []
    for group, labels in enumerate(labelled(binned.rows.totals)):
        if group in pooled or not labels.any():
            cards.append(shared_card)
        else:
            card = as_points([by_group[group] for by_group in by_feature])
            cards.append(make_monotone(card, binned, feature_directions, group))
    return Scorecard(cards, pooled)


def shared(binned: BinnedRows, pooled: Sequence[int], options: ScorecardOptions) -> Scorecard:
    """Return one card for everybody, which never reads the group."""
    return Scorecard([_shared_card(binned, options)], blind=True)


def with_group_as_feature(binned: BinnedRows, pooled: Sequence[int], options: ScorecardOptions) -> Scorecard:
    """Return one card for everybody, with points for being in each group as its offsets."""
    groups_as_bins = binned.rows.totals[:, None, :]
    by_group = _feature_points(shared_points, groups_as_bins, binned.rows.unit, options).tolist()
    offsets = [0 if group in pooled else points for group, points in enumerate(by_group)]
    return Scorecard([_shared_card(binned, options)], pooled, offsets=offsets)


def _shared_card(binned: BinnedRows, options: ScorecardOptions) -> Points:
    card = as_points([_feature_points(shared_points, counts, binned.rows.unit, options) for counts in binned.counts])
    return make_monotone(card, binned, directions(binned, options.monotone))


def _feature_points(
    points_of: Callable[[Floats, str], Ints], counts: Ints, unit: int, options: ScorecardOptions
) -> Ints:
    """Apply `points_of` to the bins that have a labelled row. The others get 0, and take no part in the smoothing."""
    has_labels = labelled(counts).any(axis=(1, 2))
    learned = points_of(labelled(counts)[has_labels] / unit, options.smoothing)
    points = np.zeros((*learned.shape[:-1], len(counts)), dtype=np.int64)
    points[..., has_labels] = learned
    return points


def shared_points(counts: Floats, smoothing: str) -> Ints:
    """Return the points by bin, from P(bin | label). `counts` are rows by bin, group and label."""
    return _log_ratio(_shared_likelihood(counts, smoothing))


def group_points(counts: Floats, smoothing: str) -> Ints:
    """Return the points by group and bin, from P(bin | label, group). `counts` are rows by bin, group and label."""
    by_group_and_label = counts.sum(axis=0)
    if smoothing == "laplace":
        return _log_ratio((counts + 1) / (by_group_and_label + len(counts))).T
    # The smaller a group is, the more its likelihoods are drawn towards those of all rows.
    group_rows = by_group_and_label.sum(axis=1, keepdims=True)
    has_label = by_group_and_label > 0
    trust = np.where(has_label, group_rows / (group_rows + _EVEN_TRUST_ROWS), 0.0)
    in_group = counts / np.where(has_label, by_group_and_label, 1.0)
    in_all_rows = _shared_likelihood(counts, smoothing)[:, None, :]
    return _log_ratio(trust * in_group + (1 - trust) * in_all_rows).T


def _shared_likelihood(counts: Floats, smoothing: str) -> Floats:
    """Return P(bin | label) over all groups, after adding two rows to every bin.

    "laplace" adds one of each label. "pooled" splits the two as the labels are, so a rare bin stays near 0 points.
    """
    by_bin_and_label = counts.sum(axis=1)
    added = 1 if smoothing == "laplace" else 2 * by_bin_and_label.sum(axis=0) / by_bin_and_label.sum()
    smoothed = by_bin_and_label + added
    return np.asarray(smoothed / smoothed.sum(axis=0))


def _log_ratio(likelihood: Floats) -> Ints:
    nats = np.log(likelihood[..., YES] / likelihood[..., NO])
    return np.asarray(np.rint(POINTS_PER_NAT * nats), dtype=np.int64)
