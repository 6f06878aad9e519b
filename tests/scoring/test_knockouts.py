"""Knock-outs refuse a row whatever its points, and every figure is of those final decisions."""

import duckdb
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import fairsql
from fairsql import FairSQLError, FairSQLWarning

pytestmark = pytest.mark.filterwarnings("ignore::fairsql.FairSQLWarning")

ROLES = {"target": "repaid", "favorable": 1, "sensitive": "sex", "knockout": ["bankrupt", "fraud"]}
FEATURES = ["income", "years", "grade"]


def applicants(rows=1500, seed=0):
    random = np.random.default_rng(seed)
    woman = random.random(rows) < 0.4
    income = np.round(random.normal(50, 12, rows) - 5 * woman)
    years = random.integers(0, 12, rows)
    grade = random.integers(0, 5, rows)
    bankrupt = random.random(rows) < np.where(woman, 0.3, 0.05)
    log_odds = (income - 50) / 10 + (years - 6) / 5 + (grade - 2) / 3 - bankrupt
    return pd.DataFrame(
        {
            "id": np.arange(rows),
            "sex": np.where(woman, "F", "M"),
            "income": income,
            "years": years,
            "grade": np.array(list("EDCBA"))[grade],
            "bankrupt": pd.array(np.where(~bankrupt & (years == 3), None, bankrupt), dtype="boolean"),
            "fraud": random.choice(["no", " Yes", None], rows, p=[0.9, 0.04, 0.06]),
            "copies": random.integers(1, 4, rows),
            "repaid": (random.random(rows) < 1 / (1 + np.exp(-log_odds))).astype(int),
        }
    )


@pytest.fixture
def con():
    con = duckdb.connect()
    con.from_df(applicants()).create("loans")
    return con


def fit(con, table="loans", **options):
    return fairsql.fit(con, table, **{**ROLES, "features": FEATURES, **options})


def view_rates(con, model, weight="1", table="loans"):
    model.create_view(con, table, name="decided", replace=True)
    query = f"SELECT sum({weight} * fair_decision::INT) / sum({weight}) FROM decided GROUP BY sex ORDER BY sex"
    return [rate for (rate,) in con.sql(query).fetchall()]


def rates(result):
    return result.groups["selection_rate"].to_pylist()


GOALS = [
    *({"method": method} for method in ("affnb", "cv2nb", "hffnb", "roc", "nb", "nbns", "afflr")),
    {"constraint": "none", "rate": 0.5},
    {"constraint": "equal_opportunity"},
    {"constraint": "equalized_odds", "tolerance": 0.1},
    {"rate": "best"},
    {"rate": 0.9, "tie_break": "id"},
    {"places": 1200},
    {"tolerance": 0.05, "rate": 0.8},
    {"min_impact_ratio": 0.9, "tie_break": "id"},
    {"weight": "copies"},
    {"blind": True, "rate": 0.3},
    {"blind": True, "min_impact_ratio": 0.8, "rate": 0.3, "method": "afflr"},
]


@pytest.mark.slow_except("{'method': 'hffnb'}")
@pytest.mark.parametrize("options", GOALS, ids=str)
def test_every_rate_and_ratio_equals_plain_sql_on_the_view(con, options):
    model = fit(con, **options)
    expected = view_rates(con, model, options.get("weight", "1"))
    audit = model.audit(con, "loans")
    assert rates(model) == pytest.approx(expected)
    assert rates(audit) == pytest.approx(expected)
    assert audit.impact_ratio == pytest.approx(min(expected) / max(expected))
    assert audit.impact_ratio >= options.get("min_impact_ratio", 0) - 1e-9
    refused = "bankrupt OR trim(fraud) = 'Yes'"
    assert con.sql(f"SELECT DISTINCT fair_decision, fair_status FROM decided WHERE {refused}").fetchall() == [
        (False, "knocked_out")
    ]


@pytest.mark.slow
def test_knocked_out_rows_do_not_train_the_card_and_the_rest_make_up_the_rate(con):
    model = fit(con, rate=0.4, tie_break="id")
    passed = fairsql.Query("SELECT * FROM loans WHERE (bankrupt OR trim(fraud) = 'Yes') IS NOT TRUE")
    without = fit(con, passed, knockout=None)
    assert model.scorecard.select(["bin", "points"]) == without.scorecard.select(["bin", "points"])
    assert view_rates(con, model) == pytest.approx([0.4, 0.4], abs=0.002)
    assert model.id != fit(con, rate=0.4, tie_break="id", knockout="bankrupt").id


@pytest.mark.slow
def test_a_rate_out_of_reach_is_said_and_spare_places_go_to_other_groups(con):
    with pytest.warns(FairSQLWarning, match=r"selection rate of 0.800 out of reach for 'F' \(at most 0.6"):
        fit(con, rate=0.8)
    with pytest.warns(FairSQLWarning, match="out of reach for 'F'"):
        model = fit(con, places=1150, tie_break="id")
    view_rates(con, model)
    assert con.sql("SELECT count(*) FROM decided WHERE fair_decision").fetchall() == [(1150,)]
    with pytest.warns(FairSQLWarning, match="put the 1,400 places out of reach"):
        fit(con, places=1400, constraint="none")
    with pytest.raises(FairSQLError, match=r"cannot be met.*Knock-outs refuse"):
        fit(con, rate=0.8, min_impact_ratio=0.95, blind=True)


