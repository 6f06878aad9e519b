import logging
from datetime import date

import numpy as np
import pandas as pd
import pytest
from fairlearn import metrics as fairlearn
from scipy import stats
from scipy.stats import binomtest
from sklearn.metrics import accuracy_score, normalized_mutual_info_score, precision_score

import fairsql
from fairsql import FairSQLError, FairSQLWarning
from tests.support.audit_tables import decided, people, store

RATES = {
    "selection_rate": fairlearn.selection_rate,
    "true_positive_rate": fairlearn.true_positive_rate,
    "false_positive_rate": fairlearn.false_positive_rate,
    "precision": precision_score,
    "accuracy": accuracy_score,
}


def exactly(value):
    return pytest.approx(value, abs=1e-9)


def unranked(audit):
    return audit.groups.drop_columns(["auc", "ks"])


def audit_of(con, *cells, **options):
    return fairsql.audit(con, decided(con, *cells), decision="d", sensitive="g", **options)


@pytest.fixture
def frame(con):
    rng = np.random.default_rng(1)
    rows = pd.DataFrame({"g": rng.choice(list("abc"), 900), "h": rng.choice(list("xy"), 900)})
    rows["y"] = (rng.random(900) < 0.4).astype(int)
    rows["d"] = (rng.random(900) < 0.2 + 0.4 * rows.y + 0.2 * (rows.g == "a")).astype(int)
    rows["w"], rows["copies"] = rng.integers(1, 5000, 900) / 1000, rng.integers(0, 4, 900)
    store(con, "t", rows)
    return rows


@pytest.mark.slow_except("sensitive0-None")
@pytest.mark.parametrize("weight", [None, "w"])
@pytest.mark.parametrize("sensitive", [["g"], ["g", "h"]])
def test_point_figures_equal_fairlearn(con, frame, sensitive, weight):
    audit = fairsql.audit(con, "t", decision="d", sensitive=sensitive, target="y", favorable=1, weight=weight)
    given = {"y_true": frame.y, "y_pred": frame.d, "sensitive_features": frame[sensitive]}
    weighted = {"sample_weight": frame[weight] if weight else np.ones(len(frame))}
    expected = fairlearn.MetricFrame(metrics=RATES, sample_params=dict.fromkeys(RATES, weighted), **given)
    for name in RATES:
        assert audit.groups[name].to_pylist() == exactly(expected.by_group[name].tolist())
    assert [audit.accuracy, audit.selection_rate] == exactly(expected.overall[["accuracy", "selection_rate"]].tolist())
    assert audit.parity_gap == exactly(fairlearn.demographic_parity_difference(**given, **weighted))
    assert audit.impact_ratio == exactly(fairlearn.demographic_parity_ratio(**given, **weighted))
    assert audit.equal_opportunity_gap == exactly(fairlearn.equal_opportunity_difference(**given, **weighted))
    assert audit.equalized_odds_gap == exactly(fairlearn.equalized_odds_difference(**given, **weighted))


def test_the_papers_figures(con, frame):
    audit = fairsql.audit(con, "t", decision="d", sensitive="g")
    assert audit.npi == exactly(normalized_mutual_info_score(frame.g, frame.d, average_method="geometric"))
    lift = pd.crosstab(frame.g, frame.d, normalize="index") / frame.d.value_counts(normalize=True)
    assert audit.eta == exactly(lift.to_numpy().max() - 1)
    assert audit.discrimination_score is None
    rates = frame.groupby("h").d.mean()
    for privileged, other in ("xy", "yx"):
        audit = fairsql.audit(con, "t", decision="d", sensitive="h", privileged=privileged)
        assert audit.discrimination_score == exactly(rates[privileged] - rates[other])


@pytest.mark.parametrize(("selected", "rows"), [(0, 5), (5, 5), (1, 3), (81, 263), (1, 2000)])
def test_rates_have_wilsons_interval(con, selected, rows):
    row = audit_of(con, ("a", True, selected), ("a", False, rows - selected)).groups.to_pylist()[0]
    expected = binomtest(selected, rows).proportion_ci(method="wilson")
    assert [row["selection_rate_low"], row["selection_rate_high"]] == exactly(list(expected))


def test_a_weight_is_that_many_copies_in_intervals_too(con, frame):
    store(con, "repeated", frame.loc[frame.index.repeat(frame.copies)])
    roles = {"decision": "d", "sensitive": "g", "target": "y", "favorable": 1}
    weighted, repeated = fairsql.audit(con, "t", weight="copies", **roles), fairsql.audit(con, "repeated", **roles)
    assert weighted.groups.equals(repeated.groups)
    assert weighted.impact_ratio_interval == repeated.impact_ratio_interval


def test_everyone_against_nobody_is_a_gap_of_one(con):
    audit = audit_of(con, ("a", "y", 40), ("b", "n", 40))
    assert (audit.parity_gap, audit.impact_ratio, audit.four_fifths) == (1, 0, "below")
    assert audit.groups["four_fifths"].to_pylist() == ["not below", "below"]
    assert audit.npi == exactly(1)


