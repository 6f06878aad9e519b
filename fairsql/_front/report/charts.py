"""The charts of a report. Shape or position repeats whatever colour says."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import cycle, groupby
from typing import Any

import numpy as np

from fairsql._audit.ranking import Steps
from fairsql._audit.statistics import BELOW, FOUR_FIFTHS, NOT_BELOW, TOO_FEW, wilson
from fairsql._front.report.drawing import (
    BLUE,
    DASH_DOT,
    DASHED,
    DOTTED,
    GREY,
    INK,
    LINE,
    PALE,
    VERMILION,
    WIDTH,
    Axis,
    Canvas,
    Pen,
    Plot,
    key_width,
    padded,
    shortened,
    text_width,
    whole_plot,
)
from fairsql._jobs.review import Tradeoff
from fairsql._model.arrays import Floats

_BARS = 40
_ROW, _PANEL = 22, 68  # pixels high
_MARKERS = ("diamond", "circle", "up", "square", "down", "left", "right", "plus")


LIMIT = Pen(INK, 1.2, DASHED)
_VERDICTS = {
    NOT_BELOW: Pen(BLUE, marker="circle"),
    BELOW: Pen(VERMILION, marker="down"),
    TOO_FEW: Pen(GREY, marker="square", hollow=True),
    None: Pen(PALE, marker="cross"),
}


@dataclass(frozen=True)
class Spread:
    """One group's scores."""

    name: str
    scores: Floats
    shares: Floats
    cutoff: float


def rates(names: Sequence[str], rows: Sequence[dict[str, Any]], four_fifths: float | None, rate: str) -> str:
    """`rows` are those of `Audit.groups`, and `rate` is what their rate is called."""
    canvas, drawn = Canvas(), {i: row for i, row in enumerate(rows) if row["selection_rate"] is not None}
    verdicts = {row["four_fifths"] for row in drawn.values()}
    keys = [(verdict or "set aside", pen) for verdict, pen in _VERDICTS.items() if verdict in verdicts]
    canvas.legend(keys if four_fifths is None else [*keys, ("four fifths of the reference", LIMIT)])
    highest = max([four_fifths or 0, *(row["selection_rate_high"] for row in drawn.values())])
    plot = _named_rows(canvas, names, Axis.of(0, min(1.0, 1.1 * highest), rate, percent=True))
    if four_fifths is not None:
        plot.vertical(four_fifths, LIMIT)
    for i, row in drawn.items():
        pen = _VERDICTS[row["four_fifths"]]
        plot.line([row["selection_rate_low"], row["selection_rate_high"]], [-i, -i], Pen(pen.colour, 2))
        plot.line([row["selection_rate"]], [-i], pen)
    return canvas.markup()


def score_range(spreads: Sequence[Spread]) -> tuple[float, float]:
    """Every cutoff and all but the extreme scores, which would squash the rest."""
    ends = [spread.cutoff for spread in spreads]
    for spread in spreads:
        ends += spread.scores[np.searchsorted(spread.shares.cumsum(), [0.01, 0.99])].tolist()
    finite = [end for end in ends if math.isfinite(end)]
    low, high = min(finite), max(finite)
    margin = (high - low or abs(high) or 1) / _BARS
    return low - margin, high + margin


