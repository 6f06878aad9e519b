"""Views and batches on Trino. Most connectors have no transactions, so none is relied on."""

import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from sqlglot import exp
from trino.transaction import IsolationLevel

from fairsql._engines import outputs
from fairsql._engines.swapping import Relation, SwappingPublisher
from fairsql._engines.trino import lineage
from fairsql._engines.trino.reader import TrinoReader
from fairsql._model.errors import FairSQLError
from fairsql._sql import statements
from fairsql._sql import syntax as s
from fairsql._sql.syntax import Expr, Select
from fairsql._sql.tables import Table, named_table, table_from

# Iceberg has no type for these, and Trino does not widen them by itself.
_ICEBERG_TYPES = {"tinyint": "INT", "smallint": "INT", "char": "TEXT"}


class TrinoPublisher(SwappingPublisher):
    reader: TrinoReader
    engine = "Trino"
    streams = True

    def source_for_view(self, source: Table, view: str) -> Table:
        return source  # nothing on Trino is temporary

    def create_view(self, name: str, source: Table, query: Select, comment: str, *, replace: bool) -> None:
        view, old = self._find_output(name, source)
        outputs.require_view_name(name, old.kind if old else None, replace)
        self.execute(statements.create_commented_view(view, query, comment, replace=replace))

    @contextmanager
    def streaming(self, table: Table) -> Iterator[Any]:
        # Closing the cursor cancels a query that has not been read to its end.
        with self.reader.errors(), closing(self.reader.con.cursor(legacy_primitive_types=False)) as cursor:
            yield self.reader.run(self.reader.dialect.render(table.relation), cursor.execute)

    def view_comments(self) -> dict[str, str | None]:
        catalog, current_schema = self.reader.current_schema()
        listing = statements.columns_of(
            table_from([catalog, "information_schema", "views"]), ["table_schema", "table_name"]
        )
        comments = {}
        for view in self.reader.fetch(listing).to_pylist():
            schema = view["table_schema"]
            name = view["table_name"]
            comments[name if schema == current_schema else f"{schema}.{name}"] = self._comment([catalog, schema, name])
        return comments

    def has_table(self, name: str) -> bool:
        return self.reader.exists(self.reader.full_name(named_table(name)))

    def _execute(self, sql: str) -> None:
        self._require_no_transaction()
        self.reader.send(sql)

    def _require_no_transaction(self) -> None:
        con = self.reader.con
        if con.transaction is not None or con.isolation_level != IsolationLevel.AUTOCOMMIT:
            raise FairSQLError(
                "On Trino, fairsql writes only outside a transaction. Use a connection without isolation_level=."
            )

    def _find_output(self, name: str, source: Table) -> tuple[exp.Table, Relation | None]:
        self._require_no_transaction()
        table = table_from(self.reader.full_name(self.reader.table_named(name)))
        old = self._find(table)
        if old and lineage.reads(self.reader, source, old):
            raise outputs.overwrites_source(name, source.name)
        return table, old

    def _find(self, table: exp.Table) -> Relation | None:
        parts = self.reader.full_name(table)
        table_type = self.reader.table_type(parts)
        if table_type is None:
            return None
        # The information schema lists a materialized view as a table.
        if table_type == "VIEW" or self.reader.materialized_view_definition(parts):
            return Relation(parts, "VIEW", comment=None)
        return Relation(parts, "TABLE", self._comment(parts))

    def _comment(self, parts: list[str]) -> str | None:
        catalog, schema, name = parts
        metadata = ["system", "metadata", "table_comments"]
        comments = self.reader.look_up("comment", metadata, catalog_name=catalog, schema_name=schema, table_name=name)
        return comments[0] if comments else None

    def _types(self, name: str, relation: Expr) -> dict[str, str]:
        # A literal's type is as long as its text, and connectors round the precision of times up.
        types = self.reader.describe_query(name, relation).types
        return {column: re.sub(r"^(varchar|timestamp|time)\(\d+\)", r"\1", type_) for column, type_ in types.items()}

    def _storable(self, name: str, query: Select, table: exp.Table) -> Select:
        # Text of any length lets a later batch with a longer label or reason be appended.
        casts = {"varchar": "TEXT", "unknown": "TEXT"}
        catalogs = ["system", "metadata", "catalogs"]
        if self.reader.look_up("connector_name", catalogs, catalog_name=table.catalog) == ["iceberg"]:
            casts |= _ICEBERG_TYPES
        columns = {}
        for column, type_ in self.reader.describe_query(name, query).types.items():
            stored_type = casts.get(self.reader.base_type(type_))
            columns[column] = s.cast(s.column(column), stored_type) if stored_type else s.column(column)
        return s.select(columns, query)

    def _set_comment(self, table: exp.Table, comment: str) -> None:
        self.execute(statements.comment("TABLE", table, comment))

    def _rename(self, table: exp.Table, to: exp.Table) -> None:
        render = self.reader.dialect.render
        self.reader.run(f"ALTER TABLE {render(table)} RENAME TO {render(to)}", self._execute)
