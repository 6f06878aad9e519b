"""Trino's Hive and Iceberg connectors, each on a file metastore."""

import uuid

import pytest

import fairsql
from fairsql import FairSQLError, GateError, Query
from tests.engines import warehouses
from tests.engines.warehouses import decisions
from tests.support import engine_tables as tables
from tests.support.expect import refused, warns

pytestmark = pytest.mark.engines


def new_schema(server, catalog):
    """A connection to a new schema with the table `people`. Its files go when the server does."""
    schema = f"test_{uuid.uuid4().hex}"
    with server.connect(schema, catalog) as con:
        warehouse = warehouses.Trino(con)
        warehouse.execute(f"CREATE SCHEMA {schema}")
        warehouse.load("people", tables.people())
        yield warehouse


@pytest.fixture
def trino_hive(trino_server):
    yield from new_schema(trino_server, "hive")


@pytest.fixture
def trino_iceberg(trino_server):
    yield from new_schema(trino_server, "iceberg")


def scratch_tables(db):
    return {row["Table"] for row in db.query("SHOW TABLES") if "_fairsql_" in row["Table"]}


def test_trino_never_replaces_the_table_under_a_materialized_view(trino_iceberg, people_model):
    db = trino_iceberg
    db.execute("CREATE MATERIALIZED VIEW snapshot AS SELECT * FROM people")
    db.execute("REFRESH MATERIALIZED VIEW snapshot")
    db.execute("CREATE VIEW recent AS SELECT * FROM snapshot")
    for source in ("snapshot", "recent"):
        with refused("read by the source"):
            people_model.write_scores(db.con, source, "people", if_exists="replace", keep=["id"])
    with refused("is a view"):
        people_model.write_scores(db.con, "people", "snapshot", if_exists="replace")
    assert db.query("SELECT count(outcome) AS n FROM people") == [{"n": 400}]

    db.execute("CREATE TABLE scores (id BIGINT)")
    people_model.write_scores(db.con, "recent", "scores", if_exists="replace", keep=["id"])
    assert db.query("SELECT * FROM scores ORDER BY id") == decisions(db, people_model, "people")
    assert not scratch_tables(db)


def test_trino_widens_the_types_that_iceberg_lacks(trino_iceberg, people_model):
    db = trino_iceberg
    narrow = Query("""SELECT id, CAST(sex AS CHAR(1)) AS sex, degree, CAST(years AS SMALLINT) AS years,
        CAST(years AS TINYINT) AS tiny, TIMESTAMP '2024-05-01 09:30:00' AS seen, TIME '09:30:00' AS clock,
        TIMESTAMP '2024-05-01 09:30:00.123 UTC' AS zoned FROM people""")
    for _ in range(2):
        people_model.write_scores(db.con, narrow, "scores", if_exists="append")
    total = sum(tables.people()["years"].to_pylist())
    assert db.query("SELECT sum(years) AS a, sum(tiny) AS b FROM scores") == [{"a": 2 * total, "b": 2 * total}]

    registry = fairsql.Registry(db.con)
    assert registry.add("hiring", people_model) == 1
    assert registry.get("hiring") == people_model


def test_trino_names_the_scratch_tables_that_hive_will_not_drop(trino_hive, people_model):
    db = trino_hive
    db.execute("CREATE TABLE scores AS SELECT 7 AS id")
    with pytest.raises(FairSQLError, match="Cannot rename") as denied:
        people_model.write_scores(db.con, "people", "scores", if_exists="replace", keep=["id"])
    left_by_replace = scratch_tables(db)
    assert len(left_by_replace) == 2
    assert all(name in str(denied.value) for name in left_by_replace)
    assert db.query("SELECT * FROM scores") == [{"id": 7}]

    with pytest.raises(GateError) as gated:
        people_model.write_scores(db.con, "people", "other", max_gap=0)
    (left_by_gate,) = scratch_tables(db) - left_by_replace
    assert left_by_gate in str(gated.value)


def test_trino_warns_of_a_scratch_table_after_an_append_to_hive(trino_hive, people_model):
    db = trino_hive
    db.execute("""CREATE TABLE scores (id BIGINT, fair_margin DOUBLE, fair_decision BOOLEAN,
        fair_prediction VARCHAR, fair_status VARCHAR)""")
    with warns("Scratch tables") as caught:
        people_model.write_scores(db.con, "people", "scores", if_exists="append", keep=["id"])
    (left,) = scratch_tables(db)
    assert any(left in str(warning.message) for warning in caught)
    assert db.query("SELECT * FROM scores ORDER BY id") == decisions(db, people_model, "people")
