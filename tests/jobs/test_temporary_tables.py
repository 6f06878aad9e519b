"""Searches bin once and costly sources are read once, with the same results as without any table."""

import duckdb
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fairsql
from fairsql._engines.reader import Reader
from tests.jobs.test_invariants import any_warning, messy, seeds
from tests.support.fitting import people, put

pytestmark = any_warning


def held_out(con, table, **options):
    audit = fairsql.cross_validate(con, table, **options)
    return str(audit), audit.groups, audit.auc, audit.bands


SEARCHES = {
    "afflr": lambda con, table: fairsql.fit(con, table, method="afflr", weight="w", tie_break="id"),
    "blind": lambda con, table: fairsql.fit(con, table, blind=True, min_impact_ratio=0.9, exclude="city"),
    "cross_validate": lambda con, table: held_out(con, table, folds=3),
    "blind folds": lambda con, table: held_out(con, table, folds=2, blind=True, fold_by="id"),
    "alternatives": lambda con, table: str(fairsql.alternatives(con, table, folds=2, features=["x0", "x1", "amount"])),
}


@pytest.fixture
def statements(monkeypatch):
    run, seen = Reader.run, []
    monkeypatch.setattr(Reader, "run", lambda reader, sql, action: seen.append(sql) or run(reader, sql, action))
    return seen


def temporary_tables(con):
    return con.sql("SELECT table_name FROM duckdb_tables() WHERE temporary").fetchall()


def without_tables(con, job):
    con.begin()
    found = job()
    con.commit()
    return found


@pytest.mark.slow_except("afflr")
@pytest.mark.parametrize("search", SEARCHES)
def test_a_search_gives_the_same_result_without_a_table(con, statements, search):
    put(con, messy(600, 1))
    found = SEARCHES[search](con, "t")
    assert any(sql.startswith("CREATE TEMP") for sql in statements)
    assert temporary_tables(con) == []
    statements.clear()
    assert without_tables(con, lambda: SEARCHES[search](con, "t")) == found
    assert not any(sql.startswith("CREATE") for sql in statements)


@pytest.mark.slow
@settings(max_examples=15)
@given(
    seeds,
    st.sampled_from([40, 1500]),
    st.fixed_dictionaries(
        {},
        optional={
            "special": st.just({"x1": [-2], "amount": [1.0]}),
            "bins": st.sampled_from([{"x1": [0, 2]}, {"x0": [["v0", "v1"], ["v2"]]}]),
            "min_bin_share": st.just(0.1),
            "weight": st.just("w"),
            "tie_break": st.just("id"),
        },
    ),
)
def test_bins_that_cover_every_folds_decide_as_each_folds_own(seed, rows, options):
    with duckdb.connect() as con:
        put(con, messy(rows, seed, "FMX"))
        # Values that only one fold has, in odd spellings too.
        con.execute("UPDATE t SET x2 = NULL, x1 = NULL WHERE id = 3; UPDATE t SET x0 = 'once', x1 = 9 WHERE id = 5")
        con.execute("UPDATE t SET x0 = upper(x0) || ' ' WHERE id % 7 = 0")

        def job():
            features = ["amount", "city", "x0", "x1", "x2"]
            return held_out(con, "t", folds=3, seed=seed % 100, features=features, **options)

        assert job() == without_tables(con, job)


@pytest.mark.slow
@pytest.mark.parametrize("stop", [KeyboardInterrupt, MemoryError])
def test_no_table_outlives_a_search_stopped_at_any_statement(con, monkeypatch, stop):
    put(con, people(200, features=2))
    con.execute("CREATE VIEW joined AS SELECT t.* FROM t JOIN (VALUES ('F'), ('M')) known(sex) USING (sex)")
    run, most, left = Reader.run, 0, [0]

    def stopping(reader, sql, action):
        nonlocal most
        found = run(reader, sql, action)
        left[0] -= not sql.startswith("DROP")
        if left[0] == 0:
            most, left[0] = max(most, len(temporary_tables(con))), -1
            raise stop
        return found

    monkeypatch.setattr(Reader, "run", stopping)
    for left[0] in range(1, 50):
        try:
            fairsql.cross_validate(con, "joined", folds=2)
            break
        except stop:
            assert temporary_tables(con) == []
    assert most == 3  # the view's copy, the folds, and the bins


@pytest.mark.slow
def test_a_costly_view_and_a_csv_file_are_read_once(con, statements, tmp_path):
    put(con, people(300))
    con.execute("CREATE VIEW plain AS SELECT * FROM t")
    con.execute("CREATE VIEW joined AS SELECT t.* FROM t JOIN (VALUES ('F'), ('M')) known(sex) USING (sex)")
    con.table("t").write_csv(str(tmp_path / "t.csv"))
    expected = fairsql.fit(con, "plain").id
    assert not any(sql.startswith("CREATE") for sql in statements)
    for table, mention in (("joined", '"joined"'), (tmp_path / "t.csv", "t.csv")):
        statements.clear()
        assert fairsql.fit(con, table).id == expected
        (copied,) = [i for i, sql in enumerate(statements) if sql.startswith("CREATE")]
        assert mention in statements[copied]
        assert not any(mention in sql for sql in statements[copied + 1 :])


def test_a_copy_that_fails_on_a_column_left_out_does_not_fail_the_fit(con):
    put(con, people(300))
    con.execute(
        "CREATE VIEW broken AS SELECT *, x0::INT AS bad FROM t JOIN (VALUES ('F'), ('M')) known(sex) USING (sex)"
    )
    assert fairsql.fit(con, "broken", target="y", exclude="bad").id == fairsql.fit(con, "t").id


@pytest.mark.slow
def test_a_table_larger_than_the_memory_limit_spills(tmp_path, monkeypatch):
    rng = np.random.default_rng(0)
    with duckdb.connect(config={"temp_directory": str(tmp_path / "spill")}) as con:
        put(con, people(1000, features=2) | {"note": [f"{n:0400}" for n in rng.integers(9, size=1000)]})
        con.execute("CREATE VIEW large AS SELECT t.* FROM t CROSS JOIN range(500)")  # 200 MB of notes
        con.execute("SET memory_limit = '100MB'")
        fetch, spilled = Reader.fetch, []

        def watched(reader, query):
            spilled.append(con.sql("SELECT coalesce(sum(size), 0) FROM duckdb_temporary_files()").fetchall()[0][0])
            return fetch(reader, query)

        monkeypatch.setattr(Reader, "fetch", watched)
        model = fairsql.fit(con, "large", method="afflr")
        assert max(spilled) > 0
        assert without_tables(con, lambda: fairsql.fit(con, "large", method="afflr")) == model
