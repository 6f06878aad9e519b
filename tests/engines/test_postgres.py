"""What is particular to PostgreSQL: types, roles, transactions, lost connections, grants and indexes."""

import signal
import threading
import time
import uuid

import pytest

import fairsql
from fairsql import FairSQLError
from tests.engines.servers import pgbouncer
from tests.engines.warehouses import after_statement, decisions
from tests.support import engine_tables as tables
from tests.support.expect import may_warn
from tests.support.fitting import after_each_statement

pytestmark = pytest.mark.engines

SETTINGS = "SELECT name, setting FROM pg_settings ORDER BY name"
# Reading this view takes a minute.
SLOW = "CREATE VIEW slow AS SELECT * FROM people WHERE pg_sleep(0.15) IS NOT NULL OR id < 0"


@pytest.fixture
def db(postgres):
    postgres.load("people", tables.people())
    return postgres


@pytest.fixture
def connect(postgres_url):
    """Opens further connections, by default not in autocommit mode."""
    import psycopg

    opened = []
    yield lambda **options: opened.append(psycopg.connect(postgres_url, **options)) or opened[-1]
    for con in opened:
        con.close()


@pytest.fixture
def reader(db):
    """A role with no rights. Roles belong to the whole server, so each test has its own."""
    role = f"reader_{uuid.uuid4().hex}"
    db.execute(f"CREATE ROLE {role} LOGIN")
    return role


def status(con):
    return con.info.transaction_status.name


@may_warn("Ties in the score")
def test_its_own_types_are_read_as_plain_ones(db, people_model):
    db.execute("""
        CREATE TYPE degree AS ENUM ('none', 'bachelor', 'master');
        CREATE DOMAIN whole AS smallint; CREATE DOMAIN years AS whole;
        CREATE TABLE typed AS SELECT id, sex::char(6) COLLATE "POSIX" AS sex, degree::degree, years::years,
          ARRAY[id] AS list, '{}'::json AS document, outcome::varchar(20) FROM people""")
    model = fairsql.fit(db.con, "typed")
    assert model.id == people_model.id
    assert "bigint[]" in str(model)
    assert decisions(db, model, "typed") == decisions(db, people_model, "people")


@may_warn("Ties in the score", "holds dates")
def test_collations_and_infinite_dates_change_nothing(db, duck):
    duck.load("people", tables.people())
    day = "CASE WHEN id % 7 = 0 THEN DATE 'infinity' ELSE DATE '2020-01-01' + years::int END AS day"
    duck.execute(f"CREATE TABLE t AS SELECT sex, degree, degree || years AS more, {day}, outcome FROM people")
    db.execute(f"""CREATE TABLE t AS
        SELECT sex, degree COLLATE "C", (degree || years) COLLATE "POSIX" AS more, {day}, outcome FROM people""")
    assert fairsql.fit(db.con, "t").id == fairsql.fit(duck.con, "t").id


@may_warn("Ties in the score")
def test_a_role_with_only_select_fits_in_a_read_only_transaction(db, connect, reader, people_model):
    db.execute(f"REVOKE TEMPORARY ON DATABASE {db.con.info.dbname} FROM PUBLIC; GRANT SELECT ON people TO {reader}")
    con = connect(user=reader)
    con.read_only = True
    assert fairsql.fit(con, "people") == people_model
    assert fairsql.cross_validate(con, "people", folds=2).unscored == 0
    assert people_model.check(con, "people").ok
    with people_model.predict(con, "people") as cursor:
        assert len(cursor.fetchall()) == 400
    with pytest.raises(FairSQLError, match="read-only"):
        people_model.write_scores(con, "people", "scores")
    assert status(con) == "IDLE"


@may_warn("Ties in the score")
def test_an_open_transaction_is_left_as_it_was_found(db, connect, people_model):
    from psycopg import ClientCursor
    from psycopg.rows import dict_row

    con = connect(row_factory=dict_row, cursor_factory=ClientCursor, client_encoding="SQL_ASCII")
    con.execute("CREATE TABLE mine AS SELECT * FROM people; SET LOCAL work_mem = '5MB'; SET extra_float_digits = -9")
    before = con.execute(SETTINGS).fetchall()
    assert fairsql.fit(con, "mine") == people_model
    people_model.write_scores(con, "mine", "scores")
    with people_model.predict(con, "mine") as cursor:
        assert "fair_decision" in cursor.fetchone()
    with pytest.raises(FairSQLError, match="does not exist"):
        people_model.create_view(con, "mine", "nowhere.decided")
    assert (status(con), con.execute(SETTINGS).fetchall()) == ("INTRANS", before)
    con.rollback()
    assert db.query("SELECT to_regclass('mine') AS a, to_regclass('scores') AS b") == [{"a": None, "b": None}]


