"""The database engines. Each has a `Reader`, which runs queries, and may have a `Publisher`, which writes."""

from pkgutil import resolve_name
from typing import Any

from fairsql._engines.publisher import Publisher
from fairsql._engines.reader import Reader, class_names
from fairsql._model.errors import FairSQLError

# For each class of connection, as `package.Class`: its reader, and its publisher or None.
# These are given by name, so that a driver is imported only when it is used.
_ENGINES: dict[str, tuple[str, str | None]] = {
    "duckdb.DuckDBPyConnection": ("duckdb.reader.DuckDBReader", "duckdb.publisher.DuckDBPublisher"),
    "psycopg.Connection": ("postgres.reader.PostgresReader", "postgres.publisher.PostgresPublisher"),
    "pyspark.SparkSession": ("spark.reader.SparkReader", "spark.publisher.SparkPublisher"),
    "trino.Connection": ("trino.reader.TrinoReader", "trino.publisher.TrinoPublisher"),
}


def reader_for(con: object) -> Reader:
    for class_name in class_names(con):
        if class_name in _ENGINES:
            reader_name, _ = _ENGINES[class_name]
            reader: Reader = _load(reader_name)(con)
            return reader
    raise FairSQLError(
        f"The first argument must be a DuckDB connection, a psycopg 3 connection, a Trino connection or a "
        f"SparkSession, not {type(con).__name__}. To start with DuckDB, pass duckdb.connect()."
    )


def publisher_for(reader: Reader) -> Publisher:
    reader_class = f"{type(reader).__module__}.{type(reader).__name__}"
    for reader_name, publisher_name in _ENGINES.values():
        if publisher_name and reader_class == f"{__name__}.{reader_name}":
            publisher: Publisher = _load(publisher_name)(reader)
            return publisher
    raise FairSQLError(
        f"On {reader.dialect.name}, fairsql only reads: it keeps no views, scores or registry there. "
        "Run the query that Model.sql gives with your own tools."
    )


def _load(name: str) -> Any:
    module, _, attribute = name.rpartition(".")
    return resolve_name(f"{__name__}.{module}:{attribute}")
