"""Frames, relations and queries in the place of a table."""

import gc
from datetime import date, datetime
from decimal import Decimal

import duckdb
import jinja2
import numpy as np
import pandas as pd
import polars
import pyarrow as pa
import pytest

import fairsql
from fairsql import Query
from fairsql._front.cli.arguments import table_argument
from fairsql._tables.source import open_source
from tests.support.expect import refused

PEOPLE = """
CREATE TABLE people AS
SELECT i AS id, ['F', 'M'][1 + i % 2] AS sex, ['a', 'b {c}', NULL][1 + i % 3] AS job, nullif(i % 7, 3) AS years,
       nullif(i % 11, 4) / 8 AS pay, DATE '2020-01-01' + nullif(i % 5, 2)::INT AS since, i % 4 = 0 AS member,
       CASE WHEN (i * 37) % 11 + i % 7 + i % 3 > 9 THEN 'good' ELSE 'bad' END AS outcome
FROM range(400) t(i)"""
OPTIONS = {"target": "outcome", "favorable": "good", "sensitive": "sex", "exclude": "id", "method": "nb"}
pytestmark = pytest.mark.filterwarnings("ignore::fairsql.FairSQLWarning")


@pytest.fixture
def people(con):
    return con.execute(PEOPLE)


@pytest.fixture(scope="module")
def model():
    with duckdb.connect() as con:
        return fairsql.fit(con.execute(PEOPLE), "people", **OPTIONS)


def decisions(con, model, table):
    return model.predict(con, table).select("id, fair_margin, fair_decision, fair_status").order("id").fetchall()


def as_pandas(con):
    frame = con.table("people").to_arrow_table().to_pandas()
    return frame.astype({"job": "category", "years": "Int64", "member": "boolean"}).set_index("id")


FORMS = {
    "query": lambda con: Query("SELECT * FROM people -- all of them\n;"),
    "pandas": as_pandas,
    "polars": lambda con: polars.from_arrow(con.table("people").to_arrow_table()).cast({"sex": polars.Categorical}),
    "arrow": lambda con: con.table("people").to_arrow_table(),
    "relation": lambda con: con.table("people").order("pay"),
}


@pytest.mark.slow_except("query")
@pytest.mark.parametrize("form", FORMS)
def test_the_same_rows_give_the_same_model_and_decisions(people, model, form):
    rows = FORMS[form](people)
    assert fairsql.fit(people, rows, **OPTIONS).id == model.id
    assert decisions(people, model, rows) == decisions(people, model, "people")
    assert model.audit(people, rows).groups == model.audit(people, "people").groups
    assert model.write_scores(people, rows, "scores").rows == 400
    assert people.sql("SHOW ALL TABLES").select("name").fetchall() == [("people",), ("scores",)]


def test_a_lazy_result_keeps_its_own_frame(people, model):
    first, second = (model.predict(people, as_pandas(people).head(rows)) for rows in (3, 5))
    gc.collect()
    assert (len(first.fetchall()), second.aggregate("count(fair_decision)").fetchall()) == (3, [(5,)])


def test_pandas_columns_are_shared_and_keep_their_meaning(con):
    frame = pd.DataFrame({"x": np.arange(2.0), 7: [pd.NaT, pd.Timestamp("2020-01-02")], "mixed": [1, "Exempt"]})
    frame["band"] = pd.cut(frame["x"], [-1, 0, 1])
    with open_source(con, frame) as opened:
        assert opened.reader.con.frame["x"].chunk(0).buffers()[1].address == frame["x"].to_numpy().ctypes.data
        assert {c.name: c.kind for c in opened.columns} == {
            "x": "number", "7": "timestamp", "mixed": "text", "band": "text"
        }  # fmt: skip
        assert opened.reader.ask('SELECT count("7"), min(band) FROM _fs_frame') == [(1, "(-1, 0]")]
        with refused("'mixed'.*int and str"):
            opened.usable_column("mixed", "features=")


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (pa.table([[1], [2]], names=["a", "A"]), "more than one column named 'a', 'A'"),
        (Query("SELECT 1 AS a, 2 AS a"), "more than one column named 'a'"),
        (Query("SELECT * FROM nowhere"), "nowhere"),
        (Query("DROP TABLE people"), "syntax error"),
        ("SELECT * FROM people", r"fairsql\.Query"),
        (polars.LazyFrame({"a": [1]}), r"LazyFrame. Call collect\(\)"),
        (pd.DataFrame(), "no columns"),
        ([1, 2], "this is list"),
    ],
    ids=range(8),
)
def test_what_cannot_be_read_is_refused_and_the_transaction_survives(people, table, message):
    people.begin()
    with refused(message):
        fairsql.fit(people, table)
    assert people.sql("SELECT count(*) FROM people").fetchall() == [(400,)]


