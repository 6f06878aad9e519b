"""Lines, markers, text and axes as inline SVG."""

import math
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from xml.etree.ElementTree import Element, SubElement, tostring

# From Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE, VERMILION, GREY, PALE, INK = "#0072b2", "#d55e00", "#6b7280", "#c9ced6", "#1f2933"
DASHED, DOTTED, DASH_DOT = "5 3", "1.5 2.5", "8 3 1.5 3"
WIDTH, LINE = 768, 18  # of every chart, and of a line of text
_FONT = 11.5
_LONGEST_LABEL = 34
_SWATCH = 28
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
_TICK = 4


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
    """It grows downwards: `height` is how much has been taken."""

    def __init__(self) -> None:
        self.height = 4.0
        self._root = Element("svg", xmlns="http://www.w3.org/2000/svg", fill=INK)

    def take(self, height: float) -> tuple[float, float]:
        """The top and bottom of a new strip."""
        top, self.height = self.height, self.height + height
        return top, self.height

    def text(self, x: float, y: float, text: str, anchor: str = "start", *, upright: bool = False) -> None:
        """`y` is the middle of the line. An `upright` one reads upwards."""
        turn = {"transform": f"rotate(-90 {x:.1f} {y:.1f})"} if upright else {}
        self._add("text", x=f"{x:.1f}", y=f"{y + 0.35 * _FONT:.1f}", text_anchor=anchor, **turn).text = text

    def stroke(self, points: Sequence[Point], pen: Pen) -> None:
        """A point with a NaN breaks the line, and has no marker."""
        if pen.width:
            style = {"stroke_width": pen.width, "stroke_dasharray": pen.dashes, "opacity": pen.opacity}
            self._add("path", d=_path(points), fill="none", stroke=pen.colour, **style)
        if pen.marker:
            fill = "white" if pen.hollow else pen.colour
            style = {"fill": fill, "stroke": pen.colour, "stroke_width": 0.3}
            for x, y in filter(_is_known, points):
                place = f"translate({x:.1f} {y:.1f}) scale({pen.radius})"
                self._add("path", d=MARKERS[pen.marker], transform=place, **style)

    def fill(self, points: Sequence[Point], colour: str, opacity: float = 1) -> None:
        self._add("path", d=_path(points), fill=colour, opacity=opacity)

    def key(self, x: float, y: float, key: Key) -> None:
        name, pen = key
        self.stroke([(x, y), (x + _SWATCH - 6, y)], Pen(pen.colour, pen.width, pen.dashes))
        self.stroke([(x + _SWATCH / 2 - 3, y)], replace(pen, width=0))
        self.text(x + _SWATCH, y, name)

    def legend(self, keys: Sequence[Key], *, flush_left: bool = False) -> None:
        """On as many new lines as it needs."""
        lines: list[list[Key]] = []
        for key in keys:
            if not lines or sum(map(key_width, [*lines[-1], key])) > WIDTH:
                lines.append([])
            lines[-1].append(key)
        for line in lines:
            x, y = 0 if flush_left else WIDTH - sum(map(key_width, line)), self.take(LINE)[0] + LINE / 2
            for key in line:
                self.key(x, y, key)
                x += key_width(key)
        self.take(6)

    def markup(self) -> str:
        height = math.ceil(self.height)
        self._root.attrib |= {"width": str(WIDTH), "height": str(height), "viewBox": f"0 0 {WIDTH} {height}"}
        self._root.set("style", f"font:{_FONT}px system-ui,sans-serif;stroke-linejoin:round")
        return tostring(self._root, encoding="unicode")

    def _add(self, tag: str, **attributes: object) -> Element:
        return SubElement(self._root, tag, {name.replace("_", "-"): str(own) for name, own in attributes.items()})


def shortened(name: str, room: float = WIDTH) -> str:
    """On one line, and shortened in the middle, since combined groups differ at either end."""
    name, half = "".join(c if c.isprintable() else " " for c in name), _LONGEST_LABEL // 2
    while len(name) > _LONGEST_LABEL or (text_width(name) > room and half > 1):
        name, half = f"{name[:half]}…{name[1 - half :]}", half - 1
    return name


def text_width(text: str) -> float:
    """The reader's font is unknown, so this allows for a wide one."""
    return _FONT * sum(map(_ems, text))


def key_width(key: Key) -> float:
    return _SWATCH + text_width(key[0]) + 10


