"""Find a CSV file's separator and header from its first lines, and refuse lines that are no rows of data.

DuckDB's sniffer cannot do this. It skips every row above one that has a field too many, takes a title padded with
separators for the header, reads a ragged or space-separated file as one column, and renames a repeated name.
"""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from fairsql._model.errors import FairSQLError, listing
from fairsql._tables.csv.cells import MARKERS
from fairsql._tables.csv.options import FileOptions

LINES_NEEDED = 200
# The first of equally good separators wins. Commas also stand inside numbers and spaces inside text, so they go last.
_SEPARATORS = "\t;|, "


@dataclass(frozen=True)
class Layout:
    """Where a file's cells are."""

    separator: str
    skip: int  # the lines above the header, or above the first row if there is none
    header: bool
    names: tuple[str, ...]  # empty for a column without a name
    padded: bool = False  # short lines are filled up, because some hold only blanks
    mixed_line_ends: bool = False

    @property
    def first_row(self) -> int:
        """The number of lines above the first row of data."""
        return self.skip + self.header


@dataclass(frozen=True)
class _Record:
    """One line, split into cells."""

    start: int  # the lines above it; as in DuckDB, a line break inside quotes does not count
    cells: list[str]

    @property
    def filled(self) -> int:
        """The number of cells that are not empty."""
        return sum(map(bool, self.cells))


def find_layout(path: str, lines: Sequence[str], options: FileOptions) -> Layout:
    """Return the layout that a file's first lines show."""
    separator, records = _split(path, lines, options)
    width = _usual_width(records)
    if options.skip is None:
        records = _below_title(records, width, headerless=bool(options.columns))
    if options.columns:
        return _layout_with_given_names(path, records, separator, width, options)

    header = records[0]
    if options.skip is None and _starts_with_data(records):
        raise FairSQLError(
            f"{path!r} seems to have no header: line {header.start + 1} holds {listing(header.cells, 5)}. "
            f"Pass its {width} names as columns= to import_file, or skip={header.start} if that line is the header."
        )
    names = padded_names(header.cells, width)
    while len(names) > width and not names[-1]:
        names.pop()
    if len(names) > 1 and not names[0] and any(record.cells[0] for record in records):
        names[0] = "row_name"  # pandas and R leave this column unnamed
    _require_distinct(names, f"The header of {path!r}")
    _refuse_units(path, names, records[1:], options)
    return Layout(separator, header.start, header=True, names=tuple(names))


def padded_names(names: Sequence[str], width: int) -> list[str]:
    """Return the names, followed by an empty one for each further column."""
    return [*names, *[""] * (width - len(names))]


