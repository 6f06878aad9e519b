"""BigQuery, Databricks and Snowflake through their own clients, on the stand-ins of `hosted.py`, and their trial."""

import re
from unittest import mock

import pytest
import sqlglot
from sqlglot import exp

import fairsql
from fairsql import FairSQLError
from fairsql._engines import reader_for
from fairsql._front import trial
from tests.engines import every_job, hosted
from tests.support import engine_tables as tables

pytestmark = [pytest.mark.engines, pytest.mark.filterwarnings("ignore::fairsql.FairSQLWarning")]

AUDIT = {"decision": "outcome", "selected": "approved", "sensitive": "sex"}


@pytest.fixture
def trusted(monkeypatch):
    """Leaves out the trial, which other tests run."""
    monkeypatch.setattr(trial, "require_passed", lambda *_: None)


def in_upper_case(table):
    return table.rename_columns([name.upper() for name in table.column_names])


@pytest.mark.parametrize("name", ["bigquery", "databricks_on_spark"])
def test_the_trial_passes_and_every_job_gives_duckdbs_result(request, name, duck, tmp_path):
    warehouse = request.getfixturevalue(name)
    for each in (warehouse, duck):
        each.load("t", every_job.applicants(120))
    results = every_job.results(warehouse, tmp_path / "a.html")
    assert trial._passed[warehouse.con] == set(trial.TO_FIT)
    assert results == every_job.results(duck, tmp_path / "b.html")
    assert every_job.option_results(warehouse) == every_job.option_results(duck)


@pytest.mark.parametrize("name", ["bigquery", "databricks_on_spark", "snowflake"])
def test_views_and_refusals(request, name, duck, people_model, trusted):
    warehouse = request.getfixturevalue(name)
    for each in (warehouse, duck):
        each.load("people", tables.people(60))
    every_job.check_views(warehouse, people_model, people_model.recalibrate(duck.con, "people", rate=0.8))
    every_job.check_refusals(warehouse, people_model)


def test_each_step_of_the_trial_runs_once_and_reads_no_table(snowflake, duck):
    for warehouse in (snowflake, duck):
        warehouse.load("people", in_upper_case(tables.people()))
    assert fairsql.fit(snowflake.con, "people").id == fairsql.fit(duck.con, "people").id
    of_the_trial = [sql for sql in snowflake.statements if "AS CASES" in sql]
    assert 0 < len(of_the_trial) < 100
    assert not any("PEOPLE" in sql for sql in of_the_trial)
    tried = vocabulary(of_the_trial)

    snowflake.statements.clear()
    snowflake.load("t", in_upper_case(tables.awkward(400).drop_columns("a.b")))
    roles = {"target": "SELECT", "favorable": "it's ${ok}", "sensitive": "GROUP"}
    model = fairsql.fit(snowflake.con, "t", **roles, weight="WEIGHT")
    model.check(snowflake.con, "t")
    fairsql.fit(snowflake.con, "people", blind=True)
    snowflake.duck.execute("DROP TABLE t")
    snowflake.load("t", every_job.applicants(120))
    every_job.option_results(snowflake)
    assert not any("AS CASES" in sql for sql in snowflake.statements)
    assert vocabulary(snowflake.statements) - tried == set(), "Add a step to the trial that uses this SQL."


def vocabulary(statements):
    """The functions, operators and clauses that the statements use."""
    nodes = (node for sql in statements for node in sqlglot.parse_one(sql, "snowflake").walk())
    return {node.name.lower() if isinstance(node, exp.Anonymous) else node.key for node in nodes}


@pytest.mark.parametrize(
    ("right", "wrong", "step"),
    [
        (r"(?i)\btrim\(", "rtrim(", "scoring"),
        (r"(?i)'month'", "'year'", "auditing_scores"),
        (r"DESC NULLS LAST", "ASC NULLS LAST", "recalibrating"),
        (r"(?i)\bgrouping\(", "no_such_function(", "auditing_scores|checking"),
    ],
)
def test_the_trial_catches_a_planted_difference(right, wrong, step):
    snowflake = hosted.Snowflake(fault=lambda sql: re.sub(right, wrong, sql))
    snowflake.load("people", tables.people())
    with pytest.raises(FairSQLError, match=rf"failed fairsql's trial.*step '({step})'.*report this message"):
        fairsql.audit(snowflake.con, "people", **AUDIT)
    (described,) = [sql for sql in snowflake.statements if "PEOPLE" in sql]
    assert described.endswith("LIMIT 0")


def test_a_failed_trial_refuses_again_and_refuses_a_view(people_model):
    snowflake = hosted.Snowflake(fault=lambda sql: re.sub(r"(?i)\btrim\(", "rtrim(", sql))
    snowflake.load("people", tables.people())
    for _ in range(2):
        with pytest.raises(FairSQLError, match="failed fairsql's trial"):
            people_model.create_view(snowflake.con, "people", "decided")


def test_snowflake_folds_a_name_unless_it_is_quoted(snowflake):
    reader = reader_for(snowflake.con)
    assert reader.full_name(reader.table_named('hr."people"')) == ["DB", "HR", "people"]


def test_ctrl_c_cancels_the_bigquery_job(bigquery):
    with (
        mock.patch("google.cloud.bigquery.QueryJob.result", side_effect=KeyboardInterrupt),
        pytest.raises(KeyboardInterrupt),
    ):
        fairsql.fit(bigquery.con, fairsql.Query("SELECT 1 AS x"))
    assert bigquery.service.cancelled == list(bigquery.service.jobs) != []


def test_a_bigquery_clients_defaults(trusted):
    capped = hosted.BigQuery(maximum_bytes_billed=1000, use_legacy_sql=True)
    capped.load("people", tables.people(60))
    assert fairsql.audit(capped.con, "people", **AUDIT).rows == 60
    sent = [job["configuration"]["query"] for job, _ in capped.service.jobs.values()]
    assert {(query["maximumBytesBilled"], query["useLegacySql"]) for query in sent} == {("1000", False)}
    with pytest.raises(FairSQLError, match="default destination"):
        fairsql.fit(hosted.BigQuery(destination="my-project.hr.results").con, "people")
