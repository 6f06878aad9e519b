"""What is particular to Trino: types, names, failed queries, a lost server and the command line."""

import signal
import sys
import threading
import time

import pytest

import fairsql
from fairsql import FairSQLError, Query
from fairsql._front.cli.databases import connected
from tests.engines import warehouses
from tests.engines.trino_server import trino_server as start_trino
from tests.engines.warehouses import after_statement, decisions
from tests.sql.test_self_tests import passes_and_catches
from tests.support import engine_tables as tables
from tests.support.expect import may_warn, refused

pytestmark = [pytest.mark.engines, may_warn("Ties in the score")]


@pytest.fixture
def db(trino):
    trino.load("people", tables.people())
    trino.execute("CREATE TABLE scores AS SELECT 7 AS id")
    return trino


def assert_untouched(db):
    assert db.query("SELECT * FROM scores") == [{"id": 7}]
    assert db.query("SHOW TABLES") == [{"Table": "people"}, {"Table": "scores"}]


def test_its_own_types_are_read_as_plain_ones_in_any_case(db, people_model):
    db.execute("""CREATE TABLE typed AS SELECT id, CAST(sex AS CHAR(6)) AS sex, CAST(degree AS VARCHAR(9)) AS degree,
        CAST(years AS TINYINT) AS years, ARRAY[1] AS list, outcome FROM people""")
    model = fairsql.fit(db.con, "TYPED", sensitive="Sex")
    assert model.id == people_model.id
    assert "array(integer)" in str(model)
    assert decisions(db, model, "typed") == decisions(db, people_model, "people")


def test_its_self_test_passes_and_catches_a_fault(trino):
    trino.set_zone("Pacific/Auckland")
    passes_and_catches(trino)


def test_a_failed_query_leaves_the_old_output(db, people_model):
    failing = Query("SELECT * FROM people WHERE IF(id < 399, true, fail('disk on fire'))")
    with refused("disk on fire"):
        people_model.write_scores(db.con, failing, "scores", if_exists="replace")
    assert_untouched(db)


def test_ctrl_c_between_the_two_renames_brings_the_old_output_back(db, people_model):
    def interrupt():
        raise KeyboardInterrupt

    with after_statement("RENAME TO", interrupt), pytest.raises(KeyboardInterrupt):
        people_model.write_scores(db.con, "people", "scores", if_exists="replace")
    assert_untouched(db)


def test_ctrl_c_stops_the_batch_on_the_server(db, trino_server, people_model):
    endless = Query(
        "SELECT p.* FROM people p, UNNEST(sequence(1, 9999)) a(i), UNNEST(sequence(1, 9999)) b(j), "
        "UNNEST(sequence(1, 9999)) c(k) WHERE i + j + k + id < 0"
    )
    running = "SELECT 1 FROM system.runtime.queries WHERE query LIKE 'CREATE TABLE%' AND state = 'RUNNING'"

    def wait_until(wanted):
        deadline = time.monotonic() + 60
        with trino_server.connect() as con:
            while (found := bool(warehouses.Trino(con).query(running))) != wanted and time.monotonic() < deadline:
                time.sleep(0.1)
        return found == wanted

    def interrupt_once_running():
        wait_until(True)
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    threading.Thread(target=interrupt_once_running, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        people_model.write_scores(db.con, endless, "scores", if_exists="replace")
    assert wait_until(False)
    assert_untouched(db)


def test_a_connection_without_a_schema_or_in_a_transaction(db, trino_server, people_model):
    from trino.transaction import IsolationLevel

    with trino_server.connect(None) as con:
        with refused("Write catalog.schema.name"):
            fairsql.fit(con, "people")
        assert fairsql.fit(con, f"{db.con.schema}.people").id == people_model.id
    with (
        trino_server.connect(db.con.schema, isolation_level=IsolationLevel.READ_UNCOMMITTED) as con,
        refused("only outside a transaction"),
    ):
        people_model.write_scores(con, "people", "scores", if_exists="replace")
    assert_untouched(db)


def test_use_changes_the_schema_that_is_read_and_written(db, trino_server, people_model):
    with trino_server.connect("default", catalog="iceberg") as con:
        warehouses.Trino(con).execute(f"USE memory.{db.con.schema}")
        people_model.write_scores(con, "people", "scores", if_exists="replace", keep=["id"])
    assert db.query("SELECT * FROM scores ORDER BY id") == decisions(db, people_model, "people")


def test_a_source_that_a_filter_empties_is_still_not_replaced(db, people_model):
    with refused("read by the source"):
        people_model.write_scores(db.con, Query("SELECT * FROM people WHERE false"), "people", if_exists="replace")
    named_alike = Query("WITH scores AS (SELECT * FROM people) SELECT * FROM scores")
    assert people_model.write_scores(db.con, named_alike, "scores", if_exists="replace").rows == 400


def test_a_server_stopped_in_mid_fit_gives_a_clear_error():
    with start_trino() as server, server.connect() as con:
        warehouses.Trino(con).load("people", tables.people())
        with after_statement("GROUP BY", server.process.kill), refused("Check that it is running"):
            fairsql.fit(con, "people")


def test_the_command_line_opens_a_url(db, trino_server, people_model):
    with connected(f"trino://tester@127.0.0.1:{trino_server.port}/memory/{db.con.schema}") as con:
        assert fairsql.fit(con, "people").id == people_model.id


@pytest.mark.parametrize(
    "url",
    [
        "trino://me:hunter2@127.0.0.1:{port}/memory/default",
        "trino+https://me:hunter2@127.0.0.1:{port}/memory/default",  # the server has no TLS
        "trino+https://me:hunter2/x@127.0.0.1:{port}/memory",
        "trino+https://me:hunter2#@127.0.0.1:{port}/memory",
        "trino://me@127.0.0.1:{port}/memory?password=hunter2",
        "trino:/me:hunter2@127.0.0.1:{port}",
    ],
)
def test_no_message_repeats_a_password(trino_server, url):
    with pytest.raises(FairSQLError, match="Trino") as caught, connected(url.format(port=trino_server.port)) as con:
        fairsql.fit(con, "memory.default.people")
    assert "hunter2" not in str(caught.value)


def test_a_missing_client_names_the_extra(trino_server, monkeypatch):
    monkeypatch.setitem(sys.modules, "trino", None)
    with refused(r"fairsql\[trino\]"), connected(f"trino://me@127.0.0.1:{trino_server.port}"):
        pass
