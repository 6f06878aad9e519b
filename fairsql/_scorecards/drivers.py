"""How much each feature contributes to the gap in mean points between groups, from the training counts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from fairsql._features.copies import uncertainty_coefficient
from fairsql._model.arrays import Floats
from fairsql._model.fitted import Fitted, InferredFit
from fairsql._roles.groups import GroupPlan, Scope
from fairsql._scorecards.balanced import BalancedColumn, balanced_columns


@dataclass(frozen=True)
class Driver:
    sensitive: str
    highest: str  # the group with the highest mean points
    lowest: str
    feature: str
    gap: float  # in points
    share: float | None  # of the whole gap
    reveals: float | None  # the share of a recorded column's entropy that the feature's bins explain


def drivers(fitted: Fitted, plan: GroupPlan | None = None) -> list[Driver]:
    """For each sensitive column, its features from the largest contribution down.

    The groups compared are those that the plan balances, by default the model's own plan. A column that has fewer than
    two of those is still reported, over all of its values.
    """
    if not fitted.rule.features:
        return []
    plan = plan if plan and not plan.strata else GroupPlan.for_model(fitted)
    any_size = GroupPlan(plan.groups, plan.rows, Scope(plan.scope.unknown, min_group_size=0))
    result = []
    for balanced, all_values in zip(balanced_columns(plan), balanced_columns(any_size), strict=True):
        column = balanced if len(balanced.names) > 1 else all_values
        if len(column.names) > 1:
            result += _column_drivers(fitted, column)
    for estimate in fitted.estimates:
        if len(estimate.compared) > 1:
            result += _estimated_drivers(fitted, estimate)
    return result


def _estimated_drivers(fitted: Fitted, estimate: InferredFit) -> list[Driver]:
    features = [bins.column.name for bins in fitted.rule.features]
    pairs = zip(map(np.array, estimate.bin_rows), fitted.rule.cards[0].points, strict=True)
    mean_points = np.array([bin_rows @ points / bin_rows.sum(axis=1) for bin_rows, points in pairs])
    return _ranked(
        estimate.attribute.name, estimate.compared, mean_points * fitted.rule.in_points(1), dict.fromkeys(features)
    )


def _column_drivers(fitted: Fitted, column: BalancedColumn) -> list[Driver]:
    """Rank the features by what they add to the difference in mean points between one sensitive column's groups."""
    rule = fitted.rule
    cards = [rule.card_of(group) for group in range(len(rule.groups))]
    # A given card may leave some rows in no bin. They have their feature's mean points.
    group_rows = np.array(fitted.training_rows)

    has_rows = group_rows @ column.membership > 0  # a value has none if all its rows are knocked out
    if has_rows.sum() < 2:
        return []
    column = replace(column, names=list(compress(column.names, has_rows)), membership=column.membership[:, has_rows])

    total_points = {}  # by feature, an array by group
    reveals = {}
    for feature, bins in enumerate(rule.features):
        bin_rows = np.array(fitted.bin_rows[feature])  # by group and bin
        total_points[bins.column.name] = (bin_rows * [card.points[feature] for card in cards]).sum(axis=1)
        total_points[bins.column.name] += (group_rows - bin_rows.sum(axis=1)) * rule.unseen_points[feature]
        reveals[bins.column.name] = uncertainty_coefficient(bin_rows.T @ column.membership)
    if any(card.offset for card in cards):
        # The group itself earns points, so it is listed like a feature.
        name = ", ".join(rule.groups.names)
        total_points[name] = group_rows * [card.offset for card in cards]
        reveals[name] = 1.0

    mean_points = np.array(list(total_points.values())) @ column.membership / (group_rows @ column.membership)
    return _ranked(column.column, column.names, mean_points * rule.in_points(1), reveals)


def _ranked(
    sensitive: str, groups: Sequence[str], mean_points: Floats, reveals: Mapping[str, float | None]
) -> list[Driver]:
    """`mean_points` is by feature and group, and `reveals` has the features in the same order."""
    lowest, *_, highest = np.argsort(mean_points.sum(axis=0), kind="stable").tolist()
    gaps = mean_points[:, highest] - mean_points[:, lowest]
    whole_gap = float(gaps.sum())
    result = [
        Driver(
            sensitive=sensitive,
            highest=groups[highest],
            lowest=groups[lowest],
            feature=name,
            gap=gap,
            share=gap / whole_gap if whole_gap else None,
            reveals=reveals[name],
        )
        for name, gap in zip(reveals, gaps.tolist(), strict=True)
    ]
    return sorted(result, key=lambda driver: -driver.gap)
