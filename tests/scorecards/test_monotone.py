"""Points never move against a feature's direction."""

import duckdb
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import LinearConstraint, minimize
from scipy.special import expit

import fairsql
from fairsql._scorecards import penalty
from tests.support.expect import may_warn, never_warns, text, warns
from tests.support.fitting import METHODS, applicants, points_of, put, scored

pytestmark = may_warn("Ties in the score", "leaves a gap", "cutoff of their own", "not balanced")
DIRECTIONS = {"arrears": "down", "income": "up", "age": "up"}
CASES = [*({"method": method} for method in METHODS), {"blind": True}, {"blind": True, "method": "afflr"}]


@pytest.fixture(scope="module")
def shared():
    with duckdb.connect() as con:
        put(con, applicants(1500))
        con.execute("UPDATE t SET sex = 'tiny' WHERE id < 10; UPDATE t SET income = NULL WHERE id % 20 = 0")
        con.execute("CREATE VIEW pair AS FROM t WHERE id >= 10")
        yield con


@pytest.mark.slow_except("affnb")
@pytest.mark.parametrize("options", CASES, ids=lambda options: "-".join(map(str, options.values())))
@may_warn("Balancing has")
def test_moving_a_feature_the_wrong_way_never_raises_the_margin(shared, options):
    table = "pair" if options.get("method") in ("cv2nb", "roc") else "t"
    model = fairsql.fit(shared, table, monotone=DIRECTIONS, **options)
    rows = shared.table(table).to_arrow_table().to_pylist()

    @given(st.sampled_from(rows[:12]) | st.sampled_from(rows), st.sampled_from([*DIRECTIONS]), st.integers(1, 40))
    def never_rises(row, feature, by):
        worse = row | {feature: row[feature] and row[feature] + (by if DIRECTIONS[feature] == "down" else -by)}
        assert model.decide(worse)["fair_margin"] <= model.decide(row)["fair_margin"]

    never_rises()
    for sex in set(model.scorecard["sex"].to_pylist()):
        for feature, direction in DIRECTIONS.items():
            points = [own for name, own in points_of(model, feature, sex=sex).items() if name != "missing"]
            assert points == sorted(points, reverse=direction == "down")


def test_auto_follows_the_labels_and_the_missing_bin_is_free(shared):
    model = fairsql.fit(shared, "pair", monotone="auto", features=["arrears", "income", "region"])
    assert "monotone arrears down, income up" in text(model)
    points = points_of(model, "income", sex="A")
    assert min(points.values()) < points["missing"] < max(points.values())


@pytest.mark.slow_except("{'constraint': 'none'}")
@pytest.mark.parametrize("options", [{}, {"method": "afflr"}, {"constraint": "none"}, {"method": "nb"}], ids=str)
def test_a_direction_against_the_labels_is_named(shared, options):
    with warns("points of 'income' go only down, but the labels clearly do not.*or pass 'up'") as caught:
        fairsql.fit(shared, "pair", monotone={"income": "down", "arrears": "down"}, **options)
    assert not any("'arrears'" in str(each.message) for each in caught)


def test_cross_validation_names_it_too(shared):
    with warns("points of 'income' go only down"):
        fairsql.cross_validate(shared, "pair", monotone={"income": "down"}, folds=2)


def put_shaped(con, log_odds, seed=0, rows=2000):
    """The labels follow `log_odds(x, in_b)`, and also a second feature."""
    rng = np.random.default_rng(seed)
    x = rng.integers(-4, 5, rows)
    other = rng.normal(size=rows)
    in_b = rng.random(rows) < 0.2
    good = rng.logistic(size=rows) < log_odds(x, in_b) + other
    put(con, {"sex": np.where(in_b, "B", "A"), "x": x, "other": other, "y": np.where(good, "good", "bad")})


def test_auto_warns_when_neither_direction_fits(con):
    put_shaped(con, lambda x, in_b: np.where(abs(x) < 2, 1.5, -1))
    with warns(r"points of 'x' go only (up|down), .* Leave it out of monotone=\.$"):
        fairsql.fit(con, "t", monotone="auto")


def test_a_group_whose_own_labels_run_against_the_direction_is_named(con):
    put_shaped(con, lambda x, in_b: np.where(in_b, -x, x) / 2)
    with warns("points of 'x' go only up, but the labels in 'B' clearly do not"):
        fairsql.fit(con, "t", monotone={"x": "up"})
    with never_warns("monotone="):  # with one card, no group has points of its own to lose
        fairsql.fit(con, "t", monotone={"x": "up"}, constraint="none")


@pytest.mark.slow_except("2")
@pytest.mark.parametrize("seed", range(3))
def test_a_feature_that_says_nothing_may_have_either_direction(con, seed):
    put_shaped(con, lambda x, in_b: 0, seed, rows=400)
    with never_warns("monotone="):
        for direction in ("up", "down"):
            fairsql.fit(con, "t", monotone={"x": direction})


def test_the_monotone_regression_is_a_general_optimisers(con, monkeypatch):
    monkeypatch.setattr(penalty, "MOST_ROWS", 0)  # so that the penalty is the plain one below
    columns, cuts = (
        put(con, applicants(2000)),
        {"arrears": [1, 2, 3], "income": [20, 30, 50], "age": [25, 35, 45, 55, 65]},
    )
    model = fairsql.fit(con, "t", method="afflr", constraint="none", features=[*cuts], bins=cuts, monotone=DIRECTIONS)
    x = np.hstack([np.eye(len(own) + 1)[np.digitize(columns[name], own)] for name, own in cuts.items()])
    good, steps, start = columns["y"] == "good", [], 0
    for name, own in cuts.items():
        sign = 1 if DIRECTIONS[name] == "up" else -1
        steps += [sign * np.diff(np.eye(x.shape[1] + 1)[start : start + len(own) + 1], axis=0)]
        start += len(own) + 1

    def loss(w):
        z = x @ w[:-1] + w[-1]
        error = expit(z) - good
        return np.sum(np.logaddexp(0, z) - good * z) + w[:-1] @ w[:-1] / 2, np.append(x.T @ error + w[:-1], error.sum())

    bounds = LinearConstraint(np.vstack(steps), 0)
    best = minimize(loss, np.zeros(start + 1), jac=True, constraints=bounds, method="SLSQP", tol=1e-10)
    assert np.abs(np.vstack(steps) @ best.x).min() < 1e-6  # some direction does bind
    margins, expected = scored(con, model, column="margin"), x @ best.x[:-1]
    assert margins - margins.mean() == pytest.approx(expected - expected.mean(), abs=0.01)
