"""SQL expressions over one cell of a CSV file: its shape, and the value that it spells."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from sqlglot import exp

from fairsql._engines.spreadsheets import FORMULA_START
from fairsql._model.columns import Kind
from fairsql._sql import syntax as s
from fairsql._sql.dialects import DIALECTS
from fairsql._sql.syntax import Expr

literal = DIALECTS["duckdb"].text  # any text as a SQL string

# These mean "missing" among numbers and dates. Among words they may be Namibia, or no insurance.
MARKERS = ("?", "-", ".", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "none", "\\n")
_TRUE = ("true", "t", "yes", "y", "1")
_FALSE = ("false", "f", "no", "n", "0")
NO_BREAK_SPACES = "\u00a0\u2007\u202f"

_SIGN = "[-+−]?"
_GROUP_SPACE = r"[ '’\x{a0}\x{202f}]"
_FIRST_GROUP = r"[1-9]\d{0,2}"
_EXPONENT = r"(e[-+]?\d+)"
_CLOCK = r"\d{1,2}:\d\d(:\d\d(\.\d+)?)?"
_TIME = rf"(,? {_CLOCK}( [ap]m)?)?"
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_YMD = r"\d{4}(-\d\d?-|/\d\d?/|\.\d\d?\.)\d\d?"
_OVER_12 = r"(1[3-9]|[23]\d)"
_DIGITS = r"\d[\d., ]*"
_CURRENCY = "[$€£¥₹]"

# The first that matches the whole cell, in any letter case, is its shape. Anything else is a "word".
_SHAPES = {
    "whole": r"[-+]?(0|[1-9]\d{0,17})",
    "code": r"\d+",
    "marker": "|".join(map(re.escape, MARKERS)),
    "boolean": "true|false",
    "total": "(grand )?totals?",
    "point or thousands": rf"{_SIGN}{_FIRST_GROUP}\.\d{{3}}",
    "plain point": rf"[-+]?(\d+\.\d*|\.\d+){_EXPONENT}?",
    "comma or thousands": rf"{_SIGN}{_FIRST_GROUP},\d{{3}}",
    "point": rf"{_SIGN}((\d+\.\d*|\.\d+){_EXPONENT}?|{_FIRST_GROUP}((,|{_GROUP_SPACE})\d{{3}})+\.\d+)",
    "comma": rf"{_SIGN}(\d*,\d+{_EXPONENT}?|{_FIRST_GROUP}((\.|{_GROUP_SPACE})\d{{3}})+,\d+)",
    "thousands commas": rf"{_SIGN}{_FIRST_GROUP}(,\d{{3}}){{2,5}}",
    "thousands points": rf"{_SIGN}{_FIRST_GROUP}(\.\d{{3}}){{2,5}}",
    "spaced whole": rf"−\d{{1,18}}|{_SIGN}{_FIRST_GROUP}({_GROUP_SPACE}\d{{3}}){{1,5}}",
    "power": rf"{_SIGN}(\de[-+]?\d+|\d+e[-+]\d+|inf|infinity)",
    "date": _YMD,
    "timestamp": rf"{_YMD}[ t]{_CLOCK}",
    "instant": rf"{_YMD}[ t]{_CLOCK} ?(z|utc|[-+]\d\d(:?\d\d)?)",
    "day first": rf"({_OVER_12}[-/]\d\d?[-/]|\d\d?\.\d\d?\.)\d{{4}}{_TIME}",
    "month first": rf"\d\d?[-/]{_OVER_12}[-/]\d{{4}}{_TIME}",
    "day or month first": rf"\d\d?[-/]\d\d?[-/]\d{{4}}{_TIME}",
    "named month": rf"(\d\d?[- ]{_MONTH}[- ]|{_MONTH} \d\d?,? )\d{{4}}{_TIME}",
    "short year": rf"(\d\d?/\d\d?/|\d\d\.\d\d\.|\d\d?[- ]{_MONTH}[- ])\d\d{_TIME}",
    "amount": rf"{_SIGN}({_CURRENCY} ?{_SIGN}{_DIGITS}|{_DIGITS}({_CURRENCY}|%))|\({_CURRENCY}?{_DIGITS}\)|{_DIGITS}-",
    "measure": rf"{_SIGN}{_DIGITS}[a-z/°]{{1,7}}",
}
# Most words fail this one quick test, and so need not be tried against every shape.
_KEYWORDS = "|".join(_SHAPES[name] for name in ("marker", "boolean", "total"))
_MAY_HAVE_A_SHAPE = rf"(?i)^([-+−.,(\d]|{_CURRENCY}|inf|{_MONTH} \d|({_KEYWORDS})$)"


@dataclass(frozen=True)
class ColumnFormat:
    """The type of a column, and how its cells are written."""

    kind: Kind
    decimal: str | None = None  # the decimal mark; None when the cells can be cast as they are
    has_markers: bool = True  # some cells are `MARKERS`
    date_order: Literal["dmy", "mdy"] = "dmy"
    date_format: str | None = None
    plain_spaces: bool = False  # no-break spaces become the ordinary ones that a model knows
    guarded: bool = False  # an apostrophe that keeps a spreadsheet from running a cell is dropped
    keeps_apostrophe: tuple[str, ...] = ()  # a model's categories that start with such an apostrophe themselves


TEXT = ColumnFormat("text")


def trimmed(cell: Expr) -> Expr:
    """Return the cell without the Unicode spaces around it."""
    return s.call("trim", cell)


def exactly(text: str) -> Expr:
    """Return a constant that equals only this very text, whatever the session's default collation."""
    return DIALECTS["duckdb"].as_text(literal(text))


