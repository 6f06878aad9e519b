"""Audits of groups that are given as probabilities."""

import csv
import pickle

import duckdb
import numpy as np
import openpyxl
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st

import fairsql
from fairsql import FairSQLError, Query
from fairsql._audit.gates import failures
from tests.support.probabilities import GROUPS, decisions_table, inferred, loans_table

RACE = inferred(3)
CERTAIN = ", ".join(f"(truth = '{name}')::INT AS {name}" for name in GROUPS[:3])


@pytest.fixture(scope="module")
def con():
    with duckdb.connect() as connection:
        connection.register("made", decisions_table(6000, [0.6, 0.35, 0.58]))
        connection.execute("CREATE TABLE t AS FROM made")
        yield connection


def audit(con, table="t", **options):
    table = Query(table) if " " in table else table
    return fairsql.audit(con, table, **{"decision": "approved", "inferred": RACE} | options)


def column(result, name):
    return result.groups[name].to_pylist()


def changed(replacements):
    return f"SELECT * REPLACE ({replacements}) FROM t"


@pytest.mark.parametrize("rates", [[0.6, 0.3], [0.9, 0.2, 0.5], [0.6, 0.4, 0.5, 0.7, 0.3, 0.45]])
def test_estimates_and_errors_agree_with_statsmodels(con, rates):
    table = decisions_table(30_000, rates)
    names = GROUPS[: len(rates)]
    result = fairsql.audit(con, table, decision="approved", inferred={"race": names}, reference="white")
    frame = table.to_pandas()
    fit = sm.OLS(frame["approved"].astype(float), frame[names]).fit(cov_type="HC0")

    assert column(result, "race") == names
    np.testing.assert_allclose(column(result, "selection_rate"), fit.params, rtol=1e-9)
    np.testing.assert_allclose(column(result, "rows"), frame[names].sum(), rtol=1e-7)
    np.testing.assert_allclose(column(result, "selected"), fit.params * frame[names].sum(), rtol=1e-7)
    weighted = np.array([np.average(frame["approved"], weights=frame[name]) for name in names])
    np.testing.assert_allclose(column(result, "weighted_rate"), weighted, rtol=1e-9)
    np.testing.assert_allclose(column(result, "weighted_ratio"), weighted / weighted[0], rtol=1e-9)
    np.testing.assert_allclose(result._comparison.estimates.errors, fit.bse, rtol=0.003)
    limits = np.column_stack([column(result, "selection_rate_low"), column(result, "selection_rate_high")])
    np.testing.assert_allclose(limits, fit.conf_int(), atol=0.003)
    z_scores = [fit.t_test(f"{name} = white").tvalue.item() for name in names[1:]]
    np.testing.assert_allclose(column(result, "z_score")[1:], z_scores, rtol=0.003)
    p_values = [fit.t_test(f"{name} = white").pvalue.item() for name in names[1:]]
    np.testing.assert_allclose(column(result, "p_value")[1:], p_values, atol=0.001)


@pytest.mark.slow
@settings(max_examples=12, derandomize=True, deadline=None)
@given(st.integers(20, 400), st.lists(st.sampled_from([0, 0.1, 0.5, 1]), min_size=3, max_size=3), st.integers(0, 99))
def test_certain_groups_give_the_ordinary_audit(con, rows, rates, seed):
    con.register("few", decisions_table(rows, rates, seed))
    certain = Query(f"SELECT * REPLACE ({CERTAIN}) FROM few")
    estimated = fairsql.audit(con, certain, decision="approved", weight="copies", inferred=RACE)
    ordinary = fairsql.audit(con, certain, decision="approved", weight="copies", sensitive="truth")
    for name in ("rows", "selected", "selection_rate", "selection_rate_low", "impact_ratio", "four_fifths"):
        assert estimated.groups.sort_by("race")[name].to_pylist() == pytest.approx(column(ordinary, name), abs=1e-5)
    assert estimated.rows == ordinary.rows
    assert estimated.impact_ratio_interval == pytest.approx(ordinary.impact_ratio_interval, abs=1e-6)
    assert estimated.parity_gap_interval == pytest.approx(ordinary.parity_gap_interval, abs=1e-6)


