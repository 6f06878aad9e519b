"""What the MODEL, TABLE and --output arguments mean."""

import glob
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fairsql._engines.local_files import local_path
from fairsql._engines.reader import looks_like_query
from fairsql._front.model import Model
from fairsql._front.registry import Registry
from fairsql._model import options as declare
from fairsql._model.errors import FairSQLError
from fairsql._sql.query import Query
from fairsql._tables.source import Filtered, TableArgument

_DATA = re.compile(r"\.(csv|tsv|txt|gz|zst|parquet|pq|xls[xmb]?|duckdb|db)$", re.IGNORECASE)


def model_named(con: Any, model: str, db: str | None) -> Model:
    if db is None or model.lower().endswith(".json") or "/" in model or os.sep in model:
        if _DATA.search(model):
            raise FairSQLError(f"{model!r} is data, not a model. The model comes first, and then the table.")
        return Model.load(model)
    if versioned := re.fullmatch(r"(.+)@([0-9]+)", model):
        return Registry(con).get(versioned[1], int(versioned[2]))
    return Registry(con).get(model)


@dataclass(frozen=True)
class TableFlags(declare.Options):
    query: bool = declare.switch("TABLE is a SELECT of your own.")
    where: str | None = declare.option(None, "CONDITION", "Read only the rows that meet this SQL condition.")


def source(table: str, db: str | None, options: dict[str, Any] | None = None, *, opened: bool = True) -> TableArgument:
    """Takes the `TableFlags` out of `options`. Without a database, any name that is `opened` is a file's."""
    given = {} if options is None else options
    flags = TableFlags(query=given.pop("query", False), where=given.pop("where", None))
    is_path = opened and db is None and table and not _DATA.search(table) and "/" not in table
    if is_path and not flags.query and looks_like_query(table) and not os.path.exists(table):  # noqa: PTH110
        raise FairSQLError(f"There is no file {table!r}. If it is a query, add --query.")
    rows: TableArgument = Query(table) if flags.query else Path(table) if is_path else table
    if flags.where is not None and not flags.where.strip():
        raise FairSQLError("--where is empty. Give a condition, such as --where 'year = 2025', or leave it out.")
    return rows if flags.where is None else Filtered(rows, flags.where)


def require_safe(output: str | None, *inputs: str | None, holds_data: bool = False) -> None:
    """Refuse, before any work, an output that cannot be written or that would destroy an input."""
    if output is None:
        return
    path = local_path(output)
    if not path.parent.is_dir():
        raise FairSQLError(f"Cannot write {output!r}: there is no folder {str(path.parent)!r}. Create it.")
    patterns = [os.path.expanduser(given) for given in inputs if given]  # noqa: PTH111
    read = [file for pattern in patterns for file in (pattern, *glob.glob(pattern, recursive=True))]  # noqa: PTH207
    if path.exists() and any(os.path.exists(file) and path.samefile(file) for file in read):  # noqa: PTH110
        raise FairSQLError(f"{output!r} is an input of this command, and would be lost. Choose another --output.")
    # This also covers the files that a folder or a view reads.
    if _DATA.search(output) and not holds_data:
        raise FairSQLError(f"{output!r} is named like data. A model goes in a .json file, and a report in .html.")
