"""The same numbers get the same decisions as FLOAT, DOUBLE and DECIMAL, whichever type the model was fitted on."""

import duckdb
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

import fairsql
from tests.support.expect import may_warn
from tests.support.fitting import assert_selects_what_it_says, bins_of, put, scored

pytestmark = may_warn("Ties in the score")
TYPES = ["FLOAT", "DOUBLE", "DECIMAL(18, 3)"]
ROLES = {"target": "y", "favorable": True, "sensitive": "sex"}


def put_typed(con, numbers, type_, name="t"):
    """Make a table whose column `x` holds these numbers. Every other one of the distinct numbers is favorable."""
    random = np.random.default_rng(0)
    x = np.resize(numbers, max(600, len(numbers)))
    is_favored = np.unique(x, return_inverse=True)[1] % 2
    y = random.random(len(x)) < 0.25 + 0.5 * is_favored
    columns = {"id": np.arange(len(x)), "sex": random.choice(["F", "M"], len(x)), "x": x.astype(str), "y": y}
    put(con, columns, "written")
    con.execute(f"CREATE OR REPLACE TABLE {name} AS SELECT * REPLACE (x::{type_} AS x) FROM written")


def outcomes(con, model, numbers):
    """The decisions and statuses of these numbers, which must be the same in each type, in SQL and in `decide`."""
    by_type = []
    for type_ in TYPES:
        put_typed(con, numbers, type_, "new")
        by_type.append(model.predict(con, "new").select("fair_decision, fair_status").fetchall())
        answers = map(model.decide, con.table("new").limit(60).to_arrow_table().to_pylist())
        assert [(answer["fair_decision"], answer["fair_status"]) for answer in answers] == by_type[-1][:60]
    assert by_type[0] == by_type[1] == by_type[2]
    return by_type[0]


def outcomes_of_each_fit(con, fit, trained, numbers):
    """Fit on each type in turn, and require the same outcomes of all. Returns the last model."""
    by_fit = []
    for type_ in TYPES:
        put_typed(con, trained, type_)
        model = fit(con)
        assert_selects_what_it_says(con, model)
        by_fit.append(outcomes(con, model, numbers))
    assert by_fit[0] == by_fit[1] == by_fit[2]
    return model


def fit_with(**options):
    return lambda con: fairsql.fit(con, "t", features=["x"], tie_break="id", **ROLES, **options)


@pytest.mark.slow_except("4--999.9")
@pytest.mark.parametrize("code", [-999.9, 0.1, 99999999])
@pytest.mark.parametrize("others", [4, 300])
def test_a_special_code(con, code, others):
    trained = [code] * others + list(range(others))
    model = outcomes_of_each_fit(con, fit_with(special={"x": [code]}), trained, [code, 0, 1, 2])
    put_typed(con, trained, "FLOAT")
    assert bins_of(fit_with(special={"x": [code]})(con), "x") == bins_of(model, "x")
    assert bins_of(model, "x")[f"special {code}"] == 300
    assert {status for _, status in outcomes(con, model, [code])} == {"ok"}


@may_warn("holds 100000000")
def test_a_real_amount_next_to_a_long_code_is_not_that_code(con):
    put_typed(con, [99999999, 100000000, 5, 7], "BIGINT")
    assert bins_of(fit_with(special=[99999999])(con), "x")["special 99999999"] == 150


@pytest.mark.slow_except("{}")
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"categorical": "x"},
        {"categorical": "x", "bins": {"x": [[0.1, 0.7], [np.float32(0.3)]]}},
        {"bins": {"x": [np.float32(0.3), 0.7]}},
        {"special": [np.float32(0.3)]},
    ],
    ids=str,
)
def test_cuts_categories_and_the_edges_of_the_range(con, options):
    outcomes_of_each_fit(con, fit_with(**options), [0.1, 0.3, 0.5, 0.7], np.arange(-6, 15) / 10)


