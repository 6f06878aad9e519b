"""What a report is made of, and how it is written to a file or shown in a notebook."""

from __future__ import annotations

import html
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache
from importlib.util import find_spec
from typing import TYPE_CHECKING

from fairsql._engines.local_files import atomic_write
from fairsql._front.summaries.display import Block, Grid, escaped
from fairsql._model.errors import FairSQLError, install_advice

if TYPE_CHECKING:
    import jinja2

MIN_ROWS_SHOWN = 10  # a figure of fewer rows could reveal one person's score or value
_MAX_NOTEBOOK_CHARTS = 3


@dataclass(frozen=True)
class Chart:
    svg: str
    caption: str


@dataclass(frozen=True)
class BarGrid:
    """A table with a bar behind each figure."""

    grid: Grid
    bars: list[list[tuple[float, float]]]  # by row and figure: where the bar starts and ends, as shares of the cell


@dataclass(frozen=True)
class SideBySide:
    """Small tables, set next to each other."""

    grids: Sequence[BarGrid]


Content = Block | Chart | SideBySide


@dataclass(frozen=True)
class Section:
    title: str
    contents: Sequence[Content]


@dataclass(frozen=True)
class Page:
    title: str
    headline: str
    verdict: str | None  # the answer of the four-fifths rule, which colours the headline
    basis: str  # which rows the figures cover, and what counts as selected
    findings: Sequence[str]
    sections: Sequence[Section]
    about: str = ""  # what the subject is, straight after the headline


def require_report_extra() -> None:
    if find_spec("jinja2") is None:
        raise FairSQLError(f"A report needs jinja2. {install_advice('report')}")


def write_page(path: str | os.PathLike[str], build_page: Callable[[], Page]) -> None:
    """Write the page. Building it may read a whole table, so a missing extra or a bad path is reported first."""
    require_report_extra()
    with atomic_write(path) as draft:
        draft.write_text(_template().render(page=build_page(), today=date.today().isoformat()), encoding="utf-8")


@cache
def _template() -> jinja2.Template:
    import jinja2

    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("fairsql._front.report", ""),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_printable,
    )
    templates.filters["kind"] = lambda content: type(content).__name__
    return templates.get_template("report.html")


def _printable(value: object) -> object:
    """Escape control characters in text. Markup is a subclass of `str` that only the template makes, and is kept."""
    return escaped(value) if type(value) is str else value


def notebook_charts(sections: Sequence[Section]) -> str:
    """The first few charts of these sections, as markup for a notebook."""
    charts = [content for section in sections for content in section.contents if isinstance(content, Chart)]
    # A chart has dark text, so it needs a white background whatever the notebook's theme.
    return "".join(
        f'<div style="background:white;width:fit-content;max-width:100%;overflow:auto">{chart.svg}</div>'
        f"<p>{html.escape(chart.caption)}</p>"
        for chart in charts[:_MAX_NOTEBOOK_CHARTS]
    )
