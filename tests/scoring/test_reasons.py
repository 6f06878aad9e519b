"""Reasons against NumPy, which takes only the points from the model."""

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import fairsql
from tests.support import dialect_tables as tables
from tests.support.expect import may_warn

FEATURES = ["job", "twin", "level", "town", "copy"]
CASES = {
    "two groups": {},
    "several groups, one pooled": {"sensitive": "site"},
    "weights": {"weight": "w"},
    "nb": {"method": "nb"},
    "nbns": {"method": "nbns"},
    "blind": {"blind": True},
    "afflr": {"method": "afflr"},
}


def people(rows=1200):
    """`twin` and `copy` repeat `job` and `town`, so their points tie."""
    random = np.random.default_rng(0)
    sex = random.choice(["F", "M"], rows)
    label = random.random(rows) < np.where(sex == "M", 0.5, 0.3)
    job, town = (np.array(list("abcde"))[random.binomial(4, 0.3 + 0.2 * label + 0.1 * (sex == "M"))] for _ in range(2))
    site = np.where(np.arange(rows) < 12, "tiny", random.choice(["n", "s", "e", "w"], rows))
    features = {"job": job, "twin": job, "level": random.binomial(5, 0.4 + 0.2 * label), "town": town, "copy": town}
    return tables.numbered(features | {"sex": sex, "site": site, "w": random.integers(1, 5, rows), "label": label})


def expected_reasons(model, trained, scored, count, *, shared, weight):
    (sensitive,) = model.sensitive
    points = {(row[sensitive], row["feature"], row["bin"]): row["points"] for row in model.scorecard.to_pylist()}

    def points_of(rows, group):
        card = group if any(key[0] for key in points) else None  # a blind card is under no group
        return np.array([[points.get((card, name, str(row[name])), 0) for name in FEATURES] for row in rows])

    known = set(trained[sensitive].to_pylist())
    sums = {}
    for group in known:
        peers = [row for row in trained.to_pylist() if shared or row[sensitive] == group]
        weights = np.array([row[weight] if weight else 1 for row in peers])
        sums[group] = weights @ points_of(peers, group), weights.sum()

    expected = []
    for row in scored.to_pylist():
        group, names = min(known) if shared else row[sensitive], []
        if group in known:
            total, size = sums[group]
            shortfall = total - size * points_of([row], group)[0]  # times the size, to stay in whole numbers
            names = [FEATURES[i] for i in np.argsort(-shortfall, kind="stable") if shortfall[i] > 0]
        expected.append(tuple((names + [None] * count)[:count]))
    return expected


@may_warn("Ties in the score", "Too few rows for a cutoff", "Balancing has")
@pytest.mark.slow_except("two groups")
@pytest.mark.parametrize("case", CASES)
def test_reasons_equal_numpy_on_a_table_and_on_parquet(con, tmp_path, case):
    trained = people()
    surprises = [("job", "new"), ("twin", None), ("level", None), ("town", "new"), ("sex", "X"), ("site", "X")]
    scored = tables.with_cells(trained, surprises * 20)
    con.from_arrow(trained).create("trained")
    con.from_arrow(scored).create("scored")
    pq.write_table(scored, file := tmp_path / "scored.parquet")
    options = {"sensitive": "sex", "favorable": True, "features": FEATURES} | CASES[case]
    model = fairsql.fit(con, "trained", **options)
    assert any(model.groups["pooled"].to_pylist()) == ("pooled" in case)

    expected = expected_reasons(
        model, trained, scored, 6, shared=case in ("nbns", "blind"), weight=options.get("weight")
    )
    assert {len([name for name in names if name]) for names in expected} >= {0, 5}
    for source in ("scored", str(file)):
        for rows in (model.predict(con, source, keep="id", reasons=6), con.sql(model.sql(source, reasons=6))):
            assert rows.order("id").select("COLUMNS('fair_reason_')").fetchall() == expected


@may_warn("Ties in the score")
def test_of_two_features_equally_far_below_the_earlier_comes_first(con):
    con.from_arrow(people()).create("people")
    model = fairsql.fit(con, "people", sensitive="sex", favorable=True, features=["job", "twin"])
    pairs = model.predict(con, "people", reasons=2).select("fair_reason_1, fair_reason_2").distinct().fetchall()
    assert set(pairs) == {("job", "twin"), (None, None)}


@may_warn("Ties in the score")
def test_an_unseen_value_is_a_reason_when_zero_points_is_below_the_mean(con):
    rows = [("rare", False)] * 10 + [("usual", True)] * 80 + [("usual", False)] * 10
    jobs, labels = zip(*rows * 2, strict=True)
    con.from_arrow(pa.table({"job": jobs, "sex": ["F"] * 100 + ["M"] * 100, "label": labels})).create("people")
    model = fairsql.fit(con, "people", favorable=True)
    con.execute("CREATE TABLE newcomer AS SELECT 'new' AS job, 'F' AS sex")
    scored = model.predict(con, "newcomer", reasons=1)
    assert scored.select("fair_status, fair_reason_1").fetchall() == [("unseen_value", "job")]


@may_warn("far from its other values")
@pytest.mark.slow
def test_parquet_and_a_table_agree_on_every_type(con, tmp_path):
    table = tables.typed()
    con.from_arrow(table).create("people")
    model = fairsql.fit(con, "people", **tables.TYPED_ROLES)
    scored = tables.with_cells(table, tables.SURPRISES)
    con.from_arrow(scored).create("scored")
    pq.write_table(scored, file := tmp_path / "scored.parquet")
    from_table, from_file = (model.predict(con, name, keep="id", reasons=3).order("id") for name in ("scored", file))
    assert from_file.fetchall() == from_table.fetchall()


@may_warn("Ties in the score")
def test_a_feature_that_is_at_its_mean_is_no_reason(con):
    con.from_arrow(people()).select("*, 'all' AS same").create("people")
    model = fairsql.fit(con, "people", sensitive="sex", favorable=True, features=["job", "same"])
    pairs = model.predict(con, "people", reasons=2).select("fair_reason_1, fair_reason_2").distinct().fetchall()
    assert set(pairs) == {("job", None), (None, None)}
