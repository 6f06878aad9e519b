"""A row unlike any labelled row is never `ok`."""

import warnings
from datetime import date, timedelta

import duckdb
import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fairsql
from tests.compatibility import models as golden
from tests.support.executed import by_id
from tests.support.expect import may_warn, text, warns
from tests.support.fitting import assert_selects_what_it_says, bins_of, points_of, put, scored

pytestmark = may_warn("Ties in the score", "rows have no label")
expects_no_evidence = may_warn("that no labelled row has")
ROLES = {"target": "y", "favorable": True, "sensitive": "sex"}
DAY_ONE = date(2024, 1, 1)


def loans(rows=2000, seed=0):
    """Applicants with a column of every kind, all labelled. A higher `score` is better."""
    random = np.random.default_rng(seed)
    score = np.round(random.uniform(400, 850, rows), 2)
    return {
        "id": np.arange(rows),
        "sex": random.choice(["F", "M"], rows),
        "score": score,
        "late": random.integers(-2, 3, rows),
        "job": random.choice(["clerk", "cook", "pilot", "none"], rows),
        "bankrupt": random.random(rows) < 0.1,
        "day": np.array([DAY_ONE + timedelta(days=int(days)) for days in random.integers(0, 300, rows)]),
        "years": pa.array(random.integers(0, 9, rows), mask=random.random(rows) < 0.1),
        "y": random.logistic(size=rows) < (score - 640) / 60,
    }


def put_without_labels(con, refused, columns=None):
    """Make the table `t`, in which the rows that meet a condition have no label."""
    put(con, columns or loans(), "everybody")
    con.execute(f"CREATE OR REPLACE TABLE t AS SELECT * REPLACE (if({refused}, NULL, y) AS y) FROM everybody")
    return np.array([row[0] for row in con.sql("SELECT y IS NULL FROM t").fetchall()])


def statuses(con, model, **columns):
    """The status of a usual applicant with each of these values in turn, on which SQL and `decide` must agree."""
    ((name, values),) = columns.items()
    usual = {"sex": "F", "score": 700.0, "late": 0, "job": "cook", "bankrupt": False, "day": DAY_ONE, "years": 3}
    rows = [usual | {name: value} for value in values]
    put(con, pa.Table.from_pylist([*rows, usual]), "new")
    in_sql = scored(con, model, "new", "status").tolist()[:-1]
    assert [model.decide(row)["fair_status"] for row in rows] == in_sql
    return in_sql


@pytest.mark.slow_except("score-score BETWEEN 600 AND 650-out_of_range-{}")
@pytest.mark.parametrize(
    ("feature", "refused", "status", "options"),
    [
        ("late", "late >= 1", "out_of_range", {}),
        ("late", "late = 0", "out_of_range", {}),
        ("late", "late = 2", "unseen_value", {"special": {"late": [2]}}),
        ("late", "late = 2", "unseen_value", {"categorical": "late"}),
        ("score", "score < 580", "out_of_range", {}),
        ("score", "score > 800", "out_of_range", {"min_bin_share": 0.2}),
        ("score", "score BETWEEN 600 AND 650", "out_of_range", {}),
        ("score", "score < 580", "out_of_range", {"bins": {"score": [500, 700]}}),
        ("day", "day > DATE '2024-09-01'", "out_of_range", {}),
        ("job", "job = 'none'", "unseen_value", {}),
        ("job", "job = 'none'", "unseen_value", {"bins": {"job": [["clerk", "none"], ["cook"]]}}),
        ("job", "job = 'none'", "unseen_value", {"bins": {"job": [["clerk"], ["cook"]]}}),
        ("job", "job = 'none'", "unseen_value", {"bins": {"job": [["clerk"], ["cook", "pilot"]]}}),
        ("job", "job = 'none'", "unseen_value", {"min_bin_share": 0.4}),
        ("bankrupt", "bankrupt", "unseen_value", {}),
        ("years", "years IS NULL", "unseen_value", {}),
    ],
    ids=str,
)
def test_those_who_never_got_a_label_are_not_ok_and_everybody_else_is(con, feature, refused, status, options):
    unlabelled = put_without_labels(con, refused)
    with warns(f"^{unlabelled.sum():,} of the 2,000 rows .* no labelled row has: '{feature}' is .*'{status}'"):
        model = fairsql.fit(con, "t", features=list({feature: 0, "score": 0}), rate=0.4, **ROLES, **options)
    expected = np.where(unlabelled, status, "ok").tolist()
    assert scored(con, model, column="status").tolist() == expected
    rows = con.table("t").limit(200).to_arrow_table().to_pylist()
    assert [model.decide(row)["fair_status"] for row in rows] == expected[:200]
    decisions = model.predict(con, "t", undecided=status).select("fair_decision IS NULL").fetchall()
    assert [is_null for (is_null,) in decisions] == unlabelled.tolist()
    assert_selects_what_it_says(con, model)


