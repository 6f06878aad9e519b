"""The files of sql/self_test find nothing on a real engine, and find a fault that is put in."""

import re

import pytest
import sqlglot

from fairsql._sql.dialects import DIALECTS
from tests.sql import generated, marks, self_tests
from tests.sql.test_sql_folder import names_and_literals


def stored(dialect):
    return (generated.SELF_TESTS / f"{dialect}.sql").read_text(encoding="utf-8")


def passes_and_catches(engine):
    sql = stored(engine.name).rstrip(";\n")
    assert engine.query(sql) == []
    # As if a client had changed the model's text: the rows spell it otherwise, and keep their answers.
    wrong = engine.query(sql.replace("'50% :z'", "'50% '"))
    people = self_tests.checks()[0].rows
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
    assert names_and_literals(stored("databricks"), "spark") == names_and_literals(stored("spark"), "spark")


@pytest.mark.slow
@pytest.mark.parametrize(
    "output", self_tests.OutputOptions(reasons=2, probability=True, scale=(1, 1, 1), model_id=True).added
)
def test_every_output_is_compared(other_duck, output):
    sql = stored("duckdb").replace(f'AS "fair_{output}"', f'AS "lost", NULL AS "fair_{output}"')
    assert {row["wrong_output"] for row in other_duck.query(sql)} == {output}


@pytest.mark.slow
@pytest.mark.parametrize("dialect", DIALECTS)
def test_each_is_current_and_starts_no_template(dialect):
    assert names_and_literals(stored(dialect), dialect) == names_and_literals(generated.self_test(dialect), dialect), (
        "run `python -m tests.sql.generated`"
    )
    if not DIALECTS[dialect].executed:
        assert [type(statement) for statement in sqlglot.parse(stored(dialect), dialect)] == [sqlglot.exp.Select]
    assert not re.search(DIALECTS[dialect].template_start, stored(dialect))
