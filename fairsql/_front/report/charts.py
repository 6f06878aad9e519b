"""The charts of a report, each returned as SVG. Shape or position repeats whatever colour says."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import cycle, groupby
from typing import Any

import numpy as np

from fairsql._audit.ranking import Ranking, ScoreBands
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
    full_width_plot,
    key_width,
    padded,
    shortened,
    text_width,
)
from fairsql._front.report.page import MIN_ROWS_SHOWN
from fairsql._front.summaries.audit import FLAGGED
from fairsql._front.summaries.display import figure
from fairsql._jobs.review import Tradeoff
from fairsql._model.arrays import Floats

_HISTOGRAM_BARS = 40
_ROW_HEIGHT = 22  # in pixels
_PANEL_HEIGHT = 68
_MARKERS = ("diamond", "circle", "up", "square", "down", "left", "right", "plus")
_LIMIT_PEN = Pen(INK, 1.2, DASHED)
_VERDICT_PENS = {
    NOT_BELOW: Pen(BLUE, marker="circle"),
    BELOW: Pen(VERMILION, marker="down"),
    FLAGGED: Pen(VERMILION, marker="diamond", hollow=True),
    TOO_FEW: Pen(GREY, marker="square", hollow=True),
    None: Pen(PALE, marker="cross"),
}
_LINE_PENS = [
    Pen(BLUE, 1.7, "none", "circle", 2.7),
    Pen(VERMILION, 1.7, DASHED, "square", 2.7),
    Pen("#009e73", 1.7, DASH_DOT, "up", 2.7),
    Pen("#cc79a7", 1.7, DOTTED, "diamond", 2.7),
    Pen("#e69f00", 1.7, "none", "down", 2.7),
    Pen(GREY, 1.7, DASHED, "plus", 2.7),
]
MAX_LINES = len(_LINE_PENS)

Series = Floats  # a row for each point: the figure, and its interval's low and high end; NaN where it is undefined


@dataclass(frozen=True)
class GroupScores:
    """One group's distribution of scores."""

    name: str
    scores: Floats
    shares: Floats  # of the group's rows, at each score
    cutoff: float


def rates_by_group(
    names: Sequence[str], rows: Sequence[dict[str, Any]], four_fifths: float | None, rate_name: str
) -> str:
    """Each group's rate with its interval. `rows` are those of `Audit.groups`, with the verdicts as they are shown."""
    canvas = Canvas()
    rated = {i: row for i, row in enumerate(rows) if row["selection_rate"] is not None}
    verdicts = {row["four_fifths"] for row in rated.values()}
    keys = [(verdict or "set aside", pen) for verdict, pen in _VERDICT_PENS.items() if verdict in verdicts]
    if four_fifths is not None:
        keys.append(("four fifths of the reference", _LIMIT_PEN))
    canvas.legend(keys)
    highest = max([four_fifths or 0, *(row["selection_rate_high"] for row in rated.values())])
    plot = _named_rows(canvas, names, Axis.of(0, min(1.0, 1.1 * highest), rate_name, percent=True))
    if four_fifths is not None:
        plot.vertical(four_fifths, _LIMIT_PEN)
    for i, row in rated.items():
        pen = _VERDICT_PENS[row["four_fifths"]]
        plot.line([row["selection_rate_low"], row["selection_rate_high"]], [-i, -i], Pen(pen.colour, 2))
        plot.line([row["selection_rate"]], [-i], pen)
    return canvas.markup()


def score_range(groups: Sequence[GroupScores]) -> tuple[float, float]:
    """A range that holds every cutoff and all but the extreme scores, which would squash the rest."""
    ends = [group.cutoff for group in groups]
    for group in groups:
        ends += group.scores[np.searchsorted(group.shares.cumsum(), [0.01, 0.99])].tolist()
    finite = [end for end in ends if math.isfinite(end)]
    return padded(finite, 1 / _HISTOGRAM_BARS)


