"""A blind card keeps the order of its bins, comes near the best card, and says what it changed."""

import re
import warnings
from itertools import permutations

import duckdb
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score
from statsmodels.stats.proportion import proportions_ztest

import fairsql
from tests.support import small_cards
from tests.support.expect import may_warn, never_warns, text, warns
from tests.support.fitting import FINE_BINS, accuracy, applicants, people, points_of, put, rates, scored
from tests.support.probabilities import inferred, loans_table

WEIGHTED = {"target": "y", "favorable": 1, "sensitive": "sex", "weight": "n"}


def card_holders(seed, groups, rows=1500):
    """Return a frame with a special code, missing values and categories, which all bear on the group and the label."""
    rng = np.random.default_rng(seed)
    group = rng.integers(groups, size=rows)
    handicap = rng.uniform(0.2, 1.5) * group / (groups - 1)
    late = np.where(rng.random(rows) < 0.3 - 0.1 * handicap, -2, np.minimum(rng.poisson(0.5 + handicap), 3))
    income = np.where(rng.random(rows) < 0.1 + 0.1 * handicap, np.nan, rng.normal(-handicap).round(1))
    job = np.clip(np.rint(rng.normal(2 + handicap)), 0, 4).astype(int)
    log_odds = np.where(late < 0, rng.normal(), -0.7 * late) + np.nan_to_num(income, nan=rng.normal())
    is_good = rng.logistic(size=rows) < log_odds + rng.normal(0, 0.6, 5)[job] + 0.7
    return pd.DataFrame(
        {
            "sex": np.array(list("ABC"))[group],
            "late": late,
            "income": income,
            "job": np.array(["clerk", "nurse", None, "cook", "pilot"])[job],
            "y": np.where(is_good, "good", "bad"),
        }
    )


def reversed_pairs(model):
    """Yield the feature, the worse bin and the better one, wherever the card has a clear order the wrong way round."""
    features = dict(list(model.scorecard.to_pandas().query("rows > 0").groupby("feature")))
    variances = [np.cov(bins["start_points"], aweights=bins["rows"], ddof=0) for bins in features.values()]
    for feature, bins in features.items():
        for worse, better in permutations(bins.itertuples(), 2):
            starts_below = better.start_points - worse.start_points > 0.01 * np.sqrt(sum(variances))
            if starts_below and worse.points > better.points and worse.favorable_rate < better.favorable_rate:
                labelled = np.array([better.labelled, worse.labelled])
                z_score, _ = proportions_ztest(labelled * [better.favorable_rate, worse.favorable_rate], labelled)
                if z_score > 2:
                    yield feature, worse.bin, better.bin


def assert_reversals_are_named(frame, **options):
    """Return the number of reversed pairs, having checked that a warning names each."""
    with duckdb.connect() as con, warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        model = fairsql.fit(con, frame, blind=True, special={"late": [-2]}, bins={"late": [1, 2, 3]}, **options)
    said = " ".join(str(warning.message) for warning in caught)
    pairs = list(reversed_pairs(model))
    for feature, worse, better in pairs:
        assert re.search(re.escape(f"{feature} {worse!r} above ") + "[^;]*" + re.escape(repr(better)), said)
    assert bool(pairs) == ("wrong way round" in said)
    return len(pairs)


@pytest.mark.slow
@settings(max_examples=12, deadline=None, derandomize=True)
@given(
    seed=st.integers(0, 10**6),
    groups=st.integers(2, 3),
    method=st.sampled_from(["affnb", "afflr"]),
    rate=st.sampled_from([0.3, 0.7, "best"]),
    scale=st.sampled_from([None, None, (600, 50, 20)]),
    goal=st.sampled_from([{}, {"tolerance": 0.05}, {"tolerance": 0.15}, {"constraint": "equal_opportunity"}]),
)
def test_no_clear_order_is_reversed_without_a_warning_that_names_it(seed, groups, method, rate, scale, goal):
    assert_reversals_are_named(card_holders(seed, groups), method=method, rate=rate, scale=scale, **goal)


