"""Put a data frame into a form that its engine can read in place."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import duckdb
import pyarrow as pa

from fairsql._engines.reader import Reader, class_names
from fairsql._model.columns import Value
from fairsql._model.errors import FairSQLError
from fairsql._sql.tables import FRAME, Table, named_table, require_distinct

_SPARK = "pyspark.DataFrame"
# By package and class, so that none of them is imported. Each has the name that messages use.
_NAMES = {
    "pandas.DataFrame": "DataFrame",
    "polars.DataFrame": "DataFrame",
    "pyarrow.Table": "Arrow table",
    "duckdb.DuckDBPyRelation": "relation",
    _SPARK: "DataFrame",
}
IN_MEMORY = ("pandas.DataFrame", "polars.DataFrame", "pyarrow.Table")
_MOST_DIGITS = 38  # of a DECIMAL in DuckDB


@dataclass(frozen=True)
class Categorical:
    """What a frame's own type says about a column of categories."""

    values: tuple[Value, ...]
    ordered: bool  # whether `values` rise


def frame_kind(table: object) -> str | None:
    """Return the package and class of a frame, such as `pandas.DataFrame`, or None if it is no frame."""
    return next((kind for kind in class_names(table) if kind in _NAMES), None)


def open_frame(
    reader: Reader, frame: Any, kind: str, fitted_as_numbers: Collection[str]
) -> tuple[Reader, Table, dict[str, Categorical]]:
    """Return a reader that holds the frame, the table that it makes, and its categorical columns.

    `fitted_as_numbers` names, in lower case, the columns in which a model expects numbers.
    """
    name = _NAMES[kind]
    if reader.dialect.name != ("spark" if kind == _SPARK else "duckdb"):
        con = "its SparkSession" if kind == _SPARK else "a DuckDB connection, such as duckdb.connect()"
        raise FairSQLError(f"A {kind} cannot be read on {reader.dialect.name}. Pass {con}, or a table's name.")
    column_errors: dict[str, str] = {}
    categoricals: dict[str, Categorical] = {}
    if kind in IN_MEMORY:
        frame, column_errors = to_arrow(frame, kind)
        frame, too_long = _in_duckdb_types(frame, fitted_as_numbers)
        column_errors |= too_long
        categoricals = _categoricals(frame)
    elif kind != _SPARK:
        require_distinct(name, frame.columns)
    if not frame.columns:
        raise FairSQLError(f"The {name} has no columns.")

    reader = reader.with_frame(frame)
    try:
        table = reader.describe_query(name, named_table(FRAME))
    except FairSQLError:
        if kind in IN_MEMORY:
            _refuse_unreadable_column(frame, name)
        raise
    return reader, replace(table, origin="frame", column_errors=column_errors), categoricals


def to_arrow(frame: Any, kind: str) -> tuple[pa.Table, dict[str, str]]:
    """Return an `IN_MEMORY` frame as an Arrow table, and the error to raise for each column that mixes types."""
    column_errors: dict[str, str] = {}
    if kind == "pandas.DataFrame":
        frame, column_errors = _from_pandas(frame)
    elif kind == "polars.DataFrame":
        frame = _from_polars(frame)
    require_distinct(_NAMES[kind], frame.column_names)
    return frame, column_errors


def _from_pandas(frame: Any) -> tuple[pa.Table, dict[str, str]]:
    """Return a DataFrame as an Arrow table, and an error message for each column that fits no one type."""
    # Arrow shares the columns' memory. DuckDB's own scan would convert text on every pass, and type it by a sample.
    if frame.columns.nlevels > 1:
        raise FairSQLError("The DataFrame has several levels of column names. Give each column one name.")
    named_index_levels = [
        (name, frame.index.get_level_values(level))
        for level, name in enumerate(frame.index.names)
        if name is not None and name not in frame.columns
    ]
    names = []
    arrays = []
    column_errors = {}
    for label, values in [*named_index_levels, *frame.items()]:
        name = str(label)
        names.append(name)
        try:
            arrays.append(pa.array(_convertible(values), from_pandas=True))
        except (pa.ArrowException, OverflowError, TypeError):
            cells = [None if missing else cell for cell, missing in zip(values, values.isna(), strict=True)]
            types = " and ".join(sorted({type(cell).__name__ for cell in cells if cell is not None}))
            column_errors[name] = (
                f"The column {name!r} of the DataFrame holds {types} values, which fit no one type. "
                "Convert it with pandas.to_numeric or astype."
            )
            arrays.append(_as_text(cells))
    return pa.table(arrays, names=names), column_errors


