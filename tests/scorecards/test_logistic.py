"""Points fitted by logistic regression, held against scikit-learn's."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

import fairsql
from fairsql._scorecards import logistic as regression
from fairsql._scorecards import penalty
from tests.support.expect import may_warn, never_warns, text, warns
from tests.support.fitting import accuracy, assert_nearest_rate, people, put, scored


@pytest.fixture(autouse=True)
def as_on_a_large_table(monkeypatch):
    """Only a large table keeps the plain penalty that scikit-learn has. test_penalty.py covers the small ones."""
    monkeypatch.setattr(penalty, "MOST_ROWS", 0)


def assert_is_scikit_learns(con, columns, weights=None, within=0.02):
    """Each group's log-odds are those of an L2-penalised regression with C=1, but for the intercept."""
    put(con, columns if weights is None else {"w": weights} | columns)
    with never_warns("converged"):
        model = fairsql.fit(con, "t", method="afflr", weight=None if weights is None else "w")
    margins = scored(con, model, column="margin")
    design = np.hstack([columns[name][:, None] == np.unique(columns[name]) for name in model.features])
    for sex in np.unique(columns["sex"]):
        own = columns["sex"] == sex
        fitted = LogisticRegression(C=1, tol=1e-9, solver="newton-cholesky")
        fitted.fit(design[own], columns["y"][own] == "good", None if weights is None else weights[own])
        assert np.std(margins[own] - fitted.decision_function(design[own])) < within
    return model


@pytest.mark.slow_except("FM")
@pytest.mark.parametrize("groups", ["FM", "FMX"])
def test_each_group_gets_its_own_regression(con, groups):
    model = assert_is_scikit_learns(con, people(1500, groups=groups))
    assert "The regression converged" in text(model)


@may_warn("Ties in the score")
def test_a_single_feature(con):
    assert_is_scikit_learns(con, people(features=1))


def test_weights(con, t):
    assert_is_scikit_learns(con, t, np.random.default_rng(0).integers(1, 50, size=1000) / 10)


@pytest.mark.slow
def test_duplicate_features_share_their_points(con, t):
    model = assert_is_scikit_learns(con, {"copy": t["x0"], "again": t["x0"]} | t)
    card = model.scorecard.to_pylist()
    copy, original = ([row["points"] for row in card if row["feature"] == name] for name in ("copy", "x0"))
    assert copy == pytest.approx(original, abs=2)


@may_warn("suggests leakage")
@pytest.mark.slow
@may_warn("The impact ratio is")
def test_separable_data(con, t):
    columns = t | {"y": np.where(t["x1"] > 1, "good", "bad")}
    assert_is_scikit_learns(con, columns, within=0.05)
    best = fairsql.fit(con, "t", method="afflr", rate="best", tolerance=1)
    assert accuracy(scored(con, best), columns) == 1


@pytest.mark.slow
def test_a_table_too_wide_for_the_full_hessian(con):
    assert_is_scikit_learns(con, people(600, features=42), within=0.1)


def test_it_says_when_it_has_not_converged_and_still_equalises(con, t, monkeypatch):
    monkeypatch.setattr(regression, "MAX_PASSES", 1)
    with warns("has not converged after 1 pass"):
        model = fairsql.fit(con, "t", method="afflr")
    assert_nearest_rate(scored(con, model, column="margin"), np.mean(t["y"] == "good"), t["sex"])
