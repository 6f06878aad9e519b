"""Say in plain words what is wrong with the user's own condition, in place of the engine's view of the whole query."""

import re

from fairsql._model.errors import listing, suggestion
from fairsql._sql.query import query_name
from fairsql._sql.tables import Table

_MISSING_COLUMN = re.compile(
    r"""column (?:with name )?["'`](.+?)["'`] (?:not found|does not exist|cannot be resolved)""", re.IGNORECASE
)
_QUOTES = "Text goes in single quotes, as in status = 'hired', and a column's name with spaces in double quotes."


def is_about_types(engine_message: str) -> bool:
    return bool(re.search("Conversion Error|Cannot compare|invalid input syntax", engine_message))


def condition_problem(condition: str, table: Table, engine_message: str) -> str:
    """Return the message for a condition that the engine refused."""
    start = f"The condition {query_name(condition)}"
    if missing := _MISSING_COLUMN.search(engine_message):
        names = [column.name for column in table.columns]
        hint = suggestion(missing[1], names) or f" Its columns are {listing(names, 30)}."
        return f"{start} reads {missing[1]!r} as a column, and {table.name!r} has none of that name.{hint} {_QUOTES}"
    reason = re.sub(r"^.*?(Parser|Binder|Catalog|Conversion) Error: ", "", engine_message.partition("\n")[0]).rstrip(
        ".! "
    )
    if re.search("syntax error|unterminated", reason, re.IGNORECASE):
        return f"{start} is not complete SQL, or lacks a quote. {_QUOTES}"
    if is_about_types(engine_message):
        return (
            f"{start} mixes kinds of value, such as text and a number. A date is written as '2025-01-31'. {_QUOTES} "
            f"The database says: {reason}."
        )
    return f"{start} cannot be used: {reason}. {_QUOTES}"
