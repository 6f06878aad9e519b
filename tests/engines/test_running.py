"""Tables of figures, a model's views, and a server's scores in a local file."""

import csv
import tracemalloc
from datetime import UTC, date, datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import fairsql
from fairsql import FairSQLError, GateError
from fairsql._engines import downloads, swapping
from tests.engines.warehouses import decisions
from tests.support import engine_tables as tables
from tests.support.expect import may_warn, warns

pytestmark = [pytest.mark.engines, may_warn("Ties in the score")]


def dated_people():
    people = tables.people()
    ids = range(people.num_rows)
    extra = {
        "day": pa.array([date(2025, 1, 1 + i % 2) if i % 9 else None for i in ids]),
        "seen": pa.array([datetime(2025, 3, 30, 2, 30)] * len(ids), pa.timestamp("us")),
        "sent": pa.array([datetime(2025, 3, 30, 1, 30, tzinfo=UTC)] * len(ids), pa.timestamp("us", "UTC")),
        "office": pa.array(["O'Hare \\ ${x} 100%"] * len(ids)),
        "amount": pa.array([Decimal(10**20 + i) / 100 for i in ids], pa.decimal128(24, 2)),
    }
    return pa.table({name: people[name] for name in people.column_names} | extra)


@pytest.fixture(params=["postgres", "trino"])
def server(request):
    server = request.getfixturevalue(request.param)
    server.load("people", dated_people())
    return server


def test_figures_are_published_exactly(warehouse, people_model, monkeypatch):
    db = warehouse
    db.load("people", dated_people())
    db.set_zone("Europe/Paris")
    audit = people_model.audit(db.con, "people", by=["day", "seen", "sent", "office"])
    check = people_model.check(db.con, "people", by="day")
    audit.write(db.con, "fairness")
    with monkeypatch.context() as patch:
        patch.setattr(swapping, "_BYTES_PER_STATEMENT", check.table.nbytes * 2 // 3)
        check.write(db.con, "drift")
    for result, name in ((audit, "fairness"), (check, "drift")):
        stored = db.query(f"SELECT * FROM {name}")
        assert all(isinstance(row.pop("run_at"), datetime) for row in stored)
        assert len(stored) == result.table.num_rows
        assert all(row in stored for row in result.table.to_pylist())

    if db.name in ("spark", "trino"):
        with pytest.raises(FairSQLError, match="latest run_at"):
            check.write(db.con, "drift", if_exists="append", replace_by="day")
    else:
        check.write(db.con, "drift", if_exists="append", replace_by="day")
    check.write(db.con, "drift", if_exists="append")
    assert db.query("SELECT count(*) AS n FROM drift") == [{"n": 2 * check.table.num_rows}]
    with pytest.raises(FairSQLError, match="not a table of fairsql's figures"):
        check.write(db.con, "people", if_exists="replace")


def test_a_new_version_names_the_views_that_it_leaves_behind(warehouse, people_model):
    db = warehouse
    db.load("people", tables.people())
    other = people_model.recalibrate(db.con, "people", rate=0.8)
    registry = fairsql.Registry(db.con)
    registry.add("hiring", people_model)
    people_model.create_view(db.con, "people", "old", keep="id")
    other.create_view(db.con, "people", "new", keep="id")
    db.execute("CREATE VIEW mine AS SELECT id FROM people")
    with warns(r"older version of 'hiring': 'old' \(version 1\)\."):
        registry.add("hiring", other)
    listed = [tuple(row.values()) for row in registry.views("hiring").to_pylist()]
    assert listed == [("new", 2, other.id, True), ("old", 1, people_model.id, False)]


def test_a_servers_scores_go_to_a_local_file(server, people_model, tmp_path):
    server.set_zone("Europe/Paris")
    batch = people_model.write_scores(server.con, "people", tmp_path / "day.parquet", max_gap=0.5)
    written = pq.read_table(tmp_path / "day.parquet").sort_by("id")
    expected = decisions(server, people_model, "people")
    assert written.select(list(expected[0])).to_pylist() == expected
    assert written.select(dated_people().column_names).to_pylist() == dated_people().to_pylist()
    assert batch.groups == people_model.write_scores(server.con, "people", "scores", keep="id").groups

    with pytest.raises(GateError):
        people_model.write_scores(server.con, "people", tmp_path / "day.csv", keep="id", max_gap=0)
    with pytest.raises(FairSQLError, match="already exists"):
        people_model.write_scores(server.con, "people", tmp_path / "day.parquet")
    assert [path.name for path in tmp_path.iterdir()] == ["day.parquet"]
    odd = fairsql.Query("SELECT *, ARRAY[1, 2] AS tags, '=1+1' AS formula FROM people")
    people_model.write_scores(server.con, odd, tmp_path / "day.csv", keep=["tags", "formula"], max_gap=0.5)
    header, first, *others = csv.reader((tmp_path / "day.csv").read_text().splitlines())
    assert (header[:3], first[1], len(others)) == (["tags", "formula", "fair_margin"], "'=1+1", 399)
    assert first[0] in ("{1,2}", "[1, 2]")


def test_a_download_does_not_hold_its_rows(postgres, people_model, tmp_path, monkeypatch):
    def peak_bytes(copies):
        rows = fairsql.Query(f"SELECT people.* FROM people, generate_series(1, {copies})")
        tracemalloc.start()
        try:
            people_model.write_scores(postgres.con, rows, tmp_path / f"{copies}.parquet")
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    postgres.load("people", tables.people())
    monkeypatch.setattr(downloads, "_CELLS_PER_BATCH", 10_000)
    few = peak_bytes(10)
    assert peak_bytes(100) < 1.5 * few
