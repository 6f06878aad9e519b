from pathlib import Path

import duckdb
import pytest


@pytest.mark.slow
def test_gates_judge_what_is_left_in(run):
    cells = {"a,1": 50, "a,0": 50, "b,1": 44, "b,0": 56, "Declined,0": 40, "c,": 100}
    Path("t.csv").write_text("g,hired\n" + "".join(f"{line}\n" * rows for line, rows in cells.items()))
    audit = "audit t.csv --decision hired --sensitive g"
    assert "100 of the 100 rows of 'c'" in run(f"{audit} --max-gap 0.9", 1).err
    audit += " --unknown c,Declined --max-gap 0.05"
    assert "0.06, over --max-gap 0.05 (95% interval" in run(audit, 1).err
    assert "groups left out   c (unknown), Declined (unknown)" in run(f"{audit} --gate interval -o out.csv").out
    assert "selection_rate" in Path("out.csv").read_text(encoding="utf-8")
    assert "is an input" in run(f"{audit} -o t.csv", 2).err


@pytest.mark.slow
def test_slices_of_several_columns_as_json(run):
    duckdb.sql("SELECT *, DATE '2025-01-01' + (id % 59)::INT AS day FROM 'applicants.csv'").write_parquet("t.parquet")
    sliced = "--by day,sex --period month --json"
    audit = run(f"audit model.json t.parquet --sensitive age --bins age=40 --reference 'under 40' {sliced}").json
    check = run(f"check model.json t.parquet --max-psi none --max-rate-change none {sliced}").json
    keys = [[month, sex] for month in ("2025-01-01", "2025-02-01") for sex in ("Female", "Male")]
    assert [part["value"] for part in audit["by"]] == [part["value"] for part in check["by"]] == keys
    assert [part["auc"] for part in audit["by"]] == [part["auc"] for part in check["by"]]
