"""Preparing a view's source, so that the view works in any process that opens the database."""

import glob
from dataclasses import replace
from pathlib import Path

from fairsql._engines import outputs
from fairsql._engines.duckdb.catalog import TEMPORARY, Catalog, CatalogEntry
from fairsql._engines.duckdb.lineage import Lineage
from fairsql._engines.duckdb.reader import DuckDBReader
from fairsql._model.errors import FairSQLError
from fairsql._sql import statements
from fairsql._sql.tables import Table, table_from

_COPY_IT = "Copy the rows into a table of this database with CREATE TABLE ... AS, and name that table."
_NO_CSV = (
    "the layout and types of a CSV file are worked out anew each time, which a view cannot do. "
    "Make a table of it with import_file, and name that table."
)


def source_for_view(reader: DuckDBReader, source: Table, name: str) -> Table:
    """Return the source as the view of that name must refer to it, or refuse one that the view could not read."""
    if source.from_files:
        source = replace(source, relation=source.from_files, files=(), from_files=None)
    if source.origin == "frame" or source.files:
        advice = "Make a table of it with import_file, and name that table." if source.files else _COPY_IT
        raise FairSQLError(f"A view cannot read {source.name!r}, whose rows exist only in this call. {advice}")
    catalog = Catalog(reader)
    view = catalog.destination(name)
    lineage = Lineage(reader, catalog, source)
    if source.origin in ("parquet", "cells"):
        paths = {path: _absolute(path) for path in filter(_is_relative, lineage.files)}
        source = replace(source, relation=statements.with_strings(source.relation, paths))
        lineage = Lineage(reader, catalog, source)
    elif source.origin == "name" and lineage.objects:
        source = replace(source, relation=table_from(catalog.shortest_name(lineage.objects[0], view)))
    if view in lineage.objects:
        raise outputs.overwrites_source(name, source.name)
    if source.origin == "query" and lineage.untraced and view.kind:
        raise FairSQLError(f"There is no telling whether {source.name!r} reads {name!r}. Write it in plain SQL.")
    if source.origin == "query" and _objects_inside(view, reader, catalog, source) != lineage.objects:
        raise FairSQLError(
            f"Inside the view {name!r}, a name in {source.name!r} would mean a table of the schema {view.schema!r}. "
            "Write each table with its schema."
        )
    # No other process can open a database that is in memory.
    if catalog.outlives_session(view.database) and (problem := _problem_in_another_process(source, lineage, view)):
        raise FairSQLError(f"A view over {source.name!r} would break in another process: {problem}")
    return source


def _objects_inside(view: CatalogEntry, reader: DuckDBReader, catalog: Catalog, source: Table) -> list[CatalogEntry]:
    """What the source's names would mean in the view's query, where the view's own schema is searched first."""
    return Lineage(reader, catalog, source, replace(view, kind=None)).objects


def _problem_in_another_process(source: Table, lineage: Lineage, view: CatalogEntry) -> str | None:
    if source.origin == "cells":
        return _NO_CSV
    if lineage.transient:
        return f"it reads {lineage.transient[0]}. {_COPY_IT}"
    for entry in lineage.objects:
        if entry.database == TEMPORARY:
            return f"{entry.name!r} is temporary. {_COPY_IT}"
        if entry.database != view.database:
            return (
                f"{entry.name!r} is in the database {entry.database!r}, which that process may not have attached. "
                f"Create the view in that database. Or: {_COPY_IT}"
            )
    if lineage.untraced:
        return f"there is no telling what {lineage.untraced[0]!r} reads. Define it in plain SQL. Or: {_COPY_IT}"
    for path in filter(_is_relative, lineage.files):
        return f"it reads the relative path {path!r}. Define it again with {_absolute(path)!r}."
    return None


def _is_relative(path: str) -> bool:
    return "://" not in path and not Path(path).is_absolute()


def _absolute(pattern: str) -> str:
    # The folder's own name may hold a [ or a *.
    folder = Path.home() if pattern.startswith("~/") else Path.cwd()
    return str(Path(glob.escape(str(folder)), pattern.removeprefix("~/")))