def test_none_of_five_is_too_few_to_tell(con):
    audit = audit_of(con, ("a", True, 900), ("a", False, 100), ("b", False, 5))
    few = audit.groups.to_pylist()[1]
    assert (few["selection_rate_low"], round(few["selection_rate_high"], 2)) == (0, 0.43)
    assert few["four_fifths"] == audit.four_fifths == "too few to tell"
    assert few["small"]
    assert "b *" in str(audit)


def test_what_is_undefined_is_none_and_no_pass(con):
    nobody = audit_of(con, ("a", False, 500), ("b", False, 500))
    assert (nobody.impact_ratio, nobody.impact_ratio_interval, nobody.accuracy, nobody.npi) == (None, None, None, 0)
    assert nobody.four_fifths == "too few to tell"
    for alone in (audit_of(con, ("a", True, 500)), audit_of(con, ("a", True, 500), ("b", None, 500))):
        assert (alone.parity_gap, alone.impact_ratio, alone.four_fifths) == (None, None, "too few to tell")

    store(con, "t", {"g": list("aabb"), "d": [1, 0, 0, 0], "y": [1, 0, 0, 0]})
    audit = fairsql.audit(con, "t", decision="d", sensitive="g", target="y", favorable=1)
    lacking = audit.groups.to_pylist()[1]
    assert lacking["true_positive_rate"] is lacking["true_positive_rate_low"] is lacking["precision"] is None
    assert audit.equal_opportunity_gap is audit.equalized_odds_gap is None


def test_null_groups_and_decisions_are_counted(con):
    audit = audit_of(con, ("a", True, 6), ("a", None, 3), ("b", False, 5), (None, True, 2), (" ", None, 1))
    assert (audit.rows, audit.unscored, audit.unknown_group) == (17, 4, 3)
    assert audit.groups.select(["g", "rows", "unscored", "selection_rate"]).to_pydict() == {
        "g": ["a", "b", None],
        "rows": [9, 5, 3],
        "unscored": [3, 0, 1],
        "selection_rate": [1, 0, 1],
    }
    assert "17; 4 with no decision; 3 with no known group" in str(audit)


def test_intersections_show_each_column_alone_too(con, frame):
    audit = fairsql.audit(con, "t", decision="d", sensitive=["g", "h"])
    assert audit.groups["rows"].to_pylist() == frame.groupby(["g", "h"]).size().tolist()
    for name in "gh":
        assert audit.marginals[name].groups.equals(fairsql.audit(con, "t", decision="d", sensitive=name).groups)
    assert str(audit).count("four-fifths\n") == 3


def test_by_finds_gaps_that_cancel_overall_in_one_scan(con, caplog):
    con.execute("""
        CREATE TABLE t AS SELECT i % 2 AS g, DATE '2025-01-01' + (i // 1000)::INT AS day,
            i // 2 % 10 < CASE WHEN i % 2 = i // 1000 THEN 7 ELSE 3 END AS d FROM range(2000) r(i)
    """)
    with caplog.at_level(logging.DEBUG, "fairsql"):
        audit = fairsql.audit(con, "t", decision="d", sensitive="g", by="day")
    assert sum("GROUP BY" in message for message in caplog.messages) == 1
    assert (audit.parity_gap, audit.four_fifths) == (0, "not below")
    assert {day: (part.rows, part.parity_gap, part.four_fifths) for day, part in audit.by.items()} == {
        date(2025, 1, day): (1000, exactly(0.4), "below") for day in (1, 2)
    }
    assert "2025-01-02" in str(audit)


@pytest.mark.parametrize(
    ("yes", "no", "selected"),
    [
        ("true", "false", None),
        ("1", "0", None),
        ("1", "-1", None),
        ("1.0::DOUBLE", "0.0::DOUBLE", None),
        ("1.0::DECIMAL(2, 1)", "0.0::DECIMAL(2, 1)", "yes"),
        ("CASE WHEN i % 3 = 0 THEN ' YES' ELSE 'yes' END", "'No'", None),
        ("'approved'", "'waiting'", None),
        ("'T'::ENUM('F', 'T')", "'F'::ENUM('F', 'T')", True),
        ("'Hire'", "'Skip'", "hire"),
        ("2", "1", "2"),
        ("false", "true", 0),
    ],
)
def test_decisions_in_any_spelling(con, yes, no, selected):
    con.execute(f"CREATE TABLE t AS SELECT i % 2 g, CASE WHEN i % 8 < 3 THEN {yes} ELSE {no} END d FROM range(80) r(i)")
    audit = fairsql.audit(con, "t", decision="d", sensitive="g", selected=selected)
    assert audit.groups["selection_rate"].to_pylist() == [0.5, 0.25]


