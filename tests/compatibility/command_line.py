"""The command line as a script sees it: flags, exit codes and the keys of `--json`."""

import io
import json
import logging
import re
import runpy
import shlex
import shutil
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import duckdb
import xlsxwriter

import fairsql
from tests.compatibility.golden import cases
from tests.compatibility.models import loaded, path_of

_ROLES = "--target outcome --favorable approved --sensitive sex"
_FIT = f"fit training --db hr.duckdb {_ROLES} --features age,job --features owner"
_CALIBRATE = "calibrate training --db hr.duckdb --score p"
_COMPARE = f"compare training --db hr.duckdb {_ROLES} --folds 2"
_SCORE = "score model.json people --db hr.duckdb"
_AUDIT = "audit loans training --db hr.duckdb"
_CHECK = "check loans@1 older --db hr.duckdb"
_QUERY = "'SELECT * FROM training' --query --where 'id > 5' --db hr.duckdb"
_SHAPE = "--features age,job,income --bins age=35,50 --special income=-9 --min-bin-share 0.05 --monotone income=up"
_OUTPUT = "--reasons 1 --reason-labels age=Age --probability --scale 600,50,20 --undecided out_of_range --model-id"
_SEARCH = f"{_ROLES} --folds 2"
_LIMITS = ["psi", "unseen", "missing-change", "unknown-group", "rate-change", "gap-rise"]

