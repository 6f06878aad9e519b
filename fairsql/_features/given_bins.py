"""The bins and special codes that the caller gives, checked against the table."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from fairsql._model.bins import MAX_CATEGORIES
from fairsql._model.columns import Column, Value, key_of
from fairsql._model.errors import FairSQLError, listing
from fairsql._roles.bins_option import as_list, by_column, cuts_of, is_list, number_for
from fairsql._tables.source import Source


@dataclass(frozen=True)
class GivenBins:
    """What the caller said about one feature's bins."""

    cuts: tuple[float, ...] = ()
    sets: tuple[tuple[Value, ...], ...] = ()
    special: tuple[float, ...] = ()


SpecialArgument = Mapping[str, Sequence[float] | float] | Sequence[float]


def given_for(
    source: Source,
    features: Sequence[Column],
    categorical: Collection[Column],
    own_bins: Mapping[Column, Any],
    special: object,
) -> dict[Column, GivenBins]:
    """For the features of which the caller said something."""
    numeric = [column for column in features if column.family == "number"]
    if special is None or isinstance(special, Mapping):
        codes = by_column(source, "special", special, "")
    else:
        codes = dict.fromkeys((column for column in numeric if column not in categorical), special)
    require_features("special", codes, features)
    found = {}
    for column in (column for column in features if column in own_bins or column in codes):
        categories = column.kind in ("text", "boolean") or column in categorical
        if column in codes and categories:
            raise FairSQLError(f"special= is for numbers, and {column.name!r} holds categories, which get a bin each.")
        numbers = sorted({number_for(column, code, "special") for code in as_list(codes.get(column, ()))})
        given = GivenBins(special=tuple(numbers))
        if column in own_bins:
            entries = as_list(own_bins[column])
            if categories and (
                column.kind in ("integer", "number") or any(isinstance(e, str) or is_list(e) for e in entries)
            ):
                given = GivenBins(sets=sets_of(column, entries))
            elif not categories and any(map(is_list, entries)):
                raise FairSQLError(f"bins= lists categories of {column.name!r}, so name it in categorical= too.")
            else:
                given = replace(given, cuts=cuts_of(column, entries))
        found[column] = given
    return found


def require_features(option: str, named: Iterable[Column], features: Collection[Column]) -> None:
    if strangers := [column.name for column in named if column.name not in {own.name for own in features}]:
        raise FairSQLError(
            f"{option}= names {listing(strangers)}, which is not a feature. Drop it, or name it in features=."
        )


def sets_of(column: Column, given: object) -> tuple[tuple[Value, ...], ...]:
    sets = tuple(tuple(_category(column, value) for value in as_list(own)) for own in as_list(given))
    values = [value for own in sets for value in own]
    if not all(sets) or not 0 < len(values) <= MAX_CATEGORIES:
        raise FairSQLError(f"bins= needs from 1 to {MAX_CATEGORIES} categories for {column.name!r}, and no empty bin.")
    keys = [key_of(value) for value in values]
    for position, value in enumerate(values):
        if keys[position] in keys[:position]:
            raise FairSQLError(f"bins= lists {column.native(value)!r} of {column.name!r} twice. Put it in one bin.")
    return sets


def _category(column: Column, given: Any) -> Value:
    given = given.item() if hasattr(given, "item") else given
    if given is None or (column.kind == "text" and isinstance(given, str | int)):
        return None if given is None or key_of(str(given)) is None else str(given)
    if column.kind == "text":
        raise FairSQLError(f"bins= needs text for {column.name!r}, not {given!r:.80}.")
    number = float(given) if isinstance(given, bool) else number_for(column, given, "bins")
    if (column.kind == "integer" and not number.is_integer()) or (column.kind == "boolean" and number not in (0, 1)):
        raise FairSQLError(f"{column.name!r} is {column.kind}, so it cannot hold the {given!r} of bins=.")
    return number
