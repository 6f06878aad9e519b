"""Cutoffs over another model's scores, and fresh cutoffs for our own."""

from fractions import Fraction

import numpy as np
import pytest
from sklearn.svm import LinearSVC

import fairsql
from tests.support.expect import may_warn, never_warns, refused, warns
from tests.support.fitting import (
    METHODS,
    RATE_SLACK,
    accuracy,
    assert_nearest_rate,
    assert_selects_what_it_says,
    people,
    put,
    rates,
    scored,
)
from tests.support.reference import nearest_cutoff

SCALES = {
    "plain": lambda z: z,
    "tiny": lambda z: z * 1e-300,
    "subnormal": lambda z: z * 1e-321,
    "huge": lambda z: z * 1e300,
    "largest": lambda z: z * 3e307,
    "every magnitude": lambda z: np.sign(z) * 10.0 ** np.clip(np.abs(z) * 200 - 300, -300, 308),
    "adjacent doubles": lambda z: 1 + np.rint(z * 100 + 500) * np.finfo(float).eps,
    "saturated": lambda z: 1 / (1 + np.exp(-40 * z)),
    "infinite tails": lambda z: np.where(np.abs(z) > 2, z * np.inf, z),
    "few": np.rint,
    "integers": lambda z: np.rint(z * 1e12).astype(np.int64),
    "float32": lambda z: z.astype(np.float32),
}


def calibrate(con, table="t", **options):
    return fairsql.calibrate(con, table, score="p", sensitive="sex", **options)


def with_scores(columns):
    return {"p": np.random.default_rng(0).normal(size=len(columns["y"])) / 2 + columns["x1"] / 2} | columns


@may_warn("Ties in the score")
@pytest.mark.slow_except("plain")
@pytest.mark.parametrize("scale", SCALES)
def test_cutoffs_are_exact_at_any_scale(con, scale):
    rng = np.random.default_rng(0)
    sex, weights = rng.choice(list("FMX"), 3000), rng.integers(1, 4, 3000)
    scores = SCALES[scale](rng.normal(size=3000) + (sex == "M") / 2)
    put(con, {"sex": sex, "p": scores, "w": weights})
    for rate in (Fraction(3, 10), Fraction(9, 10)):
        model = calibrate(con, rate=float(rate), weight="w")
        expected = {s: float(nearest_cutoff(scores[sex == s], rate, weights[sex == s])) for s in "FMX"}
        assert model.groups["cutoff"].to_pylist() == list(expected.values())
        assert (scored(con, model) == (scores >= np.array([expected[s] for s in sex]))).all()


def test_the_model_has_no_scorecard_and_its_margin_is_in_the_scores_unit(con, t):
    columns = put(con, with_scores(t))
    model = calibrate(con, rate=0.3)
    assert (model.scorecard.num_rows, model.features, model.target) == (0, (), None)
    assert model.groups["q"].null_count == 2
    cutoffs = np.where(t["sex"] == "F", *model.groups["cutoff"].to_pylist())
    assert (scored(con, model, column="margin") == columns["p"] - cutoffs).all()


@pytest.mark.slow
def test_a_missing_score_sets_no_cutoff_and_gets_no_decision(con, t):
    put(con, with_scores(t))
    expected = calibrate(con)
    con.execute("INSERT INTO t (sex, p, y) VALUES ('F', NULL, 'good'), ('M', 'nan', 'good')")
    with warns("2 rows have a NULL or NaN score"):
        model = calibrate(con)
    assert model.id == expected.id
    assert model.predict(con, "t", keep=[]).fetchall()[-2:] == [(None, None, None, "missing_score")] * 2
    con.execute("UPDATE t SET p = NULL")
    with refused("NULL or NaN in every row"):
        calibrate(con)


def test_a_cutoff_on_an_infinite_score_is_refused(con, t):
    put(con, {"p": np.where(t["x1"] > 0, np.inf, 0.0)} | t)
    with refused("infinite value of 'p'"):
        calibrate(con, rate=0.5)


def test_a_pooled_group_takes_the_cutoff_of_all_rows(con, t):
    columns = put(con, with_scores(t) | {"sex": np.where(np.arange(1000) < 5, "X", t["sex"])})
    with warns("their own: 'X'"):
        model = calibrate(con, rate=0.3)
    assert model.groups["cutoff"][2].as_py() == nearest_cutoff(columns["p"], 0.3)
    assert set(scored(con, model, column="status")[:5]) == {"pooled_group"}


