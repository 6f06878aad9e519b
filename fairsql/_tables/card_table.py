"""Read a scorecard from a file or a frame, as rows of feature, bin, points and reason.

A card is small, so it is read in Python and needs no connection. Its bins stay text here, since what they mean
depends on the columns of the table that is to be scored.
"""

import csv
import io
import json
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import ROUND_HALF_EVEN, Decimal
from itertools import groupby
from numbers import Integral, Real
from typing import Any, Literal

import pyarrow as pa
import pyarrow.parquet as pq

from fairsql._engines.local_files import local_path
from fairsql._engines.spreadsheets import unguarded
from fairsql._model.errors import FairSQLError, listing
from fairsql._model.rule import MOST_POINTS, STEPS_PER_POINT
from fairsql._sql.tables import is_workbook
from fairsql._tables import formats
from fairsql._tables.csv.layout import find_layout
from fairsql._tables.csv.options import FileOptions
from fairsql._tables.workbooks import read_sheet

# The program that wrote a table, if it shows. Each spells lists of categories and special codes in its own way.
Writer = Literal["fairsql", "optbinning", "scorecardpy"]
_HEADERS: dict[Writer, tuple[str, ...]] = {
    "fairsql": ("feature", "bin", "points"),
    "optbinning": ("Variable", "Bin", "Points", "Count"),
    "scorecardpy": ("variable", "bin", "points"),
}
_POINTS = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d{1,3})?", re.IGNORECASE)
_MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_LARGEST_FILE = 64 * 2**20


@dataclass(frozen=True)
class CardRow:
    number: int  # as a spreadsheet numbers the rows of a file, and from 1 in a frame
    feature: str
    bin: str
    points: int = 0  # in thousandths
    reason: str | None = None
    had_rows: bool | None = None  # whether optbinning counted any row in this bin, if its table says

    def __str__(self) -> str:
        return f"row {self.number} ({self.feature!r:.80}, {self.bin!r:.120})"


@dataclass(frozen=True, repr=False)
class CardTable:
    path: str | None
    writer: Writer
    rows: tuple[CardRow, ...]

    def __repr__(self) -> str:
        return "card" if self.path is None else repr(self.path)  # as it stands in a call that an error suggests

    def error(self, row: CardRow, problem: str) -> FairSQLError:
        """Return the error for one row. `problem` is a sentence, with the fix."""
        return FairSQLError(f"In {_title(self.path)}, {row}: {problem}")

    def to_arrow(self) -> pa.Table:
        """Return a table that reads as the same card."""
        columns: list[list[Any]] = [
            [row.feature for row in self.rows],
            [row.bin for row in self.rows],
            [row.points / STEPS_PER_POINT for row in self.rows],
            [None if row.had_rows is None else int(row.had_rows) for row in self.rows],
        ]
        named = dict(zip(_HEADERS[self.writer], columns, strict=False))
        reasons = [row.reason for row in self.rows]
        return pa.table(named | ({"reason": reasons} if any(reasons) else {}))


@dataclass(frozen=True)
class _Cells:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    first_number: int = 1
    separator: str | None = None  # of a CSV file


def read_card(given: object) -> CardTable:
    """Read the value of `scorecard=`."""
    if isinstance(given, CardTable):
        return given
    path = os.fsdecode(given) if isinstance(given, str | os.PathLike) else None
    cells = _frame_cells(given) if path is None else _file_cells(path)
    positions = _find_columns(cells.header, path)

    def cell(row: Sequence[str], name: str) -> str:
        return row[positions[name]] if positions.get(name, len(row)) < len(row) else ""

    numbered = [(n, row) for n, row in enumerate(cells.rows, cells.first_number) if any(map(str.strip, row))]
    if not numbered:
        raise FairSQLError(f"There are no rows in {_title(path)}. It needs one for each bin.")
    rows = tuple(
        CardRow(
            number,
            feature=cell(row, "feature"),
            bin=cell(row, "bin").strip(),
            reason=cell(row, "reason").strip() or None,
            had_rows=bool(re.search("[1-9]", cell(row, "count"))) if cell(row, "count") else None,
        )
        for number, row in numbered
    )
    card = CardTable(path, _writer(rows) if positions["feature"] == positions.get("variable") else "fairsql", rows)
    for row, (_, row_cells) in zip(rows, numbered, strict=True):
        if any(map(str.strip, row_cells[len(cells.header) :])):
            problem = f"it has more cells than the header. Put double quotes around a cell with {cells.separator!r}."
            raise card.error(row, problem)
    card = _with_points(card, [cell(row, "points") for _, row in numbered], cells.separator)
    return _only_card(card, [tuple(row[: positions["feature"]]) for _, row in numbered])


