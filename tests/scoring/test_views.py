import json
import shutil
import subprocess
import sys
from pathlib import Path

import duckdb
import pyarrow as pa
import pytest

from fairsql import FairSQLError
from fairsql._engines.duckdb.reader import open_database
from tests.compatibility.golden import cases
from tests.support.publishing import golden, names, python_process, rows

DECISIONS = "SELECT string_agg(coalesce(fair_decision::INT::TEXT, '-'), '' ORDER BY id) FROM {}"
EXPECTED = cases.expected()["affnb"]["decisions"]


def decisions(con, view="decisions"):
    return rows(con, DECISIONS.format(view))[0][0]


def comment(con):
    return rows(con, "SELECT comment FROM duckdb_views() WHERE view_name = 'decisions'")[0][0]


def elsewhere(db, monkeypatch):
    """Closes the database, and gives it another name in another working folder."""
    db.close()
    Path("elsewhere").mkdir()
    shutil.copy("shop.duckdb", "elsewhere/copy.duckdb")
    monkeypatch.chdir("elsewhere")
    return "copy.duckdb"


@pytest.mark.slow
def test_the_command_line_client_reads_the_view(db, model, monkeypatch):
    model.create_view(db, "people", "decisions", reasons=2)
    client = shutil.which("duckdb", path=Path(sys.executable).parent) or "duckdb"
    command = [client, "-readonly", "-csv", "-noheader", elsewhere(db, monkeypatch), DECISIONS.format("decisions")]
    assert subprocess.check_output(command, text=True).strip() == EXPECTED


@pytest.mark.slow
def test_sqlalchemy_reads_the_view_without_fairsql(db, model, monkeypatch):
    model.create_view(db, "people", "decisions")
    code = """
import sys, sqlalchemy
with sqlalchemy.create_engine("duckdb:///" + sys.argv[1]).connect() as con:
    print(con.exec_driver_sql(sys.argv[2]).scalar(), "fairsql" in sys.modules)
"""
    with python_process(code, elsewhere(db, monkeypatch), DECISIONS.format("decisions")) as process:
        assert process.stdout.read().split() == [EXPECTED, "False"]


@pytest.mark.slow_except("SELECT 1-shop.main.people-shop.decisions")
@pytest.mark.parametrize(
    ("setup", "table", "view"),
    [
        ("SELECT 1", "shop.main.people", "shop.decisions"),
        ("CREATE SCHEMA bi; CREATE TABLE bi.people AS FROM training", "people", "bi.decisions"),
        ("CREATE SCHEMA hr; CREATE TABLE hr.training AS FROM people; USE hr", "training", "main.decisions"),
        ("CREATE SCHEMA hr; CREATE TABLE hr.t AS FROM people; SET search_path = 'main,hr'", "T", "decisions"),
        ("CREATE VIEW v AS WITH df AS (FROM people) FROM df; CREATE TEMP TABLE df AS SELECT 1", "v", "decisions"),
        ("COPY people TO 'people.parquet'", "people.parquet", "decisions"),
        ("COPY people TO 'parts' (FORMAT parquet, PARTITION_BY region)", "parts/*/*.parquet", "decisions"),
    ],
)
def test_the_view_reads_the_same_rows_from_anywhere(db, model, monkeypatch, setup, table, view):
    db.execute(setup)
    model.create_view(db, table, view)
    assert decisions(db, view) == EXPECTED
    path, view = elsewhere(db, monkeypatch), view.removeprefix("shop.")
    with duckdb.connect(path, read_only=True) as con:
        assert decisions(con, view) == EXPECTED
    with duckdb.connect() as con:
        con.execute(f"ATTACH '{path}' AS attached; CREATE TABLE people (id INT)")
        assert decisions(con, f"attached.{view}") == EXPECTED


def test_the_working_folder_may_look_like_a_glob(db, model, monkeypatch):
    Path("run [1]").mkdir()
    db.execute("COPY people TO 'run [1]/people.parquet'")
    Path("run 1").mkdir()
    db.execute("COPY training TO 'run 1/people.parquet'")
    monkeypatch.chdir("run [1]")
    model.create_view(db, "people.parquet", "decisions")
    monkeypatch.chdir("..")
    assert decisions(db) == EXPECTED


