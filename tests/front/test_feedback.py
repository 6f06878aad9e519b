"""What a user sees: summaries, warnings, the progress bar and the log."""

import os
import pty
import re
import sys
from contextlib import suppress
from xml.etree import ElementTree

import numpy as np
import pytest

import fairsql
from fairsql._front.summaries import display
from fairsql._front.summaries.display import escaped, figure
from tests.support.expect import may_warn, text, warns
from tests.support.fitting import after_each_statement, put


def test_the_summary_has_a_line_for_each_group(adult_model):
    assert f"fairsql model {adult_model.id}: affnb, fitted on 48,842 rows of adult" in str(adult_model)
    assert "race (named as protected)" in text(adult_model)
    for group in adult_model.groups.to_pylist():
        line = "{sex} {rows:,} {base_rate:.3f} {selection_rate:.3f} {cutoff}".format(**group)
        assert line in text(adult_model)


def test_a_tables_text_stays_text_in_a_terminal_and_a_notebook(con, t):
    names = ["<script>alert(1)</script>", "[bold]\x1b[2J\u202e"]
    put(con, {"<b>&": t["x0"], "sex": np.where(t["sex"] == "F", *names), "y": t["y"]})
    with warns("Ties") as caught:
        model = fairsql.fit(con, "t")
    assert "[bold]\\x1b[2J\\u202e" in str(model)
    assert not {"\x1b", "\u202e"} & set(str(model) + str(caught[0].message) + model._repr_html_())
    page = ElementTree.fromstring(model._repr_html_())
    assert {names[0], "<b>&"} <= {cell.text for cell in page.iter("td")}
    assert page.find(".//script") is None


def test_escaping_and_figures():
    assert escaped(escaped("a\u202e\n\x9bé")) == "a\\u202e\\n\\x9bé"
    assert escaped("a\r\nb", keep_lines=True) == "a\\r\nb"
    assert [figure(-0.0004), figure(-0.0), figure(-0.0006), figure(-1e-9, ".0%")] == ["0.000", "0.000", "-0.001", "0%"]


@pytest.mark.slow
def test_a_notebook_shows_charts_if_it_can(adult, adult_model, monkeypatch):
    adult.execute("CREATE TABLE older AS SELECT * REPLACE (age + 10 AS age) FROM adult")
    results = {
        "age": adult_model,
        "Female": adult_model.audit(adult, "adult"),
        "PSI": adult_model.check(adult, "older"),
    }
    for label, result in results.items():
        page = ElementTree.fromstring(result._repr_html_())
        assert page.find("table") is not None
        assert label in [part.text for part in page.iterfind(".//{*}svg//{*}text")]
    monkeypatch.setattr(display, "find_spec", lambda name: None)
    assert "<svg" not in adult_model._repr_html_()


def test_a_warning_points_at_the_callers_line(con, t):
    with warns("Too few rows") as caught:
        fairsql.fit(con, "t", min_group_size=1000).recalibrate(con, "t")
        fairsql.cross_validate(con, "t", folds=2, min_group_size=1000)
    assert [warning.filename for warning in caught] == [__file__] * 3


@may_warn("Ties in the score")
@pytest.mark.parametrize("progress", [None, False])
def test_a_terminal_gets_a_progress_bar_unless_it_is_turned_off(con, t, monkeypatch, progress):
    reading, writing = pty.openpty()
    monkeypatch.setenv("TERM", "xterm")
    with os.fdopen(writing, "w", encoding="utf-8") as terminal, monkeypatch.context() as patch:
        patch.setattr(sys, "stderr", terminal)
        fairsql.fit(con, "t", progress=progress, features="x0")
    shown = b""
    with os.fdopen(reading, "rb", buffering=0) as screen, suppress(OSError):
        while chunk := screen.read(65536):
            shown += chunk
    assert (b"Counting" in shown and b"Setting cutoffs" in shown) if progress is None else not shown


@pytest.mark.slow
def test_a_notebook_gets_a_bar_that_clears_itself_and_then_the_summary():
    from jupyter_client.manager import run_kernel

    cell = "import duckdb, fairsql; c = duckdb.connect(); fairsql.load_example(c, 'adult'); fairsql.fit(c, 'adult')"
    messages = []
    with run_kernel() as kernel:
        kernel.execute_interactive(cell, output_hook=messages.append, timeout=120)
    *bars, cleared, summary = [m["content"]["data"]["text/html"] for m in messages if shows_html(m)]
    assert all("<progress" in bar for bar in bars) and any("Setting cutoffs" in bar for bar in bars)
    assert not cleared and "<table" in summary


def shows_html(message):
    return "text/html" in message["content"].get("data", {})


def test_a_pipe_gets_nothing_unless_progress_is_asked_for(con, t, capfd):
    fairsql.fit(con, "t")
    fairsql.cross_validate(con, "t", folds=2)
    assert capfd.readouterr() == ("", "")
    fairsql.fit(con, "t", progress=True)
    out, err = capfd.readouterr()
    assert not out and "Setting cutoffs" in err


def test_the_log_has_each_statement_and_its_time(con, t):
    logged = []
    with after_each_statement(logged.append):
        fairsql.fit(con, "t")
    statements = [re.fullmatch(r"\d+\.\d{3} s: (.*)", line, re.DOTALL)[1] for line in logged]
    assert any("GROUP BY" in statement and "OVER" in statement for statement in statements)
    for statement in statements:
        con.execute(statement)
