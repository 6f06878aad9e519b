"""Resolving a name on DuckDB without running a statement on it, since an error aborts the caller's transaction.

DuckDB has no function that resolves a name, so its rules are repeated here.
"""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from sqlglot import exp

from fairsql._engines.reader import Reader
from fairsql._model.errors import FairSQLError, listing
from fairsql._sql import syntax as s
from fairsql._sql.statements import Kind
from fairsql._sql.syntax import Expr, Select
from fairsql._sql.tables import name_parts, table_function

TEMPORARY = "temp"
READ_ONLY = "Open it without read_only=True, or write to a Parquet file."
# Other attached databases, such as SQLite's and PostgreSQL's, refuse COMMENT ON.
_STORAGE_WITH_COMMENTS = ("duckdb", "ducklake", "motherduck")

Schema = tuple[str, str]  # a database, and a schema in it


@dataclass(frozen=True)
class CatalogEntry:
    """A table, a view or a macro. With no `kind`, it is a name that nothing has yet."""

    database: str
    schema: str
    name: str
    kind: Kind | None = None
    definition: str = field(default="", compare=False)

    @property
    def parts(self) -> list[str]:
        return [self.database, self.schema, self.name]


class Catalog:
    """A snapshot of the databases, schemas, tables and views that the connection can see."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._databases = {row["database_name"]: row for row in self._rows(_databases_query())}
        schemas = sorted(self._rows(_schemas_query()), key=lambda row: row["rank"])
        self._schemas = [(row["database"], row["schema"]) for row in schemas]
        self._search_path = [(row["database"], row["schema"]) for row in schemas if row["searched"]]
        self._relations = [CatalogEntry(**row) for row in self._rows(tables_and_views_query())]

    def _rows(self, query: Expr) -> list[dict[str, Any]]:
        return list(self._reader.fetch(query).to_pylist())

    @cached_property
    def macros(self) -> list[CatalogEntry]:
        return [CatalogEntry(**row) for row in self._rows(_macros_query())]

    def outlives_session(self, database: str) -> bool:
        return bool(self._databases[database]["path"])

    def is_native(self, database: str) -> bool:
        """Whether the database is in DuckDB's own storage, and not attached through an extension such as DuckLake."""
        return bool(self._databases[database]["type"] == "duckdb")

    def has_comments(self, database: str) -> bool:
        return self._databases[database]["type"] in _STORAGE_WITH_COMMENTS

    def comment_of(self, table: CatalogEntry) -> str | None:
        names = [self._reader.dialect.as_text(s.column(f"{part}_name")) for part in ("database", "schema", "table")]
        is_table = s.all_of(*(s.eq(name, s.string(part)) for name, part in zip(names, table.parts, strict=True)))
        rows = self._rows(_from("duckdb_tables", {"comment": s.column("comment")}, is_table))
        return rows[0]["comment"] if rows else None

    def find(self, parts: list[str], within: CatalogEntry | None = None) -> CatalogEntry | None:
        """The table or view that a name means in this session, or in the query of the view `within`."""
        path = self._search_path
        if within:
            temporary, *others = path
            path = [temporary, (within.database, within.schema), *others]
        for schema in self._candidate_schemas(parts[:-1], path):
            if entry := self._find_in(schema, parts[-1]):
                return entry
        return None

    def destination(self, name: str) -> CatalogEntry:
        """The entry that CREATE would make or replace under this name. Refuses a place that cannot be written."""
        *qualifiers, last = name_parts(name)
        schemas = self._candidate_schemas(qualifiers, self._search_path[1:])
        if not schemas:
            known = dict.fromkeys(schema for database, schema in self._schemas if database not in ("system", TEMPORARY))
            raise FairSQLError(
                f"There is no schema {'.'.join(qualifiers)!r} to hold {name!r}. Create it, or use {listing(known)}."
            )
        database, schema = schemas[0]
        if database in ("system", TEMPORARY):
            raise FairSQLError(f"{name!r} would be temporary. Name a place in a database.")
        if self._databases[database]["readonly"]:
            raise FairSQLError(f"Cannot write {name!r}: the database {database!r} is read-only. {READ_ONLY}")
        hiding = self.find([*qualifiers, last])
        if hiding and hiding.database == TEMPORARY:
            raise FairSQLError(
                f"A temporary table or DataFrame named {hiding.name!r} would hide the output from this session. "
                "Drop it, or choose another name."
            )
        return self._find_in(schemas[0], last) or CatalogEntry(database, schema, last)

    def shortest_name(self, wanted: CatalogEntry, within: CatalogEntry) -> list[str]:
        """The shortest name for `wanted` in the query of the view `within`.

        It omits the database where it can, since that name changes when the database's file is renamed.
        """
        schema_is_ambiguous = any(_same_name(wanted.schema, database) for database in self._databases)
        if (wanted.database, wanted.schema) == (within.database, within.schema):
            short = [wanted.name]
        elif wanted.database == within.database and not schema_is_ambiguous:
            short = [wanted.schema, wanted.name]
        else:
            return wanted.parts
        return short if self.find(short, within) == wanted else wanted.parts

    def _candidate_schemas(self, qualifiers: list[str], path: list[Schema]) -> list[Schema]:
        """The schemas that the leading parts of a name may mean, in DuckDB's order."""
        if not qualifiers:
            return path
        if len(qualifiers) > 1:
            wanted = [(qualifiers[0], qualifiers[1])]
        else:
            (first,) = qualifiers  # a schema in a database on the path, or else a database
            in_database = [(database, schema) for database, schema in path if _same_name(first, database)]
            wanted = [*((database, first) for database, _ in path), *in_database, (first, "main")]
        return [
            (database, schema)
            for wanted_database, wanted_schema in wanted
            for database, schema in self._schemas
            if _same_name(database, wanted_database) and _same_name(schema, wanted_schema)
        ]

    def _find_in(self, schema: Schema, name: str) -> CatalogEntry | None:
        for entry in self._relations:
            if (entry.database, entry.schema) == schema and _same_name(entry.name, name):
                return entry
        return None


