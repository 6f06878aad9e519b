"""Lines, markers, text and axes as inline SVG."""

import math
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from xml.etree.ElementTree import Element, SubElement, tostring

# From Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE = "#0072b2"
VERMILION = "#d55e00"
GREY = "#6b7280"
PALE = "#c9ced6"
INK = "#1f2933"
DASHED = "5 3"
DOTTED = "1.5 2.5"
DASH_DOT = "8 3 1.5 3"
WIDTH = 768  # of every chart, in pixels
LINE = 18  # the height of a line of text
_FONT_SIZE = 11.5
_LONGEST_LABEL = 34
_SWATCH = 28  # the width of a legend's sample of a line
# Outlines around the origin, about two units across.
MARKERS = {
    "circle": "M-1 0a1 1 0 0 0 2 0a1 1 0 0 0-2 0z",
    "square": "M-.9-.9h1.8v1.8h-1.8z",
    "diamond": "M0-1.3 1.3 0 0 1.3-1.3 0z",
    "up": "M0-1.1 1.1 1h-2.2z",
    "down": "M0 1.1 1.1-1h-2.2z",
    "left": "M-1.1 0 1 1.1v-2.2z",
    "right": "M1.1 0-1 1.1v-2.2z",
    "plus": "M-.3-1.1h.6v.8h.8v.6h-.8v.8h-.6v-.8h-.8v-.6h.8z",
    "cross": "M-1-1 1 1M-1 1 1-1",
}
_TICK = 4  # the length of a tick mark


Point = tuple[float, float]


@dataclass(frozen=True)
class Pen:
    colour: str
    width: float = 0  # of its line; 0 draws none
    dashes: str = "none"
    marker: str | None = None
    radius: float = 4
    hollow: bool = False
    opacity: float = 1


Key = tuple[str, Pen]  # an entry of a legend


class Canvas:
    """An SVG drawing of fixed width, which grows downwards as strips are added."""

    def __init__(self) -> None:
        self.height = 4.0
        self._root = Element("svg", xmlns="http://www.w3.org/2000/svg", fill=INK)

    def add_strip(self, height: float) -> tuple[float, float]:
        """Grow the canvas, and return the top and bottom of the new space."""
        top = self.height
        self.height += height
        return top, self.height

    def text(self, x: float, y: float, text: str, anchor: str = "start", *, upright: bool = False) -> None:
        """Write text whose middle is at the height `y`. If `upright`, it reads upwards."""
        turn = {"transform": f"rotate(-90 {x:.1f} {y:.1f})"} if upright else {}
        self._add("text", x=f"{x:.1f}", y=f"{y + 0.35 * _FONT_SIZE:.1f}", text_anchor=anchor, **turn).text = text

    def stroke(self, points: Sequence[Point], pen: Pen) -> None:
        """Draw a line through the points, and mark them. A point with a NaN breaks the line, and has no marker."""
        if pen.width:
            style = {"stroke_width": pen.width, "stroke_dasharray": pen.dashes, "opacity": pen.opacity}
            self._add("path", d=_path(points), fill="none", stroke=pen.colour, **style)
        if pen.marker:
            fill = "white" if pen.hollow else pen.colour
            style = {"fill": fill, "stroke": pen.colour, "stroke_width": 0.3}
            for x, y in filter(_is_known, points):
                transform = f"translate({x:.1f} {y:.1f}) scale({pen.radius})"
                self._add("path", d=MARKERS[pen.marker], transform=transform, **style)

    def fill(self, points: Sequence[Point], colour: str, opacity: float = 1) -> None:
        self._add("path", d=_path(points), fill=colour, opacity=opacity)

    def key(self, x: float, y: float, key: Key) -> None:
        name, pen = key
        self.stroke([(x, y), (x + _SWATCH - 6, y)], Pen(pen.colour, pen.width, pen.dashes))
        self.stroke([(x + _SWATCH / 2 - 3, y)], replace(pen, width=0))
        self.text(x + _SWATCH, y, name)

    def legend(self, keys: Sequence[Key], *, flush_left: bool = False) -> None:
        """Add a legend below what has been drawn, on as many lines as it needs."""
        lines: list[list[Key]] = []
        for key in keys:
            if not lines or sum(map(key_width, [*lines[-1], key])) > WIDTH:
                lines.append([])
            lines[-1].append(key)
        for line in lines:
            x = 0 if flush_left else WIDTH - sum(map(key_width, line))
            y = self.add_strip(LINE)[0] + LINE / 2
            for key in line:
                self.key(x, y, key)
                x += key_width(key)
        self.add_strip(6)

    def markup(self) -> str:
        height = math.ceil(self.height)
        self._root.attrib |= {"width": str(WIDTH), "height": str(height), "viewBox": f"0 0 {WIDTH} {height}"}
        self._root.set("style", f"font:{_FONT_SIZE}px system-ui,sans-serif;stroke-linejoin:round")
        return tostring(self._root, encoding="unicode")

    def _add(self, tag: str, **attributes: object) -> Element:
        svg_attributes = {name.replace("_", "-"): str(value) for name, value in attributes.items()}
        return SubElement(self._root, tag, svg_attributes)