def test_predictions_spelled_like_labels_mean_the_same(con):
    store(con, "t", {"g": list("aabb"), "d": list("uuuv"), "y": list("uuvv")})
    audit = fairsql.audit(con, "t", decision="d", sensitive="g", target="y", favorable="v")
    assert (audit.selection_rate, audit.accuracy) == (0.25, 0.75)


@pytest.mark.parametrize("kind", [int, bool])
def test_a_yes_that_could_mean_defaulted_is_not_guessed(con, kind):
    store(con, "t", {"g": list("aabb"), "d": np.array([1, 1, 1, 0], kind), "y": np.array([1, 1, 0, 0], kind)})
    roles = {"decision": "d", "sensitive": "g", "target": "y", "favorable": 0}
    with pytest.raises(FairSQLError, match="selected="):
        fairsql.audit(con, "t", **roles)
    assert fairsql.audit(con, "t", selected=0, **roles).accuracy == 0.75


def test_a_selected_value_that_never_occurs_is_not_silent(con):
    with pytest.warns(FairSQLWarning, match="never occurs"):
        audit_of(con, ("a", "hire", 5), ("b", "hire", 5), selected="hired")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"decision": "dd"}, "Did you mean 'd'"),
        ({"decision": "w"}, "at most two values"),
        ({"decision": "h"}, "Cannot tell which value"),
        ({"selected": 7}, "never occurs"),
        ({"favorable": 1}, "needs target="),
        ({"target": "copies"}, "at most two values"),
        ({"target": "y", "favorable": "maybe"}, "maybe"),
        ({"sensitive": []}, "sensitive"),
        ({"sensitive": 3}, "name"),
        ({"privileged": "z", "sensitive": "h"}, "'z'"),
        ({"weight": "g"}, "numeric"),
        ({"by": 3}, "list of names"),
    ],
)
def test_bad_input_is_named(con, frame, options, message):
    with pytest.raises(FairSQLError, match=message):
        fairsql.audit(con, "t", **{"decision": "d", "sensitive": "g", **options})
    assert con.sql("SELECT count(*) FROM t").fetchall() == [(900,)]


def test_empty_tables_and_too_many_slices_are_refused(con):
    con.execute("CREATE TABLE t AS SELECT i, i % 2 AS g, true AS d FROM range(1001) r(i)")
    with pytest.raises(FairSQLError, match="coarser"):
        fairsql.audit(con, "t", decision="d", sensitive="g", by="i")
    con.execute("DELETE FROM t")
    with pytest.raises(FairSQLError, match="empty"):
        fairsql.audit(con, "t", decision="d", sensitive="g")


@pytest.mark.slow_except("options0")
@pytest.mark.parametrize("options", [{}, {"sensitive": "job"}, {"by": "job"}])
def test_a_models_audit_is_that_of_its_decisions(con, fit, options):
    model = fit(weight="w")
    store(con, "batch", people(900, 5, groups=("F", "M", "X")))
    model.predict(con, "batch").create("scored")
    own = model.audit(con, "batch", **options)
    roles = {"decision": "fair_decision", "sensitive": "sex", "target": "outcome", "weight": "w"}
    outside = fairsql.audit(con, "scored", **roles | options)
    assert own.unscored > 0
    assert unranked(own) == unranked(outside)
    assert [*map(unranked, own.by.values())] == [*map(unranked, outside.by.values())]
    assert "these are not the fitted rows" in str(own)
    assert "these are the fitted rows" in str(model.audit(con, "train", **options))


def test_a_models_audit_needs_no_labels_but_refuses_strange_ones(con, fit):
    model = fit()
    store(con, "batch", people(300).drop(columns="outcome"))
    audit = model.audit(con, "batch")
    assert audit.accuracy is None
    assert audit.parity_gap is not None
    con.execute("CREATE VIEW dotted AS SELECT * REPLACE (outcome || '.' AS outcome) FROM train")
    with pytest.raises(FairSQLError, match=r"'approved\.'.*'approved'"):
        model.audit(con, "dotted")


@pytest.mark.parametrize(("rows", "verdict"), [(9, "too few to tell"), (10, "below")])
def test_a_verdict_takes_ten_decisions(con, rows, verdict):
    table = decided(con, ("a", 0, rows), ("b", 1, 100))
    assert fairsql.audit(con, table, decision="d", sensitive="g").four_fifths == verdict


def test_the_pairs_of_three_groups_share_the_five_percent(con):
    table = decided(con, ("a", 1, 20), ("a", 0, 80), ("b", 1, 50), ("b", 0, 50), ("c", 1, 70), ("c", 0, 30))
    a, c = (stats.binomtest(selected, 100).proportion_ci(1 - 0.05 / 3, "wilson") for selected in (20, 70))
    newcombe = (0.5 - np.hypot(0.7 - c.low, a.high - 0.2), 0.5 + np.hypot(c.high - 0.7, 0.2 - a.low))
    assert fairsql.audit(con, table, decision="d", sensitive="g").parity_gap_interval == exactly(newcombe)