@expects_no_evidence
def test_the_allowance_starts_from_the_labelled_rows_and_not_toward_the_unlabelled(con, tmp_path):
    put_without_labels(con, "late >= 1")
    fairsql.fit(con, "t", features=["late", "score"], rate=0.4, **ROLES).save(tmp_path / "model.json")
    model = fairsql.Model.load(tmp_path / "model.json")
    assert statuses(con, model, late=[-5, -4, 0, 1, 3]) == ["out_of_range", "ok", "ok", "out_of_range", "out_of_range"]
    assert statuses(con, model.recalibrate(con, "t"), late=[0, 1]) == ["ok", "out_of_range"]


def test_a_few_unlabelled_rows_get_the_allowance_but_do_not_widen_it(con):
    columns = loans()
    columns["late"][:3] = [3, 3, 9]
    put_without_labels(con, "id < 3", columns)
    model = fairsql.fit(con, "t", features=["late", "score"], **ROLES)
    assert statuses(con, model, late=[3, 6, 7, 9]) == ["ok", "ok", "out_of_range", "out_of_range"]
    assert "1 of the 2,000 rows" in text(model)


@pytest.mark.slow_except("9")
@pytest.mark.parametrize("unlabelled_tenths", [1, 5, 9])
def test_labels_that_are_missing_at_random_leave_every_row_ok(con, unlabelled_tenths):
    put_without_labels(con, f"id % 10 < {unlabelled_tenths}")
    model = fairsql.fit(con, "t", features=["score", "late", "job", "day", "years"], rate=0.4, **ROLES)
    assert set(scored(con, model, column="status")) == {"ok"}


@may_warn("blind model", "Balancing")
@pytest.mark.slow_except("{}")
@pytest.mark.parametrize(
    "options",
    [{}, {"method": "nb"}, {"method": "afflr"}, {"blind": True}, {"monotone": {"score": "up"}, "blind": True}],
    ids=str,
)
def test_an_empty_range_takes_the_points_of_its_worse_neighbour(con, options):
    put(con, loans(), "everybody")
    con.execute("CREATE TABLE t AS FROM everybody WHERE score BETWEEN 580 AND 800 AND NOT score BETWEEN 620 AND 640")
    model = fairsql.fit(
        con, "t", features=["score", "job", "late"], bins={"score": [580, 620, 640, 810]}, **ROLES, **options
    )
    for group in {row["sex"] for row in model.scorecard.to_pylist()}:
        under, lowest, middle, highest, over = points_of(model, "score", sex=group).values()
        assert under == lowest == middle < highest == over
    assert [rows > 0 for rows in bins_of(model, "score").values()] == [False, True, False, True, False]
    values = [450, 579.99, 580, 619.99, 620, 640, 809, 810]
    assert [status == "ok" for status in statuses(con, model, score=values)] == [0, 0, 1, 1, 0, 1, 1, 0]
    assert "No labelled row has 'score' in 'under 580', '620 to under 640', '810 and over'" in text(model)
    assert_selects_what_it_says(con, model)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::fairsql.FairSQLWarning")
@pytest.mark.parametrize("method", ["affnb", "afflr"])
def test_folds_and_alternatives_score_an_unlabelled_range_like_its_neighbour(con, method):
    put_without_labels(con, "score < 580")
    options = ROLES | {"features": ["score", "job"], "rate": 0.4}
    with_empty, without = (
        fairsql.cross_validate(con, "t", folds=2, fold_by="id", method=method, bins={"score": cuts}, **options)
        for cuts in ([580, 700], [700])
    )
    assert with_empty.groups == without.groups
    model = fairsql.fit(con, "t", method=method, bins={"score": [580, 700]}, **options)
    merged = fairsql.fit(con, "t", method=method, bins={"score": [700]}, **options)
    assert scored(con, model, column="margin").tolist() == scored(con, merged, column="margin").tolist()
    searched = fairsql.alternatives(con, "t", folds=2, bins={"score": [580, 700]}, **options)
    for candidate in map(searched.model, searched.candidates["name"].to_pylist()):
        expected = "out_of_range" if "score" in candidate.features else "ok"
        assert statuses(con, candidate, score=[500, 600]) == [expected, "ok"]


def test_a_code_or_a_category_that_training_never_had_is_unseen(con):
    put(con, loans())
    given_bins = {"special": {"late": [-2, -9]}, "bins": {"job": [["clerk", "tailor"], ["judge", None]]}}
    model = fairsql.fit(con, "t", features=["score", "late", "job"], **ROLES, **given_bins)
    assert statuses(con, model, late=[-2, -9]) == ["ok", "unseen_value"]
    # The user's word that a tailor is like a clerk stands, and `other` has labelled rows.
    assert statuses(con, model, job=["tailor", "pirate", " JUDGE", None]) == ["ok", "ok", *["unseen_value"] * 2]


@expects_no_evidence
def test_an_other_bin_with_no_label_vouches_for_no_new_value(con):
    put_without_labels(con, "job = 'none'")
    model = fairsql.fit(con, "t", features=["score", "job"], bins={"job": ["clerk", "cook", "pilot"]}, **ROLES)
    assert statuses(con, model, job=["cook", "pirate"]) == ["ok", "unseen_value"]