# Between them, these use every flag of every command.
LINES = {
    "version": "--version",
    "verbose": "--verbose show model.json",
    "verbose, short": "-v show model.json",
    "demo": "demo",
    "fit": f"{_FIT} --register loans -o out.json --json",
    "fit a file": "fit small.csv --target hired --favorable yes --sensitive sex --output out.json",
    "fit cv2nb": f"{_FIT} --method cv2nb --delta 0.05 --privileged M --smoothing laplace --weight w -o out.json",
    "fit roc": f"{_FIT} --method roc --t 0.6 -o out.json",
    "fit blind": f"{_FIT} --blind --categorical age -o out.json",
    "fit cutoffs": f"{_FIT} --rate 0.3 --tie-break id --min-group-size 20 --constraint equal_opportunity -o out.json",
    "fit tolerance": f"{_FIT} --rate best --tolerance 0.05 -o out.json",
    "fit exclude": "fit small.csv --target hired --favorable yes --sensitive sex --exclude age -o out.json",
    "fit, unknown column": f"{_FIT} --weight nothing",
    "calibrate": f"{_CALIBRATE} --sensitive sex --rate 0.3 --tie-break id --register cutoffs -o out.json --json",
    "calibrate with labels": f"{_CALIBRATE} {_ROLES} --privileged M --weight w --min-group-size 20 --tolerance 0.05 "
    "--constraint demographic_parity --output out.json",
    "calibrate, no score": "calibrate training --db hr.duckdb --sensitive sex",
    "compare": f"{_COMPARE} --methods nb --features age,job --json",
    "compare methods": f"{_COMPARE} --methods cv2nb,roc --seed 1 --fold-by id --privileged M --weight w --exclude p "
    "--categorical level --smoothing laplace --delta 0.05 --t 0.6",
    "compare cutoffs": f"{_COMPARE} --methods affnb --features age,job --rate 0.3 --constraint demographic_parity "
    "--tolerance 0.05 --tie-break id --min-group-size 20",
    "compare blind": f"{_COMPARE} --methods affnb --features age,job --blind",
    "show": "show model.json --json",
    "show the scorecard": "show loans --db hr.duckdb --scorecard --json",
    "show, no file": "show nothing.json",
    "sql": "sql loans people --db hr.duckdb --dialect postgres --keep id --prefix my_ --reasons 2",
    "import": "import small.csv small --db new.duckdb --create --json",
    "import with options": "import export.txt people --db hr.duckdb --replace --columns day,pay,code --skip 1 "
    "--encoding latin-1 --separator ';' --decimal , --date-format %d/%m/%Y --missing unknown --text code",
    "import, no database": "import small.csv small --db new.duckdb",
    "models": "models --db hr.duckdb --json",
    "view": "view loans people decisions --db hr.duckdb --replace --keep id --prefix my_ --reasons 1 --json",
    "score": f"{_SCORE} -o out.parquet --max-gap 0.5 --max-unscored 0.5 --json",
    "score into a table": f"{_SCORE} --output scores --if-exists replace --keep id --prefix my_ --reasons 1",
    "score, gap": f"{_SCORE} -o out.parquet --max-gap 0",
    "score, unscored": f"{_SCORE} -o out.parquet --max-unscored 0",
    "score, table exists": f"{_SCORE} -o training",
    "audit": f"{_AUDIT} --by repaid --max-gap 1 --min-impact-ratio 0 --min-accuracy 0.1 --max-unscored 0 --json",
    "audit decisions": f"audit training --db hr.duckdb --decision repaid --selected true {_ROLES} --privileged M "
    "--weight w -o out.html",
    "audit, gap": f"{_AUDIT} --sensitive region --max-gap 0 --json",
    "audit, impact ratio": f"{_AUDIT} --sensitive region --min-impact-ratio 1 --output out.html",
    "audit, accuracy": f"{_AUDIT} --min-accuracy 1",
    "audit, unscored": "audit loans people --db hr.duckdb --max-unscored 0",
    "audit, no decisions": "audit training --db hr.duckdb",
    "check": "check loans training --db hr.duckdb --json",
    "check, no limits": _CHECK + "".join(f" --max-{limit} none" for limit in _LIMITS),
    "check, drift": f"{_CHECK} --max-psi 0.1 --json",
    "check, no table": "check loans nothing --db hr.duckdb",
    "report": "report loans training --db hr.duckdb -o out.html",
    "report, long flag": "report loans training --db hr.duckdb --output out.html",
    "fit a shaped card": f"fit {_QUERY} {_ROLES} {_SHAPE} --places 100 -o out.json",
    "fit at a cost": f"{_FIT} --rate best --cost-ratio 3 --min-impact-ratio 0.8 -o out.json",
    "calibrate places": f"calibrate {_QUERY} --score p --higher-is-better no --sensitive age --bins age=40 "
    "--places 100 -o out.json",
    "calibrate at a cost": f"{_CALIBRATE} {_ROLES} --rate best --cost-ratio 3 --min-impact-ratio 0.8 -o out.json",
    "compare a shaped card": f"compare {_QUERY} {_SEARCH} --methods affnb {_SHAPE} --places 100",
    "compare at a cost": f"{_COMPARE} --methods affnb --features age,job --rate best --cost-ratio 3 "
    "--min-impact-ratio 0.8",
    "alternatives": f"alternatives training --db hr.duckdb {_SEARCH} --features age,job --places 100 --tie-break id "
    "-o out.html --json",
    "alternatives with options": f"alternatives {_QUERY} {_SEARCH} {_SHAPE} --seed 1 --fold-by id --privileged M "
    "--weight w --categorical job --smoothing laplace --min-group-size 20 --method affnb --rate best --cost-ratio 2 "
    "--min-impact-ratio 0.8 --output out.html",
    "alternatives, exclude": "alternatives small.csv --target hired --favorable yes --sensitive sex --folds 2 "
    "--exclude job",
    "sql with options": f"sql later.json {_QUERY} --dialect snowflake --fold-names {_OUTPUT}",
    "import a sheet": "import book.xlsx staff --db hr.duckdb --sheet Staff --json",
    "view with options": f"view later.json {_QUERY} decisions {_OUTPUT}",
    "score with options": f"score later.json {_QUERY} -o out.xlsx {_OUTPUT} --max-gap 0.5 --gate interval",
    "score a slice": f"{_SCORE} -o scores --if-exists append --replace-by region --json",
    "diff": f"diff later.json {_QUERY} model.json --json",
    "audit for an examiner": f"audit {_QUERY} --decision repaid --sensitive sex,age --bins age=40 --unknown X "
    "--min-share 0.02 --control owner --by seen --period year -o out.xlsx --json",
    "audit a score": f"audit training --db hr.duckdb --score p --higher-is-better yes {_ROLES} --reference M "
    "-o out.csv --json",
    "audit, interval": f"{_AUDIT} --max-gap 0.02 --gate interval",
    "check by period": f"check later.json {_QUERY} --by seen --period year --json"
    + "".join(f" --max-{limit} none" for limit in _LIMITS),
    "report on a query": f"report later.json {_QUERY} -o out.html",
    "unknown command": "nothing",
    "unknown flag": "show model.json --nothing",
}


