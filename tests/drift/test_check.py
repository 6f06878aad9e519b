import logging

import numpy as np
import pandas as pd
import pytest

import fairsql
from fairsql import FairSQLError
from tests.support.audit_tables import FITS, people, store
from tests.support.expect import may_warn


def moved(check):
    return [row["feature"] for row in check.features.to_pylist() if row["moved"]]


def check_of(model, con, frame, **thresholds):
    return model.check(con, store(con, "batch", frame), **thresholds)


@may_warn("NULL or NaN score", "Ties in the score", "cv2nb leaves a gap", "The impact ratio is", "Balancing has")
@pytest.mark.slow_except("weighted")
@pytest.mark.parametrize("name", FITS)
def test_every_model_passes_on_its_own_rows_at_any_threshold(con, fit, name):
    model = fit(**FITS[name])
    strict = dict.fromkeys(["max_psi", "max_unseen", "max_missing_change", "max_rate_change", "max_gap_rise"], 0)
    check = model.check(con, "train", **strict)
    assert check.ok is True
    assert not any(check.features["psi"].to_pylist())
    assert check.groups["selection_rate"].to_pylist() == model.groups["selection_rate"].to_pylist()
    assert check_of(model, con, people(2000, seed=1).drop(columns="outcome")).ok


@pytest.mark.slow_except("40-'new ' || occupation AS occupation-occupation-never seen")
@pytest.mark.parametrize(
    ("change", "feature", "words"),
    [
        ("hours_per_week * 4.33 AS hours_per_week", "hours_per_week", "distribution has shifted"),
        ("'new ' || occupation AS occupation", "occupation", "never seen"),
        ("CASE WHEN rowid % 2 > 0 THEN age END AS age", "age", "missing share went from 0.0% to 50.0%"),
        ("NULL AS education", "education", "missing share went from 0.0% to 100.0%"),
    ],
)
@pytest.mark.parametrize("rows", [40, 5000])
def test_what_moved_is_named(adult, adult_model, change, feature, words, rows):
    adult.execute(f"CREATE VIEW batch AS SELECT * REPLACE ({change}) FROM adult LIMIT {rows}")
    check = adult_model.check(adult, "batch")
    assert check.ok is False
    assert not check
    assert moved(check) == [feature]
    assert any(problem.startswith(feature) and words in problem for problem in check.problems)
    assert "FAILED" in str(check)
    assert f"{feature}: " in str(check)


@pytest.mark.slow_except("20-10-named1")
@pytest.mark.parametrize(
    ("rows", "one_in", "named"), [(400, 5, ["age"]), (20, 10, []), (5000, 10, ["age"]), (5000, 25, [])]
)
def test_missing_values_must_pass_the_threshold_beyond_sampling_noise(adult, adult_model, rows, one_in, named):
    # 2 of 20 may well come from a share under the threshold of 5%, but 80 of 400 and 500 of 5,000 may not.
    blanked = f"CASE WHEN rowid % {one_in} > 0 THEN age END AS age"
    adult.execute(f"CREATE VIEW batch AS SELECT * REPLACE ({blanked}) FROM adult LIMIT {rows}")
    check = adult_model.check(adult, "batch", max_psi=None)
    assert moved(check) == named
    assert check.features["missing"][0].as_py() == 1 / one_in


def test_figures_equal_a_pandas_calculation(con, fit):
    model, train, batch = fit(weight="w"), people(2000), people(900, seed=3, groups=("F", "M", "X"))
    batch = batch[(batch.job != "cook") | (batch.id % 3 == 0)].copy()
    check = check_of(model, con, batch)
    then, now = (frame.groupby("job").w.sum() / frame.w.sum() for frame in (train, batch))
    _, job, age = check.features.to_pylist()
    assert job["psi"] == pytest.approx(((now - then) * np.log(now / then)).sum())
    assert age["missing"] == pytest.approx(np.average(batch.age.isna(), weights=batch.w))
    assert age["fitted_missing"] == pytest.approx(np.average(train.age.isna(), weights=train.w))
    assert (check.rows, check.unknown_group) == (batch.w.sum(), batch.w[batch.sex == "X"].sum())
    assert check.unscored == check.unknown_group
    assert check.parity_gap == model.audit(con, "batch").parity_gap
    assert any("'X'" in problem for problem in check.problems)


