"""Reword DuckDB's errors about a CSV file, so that their advice applies to fairsql."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from fairsql._model.errors import FairSQLError
from fairsql._tables.csv.options import FileOptions


class ShortLineError(FairSQLError):
    """A line has one field, so it may hold nothing but blanks."""


class LineEndError(FairSQLError):
    """The file has a stray quote, or perhaps only a mix of Windows and Unix line ends."""


@contextmanager
def explained(name: str, options: FileOptions) -> Iterator[None]:
    """Reword DuckDB's errors within the block. They advise options of its own, among them one that drops rows."""
    try:
        yield
    except FairSQLError as error:
        if error.__cause__ is None:
            raise
        raise _reworded(error, name, options) from error


def _reworded(error: FairSQLError, name: str, options: FileOptions) -> FairSQLError:
    """Turn DuckDB's error about a CSV file into one that says where the fault is and how to mend it."""
    message = str(error.__cause__)
    named_file = re.search(r"^\s*file = (.+)$", message, re.MULTILINE)
    file = named_file[1] if named_file else name
    line_number = re.search(r"on Line: (\d+)", message)
    where = f"Line {line_number[1]} of {file!r}" if line_number else repr(file)

    if "Maximum line size" in message:
        return FairSQLError(
            f"{where} is over the limit of 2 MB for a line. Shorten its longest cell, or close an open double quote."
        )
    if "Invalid unicode" in message or "encoded" in message:
        return FairSQLError(
            f"{file!r} is not {options.encoding} text. Save it as UTF-8, or pass its encoding to import_file: "
            "encoding='latin-1' or encoding='utf-16'."
        )
    if widths := re.search(r"Expected Number of Columns: (\d+) Found: (\d+)", message):
        expected, actual = map(int, widths.groups())
        if actual >= expected:
            return FairSQLError(
                f"{where} has more than the {expected} fields of the header. "
                "Put a value that holds the separator in double quotes."
            )
        error_type = ShortLineError if actual == 1 else FairSQLError
        return error_type(f"{where} has fewer than the {expected} fields of the header. Complete or remove it.")
    if "unterminated quote" in message:
        return FairSQLError(
            f"{where} has a double quote that is never closed. Inside a quoted value, write a quote twice."
        )
    if "invalid state" in message:
        return LineEndError(
            f"{file!r} has a stray double quote, or mixed line ends that cannot be sorted out. Save it again."
        )
    return FairSQLError(f"Cannot read {name!r}. {str(error).splitlines()[0]}")
