"""The groups whose rates a blind model holds together, and how far apart those rates are."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress, product

import numpy as np

from fairsql._model.arrays import Floats
from fairsql._model.errors import FairSQLError, listing
from fairsql._model.fitted import Fitted, InferredFit
from fairsql._model.notes import Note, warning
from fairsql._model.roles import Groups
from fairsql._roles.groups import BALANCED_SHARE, GroupPlan, Mask
from fairsql._scores.goal import WARNING_GAP, Goal, out_of_reach
from fairsql._scores.histogram import SELECTION_RATE, RateMetric, Tally

_WHY = "the features say too little about the group, or too many scores are tied."


@dataclass(frozen=True)
class RateRange:
    """The lowest and the highest rate among some groups."""

    names: tuple[str, str]  # of the lowest group and the highest
    low: float
    high: float

    @property
    def gap(self) -> float:
        return self.high - self.low

    @property
    def ratio(self) -> float:
        return self.low / self.high if self.high else 0.0

    def __str__(self) -> str:
        return f"{self.names[0]!r} is selected at {self.low:.2%} and {self.names[1]!r} at {self.high:.2%}"


@dataclass(frozen=True)
class BalancedColumn:
    """The values of a sensitive column whose rates are compared with each other.

    A value's rows are a linear combination of the model's groups, so `counts @ membership` gives counts by value.
    """

    column: str
    names: list[str]
    membership: Floats  # by the model's group and by value
    others: Sequence[str] = ()  # the column's values that are reported but not balanced
    is_estimated: bool = False  # whether the values are inferred groups, so that the membership is signed

    @staticmethod
    def of(plan: GroupPlan, position: int, chosen: Mask) -> "BalancedColumn":
        """The chosen values of the sensitive column at this position."""
        attribute = plan.attribute(position)
        names = [attribute.column.show(value) for value in attribute.values]
        membership = plan.membership(position)
        others = list(compress(names, ~chosen & membership.any(axis=0)))
        chosen_names = list(compress(names, chosen))
        return BalancedColumn(
            attribute.column.name, chosen_names, membership[:, chosen], others, plan.is_inferred(position)
        )

    @property
    def title(self) -> str:
        """The column's name in a message."""
        return f"estimated {self.column}" if self.is_estimated else self.column

    @property
    def why_unbalanced(self) -> str:
        return _WHY if self.is_estimated else f"{_WHY} Cutoffs per group would close it."

    @staticmethod
    def whole(groups: Groups, without: Sequence[int] = ()) -> "BalancedColumn":
        """The model's own groups, as if their combinations of values were one column."""
        kept = [group for group in range(len(groups)) if group not in without]
        return BalancedColumn(" / ".join(groups.names), [*map(groups.show, kept)], np.eye(len(groups))[:, kept])

    def rate_range(self, tally: Tally, metric: RateMetric = SELECTION_RATE) -> RateRange | None:
        """The range of the values' rates in a tally, or None if fewer than two have a rate."""
        return self.range_of(metric.of(tally.selected), metric.of(tally.totals))

    def range_of(self, selected: np.ndarray, rows: np.ndarray) -> RateRange | None:
        """The range of the values' rates, from the selected rows and all rows of each of the model's groups."""
        counts = zip((selected @ self.membership).tolist(), (rows @ self.membership).tolist(), strict=True)
        rates = {value: hits / total for value, (hits, total) in enumerate(counts) if total}
        if len(rates) < 2:
            return None
        lowest = min(rates, key=rates.__getitem__)
        highest = max(rates, key=rates.__getitem__)
        return RateRange((self.names[lowest], self.names[highest]), rates[lowest], rates[highest])


def balanced_columns(plan: GroupPlan) -> list[BalancedColumn]:
    """Every sensitive column with the values that the plan balances, even if those are fewer than two."""
    return [BalancedColumn.of(plan, position, chosen) for position, chosen in enumerate(plan.balanced)]


