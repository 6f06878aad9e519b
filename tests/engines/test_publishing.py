"""Views, batches, the registry and bad names, with one test body for every engine."""

from concurrent.futures import ThreadPoolExecutor

import pytest

import fairsql
from fairsql import FairSQLError, GateError
from tests.engines.warehouses import after_statement, decisions
from tests.support import engine_tables as tables
from tests.support.expect import may_warn

pytestmark = pytest.mark.engines


@pytest.fixture
def db(warehouse):
    warehouse.load("people", tables.people())
    return warehouse


def contents(db, table):
    return db.query(f"SELECT * FROM {table} ORDER BY id")


def names(db):
    if db.name == "spark":
        return {row["tableName"] for row in db.query("SHOW TABLES")}
    if db.name == "trino":
        return {row["Table"] for row in db.query("SHOW TABLES")}
    listed = "SELECT table_name FROM information_schema.tables WHERE table_schema !~ 'pg_catalog|information_schema'"
    return {row["table_name"] for row in db.query(listed)}


@may_warn("Ties in the score")
def test_a_view_decides_like_predict_and_is_replaced_only_on_request(db, people_model):
    other = people_model.recalibrate(db.con, "people", rate=0.8)
    people_model.create_view(db.con, "people", "decided", keep=["id"])
    with pytest.raises(FairSQLError, match="replace=True"):
        other.create_view(db.con, "people", "decided", keep=["id"])
    assert contents(db, "decided") == decisions(db, people_model, "people")

    other.create_view(db.con, "people", "decided", keep=["id"], reasons=1, replace=True)
    assert contents(db, "decided") == decisions(db, other, "people", reasons=1)
    comment = {
        "duckdb": "SELECT comment FROM duckdb_views() WHERE view_name = 'decided'",
        "postgres": "SELECT obj_description('decided'::regclass)",
        "spark": "DESCRIBE EXTENDED decided",
        "trino": "SHOW CREATE VIEW decided",
    }
    assert other.id in str(db.query(comment[db.name]))
    assert people_model.id not in str(db.query(comment[db.name]))


def test_writing_replacing_and_appending(db, people_model):
    expected = decisions(db, people_model, "people")
    batch = people_model.write_scores(db.con, "people", "scores", keep=["id"])
    assert (batch.rows, contents(db, "scores")) == (400, expected)
    with pytest.raises(FairSQLError, match="if_exists"):
        people_model.write_scores(db.con, "people", "scores")
    with pytest.raises(FairSQLError, match="Cannot append"):
        people_model.write_scores(db.con, "people", "scores", if_exists="append")

    people_model.write_scores(db.con, "people", "scores", keep=["id"], if_exists="append")
    assert contents(db, "scores") == [row for row in expected for _ in range(2)]
    people_model.write_scores(db.con, "people", "scores", keep=["id"], if_exists="replace")
    assert contents(db, "scores") == expected
    people_model.write_scores(db.con, "people", "scores", if_exists="replace")
    assert list(contents(db, "scores")[0]) == [*tables.people().column_names, *list(expected[0])[1:]]
    assert names(db) == {"people", "scores"}


def test_a_failed_gate_or_ctrl_c_leaves_the_old_output(db, people_model):
    def interrupt():
        raise KeyboardInterrupt

    db.execute("CREATE TABLE scores AS SELECT 7 AS id")
    with pytest.raises(GateError):
        people_model.write_scores(db.con, "people", "scores", if_exists="replace", max_gap=0.0001)
    with after_statement("GROUP BY", interrupt), pytest.raises(KeyboardInterrupt):
        people_model.write_scores(db.con, "people", "scores", if_exists="replace")
    assert contents(db, "scores") == [{"id": 7}]
    assert names(db) == {"people", "scores"}


