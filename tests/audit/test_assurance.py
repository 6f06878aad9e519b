"""No audit, gate or check reassures about rows that it does not cover."""

import pickle

import numpy as np
import pytest
from msgspec.structs import replace

import fairsql
from fairsql._audit.gates import failures
from fairsql._audit.outcomes import Outcomes
from fairsql._model.columns import Column
from fairsql._model.roles import Groups
from tests.support.audit_tables import FITS, decided, people, store
from tests.support.expect import may_warn, text, warns

PAIR = Groups((Column("g", "text"),), (("a",), ("b",)))


def lending(con, kept):
    """An older rule, of whose refused the share `kept` have a label."""
    rows, rng = people(3000), np.random.default_rng(0)
    rows["approved"] = rows.hours > 42
    rows["outcome"] = rows.outcome.where(rows.approved | (rng.random(3000) < kept))
    store(con, "t", rows.assign(half=rows.id % 2, young=rows.age < 40))
    roles = {"decision": "approved", "score": "hours", "target": "outcome"}
    return fairsql.audit(con, "t", sensitive=["sex", "young"], by="half", **roles)


def test_errors_are_unknown_when_the_refused_have_no_labels(con):
    whole = lending(con, 0)
    for audit in (whole, whole.marginals["sex"], whole.by[0], whole.by[1].marginals["young"]):
        assert audit.accuracy is audit.equal_opportunity_gap is audit.equalized_odds_gap is audit.auc is None
        row = audit.groups.to_pylist()[0]
        assert row["true_positive_rate"] is row["false_positive_rate"] is row["accuracy"] is row["auc"] is None
        assert 0 < row["precision"] < 1
        assert "The refused have no labels" in text(audit)
    assert "undefined" in failures(whole._outcomes, {"min_accuracy": 0})[0]


@pytest.mark.parametrize(("kept", "noted"), [(0.1, True), (0.95, False)])
def test_rare_labels_among_the_refused_carry_a_note(con, kept, noted):
    whole = lending(con, kept)
    for audit in (whole, whole.marginals["sex"], whole.by[0]):
        assert audit.equal_opportunity_gap is not None
        assert any("much rarer among the refused" in note for note in audit.notes) == noted


@pytest.mark.parametrize("labelled", [{}, {"target": "repaid", "favorable": 1}])
def test_the_denied_are_not_the_selected(con, labelled):
    con.execute("""
        CREATE TABLE t AS SELECT i // 100 AS g, (i % 100 < 10 + 45 * g)::INT AS denied, i % 2 AS repaid
        FROM range(200) r(i)
    """)
    with warns("Took denied = 0"):
        audit = fairsql.audit(con, "t", decision="denied", sensitive="g", **labelled)
    assert audit.impact_ratio == pytest.approx(0.5)
    assert "Selected: denied = 0." in text(audit)
    assert fairsql.audit(con, "t", decision="denied", sensitive="g", selected=1).impact_ratio == pytest.approx(10 / 55)


def test_a_model_says_what_it_counted(con, fit):
    model = fit()
    for result in (model.audit(con, "train"), model.check(con, "train")):
        assert "Favorable: outcome = approved." in text(result)


