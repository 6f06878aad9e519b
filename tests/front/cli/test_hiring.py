"""An audit in the shell, for someone who has no Python."""

import re
import shlex
import sys
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from fairsql._engines import spreadsheets
from tests.support.expect import text
from tests.support.exports import STEPS, export

AUDIT = "audit export.csv --sensitive sex --decision stage"


@pytest.fixture
def table(run):
    table = export(0, blanks=False).rename(columns={"who": "candidate_id"})
    table["offered_on"] = pd.Series(pd.Timestamp("2025-01-02"), table.index).where(table["step"] == 3)
    table.to_csv("export.csv", index=False)
    return table


def test_notes_speak_in_flags_wherever_they_go(run, table):
    done = run(f"{AUDIT} --selected offered --unknown Declined -o audit.xlsx")
    assert "Warning: No group is 'Declined', which --unknown lists." in done.err
    run(f"{AUDIT} --selected offered --unknown Declined -o audit.html")
    book = str([list(sheet.values) for sheet in openpyxl.load_workbook("audit.xlsx")])
    for output in (text(done.out), book, Path("audit.html").read_text(encoding="utf-8")):
        assert "pass --person candidate_id." in output
        assert not re.search("(person|unknown)=", output)


def test_selected_takes_commas_unless_they_are_in_a_value(run, table):
    assert run(f"{AUDIT} --selected offered,interviewed --json").json["selection_rate"] == (table["step"] >= 2).mean()
    table.replace({"stage": {"screened": "offered,interviewed"}}).to_csv("export.csv", index=False)
    assert run(f"{AUDIT} --selected offered,interviewed --json").json["selection_rate"] == (table["step"] == 1).mean()


def test_the_advice_for_an_unknown_value_with_a_comma_can_be_pasted(run, table):
    table.assign(sex=table["sex"].mask(table.index < 40, "No, I'd rather not")).to_csv("export.csv", index=False)
    audit = f"{AUDIT} --selected offered --json --unknown"
    warned = run(f"""{audit} "No, I'd rather not" """)
    advice = re.search(r"two pairs of quotes: (.*)\.", warned.err)[1]
    assert warned.json["unknown_group"] == 0
    assert run(f"{audit} {advice}").json["unknown_group"] == 40


def test_a_placeholder_date_that_passes_everybody_is_a_warning(run, table):
    audit = "audit export.csv --sensitive sex --stages applied_on,offered_on"
    table = table.assign(applied_on="2025-01-01")
    table.to_csv("export.csv", index=False)
    assert "in every row" not in run(audit).err
    table.fillna({"offered_on": pd.Timestamp("1900-01-01")}).to_csv("export.csv", index=False)
    assert "Warning: 'offered_on' has a date in every row" in run(f"{audit} -o audit.xlsx").err
    assert "has a date in every row" in str(list(openpyxl.load_workbook("audit.xlsx")["Findings"].values))


def test_a_gate_judges_every_step(run):
    furthest = {"F": {"a": 140, "b": 10, "c": 50}, "M": {"a": 100, "b": 50, "c": 50}}
    rows = [f"{sex},{step}\n" * count for sex in furthest for step, count in furthest[sex].items()]
    Path("export.csv").write_text("sex,stage\n" + "".join(rows))
    done = run(f"{AUDIT} --stages a,b,c --min-impact-ratio 0.8 --json", code=1)
    assert done.json["impact_ratio"] == 1
    assert done.json["stages"]["b"]["impact_ratio"] == pytest.approx(0.6)
    assert done.json["problems"][0].startswith("The impact ratio at the step 'b' is 0.6")


@pytest.mark.slow
def test_any_command_reads_a_named_sheet(run):
    with pd.ExcelWriter("book.xlsx") as book:
        pd.DataFrame({"title": ["Staff"]}).to_excel(book, sheet_name="Cover", index=False)
        pd.read_csv("applicants.csv").head(300).to_excel(book, sheet_name="Data", index=False)
    assert run("audit model.json book.xlsx", code=2).err.endswith("Name one, as in --sheet Cover\n")
    assert run("audit model.json book.xlsx --sheet Data --where 'id <= 200' --json").json["rows"] == 200
    assert run("score model.json book.xlsx --sheet Data -o out.csv --json").json["rows"] == 300
    assert "300 rows" in run("fit book.xlsx --sheet Data -o new.json").out


@pytest.mark.slow_except("--where 'job = '\"'\"'nurse'-lacks a quote")
@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--where 'job = nurse'", "reads 'nurse' as a column.*single quotes"),
        ("--where 'jb = 1'", "Did you mean 'job'"),
        ("--where " + shlex.quote("job = 'nurse"), "lacks a quote"),
        ("--where 'job > 3'", "mixes kinds of value"),
        ("--where " + shlex.quote("offered_on > 'last year'"), "A date is written as"),
        ("--sheet Data", "Drop --sheet"),
        ("--decision offered_on", "holds dates, not decisions.*--stages"),
    ],
)
def test_mistakes_are_put_plainly(run, table, flags, message):
    error = run(f"{AUDIT} --stages {','.join(STEPS)} {flags}", code=2).err
    assert re.search(message, error)
    assert not re.search("SELECT|_fs_|Binder", error)


def test_a_missing_extra_gives_its_command(run, table, monkeypatch):
    monkeypatch.setattr(spreadsheets, "find_spec", lambda name: None)
    error = run(f"{AUDIT} --selected offered -o audit.xlsx", code=2).err
    assert shlex.split(error.partition("Install it with: ")[2]) == [
        sys.executable,
        "-m",
        "pip",
        "install",
        "fairsql[excel]",
    ]


def test_an_interval_gate_is_not_passed_by_cutting_the_groups_thin(run):
    hired = {"F": 15, "M": 30}
    rows = [f"{sex},{race},{i < hired[sex]}\n" for sex in hired for race in "abcdefgh" for i in range(60)]
    Path("export.csv").write_text("sex,race,hired\n" + "".join(rows))
    flags = "--decision hired --min-impact-ratio 0.8 --gate interval --json"
    done = run(f"audit export.csv --sensitive sex,race {flags}", code=1)
    assert done.json["impact_ratio_interval"][1] > 0.8
    assert [problem.split(",")[0] for problem in done.json["problems"]] == ["The impact ratio by sex is 0.5"]
