"""Tables with so few combinations of bins that a general optimiser can search all cards, and such optimisers."""

from itertools import permutations, product
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from scipy import optimize

LEAD = 1e-3  # by which a refused combination stays under the cutoff, where points run from -1 to 1


class Cells(NamedTuple):
    """Every combination of the features' bins."""

    bins: np.ndarray  # by cell and feature
    counts: np.ndarray  # by cell, group and label

    @property
    def design(self):
        """By cell and by bin of all features, 1 where the cell is in that bin."""
        return np.hstack([np.eye(column.max() + 1)[column] for column in self.bins.T])

    def table(self):
        """Return a row for each cell, group and label, with its weight in `n`."""
        cell, group, label = np.nonzero(self.counts)
        features = {f"x{i}": np.char.add("v", column.astype(str)) for i, column in enumerate(self.bins[cell].T)}
        return pa.table(
            features | {"sex": np.array(list("ABC"))[group], "y": label, "n": self.counts[cell, group, label]}
        )

    def points(self, model, column="points"):
        """Return a model's points in the order of `design`."""
        rows = sorted(model.scorecard.to_pylist(), key=lambda row: (row["feature"], row["bin"]))
        return np.array([row[column] for row in rows], dtype=float)

    def selected(self, model):
        return self.design @ self.points(model) >= model.groups["cutoff"][0].as_py() - 1e-9

    def accuracy(self, selected):
        by_label = self.counts.sum(axis=1)
        return np.where(selected, by_label[:, 1], by_label[:, 0]).sum() / by_label.sum()

    def ratio(self, selected):
        by_group = self.counts.sum(axis=2)
        rates = selected @ by_group / by_group.sum(axis=0)
        return rates.min(axis=-1) / np.maximum(rates.max(axis=-1), 1e-12)


def cells(seed, sizes=(4, 4, 3), groups=2, rows=50_000):
    """Return counts in which every feature bears on the label, and some bear on the group."""
    rng = np.random.default_rng(seed)
    bins = np.array(list(product(*map(range, sizes))))
    effects = [np.sort(rng.normal(size=size)) for size in sizes]
    log_odds = sum(effect[column] - effect.mean() for effect, column in zip(effects, bins.T, strict=True))
    by_group = []
    for advantage in np.linspace(0, 1, groups):
        by_feature = zip(effects, (0.9, 0.2, -0.4), strict=True)
        tilts = [rng.normal(0, 0.25, len(effect)) + advantage * share * effect for effect, share in by_feature]
        shares = np.exp(sum(tilt[column] for tilt, column in zip(tilts, bins.T, strict=True)))
        by_group.append(rng.multinomial(rows // groups, shares / shares.sum()))
    totals = np.array(by_group).T
    favorable = rng.binomial(totals, 1 / (1 + np.exp(-log_odds))[:, None])
    return Cells(bins, np.stack([totals - favorable, favorable], axis=-1))


def ordered_pairs(table, start):
    """Return each two bins of a feature, with the one that starts lower first."""
    feature = np.repeat(np.arange(table.bins.shape[1]), table.bins.max(axis=0) + 1)
    return [
        (low, high)
        for low, high in permutations(range(len(start)), 2)
        if feature[low] == feature[high] and start[low] < start[high]
    ]


def highest_accuracy(table, ratio, pairs):
    """Return the exact optimum over all cards that keep the pairs, by a mixed-integer program.

    The variables are each bin's points, and then whether each cell is selected. The cutoff is 0.
    """
    design = table.design
    cell_count, bin_count = design.shape
    reach = table.bins.shape[1] + LEAD
    by_group = table.counts.sum(axis=2)
    rates = np.pad((by_group / by_group.sum(axis=0)).T, ((0, 0), (bin_count, 0)))
    unit = np.eye(bin_count + cell_count)
    gain = table.counts.sum(axis=1) @ [-1, 1]
    result = optimize.milp(
        np.append(np.zeros(bin_count), -gain),
        integrality=np.arange(bin_count + cell_count) >= bin_count,
        bounds=optimize.Bounds([-1] * bin_count + [0] * cell_count, 1),
        constraints=[
            optimize.LinearConstraint(np.hstack([design, -reach * np.eye(cell_count)]), -reach, -LEAD),
            optimize.LinearConstraint([first - ratio * second for first, second in permutations(rates, 2)], 0),
            optimize.LinearConstraint([unit[high] - unit[low] for low, high in pairs], 0),
        ],
    )
    return table.accuracy(result.x[bin_count:] > 0.5)


def squared_change(table, start, points):
    """Return the variance, over the rows, of the change in their totals. It takes one card or many."""
    shares = table.counts.sum(axis=(1, 2)) / table.counts.sum()
    changes = (points - start) @ table.design.T
    return changes**2 @ shares - (changes @ shares) ** 2


def least_change(table, start, ratio, rate):
    """Return the least `squared_change` that differential evolution finds to meet the ratio and keep the order."""
    design = table.design
    shares = table.counts.sum(axis=(1, 2)) / table.counts.sum()
    low, high = np.array(ordered_pairs(table, start)).T

    def cost(by_bin_and_card):
        cards = by_bin_and_card.T
        order = np.argsort(-cards @ design.T, axis=1)
        is_within_rate = shares[order].cumsum(axis=1) - shares[order] / 2 < rate
        selected = np.take_along_axis(is_within_rate, np.argsort(order, axis=1), axis=1)
        missed = np.maximum(ratio - table.ratio(selected), 0)
        out_of_order = np.maximum(cards[:, low] - cards[:, high], 0).sum(axis=1)
        return squared_change(table, start, cards) + 1e5 * missed + 1e3 * (missed > 0) + 1e3 * out_of_order

    reach = np.ptp(start) / 2
    bounds = optimize.Bounds(start - reach, start + reach)
    options = {"popsize": 6, "maxiter": 400, "vectorized": True, "updating": "deferred", "polish": False}
    return optimize.differential_evolution(cost, bounds, x0=start, seed=0, **options).fun
