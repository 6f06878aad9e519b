"""Count the combinations of a few columns, and read groups and labels from them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fairsql._counting.spellings import commonest_spellings
from fairsql._model.arrays import UNKNOWN, WEIGHT_UNIT, Ints
from fairsql._model.columns import LARGEST_EXACT_INTEGER, Column, Value, key_of, key_order
from fairsql._model.errors import FairSQLError, listing
from fairsql._model.roles import Groups
from fairsql._sql import syntax as s
from fairsql._sql.syntax import Expr, Select
from fairsql._sql.values import Values
from fairsql._tables.source import Source

MAX_COMBINATIONS = 100_000
_SMALLEST_MEAN_WEIGHT = 0.001
_FEWEST_UNITS = 10  # a row, on average; below this, rounding can change a total by 5%
_MANY_ROWS = 10
MAX_WEIGHT = 10**12
_FEW_ROWS = 10_000


class TooManyValuesError(FairSQLError):
    """The columns have too many combinations to fetch."""


@dataclass(frozen=True)
class Crosstab:
    """One entry per combination as spelled in the table. Rows of weight 0 are not in it."""

    source: Source
    weight: Column | None
    cells: dict[Column, list[Value]]  # already in each value's commonest spelling
    weights: Ints
    rows: Ints
    all_rows: int  # in the source, whether or not an entry counts them

    @property
    def unit(self) -> int:
        return WEIGHT_UNIT if self.weight else 1

    def require_rows(self) -> None:
        if not len(self.rows):
            raise FairSQLError(f"{self.source.name!r} is empty: it has no rows.")

    def values(self, column: Column) -> list[Value]:
        """The column's distinct values, sorted, without the missing one."""
        return sorted(set(self.cells[column]) - {None}, key=key_order)

    def where(self, keep: Sequence[bool]) -> "Crosstab":
        cells = {c: [v for v, kept in zip(values, keep, strict=True) if kept] for c, values in self.cells.items()}
        mask = np.array(keep, dtype=bool)
        return replace(self, cells=cells, weights=self.weights[mask], rows=self.rows[mask])

    def members(self, columns: Sequence[Column]) -> list[tuple[Value, ...]]:
        return [tuple(self.cells[column][entry] for column in columns) for entry in range(len(self.rows))]

    def groups(self, columns: Sequence[Column], most: int) -> Groups:
        """The groups present."""
        present = sorted(set(self.members(columns)), key=lambda member: [key_order(value) for value in member])
        if len(present) > most:
            raise FairSQLError(
                f"{listing(column.name for column in columns)} gives {len(present):,} groups, and the limit "
                f"is {most:,}. Name fewer sensitive columns, or merge their values in a view."
            )
        return Groups(tuple(columns), tuple(present))

    def numbers_in(self, groups: Groups) -> Ints:
        """Each entry's place among the groups; -1 for one that is not among them."""
        number = {tuple(map(key_of, member)): group for group, member in enumerate(groups.members)}
        found = [number.get(tuple(map(key_of, member)), -1) for member in self.members(groups.columns)]
        return np.array(found, dtype=np.int64)

    def answers(self, column: Column | None, yes: Value) -> Ints:
        """Each entry's YES, NO or UNKNOWN."""
        values = self.cells[column] if column else [None] * len(self.rows)
        return np.array([UNKNOWN if v is None else key_of(v) == key_of(yes) for v in values], dtype=np.int64)

    def summed(self, *axes: tuple[Ints, int]) -> Ints:
        """The weights in an array. Each axis is given as the entries' places along it, and its length."""
        totals = np.zeros([size for _, size in axes], dtype=np.int64)
        np.add.at(totals, tuple(places for places, _ in axes), self.weights)
        return totals


def crosstab(source: Source, keys: Sequence[Column], weight: Column | None) -> Crosstab:
    keys = list(dict.fromkeys(keys))
    found = source.fetch(crosstab_query(source.values, source.relation, keys, weight, MAX_COMBINATIONS + 1))
    if found.num_rows > MAX_COMBINATIONS:
        raise TooManyValuesError(
            f"{listing(key.name for key in keys)} have over {MAX_COMBINATIONS:,} combinations of values in "
            f"{source.name!r}. Each must be a column with a few values, not a measurement or an identifier."
        )
    columns = found.to_pydict()
    weights = [int(total or 0) for total in columns["weight" if weight else "rows"]]
    if weight:
        _check_weights(weight, sum(columns["bad"]), sum(weights) / WEIGHT_UNIT, sum(columns["rows"]))
    cells = {}
    for i, key in enumerate(keys):
        spelling = commonest_spellings(columns[f"key_{i}"], weights)
        cells[key] = [spelling[key_of(value)] for value in columns[f"key_{i}"]]
        require_exact(key, list(spelling))
    rows = np.array(columns["some" if weight else "rows"], dtype=np.int64)
    counted = Crosstab(source, weight, cells, np.array(weights, dtype=np.int64), rows, sum(columns["rows"]))
    if weight:
        _require_no_vanishing(counted, weight, columns["positive"])
    return counted.where([total > 0 for total in weights])


def weight_column(source: Source, name: str | None) -> Column | None:
    if name is None:
        return None
    column = source.usable(name, "weight=")
    if column.family != "number":
        raise FairSQLError(f"weight= needs a numeric column, and {name!r} is {source.types.get(column.name)}.")
    return column