def shortened(name: str, room: float = WIDTH) -> str:
    """The name on one line that fits the room. It is cut in the middle, since combined groups differ at either end."""
    name = "".join(letter if letter.isprintable() else " " for letter in name)
    half = _LONGEST_LABEL // 2
    while len(name) > _LONGEST_LABEL or (text_width(name) > room and half > 1):
        name = f"{name[:half]}…{name[1 - half :]}"
        half -= 1
    return name


def text_width(text: str) -> float:
    """An estimate in pixels. The reader's font is unknown, so it allows for a wide one."""
    return _FONT_SIZE * sum(map(_width_in_ems, text))


def key_width(key: Key) -> float:
    return _SWATCH + text_width(key[0]) + 10


def _width_in_ems(letter: str) -> float:
    if letter in "mwMW@%…" or unicodedata.east_asian_width(letter) in ("W", "F"):
        return 1
    if letter in "fijlrtI .,:;'!|()/-":
        return 0.4
    return 0.64 if letter.isascii() and (letter.islower() or letter.isdigit()) else 0.8


def _is_known(point: Point) -> bool:
    return not math.isnan(sum(point))


def _path(points: Iterable[Point]) -> str:
    steps = []
    joined = False
    for point in points:
        if known := _is_known(point):
            steps.append(f"{'L' if joined else 'M'}{point[0]:.1f} {point[1]:.1f}")
        joined = known
    return "".join(steps)


_GRID = Pen("#e8eaee", 1)
_EDGE = Pen(GREY, 1)


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    ticks: Sequence[tuple[float, str]]
    title: str = ""
    grid: bool = True

    @staticmethod
    def of(
        low: float, high: float, title: str = "", *, max_steps: int = 8, percent: bool = False, grid: bool = True
    ) -> "Axis":
        """An axis with round ticks: the step between them is 1, 2 or 5 times a power of ten."""
        high = high if high > low else low + (abs(low) or 1)
        min_step = (high / max_steps - low / max_steps) * (1 - 1e-9)  # divided first, so that it cannot overflow
        power = math.floor(math.log10(min_step))
        step = next(size * 10.0**power for size in (1, 2, 5, 10) if size * 10.0**power >= min_step)
        values = [i * step for i in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)]
        # The powers of ten of a label's first and last significant digits.
        first = math.floor(math.log10(max(-low, high, step)) + 1e-9)
        last = math.floor(math.log10(step) + 1e-9)
        if percent:
            form = f".{max(-last - 2, 0)}%"
        else:
            form = f",.{max(-last, 0)}f" if last > -7 and first < 9 else f".{first - last + 1}g"
        ticks = [(value, format(value, form).replace("-", "−")) for value in values]
        return Axis(low, high, ticks, title, grid)

    @property
    def margin(self) -> float:
        """The width that a vertical axis needs to its left, for its labels and title."""
        widest_label = max((text_width(label) for _, label in self.ticks), default=0)
        return widest_label + 2 * _TICK + 2 + (LINE if self.title else 0)

    def share(self, value: float) -> float:
        """How far along the axis a value lies, from 0 to 1. One beyond an end is put there, and NaN stays NaN."""
        return min(max((value / 2 - self.low / 2) / (self.high / 2 - self.low / 2), 0), 1)


