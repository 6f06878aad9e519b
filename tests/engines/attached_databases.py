"""Publishing where DuckDB's current database is a DuckLake or a SQLite file.

Extensions are packaged only for some versions of DuckDB, so `test_attached_databases.py` runs these tests in a
process of their own, with such a version.
"""

from pathlib import Path

import duckdb
import pytest

import fairsql
from fairsql import Query
from tests.engines import warehouses
from tests.engines.warehouses import decisions
from tests.support import engine_tables as tables

pytestmark = pytest.mark.filterwarnings("ignore::fairsql.FairSQLWarning")


@pytest.fixture(params=["ducklake", "sqlite_scanner"])
def db(request, tmp_path):
    (extension,) = Path(duckdb.__file__).parents[1].glob(f"*/extensions/*/{request.param}.duckdb_extension")
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as con:
        con.execute(f"LOAD '{extension}'")  # which checks that DuckDB's makers signed it
        if request.param == "ducklake":
            con.execute(f"ATTACH 'ducklake:{tmp_path}/catalog' AS attached (DATA_PATH '{tmp_path}/data')")
        else:
            con.execute(f"ATTACH '{tmp_path}/file.sqlite' AS attached (TYPE sqlite)")
        con.execute("USE attached")
        warehouse = warehouses.DuckDB(con)
        warehouse.load("people", tables.people())
        yield warehouse


def test_a_search_fits(db, duck):
    duck.load("people", tables.people())
    assert fairsql.fit(db.con, "people", method="afflr").id == fairsql.fit(duck.con, "people", method="afflr").id


@pytest.mark.parametrize("in_transaction", [False, True])
def test_batches_are_written_replaced_and_appended(db, people_model, in_transaction):
    if in_transaction:
        db.con.begin()
    for reasons in (0, 1):
        people_model.write_scores(db.con, "people", "scores", keep=["id"], reasons=reasons, if_exists="replace")
    for day in ("mon", "tue", "mon"):
        batch = Query(f"SELECT *, '{day}' AS day FROM people")
        people_model.write_scores(db.con, batch, "daily", if_exists="append", replace_by="day")
    if in_transaction:
        db.con.commit()
    assert db.query("FROM scores ORDER BY id") == decisions(db, people_model, "people", reasons=1)
    assert db.query("SELECT count(*) AS n FROM daily") == [{"n": 800}]
    assert [row["name"] for row in db.query("SHOW TABLES")] == ["daily", "people", "scores"]


@pytest.mark.parametrize("db", ["ducklake"], indirect=True)
def test_a_view_is_created(db, people_model):
    people_model.create_view(db.con, "people", "decided", keep=["id"])
    assert db.query("FROM decided ORDER BY id") == decisions(db, people_model, "people")


def test_the_registry_keeps_models(db, people_model):
    registry = fairsql.Registry(db.con)
    assert [registry.add("hiring", people_model) for _ in range(2)] == [1, 2]
    assert registry.get("hiring") == people_model


def test_a_file_is_imported(db, tmp_path):
    (tmp_path / "prices.csv").write_text("item;price\nbread;1,5\nmilk;0,75\n")
    fairsql.import_file(db.con, tmp_path / "prices.csv", "prices")
    assert db.query("SELECT sum(price) AS total FROM prices") == [{"total": 2.25}]
