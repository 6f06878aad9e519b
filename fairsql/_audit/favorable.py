"""Work out which values of a decision or a label are the good ones for a person."""

import csv
import re
from dataclasses import dataclass

import numpy as np

from fairsql._counting.crosstab import Crosstab
from fairsql._model.arrays import NO, UNKNOWN, YES, Ints
from fairsql._model.bins import Categories
from fairsql._model.columns import Column, Value, key_of
from fairsql._model.errors import FairSQLError, listing
from fairsql._model.notes import Note, warning
from fairsql._roles import vocabulary
from fairsql._roles.bins_option import as_list
from fairsql._roles.inference import resolve_target, shown
from fairsql._sql import syntax as s
from fairsql._sql.syntax import Expr
from fairsql._sql.values import ValueExpressions

_MOST_VALUES = 50  # of a column whose favorable values the caller lists


@dataclass(frozen=True)
class FavorableValues:
    """A column's values, divided into the favorable ones and the rest."""

    column: Column
    yes: tuple[Value, ...]
    no: tuple[Value, ...]
    caveats: tuple[Note, ...] = ()  # about how they were divided

    @staticmethod
    def of_boolean(column: Column) -> "FavorableValues":
        return FavorableValues(column, (1.0,), (0.0,))

    @staticmethod
    def among(column: Column, values: list[Value], favorable: list[Value], *caveats: Note) -> "FavorableValues":
        yes = tuple(value for value in values if value in favorable)
        no = tuple(value for value in values if value not in favorable)
        return FavorableValues(column, yes, no, caveats)

    def yes_no_codes(self, counted: Crosstab) -> Ints:
        """Return YES, NO or UNKNOWN for each entry of the crosstab."""
        code_by_key = dict.fromkeys(map(key_of, self.yes), YES) | {None: UNKNOWN}
        return np.array([code_by_key.get(key_of(value), NO) for value in counted.cells[self.column]], dtype=np.int64)

    def lookup(self, values: ValueExpressions) -> Expr:
        """Return the SQL for a row's YES, NO or NULL."""
        codes = [YES] * len(self.yes) + [NO] * len(self.no)
        if self.column.kind == "text":
            return values.lookup(Categories(self.column, self.yes + self.no), codes)
        # Numbers have no other spellings, and for so few of them a CASE is faster than a lookup.
        literals = map(values.literal, self.yes + self.no)
        return s.case(zip(literals, codes, strict=True), on=values.value(self.column))

    def notes(self, heading: str) -> list[Note]:
        """Return the note that says which values were counted, and then any caveats."""
        yes = " or ".join(map(self.column.show, self.yes))
        no = " or ".join(map(self.column.show, self.no))
        text = f"{self.column.name} = {yes}" if self.yes else f"no value of {self.column.name}"
        if self.no and (len(self.yes), len(self.no)) != (1, 1):
            text += f"; not {no}"
        return [Note("direction", f"{heading}: {text}."), *self.caveats]


def favorable_labels(counted: Crosstab, label: Column, given: object) -> FavorableValues:
    """Divide the labels by `favorable=`. Two labels are divided as a fit would divide them."""
    values = counted.values(label)
    if len(values) != 2 or len(as_list(given)) != 1:
        return _divide(label, values, "favorable", given)
    target, notes = resolve_target(counted.source, label, values, as_list(given)[0])
    return FavorableValues.among(label, values, [target.favorable], *notes)


def favorable_decisions(
    counted: Crosstab, decision: Column, given: object, labels: FavorableValues | None
) -> FavorableValues:
    """Divide the decisions by `selected=`. Without it, decisions spelled like the labels mean what the labels mean."""
    values = counted.values(decision)
    if given is not None or not labels or not labels.yes or _name_gives_meaning(decision, values):
        return _divide(decision, values, "selected", given)
    label_keys = {key_of(value) for value in labels.yes + labels.no}
    if decision.family != labels.column.family or not label_keys.issuperset(map(key_of, values)):
        return _divide(decision, values, "selected", None)
    if vocabulary.truth(labels.yes[0]) is False:
        favorable = labels.column.native(labels.yes[0])
        raise FairSQLError(
            f"The favorable label is {favorable!r}, so {decision.name!r} could predict the label or "
            f"say who is selected, which are opposites. Name its favorable value, as in "
            f"selected={favorable!r} for a prediction."
        )
    favorable_keys = {key_of(value) for value in labels.yes}
    return FavorableValues.among(decision, values, [value for value in values if key_of(value) in favorable_keys])


