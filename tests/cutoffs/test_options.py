"""The options past the paper: rate="best", equal opportunity, tolerance, tie_break and blind."""

import itertools

import duckdb
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fairsql
from fairsql._cutoffs import constraints as equal_opportunity
from fairsql._cutoffs.tolerance import cutoffs_within
from fairsql._scores.curves import CutoffCurve
from fairsql._scores.histogram import SELECTION_RATE, Histogram
from tests.support.expect import may_warn, never_warns, refused, warns
from tests.support.fitting import (
    RATE_SLACK,
    accuracy,
    assert_nearest_rate,
    assert_selects_what_it_says,
    people,
    put,
    rates,
    scored,
)

EQUAL_OPPORTUNITY = {"constraint": "equal_opportunity"}
FLOORS = [
    ({"method": "afflr", "rate": "best"}, 0.848, 0.775, 0.005),
    ({"rate": "best"}, 0.841, 0.764, 0.005),
    ({"blind": True}, 0.820, 0.744, 0.01),
    ({"method": "afflr", "rate": "best", **EQUAL_OPPORTUNITY}, 0.850, 0.805, 0.02),
]


def train(con, method, **options):
    if method == "calibrate":
        return fairsql.calibrate(con, "t", score="p", sensitive="sex", target="y", **options)
    return fairsql.fit(con, "t", method=method, exclude=["id", "p"], **options)


def keyed(columns):
    """With a key, and a coarse outside score."""
    return {"id": np.arange(len(columns["y"])), "p": (columns["x1"] + columns.get("x3", 0)) / 10} | columns


def levels(decisions, columns, constraint=None, **_):
    counted = columns["y"] == "good" if constraint else slice(None)
    return rates(decisions[counted], columns["sex"][counted])


def brute_force(scores, groups, good, tolerance, rate, favorable_only):
    """The most correct decisions, and how far from the rate they are; within the slack counts as on it."""
    candidates = []
    for group in np.unique(groups):
        own, labels = scores[groups == group], good[groups == group]
        decisions = [own >= cutoff for cutoff in (*np.unique(own), np.inf)]
        candidates.append(
            [((d[labels] if favorable_only else d).mean(), d.sum(), (d == labels).sum()) for d in decisions]
        )
    level, selected, correct = np.array(list(itertools.product(*candidates))).T
    miss = miss_of(selected.sum(axis=0), len(good), rate)
    allowed = np.ptp(level, axis=0) <= tolerance + 1e-12
    return correct.sum(axis=0)[allowed & (miss == miss[allowed].min())].max(), miss[allowed].min()


def miss_of(selected, rows, rate):
    return selected * 0 if rate is None else np.round(np.maximum(abs(selected / rows - rate), RATE_SLACK), 9)


@may_warn("Balancing has")
@pytest.mark.slow
@pytest.mark.parametrize(("options", "on_adult", "on_dutch", "gap"), FLOORS, ids=str)
@pytest.mark.parametrize("table", ["adult", "dutch"])
def test_held_out_accuracy_at_parity(request, table, options, on_adult, on_dutch, gap):
    roles = {"target": "occupation", "favorable": 1} if table == "dutch" else {}
    audit = fairsql.cross_validate(request.getfixturevalue(table), table, **roles, **options)
    assert audit.accuracy >= (on_adult if table == "adult" else on_dutch)
    assert (audit.equal_opportunity_gap if "constraint" in options else audit.parity_gap) <= gap


