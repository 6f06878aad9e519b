"""The caller's own bins, special codes and smallest bin."""

import numpy as np
import pytest

import fairsql
from tests.support.expect import may_warn, refused, warns
from tests.support.fitting import applicants, assert_selects_what_it_says, bins_of, points_of, put

pytestmark = may_warn("Ties in the score")


@pytest.fixture
def columns(con):
    return put(con, applicants())


def test_a_cut_starts_its_bin_in_counts_and_in_the_view(con, columns, tmp_path):
    on_a_value = float(np.sort(columns["income"])[1000])
    model = fairsql.fit(con, "t", bins={"age": [25, 40], "income": [on_a_value, 50]})
    counts = np.bincount(np.digitize(columns["age"], [25, 40])).tolist()
    assert bins_of(model, "age") == dict(zip(["under 25", "25 to under 40", "40 and over"], counts, strict=True))
    assert [*bins_of(model, "income").values()] == np.bincount(
        np.digitize(columns["income"], [on_a_value, 50])
    ).tolist()
    assert_selects_what_it_says(con, model)
    model.save(tmp_path / "model.json")
    assert fairsql.Model.load(tmp_path / "model.json") == model


@pytest.mark.slow_except("FLOAT")
@pytest.mark.parametrize("type_", ["FLOAT", "DOUBLE", "DECIMAL(3, 1)"])
def test_a_number_on_a_cut_reaches_it_in_any_type(con, columns, type_):
    con.execute(f"CREATE TABLE u AS SELECT ((id % 10) / 10)::{type_} AS z, * FROM t")
    assert bins_of(fairsql.fit(con, "u", bins={"z": [0.7]}), "z") == {"under 0.7": 2100, "0.7 and over": 900}


def test_categories_share_bins_and_the_rest_share_other(con, columns):
    model = fairsql.fit(con, "t", bins={"region": [["z0", "Z1"], "z2", ["never"]]})
    region = columns["region"]
    listed = {"z0, z1": np.isin(region, ["z0", "z1"]).sum(), "z2": (region == "z2").sum(), "never": 0}
    assert bins_of(model, "region") == listed | {"other": 3000 - sum(listed.values())}
    assert_selects_what_it_says(con, model)


def test_a_listed_category_keeps_its_bin_however_rare(con, columns):
    con.execute("CREATE TABLE u AS SELECT if(id = 0, 'rare', 'c' || id % 400) AS z, * FROM t")
    assert bins_of(fairsql.fit(con, "u", bins={"z": [["rare"]]}), "z") == {"rare": 1, "other": 2999}


@pytest.mark.slow
def test_bins_make_the_groups_of_a_numeric_sensitive_column(con, columns):
    model = fairsql.fit(con, "t", sensitive="age", bins={"age": [40]}, rate=0.3)
    assert model.groups["age"].to_pylist() == ["under 40", "40 and over"]
    assert "age" not in model.features
    found = model.predict(con, "t").aggregate("avg(fair_decision::INT)", "age >= 40").fetchall()
    assert [rate for (rate,) in found] == pytest.approx([0.3, 0.3], abs=0.005)
    assert model.audit(con, "t").groups["age"].to_pylist() == ["under 40", "40 and over"]
    assert model.id != fairsql.fit(con, "t", sensitive="age", bins={"age": [39.5]}, rate=0.3).id
    with warns("'age' is sensitive, and is kept"):
        named = fairsql.fit(con, "t", sensitive="age", bins={"age": [40]}, features=["age", "income"])
    assert len(bins_of(named, "age")) > 2
    assert named.decide({"age": 40, "income": 50.0})["fair_status"] == "ok"


def test_special_codes_get_a_bin_each_and_leave_the_cuts_alone(con, columns):
    code = float(np.sort(columns["income"])[1500]) + 0.001
    con.execute(f"CREATE TABLE u AS SELECT * REPLACE (if(id < 300, {code}, if(id < 400, -9, income)) AS income) FROM t")
    model = fairsql.fit(con, "u", special=[-9, code])
    found = bins_of(model, "income")
    assert (found["special -9"], found[f"special {code:.15g}"], sum(found.values())) == (100, 300, 3000)
    assert points_of(model, "age", sex="A")["special -9"] == 0
    assert_selects_what_it_says(con, model, "u")


@pytest.mark.slow_except("0.05")
@pytest.mark.parametrize("share", [0.05, 0.2])
def test_no_learned_bin_is_smaller_than_asked(con, columns, share):
    model = fairsql.fit(con, "t", min_bin_share=share)
    for feature in model.features:
        assert min(bins_of(model, feature).values()) >= share * 3000
    assert "other" in bins_of(model, "region")
    assert_selects_what_it_says(con, model)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"bins": {"agee": [30]}}, "no column 'agee'.*Did you mean 'age'"),
        ({"bins": {"age": [40, 25]}}, "cuts of 'age'.*must rise"),
        ({"bins": {"age": []}}, "from 1 to"),
        ({"bins": {"age": ["old"]}}, "finite numbers for 'age'"),
        ({"bins": {"region": [["z0"], ["z1", "Z0 "]]}}, "'Z0' of 'region' twice"),
        ({"bins": {"region": [1.5]}}, "cannot cut 'region'"),
        ({"bins": {"age": [[20, 21]]}}, "categorical="),
        ({"bins": {"y": [1]}}, "'y', which is not a feature"),
        ({"bins": [25, 40]}, "mapping"),
        ({"special": {"region": [-9]}}, "is for numbers"),
        ({"special": [float("nan")]}, "finite numbers"),
        ({"min_bin_share": 5}, "from 0 to 0.5"),
        ({"monotone": {"region": "up"}}, "'region' holds categories"),
        ({"monotone": {"age": "rising"}}, "not one of 'up', 'down', 'auto'"),
        ({"monotone": "up"}, "mapping"),
        ({"monotone": {"age": "up"}, "exclude": "age"}, "not a feature"),
    ],
    ids=str,
)
def test_bad_input_is_explained(con, options, message):
    put(con, applicants(200))
    with refused(message):
        fairsql.fit(con, "t", **options)