@pytest.mark.slow
@pytest.mark.parametrize("options", [{}, {"categorical": "x"}, {"special": [0.3]}], ids=str)
def test_folds_of_floats(con, options):
    results = []
    for type_ in TYPES[:2]:
        put_typed(con, [0.1, 0.3, 0.5, 0.7], type_)
        options |= {"features": ["x"], "method": "afflr", "tie_break": "id", "fold_by": "id", "folds": 2}
        results.append(fairsql.cross_validate(con, "t", **ROLES, **options).groups)
    assert results[0] == results[1]


@pytest.mark.slow_except("0.33-{'tie_break': 'id'}")
@pytest.mark.parametrize("options", [{}, {"tie_break": "id"}, {"higher_is_better": False}], ids=str)
@pytest.mark.parametrize("rate", [0.33, 0.85])
def test_an_outside_score_on_its_cutoff(con, options, rate):
    def calibrate(con):
        return fairsql.calibrate(con, "t", score="x", sensitive="sex", rate=rate, **options)

    tenths = np.arange(1, 10) / 10
    model = outcomes_of_each_fit(con, calibrate, tenths, tenths)
    outcomes(con, model.recalibrate(con, "t", rate=0.1), tenths)


def test_reviews_of_an_outside_score_agree_in_every_type(con, tmp_path):
    tenths = np.arange(1, 10) / 10
    put_typed(con, tenths, "DOUBLE")
    model = fairsql.calibrate(con, "t", score="x", rate=0.33, tie_break="id", higher_is_better=True, **ROLES)
    put_typed(con, tenths, "FLOAT", "new")
    assert model.audit(con, "new").groups == model.audit(con, "t").groups
    assert model.check(con, "new").selection_rate == model.check(con, "t").selection_rate
    model.report(con, "new", tmp_path / "report.html")


def test_a_column_that_holds_both_forms_of_a_cutoff_is_decided_as_it_was_counted(con):
    put_typed(con, [0.1, float(np.float32(0.7)), 0.7, 0.9], "DOUBLE")
    model = fairsql.calibrate(con, "t", score="x", sensitive="sex", rate=0.5)
    assert scored(con, model).tolist()[:4] == [False, False, True, True]
    assert_selects_what_it_says(con, model)


def test_the_id_covers_the_aliases_and_the_file_keeps_them(con, tmp_path):
    put_typed(con, [0.1, 0.3, 0.5], "DOUBLE")
    model = fit_with(special=[0.3])(con)
    model.save(tmp_path / "model.json")
    assert fairsql.Model.load(tmp_path / "model.json") == model
    rule = model._fitted.rule
    assert replace(rule, features=(replace(rule.features[0], aliases=()),)).id != model.id


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::fairsql.FairSQLWarning")
@settings(max_examples=12)
@given(
    thousandths=st.lists(st.integers(-99_999, 99_999), min_size=3, max_size=40, unique=True),
    role=st.sampled_from(["learned", "special", "cut", "categorical", "score"]),
)
def test_any_numbers_get_the_same_decisions_in_every_type(thousandths, role):
    trained = np.array(thousandths) / 1000
    fits = {
        "learned": fit_with(),
        "special": fit_with(special=trained[:2].tolist()),
        "cut": fit_with(bins={"x": sorted(trained[:2])}),
        "categorical": fit_with(categorical="x"),
        "score": lambda con: fairsql.calibrate(con, "t", score="x", sensitive="sex", rate=0.4, tie_break="id"),
    }
    # Learned cuts are round numbers, so these include the numbers that lie on them.
    ordered = np.sort(trained)
    middles = (ordered[1:] + ordered[:-1]) / 2
    numbers = np.concatenate([trained, *(np.round(middles, digits) for digits in (0, 1, 2, 3))])
    with duckdb.connect() as con:
        outcomes_of_each_fit(con, fits[role], trained, numbers)