@pytest.mark.slow
def test_the_order_is_kept_for_a_mild_goal_and_given_up_for_one_that_needs_it():
    frame = card_holders(4, groups=2)
    assert assert_reversals_are_named(frame, tolerance=0.2) == 0
    assert assert_reversals_are_named(frame, features=["late", "income"]) > 0


@may_warn("Balancing has", "Ties in the score")
@pytest.mark.slow
def test_the_search_comes_near_the_exact_optimum_of_a_mixed_integer_program(con):
    shortfalls = []
    for seed, groups in [(1, 2), (1, 3), (3, 2), (3, 3), (6, 2), (6, 3), (7, 2), (7, 3)]:
        cells = small_cards.cells(seed, groups=groups)
        model = fairsql.fit(
            con, cells.table(), method="afflr", rate="best", blind=True, min_impact_ratio=0.85, **WEIGHTED
        )
        assert model.scorecard["points"] != model.scorecard["start_points"]
        assert cells.ratio(cells.selected(model)) >= 0.85
        pairs = small_cards.ordered_pairs(cells, cells.points(model, "start_points"))
        shortfalls.append(small_cards.highest_accuracy(cells, 0.85, pairs) - cells.accuracy(cells.selected(model)))
    assert max(shortfalls) < 0.01
    assert np.mean(shortfalls) < 0.004


def figures_of(model, line):
    return [float(figure) for figure in re.search(rf"^{line}((?: +[\d.]+){{4}})$", str(model), re.MULTILINE)[1].split()]


@may_warn("Balancing has", "Ties in the score")
@pytest.mark.slow_except("plain")
@pytest.mark.parametrize(
    "options",
    [{"rate": 0.4}, {"rate": "best"}, {"rate": 0.4, "knockout": "bankrupt"}, {"cutoff": 490, "scale": (600, 50, 20)}],
    ids=["plain", "best", "knockout", "scaled"],
)
def test_the_summary_gives_the_figures_before_and_after(con, options):
    columns = applicants(1500)
    columns["bankrupt"] = columns["id"] % 9 == 0
    put(con, columns)
    options = options | {"sensitive": "sex", "exclude": "id", "bins": FINE_BINS}
    plain = fairsql.fit(con, "t", constraint="none", **options)
    blind = fairsql.fit(con, "t", blind=True, min_impact_ratio=0.8, **options)
    assert blind.scorecard["start_points"] == plain.scorecard["points"]
    assert plain.scorecard["start_points"].null_count == plain.scorecard.num_rows
    for line, model in (("before", plain), ("after", blind)):
        decisions = scored(con, model)
        margins = np.where(columns["bankrupt"] & ("knockout" in options), -99, scored(con, model, column="margin"))
        ratio = np.divide(*np.sort(rates(decisions, columns["sex"])))
        expected = [
            decisions.mean(),
            ratio,
            accuracy(decisions, columns),
            roc_auc_score(columns["y"] == "good", margins),
        ]
        assert figures_of(blind, line) == pytest.approx(expected, abs=0.00051)


@pytest.mark.slow
@may_warn("Balancing has", "leaves a gap", "may not at", "impact ratio")
def test_the_changes_are_saved_and_outlive_a_recalibration(con, tmp_path):
    put(con, applicants(1000))
    model = fairsql.fit(con, "t", sensitive="sex", blind=True, min_impact_ratio=0.8)
    model.save(tmp_path / "model.json")
    loaded = fairsql.Model.load(tmp_path / "model.json")
    assert loaded.scorecard == model.scorecard
    assert str(loaded) == str(model)
    recalibrated = loaded.recalibrate(con, "t", rate=0.1)
    assert "At the fit, before it was recalibrated" in text(recalibrated)
    assert figures_of(recalibrated, "after") == figures_of(model, "after")


