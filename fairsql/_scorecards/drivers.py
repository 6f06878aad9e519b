"""Each feature's part in the gap in mean points between groups, from the training counts."""

from dataclasses import dataclass

import numpy as np

from fairsql._features.copies import uncertainty_coefficient
from fairsql._model.arrays import Floats
from fairsql._model.fitted import Fitted
from fairsql._scorecards.balanced import BalancedColumn, balanced_columns


@dataclass(frozen=True)
class Driver:
    sensitive: str
    highest: str  # the groups with the highest and the lowest mean points
    lowest: str
    feature: str
    gap: float  # in points
    share: float | None  # of the whole gap
    reveals: float  # the share of the sensitive column's entropy that the feature's bins explain


def drivers(fitted: Fitted) -> list[Driver]:
    """For each sensitive column, the largest part first. Small groups are compared only if no others can be."""
    if not fitted.rule.features:
        return []
    groups, rows = fitted.rule.groups, np.sum(fitted.bin_rows[0], axis=1)[:, None]
    large, every = (balanced_columns(groups, rows, 1, least) for least in (None, 0))
    parts = [own if len(own.names) > 1 else whole for own, whole in zip(large, every, strict=True)]
    return [driver for part in parts if len(part.names) > 1 for driver in _of(fitted, part)]


def _of(fitted: Fitted, part: BalancedColumn) -> list[Driver]:
    rule = fitted.rule
    cards = [rule.card_of(group) for group in range(len(rule.groups))]
    sizes = np.sum(fitted.bin_rows[0], axis=1)
    sums: dict[str, tuple[Floats, float]] = {}
    for feature, bins in enumerate(rule.features):
        rows = np.array(fitted.bin_rows[feature])
        points = (rows * [card.points[feature] for card in cards]).sum(axis=1)
        sums[bins.column.name] = points, uncertainty_coefficient(rows.T @ part.membership)
    if any(card.offset for card in cards):
        sums[", ".join(rule.groups.names)] = sizes * [card.offset for card in cards], 1.0

    means = np.array([points for points, _ in sums.values()]) @ part.membership / (sizes @ part.membership)
    low, *_, high = np.argsort(means.sum(axis=0), kind="stable").tolist()
    gaps = means[:, high] - means[:, low]
    whole = float(gaps.sum())
    found = [
        Driver(part.column, part.names[high], part.names[low], name, gap, gap / whole if whole else None, reveals)
        for (name, (_, reveals)), gap in zip(sums.items(), gaps.tolist(), strict=True)
    ]
    return sorted(found, key=lambda driver: -driver.gap)
