"""A model's life from the shell: options files, versions, single decisions and failed gates."""

import io
import json
import subprocess
import sys
from datetime import date
from pathlib import Path

import duckdb
import pytest

import fairsql
from fairsql import Model

DB = "--db hr.duckdb"


def options_file(text, path="options.toml"):
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text(text)
    return f"--config {path}"


def test_an_options_file_gives_defaults_and_its_paths_are_relative_to_it(run):
    config = options_file(
        """
        [fit]
        db = "../hr.duckdb"
        output = "fitted.json"
        features = ["age", "education"]
        bins = { age = [25, 40], education = [["Masters", "a, b"], ["007"]] }
        monotone = "age=up"
        tie-break = "id"
        rate = 0.2
        json = true

        [score]
        max_gap = 0.05
        """,
        "jobs/options.toml",
    )
    options = run(f"fit applicants {config} --rate 0.3").json["options"]
    assert options == Model.load("jobs/fitted.json").options
    assert options["bins"] == {"age": [25, 40], "education": [["Masters", "a, b"], ["007"]]}
    assert (options["rate"], options["monotone"], options["tie_break"]) == (0.3, {"age": "up"}, "id")


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::fairsql.FairSQLWarning")
def test_a_saved_card_is_found_beside_the_options_file_and_a_refit_does_not_need_it(run):
    config = options_file("[fit]\nscorecard = 'card.csv'\ncutoff = 600\ntarget = 'income'", "jobs/options.toml")
    run("fit applicants.csv --constraint none --scale 600,50,20 --features age,education -o scaled.json")
    run("show scaled.json --scorecard -o jobs/card.csv")
    run(f"fit applicants {DB} {config} -o given.json")
    Path("jobs/card.csv").unlink()
    scaled = Model.load("scaled.json")
    given = Model.load("given.json")
    assert given.scorecard["points"].to_pylist() == scaled.scorecard["points"].to_pylist()
    with duckdb.connect("hr.duckdb") as con:
        assert fairsql.fit(con, "applicants", **given.options).id == given.id


def test_a_file_can_give_a_required_flag_and_a_table_is_no_path(run):
    config = options_file(
        """
        [score]
        db = "../hr.duckdb"
        output = "scores"
        reasons = 1
        reason_labels = { education = "School, or the lack of it" }
        """,
        "jobs/options.toml",
    )
    run(f"score model.json applicants {config}")
    with duckdb.connect("hr.duckdb") as con:
        assert ("School, or the lack of it",) in con.sql("SELECT DISTINCT fair_reason_1 FROM scores").fetchall()


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::fairsql.FairSQLWarning")
@pytest.mark.parametrize(
    ("command", "table", "flags"),
    [
        (
            "fit",
            "target = 'income'\nsensitive = 'race'\nunknown = ['Other']\nknockout = ['young']\nfeatures = 'education'",
            "--target income --sensitive race --unknown Other --knockout young --features education",
        ),
        (
            "audit",
            "stages = ['applied', 'young']\nperson = 'id'\nsensitive = 'race'\nunknown = 'Other'",
            "--stages applied,young --person id --sensitive race --unknown Other",
        ),
        (
            "audit",
            "decision = 'young'\ninferred = { origin = ['p_a', 'p_b'] }",
            "--decision young --inferred origin=p_a,p_b",
        ),
    ],
    ids=["policy", "funnel", "inferred"],
)
def test_a_file_and_flags_give_the_same_result(run, command, table, flags):
    with duckdb.connect("hr.duckdb") as con:
        con.execute("""
            CREATE VIEW extended AS
            SELECT *, true AS applied, age < 25 AS young, 0.1 + 0.8 * (id % 2) AS p_a, 1 - p_a AS p_b
            FROM applicants""")
    config = options_file(f"[{command}]\n{table}")
    start = f"{command} extended {DB} --json"
    assert run(f"{start} {config}").json == run(f"{start} {flags}").json


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[fit]\nsensitve = 'sex'", "[fit] in 'options.toml' has no option 'sensitve'. Did you mean 'sensitive'?"),
        ("[score]\nmax-gapp = 0.1", "Did you mean 'max_gap'?"),
        ("[scor]\nmax_gap = 0.1", "Did you mean 'score'?"),
        ("db = 'hr.duckdb'", "outside any table"),
        ("[fit]\ntable = 'new.csv'", "is an argument"),
        ("[fit]\nblind = 'no'", "true or false"),
        ("[fit]\noutput = 3", "must be text"),
        ("[fit]\nrate = [0.1]", "--rate must be a number"),
        ("[fit]\ntie_break = 'id'\ntie-break = 'age'", "twice"),
        ("[fit]\nregister = 'postgresql://me:hunter2@/hr'", "belongs after --db"),
        ("[fit", "not valid TOML"),
    ],
)
def test_a_bad_options_file_is_explained(run, text, message):
    assert message in run(f"fit applicants.csv {options_file(text)}", 2).err


@pytest.mark.slow
def test_register_promote_and_roll_back(run):
    first = Model.load("model.json")
    assert run(f"register model.json hiring {DB} --json").json == {"name": "hiring", "version": 1, "id": first.id}
    run(f"view hiring applicants decisions {DB}")
    promoted = run(f"recalibrate hiring applicants --rate 0.1 --register hiring {DB} --json")
    assert "'decisions' (version 1). To move one, replace it with `fairsql view` from the new version." in promoted.err
    assert run(f"views hiring {DB} --json").json == [
        {"view": "decisions", "version": 1, "id": first.id, "current": False}
    ]

    run(f"show {promoted.json['id']} {DB} -o second.json")
    with duckdb.connect("hr.duckdb") as con:
        assert Model.load("second.json") == first.recalibrate(con, "applicants", rate=0.1)
    assert not run(f"register hiring@1 hiring {DB}").err
    assert run(f"show hiring {DB} --json").json["id"] == first.id
    assert [(view["version"], view["current"]) for view in run(f"views hiring {DB} --json").json] == [(3, True)]


