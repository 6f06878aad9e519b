"""Describing tables and running queries on PostgreSQL."""

import re
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import psycopg
import pyarrow as pa
from psycopg.pq import TransactionStatus
from psycopg.rows import tuple_row
from sqlglot import exp

from fairsql._engines.postgres import catalog_query as queries
from fairsql._engines.reader import Reader, no_such_table, server_table
from fairsql._model.columns import Column, Kind
from fairsql._model.errors import FairSQLError
from fairsql._sql import statements
from fairsql._sql import syntax as s
from fairsql._sql.dialects import DIALECTS
from fairsql._sql.syntax import Expr
from fairsql._sql.tables import Table, named_table, require_distinct, table_from

_KINDS: dict[str, Kind] = {
    **dict.fromkeys(["int2", "int4", "int8"], "integer"),
    **dict.fromkeys(["float4", "float8", "numeric"], "number"),
    "uuid": "text",
    "bool": "boolean",
    "date": "date",
    "timestamp": "timestamp",
    "timestamptz": "instant",
}
_COSTLY_STEP = re.compile(r"\w+ Join|Nested Loop|Aggregate|WindowAgg|Sort|Foreign Scan")
_TEXT_CATEGORIES = ("S", "E")  # strings, such as char(n) and citext, and enums
# The errors which mean that this session cannot have a temporary table.
_NO_TEMPORARY_TABLE = (
    psycopg.errors.InsufficientPrivilege,
    psycopg.errors.ReadOnlySqlTransaction,  # a standby too
    psycopg.errors.DiskFull,
    psycopg.errors.RaiseException,  # an event trigger that forbids it
)
_ARROW_TYPES = {
    psycopg.postgres.types[name].oid: type_
    for type_, names in {
        pa.bool_(): ["bool"],
        pa.int64(): ["int2", "int4", "int8"],
        pa.float64(): ["float4", "float8"],
        pa.string(): ["text"],
    }.items()
    for name in names
}


@dataclass(frozen=True)
class Relation:
    """A table or a view that exists in the catalog."""

    oid: int
    table: exp.Table  # with its schema
    kind: statements.Kind
    temporary: bool


