"""Count people in place of rows.

A person counts once in the whole table, once in each slice and once in each stratum, so none of those counts is a sum
of the others, and each has its own query. The person's group is read from all of their rows, and so is the same in all.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fairsql._audit.clusters import StratumPairs
from fairsql._audit.funnel import FURTHEST, Funnel, Passage
from fairsql._audit.outcomes import Outcomes, Strata
from fairsql._audit.people_query import DISAGREEING, MAX_PAIRS, PeopleQueries, person_key
from fairsql._audit.pipeline import MAX_AUDIT_GROUPS, AuditColumns
from fairsql._counting.crosstab import MAX_COMBINATIONS, Crosstab, TooManyValuesError
from fairsql._counting.results import ints
from fairsql._model.arrays import Ints
from fairsql._model.columns import Column, Value, key_of
from fairsql._model.errors import FairSQLError, TableChangedError, listing
from fairsql._model.notes import Note
from fairsql._model.roles import Groups
from fairsql._roles import vocabulary
from fairsql._sql import syntax as s
from fairsql._tables.source import Source

_ROWS_SEARCHED_FOR_REPEATS = 100_000


def person_column(source: Source, name: str, columns: AuditColumns, decision: Column | None) -> Column:
    person = source.column(name, "person=")
    if decision and person.name == decision.name:
        raise FairSQLError(f"{person.name!r} cannot be both in person= and in decision=.")
    if person.name in {column.name for column in columns.keys} | set(columns.by.names):
        raise FairSQLError(f"{person.name!r} cannot be both in person= and in sensitive=, by= or control=.")
    if in_both := [column.name for column in columns.sensitive if column in columns.by.columns]:
        raise FairSQLError(f"With person=, {listing(in_both)} cannot be both in sensitive= and in by=.")
    return person


def repeated_person_notes(source: Source, *, can_count_people: bool) -> Iterator[Note]:
    """Name a column that looks like a person's key and repeats. Only the first rows are searched, to keep it cheap."""
    keys = [column for column in source.columns if column.kind != "other" and vocabulary.names_person(column.name)]
    for column in keys:
        first_rows = s.select(
            {"person": person_key(source.values, column)}, source.relation, limit=_ROWS_SEARCHED_FOR_REPEATS
        )
        person = s.column("person")
        query = s.select({"repeats": s.sub(s.call("count", person), s.count_distinct(person))}, first_rows)
        if source.fetch(query)["repeats"][0].as_py():
            fix = f"pass person={column.name!r}" if can_count_people else "keep one row for each"
            yield Note(
                "repeated_person",
                f"{column.name!r} repeats, yet each row counts as another person, which can make a difference look "
                f"surer than it is. To count each person once, {fix}.",
            )
            return


@dataclass(frozen=True, eq=False)
class _Pairs:
    """The people who are in both of two strata, with the furthest step that they reached in each."""

    slice_index: Ints
    group: Ints
    strata: Ints  # by entry, and first or second of the pair
    furthest: Ints  # likewise
    people: Ints

    def deciding(self, passage: Passage) -> StratumPairs:
        refused = (self.furthest < passage.goal).astype(np.int64)
        pairs = StratumPairs(self.slice_index, self.group, self.strata, refused, self.people)
        return pairs.where(self.furthest.min(axis=1) >= (passage.start or 0))


