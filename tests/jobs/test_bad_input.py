"""Refusals name the cause, and nothing that fairsql does disturbs the caller's connection."""

import itertools

import duckdb
import numpy as np
import pytest

import fairsql
from tests.support.expect import may_warn, refused
from tests.support.fitting import after_each_statement, people, put

BAD_FITS = [
    ("empty", {}, "'empty' is empty"),
    ("empty", {"target": "y"}, "'empty' is empty"),
    ("emptty", {}, "(?s)emptty.*empty"),
    ("men", {}, "one group only, 'M'"),
    ("bare", {}, "no usable feature"),
    ("", {}, "this is empty"),
    (None, {}, "this is NoneType"),
    ("t", {"target": "yy"}, "no column 'yy'.*Did you mean 'y'"),
    ("t", {"target": ["y"]}, "takes a column name"),
    ("t", {"sensitive": "sx"}, "Did you mean 'sex'"),
    ("t", {"sensitive": []}, "sensitive= is empty"),
    ("t", {"features": ["x00"]}, "Did you mean 'x0'"),
    ("t", {"features": []}, "features= is empty"),
    ("t", {"features": [1]}, "a list of names"),
    ("t", {"exclude": "x1 + 1"}, "no column 'x1 \\+ 1'"),
    ("t", {"categorical": "nope"}, "no column 'nope'"),
    ("t", {"weight": "x0"}, "numeric column"),
    ("t", {"weight": "x1"}, "negative"),
    ("t", {"method": "afnb"}, "Did you mean 'affnb'"),
    ("t", {"method": "calibrate"}, "not one of"),
    ("t", {"smoothing": "none"}, "'pooled', 'laplace'"),
    ("t", {"constraint": "parity"}, "'demographic_parity'"),
    ("t", {"blind": "yes"}, "blind="),
    *[("t", {"rate": rate}, "rate= must be") for rate in (0, 1, 25, float("nan"), "0.2", True, np.ones(2))],
    ("t", {"tolerance": -0.1}, "tolerance= must be"),
    ("t", {"min_group_size": -1}, "min_group_size= must be"),
    ("t", {"method": "cv2nb", "delta": 0}, "delta= must be"),
    *[("t", {"method": "roc", "t": t}, "t= must be") for t in (0.49, 1)],
    ("t", {"delta": 0.1}, "does not use delta="),
    ("t", {"t": 0.6}, "does not use t="),
    ("t", {"method": "cv2nb", "rate": 0.2}, "does not use rate="),
    ("t", {"method": "nb", "tolerance": 0}, "does not use tolerance="),
    ("t", {"method": "roc", "tie_break": "x1"}, "does not use tie_break="),
    ("t", {"method": "hffnb", "constraint": "equal_opportunity"}, "does not use constraint="),
    ("t", {"method": "nbns", "blind": True}, "does not use blind="),
    ("t", {"method": "nbns", "min_group_size": 5}, "does not use min_group_size="),
]


@pytest.fixture(scope="module")
def in_transaction():
    """A connection with an open transaction, whose tables nobody else can see yet."""
    with duckdb.connect() as con:
        con.begin()
        put(con, people(200))
        con.execute("CREATE VIEW empty AS FROM t LIMIT 0; CREATE VIEW men AS FROM t WHERE sex = 'M'")
        con.execute("CREATE VIEW bare AS SELECT sex, 1 AS one, y FROM t")
        yield con


def assert_still_open(con):
    assert con.execute("SELECT count(*) FROM t").fetchall() == [(200,)]
    with con.cursor() as other:
        assert not other.execute("SHOW TABLES").fetchall()