class PostgresReader(Reader):
    con: psycopg.Connection[Any]
    dialect = DIALECTS["postgres"]

    def describe(self, name: str) -> Table:
        relation = self.existing_relation(name)
        return _described_table(name, relation.table, self.ask(queries.COLUMNS, oid=relation.oid))

    def describe_query(self, name: str, relation: Expr) -> Table:
        def result_columns(sql: str) -> list[psycopg.Column]:
            with self.transaction(commit=False):
                return self.send(sql).description or []

        columns = self.run(self.dialect.render(s.select({}, relation, carry=[s.STAR], limit=0)), result_columns)
        require_distinct(name, [column.name for column in columns], ignoring_case=False)
        types = {oid: rest for oid, *rest in self.ask(queries.TYPES, oids=[column.type_code for column in columns])}
        return _described_table(name, relation, [(column.name, *types[column.type_code]) for column in columns])

    def reads(self, source: Table, other: Relation) -> bool:
        """Whether the source reads that table or view, however indirectly."""
        with self._as_relation(source) as relation:
            return bool(self.ask(queries.READS, reader=relation.oid, read=other.oid))

    def is_temporary(self, source: Table) -> bool:
        with self._as_relation(source) as relation:
            return (
                relation.temporary
                if source.origin == "name"
                else bool(self.ask(queries.READS_TEMPORARY, oid=relation.oid))
            )

    @contextmanager
    def _as_relation(self, source: Table) -> Iterator[Relation]:
        """Yield the source's entry in the catalog. A query is made a temporary view, so that its inputs are listed."""
        if source.origin == "name":
            yield self.existing_relation(source.name)
            return
        name = temporary_name()
        with self.transaction(commit=False):
            view = statements.create("VIEW", named_table(name), s.extend(source.relation, {}))
            self.run(self.dialect.render(view), self.send)
            yield self.existing_relation(name)

    @contextmanager
    def temporary_table(self, query: Expr) -> Iterator[Expr | None]:
        # The block is one transaction, so a pooler keeps it on one session, and the rollback drops the table.
        with self.transaction(commit=False):
            table = named_table(temporary_name())
            created = None
            try:
                with self.transaction():
                    self.run(self.dialect.render(statements.create("TABLE", table, query)), self.send)
                created = table
            except FairSQLError as error:
                if not isinstance(error.__cause__, _NO_TEMPORARY_TABLE):
                    raise
            yield created

    def is_costly(self, relation: Expr) -> bool:
        ((plans,),) = self.ask(f"EXPLAIN (FORMAT JSON) {self.dialect.render(s.extend(relation, {}))}")
        return any(_COSTLY_STEP.fullmatch(step) for step in _plan_steps(plans[0]["Plan"]))

    def find(self, table: Expr) -> Relation | None:
        for oid, schema, name, is_view, temporary in self.ask(queries.FIND, name=self.dialect.render(table)):
            return Relation(oid, table_from([schema, name]), "VIEW" if is_view else "TABLE", temporary)
        return None

    def existing_relation(self, name: str) -> Relation:
        """Like `find`, but a missing table is an error."""
        table = server_table(name, "PostgreSQL")
        if relation := self.find(table):
            return relation
        raise no_such_table(name, (known for (known,) in self.ask(queries.NAMES, qualified=bool(table.db))))

    def ask(self, sql: str, **values: object) -> list[Any]:
        """Run a catalog query with these parameters, and return its rows."""

        def rows(sql: str) -> list[Any]:
            with self.transaction(commit=False):
                return self.send(sql, values).fetchall()

        return self.run(sql, rows)

    @contextmanager
    def transaction(self, *, commit: bool = True) -> Iterator[None]:
        """Run the block in a transaction with fairsql's settings, or in a savepoint of the caller's transaction."""
        status = self.con.info.transaction_status
        if status == TransactionStatus.INERROR:
            raise FairSQLError("An earlier error has aborted this connection's transaction. Call con.rollback() first.")
        with self.errors(), self.con.transaction(force_rollback=not commit):
            if commit and status == TransactionStatus.IDLE:
                self.send(queries.READ_COMMITTED)
            # A local setting would outlive a savepoint that is not rolled back, so it is put back by hand.
            before = {name: self._setting(name) for name in queries.SETTINGS_CHANGED} if commit else {}
            self.send(queries.SETTINGS)
            yield
            for name, value in before.items():
                self.send(queries.SET_SETTING, {"name": name, "value": value})

    def _setting(self, name: str) -> str:
        ((value,),) = self.send(queries.GET_SETTING, {"name": name})
        return str(value.decode())

    def send(self, sql: str, values: Mapping[str, object] | None = None) -> psycopg.Cursor[Any]:
        # A plain cursor, whatever factories the caller has set. Binary results commit every bit of a float.
        cursor = psycopg.Cursor(self.con, row_factory=tuple_row)
        return cursor.execute(sql, values or None, prepare=False, binary=True)

    def _fetch(self, sql: str) -> pa.Table:
        with self.transaction(commit=False):
            cursor = self.send(sql)
            rows = cursor.fetchall()
            arrays = {
                column.name: pa.array([row[i] for row in rows], _ARROW_TYPES.get(column.type_code))
                for i, column in enumerate(cursor.description or [])
            }
            return pa.table(arrays)

    def _lazy(self, sql: str) -> psycopg.Cursor[Any] | psycopg.ServerCursor[Any]:
        idle = self.con.info.transaction_status == TransactionStatus.IDLE
        with self.transaction():
            if idle and self._is_pooled():
                # The next fetch could reach another session, which lacks the cursor. So the client takes all rows now.
                return self.con.cursor().execute(sql, prepare=False)
            # Outside the caller's transaction the server holds the result, so that no transaction is left open.
            return self.con.cursor(f"fairsql_{uuid.uuid4().hex}", withhold=idle).execute(sql)

    def _is_pooled(self) -> bool:
        """Whether a pooler such as PgBouncer is in between. It greets a client with a process id of its own making."""
        ((server_pid,),) = self.send(queries.BACKEND_PID)
        return bool(server_pid != self.con.info.backend_pid)

    @contextmanager
    def errors(self) -> Iterator[None]:
        # psycopg itself cancels the running query on Ctrl-C.
        try:
            yield
        except psycopg.Error as error:
            parts = [error.diag.message_primary or str(error), error.diag.message_detail]
            if self.con.closed:
                parts.append("The connection is lost. Connect again and repeat the call")
            elif isinstance(error, psycopg.errors.QueryCanceled):
                parts.append("If that was a time limit, raise statement_timeout and repeat the call")
            sentences = [" ".join(part.split()).rstrip(".") for part in parts if part]
            raise FairSQLError(f"PostgreSQL: {'. '.join(sentences)}.") from error


def temporary_name() -> str:
    """A new name in the session's temporary schema."""
    return f"pg_temp.fairsql_{uuid.uuid4().hex}"


def _plan_steps(plan: Mapping[str, Any]) -> list[str]:
    return [plan["Node Type"], *(step for below in plan.get("Plans", ()) for step in _plan_steps(below))]


def _described_table(name: str, relation: Expr, described: list[Any]) -> Table:
    """Build a `Table` from rows of a column's name, full type, base type and type category."""
    columns = tuple(
        Column(column, "text" if category in _TEXT_CATEGORIES else _KINDS.get(base, "other"))
        for column, _, base, category in described
    )
    return Table(name, relation, columns, {column: spelled for column, spelled, *_ in described})
