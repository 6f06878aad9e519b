import numpy as np
import pytest

import fairsql
from fairsql import FairSQLError, FairSQLWarning
from tests.support.expect import may_warn, text, warns
from tests.support.fitting import applicants, assert_nearest_rate, people, put, rates
from tests.support.publishing import golden, rows


@pytest.fixture
def shifted(db):
    """Unlabelled rows, in which the men have become older and better paid."""
    db.execute("""
        CREATE TABLE shifted AS SELECT * EXCLUDE (outcome, repaid)
        REPLACE (if(sex = 'M', age + 9, age) AS age, if(sex = 'M', income * 2, income) AS income) FROM training
    """)
    return db


def scored(con, model, table="shifted"):
    query = f"SELECT sex, fair_margin, fair_decision FROM ({model.sql(table)}) WHERE fair_margin NOT NULL ORDER BY id"
    return map(np.array, zip(*rows(con, query), strict=True))


def nearest(margins, rate):
    """By brute force, the decisions whose rate is nearest; the higher cutoff wins a draw."""
    cutoffs = [np.inf, *np.unique(margins)[::-1]]
    return min((margins >= cutoff for cutoff in cutoffs), key=lambda chosen: round(abs(chosen.mean() - rate), 12))


@may_warn("NULL or NaN score", "Ties in the score")
@pytest.mark.slow_except("affnb", "roc")
@pytest.mark.parametrize("name", ["affnb", "afflr", "cv2nb", "roc", "calibrate"])
def test_each_group_gets_its_own_quantile(shifted, name):
    old = golden(name)
    new = old.recalibrate(shifted, "shifted", rate=0.2)
    (sex, margins, _), (_, _, decisions) = scored(shifted, old), scored(shifted, new)
    for group in "FM":
        assert (decisions[sex == group] == nearest(margins[sex == group], 0.2)).all()
    assert new.scorecard == old.scorecard
    assert old == golden(name) != new


@pytest.mark.slow_except("nbns")
@may_warn("Ties in the score", "blind model was built", "blind model leaves a gap")
@pytest.mark.parametrize("name", ["hffnb", "nb", "nbns", "blind"])
def test_one_shared_cutoff_stays_one(shifted, name):
    new = golden(name).recalibrate(shifted, "shifted", rate=0.2)
    (_, margins, _), (_, _, decisions) = scored(shifted, golden(name)), scored(shifted, new)
    assert (decisions == nearest(margins, 0.2)).all()
    assert len(set(new.groups["cutoff"].to_pylist())) == 1


def test_it_closes_the_gap_at_the_fitted_rate(shifted, model):
    ((rate,),) = rows(shifted, "SELECT avg((outcome = 'approved')::INT) FROM training")
    new = model.recalibrate(shifted, "shifted")
    assert model.audit(shifted, "shifted").parity_gap > 0.15
    sex, margins, _ = scored(shifted, new)
    assert_nearest_rate(margins, rate, sex)


@may_warn("NULL or NaN score", "Too few rows for a cutoff")
@pytest.mark.slow_except("affnb", "pooled_groups")
@pytest.mark.parametrize("name", ["affnb", "weights", "tie_break", "pooled_groups", "calibrate_unlabelled"])
def test_on_the_fitted_rows_nothing_changes(db, name):
    assert golden(name).recalibrate(db, "training").id == golden(name).id


def test_an_absent_group_keeps_its_cutoff_and_an_unknown_one_is_named(db, model):
    db.execute("CREATE VIEW men AS FROM people WHERE sex <> 'F'")
    with pytest.warns(FairSQLWarning) as caught:
        new = model.recalibrate(db, "men")
    said = " ".join(str(warning.message) for warning in caught)
    assert "5 rows are in groups" in said
    assert "'F'" in said
    assert new.groups["cutoff"][0] == model.groups["cutoff"][0]
    new.save("new.json")
    assert new.load("new.json") == new


@pytest.mark.parametrize(
    ("name", "table", "rate", "message"),
    [
        ("equal_opportunity", "people", None, "need labels"),
        ("tolerance", "people", None, "need labels"),
        ("affnb", "people", "best", "need labels"),
        ("affnb", "people", 20, "between 0 and 1"),
        ("affnb", "nobody", None, "empty"),
    ],
)
def test_what_cannot_be_recalibrated_is_refused(db, name, table, rate, message):
    db.execute("CREATE VIEW nobody AS FROM people LIMIT 0")
    with pytest.raises(FairSQLError, match=message):
        golden(name).recalibrate(db, table, rate=rate)


