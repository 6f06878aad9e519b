"""What an analyst hands over: the workbook, the report and the printed audit."""

import csv
import html
import re
from datetime import date

import openpyxl
import pandas as pd
import pytest

import fairsql
from tests.support.expect import text
from tests.support.exports import STEPS
from tests.support.paths import ROOT
from tests.support.probabilities import decisions_table, inferred

FLAGGED = "under 0.8, significant"


def saved(audit, folder):
    audit.save(folder / "audit.xlsx")
    return openpyxl.load_workbook(folder / "audit.xlsx")


def reported(audit, folder):
    audit.report(folder / "audit.html")
    return html.unescape((folder / "audit.html").read_text(encoding="utf-8"))


def lines(sheet):
    return [[value for value in row if value is not None] for row in sheet.values]


def counted(counts, columns):
    rows = [(*key, i < selected) for key, (selected, total) in counts.items() for i in range(total)]
    return pd.DataFrame(rows, columns=[*columns, "hired"])


@pytest.fixture
def funnel(con):
    table = ROOT / "examples" / "hiring" / "applications.csv"
    options = {"person": "candidate_id", "unknown": "Declined", "min_share": 0.02, "control": "job", "by": "job"}
    return fairsql.audit(con, table, sensitive=["sex", "race"], decision="stage", stages=STEPS, **options)


@pytest.mark.slow
def test_the_workbook_opens_on_its_findings_and_prints_on_one_width(funnel, tmp_path):
    book = saved(funnel, tmp_path)
    assert book.sheetnames == [
        "Summary", "By sex", "By race", "By sex and race", "Slices", "Slices by group", "What was counted",
        "Findings", "Tables", "Stages by group",
    ]  # fmt: skip
    assert book.active.title == "Findings"
    for sheet in book:
        assert sheet.sheet_properties.pageSetUpPr.fitToPage
        assert sheet.page_setup.fitToHeight == 0
    title, made, *rest = (line[-1] for line in lines(book["Findings"]) if line)
    assert title.startswith("Audit of stage in ")
    assert abs(date.fromisoformat(made.removeprefix("Made on ")) - date.today()).days <= 1
    assert set(funnel.notes) <= set(rest)
    assert any(re.match("At the step from applied to screened, by race alone, below .*'Black'", line) for line in rest)

    table = lines(book["Tables"])
    start = table.index(["Applied to screened: selection rates by race"])
    assert table[start + 1][:5] == ["race", "People", "Selected", "Selection rate", "Impact ratio"]
    expected = funnel.stages["screened"].marginals["race"].groups.to_pylist()
    assert [line[:4] for line in table[start + 2 :][: len(expected)]] == [
        [row["race"] or "(blank)", row["rows"], row["selected"], row["selection_rate"]] for row in expected
    ]
    assert book["Tables"].cell(start + 3, 4).number_format == "0.0%"
    assert all(len(table[page.id]) == 1 for page in book["Tables"].row_breaks.brk)  # each page starts with a title


def test_a_csv_file_tells_the_steps_from_the_whole(funnel, tmp_path):
    funnel.save(tmp_path / "audit.csv")
    with (tmp_path / "audit.csv").open(encoding="utf-8-sig", newline="") as file:
        women = {row["stage"]: row for row in csv.DictReader(file) if (row["slice"], row["group"]) == ("", "Female")}
    for step, audit in {"": funnel, **funnel.stages}.items():
        assert int(women[step]["selected"]) == audit.marginals["sex"].groups["selected"][1].as_py()
        assert women[step]["counted"] == audit.notes[0]


def test_the_report_leads_with_findings_then_the_funnel(funnel, tmp_path):
    page = reported(funnel, tmp_path)
    assert "Left out" not in re.search('id="headline">(.*)', page)[1]
    assert re.search(r"Made on \d{4}-\d\d-\d\d", page)
    sections = re.findall("<h2>(.*)</h2>", page)
    assert sections[0] == "The funnel"
    assert page.index("NPI") > page.rindex("<h2>")
    assert re.search("At the step from interviewed to offered, within each job, these differ .*: 'Female'", page)
    black = funnel.stages["screened"].marginals["race"].groups.to_pylist()[1]
    assert f">{black['selected']} ({black['selection_rate']:.0%})</text>" in page


def test_a_step_that_is_below_is_the_headline_though_the_whole_is_not(con, tmp_path):
    furthest = {"F": {"a": 1400, "b": 100, "c": 500}, "M": {"a": 1000, "b": 500, "c": 500}}
    table = pd.DataFrame([(sex, step) for sex in furthest for step, n in furthest[sex].items() for _ in range(n)])
    audit = fairsql.audit(
        con, table.set_axis(["sex", "step"], axis=1), sensitive="sex", decision="step", stages=[*"abc"]
    )
    assert audit.four_fifths == "not below"
    page = reported(audit, tmp_path)
    assert 'class="below">\n<p id="headline">At the step from a to b, below four fifths' in page