def _check_weights(weight: Column, bad: int, total: float, rows: int) -> None:
    if bad:
        raise FairSQLError(
            f"The weight {weight.name!r} is NULL, negative, NaN or over {MAX_WEIGHT:.0e} in "
            f"{bad:,} of the rows. Fix those rows or filter them out in a view."
        )
    if rows and not _SMALLEST_MEAN_WEIGHT * rows <= total <= MAX_WEIGHT:
        raise FairSQLError(
            f"The weights in {weight.name!r} add up to {total:.6g} over {rows:,} rows. A weight counts as "
            "that many copies of its row, so scale them to a mean of about 1."
        )


def _require_no_vanishing(counted: Crosstab, weight: Column, positive: Sequence[int]) -> None:
    """A stray tiny weight does no harm, but rounding must not distort many rows, or all rows of some value."""
    tiny = counted.weights < _FEWEST_UNITS * np.array(positive)
    rest = counted.where((~tiny & (counted.weights > 0)).tolist()) if tiny.any() else counted
    for entry in np.flatnonzero(tiny).tolist():
        own = {column: values[entry] for column, values in counted.cells.items()}
        if positive[entry] >= _MANY_ROWS or any(value not in rest.cells[column] for column, value in own.items()):
            where = " and ".join(f"{column.name} is {column.show(value)!r}" for column, value in own.items())
            raise FairSQLError(
                f"The weights in {weight.name!r} are too small to count where {where}: they are rounded to "
                "millionths. Rescale them in a view, so that the smallest is 0.0001 or more."
            )


def require_exact(column: Column, values: Sequence[Value]) -> None:
    """Codes are compared as DOUBLE, which would merge neighbouring integers past 2^53."""
    if column.kind == "integer" and any(isinstance(v, float) and abs(v) >= LARGEST_EXACT_INTEGER for v in values):
        raise FairSQLError(f"{column.name!r} holds codes too large to compare as numbers. Cast it to text in a view.")


def head(relation: Expr, rows: int | None) -> Expr:
    return relation if rows is None else s.select({}, relation, carry=[s.STAR], limit=rows)


def crosstab_query(values: Values, relation: Expr, keys: Sequence[Column], weight: Column | None, limit: int) -> Select:
    """Each combination of the keys (`key_0` on) with its `rows`.

    With a weight, also its `weight` in units, the rows that have `some`, those whose weight is `positive`
    before rounding, and those where it is `bad`.
    """
    read = {f"key_{i}": values.value(key) for i, key in enumerate(keys)}
    names = [s.column(name) for name in read]
    totals = {"rows": s.count_rows()}
    if weight:
        given, units = values.value(weight), s.column("units")
        read["units"] = s.case([(s.all_of(s.ge(given, 0), s.le(given, MAX_WEIGHT)), values.weight(weight))])
        totals["weight"] = s.call("sum", values.dialect.wide_integer(s.coalesce(units, 0)))
        totals["some"] = s.call("count", s.case([(s.gt(units, 0), 1)]))
        read["positive"] = s.case([(s.gt(given, 0), 1)])
        totals["positive"] = s.call("count", s.column("positive"))
        totals["bad"] = s.sub(s.count_rows(), s.call("count", units))
    return s.select(totals, s.select(read or {"row": 1}, relation), carry=names, group=names, limit=limit)


def distinct_counts_query(values: Values, relation: Expr, columns: Sequence[Column], rows: int | None) -> Select:
    """`distinct_0` on, and `present_0` on for the values that are not NULL, among the first `rows`."""
    read = s.select({f"key_{i}": values.value(column) for i, column in enumerate(columns)}, relation, limit=rows)
    keys = [s.column(f"key_{i}") for i in range(len(columns))]
    count = values.dialect.distinct_among_few if rows is not None and rows <= _FEW_ROWS else s.count_distinct
    distinct = {f"distinct_{i}": count(key) for i, key in enumerate(keys)}
    return s.select(distinct | {f"present_{i}": s.call("count", key) for i, key in enumerate(keys)}, read)


def distinct_up_to_query(values: Values, relation: Expr, column: Column, bound: float) -> Select:
    """The `rows` with a value up to a bound, and how many `distinct` ones they hold."""
    counts = {"rows": s.count_rows(), "distinct": s.count_distinct(values.raw(column))}
    return s.select(counts, relation, where=s.le(values.value(column), values.literal(bound)))


def sure_features_query(values: Values, relation: Expr, numbers: Sequence[Column]) -> Select:
    """For each column, whether its first rows vary and yet hold a fraction, or too narrow a range for a key."""
    outputs = {}
    for i, column in enumerate(numbers):
        low, high = (values.dialect.as_double(s.call(end, values.raw(column))) for end in ("min", "max"))
        narrow = s.lt(s.add(s.sub(high, low), 1), s.call("count", values.raw(column)))
        outputs[f"sure_{i}"] = s.all_of(s.lt(low, high), s.any_of(narrow, s.ne(low, s.call("floor", low))))
    return s.select(outputs, head(relation, 1000))


def any_row_query(relation: Expr) -> Select:
    """One constant row, or none if the table is empty."""
    return s.select({"found": 1}, relation, limit=1)
