"""`decide` gives what the view gives."""

import math
from datetime import date
from functools import cache

import duckdb
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairsql._model.bins import Ranges
from tests.compatibility.golden import cases
from tests.support import dialect_tables as tables
from tests.support.executed import model_of
from tests.support.expect import refused
from tests.support.fitting import METHODS
from tests.support.outputs import EVERY_OUTPUT, nearly
from tests.support.publishing import golden

pytestmark = pytest.mark.filterwarnings("ignore::fairsql.FairSQLWarning")

OPTIONS = {
    **{method: {"method": method} for method in METHODS},
    "blind": {"blind": True},
    "pooled and tied": {"sensitive": ["sex", "site"], "min_group_size": 100, "tie_break": "id", "features": "flag"},
    "own bins": {
        "sensitive": ["sex", "float"],
        "features": ["text", "double", "small", "day"],
        "categorical": None,
        "bins": {"float": [0.3], "double": [-0.2, 0.7], "text": [["a", "c"]]},
        "special": {"small": [-32768]},
    },
}


def assert_alike(model, table, **output):
    with duckdb.connect() as con:
        con.from_arrow(table).create("people")
        view = model.predict(con, "people", keep="id", **output).order("id").to_arrow_table().to_pylist()
    decided = [model.decide(row, keep="id", **output) for row in table.sort_by("id").to_pylist()]
    assert [pair for pair in zip(decided, view, strict=True) if pair[0] != nearly(pair[1])][:1] == []
    assert [[*map(type, row.values())] for row in decided] == [[*map(type, row.values())] for row in view]


@cache
def typed_model(name):
    options = tables.TYPED_ROLES | OPTIONS[name]
    if options["features"] == "flag":
        options["categorical"] = None
    return model_of(tables.typed(500), **options)


@pytest.mark.slow_except("calibrate_unlabelled")
@pytest.mark.parametrize("name", cases.CASES)
def test_version_1_models(db, name):
    assert_alike(golden(name), db.table("people").to_arrow_table(), reasons=2, undecided="unseen_value", model_id=True)


@pytest.mark.slow_except("own bins")
@pytest.mark.parametrize("name", OPTIONS)
def test_every_method_type_and_surprise(name):
    model = typed_model(name)
    (cuts,) = [b.cuts for b in model._fitted.rule.features if b.column.name == "double" and isinstance(b, Ranges)] or [
        ()
    ]
    edges = [("double", near) for cut in cuts for near in (cut, math.nextafter(cut, 9), math.nextafter(cut, -9))]
    assert_alike(model, tables.with_cells(tables.typed(200), tables.SURPRISES + edges), **EVERY_OUTPUT)


ROWS = st.fixed_dictionaries(
    {
        "sex": st.sampled_from(["F", " m\n", "M", "X", "", None]),
        "float": st.floats(width=32) | st.sampled_from([0.30000001192092896, 0.2999999821186066]),
        "text": st.none() | st.text("aABc \t\xa0Ü", max_size=2),
        "double": st.none() | st.floats() | st.sampled_from([-0.2, 0.7, 0.699999988079071]),
        "small": st.none() | st.integers(-32768, 32767),
        "day": st.none() | st.dates(date(1960, 1, 1), date(1980, 1, 1)),
    }
)


@pytest.mark.slow
@given(st.lists(ROWS, min_size=10, max_size=40), st.sets(st.sampled_from(["unseen_value", "mostly_missing"])))
def test_any_row(rows, undecided):
    schema = tables.typed(1).select(["id", *rows[0]]).schema
    table = pa.Table.from_pylist([row | {"id": i} for i, row in enumerate(rows)], schema)
    output = {"undecided": sorted(undecided), "reason_labels": {"text": "One", "day": "One"}}
    assert_alike(typed_model("own bins"), table, **EVERY_OUTPUT | output)


def test_a_row_of_a_pandas_frame(db):
    model, people = golden("awkward_types"), db.table("people").to_arrow_table()
    expected = [model.decide(row) for row in people.to_pylist()]
    assert [model.decide(row) for _, row in people.to_pandas().convert_dtypes().iterrows()] == expected


def test_a_missing_or_mistyped_field_is_named(model):
    row = {"SEX": "F", "age": 30, "job": "clerk", "income": 1.0, "owner": None}
    assert list(model.decide(row)) == ["fair_margin", "fair_decision", "fair_prediction", "fair_status"]
    for change in ({"age": "30"}, {"age": True}, {"age": 10**400}, {"job": 1.5}, {"owner": 1}, {"income": [1]}):
        with refused(f"The field '{next(iter(change))}' must be"):
            model.decide(row | change)
    with refused("no field 'age'.*Did you mean 'aged'"):
        model.decide({name.replace("age", "aged"): value for name, value in row.items()})
    with refused("mapping .* not list"):
        model.decide([row])
