"""Describing tables and running queries on DuckDB."""

import os
import re
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any, Self

import duckdb
import pyarrow as pa
from sqlglot import exp

from fairsql._engines.duckdb.catalog import READ_ONLY, tables_and_views_query
from fairsql._engines.reader import AS_QUERY, Reader, T, looks_like_query
from fairsql._model.columns import Column, Kind
from fairsql._model.errors import FairSQLError, listing, suggestion
from fairsql._sql import statements
from fairsql._sql import syntax as s
from fairsql._sql.dialects import DIALECTS
from fairsql._sql.syntax import Expr
from fairsql._sql.tables import Table, name_parts, named_table, require_distinct, table_function

_KINDS: dict[str, Kind] = {
    **dict.fromkeys(["varchar", "enum", "uuid"], "text"),
    **dict.fromkeys(["tinyint", "smallint", "integer", "bigint", "hugeint"], "integer"),
    **dict.fromkeys(["utinyint", "usmallint", "uinteger", "ubigint", "uhugeint"], "integer"),
    **dict.fromkeys(["float", "double", "decimal"], "number"),
    **dict.fromkeys(["timestamp", "timestamp_s", "timestamp_ms", "timestamp_ns"], "timestamp"),
    "timestamp with time zone": "instant",
    "boolean": "boolean",
    "date": "date",
    "null": "null",
    '"null"': "null",
}
_POLL_SECONDS = 0.1
_COSTLY_STEP = r"\w*(JOIN|CROSS_PRODUCT|GROUP_BY|WINDOW|ORDER_BY|READ_CSV|READ_JSON)\w*"

_LOCKED = (
    "A DuckDB file has either one writer or any number of read-only readers. Close the other program, often a "
    "BI tool or a notebook, or work on a copy of the file."
)
_CONFLICT = "Another open transaction changed the same thing. Roll back, and try again once it has ended."
# What to add to an error of DuckDB's that has these words in it.
_ADVICE = {
    "Could not set lock": _LOCKED,
    "being used by another process": _LOCKED,
    "read-only mode": READ_ONLY,
    "write-write conflict": _CONFLICT,
    'Duplicate key "name: ': _CONFLICT,
}


class WithFrame:
    """A connection whose queries can also read one data frame, as the table `FRAME`.

    DuckDB looks for an unknown table among the local variables of its caller, and a lazy result keeps what it found
    there. A registered frame would have to stay registered for as long as that result lives.
    """

    def __init__(self, con: duckdb.DuckDBPyConnection, frame: Any) -> None:
        self._con = con
        self.frame = frame

    def __getattr__(self, name: str) -> Any:
        return getattr(self._con, name)

    def sql(self, sql: str) -> duckdb.DuckDBPyRelation:
        _fs_frame = self.frame
        return self._con.sql(sql)

    def execute(self, sql: str) -> duckdb.DuckDBPyConnection:
        _fs_frame = self.frame
        return self._con.execute(sql)


