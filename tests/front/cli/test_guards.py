"""Bad input, other processes and the terminal."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest

import fairsql
from fairsql._front.cli.flags import in_flags

FAIRSQL = [sys.executable, "-m", "fairsql"]


def snapshot():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.slow_except(
    "fit aplicants.csv-Did you mean 'applicants.csv'",
    "fit applicants.csv -o nowhere/m.json-no folder",
    "models --db rh.duckdb-no database 'rh.duckdb'",
)
@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("fit aplicants.csv", "Did you mean 'applicants.csv'"),
        ("fit applicants.csv --target incme", "--target needs. Did you mean 'income'"),
        ("fit applicants.csv --rate 2", "--rate must be a number between 0 and 1"),
        ("fit applicants.csv --rate nan", "--rate must be"),
        ("fit applicants.csv --method nb --blind", "--method nb does not use --blind"),
        ("fit applicants.csv --mehtod nb", "--method"),
        ("fit applicants.csv --register m", "needs --db"),
        ("fit applicants.csv -o applicants.csv", "would be lost"),
        ("fit 'app*' -o ./applicants.csv", "would be lost"),
        ("fit applicants.csv -o new.csv", "named like data"),
        ("fit applicants.csv -o nowhere/m.json", "no folder"),
        ("fit applicants --db hr.duckdb -o hr.duckdb", "would be lost"),
        ("report model.json new.csv -o model.json", "would be lost"),
        ("score model.json new.csv -o decisions", ".xlsx file"),
        ("score new.csv model.json -o out.parquet", "model comes first"),
        ("show missing.json", "missing.json"),
        ("show hiring --db hr.duckdb", "no model 'hiring'"),
        ("models --db rh.duckdb", "no database 'rh.duckdb'"),
        ("fit applicants.csv --register m --db rh.duckdb", "no database"),
        ("import new.csv t --db rh.duckdb", "--create"),
        ("import missing.csv t --db rh.duckdb --create", "no file"),
        ("fit applicants.csv --register m --db new.csv", "not a DuckDB database"),
        ("audit applicants.csv", "--decision and --sensitive"),
        ("audit model.json applicants.csv --target income", "Drop --target"),
        ("audit model.json applicants.csv --max-gap nan", "--max-gap must be"),
        ("check model.json new.csv --max-psi high", "--max-psi must be"),
    ],
)
def test_bad_input_exits_with_2_and_changes_nothing(run, line, message):
    before = snapshot()
    done = run(line, 2)
    assert message in done.err
    assert not done.out
    assert snapshot() == before


def test_warnings_go_to_stderr(run):
    Path("yes.csv").write_text(Path("applicants.csv").read_text().replace("<=50K", "no").replace(">50K", "yes"))
    done = run("fit yes.csv --json")
    assert done.json["favorable"] == "yes"
    assert done.err.startswith("Warning: ")
    assert "--favorable no" in done.err


@pytest.mark.parametrize(
    ("python", "shell"),
    [
        ("Pass exclude=['a b', 'c'].", "Pass --exclude 'a b' --exclude c."),
        ("as in fairsql.fit(con, 'x.csv', blind=True, favorable='>50K')", "as in --blind --favorable '>50K'"),
        ("The model's column 'rate=1' is over max_gap=0.1.", "The model's column 'rate=1' is over --max-gap 0.1."),
        ("as in scale=(600, 50, 20), not 5", "as in --scale 600,50,20, not 5"),
        ("as in reason_labels={'a': 'Late pay'}.", "as in --reason-labels 'a=Late pay'."),
        ("Pass the same keep=, prefix= and reasons=.", "Pass the same --keep, --prefix and --reasons."),
    ],
)
def test_advice_is_given_as_flags(python, shell):
    assert in_flags(python) == shell


@pytest.mark.slow
def test_a_reader_admits_readers_and_a_writer_is_told_why_not(run):
    with duckdb.connect("hr.duckdb", read_only=True):
        reading = subprocess.run([*FAIRSQL, "audit", "model.json", "applicants", "--db", "hr.duckdb"])
        registering = [*FAIRSQL, "fit", "applicants", "--register", "m", "--db", "hr.duckdb"]
        writing = subprocess.run(registering, capture_output=True)
    assert (reading.returncode, writing.returncode) == (0, 2)
    assert b"Close the other program" in writing.stderr


@pytest.mark.slow
def test_a_closed_pipe_does_not_change_the_verdict(run):
    reader, writer = os.pipe()
    os.close(reader)
    command = [*FAIRSQL, "audit", "model.json", "applicants.csv", "--min-accuracy", "1"]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, text=True)
    os.close(writer)
    assert done.returncode == 1
    assert done.stderr.startswith("Failed: The accuracy is")
    assert done.stderr.count("\n") == 1


@pytest.mark.slow
def test_ctrl_c(run):
    with duckdb.connect("hr.duckdb") as con:
        con.execute(
            "CREATE VIEW endless AS SELECT i % 2 AS sex, i % 3 = 0 AS y, i % 5 AS x FROM range(1e13::INT8) t(i)"
        )
    command = [*FAIRSQL, "--verbose", "fit", "endless", "--db", "hr.duckdb", "-o", "never.json"]
    # A shell that runs the tests in the background ignores the signal, and its children would too.
    process = subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    )
    try:
        next(line for line in process.stderr if "LIMIT" in line)
        process.send_signal(signal.SIGINT)
        errors = process.communicate(timeout=60)[1]
    finally:
        process.kill()
    assert (process.returncode, errors.splitlines()[-1]) == (130, "Interrupted.")
    assert "Traceback" not in errors
    assert not Path("never.json").exists()


def test_a_flag_of_another_command_is_marked(run):
    assert "not of" not in run("sql model.json t --keep fair_margin", 2).err
    advice = run("sql model.json t --probability --reason-labels age=Age", 2).err
    assert advice.endswith("as in --reasons 3.\n")
    with duckdb.connect("hr.duckdb") as con:
        fairsql.fit(con, "applicants", tie_break="id").save("tied.json")
    advice = run("sql tied.json t --dialect sqlite", 2).err
    assert "(--tie-break: a flag of `fairsql fit` and `fairsql calibrate`, not of `fairsql sql`.)" in advice


@pytest.mark.slow
@pytest.mark.parametrize("odd", ["\x1b[2J", "\x9b", "\u202e"], ids=ascii)
def test_nothing_that_a_terminal_acts_on_reaches_it(run, odd):
    with duckdb.connect("hr.duckdb") as con:
        con.execute("UPDATE applicants SET sex = sex || ?", [odd])
        fairsql.fit(con, "applicants").save("odd.json")
    for line, code in [
        ("sql odd.json applicants", 0),
        (f"sql odd.json applicants --keep 'a{odd}'", 2),
        (f"view odd.json applicants 'v{odd}' --db hr.duckdb", 0),
        ("score odd.json applicants --db hr.duckdb -o a --max-gap 0", 1),
        ("score odd.json applicants --db hr.duckdb -o a --json", 0),
    ]:
        done = run(line, code)
        assert odd not in done.out + done.err
    assert done.json["groups"][0]["sex"] == f"Female{odd}"


@pytest.mark.parametrize(
    ("line", "module", "extra"),
    [
        ("audit model.json nowhere.csv -o audit.html", "jinja2", "report"),
        ("audit model.json nowhere.csv -o audit.xlsx", "xlsxwriter", "excel"),
        ("alternatives nowhere.csv -o search.html", "jinja2", "report"),
    ],
)
def test_a_missing_extra_is_named_before_the_table_is_read(run, monkeypatch, line, module, extra):
    monkeypatch.setitem(sys.modules, module, None)
    assert f"fairsql[{extra}]" in run(line, 2).err
