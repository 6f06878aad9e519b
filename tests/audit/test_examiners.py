"""References, tests, strata, scores and periods, against SciPy, statsmodels, scikit-learn and pandas."""

import logging
import pickle
from datetime import date

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score
from statsmodels.stats.contingency_tables import StratifiedTable

import fairsql
from tests.support.audit_tables import FITS, decided, people, store
from tests.support.expect import may_warn, refused, text, warns

# Bickel, Hammel and O'Connell (1975): men admitted and rejected, then women.
BERKELEY = {
    "A": (512, 313, 89, 19),
    "B": (353, 207, 17, 8),
    "C": (120, 205, 202, 391),
    "D": (138, 279, 131, 244),
    "E": (53, 138, 94, 299),
    "F": (22, 351, 24, 317),
}


def applicants(con, seed, rows=400):
    """The table `t`, and its rows repeated by their weights. It has NULLs, ties, and strata that lack a group."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"g": rng.choice(["a", "b", "c", None], rows, p=[0.5, 0.35, 0.03, 0.12])})
    frame["h"], frame["w"] = rng.choice(list("xy"), rows), rng.integers(0, 4, rows)
    frame["job"] = np.where(frame.g == "b", rng.integers(1, 6, rows), rng.integers(4, size=rows))
    frame["p"] = np.round(rng.normal((frame.g == "a") * 0.4), seed % 3 * 4) + 1e6 * (seed % 2)
    frame["d"] = (rng.random(rows) < 0.2 + 0.08 * frame.job) * 1.0
    frame["y"] = (rng.logistic(size=rows) < frame.p - frame.p.mean()) * 1.0
    for name in "pdy":
        frame.loc[rng.random(rows) < 0.05, name] = np.nan
    store(con, "t", frame)
    return frame.loc[frame.index.repeat(frame.w)]


def by_name(audit):
    return {row[audit.groups.column_names[0]]: row for row in audit.groups.to_pylist()}


def two_by_two(rows, group):
    return np.array([[((rows.g == g) & (rows.d == d)).sum() for d in (1, 0)] for g in (group, "a")])


def auc_and_ks(rows, score="p", label="y"):
    rows = rows.dropna(subset=[score, label])
    good, bad = (rows[score][rows[label] == value] for value in (1, 0))
    return pytest.approx([roc_auc_score(rows[label], rows[score]), stats.ks_2samp(good, bad, method="asymp").statistic])


@pytest.mark.slow_except("0")
@pytest.mark.parametrize("seed", range(6))
def test_tests_and_odds_ratios(con, seed):
    rows = applicants(con, seed)
    found = by_name(fairsql.audit(con, "t", decision="d", sensitive="g", weight="w", reference="A", control="job"))
    for group in "bc":
        table, own = two_by_two(rows, group), found[group]
        small = stats.contingency.expected_freq(table).min() < 5
        expected = stats.fisher_exact(table) if small else stats.chi2_contingency(table, correction=False)
        rate, base = table[:, 0] / table.sum(axis=1)
        assert [own["p_value"], own["impact_ratio"]] == pytest.approx([expected.pvalue, rate / base])
        assert own["shortfall"] == pytest.approx(max(base - rate, 0) * table[0].sum())
        tables = [two_by_two(part, group) for _, part in rows.groupby("job")]
        strata = StratifiedTable([one for one in tables if one.sum() > 1])
        assert [own[f"odds_ratio{end}"] for end in ("", "_low", "_high")] == pytest.approx(
            [strata.oddsratio_pooled, *strata.oddsratio_pooled_confint()]
        )
        assert own["controlled_p_value"] == pytest.approx(strata.test_null_odds().pvalue)


def test_berkeley_has_a_gap_overall_and_none_within_departments(con):
    kinds = [("men", True), ("men", False), ("women", True), ("women", False)]
    cells = [(name, *kind, n) for name, counts in BERKELEY.items() for kind, n in zip(kinds, counts, strict=True)]
    store(con, "t", pd.DataFrame(cells, columns=["department", "sex", "admitted", "n"]))
    audit = fairsql.audit(con, "t", decision="admitted", sensitive="sex", weight="n", control="department")
    women = by_name(audit)["women"]
    assert (audit.four_fifths, women["p_value"] < 1e-20) == ("below", True)
    assert [women["odds_ratio"], women["controlled_p_value"]] == pytest.approx([1.105, 0.217], abs=1e-3)


@pytest.mark.slow_except("1")
@pytest.mark.parametrize("seed", range(6))
def test_a_score(con, seed):
    rows = applicants(con, seed)
    roles = {"sensitive": ["g", "h"], "weight": "w", "target": "y", "favorable": 1, "reference": {"g": "a"}}
    audit = fairsql.audit(con, "t", score="p", decision="d" if seed % 2 else None, by="job", **roles)
    median = rows.p.median()
    assert f"which is {median:.6g}." in text(audit)
    for part, own in [(audit, rows), (audit.by[2], rows[rows.job == 2])]:
        if (seed, part) == (1, audit.by[2]):
            # The one selected row of NULL / x has no label, and that group is 7% of the slice.
            assert part.auc is part.ks is None
            assert [part.marginals["g"].auc, part.marginals["g"].ks] == auc_and_ks(own)
        else:
            assert [part.auc, part.ks] == auc_and_ks(own)
        found = by_name(part.marginals["g"])
        a, b = (own.p[own.g == group].dropna() for group in "ab")
        smd = stats.ttest_ind(b, a).statistic * np.sqrt(1 / len(a) + 1 / len(b))
        rates = (b > median).mean(), (a > median).mean()
        assert [found["b"][name] for name in ("smd", "scoring_rate", "scoring_ratio")] == pytest.approx(
            [smd, rates[0], rates[0] / rates[1]]
        )
        assert found["b"]["mean_score"] == pytest.approx(b.mean(), abs=1e-8)
        assert [found["b"]["auc"], found["b"]["ks"]] == auc_and_ks(own[own.g == "b"])
    first = audit.groups.to_pylist()[0]
    assert [first["auc"], first["ks"]] == auc_and_ks(rows[(rows.g == "a") & (rows.h == "x")])


@pytest.mark.parametrize(
    ("scores", "median", "rate"),
    [([1, 2, 3, 4], 2.5, 0.5), ([1, 2, 2, 4], 2, 0.25), ([-1e90, 1e-300, 7], 1e-300, 1 / 3)],
)
def test_the_median_is_exact(con, scores, median, rate):
    store(con, "t", {"g": "a", "p": np.array(scores, dtype=float)})
    for higher in (True, False):
        audit = fairsql.audit(con, "t", score="p", sensitive="g", higher_is_better=higher)
        assert (audit._outcomes.scoring.median, audit.groups["scoring_rate"][0].as_py()) == (median, rate)


def test_a_score_that_runs_the_other_way(con):
    applicants(con, 2)
    con.execute("CREATE VIEW v AS SELECT *, -p AS q, -p AS p_default FROM t")
    roles = {"sensitive": "g", "target": "y", "favorable": 1}
    with refused("higher_is_better=False"):
        fairsql.audit(con, "v", score="q", **roles)
    mirrored, plain = (
        fairsql.audit(con, "v", score="q", higher_is_better=False, **roles),
        fairsql.audit(con, "v", score="p", **roles),
    )
    assert (mirrored.auc, mirrored.groups["scoring_rate"]) == (plain.auc, plain.groups["scoring_rate"])
    assert mirrored.bands["low"].to_pylist() == [-high for high in plain.bands["high"].to_pylist()]
    with warns("higher_is_better"):
        fairsql.audit(con, "v", score="p_default", sensitive="g")


@may_warn("Balancing has", "NULL or NaN score", "Ties in the score")
@pytest.mark.slow_except("weighted")
@pytest.mark.parametrize("name", ["weighted", "calibrate_labelled", "blind"])
def test_a_models_ranking_and_bands(con, fit, name):
    model = fit(**FITS[name])
    store(con, "batch", people(900, 5, groups=("F", "M", "X")))
    rows = model.predict(con, "batch").df().dropna(subset="fair_margin").eval("y = outcome == 'approved'")
    rows = rows if name == "blind" else rows.loc[rows.index.repeat((2 * rows.w).astype(int))]
    audit = model.audit(con, "batch")
    assert [audit.auc, audit.ks] == auc_and_ks(rows, "fair_margin")
    women = by_name(audit)["F"]
    assert [women["auc"], women["ks"]] == auc_and_ks(rows[rows.sex == "F"], "fair_margin")
    bands = rows.groupby(10 * (rows.fair_margin.rank(method="min").to_numpy() - 1) // len(rows))
    assert audit.bands["favorable_rate"].to_pylist() == pytest.approx(bands.y.mean().tolist())
    assert audit.bands["selection_rate"].to_pylist() == pytest.approx(bands.fair_decision.mean().tolist())
    assert audit.bands["low"].to_pylist() == bands.fair_margin.min().tolist()


def test_groups_that_are_set_aside_keep_their_rates(con):
    cells = {"a": (500, 500), "b": (450, 550), "tiny": (0, 20), "Unknown": (100, 0), None: (0, 80)}
    decided(con, *((g, d, n) for g, counts in cells.items() for d, n in zip((True, False), counts, strict=True)))
    with pytest.warns(fairsql.FairSQLWarning, match="No group is 'Declined'"):
        audit = fairsql.audit(con, "t", decision="d", sensitive="g", unknown=["unknown", "Declined"], min_share=0.02)
    assert (audit.rows, audit.parity_gap, audit.impact_ratio) == pytest.approx((2200, 0.05, 0.9))
    assert audit.selection_rate == 1050 / 2200
    assert audit.groups["set_aside"].to_pylist() == [None, None, "small", "unknown", "unknown"]
    assert audit.groups["selection_rate"].to_pylist() == [0.5, 0.45, 0, 1, 0]
    assert audit.groups["impact_ratio"].to_pylist()[2:] == audit.groups["p_value"].to_pylist()[2:] == [None] * 3
    assert "groups left out tiny (small), Unknown (unknown), (blank) (unknown)" in text(audit)
    assert "No group is 'Declined'" in text(audit)


def test_a_reference_that_is_not_the_highest_is_said_to_be_low(con):
    decided(con, ("a", 1, 200), ("a", 0, 800), ("b", 1, 600), ("b", 0, 400))
    audit = fairsql.audit(con, "t", decision="d", sensitive="g", reference="a")
    assert audit.groups["impact_ratio"].to_pylist() == pytest.approx([1, 3])
    assert (audit.impact_ratio, audit.four_fifths, audit.parity_gap) == (1, "not below", pytest.approx(0.4))
    assert "is itself under four fifths of the rate of 'b'" in text(audit)


def test_bands_of_age_and_several_selected_values(con):
    store(con, "t", {"age": [25, 39, 40, 61, 70, None], "d": ["hired", "offered", "hired", "no", "withdrew", "no"]})
    roles = {"decision": "d", "sensitive": "age", "selected": ["hired", "offered"]}
    audit = fairsql.audit(con, "t", bins={"age": [40]}, reference="under 40", unknown=[], **roles)
    assert audit.groups.select(["age", "impact_ratio"]).to_pydict() == {
        "age": ["under 40", "40 and over", None],
        "impact_ratio": [1, 1 / 3, None],
    }
    assert "Selected: d = hired or offered; not no or withdrew." in audit.notes
    with warns("'ofered' of selected= never occurs"):
        fairsql.audit(con, "t", **roles | {"selected": ["hired", "ofered"]})


@pytest.mark.slow
def test_a_model_keeps_its_own_bands(con, fit, tmp_path):
    model = fit(people(600).dropna(subset="age"), sensitive="age", bins={"age": [40]}, features=["hours", "job"])
    for found in (model.audit(con, "train"), model.check(con, "train", by="job")):
        assert found.groups.select(["age", "selection_rate"]).equals(model.groups.select(["age", "selection_rate"]))
    assert model.audit(con, "train", bins={"age": [30, 50]}).groups.num_rows == 3


@pytest.mark.slow_except("month-M")
@pytest.mark.parametrize(
    ("period", "code"), [("day", "D"), ("week", "W"), ("month", "M"), ("quarter", "Q"), ("year", "Y")]
)
def test_periods_are_one_scan_in_any_time_zone(con, caplog, period, code):
    con.execute("""
        SET TimeZone = 'Pacific/Auckland';
        CREATE TABLE t AS SELECT i % 2 AS g, i % 3 = 0 AS d, i % 5 = 0 AS north,
            TIMESTAMP '1969-11-20' + i * INTERVAL 7 HOUR AS utc,
            utc AT TIME ZONE 'UTC' AS applied FROM range(600) r(i)
    """)
    with caplog.at_level(logging.DEBUG, "fairsql"):
        audit = fairsql.audit(
            con, "t", decision="d", sensitive="g", by=["north", "applied"], period=period, control="north"
        )
    assert sum("GROUP BY" in message for message in caplog.messages) == 1
    rows = con.sql("SELECT north, utc FROM t").df()
    expected = rows.groupby([rows.north, rows.utc.dt.to_period(code).dt.start_time.dt.date]).size()
    assert {key: part.rows for key, part in audit.by.items()} == expected.to_dict()
    assert all(type(start) is date for _, start in audit.by)
    assert "by chance alone" in text(audit)
    assert str(pickle.loads(pickle.dumps(audit))) == str(audit)


@pytest.mark.slow
@pytest.mark.parametrize(("groups", "rows", "reference"), [(2, 30, None), (2, 400, None), (6, 600, None), (6, 600, 0)])
def test_even_handed_slices_are_rarely_significant(con, groups, rows, reference):
    rng = np.random.default_rng(groups + rows)
    chosen = rng.binomial(rows // groups, 0.3, (600, groups))
    cells = [(i, g, d, n if d else rows // groups - n) for (i, g), n in np.ndenumerate(chosen) for d in (0, 1)]
    store(con, "t", pd.DataFrame(cells, columns=["i", "g", "d", "n"]))
    audit = fairsql.audit(con, "t", decision="d", sensitive="g", weight="n", by="i", reference=reference)
    tests = np.concatenate([part.groups["p_value"].drop_null().to_numpy() for part in audit.by.values()])
    assert (tests < 0.05).mean() < 0.065


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"decision": None}, "decision= or score="),
        ({"score": "g"}, "numeric"),
        ({"higher_is_better": True}, "needs score="),
        ({"reference": "z"}, "not among those of 'g'"),
        ({"reference": "a", "sensitive": ["g", "h"]}, "name the column too"),
        ({"reference": {"gg": "a"}}, "Did you mean 'g'"),
        ({"reference": "a", "unknown": "a"}, "both"),
        ({"min_share": 2}, "from 0 to 1"),
        ({"bins": {"p": [0]}}, "not in sensitive="),
        ({"control": "g"}, "makes the groups"),
        ({"period": "month"}, "date"),
        ({"period": "month", "by": "h"}, "'h' is VARCHAR"),
        ({"period": "months", "by": "h"}, "Did you mean 'month'"),
        ({"selected": []}, "empty"),
    ],
)
def test_bad_input_is_named(con, options, message):
    applicants(con, 0, 50)
    with refused(message):
        fairsql.audit(con, "t", **{"decision": "d", "sensitive": "g", **options})


def test_listed_unknown_values_count_as_unknown_group(con, tmp_path):
    decided(con, ("a", True, 50), ("b", False, 50), ("Declined", True, 10), (None, True, 3))
    assert fairsql.audit(con, "t", decision="d", sensitive="g").unknown_group == 3
    con.execute("CREATE VIEW v AS SELECT *, 'x' AS h FROM t")
    audit = fairsql.audit(con, "v", decision="d", sensitive=["g", "h"], unknown=["Declined"], by="d")
    assert (audit.unknown_group, audit.marginals["g"].unknown_group, audit.marginals["h"].unknown_group) == (13, 13, 0)
    assert audit.by[True].unknown_group == 13
    audit.save(tmp_path / "audit.xlsx")
    assert pd.read_excel(tmp_path / "audit.xlsx", "Summary", engine="openpyxl").unknown_group.tolist() == [13, 0, 13]


@pytest.mark.parametrize(("reference", "odds_ratio"), [("a", 0), ("b", None)])
def test_a_control_where_nobody_in_one_group_is_selected(con, tmp_path, reference, odds_ratio):
    decided(con, ("a", True, 20), ("a", False, 20), ("b", False, 40))
    con.execute("CREATE VIEW v AS SELECT *, rowid % 2 AS job FROM t")
    audit = fairsql.audit(con, "v", decision="d", sensitive="g", control="job", reference=reference)
    (other,) = [row for row in audit.groups.to_pylist() if not row["reference"]]
    assert (other["odds_ratio"], other["odds_ratio_low"]) == (odds_ratio, None)
    assert other["controlled_p_value"] < 0.001
    assert "<0.001" in text(audit)
    audit.report(tmp_path / "audit.html")
