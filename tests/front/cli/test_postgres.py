"""--db with a PostgreSQL URL. Every URL here leads to the test's own server."""

import re
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest

from fairsql import Model

pytestmark = pytest.mark.engines


@pytest.fixture
def url(run, postgres_url, monkeypatch):
    """A URL with a password. The environment names the same server."""
    import psycopg

    parts = urlsplit(postgres_url)
    server = {"PGHOST": parse_qs(parts.query)["host"][0], "PGPORT": "5432", "PGUSER": "postgres"}
    for name, value in (server | {"PGDATABASE": parts.path[1:]}).items():
        monkeypatch.setenv(name, value)
    with psycopg.connect(postgres_url) as con:
        con.execute(
            "CREATE TABLE applicants (id int, age int, education text, hours_per_week int, race text, sex text, "
            "income text)"
        )
        with con.cursor().copy("COPY applicants FROM STDIN (FORMAT csv, HEADER)") as copy:
            copy.write(Path("applicants.csv").read_bytes())
    return postgres_url.replace("postgres@", "postgres:hunter2@")


def test_a_job_on_postgres(run, url):
    import psycopg

    steps = [
        "fit applicants --register hiring -o fitted.json",
        "view hiring applicants decisions",
        "score hiring@1 applicants -o scores --max-gap 0.05",
        "audit hiring applicants --max-gap 0.05",
        "check hiring applicants",
        "report hiring applicants -o report.html",
        "models --json",
    ]
    done = [run(f"{step} --db '{url}'") for step in steps]
    assert Model.load("fitted.json").id == Model.load("model.json").id
    with psycopg.connect(url) as con:
        assert con.execute("SELECT count(*) FROM scores JOIN decisions USING (id, fair_decision)").fetchone() == (3000,)
        stored = con.execute("SELECT * FROM fairsql_models").fetchall()
    assert "hunter2" not in str([done, stored, Path("fitted.json").read_text(), Path("report.html").read_text()])
    assert run("models --json --db postgresql://").json == done[-1].json


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda url: f"--db '{url.replace('/test_', '/no_')}'", "Cannot connect.*does not exist"),
        (lambda url: f"--db '{url.replace('hunter2', 'hunter2%zz')}'", "not a valid"),
        (lambda url: f"--db '{url.replace('hunter2', 'a@hunter2')}'", "not a valid"),
        (lambda url: f"--db '{url.replace('hunter2', 'hunter2/b')}'", "not a valid"),
        (lambda url: f"--db '{url.replace('hunter2@', 'hunter2')}'".replace("&port=5432", ""), "not a valid"),
        (lambda url: f"--db '{url}&hunter2'", "not a valid"),
        (lambda url: f"--db '{url.replace('postgresql', 'postgresql+psycopg')}'", "not a valid"),
        (lambda url: f"--db='{url.replace('://', ':/')}'", "not a valid"),
        (lambda url: "--db 'user=postgres password=hunter2'", "not a valid"),
        (lambda url: f"--bd='{url}'", "after --db"),
        (lambda url: f"'{url}'", "after --db"),
    ],
)
def test_no_error_shows_the_password(run, url, spoil, message):
    done = run(f"fit applicants {spoil(url)}", 2)
    assert re.search(message, done.err)
    assert "hunter2" not in done.out + done.err


def test_import_needs_duckdb(run, url):
    assert "needs a DuckDB connection" in run(f"import new.csv t --db '{url}'", 2).err
