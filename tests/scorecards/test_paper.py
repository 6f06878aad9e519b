"""The paper's methods, held against a plain reading of it."""

import numpy as np
import pytest
from sklearn.naive_bayes import CategoricalNB

import fairsql
from tests.support import reference
from tests.support.expect import may_warn
from tests.support.fitting import METHODS, PAPER_METHODS, as_arrays, put, scored

DISCRETE = ["workclass", "education", "marital_status", "occupation", "relationship", "decade", "days"]


def discrete_adult(adult):
    adult.execute("CREATE TABLE t AS SELECT *, age // 10 AS decade, hours_per_week // 8 AS days FROM adult")
    found = adult.table("t").to_arrow_table()
    x = [found[name].combine_chunks().dictionary_encode("encode").indices.to_numpy() for name in DISCRETE]
    return x, (found["income"].to_numpy() == ">50K") * 1, (found["sex"].to_numpy() == "Male") * 1


@may_warn("roc leaves a gap")
@pytest.mark.slow_except("hffnb-pooled")
@pytest.mark.parametrize("smoothing", ["pooled", "laplace"])
@pytest.mark.parametrize("method", PAPER_METHODS)
def test_decisions_on_adult_are_the_papers(adult, method, smoothing):
    expected = reference.decide(method, *discrete_adult(adult), smoothing, t=0.7)
    options = {"t": 0.7} if method == "roc" else {}
    model = fairsql.fit(adult, "t", target="income", features=DISCRETE, method=method, smoothing=smoothing, **options)
    assert (scored(adult, model) == expected).mean() >= 0.999


@pytest.mark.slow
def test_nbns_is_scikit_learns_categorical_naive_bayes(adult):
    x, y, _ = discrete_adult(adult)
    odds = CategoricalNB(alpha=1).fit(np.transpose(x), y).predict_log_proba(np.transpose(x)) @ [-1, 1]
    model = fairsql.fit(adult, "t", target="income", features=DISCRETE, method="nbns", smoothing="laplace")
    assert (scored(adult, model) == (odds >= 0)).mean() >= 0.999
    assert scored(adult, model, column="margin") == pytest.approx(odds, abs=0.0005 * len(DISCRETE) + 0.001)


@may_warn("Ties in the score")
@pytest.mark.parametrize("smoothing", ["pooled", "laplace"])
def test_points_are_thousandths_of_the_log_likelihood_ratio(con, t, smoothing):
    _, y, _ = as_arrays(t)
    for row in fairsql.fit(con, "t", features="x0", smoothing=smoothing).scorecard.to_pylist():
        ratio = reference.likelihood_ratio([t["x0"]], y, t["sex"] == row["sex"], smoothing)
        assert row["points"] == round(1000 * np.log(ratio[t["x0"] == row["bin"]][0]))
        assert row["rows"] == np.sum((t["x0"] == row["bin"]) & (t["sex"] == row["sex"]))


def test_adult_is_selected_at_its_label_share_in_each_group(adult, adult_model):
    (share,) = adult.execute("SELECT avg((income = '>50K')::INT) FROM adult").fetchone()
    found = adult_model.predict(adult, "adult").aggregate("avg(fair_decision::INT)", "sex").fetchall()
    assert np.ravel(found) == pytest.approx([share, share], abs=0.001)
    for group in adult_model.groups.to_pylist():
        assert group["q"] == pytest.approx(1 / (1 + np.exp(group["cutoff"] / 1000)))


@pytest.mark.slow
def test_adult_held_out(adult):
    held_out = fairsql.cross_validate(adult, "adult")
    assert held_out.accuracy >= 0.832
    assert abs(held_out.discrimination_score) <= 0.005


@pytest.mark.slow
def test_adult_held_out_by_sex_and_race(adult):
    assert fairsql.cross_validate(adult, "adult", sensitive=["sex", "race"]).impact_ratio >= 0.85


@pytest.mark.slow_except("roc")
@pytest.mark.parametrize("method", METHODS)
def test_the_groups_names_do_not_matter(con, t, method):
    put(con, t | {"sex": np.where(t["sex"] == "M", "A", "B")}, "swapped")
    first, second = (scored(con, fairsql.fit(con, name, method=method), name) for name in ("t", "swapped"))
    assert (first == second).all()