def _title(path: str | None) -> str:
    return "the scorecard" if path is None else f"the scorecard {path!r}"


def _writer(rows: Sequence[CardRow]) -> Writer:
    """Tell the two programs apart that call a feature a variable. Only optbinning gives each a row Special."""
    with_special = {row.feature for row in rows if row.bin.lower() == "special"}
    has_counts = any(row.had_rows is not None for row in rows)
    return "optbinning" if has_counts or with_special == {row.feature for row in rows} else "scorecardpy"


def _find_columns(header: Sequence[str], path: str | None) -> dict[str, int]:
    """Return the position of each column by its name in lower case."""
    positions = {name.strip().lower(): position for position, name in enumerate(header)}
    if "feature" not in positions and "variable" in positions:
        positions["feature"] = positions["variable"]
    if lacking := [name for name in _HEADERS["fairsql"] if name not in positions]:
        raise FairSQLError(
            f"There is no column {listing(lacking)} in {_title(path)}, which needs feature, bin and points. "
            f"Its columns are {listing(header, 30)}."
        )
    if "reason_" in positions:  # a sensitive column has the name without the _
        positions["reason"] = positions["reason_"]
    return positions


def _with_points(card: CardTable, cells: Sequence[str], separator: str | None) -> CardTable:
    texts = [cell.strip().replace("−", "-") for cell in cells]
    for row, text in zip(card.rows, texts, strict=True):
        if not _POINTS.fullmatch(text):
            problem = f"its points, {text!r:.80}, are not a number" if text else "it has no points"
            raise card.error(row, f"{problem}. Write a plain number, such as 12 or -3.5.")
    _require_clear_decimal_mark(card, texts, separator)
    rows = []
    for row, text in zip(card.rows, texts, strict=True):
        steps = (Decimal(text.replace(",", ".")) * STEPS_PER_POINT).to_integral_value(ROUND_HALF_EVEN)
        if abs(steps) > MOST_POINTS:
            raise card.error(row, f"{text} points are more than the {MOST_POINTS // STEPS_PER_POINT:,} that fit.")
        rows.append(replace(row, points=int(steps)))
    return replace(card, rows=tuple(rows))


def _require_clear_decimal_mark(card: CardTable, texts: Sequence[str], separator: str | None) -> None:
    """Refuse points such as 1,234 unless the other rows show that the mark is a decimal one."""
    marked = [(row, text) for row, text in zip(card.rows, texts, strict=True) if "," in text or "." in text]
    with_comma = [(row, text) for row, text in marked if "," in text]
    if not with_comma and (not marked or separator != ";"):
        return
    has_both_marks = 0 < len(with_comma) < len(marked)
    may_be_thousands = len(marked) < len(texts) and all(_MAYBE_THOUSANDS.fullmatch(text) for _, text in marked)
    if has_both_marks or may_be_thousands:
        row, text = (with_comma or marked)[0]
        raise card.error(
            row,
            f"in its points, {text!r}, the mark may be a decimal one or may group thousands. Write all points with one "
            "decimal mark and no grouping, and add a 0 after a third decimal.",
        )


