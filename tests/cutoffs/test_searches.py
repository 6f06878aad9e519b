"""Equalized odds, the impact ratio and costs, held against trying every combination of cutoffs."""

import itertools
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fairsql
from fairsql._cutoffs.constraints import EQUALIZED_ODDS
from fairsql._cutoffs.equalized_odds import EqualizedOddsSearch
from fairsql._cutoffs.tolerance import cutoffs_within
from fairsql._scores.curves import CutoffCurve
from fairsql._scores.histogram import Histogram
from tests.support.expect import refused, warns
from tests.support.fitting import FINE_BINS, RATE_SLACK, accuracy, applicants, put, rates, scored

seeds, held_rates = st.integers(0, 10**6), st.sampled_from([None, 0.2, 0.5])


def drawn(seed, size):
    rng = np.random.default_rng(seed)
    rows = rng.integers(12, 120)
    groups, scores = np.arange(rows) % size, rng.integers(rng.integers(2, 14), size=rows) * 1.0
    good = rng.random(rows) * 14 < scores + groups
    good[: 2 * size] = np.arange(2 * size) < size
    by_label = np.stack([~good, good, good & False], axis=1) * 1
    return scores, groups, good, [Histogram.of(scores[groups == g], by_label[groups == g]) for g in range(size)]


def every_choice(scores, groups, good, cost=1):
    """Selection, true-positive and false-positive rates by group and choice; then each choice's rows and merit."""
    own = []
    for group in np.unique(groups):
        x, y = scores[groups == group], good[groups == group]
        decisions = [x >= cutoff for cutoff in (*np.unique(x), np.inf)]
        own.append(
            [(d.mean(), d[y].mean(), d[~y].mean(), d.sum(), (d & y).sum() + cost * (~d & ~y).sum()) for d in decisions]
        )
    selection, true, false, selected, merit = np.array(list(itertools.product(*own))).T
    return selection, true, false, selected.sum(axis=0), merit.sum(axis=0)


def misses(selected, rows, rate):
    return np.round(np.maximum(np.abs(selected - rate * rows), RATE_SLACK * rows), 6) if rate else 0 * selected


@pytest.mark.slow
@settings(max_examples=200)
@given(seeds, st.integers(2, 3), st.sampled_from([0, 0.05, 0.15, 0.4]), held_rates)
def test_equalized_odds_is_brute_force(seed, size, tolerance, rate):
    scores, groups, good, histograms = drawn(seed, size)
    curves = [
        [CutoffCurve.of(own, metric) for own in histograms]
        for metric in (EQUALIZED_ODDS.metric, EQUALIZED_ODDS.second_metric)
    ]
    search = EqualizedOddsSearch(*curves, rate)
    _, true, false, selected, correct = every_choice(scores, groups, good)
    miss, gaps = misses(selected, len(good), rate), np.maximum(np.ptp(true, axis=0), np.ptp(false, axis=0))
    near = miss <= max(0.01 * len(good), miss.min()) + 1e-6
    allowed = near & (gaps <= tolerance + 1e-12)
    picks = search.most_accurate(tolerance)
    if not allowed.any():
        assert picks is None
        assert search.smallest_tolerance() == pytest.approx(np.ceil(gaps[near].min() * 1000 - 1e-6) / 1000)
        return
    decisions = scores >= np.array([curve.cutoffs[i] for curve, i in zip(curves[0], picks, strict=True)])[groups]
    assert max(np.ptp(rates(decisions[own], groups[own])) for own in (good, ~good)) <= tolerance + 1e-12
    assert (decisions == good).sum() == correct[allowed & (miss == miss[allowed].min())].max()


@pytest.mark.slow
@settings(max_examples=200)
@given(seeds, st.integers(2, 3), st.sampled_from([0.5, 0.8, 1]), held_rates, st.sampled_from([1, 5]))
def test_the_ratio_search_is_brute_force(seed, size, ratio, rate, cost):
    scores, groups, good, histograms = drawn(seed, size)
    choices = cutoffs_within([CutoffCurve.of(own, cost=cost) for own in histograms], 1, rate, ratio)
    decisions = scores >= np.array([choice.cutoff for choice in choices])[groups]
    selection, _, _, selected, merit = every_choice(scores, groups, good, cost)
    miss = misses(selected, len(good), rate)
    allowed = (selection.min(axis=0) >= ratio * selection.max(axis=0) - 1e-12) & (selected > 0)
    assert (decisions & good).sum() + cost * (~decisions & ~good).sum() == merit[
        allowed & (miss == miss[allowed].min())
    ].max()


