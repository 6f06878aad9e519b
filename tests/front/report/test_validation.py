"""A model's report as a validator reads it. Its figures are compared with pandas on the scored rows."""

import html
import re

import duckdb
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import fairsql
from fairsql import FairSQLError, Query
from fairsql._front.cli import main
from tests.support import cards
from tests.support.expect import may_warn
from tests.support.paths import ROOT

pytestmark = may_warn("Ties in the score")

CARD = {
    "target": "outcome",
    "favorable": "repaid",
    "features": ["income", "arrears", "file_months", "housing"],
    "special": {"file_months": [-9]},
    "knockout": "bankrupt",
}
PLAIN = {**CARD, "constraint": "none", "sensitive": "sex", "unknown": "Declined", "rate": 0.7}


@pytest.fixture
def con():
    con = duckdb.connect()
    con.read_csv(ROOT / "examples/lending/applications.csv").create("loans")
    con.execute("CREATE VIEW history AS FROM loans WHERE year(applied) = 2024")
    con.execute("CREATE VIEW recent AS FROM loans WHERE year(applied) = 2025")
    return con


@pytest.fixture
def report(con, tmp_path):
    def page(model, table="recent", **options):
        model.report(con, table, tmp_path / "report.html", **options)
        return (tmp_path / "report.html").read_text(encoding="utf-8")

    return page


def table_with(page, heading):
    """The rows of the first table that has this heading, each as a dictionary, by their first cell."""
    table = next(
        table
        for table in re.findall("<table>.*?</table>", page, re.DOTALL)
        if f">{heading}</th>" in table.split("<tbody>")[0]
    )
    header, *rows = (
        [html.unescape(cell) for cell in re.findall("<t[hd][ >][^<]*?>([^<]*)</t[hd]>", row)]
        for row in re.findall("<tr>.*?</tr>", table)
    )
    return {row[0]: dict(zip(header, row, strict=True)) for row in rows}


def number(cell):
    return float(cell.split()[0].replace(",", ""))


def headline(page):
    return html.unescape(re.search('id="headline">(.*)</p>', page)[1])


@pytest.mark.slow_except("plain")
@pytest.mark.parametrize(
    ("options", "points_per_margin"),
    [
        pytest.param(PLAIN, 1000, id="plain"),
        pytest.param({**CARD, "sensitive": "sex", "rate": 0.7, "tie_break": "id"}, 1000, id="by group"),
        pytest.param({**CARD, "sensitive": "sex", "method": "nb"}, 1000, id="offsets"),
        pytest.param({**PLAIN, "weight": "age"}, 1000, id="weighted"),
        pytest.param({**PLAIN, "rate": None, "scale": (600, 50, 20), "cutoff": 530}, 1, id="scaled"),
    ],
)
def test_predicted_and_actual_rates_are_those_of_the_scored_rows(con, report, options, points_per_margin):
    model = fairsql.fit(con, "history", **options)
    # Some rows have no label, some a category that was never seen, and some a group that was never seen.
    changes = "if(id % 7 = 0, NULL, outcome) AS outcome, if(id % 31 = 0, 'boat', housing) AS housing"
    table = Query(f"SELECT * REPLACE ({changes}, if(id % 13 = 0, 'X', sex) AS sex) FROM recent")
    bands = table_with(report(model, table), "predicted")

    scored = model.predict(con, table, probability=True).df().dropna(subset="fair_decision")
    cutoffs = set(model.groups["cutoff"].to_pylist())
    scored["points"] = (scored.fair_margin * points_per_margin + (min(cutoffs) if len(cutoffs) == 1 else 0)).round(3)
    scored["weight"] = scored[options["weight"]] if "weight" in options else 1
    assert sum(number(band["rows"]) for band in bands.values()) == scored.weight.sum()
    for name, band in bands.items():
        rows = scored[scored.bankrupt == (name == "knocked out")]
        if name != "knocked out":
            rows = rows[rows.points.between(number(band["from"]), number(band["to"]))]
        labelled = rows.dropna(subset="outcome")
        expected = {
            "rows": rows.weight.sum(),
            "labelled": labelled.weight.sum(),
            "actual": np.average(labelled.outcome == "repaid", weights=labelled.weight),
            "selection rate": np.average(rows.fair_decision.astype(float), weights=rows.weight),
        }
        if name != "knocked out":
            expected["predicted"] = np.average(labelled.fair_probability, weights=labelled.weight)
        assert {key: number(band[key]) for key in expected} == pytest.approx(expected, abs=0.00051)


