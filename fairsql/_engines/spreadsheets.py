"""Write tables as CSV or .xlsx files, in which no value is rounded and no text is taken for a formula."""

import csv
import math
import re
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from decimal import Decimal
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import pyarrow as pa

from fairsql._model.errors import FairSQLError, install_advice

MAX_SHEET_ROWS = 1_048_575  # below the header
_MAX_SHEET_COLUMNS = 16_384
_LONGEST_CELL = 32_767
_EXCEL_DIGITS = 15
_NARROWEST = 8  # characters, as is the widest
_WIDEST = 110
_PAGE_WIDTH = 120
_WIDEST_UPRIGHT = 30
_FONT_SIZE = 10
_LINE_HEIGHT = 1.35  # times the size of the font
_NARROWEST_UPRIGHT = 5
_POINTS_PER_CHARACTER = 6.5

# In a CSV file, text that a spreadsheet would run gets an apostrophe in front, its guard. So does text that looks
# guarded already, so that a reader can always drop one. The blanks are spelled out to suit both Python and DuckDB.
_BLANKS = "\t-\r\x1c- \x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000"
FORMULA_START = f"'*(?:[{_BLANKS}]*[-=+@]|[\t\r])"
_FORMULA_START = re.compile(FORMULA_START)


@dataclass(frozen=True)
class Sheet:
    """A table to write, whose rows may be read only once."""

    name: str  # fairsql's own, so within Excel's rules
    header: Sequence[str]
    rows: Iterable[Sequence[object]]
    formats: Mapping[str, str] = field(default_factory=dict)  # Excel's number formats, by column
    fits_page: bool = False  # whether it prints on the width of one page

    @staticmethod
    def of(name: str, table: pa.Table | pa.RecordBatchReader, formats: Mapping[str, str] | None = None) -> "Sheet":
        """Return a sheet of an Arrow table or stream, which is converted one batch at a time."""

        def rows() -> Iterator[Sequence[object]]:
            for batch in table.to_batches() if isinstance(table, pa.Table) else table:
                yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)

        return Sheet(name, table.schema.names, rows(), formats or {})


@dataclass(frozen=True)
class Cell:
    value: str | float | None
    style: Mapping[str, object]  # as XlsxWriter names the properties of a format


@dataclass(frozen=True)
class LaidOutSheet:
    """A sheet for people to read, in which each cell has its own style. It prints on the width of one page."""

    name: str
    widths: Sequence[int]  # of the columns, in characters
    rows: Sequence[Sequence[Cell]]
    page_breaks: Sequence[int] = ()  # the rows that start a page
    opens_first: bool = False


def guarded(text: str) -> str:
    """Return text for a CSV file: with an apostrophe in front if a spreadsheet could take it for a formula."""
    return f"'{text}" if _FORMULA_START.match(text) else text


def unguarded(text: str) -> str:
    """Return the text that `guarded` was given."""
    return text[1:] if text.startswith("'") and _FORMULA_START.match(text) else text


def write_csv(path: Path, sheet: Sheet) -> None:
    """Write a CSV file with its text `guarded`, and with the byte order mark by which Excel knows UTF-8."""
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(guarded, sheet.header))
        for row in sheet.rows:
            writer.writerow(guarded(value) if isinstance(value, str) else value for value in row)


def require_excel() -> None:
    if find_spec("xlsxwriter") is None:
        raise FairSQLError(f"Writing an .xlsx file needs XlsxWriter. {install_advice('excel')}")


