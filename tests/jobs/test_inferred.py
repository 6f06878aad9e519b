"""Fits, searches and a model's later life, where the groups are given as probabilities."""

import duckdb
import pytest

import fairsql
from fairsql import FairSQLError, GateError, Query
from tests.support.expect import may_warn
from tests.support.probabilities import GROUPS, inferred, loans_table

RACE = inferred(3)
ROLES = {"target": "repaid", "favorable": True, "exclude": "truth", "inferred": RACE}
WITHOUT_PROBABILITIES = Query("SELECT * EXCLUDE (white, black, hispanic) FROM loans")
# One group's savings fall, which a model balanced on the old ones does not make up for.
SHIFTED = Query("SELECT * REPLACE (if(truth = 'black', savings - 1, savings) AS savings) FROM loans")

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore:.*Balancing has")]


@pytest.fixture(scope="module")
def con():
    with duckdb.connect() as connection:
        connection.register("made", loans_table(8000))
        connection.execute("CREATE TABLE loans AS FROM made")
        yield connection


@pytest.fixture(scope="module")
def model(con):
    return fairsql.fit(con, "loans", blind=True, min_impact_ratio=0.85, **ROLES)


def column(result, name):
    return result.groups[name].to_pylist()


def test_a_model_has_the_figures_of_its_audit_and_meets_its_goal_by_them(con, model):
    audit = model.audit(con, "loans")
    assert model.sensitive == ("race",)
    assert column(model, "race") == RACE["race"]
    for name in ("selection_rate", "weighted_rate"):
        assert column(model, name) == pytest.approx(column(audit, name), abs=1e-6)
    assert 0.85 <= audit.impact_ratio < 0.88
    assert min(column(audit, "weighted_ratio")) >= 0.85
    assert "these are the fitted rows" in " ".join(audit.notes)


def test_no_decision_reads_a_probability(con, model):
    assert set(model.features) == {"income", "history", "savings", "rent"}
    assert not any(name in model.sql("loans", keep="income") for name in (*RACE["race"], "race"))
    assert model.predict(con, WITHOUT_PROBABILITIES).count("fair_decision").fetchall() == [(8000,)]
    with pytest.raises(FairSQLError, match="cannot be a feature"):
        fairsql.fit(con, "loans", blind=True, features=["income", "black"], **ROLES)


def test_a_model_is_saved_and_refitted_whole_from_rows_in_any_order(con, model, tmp_path):
    model.save(tmp_path / "model.json")
    assert fairsql.Model.load(tmp_path / "model.json") == model
    assert "stratum" not in (tmp_path / "model.json").read_text()  # the name of the column of strata
    assert fairsql.fit(con, Query("FROM loans ORDER BY rent"), **model.options) == model


@pytest.mark.parametrize("sensitive", [None, "sex"])
def test_every_output_is_of_the_inferred_groups_and_says_so(con, tmp_path, sensitive):
    model = fairsql.fit(con, "loans", constraint="none", sensitive=sensitive, **ROLES)
    model.report(con, "loans", tmp_path / "report.html")
    batch = model.write_scores(con, "loans", tmp_path / "scores.parquet", max_gap=0.9)
    check = model.check(con, "loans", by="sex")
    audit = model.audit(con, "loans")
    assert audit.four_fifths == "below"
    assert (batch.parity_gap, check.parity_gap) == pytest.approx((audit.parity_gap, audit.parity_gap))
    assert check.ok
    for text in [*map(str, (model, batch, check, audit)), (tmp_path / "report.html").read_text()]:
        assert "race" in text and "estimate" in text
        assert "stratum" not in text
    assert "race" in str(model.diff(con, "loans", model))


