"""The bins and special codes that the caller gives, checked against the table."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from fairsql._model.bins import MAX_CATEGORIES, Ranges
from fairsql._model.columns import Column, Value, key_of
from fairsql._model.errors import FairSQLError, listing
from fairsql._model.floats import Aliases, aliases_of, as_float32, as_written
from fairsql._roles.bins_option import as_list, by_column, cuts_of, is_list, number_for
from fairsql._tables.source import Source

SpecialArgument = Mapping[str, Sequence[float] | float] | Sequence[float]


@dataclass(frozen=True)
class GivenBins:
    """What `bins=` and `special=` say about one feature."""

    cuts: tuple[float, ...] = ()
    sets: tuple[tuple[Value, ...], ...] = ()  # the categories of each bin
    special: tuple[float, ...] = ()
    code_aliases: Aliases = ()  # the special codes as a FLOAT column holds them, where that differs
    kept_apart: Ranges | None = None  # for a given card: no bucket may reach across any of its cuts
    is_smoothed: bool = False  # the fit keeps its points in order and smooths them, so it can afford more bins

    @property
    def categories(self) -> list[Value]:
        """The categories of all the `sets`."""
        return [value for values in self.sets for value in values]


def given_bins_by_feature(
    source: Source,
    features: Sequence[Column],
    categorical: Collection[Column],
    bins: Mapping[Column, Any],
    special: object,
) -> dict[Column, GivenBins]:
    """Read `bins=` and `special=`. The result has only the features that either applies to."""
    if special is None or isinstance(special, Mapping):
        codes = by_column(source, "special", special, "")
    else:
        codes = {column: special for column in features if column.family == "number" and column not in categorical}
    require_features("special", codes, features)
    given = {}
    for column in features:
        if column.kind in ("text", "boolean") or column in categorical:
            if column in codes:
                raise FairSQLError(
                    f"special= is for numbers, and {column.name!r} holds categories, which get a bin each."
                )
            if column in bins:
                given[column] = _for_categories(column, as_list(bins[column]))
        elif column in bins or column in codes:
            cuts = _cuts(column, as_list(bins[column])) if column in bins else ()
            given[column] = _for_numbers(column, cuts, as_list(codes.get(column, ())))
    return given


def numbers_in_ranges(bins: Ranges) -> GivenBins:
    """Return how to count a column for a given card, whose cuts and codes may each also occur as a FLOAT holds them."""
    code_aliases = _code_aliases(bins.column, bins.special)
    codes = sorted({*bins.special, *(alias for alias, _ in code_aliases)})
    cut_aliases = [] if bins.cuts_start_bins else [alias for alias, _ in aliases_of(bins.cuts)]
    cuts = tuple(sorted({*bins.cuts, *cut_aliases, *codes}))
    kept_apart = Ranges(bins.column, cuts, False, special=tuple(codes), cuts_start_bins=bins.cuts_start_bins)
    return GivenBins(bins.cuts, special=bins.special, code_aliases=code_aliases, kept_apart=kept_apart)


def require_features(option: str, named: Iterable[Column], features: Collection[Column]) -> None:
    """Fail if an option names a column that is not a feature."""
    feature_names = {column.name for column in features}
    if others := [column.name for column in named if column.name not in feature_names]:
        raise FairSQLError(
            f"{option}= names {listing(others)}, which is not a feature. Drop it, or name it in features=."
        )


def _cuts(column: Column, entries: list[Any]) -> tuple[float, ...]:
    if any(map(is_list, entries)):
        raise FairSQLError(f"bins= lists categories of {column.name!r}, so name it in categorical= too.")
    return tuple(sorted({as_written(cut) for cut in cuts_of(column, entries)}))


def _for_numbers(column: Column, cuts: tuple[float, ...], entries: list[Any]) -> GivenBins:
    codes = sorted({as_written(number_for(column, entry, "special")) for entry in entries})
    return GivenBins(cuts, special=tuple(codes), code_aliases=_code_aliases(column, codes))


def _code_aliases(column: Column, codes: Sequence[float]) -> Aliases:
    if column.family != "number":
        return ()
    return tuple({as_float32(code): code for code in codes if as_float32(code) not in codes}.items())


def _for_categories(column: Column, entries: list[Any]) -> GivenBins:
    lists_categories = column.family == "number" or any(isinstance(entry, str) or is_list(entry) for entry in entries)
    if not lists_categories:
        return GivenBins(cuts=cuts_of(column, entries))  # which explains that text and booleans cannot be cut
    given = GivenBins(sets=tuple(tuple(_category(column, value) for value in as_list(entry)) for entry in entries))
    if not all(given.sets) or not 0 < len(given.categories) <= MAX_CATEGORIES:
        raise FairSQLError(f"bins= needs from 1 to {MAX_CATEGORIES} categories for {column.name!r}, and no empty bin.")
    keys: set[Value] = set()
    for value in given.categories:
        if key_of(value) in keys:
            raise FairSQLError(f"bins= lists {column.native(value)!r} of {column.name!r} twice. Put it in one bin.")
        keys.add(key_of(value))
    return given


def _category(column: Column, given: Any) -> Value:
    """Return a category that the user listed, in the form in which the column's values are read."""
    if hasattr(given, "item"):  # a NumPy scalar
        given = given.item()
    if given is None:
        return None
    if column.kind == "text":
        if not isinstance(given, str | int):
            raise FairSQLError(f"bins= needs text for {column.name!r}, not {given!r:.80}.")
        return None if key_of(str(given)) is None else str(given)
    number = float(given) if isinstance(given, bool) else number_for(column, given, "bins")
    if (column.kind == "integer" and not number.is_integer()) or (column.kind == "boolean" and number not in (0, 1)):
        raise FairSQLError(f"{column.name!r} is {column.kind}, so it cannot hold the {given!r} of bins=.")
    return as_written(number)
