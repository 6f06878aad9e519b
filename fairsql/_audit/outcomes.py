"""Decisions counted against labels: all that an audit is computed from."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from fairsql._audit.comparison import GroupComparison, Scope
from fairsql._audit.ranking import Ranking, Rankings
from fairsql._audit.scores import ScoreSummary, SparseSums, sum_by_index
from fairsql._audit.slices import Slices, slice_numbers
from fairsql._counting.crosstab import Crosstab
from fairsql._model.arrays import Floats, Ints
from fairsql._model.columns import key_order
from fairsql._model.notes import Note
from fairsql._model.roles import Groups
from fairsql._scores.histogram import Margins


@dataclass(frozen=True, eq=False)
class Strata:
    names: tuple[str, ...]  # of the control columns
    cells: SparseSums  # the selected and the refused


@dataclass(frozen=True, eq=False)
class Outcomes:
    groups: Groups
    counts: Floats  # weighted rows by group, decision and label, the last two as NO, YES and UNKNOWN
    privileged: int | None = None
    title: str = ""
    notes: tuple[Note, ...] = ()
    by: Slices | None = None
    sliced: Floats | None = None  # `counts` for each slice
    part: int | None = None  # which slice of a larger whole these are
    margins: Margins | None = None  # of a model's own decisions, where they have been counted
    rankings: Rankings = field(default_factory=dict)  # where the database has ranked the scores instead
    scope: Scope = field(default_factory=Scope)
    scoring: ScoreSummary | None = None
    strata: Strata | None = None

    @staticmethod
    def of(counted: Crosstab, groups: Groups, decided: Ints, labelled: Ints, by: Slices | None = None) -> "Outcomes":
        """`decided` and `labelled` are the entries' answers."""
        axes = slice_numbers(counted, by), (counted.numbers_in(groups), len(groups)), (decided, 3), (labelled, 3)
        counts = counted.summed(*axes)
        return Outcomes(groups, counts.sum(axis=0) / counted.unit, by=by, sliced=counts / counted.unit if by else None)

    @cached_property
    def comparison(self) -> GroupComparison:
        return GroupComparison(self.groups, self.counts, self.scope)

    def ranking(self, group: int | None = None) -> Ranking | None:
        if self.margins is not None:
            return Ranking.of(self.margins, group)
        member = () if group is None else tuple(zip(self.groups.names, self.groups.members[group], strict=True))
        return self.rankings.get((self.part, member))

    def alone(self, position: int) -> "Outcomes":
        """By one of the sensitive columns."""
        own = [member[position] for member in self.groups.members]
        number = {value: i for i, value in enumerate(sorted(set(own), key=key_order))}
        groups = Groups((self.groups.columns[position],), tuple((value,) for value in number))
        return self._regrouped(groups, np.array([number[value] for value in own]))

    def within(self, part: int) -> "Outcomes":
        """One slice, with the groups that it has."""
        assert self.by and self.sliced is not None
        named = ", ".join(f"{name} = {label}" for name, label in zip(self.by.names, self.by.labels(part), strict=True))
        own = replace(
            self,
            counts=self.sliced[part],
            title=f"{self.title}, {named}",
            notes=tuple(note for note in self.notes if not note.warning),
            by=None,
            sliced=None,
            part=part,
            scoring=self.scoring and replace(self.scoring, cells=self.scoring.cells.within(part)),
            strata=self.strata and replace(self.strata, cells=self.strata.cells.within(part)),
        )
        present = np.asarray(own.counts.any(axis=(1, 2)))
        if present.all():
            return own
        members = tuple(member for member, kept in zip(self.groups.members, present, strict=True) if kept)
        # An absent group has no rows, so it may be added to any.
        return own._regrouped(Groups(self.groups.columns, members), np.maximum(present.cumsum() - 1, 0))

    def _regrouped(self, groups: Groups, numbers: Ints) -> "Outcomes":
        sliced = self.sliced
        return replace(
            self,
            groups=groups,
            counts=sum_by_index(numbers, self.counts, len(groups)),
            privileged=None,
            sliced=None if sliced is None else sum_by_index(numbers, sliced.swapaxes(0, 1), len(groups)).swapaxes(0, 1),
            margins=self.margins and replace(self.margins, group=numbers[self.margins.group]),
            scoring=self.scoring and replace(self.scoring, cells=self.scoring.cells.regrouped(numbers)),
            strata=self.strata and replace(self.strata, cells=self.strata.cells.regrouped(numbers)),
        )