@pytest.mark.slow_except("COPY people TO 'p.csv'-p.csv-import_file")
@pytest.mark.parametrize(
    ("setup", "table", "message"),
    [
        ("SELECT 1", "frame", "DataFrame.*CREATE TABLE"),
        ("CREATE VIEW v AS FROM frame", "v", "DataFrame"),
        ("CREATE TEMP TABLE t AS FROM people", "t", "'t' is temporary"),
        ("CREATE TEMP TABLE t AS FROM people; CREATE VIEW u AS FROM t; CREATE VIEW v AS FROM u", "v", "'t' is temp"),
        ("CREATE TEMP MACRO f(x) AS x; CREATE VIEW v AS FROM people WHERE f(true)", "v", "'f' is temporary"),
        ("SET VARIABLE n = 9; CREATE VIEW v AS FROM people WHERE id > getvariable('n')", "v", "variable"),
        ("ATTACH 'other.duckdb'; CREATE TABLE other.t AS FROM people", "other.t", "database 'other'"),
        ("COPY people TO 'p.parquet'; CREATE VIEW v AS FROM 'p.parquet'", "v", "relative path 'p.parquet'"),
        ("COPY people TO 'p.parquet'; CREATE VIEW v AS FROM read_parquet(['p' || '.parquet'])", "v", "relative"),
        ("COPY people TO 'p.csv'", "p.csv", "import_file"),
    ],
)
def test_a_view_that_would_break_elsewhere_is_refused_with_the_fix(db, model, setup, table, message):
    db.register("frame", db.sql("FROM people").to_arrow_table())
    db.execute(setup)
    db.begin()
    with pytest.raises(FairSQLError, match=message):
        model.create_view(db, table, "decisions")
    assert "decisions" not in names(db)


def test_a_view_made_from_a_relation_is_followed_too(db, model, tmp_path):
    db.execute("COPY people TO 'p.parquet'")
    db.read_parquet("p.parquet").create_view("relative")
    db.read_parquet(str(tmp_path / "p.parquet")).create_view("absolute")
    with pytest.raises(FairSQLError, match="relative path"):
        model.create_view(db, "relative", "decisions")
    model.create_view(db, "absolute", "decisions")
    assert decisions(db) == EXPECTED


def test_in_memory_a_view_may_read_what_only_this_process_has(con, model):
    con.register("frame", pa.table({"sex": ["F"], "age": [50], "job": ["pilot"], "income": [9e4], "owner": [True]}))
    model.create_view(con, "frame", "decisions")
    assert rows(con, "SELECT fair_prediction FROM decisions") == [("approved",)]


@pytest.mark.slow_except(
    "people-decisions-options0-replace=True",
    "later-decisions-options4-read by the source",
    "people-out.parquet-options8-write_scores",
)
@pytest.mark.parametrize(
    ("table", "name", "options", "message"),
    [
        ("people", "decisions", {}, "replace=True"),
        ("people", "training", {"replace": True}, "never replaces a table"),
        ("people", "MAIN.People", {"replace": True}, "read by the source"),
        ("decisions", "decisions", {"replace": True, "prefix": "new_"}, "read by the source"),
        ("later", "decisions", {"replace": True, "prefix": "new_"}, "read by the source"),
        ("people", "decisions", {"replace": True, "keep": "nothing"}, "no column 'nothing'"),
        ("people", "nowhere.decisions", {}, "no schema 'nowhere'"),
        ("people", "scratch", {}, "would hide"),
        ("people", "out.parquet", {}, "write_scores"),
        ("peple", "decisions", {"replace": True}, "peple"),
    ],
)
def test_a_refusal_leaves_the_old_view_and_the_transaction(db, model, table, name, options, message):
    model.create_view(db, "people", "decisions")
    db.execute("CREATE VIEW later AS FROM decisions; CREATE TEMP TABLE scratch (a INT)")
    db.begin()
    with pytest.raises(FairSQLError, match=message):
        golden("nb").create_view(db, table, name, **options)
    assert decisions(db) == EXPECTED
    assert model.id in comment(db)


def test_replacing_is_one_step_that_follows_the_callers_transaction(db, model):
    other, reader = golden("nb"), db.cursor()
    model.create_view(db, "people", "decisions")
    for end, shown in [(db.rollback, model), (db.commit, other)]:
        db.begin()
        other.create_view(db, "people", "decisions", replace=True)
        assert other.id in comment(db)
        assert (decisions(reader), model.id in comment(reader)) == (EXPECTED, True)
        end()
        assert shown.id in comment(reader)
        assert decisions(reader) == cases.expected()[shown.method]["decisions"]


@pytest.mark.parametrize("table", ["people", "people.parquet"])
def test_a_filter_reaches_the_scan(db, model, table):
    db.execute("COPY people TO 'people.parquet'")
    model.create_view(db, table, "decisions", reasons=1)
    ((_, plan),) = rows(db, "EXPLAIN (FORMAT json) SELECT * FROM decisions WHERE id = 17")
    (node,) = json.loads(plan)
    while node["children"]:
        (node,) = node["children"]
    assert node["extra_info"]["Filters"].replace(" ", "").strip("()") == "id=17"


def test_locked_and_read_only_files_are_explained(db, model):
    db.close()
    with python_process("import duckdb; con = duckdb.connect('shop.duckdb', read_only=True); print(); input()") as bi:
        bi.stdout.readline()
        with pytest.raises(FairSQLError, match="Close the other program"):
            open_database("shop.duckdb", read_only=False)
        with open_database("shop.duckdb", read_only=True) as con, pytest.raises(FairSQLError, match="read_only"):
            model.create_view(con, "people", "decisions")
