"""What a user sees while a call runs: warnings, the progress bar and the log."""

import os
import pty
import re
import sys
from contextlib import suppress

import pytest

import fairsql
from tests.support.expect import may_warn, warns
from tests.support.fitting import after_each_statement


@pytest.mark.slow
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
