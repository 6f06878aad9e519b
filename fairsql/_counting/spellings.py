"""Choose each value's commonest spelling, and warn of values that only look alike.

Values that look alike are not merged, since engines do not fold Unicode in the same way.
"""

import unicodedata

from fairsql._model.bins import Bins, Categories
from fairsql._model.columns import Value, key_of
from fairsql._model.errors import listing
from fairsql._model.notes import Note, warning
from fairsql._model.roles import Groups


def commonest_spellings(values: list[Value], weights: list[int]) -> dict[Value, Value]:
    """Map the key of each value (see `key_of`) to the spelling that has the most weight."""
    totals: dict[Value, int] = {}
    for value, weight in zip(values, weights, strict=True):
        spelled = value if isinstance(value, str) and key_of(value) is not None else key_of(value)
        totals[spelled] = totals.get(spelled, 0) + weight
    rarest_first = sorted(totals, key=lambda value: (totals[value], str(value)))
    return {key_of(value): value for value in rarest_first}  # the last spelling of a key wins


def lookalike_values(bins: Bins) -> list[Note]:
    """A warning if some categories differ only in ways that a reader would hardly see."""
    if not isinstance(bins, Categories):
        return []
    by_appearance: dict[str, list[str]] = {}
    for value in bins.values:
        if isinstance(value, str):
            by_appearance.setdefault(appearance(value), []).append(value)
    alike = [value for values in by_appearance.values() if len(values) > 1 for value in values]
    if not alike:
        return []
    return [
        warning(
            "lookalikes",
            f"{bins.column.name!r} has values that look alike but count as different: {listing(alike)}. They differ in "
            "spaces, hidden characters, a final period, non-ASCII case or Unicode form. If they mean the same, give "
            "them one spelling in a view.",
        )
    ]


def lookalike_groups(groups: Groups) -> list[Note]:
    """The warnings of `lookalike_values` for each sensitive column."""
    return [note for i in range(len(groups.columns)) for note in lookalike_values(groups.bins(i))]


def appearance(value: str) -> str:
    """Return a form that is equal for texts that a reader would take for the same."""
    normalized = unicodedata.normalize("NFKC", value)
    visible = "".join(character for character in normalized if unicodedata.category(character) != "Cf")
    return " ".join(visible.casefold().split()).removesuffix(".")
