"""SQLite and ClickHouse, which run in this process, behind the same `load` and `query` as the servers."""

import sqlite3
from datetime import date
from decimal import Decimal

import pyarrow.parquet as pq

from tests.engines.warehouses import Warehouse


class SQLite(Warehouse):
    name = "sqlite"

    def __init__(self):
        super().__init__(sqlite3.connect(":memory:"))

    def load(self, name, table):
        def stored(value):
            if isinstance(value, date):
                return str(value)
            return float(value) if isinstance(value, Decimal) else value

        self.execute(f"CREATE TABLE {self.quote(name)} ({', '.join(map(self.quote, table.column_names))})")
        rows = zip(*(map(stored, column.to_pylist()) for column in table.columns), strict=True)
        self.con.executemany(f"INSERT INTO {self.quote(name)} VALUES ({', '.join('?' * table.num_columns)})", rows)

    def set_zone(self, zone):
        """SQLite has no session zone."""


class ClickHouse(Warehouse):
    name = "clickhouse"

    def __init__(self, folder):
        from chdb.session import Session

        super().__init__(Session(str(folder / "clickhouse")))
        self.folder = folder

    def load(self, name, table):
        file = self.folder / "loaded.parquet"
        pq.write_table(table, file)
        self.execute(f"CREATE TABLE {self.quote(name)} ENGINE = Memory AS SELECT * FROM file('{file}')")

    def execute(self, sql):
        self.con.query(sql)

    def query(self, sql):
        return self.con.query(sql, "ArrowTable").to_pylist()

    def rows(self, lazy):
        return lazy.read_all().to_pylist()

    def set_zone(self, zone):
        self.execute(f"SET session_timezone = '{zone}'")


class ClickHouseConnect(ClickHouse):
    """The client for servers, on its own backend for chDB and so without HTTP."""

    def __init__(self, folder):
        import clickhouse_connect

        self.con = clickhouse_connect.get_client(interface="chdb", path=str(folder / "clickhouse"))
        self.folder = folder

    def execute(self, sql):
        self.con.command(sql)

    def query(self, sql):
        return self.con.query_arrow(sql).to_pylist()