def test_a_slice_is_the_audit_of_its_rows_and_a_weight_is_copies(con):
    sliced = audit(con, by="region", weight="copies").by["north"]
    alone = audit(con, "SELECT t.* FROM t, range(3) AS r(i) WHERE i < copies AND region = 'north'")
    assert sliced.rows == alone.rows
    for name in ("selection_rate", "selection_rate_low", "weighted_ratio", "p_value"):
        assert column(sliced, name) == pytest.approx(column(alone, name))


def test_slices_say_what_more_they_assume(con):
    table = decisions_table(500, [0.6, 0.4, 0.5])
    for by in (None, "region"):
        notes = fairsql.audit(con, table, decision="approved", inferred=inferred(3), by=by).notes
        assert any("the probabilities hold there" in note for note in notes) == bool(by)


def test_rows_without_probabilities_are_shown_and_set_aside(con):
    blanks = ", ".join(f"if(copies = 0, NULL, {name}) AS {name}" for name in RACE["race"])
    result = audit(con, changed(blanks))
    rows, rate = con.execute("SELECT count(*), avg(approved::INT) FROM t WHERE copies = 0").fetchone()
    last = result.groups.to_pylist()[-1]
    assert (last["race"], last["set_aside"], result.rows) == (None, "unknown", 6000)
    assert (result.unknown_group, last["selection_rate"]) == pytest.approx((rows, rate))
    assert result.impact_ratio == pytest.approx(audit(con, "FROM t WHERE copies > 0").impact_ratio)


def test_figures_that_need_each_rows_group_are_none(con):
    result = audit(con, target="repaid", favorable=True)
    assert result.accuracy == pytest.approx(con.execute("SELECT avg((approved = repaid)::INT) FROM t").fetchone()[0])
    assert result.equal_opportunity_gap is result.equalized_odds_gap is None
    for name in ("true_positive_rate", "false_positive_rate_low", "precision", "accuracy", "auc"):
        assert column(result, name) == [None] * 3
    assert any("need each row's own group" in note for note in result.notes)


@pytest.mark.parametrize("spread", ["0", "0.002 * copies"])
def test_probabilities_that_say_nothing_pass_nothing(con, spread):
    result = audit(con, changed(f"0.6 - {spread} AS white, 0.3 + {spread} AS black, 0.1 AS hispanic"))
    assert (result.four_fifths, result.impact_ratio) == ("too few to tell", None)
    assert column(result, "selection_rate") == [None] * 3
    assert result.selection_rate == pytest.approx(audit(con).selection_rate)
    assert "cannot tell" in failures(result._outcomes, {"min_impact_ratio": 0.1}, "interval")[0]
    assert "cannot be told apart" in str(result)


def test_a_rate_past_one_is_clipped_and_does_not_pass(con):
    result = audit(con, changed("white < 0.99 OR copies > 0 AS approved"))
    assert column(result, "selection_rate")[1:] == [1, 1]
    assert result.impact_ratio > 0.8
    assert set(column(result, "four_fifths")) == {"too few to tell"}
    assert any("clipped" in note for note in result.notes)


def test_a_group_without_decisions_fails_the_gates(con):
    result = audit(con, changed("if(truth = 'black' AND copies > 0, NULL, copies > 1) AS approved"))
    assert result.four_fifths != "not below"
    assert "left out" in failures(result._outcomes, {"min_impact_ratio": 0.1})[0]


def test_a_group_that_passes_only_by_regression_does_not_pass(con):
    """Half of one group lives among people who are all refused, and who are set aside."""
    table = """
        SELECT white, black, hispanic, i % 10 < tenths AS approved
        FROM (VALUES (1, 0, 0, 6), (0, 0.5, 0.5, 3), (0, 0.5, 0.5, 3), (0, 1, 0, 6), (0, 0, 1, 0))
            AS v(white, black, hispanic, tenths), range(3000) AS r(i)
    """
    result = audit(con, table, unknown="hispanic")
    assert (result.impact_ratio, column(result, "weighted_ratio")[1]) == pytest.approx((1, 0.75))
    assert result.four_fifths == "below"
    assert "probability-weighted" in failures(result._outcomes, {"min_impact_ratio": 0.8})[0]
    assert not failures(result._outcomes, {"min_impact_ratio": 0.7})