class DuckDBReader(Reader):
    con: duckdb.DuckDBPyConnection
    dialect = DIALECTS["duckdb"]

    def describe(self, name: str) -> Table:
        if not self._exists(name):
            raise FairSQLError(f"There is no table or view {name!r}.{self._hint(name)}")
        table = named_table(name)
        return self.describe_relation(name, table, dictionary_coded=self._reads_parquet(table))

    def describe_query(self, name: str, relation: Expr) -> Table:
        # A syntax error would abort the caller's transaction, which an error in binding does not.
        with self.errors(), self.con.cursor() as cursor:
            if len(cursor.extract_statements(self.dialect.render(s.extend(relation, {})))) != 1:
                raise FairSQLError(f"{name!r} holds several statements. Give one SELECT.")
        table = self.describe_relation(name, relation)
        if isinstance(relation.this, exp.Var):
            # In a subquery DuckDB has already renamed any repeated column, so the user's own text is checked.
            require_distinct(name, self.run(relation.this.name, self._lazy).columns)
        return replace(table, dictionary_coded=self._reads_parquet(relation))

    def reads_frames(self) -> bool:
        """Whether the connection's settings let a query read a Python variable."""
        settings = ("python_enable_replacements", "enable_external_access")
        with self.errors():
            return all(self._value(f"current_setting('{setting}')") for setting in settings)

    def with_frame(self, frame: Any) -> Self:
        if not self.reads_frames():
            raise FairSQLError(
                "This connection reads no Python objects, as python_enable_replacements or enable_external_access "
                "is off. Pass the frame to con.register(name, frame), and give that name."
            )
        return type(self)(WithFrame(self.con, frame))

    def describe_relation(self, name: str, relation: Expr, *, dictionary_coded: bool = False) -> Table:
        """Like `describe_query`, for a relation that fairsql built, and which so needs no checks."""
        types = self.types(relation)
        columns = tuple(Column(column, _KINDS.get(type_.id, "other")) for column, type_ in types.items())
        return Table(name, relation, columns, {column: str(type_) for column, type_ in types.items()}, dictionary_coded)

    def types(self, relation: Expr) -> dict[str, Any]:
        """DuckDB's type for each column of the relation."""
        everything = self.lazy(s.extend(relation, {}))
        return dict(zip(everything.columns, everything.types, strict=True))

    def ask(self, sql: str) -> list[Any]:
        """Run a statement that sqlglot cannot build, and return its rows."""
        return self.run(sql, lambda sql: self.con.sql(sql).fetchall())

    def files_matching(self, pattern: str) -> list[str]:
        """The paths of the files that DuckDB finds for a path or a glob."""
        query = s.select({"file": s.column("file")}, table_function("glob", s.string(pattern)))
        return list(self.fetch(query)["file"].to_pylist())

    def _exists(self, table: str) -> bool:
        """Whether the name finds a table, a view or a registered DataFrame, and not just a Python variable."""
        parts = name_parts(table)
        # pragma_table_info looks only in the catalog. In older versions it cannot take a name with a quote in it, but
        # no variable has such a name.
        quoted = ".".join(f'"{part}"' for part in parts)
        has_quote = any('"' in part for part in parts)
        relation = named_table(table) if has_quote else table_function("pragma_table_info", s.string(quoted))
        try:
            self.lazy(s.extend(relation, {}))  # only binds, so a failure leaves a transaction usable
        except FairSQLError as error:
            if isinstance(error.__cause__, duckdb.CatalogException | duckdb.BinderException):
                return False
            raise
        return True

    def _hint(self, table: str) -> str:
        """The sentence to add to the error for a table that does not exist."""
        if looks_like_query(table):
            return AS_QUERY
        if os.path.exists(table):  # noqa: PTH110 (Path.exists raises on a name that is too long)
            return f" To read the file or folder of that name, write {'./' + table!r}."
        rows = self.fetch(tables_and_views_query()).to_pylist()
        known = [(row["database"], row["schema"], row["name"]) for row in rows]
        last = name_parts(table)[-1].lower()
        if elsewhere := sorted(".".join(parts) for parts in known if parts[-1].lower() == last):
            return f" Did you mean {elsewhere[0]!r}?"
        names = sorted({name if schema == "main" else f"{schema}.{name}" for _, schema, name in known})
        listed = f" There are {listing(names)}." if names else " This database has none."
        return suggestion(table, names) or f"{listed} For a DataFrame, pass the frame itself, or con.register it."

    def _reads_parquet(self, relation: Expr) -> bool:
        return self._plan_has_step("READ_PARQUET|PARQUET_SCAN", relation)

    def is_costly(self, relation: Expr) -> bool:
        return self._plan_has_step(_COSTLY_STEP, relation)

    def _plan_has_step(self, pattern: str, relation: Expr) -> bool:
        plans = self.ask(f"EXPLAIN (FORMAT JSON) {self.dialect.render(s.extend(relation, {}))}")
        # Only a step's own name has these quotes bare: in a column's name or a literal they would be escaped.
        return any(re.search(f'"name": "({pattern}) ?"', plan) for _, plan in plans)

    @contextmanager
    def temporary_table(self, query: Expr) -> Iterator[Expr | None]:
        with self.errors():
            # A failure would abort the caller's transaction, and a table that cannot spill to disk could fill memory.
            unsafe = self.in_transaction() or not self._value("current_setting('temp_directory')")
        if unsafe:
            yield None
            return
        name = f"_fs_kept_{uuid.uuid4().hex}"
        created = None
        table = named_table(f"temp.main.{name}")
        try:
            with suppress(FairSQLError):  # such as a full disk; a fault in the query is raised when it is next run
                self._execute(statements.create_temporary(named_table(name), query))
                created = table
            yield created
        finally:
            with suppress(FairSQLError):  # the connection is closed, and the table went with it
                self._execute(statements.drop("TABLE", table))

    def _execute(self, statement: Expr) -> None:
        self.run(
            self.dialect.render(statement), lambda sql: self.run_interruptibly(lambda: self.con.execute(sql).fetchall())
        )

    def in_transaction(self) -> bool:
        # DuckDB does not say, and a second BEGIN would abort the first. Outside one, each statement has a new id.
        # txid_current() would fail where the current database is of another kind, such as DuckLake.
        first = self._value("current_transaction_id()")
        second = self._value("current_transaction_id()")
        return bool(first == second)

    def _value(self, expression: str) -> Any:
        return self.con.execute(f"SELECT {expression}").fetchall()[0][0]

    @contextmanager
    def without_progress_bar(self) -> Iterator[None]:
        """Turn off DuckDB's progress bar, which it draws on stdout whenever Python looks interactive."""
        shown = self._value("current_setting('enable_progress_bar') AND NOT current_setting('lock_configuration')")
        # After an error in a transaction, the setting could not be put back.
        if not shown or self.in_transaction():
            yield
            return
        try:
            self.con.execute("SET enable_progress_bar = false")
            with self.errors():
                yield
        finally:
            self.con.execute("SET enable_progress_bar = true")

    def _fetch(self, sql: str) -> pa.Table:
        return self.run_interruptibly(lambda: self.con.sql(sql).to_arrow_table())

    def _lazy(self, sql: str) -> duckdb.DuckDBPyRelation:
        # After the caller's execute(...).fetchone(), DuckDB 2 refuses sql() until the next execute().
        self._value("1")
        return self.con.sql(sql)

    def run_interruptibly(self, statement: Callable[[], T]) -> T:
        """Run the statement in another thread while this one waits for Ctrl-C, which DuckDB 2 can overlook."""
        with self.errors(), self.without_progress_bar(), ThreadPoolExecutor(1) as pool:
            running = pool.submit(statement)
            try:
                while wait([running], _POLL_SECONDS).not_done:
                    pass
            finally:
                while not running.done():
                    self.con.interrupt()
                    wait([running], _POLL_SECONDS)
            return running.result()

    @contextmanager
    def errors(self) -> Iterator[None]:
        try:
            yield
        except duckdb.Error as error:
            raise _explained(error) from error
        except RuntimeError as error:
            # DuckDB answers Ctrl-C with a RuntimeError, and leaves its threads running.
            if not isinstance(error.__cause__ or error.__context__, KeyboardInterrupt):
                raise
            self.con.interrupt()
            raise KeyboardInterrupt from None


def open_database(path: str, *, read_only: bool) -> duckdb.DuckDBPyConnection:
    """Like `duckdb.connect`, with a locked file explained."""
    try:
        return duckdb.connect(path, read_only=read_only)
    except duckdb.Error as error:
        raise _explained(error) from error


def _explained(error: duckdb.Error) -> FairSQLError:
    message = str(error).partition("LINE ")[0].strip()
    advice = next((f"\n{advice}" for words, advice in _ADVICE.items() if words.lower() in message.lower()), "")
    return FairSQLError(f"DuckDB: {message}{advice}")