@pytest.mark.slow_except(
    "empty-{}-'empty' is empty", "t-{'features': [1]}-a list of names", "t-{'rate': '0.2'}-rate= must be"
)
@pytest.mark.parametrize(("table", "options", "message"), BAD_FITS, ids=str)
def test_a_bad_fit_is_refused_and_the_transaction_survives(in_transaction, table, options, message):
    for call in (fairsql.fit, fairsql.cross_validate):
        with refused(message):
            call(in_transaction, table, **options)
        assert_still_open(in_transaction)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda con: fairsql.fit(None, "t"), "must be a DuckDB connection"),
        (lambda con: fairsql.fit(con, "t").predict(con, "bare"), "no column 'x0'"),
        (lambda con: fairsql.fit(con, "t").recalibrate(con, "bare"), "no column 'x0'"),
        (lambda con: fairsql.fit(con, "t").recalibrate(con, "empty"), "is empty"),
        (lambda con: fairsql.cross_validate(con, "t", folds=1), "folds= must be"),
        (lambda con: fairsql.cross_validate(con, "t", seed=0.5), "seed= must be"),
        (lambda con: fairsql.cross_validate(con, "t", fold_by="key"), "no column 'key'"),
        (lambda con: fairsql.cross_validate(con, "t", metod="nb"), "Did you mean 'method'"),
        (lambda con: fairsql.compare(con, "t", method="nb"), "methods="),
        (lambda con: fairsql.compare(con, "t", methods=[]), "methods= is empty"),
        (lambda con: fairsql.calibrate(con, "t", score="x0", sensitive="sex"), "numeric column"),
        (lambda con: fairsql.calibrate(con, "t", score=None, sensitive="sex"), "score= takes"),
    ],
)
def test_other_bad_calls_are_refused_and_the_transaction_survives(in_transaction, call, message):
    with refused(message):
        call(in_transaction)
    assert_still_open(in_transaction)


@may_warn("Ties in the score")
def test_names_may_come_as_an_array(con, t):
    assert fairsql.fit(con, "t", features=np.array(["x0", "x1"])).features == ("x0", "x1")


@pytest.mark.slow
def test_a_read_only_connection_is_enough_and_is_left_as_found(tmp_path):
    with duckdb.connect(tmp_path / "db.duckdb") as con:
        put(con, {"id": np.arange(300)} | people(300))
    with duckdb.connect(tmp_path / "db.duckdb", read_only=True) as con:

        def state():
            return [con.execute(f"FROM duckdb_{what}()").fetchall() for what in ("settings", "tables", "views")]

        before = state()
        model = fairsql.fit(con, "t", method="afflr", tie_break="id")
        assert model.recalibrate(con, "t").id == model.id
        assert model.audit(con, "t").unscored == fairsql.cross_validate(con, "t", folds=2).unscored == 0
        assert fairsql.calibrate(con, "t", score="id", sensitive="sex").method == "calibrate"
        assert state() == before


@pytest.mark.slow
def test_500_features_work_and_more_are_refused(con):
    put(con, people(100, features=501))
    with refused("501 features, and the limit is 500"):
        fairsql.fit(con, "t", features=[f"x{i}" for i in range(501)])
    assert len(fairsql.fit(con, "t", exclude="x0", method="nbns").features) == 500


@may_warn("Ties in the score", "cv2nb leaves a gap")
@pytest.mark.slow_except("fit-DELETE FROM t WHERE rowid < 50")
@pytest.mark.parametrize(
    ("job", "edit"),
    [
        ("fit", "DELETE FROM t WHERE rowid < 50"),
        ("fit", "UPDATE t SET sex = 'X' WHERE rowid < 50"),
        ("fit", "UPDATE t SET y = 'good' WHERE rowid < 50"),
        ("fit", "UPDATE t SET x1 = 3 WHERE rowid < 50"),
        ("cv2nb", "UPDATE t SET x0 = 'v3' WHERE rowid < 50"),
        ("calibrate", "UPDATE t SET p = p + 1"),
    ],
)
def test_a_table_that_changes_between_passes_fails_or_gives_one_versions_model(con, job, edit):
    columns = people(400, features=2)
    if job == "calibrate":
        columns = {"p": np.random.default_rng(0).normal(size=400)} | columns
    roles = {"target": "y", "sensitive": "sex"}
    run = {
        "fit": lambda: fairsql.fit(con, "t", **roles),
        "cv2nb": lambda: fairsql.fit(con, "t", method="cv2nb", **roles),
        "calibrate": lambda: fairsql.calibrate(con, "t", score="p", **roles),
    }[job]
    put(con, columns)
    statements = []
    with after_each_statement(statements.append):
        versions = [run()]
    con.execute(edit)
    versions.append(run())
    noticed = 0
    for moment in range(len(statements)):
        put(con, columns)
        countdown = itertools.count(moment, -1)
        with after_each_statement(lambda _, left=countdown: next(left) or con.execute(edit)):
            try:
                assert run() in versions
            except fairsql.FairSQLError as error:
                assert "'t' changed between two passes" in str(error)
                noticed += 1
    assert noticed
