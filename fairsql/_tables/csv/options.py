"""What is known of a file before it is read: the caller's options, and the columns that a model expects."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from fairsql._model.columns import Column, Habit, key_of
from fairsql._model.errors import FairSQLError
from fairsql._model.options import Options, option, require_choice, require_whole

Spellings = Mapping[str, Sequence[str]]  # a model's categories by column, both in lower case


def _check_encoding(name: str, value: object) -> None:
    if not isinstance(value, str):
        raise FairSQLError(f"{name}= must be a name, such as 'latin-1', not {value!r}.")


def _check_separator(name: str, value: object) -> None:
    if value is not None and not (isinstance(value, str) and len(value) == 1 and value not in '"\r\n'):
        raise FairSQLError(f"{name}= must be one character, such as ';', not {value!r}.")


def _check_sheet(name: str, value: object) -> None:
    if value is not None and not isinstance(value, str):
        raise FairSQLError(f"{name}= must be a sheet's name, such as 'Sheet1', not {value!r}.")


def _check_skip(name: str, value: object) -> None:
    if value is not None:
        require_whole(name, value, 0, 10_000)


def _check_decimal(name: str, value: object) -> None:
    require_choice(name, value, [None, ".", ","])


def _check_date_format(name: str, value: object) -> None:
    if value is not None and not (isinstance(value, str) and "%" in value):
        raise FairSQLError(f"{name}= must be a pattern, such as '%d/%m/%Y', not {value!r}.")


@dataclass(frozen=True)
class FileOptions(Options):
    """The options of `import_file`."""

    columns: tuple[str, ...] = option((), "COLUMNS", "The column names, for a file without a header.", form="names")
    encoding: str = option(
        "utf-8", "NAME", "The file's encoding: utf-8 (the default), latin-1 or utf-16.", _check_encoding
    )
    separator: str | None = option(
        None, "CHARACTER", "The character between the fields; by default it is detected.", _check_separator
    )
    skip: int | None = option(None, "N", "The number of lines above the header.", _check_skip, form="whole")
    decimal: str | None = option(None, "MARK", "The decimal mark, a point or a comma.", _check_decimal)
    date_format: str | None = option(None, "PATTERN", "How dates are written, such as %d/%m/%Y.", _check_date_format)
    missing: tuple[str, ...] = option(
        ("?",), "CELLS", "The cells that stand for no value in any column; by default a question mark.", form="names"
    )
    text: tuple[str, ...] = option((), "COLUMNS", "Columns to keep as text, exactly as written.", form="names")
    sheet: str | None = option(None, "NAME", "The sheet to read, if a workbook has several.", _check_sheet)


@dataclass(frozen=True)
class Expected:
    """What a model knows about the file that it is to read."""

    columns: Sequence[Column] = ()
    habits: Sequence[Habit] = ()
    spellings: Spellings = field(default_factory=dict)
    tie_break: str | None = None  # the name of its key

    def markers(self, column: str, options: FileOptions) -> tuple[str, ...]:
        """Return the cells that stand for no value in a column. One of the model's categories never does."""
        in_training = (habit.markers for habit in self.habits if habit.column.lower() == column.lower())
        markers = next(in_training, options.missing)
        return tuple(marker for marker in markers if key_of(marker) not in self.categories(column))

    def categories(self, column: str) -> Sequence[str]:
        """Return the model's categories of a text column, in lower case."""
        return self.spellings.get(column.lower(), ())

    def has_column(self, name: str) -> bool:
        return any(column.name.lower() == name.lower() for column in self.columns)