@pytest.mark.slow
def test_the_fit_stands_beside_this_table(con, report):
    model = fairsql.fit(con, "history", **PLAIN)
    figures = table_with(report(model, reference="Female"), "at the fit")
    for column, table in (("at the fit", "history"), ("this table", "recent")):
        scored = model.predict(con, table).df()
        repaid = scored.outcome == "repaid"
        rates = scored.groupby("sex").fair_decision.mean()
        auc = roc_auc_score(repaid, scored.fair_margin.mask(scored.bankrupt, -1e9))
        expected = {
            "rows": len(scored),
            "favorable share of the labels": repaid.mean(),
            "selection rate": scored.fair_decision.mean(),
            "impact ratio by sex": model.audit(con, table, reference="Female").impact_ratio,
            "accuracy": (repaid == scored.fair_decision).mean(),
            "AUC": auc,
            "Gini": 2 * auc - 1,
        }
        assert expected["impact ratio by sex"] > rates["Female"] / rates["Male"] + 0.05  # so the reference matters
        assert {name: number(figures[name][column]) for name in expected} == pytest.approx(expected, abs=0.003)


@pytest.mark.slow
def test_the_headline_rests_on_each_column(con, report):
    model = fairsql.fit(con, "history", **PLAIN)
    options = {"sensitive": ["sex", "age"], "bins": {"age": [62]}}
    assert model.audit(con, "recent", **options).four_fifths == "too few to tell"
    page = report(model, **options)
    assert headline(page) == (
        "By sex and by age, every group that is compared reaches four fifths of the highest selection rate. "
        "Some combinations have too few rows to tell. Left out: Declined (unknown)."
    )
    assert table_with(page, "at the fit")["impact ratio by age"]["at the fit"] == "-"

    # An adverse finding in a combination still comes first.
    bankrupt = "bankrupt OR (sex = 'Female' AND age >= 74) AS bankrupt"
    vip = "age >= 74 OR (id % 2 = 0 AND sex = 'Male') AS vip"
    table = Query(f"SELECT * REPLACE ({bankrupt}), {vip} FROM loans")
    page = report(model, table, sensitive=["sex", "vip"])
    assert headline(page).startswith("Below four fifths")
    assert '<section id="finding" class="below">' in page


@pytest.mark.slow
def test_periods_are_checked_for_drift_and_other_slices_are_not(con, report):
    model = fairsql.fit(con, "history", **PLAIN)
    table = Query("SELECT * REPLACE (if(month(applied) = 6, 3, arrears) AS arrears) FROM recent")
    page = html.unescape(report(model, table, by=["applied", "housing"], period="month", control="arrears"))
    assert "The drift check fails." in page
    assert set(re.findall("Where applied is '(.*?)'", page)) == {"2025-06"}
    assert "Within each month of applied and housing" in page
    assert "Within each arrears" in page
    assert "The drift check passes" in report(model, by="housing")


@pytest.mark.slow
def test_inferred_groups_for_a_model_with_no_sensitive_column(con, report):
    model = fairsql.fit(con, "history", **{**CARD, "constraint": "none", "sensitive": [], "rate": 0.7})
    page = report(model)
    assert headline(page) == "The model has no sensitive column, so no groups are compared."
    assert "ROC curve" in page
    table = Query("SELECT *, if(income < 36000, 0.9, 0.1) AS p_a, 1 - p_a AS p_b FROM recent")
    inferred = {"race": ["p_a", "p_b"]}
    page = report(model, table, inferred=inferred)
    assert headline(page).startswith("By estimated race, below four fifths")
    assert f"{model.audit(con, table, inferred=inferred).impact_ratio:.3f}" in page


@pytest.mark.slow
def test_an_option_is_never_dropped_for_want_of_groups(con, report):
    model = fairsql.fit(con, "history", **PLAIN)
    table = Query("SELECT * EXCLUDE (sex) FROM recent")
    assert len(table_with(report(model, table), "predicted")) > 5
    with pytest.raises(FairSQLError, match="sex"):
        report(model, table, by="housing")


@pytest.mark.slow
@may_warn("suggests leakage")
def test_a_fall_in_auc_and_the_note_on_age_are_among_the_findings(con, report):
    model = fairsql.fit(
        con,
        Query("SELECT * REPLACE (if(outcome = 'repaid' OR id % 3 = 0, 30, 70) AS age) FROM history"),
        **PLAIN | {"features": ["age"], "special": None},
    )
    findings = report(model).split('id="basis"')[0]
    assert "The AUC fell" in findings
    assert "Regulation B" in findings