def write_xlsx(path: Path, sheets: Iterable[Sheet | LaidOutSheet], font: str | None = None) -> None:
    """Write a workbook row by row, so that memory does not grow with the rows. A full disk raises `OSError`."""
    require_excel()
    import xlsxwriter  # type: ignore[import-untyped, import-not-found, unused-ignore]

    options = {"constant_memory": True, "tmpdir": path.parent, "use_zip64": True}
    if font:
        options["default_format_properties"] = {"font_name": font, "font_size": _FONT_SIZE}
    try:
        with path.open("wb") as file, xlsxwriter.Workbook(file, options) as book:
            for sheet in sheets:
                if isinstance(sheet, Sheet):
                    _SheetWriter(book, sheet).write()
                else:
                    _write_laid_out(book, sheet)
    except xlsxwriter.exceptions.FileCreateError as error:
        raise error.args[0] from None  # the OSError that it wraps


def row_height(cells: Sequence[Cell], widths: Sequence[int]) -> float:
    """Return the points that a row needs. Not every spreadsheet program makes room for wrapped text by itself."""
    heights = [_LINE_HEIGHT * _FONT_SIZE]
    for cell, width in zip(cells, widths, strict=False):
        size = float(str(cell.style.get("font_size", _FONT_SIZE)))
        characters = int(width * _FONT_SIZE / size)
        lines = len(textwrap.wrap(str(cell.value), characters)) if cell.style.get("text_wrap") else 1
        heights.append(_LINE_HEIGHT * size * lines)
    return max(heights) + 1


def _write_laid_out(book: Any, sheet: LaidOutSheet) -> None:
    worksheet = book.add_worksheet(sheet.name)
    worksheet.hide_gridlines(2)
    _fit_page(worksheet)
    worksheet.set_h_pagebreaks(list(sheet.page_breaks))
    if sheet.opens_first:
        worksheet.activate()
    for column, width in enumerate(sheet.widths):
        worksheet.set_column(column, column, width)
    formats: dict[tuple[object, ...], Any] = {}
    for row, cells in enumerate(sheet.rows):
        worksheet.set_row(row, row_height(cells, sheet.widths))
        for column, cell in enumerate(cells):
            style = tuple(cell.style.items())
            if style not in formats:
                formats[style] = book.add_format(dict(cell.style))
            if isinstance(cell.value, int | float) and math.isfinite(cell.value):
                worksheet.write_number(row, column, _Unrounded(cell.value), formats[style])
            elif cell.value is not None:
                _write_string(worksheet, row, column, str(cell.value), formats[style])


def _fit_page(worksheet: Any) -> None:
    worksheet.fit_to_pages(1, 0)
    worksheet.set_margins(left=0.5, right=0.5, top=0.6, bottom=0.7)
    worksheet.set_footer("&L&A&RPage &P of &N")


def _write_string(worksheet: Any, row: int, column: int, text: str, style: Any) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would take this for its own markup, and write it unescaped. In pieces it is escaped.
        styles = [style] if style else []
        worksheet.write_rich_string(row, column, text[0], text[1], text[2:], *styles)
    else:
        worksheet.write_string(row, column, text, style)