def _only_card(card: CardTable, leading_cells: Sequence[tuple[str, ...]]) -> CardTable:
    """Refuse a card for each group, which `Model.scorecard` lists one after another, unless all are the same."""
    pairs = zip(leading_cells, card.rows, strict=True)
    blocks = [[row for _, row in block] for _, block in groupby(pairs, key=lambda pair: pair[0])]
    bins = {tuple((row.feature, row.bin) for row in block[:-1]) for block in blocks}  # under nb, the last is the group
    if len(blocks) == 1 or len(bins) > 1 or bins == {()}:
        return card
    if len({tuple((row.bin, row.points) for row in block) for block in blocks}) > 1:
        raise card.error(
            blocks[1][0],
            "here starts the card of a second group, and scorecard= takes one card for everybody. Keep the rows of "
            "one group, or fit with blind=True or constraint='none' to get a single card.",
        )
    return replace(card, rows=tuple(blocks[0]))


def _file_cells(path: str) -> _Cells:
    """Read the header and the rows of a scorecard from a workbook, a Parquet file or a CSV file."""
    file = local_path(path)
    try:
        if file.stat().st_size > _LARGEST_FILE:
            raise FairSQLError(f"{path!r} is too large for a scorecard, which has one row for each bin.")
        if is_workbook(path):
            sheet = read_sheet(str(file), FileOptions())
            rows = list(zip(*(column.to_pylist() for column in sheet.cells.columns), strict=True))
            return _Cells(sheet.layout.names, rows, sheet.layout.first_row + 1)
        if file.suffix.lower() == ".parquet":
            return _frame_cells(pq.read_table(file))
        formats.require_text(str(file))
        lines = list(io.StringIO(file.read_bytes().decode("utf-8-sig"), newline=""))
        formats.require_table_of_text(path, lines)
        layout = find_layout(path, lines, FileOptions())
        records = list(csv.reader(lines, delimiter=layout.separator))[layout.first_row :]
    except UnicodeDecodeError:
        raise FairSQLError(f"The scorecard {path!r} is not in UTF-8. Save it as CSV UTF-8, or as .xlsx.") from None
    except (OSError, csv.Error, pa.ArrowException) as error:
        raise FairSQLError(f"Cannot read {_title(path)}: {getattr(error, 'strerror', None) or error}.") from None
    unguarded_rows = [[unguarded(cell) for cell in record] for record in records]
    return _Cells(layout.names, unguarded_rows, layout.first_row + 1, layout.separator)


def _frame_cells(frame: Any) -> _Cells:
    columns = _frame_columns(frame)
    return _Cells(list(columns), list(zip(*(map(_as_text, cells) for cells in columns.values()), strict=True)))


def _frame_columns(frame: Any) -> dict[str, list[Any]]:
    if isinstance(frame, pa.Table):
        return dict(frame.to_pydict())
    if isinstance(frame, Mapping) and frame and all(hasattr(value, "columns") for value in frame.values()):
        by_feature = [_frame_columns(value) for value in frame.values()]  # as scorecardpy returns a card
        shared = [name for name in by_feature[0] if all(name in columns for columns in by_feature)]
        return {name: [cell for columns in by_feature for cell in columns[name]] for name in shared}
    if hasattr(frame, "iloc") and hasattr(frame, "columns"):
        # Not through Arrow, since one column of optbinning's frame holds both text and arrays.
        return {str(name): list(cells.astype(object).where(cells.notna(), None)) for name, cells in frame.items()}
    if hasattr(frame, "__arrow_c_stream__"):
        return _frame_columns(pa.table(frame))
    raise FairSQLError(
        "scorecard= takes the path of a .csv or .xlsx file, a frame or an Arrow table, such as model.scorecard, "
        f"not {type(frame).__name__}."
    )


def _as_text(cell: Any) -> str:
    if hasattr(cell, "dtype") and not hasattr(cell, "__len__"):  # a NumPy scalar
        cell = cell.item()
    if cell is None or isinstance(cell, str):
        return cell or ""
    if isinstance(cell, Iterable):
        words = map(_as_text, cell)
        return ", ".join(json.dumps(word, ensure_ascii=False) if word else "missing" for word in words)
    if isinstance(cell, Real) and not isinstance(cell, Integral):
        return repr(float(cell)).removesuffix(".0").replace("nan", "")
    return str(cell)