def test_outside_a_transaction_outputs_are_committed(db, connect, people_model):
    con = connect()
    people_model.write_scores(con, "people", "scores")
    people_model.create_view(con, "people", "decided")
    assert (status(con), con.autocommit) == ("IDLE", False)
    assert len(db.query("SELECT 1 FROM scores JOIN decided USING (id, fair_decision)")) == 400


def test_an_aborted_or_closed_connection_is_explained(db, connect):
    con = connect()
    with pytest.raises(Exception, match="division"):
        con.execute("SELECT 1 / 0")
    with pytest.raises(FairSQLError, match="rollback"):
        fairsql.fit(con, "people")
    con.close()
    with pytest.raises(FairSQLError, match="Connect again"):
        fairsql.fit(con, "people")


def test_a_statement_timeout_leaves_the_connection_and_the_old_output(db, connect, people_model):
    db.execute(SLOW)
    db.execute("CREATE TABLE scores AS SELECT 7 AS id")
    con = connect(options="-c statement_timeout=1s")
    with pytest.raises(FairSQLError, match="statement_timeout"):
        fairsql.fit(con, "slow")
    with pytest.raises(FairSQLError, match="statement_timeout"):
        people_model.write_scores(con, "slow", "scores", if_exists="replace")
    assert status(con) == "IDLE"
    assert con.execute("SELECT * FROM scores").fetchall() == [(7,)]


def test_a_connection_dropped_in_mid_fit(db, connect):
    con = connect()
    drop = f"SELECT pg_terminate_backend({con.info.backend_pid}, 5000)"
    with after_statement("GROUPING", lambda: db.execute(drop)), pytest.raises(FairSQLError, match="Connect again"):
        fairsql.fit(con, "people")


@may_warn("Ties in the score")
@pytest.mark.parametrize(("moment", "reasons"), [("GROUP BY", 0), ("TRUNCATE", 0), ("INSERT", 0), ("DROP.*scores", 1)])
def test_a_connection_dropped_in_mid_write(db, connect, people_model, moment, reasons):
    people_model.recalibrate(db.con, "people", rate=0.9).write_scores(db.con, "people", "scores")
    old = db.query("SELECT * FROM scores ORDER BY id")
    con = connect()
    drop = f"SELECT pg_terminate_backend({con.info.backend_pid}, 5000)"
    with after_statement(moment, lambda: db.execute(drop)), pytest.raises(FairSQLError, match="Connect again"):
        people_model.write_scores(con, "people", "scores", if_exists="replace", reasons=reasons)
    assert db.query("SELECT * FROM scores ORDER BY id") == old


