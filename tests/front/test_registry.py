from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import duckdb
import pytest

from fairsql import FairSQLError, Registry
from tests.support.publishing import golden, names, rows


def test_versions_count_from_one_for_each_name(db, model):
    db.execute("SET TimeZone = 'Asia/Tokyo'")
    registry, other, name = Registry(db), golden("awkward_types"), "O'Brien \\ ${x}"
    before = datetime.now(UTC).replace(microsecond=0)
    assert [registry.add("loans", model), registry.add(name, other), registry.add("loans", other)] == [1, 1, 2]
    assert (registry.get("loans"), registry.get("loans", 1), registry.get(name)) == (other, model, other)
    listed = registry.list().to_pylist()
    assert [(row["name"], row["version"]) for row in listed] == [(name, 1), ("loans", 1), ("loans", 2)]
    assert before <= listed[1].pop("added_at") <= datetime.now(UTC)
    assert listed[1] == {
        "name": "loans",
        "version": 1,
        "id": model.id,
        "method": "affnb",
        "source": "training",
        "rows": 400,
    }


def test_the_stored_json_is_a_model_file(db, model, tmp_path):
    Registry(db).add("loans", model)
    (tmp_path / "copy.json").write_text(rows(db, "SELECT model FROM fairsql_models")[0][0])
    assert model.load("copy.json") == model


def test_reading_creates_nothing_and_works_read_only(db, model):
    empty = Registry(db).list()
    with pytest.raises(FairSQLError, match="no model 'loans'"):
        Registry(db).get("loans")
    assert (empty.num_rows, names(db)) == (0, ["people", "training"])
    Registry(db).add("loans", model)
    db.close()
    with duckdb.connect("shop.duckdb", read_only=True) as con:
        assert Registry(con).get("loans") == model
        assert Registry(con).list().schema == empty.schema
        with pytest.raises(FairSQLError, match="read-only"):
            Registry(con).add("loans", model)


def test_bad_input_is_explained_and_leaves_a_transaction_usable(db, model):
    registry = Registry(db)
    db.begin()
    registry.add("loans", model)
    for call, message in [
        (lambda: registry.get("loan"), "Did you mean 'loans'"),
        (lambda: registry.get("loans", 2), "latest is 1"),
        (lambda: registry.get("loans", "1"), "whole number"),
        (lambda: registry.add("", model), "name must"),
        (lambda: registry.add(model, "loans"), "a name and a Model"),
    ]:
        with pytest.raises(FairSQLError, match=message):
            call()
    assert registry.get("loans") == model
    db.rollback()
    assert registry.list().num_rows == 0


def test_an_edited_row_is_refused(db, model):
    Registry(db).add("loans", model)
    db.execute("UPDATE fairsql_models SET model = replace(model, 'clerk', 'clark')")
    with pytest.raises(FairSQLError, match="Version 1 of 'loans' in the registry is damaged"):
        Registry(db).get("loans")


@pytest.mark.slow
def test_threads_never_share_a_version(db, model):
    cursors = [db.cursor() for _ in range(4)]
    with ThreadPoolExecutor(4) as pool:
        added = pool.map(lambda cursor: [Registry(cursor).add("loans", model) for _ in range(4)], cursors)
    assert sorted(version for versions in added for version in versions) == list(range(1, 17))
    assert Registry(db).list()["version"].to_pylist() == list(range(1, 17))


def test_of_two_open_transactions_only_one_keeps_the_version(db, model):
    Registry(db).add("loans", model)
    first, second = db.cursor(), db.cursor()
    first.begin()
    second.begin()
    Registry(first).add("loans", golden("nb"))
    with pytest.raises((FairSQLError, duckdb.Error)):
        Registry(second).add("loans", golden("roc"))
        first.commit()
        second.commit()
    assert Registry(db).list()["method"].to_pylist() == ["affnb", "nb"]
