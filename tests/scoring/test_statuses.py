"""Rows that a model should not be trusted with, and what a batch says about them."""

import math

import duckdb
import numpy as np
import pytest

import fairsql
from tests.support.expect import may_warn, refused, text, warns
from tests.support.fitting import put, scored
from tests.support.publishing import golden, rows

USUAL = {"id": 0, "sex": "F", "income": 50.0, "years": 3, "job": "head cook", "rare": None}


@pytest.fixture(scope="module")
def training():
    """Incomes run from 20 to 120, and each feature is sometimes missing; `rare` usually is."""
    random = np.random.default_rng(0)
    good = random.random(3000) < 0.4
    columns = {
        "income": np.clip(random.normal(60 + 20 * good, 25), 20, 120),
        "years": random.binomial(8, 0.3 + 0.2 * good),
        "job": np.array(["head cook", "clerk", "pilot"])[random.binomial(2, 0.3 + 0.3 * good)],
        "rare": random.binomial(3, 0.3 + 0.3 * good),
    }
    lost = {name: random.random(3000) < (0.8 if name == "rare" else 0.05) for name in columns}
    columns = {name: np.where(lost[name], None, own.astype(object)).tolist() for name, own in columns.items()}
    return columns | {"id": range(3000), "sex": random.choice(["F", "M"], 3000), "y": np.where(good, " good", " bad")}


@pytest.fixture(scope="module")
def lender(training):
    with duckdb.connect() as con:
        put(con, training)
        return fairsql.fit(con, "t", target="y", favorable="good", sensitive="sex", tie_break="id")


@pytest.fixture
def t(con, training):
    return put(con, training)


def put_changed(con, changes):
    con.execute("CREATE TABLE new (id INT, sex TEXT, income DOUBLE, years INT, job TEXT, rare INT)")
    con.executemany("INSERT INTO new VALUES (?, ?, ?, ?, ?, ?)", [[*(USUAL | own).values()] for own in changes])


@pytest.mark.parametrize("parquet", [False, True])
def test_a_row_shows_its_gravest_status(con, lender, tmp_path, parquet):
    cases = [
        *(({"income": value}, "ok") for value in (-80.0, 220.0, None, math.nan)),
        *(({"income": value}, "out_of_range") for value in (-80.001, 220.001, math.inf, -math.inf)),
        ({"income": None, "job": " \t"}, "mostly_missing"),
        ({"income": math.nan, "years": None, "rare": 1}, "mostly_missing"),
        ({"income": 1e9, "years": None, "job": ""}, "mostly_missing"),
        ({"income": 1e9, "job": "pirate"}, "out_of_range"),
        ({"income": 1e9, "sex": "X"}, "unknown_group"),
    ]
    put_changed(con, [change for change, _ in cases])
    con.table("new").write_parquet(str(path := tmp_path / "new.parquet"))
    assert scored(con, lender, path if parquet else "new", "status").tolist() == [status for _, status in cases]
    assert [decision is None for decision in scored(con, lender, "new")] == [False] * (len(cases) - 1) + [True]


def test_undecided_catches_a_row_whose_first_status_is_another(con, lender):
    put_changed(con, [{"income": 1e9, "job": "pirate"}, {"income": 1e9}, {}])
    plain = lender.predict(con, "new", keep=[]).fetchall()
    found = lender.predict(con, "new", keep=[], undecided="unseen_value").fetchall()
    assert found == [(plain[0][0], None, None, "unseen_value"), *plain[1:]]
    with refused("Did you mean 'out_of_range'"):
        lender.predict(con, "new", undecided=["out_of_rnage"])


def test_a_version_1_model_has_neither_status(db, model):
    db.execute("CREATE VIEW odd AS SELECT * REPLACE (1e12 AS income) FROM training")
    assert set(scored(db, model, "odd", "status")) == {"ok"}
    with refused("undecided='mostly_missing'.*Refit"):
        model.predict(db, "odd", undecided="mostly_missing")


@pytest.mark.slow_except("-1")
@may_warn("NULL or NaN score")
@pytest.mark.parametrize("sign", [1, -1])
def test_an_outside_score_has_a_range_too(con, t, sign):
    model = fairsql.calibrate(
        con, "t", score="income", sensitive="sex", rate=0.3, tie_break="id", higher_is_better=sign > 0
    )
    put_changed(con, [{"income": value} for value in (-80, 220, -81, 221, None)])
    assert scored(con, model, "new", "status").tolist() == ["ok", "ok", *["out_of_range"] * 2, "missing_score"]


