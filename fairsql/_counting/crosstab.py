"""Count the combinations of a few columns, and read groups and labels from them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from fairsql._counting.spellings import commonest_spellings
from fairsql._model.arrays import UNKNOWN, WEIGHT_UNIT, Ints
from fairsql._model.columns import LARGEST_EXACT_INTEGER, Column, Value, key_of, key_order
from fairsql._model.errors import FairSQLError, listing
from fairsql._model.knockouts import says_yes
from fairsql._model.roles import Groups
from fairsql._sql import syntax as s
from fairsql._sql.syntax import Expr, Select
from fairsql._sql.values import ValueExpressions
from fairsql._tables.source import Source

MAX_COMBINATIONS = 100_000
MAX_WEIGHT = 10**12
_SMALLEST_MEAN_WEIGHT = 0.001
_FEWEST_UNITS_PER_ROW = 10  # on average; with fewer, rounding can change a total by 5%
_MANY_TINY_WEIGHTS = 10
_SMALL_SAMPLE_ROWS = 10_000


class TooManyValuesError(FairSQLError):
    """The columns have too many combinations to fetch."""


@dataclass(frozen=True)
class Crosstab:
    """Counts with one *entry* for each combination of values, as the table spells it. It omits rows of weight 0."""

    source: Source
    weight: Column | None
    cells: dict[Column, list[Value]]  # each entry's value, changed to its commonest spelling
    weights: Ints  # by entry, in units
    rows: Ints  # by entry, unweighted
    all_rows: int  # in the source, whether or not an entry counts them

    @property
    def unit(self) -> int:
        """How many units of `weights` stand for one row."""
        return WEIGHT_UNIT if self.weight else 1

    def require_rows(self) -> None:
        if not len(self.rows):
            raise FairSQLError(f"{self.source.name!r} is empty: it has no rows.")

    def values(self, column: Column) -> list[Value]:
        """The column's distinct values, sorted, without the missing one."""
        return sorted(set(self.cells[column]) - {None}, key=key_order)

    def where(self, keep: Sequence[bool]) -> "Crosstab":
        """The entries for which `keep` is true."""
        cells = {column: list(compress(values, keep)) for column, values in self.cells.items()}
        mask = np.array(keep, dtype=bool)
        return replace(self, cells=cells, weights=self.weights[mask], rows=self.rows[mask])

    def members(self, columns: Sequence[Column]) -> list[tuple[Value, ...]]:
        """Each entry's values in these columns."""
        return [tuple(self.cells[column][entry] for column in columns) for entry in range(len(self.rows))]

    def groups(self, columns: Sequence[Column], most: int) -> Groups:
        """The combinations of these columns that occur, sorted. More than `most` are an error."""
        present = sorted(set(self.members(columns)), key=lambda member: [key_order(value) for value in member])
        if len(present) > most:
            raise FairSQLError(
                f"{listing(column.name for column in columns)} gives {len(present):,} groups, and the limit "
                f"is {most:,}. Name fewer sensitive columns, or merge their values in a view."
            )
        return Groups(tuple(columns), tuple(present))

    def group_indexes(self, groups: Groups) -> Ints:
        """The index of each entry's group, or -1 for an entry that is in none of them."""
        index = {tuple(map(key_of, member)): group for group, member in enumerate(groups.members)}
        keys = [tuple(map(key_of, member)) for member in self.members(groups.columns)]
        return np.array([index.get(key, -1) for key in keys], dtype=np.int64)

    def yes_no_codes(self, column: Column | None, yes: Value) -> Ints:
        """Code each entry as YES if the column holds `yes`, UNKNOWN if it holds nothing, and otherwise NO.

        Without a column, as in a table that has no labels, every entry is UNKNOWN.
        """
        values = self.cells[column] if column else [None] * len(self.rows)
        return np.array([UNKNOWN if v is None else key_of(v) == key_of(yes) for v in values], dtype=np.int64)

    def knocked_out(self, knockouts: Sequence[Column]) -> list[bool]:
        """For each entry, whether any of these knock-out columns is true."""
        return [any(map(says_yes, member)) for member in self.members(knockouts)]

    def summed(self, *axes: tuple[Ints, int]) -> Ints:
        """The weights summed into an array. Each axis is a pair: every entry's index along it, and its length."""
        totals = np.zeros([size for _, size in axes], dtype=np.int64)
        np.add.at(totals, tuple(indexes for indexes, _ in axes), self.weights)
        return totals