def unless_missing(cell: Expr, missing: Sequence[str]) -> Expr:
    """Return NULL for a cell that is empty or one of `missing`, and otherwise the cell."""
    uncollated = DIALECTS["duckdb"].as_text(cell)  # or a default collation could make other text match a marker
    # DuckDB plans this form three times faster than NULLIF or IN, which counts in a wide file.
    return s.case([(literal(marker), None) for marker in ["", *missing]], cell, on=uncollated)


def shape(cell: Expr) -> Expr:
    """Return the name of the cell's shape: a key of `_SHAPES`, or "word"."""
    commonest, *others = [
        (s.call("regexp_full_match", cell, literal(f"(?i){pattern}")), s.string(name))
        for name, pattern in _SHAPES.items()
    ]
    is_plain_word = s.negate(s.call("regexp_matches", cell, literal(_MAY_HAVE_A_SHAPE)))
    return s.case([commonest, (is_plain_word, s.string("word")), *others], s.string("word"))


def value(cell: Expr, column_format: ColumnFormat) -> Expr:
    """Return the cell in its column's type. A marker is NULL, and so is a date or boolean that `is_unreadable`."""
    if column_format.kind == "text":
        return _text(cell, column_format)
    if column_format.kind == "boolean":
        return s.case([(_is_among(cell, _TRUE), exp.true()), (_is_among(cell, _FALSE), exp.false())])
    if column_format.kind in ("integer", "number"):
        return _number(cell, column_format)
    timestamp = _timestamp(cell, column_format)
    return s.cast(timestamp, "DATE") if column_format.kind == "date" else timestamp


def is_unreadable(cell: Expr, column_format: ColumnFormat) -> Expr:
    """Return whether the cell is no marker, and yet has no value in that format."""
    return s.all_of(s.negate(_is_among(cell, MARKERS)), s.is_null(value(cell, column_format)))


def _is_among(cell: Expr, words: Iterable[str]) -> Expr:
    # DuckDB would plan a long IN as a join, one for each column.
    return s.call("regexp_full_match", cell, literal("(?i)" + "|".join(map(re.escape, words))))


def _try_cast(cell: Expr, to: str) -> Expr:
    return exp.TryCast(this=cell, to=exp.DataType.build(to))


def _replace(cell: Expr, pattern: str, by: str) -> Expr:
    return s.call("regexp_replace", cell, literal(pattern), literal(by), s.string("gi"))


def _text(cell: Expr, column_format: ColumnFormat) -> Expr:
    if column_format.plain_spaces:
        cell = _replace(cell, f"[{NO_BREAK_SPACES}]", " ")
    if not column_format.guarded:
        return cell
    unguarded = _replace(cell, f"^'({FORMULA_START})", r"\1")
    if column_format.keeps_apostrophe:
        return s.case([(_is_among(cell, column_format.keeps_apostrophe), cell)], unguarded)
    return unguarded


def _number(cell: Expr, column_format: ColumnFormat) -> Expr:
    if column_format.has_markers:
        cell = s.case([(s.negate(_is_among(cell, MARKERS)), cell)])
    if column_format.decimal:
        thousands_mark = "," if column_format.decimal == "." else r"\."
        ungrouped = _replace(cell, f"{thousands_mark}|{_GROUP_SPACE}", "")
        cell = s.call("translate", ungrouped, literal(",−"), literal(".-"))
    # Not TRY_CAST: should the file change after it was examined, a word must fail rather than go missing.
    return s.cast(cell, "BIGINT" if column_format.kind == "integer" else "DOUBLE")


def _timestamp(cell: Expr, column_format: ColumnFormat) -> Expr:
    if column_format.date_format:
        return s.call("try_strptime", cell, literal(column_format.date_format))
    iso = _replace(s.call("upper", cell), r"^(\d{4})[/.](\d\d?)[/.]", r"\1-\2-")
    if column_format.kind == "instant":
        with_seconds = _replace(iso, r"([ T]\d\d?:\d\d)([^:\d])", r"\1:00\2")
        return _try_cast(_replace(with_seconds, " ([-+Z])", r"\1"), "TIMESTAMPTZ")
    all_digits = "%d %m %Y" if column_format.date_order == "dmy" else "%m %d %Y"
    days = [all_digits, "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y"]
    times = [""] if column_format.kind == "date" else ["", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p"]
    patterns = exp.Array(expressions=[s.string(day + time) for day in days for time in times])
    year_last = s.call("try_strptime", _replace(cell, "[-/., ]+", " "), patterns)
    starts_with_year = s.call("regexp_matches", cell, literal(r"^\d{4}"))
    return s.case([(starts_with_year, _try_cast(iso, "TIMESTAMP"))], year_last)
