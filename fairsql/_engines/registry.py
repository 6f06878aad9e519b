"""The SQL that creates, fills and reads the table of registered models."""

from dataclasses import dataclass

from sqlglot import exp

from fairsql._sql import statements
from fairsql._sql import syntax as s
from fairsql._sql.dialects import Dialect
from fairsql._sql.syntax import Expr, Select
from fairsql._sql.tables import named_table

TABLE = "fairsql_models"
_TYPES = {
    "name": "TEXT",
    "version": "INT",
    "id": "TEXT",
    "method": "TEXT",
    "added_at": "TIMESTAMPTZ",
    "source": "TEXT",
    "rows": "BIGINT",
    "model": "TEXT",
}


@dataclass(frozen=True)
class Entry:
    """A row of the registry, before it has a version and a time."""

    name: str
    id: str
    method: str
    source: str
    rows: int
    model: str  # the model file's JSON, all ASCII


def create_table(*, primary_key: bool = True) -> Expr:
    """CREATE TABLE IF NOT EXISTS."""
    parts: list[Expr] = [exp.ColumnDef(this=s.name(name), kind=exp.DataType.build(to)) for name, to in _TYPES.items()]
    if primary_key:
        parts.append(exp.PrimaryKey(expressions=[s.name("name"), s.name("version")]))
    return exp.Create(this=exp.Schema(this=named_table(TABLE), expressions=parts), kind="TABLE", exists=True)


def next_version(dialect: Dialect, name: str) -> Select:
    """One row, whose `version` is the number for the next model of that name."""
    following = s.add(s.coalesce(s.call("max", s.column("version")), 0), 1)
    return s.select({"version": following}, named_table(TABLE), where=_has_name(dialect, name))


def insert(dialect: Dialect, entry: Entry, version: int) -> Expr:
    values: dict[str, s.Operand] = {
        "name": dialect.text(entry.name),
        "version": version,
        "id": dialect.text(entry.id),
        "method": dialect.text(entry.method),
        "added_at": exp.CurrentTimestamp(),
        "source": dialect.text(entry.source),
        "rows": entry.rows,
        "model": dialect.text(entry.model),
    }
    return statements.insert(named_table(TABLE), list(_TYPES), s.select(values))


def stored(dialect: Dialect, name: str, version: int) -> Select:
    """The JSON of one version of a model, in the column `model`."""
    wanted = s.all_of(_has_name(dialect, name), s.eq(s.column("version"), version))
    return s.select({"model": s.column("model")}, named_table(TABLE), where=wanted)


def versions(dialect: Dialect) -> Select:
    """Every column but the JSON. `added_at` is in seconds since 1970, which no driver shifts to a time zone."""
    columns = {name: s.column(name) for name in _TYPES if name != "model"}
    added_at = s.cast(columns["added_at"], "TIMESTAMPTZ")  # an attached SQLite file stores it as text
    seconds = s.cast(dialect.epoch(added_at, "instant"), "BIGINT")
    return s.select(columns | {"added_at": seconds}, named_table(TABLE))


def _has_name(dialect: Dialect, name: str) -> Expr:
    # `as_text` keeps a collation from making different names equal.
    return s.eq(dialect.as_text(s.column("name")), dialect.text(name))