def histograms(groups: Sequence[GroupScores], limits: tuple[float, float], unit: str) -> str:
    """A panel for each group, with its scores on either side of its cutoff."""
    canvas = Canvas()
    canvas.legend([("below the cutoff", Pen(PALE, 9)), ("at or above it", Pen(BLUE, 9))])
    columns = 1 if len(groups) <= 3 else 2
    low, high = limits
    bar_width = (high - low) / _HISTOGRAM_BARS
    sides_by_group = [_bars_around_cutoff(group, limits, bar_width) for group in groups]
    tallest = max(heights.max() for sides in sides_by_group for _, heights in sides)
    x = Axis.of(low - bar_width, high + bar_width, max_steps=12 // columns, grid=False)
    y = Axis.of(0, 1.05 * tallest, max_steps=3, percent=True, grid=False)
    for i, group in enumerate(groups):
        column = i % columns
        if column == 0:
            top = canvas.add_strip(_PANEL_HEIGHT + 2.5 * LINE)[0] + LINE
        left = column * WIDTH / columns
        plot = Plot(canvas, x, y, (left + y.margin, left + WIDTH / columns - LINE), (top, top + _PANEL_HEIGHT))
        cutoff = f": cutoff {group.cutoff:,.6g}"
        plot.heading(shortened(group.name, plot.right + LINE - plot.left - text_width(cutoff)) + cutoff)
        for (edges, heights), colour in zip(sides_by_group[i], (PALE, BLUE), strict=True):
            plot.area(edges.repeat(2), [0, *heights.repeat(2), 0], colour)
        plot.vertical(group.cutoff, Pen(INK, 1.6))
    top, _ = canvas.add_strip(LINE)
    canvas.text((WIDTH + y.margin - LINE) / 2, top + LINE / 3, shortened(unit), "middle")
    return canvas.markup()


def _bars_around_cutoff(group: GroupScores, limits: tuple[float, float], width: float) -> list[tuple[Floats, Floats]]:
    """The edges and heights of the bars below the cutoff, and of those above. Bar 0 starts at the cutoff."""
    low, high = limits
    scores = np.clip(group.scores, low, high - width / 2)
    bar = np.floor((scores - group.cutoff) / width).astype(int)
    first = min(bar.min(), -1)
    last = max(bar.max(), 0)
    heights = np.bincount(bar - first, group.shares, last - first + 1).astype(float)
    edges = group.cutoff + width * np.arange(first, last + 2)
    bars_below = -first
    return [(edges[: bars_below + 1], heights[:bars_below]), (edges[bars_below:], heights[bars_below:])]


def points_format(values: Sequence[float]) -> str:
    """The format that gives the largest of these means about three digits, whatever the card's unit."""
    largest = max(map(abs, values))
    return f",.{sum(largest < limit for limit in (100, 10, 1))}f"


def bars(
    names: Sequence[str], values: Sequence[float], unit: str, moved: Sequence[bool] = (), limit: float | None = None
) -> str:
    """A bar for each name. Those that `moved` are marked, and `limit` is drawn as a line."""
    canvas = Canvas()
    if limit is not None:
        canvas.legend([("threshold", _LIMIT_PEN)])
    room_for_labels = 1.3 if any(moved) else 1.18
    plot = _named_rows(canvas, names, Axis.of(0, room_for_labels * max(*values, limit or 0), unit))
    if limit is not None:
        plot.vertical(limit, _LIMIT_PEN)
    for i, value in enumerate(values):
        label = format(value, points_format(values) if limit is None else ".3f")
        if moved and moved[i]:
            _draw_bar(plot, i, value, f"{label} moved", VERMILION)
        else:
            _draw_bar(plot, i, value, label, BLUE)
    return canvas.markup()


def signed_bars(names: Sequence[str], values: Sequence[float], unit: str) -> str:
    """A bar for each name, to the left or the right of zero."""
    plot = _named_rows(Canvas(), names, Axis.of(*padded([0, *values], 0.14), unit))
    for i, value in enumerate(values):
        _draw_bar(plot, i, value, figure(value, f"+{points_format(values)}"), BLUE if value >= 0 else GREY)
    plot.vertical(0, Pen(INK, 1.2))
    return plot.canvas.markup()


def _named_rows(canvas: Canvas, names: Sequence[str], x: Axis) -> Plot:
    """A plot with a row for each name, from the top down. Row `i` lies at a height of `-i`."""
    y = Axis(0.4 - len(names), 0.6, [(-i, shortened(name)) for i, name in enumerate(names)], grid=False)
    return full_width_plot(canvas, x, y, _ROW_HEIGHT * (y.high - y.low))


def _draw_bar(plot: Plot, row: int, value: float, label: str, colour: str) -> None:
    top = 0.31 - row
    bottom = -0.31 - row
    plot.area([0, value, value, 0], [top, top, bottom, bottom], colour)
    x, y = plot.at(value, -row)
    if value >= 0:
        plot.canvas.text(x + 4, y, label, "start")
    else:
        plot.canvas.text(x - 4, y, label, "end")


def rate_series(counts: Floats, totals: Floats) -> Series:
    """Each count's share of its total, with its 95% interval."""
    rates = counts / np.where(totals > 0, totals, np.nan)
    return np.column_stack([rates, *wilson((counts, totals))])


def over_time(periods: Sequence[str], days: Floats, rates: Mapping[str, Series], ratio: Series, rate_name: str) -> str:
    """The groups' rates above the impact ratio. Periods lie at their `days`, so one with no rows leaves a space."""
    canvas = Canvas()
    canvas.legend([*zip(map(shortened, rates), _LINE_PENS, strict=False)])
    positions = days - days[0]
    max_labels = 7 if len(periods[0]) > 8 else 9
    ticks = list(zip(positions, periods, strict=True))[:: math.ceil(len(periods) / max_labels)]
    x = Axis(*padded(positions), ticks, grid=False)
    highest_rate = max((np.nan_to_num(series).max() for series in rates.values()), default=0)
    highest_ratio = max(1, np.nan_to_num(ratio[:, 0]).max())
    rate_axis = Axis.of(0, 1.05 * highest_rate, rate_name, max_steps=6, percent=True)
    ratio_axis = Axis.of(0, 1.05 * highest_ratio, "impact ratio", max_steps=6)
    across = max(rate_axis.margin, ratio_axis.margin), WIDTH - LINE
    rate_plot = Plot(canvas, replace(x, ticks=()), rate_axis, across, canvas.add_strip(230))
    canvas.add_strip(LINE)
    ratio_plot = Plot(canvas, x, ratio_axis, across, canvas.add_strip(150))
    canvas.add_strip(1.4 * LINE)
    for series, pen in zip(rates.values(), _LINE_PENS, strict=False):
        _draw_series(rate_plot, positions, series, pen)
    ratio_plot.horizontal(FOUR_FIFTHS, Pen(VERMILION, 1.2, DASHED))
    _draw_series(ratio_plot, positions, ratio, replace(_LINE_PENS[0], colour=INK))
    return canvas.markup()


def _draw_series(plot: Plot, positions: Floats, series: Series, pen: Pen) -> None:
    """Draw a line within its shaded interval. Both break where the figure is undefined."""
    values, low, high = series.T
    undefined = np.isnan(low + high)
    for is_break, indexes in groupby(range(len(positions)), lambda i: undefined[i]):
        if is_break:
            continue
        forwards = list(indexes)
        backwards = forwards[::-1]
        plot.area(positions[forwards + backwards], [*low[forwards], *high[backwards]], pen.colour, 0.14)
        for i in forwards:
            plot.line([positions[i]] * 2, [low[i], high[i]], Pen(pen.colour, 1.3, opacity=0.35))
    plot.line(positions, values, pen)


def roc_and_bands(
    overall: Ranking, groups: Mapping[str, Ranking], bands: ScoreBands, predicted: Floats | None = None
) -> str:
    """The ROC curves, beside the actual and any predicted share of favorable labels in each band of the score."""
    canvas = Canvas()
    pens = [Pen(INK, 2.6), *(Pen(pen.colour, 1.5, pen.dashes) for pen in _LINE_PENS)]
    canvas.legend([*zip(["all rows", *map(shortened, groups)], pens, strict=False)], flush_left=True)
    canvas.add_strip(LINE)
    down = canvas.add_strip(300)
    canvas.add_strip(2.2 * LINE)
    y = Axis.of(0, 1.01, "true-positive rate", percent=True)

    left = Plot(canvas, Axis.of(0, 1, "false-positive rate", percent=True), y, (y.margin, WIDTH / 2 - LINE), down)
    left.heading("ROC curve")
    left.line([0, 1], [0, 1], Pen(GREY, 0.8))
    for ranking, pen in zip([overall, *groups.values()], pens, strict=False):
        left.line(*ranking.roc, pen)

    series = rate_series(bands.favorable, bands.labelled)
    positions = np.arange(1.0, len(series) + 1)
    x = Axis(0.5, len(series) + 0.5, [(band, f"{band:.0f}") for band in positions], "band of score, worst first")
    right = Plot(canvas, x, replace(y, title=""), (WIDTH / 2 + y.margin, WIDTH - LINE), down)
    right.heading("Share of favorable labels")
    _draw_series(right, positions, series, _LINE_PENS[0])
    if predicted is not None:
        right.line(positions, np.where(bands.labelled >= MIN_ROWS_SHOWN, predicted, np.nan), _LIMIT_PEN)
        keys = [("actual", _LINE_PENS[0]), ("predicted", _LIMIT_PEN)]
        for i, key in enumerate(keys):
            canvas.key(right.right - max(map(key_width, keys)), down[1] - LINE * (len(keys) - i), key)
    return canvas.markup()


def accuracy_against_gap(curve: Tradeoff) -> str:
    """The best accuracy that cutoffs can reach at each gap, and where the model lies."""
    canvas = Canvas()
    model_pen = Pen(VERMILION, marker="diamond", radius=4.5)
    canvas.legend([("the most accurate cutoffs", _LINE_PENS[0]), ("this model", model_pen)])
    gaps, accuracies = zip(curve.model, *curve.frontier, strict=True)
    x = Axis.of(*padded(gaps), f"gap in {curve.metric.name}s", percent=True)
    y = Axis.of(*padded(accuracies), "accuracy", max_steps=6, percent=True)
    plot = full_width_plot(canvas, x, y, 210)
    plot.line(gaps[1:], accuracies[1:], _LINE_PENS[0])
    plot.line(gaps[:1], accuracies[:1], model_pen)
    return canvas.markup()


def accuracy_against_ratio(rows: Sequence[dict[str, Any]]) -> str:
    """A point with its two intervals for each row of `Alternatives.candidates`."""
    canvas = Canvas()
    keys = []
    for row, marker in zip(rows, cycle(_MARKERS)):
        colour = BLUE if row["clearly_fairer"] else GREY
        is_baseline = row is rows[0]
        keys.append((shortened(row["name"]), Pen(VERMILION if is_baseline else colour, marker=marker, radius=4.5)))
    keys.append(("four fifths", _LIMIT_PEN))
    ratio_limits = [row[f"impact_ratio_{end}"] for row in rows for end in ("low", "high")]
    accuracy_limits = [row[f"accuracy_{end}"] for row in rows for end in ("low", "high")]
    x = Axis.of(*padded([*ratio_limits, FOUR_FIFTHS]), "impact ratio", max_steps=10)
    y = Axis.of(*padded(accuracy_limits), "accuracy", percent=True)
    legend_left = WIDTH - max(map(key_width, keys))
    plot = full_width_plot(canvas, x, y, max(280, LINE * len(keys)), right=legend_left)
    plot.vertical(FOUR_FIFTHS, _LIMIT_PEN)
    for row, (_, pen) in zip(rows, keys, strict=False):
        interval_pen = Pen(pen.colour, 1.3)
        plot.line([row["impact_ratio_low"], row["impact_ratio_high"]], [row["accuracy"]] * 2, interval_pen)
        plot.line([row["impact_ratio"]] * 2, [row["accuracy_low"], row["accuracy_high"]], interval_pen)
        plot.line([row["impact_ratio"]], [row["accuracy"]], pen)
    for i, key in enumerate(keys):
        canvas.key(legend_left, plot.top + LINE * (i + 0.5), key)
    return canvas.markup()
