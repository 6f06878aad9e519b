"""Whether a source on Trino reads a table or a view, however indirectly.

Trino's plan lists the tables that a query scans, but that is not enough. It has no views left in it, it reads a fresh
materialized view from that view's storage, and it omits a table that a filter rules out. So the names in the query
are followed too, through the definitions of views.
"""

import json
import re

import sqlglot
from sqlglot import exp
from sqlglot.optimizer.scope import traverse_scope

from fairsql._engines.cursor_reader import qualified
from fairsql._engines.swapping import Relation
from fairsql._engines.trino.reader import MATERIALIZED_VIEWS, TrinoReader
from fairsql._model.errors import FairSQLError
from fairsql._sql import syntax as s
from fairsql._sql.tables import Table


def reads(reader: TrinoReader, source: Table, output: Relation) -> bool:
    sql = reader.dialect.render(s.extend(source.relation, {}))
    search = _NameSearch(reader, output)
    for catalog, schema, name in _scanned_tables(reader, sql):
        if [catalog, schema, name] == output.parts:
            return True
        owners = reader.look_up(
            "name", MATERIALIZED_VIEWS, catalog_name=catalog, schema_name=schema, storage_table=name
        )
        if any(search.finds_in_view([catalog, schema, owner], materialized=True) for owner in owners):
            return True
    return search.finds(sql, view=None, materialized=False)


def _scanned_tables(reader: TrinoReader, sql: str) -> list[list[str]]:
    ((plan,),) = reader.ask(f"EXPLAIN (TYPE IO, FORMAT JSON) {sql}")
    tables = [scan["table"] for scan in json.loads(plan)["inputTableColumnInfos"]]
    return [[table["catalog"], table["schemaTable"]["schema"], table["schemaTable"]["table"]] for table in tables]


class _NameSearch:
    """Looks for the output's name in a query, and in the definitions of the views that the query names."""

    def __init__(self, reader: TrinoReader, output: Relation) -> None:
        self._reader = reader
        self._output = output
        self._current_schema = reader.current_schema()
        self._followed: set[tuple[tuple[str, ...], bool]] = set()

    def finds(self, sql: str, view: list[str] | None, materialized: bool) -> bool:
        """Search the source's SQL, or the definition of `view`. `materialized` is true below a materialized view."""
        # Trino does not tell in which schema a view's bare names are looked up, so each likely one is tried.
        # Such a guess counts as a match only where the plan could not have shown the output.
        schemas = [self._current_schema]
        if view:
            schemas.append(view[:2])
        if materialized:
            schemas.append(self._output.parts[:2])
        guesses_count = materialized or self._output.kind == "VIEW"
        try:
            names = _table_names(sql)
        except sqlglot.errors.SqlglotError:
            mention = re.search(rf"(?<!\w){re.escape(self._output.parts[-1])}(?!\w)", sql, re.IGNORECASE)
            return guesses_count and bool(mention)
        for name in names:
            is_certain = view is None or len(name) == 3
            for schema in schemas:
                parts = qualified(name, schema)
                if parts == self._output.parts and (is_certain or guesses_count):
                    return True
                if all(parts) and self.finds_in_view(parts, materialized):
                    return True
        return False

    def finds_in_view(self, parts: list[str], materialized: bool) -> bool:
        """Search the definition of the view with this full name, if there is one."""
        visit = (tuple(parts), materialized)
        if visit in self._followed:
            return False
        self._followed.add(visit)
        if definition := self._reader.materialized_view_definition(parts):
            return self.finds(definition, parts, materialized=True)
        catalog, schema, name = parts
        views = [catalog, "information_schema", "views"]
        try:
            definitions = self._reader.look_up("view_definition", views, table_schema=schema, table_name=name)
        except FairSQLError as error:
            if "CATALOG_NOT_FOUND" not in str(error):
                raise
            return False
        return any(self.finds(definition, parts, materialized) for definition in definitions if definition)


def _table_names(sql: str) -> list[list[str]]:
    """The parts of each table's name in the query, in lower case, without the names that a WITH clause defines."""
    query = sqlglot.parse_one(sql.lower(), "trino")
    common_tables = {
        id(table)
        for scope in traverse_scope(query)
        for table in scope.tables
        if not table.db and table.name in scope.cte_sources
    }
    tables = [table for table in query.find_all(exp.Table) if table.name and id(table) not in common_tables]
    return [[part.name for part in table.parts] for table in tables]
