"""Views and batches on PostgreSQL. Each is one transaction, and keeps the old output's grants and options."""

import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from psycopg import ServerCursor, errors
from psycopg.rows import tuple_row
from sqlglot import exp

from fairsql._engines import outputs, registry
from fairsql._engines.outputs import Destination
from fairsql._engines.postgres import catalog_query as queries
from fairsql._engines.postgres.reader import PostgresReader, Relation, temporary_name
from fairsql._engines.publisher import Publisher
from fairsql._engines.reader import server_table
from fairsql._model.errors import FairSQLError
from fairsql._sql import statements
from fairsql._sql import syntax as s
from fairsql._sql.syntax import Expr, Select
from fairsql._sql.tables import Table, named_table


class PostgresPublisher(Publisher):
    reader: PostgresReader
    streams = True

    def source_for_view(self, source: Table, view: str) -> Table:
        # PostgreSQL would make the view temporary too, with only a notice.
        if self.reader.is_temporary(source):
            raise FairSQLError(
                f"{source.name!r} is temporary, so a view of it would end with this connection. "
                "Copy it into an ordinary table, or use write_scores."
            )
        return source

    def create_view(self, name: str, source: Table, query: Select, comment: str, *, replace: bool) -> None:
        with self.reader.transaction():
            view, old = self._find_output(name, source)
            outputs.require_view_name(name, old.kind if old else None, replace)
            if old is None:
                self.execute(statements.create("VIEW", view, query))
            else:
                # Either way of replacing clears options such as security_barrier.
                options = self.reader.ask(queries.OPTIONS, kind="VIEW", oid=old.oid)
                if not self._try_replace_view(view, query):
                    self._recreate(name, old, query)
                for (option,) in options:
                    self.reader.run(option, self._execute)
            self.execute(statements.comment("VIEW", view, comment))

    @contextmanager
    def stage(self, into: Destination, source: Table, query: Select, hidden: Sequence[str]) -> Iterator[Table]:
        with self.reader.transaction():
            table, old = self._find_output(into.name, source)
            outputs.require_table_name(into, old.kind if old else None)
            staging = temporary_name()
            # An empty table shows the column types, so that a mismatch is refused before any row is scored.
            self.execute(statements.create("TABLE", named_table(staging), query.limit(0)))
            staged = self.reader.describe(staging)
            types = {name: type_ for name, type_ in staged.types.items() if name not in hidden}
            old_types = self._types(old) if old else {}
            if old and into.if_exists == "append":
                outputs.require_appendable(into, old_types, types)
            elif old and old_types != types:
                self._require_nothing_attached(into.name, old)
            # The rows go in by a second CREATE, since INSERT cannot use parallel workers.
            self.execute(statements.drop("TABLE", named_table(staging)))
            self.execute(statements.create("TABLE", named_table(staging), query))
            yield staged

            rows = statements.columns_of(staged.relation, list(types))
            if old is None:
                self.execute(statements.create("TABLE", table, rows))
            elif into.if_exists == "append" or old_types == types:
                if into.if_exists == "replace":
                    self.execute(statements.truncate(table))
                old_spellings = {name.lower(): name for name in old_types}
                columns = {name: name if name in old_types else old_spellings[name.lower()] for name in types}
                if into.replace_by:
                    self._delete_matching(old, staged, into, columns)
                self.execute(statements.insert(table, list(columns.values()), rows))
            else:
                self._recreate(into.name, old, rows)
            self._update_comment(into, appending=old is not None and into.if_exists == "append")
            self.execute(statements.drop("TABLE", named_table(staging)))

    def _delete_matching(self, old: Relation, staged: Table, into: Destination, columns: Mapping[str, str]) -> None:
        """`columns` maps the batch's column names to the table's."""
        # Without the lock, two batches for the same day would each miss the other's rows, and both would stay.
        self._run_generated(queries.LOCK_WRITERS, oid=old.oid)
        conditions = statements.matching_batch(staged.relation, {name: columns[name] for name in into.replace_by})
        ((comment,),) = self.reader.ask(queries.READ_COMMENT, oid=old.oid)
        self._delete_old(old.table, conditions, into.model_column and columns[into.model_column], comment)

    def _update_comment(self, into: Destination, *, appending: bool) -> None:
        oid = self.reader.existing_relation(into.name).oid
        for (comment,) in self.reader.ask(queries.COMMENT, oid=oid):
            if (new_comment := into.comment(comment, appending=appending)) != comment:
                self._run_generated(queries.SET_COMMENT, oid=oid, comment=new_comment)

    def _run_generated(self, query: str, **values: object) -> None:
        """Run a query that returns statements, and then run those."""
        for (statement,) in self.reader.ask(query, **values):
            self.reader.run(statement, self._execute)

    @contextmanager
    def streaming(self, table: Table) -> Iterator[Any]:
        # psycopg cannot read every type in binary, but PostgreSQL can write each as text.
        values = {column.name: s.column(column.name, "source") for column in table.columns}
        as_text = {c.name: s.cast(values[c.name], "TEXT") for c in table.columns if c.kind in ("text", "other")}
        sql = self.reader.dialect.render(s.select(values | as_text, table.relation))
        with (
            self.reader.transaction(commit=False),
            ServerCursor(self.reader.con, f"fairsql_{uuid.uuid4().hex}", row_factory=tuple_row) as cursor,
        ):
            yield self.reader.run(sql, lambda sql: cursor.execute(sql, binary=True))

    def view_comments(self) -> dict[str, str | None]:
        return dict(self.reader.ask(queries.VIEW_COMMENTS))

    def has_table(self, name: str) -> bool:
        return self.reader.find(named_table(name)) is not None

    @contextmanager
    def _lock_registry(self) -> Iterator[None]:
        with self.reader.transaction():
            self.reader.run(queries.LOCK_REGISTRY, self._execute)
            # Even IF NOT EXISTS needs the right to create tables.
            if not self.has_table(registry.TABLE):
                self.execute(registry.create_table())
            yield

    def _execute(self, sql: str) -> None:
        self.reader.send(sql)

    def _find_output(self, name: str, source: Table) -> tuple[exp.Table, Relation | None]:
        """Return the output's full name, and whatever has that name now. Refuses an output that the source reads."""
        table = server_table(name, "PostgreSQL")
        old = self.reader.find(table)
        if old and self.reader.reads(source, old):
            raise outputs.overwrites_source(name, source.name)
        return old.table if old else table, old

    def _types(self, relation: Relation) -> dict[str, str]:
        return {name: type_ for name, type_, *_ in self.reader.ask(queries.COLUMNS, oid=relation.oid)}

    def _try_replace_view(self, view: exp.Table, query: Select) -> bool:
        """Try CREATE OR REPLACE, which works only if the old columns stay as they are, and return whether it did."""
        try:
            with self.reader.transaction():
                self.execute(statements.create("VIEW", view, query, replace=True))
        except FairSQLError as error:
            if isinstance(error.__cause__, errors.InvalidTableDefinition):
                return False
            raise
        return True

    def _recreate(self, name: str, old: Relation, query: Expr) -> None:
        """Drop and create an output whose columns change. It keeps its grants, and must gain no others."""
        self._require_nothing_attached(name, old)
        grants = set(self.reader.ask(queries.GRANTS, oid=old.oid))
        self.execute(statements.drop(old.kind, old.table))
        self.execute(statements.create(old.kind, old.table, query))
        for (grant,) in grants:
            self.reader.run(grant, self._execute)
        new_grants = set(self.reader.ask(queries.GRANTS, oid=self.reader.existing_relation(name).oid))
        if gained := new_grants - grants:
            raise _cannot_recreate(name, f"default privileges would add {min(gained)[0]}")

    def _require_nothing_attached(self, name: str, old: Relation) -> None:
        if attached := sorted(what for (what,) in self.reader.ask(queries.ATTACHED, oid=old.oid) if what):
            raise _cannot_recreate(name, f"it would lose {', '.join(attached[:12])}")


def _cannot_recreate(name: str, reason: str) -> FairSQLError:
    return FairSQLError(
        f"The columns of {name!r} would change, so it must be dropped and created again, and {reason}. "
        "Pass the same keep=, prefix=, reasons= and other output options as before, "
        "choose another name, or drop it yourself."
    )
