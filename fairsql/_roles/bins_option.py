"""Read the `bins=` option, which cuts a sensitive column into groups or a feature into bins."""

from collections.abc import Mapping, Sequence
from datetime import UTC, date, datetime
from decimal import Decimal
from itertools import pairwise
from numbers import Real
from typing import Any

from fairsql._model.bins import MAX_CATEGORIES
from fairsql._model.columns import LARGEST_CUT, TIME_KINDS, Column
from fairsql._model.errors import FairSQLError
from fairsql._tables.source import Source

BinsArgument = Mapping[str, Sequence[Any]]


def by_column(source: Source, option: str, given: object, example: str) -> dict[Column, Any]:
    """An option that maps column names to values, keyed by the source's columns instead."""
    if given is None:
        return {}
    if not isinstance(given, Mapping):
        raise FairSQLError(f"{option}= takes a mapping from column names, such as {example}, not {given!r:.80}.")
    return {source.usable_column(name, f"{option}="): value for name, value in given.items()}


def bins_by_column(source: Source, bins: object) -> dict[Column, Any]:
    return by_column(source, "bins", bins, "{'age': [25, 40]}")


def with_bands(source: Source, columns: Sequence[Column], bins: BinsArgument | None) -> tuple[Column, ...]:
    """The sensitive columns, each with the bands that `bins=` gives it, if any."""
    given = bins_by_column(source, bins)
    return tuple(Column(c.name, c.kind, cuts_of(c, given[c])) if c in given else c for c in columns)


def cuts_of(column: Column, given: object) -> tuple[float, ...]:
    """The cuts that `bins=` gives for a column, checked and converted to numbers."""
    if column.kind in ("text", "boolean"):
        raise FairSQLError(
            f"bins= cannot cut {column.name!r}, which is {column.kind}. For a feature, list the categories of each "
            "bin, as in [['CA', 'OR'], ['NY']]; for a sensitive column, merge its values in a view."
        )
    cuts = tuple(number_for(column, cut, "bins") for cut in as_list(given))
    if not 0 < len(cuts) < MAX_CATEGORIES:
        raise FairSQLError(f"bins= needs from 1 to {MAX_CATEGORIES - 1} cuts for {column.name!r}, not {len(cuts)}.")
    if not all(a < b for a, b in pairwise(cuts)):
        raise FairSQLError(f"The cuts of {column.name!r} in bins= must rise, and {given!r:.200} do not. Sort them.")
    return cuts


def is_list(given: object) -> bool:
    """Whether an argument holds several values, as a list, a tuple or an array does."""
    return hasattr(given, "__iter__") and not isinstance(given, str | bytes | Mapping)


def as_list(given: Any) -> list[Any]:
    return list(given) if is_list(given) else [given]


def number_for(column: Column, given: Any, option: str) -> float:
    """A cut or a special code as a number to compare the column with. Dates become seconds since 1970."""
    number = None
    if column.kind in TIME_KINDS:
        number = _epoch_seconds(given)
    elif isinstance(given, Real | Decimal) and not isinstance(given, bool):
        number = float(given) + 0.0
    if number is None or not abs(number) < LARGEST_CUT:
        expected = "dates, such as '2025-01-31'," if column.kind in TIME_KINDS else "finite numbers"
        raise FairSQLError(f"{option}= needs {expected} for {column.name!r}, not {given!r:.80}.")
    return number


def _epoch_seconds(given: object) -> float | None:
    try:
        moment = datetime.fromisoformat(str(given)) if isinstance(given, str | date) else None
    except ValueError:
        return None
    return None if moment is None else moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() // 1