class People:
    """The people of a table, counted by group and furthest step."""

    def __init__(self, person: Column, columns: AuditColumns, funnel: Funnel, rows: Crosstab, by_row: Outcomes) -> None:
        """`rows` and `by_row` are the counts and outcomes of the rows, which give the values, slices and scope."""
        self._person = person
        self._columns = columns
        self._rows = rows
        self._by_row = by_row
        self._values = [rows.values(column) for column in columns.sensitive]
        source = rows.source
        if rows.rows.sum() < rows.all_rows:  # some reached no step of the funnel
            has_step = s.negate(s.is_null(funnel.furthest(source.values)))
            source = replace(source, relation=s.extend(source.relation, {}, where=has_step))
        self._queries = PeopleQueries(source, person, columns.sensitive, self._values, funnel)
        self._disagreeing: dict[str, int] = {}  # people, by the name of the sensitive column

        slice_keys = columns.by.columns
        all_keys = {(), slice_keys, columns.control, (*slice_keys, *columns.control)}
        self._counts = {keys: self._count(keys) for keys in sorted(all_keys, key=len)}
        self._groups = self._counts[()].groups(columns.sensitive, MAX_AUDIT_GROUPS)
        self._strata = rows.groups(columns.control, MAX_COMBINATIONS)
        self._pairs = {keys: self._count_pairs(keys) for keys in {(), slice_keys}} if columns.control else {}

    def outcomes(self, passage: Passage) -> Outcomes:
        """Return the outcomes of one passage through the funnel, counting people in place of rows."""
        slices = self._by_row.by
        slice_keys = self._columns.by.columns
        whole = passage.decisions(self._counts[()])
        outcomes = Outcomes.of(whole.counted, self._groups, whole.decision_by_entry, whole.label_by_entry)
        strata = self._strata_of(passage, ())
        sliced = None
        if slices:
            within = passage.decisions(self._counts[slice_keys])
            by_slice = Outcomes.of(
                within.counted, self._groups, within.decision_by_entry, within.label_by_entry, slices
            )
            sliced = by_slice.sliced
            strata = strata and replace(strata, in_slices=self._strata_of(passage, slice_keys))

        # People whose rows disagree all applied several times, so as a group they would have a high rate by that alone.
        scope = self._by_row.scope
        unknown = {name: frozenset([None]) for name in self._disagreeing} | dict(scope.unknown)
        return replace(
            self._by_row,
            groups=self._groups,
            counts=outcomes.counts,
            sliced=sliced,
            strata=strata,
            scope=replace(scope, unknown=unknown),
            person=self._person.name,
        )

    def notes(self) -> Iterator[Note]:
        name = self._person.name
        text = (
            f"People are counted by {name}, and the {self._rows.rows.sum():,} rows are of "
            f"{self._counts[()].rows.sum():,} people. Each is selected if any of their rows is."
        )
        if self._by_row.by:
            text += " A person counts once in each slice that they are in, so slices can add up to more."
        yield Note("person", text)
        if nameless := self._queries.nameless_rows:
            yield Note("people", f"Rows with no {name} each count as a person of their own: {nameless:,}.")
        for column, people in self._disagreeing.items():
            yield Note(
                "people",
                f"People whose rows disagree on {column}: {people:,}. Their {column} is unknown, so gaps and ratios "
                "leave them out, with any whose value is blank.",
            )
        if any(len(pairs.people) for pairs in self._pairs.values()):
            control = " and ".join(column.name for column in self._columns.control)
            text = f"Some people are in more than one {control}, so the controlled tests are clustered by person."
            yield Note("clustered", text)

    def _strata_of(self, passage: Passage, slice_keys: tuple[Column, ...]) -> Strata | None:
        if not self._columns.control:
            return None
        decisions = passage.decisions(self._counts[(*slice_keys, *self._columns.control)])
        slices = self._by_row.by if slice_keys else None
        strata = Strata.of(decisions, self._groups, slices, self._strata)
        return replace(strata, pairs=self._pairs[slice_keys].deciding(passage))

    def _count(self, keys: Sequence[Column]) -> Crosstab:
        """Count the people within each combination of the keys."""
        result = self._rows.source.fetch(self._queries.counts(keys))
        if result.num_rows > MAX_COMBINATIONS:
            raise TooManyValuesError(
                f"With person=, the groups and {listing(key.name for key in keys)} have over {MAX_COMBINATIONS:,} "
                "combinations of values. Use fewer or coarser columns."
            )
        people = ints(result["people"])
        cells: dict[Column, list[Value]] = {
            FURTHEST: [None if step is None else float(step) for step in result["furthest"].to_pylist()]
        }
        for position, column in enumerate(self._columns.sensitive):
            codes = ints(result[f"group_{position}"])
            cells[column] = [self._value(position, code) for code in codes]
            if not keys and (codes == DISAGREEING).any():
                self._disagreeing[column.name] = int(people[codes == DISAGREEING].sum())
        for position, column in enumerate(keys):
            cells[column] = result[f"key_{position}"].to_pylist()
            if not set(map(key_of, cells[column])) <= set(map(key_of, self._rows.cells[column])):
                raise TableChangedError(self._rows.source.name)
        return replace(self._rows, cells=cells, weights=people, rows=people)

    def _value(self, position: int, code: int) -> Value:
        return self._values[position][code] if code >= 0 else None

    def _count_pairs(self, slice_keys: Sequence[Column]) -> _Pairs:
        control = self._columns.control
        result = self._rows.source.fetch(self._queries.pairs(slice_keys, control))
        if result.num_rows > MAX_PAIRS:
            raise TooManyValuesError(
                f"With person=, the test is clustered over the pairs of {listing(self._strata.names)} that people "
                f"share, and there are over {MAX_PAIRS:,}. Name a coarser column in control=, such as the job family."
            )
        sensitive = []
        for position in range(len(self._values)):
            codes = result[f"group_{position}"]
            values = pa.array(self._values[position] or [None])
            sensitive.append(values.take(pc.if_else(pc.less(codes, 0), None, codes)))
        keys = [result[f"key_{position}"] for position in range(len(slice_keys) + len(control))]
        other_keys = [result[f"other_key_{position}"] for position in range(len(slice_keys), len(keys))]
        people = ints(result["people"])
        slices = self._by_row.by if slice_keys else None
        return _Pairs(
            slice_index=self._indexes(keys[: len(slice_keys)], slices.keys) if slices else np.zeros_like(people),
            group=self._indexes(sensitive, self._groups),
            strata=np.column_stack(
                [self._indexes(side, self._strata) for side in (keys[len(slice_keys) :], other_keys)]
            ),
            furthest=np.column_stack([ints(result["furthest"]), ints(result["other_furthest"])]),
            people=people,
        )

    def _indexes(self, columns: Sequence[pa.ChunkedArray], groups: Groups) -> Ints:
        """Return the index in `groups` of each row of the columns. Only distinct rows are looked up in Python."""
        combination = np.zeros(len(columns[0]), dtype=np.int64)
        for column in columns:
            if not pa.types.is_null(column.type):
                distinct = pc.unique(column)
                combination = combination * len(distinct) + ints(pc.index_in(column, distinct))
            _, first_rows, combination = np.unique(combination, return_index=True, return_inverse=True)
        index = {tuple(map(key_of, member)): group for group, member in enumerate(groups.members)}
        members = zip(*(map(key_of, column.take(first_rows).to_pylist()) for column in columns), strict=True)
        indexes = np.array([index.get(member, -1) for member in members], dtype=np.int64)
        if (indexes < 0).any():
            raise TableChangedError(self._rows.source.name)
        return indexes[combination]
