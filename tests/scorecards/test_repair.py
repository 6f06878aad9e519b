"""A given card made blind with the least change, by itself and among the alternatives."""

import re
from itertools import pairwise

import duckdb
import numpy as np
import pandas as pd
import pytest

import fairsql
from tests.support import small_cards
from tests.support.expect import may_warn, never_warns, refused, text, warns
from tests.support.fitting import applicants, points_of, put, rates, scored

pytestmark = may_warn("Balancing has", "Ties in the score")

CARD = pd.DataFrame(
    [
        ("basepoints", None, 500),
        *(
            ("income", f"[{low}, {high})", points)
            for low, high, points in [("-inf", 20, 0), (20, 30, 23), (30, 45, 41)]
        ),
        ("income", "[45, inf)", 67),
        *(("arrears", f"[{low}, {high})", points) for low, high, points in [("-inf", 1, 62), (1, 2, 43), (2, 3, 22)]),
        ("arrears", "[3, inf)", 0),
        *(("region", f"z{zone}", points) for zone, points in enumerate([19, 16, 12, 9, 5, 3, 0])),
        *(("age", f"[{low}, {high})", points) for low, high, points in [("-inf", 30, 0), (30, 42, 7), (42, 55, 17)]),
        ("age", "[55, inf)", 11),
    ],
    columns=["feature", "bin", "points"],
)
GIVEN = {"scorecard": CARD, "cutoff": 590, "sensitive": "sex"}
REPAIR = GIVEN | {"blind": True, "min_impact_ratio": 0.8}


def ratio(decisions, columns):
    return np.divide(*np.sort(rates(decisions, columns["sex"])))


@pytest.mark.slow
def test_a_repair_meets_the_ratio_in_the_same_bins_unit_and_rate(con):
    columns = put(con, applicants())
    given = fairsql.fit(con, "t", **GIVEN)
    repaired = fairsql.fit(con, "t", target="y", **REPAIR)
    before = scored(con, given)
    after = scored(con, repaired)
    assert ratio(before, columns) < 0.6
    assert 0.8 <= ratio(after, columns) < 0.83
    assert after.mean() == pytest.approx(before.mean(), abs=0.01)
    card = repaired.scorecard.to_pandas()
    assert list(card["bin"][1:]) == list(CARD["bin"][1:])
    assert list(card["start_points"]) == list(CARD["points"])
    assert card["points"].dtype == np.int64
    assert card["points"][0] == 500
    assert fairsql.fit(con, "t", **repaired.options).id == repaired.id


@pytest.mark.slow
@pytest.mark.parametrize("method", ["affnb", "afflr"])
def test_a_repair_changes_fewer_decisions_than_a_fresh_blind_card(con, method):
    put(con, applicants())
    before = scored(con, fairsql.fit(con, "t", **GIVEN))
    repaired = scored(con, fairsql.fit(con, "t", target="y", **REPAIR))
    goal = {"blind": True, "min_impact_ratio": 0.8, "rate": before.mean()}
    fresh = scored(
        con, fairsql.fit(con, "t", sensitive="sex", features=list(CARD["feature"].unique()[1:]), method=method, **goal)
    )
    assert 0 < (repaired != before).sum() < (fresh != before).sum()


@pytest.mark.slow_except("590")
@pytest.mark.parametrize("cutoff", [590, 589.5])
def test_a_card_that_meets_the_goal_is_unchanged_and_so_is_its_cutoff(con, cutoff):
    put(con, applicants())
    with never_warns():
        kept = fairsql.fit(con, "t", **REPAIR | {"min_impact_ratio": 0.4, "cutoff": cutoff})
    assert kept.id == fairsql.fit(con, "t", **GIVEN | {"cutoff": cutoff}).id
    assert "starting points are unchanged" in text(kept)


