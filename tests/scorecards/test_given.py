"""A given scorecard keeps its points and their unit, and is a model like any other."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import fairsql
from tests.support.cards import CARD, ROLES, as_table, by_hand, loans, points_by_hand
from tests.support.expect import may_warn, refused, text, warns

pytestmark = may_warn("no bin of")


@pytest.fixture
def con(con):
    con.from_df(loans()).create("loans")
    return con


def fit(con, card=CARD, table="loans", **options):
    return fairsql.fit(con, table, scorecard=as_table(card), **ROLES | options)


def scores(con, model, table="loans", **output):
    return model.predict(con, table, **output).order("id").df()


def test_totals_margins_and_decisions_are_those_worked_out_by_hand(con):
    model = fit(con, cutoff=520.5)
    scored = scores(con, model, points=True)
    totals = by_hand(loans())
    assert scored.fair_points.to_numpy() == pytest.approx(totals, abs=1e-9)
    assert scored.fair_margin.to_numpy() == pytest.approx(totals - 520.5, abs=1e-9)
    assert (scored.fair_decision == (totals.round(3) >= 520.5)).all()
    for feature, points in points_by_hand(loans()).items():
        assert scored[f"fair_points_{feature}"].to_numpy() == pytest.approx(points)
    assert model.method == "given"
    assert model.groups["cutoff"].to_pylist() == [520.5, 520.5]
    assert model.groups["selection_rate"].to_pylist() == pytest.approx(
        scored.groupby("sex").fair_decision.mean().tolist()
    )
    assert "at the given cutoff of 520.5" in text(model)


def test_a_value_in_no_bin_gets_the_mean_with_a_warning_and_is_never_a_reason(con):
    with warns(r"no bin of 'home' for \d+ rows .* 'boat'"):
        model = fit(con, cutoff=520)
    boats = scores(con, model, reasons=3).query("home == 'boat' and income > 0")
    assert set(boats.fair_status) == {"unseen_value"}
    assert "home" not in boats.filter(like="reason").to_numpy()


def test_the_scorecard_shows_the_card_as_it_was_given(con):
    shown = fit(con, cutoff=520).scorecard.select(["feature", "bin", "points", "reason"]).to_pylist()
    assert {tuple(row.values()) for row in shown} == set(CARD)


def test_it_needs_no_labels_and_no_groups(con):
    con.execute("CREATE TABLE bare AS SELECT * EXCLUDE (repaid, sex) FROM loans")
    model = fairsql.fit(con, "bare", scorecard=as_table(CARD), cutoff=520, sensitive=[])
    assert model.target is None
    assert model.id == fit(con, cutoff=520).id
    assert model.scorecard["woe"].null_count == model.scorecard.num_rows
    with refused("probability=True needs labels"):
        model.sql("bare", probability=True)


def test_a_named_constraint_gives_each_group_a_cutoff_on_the_one_card(con):
    model = fit(con, constraint="demographic_parity", rate=0.4, tie_break="id")
    scored = scores(con, model, points=True)
    assert scored.fair_points.to_numpy() == pytest.approx(by_hand(loans()))
    assert scored.groupby("sex").fair_decision.mean().tolist() == pytest.approx([0.4, 0.4], abs=0.002)
    assert model.scorecard.num_rows == len(CARD)
    assert fairsql.fit(con, "loans", **model.options).id == model.id


def test_the_probability_is_that_of_a_regression_on_the_total(con):
    scored = scores(con, fit(con, cutoff=520), points=True, probability=True)
    totals = scored[["fair_points"]] - 520
    expected = LogisticRegression(C=1e9).fit(totals, scored.repaid).predict_proba(totals)[:, 1]
    assert scored.fair_probability.to_numpy() == pytest.approx(expected, abs=0.01)


def test_decide_agrees_with_the_query(con):
    model = fit(con, cutoff=520, knockout="bankrupt")
    output = {"points": True, "reasons": 3, "probability": True}
    result = model.predict(con, "loans", **output).limit(150)
    for values in result.fetchall():
        row = dict(zip(result.columns, values, strict=True))
        answer = model.decide(row, **output)
        assert answer == pytest.approx({name: row[name] for name in answer})


@pytest.mark.slow
def test_it_is_audited_checked_and_compared_like_any_model(con):
    model = fit(con, cutoff=520)
    scored = scores(con, model, points=True)
    assert model.audit(con, "loans").auc == pytest.approx(roc_auc_score(scored.repaid, scored.fair_points))
    check = model.check(con, "loans")
    assert check.ok
    assert check.score_psi == pytest.approx(0, abs=1e-9)
    assert check.features["psi"].to_pylist() == pytest.approx([0, 0, 0], abs=1e-9)
    stricter = model.recalibrate(con, "loans", cutoff=540)
    assert stricter.id == fit(con, cutoff=540).id
    assert stricter.diff(con, "loans", model).lost == scored.fair_points.between(520, 540, "left").sum()


def test_drivers_are_in_the_cards_unit(con):
    model = fit(con, cutoff=520)
    means = pd.DataFrame(points_by_hand(loans())).groupby(loans().sex).mean()
    gaps = {row["feature"]: row["gap"] for row in model.drivers.to_pylist()}
    assert gaps == pytest.approx((means.loc["M"] - means.loc["F"]).to_dict())


def test_it_is_saved_registered_and_refitted_whole(con, tmp_path):
    model = fit(con, cutoff=520)
    model.save(tmp_path / "model.json")
    loaded = fairsql.Model.load(tmp_path / "model.json")
    assert loaded == model
    assert fairsql.fit(con, "loans", **loaded.options).scorecard == model.scorecard
    registry = fairsql.Registry(con)
    registry.add("card", model)
    assert registry.get("card") == model


def test_the_constant_is_part_of_the_id(con):
    raised = [("basepoints", None, 401, None), *CARD[1:]]
    assert fit(con, raised, cutoff=520).id != fit(con, cutoff=520).id


def test_cross_validation_decides_as_the_card_does(con):
    known = fairsql.Query("FROM loans WHERE home <> 'boat'")
    held_out = fairsql.cross_validate(con, known, scorecard=as_table(CARD), cutoff=520, folds=2, **ROLES)
    audit = fit(con, table=known, cutoff=520).audit(con, known)
    assert (held_out.selection_rate, held_out.auc) == pytest.approx((audit.selection_rate, audit.auc))


@pytest.mark.parametrize("goal", [{"cutoff": -520}, {"blind": True, "rate": 0.5}, {"constraint": "demographic_parity"}])
def test_a_card_on_which_more_points_are_worse_is_refused(con, goal):
    with refused("clearly fewer points"):
        fit(con, [(feature, name, -points, None) for feature, name, points, _ in CARD], **goal)


def test_the_edges_of_bins_are_exact_in_a_column_of_many_values(con):
    random = np.random.default_rng(0)
    edges = [-7.3, 0.0, 0.1, 1000.25]
    near = [np.nextafter(edge, side) for edge in (-7.3, 1000.25) for side in (edge, np.inf)]
    amounts = np.concatenate([random.normal(0, 1, 900), random.normal(1000, 3, 900), edges, near, [-9.0, -9.0001]])
    table = pa.table({"id": np.arange(len(amounts)), "amount": amounts})
    names = ["<= -7.3", "(-7.3, 0]", "(0, 0.1]", "(0.1, 1000.25]", "> 1000.25", "special -9"]
    card = [("amount", name, points, None) for points, name in enumerate(names)]
    model = fairsql.fit(con, table, scorecard=as_table(card), cutoff=2, sensitive=[])
    expected = np.where(amounts == -9, 5, np.searchsorted(edges, amounts))
    assert scores(con, model, table, points=True).fair_points.tolist() == expected.tolist()
    assert model.scorecard["rows"].to_pylist() == np.bincount(expected).tolist()


@pytest.mark.parametrize(
    "options",
    [
        {"method": "afflr"},
        {"features": ["income"]},
        {"scale": (600, 50, 20)},
        {"monotone": "auto"},
        {"bins": {"income": [3]}},
    ],
    ids=lambda options: next(iter(options)),
)
def test_options_for_learning_are_refused_by_name(con, options):
    with refused(f"scorecard=.* {next(iter(options))}="):
        fit(con, cutoff=520, **options)


def edited(row, **changes):
    """The card with one row changed. Rows are numbered from 1."""
    fields = dict(zip(("feature", "bin", "points", "reason"), CARD[row - 1], strict=True)) | changes
    return [*CARD[: row - 1], tuple(fields.values()), *CARD[row:]]


BAD_CARDS = {
    "gap": (edited(3, bin="[42, 55)"), r"row 3 .*gap from 40 to 42, between it and row 2"),
    "gap at a point": (edited(3, bin="(40, 55)"), r"row 3 .*gap at 40"),
    "gap at the end": (edited(4, bin="[55, 70)"), r"row 4 .*gap above it: \d+ rows"),
    "overlap": (edited(3, bin="[35, 55)"), r"row 3 .*overlaps row 2"),
    "overlap at a point": (edited(3, bin="[40, 55]"), r"row 4 .*overlaps row 3"),
    "category twice": (edited(11, bin="rent, OWN"), r"row 11 .*overlaps row 10.*both hold"),
    "unknown feature": (edited(2, feature="incme"), r"row 2 .*no such column. Did you mean 'income'"),
    "no feature": (edited(2, feature=None), r"row 2 .*names no feature"),
    "sensitive feature": ([*CARD, ("sex", "F", 1, None)], r"row 12 .*sensitive"),
    "words for points": (edited(5, points="ten"), r"row 5 .*'ten', are not a number"),
    "no points": (edited(5, points=None), r"row 5 .*no points"),
    "infinite points": (edited(5, points="inf"), r"row 5 .*not a number"),
    "unreadable bin": (edited(2, bin="low"), r"row 2 .*cannot be read"),
    "no bin": (edited(2, bin=None), r"row 2 .*no bin"),
    "backwards": (edited(3, bin="[55, 40)"), r"row 3 .*lower end first"),
    "unnamed codes": (edited(8, bin="special"), r"row 8 .*which values are special"),
    "two constants": ([*CARD, ("intercept", None, 1, None)], r"row 12 .*second constant"),
}


@pytest.mark.parametrize(("card", "message"), BAD_CARDS.values(), ids=BAD_CARDS)
def test_a_bad_card_is_an_error_that_names_the_row(con, card, message):
    with refused(message):
        fit(con, card, cutoff=520)


def test_ranges_for_numbers_that_are_held_as_text_are_refused(con):
    with refused("row 2 .*the column is text"):
        fit(con, table=fairsql.Query("SELECT * REPLACE (income::TEXT AS income) FROM loans"), cutoff=520)


def test_a_ratio_without_a_constraint_is_refused_with_both_ways_to_meet_it(con):
    with refused("min_impact_ratio= would do nothing. Pass blind=True .* or constraint="):
        fit(con, min_impact_ratio=0.9)


def test_cards_by_group_are_refused(con):
    by_group = fairsql.fit(con, "loans", features=["income", "home"], tie_break="id", **ROLES)
    with refused("card of a second group"):
        fairsql.fit(con, "loans", scorecard=by_group.scorecard, cutoff=0, **ROLES)
