"""Choose each column's type from the shapes of all its cells. What could be read two ways is refused.

DuckDB would guess: F and yes become booleans, 1.234 a fraction, 03/05/2024 the third of May, and numbers with one
stray word categories. Each guess changes decisions without a sign.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from fairsql._engines.reader import Reader
from fairsql._engines.spreadsheets import guarded, unguarded
from fairsql._model.columns import TIME_KINDS, Habit, Kind
from fairsql._model.errors import FairSQLError, suggestion
from fairsql._sql import syntax as s
from fairsql._sql.syntax import Expr, Select
from fairsql._tables.csv import cells
from fairsql._tables.csv.cells import NO_BREAK_SPACES, TEXT, ColumnFormat
from fairsql._tables.csv.errors import explained
from fairsql._tables.csv.options import Expected, FileOptions
from fairsql._tables.csv.profiles import FEW_VALUES, ColumnProfile, profile_columns, unreadable_cells
from fairsql._tables.csv.totals import refuse_totals

# Sets of the shapes that `cells.shape` names.
_PROVES_DECIMAL_MARK = {".": {"plain point", "point", "thousands commas"}, ",": {"comma", "thousands points"}}
_UNCLEAR_MARK = {"point or thousands", "comma or thousands"}
_WITH_MARK = {*_UNCLEAR_MARK, *_PROVES_DECIMAL_MARK["."], *_PROVES_DECIMAL_MARK[","]}
_PLAIN_NUMBERS = {"whole", "code", "plain point"}
_NUMBERS = {*_PLAIN_NUMBERS, *_WITH_MARK, "spaced whole", "power"}
_YEAR_FIRST = {"date", "timestamp", "instant"}
_PROVES_DATE_ORDER = {"dmy": "day first", "mdy": "month first"}
_WITH_DATE_ORDER = {*_PROVES_DATE_ORDER.values(), "day or month first"}
_DATES = {*_YEAR_FIRST, *_WITH_DATE_ORDER, "named month", "short year"}

_OR_AS_TEXT = "or pass text=[{name!r}] to import_file if the column holds categories"


@dataclass(frozen=True)
class TextRows:
    """The rows of CSV files or of a sheet, with every cell as text."""

    path: str  # as the caller gave it, so perhaps a glob
    relation: Expr
    names: Sequence[str]
    separator: str
    is_csv: bool


@dataclass(frozen=True)
class ColumnTypes:
    """What was decided about the columns of some `TextRows`."""

    formats: Mapping[str, ColumnFormat]
    habits: tuple[Habit, ...]
    column_errors: dict[str, str]  # for each column that stays as written, the error to raise if it is used

    def apply_to(self, text_rows: Expr) -> Select:
        """Return a query of those rows, with each column in its type."""
        return s.select({name: cells.value(s.column(name), self.formats[name]) for name in self.formats}, text_rows)


@dataclass(frozen=True)
class _Hints:
    """What settles a decimal mark or a date order that a column's own cells leave open."""

    separator: str
    shapes_in_file: frozenset[str]  # of the columns that hold only numbers, or only dates
    training_habits: Sequence[Habit]

    def in_training(self, column: str, habit_field: Literal["decimal", "date_order"]) -> set[str]:
        """Return how the training file wrote that column or, if the column did not show it, the other columns."""
        by_column = {
            habit.column.lower(): way for habit in self.training_habits if (way := getattr(habit, habit_field))
        }
        return {by_column[column.lower()]} if column.lower() in by_column else set(by_column.values())