def _ems(letter: str) -> float:
    if letter in "mwMW@%…" or unicodedata.east_asian_width(letter) in ("W", "F"):
        return 1
    if letter in "fijlrtI .,:;'!|()/-":
        return 0.4
    return 0.64 if letter.isascii() and (letter.islower() or letter.isdigit()) else 0.8


def _is_known(point: Point) -> bool:
    return not math.isnan(sum(point))


def _path(points: Iterable[Point]) -> str:
    steps, joined = [], False
    for point in points:
        if known := _is_known(point):
            steps.append(f"{'L' if joined else 'M'}{point[0]:.1f} {point[1]:.1f}")
        joined = known
    return "".join(steps)


_GRID, _EDGE = Pen("#e8eaee", 1), Pen(GREY, 1)


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    ticks: Sequence[tuple[float, str]]
    title: str = ""
    grid: bool = True

    @staticmethod
    def of(
        low: float, high: float, title: str = "", *, most: int = 8, percent: bool = False, grid: bool = True
    ) -> "Axis":
        """With at most `most` steps between its ticks, each 1, 2 or 5 times a power of ten."""
        high = high if high > low else low + (abs(low) or 1)
        least = (high / most - low / most) * (1 - 1e-9)
        power = math.floor(math.log10(least))
        step = next(size * 10.0**power for size in (1, 2, 5, 10) if size * 10.0**power >= least)
        values = [i * step for i in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)]
        last, first = (math.floor(math.log10(size) + 1e-9) for size in (step, max(-low, high, step)))
        if percent:
            form = f".{max(-last - 2, 0)}%"
        else:
            form = f",.{max(-last, 0)}f" if last > -7 and first < 9 else f".{first - last + 1}g"
        ticks = [(value, format(value, form).replace("-", "−")) for value in values]
        return Axis(low, high, ticks, title, grid)

    @property
    def room(self) -> float:
        """What it needs to its left, where it runs upwards."""
        return max((text_width(label) for _, label in self.ticks), default=0) + 2 * _TICK + 2 + LINE * bool(self.title)

    def share(self, value: float) -> float:
        """How far along it a value lies. One beyond an end is drawn at that end, and NaN stays NaN."""
        return min(max((value / 2 - self.low / 2) / (self.high / 2 - self.low / 2), 0), 1)


def padded(values: Iterable[float], share: float = 0.05) -> tuple[float, float]:
    """A range that keeps the values off its ends."""
    low, *_, high = sorted([*values] * 2)
    margin = share * (high - low or abs(high) or 1)
    return low - margin, high + margin


class Plot:
    """A pair of axes. Their labels lie outside its edges: `y.room` to the left, and a line below for each of the
    ticks and the title."""

    def __init__(
        self, canvas: Canvas, x: Axis, y: Axis, across: tuple[float, float], down: tuple[float, float]
    ) -> None:
        self.canvas, self.x, self.y = canvas, x, y
        (self.left, self.right), (self.top, self.bottom) = across, down
        self._draw_x()
        self._draw_y()
        canvas.stroke([(self.left, self.top), (self.left, self.bottom), (self.right, self.bottom)], _EDGE)

    def at(self, x: float, y: float) -> Point:
        across, up = self.x.share(x) * (self.right - self.left), self.y.share(y) * (self.bottom - self.top)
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
        canvas, taken = self.canvas, -math.inf
        for value, label in self.x.ticks:
            (x, y), half = self.at(value, self.y.low), text_width(label) / 2
            if self.x.grid:
                self.vertical(value, _GRID)
            # Moved in at the right end, and left out where it would touch the label before.
            middle = min(x, self.right + LINE - half)
            if label and middle - half > taken:
                canvas.stroke([(x, y), (x, y + _TICK)], _EDGE)
                canvas.text(middle, y + _TICK + LINE / 2, label, "middle")
                taken = middle + half + _TICK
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
            self.canvas.text(self.left - self.y.room + LINE / 2 - 2, middle, self.y.title, "middle", upright=True)


def whole_plot(canvas: Canvas, x: Axis, y: Axis, height: float, right: float = WIDTH) -> Plot:
    """Across the canvas, below what it holds."""
    plot = Plot(canvas, x, y, (y.room, right - LINE), canvas.take(height))
    canvas.take(2.2 * LINE)
    return plot
