"""Funnels: how far each row got, and the decision that each step makes among those who reached the one before."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from fairsql._audit.favorable import FavorableValues
from fairsql._audit.outcomes import CountedDecisions, Outcomes
from fairsql._audit.slices import with_columns
from fairsql._counting.crosstab import Crosstab
from fairsql._model.arrays import YES
from fairsql._model.columns import Column, Value, key_of
from fairsql._model.errors import FairSQLError, listing
from fairsql._model.notes import Note, warning
from fairsql._roles import vocabulary
from fairsql._roles.bins_option import as_list
from fairsql._roles.inference import shown
from fairsql._sql import syntax as s
from fairsql._sql.syntax import Expr
from fairsql._sql.values import ValueExpressions
from fairsql._tables.source import Source

FURTHEST = Column("_fs_furthest", "integer")  # the index of the last step that was reached, or NULL for none
MAX_STAGES = 30
_FEWEST_OUT_OF_ORDER = 10  # rows; fewer may be slips in the records


@dataclass(frozen=True)
class Funnel:
    """For each step in order, the values of a column which say that a row reached it."""

    steps: tuple[FavorableValues, ...]

    @staticmethod
    def of_decision(selected: FavorableValues) -> "Funnel":
        """Return a plain decision as a funnel of two steps: being refused, and being selected."""
        refused = FavorableValues(selected.column, selected.no, selected.yes)
        return Funnel((refused, selected))

    def marked(self, counted: Crosstab) -> Crosstab:
        """Return the counts with the column `FURTHEST` added."""
        furthest: list[Value] = [None] * len(counted.rows)
        for index, step in enumerate(self.steps):
            for entry in np.flatnonzero(step.yes_no_codes(counted) == YES):
                furthest[entry] = float(index)
        return replace(counted, cells={**counted.cells, FURTHEST: furthest})

    def furthest(self, values: ValueExpressions) -> Expr:
        """Return the SQL for a row's `FURTHEST`."""
        branches = [(s.eq(step.lookup(values), YES), index) for index, step in enumerate(self.steps) if step.yes]
        return s.cast(s.case(reversed(branches)), "INT")


@dataclass(frozen=True)
class Passage:
    """The decision to take someone from one step of a funnel to a later one."""

    start: int | None  # None covers everybody, even those whose furthest step is not known
    goal: int

    def decisions(self, marked: Crosstab, labels: FavorableValues | None = None) -> CountedDecisions:
        """Return the entries that reached the start. They are selected if they also reached the goal."""
        if (start := self.start) is not None:
            marked = marked.where([isinstance(step, float) and step >= start for step in marked.cells[FURTHEST]])
        steps = marked.values(FURTHEST)
        reaching_goal = [step for step in steps if isinstance(step, float) and step >= self.goal]
        return CountedDecisions(marked, FavorableValues.among(FURTHEST, steps, [*reaching_goal]), labels)


