"""Describing tables and running queries on Trino."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import pyarrow as pa
from sqlglot import exp
from trino import exceptions

from fairsql._engines.reader import Reader, no_such_table, server_table
from fairsql._model.columns import Column, Kind
from fairsql._model.errors import FairSQLError
from fairsql._sql import syntax as s
from fairsql._sql.dialects import DIALECTS
from fairsql._sql.syntax import Expr
from fairsql._sql.tables import Table, require_distinct, table_from

MATERIALIZED_VIEWS = ["system", "metadata", "materialized_views"]

_KINDS: dict[str, Kind] = {
    **dict.fromkeys(["varchar", "char", "uuid"], "text"),
    **dict.fromkeys(["tinyint", "smallint", "integer", "bigint"], "integer"),
    **dict.fromkeys(["real", "double", "decimal"], "number"),
    "boolean": "boolean",
    "date": "date",
    "timestamp": "timestamp",
    "timestamp with time zone": "instant",
    "unknown": "null",
}
_ARROW_TYPES = {
    **dict.fromkeys(["tinyint", "smallint", "integer", "bigint"], pa.int64()),
    **dict.fromkeys(["real", "double"], pa.float64()),
    "varchar": pa.string(),
    "boolean": pa.bool_(),
    "date": pa.date32(),
}
# OSError is the base of what the client's HTTP library raises.
_DRIVER_ERRORS = (exceptions.Error, exceptions.HttpError, OSError)
_TOO_LARGE = ("COMPILER_ERROR", "QUERY_EXCEEDED_COMPILER_LIMIT", "QUERY_TEXT_TOO_LARGE")


class TrinoReader(Reader):
    dialect = DIALECTS["trino"]

    def describe(self, name: str) -> Table:
        table = server_table(name, "Trino")
        parts = self.full_name(table)
        if not self.table_type(parts):
            catalog, schema, _ = parts
            neighbours = self.look_up("table_name", [catalog, "information_schema", "tables"], table_schema=schema)
            qualifiers = [part.name for part in table.parts[:-1]]
            raise no_such_table(name, (".".join([*qualifiers, neighbour]) for neighbour in neighbours))
        return self.describe_relation(name, table_from(parts))

    def describe_query(self, name: str, relation: Expr) -> Table:
        table = self.describe_relation(name, relation)
        require_distinct(name, [column.name for column in table.columns])
        return table

    def describe_relation(self, name: str, relation: Expr) -> Table:
        """Like `describe_query`, but repeated column names are allowed."""
        _, types = self.run(self.dialect.render(s.select({}, relation, carry=[s.STAR], limit=0)), self.send)
        columns = tuple(Column(column, _KINDS.get(base_type(type_), "other")) for column, type_ in types)
        return Table(name, relation, columns, dict(types))

    def full_name(self, table: exp.Table) -> list[str]:
        """The table's catalog, schema and name, in the lower case in which Trino keeps them."""
        self.dialect.render(table)  # refuses a name that Trino cannot hold
        given = [part.name for part in table.parts]
        parts = given if len(given) == 3 else qualified(given, self.current_schema())
        if not all(parts):
            raise FairSQLError(
                f"This connection has no catalog or no schema in which to look for {'.'.join(given)!r}. "
                "Write catalog.schema.name, or give both when you connect."
            )
        return [part.lower() for part in parts]

    def current_schema(self) -> list[str]:
        """The catalog and the schema in which a bare name is looked up. One that is not set is empty."""
        # The connection's own attributes do not follow a USE statement.
        (row,), _ = self.run("SELECT current_catalog, current_schema", self.send)
        return [part or "" for part in row]

    def table_type(self, parts: list[str]) -> str | None:
        """`BASE TABLE` or `VIEW` for a full name, or None if nothing has it."""
        catalog, schema, name = parts
        tables = [catalog, "information_schema", "tables"]
        types = self.look_up("table_type", tables, table_schema=schema, table_name=name)
        return types[0] if types else None

    def materialized_view_definition(self, parts: list[str]) -> str | None:
        """The query of the materialized view with this full name, or None if it is not one."""
        catalog, schema, name = parts
        definitions = self.look_up(
            "definition", MATERIALIZED_VIEWS, catalog_name=catalog, schema_name=schema, name=name
        )
        return definitions[0] if definitions else None

    def look_up(self, column: str, metadata_table: list[str], **where: str) -> list[str]:
        """One column of a metadata table, in the rows whose other columns have the given values."""
        conditions = [s.eq(s.column(key), self.dialect.text(value)) for key, value in where.items()]
        query = s.select({column: s.column(column)}, table_from(metadata_table), where=s.all_of(*conditions))
        return list(self.fetch(query)[column].to_pylist())

    def send(self, sql: str) -> tuple[list[Any], list[tuple[str, str]]]:
        """Run a statement to its end, and return its rows and each column's name and type."""
        cursor = self.con.cursor(legacy_primitive_types=False)
        with _cancelled_on_interrupt(cursor):
            rows = cursor.execute(sql).fetchall()
            return rows, [(column.name, column.type_code) for column in cursor.description or []]

    def _fetch(self, sql: str) -> pa.Table:
        rows, columns = self.send(sql)
        return pa.table(
            {
                name: pa.array([row[i] for row in rows], _ARROW_TYPES.get(base_type(type_)))
                for i, (name, type_) in enumerate(columns)
            }
        )

    def _lazy(self, sql: str) -> Any:
        cursor = self.con.cursor()
        with _cancelled_on_interrupt(cursor):
            return cursor.execute(sql)

    @contextmanager
    def errors(self) -> Iterator[None]:
        try:
            yield
        except exceptions.TrinoQueryError as error:
            advice = " Fit with fewer features or groups." if error.error_name in _TOO_LARGE else ""
            message = re.sub(r"^line \d+:\d+: ", "", " ".join(error.message.split()))
            raise FairSQLError(f"Trino: [{error.error_name}] {message[:1000].rstrip('.')}.{advice}") from error
        except (exceptions.TrinoConnectionError, OSError) as error:
            raise FairSQLError(
                f"Trino: the server at {self.con.host}:{self.con.port} cannot be reached, or the connection is lost. "
                f"Check that it is running, and repeat the call. The client message: {str(error)[-200:]}"
            ) from error
        except _DRIVER_ERRORS as error:
            raise FairSQLError(f"Trino: {' '.join(str(error).split())[:1000]}") from error


def qualified(parts: list[str], schema: list[str]) -> list[str]:
    """Complete a name of one or two parts from a catalog and a schema."""
    return [*schema[: 3 - len(parts)], *parts]


@contextmanager
def _cancelled_on_interrupt(cursor: Any) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        with suppress(*_DRIVER_ERRORS):
            cursor.cancel()
        raise


def base_type(type_: str) -> str:
    """A type's name without its length or precision, such as `timestamp with time zone`."""
    return re.sub(r"\([\d, ]+\)", "", type_)
