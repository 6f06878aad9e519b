"""Sensitive groups, small ones above all, and weights."""

import numpy as np
import pytest

import fairsql
from tests.support.expect import may_warn, never_warns, refused, warns
from tests.support.fitting import METHODS, assert_nearest_rate, assert_selects_what_it_says, people, put, scored


def with_third_group(columns, rows):
    return columns | {"sex": np.where(np.arange(len(columns["y"])) < rows, "X", columns["sex"])}


def test_values_are_never_joined_into_one_key(con, t):
    first = t["sex"] == "F"
    put(con, {"a": np.where(first, "a,b", "a"), "b": np.where(first, "c", "b,c")} | t)
    groups = fairsql.fit(con, "t", sensitive=["a", "b"]).groups
    assert groups.select(["a", "b"]).to_pylist() == [{"a": "a", "b": "b,c"}, {"a": "a,b", "b": "c"}]


def test_null_is_a_group_like_any_other(con, t):
    con.execute("UPDATE t SET sex = NULL WHERE rowid % 4 = 0")
    model = fairsql.fit(con, "t")
    assert model.groups["sex"].to_pylist() == ["F", "M", None]
    assert set(scored(con, model, column="status")) == {"ok"}
    assert_selects_what_it_says(con, model)


@pytest.mark.slow_except("DATE '2020-01-01' + x1::INT")
@pytest.mark.parametrize("group", ["x1 > 0", "x1", "x1 / 4", "DATE '2020-01-01' + x1::INT"])
def test_a_group_keeps_its_columns_type(con, t, group):
    con.execute(f"CREATE TABLE u AS SELECT * REPLACE ({group} AS sex) FROM t")
    assert_selects_what_it_says(con, fairsql.fit(con, "u"), "u")


@pytest.mark.slow
def test_an_empty_cell_a_tiny_cell_and_a_group_with_no_favorable_label(con, t):
    con.execute("CREATE TABLE u AS SELECT 'NESW'[rowid % 4 + 1] AS region, * FROM t")
    con.execute("DELETE FROM u WHERE sex = 'F' AND region IN ('N', 'E')")
    con.execute("INSERT INTO u SELECT 'E', * FROM t WHERE sex = 'F' LIMIT 3")
    con.execute("UPDATE u SET y = 'bad' WHERE sex = 'F' AND region = 'S'")
    for method in ("affnb", "afflr"):
        with warns("cutoff of their own: 'E / F'\\."):
            model = fairsql.fit(con, "u", sensitive=["region", "sex"], method=method)
        statuses = model.predict(con, "u").aggregate("fair_status, count(*)").fetchall()
        assert dict(statuses)["pooled_group"] == 3
        own = [group["selection_rate"] for group in model.groups.to_pylist() if not group["pooled"]]
        assert len(own) == 6 and np.ptp(own) < 0.02
    con.execute("CREATE VIEW absent AS SELECT 'N' AS region, * FROM t WHERE sex = 'F'")
    assert set(scored(con, model, "absent", "status")) == {"unknown_group"}


@pytest.mark.slow_except("200-9-None-True")
@pytest.mark.parametrize(
    ("rows", "members", "least", "pooled"),
    [
        (1000, 29, None, True),
        (1000, 30, None, False),
        (200, 9, None, True),
        (200, 10, None, False),
        (1000, 5, 5, False),
        (1000, 99, 100, True),
    ],
)
def test_small_means_under_30_rows_and_under_5_percent(con, rows, members, least, pooled):
    put(con, with_third_group(people(rows), members))
    with warns("their own: 'X'") if pooled else never_warns("their own"):
        model = fairsql.fit(con, "t", min_group_size=least)
    assert model.groups["pooled"].to_pylist() == [False, False, pooled]