def crosstab(source: Source, keys: Sequence[Column], weight: Column | None) -> Crosstab:
    """Count the rows by the key columns in one pass, and check the weights on the way."""
    keys = list(dict.fromkeys(keys))
    result = source.fetch(crosstab_query(source.values, source.relation, keys, weight, MAX_COMBINATIONS + 1))
    if result.num_rows > MAX_COMBINATIONS:
        raise TooManyValuesError(
            f"{listing(key.name for key in keys)} have over {MAX_COMBINATIONS:,} combinations of values in "
            f"{source.name!r}. Each must be a column with a few values, not a measurement or an identifier."
        )
    columns = result.to_pydict()
    all_rows = sum(columns["rows"])
    weights = [int(total or 0) for total in columns["weight" if weight else "rows"]]
    if weight:
        _require_valid_weights(weight, sum(columns["invalid"]), sum(weights) / WEIGHT_UNIT, all_rows)

    cells = {}
    for i, key in enumerate(keys):
        spelling = commonest_spellings(columns[f"key_{i}"], weights)
        cells[key] = [spelling[key_of(value)] for value in columns[f"key_{i}"]]
        require_exact(key, list(spelling))
    rows = np.array(columns["counted" if weight else "rows"], dtype=np.int64)
    counted = Crosstab(source, weight, cells, np.array(weights, dtype=np.int64), rows, all_rows)
    if weight:
        _require_weights_survive_rounding(counted, weight, columns["positive"])
    return counted.where([total > 0 for total in weights])


def weight_column(source: Source, name: str | None) -> Column | None:
    """The column that `weight=` names, which must be numeric."""
    if name is None:
        return None
    column = source.usable_column(name, "weight=")
    if column.family != "number":
        raise FairSQLError(f"weight= needs a numeric column, and {name!r} is {source.types.get(column.name)}.")
    return column


def _require_valid_weights(weight: Column, invalid: int, total: float, rows: int) -> None:
    if invalid:
        raise FairSQLError(
            f"The weight {weight.name!r} is NULL, negative, NaN or over {MAX_WEIGHT:.0e} in "
            f"{invalid:,} of the rows. Fix those rows or filter them out in a view."
        )
    if rows and not _SMALLEST_MEAN_WEIGHT * rows <= total <= MAX_WEIGHT:
        raise FairSQLError(
            f"The weights in {weight.name!r} add up to {total:.6g} over {rows:,} rows. A weight counts as "
            "that many copies of its row, so scale them to a mean of about 1."
        )


def _require_weights_survive_rounding(counted: Crosstab, weight: Column, positive_rows: Sequence[int]) -> None:
    """A stray tiny weight does no harm, but rounding must not distort many rows, or all rows of some value."""
    tiny = counted.weights < _FEWEST_UNITS_PER_ROW * np.array(positive_rows)
    if not tiny.any():
        return
    sound = counted.where((~tiny & (counted.weights > 0)).tolist())
    for entry in np.flatnonzero(tiny).tolist():
        cell = {column: values[entry] for column, values in counted.cells.items()}
        loses_a_value = any(value not in sound.cells[column] for column, value in cell.items())
        if loses_a_value or positive_rows[entry] >= _MANY_TINY_WEIGHTS:
            where = " and ".join(f"{column.name} is {column.show(value)!r}" for column, value in cell.items())
            raise FairSQLError(
                f"The weights in {weight.name!r} are too small to count where {where}: they are rounded to "
                "millionths. Rescale them in a view, so that the smallest is 0.0001 or more."
            )


