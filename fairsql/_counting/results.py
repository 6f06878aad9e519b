"""The query that counts rows by many keys at once, and query results as NumPy arrays.

pyarrow's own conversions import pandas where it is installed, which would add a fifth to a first fit.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fairsql._model.arrays import Floats, Ints
from fairsql._sql import syntax as s
from fairsql._sql.syntax import Expr, Select


def grouped_counts_query(
    relation: Expr, keys: Sequence[Expr], weight: Expr | None = None, by: Mapping[str, Expr] | None = None
) -> Select:
    """Count the rows by each of the keys separately, in one scan. The keys must be of one type.

    The result has the key's index as `which`, its `value`, the columns of `by` and the total `weight`. Without a
    weight, each row counts once. `split_by_set` separates the keys' rows again.
    """
    read = {f"key_{i}": key for i, key in enumerate(keys)}
    key_columns = [s.column(name) for name in read]
    by_columns = [s.column(name) for name in by or {}]
    total = s.count_rows()
    if weight is not None:
        read["row_weight"] = weight
        total = s.cast(s.call("sum", s.column("row_weight")), "BIGINT")
    return s.select(
        {"which": s.grouping_set_index(key_columns), "value": s.coalesce(*key_columns), "weight": total},
        s.select({**read, **(by or {})}, relation),
        carry=by_columns,
        group=s.grouping_sets([*by_columns, key] for key in key_columns),
    )


def ints(column: pa.ChunkedArray) -> Ints:
    """A column that has no NULL, as integers."""
    return np.concatenate([np.zeros(0, np.int64), *map(np.from_dlpack, column.cast(pa.int64()).chunks)])


def floats(column: pa.ChunkedArray) -> Floats:
    """A column as floats, with NaN for NULL."""
    values = np.full(len(column), np.nan)
    present = column.drop_null().cast(pa.float64())
    values[ints(column.is_valid()) > 0] = np.concatenate([np.zeros(0), *map(np.from_dlpack, present.chunks)])
    return values


def split_by_set(result: pa.Table, sets: int) -> list[pa.Table]:
    """Split the result of a query with several grouping sets into one table for each value of `which`."""
    result = result.take(pc.sort_indices(result["which"]))
    bounds = np.searchsorted(ints(result["which"]), np.arange(sets + 1)).tolist()
    return [result.slice(bounds[i], bounds[i + 1] - bounds[i]) for i in range(sets)]
