"""Rows counted in bins that are already chosen."""

from collections.abc import Sequence

from fairsql._counting.results import ints, split_by_set
from fairsql._counting.rows import CELL, WEIGHT, Rows
from fairsql._features.counter import COLUMNS_PER_STATEMENT
from fairsql._model.arrays import Ints
from fairsql._model.bins import Bins
from fairsql._sql import syntax as s
from fairsql._sql.syntax import Expr, Select
from fairsql._sql.values import Values


def count_in_bins(rows: Rows, features: Sequence[Bins]) -> list[Ints]:
    """Per feature, the training weight by bin, group and label, with the two more bins of `bin_counts`."""
    counts = []
    for start in range(0, len(features), COLUMNS_PER_STATEMENT):
        some = features[start : start + COLUMNS_PER_STATEMENT]
        parts = split_by_set(rows.source.fetch(bin_counts_query(rows, some)), len(some))
        counts += [rows.to_array(own, ints(own["bin"]), b.size + 2)[:, 0] for b, own in zip(some, parts, strict=True)]
    return counts


def bin_counts_query(rows: Rows, features: Sequence[Bins]) -> Select:
    """`which` feature, its `bin`, the `cell` and the `weight` there.

    Two more numbers follow a feature's own bins: a missing value that has no bin, and a value never seen.
    """
    codes = {f"key_{i}": bin_code(rows.values, bins) for i, bins in enumerate(features)}
    keys, cell = [s.column(name) for name in codes], s.column(CELL)
    return s.select(
        {"which": s.which_set(keys), "bin": s.coalesce(*keys), "cell": cell, "weight": rows.total()},
        s.select(codes, rows.query(), carry=[cell, s.column(WEIGHT)]),
        group=s.grouping_sets([cell, key] for key in keys),
    )


def bin_code(values: Values, bins: Bins) -> Expr:
    value = values.value(bins.column)
    text = bins.column.kind == "text"
    missing = s.eq(values.key(value), s.string("")) if text else values.dialect.is_missing(value)
    return s.coalesce(values.lookup(bins), s.case([(missing, bins.size)], bins.size + 1))
