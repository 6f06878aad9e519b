"""Which groups are compared, pooled or balanced. A call decides this once, from all of its rows.

- An audit *compares* every group, except those that the caller sets aside.
- A *small* group has under 30 rows and under 5% of all rows. Where groups have cutoffs of their own, a small one is
  *pooled*: it is scored like all rows together.
- A blind card *balances* the values of each sensitive column that are not missing and have 2% of the rows. If no column
  has two such values, it balances those that are not small, and as a last resort the missing value too.

`min_group_size=` replaces all three sizes. A group in `unknown=` is never compared or balanced, and always pooled.
"""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from fairsql._model.arrays import NO, YES, Floats, Ints
from fairsql._model.bins import Categories
from fairsql._model.columns import Column, Value, key_of
from fairsql._model.errors import listing, suggestion
from fairsql._model.fitted import Fitted
from fairsql._model.notes import Note, warning
from fairsql._model.roles import Groups
from fairsql._roles import vocabulary
from fairsql._roles.bins_option import as_list
from fairsql._roles.regression import is_indistinct
from fairsql._roles.strata import ProbabilityStrata

Mask = NDArray[np.bool_]

# The reasons for which a group is set aside.
UNKNOWN_VALUE = "unknown"
SMALL = "small"

BALANCED_SHARE = 0.02  # the rate of a smaller group moves so much with each row that a search may not settle
_SMALL_ROWS = 30
_SMALL_SHARE = 0.05


@dataclass(frozen=True)
class Scope:
    """What the caller said about the groups. The mappings hold values' keys, by the name of their sensitive column."""

    unknown: Mapping[str, frozenset[Value]] = field(default_factory=dict)
    min_share: float | None = None
    reference: Mapping[str, Value] = field(default_factory=dict)
    min_group_size: float | None = None

    @staticmethod
    def of(groups: Groups, unknown: Sequence[object] | None, min_group_size: float | None = None) -> "Scope":
        """The scope in which these values and the missing one are unknown. With None, no value is."""
        keys = {
            name: frozenset([None, *(matching_key(groups, position, value) for value in unknown)])
            for position, name in enumerate(groups.names)
            if unknown is not None
        }
        return Scope(keys, min_group_size=min_group_size)

    def references(self, groups: Groups) -> list[int] | None:
        """The groups that match `reference`, or None if it names none of these groups' columns."""
        wanted = {i: self.reference[name] for i, name in enumerate(groups.names) if name in self.reference}
        if not wanted:
            return None
        return [g for g, member in enumerate(groups.members) if all(key_of(member[i]) == wanted[i] for i in wanted)]