@may_warn("Too few rows for a cutoff")
def test_a_pooled_group_takes_the_shared_scorecard_at_its_all_row_cutoff(con, t):
    columns = put(con, with_third_group(t, 20))
    shared = fairsql.fit(con, "t", method="nbns").recalibrate(con, "t", rate=0.4)
    tiny = columns["sex"] == "X"
    found = scored(con, fairsql.fit(con, "t", rate=0.4), column="margin")
    assert (found[tiny] == scored(con, shared, column="margin")[tiny]).all()


@pytest.mark.slow
def test_100_groups_work_and_101_are_refused(con):
    names = [f"g{i:03}" for i in range(101)]
    columns = put(con, people(8000, groups=names[:100]))
    model = fairsql.fit(con, "t")
    assert_nearest_rate(scored(con, model, column="margin"), np.mean(columns["y"] == "good"), columns["sex"])
    assert_selects_what_it_says(con, model)
    put(con, people(2000, groups=names))
    with refused("101 groups, and the limit is 100"):
        fairsql.fit(con, "t")


@may_warn("Balancing has")
@pytest.mark.slow_except("{'method': 'affnb'}")
@pytest.mark.parametrize(
    "options",
    [{"method": method} for method in METHODS]
    + [{"rate": "best"}, {"constraint": "equal_opportunity"}, {"tolerance": 0.05}, {"blind": True}],
    ids=str,
)
def test_a_weight_counts_as_that_many_copies(con, t, options):
    rng = np.random.default_rng(1)
    weights, amount = rng.integers(4, size=1000), rng.normal(size=1000) + t["x1"]
    put(con, {"w": weights, "amount": amount} | t)
    put(con, {name: np.repeat(values, weights) for name, values in ({"amount": amount} | t).items()}, "copies")
    weighted, repeated = fairsql.fit(con, "t", weight="w", **options), fairsql.fit(con, "copies", **options)
    assert weighted.id == repeated.id
    assert weighted.groups == repeated.groups
    assert weighted.audit(con, "t").accuracy == pytest.approx(repeated.audit(con, "copies").accuracy)


def test_rows_of_weight_0_have_no_effect(con, t):
    put(con, {"w": np.ones(1000)} | t)
    expected = fairsql.fit(con, "t", weight="w", target="y")
    con.execute("INSERT INTO t (w, sex, x0, x1, y) VALUES (0, 'X', 'new', 99, 'odd'), (0, 'F', 'new', 99, 'good')")
    assert fairsql.fit(con, "t", weight="w", target="y").id == expected.id


def test_fractional_weights_are_summed_exactly(con, t):
    weights = np.random.default_rng(0).integers(1, 30, size=1000)
    put(con, {"w": weights / 10} | t)
    model = fairsql.fit(con, "t", weight="w")
    assert model.groups["rows"].to_pylist() == [weights[t["sex"] == sex].sum() / 10 for sex in "FM"]
    assert_selects_what_it_says(con, model, weight="w")


@pytest.mark.parametrize("weight", ["-1", "NULL", "'nan'", "'inf'", "1e300"])
def test_a_bad_weight_is_an_error(con, t, weight):
    put(con, {"w": np.ones(1000)} | t)
    con.execute(f"UPDATE t SET w = {weight} WHERE rowid = 5")
    with refused("The weight 'w' .* in 1 of the rows"):
        fairsql.fit(con, "t", weight="w")


@pytest.mark.parametrize("weight", [0.0, 1e-9, 1e11])
def test_weights_far_from_copies_are_refused(con, t, weight):
    put(con, {"w": np.full(1000, weight)} | t)
    with refused("scale them"):
        fairsql.fit(con, "t", weight="w")


@pytest.mark.slow_except("affnb")
@pytest.mark.parametrize("method", ["affnb", "afflr"])
def test_survey_sized_weights_do_not_overflow(con, t, method):
    put(con, {"w": np.full(1000, 9e8)} | t)
    model = fairsql.fit(con, "t", weight="w", method=method)
    assert_nearest_rate(scored(con, model, column="margin"), np.mean(t["y"] == "good"), t["sex"])