def prepare(folder):
    """The files that the lines name."""
    shutil.copy(path_of("affnb"), folder / "model.json")
    shutil.copy(path_of("v2/affnb"), folder / "later.json")
    with xlsxwriter.Workbook(folder / "book.xlsx") as book:
        book.add_worksheet("Cover").write_column("A1", ["title", "Staff list"])
        book.add_worksheet("Staff").write_column("A1", ["age", 30, 40])
    rows = [f"{20 + i % 9},{'FM'[i % 2]},{'abc'[i % 3]},{'yes' if i % 9 + i % 3 > 5 else 'no'}\n" for i in range(200)]
    (folder / "small.csv").write_text("age,sex,job,hired\n" + "".join(rows))
    (folder / "export.txt").write_bytes("é;é;é\n03/05/2024;1.250;1010\n04/05/2024;unknown;8001\n".encode("latin-1"))
    with duckdb.connect(folder / "hr.duckdb") as con:
        cases.create_tables(con)
        con.execute("CREATE TABLE older AS SELECT * REPLACE (age + 40 AS age) FROM training")
        fairsql.Registry(con).add("loans", loaded("affnb"))
    return folder


def run(line):
    """The exit code and standard output of `python -m fairsql`, run in this process."""
    out, log = io.StringIO(), logging.getLogger("fairsql")
    level = log.level
    with (
        patch.object(sys, "argv", ["fairsql", *shlex.split(line)]),
        patch.object(log, "handlers", []),  # --verbose adds one
        redirect_stdout(out),
        redirect_stderr(io.StringIO()),
    ):
        try:
            runpy.run_module("fairsql", run_name="__main__")
        except SystemExit as ended:
            return ended.code or 0, out.getvalue()
        finally:
            log.setLevel(level)
    return 0, out.getvalue()


def keys(value):
    """JSON with types in the place of values. A list stands for its first item, and null promises only its key."""
    if isinstance(value, dict):
        return {key: keys(item) for key, item in value.items()}
    if isinstance(value, list):
        return {"list": keys(value[0]) if value else {}}
    kinds = {bool: "boolean", int: "number", float: "number", str: "text"}
    return {} if value is None else {kinds[type(value)]: True}


def outcome(prepared, line):
    with TemporaryDirectory() as folder, chdir(shutil.copytree(prepared, Path(folder) / "work")):
        code, out = run(line)
        found = {"exit code": code, "wrote": sorted(path.name for path in Path().glob("out.*"))}
        if "--json" in line and out:
            found["json"] = keys(json.loads(out))
        if "out.json" in found["wrote"]:
            found["id"] = fairsql.Model.load("out.json").id
        return found


def flags(command):
    """The flags in a command's help, each with whether it takes a value."""
    code, out = run(f"{command} --help")
    listing = re.findall(r"^  (-[\w-]+(?:, -[\w-]+)*)( \S)?", out, re.MULTILINE)
    found = {flag: "value" if value else "switch" for names, value in listing for flag in names.split(", ")}
    return {"exit code": code, "flags": found}


def observe_flags():
    commands = re.findall(r"^  ([\w-]+) ", run("--help")[1].partition("Commands:")[2], re.MULTILINE)
    return {command: flags(command) for command in ["", *commands]}


def stable(run):
    """The outcome without the id of the model that it fitted, which the snapshot holds."""
    return {key: value for key, value in run.items() if key != "id"}


def observe_runs():
    with TemporaryDirectory() as folder:
        prepared = prepare(Path(folder))
        return {name: stable(outcome(prepared, line)) for name, line in LINES.items()}
