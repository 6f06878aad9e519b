"""The log counts a job's passes over its table, and fitting on a sample saves most of them."""

import re

import pytest

import fairsql

pytestmark = pytest.mark.filterwarnings("ignore::fairsql.FairSQLWarning")


def logged_passes(caplog, job):
    """The job's result, and its passes over every row by the log's own count."""
    caplog.clear()
    with caplog.at_level("DEBUG", "fairsql"):
        result = job()
    whole, first_rows = map(int, re.search(r"Passes over .*: (\d+) over every row, and (\d+)", caplog.text).groups())
    statements = [message for message in caplog.messages if re.search(r' s: (SELECT|WITH).*FROM "adult"', message)]
    assert whole + first_rows == len(statements) - 1  # one only describes the table
    return result, whole


@pytest.mark.slow
def test_the_documented_numbers_of_passes(adult, adult_model, caplog, tmp_path):
    adult.execute("ALTER TABLE adult DROP COLUMN race")  # a second protected column takes passes of its own
    adult.begin()  # so that, as in a warehouse, no temporary table is made
    jobs = {
        "fit": lambda: fairsql.fit(adult, "adult"),
        "calibrate": lambda: fairsql.calibrate(adult, "adult", score="age", sensitive="sex", rate=0.3),
        "recalibrate": lambda: adult_model.recalibrate(adult, "adult"),
        "cross_validate": lambda: fairsql.cross_validate(adult, "adult", folds=2),
        "audit": lambda: fairsql.audit(adult, "adult", decision="income", selected=">50K", sensitive="sex"),
        "Model.audit": lambda: adult_model.audit(adult, "adult"),
        "check": lambda: adult_model.check(adult, "adult"),
        "report": lambda: adult_model.report(adult, "adult", tmp_path / "report.html"),
        "diff": lambda: adult_model.diff(adult, "adult", adult_model),
    }
    passes = {name: logged_passes(caplog, job)[1] for name, job in jobs.items()}
    assert passes == {
        "fit": 3,
        "calibrate": 5,
        "recalibrate": 2,
        "cross_validate": 4,
        "audit": 1,
        "Model.audit": 2,
        "check": 3,
        "report": 3,
        "diff": 1,
    }


@pytest.mark.slow
def test_a_sample_gives_the_scorecard_and_every_row_the_cutoffs(adult):
    adult.execute("CREATE TABLE sampled AS FROM adult WHERE rowid % 5 = 0")
    whole = fairsql.fit(adult, "adult", method="afflr").audit(adult, "adult")
    on_sample = fairsql.fit(adult, "sampled", method="afflr")
    recalibrated = on_sample.recalibrate(adult, "adult").audit(adult, "adult")
    assert recalibrated.parity_gap < 0.001 < on_sample.audit(adult, "adult").parity_gap
    assert recalibrated.accuracy == pytest.approx(whole.accuracy, abs=0.01)
