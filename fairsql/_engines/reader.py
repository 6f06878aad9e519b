"""The interface through which fitting, auditing and checking read from an engine."""

import logging
import re
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext
from typing import Any, Self, TypeVar

import pyarrow as pa
from sqlglot import exp

from fairsql._model.columns import Kind
from fairsql._model.errors import FairSQLError, listing, suggestion
from fairsql._sql.dialects import Dialect
from fairsql._sql.syntax import Expr
from fairsql._sql.tables import Table, is_file, named_table

log = logging.getLogger("fairsql")
T = TypeVar("T")
AS_QUERY = " To read a query, pass fairsql.Query(text), or on the command line add --query."
ARROW_TYPES: dict[Kind, pa.DataType] = {
    "text": pa.string(),
    "boolean": pa.bool_(),
    "integer": pa.int64(),
    "number": pa.float64(),
    "date": pa.date32(),
    "timestamp": pa.timestamp("us"),
    "instant": pa.timestamp("us", "UTC"),
}


def class_names(value: object) -> list[str]:
    """The names of the value's class and its bases, as `package.Class`, with `_duckdb` spelled `duckdb`."""
    return [f"{cls.__module__.partition('.')[0].lstrip('_')}.{cls.__name__}" for cls in type(value).__mro__]


class Reader(ABC):
    """Describes tables and runs queries on the caller's connection, which it leaves as it found it."""

    dialect: Dialect
    needs_trial = False  # whether the tests have never run this engine through this client

    def __init__(self, con: Any) -> None:
        self.con = con
        self.on_fetch: Callable[[Expr], None] | None = None  # is told of each aggregate query

    @abstractmethod
    def describe(self, name: str) -> Table:
        """Describe the columns of the table or view of that name."""

    def describe_query(self, name: str, relation: Expr) -> Table:
        """Describe the columns of anything that can follow FROM. `name` is what messages call it."""
        raise FairSQLError(f"On {self.dialect.name}, fairsql reads only tables and views. Make a view of the query.")

    def with_frame(self, frame: Any) -> Self:
        """Return a reader whose statements can read the data frame as the table `FRAME`, without registering it."""
        raise NotImplementedError

    def temporary_table(self, query: Expr) -> AbstractContextManager[Expr | None]:
        """Store the query's rows in a temporary table until the block ends. Yields None if none can be made."""
        return nullcontext()

    def is_costly(self, relation: Expr) -> bool:
        """Whether reading the relation takes more than a scan, as a join does, so that a temporary copy would pay."""
        return False

    @abstractmethod
    def errors(self) -> AbstractContextManager[None]:
        """Turn the driver's errors into `FairSQLError`, and stop the running query on Ctrl-C."""

    @abstractmethod
    def _fetch(self, sql: str) -> pa.Table: ...

    @abstractmethod
    def _lazy(self, sql: str) -> Any: ...

    def fetch(self, query: Expr) -> pa.Table:
        """Run an aggregate query, and return its whole result."""
        if self.on_fetch:
            self.on_fetch(query)
        return self.run(self.dialect.render(query), self._fetch)

    def lazy(self, query: Expr) -> Any:
        """Return the query as the engine's own lazy result: a relation, a DataFrame or a cursor."""
        return self.run(self.dialect.render(query), self._lazy)

    def run(self, sql: str, action: Callable[[str], T]) -> T:
        """Call `action` with the SQL. Every statement comes through here, to be logged and have errors translated."""
        started = time.perf_counter()
        try:
            with self.errors():
                return action(sql)
        finally:
            log.debug("%.3f s: %s", time.perf_counter() - started, sql)


def looks_like_query(name: str) -> bool:
    return bool(re.match(r"\s*(select|from|with)\s", name, re.IGNORECASE))


def server_table(name: str, engine: str) -> exp.Table:
    """Parse a table's name for a server. Refuses a path, since a server cannot read the client's files."""
    if is_file(name):
        raise FairSQLError(
            f"{name!r} looks like a file, and on {engine} fairsql takes the name of a table or view. Use a DuckDB "
            "connection for files, or put double quotes around a table's name."
        )
    return named_table(name)


def no_such_table(name: str, known: Iterable[str]) -> FairSQLError:
    """The error for a missing table, with a hint drawn from the names that do exist."""
    known = sorted(known)
    hint = suggestion(name, known) or (f" There are {listing(known)}." if known else "")
    return FairSQLError(f"There is no table or view {name!r}.{AS_QUERY if looks_like_query(name) else hint}")
