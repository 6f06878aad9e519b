"""Scoring SQL against the rules of warehouses and clients that cannot be run here."""

import re

import pytest
import sqlglot
from sqlglot import exp

import fairsql
from fairsql._front.cli.flags import in_flags
from fairsql._sql.dialects import DIALECTS
from tests.support import dialect_tables as tables
from tests.support.executed import model_of


@pytest.fixture(scope="module")
def model():
    return model_of(tables.adult().slice(0, 4000), features=["age", "education", "hours_per_week", "occupation"])


def names(sql, dialect):
    return {part.name for part in sqlglot.parse_one(sql, dialect).find_all(exp.Identifier)}


def test_snowflake_names_are_exact_unless_folded(model):
    exact, folded = (
        model.sql("hr.applicants", dialect="snowflake", keep=["order", "a-b"], fold_names=fold)
        for fold in (False, True)
    )
    assert names(exact, "snowflake") >= {"hr", "applicants", "age", "order", "a-b", "fair_decision"}
    assert exact == model.sql("hr.applicants", dialect="snowflake", keep=["order", "a-b"])
    assert names(folded, "snowflake") == {name if name == "a-b" else name.upper() for name in names(exact, "snowflake")}
    assert ("fold_names=True" in exact, "fold_names=True" in folded) == (True, False)
    assert "'Female'" in folded


@pytest.mark.engines
def test_folded_names_find_a_table_created_without_quotes(postgres):
    table = tables.adult().slice(0, 4000).select(["id", "age", "education", "sex", "income"])
    postgres.load("people", table)
    renamed = table.rename_columns(["Id", "AGE", "Education", "Sex", "Income"])
    model = model_of(renamed, target="Income", sensitive="Sex", exclude="Id", tie_break="Id")
    rows = postgres.query(model.sql("People", dialect="postgres", keep="Id", fold_names=True) + " ORDER BY id")
    assert [row["fair_margin"] for row in rows] == [model.decide(row)["fair_margin"] for row in renamed.to_pylist()]


def test_folding_never_makes_one_column_of_two(model):
    with pytest.raises(fairsql.FairSQLError, match="one column of 'Age'"):
        model.sql("people", dialect="snowflake", keep="Age", fold_names=True)


@pytest.mark.parametrize(
    ("dialect", "template"),
    [("databricks", r"\$"), ("spark", r"\$"), ("snowflake", r"&|<%|\$"), *((d, r"\{[{%#]|\$\{") for d in DIALECTS)],
)
def test_no_value_starts_a_template(dialect, template):
    assert not re.search(template, DIALECTS[dialect].text("$5k R&D <% a %> {{{ b }} {% c %} {# ${d}").sql(dialect))


def test_a_name_that_starts_a_template_is_pointed_out(model):
    assert "Turn templates off" in model.sql("people", dialect="snowflake", keep="R&D")
    assert "Turn templates off" not in model.sql("people", dialect="snowflake", keep="R and D")


def test_no_kept_name_is_read_as_the_whole_row(model, adult):
    with pytest.raises(Exception, match="source"):
        adult.sql(model.sql("adult", keep="source"))
    with pytest.raises(fairsql.FairSQLError, match="_fs_source"):
        model.sql("adult", keep="_fs_source")


@pytest.mark.parametrize("dialect", ["snowflake", "bigquery"])
def test_text_too_long_for_a_view_is_first_compacted_and_then_says_so(model, monkeypatch, dialect):
    def under(limit):
        monkeypatch.setattr(type(DIALECTS[dialect]), "max_view_bytes", limit)
        return model.sql("people", dialect=dialect)

    limit = len(model.sql("people", dialect=dialect)) - 1
    compact = under(limit)
    assert len(compact) < limit
    assert "Too long for a view" not in compact
    assert "Too long for a view" in under(len(compact))


@pytest.mark.parametrize(
    ("python", "shell"),
    [
        ("pass monotone={'arrears': 'down', 'a b': 'up'}.", "pass --monotone arrears=down --monotone 'a b=up'."),
        ("with special={'months': [-9, -8]}.", "with --special months=-9,-8."),
        ("with special={'months': [1e+16]}.", "with --special months=1e+16."),
    ],
)
def test_an_advised_mapping_is_given_as_flags(python, shell):
    import fairsql._front.cli.app  # noqa: F401, which declares the flags

    assert in_flags(python) == shell