def distributions(spreads: Sequence[Spread], limits: tuple[float, float], unit: str) -> str:
    canvas, columns, width = Canvas(), 1 if len(spreads) <= 3 else 2, (limits[1] - limits[0]) / _BARS
    canvas.legend([("below the cutoff", Pen(PALE, 9)), ("at or above it", Pen(BLUE, 9))])
    sides = [_sides(spread, limits, width) for spread in spreads]
    x = Axis.of(limits[0] - width, limits[1] + width, most=12 // columns, grid=False)
    y = Axis.of(0, 1.05 * max(heights.max() for own in sides for _, heights in own), most=3, percent=True, grid=False)
    for i, spread in enumerate(spreads):
        left = i % columns * WIDTH / columns
        if not left:
            top = canvas.take(_PANEL + 2.5 * LINE)[0] + LINE
        plot = Plot(canvas, x, y, (left + y.room, left + WIDTH / columns - LINE), (top, top + _PANEL))
        cutoff = f": cutoff {spread.cutoff:,.6g}"
        plot.heading(shortened(spread.name, plot.right + LINE - plot.left - text_width(cutoff)) + cutoff)
        for (edges, heights), colour in zip(sides[i], (PALE, BLUE), strict=True):
            plot.area(edges.repeat(2), [0, *heights.repeat(2), 0], colour)
        plot.vertical(spread.cutoff, Pen(INK, 1.6))
    canvas.text((WIDTH + y.room - LINE) / 2, canvas.take(LINE)[0] + LINE / 3, shortened(unit), "middle")
    return canvas.markup()


def _sides(spread: Spread, limits: tuple[float, float], width: float) -> list[tuple[Floats, Floats]]:
    """The bars' edges and heights, below the cutoff and from it on. They are counted from it, so none straddles it."""
    bar = np.floor((np.clip(spread.scores, limits[0], limits[1] - width / 2) - spread.cutoff) / width).astype(int)
    first, last = min(bar.min(), -1), max(bar.max(), 0)
    heights = np.bincount(bar - first, spread.shares, last - first + 1).astype(float)
    edges = spread.cutoff + width * np.arange(first, last + 2)
    return [(edges[: 1 - first], heights[:-first]), (edges[-first:], heights[-first:])]


def bars(
    names: Sequence[str], values: Sequence[float], unit: str, moved: Sequence[bool] = (), limit: float | None = None
) -> str:
    canvas, form = Canvas(), ",.0f" if limit is None else ".3f"
    if limit is not None:
        canvas.legend([("threshold", LIMIT)])
    plot = _named_rows(canvas, names, Axis.of(0, (1.3 if any(moved) else 1.18) * max(*values, limit or 0), unit))
    if limit is not None:
        plot.vertical(limit, LIMIT)
    for i, (value, marked) in enumerate(zip(values, moved or [False] * len(names), strict=True)):
        _bar(plot, i, value, format(value, form) + " moved" * marked, VERMILION if marked else BLUE)
    return canvas.markup()


def signed_bars(names: Sequence[str], values: Sequence[float], unit: str) -> str:
    plot = _named_rows(Canvas(), names, Axis.of(*padded([0, *values], 0.14), unit))
    for i, value in enumerate(values):
        _bar(plot, i, value, f"{round(value):+,}", BLUE if value >= 0 else GREY)
    plot.vertical(0, Pen(INK, 1.2))
    return plot.canvas.markup()


def _named_rows(canvas: Canvas, names: Sequence[str], x: Axis) -> Plot:
    """Row `i` lies at a height of `-i`."""
    y = Axis(0.4 - len(names), 0.6, [(-i, shortened(name)) for i, name in enumerate(names)], grid=False)
    return whole_plot(canvas, x, y, _ROW * (y.high - y.low))


def _bar(plot: Plot, row: int, value: float, label: str, colour: str) -> None:
    plot.area([0, value, value, 0], [0.31 - row] * 2 + [-0.31 - row] * 2, colour)
    x, y = plot.at(value, -row)
    plot.canvas.text(x + (4 if value >= 0 else -4), y, label, "start" if value >= 0 else "end")


_PENS = [
    Pen(BLUE, 1.7, "none", "circle", 2.7),
    Pen(VERMILION, 1.7, DASHED, "square", 2.7),
    Pen("#009e73", 1.7, DASH_DOT, "up", 2.7),
    Pen("#cc79a7", 1.7, DOTTED, "diamond", 2.7),
    Pen("#e69f00", 1.7, "none", "down", 2.7),
    Pen(GREY, 1.7, DASHED, "plus", 2.7),
]
MOST_LINES = len(_PENS)

Series = Floats  # by period: the figure, and its interval's low and high end; NaN where it is undefined


def over_time(periods: Sequence[str], places: Floats, rates: Mapping[str, Series], ratio: Series, rate: str) -> str:
    """`places` are the periods' days, so that a period with no rows leaves its space."""
    canvas, every = Canvas(), math.ceil(len(periods) / (7 if len(periods[0]) > 8 else 9))
    canvas.legend([*zip(map(shortened, rates), _PENS, strict=False)])
    x = Axis(*padded(places - places[0]), [*zip(places - places[0], periods, strict=True)][::every], grid=False)
    highest = max((np.nan_to_num(series).max() for series in rates.values()), default=0)
    upper = Axis.of(0, 1.05 * highest, rate, most=6, percent=True)
    lower = Axis.of(0, 1.05 * max(1, np.nan_to_num(ratio[:, 0]).max()), "impact ratio", most=6)
    across = max(upper.room, lower.room), WIDTH - LINE
    above = Plot(canvas, replace(x, ticks=()), upper, across, canvas.take(230))
    canvas.take(LINE)
    below = Plot(canvas, x, lower, across, canvas.take(150))
    canvas.take(1.4 * LINE)
    for series, pen in zip(rates.values(), _PENS, strict=False):
        _line(above, places - places[0], series, pen)
    below.horizontal(FOUR_FIFTHS, Pen(VERMILION, 1.2, DASHED))
    _line(below, places - places[0], ratio, replace(_PENS[0], colour=INK))
    return canvas.markup()


def _line(plot: Plot, places: Floats, series: Series, pen: Pen) -> None:
    value, low, high = series.T
    for undefined, run in groupby(range(len(places)), np.isnan(low + high).__getitem__):
        if not undefined:
            own = list(run)
            plot.area(places[own + own[::-1]], [*low[own], *high[own[::-1]]], pen.colour, 0.14)
            for i in own:
                plot.line([places[i]] * 2, [low[i], high[i]], Pen(pen.colour, 1.3, opacity=0.35))
    plot.line(places, value, pen)


def roc_and_bands(overall: Steps, groups: Mapping[str, Steps]) -> str:
    canvas, bands = Canvas(), overall.bands
    pens = [Pen(INK, 2.6), *(Pen(pen.colour, 1.5, pen.dashes) for pen in _PENS)]
    canvas.legend([*zip(["all rows", *map(shortened, groups)], pens, strict=False)], flush_left=True)
    canvas.take(LINE)
    down, y = canvas.take(300), Axis.of(0, 1.01, "true-positive rate", percent=True)
    canvas.take(2.2 * LINE)

    left = Plot(canvas, Axis.of(0, 1, "false-positive rate", percent=True), y, (y.room, WIDTH / 2 - LINE), down)
    left.heading("ROC curve")
    left.line([0, 1], [0, 1], Pen(GREY, 0.8))
    for steps, pen in zip([overall, *groups.values()], pens, strict=False):
        left.line(*steps.roc, pen)

    share = bands["favorable"], bands["favorable"] + bands["unfavorable"]
    series = np.column_stack([share[0] / np.where(share[1] > 0, share[1], np.nan), *wilson(share)])
    places = np.arange(1.0, len(series) + 1)
    x = Axis(0.5, len(series) + 0.5, [(band, f"{band:.0f}") for band in places], "band of score, worst first")
    right = Plot(canvas, x, replace(y, title=""), (WIDTH / 2 + y.room, WIDTH - LINE), down)
    right.heading("Share of favorable labels")
    _line(right, places, series, _PENS[0])
    return canvas.markup()


def accuracy_against_gap(found: Tradeoff) -> str:
    canvas, own = Canvas(), Pen(VERMILION, marker="diamond", radius=4.5)
    canvas.legend([("the most accurate cutoffs", _PENS[0]), ("this model", own)])
    gaps, accuracies = zip(found.model, *found.frontier, strict=True)
    x = Axis.of(*padded(gaps), f"gap in {found.measure.name}s", percent=True)
    plot = whole_plot(canvas, x, Axis.of(*padded(accuracies), "accuracy", most=6, percent=True), 210)
    plot.line(gaps[1:], accuracies[1:], _PENS[0])
    plot.line(gaps[:1], accuracies[:1], own)
    return canvas.markup()


def trade_off(rows: Sequence[dict[str, Any]]) -> str:
    """`rows` are those of the candidates' table."""
    canvas, keys = Canvas(), []
    for row, marker in zip(rows, cycle(_MARKERS)):
        colour = VERMILION if row is rows[0] else BLUE if row["clearly_fairer"] else GREY
        keys.append((shortened(row["name"]), Pen(colour, marker=marker, radius=4.5)))
    keys.append(("four fifths", LIMIT))
    ratios, accuracies = (
        [row[f"{name}_{end}"] for row in rows for end in ("low", "high")] for name in ("impact_ratio", "accuracy")
    )
    x = Axis.of(*padded([*ratios, FOUR_FIFTHS]), "impact ratio", most=10)
    y = Axis.of(*padded(accuracies), "accuracy", percent=True)
    right = WIDTH - max(map(key_width, keys))
    plot = whole_plot(canvas, x, y, max(280, LINE * len(keys)), right)
    plot.vertical(FOUR_FIFTHS, LIMIT)
    for row, (_, pen) in zip(rows, keys, strict=False):
        ratio, accuracy, thin = row["impact_ratio"], row["accuracy"], Pen(pen.colour, 1.3)
        plot.line([row["impact_ratio_low"], row["impact_ratio_high"]], [accuracy] * 2, thin)
        plot.line([ratio] * 2, [row["accuracy_low"], row["accuracy_high"]], thin)
        plot.line([ratio], [accuracy], pen)
    for i, key in enumerate(keys):
        canvas.key(right, plot.top + LINE * (i + 0.5), key)
    return canvas.markup()
