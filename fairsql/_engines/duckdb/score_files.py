"""Write a batch of scores as a Parquet, CSV or .xlsx file.

The rows first go to a Parquet file, where they are counted. A CSV or .xlsx file is then made from that.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime
from pathlib import Path
from typing import Any

import pyarrow as pa
from sqlglot import exp

from fairsql._engines import spreadsheets
from fairsql._engines.duckdb.reader import DuckDBReader
from fairsql._engines.local_files import local_path
from fairsql._engines.outputs import PARQUET_FILES, SCORE_FILES, Destination
from fairsql._model.columns import TIME_KINDS, Column
from fairsql._model.errors import FairSQLError
from fairsql._sql import syntax as s
from fairsql._sql.syntax import Expr, Select

_HUGE_INTEGER = re.compile(r"\bU?HUGEINT\b")
# Parquet has no place for an interval's microseconds, or for the zone of a time of day.
_CHANGED_BY_PARQUET = ("interval", "time with time zone")
_NESTED = ("list", "array", "struct", "map", "union", "tuple")


def checked_path(into: Destination) -> Path:
    """Return the path of the file to write, once it is known that such a file can be written."""
    path = local_path(into.name)
    if path.suffix.lower() not in SCORE_FILES or "*" in path.name:
        raise FairSQLError(
            f"{into.contents.capitalize()} go to a table or to one Parquet, CSV or Excel file, "
            f"so end {into.name!r} with a name.parquet, name.csv or name.xlsx."
        )
    if into.if_exists == "append":
        raise FairSQLError("A file cannot be appended to. Write one file for each batch, or use a table.")
    if path.suffix.lower() == ".xlsx":
        spreadsheets.require_excel()
    return path


def require_free(path: Path, into: Destination) -> None:
    if into.if_exists == "fail" and path.exists():
        raise FairSQLError(f"{into.name!r} already exists. Pass if_exists='replace', or choose another path.")


def without_loss(reader: DuckDBReader, query: Select, path: Path) -> Select:
    """Return the query with its columns in types that the first Parquet file holds exactly.

    DuckDB writes a HUGEINT to Parquet as a DOUBLE, which would round a long key, so it becomes a DECIMAL. A column
    with a value that no Parquet type holds, such as one of 39 digits, becomes text.
    """
    ends_as_text = path.suffix.lower() not in PARQUET_FILES
    columns = {}
    converted = {}
    for name, type_ in reader.types(query).items():
        value = columns[name] = s.column(name, "source")
        text = s.cast(value, "TEXT")
        if ends_as_text and type_.id in (*_NESTED, *_CHANGED_BY_PARQUET):
            converted[name] = text
        elif type_.id in _CHANGED_BY_PARQUET:
            is_changed = _has_row(reader, query, _is_changed_by_parquet(value, type_.id))
            converted[name] = text if is_changed else value
        elif type_.id != "enum" and _HUGE_INTEGER.search(str(type_)):
            with_decimals = _HUGE_INTEGER.sub("DECIMAL(38, 0)", str(type_))
            decimal = exp.TryCast(this=value, to=exp.DataType(this=exp.DataType.Type.USERDEFINED, kind=with_decimals))
            loses_digits = s.ne(s.coalesce(s.cast(decimal, "TEXT"), s.string("")), text)
            converted[name] = text if _has_row(reader, query, loses_digits) else decimal
    return s.select(columns | converted, query) if converted else query


def without_formulas(reader: DuckDBReader, rows: Select) -> Select:
    """Return the rows for a CSV file, with their text and their names `spreadsheets.guarded`."""
    formula_start = reader.dialect.text(f"^{spreadsheets.FORMULA_START}")
    outputs = {}
    for column in reader.describe_relation("scores", rows).columns:
        value = s.column(column.name, "source")
        if column.kind in ("text", "other"):
            text = s.cast(value, "TEXT")
            value = s.case([(s.call("regexp_matches", text, formula_start), s.concat(s.string("'"), text))], text)
        outputs[spreadsheets.guarded(column.name)] = value
    return s.select(outputs, rows)


def write_workbook(reader: DuckDBReader, rows: Select, path: Path) -> None:
    """Write the rows as an .xlsx file. It is the one output whose rows pass through Python, a few at a time."""
    count = reader.fetch(s.select({"rows": s.count_rows()}, rows))["rows"][0].as_py()
    if count > spreadsheets.MAX_SHEET_ROWS:
        raise FairSQLError(
            f"A sheet holds {spreadsheets.MAX_SHEET_ROWS:,} rows, and there are {count:,}. Write a CSV file instead."
        )
    columns = reader.describe_relation("scores", rows).columns
    query = s.select({column.name: _for_python(column) for column in columns}, rows)
    with reader.errors(), pa.RecordBatchReader.from_stream(reader.lazy(query)) as batches:
        sheet = spreadsheets.Sheet.of("scores", batches)
        spreadsheets.write_xlsx(path, [replace(sheet, rows=_with_dates(sheet.rows, columns))])


def _has_row(reader: DuckDBReader, query: Select, where: Expr) -> bool:
    return bool(reader.fetch(s.select({"found": 1}, query, where=where, limit=1)).num_rows)


def _is_changed_by_parquet(value: Expr, type_name: str) -> Expr:
    if type_name != "interval":
        return s.ne(s.call("date_part", s.string("timezone"), value), 0)
    # Parquet's intervals are in whole milliseconds, have no sign, and hold under 50 days' worth of hours.
    has_microseconds = s.ne(s.mod(s.call("date_part", s.string("microseconds"), value), 1000), 0)
    is_negative = s.call("contains", s.cast(value, "TEXT"), s.string("-"))
    return s.any_of(has_microseconds, is_negative, s.ge(s.call("date_part", s.string("hour"), value), 49 * 24))


def _for_python(column: Column) -> Expr:
    """Return the column as text where Python would fail on a value, such as an infinite date, or spell it otherwise."""
    value = s.column(column.name)
    if column.kind == "instant":
        value = s.call("timezone", s.string("UTC"), value)
    return s.cast(value, "TEXT") if column.kind in ("other", *TIME_KINDS) else value


def _with_dates(rows: Iterable[Sequence[Any]], columns: Sequence[Column]) -> Iterator[Sequence[object]]:
    """Turn the text of dates and timestamps back into those, where Python holds them exactly."""
    parsers = {
        position: date.fromisoformat if column.kind == "date" else datetime.fromisoformat
        for position, column in enumerate(columns)
        if column.kind in TIME_KINDS
    }
    for row in map(list, rows):
        for position, parse in parsers.items():
            text = row[position]
            # A longer text has nanoseconds, which parsing would drop.
            if text is not None and len(text) <= len("2024-05-25 10:30:00.123456"):
                with suppress(ValueError):  # infinity, or a year outside 1 to 9999
                    row[position] = parse(text)
        yield row