def choose_types(reader: Reader, rows: TextRows, options: FileOptions, expected: Expected) -> ColumnTypes:
    """Choose the type of every column. The columns of a model are read as it was fitted on them."""
    with explained(rows.path, options):
        profiles = profile_columns(reader, rows.path, rows.relation, rows.names)
    wanted_kinds = _wanted_kinds(rows, options, expected)
    unmixed = [column.shapes for column in profiles if column.shapes <= _NUMBERS or column.shapes <= _DATES]
    hints = _Hints(rows.separator, frozenset().union(*unmixed), expected.habits)

    formats: dict[str, ColumnFormat] = {}
    column_errors: dict[str, str] = {}
    for column in profiles:
        wanted = wanted_kinds.get(column.name.lower())
        is_key = expected.tie_break is not None and column.name.lower() == expected.tie_break.lower()
        if is_key and not column.shapes <= _NUMBERS - {"code"}:
            wanted = "text"  # as a number, a key would lose its leading zeros, or its last digits
        try:
            column_format = _choose_format(column, wanted, hints, options)
        except FairSQLError as error:
            column_format = TEXT
            column_errors[column.name] = str(error)
        if expected.columns and wanted is None and _has_plus_before_every_number(column):
            column_format = TEXT  # such as a telephone number
        if column_format.kind == "text":
            column_format = _text_format(column, expected.categories(column.name), is_csv=rows.is_csv)
        formats[column.name] = column_format

    # A number's shape proves it readable, but 30 February has the shape of a date.
    unproven = {name: formats[name] for name in formats if formats[name].kind in ("boolean", *TIME_KINDS)}
    for name, cell in unreadable_cells(reader, rows.relation, unproven).items():
        column_errors[name] = (
            f"The column {name!r} of {rows.path!r} holds {cell!r}, which is not {_in_words(formats[name])}. Correct it."
        )
        formats[name] = TEXT

    habits = [_habit(column, formats[column.name], expected.markers(column.name, options)) for column in profiles]
    types = ColumnTypes(formats, tuple(filter(None, habits)), column_errors)
    if rows.names[0].lower() not in map(str.lower, options.text):
        refuse_totals(types.apply_to(rows.relation), profiles[0], formats)
    return types


def _wanted_kinds(rows: TextRows, options: FileOptions, expected: Expected) -> dict[str, Kind]:
    """Return the kinds that a model or `text=` asks for, by the column's name in lower case."""
    wanted: dict[str, Kind] = {column.name.lower(): column.kind for column in expected.columns}
    for name in options.text:
        if name.lower() not in map(str.lower, rows.names):
            hint = suggestion(name, rows.names)
            raise FairSQLError(f"{rows.path!r} has no column {name!r}, which text= names.{hint}")
        wanted[name.lower()] = "text"
    return wanted


def _has_plus_before_every_number(column: ColumnProfile) -> bool:
    if not column.shapes or not column.shapes <= _NUMBERS:
        return False
    return all(column.by_shape[shape].all_start_with_plus for shape in column.shapes)


def _in_words(column_format: ColumnFormat) -> str:
    if column_format.kind == "boolean":
        return "true or false"
    return f"a date like {column_format.date_format}" if column_format.date_format else "a date"


def _habit(column: ColumnProfile, column_format: ColumnFormat, markers: tuple[str, ...]) -> Habit | None:
    """Return what a model should remember of the column, as a later file may not show it. None if there is nothing."""
    decimal: Literal[".", ","] | None = None
    if column_format.kind in ("integer", "number") and column.shapes & _WITH_MARK:
        decimal = "," if column_format.decimal == "," else "."
    has_date_order = column_format.kind in TIME_KINDS and column.shapes & _WITH_DATE_ORDER
    if not decimal and not has_date_order and markers == FileOptions().missing:
        return None
    return Habit(column.name, decimal, column_format.date_order if has_date_order else None, markers)


def _choose_format(column: ColumnProfile, wanted: Kind | None, hints: _Hints, options: FileOptions) -> ColumnFormat:
    """Return the column's format, or raise if it is in doubt. `wanted` is the kind that a model was fitted on."""
    shapes = column.shapes
    if wanted in ("text", "boolean"):
        return ColumnFormat(wanted)
    if wanted in TIME_KINDS:
        return _date_format(column, hints, options) if shapes else ColumnFormat(wanted)
    if wanted in ("integer", "number"):
        if strays := shapes - _NUMBERS:
            raise column.error(f"holds {column.example(strays)!r}, but the model was fitted on numbers there")
        return _number_format(column, wanted, hints, options)
    if not shapes:
        # A model accepts whole numbers in the place of text, so a column without any cell suits either.
        return TEXT if column.count() else ColumnFormat("integer")
    if shapes == {"boolean"}:
        return ColumnFormat("boolean")
    if "code" in shapes and shapes <= {"code", "whole"}:
        return TEXT
    if shapes <= _NUMBERS:
        return _number_format(column, None, hints, options)
    if shapes <= _DATES:
        return _date_format(column, hints, options)
    _require_categories(column)
    return TEXT