@dataclass(frozen=True, eq=False)
class GroupPlan:
    """How one call treats each group. Groups go by their index in `groups`."""

    groups: Groups
    rows: Floats  # weighted, by group
    scope: Scope = field(default_factory=Scope)
    fold_rows: Floats | None = None  # by group and label: the training rows of one fold
    knocked_out: Floats | float = 0  # how many of `rows`, by group
    strata: tuple[ProbabilityStrata, ...] = ()  # for inferred attributes, whose columns are the last of `groups`

    @staticmethod
    def for_totals(
        groups: Groups, totals: Ints, unit: int, min_group_size: float | None, knocked_out: Ints | int = 0
    ) -> "GroupPlan":
        """The plan for a table whose weights by group and label are `totals`, including those `knocked_out`."""
        refused = (np.zeros_like(totals) + knocked_out).sum(axis=1) / unit
        return GroupPlan(groups, totals.sum(axis=1) / unit, Scope(min_group_size=min_group_size), knocked_out=refused)

    @staticmethod
    def for_model(fitted: Fitted) -> "GroupPlan":
        """The plan that a model with features was fitted by, rebuilt from its training counts."""
        rows = np.array(fitted.training_rows) + np.array(fitted.knocked_out or 0)
        groups = fitted.rule.groups
        return GroupPlan(groups, rows, Scope.of(groups, fitted.settings.unknown, fitted.settings.min_group_size))

    def with_unknown(self, unknown: Sequence[object] | None) -> "GroupPlan":
        """The same plan, in which the groups with these values are unknown."""
        return replace(self, scope=replace(self.scope, unknown=Scope.of(self.groups, unknown).unknown))

    @property
    def unknown(self) -> list[int]:
        """The groups that have a value which is unknown."""
        return [group for group, reason in enumerate(self.set_aside) if reason == UNKNOWN_VALUE]

    def is_unknown(self, position: int) -> Mask:
        """Which values of one sensitive column are unknown, in the order of `Groups.bins`."""
        listed = self.scope.unknown.get(self.groups.names[position], ())
        return np.array([key in listed for key in self.attribute(position).keys])

    def for_fold(self, totals: Ints, unit: int) -> "GroupPlan":
        """Return the plan with a fold's training rows, by which a group may have too few to learn from."""
        return replace(self, fold_rows=totals / unit)

    @cached_property
    def recorded_groups(self) -> tuple[Groups, Ints]:
        """The groups of the recorded columns alone, and for each of `groups` its index among those."""
        recorded = len(self.groups.columns) - len(self.strata)
        members = [member[:recorded] for member in self.groups.members]
        groups = Groups(self.groups.columns[:recorded], tuple(dict.fromkeys(members)))
        return groups, np.array([groups.members.index(member) for member in members])

    def attribute(self, position: int) -> Categories:
        """Return the name and the values of a sensitive attribute, whether it is recorded or inferred."""
        strata = self._strata_at(position)
        return (
            Categories(Column(strata.attribute.name, "text"), strata.values) if strata else self.groups.bins(position)
        )

    def membership(self, position: int) -> Floats:
        """Return the matrix that turns counts by group into counts by an attribute's values.

        For an inferred attribute it holds regression weights, some of which are negative.
        """
        strata = self._strata_at(position)
        if strata is None:
            return self.groups.membership(position)
        rows = self.rows
        if self.fold_rows is not None:
            training_share = self.fold_rows.sum() / (self.rows - self.knocked_out).sum()
            rows = self.fold_rows.sum(axis=1) + training_share * self.knocked_out
        membership, _ = strata.membership([member[position] for member in self.groups.members], rows)
        return membership

    def is_inferred(self, position: int) -> bool:
        return self._strata_at(position) is not None

    def _strata_at(self, position: int) -> ProbabilityStrata | None:
        return next((each for each in self.strata if each.column == self.groups.columns[position]), None)

    def _rows_by_value(self, position: int) -> Floats:
        """An inferred group that cannot be told from the others counts as empty, and so is never balanced."""
        strata = self._strata_at(position)
        if strata is None:
            return self.rows @ self.groups.membership(position)
        values = [member[position] for member in self.groups.members]
        rows = self.rows @ strata.probabilities(values)
        _, effective_rows = strata.membership(values, self.rows)
        return np.where(is_indistinct(rows, effective_rows), 0, rows)

    @cached_property
    def set_aside(self) -> list[str | None]:
        """For each group, the reason why gaps and ratios leave it out, or None if it is compared."""
        references = self.scope.references(self.groups)
        least = (self.scope.min_share or 0) * self.rows.sum() * (1 - 1e-12)

        def reason(group: int) -> str | None:
            values = zip(self.groups.names, self.groups.members[group], strict=True)
            if any(key_of(value) in self.scope.unknown.get(name, ()) for name, value in values):
                return UNKNOWN_VALUE
            is_the_reference = references == [group]
            return SMALL if self.rows[group] < least and not is_the_reference else None

        return [reason(group) for group in range(len(self.groups))]

    @cached_property
    def pooled(self) -> list[int]:
        """The groups that are too small for a card and a cutoff of their own, or unknown."""
        pooled = is_small(self.rows, self.scope.min_group_size) | (self.rows == self.knocked_out)
        if self.fold_rows is not None:
            lacks_a_label = ~self.fold_rows[:, [NO, YES]].all(axis=1)
            pooled |= lacks_a_label & is_small(self.fold_rows.sum(axis=1), self.scope.min_group_size)
        pooled[self.unknown] = True
        return [int(group) for group in np.flatnonzero(pooled)]

    @cached_property
    def balanced(self) -> list[Mask]:
        """For each sensitive column, which of its values a blind card balances, in the order of `attribute`."""
        positions = range(len(self.groups.columns))
        rows = [self._rows_by_value(position) for position in positions]
        known = [np.array([value is not None for value in self.attribute(p).values]) for p in positions]
        least = self.scope.min_group_size
        if least is None:
            least = BALANCED_SHARE * self.rows.sum()
        large = [(rows[p] >= least) & (rows[p] > 0) & ~self.is_unknown(p) for p in positions]
        not_small = [~is_small(rows[p], self.scope.min_group_size) & ~self.is_unknown(p) for p in positions]

        preferred = [large[p] & known[p] for p in positions]
        choices = (preferred, [not_small[p] & known[p] for p in positions], not_small)
        chosen = next((masks for masks in choices if any(mask.sum() >= 2 for mask in masks)), preferred)
        if self.fold_rows is None:
            return chosen
        training_rows = self.fold_rows.sum(axis=1)
        return [chosen[p] & (training_rows @ self.membership(p) > 0) for p in positions]


def is_small(rows: Floats, min_group_size: float | None = None) -> Mask:
    """Which groups are small, given the weighted rows of all of them. An empty group always is."""
    least = min(_SMALL_ROWS, _SMALL_SHARE * rows.sum()) if min_group_size is None else min_group_size
    return np.asarray((rows < least) | (rows == 0))


def unknown_groups(fitted: Fitted) -> list[int]:
    """Return the model's groups that were named as unknown when it was fitted."""
    groups = fitted.rule.groups
    return GroupPlan(groups, np.ones(len(groups))).with_unknown(fitted.settings.unknown).unknown


def matching_key(groups: Groups, position: int, given: object) -> Value:
    """Return the key of the value that the caller means, or None if the sensitive column at this position lacks it."""
    values: list[Value] = [value for value in groups.bins(position).values if value is not None]
    column = groups.columns[position]
    if column.bands:  # a band goes by its name, never by its number
        return next((value for value in values if column.show(value) == key_of(str(given))), None)
    index = vocabulary.matching(given, column, values)
    return None if index is None else key_of(values[index])


def absent_unknown_warnings(groups: Groups, unknown: Sequence[object] | None) -> list[Note]:
    """Return a warning if `unknown=` lists a value that no group has."""
    positions = range(len(groups.columns))
    absent = [value for value in unknown or () if all(matching_key(groups, p, value) is None for p in positions)]
    if not absent:
        return []
    values = [groups.columns[p].show(value) for p in positions for value in groups.bins(p).values]
    advice = suggestion(str(absent[0]), values)
    # The shell splits a list at its commas, so suggesting such a value would only repeat what was typed.
    if split_values := [value for value in values if "," in value and value.split(",")[0] in absent]:
        quoted = shlex.quote(f'"{split_values[0]}"')
        advice = f" In a shell, a value that holds a comma needs two pairs of quotes: {quoted}."
    return [warning("unknown", f"No group is {listing(absent)}, which unknown= lists.{advice}")]


def listed_unknown(given: object) -> list[object] | None:
    """Return the values in `unknown=`, without the missing one, which it always covers."""
    return None if given is None else [value for value in as_list(given) if value is not None]