@dataclass(frozen=True)
class StageColumns:
    """The columns that `stages=` reads, before the table has been counted."""

    source: Source  # with any column that had to be added
    names: tuple[object, ...]  # of the steps, as the caller gave them
    columns: tuple[Column, ...]  # for each step, the column to count by
    decision: Column | None  # if the steps are its values
    summary: Column | None = None  # the added column, in which bit i says that date or boolean step i was reached

    @staticmethod
    def of(source: Source, stages: object, decision: Column | None) -> "StageColumns":
        names = tuple(as_list(stages))
        if not 2 <= len(names) <= MAX_STAGES:
            raise FairSQLError(f"stages= takes 2 to {MAX_STAGES} steps, from the first to the last, not {len(names)}.")
        if None in names or len({key_of(str(name)) for name in names}) < len(names):
            raise FairSQLError(f"stages= must name each step once, and it has {listing(names)}.")
        if decision:
            return StageColumns(source, names, (decision,) * len(names), decision)

        columns = [source.usable_column(name, "stages= without decision=") for name in names]
        # Dates and booleans need no check of their values, so one small number can stand for all of them.
        conditions = {}
        for index, column in enumerate(columns):
            if column.family == "time":
                conditions[index] = s.negate(s.is_null(source.values.raw(column)))
            elif column.kind == "boolean":
                conditions[index] = source.values.raw(column)
        if not conditions:
            return StageColumns(source, names, tuple(columns), None)
        bits = [s.case([(condition, 2**index)], 0) for index, condition in conditions.items()]
        source, (summary,) = with_columns(source, {Column("steps_reached", "integer"): s.add(*bits)})
        counted_columns = tuple(summary if index in conditions else column for index, column in enumerate(columns))
        return StageColumns(source, names, counted_columns, None, summary)

    def funnel(self, counted: Crosstab) -> Funnel:
        """Read the steps from the counted values. A value that belongs to no step is an error."""
        if self.decision:
            return self._funnel_of_values(self.decision, counted.values(self.decision))
        steps = []
        for index, column in enumerate(self.columns):
            values = counted.values(column)
            if column == self.summary:
                with_bit: list[Value] = [bits for bits in values if isinstance(bits, float) and int(bits) >> index & 1]
                steps.append(FavorableValues.among(column, values, with_bit))
                continue
            if unclear := [value for value in values if vocabulary.truth(value) is None]:
                raise FairSQLError(
                    f"The columns in stages= must hold dates, or yes and no, and {column.name!r} holds "
                    f"{shown(column, unclear)}. If it has the furthest step reached, name it in decision= and list "
                    "its values in stages=."
                )
            steps.append(FavorableValues.among(column, values, [value for value in values if vocabulary.truth(value)]))
        return Funnel(tuple(steps))

    def _funnel_of_values(self, decision: Column, values: list[Value]) -> Funnel:
        indexes = [vocabulary.matching(name, decision, values) for name in self.names]
        if unlisted := [value for index, value in enumerate(values) if index not in indexes]:
            raise FairSQLError(
                f"{decision.name!r} holds {shown(decision, unlisted)}, which stages= does not list. Each value must "
                "be the furthest step that was reached. List every step in order, or leave those rows out."
            )
        step_values = [[] if index is None else [values[index]] for index in indexes]
        return Funnel(tuple(FavorableValues.among(decision, values, value) for value in step_values))

    @property
    def whole(self) -> Passage:
        """The passage from the first step to the last. A NULL decision is kept, and counts in no rate."""
        return Passage(None if self.decision else 0, len(self.names) - 1)

    def with_steps(self, whole: Outcomes, outcomes_of: Callable[[Passage], Outcomes]) -> Outcomes:
        """Return the outcomes from first to last, with those of each later step added."""
        notes = [note for note in whole.notes if not note.warning]
        if whole.scope.min_share:
            notes.append(Note("slices", "At each step, a group is set aside by its share of those who got that far."))
        steps = {}
        for goal, name in enumerate(self.names[1:], start=1):
            passage = Passage(goal - 1, goal)
            steps[name] = replace(
                outcomes_of(passage),
                privileged=whole.privileged,
                title=f"{whole.title}, from {self.names[goal - 1]} to {name}",
                query=whole.query,
                notes=(self._direction(passage), *notes),
            )
        return replace(whole, stages=steps, first_step=self.names[0], notes=(self._direction(self.whole), *whole.notes))

    def _direction(self, passage: Passage) -> Note:
        start = self.names[passage.start or 0]
        return Note("direction", f"Selected: reached {self.names[passage.goal]}, of those who reached {start}.")

    def notes(self, funnel: Funnel, marked: Crosstab) -> list[Note]:
        """Return the notes on how the steps were read, and on the rows that reached none."""
        steps = ", ".join(map(str, self.names))
        notes = [Note("stages", f"The steps are {steps}. A later step implies the earlier ones.")]
        reached_none = marked.where([step is None for step in marked.cells[FURTHEST]])
        if not self.decision and len(reached_none.rows):
            if len(reached_none.rows) == len(marked.rows):
                raise FairSQLError(f"No row has reached any of the steps in stages=: {listing(self.names)}.")
            text = f"Rows that reached no step, not even {self.names[0]}, are left out: {reached_none.rows.sum():,}."
            notes.append(Note("no_step", text))
        if not self.decision:
            notes += self._order_warnings(funnel, marked)
            notes += self._placeholder_warnings(funnel, marked)
        return notes

    def _placeholder_warnings(self, funnel: Funnel, marked: Crosstab) -> Iterator[Note]:
        """Warn of a later step that has a date in every row. Some systems write a fixed date in place of a blank."""
        for name, step in zip(self.names[1:], funnel.steps[1:], strict=True):
            is_date = self.source.usable_column(name, "stages=").family == "time"
            if is_date and (step.yes_no_codes(marked) == YES).all():
                yield warning(
                    "stages",
                    f"{name!r} has a date in every row, so everybody counts as having reached it, and no gap can show "
                    "there. If a date such as 1900-01-01 stands for a step that was not reached, make it blank.",
                )

    def _order_warnings(self, funnel: Funnel, marked: Crosstab) -> Iterator[Note]:
        """Warn of a column that fewer rows reached than the next. Since the next implies it, its gap is hidden."""
        rows = [int(marked.rows[step.yes_no_codes(marked) == YES].sum()) for step in funnel.steps]
        for (step, step_rows), (later, later_rows) in pairwise(zip(self.names, rows, strict=True)):
            if later_rows - step_rows >= _FEWEST_OUT_OF_ORDER:
                yield warning(
                    "stages",
                    f"{later!r} is reached in {later_rows:,} rows, but {step!r}, the step before it, in only "
                    f"{step_rows:,}. All who reached {later!r} count as having reached {step!r}, which can hide a gap "
                    "there. List stages= from first to last, and leave out a step that most people skip.",
                )