def test_a_group_that_is_wholly_knocked_out_has_a_rate_of_zero(con, tmp_path):
    table = fairsql.Query("SELECT * REPLACE (sex = 'F' AS bankrupt) FROM loans")
    model = fit(con, table)
    model.save(tmp_path / "model.json")
    model = fairsql.Model.load(tmp_path / "model.json")
    assert rates(model)[0] == 0
    assert "knockout" in str(model)
    assert model.predict(con, table, reasons=2).shape[0] == 1500
    with pytest.raises(FairSQLError, match="Every row of 'F' is refused"):
        fit(con, table, min_impact_ratio=0.8)


def test_they_keep_their_margin_and_rank_lowest(con):
    model = fit(con)
    scored = model.predict(con, "loans").df()
    assert scored["fair_margin"].notna().all()
    ranked = scored["fair_margin"].where(scored["fair_status"] != "knocked_out", -1e9)
    auc = roc_auc_score(scored["repaid"], ranked)
    assert model.audit(con, "loans").auc == pytest.approx(auc)
    check = model.check(con, "loans")
    assert check.ok
    assert check.auc == pytest.approx(auc)
    assert check.score_psi == pytest.approx(0, abs=1e-9)
    assert max(check.features["psi"].to_pylist()) == pytest.approx(0, abs=1e-9)


def test_reasons_and_statuses_agree_in_sql_and_python(con):
    model = fit(con)
    output = {"reasons": 3, "reason_labels": {"fraud": "Fraud flag"}, "undecided": ["unseen_value"]}
    odd = applicants(200, seed=1)
    odd.loc[::3, "grade"] = "new"
    odd.loc[::7, "sex"] = "X"
    odd.loc[::11, "fraud"] = "maybe"
    odd.loc[::13, "fraud"] = "Y"
    for row in model.predict(con, odd, **output).to_arrow_table().to_pylist():
        decided = model.decide(row, **output)
        assert decided == {name: row[name] for name in decided}
        expected = ["bankrupt"] * bool(row["bankrupt"]) + ["Fraud flag"] * (row["fraud"] in (" Yes", "Y"))
        assert [row[f"fair_reason_{n + 1}"] for n in range(len(expected))] == expected
        assert (row["fair_status"] == "knocked_out") == bool(expected)
        assert not expected or row["fair_decision"] is False
        assert row["fraud"] != "maybe" or row["fair_status"] != "ok"


@pytest.mark.slow
def test_recalibration_calibration_diff_and_gates_count_the_final_decisions(con):
    con.from_df(applicants(seed=2)).create("later")
    model = fit(con, rate=0.4, tie_break="id")
    fresh = model.recalibrate(con, "later", rate=0.5)
    assert rates(fresh) == pytest.approx(view_rates(con, fresh, table="later"))
    assert rates(fresh) == pytest.approx([0.5, 0.5], abs=0.002)
    outside = fairsql.calibrate(con, "loans", score="income", rate=0.5, tie_break="id", **ROLES)
    assert rates(outside) == pytest.approx(view_rates(con, outside))
    assert rates(outside) == pytest.approx([0.5, 0.5], abs=0.002)

    plain = fit(con, rate=0.4, knockout=None)
    before = plain.predict(con, "loans", keep="id").order("id").df()["fair_decision"].to_numpy(bool)
    after = model.predict(con, "loans", keep="id").order("id").df()["fair_decision"].to_numpy(bool)
    assert model.diff(con, "loans", plain).lost == (before & ~after).sum()
    with pytest.raises(fairsql.GateError):
        fit(con, rate=0.9).write_scores(con, "loans", into="batch", max_gap=0.1)


@pytest.mark.slow
def test_folds_hold_every_row_and_reach_the_rate(con):
    held_out = fairsql.cross_validate(con, "loans", features=FEATURES, rate=0.4, **ROLES)
    assert sum(held_out.groups["rows"].to_pylist()) == 1500
    assert rates(held_out) == pytest.approx([0.4, 0.4], abs=0.03)
    # At a rate that nobody can reach, every fold selects nearly all who pass.
    passing = view_rates(con, fit(con, rate=0.99))
    assert rates(fairsql.cross_validate(con, "loans", features=FEATURES, rate=0.99, **ROLES)) == pytest.approx(
        passing, abs=0.01
    )
    search = fairsql.alternatives(con, "loans", features=FEATURES, rate=0.3, folds=2, **ROLES)
    assert "baseline" in str(search)


@pytest.mark.parametrize(
    ("knockout", "message"),
    [("years", "holds 2, 3"), ("grade", "yes/no"), ("sex", "also sensitive"), ("repaid", "cannot be the target")],
)
def test_bad_columns_are_refused(con, knockout, message):
    with pytest.raises(FairSQLError, match=message):
        fit(con, knockout=knockout, features=["income"])


@pytest.mark.slow
def test_a_check_fails_when_the_rules_stop_reading_their_columns(con):
    model = fit(con, knockout="fraud")  # it refuses 4%, which is within every limit on rates

    def problems(fraud, rows=1500, **limits):
        batch = fairsql.Query(f"SELECT * REPLACE ({fraud} AS fraud) FROM loans WHERE id < {rows}")
        return model.check(con, batch, **limits).problems

    share = (applicants().fraud == " Yes").mean()
    assert not problems("fraud")
    assert problems("NULL::TEXT") == (f"The share of rows that are knocked out went from {share:.1%} to 0.0%.",)
    assert not problems("NULL::TEXT", rows=40)  # chance explains it
    assert not problems("NULL::TEXT", max_rate_change=None)
    assert problems("if(id = 7, 'suspected', fraud)") == (
        "fraud: 'suspected' is neither yes nor no, so it knocks nobody out.",
    )
