"""Write a server's scored rows to a local file.

The rows arrive a batch at a time, and go to a Parquet file beside the output. A DuckDB in memory takes over from there,
so the gates and the file formats are the same as for any other batch.
"""

import json
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from decimal import Decimal
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from fairsql._engines.duckdb import score_files
from fairsql._engines.duckdb.publisher import DuckDBPublisher, read_parquet
from fairsql._engines.duckdb.reader import DuckDBReader, open_database
from fairsql._engines.local_files import explaining_failures
from fairsql._engines.outputs import Destination
from fairsql._engines.publisher import Publisher
from fairsql._engines.reader import ARROW_TYPES
from fairsql._model.columns import Column
from fairsql._sql import syntax as s
from fairsql._sql.syntax import Expr, Select
from fairsql._sql.tables import Table

_CELLS_PER_BATCH = 200_000
_MOST_DIGITS = 38  # of a DECIMAL in Parquet and DuckDB
_BY_TYPE_NAME = {"tinyint": pa.int8(), "smallint": pa.int16(), "integer": pa.int32(), "real": pa.float32()}


@contextmanager
def local_publisher() -> Iterator[DuckDBPublisher]:
    """Yield the publisher of an empty DuckDB in memory, which can write files."""
    with closing(open_database(":memory:", read_only=False)) as con:
        yield DuckDBPublisher(DuckDBReader(con))


@contextmanager
def downloaded(server: Publisher, query: Select, into: Destination) -> Iterator[tuple[Publisher, Table, Select]]:
    """Run the query on the server. Yield a local publisher, the table that holds the rows, and a query of them all."""
    path = score_files.checked_path(into)
    score_files.require_free(path, into)
    described = server.reader.describe_query(into.name, query)
    with (
        explaining_failures(path),
        tempfile.TemporaryDirectory(prefix=".fairsql-", dir=path.parent, ignore_cleanup_errors=True) as folder,
        local_publisher() as local,
    ):
        file = Path(folder, "downloaded")
        _download(server, described, file)
        table = local.reader.describe_relation(into.name, read_parquet(file))
        columns = {column.name: s.column(column.name, "source") for column in described.columns}
        for column in described.columns:
            if _is_decimal(described, column):
                columns[column.name] = _as_decimal(local.reader, table.relation, columns[column.name])
        yield local, table, s.select(columns, table.relation)


def _download(server: Publisher, table: Table, file: Path) -> None:
    """Stream a server's table into a Parquet file, a batch of rows at a time."""
    schema = pa.schema({column.name: _arrow_type(table, column) for column in table.columns})
    batch_size = max(_CELLS_PER_BATCH // len(schema), 1)
    with pq.ParquetWriter(file, schema) as writer, server.streaming(table) as cursor:
        while rows := cursor.fetchmany(batch_size):
            by_column = zip(zip(*rows, strict=True), schema.types, strict=True)
            writer.write_table(pa.table([_array(values, type_) for values, type_ in by_column], schema=schema))


def _arrow_type(table: Table, column: Column) -> pa.DataType:
    # A decimal may have any number of digits, so it travels as text.
    if _is_decimal(table, column):
        return pa.string()
    return _BY_TYPE_NAME.get(table.types[column.name]) or ARROW_TYPES.get(column.kind, pa.string())


def _is_decimal(table: Table, column: Column) -> bool:
    return column.kind == "number" and table.types[column.name].startswith(("numeric", "decimal"))


def _array(values: Sequence[Any], type_: pa.DataType) -> pa.Array:
    if type_ == pa.string():
        values = [value if value is None or isinstance(value, str) else _as_text(value) for value in values]
    return pa.array(values, type_)


def _as_text(value: object) -> str:
    if isinstance(value, list | tuple | dict):
        return json.dumps(value, ensure_ascii=False, default=_as_text)
    if isinstance(value, bytes):
        return value.hex()
    return format(value, "f") if isinstance(value, Decimal) else str(value)


def _as_decimal(reader: DuckDBReader, relation: Expr, text: Expr) -> Expr:
    """Return the text of numbers as the DECIMAL that holds them all exactly, or unchanged if there is none."""
    whole_digits, decimals = (s.call("length", s.call("split_part", text, s.string("."), part)) for part in (1, 2))
    is_special = s.call("regexp_matches", text, s.string("[NI]"))  # NaN or Infinity
    measures = {"whole": whole_digits, "decimals": decimals, "special": s.cast(is_special, "INT")}
    largest = {name: s.coalesce(s.call("max", measure), 0) for name, measure in measures.items()}
    (row,) = reader.fetch(s.select(largest, relation)).to_pylist()
    if row["special"] or row["whole"] + row["decimals"] > _MOST_DIGITS:
        return text
    return s.cast(text, f"DECIMAL({_MOST_DIGITS}, {row['decimals']})")