def refuse_footer(path: str, last_lines: Sequence[str], separator: str) -> None:
    """Refuse a note under the data, such as `Source: HR system`, which would be counted as a person.

    Like a title, it fills at most half as many cells as the rows do. An empty row sets it apart from them.
    """
    records = _records(last_lines, 0, separator)
    if not records:
        return
    usual_filled = median(record.filled for record in records[: len(records) // 2 + 1])
    last_row = max(i for i, record in enumerate(records) if 2 * record.filled > usual_filled)
    is_double_spaced = last_row > 1 and all(b.start > a.start + 1 for a, b in pairwise(records[: last_row + 1]))
    if is_double_spaced:
        return
    for above, record in pairwise(records[last_row:]):
        first_text = next(filter(None, record.cells))
        if record.start > above.start + 1 and any(map(str.isalpha, first_text)):
            raise FairSQLError(
                f"Under the data of {path!r} come an empty row and then {first_text[:200]!r}, which looks like a note "
                "or a row of totals. Remove it. If it is a row of data, remove the empty row above it."
            )


def _split(path: str, lines: Sequence[str], options: FileOptions) -> tuple[str, list[_Record]]:
    """Return the separator that splits the lines most evenly, and the records that it gives."""
    skip = options.skip or 0
    splits = {mark: _records(lines, skip, mark) for mark in options.separator or _SEPARATORS}
    if not any(splits.values()):
        raise FairSQLError(f"{path!r} has nothing after skip={skip} lines." if skip else f"{path!r} is empty.")
    separator = max(splits, key=lambda mark: _regularity(splits[mark], mark))
    records = splits[separator]
    if not options.separator and not _regularity(records, separator) and len(options.columns) != 1:
        raise FairSQLError(
            f"Found no separator in {path!r}: no comma, semicolon, tab, bar or space splits its lines alike. "
            "Pass separator= to import_file."
        )
    if not records:
        raise FairSQLError(f"{path!r} holds only separators.")
    return separator, records


def _records(lines: Sequence[str], skip: int, separator: str) -> list[_Record]:
    """Split the lines after the first `skip`, and leave out the empty ones."""
    records = []
    with suppress(csv.Error):  # a huge field; the lines before it must do
        for start, cells in enumerate(csv.reader(lines, delimiter=separator, skipinitialspace=separator != " ")):
            records.append(_Record(start, [cell.strip() for cell in cells]))
    return [record for record in records[skip:] if record.filled]


def _usual_width(records: Sequence[_Record]) -> int:
    """Return the commonest number of cells. Records of two cells count half, and those of one cell not at all."""
    widths = Counter(len(record.cells) for record in records)
    return max(widths, key=lambda width: (widths[width] * min(width - 1, 2), width))


def _regularity(records: Sequence[_Record], separator: str) -> float:
    """Return the share of the records that have the usual width, or 0 if the separator does not split them."""
    width = _usual_width(records) if records else 1
    if width == 1:
        return 0
    share = sum(len(record.cells) == width for record in records) / len(records)
    if separator == " ":  # spaces split any text, so they are a last resort
        return share / 10 if share > 0.9 else 0
    return share


def _below_title(records: list[_Record], width: int, *, headerless: bool) -> list[_Record]:
    """Drop the title. It, or a line such as `Exported: today`, fills at most half of the columns."""
    full_width = [record for record in records if len(record.cells) == width]
    most_filled = max(record.filled for record in full_width)

    def is_title(record: _Record) -> bool:
        if headerless:
            # A row of data must never pass for a title, however many gaps it has.
            return record.filled == 1 and len(record.cells) < width
        is_comment = record.cells[0].startswith("#") and record.filled < most_filled
        if is_comment or 2 * record.filled <= most_filled:
            return True
        return len(record.cells) != width and _starts_with_header(full_width)

    for i, record in enumerate(records):
        if not is_title(record):
            return records[i:]
    return records


def _starts_with_header(records: Sequence[_Record]) -> bool:
    return len(records) > 2 and not _starts_with_data(records) and _starts_with_data(records[1:])


def _starts_with_data(records: Sequence[_Record]) -> bool:
    """Tell a first row of data from a header, which has far fewer numbers and values that recur in their column."""
    first = records[0].cells
    others = [record.cells for record in records[1:] if record.cells != first]

    def has_number(row: list[str]) -> bool:
        return any(map(_is_number, row))

    has_gaps = any(cell.lower() in ("", *MARKERS) for cell in first[1:])
    if others and all(map(has_number, others)) and not has_number(first) and not has_gaps:
        return False

    occurrences = Counter((column, cell) for row in [first, *others] for column, cell in enumerate(row))

    def cells_like_data(row: list[str]) -> int:
        return sum(
            _is_number(cell) or (cell != "" and occurrences[column, cell] > 1) for column, cell in enumerate(row)
        )

    usual = median(map(cells_like_data, others)) if others else 0
    return 2 * cells_like_data(first) > usual


def _is_number(cell: str) -> bool:
    """Return whether the cell is a number, or a date in digits."""
    return bool(re.fullmatch(r"[-+]?[\d.,]*\d|\d+[-/]\d+[-/]\d+", cell))


def _refuse_units(path: str, names: Sequence[str], records: Sequence[_Record], options: FileOptions) -> None:
    """Refuse a first row that has no number, has words above numbers, and shares no value with the other rows."""
    rows = [record.cells for record in records if len(record.cells) == len(records[0].cells)]
    if len(rows) < 3 or any(map(_is_number, rows[0])):
        return
    missing = {"", *MARKERS, *map(str.lower, options.missing)}
    is_units = set(filter(None, rows[0])) == {"-"} and "-" not in options.missing  # a dash stands for "no unit"
    for name, (unit, *below) in zip(names, zip(*rows, strict=True), strict=False):
        if unit.lower() in missing:
            continue
        if unit in below or unit == name:
            return
        values = [cell for cell in below if cell.lower() not in missing]
        if name.lower() not in map(str.lower, options.text):
            is_units |= len(values) > 1 and all(map(_is_number, values))
    if is_units:
        line = records[0].start + 1
        raise FairSQLError(
            f"Line {line} of {path!r} looks like a row of units or descriptions: {listing(rows[0], 5)}. "
            f"Remove it, or pass the names as columns= and skip={line} to import_file."
        )


def _layout_with_given_names(
    path: str, records: list[_Record], separator: str, width: int, options: FileOptions
) -> Layout:
    names = options.columns
    first = records[0]
    _require_distinct(names, "columns=")
    has_unnamed_values = any(any(record.cells[len(names) :]) for record in records)
    if len(names) > width or (len(names) < width and has_unnamed_values):
        raise FairSQLError(f"columns= has {len(names)} names, but the rows of {path!r} have {width} fields.")
    repeats_names = [cell.lower() for cell in first.cells if cell] == [name.lower() for name in names]
    if not repeats_names and options.skip is None and first.filled >= len(names) and _starts_with_header(records):
        raise FairSQLError(
            f"Line {first.start + 1} of {path!r} looks like a header: {listing(first.cells, 5)}. Drop columns=, or "
            f"pass skip={first.start + 1} to replace that line, or skip={first.start} to read it as a row."
        )
    return Layout(separator, first.start, header=repeats_names, names=tuple(padded_names(names, width)))


def _require_distinct(names: Sequence[str], where: str) -> None:
    """Refuse a repeated name. DuckDB would rename the second, and a model could then read the wrong one."""
    counts = Counter(name.lower() for name in names if name)
    if repeated := [name for name in dict.fromkeys(names) if counts[name.lower()] > 1]:
        raise FairSQLError(
            f"{where} names {listing(repeated)} more than once. Rename one, or pass distinct names as columns= "
            "and the lines to drop as skip= to import_file."
        )
