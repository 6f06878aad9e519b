"""What can be checked of the SQL without its engine."""

import duckdb
import pytest
import sqlglot
from sqlglot import exp

import fairsql
from fairsql._sql.dialects import DIALECTS
from fairsql._sql.dialects.layout import tightened
from tests.support import dialect_tables as tables
from tests.support.executed import adult_case, model_of
from tests.support.expect import may_warn
from tests.support.outputs import EVERY_OUTPUT

EXECUTED = [name for name, dialect in DIALECTS.items() if dialect.executed]
PARSED = [name for name in DIALECTS if name not in EXECUTED]


@pytest.fixture(scope="module")
def typed_model():
    features = [name for name in tables.TYPED_ROLES["features"] if name != "crowded"]
    options = {"sensitive": ["sex", "site"], "features": features, "tie_break": "id"}
    return model_of(tables.typed(), **tables.TYPED_ROLES | options)


def test_another_dialect_is_refused_with_both_tiers(adult_model):
    with pytest.raises(fairsql.FairSQLError) as refusal:
        adult_model.sql("adult", dialect="oracle")
    executed, parsed = str(refusal.value).split("Not run on the service")
    assert [name for name in DIALECTS if repr(name) in executed] == EXECUTED
    assert [name for name in DIALECTS if repr(name) in parsed] == PARSED


@pytest.mark.slow_except("duckdb", "clickhouse", "trino")
@pytest.mark.parametrize("dialect", EXECUTED + PARSED)
def test_only_sql_that_is_never_run_is_labelled_so(adult_model, dialect):
    first, second, *_ = adult_model.sql("adult", dialect=dialect).splitlines()
    assert first == f"-- fairsql model {adult_model.id} (affnb)"
    assert second.startswith("-- Rendered and parsed only") == (dialect in PARSED and dialect != "bigquery")
    assert ("ZetaSQL" in second) == (dialect == "bigquery")


@pytest.mark.slow_except("None-snowflake")
@pytest.mark.parametrize("dialect", PARSED)
@pytest.mark.parametrize("keep", [None, ["id"]])
def test_every_type_and_option_parses(typed_model, dialect, keep):
    (query,) = sqlglot.parse(typed_model.sql("lake.hr.people", dialect=dialect, keep=keep, **EVERY_OUTPUT), dialect)
    assert [part.name for part in next(t for t in query.find_all(exp.Table) if t.db).parts] == ["lake", "hr", "people"]
    assert {"fair_decision", "fair_reason_2"} <= {alias.alias for alias in query.find_all(exp.Alias)}


@pytest.mark.slow
def test_databricks_gets_the_query_that_runs_on_spark(typed_model):
    databricks, spark = (
        sqlglot.parse_one(typed_model.sql("people", dialect=name, reasons=1), "spark").sql("spark", comments=False)
        for name in ("databricks", "spark")
    )
    assert databricks == spark


@may_warn("look alike", "Too few rows for a cutoff")
@pytest.mark.slow_except("names and values-snowflake")
@pytest.mark.parametrize("dialect", [name for name in PARSED if name != "databricks"])
@pytest.mark.parametrize("case", ["names and values", "ten groups"])
def test_read_back_and_translated_to_duckdb_it_decides_alike(con, dialect, case):
    if case == "ten groups":
        model, table = adult_case(case)
    else:
        names = [name for name in tables.NAMES if not DIALECTS[dialect].name_problem(name)]
        table = tables.quoted(names)
        model = model_of(table, **tables.quoted_roles(names))
    con.from_arrow(table).create("people")
    # Some sqlglot versions leave Redshift's BTRIM and VARCHAR(MAX) untranslated.
    con.execute("CREATE MACRO btrim(text, blanks) AS trim(text, blanks)")
    sql = model.sql("people", dialect=dialect, keep=["id"], reasons=1)
    (translated,) = sqlglot.transpile(sql.replace("VARCHAR(MAX)", "VARCHAR"), read=dialect, write="duckdb")
    translated = translated.replace(" COLLATE ''", "")  # Snowflake's way to remove a collation
    assert (
        con.sql(translated).order("id").fetchall()
        == model.predict(con, "people", keep="id", reasons=1).order("id").fetchall()
    )


@pytest.mark.slow_except("'bigquery'-'a-b'-'a.b'")
@pytest.mark.parametrize(
    ("dialect", "fine", "refused"),
    [
        ("snowflake", "é" * 255, "x" * 256),
        ("redshift", "x" * 127, "é" * 64),
        ("redshift", "a b", "a\tb"),
        ("bigquery", "a-b", "a.b"),
        ("bigquery", "a b", "a`b"),
        ("databricks", "$x", "${x}"),
        ("clickhouse", "a/b", "a\\b"),
        ("mysql", "é" * 64, "x" * 65),
        ("mysql", " a", "a "),
        ("sqlite", "a\\b", "a\0b"),
    ],
    ids=lambda value: ascii(value[:10]),
)
def test_a_name_that_the_engine_cannot_hold_is_refused(adult_model, dialect, fine, refused):
    assert fine in adult_model.sql("adult", dialect=dialect, keep=[fine])
    with pytest.raises(fairsql.FairSQLError, match=f"{dialect} cannot hold the name"):
        adult_model.sql("adult", dialect=dialect, keep=[refused])


@pytest.mark.slow
def test_a_long_query_is_first_compacted_and_then_refused(adult_model, monkeypatch):
    def query():
        return adult_model.sql("adult", dialect="trino").partition("\n")[2]

    pretty = query()
    monkeypatch.setattr(type(DIALECTS["trino"]), "max_sql_bytes", len(pretty) - 1)
    compact = query()
    assert len(compact) < len(pretty)
    assert sqlglot.parse_one(compact, "trino") == sqlglot.parse_one(pretty, "trino")
    monkeypatch.setattr(type(DIALECTS["trino"]), "max_sql_bytes", len(compact) - 1)
    with pytest.raises(fairsql.FairSQLError, match="fewer features or groups"):
        adult_model.sql("adult", dialect="trino")


def test_redshift_gets_no_function_of_its_leader_node_alone(typed_model):
    sql = typed_model.sql("people", dialect="redshift")
    assert "SUBSTRING(" in sql
    assert "SUBSTR(" not in sql


def test_tightening_removes_only_line_breaks():
    texts = ", ".join(f"'THEN {n}), ('" for n in range(40))
    query = sqlglot.parse_one(f"SELECT CASE WHEN (1 > 2) THEN [{texts}] ELSE [{texts}] END", "duckdb")
    loose = query.sql("duckdb", pretty=True)
    tight = tightened(loose)
    assert tight.count("\n") < loose.count("\n") / 3
    assert duckdb.sql(tight).fetchall() == duckdb.sql(loose).fetchall()
