"""Describing tables and running queries on Trino."""

import re
from collections.abc import Mapping
from typing import Any, ClassVar

from sqlglot import exp
from trino import exceptions

from fairsql._engines.cursor_reader import CursorReader
from fairsql._model.columns import Kind
from fairsql._sql.dialects import DIALECTS
from fairsql._sql.tables import table_from

MATERIALIZED_VIEWS = ["system", "metadata", "materialized_views"]
_TOO_LARGE = ("COMPILER_ERROR", "QUERY_EXCEEDED_COMPILER_LIMIT", "QUERY_TEXT_TOO_LARGE")


class TrinoReader(CursorReader):
    dialect = DIALECTS["trino"]
    engine = "Trino"
    levels = ("catalog", "schema")
    kinds: ClassVar[Mapping[str, Kind]] = {
        **dict.fromkeys(["varchar", "char", "uuid"], "text"),
        **dict.fromkeys(["tinyint", "smallint", "integer", "bigint"], "integer"),
        **dict.fromkeys(["real", "double", "decimal"], "number"),
        "boolean": "boolean",
        "date": "date",
        "timestamp": "timestamp",
        "timestamp with time zone": "instant",
        "unknown": "null",
    }
    # OSError is the base of what the client's HTTP library raises.
    client_errors = (exceptions.Error, exceptions.HttpError, OSError)

    def open_cursor(self) -> Any:
        return self.con.cursor(legacy_primitive_types=False)

    def error_text(self, error: Exception) -> str:
        if isinstance(error, exceptions.TrinoQueryError):
            advice = " Fit with fewer features or groups." if error.error_name in _TOO_LARGE else ""
            message = re.sub(r"^line \d+:\d+: ", "", error.message)
            return f"[{error.error_name}] {message[:900].rstrip('.')}.{advice}"
        if isinstance(error, exceptions.TrinoConnectionError | OSError):
            return (
                f"the server at {self.con.host}:{self.con.port} cannot be reached, or the connection is lost. "
                f"Check that it is running, and repeat the call. The client message: {str(error)[-200:]}"
            )
        return str(error)

    def full_name(self, table: exp.Table) -> list[str]:
        return [part.lower() for part in super().full_name(table)]  # as Trino keeps them

    def _relation_for(self, table: exp.Table) -> exp.Table:
        return table_from(self.full_name(table))

    def current_schema(self) -> list[str]:
        # The connection's own attributes do not follow a USE statement.
        (row,) = self.ask("SELECT current_catalog, current_schema")
        return [part or "" for part in row]

    def table_names(self, schema: list[str]) -> list[str]:
        catalog, name = schema
        return self.look_up("table_name", [catalog, "information_schema", "tables"], table_schema=name)

    def exists(self, parts: list[str]) -> bool:
        return self.table_type(parts) is not None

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