def test_a_given_card_is_repaired_for_inferred_groups(con):
    card = fairsql.fit(con, "loans", constraint="none", scale=(600, 50, 20), **ROLES).scorecard
    options = {"scorecard": card, "cutoff": 490, "target": "repaid", "favorable": True, "inferred": RACE}
    given = fairsql.fit(con, "loans", **options)
    repaired = fairsql.fit(con, "loans", blind=True, min_impact_ratio=0.8, **options)
    assert given.audit(con, "loans", sensitive="truth").impact_ratio < 0.5
    assert repaired.audit(con, "loans", sensitive="truth").impact_ratio == pytest.approx(0.8, abs=0.07)


def test_drivers_are_near_those_of_the_true_groups(con):
    estimated = fairsql.fit(con, "loans", constraint="none", **ROLES).drivers.to_pylist()
    known = {"target": "repaid", "favorable": True, "features": ["income", "history", "savings", "rent"]}
    true = fairsql.fit(con, "loans", constraint="none", sensitive="truth", **known).drivers.to_pylist()
    assert [(row["feature"], row["lowest"]) for row in estimated] == [(row["feature"], row["lowest"]) for row in true]
    assert [row["gap"] for row in estimated] == pytest.approx([row["gap"] for row in true], abs=60)
    assert {row["reveals"] for row in estimated} == {None}


def test_printed_drivers_do_not_suggest_that_no_feature_reveals_an_inferred_group(con):
    printed = " ".join(str(fairsql.fit(con, "loans", constraint="none", **ROLES)).split())
    assert "from: feature points --" in printed
    assert "reveals race" not in printed


def test_a_widened_gap_fails_the_check_and_the_gate_and_warns_at_recalibration(con, model, tmp_path):
    assert any("estimated gap by race" in problem for problem in model.check(con, SHIFTED).problems)
    with pytest.raises(GateError, match="estimated parity gap"):
        model.write_scores(con, SHIFTED, tmp_path / "scores.parquet", max_gap=0.15)
    with pytest.warns(fairsql.FairSQLWarning, match="leaves a gap"):
        recalibrated = model.recalibrate(con, SHIFTED)
    expected = column(recalibrated.audit(con, SHIFTED), "selection_rate")
    assert column(recalibrated, "selection_rate") == pytest.approx(expected, abs=1e-6)


def test_a_group_that_cannot_be_told_apart_does_not_excuse_the_gap_of_the_others(con, model):
    batch = Query(f"{SHIFTED.sql} WHERE hispanic < 0.01")
    check = model.check(con, batch)
    assert any("estimated gap by race" in problem for problem in check.problems)
    assert any("may miss 'hispanic'" in note for note in check.notes)


def test_without_the_probabilities_nothing_is_claimed(con, model, tmp_path):
    check = model.check(con, WITHOUT_PROBABILITIES)
    assert check.parity_gap is None
    assert any("not checked" in note for note in check.notes)
    assert model.write_scores(con, "loans", tmp_path / "scores.parquet").parity_gap is None
    recalibrated = model.recalibrate(con, WITHOUT_PROBABILITIES)
    assert column(recalibrated, "selection_rate") == [None] * 3
    assert "not measured" in str(recalibrated)
    model.report(con, WITHOUT_PROBABILITIES, tmp_path / "report.html")
    assert "cannot be compared" in (tmp_path / "report.html").read_text()
    with pytest.raises(FairSQLError, match="white"):
        model.audit(con, WITHOUT_PROBABILITIES)
    with pytest.raises(FairSQLError, match="max_gap="):
        model.write_scores(con, WITHOUT_PROBABILITIES, tmp_path / "gated.parquet", max_gap=0.5)


def test_certain_groups_cross_validate_as_recorded_ones(con):
    certain = ", ".join(f"(truth = '{name}')::INT AS {name}" for name in RACE["race"])
    table = Query(f"SELECT * REPLACE ({certain}), hash(income, rent) AS id, 1 + (rent > 0)::INT AS n FROM loans")
    options = {"target": "repaid", "favorable": True, "features": ["income", "history", "savings"], "weight": "n"}
    options |= {"constraint": "none", "folds": 2, "fold_by": "id"}
    estimated = fairsql.cross_validate(con, table, inferred=RACE, **options)
    recorded = fairsql.cross_validate(con, table, sensitive="truth", **options)
    assert estimated.impact_ratio_interval == pytest.approx(recorded.impact_ratio_interval)
    assert (estimated.rows, estimated.accuracy, estimated.auc) == pytest.approx(
        (recorded.rows, recorded.accuracy, recorded.auc)
    )


