"""What a report is made of."""

from collections.abc import Sequence
from dataclasses import dataclass

from fairsql._front.results.display import Block, Grid

FEWEST_SHOWN = 10  # fewer rows than this could show one person's score or value


@dataclass(frozen=True)
class Chart:
    svg: str
    caption: str


@dataclass(frozen=True)
class Barred:
    """A table with a bar behind each figure."""

    grid: Grid
    bars: list[list[tuple[float, float]]]  # by row and figure: where it starts and ends, as shares of the cell


@dataclass(frozen=True)
class Cards:
    """Small tables, set side by side."""

    grids: Sequence[Grid | Barred]


@dataclass(frozen=True)
class Section:
    title: str
    parts: list[Block | Chart | Cards]
