"""Tell from its counts that a column is of no use as a feature: it is constant, or it numbers the rows."""

import numpy as np

from fairsql._counting.buckets import NumberCounts
from fairsql._counting.crosstab import distinct_up_to_query
from fairsql._counting.rows import Rows
from fairsql._features.counter import IDENTIFIER_MIN_VALUES, NAMED_IDENTIFIER_SHARE, CategoryCounts
from fairsql._model.arrays import row_totals
from fairsql._model.columns import LARGEST_EXACT_INTEGER, key_of
from fairsql._roles import vocabulary

_MOST_NUMBERS_PER_ROW = 1.25  # integers count as consecutive if their range is at most this many times their number
_VALUES_TESTED = 100_000


def constant_reason(counted: CategoryCounts | NumberCounts) -> str | None:
    """Return "constant" or "always missing" for a column of one value, and None for any other."""
    if isinstance(counted, CategoryCounts):
        values = {key_of(value) for value in counted.values}
    else:
        values = {*counted.low.tolist(), *counted.high.tolist()}
        if counted.missing.any():
            values.add(None)
    if len(values) > 1:
        return None
    return "always missing" if values == {None} else "constant"


def is_numeric_key(rows: Rows, counted: NumberCounts) -> bool:
    """Return whether a column holds unique integers that are nearly consecutive, or that are named like a key.

    In a column that is named like an identifier, such as `id_student`, they may repeat.
    """
    column = counted.column
    if column.family != "number" or len(counted.low) <= IDENTIFIER_MIN_VALUES or not _holds_integers(counted):
        return False
    if not (_is_consecutive(rows, counted) or vocabulary.names_key(column.name)):
        return False
    distinct_share = NAMED_IDENTIFIER_SHARE if vocabulary.names_identifier(column.name) else 1
    return _has_distinct_share(rows, counted, distinct_share)


def _holds_integers(counted: NumberCounts) -> bool:
    # Judged by value, since keys also arrive as DECIMAL, and as DOUBLE from pandas.
    edges = np.concatenate([counted.low, counted.high])
    return bool((np.isfinite(edges) & (edges == np.floor(edges))).all())


def _is_consecutive(rows: Rows, counted: NumberCounts) -> bool:
    # Rows that the fit leaves out take up numbers too, and rows with no value take none.
    share_present = counted.counts.sum() / rows.totals.sum()
    numbered_rows = (rows.count + rows.left_out) * share_present
    return bool(counted.high[-1] - _MOST_NUMBERS_PER_ROW * numbered_rows < counted.low[0])


def _has_distinct_share(rows: Rows, counted: NumberCounts, share: float) -> bool:
    """Return whether the column has at least this many distinct integers for each row."""
    weights = row_totals(counted.counts)
    integers_in_bucket = counted.high - counted.low + 1
    counts_are_exact = rows.weight is None and counted.low[-1] < LARGEST_EXACT_INTEGER
    if counts_are_exact and np.minimum(weights, integers_in_bucket).sum() < share * weights.sum():
        return False  # the buckets have no room for so many, which saves the query
    # The lowest values stand for all, since testing every one would take memory in step with the rows.
    if share == 1:
        highest_tested = counted.low[0] + _VALUES_TESTED
    else:
        most_values_so_far = np.minimum(weights / rows.unit, integers_in_bucket).cumsum()[:-1]
        highest_tested = counted.high[np.searchsorted(most_values_so_far, _VALUES_TESTED)]
    query = distinct_up_to_query(rows.values, rows.relation, counted.column, highest_tested)
    (tested,) = rows.source.fetch(query).to_pylist()
    return bool(tested["distinct"] >= share * tested["rows"])
