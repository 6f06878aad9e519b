"""Check the columns that `knockout=` names."""

from collections.abc import Sequence

from fairsql._counting.crosstab import Crosstab
from fairsql._counting.rows import Rows
from fairsql._model.arrays import labelled
from fairsql._model.columns import Column
from fairsql._model.errors import FairSQLError, listing
from fairsql._model.knockouts import MAX_KNOCKOUTS, is_unclear
from fairsql._model.options import Names, names_in
from fairsql._roles.inference import shown
from fairsql._tables.source import Source

_ADVICE = "Make a true/false column for the rule in a view, such as arrears > 2 AS in_arrears."


def knockout_columns(source: Source, given: Names | None, taken: Sequence[Column | None]) -> tuple[Column, ...]:
    """Return the knock-out columns. `taken` are the columns that have another role."""
    columns = tuple(dict.fromkeys(source.usable_column(name, "knockout=") for name in names_in("knockout", given)))
    if len(columns) > MAX_KNOCKOUTS:
        raise FairSQLError(f"knockout= takes up to {MAX_KNOCKOUTS} columns, not {len(columns)}. Join some in a view.")
    for column in columns:
        if column.name in [other.name for other in taken if other]:
            raise FairSQLError(f"{column.name!r} cannot be a knock-out and also sensitive, the weight, score or key.")
        if column.family == "time":
            raise FairSQLError(f"knockout= needs yes/no columns, and {column.name!r} holds dates. {_ADVICE}")
    return columns


def require_yes_or_no(counted: Crosstab, knockouts: Sequence[Column]) -> None:
    """Refuse a knock-out column that has any value but yes, no and the missing one."""
    for column in knockouts:
        values = counted.values(column)
        if others := [v for v in values if is_unclear(v) or (isinstance(v, float) and v not in (0, 1))]:
            raise FairSQLError(
                f"knockout= needs yes/no columns, and {column.name!r} holds {shown(column, others)}. {_ADVICE}"
            )


def require_rows_left(rows: Rows, knockouts: Sequence[Column], *, needs_labels: bool) -> None:
    """Refuse knock-outs that leave no row, or only one label to learn from."""
    if not rows.knocked_out_count:
        return
    names = listing(column.name for column in knockouts)
    advice = "In a knock-out column, yes must mean that the row is refused."
    if not rows.count:
        raise FairSQLError(f"Every row is knocked out by {names}. {advice}")
    if needs_labels and not labelled(rows.totals).sum(axis=0).all():
        raise FairSQLError(f"The rows that {names} does not knock out lack one of the two labels. {advice}")