def test_an_svms_margin_is_brought_to_parity(con, t):
    design = np.hstack([t[name][:, None] == np.unique(t[name]) for name in t if name != "y"])
    margins = LinearSVC().fit(design, t["y"] == "good").decision_function(design)
    put(con, {"p": margins} | t)
    decisions = scored(con, calibrate(con))
    assert np.ptp(rates(margins > 0, t["sex"])) > 0.15
    assert rates(decisions, t["sex"]) == pytest.approx(np.mean(t["y"] == "good"), abs=0.005)
    assert accuracy(decisions, t) > accuracy(margins > 0, t) - 0.05


def test_a_small_group_with_close_scores_is_searched_as_finely_as_the_rest(con):
    rng = np.random.default_rng(0)
    small, merit = np.arange(40_000) < 40, rng.random(40_000)
    labels = np.where(merit > 0.7, "good", "bad")
    put(con, {"sex": np.where(small, "F", "M"), "p": np.where(small, 0.51 + merit / 1e6, merit), "y": labels})
    decisions = scored(con, calibrate(con, tolerance=0.05))
    assert np.ptp(rates(decisions, small)) <= 0.05 + 1e-9
    assert decisions.mean() == pytest.approx(np.mean(labels == "good"), abs=RATE_SLACK)


@pytest.mark.slow_except("nb")
@pytest.mark.parametrize("method", METHODS)
def test_recalibrate_keeps_the_scorecard_and_needs_no_labels(con, t, method):
    model = fairsql.fit(con, "t", method=method)
    new = people(seed=1)
    put(con, {name: values for name, values in new.items() if name != "y"} | {"x1": new["x1"].clip(0)}, "new")
    fresh = model.recalibrate(con, "new", rate=0.2)
    assert fresh.scorecard == model.scorecard
    if method != "nbns":  # which reads no group, and so reports none
        assert_selects_what_it_says(con, fresh, "new")
    margins, cutoffs = scored(con, fresh, "new", "margin"), set(fresh.groups["cutoff"].to_pylist())
    if method in ("hffnb", "nb", "nbns"):
        assert len(cutoffs) == 1
        assert_nearest_rate(margins, 0.2)
    else:
        assert_nearest_rate(margins, 0.2, new["sex"])
    assert scored(con, model.recalibrate(con, "new"), "new").mean() == pytest.approx(
        scored(con, model).mean(), abs=0.01
    )


@pytest.mark.slow_except("calibrate")
@pytest.mark.parametrize("fitting", [calibrate, lambda con: fairsql.fit(con, "t")], ids=["calibrate", "fit"])
def test_a_group_that_has_shrunk_is_pooled_however_often_it_is_recalibrated(con, t, fitting):
    put(con, with_scores(t))
    fresh = fitting(con)
    con.execute("CREATE TABLE new AS FROM t WHERE sex = 'M' OR rowid < 8")
    for _ in range(2):
        with warns("cutoff of their own: 'F'"):
            fresh = fresh.recalibrate(con, "new", rate=0.1)
        assert fresh.groups["pooled"].to_pylist() == [True, False]
        assert fresh.groups["selection_rate"][1].as_py() == pytest.approx(0.1, abs=0.01)


def test_recalibrate_honours_the_group_size_that_was_allowed_at_fit(con, t):
    put(con, t | {"sex": np.where(np.arange(1000) < 10, "X", t["sex"])})
    model = fairsql.fit(con, "t", min_group_size=5)
    with never_warns("fresh cutoff"):
        assert model.recalibrate(con, "t", rate=0.5).groups["selection_rate"][2].as_py() == 0.5


def test_recalibrate_names_groups_that_it_has_never_seen(con, t):
    model = fairsql.fit(con, "t")
    con.execute("INSERT INTO t (sex) VALUES ('X'), (NULL)")
    with warns("2 rows are in groups that the model has never seen"):
        assert model.recalibrate(con, "t").id == model.id
    con.execute("UPDATE t SET sex = 'X'")
    with refused("No row of 't' is in one of the model's groups"):
        model.recalibrate(con, "t")