class _SheetWriter:
    """Writes one sheet. A value that Excel would change, such as a 19-digit key, is written as text."""

    def __init__(self, book: Any, sheet: Sheet) -> None:
        if len(sheet.header) > _MAX_SHEET_COLUMNS:
            raise FairSQLError(f"A sheet holds {_MAX_SHEET_COLUMNS:,} columns, not {len(sheet.header):,}. Keep fewer.")
        self._sheet = sheet
        self._worksheet = book.add_worksheet(sheet.name)
        self._widths = [max(len(name), _NARROWEST) for name in sheet.header]
        self._number_styles = [
            book.add_format({"num_format": sheet.formats.get(name, "General")}) for name in sheet.header
        ]
        self._date_style = book.add_format({"num_format": "yyyy-mm-dd"})
        self._timestamp_style = book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})
        self._header_style = book.add_format({"bold": True, "bottom": 1})
        self._wrapped_style = book.add_format({"text_wrap": True})
        # Upright names leave each column as narrow as its figures, so that many columns still fit a page.
        self._has_upright_header = sheet.fits_page and sum(self._widths) > _PAGE_WIDTH
        if self._has_upright_header:
            self._header_style.set_rotation(90)
            self._header_style.set_align("center")
            self._wrapped_style.set_align("center")
        self._widest = _WIDEST_UPRIGHT if self._has_upright_header else _WIDEST

    def write(self) -> None:
        self._worksheet.freeze_panes(1, 0)
        for column, name in enumerate(self._sheet.header):
            self._write_text(0, column, name, self._header_style)
        if self._sheet.fits_page:
            _fit_page(self._worksheet)
            self._worksheet.set_landscape()
            self._worksheet.repeat_rows(0)
        if self._has_upright_header:
            self._worksheet.set_row(0, _POINTS_PER_CHARACTER * max(self._widths))
            self._widths = [_NARROWEST_UPRIGHT] * len(self._widths)
        for row, values in enumerate(self._sheet.rows, start=1):
            if row > MAX_SHEET_ROWS:
                raise FairSQLError(
                    f"A sheet holds {MAX_SHEET_ROWS:,} rows, and there are more. Write a CSV file instead."
                )
            if self._sheet.fits_page:
                texts = [Cell(value, {"text_wrap": True}) for value in values if isinstance(value, str)]
                self._worksheet.set_row(row, row_height(texts, [self._widest] * len(texts)))
            for column, value in enumerate(values):
                self._write_value(row, column, value)
        for column, width in enumerate(self._widths):
            self._worksheet.set_column(column, column, min(width, self._widest) + 2)

    def _write_value(self, row: int, column: int, value: object) -> None:
        if isinstance(value, datetime) and value.tzinfo:
            value = value.astimezone(UTC).replace(tzinfo=None)  # Excel has no time zones
        if isinstance(value, bool):
            self._worksheet.write_boolean(row, column, value)
        elif isinstance(value, int | float | Decimal) and _is_excel_number(value):
            self._worksheet.write_number(row, column, _Unrounded(value), self._number_styles[column])
            if self._has_upright_header:
                self._widths[column] = max(self._widths[column], len(f"{value:,.0f}") + 3 * isinstance(value, float))
        elif isinstance(value, date) and _is_excel_date(value):
            style = self._timestamp_style if isinstance(value, datetime) else self._date_style
            self._worksheet.write_datetime(row, column, value, style)
            self._widths[column] = max(self._widths[column], len(str(value)))
        elif value is not None:
            text = f"{value:f}" if isinstance(value, Decimal) else str(value)
            is_wrapped = self._has_upright_header or len(text) > self._widest
            self._write_text(row, column, text, self._wrapped_style if is_wrapped else None)

    def _write_text(self, row: int, column: int, text: str, style: Any) -> None:
        if len(text) > _LONGEST_CELL:
            raise FairSQLError(
                f"A cell holds {_LONGEST_CELL:,} characters, and {self._sheet.header[column]!r} has {len(text):,}. "
                "Write a CSV file instead."
            )
        _write_string(self._worksheet, row, column, text, style)
        self._widths[column] = max(self._widths[column], len(text))


class _Unrounded(float):
    """A float that XlsxWriter writes in full. It formats numbers to 16 digits, and some floats need 17."""

    def __format__(self, spec: str) -> str:
        rounded = super().__format__(spec)
        return rounded if float(rounded) == self else repr(self)


def _is_excel_number(number: float | Decimal) -> bool:
    """Return whether a cell holds the number as it is: any finite float, or an exact number of up to 15 digits."""
    if isinstance(number, float):
        return math.isfinite(number)
    return abs(number) < 10**_EXCEL_DIGITS and Decimal(f"{float(number):.{_EXCEL_DIGITS}g}") == number


def _is_excel_date(value: date) -> bool:
    """Return whether a cell holds the date as it is. Excel's calendar is right after 1900, and has milliseconds."""
    return value.year > 1900 and not (isinstance(value, datetime) and value.microsecond % 1000)
