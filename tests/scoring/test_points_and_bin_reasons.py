"""The output of each feature's points, and reasons that are worded for single bins."""

import json

import pandas as pd
import pytest

import fairsql
from tests.compatibility.command_line import run
from tests.support.cards import CARD, ROLES, as_table, loans, points_by_hand
from tests.support.expect import refused
from tests.support.fitting import points_of

pytestmark = pytest.mark.filterwarnings("ignore::fairsql.FairSQLWarning")

NO_FILE = {"income": 30.0, "bureau": -9, "home": "own"}
YOUNG_FILE = {"income": 30.0, "bureau": 3, "home": "own"}


@pytest.fixture
def model(con):
    return fairsql.fit(con, loans(), scorecard=as_table(CARD), cutoff=520, **ROLES)


def reasons(model, row, labels=None):
    answer = model.decide(row, reasons=2, reason_labels=labels)
    return [answer["fair_reason_1"], answer["fair_reason_2"]]


@pytest.mark.slow
def test_a_cards_reasons_are_ranked_by_shortfall_and_equal_words_count_once(con, model):
    points = pd.DataFrame(points_by_hand(loans()))
    shortfalls = (points.mean() - points).round(3)
    words = {(feature, float(bin_points)): reason for feature, _, bin_points, reason in CARD}
    scored = model.predict(con, loans(), reasons=3).order("id").select("COLUMNS('reason')").fetchall()
    for index, actual in enumerate(scored):
        features = shortfalls.loc[index].loc[lambda short: short > 0.001].sort_values(ascending=False).index
        expected = dict.fromkeys(words[feature, points.loc[index, feature]] or feature for feature in features)
        assert [reason for reason in actual if reason] == list(expected)
    assert ("Too little is known", None, None) in scored


def test_the_callers_words_come_before_the_cards(model):
    assert reasons(model, NO_FILE) == ["No credit file", "Low income"]
    assert reasons(model, NO_FILE, {"bureau": "Bureau"}) == ["Bureau", "Low income"]
    by_bin = {"BUREAU": {"Special -9": "Unknown to the bureau"}}
    assert reasons(model, NO_FILE, by_bin) == ["Unknown to the bureau", "Low income"]
    assert "File is too young" in reasons(model, YOUNG_FILE, by_bin)
    assert "Bureau" in reasons(model, YOUNG_FILE, {"bureau": {"special -9": "None", "*": "Bureau"}})
    with refused("names the bin 'special -8'.*Its bins are '<= 24'"):
        reasons(model, NO_FILE, {"bureau": {"special -8": "None"}})


@pytest.mark.parametrize("method", ["affnb", "nb"])
def test_points_and_bin_reasons_follow_each_groups_card(con, method):
    model = fairsql.fit(con, loans(), features=["home", "bureau"], special=[-9], method=method, **ROLES)
    batch = loans(120, seed=1).assign(sex=["F", "M", "X"] * 40).replace({"home": {"boat": "tent"}})
    labels = {"bureau": {"special -9": "No file", "missing": "Thin"}, "home": {"rent": "Thin"}}
    output = {"points": True, "reasons": 2, "reason_labels": labels}
    result = model.predict(con, batch, **output)
    cutoffs = {group["sex"]: group["cutoff"] for group in model.groups.to_pylist()}
    rows = [dict(zip(result.columns, values, strict=True)) for values in result.fetchall()]
    for row in rows:
        assert model.decide(row, **output).items() <= row.items()
        if row["sex"] == "X":
            assert [row["fair_points"], row["fair_points_home"], row["fair_points_bureau"]] == [None] * 3
        else:
            assert row["fair_points_home"] == points_of(model, "home", sex=row["sex"]).get(row["home"], 0)
            assert row["fair_margin"] == (row["fair_points"] - cutoffs[row["sex"]]) / 1000
    assert {"No file", "Thin", "bureau"} <= {row["fair_reason_1"] for row in rows}


def test_points_are_refused_where_they_clash_or_do_not_exist(con, model):
    with refused("already has 'fair_points_home'"):
        model.predict(con, loans().assign(fair_points_home=1), points=True)
    calibrated = fairsql.calibrate(con, loans(), score="income", sensitive="sex", rate=0.5)
    with refused("points=True is worked out from a scorecard"):
        calibrated.sql("loans", points=True)


@pytest.mark.slow
def test_a_card_goes_round_in_the_shell(con, model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    con.from_df(loans()).write_parquet("loans.parquet")
    model.save("first.json")
    assert run("show first.json --scorecard -o card.xlsx")[0] == 0
    code, printed = run("fit loans.parquet --scorecard card.xlsx --cutoff 520 --sensitive sex -o second.json --json")
    assert (code, json.loads(printed)["id"]) == (0, model.id)

    labels = "--reason-labels 'bureau:<= 24=Young, or = new' --reason-labels Bureau=Bureau"
    assert run(f"score second.json loans.parquet -o out.parquet --points --reasons 1 {labels}")[0] == 0
    query = "SELECT DISTINCT fair_points_bureau, fair_reason_1 FROM 'out.parquet' WHERE income > 55 AND home = 'own'"
    assert set(con.sql(query).fetchall()) == {(20, "Young, or = new"), (12, "Bureau"), (15, "Bureau"), (58.5, None)}

    roles = "--target repaid --favorable 1 --sensitive sex --features income"
    assert "600 points" in run(f"fit loans.parquet {roles} --constraint none --scale 600,50,20")[1]
    assert "given cutoff of 530" in " ".join(run("recalibrate second.json loans.parquet --cutoff 530")[1].split())
    assert "income >= 45" in run("audit loans.parquet --score income --cutoff 45 --sensitive sex")[1]