def columns_to_balance(plan: GroupPlan) -> list[BalancedColumn]:
    """The sensitive columns that have two or more values to balance. It is an error if none has."""
    columns = balanced_columns(plan)
    usable = [column for column in columns if len(column.names) > 1]
    if not usable:
        raise FairSQLError(
            "blind=True needs two groups large enough to compare (see min_group_size=), and "
            f"{listing(columns[0].others)} is too small or missing. Fit without it, or merge groups in a view."
        )
    return usable


def balance_notes(plan: GroupPlan) -> list[Note]:
    """A warning that names the values left unbalanced, and a note if the missing value is balanced."""
    notes = []
    # Values that the caller named as unknown need no warning.
    columns = [BalancedColumn.of(plan, p, chosen | plan.is_unknown(p)) for p, chosen in enumerate(plan.balanced)]
    left_out = [f"{column.column} = {listing(column.others, 30)}" for column in columns if column.others]
    if left_out:
        text = (
            f"Reported but not balanced: {'; '.join(left_out)}. A group needs a value and, unless min_group_size= is "
            f"given, {BALANCED_SHARE:.0%} of the rows."
        )
        if plan.strata:
            text += " An inferred one also needs probabilities that tell it from the others."
        notes.append(warning("blind", text))
    for position, chosen in enumerate(plan.balanced):
        if chosen.sum() > 1 and None in compress(plan.attribute(position).values, chosen):
            name = plan.attribute(position).column.name
            notes.append(
                Note("blind", f"Rows with no {name} are balanced as a group, as there is no other to compare.")
            )
    return notes


def check_balance(columns: Sequence[BalancedColumn], tally: Tally, goal: Goal) -> list[Note]:
    """Warn of each gap that the final decisions leave. A ratio that was asked for and missed is an error."""
    if goal.min_ratio:
        ratios = [(rates.ratio, column) for column in columns if (rates := column.rate_range(tally))]
        worst_ratio, worst = min(ratios, key=lambda pair: pair[0], default=(1.0, columns[0]))
        if worst_ratio < goal.min_ratio - 1e-9:
            raise out_of_reach(goal, worst_ratio, f"For {worst.title}, {worst.why_unbalanced}")
        if goal.tolerance is None:
            return []
    allowed = WARNING_GAP if goal.tolerance is None else goal.tolerance + 1e-12
    notes = []
    for column, metric in product(columns, goal.metrics):
        rates = column.rate_range(tally, metric)
        if rates and rates.gap > allowed:
            gap = format(rates.gap, ".3f" if rates.gap >= WARNING_GAP else ".2g")
            text = f"blind=True leaves a gap of {gap} in the {metric.name} by {column.title}: {column.why_unbalanced}"
            notes.append(warning("cutoffs", text))
    return notes


def current_rates(fitted: Fitted) -> list[RateRange]:
    """Each sensitive column's range of selection rates, on the rows that set a blind model's cutoff.

    It covers the values that were balanced at the fit, and any that have since grown large enough to be. The list is
    empty if those rows did not show two groups.
    """
    if not fitted.groups or not all(estimate.groups for estimate in fitted.estimates):
        return []
    rows = np.array([group.rows for group in fitted.groups])
    selected = np.array([group.selected for group in fitted.groups])
    at_fit = GroupPlan.for_model(fitted)
    now = GroupPlan(at_fit.groups, rows, at_fit.scope)
    columns = [
        BalancedColumn.of(at_fit, position, at_fit.balanced[position] | now.balanced[position])
        for position in range(len(at_fit.groups.columns))
    ]
    recorded = [rates for column in columns if (rates := column.range_of(selected, rows))]
    return [*recorded, *(rates for estimate in fitted.estimates for rates in estimated_ranges(estimate))]


def estimated_ranges(estimate: InferredFit) -> list[RateRange]:
    """The range of an inferred attribute's rates by regression and by weighting, among the compared groups."""
    compared = [group for group in estimate.groups if group.name in estimate.compared]
    ranges = []
    for rates in ([group.rate for group in compared], [group.weighted_rate for group in compared]):
        known = sorted((rate, str(group.name)) for rate, group in zip(rates, compared, strict=True) if rate is not None)
        if len(known) > 1:
            (low, lowest), *_, (high, highest) = known
            ranges.append(RateRange((lowest, highest), low, high))
    return ranges
