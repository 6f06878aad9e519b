"""A small table chooses the regression's penalty."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.special import expit

import fairsql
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
