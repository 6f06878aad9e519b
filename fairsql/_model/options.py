"""How an option is declared: once, with its default, its check and its help.

The help appears both in `help()` and beside the option's flag. Write it in Python's terms, as in `bins={'age': [40]}`,
and the command line rewords it as `--bins age=40`.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import MISSING, dataclass, field, fields
from numbers import Real
from typing import Any, Literal, Self

from fairsql._model.errors import FairSQLError, listing, suggestion

Names = str | Sequence[str]
Check = Callable[[str, Any], None]  # takes the option's name and value, and raises if the value is bad
# How a flag's value is written. "values" may be repeated, and "names" may also be listed with commas.
# "pairs" are a repeated COLUMN=VALUE, and give a mapping; a value without a column is passed on by itself.
Form = Literal["text", "values", "names", "number", "number or word", "whole", "switch", "yes or no", "pairs"]
REQUIRED: Any = MISSING


@dataclass(frozen=True)
class Option:
    metavar: str | None  # stands for the flag's value in the help, such as COLUMN
    help: str
    check: Check | None
    form: Form


@dataclass(frozen=True)
class Options:
    """The options of one step. Each field comes from `option`, or from one of its short forms below."""

    def __post_init__(self) -> None:
        for name, declared in self.declared().items():
            if declared.check:
                declared.check(name, getattr(self, name))

    @classmethod
    def declared(cls) -> dict[str, Option]:
        return {member.name: member.metadata["option"] for member in fields(cls)}

    @classmethod
    def among(cls, arguments: Mapping[str, Any]) -> Self:
        """Pick these options out of a public function's arguments, and ignore the others."""
        return cls(**{name: value for name, value in arguments.items() if name in cls.declared()})

    @classmethod
    def exactly(cls, keywords: Mapping[str, Any]) -> Self:
        """Make the options from a caller's `**keywords`, and refuse any that is not declared."""
        for name in keywords:
            if name not in cls.declared():
                raise FairSQLError(f"There is no option {name}=.{suggestion(name, cls.declared())}")
        return cls(**keywords)

    @property
    def given(self) -> dict[str, Any]:
        """The options that differ from their defaults."""
        values = {member: getattr(self, member.name) for member in fields(self)}
        return {member.name: value for member, value in values.items() if _differs(value, member.default)}


def _differs(value: object, default: object) -> bool:
    # Names may come as an array, which has no single answer to !=.
    return value is not default and (not isinstance(value, str | int) or value != default)


def option(default: Any, metavar: str | None, help: str, check: Check | None = None, *, form: Form = "text") -> Any:
    """Declare a keyword-only field of an `Options` class."""
    return field(default=default, kw_only=True, metadata={"option": Option(metavar, help, check, form)})


def column(help: str, default: Any = None) -> Any:
    return option(default, "COLUMN", help)


def columns(help: str, default: Any = None) -> Any:
    return option(default, "COLUMNS", help, form="names")


def choice(default: str, choices: Sequence[str], help: str) -> Any:
    listed = f"{help} One of {', '.join(choices)}; by default {default}."
    return option(default, "NAME", listed, lambda name, value: require_choice(name, value, choices))


def switch(help: str) -> Any:
    return option(False, None, help, lambda name, value: require_choice(name, value, [False, True]), form="switch")


def share(help: str) -> Any:
    return option(None, "SHARE", help, require_share, form="number")


def number(help: str, wanted: str, allowed: Callable[[Any], bool]) -> Any:
    """Declare an optional number. `wanted` says in words, for the error, which values are `allowed`."""
    return option(None, "NUMBER", help, lambda name, value: require_number(name, value, wanted, allowed), form="number")


def whole(default: int, low: int, high: int, help: str) -> Any:
    return option(default, "N", help, lambda name, value: require_whole(name, value, low, high), form="whole")


def names_in(option: str, given: Names | None) -> tuple[str, ...]:
    """The names in an option that takes one name or several, without repeats."""
    if given is None:
        return ()
    names: list[Any] = [given] if isinstance(given, str) or not hasattr(given, "__iter__") else list(given)
    if not all(isinstance(name, str) for name in names):
        raise FairSQLError(f"{option}= takes a name or a list of names, not {given!r}.")
    return tuple(dict.fromkeys(names))


def require_choice(option: str, value: object, choices: Sequence[object]) -> None:
    if value not in choices:
        hint = suggestion(str(value), map(str, choices))
        raise FairSQLError(f"{option}={value!r} is not one of {listing(choices)}.{hint}")


def require_number(option: str, value: object, wanted: str, allowed: Callable[[Any], bool]) -> None:
    """Refuse anything but a finite number that is `allowed`, or None, which means that it was not given."""
    if value is None:
        return
    if isinstance(value, bool) or not isinstance(value, Real) or not (math.isfinite(value) and allowed(value)):
        raise FairSQLError(f"{option}= must be a number {wanted}, not {value!r}.")


def require_share(option: str, value: object) -> None:
    require_number(option, value, "from 0 to 1", lambda x: 0 <= x <= 1)


def require_whole(option: str, value: object, low: int, high: int) -> None:
    if isinstance(value, bool) or not hasattr(value, "__index__") or not low <= value.__index__() <= high:
        raise FairSQLError(f"{option}= must be a whole number from {low:,} to {high:,}, not {value!r}.")
