"""Views on the warehouses. Batches and the registry are refused there."""

import re
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import NoReturn

import pyarrow as pa
import sqlglot
from sqlglot import exp
from sqlglot.optimizer.normalize_identifiers import normalize_identifiers

from fairsql._engines import outputs
from fairsql._engines.cursor_reader import qualified
from fairsql._engines.outputs import Destination
from fairsql._engines.publisher import Publisher
from fairsql._engines.warehouses.reader import WarehouseReader
from fairsql._model.errors import FairSQLError
from fairsql._sql import syntax as s
from fairsql._sql.syntax import Select
from fairsql._sql.tables import Table, table_from


class ViewPublisher(Publisher):
    reader: WarehouseReader

    def source_for_view(self, source: Table, view: str) -> Table:
        if source.origin != "name":
            return source
        table = self.reader.table_named(source.name)
        if self.reader.is_temporary([part.name for part in table.parts]):
            raise FairSQLError(
                f"{source.name!r} is temporary, so a view of it would fail in every other session. "
                "Store it as a table, or use predict."
            )
        # In a view, some engines look for a bare name in the view's own schema, and BigQuery refuses one.
        return replace(source, relation=table_from(self.reader.full_name(table)))

    def create_view(self, name: str, source: Table, query: Select, comment: str, *, replace: bool) -> None:
        reader = self.reader
        view = reader.full_name(reader.table_named(name))
        old = reader.find(view)
        if old and self._reads(reader.dialect.render(s.extend(source.relation, {})), view):
            raise outputs.overwrites_source(name, source.name)
        outputs.require_view_name(name, old.kind if old else None, replace)

        sql = reader.dialect.render(query)
        limit = reader.dialect.max_view_bytes
        if limit and len(sql.encode()) > limit:
            raise FairSQLError(
                f"The view's query takes {len(sql.encode()):,} bytes, and {reader.engine} allows {limit:,}. "
                "Ask for fewer reasons, or run CREATE TABLE AS with the query that Model.sql gives."
            )
        for statement in reader.view_statements(reader.quoted(view), sql, comment, replacing=old is not None):
            reader.run(statement, self._execute)

    def _reads(self, source_sql: str, output: list[str]) -> bool:
        """Whether the query names the output, itself or through the views whose definitions this user may see."""
        pending = [(source_sql, self.reader.current_schema())]
        followed = set()
        while pending:
            sql, schema = pending.pop()
            try:
                names = self._table_names(sql)
            except sqlglot.errors.SqlglotError:
                if re.search(rf"(?<!\w){re.escape(output[-1])}(?!\w)", sql, re.IGNORECASE):
                    return True
                continue
            for parts in (qualified(name, schema) for name in names if len(name) <= len(output)):
                if [part.lower() for part in parts] == [part.lower() for part in output]:
                    return True
                if all(parts) and tuple(parts) not in followed:
                    followed.add(tuple(parts))
                    entry = self.reader.find(parts)
                    if entry and entry.definition:
                        pending.append((entry.definition, parts[:-1]))
        return False

    def _table_names(self, sql: str) -> list[list[str]]:
        dialect = self.reader.dialect
        statement = sqlglot.parse_one(sql, dialect.name)
        if type(dialect).stored_case:
            statement = normalize_identifiers(statement, dialect.name)
        return [[part.name for part in table.parts] for table in statement.find_all(exp.Table) if table.name]

    def _execute(self, sql: str) -> None:
        self.reader.send(sql)

    def stage(
        self, into: Destination, source: Table, query: Select, hidden: Sequence[str]
    ) -> AbstractContextManager[Table]:
        raise FairSQLError(
            f"On {self.reader.engine}, fairsql writes no batches of scores. Use create_view, or run CREATE TABLE AS "
            f"or INSERT with the query from Model.sql(table, dialect={self.reader.dialect.name!r}). "
            "To apply the gates first, call Model.audit or Model.check on the table."
        )

    def holding(self, rows: pa.Table, into: Destination) -> AbstractContextManager[Select]:
        raise FairSQLError(
            f"On {self.reader.engine}, fairsql writes no tables. Load the result's `table` with your own tools."
        )

    def has_table(self, name: str) -> bool:
        self._refuse_registry()

    def view_comments(self) -> dict[str, str | None]:
        self._refuse_registry()

    def _lock_registry(self) -> AbstractContextManager[None]:
        self._refuse_registry()

    def _refuse_registry(self) -> NoReturn:
        raise FairSQLError(
            f"On {self.reader.engine}, fairsql keeps no registry. Keep models with Model.save, or in a Registry on "
            "DuckDB or PostgreSQL, and publish them here with create_view or the query from Model.sql."
        )
