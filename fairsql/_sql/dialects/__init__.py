"""What differs between SQL dialects."""

from fairsql._model.errors import FairSQLError, listing
from fairsql._sql.dialects.base import Dialect
from fairsql._sql.dialects.clickhouse import ClickHouse
from fairsql._sql.dialects.duckdb import DuckDB
from fairsql._sql.dialects.hosted import BigQuery, Databricks, Redshift, Snowflake
from fairsql._sql.dialects.mysql import MySQL
from fairsql._sql.dialects.postgres import Postgres
from fairsql._sql.dialects.spark import Spark
from fairsql._sql.dialects.sqlite import SQLite
from fairsql._sql.dialects.trino import Trino

__all__ = ["DIALECTS", "Dialect", "dialect_named"]

DIALECTS = {
    dialect.name: dialect()
    for dialect in (
        DuckDB,
        Postgres,
        Spark,
        SQLite,
        ClickHouse,
        MySQL,
        Snowflake,
        BigQuery,
        Databricks,
        Trino,
        Redshift,
    )
}


def dialect_named(name: str) -> Dialect:
    if not isinstance(name, str) or name not in DIALECTS:
        executed = [dialect.name for dialect in DIALECTS.values() if dialect.executed]
        parsed = [dialect.name for dialect in DIALECTS.values() if not dialect.executed]
        raise FairSQLError(
            f"There is no dialect {name!r}. Executed in fairsql's tests: {listing(executed)}. "
            f"Not run on the service itself: {listing(parsed)}."
        )
    return DIALECTS[name]