def _same_name(first: str, second: str) -> bool:
    # DuckDB ignores the case of ASCII letters only, as bytes.lower does.
    return first.encode().lower() == second.encode().lower()


def _databases_query() -> Select:
    return _from("duckdb_databases", {name: s.column(name) for name in ("database_name", "path", "type", "readonly")})


def _schemas_query() -> Select:
    """Every schema, with whether it is `searched` for a bare name, and its `rank` in that search."""
    database = s.column("database_name")
    schema = s.column("schema_name")
    current = s.all_of(s.eq(database, s.call("current_database")), s.eq(schema, s.call("current_schema")))
    listed = s.call("list_position", s.call("current_schemas", exp.false()), schema)
    rank = s.case([(s.eq(database, s.string("temp")), 0), (current, 1)], s.add(s.coalesce(listed, 1000), 1))
    searched = s.call("in_search_path", database, schema)
    return _from("duckdb_schemas", {"database": database, "schema": schema, "searched": searched, "rank": rank})


def tables_and_views_query() -> Expr:
    is_users = s.negate(s.column("internal"))
    return s.union_all(
        [
            _objects("duckdb_tables", "TABLE", "table_name", s.string(""), is_users),
            _objects("duckdb_views", "VIEW", "view_name", s.coalesce(s.column("sql"), s.string("")), is_users),
        ]
    )


def _macros_query() -> Select:
    """The user's macros, each with its body written as a query."""
    body = s.column("macro_definition")
    query = s.case([(s.eq(s.column("function_type"), s.string("macro")), s.concat(s.string("SELECT "), body))], body)
    is_users = s.all_of(s.negate(s.column("internal")), s.negate(s.is_null(body)))
    return _objects("duckdb_functions", "MACRO", "function_name", query, is_users)


def _objects(function: str, kind: str, name: str, definition: Expr, where: Expr) -> Select:
    """The rows of a catalog function, with the fields of a `CatalogEntry`."""
    full_name = {"database": s.column("database_name"), "schema": s.column("schema_name"), "name": s.column(name)}
    return _from(function, full_name | {"kind": s.string(kind), "definition": definition}, where)


def _from(function: str, outputs: dict[str, Expr], where: Expr | None = None) -> Select:
    return s.select(outputs, table_function(function), where=where)