def test_unseen_is_apart_from_missing_and_from_other_spellings(con, fit):
    batch = people(100).assign(job=["astronaut"] * 10 + [None] * 5 + [" "] * 15 + [" COOK"] * 70)
    job = check_of(fit(), con, batch).features.to_pylist()[1]
    assert (job["unseen"], job["missing"]) == (0.1, 0.2)


def noisy(rows, seed):
    """With a feature of many rare values, some of which a small sample never sees."""
    rng = np.random.default_rng([seed, 1])
    return people(rows, seed, groups=tuple("abcd")).assign(town=[f"town {n}" for n in rng.integers(60, size=rows)])


@pytest.mark.slow
@pytest.mark.parametrize("rows", [3, 30, 200])
def test_a_small_batch_is_not_drift(con, fit, rows):
    model = fit(noisy(4000, 0), features=["hours", "job", "age", "town"])
    checks = [check_of(model, con, noisy(rows, seed)) for seed in range(1, 13)]
    assert all(check.ok for check in checks)
    assert all(max(check.features["psi"].to_pylist()) > 0.2 for check in checks)  # the bare threshold
    assert "within sampling noise" in str(checks[0])


@may_warn("Ties in the score", "The AUC fell")
@pytest.mark.slow_except("0")
@pytest.mark.parametrize("seed", range(6))
def test_a_small_training_set_is_not_drift(con, fit, seed):
    assert check_of(fit(noisy(120, seed)), con, noisy(4000, 100 + seed)).ok
    # Sixty towns overfit 120 rows, which opens real gaps on new ones. But no feature has moved.
    check = fit(noisy(120, seed), features=["hours", "town"]).check(con, "batch")
    assert moved(check) == []
    assert check.features["unseen"][1].as_py() > 0.05


@pytest.mark.slow
def test_a_wide_model_is_counted_in_small_statements(con, caplog):
    def wide(rows, seed):
        frame = pd.DataFrame(np.random.default_rng(seed).integers(3, size=(rows, 60))).add_prefix("x")
        return pd.concat([frame, people(rows, seed)[["sex", "outcome"]]], axis=1)

    model = fairsql.fit(con, store(con, "train", wide(1500, 0)))
    with caplog.at_level(logging.DEBUG, "fairsql"):
        check = check_of(model, con, wide(60, 1).assign(x57=0).drop(columns="outcome"))
    assert moved(check) == ["x57"]
    assert sum("GROUPING SETS" in message for message in caplog.messages) == 3
    assert "35 more features" in str(check)


def test_a_gap_that_opens_is_caught_though_no_feature_moves(con, fit):
    model, batch = fit(), people(4000, seed=2)
    check = check_of(model, con, batch.assign(sex=batch.sex.map({"F": "M", "M": "F"})), max_rate_change=None)
    assert len(check.problems) == 1
    assert "gap between F and M" in check.problems[0]


def test_a_group_that_vanishes_is_caught(con, fit):
    problems = check_of(fit(), con, people(300, seed=2).assign(sex="M"), max_rate_change=None).problems
    assert problems[0].startswith("sex: the mix of groups")


@pytest.mark.slow
def test_thresholds_can_be_set_and_are_checked(con, fit):
    model, batch = fit(), people(6000, seed=4)
    batch = batch[(batch.job != "driver") | (batch.id % 2 == 0)]
    assert check_of(model, con, batch).ok
    assert moved(check_of(model, con, batch, max_psi=0.02)) == ["job"]
    for bad in ({"max_psi": -1}, {"max_unseen": 5}, {"max_gap_rise": "0.1"}, {"max_rate_change": float("nan")}):
        with pytest.raises(FairSQLError, match=next(iter(bad))):
            model.check(con, "batch", **bad)


