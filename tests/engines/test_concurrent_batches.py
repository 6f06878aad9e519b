"""Batches with `replace_by` that overlap in time on DuckDB never leave a day's rows twice."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from fairsql import Query
from tests.support import engine_tables as tables
from tests.support.expect import refused


@pytest.fixture
def write_day(duck, people_model):
    """Writes one day's rows to `scores`, which already holds day 0."""

    def write(con, day):
        batch = Query(f"SELECT *, {day} AS day FROM people")
        people_model.write_scores(con, batch, "scores", if_exists="append", replace_by="day")

    duck.load("people", tables.people())
    write(duck.con, 0)
    duck.execute("CREATE INDEX by_id ON scores (id)")
    return write


def rows_by_day(con):
    return dict(con.sql("SELECT day, count(*) FROM scores GROUP BY day").fetchall())


def test_threads_take_turns(con, write_day):
    days = [1, 1, 2, 1]
    start = threading.Barrier(len(days))

    def write(day):
        with con.cursor() as cursor:
            start.wait()
            write_day(cursor, day)

    with ThreadPoolExecutor(len(days)) as pool:
        list(pool.map(write, days))
    assert rows_by_day(con) == {0: 400, 1: 400, 2: 400}


def test_a_batch_fails_while_another_is_uncommitted(con, write_day):
    with con.cursor() as first:
        first.begin()
        write_day(first, 1)
        with refused("Another open transaction"):
            write_day(con, 1)
        first.commit()
    assert rows_by_day(con) == {0: 400, 1: 400}


def test_a_batch_fails_in_a_transaction_that_began_before_another_was_written(con, write_day):
    with con.cursor() as late:
        late.begin()
        late.execute("SELECT count(*) FROM scores").fetchall()
        write_day(con, 1)
        with refused("Another open transaction"):
            write_day(late, 1)
        late.rollback()
    assert rows_by_day(con) == {0: 400, 1: 400}