def padded(values: Iterable[float], share: float = 0.05) -> tuple[float, float]:
    """A range that keeps the values off its ends."""
    ordered = sorted(values)
    low = ordered[0]
    high = ordered[-1]
    margin = share * (high - low or abs(high) or 1)
    return low - margin, high + margin


class Plot:
    """A pair of axes, between the pixels `across` and `down`.

    Their labels lie outside: `y.margin` to the left, and below, one line for the ticks and one for the title.
    """

    def __init__(
        self, canvas: Canvas, x: Axis, y: Axis, across: tuple[float, float], down: tuple[float, float]
    ) -> None:
        self.canvas = canvas
        self.x = x
        self.y = y
        self.left, self.right = across
        self.top, self.bottom = down
        self._draw_x()
        self._draw_y()
        canvas.stroke([(self.left, self.top), (self.left, self.bottom), (self.right, self.bottom)], _EDGE)

    def at(self, x: float, y: float) -> Point:
        """The pixel at which these values lie."""
        across = self.x.share(x) * (self.right - self.left)
        up = self.y.share(y) * (self.bottom - self.top)
        return self.left + across, self.bottom - up

    def line(self, xs: Iterable[float], ys: Iterable[float], pen: Pen) -> None:
        self.canvas.stroke([*map(self.at, xs, ys)], pen)

    def area(self, xs: Iterable[float], ys: Iterable[float], colour: str, opacity: float = 1) -> None:
        self.canvas.fill([*map(self.at, xs, ys)], colour, opacity)

    def vertical(self, x: float, pen: Pen) -> None:
        self.line([x, x], [self.y.low, self.y.high], pen)

    def horizontal(self, y: float, pen: Pen) -> None:
        self.line([self.x.low, self.x.high], [y, y], pen)

    def heading(self, text: str) -> None:
        self.canvas.text(self.left, self.top - LINE / 2 - 2, text)

    def _draw_x(self) -> None:
        canvas = self.canvas
        previous_end = -math.inf
        for value, label in self.x.ticks:
            x, y = self.at(value, self.y.low)
            half = text_width(label) / 2
            if self.x.grid:
                self.vertical(value, _GRID)
            # A label is moved in at the right end, and left out where it would touch the one before.
            middle = min(x, self.right + LINE - half)
            if label and middle - half > previous_end:
                canvas.stroke([(x, y), (x, y + _TICK)], _EDGE)
                canvas.text(middle, y + _TICK + LINE / 2, label, "middle")
                previous_end = middle + half + _TICK
        if self.x.title:
            canvas.text((self.left + self.right) / 2, self.bottom + 1.6 * LINE, self.x.title, "middle")

    def _draw_y(self) -> None:
        for value, label in self.y.ticks:
            x, y = self.at(self.x.low, value)
            if self.y.grid:
                self.horizontal(value, _GRID)
            self.canvas.text(x - 2 * _TICK, y, label, "end")
        if self.y.title:
            middle = (self.top + self.bottom) / 2
            self.canvas.text(self.left - self.y.margin + LINE / 2 - 2, middle, self.y.title, "middle", upright=True)


def full_width_plot(canvas: Canvas, x: Axis, y: Axis, height: float, right: float = WIDTH) -> Plot:
    """Add a plot across the canvas, below what has been drawn."""
    plot = Plot(canvas, x, y, (y.margin, right - LINE), canvas.add_strip(height))
    canvas.add_strip(2.2 * LINE)
    return plot
