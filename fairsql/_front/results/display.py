"""One description of a result, drawn as text for a terminal and as HTML for a notebook."""

import html
import io
import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

_WIDTH = 100
# Text from a table must not be able to move a terminal's cursor, or turn the text around it.
_DIRECTIONS = (0x061C, 0x200E, 0x200F, *range(0x2028, 0x202F), *range(0x2066, 0x206A))
_CONTROLS = {code: repr(chr(code))[1:-1] for code in (*range(32), *range(127, 160), *_DIRECTIONS)}


@dataclass(frozen=True)
class Facts:
    pairs: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Grid:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    names: int = 1  # the leading columns, which hold names; the rest hold figures


Block = str | Facts | Grid


class Displayed(ABC):
    @abstractmethod
    def _blocks(self) -> list[Block]:
        """The first is the title."""

    def _chart(self) -> str | None:
        """Markup that a notebook shows below the tables. It may use the extra `report`."""
        return None

    def __repr__(self) -> str:
        return as_text(self._blocks())

    def _repr_html_(self) -> str:
        return as_html(self._blocks(), self._chart() if find_spec("jinja2") else None)


def escaped(text: str, *, keep_lines: bool = False) -> str:
    """With control and direction characters spelled as in Python. Escaping twice changes nothing."""
    return "\n".join(line.translate(_CONTROLS) for line in (text.split("\n") if keep_lines else [text]))


def figure(value: float | None, form: str = ".3f") -> str:
    if value is None:
        return "-"
    shown = format(value, form)
    return format(0 * abs(value), form) if re.fullmatch(r"\s*-0[0.]*%?", shown) else shown


def count(rows: float | None) -> str:
    return "-" if rows is None else f"{rows:,.2f}".removesuffix(".00")


def as_text(blocks: Sequence[Block]) -> str:
    def plain(text: str) -> Text:
        return Text(escaped(text))

    parts = []
    for block in blocks:
        drawn: Text | Table
        if isinstance(block, str):
            drawn = plain(block)
        elif isinstance(block, Facts):
            drawn = Table.grid(padding=(0, 2))
            drawn.add_column(no_wrap=True)
            drawn.add_column(overflow="fold")
            for pair in block.pairs:
                drawn.add_row(*map(plain, pair))
        else:
            drawn = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
            for i, heading in enumerate(block.header):
                drawn.add_column(plain(heading), justify="left" if i < block.names else "right", overflow="fold")
            for row in block.rows:
                drawn.add_row(*map(plain, row))
        buffer = io.StringIO()
        width = 2 * _WIDTH if isinstance(block, Grid) else _WIDTH
        Console(file=buffer, width=width, color_system=None, force_jupyter=False).print(drawn)
        parts.append("\n".join(line.rstrip() for line in buffer.getvalue().replace("─", "-").splitlines()))
    return "\n\n".join(parts)


def as_html(blocks: Sequence[Block], chart: str | None = None) -> str:
    def escape(text: str) -> str:
        return html.escape(escaped(text))

    def row(cells: Sequence[str], tag: str, names: int) -> str:
        sides = ["left" if i < names else "right" for i in range(len(cells))]
        drawn = (f'<{tag} style="text-align:{s}">{escape(c)}</{tag}>' for s, c in zip(sides, cells, strict=True))
        return f"<tr>{''.join(drawn)}</tr>"

    parts: list[str] = []
    for block in blocks:
        if isinstance(block, str):
            parts.append(f"<p>{escape(block)}</p>" if parts else f"<p><b>{escape(block)}</b></p>")
        elif isinstance(block, Facts):
            parts.append(f"<table>{''.join(row(pair, 'td', 2) for pair in block.pairs)}</table>")
        else:
            body = "".join(row(cells, "td", block.names) for cells in block.rows)
            parts.append(f"<table><thead>{row(block.header, 'th', block.names)}</thead>{body}</table>")
    return f"<div>{''.join(parts)}{chart or ''}</div>"
