"""Which values of a decision or a label are the good ones for a person."""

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
from fairsql._sql.syntax import Expr
from fairsql._sql.values import Values

_MOST_VALUES = 50


@dataclass(frozen=True)
class FavorableValues:
    column: Column
    yes: tuple[Value, ...]
    no: tuple[Value, ...]
    doubts: tuple[Note, ...] = ()

    @staticmethod
    def of_boolean(column: Column) -> "FavorableValues":
        return FavorableValues(column, (1.0,), (0.0,))

    @staticmethod
    def among(column: Column, values: list[Value], yes: list[Value], *doubts: Note) -> "FavorableValues":
        return FavorableValues(
            column, tuple(v for v in values if v in yes), tuple(v for v in values if v not in yes), doubts
        )

    def answers(self, counted: Crosstab) -> Ints:
        answer = dict.fromkeys(map(key_of, self.yes), YES) | {None: UNKNOWN}
        return np.array([answer.get(key_of(value), NO) for value in counted.cells[self.column]], dtype=np.int64)

    def lookup(self, values: Values) -> Expr:
        """YES, NO or NULL."""
        return values.lookup(Categories(self.column, self.yes + self.no), [YES] * len(self.yes) + [NO] * len(self.no))

    def notes(self, word: str) -> list[Note]:
        yes, no = ([*map(self.column.show, own)] for own in (self.yes, self.no))
        said = f"{self.column.name} = {' or '.join(yes)}" if yes else f"no value of {self.column.name}"
        if len(yes) + len(no) > 2 or (no and not yes):
            said += f"; not {' or '.join(no)}" if no else ""
        return [Note("direction", f"{word}: {said}."), *self.doubts]


def favorable_labels(counted: Crosstab, label: Column, given: object) -> FavorableValues:
    values = counted.values(label)
    if len(values) != 2 or len(as_list(given)) != 1:
        return _sides(label, values, "favorable", given)
    target, notes = resolve_target(counted.source, label, values, as_list(given)[0])
    return FavorableValues.among(label, values, [target.favorable], *notes)


def favorable_decisions(
    counted: Crosstab, decision: Column, given: object, labels: FavorableValues | None
) -> FavorableValues:
    """Decisions that are spelled like the labels mean what the labels mean, unless they could be a plain yes."""
    values = counted.values(decision)
    if given is not None or not labels or not labels.yes or _name_tells(decision, values):
        return _sides(decision, values, "selected", given)
    label = labels.column
    if decision.family != label.family or not {*map(key_of, values)} <= {*map(key_of, labels.yes + labels.no)}:
        return _sides(decision, values, "selected", None)
    if vocabulary.truth(labels.yes[0]) is False:
        favorable = label.native(labels.yes[0])
        raise FairSQLError(
            f"The favorable label is {favorable!r}, so {decision.name!r} could predict the label or "
            f"say who is selected, which are opposites. Name its favorable value, as in "
            f"selected={favorable!r} for a prediction."
        )
    return FavorableValues.among(
        decision, values, [value for value in values if key_of(value) in map(key_of, labels.yes)]
    )


def _name_tells(column: Column, values: list[Value]) -> bool:
    """Whether it is a plain yes or no to something good or bad, such as `hired` or `denied`."""
    plain = all(vocabulary.truth(value) is not None for value in values)
    good = re.sub(r"^(is|was)_?", "", column.name, flags=re.IGNORECASE)
    return plain and (vocabulary.names_adverse(column.name) or vocabulary.sentiment(good) is True)


def _sides(column: Column, values: list[Value], option: str, given: object) -> FavorableValues:
    found = shown(column, values)
    if len(values) > (2 if given is None else _MOST_VALUES):
        fix = f"List the favorable ones in {option}=." if len(values) <= _MOST_VALUES else "Map it to two in a view."
        raise FairSQLError(f"{column.name!r} must have at most two values, and it has {len(values):,}: {found}. {fix}")
    adverse = vocabulary.names_adverse(column.name) and _name_tells(column, values)
    if adverse:
        meanings: list[bool | None] = [not vocabulary.truth(value) for value in values]
    else:
        meanings = [vocabulary.truth(v) if vocabulary.sentiment(v) is None else vocabulary.sentiment(v) for v in values]
    if given is not None:
        return _given(column, values, option, as_list(given), only_no=meanings == [False])
    if adverse and values and len(set(meanings)) == len(values):
        yes = [value for value, good in zip(values, meanings, strict=True) if good]
        taken = f"{column.name} = {column.native(yes[0])!r}" if yes else f"no value of {column.name}"
        other = next((column.native(value) for value in values if value not in yes), None)
        advice = f"If that is wrong, pass {option}=" + ("." if other is None else f"{other!r}.")
        doubt = warning("direction", f"Took {taken} as {option}, since the name means something bad. {advice}")
        return FavorableValues.among(column, values, yes, doubt)
    if meanings.count(True) == 1 and (None not in meanings or any(map(vocabulary.sentiment, values))):
        return FavorableValues.among(column, values, [values[meanings.index(True)]])
    if meanings in ([], [False]):
        return FavorableValues.among(column, values, [])
    raise FairSQLError(
        f"Cannot tell which value of {column.name!r} is {option}: {found}. "
        f"Name it, as in {option}={column.native(values[0])!r}."
    )


def _given(column: Column, values: list[Value], option: str, given: list[object], *, only_no: bool) -> FavorableValues:
    if not given:
        raise FairSQLError(f"{option}= is empty. List at least one value of {column.name!r}.")
    places = [vocabulary.matching(value, column, values) for value in given]
    yes = [values[place] for place in places if place is not None]
    absent = [value for value, place in zip(given, places, strict=True) if place is None]
    if not absent or (only_no and not yes):
        return FavorableValues.among(column, values, yes)
    named = f"{option}={absent[0]!r}" if len(given) == 1 else f"{listing(absent)} of {option}="
    message = f"{named} never occurs in {column.name!r}, whose values are {shown(column, values) or 'all NULL'}."
    if not yes and len(values) > 1:
        raise FairSQLError(message)
    return FavorableValues.among(column, values, yes, warning("direction", message))
