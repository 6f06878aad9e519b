"""The arguments that many commands share, such as MODEL, TABLE and --output, and what they mean."""

import glob
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

from fairsql._engines.local_files import local_path
from fairsql._engines.reader import looks_like_query
from fairsql._front.model import Model
from fairsql._front.registry import Registry
from fairsql._model import options as declare
from fairsql._model.errors import FairSQLError
from fairsql._sql.query import Query
from fairsql._sql.tables import is_workbook
from fairsql._tables.source import Filtered, TableArgument, WorkbookSheet

Table = Annotated[str, typer.Argument(metavar="TABLE", help="A CSV or Parquet file, a glob, or with --db a table.")]
ModelName = Annotated[
    str, typer.Argument(metavar="MODEL", help="A .json model file, or with --db a registered NAME, NAME@VERSION or id.")
]
_DB = typer.Option("--db", metavar="DATABASE", help="A DuckDB file, or a postgresql:// or trino:// URL.")
Db = Annotated[str | None, _DB]
RequiredDb = Annotated[str, _DB]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]

_ID = re.compile(r"[0-9a-f]{16}", re.IGNORECASE)
_DATA_FILE = re.compile(r"\.(csv|tsv|txt|gz|zst|parquet|pq|xls[xmb]?|duckdb|db)$", re.IGNORECASE)


def load_model(con: Any, model: str, db: str | None) -> Model:
    """The model that MODEL names: a file, or with a database also a registered NAME, NAME@VERSION or id."""
    if db is None or model.lower().endswith(".json") or "/" in model or os.sep in model:
        if _DATA_FILE.search(model):
            raise FairSQLError(f"{model!r} is data, not a model. The model comes first, and then the table.")
        if _ID.fullmatch(model) and not Path(model).exists():
            raise FairSQLError(f"There is no file {model!r}. To find a model by its id, name its registry with --db.")
        return Model.load(model)
    registry = Registry(con)
    if versioned := re.fullmatch(r"(.+)@([0-9]+)", model):
        return registry.get(versioned[1], int(versioned[2]))
    is_id = _ID.fullmatch(model) and model not in registry.list()["name"].to_pylist()
    return registry.find(model) if is_id else registry.get(model)


@dataclass(frozen=True)
class TableFlags(declare.Options):
    query: bool = declare.switch("TABLE is a SELECT of your own.")
    where: str | None = declare.option(None, "CONDITION", "Read only the rows that meet this SQL condition.")
    sheet: str | None = declare.option(None, "NAME", "The sheet to read, if TABLE is a workbook that has several.")


def table_argument(table: str, db: str | None, options: dict[str, Any], *, opened: bool = True) -> TableArgument:
    """What TABLE stands for in a call of the library. This removes the `TableFlags` from `options`.

    Without a database any name is a file's, unless the table is only named in a query and never `opened`.
    """
    flags = TableFlags(
        query=options.pop("query", False), where=options.pop("where", None), sheet=options.pop("sheet", None)
    )
    rows: TableArgument = table
    if flags.query:
        rows = Query(table)
    elif opened and db is None and table and not _DATA_FILE.search(table) and "/" not in table:
        if looks_like_query(table) and not os.path.exists(table):  # noqa: PTH110
            raise FairSQLError(f"There is no file {table!r}. If it is a query, add --query.")
        rows = Path(table)
    if flags.sheet is not None:
        if flags.query or not is_workbook(table):
            raise FairSQLError("--sheet picks a sheet of a workbook, and TABLE is none. Drop --sheet.")
        rows = WorkbookSheet(table, flags.sheet)
    if flags.where is None:
        return rows
    if not flags.where.strip():
        raise FairSQLError("--where is empty. Give a condition, such as --where 'year = 2025', or leave it out.")
    return Filtered(rows, flags.where)


def require_safe_output(output: str | None, *inputs: str | None, holds_data: bool = False) -> None:
    """Refuse, before any work, an output that cannot be written or that would destroy an input."""
    if output is None:
        return
    path = local_path(output)
    if not path.parent.is_dir():
        raise FairSQLError(f"Cannot write {output!r}: there is no folder {str(path.parent)!r}. Create it.")
    patterns = [os.path.expanduser(given) for given in inputs if given]  # noqa: PTH111
    files = [file for pattern in patterns for file in (pattern, *glob.glob(pattern, recursive=True))]  # noqa: PTH207
    if path.exists() and any(os.path.exists(file) and path.samefile(file) for file in files):  # noqa: PTH110
        raise FairSQLError(f"{output!r} is an input of this command, and would be lost. Choose another --output.")
    # A folder or a view may read files that no argument names, so a data file's name is refused too.
    if _DATA_FILE.search(output) and not holds_data:
        raise FairSQLError(f"{output!r} is named like data. A model goes in a .json file, and a report in .html.")
