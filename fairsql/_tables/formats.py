"""Refuse a file that is not CSV, with the name of its real format and advice that fits it."""

import re
from collections.abc import Sequence
from pathlib import Path

from fairsql._model.errors import FairSQLError

_SAVE = "Save it as CSV or Parquet, or read it into a DataFrame and pass that"
_UNPACK = "Unpack it"
# Each entry has a pattern for the start of a file, the name of its format, and what the user should do.
_BINARY = [
    (rb"PK\x03\x04.*(xl/|\[Content_Types\]|_rels/|docProps/)", "an Excel workbook", "Rename it to end in .xlsx"),
    (rb"PK\x03\x04.*opendocument\.spreadsheet", "an OpenDocument spreadsheet", "Rename it to end in .ods"),
    (rb"PK\x03\x04", "a ZIP archive", _UNPACK),
    (
        rb"\xd0\xcf\x11\xe0",
        "an old or password-protected Excel workbook",
        "Rename it to end in .xls, or save it as CSV",
    ),
    (rb"PAR1\x15", "a Parquet file", "Rename it to end in .parquet"),
    (rb"SQLite format 3\0", "an SQLite database", _SAVE),
    (rb".{8}DUCK.\0", "a DuckDB database", "Connect to it, and name one of its tables"),
    (rb"ARROW1\0", "an Arrow or Feather file", _SAVE),
    (rb"\$FL[23]@", "an SPSS file", _SAVE),
    (rb"<stata_dta>", "a Stata file", _SAVE),
    (rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}", "a SAS file", _SAVE),
    (rb"%PDF-", "a PDF document", "Export the table itself as CSV"),
    (rb"BZh\d1AY|\xfd7zXZ|7z\xbc\xaf", "a bzip2, xz or 7z archive", _UNPACK),
]
_COMPRESSED = {".gz": (b"\x1f\x8b", "gzip"), ".zst": (b"\x28\xb5\x2f\xfd", "zstd")}
_TEXT = [
    (
        r"(\s*%[^\n]*\n)*\s*@relation\s",
        "an ARFF file",
        "Save it as CSV, or pass import_file the names of its attributes as columns= and the number of lines up "
        "to @data as skip=",
    ),
    (r'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:', "a JSON file", _SAVE),
    (r"\s*<(\?xml|!doctype|html|table)\b", "an HTML or XML file", _SAVE),
]


def require_text(file: str) -> None:
    """Refuse a local file whose first bytes show a binary format."""
    if "://" in file or not Path(file).is_file():
        return
    try:
        with Path(file).open("rb") as opened:
            head = opened.read(4096)
    except OSError as error:
        raise FairSQLError(f"Cannot read {file!r}: {error.strerror}.") from None
    for signature, format_name, advice in _BINARY:
        if re.match(signature, head, re.DOTALL):
            raise _not_csv(file, format_name, advice)
    for ending, (signature, format_name) in _COMPRESSED.items():
        if head.startswith(signature) and not file.lower().endswith(ending):
            raise _not_csv(file, f"a {format_name} archive", f"Add {ending} to its name")


def require_table_of_text(file: str, lines: Sequence[str]) -> None:
    """Refuse a text file whose first lines show a format other than CSV."""
    for start, format_name, advice in _TEXT:
        if re.match(start, "\n".join(lines), re.IGNORECASE):
            raise _not_csv(file, format_name, advice)


def _not_csv(file: str, format_name: str, advice: str) -> FairSQLError:
    return FairSQLError(f"{file!r} is {format_name}, not CSV. {advice}.")
