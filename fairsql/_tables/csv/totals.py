"""Tell a row of totals, which would be counted as a person, from a row whose first value is the word "total"."""

import math
from collections.abc import Mapping

from fairsql._sql import syntax as s
from fairsql._sql.syntax import Expr, Select
from fairsql._tables.csv.cells import MARKERS, ColumnFormat, literal
from fairsql._tables.csv.profiles import ColumnProfile

_FILLERS = ("all", "both", "total", "totals", "overall", *MARKERS)  # what a row of totals has in its text columns


def refuse_totals(typed_rows: Expr, first_column: ColumnProfile, formats: Mapping[str, ColumnFormat]) -> None:
    """Refuse a file whose first column says "total" once, if that row seems to sum up the others."""
    if first_column.count(["total"]) != 1 or first_column.count() == 1:
        return
    # Among numbers or dates the word is no ordinary value.
    if "word" not in first_column.shapes or _sums_up_the_rest(typed_rows, first_column, formats):
        raise first_column.error(
            f"holds {first_column.example(['total'])!r} once, which looks like a row of totals. "
            f"Remove that row, or pass text=[{first_column.name!r}] to import_file to keep it"
        )


def _sums_up_the_rest(typed_rows: Expr, first_column: ColumnProfile, formats: Mapping[str, ColumnFormat]) -> bool:
    is_numeric = {name: formats[name].kind in ("integer", "number") for name in formats if name != first_column.name}
    if not is_numeric:
        return False
    is_suspect = s.eq(s.column(first_column.name), literal(first_column.example(["total"])))
    (comparison,) = first_column.reader.fetch(_compare_with_rest(typed_rows, is_suspect, is_numeric)).to_pylist()
    has_real_text = []
    for i, numeric in enumerate(is_numeric.values()):
        value = comparison[f"value_{i}"]
        other_values = comparison[f"others_{i}"]
        if numeric:
            if value and other_values > 1 and math.isclose(value, comparison[f"sum_{i}"], rel_tol=0.002):
                return True
        elif other_values:
            has_real_text.append(value is not None and value.lower() not in _FILLERS)
    # A person has a group and a label, and a summary has only figures.
    return bool(has_real_text) and not any(has_real_text)


def _compare_with_rest(typed_rows: Expr, is_suspect: Expr, is_numeric: Mapping[str, bool]) -> Select:
    """Return a query of each column's `value` in the suspect row, how many `others` have one, and their `sum`.

    Zeros do not count as values.
    """
    outputs: dict[str, Expr] = {}
    for i, (name, numeric) in enumerate(is_numeric.items()):
        value = s.cast(s.column(name), "DOUBLE" if numeric else "TEXT")
        other_value = s.case([(is_suspect, None)], s.call("nullif", value, 0) if numeric else value)
        outputs[f"value_{i}"] = s.call("max", s.case([(is_suspect, value)]))
        outputs[f"others_{i}"] = s.call("count", other_value)
        if numeric:
            outputs[f"sum_{i}"] = s.call("sum", other_value)
    return s.select(outputs, typed_rows)