@pytest.mark.slow
@settings(max_examples=300)
@given(
    st.integers(0, 10**6),
    st.integers(2, 3),
    st.sampled_from([0, 0.02, 0.1, 0.3, 1]),
    st.sampled_from([None, 0.1, 0.35, 0.5, 0.9]),
    st.booleans(),
)
def test_the_tolerance_search_is_brute_force(seed, size, tolerance, rate, favorable_only):
    rng = np.random.default_rng(seed)
    rows = rng.integers(6, 150)
    groups, scores = np.arange(rows) % size, rng.integers(rng.integers(1, 12), size=rows) * 1.0
    good = (rng.random(rows) * 14 < scores + groups) | (np.arange(rows) < size)
    by_label = np.stack([~good, good, good & False], axis=1) * 1
    measure = equal_opportunity.EQUAL_OPPORTUNITY.metric if favorable_only else SELECTION_RATE
    curves = [CutoffCurve.of(Histogram.of(scores[groups == g], by_label[groups == g]), measure) for g in range(size)]
    decisions = scores >= np.array([choice.cutoff for choice in cutoffs_within(curves, tolerance, rate)])[groups]
    found = ((decisions == good).sum(), miss_of(decisions.sum(), rows, rate))
    assert found == brute_force(scores, groups, good, tolerance, rate, favorable_only)


@may_warn("Ties in the score", "select nobody", "The impact ratio is")
@pytest.mark.slow_except("{}-0.3-affnb", "{}-best-calibrate", "{'constraint': 'equal_opportunity'}-best-affnb")
@pytest.mark.parametrize("method", ["affnb", "calibrate"])
@pytest.mark.parametrize("rate", [0.3, "best"])
@pytest.mark.parametrize("constraint", [{}, EQUAL_OPPORTUNITY], ids=str)
def test_tolerance_in_the_database_is_brute_force(con, method, rate, constraint):
    columns = put(con, keyed(people(200, groups="FMX", features=2)))
    model = train(con, method, rate=rate, tolerance=0.1, **constraint)
    margins, good, held = scored(con, model, column="margin"), columns["y"] == "good", None if rate == "best" else rate
    found = (((margins >= 0) == good).sum(), miss_of((margins >= 0).sum(), 200, held))
    assert found == brute_force(margins, columns["sex"], good, 0.1, held, bool(constraint))


@may_warn("The impact ratio is")
def test_tolerance_holds_the_rate_with_many_groups(con):
    columns = put(con, people(6000, groups=[f"g{i}" for i in range(30)]))
    decisions = scored(con, fairsql.fit(con, "t", rate=0.3, tolerance=0.1))
    assert decisions.mean() == pytest.approx(0.3, abs=RATE_SLACK + 1e-9)
    assert 0.08 < np.ptp(rates(decisions, columns["sex"])) <= 0.1 + 1e-9


@pytest.mark.slow_except("2")
@pytest.mark.parametrize("seed", range(3))
def test_the_best_rate_is_as_accurate_as_any_common_rate(con, seed):
    rng = np.random.default_rng(seed)
    sex, scores = np.tile(["F", "M"], 200), rng.normal(size=400)
    columns = put(
        con, {"sex": sex, "p": scores, "y": np.where(scores + rng.normal(size=400) > (sex == "F"), "good", "bad")}
    )
    ranks = np.empty(400)
    for own in (sex == "F", sex == "M"):
        ranks[own] = (-scores[own]).argsort().argsort()
    decisions = scored(con, train(con, "calibrate", rate="best"))
    assert accuracy(decisions, columns) == max(accuracy(ranks < count, columns) for count in range(201))
    assert np.ptp(rates(decisions, sex)) == 0


def test_a_best_rate_that_selects_nobody_draws_a_warning(con, t):
    put(con, {"id": np.arange(1000)} | t | {"y": np.where(np.arange(1000) % 30 == 0, "good", "bad")})
    for options in ({}, {"tolerance": 0.1}, {"tie_break": "id"}):
        with warns("select nobody"):
            assert not scored(con, fairsql.fit(con, "t", rate="best", features="x0", **options)).any()


def test_equal_opportunity_needs_favorable_labels_in_each_group(con, t):
    con.execute("UPDATE t SET y = 'bad' WHERE sex = 'F'")
    for blind in (False, True):
        with refused("favorable labels in every group, and 'F' has none"):
            fairsql.fit(con, "t", blind=blind, **EQUAL_OPPORTUNITY)


def test_equal_opportunity_needs_a_score_for_some_favorable_row(con, t):
    put(con, {"p": np.where(t["y"] == "good", np.nan, t["x1"])} | t)
    with refused("favorable labels in every group"):
        train(con, "calibrate", min_group_size=1000, **EQUAL_OPPORTUNITY)


