"""Columns, and the values that fairsql reads from them."""

import math
import string
from collections.abc import Sequence
from datetime import UTC, date, datetime, timedelta
from itertools import pairwise
from typing import Literal

import msgspec
from msgspec.structs import replace

from fairsql._model.floats import as_float32

# "instant" is a timestamp with a zone, "null" the type of a bare NULL, "other" whatever cannot be binned.
Kind = Literal["text", "boolean", "integer", "number", "date", "timestamp", "instant", "null", "other"]
TIME_KINDS = ("date", "timestamp", "instant")

# Every column is read as text or as a DOUBLE: booleans as 1 and 0, times as whole seconds since 1970.
Value = str | float | None
Native = str | float | int | bool | date | None  # a value in the type that the user knows it by

BLANKS = " \t\n\r"
LARGEST_EXACT_INTEGER = 2**53
LARGEST_CUT = 1e38  # a cut that the user gives must fit a FLOAT
_ASCII_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
_EPOCH = datetime(1970, 1, 1)
_FIRST_SECOND = (datetime.min - _EPOCH).total_seconds()
_LAST_SECOND = (datetime.max - _EPOCH).total_seconds() - 1


class Record(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """An immutable value that can be stored in a model file."""


class Column(Record, frozen=True, omit_defaults=True):
    """A column of a table, with the kind of value that it holds."""

    name: str
    kind: Kind
    bands: tuple[float, ...] = ()  # cuts that each start a band; the column's values are then the bands' numbers

    @property
    def family(self) -> str:
        """The kind, with all numbers as "number" and all times as "time". At scoring, any of a family will do."""
        if self.kind in TIME_KINDS:
            return "time"
        return "number" if self.kind == "integer" else self.kind

    def native(self, value: Value) -> Native:
        """Return a value as the user knows it: a date in place of seconds, or a band's name in place of its number."""
        if value is None or isinstance(value, str):
            return value and value.strip(BLANKS)
        if self.bands:
            return band_names([replace(self, bands=()).show(cut) for cut in self.bands])[int(value)]
        if self.kind == "boolean":
            return bool(value)
        if self.kind == "integer" and value.is_integer():
            return int(value)
        if self.kind not in TIME_KINDS:
            return value
        moment = _EPOCH + timedelta(seconds=min(max(value, _FIRST_SECOND), _LAST_SECOND))
        if self.kind == "date":
            return moment.date()
        return moment.replace(tzinfo=UTC) if self.kind == "instant" else moment

    def show(self, value: Value) -> str:
        """Return a value as text for a message or a table."""
        native = self.native(value)
        if isinstance(native, float):
            return f"{native:.15g}"
        return "NULL" if native is None else str(native)


class Habit(Record, frozen=True):
    """How a column was written in the file that a model was fitted on."""

    column: str
    decimal: Literal[".", ","] | None = None
    date_order: Literal["dmy", "mdy"] | None = None
    markers: tuple[str, ...] = ()  # the cells that stood for no value


def band_names(starts: Sequence[str]) -> list[str]:
    """Return the names of the ranges that these cuts start, and of the one below them."""
    between = [f"{start} to under {stop}" for start, stop in pairwise(starts)]
    return [f"under {starts[0]}", *between, f"{starts[-1]} and over"]


def band_start(cut: float) -> float:
    """Return the lowest number that counts as reaching a user's cut. As a FLOAT, 0.7 is a little under 0.7."""
    return cut if cut.is_integer() else min(cut, as_float32(cut))


def key_of(value: Value) -> Value:
    """Return what a value is matched by: text without surrounding blanks or ASCII case, and None if missing."""
    if isinstance(value, str):
        return value.strip(BLANKS).translate(_ASCII_LOWER) or None
    return None if value is None or math.isnan(value) else value + 0.0  # adding 0 turns -0.0 into 0.0


def key_order(value: Value) -> tuple[bool, str | float]:
    """A sort key for the values of one column that no engine's collation affects. The missing value is last."""
    key = key_of(value)
    return (True, 0.0) if key is None else (False, key)