@may_warn("Ties in the score")
def test_an_absent_group_does_not_keep_a_cutoff_that_was_set_for_another_rate(db, model):
    db.execute("CREATE VIEW men AS FROM training WHERE sex = 'M'")
    with warns("cutoff of their own: 'F'"):
        new = model.recalibrate(db, "men", rate=0.1)
    assert set(new.predict(db, "training").filter("sex = 'F'").select("fair_status").fetchall()) == {("pooled_group",)}


@pytest.mark.slow
@may_warn("The impact ratio is")
def test_small_groups_share_a_fresh_cutoff_and_a_grown_one_gets_its_own(con):
    put(con, people(3000, groups="ABCD"))
    con.execute("CREATE TABLE few AS FROM t WHERE sex IN ('A', 'D') OR rowid < 80")
    with warns("cutoff of their own: 'B', 'C'"):
        small = fairsql.fit(con, "t", rate=0.4).recalibrate(con, "few", rate=0.04)
    groups = small.groups.to_pydict()
    assert groups["pooled"] == [False, True, True, False]
    assert groups["cutoff"][1] == groups["cutoff"][2]
    assert rows(con, f"SELECT avg(fair_decision::INT) FROM ({small.sql('t')}) WHERE sex IN ('B', 'C')")[0][0] < 0.08

    with warns("cutoff of their own"):
        pooled = fairsql.fit(con, "few", rate=0.4)
    grown = pooled.recalibrate(con, "t")
    assert not any(grown.groups["pooled"].to_pylist())
    assert grown.groups["selection_rate"].to_pylist() == pytest.approx([0.4] * 4, abs=0.01)


def test_a_blind_model_says_that_one_cutoff_cannot_close_a_new_gap(shifted):
    with warns("leaves a gap of 0.[1-9].* fit again"):
        new = golden("blind").recalibrate(shifted, "shifted")
    found = rows(shifted, f"SELECT avg(fair_decision::INT) FROM ({new.sql('shifted')}) GROUP BY sex ORDER BY sex")
    assert new.groups["selection_rate"].to_pylist() == pytest.approx([rate for (rate,) in found])


@may_warn("The impact ratio is")
def test_warnings_about_the_scorecard_outlast_a_recalibration(con, t):
    con.execute("ALTER TABLE t ADD COLUMN paid TEXT; UPDATE t SET paid = y")
    with warns("leakage"):
        model = fairsql.fit(con, "t", target="y")
    with warns("leakage"):
        assert "suggests leakage" in text(model.recalibrate(con, "t", rate=0.5))


@pytest.mark.slow
@may_warn("Balancing has", "This blind model", "Ties in the score")
def test_a_recalibrated_blind_model_says_what_holds_now(con, tmp_path):
    columns = put(con, applicants())
    model = fairsql.fit(con, "t", blind=True, rate=0.6, min_impact_ratio=0.9, tolerance=0.08)
    assert "with a gap of up to 0.08, with an impact ratio of at least 0.9" in text(model)

    fewer = model.recalibrate(con, "t", places=200)
    decisions = np.array(fewer.predict(con, "t").select("fair_decision").fetchall())[:, 0]
    low, high = sorted(rates(decisions, columns["sex"]))
    assert low / high < 0.9
    ratio_now = f"an impact ratio of {low / high:.3f} on these rows (the fit asked for at least 0.9)"
    assert ratio_now in text(fewer)
    assert f"a gap of {high - low:.3f} on these rows" in text(fewer)
    fewer.report(con, "t", tmp_path / "report.html")
    assert ratio_now in (tmp_path / "report.html").read_text(encoding="utf-8")

    con.execute("CREATE VIEW no_groups AS SELECT * EXCLUDE (sex) FROM t")
    assert "an impact ratio that was not measured on these rows" in text(fewer.recalibrate(con, "no_groups"))


@pytest.mark.slow
@may_warn("Balancing has", "Ties in the score")
def test_a_balanced_group_is_still_judged_after_it_has_shrunk(con):
    put(con, applicants())
    model = fairsql.fit(con, "t", sensitive="race", blind=True, rate=0.4, min_impact_ratio=0.9)
    con.execute("CREATE TABLE later AS FROM t WHERE race <> 'r3' OR (income < 15 AND id % 3 = 0)")
    assert 0 < con.sql("SELECT avg((race = 'r3')::INT) FROM later").fetchall()[0][0] < 0.02
    with warns("leaves a gap .* 'r3' is selected at"):
        model.recalibrate(con, "later")