def test_equal_opportunity_says_when_the_rate_is_out_of_reach(con, t):
    with warns("Every favorable row is already selected"):
        fairsql.fit(con, "t", rate=0.99, **EQUAL_OPPORTUNITY)


@pytest.mark.slow_except("id-affnb", "'person ' || id-calibrate")
@pytest.mark.parametrize("method", ["affnb", "calibrate"])
@pytest.mark.parametrize("key", ["id", "'person ' || id"])
def test_tie_break_gives_parity_to_a_row_and_each_person_one_answer(con, method, key):
    columns = put(con, keyed(people(600, groups="FMX", features=2)))
    con.execute(f"CREATE OR REPLACE TABLE t AS SELECT * REPLACE ({key} AS id) FROM t")
    with never_warns():
        model = train(con, method, rate=0.37, tie_break="id")
    decisions, margins = scored(con, model), scored(con, model, column="margin")
    for sex in "FMX":
        assert abs(decisions[columns["sex"] == sex].sum() - 0.37 * (columns["sex"] == sex).sum()) <= 0.5
    assert (decisions == (margins > 0))[margins != 0].all()
    assert set(decisions[margins == 0]) == {False, True}
    con.execute("CREATE TABLE some_rows AS FROM t WHERE rowid % 3 = 0 ORDER BY rowid DESC")
    assert (scored(con, model, "some_rows") == decisions[::3][::-1]).all()


def test_a_tie_break_key_must_tell_rows_apart_on_every_engine(con, t):
    put(con, {"id": np.zeros(1000, dtype=int), "p": np.arange(1000) / 7} | t)
    with warns("key is unique"):
        fairsql.fit(con, "t", features="x0", tie_break="id")
    with refused("text or integer key, and 'p' is DOUBLE"):
        fairsql.fit(con, "t", tie_break="p")


def combinations():
    choices = [{"rate": "best"}, EQUAL_OPPORTUNITY, {"tolerance": 0.05}, {"tie_break": "id"}, {"blind": True}]
    for method in ("affnb", "afflr", "calibrate"):
        for wanted in itertools.product([False, True], repeat=4 if method == "calibrate" else 5):
            options = {k: v for choice in itertools.compress(choices, wanted) for k, v in choice.items()}
            yield pytest.param(method, options, id="-".join([method, *options]))


@pytest.fixture(scope="module")
def shared():
    with duckdb.connect() as con:
        columns = keyed(people(1500, features=4))
        yield con, put(con, columns | {"p": columns["p"] + np.unique(columns["x0"], return_inverse=True)[1] / 37})


@may_warn("Ties in the score", "Balancing has", "The impact ratio is", "This blind model leaves a gap")
@pytest.mark.slow_except("calibrate")
@pytest.mark.parametrize(("method", "options"), list(combinations()))
def test_every_combination_keeps_its_promises(shared, method, options):
    con, columns = shared
    model = train(con, method, **options)
    assert_selects_what_it_says(con, model)
    decisions = scored(con, model)
    exact = "tie_break" in options and "blind" not in options
    one_row = 1 / np.sum((columns["sex"] == "F") & ((columns["y"] == "good") | ("constraint" not in options)))
    gap = np.ptp(levels(decisions, columns, **options))
    assert gap <= options.get("tolerance", one_row if exact else 0.03) + 1e-9
    if not options.keys() - {"blind"}:
        groups = None if options else columns["sex"]
        assert_nearest_rate(scored(con, model, column="margin"), np.mean(columns["y"] == "good"), groups)
    if "rate" not in options:
        assert decisions.mean() == pytest.approx(np.mean(columns["y"] == "good"), abs=0.01)
    assert accuracy(decisions, columns) > (0.66 if "blind" in options and "rate" not in options else 0.69)
    if ("tolerance" in options and "blind" not in options) or "constraint" in options:
        with refused("need labels"):
            model.recalibrate(con, "t")
    else:
        assert model.recalibrate(con, "t").id == model.id