@pytest.mark.slow
def test_the_change_is_near_the_least_that_differential_evolution_finds(con):
    ours = []
    least = []
    for seed, groups, goal in [(0, 3, 0.95), (1, 2, 0.9), (3, 2, 0.49), (4, 3, 0.93), (7, 2, 0.92)]:
        cells = small_cards.cells(seed, sizes=(8, 7, 6), groups=groups)
        options = {"target": "y", "favorable": 1, "sensitive": "sex", "weight": "n", "rate": 0.5}
        card = fairsql.fit(con, cells.table(), method="afflr", constraint="none", **options).scorecard.to_pandas()
        card["points"] /= 25
        model = fairsql.fit(con, cells.table(), scorecard=card, blind=True, min_impact_ratio=goal, **options)
        assert cells.ratio(cells.selected(model)) >= goal
        start = cells.points(model, "start_points")
        ours.append(small_cards.squared_change(cells, start, cells.points(model)))
        least.append(small_cards.least_change(cells, start, goal, rate=0.5))
    assert np.mean(np.divide(ours, least)) < 1.3


@pytest.mark.slow_except("rate")
@pytest.mark.parametrize(
    ("options", "share"),
    [({"rate": 0.7}, 0.7), ({"places": 1500, "tie_break": "id"}, 0.5), ({"cutoff": None, "rate": 0.6}, 0.6)],
    ids=["rate", "places", "no cutoff"],
)
def test_another_rate_can_be_set_and_needs_no_labels(con, options, share):
    columns = put(con, {name: values for name, values in applicants().items() if name != "y"})
    model = fairsql.fit(con, "t", **REPAIR | options)
    decisions = scored(con, model)
    assert decisions.mean() == pytest.approx(share, abs=0.01)
    assert ratio(decisions, columns) >= 0.8
    assert "cost in accuracy is unknown" in text(model)


@pytest.mark.slow
def test_the_best_rate_is_that_of_the_given_card(con):
    put(con, applicants())
    best = {"cutoff": None, "rate": "best"}
    given = scored(con, fairsql.fit(con, "t", **GIVEN | best))
    assert scored(con, fairsql.fit(con, "t", **REPAIR | best)).mean() == pytest.approx(given.mean(), abs=0.01)


@may_warn("no labelled row has")
@pytest.mark.slow
def test_bins_that_were_always_refused_keep_the_order_that_the_card_gives_them(con):
    columns = applicants()
    put(con, columns | {"y": np.where(columns["arrears"] >= 2, None, columns["y"])})
    card = CARD[CARD["feature"].isin(["basepoints", "arrears", "income"])]
    options = REPAIR | {"scorecard": card, "cutoff": 575, "target": "y"}
    points = list(points_of(fairsql.fit(con, "t", **options | {"min_impact_ratio": 0.55}), "arrears").values())
    assert points == sorted(points, reverse=True)
    with warns(r"wrong way round.*arrears '\[[23], \w+\)' above"):
        fairsql.fit(con, "t", **options | {"min_impact_ratio": 0.95})


@pytest.mark.slow
def test_monotone_is_imposed_on_a_card_that_breaks_it(con):
    put(con, applicants())
    model = fairsql.fit(con, "t", **REPAIR | {"min_impact_ratio": 0.4, "monotone": {"age": "up"}})
    *_, middle_aged, oldest = points_of(model, "age").values()
    assert 11 < middle_aged == oldest < 17


@pytest.fixture
def age_as_proxy(con):
    """Options for a card that rewards age, on a table where the favored group is older and age says nothing of y."""
    rng = np.random.default_rng(0)
    favored = rng.random(3000) < 0.5
    income = rng.normal(30 + 5 * favored, 10)
    age = np.where(rng.random(3000) < 0.1 + 0.6 * favored, 70, 40)
    repaid = income + rng.normal(0, 10, 3000) > 30
    put(con, {"sex": np.where(favored, "M", "F"), "income": income, "age": age, "y": repaid})
    edges = ["-inf", *range(15, 55, 3), "inf"]
    bins = [("income", f"[{low}, {high})", 10 * i) for i, (low, high) in enumerate(pairwise(edges))]
    card = pd.DataFrame([*bins, ("age", "[-inf, 62)", 0), ("age", "[62, inf)", 3)], columns=CARD.columns)
    return {"scorecard": card, "cutoff": 70, "sensitive": "sex", "target": "y", "favorable": True}