def test_a_view_over_a_frame_is_refused(people, model):
    with refused("A view cannot read 'DataFrame'"):
        model.create_view(people, as_pandas(people), "decisions")


@pytest.mark.slow
def test_no_output_replaces_what_a_query_or_a_relation_reads(people, model):
    people.execute("CREATE VIEW v AS FROM people; CREATE MACRO rows_of() AS TABLE FROM v")
    for rows in (Query("FROM v WHERE id > 5"), Query("FROM rows_of()"), people.table("people").limit(9)):
        with refused("is read by the source"):
            model.write_scores(people, rows, "people", if_exists="replace")
    with refused("no telling"):
        model.write_scores(people, Query("FROM query_table('people')"), "people", if_exists="replace")
    with refused("is read by the source"):
        model.create_view(people, Query("FROM v"), "v", replace=True)
    people.execute("CREATE SCHEMA hr; CREATE TABLE hr.people AS FROM people LIMIT 1")
    with refused("would mean a table of the schema 'hr'"):
        model.create_view(people, Query("FROM people"), "hr.decisions")
    model.create_view(people, Query("FROM main.people WHERE id < 10"), "hr.decisions")
    assert people.sql("SELECT count(fair_decision) FROM hr.decisions").fetchall() == [(10,)]


@pytest.mark.parametrize(("table", "flags"), [("people", {}), ("people.csv", {}), ("FROM people", {"query": True})])
def test_where_filters_any_table(people, model, write, table, flags):
    people.table("people").write_csv(write(""))
    options = {"where": "id < 50 OR id = 399", "other": 1, **flags}
    found = decisions(people, model, table_argument(table, "a database", options))
    assert ([row[0] for row in found], options) == ([*range(50), 399], {"other": 1})


@pytest.mark.parametrize("type_", ["INTEGER", "DOUBLE", "VARCHAR", "DATE", "BOOLEAN"])
@pytest.mark.slow_except("DOUBLE")
def test_a_column_without_values_is_missing_whatever_its_type(people, model, type_):
    def nulls(types):
        return Query(f"SELECT * REPLACE ({', '.join(f'NULL::{t} AS {c}' for c, t in types.items())}) FROM people")

    own = {"job": "VARCHAR", "years": "INT", "since": "DATE", "member": "BOOLEAN", "outcome": "VARCHAR"}
    other = nulls(dict.fromkeys(own, type_))
    assert decisions(people, model, other) == decisions(people, model, nulls(own))
    assert model.audit(people, other).groups == model.audit(people, nulls(own)).groups
    assert model.check(people, other).features == model.check(people, nulls(own)).features
    assert {row[3] for row in decisions(people, model, nulls({"sex": type_}))} == {"unknown_group"}


def test_arrows_null_type_is_missing_too(people, model):
    rows = people.table("people").to_arrow_table()
    blank = rows.drop_columns(["job", "outcome"]).append_column("job", pa.nulls(400))
    assert model.audit(people, blank.append_column("outcome", pa.nulls(400))).accuracy is None


def test_a_huge_text_never_becomes_a_category(people):
    people.execute("UPDATE people SET job = repeat('y', 2_000_001) WHERE id = 5")
    with refused("'job' of 'people'.*limit of 2 MB"):
        fairsql.fit(people, "people", **OPTIONS)


def test_sql_text_leaves_a_query_untouched_and_a_template_leaves_the_model_alone(people):
    people.execute("UPDATE people SET job = '{{ 1 }} {# x' WHERE job = 'a'")
    model = fairsql.fit(people, "people", **OPTIONS)
    own = "select *, 'two\n  lines' as note\nfrom {{ ref('people') }}"
    sql = model.sql(Query(own))
    assert own in sql
    found = people.sql(jinja2.Template(sql).render(ref=str)).select("id, fair_margin, fair_decision, fair_status")
    assert found.order("id").fetchall() == decisions(people, model, "people")


def test_a_period_is_the_day_or_time_at_which_it_starts(people, model):
    frame = as_pandas(people).head(2)
    frame["month"] = pd.PeriodIndex(["2024-01", None], freq="M")
    frame["hour"] = pd.PeriodIndex(["2024-01-02 03:00", None], freq="h")
    for table in (frame, pa.Table.from_pandas(frame)):
        carried = model.predict(people, table).select("month, hour").fetchall()
        assert carried == [(date(2024, 1, 1), datetime(2024, 1, 2, 3)), (None, None)]


def test_a_model_that_was_fitted_on_the_numbers_of_periods_keeps_its_decisions(people, model):
    frame = as_pandas(people)
    months = pd.PeriodIndex([None if pd.isna(n) else pd.Period(ordinal=n, freq="M") for n in frame["years"]])
    assert decisions(people, model, frame.assign(years=months)) == decisions(people, model, "people")