def test_knock_outs_weights_and_rows_without_probabilities_go_together(con):
    blanks = ", ".join(f"if(savings < -1.8, NULL, {name}) AS {name}" for name in RACE["race"])
    table = Query(f"SELECT * REPLACE ({blanks}), history < -2.3 AS bankrupt, 1 + (sex = 'F')::INT AS n FROM loans")
    with pytest.warns(fairsql.FairSQLWarning, match="not balanced: race = 'NULL'"):
        model = fairsql.fit(con, table, blind=True, min_impact_ratio=0.75, knockout="bankrupt", weight="n", **ROLES)
    assert column(model, "race") == [*RACE["race"], None]
    assert 0.75 <= model.audit(con, table).impact_ratio < 0.8
    assert "of the rows. They count as refused" in " ".join(str(model).split())  # and no stratum is listed


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        ("loans", {}, "blind=True"),
        ("loans", {"method": "nb"}, "does not read the group"),
        ("loans", {"blind": True, "constraint": "equal_opportunity"}, "selection rates only"),
        ("loans", {"blind": True, "privileged": "white"}, "privileged="),
        ("loans", {"blind": True, "inferred": inferred(2)}, "add up to about 1"),
        (Query("SELECT * REPLACE (0.5 AS white, 0.3 AS black, 0.2 AS hispanic) FROM loans"), {"blind": True}, "vary"),
    ],
)
def test_what_cannot_be_done_is_refused(con, table, options, message):
    with pytest.raises(FairSQLError, match=message):
        fairsql.fit(con, table, **ROLES | options)


@may_warn("Reported but not balanced")
@pytest.mark.parametrize(("groups", "method", "asked"), [(2, "afflr", 0.8), (4, "affnb", 0.9), (6, "affnb", 0.85)])
def test_a_blind_fit_moves_the_true_ratio_to_the_one_asked(groups, method, asked):
    table = loans_table(100_000, groups)
    con = duckdb.connect()
    options = ROLES | {"inferred": inferred(groups), "method": method}
    unbalanced = fairsql.fit(con, table, constraint="none", **options)
    model = fairsql.fit(con, table, blind=True, min_impact_ratio=asked, **options)
    truth = {"sensitive": "truth", "unknown": GROUPS[5:groups]}  # with 1% of the rows, it is not balanced
    before = unbalanced.audit(con, table, **truth).impact_ratio
    after = model.audit(con, table, **truth).impact_ratio
    print(f"\n{groups} groups, {asked} asked: the true ratio went from {before:.3f} to {after:.3f}")
    assert before < 0.6
    assert after == pytest.approx(asked, abs=0.05)


def test_a_search_compares_its_candidates_by_recorded_and_inferred_groups(con, tmp_path):
    options = ROLES | {"folds": 2, "sensitive": "sex", "features": ["income", "history", "savings"]}
    search = fairsql.alternatives(con, "loans", **options)
    candidates = {row["name"]: row for row in search.candidates.to_pylist()}
    held_out = fairsql.cross_validate(con, "loans", constraint="none", **options)
    assert candidates["baseline"]["impact_ratio_by_race"] == pytest.approx(held_out.marginals["race"].impact_ratio)
    assert candidates["blind 0.9"]["clearly_fairer"]
    assert "without income" in candidates
    assert search.model("blind 0.9").audit(con, "loans").impact_ratio >= 0.9
    search.report(tmp_path / "search.html")
    for text in (" ".join(str(search).split()), (tmp_path / "search.html").read_text()):
        assert "estimates from probabilities" in text
        assert "stratum" not in text
