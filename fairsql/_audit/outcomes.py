"""Decisions counted against labels. Every figure of an audit is computed from these counts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from fairsql._audit import metrics
from fairsql._audit.clusters import StratumPairs
from fairsql._audit.comparison import GroupComparison
from fairsql._audit.estimates import InferredComparison
from fairsql._audit.favorable import FavorableValues
from fairsql._audit.moments import Moments
from fairsql._audit.ranking import Population, Ranking, Rankings, population_of
from fairsql._audit.scores import ScoreSummary
from fairsql._audit.slices import Slices, slice_axis
from fairsql._audit.statistics import BELOW, NOT_BELOW, TOO_FEW
from fairsql._audit.sums import SparseSums, sum_by_index
from fairsql._counting.crosstab import Crosstab
from fairsql._model.arrays import NO, UNKNOWN, YES, Floats, Ints
from fairsql._model.columns import Column, key_order
from fairsql._model.notes import Note
from fairsql._model.roles import Groups
from fairsql._roles.groups import UNKNOWN_VALUE, Scope


@dataclass(frozen=True, eq=False)
class CountedDecisions:
    """A counted table, and which of its columns and values are the decision, the label and the score."""

    counted: Crosstab
    decision: FavorableValues
    labels: FavorableValues | None
    score: Column | None = None  # a column of `counted.source` in which higher is better
    score_is_points: bool = False  # a scorecard's margin, which has few enough values to count exactly

    @cached_property
    def decision_by_entry(self) -> Ints:
        """NO, YES or UNKNOWN for each entry of the crosstab."""
        return self.decision.yes_no_codes(self.counted)

    @cached_property
    def label_by_entry(self) -> Ints:
        return self.labels.yes_no_codes(self.counted) if self.labels else np.full_like(self.counted.rows, UNKNOWN)


@dataclass(frozen=True, eq=False)
class Strata:
    """The decisions within each combination of the `control=` columns."""

    names: tuple[str, ...]  # of those columns
    cells: SparseSums  # of the selected rows, and of the refused ones
    pairs: StratumPairs | None = None  # if people are counted
    in_slices: "Strata | None" = None  # if people are counted, since the slices then do not add up to the whole

    @staticmethod
    def of(decisions: CountedDecisions, groups: Groups, slices: Slices | None, strata: Groups) -> "Strata":
        """Sum the selected and the refused rows by slice, stratum and group."""
        counted = decisions.counted
        slice_index, _ = slice_axis(counted, slices)
        rows = counted.weights / counted.unit
        selected = rows * (decisions.decision_by_entry == YES)
        refused = rows * (decisions.decision_by_entry == NO)
        sums = np.column_stack([selected, refused])
        return Strata(
            strata.names, SparseSums(slice_index, counted.group_indexes(strata), counted.group_indexes(groups), sums)
        )

    def within(self, slice_index: int) -> "Strata":
        sliced = self.in_slices or self
        return Strata(self.names, sliced.cells.within(slice_index), sliced.pairs and sliced.pairs.within(slice_index))

    def regrouped(self, new_group: Ints) -> "Strata":
        pairs = self.pairs and self.pairs.regrouped(new_group)
        in_slices = self.in_slices and self.in_slices.regrouped(new_group)
        return Strata(self.names, self.cells.regrouped(new_group), pairs, in_slices)


@dataclass(frozen=True, eq=False)
class Outcomes:
    """Rows counted by group, decision and label, with all else that an audit reports on them."""

    groups: Groups
    counts: Floats  # weighted rows by group, decision and label; see `metrics`
    privileged: int | None = None
    title: str = ""
    notes: tuple[Note, ...] = ()
    by: Slices | None = None
    sliced: Floats | None = None  # `counts` for each slice
    population: Population = ()  # which slice these are, if they are one
    rankings: Rankings = field(default_factory=dict)  # of the whole table, even in a slice
    scope: Scope = field(default_factory=Scope)
    scoring: ScoreSummary | None = None
    strata: Strata | None = None
    moments: Moments | None = None  # if the groups are inferred; `counts` then shares a row out by its probabilities
    attributes: tuple["Outcomes", ...] = ()  # if several are each judged by itself; see `side_by_side`
    query: str = ""  # the user's own query or condition in full, if the title shortens it
    person: str | None = None  # the column by which people are counted, in place of rows
    first_step: object = None  # of a funnel
    # The outcomes of the funnel's later steps, with the same groups and slices.
    stages: Mapping[object, "Outcomes"] = field(default_factory=dict)
    model: str | None = None  # the id of the model that made the decisions, if one model of fairsql did

    @staticmethod
    def of(counted: Crosstab, groups: Groups, decisions: Ints, labels: Ints, by: Slices | None = None) -> "Outcomes":
        """Sum a crosstab into outcomes. `decisions` and `labels` hold NO, YES or UNKNOWN for each of its entries."""
        by_slice = counted.summed(
            slice_axis(counted, by),
            (counted.group_indexes(groups), len(groups)),
            (decisions, UNKNOWN + 1),
            (labels, UNKNOWN + 1),
        )
        counts = by_slice.sum(axis=0) / counted.unit
        return Outcomes(groups, counts, by=by, sliced=by_slice / counted.unit if by else None)

    @staticmethod
    def side_by_side(attributes: Sequence["Outcomes"]) -> "Outcomes":
        """Join outcomes of the same rows whose groups cannot be crossed. The result shows the worst attribute."""
        if len(attributes) == 1:
            return attributes[0]

        def worst_first(outcomes: Outcomes) -> tuple[int, float]:
            verdict_rank = [BELOW, TOO_FEW, NOT_BELOW].index(outcomes.comparison.verdict)
            return verdict_rank, outcomes.comparison.ratio or 0

        return replace(min(attributes, key=worst_first), attributes=tuple(attributes))

    @cached_property
    def comparison(self) -> GroupComparison:
        if self.moments:
            return InferredComparison(self.groups, self.counts, self.scope, self.moments)
        with_ties = None
        if self.scoring and self.scoring.decides and self.scoring.has_ties:
            with_ties = self.scoring.as_counts(metrics.rows_by_group(self.counts), ties_selected=True)
        return GroupComparison(self.groups, self.counts, self.scope, with_ties)

    @property
    def noun(self) -> str:
        """The word for what is counted."""
        return "people" if self.person else "rows"

    @property
    def unknown_group_rows(self) -> float:
        """The rows that have, in any sensitive column, a missing value or one that `unknown=` lists."""
        pairs = zip(self.groups.members, self.comparison.set_aside, strict=True)
        is_unknown = [None in member or set_aside == UNKNOWN_VALUE for member, set_aside in pairs]
        return float(self.counts[is_unknown].sum())

    def ranking(self, group: int | None = None) -> Ranking | None:
        """Return the ranking of one group, or of all rows. It is None without scores or labels."""
        if self.moments and group is not None:
            return None
        conditions = () if group is None else population_of(self.groups, group)
        return self.rankings.get(self.population + conditions)

    def marginal(self, position: int) -> "Outcomes":
        """Return the outcomes by the sensitive column at this position alone."""
        value_by_group = [member[position] for member in self.groups.members]
        values = sorted(set(value_by_group), key=key_order)
        groups = Groups((self.groups.columns[position],), tuple((value,) for value in values))
        index = {value: i for i, value in enumerate(values)}
        return self._regrouped(groups, np.array([index[value] for value in value_by_group]))

    def within(self, slice_index: int) -> "Outcomes":
        """Return the outcomes of one slice, without the groups that it lacks."""
        if self.attributes:
            return Outcomes.side_by_side([attribute.within(slice_index) for attribute in self.attributes])
        return self._slice(slice_index)._without_absent_groups()

    def stage(self, step: object) -> "Outcomes":
        """Return the outcomes of one step of the funnel, without the groups that did not get that far."""
        return self.stages[step]._without_absent_groups()

    def _slice(self, slice_index: int) -> "Outcomes":
        assert self.by and self.sliced is not None
        labels = zip(self.by.names, self.by.labels(slice_index), strict=True)
        return replace(
            self,
            counts=self.sliced[slice_index],
            title=", ".join([self.title, *(f"{name} = {label}" for name, label in labels)]),
            notes=tuple(note for note in self.notes if not note.warning),
            by=None,
            sliced=None,
            population=population_of(self.by.keys, slice_index),
            scoring=self.scoring and replace(self.scoring, cells=self.scoring.cells.within(slice_index)),
            strata=self.strata and self.strata.within(slice_index),
            moments=self.moments and self.moments.within([slice_index]),
            stages={step: stage._slice(slice_index) for step, stage in self.stages.items()},
        )

    def _without_absent_groups(self) -> "Outcomes":
        is_present = metrics.rows_by_group(self.counts) > 0
        if is_present.all() or not is_present.any():  # a step that nobody came to lists every group, with no rows
            return self
        members = tuple(self.groups.members[group] for group in np.flatnonzero(is_present))
        # An absent group has no rows, so it does no harm to add it to a neighbour.
        new_group = np.maximum(is_present.cumsum() - 1, 0)
        moments = self.moments and self.moments.of_groups(np.flatnonzero(is_present))
        return replace(self._regrouped(Groups(self.groups.columns, members), new_group), moments=moments)

    def _regrouped(self, groups: Groups, new_group: Ints) -> "Outcomes":
        """Return the outcomes with each group `g` added to `new_group[g]` of the new groups."""
        sliced = None
        if self.sliced is not None:
            sliced = np.stack([sum_by_index(new_group, counts, len(groups)) for counts in self.sliced])
        return replace(
            self,
            groups=groups,
            counts=sum_by_index(new_group, self.counts, len(groups)),
            privileged=None,
            sliced=sliced,
            scoring=self.scoring and replace(self.scoring, cells=self.scoring.cells.regrouped(new_group)),
            strata=self.strata and self.strata.regrouped(new_group),
            stages={step: stage._regrouped(groups, new_group) for step, stage in self.stages.items()},
        )