@pytest.mark.slow
@may_warn("is a copy of sex", "suggests leakage")
def test_a_copy_of_the_group_and_a_leak_are_among_the_findings(con, report):
    table = Query("SELECT *, if(sex = 'Female', 'Ms', 'Mr') AS form, outcome = 'repaid' AS closed FROM history")
    model = fairsql.fit(con, table, **PLAIN | {"features": ["form", "closed", "file_months"]})
    findings = html.unescape(report(model, table).split('id="basis"')[0])
    assert "'form' is a copy of sex" in findings
    assert "suggests leakage" in findings
    assert "it is not blind" in findings
    assert "never reads" not in findings


@pytest.mark.slow
def test_the_report_says_how_knocked_out_rows_count_in_the_auc(con, report):
    model = fairsql.fit(con, "history", **PLAIN)
    scored = model.predict(con, "recent").df()
    auc = roc_auc_score(scored.outcome == "repaid", scored.fair_margin.mask(scored.bankrupt, -1e9))
    assert re.search(f"AUC is {auc:.3f}:[^<]*Knocked-out rows rank lowest", report(model))
    assert "rank lowest" not in report(fairsql.fit(con, "history", **PLAIN | {"knockout": None}))


@pytest.mark.slow
def test_a_significant_shortfall_is_not_put_down_to_noise(con, tmp_path):
    counts = {"a": (14, 25), "b": (37, 64), "c": (4, 5), "d": (6, 18), "e": (111, 179), "f": (8, 9)}
    rows = [(group, row < selected) for group, (selected, size) in counts.items() for row in range(size)]
    table = pd.DataFrame(rows, columns=["region", "approved"])
    audit = fairsql.audit(con, table, decision="approved", sensitive="region")
    audit.report(tmp_path / "audit.html")
    page = (tmp_path / "audit.html").read_text(encoding="utf-8")
    assert audit.parity_gap_interval[0] == 0
    assert "the difference is significant" in headline(page)
    assert "still falls significantly short" in page
    assert "noise alone could explain" not in page


@pytest.mark.slow
def test_the_command_takes_the_audits_flags(con, tmp_path):
    fairsql.fit(con, "history", **PLAIN).save(tmp_path / "model.json")
    files = [tmp_path / "model.json", ROOT / "examples/lending/applications.csv", "-o", tmp_path / "report.html"]
    with pytest.raises(SystemExit, match="0"):
        main(["report", *map(str, files), "--sensitive", "age", "--bins", "age=62", "--reference", "under 62"])
    assert "of 'under 62'" in headline((tmp_path / "report.html").read_text(encoding="utf-8"))


@may_warn("no bin")
def test_a_given_card_is_shown_in_its_own_unit_with_each_features_information_value(con, report):
    frame = cards.loans()
    model = fairsql.fit(con, frame, scorecard=cards.as_table(cards.CARD), cutoff=520.125, **cards.ROLES)
    page = report(model, frame)
    assert "and 400 base points. The cutoff is 520.125." in page
    assert "F: cutoff 520.125" in page
    assert "these are the fitted rows" in page
    points = cards.points_by_hand(frame)
    home = {name: number(row["points"]) for name, row in table_with(page, "home").items()}
    assert sorted(home.values()) == sorted(set(points["home"]))
    assert number(table_with(page, "predicted")["1"]["from"]) == pytest.approx(400 + sum(points.values()).min())

    features = table_with(page, "information value")
    for name in ("income", "bureau"):
        shares = pd.crosstab(points[name], frame.repaid, normalize="columns")
        expected = ((shares[1] - shares[0]) * np.log(shares[1] / shares[0])).sum()
        assert number(features[name]["information value"]) == pytest.approx(expected, abs=0.00051)
        assert number(features[name]["highest points"]) == points[name].max()


@may_warn("no bin", "Ties in the score")
@pytest.mark.slow
@pytest.mark.parametrize("goal", [{"sensitive": [], "cutoff": 520}, {"constraint": "demographic_parity", "rate": 0.5}])
def test_a_given_card_needs_no_labels(con, report, goal):
    frame = cards.loans().drop(columns="repaid")
    page = report(fairsql.fit(con, frame, scorecard=cards.as_table(cards.CARD), **goal), frame)
    assert "+32.125" in page
    assert "information value" not in page
    assert "Predicted" not in page