def _require_categories(column: ColumnProfile) -> None:
    """Refuse numbers or dates that a stray word or a unit would turn into categories."""
    shapes = column.shapes
    or_as_text = _OR_AS_TEXT.format(name=column.name)
    if shapes <= {*_NUMBERS, "amount", "measure"} and ("amount" in shapes or column.has_many_values(shapes)):
        raise column.error(
            f"holds numbers with a sign or unit, such as {column.example(['amount', 'measure'])!r}. "
            f"Save them as plain numbers, {or_as_text}"
        )
    for noun, regular in (("numbers", _NUMBERS), ("dates", _DATES)):
        regular_cells = column.count(regular)
        if not regular_cells:
            continue
        strays = shapes - regular
        stray_cells = column.count(strays)
        distinct_strays = column.count_distinct(strays)
        if distinct_strays > FEW_VALUES and 9 * stray_cells >= regular_cells:
            continue  # codes, some of which happen to be all digits
        # A real category, such as "3+" beside 0, 1 and 2, occurs many times.
        strays_are_rare = stray_cells < regular_cells and stray_cells < 5 * distinct_strays
        if strays_are_rare or column.has_many_values(regular):
            stray = column.example(strays)
            raise column.error(
                f"holds {regular_cells:,} {noun} and also {stray!r}. Correct it, or pass "
                f"missing=[{stray!r}] to import_file if it stands for no value, {or_as_text}"
            )


def _text_format(column: ColumnProfile, categories: Sequence[str], *, is_csv: bool) -> ColumnFormat:
    """Return the format that undoes what saving may have done to text.

    Saving may add no-break spaces, or an apostrophe that guards against a formula. `categories` are a model's.
    """
    letters = set("".join(categories))
    has_apostrophes = any(counted.any_starts_with_apostrophe for counted in column.by_shape.values())
    # The file under a view may change, and then hold a category that it lacks today.
    may_get_apostrophes = any(guarded(category) != category for category in categories)
    return replace(
        TEXT,
        plain_spaces=" " in letters and letters.isdisjoint(NO_BREAK_SPACES),
        guarded=is_csv and (has_apostrophes or may_get_apostrophes),
        keeps_apostrophe=tuple(category for category in categories if unguarded(category) != category),
    )


def _number_format(column: ColumnProfile, wanted: Kind | None, hints: _Hints, options: FileOptions) -> ColumnFormat:
    """Decide whether a column of numbers holds integers, and which decimal mark it uses."""
    shapes = column.shapes
    mark = options.decimal or _decimal_mark(column, wanted, hints)
    other_mark = "," if mark == "." else "."
    if contrary := shapes & _PROVES_DECIMAL_MARK[other_mark]:
        raise column.error(
            f"holds {column.example(contrary)!r}, but its decimal mark is taken to be {mark!r}. Write all its numbers "
            f"one way, {_OR_AS_TEXT.format(name=column.name)}"
        )
    three_decimals = "point or thousands" if mark == "." else "comma or thousands"
    # A code may have more digits than an integer holds.
    not_integers = {"plain point", "point", "comma", "power", three_decimals, "code"}
    is_integer = wanted != "number" and shapes.isdisjoint(not_integers)
    casts_as_written = mark == "." and shapes <= _PLAIN_NUMBERS
    return ColumnFormat(
        "integer" if is_integer else "number",
        decimal=None if casts_as_written else mark,
        has_markers="marker" in column.by_shape,
    )


def _decimal_mark(column: ColumnProfile, wanted: Kind | None, hints: _Hints) -> str:
    """Return the mark that the column shows, or else its file, a model's training file or the separator."""
    shapes = column.shapes
    if marks := [mark for mark, proof in _PROVES_DECIMAL_MARK.items() if shapes & proof]:
        return max(marks, key=lambda mark: column.count(_PROVES_DECIMAL_MARK[mark]))
    if not shapes & _UNCLEAR_MARK:
        return "."
    marks = [mark for mark, proof in _PROVES_DECIMAL_MARK.items() if hints.shapes_in_file & proof]
    if len(marks) != 1:
        marks = list(hints.in_training(column.name, "decimal")) or marks
    # 1.234 beside 999, with never a 1.5, is how thousands look.
    like_thousands = {"point or thousands", "whole"} <= shapes and wanted != "number"
    if not marks and hints.separator == "," and not like_thousands:
        marks = ["."]
    if len(marks) != 1 or shapes >= _UNCLEAR_MARK:
        raise column.error(
            f"holds {column.example(_UNCLEAR_MARK)!r}, where the mark may start decimals or group thousands. "
            "Pass decimal='.' or decimal=',' to import_file"
        )
    return marks[0]