@pytest.mark.slow
@pytest.mark.parametrize("higher_is_better", [True, False])
def test_an_outside_score_is_trusted_where_it_has_labels(con, higher_is_better):
    unlabelled = put_without_labels(con, "score < 580")
    with warns(f"^{unlabelled.sum():,} of the 2,000 rows .* 'score' is under (579|580)"):
        model = fairsql.calibrate(con, "t", score="score", rate=0.4, higher_is_better=higher_is_better, **ROLES)
    assert scored(con, model, column="status").tolist() == np.where(unlabelled, "out_of_range", "ok").tolist()
    assert statuses(con, model, score=[350, 900]) == ["out_of_range", "ok"]
    unlabelled_model = fairsql.calibrate(con, "t", score="score", sensitive="sex", rate=0.4)
    assert set(scored(con, unlabelled_model, column="status")) == {"ok"}


@pytest.mark.slow_except("0.001")
@expects_no_evidence
@pytest.mark.parametrize("weight", [1e-3, 1, 50])
def test_weights_hide_no_unlabelled_range(con, weight):
    put_without_labels(con, "late >= 1", loans() | {"w": np.full(2000, weight)})
    model = fairsql.fit(con, "t", features=["late", "score"], weight="w", min_group_size=0, rate=0.4, **ROLES)
    assert statuses(con, model, late=[0, 1]) == ["ok", "out_of_range"]


@expects_no_evidence
def test_a_batch_names_the_columns_without_evidence(con):
    put_without_labels(con, "late = 2 OR job = 'none'")
    model = fairsql.fit(con, "t", features=["late", "job", "score"], rate=0.4, **ROLES)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        model.write_scores(con, "t", "out")
    beyond, unseen = (str(warning.message) for warning in caught)
    assert "where no training row had a label, in 'late'" in beyond
    assert "no labelled training row had, in 'job'" in unseen


@expects_no_evidence
def test_a_check_passes_the_training_rows_and_fails_a_rise_in_those_without_evidence(con):
    unlabelled = put_without_labels(con, "late = 2 OR job = 'none'")
    model = fairsql.fit(con, "t", features=["late", "job", "score"], special={"score": [-9]}, rate=0.4, **ROLES)
    check = model.check(con, "t")
    assert check.ok
    assert (
        0 < check.out_of_range == con.sql("SELECT count(*) FROM t WHERE late = 2").fetchall()[0][0] < unlabelled.sum()
    )

    con.execute(
        "CREATE VIEW later AS SELECT * REPLACE (if(id < 300, 2, late) AS late, if(id < 160, -9, score) AS score) FROM t"
    )
    features = {row["feature"]: row for row in model.check(con, "later").features.to_pylist()}
    assert [name for name, row in features.items() if row["moved"]] == ["late", "score"]
    assert features["score"]["unseen"] == 160 / 2000


def test_a_saved_model_of_format_2_keeps_its_statuses():
    with golden.connect() as con:
        old = golden.loaded("v2/special").predict(con, "applicants").filter("months = -8")
        assert old.select("fair_status").fetchall() == [("ok",)]


@pytest.mark.slow_except("sqlite")
@expects_no_evidence
def test_every_engine_gives_the_same_statuses(con, engine):
    put_without_labels(con, "score BETWEEN 600 AND 650 OR job = 'none' OR bankrupt OR years IS NULL OR late = 2")
    features = ["score", "job", "bankrupt", "years", "late"]
    model = fairsql.fit(con, "t", features=features, special={"late": [2]}, rate=0.4, **ROLES)
    table = con.sql("SELECT * EXCLUDE (day) FROM t LIMIT 300").to_arrow_table()
    engine.load("people", table)
    rows = by_id(engine.query(model.sql("people", dialect=engine.name, keep="id")))
    assert [row["fair_status"] == "ok" for row in rows] == table["y"].is_valid().to_pylist()


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::fairsql.FairSQLWarning")
@settings(max_examples=15)
@given(
    seed=st.integers(0, 1000),
    start=st.integers(380, 780),
    width=st.integers(40, 150),
    cuts=st.sets(st.integers(300, 950), max_size=5),
    job=st.sampled_from(["clerk", "none"]),
    method=st.sampled_from(["affnb", "nbns"]),
)
def test_no_row_is_ok_without_a_labelled_row_like_it(seed, start, width, cuts, job, method):
    columns = loans(1500, seed)
    with duckdb.connect() as con:
        unlabelled = put_without_labels(con, f"score BETWEEN {start} AND {start + width} OR job = '{job}'", columns)
        bins = {"score": sorted(cuts)} if cuts else None
        model = fairsql.fit(con, "t", features=["score", "job"], bins=bins, method=method, **ROLES)
        assert "ok" not in scored(con, model, column="status")[unlabelled]
        scores = np.arange(290.0, 960.0, 10)
        labelled_bins = np.digitize(columns["score"][~unlabelled], sorted(cuts))
        in_empty_bin = scores[~np.isin(np.digitize(scores, sorted(cuts)), labelled_bins)]
        assert "ok" not in statuses(con, model, score=in_empty_bin.tolist())
