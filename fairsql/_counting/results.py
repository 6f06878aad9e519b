"""Query results as NumPy arrays.

pyarrow's own conversions import pandas where it is installed, which would add a fifth to a first fit.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fairsql._model.arrays import Floats, Ints


def ints(column: pa.ChunkedArray) -> Ints:
    """For a column with no NULL."""
    return np.concatenate([np.zeros(0, np.int64), *map(np.from_dlpack, column.cast(pa.int64()).chunks)])


def floats(column: pa.ChunkedArray) -> Floats:
    """NULL becomes NaN."""
    values = np.full(len(column), np.nan)
    present = column.drop_null().cast(pa.float64())
    values[ints(column.is_valid()) > 0] = np.concatenate([np.zeros(0), *map(np.from_dlpack, present.chunks)])
    return values


def split_by_set(found: pa.Table, parts: int) -> list[pa.Table]:
    """The rows for each value of `which`."""
    found = found.take(pc.sort_indices(found["which"]))
    bounds = np.searchsorted(ints(found["which"]), np.arange(parts + 1)).tolist()
    return [found.slice(bounds[i], bounds[i + 1] - bounds[i]) for i in range(parts)]
