"""Run each job that a warehouse offers, and the checks of its views, for comparison with DuckDB."""

from datetime import date, timedelta

import numpy as np
import pyarrow as pa
import pytest

import fairsql
from fairsql import FairSQLError
from tests.engines.warehouses import decisions
from tests.support import engine_tables as tables

ROLES = {"target": "outcome", "favorable": "approved", "sensitive": "sex"}
STEPS = ["applied", "screened", "offered"]
RACE = {"race": ["white", "black"]}
CARD = {  # it has no bin for a master's degree
    "feature": ["source", "source", "weight", "weight"],
    "bin": ["none", "bachelor", "[-inf, 2)", "[2, inf)"],
    "points": [100, 130.25, 200, 245.5],
}


def applicants(rows):
    """Has a column named `source`, like the alias in fairsql's queries, and one named like its output `weight`."""
    people = tables.people(rows).rename_columns({"degree": "source", "years": "weight"})
    days = [date(1969, 12, 20) + timedelta(days=i % 3 * 8) for i in range(rows)]
    white = [[0.9, 0.2, 0.65, 0.05, 1.0, None, 0.4][i % 7] for i in range(rows)]
    added = {
        "day": days,
        "p": np.sin(np.arange(rows)),
        "who": [None if i % 19 == 0 else f"person {i % (rows - 20)}" for i in range(rows)],
        "step": [STEPS[i * i % 11 % 3] for i in range(rows)],
        "bankrupt": [{0: True, 1: None}.get(i % 13, False) for i in range(rows)],
        "white": white,
        "black": [None if share is None else 1 - share for share in white],
    }
    return pa.table(dict(zip(people.column_names, people.columns, strict=True)) | added)


def results(warehouse, report_path):
    """What each job gives on the table `t`, by the job's name."""
    con = warehouse.con
    options = ROLES | {"features": ["source", "weight"]}
    model = fairsql.fit(con, "t", **options, tie_break="id")
    stricter = model.recalibrate(con, "t", rate=0.2)
    model.report(con, "t", report_path)
    audit = fairsql.audit(con, "t", score="p", **ROLES, by="day", period="week")
    return {
        "fit": model.id,
        "calibrate": fairsql.calibrate(con, "t", score="p", sensitive="sex", rate=0.3).id,
        "recalibrate": stricter.id,
        "cross_validate": fairsql.cross_validate(con, "t", **options, folds=2, fold_by="id").groups["rows"].to_pylist(),
        "audit": (str(audit), list(audit.by)),
        "Model.audit": str(model.audit(con, "t")),
        "check": str(model.check(con, "t")),
        "report": model.id in report_path.read_text(encoding="utf-8"),
        "diff": str(stricter.diff(con, "t", model)),
        "predict": decisions(warehouse, model, "t", reasons=1),
    }


def option_results(warehouse):
    """What the options that bring SQL of their own give on the table `t`, by the option's name."""
    con = warehouse.con
    options = ROLES | {"features": ["source", "weight"], "constraint": "none"}
    knocking_out = fairsql.fit(con, "t", **options, knockout="bankrupt")
    given = fairsql.fit(con, "t", **ROLES, scorecard=pa.table(CARD), cutoff=345.5)
    scaled = fairsql.fit(con, "t", **options, scale=(600, 50, 20))
    funnel = {"sensitive": "sex", "person": "who"}
    return {
        "knockout": (knocking_out.id, decisions(warehouse, knocking_out, "t", reasons=1)),
        "scorecard": (given.id, decisions(warehouse, given, "t", points=True)),
        "scale": (scaled.id, decisions(warehouse, scaled, "t", points=True)),
        "audit(cutoff)": str(fairsql.audit(con, "t", score="p", cutoff=0.25, sensitive="sex")),
        "fit(inferred)": fairsql.fit(con, "t", **options | {"sensitive": None}, inferred=RACE).groups.to_pylist(),
        "audit(inferred)": str(fairsql.audit(con, "t", decision="outcome", selected="approved", inferred=RACE)),
        "stages as values": str(fairsql.audit(con, "t", decision="step", stages=STEPS, control="source", **funnel)),
        "stages as columns": str(fairsql.audit(con, "t", stages=["day", "bankrupt"], **funnel)),
    }


def check_views(warehouse, model, other):
    """The table `people` must exist, and the two models must decide differently on it."""
    con = warehouse.con

    def viewed():
        return sorted(warehouse.query("SELECT * FROM decided"), key=lambda row: row["id"])

    model.create_view(con, "people", "decided", keep=["id"])
    with pytest.raises(FairSQLError, match="replace=True"):
        other.create_view(con, "people", "decided", keep=["id"])
    before = viewed()
    assert before == decisions(warehouse, model, "people")
    other.create_view(con, "people", "decided", keep=["id"], replace=True)
    assert before != viewed() == decisions(warehouse, other, "people")

    warehouse.execute("CREATE VIEW inner_view AS SELECT * FROM people")
    warehouse.execute("CREATE VIEW outer_view AS SELECT * FROM inner_view")
    with pytest.raises(FairSQLError, match="read by the source"):
        model.create_view(con, "outer_view", "inner_view", replace=True)
    warehouse.load("a_table", tables.people(5))
    with pytest.raises(FairSQLError, match="is a table"):
        model.create_view(con, "people", "a_table", replace=True)


def check_refusals(warehouse, model):
    con = warehouse.con
    with pytest.raises(FairSQLError, match=rf"no batches.*Model\.sql\(table, dialect='{warehouse.name}'\)"):
        model.write_scores(con, "people", "scores")
    audit = fairsql.audit(con, "people", decision="outcome", selected="approved", sensitive="sex")
    with pytest.raises(FairSQLError, match="writes no tables"):
        audit.write(con, "findings")
    for call in (lambda registry: registry.add("hiring", model), lambda registry: registry.list()):
        with pytest.raises(FairSQLError, match=r"no registry.*Model\.sql"):
            call(fairsql.Registry(con))
    for table, message in (
        ("peple", "(?i)Did you mean 'people'"),
        ("nowhere.people", "no table or view"),
        ("people.parquet", "looks like a file"),
        (fairsql.Query("SELECT nope FROM people"), f"(?i)^{warehouse.name}: .*nope"),
    ):
        with pytest.raises(FairSQLError, match=message):
            fairsql.fit(con, table)
