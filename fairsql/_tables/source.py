"""Open whatever a `table` argument names as a `Source`: its columns, and a reader that runs queries on it."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

import pyarrow as pa
import pyarrow.compute as pc

from fairsql._engines import reader_for
from fairsql._engines.duckdb.reader import DuckDBReader
from fairsql._engines.reader import Reader
from fairsql._model.bins import Bins, Categories
from fairsql._model.columns import Column, key_of
from fairsql._model.errors import FairSQLError
from fairsql._sql import syntax as s
from fairsql._sql.query import Query, filtered, query_name, query_relation, query_text
from fairsql._sql.syntax import Expr
from fairsql._sql.tables import Table, is_file
from fairsql._sql.values import ValueExpressions
from fairsql._tables import frames
from fairsql._tables.conditions import condition_problem, is_about_types
from fairsql._tables.csv.options import Expected, FileOptions
from fairsql._tables.files import describe_files
from fairsql._tables.importing import remembered_habits

_LONGEST_TEXT = 2_000_000  # bytes, as for a line of a CSV file
_FEWEST_PASSES = 4  # over the table, in a fit


class Frame(Protocol):
    """A pandas, Polars or Spark DataFrame, an Arrow table or a DuckDB relation."""

    @property
    def columns(self) -> Any: ...


@dataclass(frozen=True)
class Filtered:
    """The rows of a table that meet the user's own SQL condition. Files are read by fairsql's rules, not DuckDB's."""

    table: object
    condition: str


@dataclass(frozen=True)
class WorkbookSheet:
    """One sheet of a workbook."""

    path: str
    sheet: str


PathArgument = str | os.PathLike[str]
TableArgument = PathArgument | Query | Frame | Filtered | WorkbookSheet


@dataclass(frozen=True)
class Source(Table):
    """A table, together with the reader that runs queries on it."""

    reader: Reader = field(kw_only=True)
    categoricals: Mapping[str, frames.Categorical] = field(default_factory=dict, kw_only=True)  # of a frame, by name
    full_name: str = field(default="", kw_only=True)  # with the user's SQL in full, if `name` shortens it

    @property
    def values(self) -> ValueExpressions:
        """The builder of expressions that read this table's columns."""
        return ValueExpressions(self.reader.dialect, self)

    def fetch(self, query: Expr) -> pa.Table:
        """Run an aggregate query. A huge text in its result is refused: as a category it would enter every query."""
        result = self.reader.fetch(query)
        if result.nbytes > _LONGEST_TEXT and any(map(_holds_huge_text, result.columns)):
            raise FairSQLError(
                f"The column {self._column_with_longest_text()!r} of {self.name!r} holds a text over the limit of "
                "2 MB for a value. Shorten it, or leave the column out."
            )
        return result

    def copying(self, query: Expr) -> AbstractContextManager[Expr | None]:
        """Yield a temporary table of the query's rows, or None if the source is in memory or none can be made."""
        return nullcontext() if self.origin == "frame" or self.files else self.reader.temporary_table(query)

    def beside(self, table: Table) -> "Source":
        """Return another table as a source on the same engine."""
        return Source(**{**vars(table), "reader": self.reader})

    def rising_bins(self, bins: Bins) -> list[int]:
        """Return the bins that have an order, from the lowest up. A frame's type may give categories an order."""
        categorical = self.categoricals.get(bins.column.name)
        if categorical is None or not isinstance(bins, Categories):
            return bins.rising
        bin_of = dict(zip(bins.keys, bins.bin_indexes, strict=True))
        keys = [key for key in map(key_of, categorical.values) if key is not None and key in bin_of]
        return list(dict.fromkeys(bin_of[key] for key in keys))

    def _column_with_longest_text(self) -> str:
        texts = [column for column in self.columns if column.kind == "text"]
        longest = {
            f"length_{i}": s.call("max", s.call("length", self.values.value(column))) for i, column in enumerate(texts)
        }
        (row,) = self.reader.fetch(s.select(longest, self.relation)).to_pylist()
        lengths = [length or 0 for length in row.values()]
        return texts[lengths.index(max(lengths))].name


@contextmanager
def open_source(con: object, table: object, expected: Expected | None = None) -> Iterator[Source]:
    """Open a table on a connection. `expected` comes from a model, and tells how to read a file without types."""
    expected = expected or Expected()
    source = _open(reader_for(con), table, expected)
    if expected.columns:
        # A column that the model only carries along, or slices by, may stay as it is written.
        read_by_model = {column.name for wanted in expected.columns if (column := source.find(wanted.name))}
        column_errors = {name: message for name, message in source.column_errors.items() if name in read_by_model}
        if source.origin == "cells" and column_errors:
            raise FairSQLError(next(iter(column_errors.values())))
        source = replace(source, column_errors=column_errors, empty=_empty_columns(source, expected.columns))
    yield source