@pytest.mark.slow
def test_a_batch_with_no_decisions_never_passes(con, fit):
    model = fit()
    con.execute("CREATE VIEW nothing AS FROM train LIMIT 0")
    assert model.check(con, "nothing").problems == ("The batch has no rows.",)
    assert "FAILED" in str(model.check(con, "nothing"))
    assert not check_of(model, con, people(1).assign(sex="X"), max_unknown_group=None).ok
    with pytest.raises(FairSQLError, match="'hours'"):
        check_of(model, con, people(9).drop(columns="hours"))


@may_warn("Ties in the score", "blind model was built", "Balancing has", "The AUC fell")
@pytest.mark.slow_except("blind")
@pytest.mark.parametrize("name", ["blind", "nbns"])
def test_blind_models_need_no_sensitive_column(con, fit, name):
    model, batch = fit(**FITS[name]), people(1000, seed=1).drop(columns="sex")
    check = check_of(model, con, batch)
    assert (check.ok, check.groups.num_rows, check.parity_gap, check.unknown_group) == (True, 0, None, None)
    assert "lacks sex" in str(check)
    assert moved(check_of(model, con, batch.assign(hours=batch.hours * 4))) == ["hours"]
    assert check_of(model, con, batch.assign(sex="X")).ok  # they still get decisions
    assert model.recalibrate(con, "batch", rate=0.1).check(con, "train").ok


@pytest.mark.slow
@may_warn("NULL or NaN score")
def test_a_calibrated_model_watches_its_score(con, fit):
    model, batch = fit(**FITS["calibrate"]), people(2000, seed=1)
    assert moved(check_of(model, con, batch.assign(p=batch.p.where(batch.id % 2 == 0)))) == ["p"]
    assert "overall selection rate" in check_of(model, con, batch.assign(p=batch.p + 2)).problems[0]


@pytest.mark.slow
def test_loaded_and_recalibrated_models(con, fit, tmp_path):
    model, batch = fit(), people(3000, seed=1)
    model.save(tmp_path / "model.json")
    before = check_of(model, con, batch.assign(hours=batch.hours + 8))
    assert str(fairsql.Model.load(tmp_path / "model.json").check(con, "batch")) == str(before)
    after = model.recalibrate(con, "batch").check(con, "batch")
    assert any(before.groups["moved"].to_pylist())
    assert not any(after.groups["moved"].to_pylist())
    assert moved(after) == ["hours"]


def test_a_share_that_falls_has_moved_too(con, fit):
    model, batch = fit(people(4000)), people(4000, seed=1)
    assert moved(check_of(model, con, batch.assign(age=batch.age.fillna(40)), max_psi=None)) == ["age"]
    assert check_of(model, con, batch.assign(hours=batch.hours - 10)).groups["moved"].to_pylist() == [True, True]


@pytest.mark.slow_except("-inf-affnb-hours")
@may_warn("infinit", "NULL or NaN score")
@pytest.mark.parametrize(("name", "column"), [("affnb", "hours"), ("weighted", "hours"), ("calibrate", "p")])
@pytest.mark.parametrize("infinity", [np.inf, -np.inf])
def test_infinities_are_drift_only_beyond_the_fitted_share(con, fit, name, column, infinity):
    def with_infinities(percent, seed):
        rows = people(3000, seed)
        rows.loc[rows.id % 100 < percent, column] = infinity
        return rows

    model = fit(with_infinities(9, seed=0), **FITS[name])
    assert model.check(con, "train").problems == ()
    assert moved(check_of(model, con, with_infinities(9, seed=1))) == []
    problems = check_of(model, con, with_infinities(20, seed=1)).problems
    assert any(problem.startswith(column) and "out of range, against" in problem for problem in problems)