@pytest.mark.parametrize(
    ("undecided", "some", "fails"), [(1000, 0, True), (980, 20, True), (5, 0, False), (100, 900, False)]
)
def test_a_group_without_decisions_fails_the_gates(con, undecided, some, fails):
    cells = [(g, d, n) for g, n in (("a", 1000), ("b", 1000), ("c", some // 2)) for d in (True, False)]
    audit = fairsql.audit(con, decided(con, *cells, ("c", None, undecided)), decision="d", sensitive="g")
    for limits in ({"max_gap": 0.1}, {"min_impact_ratio": 0.8}):
        for gate in ("point", "interval"):
            assert ["'c'" in failure for failure in failures(audit._outcomes, limits, gate)] == [True] * fails
    assert ("groups left out c (few decisions or none)" in text(audit)) == fails
    assert not fails or audit.four_fifths != "not below"


def day(rng, rows, rates):
    counts = np.zeros((2, 3, 3))
    group = rng.random(rows) < 0.5
    np.add.at(counts, (group * 1, (rng.random(rows) < np.array(rates)[group * 1]) * 1, 2), 1)
    return Outcomes(PAIR, counts)


@pytest.mark.parametrize("limits", [{"max_gap": 0.05}, {"min_impact_ratio": 0.8}])
def test_an_interval_gate_spares_honest_days_and_catches_real_gaps(limits):
    rng = np.random.default_rng(0)
    honest = [day(rng, 49, (0.3, 0.3)) for _ in range(400)]
    point, interval = (np.mean([bool(failures(own, limits, gate)) for own in honest]) for gate in ("point", "interval"))
    assert interval <= 0.05 < 0.4 < point
    for _ in range(100):
        (failure,) = failures(day(rng, 1000, (0.2, 0.5)), limits, "interval")
        assert "95% interval" in failure


@pytest.mark.slow_except("100")
@pytest.mark.parametrize("rows", [100, 3000])
def test_a_tenth_out_of_range_fails_a_check(con, fit, rows):
    batch = people(rows, 1)
    batch.loc[batch.id % 10 == 0, "hours"] = 999999999
    batch.loc[[1, 2, 3], ["job", "age"]] = None
    model = fit()
    check = model.check(con, store(con, "batch", batch))
    assert "hours: 10.0% of rows are out of range" in " ".join(check.problems)
    statuses = model.predict(con, "batch").df().fair_status.value_counts()
    assert (check.out_of_range, check.mostly_missing) == (statuses["out_of_range"], statuses["mostly_missing"])
    older = fairsql.Model(replace(model._fitted, spans=None, baseline=None)).check(con, "batch")
    assert older.out_of_range is older.score_psi is older.auc_change is None


def test_a_rare_feature_that_is_wholly_empty_fails(con, fit):
    train = people(4000)
    model = fit(train.assign(age=train.age.where(train.id % 25 == 0)))
    check = model.check(con, store(con, "batch", people(2000, 1).assign(age=np.nan)))
    assert [problem.split(":")[0] for problem in check.problems] == ["age"]


@pytest.mark.slow_except("NULL::INT")
@pytest.mark.parametrize("key", ["NULL::INT", "7"])
def test_a_useless_tie_key_fails(con, fit, key):
    model = fit(**FITS["ties"])
    con.execute(f"CREATE VIEW batch AS SELECT * REPLACE ({key} AS id) FROM train")
    assert "The tie_break key 'id'" in model.check(con, "batch").problems[0]


@pytest.mark.slow_except("False-blind")
@may_warn("Balancing has", "gap", "Ties in the score", "No rows in 'men' for a fresh cutoff")
@pytest.mark.parametrize("name", ["blind", "affnb"])
@pytest.mark.parametrize("trained", [True, False])
def test_a_recalibration_does_not_excuse_a_gap(con, fit, name, trained):
    model, batch = fit(**FITS[name]), people(4000, 1)
    women = batch.sex == "F"
    store(con, "batch", batch.assign(job=batch.job.mask(women, "clerk"), hours=batch.hours - 5 * women))
    con.execute("CREATE VIEW men AS FROM batch WHERE sex = 'M'")
    for table in ["men", "batch"] if name == "blind" else ["men"]:
        fitted = model.recalibrate(con, table)._fitted
        again = fairsql.Model(fitted if trained else replace(fitted, trained_groups=()))
        assert any("gap between F and M" in problem for problem in again.check(con, "batch").problems)


@pytest.mark.slow
@may_warn("Balancing has", "Ties in the score", "NULL or NaN score")
def test_a_check_says_whom_its_gap_leaves_out(con, fit):
    store(con, "batch", people(900, 1, groups=("F", "M", "X")))
    assert "rows of groups never seen: 'X'" in text(fit(**FITS["blind"]).check(con, "batch"))
    model, batch = fit(people(3000, groups=("F", "M", "X")), **FITS["calibrate"]), people(3000, 1, ("F", "M", "X"))
    check = model.check(con, store(con, "batch", batch.assign(p=batch.p.where(batch.sex != "X"))))
    assert "rows of 'X'" in check.problems[0]


@pytest.mark.slow
def test_a_check_by_month(con, fit):
    model = fit()
    store(con, "rows", people(6000, 1))
    con.execute("""
        CREATE VIEW batch AS SELECT * REPLACE (hours + 12 * (id % 90 >= 59)::INT AS hours),
            DATE '2025-01-01' + (id % 90)::INT AS applied FROM rows;
        CREATE VIEW march AS FROM batch WHERE month(applied) = 3
    """)
    check, alone = model.check(con, "batch", by="applied", period="month"), model.check(con, "march")
    assert [part.ok for part in check.by.values()] == [True, True, False]
    assert "Where applied is '2025-03': hours: its distribution" in " ".join(check.problems)
    march, then, now = list(check.by.values())[2], model.audit(con, "train"), model.audit(con, "march")
    assert march.features.drop("moved").equals(alone.features.drop("moved"))
    assert [march.accuracy_change, march.auc] == pytest.approx([now.accuracy - then.accuracy, now.auc])
    # The model keeps its AUC as counted in narrow bands.
    assert march.auc_change == pytest.approx(now.auc - then.auc, abs=0.002)
    cuts = np.array(model._fitted.baseline.cuts)
    margins = [model.predict(con, table).df().fair_margin for table in ("train", "march")]
    before, after = (np.bincount(np.searchsorted(cuts, own, "right")) / len(own) for own in margins)
    assert march.score_psi == pytest.approx(((after - before) * np.log(after / before)).sum())
    assert str(pickle.loads(pickle.dumps(check))) == str(check)
