"""Make a DuckDB table of a file.

How the file was written, such as its decimal mark, is kept in the table's comment. A model that is fitted on the
table takes it from there, and reads later files in the same way.
"""

from datetime import date

import msgspec

from fairsql._engines.duckdb.catalog import Catalog
from fairsql._engines.duckdb.publisher import DuckDBPublisher
from fairsql._engines.duckdb.reader import DuckDBReader
from fairsql._model.columns import Habit
from fairsql._model.errors import FairSQLError
from fairsql._model.notes import Note, warning
from fairsql._sql import statements
from fairsql._sql import syntax as s
from fairsql._sql.syntax import Expr, Select
from fairsql._sql.tables import Table, is_file, name_parts, table_from, table_function
from fairsql._tables.csv.options import Expected, FileOptions
from fairsql._tables.files import describe_files

_COMMENT_START = "Imported by fairsql from a file written so: "


def import_file(reader: DuckDBReader, path: str, name: str, options: FileOptions, *, replace: bool) -> list[Note]:
    """Create the table `name` from the files at `path`, and return any warnings about their values."""
    if isinstance(name, str) and is_file(name):
        raise FairSQLError(f"{name!r} would be taken for a file. Give the table a plain name, such as 'applicants'.")
    catalog = Catalog(reader)
    destination = catalog.destination(name)
    if destination.kind == "VIEW":
        raise FairSQLError(f"{name!r} is a view. Drop it, or choose another name.")
    if destination.kind and not replace:
        raise FairSQLError(f"The table {name!r} already exists. Use it as it is, or pass replace=True.")
    reader, files = describe_files(reader, path, Expected(), options)
    if files.column_errors:
        raise FairSQLError(next(iter(files.column_errors.values())))

    publisher = DuckDBPublisher(reader)
    table = table_from(destination.parts)
    publisher.execute(statements.create("TABLE", table, s.extend(files.relation, {}), replace=replace))
    if files.habits and catalog.has_comments(destination.database):
        comment = _COMMENT_START + msgspec.json.encode(files.habits).decode()
        publisher.execute(statements.comment("TABLE", table, comment))
    has_short_years = "%y" in (options.date_format or "").replace("%-", "%")
    return _future_dates(reader, files, table) if has_short_years else []


def remembered_habits(reader: DuckDBReader, name: str) -> tuple[Habit, ...]:
    """Return how the file behind an imported table was written. Any other table gives nothing."""
    parts = name_parts(name)
    namesakes = reader.fetch(_imported_tables_named(parts[-1])).to_pylist()
    table = Catalog(reader).find(parts) if namesakes else None
    for row in namesakes:
        if table and [row["database_name"], row["schema_name"], row["table_name"]] == table.parts:
            try:
                return msgspec.json.decode(row["comment"].removeprefix(_COMMENT_START), type=tuple[Habit, ...])
            except msgspec.DecodeError:  # the comment is the user's to edit
                return ()
    return ()


def _imported_tables_named(name: str) -> Select:
    """Return a query of the tables of that name, in any schema, that have the comment of an import."""
    has_name = s.eq(s.call("lower", s.column("table_name")), s.call("lower", s.string(name)))
    is_imported = s.call("starts_with", s.column("comment"), s.string(_COMMENT_START))
    columns = [s.column(column) for column in ("database_name", "schema_name", "table_name", "comment")]
    return s.select({}, table_function("duckdb_tables"), carry=columns, where=s.all_of(has_name, is_imported))


def _future_dates(reader: DuckDBReader, files: Table, imported: Expr) -> list[Note]:
    """Warn of each column with dates after today, to which a two-digit year may have given the wrong century."""
    today = s.cast(s.string(date.today().isoformat()), "DATE")
    notes = []
    for column in files.columns:
        if column.family != "time":
            continue
        day = s.cast(s.column(column.name), "DATE")
        outputs = {"rows": s.count_rows(), "latest": s.cast(s.call("max", day), "TEXT")}
        (future,) = reader.fetch(s.select(outputs, imported, where=s.gt(day, today))).to_pylist()
        if future["rows"]:
            text = (
                f"The column {column.name!r} of {files.name!r} has dates in the future, up to {future['latest']}, in "
                f"{future['rows']:,} of its rows. Two-digit years up to 68 are read as 2000 to 2068. If these dates "
                "are past, as a birth is, save the file with four-digit years and import it again."
            )
            notes.append(warning("future_dates", text))
    return notes
