"""Find the files that a path, folder or glob names, and describe them as one table."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePath

from fairsql._engines.duckdb.reader import DuckDBReader
from fairsql._model.errors import FairSQLError, suggestion
from fairsql._sql import syntax as s
from fairsql._sql.syntax import Select
from fairsql._sql.tables import Table, is_text_file, is_workbook, parquet_files, table_function
from fairsql._tables.csv.options import Expected, FileOptions
from fairsql._tables.csv.scanning import describe_sheet, open_csv
from fairsql._tables.workbooks import read_sheet

_PARQUET = re.compile(r"\.(parquet|pq)$", re.IGNORECASE)
_OTHER_FORMAT = re.compile(r"\.((nd)?jsonl?|zip|(duck)?db|sqlite3?|arrow|feather|orc)$", re.IGNORECASE)


def describe_files(
    reader: DuckDBReader, path: str, expected: Expected, options: FileOptions | None = None
) -> tuple[DuckDBReader, Table]:
    """Return the reader to read the files with, which may hold their cells, and the table that they make."""
    options = options or FileOptions()
    # An error in a file would abort the caller's transaction, so files are examined on a connection of their own.
    with reader.con.cursor() as cursor:
        probe = DuckDBReader(cursor)
        pattern, files = _find_files(probe, path)
        if unreadable := next(filter(_OTHER_FORMAT.search, files), None):
            raise FairSQLError(
                f"{unreadable!r} is neither Parquet nor CSV nor a workbook, but "
                f"{PurePath(unreadable).suffix[1:].upper()}. Save it as one of those, or make a table of it."
            )
        if any(map(is_workbook, files)):
            return _open_workbook(reader, probe, path, files, options, expected)
        if options.sheet is not None:
            raise FairSQLError(f"{path!r} is not a workbook, so it has no sheets. Drop sheet=.")
        if not _is_parquet(probe, files[0]):
            return open_csv(reader, probe, path, files, options, expected)
        if options != FileOptions():
            raise FairSQLError(f"{path!r} is Parquet, which has its own names and types. Drop the CSV options.")
        _check_parquet_files(probe, pattern, files)
    table = reader.describe_relation(path, parquet_files(pattern), dictionary_coded=True)
    return reader, replace(table, origin="parquet")


def _find_files(probe: DuckDBReader, path: str) -> tuple[str, list[str]]:
    """Return the pattern that reads the path, and the files that match it."""
    local = Path(os.path.expanduser(path))  # noqa: PTH111 (Path.expanduser raises on an unknown user)
    patterns = [str(local) if path.startswith("~") else path]
    if local.is_dir():
        patterns = [str(local / "**" / f"*.{ending}") for ending in ("parquet", "csv", "csv.gz", "tsv")]
    matches = {}
    for pattern in patterns:
        if files := probe.files_matching(pattern):
            matches[pattern] = sorted(files)
    if len(matches) == 1:
        return matches.popitem()
    if matches:
        raise FairSQLError(f"The folder {path!r} holds files of several formats. Choose one, as in {min(matches)!r}.")
    if local.is_dir():
        raise FairSQLError(f"The folder {path!r} holds no Parquet or CSV files.")
    if re.search(r"[*?[]", path):
        raise FairSQLError(f"No file matches {path!r}.")
    can_list = os.access(local.parent, os.R_OK) and local.parent.is_dir()
    neighbours = [file.name for file in local.parent.iterdir()] if can_list else []
    raise FairSQLError(f"There is no file {path!r}.{suggestion(local.name, neighbours)}")


def _open_workbook(
    reader: DuckDBReader, probe: DuckDBReader, path: str, files: Sequence[str], options: FileOptions, expected: Expected
) -> tuple[DuckDBReader, Table]:
    if len(files) > 1:
        raise FairSQLError(f"{path!r} matches {len(files):,} files, and workbooks are read one at a time.")
    sheet = read_sheet(files[0], options)
    table = describe_sheet(probe.with_frame(sheet.cells), path, sheet.layout, options, expected)
    table = replace(table, files=tuple(files), column_errors=table.column_errors | sheet.column_errors)
    return reader.with_frame(sheet.cells), table


def _is_parquet(probe: DuckDBReader, file: str) -> bool:
    """Go by the file's ending, and where that says nothing, try to read it as Parquet."""
    if is_text_file(file):
        return False
    if _PARQUET.search(file):
        return True
    try:
        probe.types(parquet_files(file))
    except FairSQLError:
        return False
    return True


def _check_parquet_files(probe: DuckDBReader, pattern: str, files: Sequence[str]) -> None:
    """Refuse files that cannot be read, or whose columns differ.

    Read together, a column that one file lacks would be NULL there, and numbers beside text would become text.
    """
    types = probe.types(parquet_files(pattern))
    if len(files) == 1:
        return
    as_text: dict[str, set[str]] = defaultdict(set)
    as_other: dict[str, set[str]] = defaultdict(set)
    for row in probe.fetch(_files_by_field(pattern)).to_pylist():
        files_by_field = as_text if row["is_text"] else as_other
        files_by_field[row["field"]].update(row["files"])
    for name, type_ in types.items():
        field = name.lower()
        having = as_text[field] | as_other[field]
        # A folder named key=value gives its files that column too.
        lacking = [file for file in files if file not in having and f"{name}=" not in str(PurePath(file).parent)]
        if having and lacking:
            raise FairSQLError(
                f"{min(having)!r} has the column {name!r} and {lacking[0]!r} does not. "
                "Files that are read together need the same columns."
            )
        if type_.id == "varchar" and as_text[field] and as_other[field]:
            raise FairSQLError(
                f"The column {name!r} is text in some files of {pattern!r}, but not in {min(as_other[field])!r}. "
                "Files that are read together need the same types."
            )


def _files_by_field(pattern: str) -> Select:
    """Return a query of the Parquet `files` that have each `field`, apart for those where it `is_text`."""
    stored_as_text = s.is_in(s.column("type"), map(s.string, ["BYTE_ARRAY", "FIXED_LEN_BYTE_ARRAY"]))
    all_null = s.call("starts_with", s.column("logical_type"), s.string("Null"))
    keys = {"field": s.call("lower", s.column("name")), "is_text": s.coalesce(s.any_of(stored_as_text, all_null), 0)}
    files = s.call("list", s.column("file_name"))
    schema = table_function("parquet_schema", s.string(pattern))
    return s.select({**keys, "files": files}, schema, group=list(keys.values()))
