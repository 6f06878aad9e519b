"""The database engines. Each has a `Reader`, which runs queries, and a `Publisher`, which writes."""

from pkgutil import resolve_name
from typing import Any

from fairsql._engines.publisher import Publisher
from fairsql._engines.reader import Reader, class_names
from fairsql._model.errors import FairSQLError

_VIEWS_ONLY = "warehouses.publisher.ViewPublisher"
# For each class of connection: its reader and its publisher. These are given by name, so that a driver is imported
# only when it is used. A class is `package.Class`, or has its whole module where the package has several of that name.
_ENGINES: dict[str, tuple[str, str]] = {
    "duckdb.DuckDBPyConnection": ("duckdb.reader.DuckDBReader", "duckdb.publisher.DuckDBPublisher"),
    "psycopg.Connection": ("postgres.reader.PostgresReader", "postgres.publisher.PostgresPublisher"),
    "pyspark.SparkSession": ("spark.reader.SparkReader", "spark.publisher.SparkPublisher"),
    "trino.Connection": ("trino.reader.TrinoReader", "trino.publisher.TrinoPublisher"),
    "chdb.Session": ("warehouses.clickhouse.ChdbReader", _VIEWS_ONLY),
    "chdb.state.sqlitelike.Connection": ("warehouses.clickhouse.ChdbReader", _VIEWS_ONLY),
    "clickhouse_connect.HttpClient": ("warehouses.clickhouse.ConnectReader", _VIEWS_ONLY),
    "clickhouse_connect.ChdbClient": ("warehouses.clickhouse.ConnectReader", _VIEWS_ONLY),
    "google.cloud.bigquery.client.Client": ("warehouses.bigquery.BigQueryReader", _VIEWS_ONLY),
    "databricks.Connection": ("warehouses.databricks.DatabricksReader", _VIEWS_ONLY),
    "snowflake.Connection": ("warehouses.snowflake.SnowflakeReader", _VIEWS_ONLY),
}


def reader_for(con: object) -> Reader:
    with_modules = [f"{cls.__module__}.{cls.__name__}" for cls in type(con).__mro__]
    for class_name in [*class_names(con), *with_modules]:
        if class_name in _ENGINES:
            reader_name, _ = _ENGINES[class_name]
            reader: Reader = _load(reader_name)(con)
            return reader
    raise FairSQLError(
        "The first argument must be a DuckDB connection, a psycopg 3 connection, a SparkSession, a connection to "
        "Trino, Databricks or Snowflake, a chDB session, or a clickhouse-connect or BigQuery client, "
        f"not {type(con).__name__}. To start with DuckDB, pass duckdb.connect()."
    )


def publisher_for(reader: Reader) -> Publisher:
    reader_name = f"{type(reader).__module__}.{type(reader).__name__}".removeprefix(f"{__name__}.")
    publisher: Publisher = _load(dict(_ENGINES.values())[reader_name])(reader)
    return publisher


def _load(name: str) -> Any:
    module, _, attribute = name.rpartition(".")
    return resolve_name(f"{__name__}.{module}:{attribute}")