def _date_format(column: ColumnProfile, hints: _Hints, options: FileOptions) -> ColumnFormat:
    """Decide whether a column of dates has times or time zones, and in which order it writes day and month."""
    shapes = column.shapes
    if options.date_format and not shapes <= _YEAR_FIRST:
        return _format_of_pattern(options.date_format)
    if strays := shapes - _DATES:
        raise column.error(f"holds {column.example(strays)!r}, but the model was fitted on dates there")
    if "instant" in shapes and len(shapes) > 1:
        raise column.error(
            f"holds {column.example(['instant'])!r} with a time zone and {column.example(shapes - {'instant'})!r} "
            "without. Write them all one way"
        )
    if "short year" in shapes:
        cell = column.example(["short year"])
        raise column.error(f"holds {cell!r}, whose year has two digits. {_pattern_advice(column, cell)}")
    kind: Kind = "date"
    if "instant" in shapes:
        kind = "instant"
    elif any(column.by_shape[shape].any_time_of_day for shape in shapes):
        kind = "timestamp"
    return ColumnFormat(kind, date_order=_date_order(column, hints))


def _date_order(column: ColumnProfile, hints: _Hints) -> Literal["dmy", "mdy"]:
    """Return the order that the column shows, or else its file or a model's training file."""
    orders = {order for order, proof in _PROVES_DATE_ORDER.items() if proof in column.shapes}
    if len(orders) == 2:
        raise column.error(
            f"holds {column.example(['day first'])!r} with the day first and {column.example(['month first'])!r} "
            "with the month first. Write them all one way"
        )
    if not orders:
        orders = {order for order, proof in _PROVES_DATE_ORDER.items() if proof in hints.shapes_in_file}
    if len(orders) != 1:
        orders = hints.in_training(column.name, "date_order")
    if "day or month first" in column.shapes and len(orders) != 1:
        cell = column.example(["day or month first"])
        raise column.error(
            f"holds {cell!r}, which may start with the day or the month. {_pattern_advice(column, cell)}"
        )
    return "mdy" if orders == {"mdy"} else "dmy"


def _format_of_pattern(pattern: str) -> ColumnFormat:
    """Return the format that a `strptime` pattern describes."""
    kind: Kind = "date"
    if "%z" in pattern.lower():
        kind = "instant"
    elif re.search("%-?[HI]", pattern):
        kind = "timestamp"
    day = re.search("%-?d", pattern)
    month = re.search("%-?m", pattern)
    month_first = day and month and month.start() < day.start()
    return ColumnFormat(kind, date_order="mdy" if month_first else "dmy", date_format=pattern)


def _pattern_advice(column: ColumnProfile, cell: str) -> str:
    """Return a sentence that offers each `date_format` that is written like the cell and reads the whole column."""
    patterns = [pattern for pattern in _patterns_like(cell) if column.is_readable_as(_format_of_pattern(pattern))]
    if not patterns:
        return "No one pattern reads all its dates, so write them all one way, such as 2024-05-25"
    return f"Pass {' or '.join(f'date_format={pattern!r}' for pattern in patterns)} to import_file"


def _patterns_like(cell: str) -> list[str]:
    """Return the `strptime` patterns that could read a date that ends in its year, and perhaps a time."""
    _, first_mark, middle, second_mark, year, *clock = re.split(r"(\W)", cell, maxsplit=3)
    ending = second_mark + ("%y" if len(year) == 2 else "%Y")
    if time := "".join(clock):
        has_am_or_pm = time.lower().endswith("m")
        ending += ", " if time.startswith(",") else " "
        ending += "%I:%M" if has_am_or_pm else "%H:%M"
        ending += ":%S" if time.count(":") == 2 else ""
        ending += ".%f" if "." in time else ""
        ending += " %p" if has_am_or_pm else ""
    orders = [("%d", "%b"), ("%d", "%B")] if middle.isalpha() else [("%d", "%m"), ("%m", "%d")]
    return [first + first_mark + second + ending for first, second in orders]
