"""The SQL that makes people of rows."""

from collections.abc import Sequence

from sqlglot import exp

from fairsql._audit.funnel import Funnel
from fairsql._counting.crosstab import MAX_COMBINATIONS, crosstab_query
from fairsql._model.bins import Categories
from fairsql._model.columns import Column, Value, key_of
from fairsql._model.errors import FairSQLError
from fairsql._sql import syntax as s
from fairsql._sql.syntax import Expr, Select
from fairsql._sql.values import ValueExpressions
from fairsql._tables.source import Source

MAX_PAIRS = 5_000_000  # combinations of a group, two strata and their decisions
# A person's sensitive value is given as its index among the column's values, or as one of these.
BLANK = -1
DISAGREEING = -2


def person_key(values: ValueExpressions, column: Column) -> Expr:
    """Return the key, or NULL if it is blank. It is not read as a DOUBLE, which would merge long numbers."""
    if column.kind == "number":
        return s.case([(values.dialect.is_missing(values.value(column)), None)], values.raw(column))
    if column.kind in ("text", "null", "other"):
        text = values.dialect.as_text(values.raw(column))
        # Trimming is slow, and blanks sort before "!".
        is_trimmed = s.all_of(s.ge(text, s.string("!")), s.ge(s.call("reverse", text), s.string("!")))
        return s.case([(is_trimmed, text)], s.call("nullif", values.dialect.trim(text), s.string("")))
    return values.raw(column)


class PeopleQueries:
    """The queries that count one table's people.

    Results have `group_i` for each sensitive column, `key_i` for each key, `furthest`, and the number of `people`.
    """

    def __init__(
        self, source: Source, person: Column, sensitive: Sequence[Column], values: Sequence[list[Value]], funnel: Funnel
    ) -> None:
        self._source = source
        self._keys: dict[Column, Expr] = {}
        self._groups = [f"group_{position}" for position in range(len(sensitive))]
        self._read = {"person": person_key(source.values, person), "furthest": funnel.furthest(source.values)}
        for name, column, known in zip(self._groups, sensitive, values, strict=True):
            self._read[name] = s.cast(source.values.lookup(Categories(column, tuple(known))) if known else None, "INT")
        counts = {"rows": s.count_rows(), "named": s.call("count", self._read["person"])}
        (totals,) = source.fetch(s.select(counts, source.relation)).to_pylist()
        if not totals["named"]:
            raise FairSQLError(f"{person.name!r} is empty in every row, so person= cannot tell people apart by it.")
        self.nameless_rows = totals["rows"] - totals["named"]

    def counts(self, keys: Sequence[Column]) -> Select:
        names = [*self._groups, *_key_names(keys), "furthest"]
        people: Expr = self._people(keys)
        if self.nameless_rows:
            groups = {name: s.coalesce(s.column(name), BLANK) for name in self._groups}
            rest = {name: s.column(name) for name in names if name not in groups}
            nameless = s.select(groups | rest, self._rows(keys), where=s.is_null(s.column("person")))
            people = s.union_all([s.select({}, people, carry=_columns(names)), nameless])
        grouped = _columns(names)
        return s.select({"people": s.count_rows()}, people, carry=grouped, group=grouped, limit=MAX_COMBINATIONS + 1)

    def pairs(self, slice_keys: Sequence[Column], control: Sequence[Column]) -> Select:
        """Count people by two of their strata in one slice. The second has `other_key_i` and `other_furthest`."""
        keys = [*slice_keys, *control]
        names = _key_names(keys)
        slice_names = names[: len(slice_keys)]
        control_names = names[len(slice_keys) :]

        def first(name: str) -> Expr:
            return s.column(name, "first")

        def second(name: str) -> Expr:
            return s.column(name, "second")

        def same(name: str) -> Expr:
            return exp.NullSafeEQ(this=first(name), expression=second(name))

        def earlier(name: str) -> Expr:
            null_is_last = s.all_of(s.negate(s.is_null(first(name))), s.is_null(second(name)))
            return s.any_of(s.lt(first(name), second(name)), null_is_last)

        in_order = [s.all_of(*map(same, control_names[:i]), earlier(name)) for i, name in enumerate(control_names)]
        joined = s.all_of(s.eq(first("person"), second("person")), *map(same, slice_names), s.any_of(*in_order))
        outputs = {name: first(name) for name in (*self._groups, *names, "furthest")}
        outputs |= {f"other_{name}": second(name) for name in (*control_names, "furthest")}
        decided = s.all_of(s.ge(first("furthest"), 0), s.ge(second("furthest"), 0))
        pairs = s.select(outputs, self._people(keys), where=decided, alias="first")
        pairs.append("joins", exp.Join(this=s.relation(self._furthest(keys, {}), "second"), on=joined))
        grouped = _columns(list(outputs))
        return s.select({"people": s.count_rows()}, pairs, carry=grouped, group=grouped, limit=MAX_PAIRS + 1)

    def _key(self, column: Column) -> Expr:
        """Return one value for all spellings of a slice or stratum, or a person would count once for each."""
        if column not in self._keys:
            values = self._source.values
            value = values.value(column)
            if column.kind != "text":
                value = s.case([(values.dialect.is_missing(value), None)], value)
            elif self._has_several_spellings(column):  # folding text would take most of a query's time
                value = values.key(value)
            self._keys[column] = value
        return self._keys[column]

    def _has_several_spellings(self, column: Column) -> bool:
        query = crosstab_query(self._source.values, self._source.relation, [column], None, MAX_COMBINATIONS)
        spellings = self._source.fetch(query)["key_0"].to_pylist()
        return len(set(map(key_of, spellings))) < len(spellings)

    def _rows(self, keys: Sequence[Column]) -> Select:
        read = dict(zip(_key_names(keys), map(self._key, keys), strict=True))
        return s.select(self._read | read, self._source.relation)

    def _furthest(self, keys: Sequence[Column], aggregates: dict[str, Expr]) -> Select:
        """Return a row for each person and combination of the keys, with the furthest step reached there."""
        grouped = _columns(["person", *_key_names(keys)])
        outputs = {"furthest": s.call("max", s.column("furthest")), **aggregates}
        has_person = s.negate(s.is_null(s.column("person")))
        return s.select(outputs, self._rows(keys), carry=grouped, where=has_person, group=grouped)

    def _people(self, keys: Sequence[Column]) -> Select:
        """Return the rows of `_furthest` with the person's group. A blank value does not disagree with another."""
        extremes = {f"{end}_{name}": s.call(end, s.column(name)) for name in self._groups for end in ("min", "max")}
        groups = {}
        for name in self._groups:
            lowest, highest = _columns([f"min_{name}", f"max_{name}"])
            groups[name] = s.case([(s.lt(lowest, highest), DISAGREEING)], s.coalesce(lowest, BLANK))
        if not keys:
            return s.select(groups, self._furthest((), extremes), carry=_columns(["person", "furthest"]))
        carried = [s.column(name, "keyed") for name in ("person", *_key_names(keys), "furthest")]
        people = s.select(groups, self._furthest(keys, {}), carry=carried, alias="keyed")
        same_person = s.eq(s.column("person", "keyed"), s.column("person", "whole"))
        people.append("joins", exp.Join(this=s.relation(self._furthest((), extremes), "whole"), on=same_person))
        return people


def _key_names(keys: Sequence[Column]) -> list[str]:
    return [f"key_{position}" for position in range(len(keys))]


def _columns(names: Sequence[str]) -> list[Expr]:
    return [s.column(name) for name in names]
