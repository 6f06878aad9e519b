"""`Model.options` gives back the call that made a model."""

import pickle
from datetime import date, datetime
from decimal import Decimal
from fractions import Fraction

import duckdb
import numpy as np
import pyarrow as pa
import pytest
from hypothesis import Phase, given, reject, settings
from hypothesis import strategies as st

import fairsql
from fairsql._model.stored_options import from_stored, is_readable, to_stored
from tests.compatibility import models

pytestmark = pytest.mark.filterwarnings("ignore::fairsql.FairSQLWarning")


@pytest.fixture(scope="module")
def loans():
    random = np.random.default_rng(0)
    size = 900
    sex = random.choice(["F", "M"], size)
    pay = random.normal(40 + 5 * (sex == "M"), 10).round(1)
    arrears = random.choice([-9, 0, 1, 2, 3], size)
    columns = {
        "id": np.arange(size),
        "sex": sex,
        "age": random.integers(20, 70, size),
        'pay "net"': pay,
        "arrears": arrears,
        "state": random.choice(["CA", "OR", "NY", "TX"], size),
        "opened": np.datetime64("2024-01-01") + random.integers(0, 400, size),
        "copies": random.integers(1, 4, size),
        "bankrupt": np.arange(size) % 19 == 0,
        "p_a": 0.05 + 0.9 * (pay > 44),
        "p_b": 0.95 - 0.9 * (pay > 44),
        "approved": np.where(pay - 3 * arrears.clip(0) + random.normal(0, 8, size) > 40, "yes", "no"),
    }
    with duckdb.connect() as con:
        con.from_arrow(pa.table(columns)).create("loans")
        yield con


def one_of(*choices):
    return st.sampled_from([{}, *choices])


COLUMNS = st.tuples(
    one_of({"target": "APPROVED", "favorable": "no"}, {"privileged": "F"}, {"sensitive": ("sex", "state")}),
    one_of(
        {"bins": {"age": np.array([40])}, "sensitive": "age"},
        {"bins": {"opened": [date(2024, 6, 1)], "state": [["CA", "OR"], ["NY"]], 'pay "net"': [Decimal("35.5")]}},
        {"features": np.array(["age", 'pay "net"', "arrears"])},
        {"exclude": "state", "categorical": {"copies"}},
    ),
    one_of({"special": {"arrears": -9}}, {"special": [-9], "monotone": "auto"}, {"min_bin_share": np.float32(0.1)}),
    one_of({"knockout": "bankrupt"}),
    one_of({"tie_break": "id"}, {"smoothing": "laplace", "min_group_size": 200}),
)
GOALS = one_of(
    {"rate": Fraction(1, 3)},
    {"rate": "best", "cost_ratio": 2},
    {"places": np.int64(100), "method": "afflr"},
    {"tolerance": 0.05, "weight": "copies"},
    {"min_impact_ratio": 0.8, "blind": True},
    {"constraint": "equal_opportunity"},
    {"constraint": "none"},
    {"constraint": "none", "scale": (600, 50, 20), "cutoff": 490},
    {"method": "hffnb"},
)


@pytest.mark.slow
@settings(max_examples=10, derandomize=True, deadline=None, phases=[Phase.generate])
@given(COLUMNS, GOALS)
def test_the_options_of_a_saved_model_fit_it_again(loans, columns, goal):
    options = {name: value for some in (*columns, goal) for name, value in some.items()}
    try:
        model = fairsql.fit(loans, "loans", **options)
    except fairsql.FairSQLError:  # some options do not go together
        reject()
    stored = pickle.loads(pickle.dumps(model)).options
    assert stored.keys() >= {*options, "target", "favorable", "sensitive", "method"}
    again = fairsql.fit(loans, "loans", **stored)
    assert (again.id, again.options) == (model.id, stored)


@pytest.mark.slow_except("knockout")
@pytest.mark.parametrize(
    "options",
    [
        {"knockout": "bankrupt", "places": 100},
        {"sensitive": "state", "unknown": ["TX"]},
        {"sensitive": [], "constraint": "none"},
        {"inferred": {"race": ("p_a", "p_b")}, "constraint": "none"},
    ],
    ids=["knockout", "unknown", "no groups", "inferred"],
)
def test_policies_and_groups_come_back_too(loans, options):
    model = fairsql.fit(loans, "loans", **options)
    stored = pickle.loads(pickle.dumps(model)).options
    again = fairsql.fit(loans, "loans", **stored)
    assert stored.keys() >= options.keys()
    assert (again.id, again.options) == (model.id, stored)


def test_inferred_roles_are_written_out_and_outlast_a_recalibration(loans):
    model = fairsql.fit(loans, "loans", rate=0.3)
    expected = {"target": "approved", "favorable": "yes", "sensitive": ["sex"], "privileged": "M"}
    assert model.options == expected | {"method": "affnb", "rate": 0.3}
    model.options["sensitive"].append("state")
    assert model.recalibrate(loans, "loans", rate=0.1).options == expected | {"method": "affnb", "rate": 0.3}


def test_a_calibrated_model_gives_the_options_of_calibrate(loans):
    model = fairsql.calibrate(loans, "loans", score="age", sensitive="sex", places=50, higher_is_better=False)
    assert fairsql.calibrate(loans, "loans", **model.options).id == model.id


@pytest.mark.slow
def test_each_candidate_of_a_search_gives_its_own_options(loans):
    options = {"monotone": {'pay "net"': "up"}, "bins": {'pay "net"': [30, 40, 50]}, "exclude": "copies"}
    search = fairsql.alternatives(loans, "loans", folds=2, **options)
    names = search.candidates["name"].to_pylist()
    assert any("pay" in name for name in names)
    for name in names:
        assert fairsql.fit(loans, "loans", **search.model(name).options).features == search.model(name).features


@pytest.mark.parametrize(
    "value",
    [{"infinity": 1}, [float("inf"), None], datetime(2024, 1, 2, 3), {"a": {1: True}}, pa.table({"bin": ["x", None]})],
)
def test_any_value_comes_back(value):
    assert from_stored(to_stored(value)) == value


@pytest.mark.parametrize("stored", [{}, {"date": 3}, {"fraction": "1/0"}, {"code": "x"}, {"mapping": [[[], 1]]}])
def test_a_damaged_value_is_recognised(stored):
    assert not is_readable(stored)


def test_an_older_model_gives_what_it_stored_and_says_what_it_lacks():
    model = models.loaded("v2/special")
    with pytest.warns(fairsql.FairSQLWarning, match="earlier release.*It lacks any bins= for features"):
        options = model.options
    assert (options["target"], options["features"]) == (model.target, list(model.features))
    assert options["special"]