@may_warn("Balancing has")
@pytest.mark.slow
def test_inferred_groups_are_judged_by_the_worse_estimate_before_and_after(con):
    table = loans_table(6000).drop(["truth", "sex"])
    options = {"target": "repaid", "favorable": True, "inferred": inferred(3)}
    blind = fairsql.fit(con, table, blind=True, min_impact_ratio=0.85, **options)
    for line, model in (("before", fairsql.fit(con, table, constraint="none", **options)), ("after", blind)):
        groups = model.audit(con, table).groups.to_pandas()
        ratios = [groups[rate].min() / groups[rate].max() for rate in ("selection_rate", "weighted_rate")]
        assert figures_of(blind, line)[1] == pytest.approx(min(ratios), abs=0.00051)


def with_a_proxy(purity, rows=4000):
    """Return applicants whose `role` follows the group in this share of the rows, and adds nothing to `income`."""
    rng = np.random.default_rng(0)
    is_woman = rng.random(rows) < 0.5
    is_wife = is_woman == (rng.random(rows) < purity)
    role = np.where(rng.random(rows) < 0.5, "single", np.where(is_wife, "wife", "husband"))
    income = rng.normal(-0.8 * is_woman).round(2)
    is_good = rng.logistic(size=rows) < 2 * income + 0.8
    return {"sex": np.where(is_woman, "F", "M"), "income": income, "role": role, "y": np.where(is_good, "good", "bad")}


@may_warn("Ties in the score", "wrong way round", "leaves a gap")
@pytest.mark.slow
def test_a_minor_feature_that_is_blown_up_is_named(con):
    put(con, with_a_proxy(0.95))
    with warns(r"made 'role' one of the widest features.* times what it was.*exclude=\['role'\]"):
        model = fairsql.fit(con, "t", method="afflr", blind=True)
    role = model.scorecard.to_pandas().query("feature == 'role'")
    assert np.ptp(role["points"]) > 3 * np.ptp(role["start_points"])
    with never_warns("widest"):
        fairsql.fit(con, "t", method="afflr", blind=True, min_impact_ratio=0.6)


@may_warn("Ties in the score", "one of the widest", "wrong way round")
@pytest.mark.slow
def test_bins_that_spell_out_a_group_are_named_when_they_move_far(con):
    put(con, with_a_proxy(0.99))
    with warns(r"'wife' \(sex = F\) has gained points; 'husband' \(sex = M\) has lost.*exclude=\['role'\].*bins="):
        model = fairsql.fit(con, "t", method="afflr", blind=True, min_impact_ratio=0.9)
    assert points_of(model, "role")["wife"] > points_of(model, "role")["husband"]
    put(con, with_a_proxy(0.85))
    with never_warns("spell out"):
        fairsql.fit(con, "t", method="afflr", blind=True, min_impact_ratio=0.9)


@may_warn("Balancing has", "Ties in the score")
@pytest.mark.slow
def test_the_report_shows_what_balancing_changed(con, tmp_path):
    put(con, applicants(1500))
    model = fairsql.fit(con, "t", sensitive="sex", blind=True, min_impact_ratio=0.8)
    model.report(con, "t", tmp_path / "model.html")
    page = (tmp_path / "model.html").read_text(encoding="utf-8")
    section = " ".join(re.sub("<[^>]+>", " ", page[page.rindex("What balancing changed") :]).split())
    for line in ("before", "after"):
        assert f"{line} " + " ".join(f"{figure:.3f}" for figure in figures_of(model, line)) in section
    row = model.scorecard.to_pandas().query("feature == 'arrears'").iloc[0]
    assert f"{row.start_points:,} {row.points:,} ({row.points - row.start_points:+,})" in section


@may_warn("Ties in the score", "one of the widest", "spell out", "The impact ratio is")
@pytest.mark.slow
def test_the_order_is_not_kept_by_selecting_nearly_nobody(con):
    """Every feature favors men, so in their order only a rate near 0 leaves a small gap."""
    put(con, people(1500, features=4))
    with warns("wrong way round, because keeping their order would select [0-9].[0-9]% of the rows"):
        model = fairsql.fit(con, "t", method="afflr", blind=True, rate="best", tolerance=0.05)
    assert scored(con, model).mean() > 0.15
