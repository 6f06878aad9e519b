"""One scorecard for everybody."""

import numpy as np
import pytest

import fairsql
from fairsql._scorecards import blind_search
from tests.support.expect import may_warn, refused, warns
from tests.support.fitting import FINE_BINS, accuracy, applicants, people, points_of, put, rates, scored


@may_warn("Balancing has")
@pytest.mark.slow
@pytest.mark.parametrize("method", ["affnb", "afflr"])
def test_a_blind_model_closes_the_gap_without_reading_the_group(con, method):
    columns = put(con, people(3000))
    model = fairsql.fit(con, "t", method=method, blind=True)
    assert "sex" not in model.sql("t", reasons=2)
    con.execute("CREATE VIEW u AS SELECT * EXCLUDE (sex, y) FROM t")
    decisions = scored(con, model, "u")
    assert np.ptp(rates(decisions, columns["sex"])) < 0.005
    assert decisions.mean() == pytest.approx(np.mean(columns["y"] == "good"), abs=0.005)
    with warns("may not at 0.100"):
        fresh = model.recalibrate(con, "u", rate=0.1)
    assert scored(con, fresh, "u").mean() == pytest.approx(0.1, abs=0.005)


@pytest.mark.slow
@may_warn("Ties in the score", "is a copy of sex", "The impact ratio is")
def test_a_blind_model_says_when_it_cannot_close_the_gap(con, t):
    con.execute("UPDATE t SET x0 = sex")
    with warns("blind=True leaves a gap of 1.000"):
        fairsql.fit(con, "t", features="x0", blind=True, rate=0.5)
    with refused("min_impact_ratio=0.8 cannot be met: the best ratio reached is 0.000"):
        fairsql.fit(con, "t", features="x0", blind=True, rate=0.5, min_impact_ratio=0.8)
    con.execute("UPDATE t SET sex = if(rowid < 5, 'F', 'M')")
    with refused("two groups large enough.*'F'"):
        fairsql.fit(con, "t", blind=True)


@pytest.mark.slow
@may_warn("Balancing has", "Ties in the score")
def test_a_tolerance_of_zero_that_is_missed_is_said(con):
    put(con, applicants(997))
    with warns("leaves a gap of 0.00[0-9]*[1-9]"):
        fairsql.fit(con, "t", blind=True, tolerance=0)


@may_warn("Balancing has")
@pytest.mark.slow_except("best-afflr")
@pytest.mark.parametrize("method", ["affnb", "afflr"])
@pytest.mark.parametrize("rate", [0.3, "best"], ids=["0.9", "best"])
def test_each_column_is_balanced_by_itself(con, method, rate):
    columns = put(con, applicants())
    options = {"sensitive": ["sex", "race"], "method": method, "rate": rate}
    model = fairsql.fit(con, "t", blind=True, min_impact_ratio=0.9, **options)
    decisions, free = scored(con, model), scored(con, fairsql.fit(con, "t", constraint="none", **options))
    ratios = [np.divide(*np.sort(rates(decisions, columns[name]))[[0, -1]]) for name in ("sex", "race")]
    assert min(ratios) >= 0.9
    looser = scored(con, fairsql.fit(con, "t", blind=True, min_impact_ratio=0.6, **options))
    assert accuracy(looser, columns) > accuracy(decisions, columns)
    assert np.divide(*np.sort(rates(free, columns["sex"]))) < 0.6
    assert rate == "best" or decisions.mean() == pytest.approx(rate, abs=0.005)
    assert "race" not in model.sql("t")


@may_warn("Balancing has")
@pytest.mark.slow_except("0.3-affnb")
@pytest.mark.parametrize("method", ["affnb", "afflr"])
@pytest.mark.parametrize("rate", [0.3, "best"])
def test_a_blind_search_does_not_overshoot_its_ratio(con, method, rate):
    """The labels' own ratio is far lower, so the most accurate card lies just above the limit."""
    columns = put(con, applicants())
    options = {"sensitive": ["sex", "race"], "method": method, "rate": rate, "bins": FINE_BINS}
    decisions = scored(con, fairsql.fit(con, "t", blind=True, min_impact_ratio=0.7, **options))
    group_rates = [rates(decisions, columns[name]) for name in ("sex", "race")]
    assert 0.7 <= min(min(by_group) / max(by_group) for by_group in group_rates) < 0.73


@pytest.mark.slow
@may_warn("Balancing has")
def test_small_and_missing_groups_are_reported_but_not_balanced(con):
    columns = applicants()
    columns["race"] = np.where(columns["id"] < 40, "r4", np.where(columns["id"] < 200, None, columns["race"]))
    put(con, columns)
    with warns("not balanced: race = 'r4', 'NULL'"):
        model = fairsql.fit(con, "t", sensitive="race", blind=True)
    found = dict(zip(*(model.groups[name].to_pylist() for name in ("race", "selection_rate")), strict=True))
    assert found.keys() == {"r1", "r2", "r3", "r4", None}
    assert np.ptp([found[race] for race in ("r1", "r2", "r3")]) < 0.005


@pytest.mark.slow
@may_warn("Balancing has")
def test_rewarding_arrears_is_named_and_monotone_forbids_it(con):
    rng = np.random.default_rng(0)
    b, skill = rng.random(4000) < 0.5, rng.normal(size=4000)
    arrears, income = np.minimum(rng.poisson(0.5 + 2.5 * b), 7), np.round(skill - b, 1)
    good = rng.logistic(size=4000) < 1.5 * income - 0.2 * arrears
    region = np.char.add("z", rng.binomial(4, 0.25 + 0.5 * b).astype(str))
    put(con, {"sex": b, "arrears": arrears, "income": income, "region": region, "y": np.where(good, "good", "bad")})
    with warns("wrong way round, because no card was found.*monotone=.*arrears '5' above '0'"):
        free = fairsql.fit(con, "t", blind=True)
    assert points_of(free, "arrears")["5"] > points_of(free, "arrears")["0"]
    held = fairsql.fit(con, "t", blind=True, monotone={"arrears": "down", "income": "up"})
    assert points_of(held, "arrears")["5"] <= points_of(held, "arrears")["0"]
    assert np.ptp(rates(scored(con, held), b)) < 0.01


@may_warn("Balancing has")
def test_a_search_that_is_cut_short_says_so(con, monkeypatch):
    monkeypatch.setattr(blind_search, "MAX_STEPS", 1)
    put(con, applicants(1000))
    with pytest.warns(fairsql.FairSQLWarning) as caught:
        fairsql.fit(con, "t", sensitive=["sex", "race"], blind=True)
    assert any("leaves a gap of" in str(warning.message) for warning in caught)


@pytest.mark.slow
@may_warn("Balancing has")
def test_a_blind_scorecard_is_one_card(con):
    put(con, applicants(1000))
    card = fairsql.fit(con, "t", blind=True).scorecard.to_pydict()
    assert set(card["sex"]) == {None}
    assert len(set(zip(card["feature"], card["bin"], strict=True))) == len(card["bin"])
    assert sum(card["rows"]) == 1000 * 4


@pytest.mark.slow
@may_warn("Balancing has", "Ties in the score")
def test_a_comparison_of_blind_models_leaves_out_those_that_read_the_group(con):
    put(con, applicants(600))
    assert list(fairsql.compare(con, "t", blind=True, folds=2, tolerance=0.05)) == ["affnb", "nbns"]
    with refused("'hffnb' would read the group"):
        fairsql.compare(con, "t", methods=["affnb", "hffnb"], blind=True)
