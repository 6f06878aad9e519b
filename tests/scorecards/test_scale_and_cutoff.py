"""Whole points on a scale, a given cutoff, and the figures of each bin."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from sklearn.linear_model import LogisticRegression

import fairsql
from tests.support.cards import CARD, ROLES, as_table, loans
from tests.support.expect import refused, text, warns

pytestmark = pytest.mark.filterwarnings("ignore::fairsql.FairSQLWarning")

SCALE = (600, 50, 20)
LEARNED = {"features": ["income", "bureau", "home"], "special": {"bureau": [-9]}}


@pytest.fixture
def con(con):
    con.from_df(loans()).create("loans")
    return con


def fit(con, **options):
    return fairsql.fit(con, "loans", **ROLES | options)


ONE_CARD = {
    "scale": {"constraint": "none", "scale": SCALE},
    "scale and cutoff": {"constraint": "none", "scale": SCALE, "cutoff": 490, "weight": "copies"},
    "cutoff": {"constraint": "none", "cutoff": 100.5},
    "scale and places": {"constraint": "none", "scale": SCALE, "places": 400, "tie_break": "id"},
    "blind scale": {"blind": True, "scale": SCALE, "min_impact_ratio": 0.9},
    "blind coarse scale": {"blind": True, "scale": (50, 1, 4), "min_impact_ratio": 0.85},
    "blind cutoff": {"blind": True, "cutoff": 100, "min_impact_ratio": 0.9},
    "blind scale and cutoff": {"blind": True, "scale": SCALE, "cutoff": 490, "min_impact_ratio": 0.9},
}
GIVEN = {
    "cutoff": {"cutoff": 520, "weight": "copies"},
    "best": {"rate": "best"},
    "parity": {"constraint": "demographic_parity", "min_impact_ratio": 0.9, "tie_break": "id"},
    "opportunity": {"constraint": "equal_opportunity"},
    "odds": {"constraint": "equalized_odds", "tolerance": 0.2},
}
CASES = {
    **{f"{m} {name}": LEARNED | goal | {"method": m} for m in ("affnb", "afflr") for name, goal in ONE_CARD.items()},
    **{f"given {name}": goal | {"scorecard": as_table(CARD)} for name, goal in GIVEN.items()},
}


@pytest.mark.slow_except("affnb cutoff")
@pytest.mark.parametrize("options", CASES.values(), ids=CASES)
def test_every_rate_and_ratio_equals_plain_sql_on_the_view(con, options):
    model = fit(con, knockout="bankrupt", **options)
    model.create_view(con, "loans", "decided", points=True)
    weight = options.get("weight", "1")
    query = f"SELECT sum({weight} * fair_decision::INT) / sum({weight}) FROM decided GROUP BY sex ORDER BY sex"
    expected = [rate for (rate,) in con.sql(query).fetchall()]
    audit = model.audit(con, "loans")
    assert model.groups["selection_rate"].to_pylist() == pytest.approx(expected)
    assert audit.groups["selection_rate"].to_pylist() == pytest.approx(expected)
    assert audit.impact_ratio == pytest.approx(min(expected) / max(expected))
    assert audit.impact_ratio >= options.get("min_impact_ratio", 0) - 1e-9

    decided = con.table("decided").df()
    if "cutoff" in options:
        assert (decided.fair_decision == ((decided.fair_points >= options["cutoff"]) & ~decided.bankrupt)).all()
    if "scale" in options:
        assert model.scorecard["points"].type == pa.int64()
        assert (decided.filter(like="fair_points_").sum(axis=1) == decided.fair_points).all()
    if "places" in options:
        assert decided.fair_decision.sum() == options["places"]


@pytest.mark.slow_except("afflr")
@pytest.mark.parametrize("method", ["affnb", "afflr"])
def test_scaled_points_mean_the_odds_that_the_scale_says(con, method):
    model = fit(con, constraint="none", scale=SCALE, method=method, **LEARNED)
    scored = model.predict(con, "loans", points=True).df()
    line = LogisticRegression(C=1e9, tol=1e-8).fit(scored[["fair_points"]] - 600, scored.repaid)
    assert np.log(2) / line.coef_[0, 0] == pytest.approx(20, rel=0.04)
    assert line.intercept_[0] == pytest.approx(np.log(50), abs=0.15)
    assert scored.fair_margin.tolist() == (scored.fair_points - model.groups["cutoff"][0].as_py()).tolist()
    assert "600 points at odds of 50 to 1" in text(model)
    assert fairsql.fit(con, "loans", **model.options).id == model.id
    with refused("on a scale already"):
        model.sql("loans", scale=SCALE)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"scale": SCALE}, "scale= is for a model that treats everybody alike"),
        ({"cutoff": 0}, "cutoff= is for a model that treats everybody alike"),
        ({"cutoff": 0, "method": "roc"}, "does not use cutoff="),
        ({"scale": SCALE, "method": "nbns"}, "does not use scale="),
        ({"cutoff": 0, "rate": 0.3, "constraint": "none"}, "cutoff=.*rate="),
        ({"cutoff": float("nan"), "constraint": "none"}, "cutoff= must be a number"),
        ({"cutoff": 1e12, "constraint": "none"}, "beyond the total of any scorecard"),
        ({"scale": (600, 50), "constraint": "none"}, "scale= takes a score"),
        ({"scale": (600, 50, 0.01), "constraint": "none"}, "rounds all bins to the same points"),
    ],
    ids=str,
)
def test_what_has_no_meaning_is_refused_by_name(con, options, message):
    with refused(message):
        fit(con, **LEARNED, **options)


def test_a_cutoff_in_another_unit_is_a_warning(con):
    with warns("This cutoff selects nobody"):
        fit(con, constraint="none", scale=SCALE, cutoff=5000, **LEARNED)


def test_only_a_model_with_one_cutoff_is_recalibrated_to_one(con):
    with refused("one for each group"):
        fit(con, **LEARNED).recalibrate(con, "loans", cutoff=0)
    moved = fit(con, constraint="none", cutoff=0, **LEARNED).recalibrate(con, "loans", rate=0.2)
    assert "given cutoff" not in text(moved)


@pytest.mark.slow_except("0.3-False-<=-FLOAT")
@pytest.mark.parametrize("score_type", ["FLOAT", "DOUBLE", "DECIMAL(4, 1)"])
@pytest.mark.parametrize(("higher_is_better", "reaches"), [(True, ">="), (False, "<=")])
@pytest.mark.parametrize("cutoff", [0.3, 0.7])
def test_a_cutoff_on_another_score_selects_the_rows_on_it_too(con, score_type, higher_is_better, reaches, cutoff):
    con.execute(f"CREATE TABLE t AS SELECT sex, id % 11 AS n, (nullif(n, 10) / 10)::{score_type} AS p FROM loans")
    query = f"SELECT avg((nullif(n, 10) {reaches} {cutoff * 10:.0f})::INT) FROM t GROUP BY sex ORDER BY sex"
    expected = [rate for (rate,) in con.sql(query).fetchall()]
    options = {"score": "p", "sensitive": "sex", "higher_is_better": higher_is_better}
    model = fairsql.calibrate(con, "t", constraint="none", cutoff=cutoff, **options)
    moved = fairsql.calibrate(con, "t", constraint="none", rate=0.5, **options).recalibrate(con, "t", cutoff=cutoff)
    audit = fairsql.audit(con, "t", cutoff=cutoff, **options)
    for result in (model, moved, model.audit(con, "t"), audit):
        assert result.groups["selection_rate"].to_pylist() == pytest.approx(expected)
    assert model.groups["cutoff"].to_pylist() == [cutoff, cutoff]
    assert f"Selected: p {reaches} {cutoff}" in text(audit)


def test_an_audit_at_a_cutoff_has_error_rates(con):
    audit = fairsql.audit(con, "loans", score="income", cutoff=45, **ROLES)
    scored = loans().dropna(subset="income")
    assert audit.accuracy == pytest.approx(((scored.income >= 45) == scored.repaid).mean())
    with refused("cutoff= is about a score"):
        fairsql.audit(con, "loans", cutoff=45, sensitive="sex")
    with refused("cutoff= cannot be combined with decision="):
        fairsql.audit(con, "loans", score="income", decision="repaid", cutoff=45, sensitive="sex")


def test_each_bins_figures_are_those_of_the_labelled_rows(con):
    frame = loans().assign(repaid=lambda rows: rows.repaid.mask(rows.id % 5 == 0))
    model = fairsql.fit(con, frame, features=["home"], constraint="none", weight="copies", **ROLES)
    card = model.scorecard.to_pandas().set_index("bin").sort_index()
    counts = pd.crosstab(frame.home, frame.repaid, frame.copies, aggfunc="sum")
    shares = counts / counts.sum()
    woe = np.log(shares[1] / shares[0])
    assert card.labelled.tolist() == counts.sum(axis=1).tolist()
    assert card.favorable_rate.tolist() == pytest.approx((counts[1] / counts.sum(axis=1)).tolist())
    assert card.woe.tolist() == pytest.approx(woe.tolist())
    assert card.iv.tolist() == pytest.approx(((shares[1] - shares[0]) * woe).tolist())


def test_a_new_column_gives_way_to_a_sensitive_one_of_its_name(con):
    frame = loans().rename(columns={"sex": "reason"})
    model = fairsql.fit(con, frame, features=["home"], **ROLES | {"sensitive": "reason"})
    assert set(model.scorecard["reason"].to_pylist()) == {"F", "M"}
    assert model.scorecard.column_names[-2:] == ["reason_", "start_points"]