def with_polars(rows, values, dtype):
    return polars.from_arrow(rows).with_columns(extra=polars.Series(values, dtype=dtype))


RARE_TYPES = {
    "Int128": (7, lambda rows, values: with_polars(rows, values, polars.Int128)),
    "long Int128": (10**30 + 1, lambda rows, values: with_polars(rows, values, polars.Int128)),
    "longest Int128": (2**127 - 1, lambda rows, values: with_polars(rows, values, polars.Int128)),
    "Float16": (0.5, lambda rows, values: with_polars(rows, values, polars.Float16)),
    "Object": (date.max, lambda rows, values: with_polars(rows, values, polars.Object)),
    "decimal256": (Decimal("1.25"), lambda rows, v: rows.append_column("extra", pa.array(v, pa.decimal256(50, 2)))),
    "long decimal256": (10**45, lambda rows, v: rows.append_column("extra", pa.array(v, pa.decimal256(50, 0)))),
    "sparse": (3, lambda rows, values: rows.to_pandas().assign(extra=pd.arrays.SparseArray(values))),
    "float16": (0.5, lambda rows, values: rows.to_pandas().assign(extra=np.float16(values))),
}


@pytest.mark.slow_except("long Int128", "decimal256", "sparse")
@pytest.mark.parametrize("type_", RARE_TYPES)
def test_a_column_of_a_rare_type_is_carried_along(people, model, type_):
    value, with_extra = RARE_TYPES[type_]
    frame = with_extra(people.table("people").limit(2).to_arrow_table(), [value] * 2)
    assert model.predict(people, frame).select("extra::TEXT").fetchall() == [(str(value),)] * 2


@pytest.mark.parametrize("dtype", [polars.Int128, polars.Float16])
def test_a_type_that_cannot_be_read_is_named(people, model, dtype):
    frame = with_polars(people.table("people").limit(1).to_arrow_table(), [[1]], polars.List(dtype))
    with refused("'extra' of the DataFrame has the type .*, which DuckDB cannot read"):
        model.predict(people, frame)


@pytest.mark.parametrize("ending", ["; -- note", ";; /* it's; done */ ;\n-- a\n-- b", " -- a; b", ""])
def test_a_query_may_end_in_a_semicolon_and_comments(people, model, ending):
    query = Query(f"SELECT * FROM people WHERE id < 3 AND sex <> 'é; -- no note'{ending}")
    assert decisions(people, model, query) == decisions(people, model, "people")[:3]


LEVELS = ["none", "basic", "college", "doctor"]


@pytest.mark.slow_except("pandas")
@pytest.mark.parametrize("form", ["pandas", "polars"])
def test_monotone_follows_the_order_of_an_ordered_categorical(con, form):
    rank = np.arange(800) // 2 % 4
    hired = np.random.default_rng(0).random(800) < np.array([0.2, 0.6, 0.4, 0.8])[rank]
    columns = {"sex": ["F", "M"] * 400, "school": [LEVELS[i] for i in rank], "hired": hired}
    if form == "pandas":
        frame = pd.DataFrame(columns).astype({"school": pd.CategoricalDtype(LEVELS, ordered=True)})
    else:
        frame = polars.DataFrame(columns).cast({"school": polars.Enum(LEVELS)})

    def points(table, monotone, bins):
        card = fairsql.fit(con, table, method="nbns", monotone=monotone).scorecard.to_pylist()
        by_bin = {row["bin"]: row["points"] for row in card}
        return [by_bin[name] for name in bins]

    as_numbers = points(pa.table(columns | {"school": rank}), {"school": "up"}, "0123")
    assert as_numbers == sorted(as_numbers) != points(frame, None, LEVELS)
    assert points(frame, {"school": "up"}, LEVELS) == points(frame, "auto", LEVELS) == as_numbers


def test_a_categorical_of_integers_holds_categories(people, model):
    frame = as_pandas(people).astype({"years": "category"})
    as_codes = fairsql.fit(people, "people", categorical="years", **OPTIONS)
    assert fairsql.fit(people, frame, **OPTIONS).id == as_codes.id != model.id
    assert decisions(people, model, frame) == decisions(people, model, "people")


@pytest.mark.slow
@pytest.mark.parametrize("option", [{"bins": {"years": [2, 5]}}, {"special": {"years": [0]}}], ids=["bins", "special"])
def test_a_categorical_of_integers_may_still_be_cut(people, option):
    frame = as_pandas(people).astype({"years": "category"})
    assert fairsql.fit(people, frame, **OPTIONS, **option).id == fairsql.fit(people, "people", **OPTIONS, **option).id