def test_a_step_that_is_below_in_one_slice_is_shown_though_all_else_passes(con, tmp_path):
    even = {"a": 1000, "b": 500, "c": 500}
    furthest = {(sex, site): even for sex in "FM" for site in "uvwxyz"} | {("F", "x"): {"a": 1400, "b": 100, "c": 500}}
    rows = [(*key, step) for key, steps in furthest.items() for step, n in steps.items() for _ in range(n)]
    table = pd.DataFrame(rows, columns=["sex", "site", "step"])
    audit = fairsql.audit(con, table, sensitive="sex", decision="step", stages=[*"abc"], by="site")
    assert {each.four_fifths for each in (audit, *audit.stages.values(), *audit.by.values())} == {"not below"}
    assert re.search(r"x a to b sex 0.600 \S+ below", text(audit))
    assert "at single steps a to b: below" in text(audit.by["x"])
    tables = lines(saved(audit, tmp_path)["Tables"])
    below_heading = tables[tables.index(["A to b: impact ratios by sex, for each site"]) :]
    assert next(line for line in below_heading if line[:1] == ["x"])[-1] == "below"
    page = reported(audit, tmp_path)
    assert "But a group falls short within some values of site." in re.search('id="headline">(.*)', page)[1]
    assert "At the step from a to b, a group is below four fifths within these values of site: 'x'." in page


def test_a_slice_that_is_below_by_one_column_alone_is_not_merely_too_few_to_tell(con):
    counts = {(sex, race, "x"): (15 if sex == "F" else 30, 60) for sex in "FM" for race in "abcdefgh"}
    table = counted(counts, ["sex", "race", "site"])
    audit = fairsql.audit(con, table, decision="hired", sensitive=["sex", "race"], by="site")
    assert audit.by["x"].four_fifths == "too few to tell"
    assert re.search(r"x sex 0.500 \S+ below", text(audit))


def test_the_headline_opens_with_the_attribute_that_is_below(con, tmp_path):
    table = decisions_table(4000, [0.6, 0.3])
    audit = fairsql.audit(con, table, decision="approved", sensitive="sex", inferred=inferred(2))
    assert 'id="headline">By estimated race, below four fifths' in reported(audit, tmp_path)


def test_the_example_export_is_what_its_query_makes(con):
    folder = ROOT / "examples" / "hiring"
    made = con.sql((folder / "applications.sql").read_text(encoding="utf-8")).fetchall()
    assert con.read_csv(str(folder / "applications.csv")).fetchall() == made


def test_a_flagged_group_is_nowhere_merely_too_few_to_tell(con, tmp_path):
    table = counted({("F", "x"): (260, 733), ("M", "x"): (480, 1000)}, ["sex", "site"])
    audit = fairsql.audit(con, table, decision="hired", sensitive="sex", by="site")
    assert audit.groups.select(["four_fifths", "flagged"]).to_pylist()[0] == {
        "four_fifths": "too few to tell",
        "flagged": True,
    }
    assert audit.four_fifths == "too few to tell"
    assert text(audit).count(FLAGGED) == 3
    assert "too few" not in text(audit)
    page = reported(audit, tmp_path)
    assert "The impact ratio is under 0.8 and the difference is significant: 'F'." in page
    assert "too few to tell" not in page
    for sheet in saved(audit, tmp_path):
        assert all(FLAGGED in line for line in lines(sheet) if "too few to tell" in line)


def test_a_query_is_given_in_full_unless_it_may_hold_a_password(con, tmp_path):
    con.execute("CREATE TABLE t AS SELECT i % 2 AS sex, i % 3 = 0 AS hired, 'x' AS site FROM range(60) AS r(i)")
    sql = f"SELECT * FROM t\nWHERE site NOT IN ({', '.join(repr(f'site_{i}') for i in range(400))})"
    audit = fairsql.audit(con, fairsql.Query(sql), decision="hired", sensitive="sex")
    assert text(sql) in text(" ".join(line[-1] for line in lines(saved(audit, tmp_path)["Findings"]) if line))
    assert "'site_399'" in reported(audit, tmp_path)
    secret = fairsql.audit(
        con, fairsql.Query("FROM t WHERE site <> 'password=hunter2'"), decision="hired", sensitive="sex"
    )
    assert "hunter2" not in str(lines(saved(secret, tmp_path)["Findings"])) + reported(secret, tmp_path)
