"""The bin of a value in new rows, which may have none among the bins that were learned."""

from fairsql._model.bins import Bins
from fairsql._sql import syntax as s
from fairsql._sql.syntax import Expr
from fairsql._sql.values import Values


def bin_code(values: Values, bins: Bins) -> Expr:
    """The index of a row's bin. Two more follow the feature's own: a missing value with no bin, and an unseen value."""
    value = values.value(bins.column)
    is_text = bins.column.kind == "text"
    missing = s.eq(values.key(value), s.string("")) if is_text else values.dialect.is_missing(value)
    return s.coalesce(values.lookup(bins), s.case([(missing, bins.size)], bins.size + 1))