def test_an_output_never_overwrites_what_its_source_reads(db, people_model):
    db.execute("CREATE VIEW inner_view AS SELECT * FROM people")
    db.execute("CREATE VIEW outer_view AS SELECT * FROM inner_view")
    for source, if_exists in (("people", "replace"), ("outer_view", "append")):
        with pytest.raises(FairSQLError, match="read by the source"):
            people_model.write_scores(db.con, source, "people", if_exists=if_exists)
    with pytest.raises(FairSQLError, match="read by the source"):
        people_model.create_view(db.con, "outer_view", "inner_view", replace=True)
    assert contents(db, "outer_view") == tables.people().to_pylist()


def test_a_view_and_a_table_never_replace_each_other(db, people_model):
    db.execute("CREATE TABLE a_table AS SELECT 1 AS id")
    db.execute("CREATE VIEW a_view AS SELECT 1 AS id")
    with pytest.raises(FairSQLError, match="is a table"):
        people_model.create_view(db.con, "people", "a_table", replace=True)
    with pytest.raises(FairSQLError, match="is a view"):
        people_model.write_scores(db.con, "people", "a_view", if_exists="replace")


@pytest.mark.parametrize("remote", ["postgres", "spark"], indirect=True)  # Trino has nothing temporary
def test_a_temporary_source_can_be_scored_but_not_given_a_view(remote, people_model):
    db = remote
    db.load("people", tables.people())
    db.execute("CREATE TEMPORARY VIEW passing AS SELECT * FROM people")
    with pytest.raises(FairSQLError, match="temporary"):
        people_model.create_view(db.con, "passing", "decided")
    assert people_model.write_scores(db.con, "passing", "scores").rows == 400


def test_outputs_in_another_schema(db, people_model):
    db.execute("CREATE SCHEMA published")
    try:
        for _ in range(2):
            people_model.write_scores(db.con, "people", "published.scores", keep=["id"], if_exists="replace")
        people_model.create_view(db.con, "people", "published.decided", keep=["id"])
        assert contents(db, "published.scores") == contents(db, "published.decided") != []
    finally:
        db.execute("DROP SCHEMA published CASCADE")


@may_warn("look alike", "rows have no label", "a value that no labelled")
def test_awkward_names_and_values_survive_publishing(warehouse):
    warehouse.load("t", tables.awkward(300))
    model = fairsql.fit(warehouse.con, "t", **tables.ROLES, features=["end", 'x"y', "50% `off`"])
    model.create_view(warehouse.con, "t", "order")
    model.write_scores(warehouse.con, "t", "table")
    viewed, written = (contents(warehouse, warehouse.quote(name)) for name in ("order", "table"))
    assert repr(viewed) == repr(written)  # NaN equals nothing
    assert list(viewed[0])[:-4] == tables.as_named_on(warehouse, tables.awkward(300)).column_names
    assert {row["fair_status"] for row in viewed if row["select"]} == {"ok"}

    registry = fairsql.Registry(warehouse.con)
    registry.add("it's ${a} 100% \\ name", model)
    assert registry.get("it's ${a} 100% \\ name") == model


def test_writers_never_share_a_version(remote, people_model, request):
    if remote.name == "spark":
        connections = [remote.con.newSession() for _ in range(3)]
        for con in connections:
            con.catalog.setCurrentDatabase(remote.con.catalog.currentDatabase())
    elif remote.name == "trino":
        connections = [request.getfixturevalue("trino_server").connect(remote.con.schema) for _ in range(3)]
        for con in connections:
            request.addfinalizer(con.close)
    else:
        import psycopg

        connections = [psycopg.connect(request.getfixturevalue("postgres_url")) for _ in range(3)]
        for con in connections:
            request.addfinalizer(con.close)
    with ThreadPoolExecutor(3) as pool:
        versions = pool.map(lambda con: fairsql.Registry(con).add("hiring", people_model), connections)
    assert sorted(versions) == [1, 2, 3]
    assert fairsql.Registry(connections[0]).list()["version"].to_pylist() == [1, 2, 3]
    assert names(remote) == {"fairsql_models"}


