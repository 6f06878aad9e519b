import csv

import openpyxl
import pytest

import fairsql
from tests.support.audit_tables import people, store
from tests.support.expect import refused

NAMES = ("=1+1", "@home", "<r>&</r>", "https://example.com", "größe")


@pytest.fixture
def audit(con):
    store(con, "t", people(600, groups=NAMES).eval("hired = hours > 40").rename(columns={"job": "=job/[1]"}))
    roles = {"decision": "hired", "score": "p", "target": "outcome"}
    return fairsql.audit(con, "t", sensitive=["sex", "=job/[1]"], by="w", **roles)


@pytest.mark.slow
def test_a_workbook_has_numbers_and_text(audit, tmp_path):
    audit.save(tmp_path / "audit.xlsx")
    book = openpyxl.load_workbook(tmp_path / "audit.xlsx")
    assert book.sheetnames[:2] + book.sheetnames[4:] == [
        "Summary", "By sex", "Slices", "Slices by group", "Bands", "What was counted", "Findings", "Tables",
    ]  # fmt: skip
    assert not any(cell.data_type == "f" or cell.hyperlink for sheet in book for row in sheet for cell in row)
    columns = {head.value: cells for head, *cells in book["By sex"].columns}
    assert {cell.value for cell in columns["sex"]} == set(NAMES)
    for name in ("rows", "selection_rate", "smd"):
        assert [cell.value for cell in columns[name]] == pytest.approx(audit.marginals["sex"].groups[name].to_pylist())
    assert columns["selection_rate"][0].number_format == "0.0%"
    assert set(audit.notes) <= {row[0].value for row in book["What was counted"]}


def test_one_csv_file_has_every_table(audit, tmp_path):
    audit.save(tmp_path / "audit.csv")
    with (tmp_path / "audit.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    own = [row for row in rows if (row["slice"], row["groups"]) == ("", "sex")]
    assert {row["group"] for row in own} == {"'=1+1", "'@home", *NAMES[2:]}
    assert [float(row["smd"]) for row in own] == audit.marginals["sex"].groups["smd"].to_pylist()
    assert sum(int(row["rows"]) for row in rows) == 600 * 3 * 2
    with refused("neither"):
        audit.save(tmp_path / "audit.html")