@contextmanager
def open_to_learn(con: object, table: object, columns_needed: int | None) -> Iterator[Source]:
    """Open a table for many passes. A CSV file or a costly view is read once, if the engine can keep a copy."""
    with open_source(con, table) as source:
        # Passes over a few of many columns cost less than a copy of them all.
        needs_few_columns = columns_needed is not None and _FEWEST_PASSES * columns_needed < len(source.columns)
        if needs_few_columns or not source.reader.is_costly(source.relation):
            yield source
            return
        with source.copying(s.extend(source.relation, {})) as copy:
            yield source if copy is None else replace(source, relation=copy, dictionary_coded=False)


def _open(reader: Reader, table: object, expected: Expected) -> Source:
    """Describe whatever `table` is: a filtered table, a sheet, a query, a frame, files or a name."""
    if isinstance(table, Filtered):
        return _filter(_open(reader, table.table, expected), table.condition)
    if isinstance(table, WorkbookSheet):
        if not isinstance(reader, DuckDBReader):
            raise FairSQLError("sheet= picks a sheet of a workbook, and only DuckDB reads files.")
        reader, described = describe_files(reader, table.path, expected, FileOptions(sheet=table.sheet))
        return Source(**vars(replace(described, name=f"{described.name}, sheet {table.sheet}")), reader=reader)
    if isinstance(table, Query):
        described = reader.describe_query(query_name(table.sql), query_relation(table))
        return Source(**vars(replace(described, origin="query")), reader=reader, full_name=query_text(table.sql))
    if kind := frames.frame_kind(table):
        numbers = {column.name.lower() for column in expected.columns if column.family == "number"}
        reader, described, categoricals = frames.open_frame(reader, table, kind, numbers)
        return Source(**vars(described), reader=reader, categoricals=categoricals)

    name = _table_name(table)
    if is_file(name) and isinstance(reader, DuckDBReader):
        reader, described = describe_files(reader, name, expected)
    else:
        described = reader.describe(name)
        if isinstance(reader, DuckDBReader) and not expected.columns:
            described = replace(described, habits=remembered_habits(reader, name))
    return Source(**vars(described), reader=reader)


def _filter(source: Source, condition: str) -> Source:
    """Return the rows that meet a SQL condition. It is tried at once, so that an error can point to it."""
    for column, message in source.column_errors.items():
        if re.search(rf"(?<!\w){re.escape(column)}(?!\w)", condition, re.IGNORECASE):
            raise FairSQLError(message)  # as text, its numbers or dates would compare in the wrong order
    name = f"{source.name} where {query_name(condition)}"
    relation = filtered(source.relation, condition)
    try:
        source.reader.describe_query(name, relation)
    except FairSQLError as error:
        raise FairSQLError(condition_problem(condition, source, str(error))) from error
    try:
        _has_rows(replace(source, relation=relation))
    except FairSQLError as error:
        # Some faults show only on rows, such as text compared with a date. Any other is the table's own.
        if is_about_types(str(error)):
            raise FairSQLError(condition_problem(condition, source, str(error))) from error
        raise
    full_name = f"{source.full_name or source.name} where {query_text(condition)}"
    origin = "query" if source.origin == "name" else source.origin
    from_files = source.from_files and filtered(source.from_files, condition)
    return replace(source, name=name, full_name=full_name, relation=relation, origin=origin, from_files=from_files)


def _empty_columns(source: Source, expected: Sequence[Column]) -> dict[str, Column]:
    """Return the model's columns that have the wrong type here but hold no value, each with the model's kind.

    A tool that finds no value in a column gives it any type it likes.
    """
    empty = {}
    for wanted in expected:
        column = source.find(wanted.name)
        if column is None or column.family == wanted.family:
            continue
        if column.kind == "other" and wanted.kind != "text":  # not every engine can cast a list to a number
            continue
        has_value = s.negate(s.is_null(s.column(column.name)))
        if column.kind == "null" or (not _has_rows(source, where=has_value) and _has_rows(source)):
            empty[column.name] = Column(column.name, wanted.kind)
    return empty


def _has_rows(source: Source, where: Expr | None = None) -> bool:
    return bool(source.fetch(s.select({"found": 1}, source.relation, where=where, limit=1)).num_rows)


def _holds_huge_text(values: pa.ChunkedArray) -> bool:
    if not (pa.types.is_string(values.type) or pa.types.is_large_string(values.type)):
        return False
    longest: int = pc.max(pc.binary_length(values)).as_py() or 0
    return longest > _LONGEST_TEXT


def _table_name(table: object) -> str:
    if isinstance(table, str | os.PathLike):
        return table_text(table)
    advice = " Call collect() first." if hasattr(table, "collect") else ""
    raise FairSQLError(
        "A table is given by its name or path, as a fairsql.Query, or as a DataFrame, Arrow table or relation, "
        f"and this is {type(table).__name__}.{advice}"
    )


def table_text(table: object) -> str:
    """Return a table's name or a path as text, and refuse anything else."""
    if isinstance(table, os.PathLike):
        # A leading ./ keeps a bare file name from being taken for a table.
        path = str(os.fspath(table))
        return path if os.sep in path else f"{os.curdir}{os.sep}{path}"
    if not isinstance(table, str) or not table.strip():
        given = "empty" if isinstance(table, str) else type(table).__name__
        raise FairSQLError(f"Here a table is given by its name or path, and this is {given}.")
    return table
