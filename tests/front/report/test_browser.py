"""The report in real Chromium."""

import shutil
from itertools import combinations

import pytest

import fairsql
from tests.support.audit_tables import people, store
from tests.support.expect import may_warn

pytestmark = pytest.mark.engines

NAMES = ["<script>", "</svg><img src=x>", "$a^$ & $b$", "_hidden", "{{ 7 * 7 }}", "größe 女性"]


@pytest.fixture
def page():
    from playwright.sync_api import sync_playwright

    program = shutil.which("chromium") or shutil.which("chromium-browser")
    assert program, "Chromium must be on the PATH"
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program) as browser:
        yield browser.new_page(viewport={"width": 900, "height": 900}, offline=True)


@may_warn("Ties in the score")
def test_it_draws_alone_and_names_stay_text(con, fit, page, tmp_path):
    def table(seed):
        return people(1500, seed, groups=NAMES).rename(columns={"job": "<b>$job$"})

    path, requests, errors = tmp_path / "report.html", [], []
    fit(table(0), features=["hours", "<b>$job$"]).report(con, store(con, "batch", table(1)), path)
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: errors.append(message.text))
    page.on("pageerror", lambda error: errors.append(error))
    page.goto(path.as_uri())

    assert (requests, errors) == ([path.as_uri()], [])
    assert page.locator("script, img, b").count() == 0
    charts = page.locator("figure svg").all()
    assert len(charts) == 7
    for chart in charts:
        assert chart.bounding_box()["height"] > 80
        assert chart.locator("path").count() > 5
    assert set(NAMES) <= set(charts[0].locator("text").all_text_contents())
    assert set(NAMES) <= set(page.locator("tbody th").all_inner_texts())
    assert "<b>$job$" in charts[4].locator("text").all_text_contents()

    page.emulate_media(media="print")
    page.set_viewport_size({"width": 670, "height": 900})  # A4 within its margins
    assert page.evaluate("document.documentElement.scrollWidth") <= 670


def test_a_thousand_periods_fit_a_narrow_screen_and_a_page(con, page, tmp_path):
    con.execute("""
        CREATE TABLE t AS SELECT i % 2 AS g, i % 7 < 2 + g AS d, DATE '2023-01-01' + (i // 20)::INT AS applied
        FROM range(20000) r(i)
    """)
    fairsql.audit(con, "t", decision="d", sensitive="g", by="applied", period="day").report(tmp_path / "audit.html")
    page.goto((tmp_path / "audit.html").as_uri())
    assert "Each point pools 25 days" in page.locator("figcaption").last.inner_text()
    every_slice = page.get_by_role("heading", name="Every slice").locator("xpath=following::table[1]")
    assert every_slice.locator("tbody tr").count() == 1000
    for media, width in (("screen", 380), ("print", 670)):
        page.emulate_media(media=media)
        page.set_viewport_size({"width": width, "height": 900})
        assert page.evaluate("document.documentElement.scrollWidth") <= width


@may_warn("Ties in the score")
def test_no_label_is_cut_off_or_covers_another(con, fit, page, tmp_path):
    names = ["W" * 60, "女性" * 30, "Жительница Щёлкова и Мытищ, замужем", "a name that goes on " * 4, "m" * 34]
    frame = people(2000, groups=names).rename(columns={"job": "職業" * 20})
    model = fit(frame, features=["hours", "職業" * 20])
    model.report(con, store(con, "batch", frame.assign(hours=frame.hours + 9)), tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())
    assert page.locator("figure svg").count() == 7
    for chart in page.locator("figure svg").all():
        whole, *boxes = chart.evaluate("s => [s, ...s.querySelectorAll('text')].map(e => e.getBoundingClientRect())")
        for box in boxes:
            assert whole["left"] - 1 <= box["left"] and box["right"] <= whole["right"] + 1
        for a, b in combinations(boxes, 2):
            apart = max(a["left"] - b["right"], b["left"] - a["right"], a["top"] - b["bottom"], b["top"] - a["bottom"])
            assert apart > -1
