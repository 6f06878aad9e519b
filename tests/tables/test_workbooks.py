"""A workbook is judged by the same rules as a CSV file."""

import zipfile
from datetime import date, datetime

import openpyxl
import pandas as pd
import pytest
import xlsxwriter

import fairsql
from tests.support.expect import refused
from tests.tables.test_frames import OPTIONS, PEOPLE, decisions

pytestmark = pytest.mark.filterwarnings("ignore::fairsql.FairSQLWarning")


@pytest.fixture
def book(write):
    def book(name="people.xlsx", **sheets):
        made = openpyxl.Workbook()  # its first sheet stays empty
        for title, rows in sheets.items():
            sheet = made.create_sheet(title)
            for row in rows:
                sheet.append(row)
        made.save(name)
        return name

    return book


def imported(con, path, **options):
    fairsql.import_file(con, path, "imported", replace=True, **options)
    return con.table("imported").to_arrow_table().to_pydict()


@pytest.mark.slow
def test_a_workbook_gives_its_tables_model_and_decisions(con, book):
    people = con.execute(PEOPLE).table("people")
    path = book(People=[people.columns, *people.fetchall()])
    model = fairsql.fit(con, path, **OPTIONS)
    assert model.id == fairsql.fit(con, "people", **OPTIONS).id
    assert decisions(con, model, path) == decisions(con, model, "people")
    with refused("A view cannot read.*import_file"):
        model.create_view(con, path, "decisions")


def test_titles_margins_and_cells(con, book):
    rows = [
        [],
        [None, "Applicants\nin spring"],
        [None, "code", "pay", "day", "at", "ok"],
        [None, "007", 1.234, date(2024, 5, 3), datetime(2024, 5, 3, 10, 30), True],
        [],
        [None, 12, 999, None, datetime(2024, 5, 4), False],
        [None, "?", "NA", date(2024, 5, 25), None, None],
    ]
    wanted = {
        "code": ["007", "12", None],
        "pay": [1.234, 999, None],
        "day": [date(2024, 5, 3), None, date(2024, 5, 25)],
        "at": [datetime(2024, 5, 3, 10, 30), datetime(2024, 5, 4), None],
        "ok": [True, False, None],
    }
    assert imported(con, book(Data=rows)) == wanted
    assert imported(con, "people.xlsx", skip=2, decimal=",") == wanted


def test_an_opendocument_spreadsheet(con, tmp_path):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'.format
    rows = "".join(f"<table:table-row>{cell(a)}{cell(b)}</table:table-row>" for a, b in [("job", "site"), ("x", "z")])
    with zipfile.ZipFile(tmp_path / "jobs.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="Jobs">{rows}</table:table>')
    assert imported(con, tmp_path / "jobs.ods") == {"job": ["x"], "site": ["z"]}


def test_sheets(con, book):
    path = book(Spring=[["a", "b"], [1, "x"]], Autumn=[["a", "b"], [2, "y"]])
    with refused("the sheets 'Spring', 'Autumn'.*sheet='Spring'"):
        fairsql.fit(con, path)
    with refused("Did you mean 'Autumn'"):
        imported(con, path, sheet="autum")
    assert imported(con, path, sheet="Autumn") == {"a": [2], "b": ["y"]}


@pytest.mark.parametrize(
    ("name", "rows", "message"),
    [
        ("a.xlsx", [], "is empty"),
        ("a.xlsx", [["job", "pay"], ["x", 1], ["y", 2], ["Total", 3]], "row of totals"),
        ("a.xlsx", [["job", "pay"], ["x", 1], ["y", 2], ["z", "Exempt"]], "also 'Exempt'"),
        ("a.xlsx", [[], [None, "job", "pay"], [None, "x", 1], [None, "y", 2], [None, "z", "#DIV/0!"]], "pay.*#DIV"),
        ("a.xlsx", [["job", "sex"], ["x", "F"], ["y", "M"], [], ["Source: HR system"]], "empty row and then 'Source"),
        ("a.xlsx", [["job", "=A1"], ["x", 1], ["y", 2]], "never calculated, as in the cell B1"),
        ("a.csv", [["job", "pay"], ["x", 1]], r"an Excel workbook, not CSV. Rename it to end in \.xlsx"),
    ],
    ids=["empty", "totals", "a stray word", "an error", "a note", "a formula as a name", "named as CSV"],
)
def test_refusals(con, book, name, rows, message):
    with refused(message):
        imported(con, book(name, Data=rows))


def test_two_index_levels_as_pandas_writes_them(con, write):
    people = pd.DataFrame({"dept": list("aaabbb"), "id": range(6), "sex": list("FMFMFM"), "pay": [1, 2, 3, 4, 5, 6]})
    people.set_index(["dept", "id"]).to_excel("people.xlsx", startrow=1, startcol=2)
    assert imported(con, "people.xlsx") == people.to_dict("list")


def test_merged_cells_fill_rows_of_data_only(con, book):
    rows = [
        ["Applicants"],
        ["id", "sex", "race", "pay"],
        [1, "Declined", None, 5],
        [2, "F", "a", 6],
        [],
        [3, "M", "b", 7],
    ]
    made = openpyxl.load_workbook(book(Data=rows))
    for cells in ("A1:D1", "B3:C3", "A4:A5", "B4:B5", "C4:C5", "D4:D5", "D6:D9", "H8:I9"):
        made["Data"].merge_cells(cells)
    made.save("people.xlsx")
    assert imported(con, "people.xlsx") == {
        "id": [1, 2, 3],
        "sex": ["Declined", "F", "M"],
        "race": ["Declined", "a", "b"],
        "pay": [5, 6, 7],
    }


def with_formulas(results):
    """A workbook as XlsxWriter saves it: each formula has the result that it is given, and 0 by default."""
    with xlsxwriter.Workbook("people.xlsx") as made:
        sheet = made.add_worksheet()
        sheet.write_row(0, 0, ["sex", "hired", "pay"])
        for row, result in enumerate(results, start=1):
            sheet.write_row(row, 0, ["FM"[row % 2], row // 2 % 2])
            sheet.write_formula(row, 2, f"=2*B{row + 1}", value=result)
    return "people.xlsx"


@pytest.mark.slow_except("openpyxl")
@pytest.mark.parametrize("writer", ["openpyxl", "XlsxWriter"])
def test_formulas_that_were_never_calculated_are_refused_where_they_are_used(con, book, writer):
    if writer == "openpyxl":
        path = book(Data=[["sex", "hired", "pay"], *(["FM"[i % 2], i // 2 % 2, f"=2*B{i + 2}"] for i in range(8))])
    else:
        path = with_formulas([0] * 8)
    for call in (lambda: imported(con, path), lambda: fairsql.fit(con, path, target="hired")):
        with refused("'pay'.*never calculated, as in the cell C2. Open the workbook.*save it"):
            call()
    assert fairsql.audit(con, path, decision="hired", sensitive="sex").groups["rows"].to_pylist() == [4, 4]


def test_a_formula_gives_its_saved_result(con, write):
    assert imported(con, with_formulas([0, 2, 2, 0]))["pay"] == [0, 2, 2, 0]