@pytest.mark.slow
def test_a_repair_that_turns_age_against_older_people_warns(con, age_as_proxy):
    with warns("counts age against older people"):
        repaired = fairsql.fit(con, "t", blind=True, min_impact_ratio=0.9, **age_as_proxy)
    younger, older = repaired.scorecard.to_pandas().query("feature == 'age'")["points"]
    assert older < younger


@pytest.mark.slow
def test_monotone_keeps_a_repair_from_turning_age_against_older_people(con, age_as_proxy):
    repaired = fairsql.fit(con, "t", blind=True, min_impact_ratio=0.7, monotone={"age": "up"}, **age_as_proxy)
    younger, older = repaired.scorecard.to_pandas().query("feature == 'age'")["points"]
    assert older >= younger
    assert "older people" not in text(repaired)


@pytest.mark.slow
def test_the_record_of_a_search_names_the_repairs_that_turn_age_against_older_people(con, age_as_proxy, tmp_path):
    search = fairsql.alternatives(con, "t", folds=2, **age_as_proxy)
    search.report(tmp_path / "search.html")
    for record in (text(search), (tmp_path / "search.html").read_text()):
        assert re.search(r"repaired 0\.9[^:]*: The repair counts age against older people", record)


@pytest.mark.slow
@may_warn("counts age against older people")
def test_a_card_of_a_few_points_is_repaired_in_fractions(con):
    columns = put(con, applicants())
    model = fairsql.fit(con, "t", **REPAIR | {"scorecard": CARD.assign(points=CARD["points"] // 10), "cutoff": 58})
    assert 0.8 <= ratio(scored(con, model), columns) < 0.85
    assert model.scorecard.to_pandas()["points"].dtype == float


def test_a_cutoff_that_selects_nobody_leaves_nothing_to_repair(con):
    put(con, applicants(300))
    with refused("selects nobody, so there is nothing to balance"):
        fairsql.fit(con, "t", **REPAIR | {"cutoff": 6200})


@pytest.fixture(scope="module")
def search():
    with duckdb.connect() as con:
        columns = put(con, applicants(2000))
        yield con, columns, fairsql.alternatives(con, "t", folds=2, **GIVEN)


@pytest.mark.slow
def test_the_card_is_the_baseline_of_a_search_and_its_repairs_are_candidates(search):
    con, columns, found = search
    given = fairsql.fit(con, "t", **GIVEN)
    candidates = found.candidates.to_pandas().set_index("name")
    decisions = scored(con, given)
    assert found.model("baseline").id == given.id
    assert candidates.loc["baseline", "impact_ratio"] == pytest.approx(ratio(decisions, columns))
    assert candidates.loc["baseline", "accuracy"] == pytest.approx(np.mean(decisions == (columns["y"] == "good")))
    assert found.model("repaired 0.8").id == fairsql.fit(con, "t", target="y", **REPAIR).id
    assert candidates.loc["repaired 0.8", "clearly_fairer"]
    assert np.ptp(candidates["selection_rate"]) < 0.05


@pytest.mark.slow
@pytest.mark.parametrize("name", ["baseline", "without arrears", "repaired 0.9"])
def test_a_candidate_can_be_fitted_again_from_its_options(search, name):
    con, _, found = search
    assert fairsql.fit(con, "t", **found.model(name).options).id == found.model(name).id


@pytest.mark.slow
def test_the_report_shows_each_repair_beside_the_given_card(search, tmp_path):
    _, _, found = search
    found.report(tmp_path / "search.html")
    page = " ".join(re.sub("<[^>]+>", " ", (tmp_path / "search.html").read_text(encoding="utf-8")).split())
    assert "given card repaired 0.8 repaired 0.9 repaired 0.95" in page
    repairs = [found.model(f"repaired {goal}") for goal in (0.8, 0.9, 0.95)]
    points = [points_of(repair, "arrears")["[3, inf)"] for repair in repairs]
    assert " 0 " + " ".join(f"{new} ({new:+})" for new in points) in page
    assert f"(cutoff) 590 {repairs[0].groups['cutoff'][0]}" in page
