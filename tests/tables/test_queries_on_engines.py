"""A query, and on Spark a DataFrame, in the place of a table."""

import pyarrow as pa
import pytest

import fairsql
from fairsql import Query
from fairsql._sql import syntax as s
from fairsql._tables.source import open_source
from tests.support import engine_tables as tables
from tests.support.expect import may_warn, refused

pytestmark = [pytest.mark.engines, may_warn("Ties in the score")]


def test_a_query_is_read_as_a_table_and_never_overwritten(remote, people_model):
    remote.load("people", tables.people())
    con, rows = remote.con, Query("SELECT * FROM people WHERE 'a%{b}' LIKE 'a%' -- everybody")
    assert fairsql.fit(con, rows).id == people_model.id
    assert people_model.write_scores(con, rows, "scores").rows == len(tables.people())
    people_model.create_view(con, rows, "decisions")
    with refused("is read by the source"):
        people_model.write_scores(con, Query("SELECT * FROM decisions"), "people", if_exists="replace", prefix="my_")
    with refused("more than one column named 'a'"):
        fairsql.fit(con, Query("SELECT 1 AS a, 2 AS a"))


def test_an_integer_key_splits_ties_alike_as_padded_text_and_as_a_decimal(con, remote):
    ids = range(120)
    rows = pa.table({
        "id": ids,
        "sex": ["FM"[i % 2] for i in ids],
        "job": ["abc"[i % 3] for i in ids],
        "outcome": ["good" if i % 3 + i % 5 > 3 else "bad" for i in ids],
    })  # fmt: skip
    model = fairsql.fit(con, rows, tie_break="id", rate=0.5)
    wanted = [row[0] for row in model.predict(con, rows).filter("fair_decision").order("id").fetchall()]
    remote.load("keyed", rows)
    for key in ("lpad(CAST(id AS VARCHAR(6)), 6, '0')", "CAST(id AS DECIMAL(9, 2))"):
        batch = Query(f"SELECT {key} AS id, id AS n, sex, job FROM keyed")
        model.write_scores(remote.con, batch, "scores", if_exists="replace")
        with open_source(remote.con, Query("SELECT n FROM scores WHERE fair_decision")) as selected:
            assert sorted(selected.fetch(s.extend(selected.relation, {}))["n"].to_pylist()) == wanted


def test_a_view_over_a_query_of_a_temporary_table_is_refused(postgres, people_model):
    postgres.load("people", tables.people())
    postgres.con.execute("CREATE TEMPORARY TABLE passing AS SELECT * FROM people")
    with refused("temporary"):
        people_model.create_view(postgres.con, Query("SELECT * FROM passing"), "decisions")


def test_a_column_without_values_is_missing_on_postgres(postgres, people_model):
    postgres.load("people", tables.people())
    blank = (people_model.target, *people_model.features)
    kept = ", ".join(f'"{name}"' for name in people_model.sensitive)
    nulls = ", ".join(f'NULL::INT AS "{name}"' for name in blank)
    found = people_model.audit(postgres.con, Query(f"SELECT {kept}, {nulls} FROM people"))
    assert (found.accuracy, found.unscored) == (None, 0)


def test_a_spark_dataframe(spark, people_model):
    spark.load("people", tables.people())
    frame = spark.con.table("people").cache()
    assert fairsql.fit(spark.con, frame).id == people_model.id
    assert people_model.predict(spark.con, frame).filter("fair_status = 'ok'").count() > 0
    assert [table.name for table in spark.con.catalog.listTables()] == ["people"]
    assert frame.storageLevel.useMemory
    with refused("is read by the source"):
        people_model.write_scores(spark.con, frame, "people", if_exists="replace")
    with refused("temporary|cannot read"):
        people_model.create_view(spark.con, frame, "decisions")
