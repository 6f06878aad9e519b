"""A Databricks SQL warehouse, through databricks-sql-connector."""

import re
from collections.abc import Mapping
from typing import Any, ClassVar

import pyarrow as pa
from databricks.sql import exc

from fairsql._engines.cursor_reader import ColumnTypes
from fairsql._engines.warehouses.reader import CatalogEntry, WarehouseReader
from fairsql._model.columns import Kind
from fairsql._model.errors import FairSQLError
from fairsql._sql.dialects import DIALECTS

_NOT_FOUND = re.compile(r"TABLE_OR_VIEW_NOT_FOUND|SCHEMA_NOT_FOUND|CATALOG_NOT_FOUND|NO_SUCH_CATALOG")


class DatabricksReader(WarehouseReader):
    dialect = DIALECTS["databricks"]
    engine = "Databricks"
    levels = ("catalog", "schema")
    kinds: ClassVar[Mapping[str, Kind]] = {
        **dict.fromkeys(["string", "char", "varchar"], "text"),
        **dict.fromkeys(["tinyint", "smallint", "int", "bigint"], "integer"),
        **dict.fromkeys(["float", "double", "decimal"], "number"),
        "boolean": "boolean",
        "date": "date",
        "timestamp_ntz": "timestamp",
        "timestamp": "instant",
        "void": "null",
    }
    client_errors = (exc.Error, OSError)

    def base_type(self, type_: str) -> str:
        return super().base_type(type_).partition(" collate ")[0]

    def error_text(self, error: Exception) -> str:
        return str(error).partition("SQLSTATE")[0]  # a query plan follows

    def column_types(self, sql: str) -> ColumnTypes:
        # A cursor's description does not tell a timestamp with a zone from one without.
        return [(name, type_) for name, type_, *_ in self.ask(f"DESCRIBE QUERY\n{sql}")]

    def current_schema(self) -> list[str]:
        (row,) = self.ask("SELECT current_catalog(), current_schema()")
        return list(row)

    def table_names(self, schema: list[str]) -> list[str]:
        return [name for _, name, *_ in self._rows_if_found(f"SHOW TABLES IN {self.quoted(schema)}")]

    def find(self, parts: list[str]) -> CatalogEntry | None:
        rows = self._rows_if_found(f"DESCRIBE TABLE EXTENDED {self.quoted(parts)}")
        # The table's own facts come after its columns, so they win over a column that is named Type.
        facts = {name: value for name, value, *_ in rows}
        if facts.get("Type") == "VIEW":
            return CatalogEntry("VIEW", facts.get("View Text", ""))
        return CatalogEntry("TABLE") if rows else None

    def _rows_if_found(self, sql: str) -> list[Any]:
        try:
            return self.ask(sql)
        except FairSQLError as error:
            if not _NOT_FOUND.search(str(error)):
                raise
            return []

    def view_statements(self, view: str, sql: str, comment: str, *, replacing: bool) -> list[str]:
        if not replacing:
            return [f"CREATE VIEW {view} COMMENT '{comment}' AS\n{sql}"]
        # CREATE OR REPLACE would lose the view's grants.
        return [f"ALTER VIEW {view} AS\n{sql}", f"ALTER VIEW {view} SET TBLPROPERTIES ('comment' = '{comment}')"]

    def _fetch(self, sql: str) -> pa.Table:
        # The client's `fetchall` goes through pandas, which turns NaN into NULL.
        with self.executing(sql) as cursor:
            return cursor.fetchall_arrow()
