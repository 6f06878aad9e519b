import html
import re
import subprocess
import sys

import numpy as np
import pytest

import fairsql
from fairsql import FairSQLError
from fairsql._jobs.review import review
from fairsql._tables.source import open_source
from tests.support.audit_tables import FITS, people, store
from tests.support.expect import may_warn

ON_FITTED, ON_OTHERS = "these are the fitted rows", "these are not the fitted rows"


@pytest.fixture
def report(con, tmp_path):
    def page(model, frame=None):
        model.report(con, "train" if frame is None else store(con, "batch", frame), tmp_path / "report.html")
        return html.unescape((tmp_path / "report.html").read_text(encoding="utf-8"))

    return page


@may_warn("NULL or NaN score", "Ties in the score", "cv2nb leaves a gap", "The impact ratio is", "Balancing has")
@pytest.mark.slow_except("affnb")
@pytest.mark.parametrize("name", FITS)
def test_every_kind_of_model(fit, report, name):
    model = fit(people(500), **FITS[name])
    page = report(model)
    assert model.id in page
    assert ON_FITTED in page
    assert page.count("<svg") == 2 + bool(model.target) * (1 + (name not in ("blind", "nbns"))) + 2 * bool(
        model.features
    )
    about = {"blind": "through proxies", "nbns": "unconstrained baseline"}.get(name, "reads a person's sex")
    assert page.index(about) < page.index("<svg")
    for row in model.groups.to_pylist():
        assert f"{row['sex']}: cutoff {row['cutoff']:,.6g}" in page


@pytest.mark.slow
def test_new_rows_without_labels(fit, report):
    batch = people(800, seed=1, groups=("F", "M", "X")).drop(columns="outcome")
    page = report(fit(), batch.assign(hours=batch.hours * 4))
    assert ON_OTHERS in page
    assert "The drift check fails. hours:" in page
    assert "Not drawn: it needs favorable and unfavorable labels" in page
    assert "Errors by group" not in page


@may_warn("Ties in the score", "have no label")
@pytest.mark.slow
def test_fitted_rows_are_told_by_their_counts(con, fit, report):
    frame = people(600)
    model = fit(frame)
    assert ON_FITTED in report(model, frame[::-1].drop(columns="outcome"))
    assert ON_OTHERS in report(model, frame[1:])
    partly = frame.assign(outcome=frame.outcome.where(frame.id % 4 > 0))
    assert ON_FITTED in report(fit(partly))
    assert ON_FITTED in report(model.recalibrate(con, store(con, "new", people(400, 1))), people(400, 1))


@may_warn("NULL or NaN score", "Ties in the score", "Balancing has")
@pytest.mark.slow_except("blind-<lambda>-The table lacks sex")
@pytest.mark.parametrize(
    ("name", "change", "words"),
    [
        ("blind", lambda frame: frame.drop(columns="sex"), "The table lacks sex"),
        ("affnb", lambda frame: frame.assign(sex="X"), "No row has a decision"),
        ("affnb", lambda frame: frame[frame.sex == "F"], "Only one group"),
        ("affnb", lambda frame: frame.assign(outcome="rejected"), "Not drawn"),
        ("calibrate", lambda frame: frame.assign(p=-np.inf), "Nobody is selected"),
    ],
)
def test_tables_with_little_to_compare(fit, report, name, change, words):
    assert words in report(fit(**FITS[name]), change(people(300, seed=1)))


@pytest.mark.slow
def test_many_groups_and_features(fit, report):
    frame = people(2000, groups=[f"g{i}" for i in range(14)])
    extra = {f"x{i}": np.random.default_rng(i).integers(3, size=2000) for i in range(33)}
    page = report(fit(frame.assign(**extra), features=["hours", *extra]))
    assert all(f"g{i}: cutoff" in page for i in range(14))
    assert "30 of 34 features" in page


@may_warn("Ties in the score", "Too few rows for a cutoff")
@pytest.mark.slow
def test_no_single_row_shows(fit, report):
    frame = people(600).assign(name=lambda rows: "person" + rows.id.astype(str))
    frame.loc[0, ["sex", "job"]] = ["X", "lighthouse keeper"]
    page = report(fit(frame))
    assert not re.search(r"person\d|lighthouse|X: cutoff", page)
    assert "X *" in page


@may_warn("The impact ratio is")
@pytest.mark.slow_except("demographic_parity")
@pytest.mark.parametrize("constraint", ["demographic_parity", "equal_opportunity"])
def test_the_chart_of_accuracy_agrees_with_audits_and_tolerance(con, fit, constraint):
    def point(model):
        audit = model.audit(con, "train")
        return audit.parity_gap if constraint == "demographic_parity" else audit.equal_opportunity_gap, audit.accuracy

    model = fit(constraint=constraint)
    with open_source(con, "train") as source:
        curve = review(source, model._fitted).tradeoff
    assert curve.model == pytest.approx(point(model))
    assert curve.frontier[-1] == pytest.approx(point(fit(constraint=constraint, tolerance=1, rate=curve.rate)))


@may_warn("Ties in the score")
@pytest.mark.slow
def test_an_audits_report(con, fit, tmp_path):
    fit()
    path = tmp_path / "audit.html"
    fairsql.audit(con, "train", decision="outcome", sensitive=["sex", "job"], by="w").report(path)
    page = html.unescape(path.read_text(encoding="utf-8"))
    assert page.count("<svg") == 3
    assert page.index("By sex alone, below four fifths of the highest selection rate: 'F'") < page.index("<svg")
    assert "Within each w" in page
    fairsql.cross_validate(con, "train", folds=2, features=["hours"], target="outcome").report(str(path))
    assert "held out" in path.read_text(encoding="utf-8")


@may_warn("Ties in the score")
@pytest.mark.slow
def test_the_same_figures_give_the_same_file(fit, report):
    model = fit(people(300))
    assert report(model) == report(model)


def test_a_failure_leaves_the_old_file(con, fit, tmp_path):
    model, path = fit(), tmp_path / "report.html"
    path.write_text("old")
    con.execute("CREATE VIEW nothing AS FROM train LIMIT 0")
    with pytest.raises(FairSQLError, match="empty"):
        model.report(con, "nothing", path)
    for bad in (tmp_path / "absent" / "report.html", tmp_path, None):
        with pytest.raises(FairSQLError):
            model.report(con, "train", bad)
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("report.html", "old")]


@pytest.mark.slow
def test_the_extra_is_needed_only_for_a_report(tmp_path):
    code = """
import sys
sys.modules["jinja2"] = None
import duckdb, fairsql
con = duckdb.connect()
con.execute("CREATE TABLE t AS SELECT 1 AS g, true AS d")
fairsql.audit(con, "t", decision="d", sensitive="g").report("report.html")
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, cwd=tmp_path)
    assert "FairSQLError: A report needs jinja2." in done.stderr
    assert "fairsql[report]" in done.stderr
