import re
from xml.etree import ElementTree

import numpy as np
import pytest

from fairsql._front.report import charts
from fairsql._front.report.drawing import BLUE, INK, Axis


def parts(svg, tag):
    return ElementTree.fromstring(svg).findall(f"{{*}}{tag}")


def across(path):
    return [float(x) for x in re.findall(r"[ML](\S+) ", path.get("d"))]


@pytest.mark.parametrize(
    ("axis", "labels"),
    [
        (Axis.of(0, 1, max_steps=2, percent=True), "0% 50% 100%"),
        (Axis.of(0.838, 0.851, max_steps=3, percent=True), "84.0% 84.5% 85.0%"),
        (Axis.of(-2100, 2100, max_steps=3), "−2,000 0 2,000"),
        (Axis.of(0, 0.3, max_steps=3), "0.0 0.1 0.2 0.3"),
        (Axis.of(0, 0, max_steps=2), "0.0 0.5 1.0"),
        (Axis.of(1e-12, 3e-12, max_steps=2), "1e−12 2e−12 3e−12"),
        (Axis.of(-1e308, 1e308, max_steps=4), "−1e+308 −5e+307 0 5e+307 1e+308"),
    ],
)
def test_ticks_are_round_and_distinct(axis, labels):
    assert [label for _, label in axis.ticks] == labels.split()


def test_bars_end_at_their_ticks():
    svg = charts.signed_bars(["a", "b"], [200, 600], "points")
    ticks = {text.text: float(text.get("x")) for text in parts(svg, "text")}
    ends = [(min(across(bar)), max(across(bar))) for bar in parts(svg, "path") if bar.get("fill") == BLUE]
    assert ends == [(ticks["0"], ticks["200"]), (ticks["0"], ticks["600"])]


def test_names_stay_text():
    names = ["</svg><b>", "$a$ & b", "女性", "a\x00\u202eb", "x" * 20 + "y" * 20]
    shown = {text.text for text in parts(charts.bars(names, [1] * 5, "points"), "text")}
    assert {*names[:3], "a  b", "x" * 17 + "…" + "y" * 16} <= shown


def test_an_undefined_period_breaks_the_line():
    series = np.array([[0.5, 0.4, 0.6]] * 2 + [[np.nan] * 3] + [[0.7, 0.6, 0.8]] * 2)
    svg = charts.over_time(list("abcde"), np.arange(5.0), {"F": series}, series, "rate")
    (line,) = (own for own in parts(svg, "path") if own.get("stroke") == INK and own.get("stroke-width") == "1.7")
    assert re.findall("[ML]", line.get("d")) == list("MLML")
    assert "nan" not in svg