@may_warn("Ties in the score")
def test_ctrl_c_cancels_the_query(db, connect):
    db.execute(SLOW)
    con = connect()
    state = f"SELECT state, wait_event FROM pg_stat_activity WHERE pid = {con.info.backend_pid}"

    def interrupt_once_running():
        while db.query(state)[0]["wait_event"] != "PgSleep":
            time.sleep(0.02)
        signal.raise_signal(signal.SIGINT)

    threading.Thread(target=interrupt_once_running, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        fairsql.fit(con, "slow")
    assert db.query(state)[0]["state"] == "idle"
    assert fairsql.fit(con, "people").method == "affnb"


@pytest.fixture(params=["view", "table"])
def publish(request, db):
    """Creates or replaces `output`."""
    if request.param == "view":
        return lambda model, **output: model.create_view(db.con, "people", "output", replace=True, **output)
    return lambda model, **output: model.write_scores(db.con, "people", "output", if_exists="replace", **output)


@may_warn("Ties in the score")
def test_grants_and_dependent_views_survive_or_the_replace_is_refused(db, connect, reader, publish, people_model):
    def selected(relation):
        return connect(user=reader, autocommit=True).execute(f"SELECT count(*) FROM {relation}").fetchone()[0]

    publish(people_model)
    db.execute("CREATE VIEW chosen AS SELECT id FROM output WHERE fair_decision")
    db.execute(f"GRANT SELECT ON output, chosen TO {reader}")
    before = selected("chosen")
    publish(people_model.recalibrate(db.con, "people", rate=0.9))
    after = selected("chosen")
    assert before < after == selected("output WHERE fair_decision")

    with pytest.raises(FairSQLError, match="view chosen"):
        publish(people_model, keep=["id"])
    assert selected("chosen") == after
    db.execute("DROP VIEW chosen")
    publish(people_model, keep=["id"])
    assert selected("output WHERE fair_decision") == before


def test_a_replace_never_widens_access(db, reader, publish, people_model):
    publish(people_model)
    db.execute(f"ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO {reader}")
    with pytest.raises(FairSQLError, match="default privileges"):
        publish(people_model, keep=["id"])


def test_view_options_and_table_indexes_are_kept(db, people_model):
    people_model.create_view(db.con, "people", "decided")
    people_model.write_scores(db.con, "people", "scores")
    db.execute("ALTER VIEW decided SET (security_barrier = true); CREATE INDEX by_id ON scores (id)")
    for keep in (None, ["id"]):
        people_model.create_view(db.con, "people", "decided", keep=keep, replace=True)
        options = db.query("SELECT reloptions FROM pg_class WHERE relname = 'decided'")
        assert options == [{"reloptions": ["security_barrier=true"]}]
    people_model.write_scores(db.con, "people", "scores", if_exists="replace")
    with pytest.raises(FairSQLError, match="index by_id"):
        people_model.write_scores(db.con, "people", "scores", if_exists="replace", keep=["id"])


def test_a_partition_and_its_parent_count_as_one_source(db, people_model):
    db.execute("""
        CREATE TABLE parent (LIKE people) PARTITION BY LIST (sex);
        CREATE TABLE part PARTITION OF parent DEFAULT; INSERT INTO parent SELECT * FROM people""")
    for source, output in (("parent", "part"), ("part", "parent")):
        with pytest.raises(FairSQLError, match="read by the source"):
            people_model.write_scores(db.con, source, output, if_exists="replace")


def test_one_person_is_found_through_the_index(postgres, people_model):
    postgres.load("people", tables.people(20_000))
    postgres.execute("ALTER TABLE people ADD PRIMARY KEY (id)")
    people_model.create_view(postgres.con, "people", "decided", reasons=2)
    plan = str(postgres.query("EXPLAIN SELECT * FROM decided WHERE id = 77"))
    assert "Index Scan using people_pkey" in plan
    assert "Seq Scan" not in plan


@may_warn("Ties in the score")
@pytest.mark.parametrize("allowed", [True, False])
def test_a_search_keeps_tables_only_where_it_may_and_leaves_none(db, duck, connect, reader, allowed):
    duck.load("people", tables.people())
    db.execute(f"""CREATE VIEW joined AS SELECT p.* FROM people p JOIN people q USING (id);
        REVOKE TEMPORARY ON DATABASE {db.con.info.dbname} FROM PUBLIC; GRANT SELECT ON joined TO {reader}""")
    if allowed:
        db.execute(f"GRANT TEMPORARY ON DATABASE {db.con.info.dbname} TO {reader}")
    con = connect(user=reader)
    con.execute("SELECT 1")  # in the caller's transaction
    sent = []
    with after_each_statement(sent.append):
        model = fairsql.fit(con, "joined", method="afflr")
    assert model.id == fairsql.fit(duck.con, "people", method="afflr").id
    assert ('FROM "pg_temp".' in sent[-1]) == allowed
    assert status(con) == "INTRANS"
    assert con.execute("SELECT count(*) FROM pg_class WHERE relpersistence = 't'").fetchall() == [(0,)]


def test_everything_works_behind_a_transaction_pooler(db, postgres_url, people_model):
    import psycopg

    expected = [tuple(row.values()) for row in decisions(db, people_model, "people")]
    with pgbouncer(postgres_url) as url, psycopg.connect(url, autocommit=True) as con, psycopg.connect(url) as other:

        def session():
            return con.execute("SELECT pg_backend_pid()", prepare=False).fetchone()

        other.execute("SELECT 1")  # holds one session, so that the pool opens a second
        session()
        other.rollback()
        assert session() != session()

        with people_model.predict(con, "people", keep=["id"]) as cursor:
            assert sorted([*cursor.fetchmany(7), *cursor.fetchall()]) == expected
        with con.transaction(), people_model.predict(con, "people", keep=["id"]) as cursor:
            assert isinstance(cursor, psycopg.ServerCursor)
            assert sorted(cursor) == expected
        assert people_model.write_scores(con, "people", "scores").rows == 400
        people_model.create_view(con, "people", "decided")
        assert fairsql.Registry(con).add("hiring", people_model) == 1
        for _ in range(2):
            assert con.execute("SELECT name FROM pg_cursors WHERE name LIKE 'fairsql%'").fetchall() == []


def test_replace_by_sees_a_rivals_rows_whatever_the_default_isolation(db, connect, people_model):
    def write(con):
        people_model.write_scores(con, "people", "scores", if_exists="append", replace_by="sex")

    write(db.con)
    con = connect(options=r"-c default_transaction_isolation=repeatable\ read")
    rival = threading.Thread(target=write, args=[db.con])
    with after_statement("GROUP BY", lambda: (rival.start(), rival.join())):
        write(con)
    assert db.query("SELECT count(*) FROM scores") == [{"count": 400}]
