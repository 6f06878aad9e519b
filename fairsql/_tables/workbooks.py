"""Read a sheet's cells as text, so that they get their types by the rules for a CSV file."""

import csv
import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any
from xml.etree import ElementTree

import pyarrow as pa

from fairsql._model.errors import FairSQLError, install_advice, listing, suggestion
from fairsql._tables.csv.layout import LINES_NEEDED, Layout, find_layout, padded_names, refuse_footer
from fairsql._tables.csv.options import FileOptions
from fairsql._tables.csv.scanning import field_name

_Position = tuple[int, int]  # a row and a column, counted from 0

_WORKBOOK_PART = "xl/workbook.xml"
_LINKS_PART = "xl/_rels/workbook.xml.rels"
_ERROR_OR_FORMULA = re.compile(rb't="e"|[<:]f[ />]')


@dataclass(frozen=True)
class SheetCells:
    """The data of a sheet."""

    layout: Layout
    cells: pa.Table  # those below the header, as text, in columns named after their positions
    column_errors: dict[str, str]  # for each column whose formulas have no result, the error to raise if it is used


@dataclass(frozen=True)
class _Grid:
    """A sheet from its top row and from its first column that has a value. Positions are within `rows`."""

    rows: list[list[Any]] = field(default_factory=list)
    merged: list[tuple[_Position, _Position]] = field(default_factory=list)  # the first and last cell of each range
    uncalculated: dict[_Position, str] = field(default_factory=dict)  # formulas without a result, by name, as in C2


@dataclass(frozen=True)
class _StoredCell:
    """A cell as the XML of an .xlsx file has it."""

    name: str  # as in C2
    type: str | None  # "e" for an error, "str" for a formula whose result is text
    formula: str | None
    value: str | None

    @property
    def position(self) -> _Position:
        letters = self.name.rstrip("0123456789")
        column = 0
        for letter in letters:
            column = 26 * column + ord(letter) - ord("A") + 1
        return int(self.name.removeprefix(letters)) - 1, column - 1


def read_sheet(path: str, options: FileOptions) -> SheetCells:
    """Read the sheet that the options name, or else the only one that has cells."""
    if unsuited := [name for name in ("encoding", "separator") if name in options.given]:
        raise FairSQLError(f"{path!r} is a workbook, which needs no {unsuited[0]}=. Drop it.")
    grid = _read_grid(path, options.sheet)
    rows = [[_as_text(cell, options.decimal or ".") for cell in row] for row in grid.rows]
    width = len(rows[0]) if rows else 0

    first_lines = _as_lines(rows[: (options.skip or 0) + LINES_NEEDED])
    layout = find_layout(path, first_lines, replace(options, separator="\t"))
    layout = replace(layout, names=tuple(padded_names(layout.names, width)))
    refuse_footer(path, _as_lines(rows[layout.skip :][-LINES_NEEDED:]), "\t")
    _fill_merged_cells(rows, grid.merged, layout)

    body = rows[layout.first_row :]
    columns = {field_name(i): pa.array([row[i] for row in body], pa.string()) for i in range(width)}
    return SheetCells(layout, pa.table(columns), _formula_errors(path, grid, layout))


def _as_text(cell: object, decimal_mark: str) -> str:
    if isinstance(cell, bool):
        return str(cell).lower()
    if isinstance(cell, float):
        if cell.is_integer() and abs(cell) < 1e18:
            return str(int(cell))
        # A further zero tells the fraction 1.234 from a thousand and more.
        unambiguous = re.sub(r"^-?[1-9]\d{0,2}\.\d{3}$", r"\g<0>0", repr(cell))
        return unambiguous.replace(".", decimal_mark)
    return cell.isoformat(" ") if isinstance(cell, datetime) else str(cell)


def _as_lines(rows: Iterable[list[str]]) -> list[str]:
    """Return the rows as the lines of a tab-separated file."""
    file = io.StringIO()
    csv.writer(file, delimiter="\t").writerows(rows)
    return file.getvalue().splitlines(keepends=True)


def _fill_merged_cells(rows: list[list[str]], merged: list[tuple[_Position, _Position]], layout: Layout) -> None:
    """Copy the value of each merged range below the header into all its cells. The file has it in the first only."""
    for (top, left), (bottom, right) in merged:
        if not (layout.first_row <= top < len(rows) and 0 <= left < len(rows[top])):
            continue
        named_columns = [column for column in range(left, min(right + 1, len(rows[top]))) if layout.names[column]]
        for row in rows[top : bottom + 1]:
            # Where one person's cells are all two rows high, the second row is nobody.
            if any(row):
                for column in named_columns:
                    row[column] = rows[top][left]


def _formula_errors(path: str, grid: _Grid, layout: Layout) -> dict[str, str]:
    """Return an error for each column that has a formula without a result. One in the header is raised at once."""
    column_errors: dict[str, str] = {}
    for (row, column), cell_name in grid.uncalculated.items():
        name = layout.names[column]
        if row < layout.skip or not name or name in column_errors:
            continue
        column_errors[name] = (
            f"The column {name!r} of {path!r} holds formulas that were never calculated, as in the cell {cell_name}. "
            "Open the workbook in a spreadsheet program, recalculate it and save it."
        )
        if row < layout.first_row:
            raise FairSQLError(column_errors[name])
    return column_errors


