"""A summary is a list of blocks, which is drawn as text in a terminal and as HTML in a notebook."""

import html
import io
import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any, Protocol

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from fairsql._model.notes import Note, worded

_WIDTH = 100
# Text from a table must not be able to move a terminal's cursor, or reverse the text around it.
_DIRECTION_MARKS = (0x061C, 0x200E, 0x200F, *range(0x2028, 0x202F), *range(0x2066, 0x206A))
_ESCAPES = {code: repr(chr(code))[1:-1] for code in (*range(32), *range(127, 160), *_DIRECTION_MARKS)}


@dataclass(frozen=True)
class Facts:
    """Lines of a name and its text."""

    pairs: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Grid:
    """A table of formatted cells."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    names: int = 1  # how many leading columns hold names; the rest hold figures, and are aligned right


Block = str | Facts | Grid  # a string is a paragraph


class Displayed(ABC):
    """A result that prints as a summary."""

    @abstractmethod
    def _blocks(self) -> list[Block]:
        """The summary, starting with its title."""

    def _chart(self) -> str | None:
        """The markup that a notebook shows below the summary, if the extra `report` is installed."""
        return None

    def __repr__(self) -> str:
        return as_text(self._blocks())

    def _repr_html_(self) -> str:
        return as_html(self._blocks(), self._chart() if find_spec("jinja2") else None)


def escaped(text: str, *, keep_lines: bool = False) -> str:
    """The text with control and direction characters spelled as in Python. Escaping twice changes nothing."""
    lines = text.split("\n") if keep_lines else [text]
    return "\n".join(line.translate(_ESCAPES) for line in lines)


def figure(value: float | None, form: str = ".3f") -> str:
    """The formatted number, or a dash if it is undefined. One that rounds to zero gets no minus sign."""
    if value is None:
        return "-"
    text = format(value, form)
    return format(0 * abs(value), form) if re.fullmatch(r"\s*-0[0.]*%?", text) else text


def count(rows: float | None) -> str:
    """The formatted row count, with decimals only where weights made it a fraction."""
    return "-" if rows is None else f"{rows:,.2f}".removesuffix(".00")


def with_interval(value: float | None, interval: tuple[float, float] | None) -> str:
    if value is None or interval is None:
        return figure(value)
    low, high = interval
    return f"{value:.3f} ({low:.3f}-{high:.3f})"


def column_with_interval(row: Mapping[str, Any], name: str) -> str:
    """A figure in a result table's row, with the interval from its `_low` and `_high` columns."""
    low = row[f"{name}_low"]
    return with_interval(row[name], None if low is None else (low, row[f"{name}_high"]))


class _HasColumns(Protocol):
    @property
    def names(self) -> Sequence[str]: ...


def without_groups(groups: _HasColumns) -> str:
    """The start of a sentence that says why a model's groups cannot be told apart in a table."""
    return f"The table lacks {' or '.join(groups.names)}" if groups.names else "The model has no sensitive column"


def heading_of(groups_or_slices: _HasColumns) -> str:
    """The names of the columns that define groups or slices, such as "sex / race"."""
    return " / ".join(groups_or_slices.names) or "group"


def note_line(note: Note) -> str:
    return worded(f"Warning: {note.text}" if note.warning else note.text)


def as_text(blocks: Sequence[Block]) -> str:
    return "\n\n".join(map(_block_as_text, blocks))


def _block_as_text(block: Block) -> str:
    buffer = io.StringIO()
    width = 2 * _WIDTH if isinstance(block, Grid) else _WIDTH
    Console(file=buffer, width=width, color_system=None, force_jupyter=False).print(_renderable(block))
    lines = buffer.getvalue().replace("─", "-").splitlines()
    return "\n".join(line.rstrip() for line in lines)


def _renderable(block: Block) -> Text | Table:
    def literal(text: str) -> Text:
        return Text(escaped(text))  # Rich would read markup in a plain string

    if isinstance(block, str):
        return literal(block)
    if isinstance(block, Facts):
        table = Table.grid(padding=(0, 2))
        table.add_column(no_wrap=True)
        table.add_column(overflow="fold")
        for pair in block.pairs:
            table.add_row(*map(literal, pair))
        return table
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for i, heading in enumerate(block.header):
        table.add_column(literal(heading), justify="left" if i < block.names else "right", overflow="fold")
    for row in block.rows:
        table.add_row(*map(literal, row))
    return table


def as_html(blocks: Sequence[Block], chart: str | None = None) -> str:
    elements: list[str] = []
    for block in blocks:
        if isinstance(block, str):
            text = html.escape(escaped(block))
            is_title = not elements
            elements.append(f"<p><b>{text}</b></p>" if is_title else f"<p>{text}</p>")
        elif isinstance(block, Facts):
            body = "".join(_html_row(pair, "td", names=2) for pair in block.pairs)
            elements.append(f"<table>{body}</table>")
        else:
            body = "".join(_html_row(cells, "td", block.names) for cells in block.rows)
            elements.append(f"<table><thead>{_html_row(block.header, 'th', block.names)}</thead>{body}</table>")
    return f"<div>{''.join(elements)}{chart or ''}</div>"


def _html_row(cells: Sequence[str], tag: str, names: int) -> str:
    elements = []
    for i, cell in enumerate(cells):
        side = "left" if i < names else "right"
        elements.append(f'<{tag} style="text-align:{side}">{html.escape(escaped(cell))}</{tag}>')
    return f"<tr>{''.join(elements)}</tr>"
