"""examples/monthly runs in a real shell, and the dashboard queries read what it leaves."""

import json
import os
import shutil
import subprocess
import sysconfig
from datetime import date

import duckdb
import pytest

import fairsql
from tests.engines import warehouses
from tests.support.paths import ROOT

EXAMPLE = ROOT / "examples" / "monthly"
MONTHS = [date(2025, month, 1) for month in range(7, 13)]


@pytest.fixture
def run_script(tmp_path):
    shutil.copytree(EXAMPLE, tmp_path, dirs_exist_ok=True, ignore=shutil.ignore_patterns("loans.duckdb*"))
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    environment = os.environ | {"PATH": path, "PYTHONPATH": str(ROOT)}

    def run(*arguments):
        done = subprocess.run(["sh", tmp_path / "run.sh", *arguments], env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done

    return run


def assert_the_year_went_as_told(db, done):
    alerts = [line.split()[1] for line in done.stdout.splitlines() if line.startswith("ALERT")]
    assert alerts == ["score", "check", "check", "audit"]
    registry = fairsql.Registry(db.con)
    first, recalibrated, refitted, rolled_back = registry.list()["id"].to_pylist()
    assert rolled_back == recalibrated
    assert registry.views("loans").to_pylist() == [
        {"view": "decisions", "version": 4, "id": recalibrated, "current": True}
    ]

    scores = db.query("SELECT month, fair_model, count(*) AS n FROM scores GROUP BY 1, 2 ORDER BY 1")
    models = [first] * 3 + [recalibrated] * 2 + [refitted]
    assert [tuple(row.values()) for row in scores] == list(zip(MONTHS, models, [3000] * 6, strict=True))
    (answer,) = (json.loads(line) for line in done.stdout.splitlines() if line.startswith("{"))
    (appealed,) = db.query(f"SELECT fair_decision, fair_margin FROM scores WHERE id = {answer['id']}")
    assert appealed == {"fair_decision": False, "fair_margin": answer["fair_margin"]}

    def dashboard(name):
        return db.query((ROOT / "sql" / "bi" / f"{name}.sql").read_text(encoding="utf-8"))

    by_hand = "SELECT month, sex, avg(fair_decision::INT)::FLOAT8 AS rate FROM scores GROUP BY 1, 2 ORDER BY 1, 2"
    for shown, counted in zip(dashboard("monthly_rates"), db.query(by_hand), strict=True):
        assert (shown["month"], shown["group_name"]) == (counted["month"], counted["sex"])
        assert shown["selection_rate_low"] < shown["selection_rate"] == pytest.approx(counted["rate"])
        assert shown["impact_ratio_low"] <= shown["impact_ratio"] <= shown["impact_ratio_high"]
    moved = [(row["month"].month, row["feature"]) for row in dashboard("moved_features")]
    assert moved == [(10, "debt_percent"), (11, "debt_percent")]
    failed = [(row["command"], row["month"] and row["month"].month) for row in dashboard("failed_runs")]
    assert failed == [("audit", None), ("audit", 12), ("check", 11), ("check", 10)]


@pytest.mark.slow
def test_on_duckdb(run_script, tmp_path):
    done = run_script()
    with duckdb.connect(tmp_path / "loans.duckdb") as con:
        assert_the_year_went_as_told(warehouses.DuckDB(con), done)


@pytest.mark.engines
def test_on_postgres(run_script, postgres, postgres_url, con, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    con.execute((EXAMPLE / "applications.sql").read_text(encoding="utf-8"))
    postgres.load("applications", con.sql("FROM 'applications/*/*.parquet'").to_arrow_table())
    assert_the_year_went_as_told(postgres, run_script(postgres_url))