def _name_gives_meaning(column: Column, values: list[Value]) -> bool:
    """Whether the column is a plain yes or no to something good or bad, such as `hired` or `denied`."""
    is_yes_or_no = all(vocabulary.truth(value) is not None for value in values)
    bare_name = re.sub(r"^(is|was)_?", "", column.name, flags=re.IGNORECASE)
    return is_yes_or_no and (vocabulary.names_adverse(column.name) or vocabulary.sentiment(bare_name) is True)


def _divide(column: Column, values: list[Value], option: str, given: object) -> FavorableValues:
    """Divide the values as the option says, or else by what the words mean."""
    if len(values) > (2 if given is None else _MOST_VALUES):
        fix = f"List the favorable ones in {option}=." if len(values) <= _MOST_VALUES else "Map it to two in a view."
        raise FairSQLError(
            f"{column.name!r} must have at most two values, and it has {len(values):,}: {shown(column, values)}. {fix}"
        )
    yes_is_bad = vocabulary.names_adverse(column.name) and _name_gives_meaning(column, values)
    is_good = [not vocabulary.truth(value) if yes_is_bad else _is_good(value) for value in values]
    if given is not None:
        return _divide_as_given(column, values, option, as_list(given), only_unfavorable=is_good == [False])

    good = [value for value, meaning in zip(values, is_good, strict=True) if meaning]
    if yes_is_bad and values and len(set(is_good)) == len(values):
        return FavorableValues.among(column, values, good, _adverse_name_warning(column, values, good, option))
    # A bare "yes" or 1 beside a word of unknown meaning is not enough to go by.
    if len(good) == 1 and (None not in is_good or any(map(vocabulary.sentiment, values))):
        return FavorableValues.among(column, values, good)
    if is_good in ([], [False]):
        return FavorableValues.among(column, values, [])
    raise FairSQLError(
        f"Cannot tell which value of {column.name!r} is {option}: {shown(column, values)}. "
        f"Name it, as in {option}={column.native(values[0])!r}."
    )


def _is_good(value: Value) -> bool | None:
    """Whether the value is a word for something good, or a yes. It is None if the word is not known."""
    sentiment = vocabulary.sentiment(value)
    return vocabulary.truth(value) if sentiment is None else sentiment


def _adverse_name_warning(column: Column, values: list[Value], good: list[Value], option: str) -> Note:
    taken = f"{column.name} = {column.native(good[0])!r}" if good else f"no value of {column.name}"
    other = next((repr(column.native(value)) for value in values if value not in good), "")
    return warning(
        "direction",
        f"Took {taken} as {option}, since the name means something bad. If that is wrong, pass {option}={other}.",
    )


def _divide_as_given(
    column: Column, values: list[Value], option: str, given: list[object], *, only_unfavorable: bool
) -> FavorableValues:
    """A given value that never occurs may be a typing error, unless the column holds nothing but a plain "no"."""
    if not given:
        raise FairSQLError(f"{option}= is empty. List at least one value of {column.name!r}.")
    given = [value for listed in given for value in _split_at_commas(listed, column, values)]
    indexes = [vocabulary.matching(value, column, values) for value in given]
    favorable = [values[index] for index in indexes if index is not None]
    absent = [value for value, index in zip(given, indexes, strict=True) if index is None]
    if not absent or (only_unfavorable and not favorable):
        return FavorableValues.among(column, values, favorable)
    named = f"{option}={absent[0]!r}" if len(given) == 1 else f"{listing(absent)} of {option}="
    message = f"{named} never occurs in {column.name!r}, whose values are {shown(column, values) or 'all NULL'}."
    if not favorable and len(values) > 1:
        raise FairSQLError(message)
    return FavorableValues.among(column, values, favorable, warning("direction", message))


def _split_at_commas(given: object, column: Column, values: list[Value]) -> list[object]:
    """Return the values that a text such as "hired,offered" lists, unless it is itself one of the column's values."""
    if not isinstance(given, str) or "," not in given or vocabulary.matching(given, column, values) is not None:
        return [given]
    return [value for line in csv.reader(given.splitlines(), skipinitialspace=True) for value in line]
