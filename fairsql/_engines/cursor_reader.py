"""The reader for engines whose client has a DB-API cursor. A subclass gives its engine's types and errors."""

import re
from abc import abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from typing import Any, ClassVar

import pyarrow as pa
from sqlglot import exp

from fairsql._engines.reader import ARROW_TYPES, Reader, no_such_table, server_table
from fairsql._model.columns import Column, Kind
from fairsql._model.errors import FairSQLError
from fairsql._sql import syntax as s
from fairsql._sql.syntax import Expr
from fairsql._sql.tables import Table, require_distinct, table_from

ColumnTypes = list[tuple[str, str]]  # each column's name and the name of its type

# A column of any other kind, such as a decimal, gets the Arrow type that its values suggest.
_KINDS_OF_ONE_TYPE = ("integer", "text", "boolean", "date")
_LONGEST_MESSAGE = 1000


class CursorReader(Reader):
    engine: ClassVar[str]  # its name in messages
    levels: ClassVar[tuple[str, ...]]  # the engine's words for the parts of a full name that come before the table's
    kinds: ClassVar[Mapping[str, Kind]]  # by the name of a type, as `base_type` gives it
    client_errors: tuple[type[Exception], ...]

    @abstractmethod
    def current_schema(self) -> list[str]:
        """Return where a bare name is looked up, with one part for each of `levels`. One that is not set is empty."""

    @abstractmethod
    def table_names(self, schema: list[str]) -> list[str]:
        """Return the names of the tables and views in a schema, which is given in full."""

    @abstractmethod
    def exists(self, parts: list[str]) -> bool:
        """Return whether a table or a view has this full name."""

    def open_cursor(self) -> Any:
        return self.con.cursor()

    def cancel(self, cursor: Any) -> None:
        """Stop the statement that the cursor is running."""
        cursor.cancel()

    def type_name(self, column: Any) -> str:
        """Return the name of the type in an entry of a cursor's `description`."""
        return str(column[1])

    def base_type(self, type_: str) -> str:
        """Return a type's name without its length or precision, such as `timestamp with time zone`."""
        return re.sub(r"\([\d, ]+\)", "", type_)

    def error_text(self, error: Exception) -> str:
        return str(error)

    def table_named(self, name: str) -> exp.Table:
        """Return the table that the user's name stands for, qualified only as far as the name is."""
        table = server_table(name, self.engine)
        self.dialect.render(table)  # refuses a name that the engine cannot hold
        if len(table.parts) > len(self.levels) + 1:
            raise FairSQLError(f"{name!r} has too many parts for {self.engine}. Write {'.'.join(self.levels)}.name.")
        return table

    def full_name(self, table: exp.Table) -> list[str]:
        """Return every part of the table's name, with those that it lacks taken from the session."""
        given = [part.name for part in table.parts]
        parts = given if len(given) > len(self.levels) else qualified(given, self.current_schema())
        if not all(parts):
            raise FairSQLError(
                f"This connection has no {' or no '.join(self.levels)} in which to look for {'.'.join(given)!r}. "
                f"Write {'.'.join(self.levels)}.name, or give a default when you connect."
            )
        return parts

    def describe(self, name: str) -> Table:
        table = self.table_named(name)
        try:
            return self.describe_relation(name, self._relation_for(table))
        except FairSQLError:
            parts = self.full_name(table)
            if self.exists(parts):
                raise
        qualifiers = [part.name for part in table.parts[:-1]]
        raise no_such_table(name, (".".join([*qualifiers, neighbour]) for neighbour in self.table_names(parts[:-1])))

    def _relation_for(self, table: exp.Table) -> exp.Table:
        """Return the name by which queries read the table."""
        return table

    def describe_query(self, name: str, relation: Expr) -> Table:
        table = self.describe_relation(name, relation)
        require_distinct(name, [column.name for column in table.columns])
        return table

    def describe_relation(self, name: str, relation: Expr) -> Table:
        """Like `describe_query`, but repeated column names are allowed."""
        no_rows = s.select({}, relation, carry=[s.STAR], limit=0)
        types = self.column_types(self.dialect.render(no_rows))
        columns = tuple(Column(column, self.kind_of(type_)) for column, type_ in types)
        return Table(name, relation, columns, dict(types))

    def column_types(self, sql: str) -> ColumnTypes:
        """Return the columns of a query that has no rows."""
        _, types = self.run(sql, self.send)
        return types

    def kind_of(self, type_: str) -> Kind:
        return self.kinds.get(self.base_type(type_), "other")

    def look_up(self, column: str, metadata_table: list[str], **where: str) -> list[str]:
        """Return one column of a metadata table, in the rows whose other columns have the given values."""
        conditions = [s.eq(s.column(key), self.dialect.text(value)) for key, value in where.items()]
        query = s.select({column: s.column(column)}, table_from(metadata_table), where=s.all_of(*conditions))
        return list(self.fetch(query)[column].to_pylist())

    def ask(self, sql: str) -> list[Any]:
        """Run a statement that sqlglot cannot build, and return its rows."""
        rows, _ = self.run(sql, self.send)
        return rows

    def send(self, sql: str) -> tuple[list[Any], ColumnTypes]:
        """Run a statement to its end, and return its rows and its columns."""
        with self.executing(sql) as cursor:
            rows = cursor.fetchall()
            return rows, [(column[0], self.type_name(column)) for column in cursor.description or []]

    @contextmanager
    def executing(self, sql: str) -> Iterator[Any]:
        """Yield a cursor that has run the statement, and close it afterwards."""
        with closing(self.open_cursor()) as cursor, self._cancelled_on_interrupt(cursor):
            cursor.execute(sql)  # with no parameters, so that the client leaves `%` alone
            yield cursor

    def _fetch(self, sql: str) -> pa.Table:
        rows, types = self.send(sql)
        return pa.table(
            {name: _as_arrow([row[i] for row in rows], self.kind_of(type_)) for i, (name, type_) in enumerate(types)}
        )

    def _lazy(self, sql: str) -> Any:
        cursor = self.con.cursor()
        with self._cancelled_on_interrupt(cursor):
            cursor.execute(sql)
        return cursor

    @contextmanager
    def _cancelled_on_interrupt(self, cursor: Any) -> Iterator[None]:
        try:
            yield
        except KeyboardInterrupt:
            with suppress(*self.client_errors):
                self.cancel(cursor)
            raise

    @contextmanager
    def errors(self) -> Iterator[None]:
        try:
            yield
        except self.client_errors as error:
            message = " ".join(self.error_text(error).split())
            raise FairSQLError(f"{self.engine}: {message[:_LONGEST_MESSAGE]}") from error


def qualified(parts: list[str], schema: list[str]) -> list[str]:
    """Complete a table's name from the parts of a schema's full name."""
    return [*schema[: len(schema) + 1 - len(parts)], *parts]


def _as_arrow(values: list[Any], kind: Kind) -> pa.Array:
    if kind == "number" and all(value is None for value in values):
        return pa.array(values, pa.float64())
    try:
        return pa.array(values, ARROW_TYPES[kind] if kind in _KINDS_OF_ONE_TYPE else None)
    except OverflowError:  # Snowflake's integers have 38 digits
        return pa.array(values, pa.decimal128(38, 0))
