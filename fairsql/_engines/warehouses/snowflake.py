"""Snowflake, through snowflake-connector-python."""

from collections.abc import Mapping
from typing import Any, ClassVar

from snowflake.connector.constants import FIELD_ID_TO_NAME
from snowflake.connector.errors import Error
from sqlglot import exp

from fairsql._engines.warehouses.reader import CatalogEntry, WarehouseReader
from fairsql._model.columns import Kind
from fairsql._sql.dialects import DIALECTS
from fairsql._sql.tables import table_from


class SnowflakeReader(WarehouseReader):
    dialect = DIALECTS["snowflake"]
    engine = "Snowflake"
    levels = ("database", "schema")
    kinds: ClassVar[Mapping[str, Kind]] = {
        "TEXT": "text",
        "INTEGER": "integer",
        **dict.fromkeys(["DECIMAL", "REAL"], "number"),
        "BOOLEAN": "boolean",
        "DATE": "date",
        "TIMESTAMP_NTZ": "timestamp",
        **dict.fromkeys(["TIMESTAMP_LTZ", "TIMESTAMP_TZ"], "instant"),
    }
    client_errors = (Error, OSError)

    def type_name(self, column: Any) -> str:
        name: str = FIELD_ID_TO_NAME.get(column.type_code, "UNKNOWN")
        if name != "FIXED":
            return name
        return f"DECIMAL({column.precision}, {column.scale})" if column.scale else "INTEGER"

    def cancel(self, cursor: Any) -> None:
        """The connector itself aborts its query on Ctrl-C."""

    def table_named(self, name: str) -> exp.Table:
        """As in Snowflake's own SQL, a plain name without double quotes stands for its upper case."""
        parts = [part.name for part in super().table_named(name).parts]
        return table_from([part if f'"{part}"' in name else self.dialect.folded(part) for part in parts])

    def current_schema(self) -> list[str]:
        (row,) = self.ask("SELECT CURRENT_DATABASE(), CURRENT_SCHEMA()")
        return [part or "" for part in row]

    def table_names(self, schema: list[str]) -> list[str]:
        database, name = schema
        return self.look_up("TABLE_NAME", [database, "INFORMATION_SCHEMA", "TABLES"], TABLE_SCHEMA=name)

    def find(self, parts: list[str]) -> CatalogEntry | None:
        types = self._about(parts, "TABLES", "TABLE_TYPE")
        if types != ["VIEW"]:
            return CatalogEntry("TABLE") if types else None
        definitions = self._about(parts, "VIEWS", "VIEW_DEFINITION")
        return CatalogEntry("VIEW", "".join(filter(None, definitions)))

    def is_temporary(self, name: list[str]) -> bool:
        return "TEMPORARY TABLE" in self._about(self.full_name(table_from(name)), "TABLES", "TABLE_TYPE")

    def _about(self, parts: list[str], metadata_view: str, column: str) -> list[str]:
        database, schema, name = parts
        metadata = [database, "INFORMATION_SCHEMA", metadata_view]
        return self.look_up(column, metadata, TABLE_SCHEMA=schema, TABLE_NAME=name)

    def view_statements(self, view: str, sql: str, comment: str, *, replacing: bool) -> list[str]:
        start = f"CREATE OR REPLACE VIEW {view} COPY GRANTS" if replacing else f"CREATE VIEW {view}"
        return [f"{start} COMMENT = '{comment}' AS\n{sql}"]
