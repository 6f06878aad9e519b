"""A small table chooses the regression's penalty."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.special import expit

import fairsql
from fairsql._features import binning
from fairsql._scorecards import logistic, penalty

pytestmark = pytest.mark.filterwarnings("ignore::fairsql.FairSQLWarning")

LEVELS = np.arange(10)
TRUE_POINTS = {"trend": 0.15 * LEVELS, "spike": 3.0 * (LEVELS == 4), "noise": 0.0 * LEVELS}


@pytest.fixture(scope="module")
def loans():
    random = np.random.default_rng(0)
    columns = {name: random.integers(0, 10, 800) for name in TRUE_POINTS}
    log_odds = sum(points[columns[name]] for name, points in TRUE_POINTS.items()) - 1
    return pd.DataFrame(columns | {"sex": random.choice(["F", "M"], 800), "y": random.random(800) < expit(log_odds)})


def fitted_points(con, loans):
    cuts = {name: LEVELS[1:].tolist() for name in ("trend", "spike")}
    model = fairsql.fit(con, loans, method="afflr", constraint="none", bins=cuts, categorical="noise")
    card = model.scorecard.to_pandas()
    return {name: card[card["feature"] == name].set_index("bin")["points"] / 1000 for name in TRUE_POINTS}


@pytest.mark.slow
def test_noise_is_smoothed_and_a_real_spike_is_kept(con, loans, monkeypatch):
    chosen = fitted_points(con, loans)
    monkeypatch.setattr(penalty, "MOST_ROWS", 0)
    plain = fitted_points(con, loans)
    for name in ("trend", "noise"):
        assert np.std(chosen[name] - TRUE_POINTS[name]) < 0.8 * np.std(plain[name] - TRUE_POINTS[name])
    assert chosen["spike"].iloc[4] - chosen["spike"].median() > 2


def test_the_card_is_the_optimum_under_the_chosen_penalty(con, loans, monkeypatch):
    penalties = []

    def recording(*arguments):
        penalties.append(penalty.choose_penalty(*arguments))
        return penalties[-1]

    monkeypatch.setattr(logistic, "choose_penalty", recording)
    points = fitted_points(con, loans)
    levels = {"trend": LEVELS, "spike": LEVELS, "noise": points["noise"].index.astype(int).to_numpy()}
    design = np.hstack([*(loans[[name]].to_numpy() == levels[name] for name in points), np.ones((len(loans), 1))])
    signs = np.where(loans["y"], 1, -1)

    def loss(parameters):
        return (
            np.logaddexp(0, -signs * (design @ parameters)).sum() + parameters @ penalties[0].hessian @ parameters / 2
        )

    optimum = minimize(loss, np.zeros(design.shape[1])).x
    assert np.concatenate(list(points.values())) == pytest.approx(optimum[:-1], abs=0.01)


def steady_trend(rows, seed=0):
    random = np.random.default_rng(seed)
    income = random.random(rows).round(3)
    repaid = random.random(rows) < expit(2 * income - 1)
    return pd.DataFrame({"income": income, "sex": random.choice(["F", "M"], rows), "y": repaid})


@pytest.mark.slow
def test_a_steady_trend_gets_more_bins_on_a_small_table(con, monkeypatch):
    def rows_by_bin(**options):
        model = fairsql.fit(con, steady_trend(800), constraint="none", **options)
        return model.scorecard["rows"].to_pylist()

    smoothed = {"method": "afflr", "monotone": {"income": "up"}}
    proven = rows_by_bin(method="afflr")
    assert len(proven) < 5
    assert len(rows_by_bin(**smoothed)) in (9, 10, 11)
    assert rows_by_bin(method="afflr", monotone="auto") == rows_by_bin(**smoothed)
    assert min(rows_by_bin(**smoothed, min_bin_share=0.15)) >= 120
    assert len(rows_by_bin(**smoothed, bins={"income": [0.5]})) == 2
    assert rows_by_bin(method="affnb", monotone={"income": "up"}) == proven
    monkeypatch.setattr(binning, "SMALL_TABLE_ROWS", 799)
    assert rows_by_bin(**smoothed) == proven


@pytest.mark.slow
def test_compare_gives_each_method_its_own_bins(con):
    table = steady_trend(600)
    options = {"monotone": {"income": "up"}, "folds": 2}
    comparison = fairsql.compare(con, table, methods=["afflr", "affnb"], **options)
    assert list(comparison) == ["afflr", "affnb"]
    for method, audit in comparison.items():
        assert audit.groups == fairsql.cross_validate(con, table, method=method, **options).groups