def test_an_id_needs_a_registry_and_a_name_comes_before_it(run):
    name = "0123456789abcdef"
    assert "name its registry with --db" in run(f"show {name}", 2).err
    assert "no model with the id" in run(f"show {name} {DB}", 2).err
    run(f"register model.json {name} {DB}")
    run(f"show {name} {DB}")
    assert "would be lost" in run("recalibrate model.json new.csv -o model.json", 2).err


def test_a_failed_gate_still_prints_its_json(run):
    passed = run("score model.json new.csv -o passed.csv --json").json
    failed = run("score model.json new.csv -o failed.csv --json --max-gap 0", 1).json
    (problem, _) = failed["problems"]
    assert "over --max-gap 0" in problem
    assert failed == passed | {"ok": False, "problems": failed["problems"]}
    assert passed["ok"] and not Path("failed.csv").exists()


@pytest.fixture
def decide(run, monkeypatch):
    def decide(arguments, lines, code=0):
        as_bytes = [line if isinstance(line, bytes) else json.dumps(line).encode() for line in lines]
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"\n".join(as_bytes))))
        done = run(f"decide {arguments}", code)
        return [json.loads(line) for line in done.out.splitlines()], done.err

    return decide


def test_decide_answers_as_the_view_does_and_goes_on_after_a_bad_line(decide):
    with duckdb.connect("hr.duckdb") as con:
        rows = con.sql("FROM applicants ORDER BY id LIMIT 200").to_arrow_table().to_pylist()
        scored = Model.load("model.json").predict(con, "applicants", keep="id", reasons=2)
        expected = scored.order("id").limit(200).to_arrow_table().to_pylist()
    assert decide("model.json --keep id --reasons 2", rows) == (expected, "")

    bad = [b"{", b"", b"[1]", b'{"age": "\xff"}', {"id": 1}, rows[0] | {"age": "old"}]
    answers, err = decide("model.json --keep id --reasons 2", [rows[0], *bad, rows[1]], 2)
    assert [answers[0], answers[-1]] == expected[:2]
    assert [answer["line"] for answer in answers[1:-1]] == [2, 3, 4, 5, 6, 7]
    assert "'age' must be a number, or null" in answers[-2]["error"]
    assert "6 of the lines got no decision. The first is line 2." in err

    answers, err = decide("model.json --reasons 1 --reason-labels agee=Age", rows, 2)
    assert not answers and "Did you mean 'age'" in err


@pytest.mark.slow
def test_decide_answers_each_line_at_once_and_stops_when_nobody_reads(run):
    command = [sys.executable, "-m", "fairsql", "decide", "model.json"]
    with duckdb.connect("hr.duckdb") as con:
        (row,) = con.sql("FROM applicants LIMIT 1").to_arrow_table().to_pylist()
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        print(json.dumps(row), file=process.stdin, flush=True)
        assert json.loads(process.stdout.readline()) == Model.load("model.json").decide(row)
        process.stdout.close()
        print(json.dumps(row), file=process.stdin, flush=True)
        assert process.wait(timeout=60) == 0


def test_decide_reads_dates_from_text(decide):
    table = "SELECT id, sex, income, DATE '2000-01-01' + age::INT * 30 AS opened FROM applicants"
    with duckdb.connect("hr.duckdb") as con:
        model = fairsql.fit(con, fairsql.Query(table), target="income", features="opened", tie_break="id")
    model.save("dated.json")
    row = {"id": 1, "sex": "Male", "opened": "2003-06-01"}
    (answer, bad), _ = decide("dated.json --keep opened", [row, row | {"opened": "June"}], 2)
    assert answer == {"opened": "2003-06-01", **model.decide(row | {"opened": date(2003, 6, 1)})}
    assert "must be a date such as" in bad["error"]


@pytest.mark.slow
def test_into_publishes_a_run_that_fails_its_gate(run):
    into = f"--by race --if-exists append --replace-by race {DB}"
    run(f"audit model.json applicants --max-gap 0.1 --into fairness {into}", 1)
    run(f"check model.json applicants --where 'age > 40' --into drift {into}", 1)
    with duckdb.connect("hr.duckdb") as con:
        audit = Model.load("model.json").audit(con, "applicants", by="race")
        verdicts = con.sql("SELECT race, ok, problems FROM fairness WHERE level = 'slice'").fetchall()
        assert con.sql("SELECT DISTINCT ok FROM drift WHERE level = 'table'").fetchall() == [(False,)]
    assert {race: ok for race, ok, _ in verdicts} == {race: one.parity_gap <= 0.1 for race, one in audit.by.items()}
    assert {ok for _, ok, _ in verdicts} == {True, False}
    assert all("over --max-gap 0.1" in problems for _, ok, problems in verdicts if not ok)


def test_into_is_explained(run):
    assert "needs --db" in run("audit model.json applicants.csv --into fairness", 2).err
    assert "--if-exists goes with --into" in run("check model.json new.csv --if-exists append", 2).err
    assert "would be lost" in run("check model.json new.csv --into new.csv --if-exists replace", 2).err
    assert (
        "HTML report. For a table in the database, use --into"
        in run(f"audit model.json applicants -o figures {DB}").err
    )
