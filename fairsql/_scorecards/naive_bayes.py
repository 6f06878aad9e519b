"""Points straight from the counts."""

from collections.abc import Callable, Sequence

import numpy as np

from fairsql._features.binned import BinnedRows
from fairsql._model.arrays import Floats, Ints, labelled
from fairsql._model.rule import POINTS_PER_NAT, Points
from fairsql._scorecards.monotone import directions, make_monotone
from fairsql._scorecards.scorecard import Scorecard, ScorecardOptions, as_points

# A group of this many rows trusts its own counts and those of all rows equally.
_EVEN_TRUST_ROWS = 3000


def per_group(binned: BinnedRows, pooled: Sequence[int], options: ScorecardOptions) -> Scorecard:
    """A group without labels is scored like all rows together, but keeps a cutoff of its own."""
    points = [_smoothed(group_points, counts, binned.rows.unit, options) for counts in binned.counts]
    everyone, signs = _shared_card(binned, options), directions(binned, options.monotone)
    cards = [
        make_monotone(as_points([own[group] for own in points]), binned, signs, group)
        if group not in pooled and totals.any()
        else everyone
        for group, totals in enumerate(labelled(binned.rows.totals))
    ]
    return Scorecard(cards, pooled)


def shared(binned: BinnedRows, pooled: Sequence[int], options: ScorecardOptions) -> Scorecard:
    return Scorecard([_shared_card(binned, options)], blind=True)


def with_group_as_feature(binned: BinnedRows, pooled: Sequence[int], options: ScorecardOptions) -> Scorecard:
    points = _smoothed(shared_points, binned.rows.totals[:, None, :], binned.rows.unit, options).tolist()
    offsets = [0 if group in pooled else own for group, own in enumerate(points)]
    return Scorecard([_shared_card(binned, options)], pooled, offsets=offsets)


def _shared_card(binned: BinnedRows, options: ScorecardOptions) -> Points:
    card = as_points([_smoothed(shared_points, counts, binned.rows.unit, options) for counts in binned.counts])
    return make_monotone(card, binned, directions(binned, options.monotone))


def _smoothed(points_of: Callable[[Floats, str], Ints], counts: Ints, unit: int, options: ScorecardOptions) -> Ints:
    """A bin with no labelled row gets no points, and takes no part in the smoothing."""
    judged = labelled(counts).any(axis=(1, 2))
    found = points_of(labelled(counts)[judged] / unit, options.smoothing)
    points = np.zeros((*found.shape[:-1], len(counts)), dtype=np.int64)
    points[..., judged] = found
    return points


def shared_points(counts: Floats, smoothing: str) -> Ints:
    """By bin, from P(x | y)."""
    return _points(_shared(counts, smoothing))


def group_points(counts: Floats, smoothing: str) -> Ints:
    """By group and bin, from P(x | y, s)."""
    totals = counts.sum(axis=0)
    if smoothing == "laplace":
        return _points((counts + 1) / (totals + len(counts))).T
    rows = totals.sum(axis=1, keepdims=True)
    trust = np.where(totals > 0, rows / (rows + _EVEN_TRUST_ROWS), 0.0)
    own = counts / np.where(totals > 0, totals, 1.0)
    return _points(trust * own + (1 - trust) * _shared(counts, smoothing)[:, None, :]).T


def _shared(counts: Floats, smoothing: str) -> Floats:
    by_label = counts.sum(axis=1)
    smoothed = by_label + (1 if smoothing == "laplace" else 2 * by_label.sum(axis=0) / by_label.sum())
    return np.asarray(smoothed / smoothed.sum(axis=0))


def _points(likelihood: Floats) -> Ints:
    return np.asarray(np.rint(POINTS_PER_NAT * np.log(likelihood[..., 1] / likelihood[..., 0])), dtype=np.int64)