def _convertible(values: Any) -> Any:
    """Return a pandas column in a dtype that Arrow converts with its meaning intact."""
    dtype = values.dtype
    if dtype.name == "category" and dtype.categories.dtype.name.startswith(("interval", "period")):
        return values.array.rename_categories(str)  # as pandas.cut makes them
    if dtype.name.startswith("Sparse"):
        return values.array.to_dense()
    return values


def _from_polars(frame: Any) -> pa.Table:
    import polars

    arrays = []
    for column in frame.get_columns():
        if column.dtype == polars.Object:  # Arrow would get the objects' addresses
            arrays.append(_as_text(column.to_list()))
            continue
        if str(column.dtype) in ("Int128", "UInt128"):  # Arrow has no such type
            column = _narrowed(column)
        try:
            arrays.append(column.to_arrow(compat_level=polars.CompatLevel.newest()))  # an older level copies all text
        except pa.ArrowException:
            raise _unreadable("DataFrame", column.name, column.dtype) from None
    return pa.table(arrays, names=frame.columns)


def _narrowed(integers: Any) -> Any:
    """Return a Polars column of 128-bit integers in the first type that keeps every digit."""
    import polars

    for dtype in (polars.Int64, polars.Decimal(_MOST_DIGITS, 0)):
        with suppress(polars.exceptions.PolarsError):
            return integers.cast(dtype)
    return integers.cast(polars.String)


def _as_text(cells: list[Any]) -> pa.Array:
    return pa.array([None if cell is None else str(cell) for cell in cells], pa.string())


def _in_duckdb_types(table: pa.Table, fitted_as_numbers: Collection[str]) -> tuple[pa.Table, dict[str, str]]:
    """Convert the columns that DuckDB would refuse or misread. Decimals too long for it become text, with an error."""
    column_errors = {}
    for position, (name, values) in enumerate(zip(table.column_names, table.columns, strict=True)):
        type_ = values.type
        if pa.types.is_float16(type_):
            values = values.cast(pa.float32())
        elif pa.types.is_decimal256(type_) or (pa.types.is_decimal(type_) and type_.scale < 0):
            try:
                values = values.cast(pa.decimal128(_MOST_DIGITS, min(max(type_.scale, 0), _MOST_DIGITS)))
            except pa.ArrowInvalid:
                values = values.cast(pa.string())
                column_errors[name] = (
                    f"The column {name!r} is {type_}, and needs more than the {_MOST_DIGITS} digits of a DuckDB "
                    "DECIMAL. Cast it to a float, or to a decimal with fewer digits."
                )
        elif getattr(type_, "extension_name", None) == "pandas.period" and name.lower() not in fitted_as_numbers:
            # DuckDB reads a period as its number since 1970, and a model that was fitted on those still gets them.
            values = _period_starts(values)
        else:
            continue
        table = table.set_column(position, name, values)
    return table, column_errors


def _period_starts(periods: pa.ChunkedArray) -> pa.Array:
    """Return the day on which each pandas period starts, or the time for periods shorter than a day."""
    starts = periods.to_pandas().dt.start_time
    timestamps = pa.array(starts, from_pandas=True)
    return timestamps.cast(pa.date32()) if starts.equals(starts.dt.normalize()) else timestamps


def _categoricals(table: pa.Table) -> dict[str, Categorical]:
    """Return the columns whose type says more than their values do: ordered categories, and numbers as categories."""
    categoricals = {}
    for name, column in zip(table.column_names, table.columns, strict=True):
        if not pa.types.is_dictionary(column.type):
            continue
        is_numeric = pa.types.is_integer(column.type.value_type) or pa.types.is_floating(column.type.value_type)
        if not (is_numeric or column.type.ordered):
            continue
        values = list(dict.fromkeys(value for chunk in column.chunks for value in chunk.dictionary.to_pylist()))
        if is_numeric:
            numbers = [float(value) for value in values if value is not None]
            rising = numbers if column.type.ordered else sorted(numbers)
            categoricals[name] = Categorical(tuple(rising), column.type.ordered)
        elif all(isinstance(value, str) for value in values):
            categoricals[name] = Categorical(tuple(values), ordered=True)
    return categoricals


def _refuse_unreadable_column(table: pa.Table, frame_name: str) -> None:
    """Name the first column whose type DuckDB lacks, which its own error does not."""
    with duckdb.connect() as con:
        for field in table.schema:
            try:
                con.from_arrow(table.select([field.name]))
            except duckdb.Error:
                raise _unreadable(frame_name, field.name, field.type) from None


def _unreadable(frame_name: str, column: str, type_: object) -> FairSQLError:
    return FairSQLError(
        f"The column {column!r} of the {frame_name} has the type {type_}, which DuckDB cannot read. "
        "Cast it, or drop it."
    )
