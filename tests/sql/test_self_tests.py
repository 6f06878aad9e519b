"""What `fairsql self-test` prints finds nothing on a real engine, and finds a fault that is put in."""

import re
from functools import cache

import pytest
import sqlglot

from fairsql._front.cli.self_test import self_tests
from fairsql._sql.dialects import DIALECTS
from tests.compatibility.command_line import run
from tests.sql import marks
from tests.sql.test_sql_folder import names_and_literals

OUTPUTS = ["margin", "decision", "prediction", "status", "reason_1", "reason_2", "probability", "score", "model"]


@cache
def printed(dialect):
    code, sql = run(f"self-test --dialect {dialect}")
    assert code == 0
    return sql


def passes_and_catches(engine):
    sql = printed(engine.name).rstrip(";\n")
    assert engine.query(sql) == []
    # As if a client had changed the model's text: the rows spell it otherwise, and keep their answers.
    wrong = engine.query(sql.replace("'50% :z'", "'50% '"))
    people = self_tests()[0].rows
    assert [(row["test_name"], people[row["case_number"] - 1]["source"]) for row in wrong] == [("scorecard", "50% :z")]
    assert (wrong[0]["fair_status"], wrong[0]["right_status"]) == ("unseen_value", "ok")


@pytest.mark.slow
def test_on_each_executed_dialect(engine):
    engine.set_zone("Pacific/Auckland")
    passes_and_catches(engine)


@pytest.mark.parametrize("name", marks.BOTH)
def test_on_mysql_and_zetasql(request, name):
    engine = request.getfixturevalue(name)
    engine.set_zone("+13:00" if name == "mysql" else "Pacific/Auckland")
    passes_and_catches(engine)


@pytest.mark.slow
def test_databricks_gets_the_self_test_that_runs_on_spark():
    assert names_and_literals(printed("databricks"), "spark") == names_and_literals(printed("spark"), "spark")


@pytest.mark.slow
@pytest.mark.parametrize("output", [*OUTPUTS, "points", "points_amount"])
def test_every_output_is_compared(other_duck, output):
    sql = printed("duckdb").replace(f'AS "fair_{output}"', f'AS "lost", NULL AS "fair_{output}"')
    assert {row["wrong_output"] for row in other_duck.query(sql)} == {output}


@pytest.mark.slow
@pytest.mark.parametrize("dialect", DIALECTS)
def test_each_is_one_query_and_starts_no_template(dialect):
    if not DIALECTS[dialect].executed:
        assert [type(statement) for statement in sqlglot.parse(printed(dialect), dialect)] == [sqlglot.exp.Select]
    assert printed(dialect).startswith(f"-- fairsql's self-test for {dialect}.")
    assert not re.search(DIALECTS[dialect].template_start, printed(dialect))


def test_an_unknown_dialect_prints_no_query():
    assert run("self-test --dialect oracle") == (2, "")
