"""PostgreSQL, Spark, Trino and ClickHouse give the evidence that DuckDB gives."""

from datetime import date, timedelta

import pyarrow as pa
import pytest

import fairsql
from fairsql._audit import score_counts
from tests.engines.warehouses import ALSO_ON_CLICKHOUSE
from tests.support.audit_tables import FITS, people
from tests.support.expect import may_warn
from tests.support.exports import STEPS, export

pytestmark = [pytest.mark.engines, ALSO_ON_CLICKHOUSE]


@may_warn("NULL or NaN score")
@pytest.mark.parametrize("name", ["weighted", "calibrate_labelled"])
def test_audits_checks_and_reports_are_alike(duck, remote, fit, name, tmp_path):
    model, batch = fit(**FITS[name]), people(600, seed=1, groups=("F", "M", "X"))
    batch.loc[:99, "job"], batch.loc[100:149, "job"], batch.loc[150:169, "outcome"] = "astronaut", " ", None
    found = []
    for warehouse in (duck, remote):
        warehouse.load(
            "batch", pa.table({column: pa.array(batch[column].tolist(), from_pandas=True) for column in batch})
        )
        audit = fairsql.audit(warehouse.con, "batch", decision="outcome", sensitive="sex", weight="w", by="job")
        model.report(warehouse.con, "batch", tmp_path / "report.html")
        found.append(
            (str(audit), model.check(warehouse.con, "batch").features, (tmp_path / "report.html").read_bytes())
        )
    assert found[0] == found[1]


def test_scores_periods_and_strata_are_alike(duck, remote, fit):
    model, batch = (
        fit(),
        people(600, seed=1).assign(applied=[date(2024, 12, 1) + timedelta(i % 70) for i in range(600)]),
    )
    batch.loc[:9, "applied"], batch.loc[10:19, "sex"], batch.loc[20:49, "hours"] = None, None, 1e9
    sliced, found = {"by": "applied", "period": "month"}, []
    for warehouse in (duck, remote):
        warehouse.load("batch", pa.table({name: pa.array(batch[name].tolist(), from_pandas=True) for name in batch}))
        roles = {"score": "p", "target": "outcome", "sensitive": ["sex", "age"], "bins": {"age": [40]}, "weight": "w"}
        audit = fairsql.audit(warehouse.con, "batch", control="job", unknown=[], **roles, **sliced)
        check = model.check(warehouse.con, "batch", **sliced)
        found.append((str(audit), audit.bands, [part.auc for part in audit.by.values()], str(check)))
    assert found[0] == found[1]


def test_buckets_and_batches_of_scores_are_alike(duck, remote, monkeypatch):
    monkeypatch.setattr(score_counts, "MOST_EXACT_SCORES", 200)
    monkeypatch.setattr(score_counts, "ENTRIES_PER_BATCH", 350)
    rows = people(600).eval("p = p + 1e6")
    results = []
    for warehouse in (duck, remote):
        warehouse.load("batch", pa.table({name: pa.array(rows[name].tolist(), from_pandas=True) for name in rows}))
        audit = fairsql.audit(warehouse.con, "batch", score="p", target="outcome", sensitive="sex", by="job")
        results.append((audit.auc, audit.bands, audit.notes, [sliced.auc for sliced in audit.by.values()]))
    assert results[0] == results[1]


def test_people_and_funnels_are_alike(duck, remote):
    rows = export(0).assign(site=lambda table: table["site"].where(table.index % 9 > 0))
    rows["opened"] = [date(2025, 1, 1) if step >= 0 else None for step in rows["step"]]
    rows["called"] = rows["step"].ge(1).map({True: "Yes", False: "no"})
    rows["hired"] = rows["step"] == 3
    options = {"sensitive": ["sex", "race"], "person": "who"}
    results = []
    for warehouse in (duck, remote):
        warehouse.load("batch", pa.table({name: pa.array(rows[name].tolist(), from_pandas=True) for name in rows}))
        by_value = fairsql.audit(
            warehouse.con, "batch", decision="stage", stages=STEPS, control="job", by="site", **options
        )
        by_column = fairsql.audit(warehouse.con, "batch", stages=["opened", "called", "hired"], **options)
        results.append([str(audit) for audit in (by_value, *by_value.by.values(), by_column)])
    assert results[0] == results[1]