@pytest.mark.slow
def test_equalized_odds_holds_in_the_view_or_names_what_can(con):
    columns = put(con, applicants())
    good = columns["y"] == "good"
    with refused("smallest that can be met is tolerance=") as caught:
        fairsql.fit(con, "t", constraint="equalized_odds", tolerance=0.001)
    smallest = float(re.search(r"tolerance=([\d.]+\d)", str(caught.value))[1])
    decisions = scored(con, fairsql.fit(con, "t", constraint="equalized_odds", tolerance=smallest))
    assert (
        smallest - 0.001 < max(np.ptp(rates(decisions[own], columns["sex"][own])) for own in (good, ~good)) <= smallest
    )
    assert decisions.mean() == pytest.approx(good.mean(), abs=0.0101)


@pytest.mark.slow_except("{}")
@pytest.mark.parametrize("options", [{}, {"tie_break": "id"}, {"rate": "best"}], ids=str)
def test_per_group_cutoffs_use_the_ratio_that_they_are_given(con, options):
    columns = put(con, applicants())
    decisions, equal = (
        scored(con, fairsql.fit(con, "t", **options, **more)) for more in ({"min_impact_ratio": 0.8}, {})
    )
    low, high = np.sort(rates(decisions, columns["sex"]))
    assert low / high >= 0.8
    assert accuracy(decisions, columns) > accuracy(equal, columns)


@pytest.mark.slow_except("{}")
@pytest.mark.parametrize("options", [{}, {"tie_break": "id"}, {"rate": "best"}], ids=str)
def test_per_group_cutoffs_do_not_overshoot_their_ratio(con, options):
    """The labels' own ratio is far lower, so the most accurate cutoffs lie just above the limit."""
    columns = put(con, applicants())
    model = fairsql.fit(con, "t", min_impact_ratio=0.7, bins=FINE_BINS, **options)
    low, high = np.sort(rates(scored(con, model), columns["sex"]))
    assert 0.7 <= low / high < 0.75


def test_a_ratio_that_ties_forbid_is_an_error(con):
    put(
        con,
        {
            "sex": ["A"] * 100 + ["B"] * 100,
            "x": [1] * 40 + [0] * 60 + [1] * 10 + [0] * 90,
            "y": ["good", "good", "bad", "bad"] * 10 + ["bad"] * 60 + ["good"] * 9 + ["bad"] * 91,
        },
    )
    with refused("min_impact_ratio=0.9 cannot be met: the best ratio reached is 0.250"):
        fairsql.fit(con, "t", rate=0.25, min_impact_ratio=0.9)


def test_a_small_gap_with_a_poor_ratio_draws_a_warning(con):
    put(con, applicants())
    with warns("impact ratio is 0.[0-4].*'B' is selected at"):
        fairsql.fit(con, "t", rate=0.02, tolerance=0.05)
    con.execute("CREATE TABLE u AS SELECT sex, y, y = 'good' AND id % 20 = 0 AS x FROM t")
    with warns("select nobody"):
        fairsql.fit(con, "u", target="y", rate=0.001)


@pytest.mark.slow_except("1")
@pytest.mark.parametrize("cost", [1, 5])
def test_the_baseline_is_one_card_and_the_cheapest_cutoff(con, cost):
    columns = put(con, applicants())
    model = fairsql.fit(con, "t", constraint="none", rate="best", cost_ratio=cost)
    assert "sex" not in model.sql("t", reasons=1)
    margins, good = scored(con, model, column="margin"), columns["y"] == "good"
    costs = {c: cost * np.sum((margins >= c) & ~good) + np.sum((margins < c) & good) for c in np.unique(margins)}
    assert costs[0] == min(costs.values())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cost_ratio": 5}, "pass rate='best'"),
        ({"constraint": "none", "tolerance": 0.1}, "does not go with tolerance="),
        ({"constraint": "equal_opportunity", "min_impact_ratio": 0.8}, "does not go with min_impact_ratio="),
        ({"constraint": "none", "method": "nb"}, "does not use constraint="),
        ({"min_impact_ratio": 80}, "up to 1"),
        ({"places": 5, "rate": 0.1}, "does not go with rate="),
    ],
    ids=str,
)
def test_options_that_do_not_combine_are_refused_by_name(con, t, options, message):
    with refused(message):
        fairsql.fit(con, "t", **options)
