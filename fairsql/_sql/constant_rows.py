"""Write a small Arrow table as a query, so that any engine can store it."""

import math

import pyarrow as pa
from sqlglot import exp

from fairsql._sql import syntax as s
from fairsql._sql.dialects import Dialect
from fairsql._sql.syntax import Expr, Select

_SQL_TYPES = {
    pa.string(): "TEXT",
    pa.bool_(): "BOOLEAN",
    pa.int64(): "BIGINT",
    pa.float64(): "DOUBLE",
    pa.date32(): "DATE",
    pa.timestamp("us"): "TIMESTAMPNTZ",
    pa.timestamp("us", "UTC"): "TIMESTAMPTZ",
}


def constant_rows(dialect: Dialect, table: pa.Table) -> Select:
    """Return a query of the table's rows, of which it must have some. Each cell is written as text, and then cast."""
    filled = [name for name in table.column_names if table[name].null_count < table.num_rows]
    aliases = {name: f"cell_{position}" for position, name in enumerate(filled)}
    rows = zip(*(table[name].to_pylist() for name in filled), strict=True)
    values = exp.Values(
        expressions=[exp.Tuple(expressions=[_cell(dialect, value) for value in row]) for row in rows],
        alias=exp.TableAlias(this=s.name("cells"), columns=[s.name(alias) for alias in aliases.values()]),
    )
    columns = {
        field.name: s.cast(s.column(aliases[field.name]) if field.name in aliases else None, _SQL_TYPES[field.type])
        for field in table.schema
    }
    return s.select(columns).from_(exp.From(this=values), copy=False)


def _cell(dialect: Dialect, value: object) -> Expr:
    if value is None:
        return exp.Null()
    if isinstance(value, str):
        return dialect.text(value)
    if isinstance(value, float) and math.isinf(value):
        return s.string("Infinity" if value > 0 else "-Infinity")
    return s.string(str(value).lower())
