"""ClickHouse, through chDB or clickhouse-connect. Both send results as Arrow, so neither needs a cursor."""

import re
import uuid
from abc import abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from typing import Any, ClassVar

import pyarrow as pa

from fairsql._engines.cursor_reader import ColumnTypes
from fairsql._engines.warehouses.reader import CatalogEntry, WarehouseReader
from fairsql._model.columns import Kind
from fairsql._model.errors import FairSQLError
from fairsql._sql.dialects import DIALECTS
from fairsql._sql.dialects.clickhouse import size_settings

Settings = dict[str, int | str]

# Any other value of these would cut a result short or change it, with no error. All are ClickHouse's defaults, which
# even a read-only user may repeat. Others are left alone, since they would also reach the user's own views.
_SETTINGS: Settings = {
    "limit": 0,
    "offset": 0,
    **{f"{step}_overflow_mode": "throw" for step in ("read", "group_by", "sort", "result", "timeout", "distinct")},
    **{f"{step}_overflow_mode_leaf": "throw" for step in ("read", "timeout")},
    "count_distinct_implementation": "uniqExact",
    "aggregate_functions_null_for_empty": 0,
    "empty_result_for_aggregation_by_empty_set": 0,
    "force_grouping_standard_compatibility": 1,
    "output_format_arrow_string_as_string": 1,
    "output_format_arrow_low_cardinality_as_dictionary": 0,
}
_TABLES = ["system", "tables"]


class ClickHouseReader(WarehouseReader):
    dialect = DIALECTS["clickhouse"]
    engine = "ClickHouse"
    levels = ("database",)
    kinds: ClassVar[Mapping[str, Kind]] = {
        **dict.fromkeys(["String", "FixedString", "Enum8", "Enum16", "UUID"], "text"),
        **{f"{sign}Int{bits}": "integer" for sign in ("", "U") for bits in (8, 16, 32, 64, 128, 256)},
        **dict.fromkeys(["Float32", "Float64", "Decimal"], "number"),
        "Bool": "boolean",
        **dict.fromkeys(["Date", "Date32"], "date"),
        **dict.fromkeys(["DateTime", "DateTime64"], "instant"),  # a zone only changes how they are shown
        "Nothing": "null",
    }

    @abstractmethod
    def _query(self, sql: str, settings: Settings) -> pa.Table: ...

    @abstractmethod
    def _stream(self, sql: str, settings: Settings) -> Iterator[pa.RecordBatch]: ...

    @abstractmethod
    def _command(self, sql: str, settings: Settings) -> None: ...

    def base_type(self, type_: str) -> str:
        return re.sub(r"^(LowCardinality\(|Nullable\()*", "", type_).partition("(")[0].rstrip(")")

    def column_types(self, sql: str) -> ColumnTypes:
        columns = self.run(f"DESCRIBE (\n{sql}\n)", self._fetch)
        return list(zip(columns["name"].to_pylist(), columns["type"].to_pylist(), strict=True))

    def current_schema(self) -> list[str]:
        return list(self.run("SELECT currentDatabase() AS name", self._fetch)["name"].to_pylist())

    def table_names(self, schema: list[str]) -> list[str]:
        (database,) = schema
        return self.look_up("name", _TABLES, database=database)

    def find(self, parts: list[str]) -> CatalogEntry | None:
        database, name = parts
        engines = self.look_up("engine", _TABLES, database=database, name=name)
        if engines != ["View"]:
            return CatalogEntry("TABLE") if engines else None
        return CatalogEntry("VIEW", *self.look_up("as_select", _TABLES, database=database, name=name))

    def is_temporary(self, name: list[str]) -> bool:
        return len(name) == 1 and bool(self.look_up("name", _TABLES, database="", name=name[0]))

    def view_statements(self, view: str, sql: str, comment: str, *, replacing: bool) -> list[str]:
        return [f"CREATE {'OR REPLACE ' if replacing else ''}VIEW {view} AS (\n{sql}\n) COMMENT '{comment}'"]

    def send(self, sql: str) -> tuple[list[Any], ColumnTypes]:
        """Run a statement that returns no rows."""
        self._command(sql, {**size_settings(sql)})
        return [], []

    def _fetch(self, sql: str) -> pa.Table:
        result = self._query(sql, _SETTINGS | size_settings(sql))
        try:
            result.validate(full=True)
        except pa.ArrowInvalid as error:  # a String may hold any bytes
            raise FairSQLError(
                "ClickHouse: a text column holds bytes that are not UTF-8. Leave it out, or read it through "
                "toValidUTF8 or hex in a view."
            ) from error
        return result

    def _lazy(self, sql: str) -> pa.RecordBatchReader:
        # The query starts only when the first rows are read, since a session can run just one at a time.
        schema = self._fetch(f"SELECT * FROM (\n{sql}\n) LIMIT 0").schema

        def batches() -> Iterator[pa.RecordBatch]:
            with self.errors():
                yield from self._stream(sql, _SETTINGS | size_settings(sql))

        return pa.RecordBatchReader.from_batches(schema, batches())


class ChdbReader(ClickHouseReader):
    needs_trial = False  # the tests run this very engine
    client_errors = (RuntimeError,)

    def _query(self, sql: str, settings: Settings) -> pa.Table:
        return self.con.query(_with_settings(sql, settings), "ArrowTable")

    def _stream(self, sql: str, settings: Settings) -> Iterator[pa.RecordBatch]:
        with closing(self.con.send_query(_with_settings(sql, settings), "Arrow")) as stream:
            yield from stream.record_batch()

    def _command(self, sql: str, settings: Settings) -> None:
        self.con.query(_with_settings(sql, settings))


class ConnectReader(ClickHouseReader):
    def __init__(self, con: Any) -> None:
        from clickhouse_connect.driver.exceptions import ClickHouseError  # chDB works without this package

        super().__init__(con)
        self.client_errors = (ClickHouseError, OSError)

    def _query(self, sql: str, settings: Settings) -> pa.Table:
        query_id = f"fairsql-{uuid.uuid4().hex}"
        try:
            return self.con.query_arrow(sql, settings=settings | {"query_id": query_id})
        except KeyboardInterrupt:
            # The client's own session is still busy with the query, so this needs another.
            with suppress(*self.client_errors):
                self.con.command(f"KILL QUERY WHERE query_id = '{query_id}'", settings={"session_id": query_id})
            raise

    def _stream(self, sql: str, settings: Settings) -> Iterator[pa.RecordBatch]:
        with self.con.query_arrow_stream(sql, settings=settings) as stream:
            yield from stream

    def _command(self, sql: str, settings: Settings) -> None:
        self.con.command(sql, settings=settings)


def _with_settings(sql: str, settings: Settings) -> str:
    clause = ", ".join(f"{name} = {value!r}" for name, value in settings.items())
    return f"{sql}\nSETTINGS {clause}" if settings else sql