def require_exact(column: Column, values: Sequence[Value]) -> None:
    """Refuse integer codes past 2^53. They are compared as DOUBLE, which would merge neighbours."""
    if column.kind == "integer" and any(isinstance(v, float) and abs(v) >= LARGEST_EXACT_INTEGER for v in values):
        raise FairSQLError(f"{column.name!r} holds codes too large to compare as numbers. Cast it to text in a view.")


def head(relation: Expr, rows: int | None) -> Expr:
    """The first rows of a relation, or all of them for None."""
    return relation if rows is None else s.select({}, relation, carry=[s.STAR], limit=rows)


def crosstab_query(
    values: ValueExpressions, relation: Expr, keys: Sequence[Column], weight: Column | None, limit: int
) -> Select:
    """Each combination of the keys (`key_0`, `key_1` and so on), with its number of `rows`.

    With a weight it also has the total `weight` in units, and three counts of rows: those whose weight is `positive`,
    those that are still `counted` after rounding, and those whose weight is `invalid`.
    """
    read = {f"key_{i}": values.value(key) for i, key in enumerate(keys)}
    key_columns = [s.column(name) for name in read]
    totals = {"rows": s.count_rows()}
    if weight:
        given = values.value(weight)
        is_valid = s.all_of(s.ge(given, 0), s.le(given, MAX_WEIGHT))
        read["units"] = s.case([(is_valid, values.weight(weight))])
        read["positive"] = s.case([(s.gt(given, 0), 1)])
        units = s.column("units")
        totals["weight"] = s.call("sum", values.dialect.wide_integer(s.coalesce(units, 0)))
        totals["counted"] = s.call("count", s.case([(s.gt(units, 0), 1)]))
        totals["positive"] = s.call("count", s.column("positive"))
        totals["invalid"] = s.sub(s.count_rows(), s.call("count", units))
    return s.select(totals, s.select(read or {"row": 1}, relation), carry=key_columns, group=key_columns, limit=limit)


def distinct_counts_query(
    values: ValueExpressions, relation: Expr, columns: Sequence[Column], rows: int | None
) -> Select:
    """Count the values of each column i in the first `rows`: `distinct_i` different ones, and `present_i` not NULL."""
    read = s.select({f"key_{i}": values.value(column) for i, column in enumerate(columns)}, relation, limit=rows)
    keys = [s.column(f"key_{i}") for i in range(len(columns))]
    is_small_sample = rows is not None and rows <= _SMALL_SAMPLE_ROWS
    count_distinct = values.dialect.distinct_among_few if is_small_sample else s.count_distinct
    distinct = {f"distinct_{i}": count_distinct(key) for i, key in enumerate(keys)}
    present = {f"present_{i}": s.call("count", key) for i, key in enumerate(keys)}
    return s.select(distinct | present, read)


def distinct_up_to_query(values: ValueExpressions, relation: Expr, column: Column, bound: float) -> Select:
    """The number of `rows` whose value is at most the bound, and of `distinct` values among them."""
    counts = {"rows": s.count_rows(), "distinct": s.count_distinct(values.raw(column))}
    return s.select(counts, relation, where=s.le(values.value(column), values.literal(bound)))


def sure_features_query(values: ValueExpressions, relation: Expr, numbers: Sequence[Column]) -> Select:
    """Select `sure_i` for each column i: whether its first rows prove that it is neither a constant nor a key."""
    outputs = {}
    for i, column in enumerate(numbers):
        low = values.dialect.as_double(s.call("min", values.raw(column)))
        high = values.dialect.as_double(s.call("max", values.raw(column)))
        must_repeat = s.lt(s.add(s.sub(high, low), 1), s.call("count", values.raw(column)))
        has_a_fraction = s.ne(low, s.call("floor", low))
        outputs[f"sure_{i}"] = s.all_of(s.lt(low, high), s.any_of(must_repeat, has_a_fraction))
    return s.select(outputs, head(relation, 1000))


def any_row_query(relation: Expr) -> Select:
    """One constant row, or none if the table is empty."""
    return s.select({"present": 1}, relation, limit=1)
