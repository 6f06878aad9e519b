"""A table without groups, groups that are unknown, the gate on AUC, and the note on age."""

import duckdb
import numpy as np
import pytest

import fairsql
from fairsql import FairSQLError, FairSQLWarning, Query
from tests.scoring.test_knockouts import FEATURES, applicants
from tests.support.expect import may_warn

pytestmark = may_warn("Ties in the score")

LABEL = {"target": "repaid", "favorable": 1, "features": FEATURES}
DECLINED = Query("SELECT * REPLACE (if(income < 36, if(id % 4 = 0, NULL, 'Declined'), sex) AS sex) FROM loans")


@pytest.fixture
def con():
    con = duckdb.connect()
    con.from_df(applicants()).create("loans")
    return con


@pytest.mark.slow
def test_no_sensitive_column_gives_the_plain_scorecard(con, tmp_path):
    table = Query("SELECT * EXCLUDE (sex) FROM loans")
    options = {**LABEL, "constraint": "none", "knockout": "bankrupt"}
    model = fairsql.fit(con, table, sensitive=[], **options)
    assert model.id == fairsql.fit(con, "loans", sensitive="sex", **options).id
    model.save(tmp_path / "model.json")
    model = fairsql.Model.load(tmp_path / "model.json")
    assert fairsql.fit(con, table, **model.options).id == model.id
    assert "all rows" in str(model)

    audit = model.audit(con, table)
    assert audit.auc > 0.7
    assert audit.impact_ratio is None
    assert "no sensitive column" in str(audit)
    assert model.audit(con, "loans", sensitive="sex").impact_ratio < 0.8
    check = model.check(con, table)
    assert check.ok
    assert "no sensitive column" in str(check)
    assert model.recalibrate(con, table, rate=0.2).groups["selection_rate"][0].as_py() == pytest.approx(0.2, abs=0.02)
    with pytest.raises(FairSQLError, match="fitted with none"):
        model.write_scores(con, table, into="batch", max_gap=0.1)


@pytest.mark.slow
def test_every_output_copes_without_groups(con, tmp_path):
    model = fairsql.fit(con, "loans", sensitive=[], constraint="none", **LABEL)
    held_out = fairsql.cross_validate(con, "loans", sensitive=[], constraint="none", **LABEL)
    for audit in (held_out, model.audit(con, "loans", by="grade")):
        audit.report(tmp_path / "audit.html")
        audit.save(tmp_path / "audit.xlsx")
        assert audit.table.num_rows and "AUC" in str(audit)
    model.report(con, "loans", tmp_path / "model.html")
    assert "no sensitive column" in (tmp_path / "model.html").read_text(encoding="utf-8")
    assert model.scorecard.num_rows and not model.drivers.num_rows
    assert "1,500" in str(model.write_scores(con, "loans", into="batch")) + str(model.diff(con, "loans", model))


@pytest.mark.parametrize("options", [{}, {"blind": True}, {"method": "hffnb"}], ids=str)
def test_a_constraint_needs_groups(con, options):
    with pytest.raises(FairSQLError, match="sensitive= is empty"):
        fairsql.fit(con, "loans", sensitive=[], **LABEL, **options)


@pytest.mark.slow
@pytest.mark.parametrize("options", [{"tie_break": "id"}, {"blind": True, "min_impact_ratio": 0.9}], ids=str)
def test_unknown_groups_are_shown_but_not_compared(con, options, tmp_path):
    fairsql.fit(con, DECLINED, sensitive="sex", unknown=["declined"], rate=0.4, **LABEL, **options).save(
        tmp_path / "model.json"
    )
    model = fairsql.Model.load(tmp_path / "model.json")
    scored = model.predict(con, DECLINED).df()
    known = scored["sex"].isin(["F", "M"])
    rates = scored[known].groupby("sex")["fair_decision"].mean()
    assert scored[~known]["fair_decision"].mean() < 0.5 * rates.min()
    assert ((scored["fair_status"] == "pooled_group") == (~known & ("blind" not in options))).all()

    audit = model.audit(con, DECLINED)
    assert audit.impact_ratio == pytest.approx(rates.min() / rates.max())
    assert audit.impact_ratio >= 0.9
    assert audit.unknown_group == (~known).sum()
    assert model.check(con, DECLINED).parity_gap == pytest.approx(np.ptp(rates))
    assert f"{np.ptp(rates):.3f} before, {np.ptp(rates):.3f} now" in str(model.diff(con, DECLINED, model))
    model.write_scores(con, DECLINED, into="batch", max_gap=0.06)
    assert model.audit(con, DECLINED, unknown=[]).impact_ratio < 0.5
    assert model.audit(con, "loans").unknown_group == 0
    assert model.recalibrate(con, DECLINED).groups["pooled"] == model.groups["pooled"]


@pytest.mark.slow
def test_unknown_in_folds_and_its_mistakes(con):
    held_out = fairsql.cross_validate(con, DECLINED, sensitive="sex", unknown="Declined", folds=2, **LABEL)
    assert held_out.impact_ratio > 0.8
    with pytest.warns(FairSQLWarning, match="No group is 'Declind'"):
        fairsql.fit(con, DECLINED, sensitive="sex", unknown="Declind", tie_break="id", **LABEL)
    with pytest.raises(FairSQLError, match="fewer than two groups"):
        fairsql.fit(con, "loans", sensitive="sex", unknown="F", **LABEL)


@pytest.mark.slow
def test_a_fall_in_auc_warns_or_fails_the_check(con):
    model = fairsql.fit(con, "loans", sensitive="sex", constraint="none", **LABEL)
    assert model.check(con, "loans", max_auc_drop=0.01).ok
    shuffled = "SELECT * REPLACE (id % 2 AS repaid) FROM loans"
    with pytest.warns(FairSQLWarning, match="The AUC fell from 0.8"):
        assert model.check(con, Query(shuffled)).ok
    (problem,) = model.check(con, Query(shuffled), max_auc_drop=0.05).problems
    assert problem.startswith("The AUC fell")
    assert model.check(con, Query(f"{shuffled} WHERE id < 12"), max_auc_drop=0.05).ok  # chance explains it
    unlabelled = Query("SELECT * EXCLUDE (repaid) FROM loans")
    assert "cannot pass max_auc_drop" in model.check(con, unlabelled, max_auc_drop=0.05).problems[0]


@pytest.mark.parametrize(
    ("name", "value", "noted"),
    [
        ("age", "110 - income", True),
        ("Applicant Age", "if(income < 45, '65+', '18-64')", True),
        ("age", "if(income < 45, 30, 70)", False),
        ("account_age", "110 - income", False),
    ],
)
def test_the_note_on_age(con, name, value, noted):
    table = Query(f'SELECT {value} AS "{name}", sex, repaid FROM loans')
    model = fairsql.fit(con, table, target="repaid", favorable=1, constraint="none", rate="best")
    assert ("62 and over can get fewer points" in " ".join(str(model).split())) == noted