@pytest.mark.parametrize(("decision", "worst"), [("approved", "race"), ("copies > (sex = 'F')::INT", "sex")])
def test_recorded_and_inferred_attributes_are_each_judged(con, decision, worst):
    table = changed(f"{decision} AS approved")
    both = audit(con, table, sensitive="sex", by="region", reference={"race": "white"})
    alone = {"race": audit(con, table, reference="white"), "sex": audit(con, table, sensitive="sex", inferred=None)}
    assert (both.rows, both.four_fifths) == (6000, "below")
    assert (both.impact_ratio, both.parity_gap) == pytest.approx((alone[worst].impact_ratio, alone[worst].parity_gap))
    for name, expected in alone.items():
        assert column(both.marginals[name], "impact_ratio") == pytest.approx(column(expected, "impact_ratio"))
    assert column(both, "attribute") == ["sex"] * 2 + ["race"] * 3
    assert list(both.by["north"].marginals) == ["sex", "race"]
    (problem,) = failures(both._outcomes, {"min_impact_ratio": 0.8})
    assert f"by {worst}" in problem
    assert str(pickle.loads(pickle.dumps(both))) == str(both)


def test_a_model_is_audited_by_inferred_groups(con):
    con.register("loans", loans_table(4000))
    model = fairsql.fit(con, "loans", target="repaid", favorable=True, features=["income", "history"], method="nbns")
    result = model.audit(con, "loans", inferred=RACE)
    outside = audit(con, model.sql("loans"), decision="fair_decision")
    assert column(result.marginals["race"], "selection_rate") == pytest.approx(column(outside, "selection_rate"))
    assert result.auc == model.audit(con, "loans").auc
    assert column(result.marginals["race"], "auc") == [None] * 3


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        ("t", {"inferred": ["white", "black"]}, "takes an attribute's name"),
        ("t", {"inferred": {"race": "white"}}, "needs 2 to 12"),
        ("t", {"inferred": {"race": ["white", "blak"]}}, "black"),
        ("t", {"inferred": {"race": ["white", "sex"]}}, "numeric"),
        ("t", {"inferred": inferred(2)}, "do not add up to about 1"),
        (changed("100 * white AS white"), {}, "percentages"),
        (changed("white + 1 AS white, black - 1 AS black"), {}, "negative"),
        (changed("'inf'::DOUBLE AS white"), {}, "In 6,000 of the rows"),
        (changed(", ".join(f"'nan'::DOUBLE AS {name}" for name in GROUPS[:3])), {}, "missing in every row"),
        ("t", {"inferred": {"sex": GROUPS[:3]}, "sensitive": "sex"}, "both in sensitive="),
        ("t", {"inferred": None}, "sensitive= or inferred="),
        ("t", {"control": "region"}, "control="),
        ("t", {"score": "copies"}, "score="),
        ("t", {"person": "copies"}, "person="),
        ("t", {"stages": [False, True]}, "stages="),
        ("t", {"privileged": "white"}, "reference="),
        ("t", {"reference": "asian"}, "not among"),
    ],
)
def test_bad_input_is_refused(con, table, options, message):
    with pytest.raises(FairSQLError, match=message):
        audit(con, table, **options)


@pytest.mark.slow_except("sensitive1")
@pytest.mark.parametrize("sensitive", [None, ["sex", "region"]])
def test_every_output_says_that_it_is_an_estimate(con, tmp_path, sensitive):
    options = {"target": "repaid", "favorable": True, "by": "applied", "period": "month"}
    result = audit(con, sensitive=sensitive, **options)
    result.report(tmp_path / "a.html")
    result.save(tmp_path / "a.csv")
    result.save(tmp_path / "a.xlsx")
    sheets = [str(list(sheet.values)) for sheet in openpyxl.load_workbook(tmp_path / "a.xlsx")]
    texts = [str(result), (tmp_path / "a.html").read_text(), (tmp_path / "a.csv").read_text(), " ".join(sheets)]
    for text in texts:
        assert "are estimates from probabilities" in " ".join(text.split())
        assert "weighted" in text
    with (tmp_path / "a.csv").open(encoding="utf-8-sig") as file:
        black = next(row for row in csv.DictReader(file) if row["group"] == "black")
    assert float(black["weighted_rate"]) == pytest.approx(column(result.marginals["race"], "weighted_rate")[1])