def _read_grid(path: str, sheet_name: str | None) -> _Grid:
    try:
        import python_calamine as calamine
    except ImportError:
        raise FairSQLError(f"Reading {path!r} needs python-calamine. {install_advice('excel')}") from None
    try:
        with calamine.CalamineWorkbook.from_path(path) as book:
            worksheets = [sheet.name for sheet in book.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet]
            sheet = _choose_sheet(path, book, worksheets, sheet_name)
            return _Grid() if sheet is None or sheet.start is None else _grid_of(path, sheet)
    except (calamine.CalamineError, OSError, ElementTree.ParseError) as error:
        raise FairSQLError(
            f"Cannot read {path!r} as a workbook: {error}. If it holds text, rename it to end in .csv."
        ) from None


def _choose_sheet(path: str, book: Any, worksheets: list[str], wanted: str | None) -> Any:
    """Return the wanted sheet, or else the only worksheet that has cells, or None if none has."""
    if wanted is not None:
        if wanted not in book.sheet_names:
            hint = suggestion(wanted, book.sheet_names) or f" It has {listing(book.sheet_names, 30)}."
            raise FairSQLError(f"{path!r} has no sheet {wanted!r}.{hint}")
        return book.get_sheet_by_name(wanted, load_merged_cells=_has_merged_ranges(path))
    if len(worksheets) > 1:
        worksheets = [name for name in worksheets if book.get_sheet_by_name(name, load_merged_cells=False).height]
    if len(worksheets) > 1:
        raise FairSQLError(
            f"{path!r} has the sheets {listing(worksheets, 30)}. Name one, as in "
            f"fairsql.import_file(con, {path!r}, 'new_table', sheet={worksheets[0]!r})"
        )
    return book.get_sheet_by_name(worksheets[0], load_merged_cells=_has_merged_ranges(path)) if worksheets else None


def _has_merged_ranges(path: str) -> bool:
    """Whether calamine can list the merged cells of this format. It refuses to for OpenDocument."""
    return not path.lower().endswith(".ods")


def _grid_of(path: str, sheet: Any) -> _Grid:
    # Empty rows above the table count for skip=, but empty columns to its left are no columns.
    empty_rows, margin = sheet.start
    rows = [[""] * sheet.width for _ in range(empty_rows)] + sheet.to_python()
    ranges = sheet.merged_cell_ranges if _has_merged_ranges(path) else []
    merged = [((top, left - margin), (bottom, right - margin)) for (top, left), (bottom, right) in ranges]
    uncalculated = {}
    for cell in _cells_without_result(path, sheet.name):
        row, column = cell.position
        column -= margin
        if row >= len(rows) or not 0 <= column < sheet.width:
            continue
        if cell.type == "e":
            rows[row][column] = cell.value or ""
        else:
            rows[row][column] = f"={cell.formula}"
            uncalculated[row, column] = cell.name
    return _Grid(rows, merged, uncalculated)


def _cells_without_result(path: str, sheet_name: str) -> list[_StoredCell]:
    """Return the cells of an .xlsx sheet that hold an error such as #DIV/0!, or a formula that was never calculated.

    calamine gives them as empty, or as 0. Other formats are not examined.
    """
    if not zipfile.is_zipfile(path):
        return []
    with zipfile.ZipFile(path) as archive:
        if not {_WORKBOOK_PART, _LINKS_PART} <= set(archive.namelist()):
            return []
        workbook = ElementTree.fromstring(archive.read(_WORKBOOK_PART))
        part = _part_of_sheet(workbook, ElementTree.fromstring(archive.read(_LINKS_PART)), sheet_name)
        xml = archive.read(part) if part in archive.namelist() else b""
    cells = list(_errors_and_formulas(xml)) if _ERROR_OR_FORMULA.search(xml) else []

    # A program that writes formulas without calculating them leaves the result empty. Or else it writes 0, and asks
    # for everything to be calculated on opening.
    asks_for_calculation = any(
        settings.get("fullCalcOnLoad") in ("1", "true") for settings in workbook.iterfind("{*}calcPr")
    )
    columns_with_results = {cell.position[1] for cell in cells if cell.value not in (None, "", "0")}

    def lacks_result(cell: _StoredCell) -> bool:
        if cell.type == "e" or cell.value is None:
            return True
        if cell.value == "":
            return cell.type != "str"
        return asks_for_calculation and cell.position[1] not in columns_with_results

    return list(filter(lacks_result, cells))


def _part_of_sheet(workbook: ElementTree.Element, links: ElementTree.Element, sheet_name: str) -> str:
    """Return the name of the file, within the archive, that holds a sheet's cells."""
    entries = (entry for entry in workbook.iterfind(".//{*}sheet") if entry.get("name") == sheet_name)
    link_ids = [value for entry in entries for key, value in entry.items() if key.endswith("}id")]
    target = next((link.get("Target", "") for link in links if link.get("Id") in link_ids), "")
    return target[1:] if target.startswith("/") else f"xl/{target}"


def _errors_and_formulas(sheet_xml: bytes) -> Iterator[_StoredCell]:
    for _, element in ElementTree.iterparse(io.BytesIO(sheet_xml)):
        if element.tag.endswith("}row"):
            for cell in element.iterfind("{*}c[@r]"):
                formula = cell.findtext("{*}f")
                if formula is not None or cell.get("t") == "e":
                    yield _StoredCell(cell.attrib["r"], cell.get("t"), formula, cell.findtext("{*}v"))
            element.clear()  # so that memory does not grow with the rows