def test_a_special_code_is_never_out_of_range(con, t):
    con.execute("UPDATE t SET years = -999 WHERE id % 10 = 0")
    model = fairsql.fit(con, "t", target="y", favorable="good", special={"years": [-999]}, tie_break="id")
    put_changed(con, [{"years": -999}, {"years": -998}])
    assert scored(con, model, "new", "status").tolist() == ["ok", "out_of_range"]


def test_a_prediction_joins_with_the_label(con, t, lender):
    assert set(scored(con, lender, column="prediction")) == {" good", " bad"}


def test_the_training_rows_draw_no_warning(con, t, lender):
    assert "Warning" not in text(lender.write_scores(con, "t", "out"))


@pytest.mark.slow_except("if(sex = 'F', 'W', sex) AS sex-no decision for .* rows of 'W'")
@pytest.mark.parametrize(
    ("change", "said"),
    [
        ("NULL::INT AS id", "key 'id' is missing in 3,000 of 3,000"),
        ("7 AS id", "key 'id' has one value"),
        ("id % 5 AS id", "key 'id' has only 5 different"),
        ("if(id % 10 = 0, 999999999, income) AS income", "rows are out_of_range: .* in 'income'. They still"),
        ("if(id < 300, NULL, income) AS income, if(id < 300, '', job) AS job", "rows are mostly_missing"),
        ("replace(job, ' ', chr(160)) AS job", r"'job' .* 'head\\xa0cook' is not 'head cook'"),
        ("if(id < 9, sex || chr(8203), sex) AS sex", r"'sex' .* '[FM]\\u200b' is not '[FM]'"),
        ("if(sex = 'F', 'W', sex) AS sex", "no decision for .* rows of 'W'"),
    ],
)
def test_a_batch_names_what_is_wrong_with_its_feed(con, t, lender, change, said):
    con.execute(f"CREATE VIEW feed AS SELECT * REPLACE ({change}) FROM t")
    with warns(said) as caught:
        batch = lender.write_scores(con, "feed", "out", keep=[])
    assert len(caught) == 1
    assert text(caught[0].message) in text(batch)


@pytest.mark.slow_except("' '")
@may_warn("are mostly_missing")
@pytest.mark.parametrize("nothing", ["NULL", "' '"])
def test_an_empty_column_is_named_unless_chance_explains_it(con, t, lender, nothing):
    con.execute(f"CREATE VIEW feed AS SELECT * REPLACE ({nothing} AS job) FROM t")
    with warns("No row has a value for 'job',"):
        lender.write_scores(con, "feed", "out")
    con.execute("CREATE VIEW few AS FROM t WHERE rare IS NULL AND job <> '' AND income + years > 0 LIMIT 5")
    con.execute("CREATE VIEW late AS SELECT * REPLACE (if(id > 2000, job, NULL) AS job) FROM t")
    assert "No row has" not in text(lender.write_scores(con, "few", "a")) + text(lender.write_scores(con, "late", "b"))


def test_a_group_without_decisions_fails_the_gate(db):
    db.execute("CREATE VIEW feed AS SELECT * REPLACE (if(id % 3 = 0, 'X', sex) AS sex) FROM training")
    with pytest.raises(fairsql.GateError, match="134 rows of 'X'"):
        golden("affnb").write_scores(db, "feed", "out", max_gap=1, gate="interval")


def test_a_batch_groups_by_the_models_bands(con, t):
    con.execute("CREATE VIEW aged AS SELECT *, 20 + id % 45 AS age FROM t")
    options = {"sensitive": "age", "bins": {"age": [40]}, "tie_break": "id"}
    model = fairsql.fit(con, "aged", target="y", favorable="good", **options)
    groups = model.write_scores(con, "aged", "out").groups.to_pylist()
    expected = rows(con, "SELECT count(*), avg(fair_decision::INT) FROM out GROUP BY age >= 40 ORDER BY age >= 40")
    assert [(group["rows"], group["selection_rate"]) for group in groups] == expected
    assert [group["age"] for group in groups] == ["under 40", "40 and over"]
