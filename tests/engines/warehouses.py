"""One way to load and read tables on each engine, so that one test body runs on all."""

import io
import json
import logging
import re
import uuid
from contextlib import contextmanager

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import pytest
from sqlglot import exp

_POSTGRES_TYPES = {
    "string": "text",
    "large_string": "text",
    "bool": "boolean",
    "int8": "smallint",
    "int16": "smallint",
    "int32": "integer",
    "int64": "bigint",
    "float": "real",
    "double": "double precision",
    "date32[day]": "date",
    "timestamp[us]": "timestamp",
    "timestamp[us, tz=UTC]": "timestamptz",
}

# For tests of `remote` that write no rows through fairsql.
ALSO_ON_CLICKHOUSE = pytest.mark.parametrize("remote", ["postgres", "spark", "trino", "clickhouse"], indirect=True)


class Warehouse:
    """`name` is the dialect, and `con` what fairsql takes as its first argument."""

    def __init__(self, con):
        self.con = con

    def quote(self, name):
        return exp.to_identifier(name, quoted=True).sql(self.name)

    def execute(self, sql):
        self.con.execute(sql)

    def query(self, sql):
        """A query's rows, as dictionaries."""
        return self.rows(self.con.execute(sql))

    def rows(self, lazy):
        """The rows of what `predict` returns, as dictionaries."""
        names = [column[0] for column in lazy.description]
        return [dict(zip(names, row, strict=True)) for row in lazy.fetchall()]


class DuckDB(Warehouse):
    name = "duckdb"

    def load(self, name, table):
        self.con.register("_loaded", table)
        self.execute(f"CREATE TABLE {self.quote(name)} AS FROM _loaded")
        self.con.unregister("_loaded")

    def set_zone(self, zone):
        self.execute(f"SET TimeZone = '{zone}'")


class Postgres(Warehouse):
    name = "postgres"

    def load(self, name, table):
        def spelled(kind):
            return (
                f"numeric({kind.precision}, {kind.scale})" if pa.types.is_decimal(kind) else _POSTGRES_TYPES[str(kind)]
            )

        columns = ", ".join(f"{self.quote(field.name)} {spelled(field.type)}" for field in table.schema)
        self.execute(f"CREATE TABLE {self.quote(name)} ({columns})")
        with self.con.cursor().copy(f"COPY {self.quote(name)} FROM STDIN (FORMAT csv)") as copy:
            for batch in table.to_batches(100_000):
                text = io.BytesIO()
                pyarrow.csv.write_csv(batch, text, pyarrow.csv.WriteOptions(include_header=False))
                copy.write(text.getvalue())
        self.execute(f"ANALYZE {self.quote(name)}")

    def rows(self, lazy):
        with lazy:
            return super().rows(lazy)

    set_zone = DuckDB.set_zone


class Spark(Warehouse):
    name = "spark"

    def __init__(self, con, folder):
        super().__init__(con)
        self.folder = folder

    def load(self, name, table):
        files = self.folder / uuid.uuid4().hex
        files.mkdir()
        half = table.num_rows // 2  # two files, so that two tasks share the work
        pq.write_table(table.slice(0, half), files / "0.parquet")
        pq.write_table(table.slice(half), files / "1.parquet")
        self.execute(f"CREATE TABLE {self.quote(name)} USING parquet LOCATION '{files}'")

    def execute(self, sql):
        self.con.sql(sql)

    def query(self, sql):
        return self.rows(self.con.sql(sql))

    def rows(self, lazy):
        return lazy.toArrow().to_pylist()

    def set_zone(self, zone):
        self.con.conf.set("spark.sql.session.timeZone", zone)


class Trino(Warehouse):
    name = "trino"

    def load(self, name, table):
        """As JSON arrays of text, which Trino reads far faster than VALUES."""
        types = [_trino_type(field.type) for field in table.schema]
        columns = ", ".join(f"{self.quote(n)} {type_}" for n, type_ in zip(table.column_names, types, strict=True))
        self.execute(f"CREATE TABLE {self.quote(name)} ({columns})")
        cells = [[_trino_cell(value) for value in column.to_pylist()] for column in table.columns]
        rows = [json.dumps(row, separators=(",", ":")) for row in zip(*cells, strict=True)]
        step = max(1, 900_000 // max((len(row) + row.count("'") + 1 for row in rows), default=1))
        read = ", ".join(f"CAST(r[{i}] AS {type_})" for i, type_ in enumerate(types, start=1))
        for start in range(0, len(rows), step):
            text = ",".join(rows[start : start + step]).replace("'", "''")
            parsed = f"CAST(json_parse('[{text}]') AS ARRAY(ARRAY(VARCHAR)))"
            self.execute(f"INSERT INTO {self.quote(name)} SELECT {read} FROM UNNEST({parsed}) AS t(r)")

    def execute(self, sql):
        self.con.cursor().execute(sql).fetchall()

    def query(self, sql):
        return self.rows(self.con.cursor().execute(sql))

    def set_zone(self, zone):
        self.execute(f"SET TIME ZONE '{zone}'")


def _trino_type(kind):
    if pa.types.is_decimal(kind):
        return f"decimal({kind.precision}, {kind.scale})"
    named = _POSTGRES_TYPES[str(kind)]
    return {"text": "varchar", "timestamp": "timestamp(6)", "timestamptz": "timestamp(6) with time zone"}.get(
        named, named
    )


def _trino_cell(value):
    if isinstance(value, float):
        return json.dumps(value)  # spells NaN and Infinity as Trino does
    return None if value is None else str(value)


def decisions(warehouse, model, table, **output):
    """Every scored row, in the order of the column `id`."""
    return sorted(warehouse.rows(model.predict(warehouse.con, table, keep=["id"], **output)), key=lambda row: row["id"])


@contextmanager
def after_statement(pattern, action):
    """Call the action once, just after fairsql has run a statement that matches."""
    matched = []

    def watch(record):
        if not matched and re.search(pattern, record.getMessage()):
            matched.append(record)
            action()
        return False

    log = logging.getLogger("fairsql")
    level = log.level
    log.setLevel(logging.DEBUG)
    log.addFilter(watch)
    try:
        yield
    finally:
        log.removeFilter(watch)
        log.setLevel(level)
    assert matched, f"no statement matched {pattern}"
