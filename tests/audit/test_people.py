"""With `person=`, each person counts once in each figure."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2, norm
from statsmodels.stats.contingency_tables import StratifiedTable
from statsmodels.stats.proportion import proportions_ztest

import fairsql
from fairsql._audit import people
from tests.support.expect import refused
from tests.support.exports import STEPS, assert_equals_pandas, by_person, export, units

HIRED = {"decision": "stage", "selected": "offered"}


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
def test_people_equal_pandas_overall_in_slices_and_at_each_step(con, seed):
    table = export(seed)
    options = {"sensitive": ["sex", "race"], "person": "who", "control": "job", "by": "site"}
    plain = fairsql.audit(con, table, **HIRED, **options)
    funnel = fairsql.audit(con, table, decision="stage", stages=STEPS, **options)
    table = by_person(table)
    assert plain.rows == table["who"].nunique()
    passages = [(plain, 0, 3), (funnel, 0, 3), *((funnel.stages[STEPS[i]], i - 1, i) for i in (1, 2, 3))]
    for whole, start, goal in passages:
        for audit, rows in [(whole, table), *((whole.by[site], table[table["site"] == site]) for site in (0, 1))]:
            assert_equals_pandas(audit, rows, start, goal, ["sex", "race"], person=True)
            assert_equals_pandas(audit.marginals["sex"], rows, start, goal, ["sex"], person=True)
    assert funnel.by[1].stages["offered"].groups == funnel.stages["offered"].by[1].groups


def test_rows_that_disagree_make_the_group_unknown(con):
    rows = [(1, "F", True), (1, "M", False), (2, "f ", False), (2, "F", True), (3, "M", False), (3, None, False)]
    table = pd.DataFrame([*rows, (4, "F", False)], columns=["who", "sex", "hired"])
    audit = fairsql.audit(con, table, decision="hired", sensitive="sex", person="who")
    groups = audit.groups.select(["sex", "rows", "selected", "set_aside"]).to_pylist()
    assert [tuple(row.values()) for row in groups] == [
        ("F", 2, 1, None), ("M", 1, 0, None), (None, 1, 1, "unknown"),
    ]  # fmt: skip
    assert audit.unknown_group == 1
    assert any(note.startswith("People whose rows disagree on sex: 1.") for note in audit.notes)


def test_long_keys_stay_apart_and_spellings_of_a_slice_do_not(con):
    table = pd.DataFrame({"who": 2**62 + np.arange(8) // 2, "sex": list("FFFFMMMM"), "job": ["Cook", "cook "] * 4})
    audit = fairsql.audit(con, table.assign(hired=True), decision="hired", sensitive="sex", person="who", by="job")
    assert [sliced.rows for sliced in (audit, *audit.by.values())] == [4, 4]


@pytest.mark.parametrize("control", [["job"], ["job", "site"]])
def test_the_clustered_test_and_interval_equal_sums_by_person(con, control):
    table = export(3, 600)
    table["step"] = table.groupby("who")["step"].transform("first")  # so a person's decisions are alike
    table["stage"] = table["step"].map(dict(enumerate(STEPS)))
    table["site"] = table["site"].where(table.index % 9 > 0)
    audit = fairsql.audit(con, table, **HIRED, sensitive="sex", person="who", control=control, reference="M")
    women = audit.groups.to_pylist()[0]

    cells = units(by_person(table.fillna({"site": -1})), 0, 3, control, person=True).query("sex != '-'")
    cells = cells.eval("x = (sex == 'F') * 1").eval(
        "a = x * k\nb = x * (1 - k)\nc = (1 - x) * k\nd = (1 - x) * (1 - k)"
    )
    strata = cells.groupby(control)
    usual = StratifiedTable([counts.reshape(2, 2) for counts in strata[list("abcd")].sum().to_numpy()])
    a, b, c, d, n = (strata[name].transform("sum") for name in "abcdn")

    def products_within_people(terms):
        return (terms.groupby(cells["who"]).sum() ** 2).sum() - (terms**2).sum()

    terms = (cells["x"] - (a + b) / n) * (cells["k"] - (a + c) / n)
    variance = terms.sum() ** 2 / usual.test_null_odds(correction=False).statistic + products_within_people(terms)
    assert women["controlled_p_value"] == pytest.approx(chi2.sf(terms.sum() ** 2 / variance, 1))
    assert women["controlled_p_value"] > usual.test_null_odds(correction=False).pvalue

    odds = usual.oddsratio_pooled

    def summand(a, b, c, d):
        return (a * d - odds * b * c) / (a + b + c + d)

    nudged = [total + 1e-6 * cells[name] for total, name in zip((a, b, c, d), "abcd", strict=True)]
    influence = (summand(*nudged) - summand(a, b, c, d)) / 1e-6 / (a * d / n / n).sum()
    error = np.sqrt(usual.logodds_pooled_se**2 + products_within_people(influence))
    assert women["odds_ratio_high"] == pytest.approx(odds * np.exp(norm.ppf(0.975) * error), rel=1e-5)


@pytest.mark.slow
def test_without_an_effect_one_in_twenty_tests_is_significant(con):
    """Each slice is one trial: 300 people, who each apply to three of eight jobs and differ in their chances."""
    trials = 1000
    rng = np.random.default_rng(0)
    who = np.arange(trials * 300)
    chance = np.repeat(rng.beta(0.4, 1.2, len(who)), 3)
    table = pd.DataFrame({"who": np.repeat(who, 3), "hired": rng.random(len(chance)) < chance})
    table["job"] = rng.random((len(who), 8)).argsort(axis=1)[:, :3].ravel()
    table = table.eval("sex = who % 2\ntrial = who // 300")

    def significant(**options):
        audit = fairsql.audit(
            con, table, decision="hired", sensitive="sex", by="trial", control="job", reference=1, **options
        )
        rows = pd.DataFrame([trial.groups.to_pylist()[0] for trial in audit.by.values()])
        misses = (rows["odds_ratio_low"] > 1) | (rows["odds_ratio_high"] < 1)
        return [(rows["p_value"] < 0.05).mean(), (rows["controlled_p_value"] < 0.05).mean(), misses.mean()]

    clustered = significant(person="who")
    unclustered = significant()
    print("\nSignificant by p, controlled p and interval:", np.round(clustered, 3))
    print("Without person=:", np.round(unclustered, 3))
    assert clustered == pytest.approx([0.05] * 3, abs=0.02)
    assert min(unclustered) > 0.11


def test_z_scores_and_flags(con):
    counts = {"a": (100, 1000), "b": (80, 1000), "c": (60, 1000), "d": (1, 20), "e": (0, 50)}
    table = pd.DataFrame(
        [(race, i < k) for race, (k, n) in counts.items() for i in range(n)], columns=["race", "hired"]
    )
    groups = fairsql.audit(con, table, decision="hired", sensitive="race", reference="a", unknown="e").groups
    expected = [proportions_ztest([k, 100], [n, 1000])[0] for k, n in list(counts.values())[1:4]]
    assert groups["z_score"].to_pylist() == pytest.approx([None, *expected, None])
    assert groups["flagged"].to_pylist() == [False, False, True, False, None]
    assert groups.column_names[-2:] == ["z_score", "flagged"]


def test_a_note_names_a_repeating_key_of_people(con):
    table = export(0, blanks=False)

    def advice(table, **options):
        return [
            note for note in fairsql.audit(con, table, **HIRED, sensitive="sex", **options).notes if "person=" in note
        ]

    named = table.rename(columns={"who": "Candidate ID"})
    assert "person='Candidate ID'" in advice(named)[0]
    assert not advice(named, weight="w")  # which person= refuses
    assert not advice(named, person="Candidate ID")
    assert not advice(named.drop_duplicates("Candidate ID"))
    assert not advice(table.rename(columns={"who": "requisition_id"}))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"weight": "w"}, "person= cannot be combined with weight="),
        ({"score": "w"}, "person= cannot be combined with score="),
        ({"target": "site"}, "person= cannot be combined with target="),
        ({"by": "who"}, "both in person= and"),
        ({"person": "stage"}, "both in person= and in decision="),
        ({"by": "sex"}, "both in sensitive= and in by="),
        ({"person": "whom"}, "Did you mean 'who'"),
        ({"person": "nobody"}, "empty in every row"),
        ({"control": "job"}, "coarser column in control="),
    ],
)
def test_refusals(con, monkeypatch, options, message):
    monkeypatch.setattr(people, "MAX_PAIRS", 3)
    with refused(message):
        fairsql.audit(con, export(0).assign(nobody=" "), **HIRED, sensitive="sex", **{"person": "who", **options})