def test_bad_names_are_explained(remote):
    remote.load("people", tables.people())
    for table, options, message in (
        ("peple", {}, "Did you mean 'people'"),
        ("nowhere.people", {}, "no table or view"),
        ("people.parquet", {}, "looks like a file"),
        ("people", {"sensitive": "sexx"}, "Did you mean 'sex'"),
        ({"postgres": "x" * 64, "spark": "${x}", "trino": "x\0"}[remote.name], {}, "cannot hold the name"),
    ):
        with pytest.raises(FairSQLError, match=message):
            fairsql.fit(remote.con, table, **options)


@may_warn("Ties in the score")
def test_a_rerun_replaces_its_own_days_and_the_comment_names_each_model(db, people_model):
    other = people_model.recalibrate(db.con, "people", rate=0.8)
    db.execute("CREATE VIEW dated AS SELECT *, nullif(id % 4, 0) AS day FROM people")
    db.execute("CREATE VIEW again AS SELECT * FROM dated WHERE (day IS NULL OR day = 1) AND id < 200")
    options = {"if_exists": "append", "keep": ["id", "day"], "model_id": True}
    people_model.write_scores(db.con, "dated", "scores", **options)
    if db.name in ("spark", "trino"):
        with pytest.raises(FairSQLError, match="replace_by= needs a transaction"):
            other.write_scores(db.con, "again", "scores", replace_by="day", **options)
        other.write_scores(db.con, "again", "scores", **options)
    else:
        expected = [(i, people_model.id if i % 4 > 1 else other.id) for i in range(400) if i % 4 > 1 or i < 200]
        with pytest.warns(fairsql.FairSQLWarning, match=f"200 were decided by another model, '{people_model.id}'"):
            assert other.write_scores(db.con, "again", "scores", replace_by="day", **options).replaced == 200
        assert [(row["id"], row["fair_model"]) for row in contents(db, "scores")] == expected
        assert other.write_scores(db.con, "again", "scores", replace_by="day", **options).replaced == 100
        assert [(row["id"], row["fair_model"]) for row in contents(db, "scores")] == expected
    comment = {
        "duckdb": "SELECT comment FROM duckdb_tables() WHERE table_name = 'scores'",
        "postgres": "SELECT obj_description('scores'::regclass)",
        "spark": "DESCRIBE EXTENDED scores",
        "trino": "SELECT comment FROM system.metadata.table_comments "
        "WHERE catalog_name = 'memory' AND schema_name = current_schema AND table_name = 'scores'",
    }
    both = f"fairsql model {people_model.id} (affnb); rows added by fairsql model {other.id} (affnb)'"
    assert both in str(db.query(comment[db.name]))
    people_model.write_scores(db.con, "dated", "scores", **options | {"if_exists": "replace"})
    assert f"'fairsql model {people_model.id} (affnb)'" in str(db.query(comment[db.name]))


@may_warn("Ties in the score")
def test_a_batch_looks_into_its_feed_and_a_diff_counts_changes(db, people_model):
    db.execute(
        "CREATE VIEW feed AS SELECT id, sex, outcome, CASE WHEN id < 9 THEN 'none.' ELSE degree END AS degree, "
        "CASE WHEN id >= 380 THEN 99 ELSE years END AS years FROM people"
    )
    with pytest.warns(fairsql.FairSQLWarning) as caught:
        people_model.write_scores(db.con, "feed", "scores", keep=["id"])
    lookalike, beyond = (str(warning.message) for warning in caught)
    assert lookalike.startswith("In 9 of the rows, 'degree'")
    assert beyond.startswith("20 of 400 rows are out_of_range")

    other = people_model.recalibrate(db.con, "people", rate=0.8)
    old, new = (sum(row["fair_decision"] for row in decisions(db, m, "people")) for m in (people_model, other))
    diff = other.diff(db.con, "people", people_model)
    assert (diff.gained, diff.lost) == (new - old, 0)
