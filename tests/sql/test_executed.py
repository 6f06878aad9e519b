"""The text of `Model.sql`, run on each executed dialect, gives what `predict` gives on DuckDB."""

import math

import duckdb
import numpy as np
import pyarrow as pa
import pytest

import fairsql
from tests.engines.warehouses import DuckDB
from tests.support import dialect_tables as tables
from tests.support.executed import ADULT_OPTIONS, adult_case, by_id, model_of
from tests.support.expect import may_warn
from tests.support.outputs import EVERY_OUTPUT, nearly


def agreed(engine, model, table, *, keep=("id",), reasons=3):
    """The scored rows, once the engine is known to give DuckDB's."""
    with duckdb.connect() as con:
        reference = DuckDB(con)
        reference.load("people", table)
        expected = by_id(reference.rows(model.predict(con, "people", keep=["id"], reasons=reasons)))
    engine.load("people", table)
    found = by_id(engine.query(model.sql("people", dialect=engine.name, keep=keep, reasons=reasons)))
    outputs = list(expected[0])
    assert list(found[0]) == [*(table.column_names if keep is None else keep), *outputs[1:]]
    assert len(found) == table.num_rows
    # SQLite gives booleans as 1 and 0, which compare equal here.
    assert [(row, want) for row, want in zip(found, expected, strict=True) if {k: row[k] for k in outputs} != want][
        :3
    ] == []
    return found


def statuses(rows):
    return {row["fair_status"] for row in rows}


@pytest.mark.slow
def test_all_of_adult(engine):
    table = tables.adult()
    rows = agreed(engine, model_of(table), table, keep=None, reasons=0)
    assert {row["sex"] for row in rows if row["fair_margin"] == 0 and row["fair_decision"]} == {"Female", "Male"}


@may_warn("Ties in the score", "Too few rows for a cutoff", "Balancing has")
@pytest.mark.slow_except("duck-affnb")
@pytest.mark.parametrize("name", ADULT_OPTIONS)
def test_every_method(engine, name):
    model, table = adult_case(name)
    surprises = [("sex", "X"), ("sex", " male"), ("workclass", "Pirate")]
    rows = agreed(engine, model, tables.with_cells(table, surprises * 20))
    assert ("unknown_group" in statuses(rows)) == (name not in ("nbns", "blind"))
    assert ("pooled_group" in statuses(rows)) == ("groups" in name)
    assert "unseen_value" in statuses(rows)


@pytest.mark.slow_except("sqlite-two groups")
@pytest.mark.parametrize("sensitive", ["sex", ["sex", "site"]], ids=["two groups", "six groups"])
def test_every_type_in_a_far_time_zone(engine, sensitive):
    table = tables.typed()
    model = model_of(table, **tables.TYPED_ROLES | {"sensitive": sensitive})
    engine.set_zone("Pacific/Auckland")
    rows = agreed(engine, model, tables.with_cells(table, tables.SURPRISES * 3))
    infinite = [math.isinf(value or 0) for value in table["double"].to_pylist()]
    assert [row["fair_status"] for row in rows[: table.num_rows]] == np.where(infinite, "out_of_range", "ok").tolist()
    assert statuses(rows) == {"ok", "out_of_range", "unseen_value", "unknown_group"}


@pytest.mark.slow
def test_ten_reasons(engine):
    table = tables.typed(300)
    rows = agreed(engine, model_of(table, **tables.TYPED_ROLES), table, reasons=10)
    assert any(row["fair_reason_10"] for row in rows)


@may_warn("look alike")
@pytest.mark.slow_except("sqlite-kept")
@pytest.mark.parametrize("keep", [None, ("id", *tables.NAMES[::-1])], ids=["all", "kept"])
def test_names_stay_names_and_values_stay_text(engine, keep):
    table = tables.quoted()
    rows = agreed(engine, model_of(table, **tables.quoted_roles()), table, keep=keep)
    assert [{name: row[name] for name in table.column_names} for row in rows] == table.to_pylist()
    assert statuses(rows) == {"ok"}
    assert {row["fair_prediction"] for row in rows} == {tables.VALUES[1], tables.VALUES[4]}
    assert {row["fair_reason_1"] for row in rows} >= set(tables.NAMES[2:])


@pytest.mark.slow_except("sqlite")
@may_warn("Ties in the score", "look alike")
def test_a_name_may_hold_a_line_break(engine):
    names = ["sex", "label", "two\nTHEN lines"]
    table = tables.quoted(names)
    agreed(engine, model_of(table, **tables.quoted_roles(names)), table, keep=None, reasons=1)


@may_warn("look alike")
@pytest.mark.slow_except("duck")
def test_a_stale_output_column_that_is_not_kept_is_ignored(engine):
    table = tables.quoted()
    model = model_of(table, **tables.quoted_roles())
    agreed(engine, model, table.append_column("fair_decision", pa.array([True] * table.num_rows)))


@may_warn("Ties in the score")
@pytest.mark.slow_except("sqlite-(1, 2)")
@pytest.mark.parametrize("labels", [(1, 2), (-1, 1), (0.1, 0.0)], ids=str)
def test_predictions_are_the_labels_own_values(engine, labels):
    table = tables.typed(300)
    table = table.append_column("outcome", pa.array(np.where(table["label"], *labels)))
    model = model_of(table, target="outcome", favorable=labels[0], features=["text", "double"])
    assert {row["fair_prediction"] for row in agreed(engine, model, table)} == set(labels)


@pytest.mark.slow_except("duck")
def test_cutoffs_are_read_to_the_last_bit(engine):
    random = np.random.default_rng(2)
    drawn = random.normal(size=88) * 10.0 ** np.append(random.integers(-300, 300, 60), [0] * 28)
    # SQLite 3.40 reads the first two of these one bit off when they are written as decimals.
    cutoffs = [
        7.064621455104772e-294,
        7.2787403877305515e-301,
        0.1,
        1 / 3,
        5e-324,
        1e11,
        1e22,
        1e23,
        2.0**63,
        -2.5,
        0.0,
        *drawn.tolist(),
    ]
    beside = [(math.nextafter(cutoff, -math.inf), cutoff, math.nextafter(cutoff, math.inf)) for cutoff in cutoffs]
    table = tables.numbered({"site": np.repeat(range(len(cutoffs)), 3), "p": np.ravel(beside)})
    model = model_of(table, fairsql.calibrate, score="p", sensitive="site", rate=2 / 3, min_group_size=1)
    assert model.groups["cutoff"].to_pylist() == cutoffs
    surprises = [("p", None), ("p", math.nan), ("p", math.inf), ("p", -math.inf), ("site", -1)]
    rows = agreed(engine, model, tables.with_cells(table, surprises), reasons=1)
    assert [row["fair_decision"] for row in rows] == [False, True, True] * len(cutoffs) + [
        None,
        None,
        True,
        False,
        None,
    ]
    assert statuses(rows) == {"ok", "missing_score", "out_of_range", "unknown_group"}


@pytest.mark.slow_except("duck-id", "sqlite-name")
@pytest.mark.parametrize("key", ["id", "name"])
def test_ties_are_split_alike(engine, key):
    table = tables.typed(600)
    table = table.append_column("name", pa.array([f"Zoë {i}" for i in range(table.num_rows)]))
    model = model_of(table, **tables.TYPED_ROLES | {"features": ["flag"], "categorical": (), "tie_break": key})
    if engine.name == "sqlite":
        with pytest.raises(fairsql.FairSQLError, match="no MD5"):
            model.sql("people", dialect="sqlite")
    else:
        rows = agreed(engine, model, tables.with_cells(table, [("name", None)] * 9))
        assert {row["fair_decision"] for row in rows if row["fair_margin"] == 0} == {True, False}


@pytest.mark.slow
def test_fifty_features_and_a_hundred_groups(engine):
    table = tables.wide(50)
    model = model_of(table, favorable=True, sensitive="site")
    assert (len(model.features), len(model.groups)) == (50, 100)
    agreed(engine, model, table.slice(0, 200), reasons=0)


@pytest.mark.slow_except("sqlite")
@may_warn("Ties in the score")
def test_the_text_can_define_a_view_and_score_one(engine):
    table = tables.typed(300).select(["id", "text", "small", "sex", "label"])
    model, other = (model_of(table, favorable=True, features=[name]) for name in ("text", "small"))
    rows = agreed(engine, model, table, keep=None, reasons=1)
    engine.execute(f"CREATE VIEW decisions AS {model.sql('people', dialect=engine.name, reasons=1)}")
    assert engine.query(f"SELECT * FROM decisions WHERE id = {rows[7]['id']}") == [rows[7]]
    on_view, on_table = (
        other.sql(name, dialect=engine.name, keep="id", prefix="new_") for name in ("decisions", "people")
    )
    assert by_id(engine.query(on_view)) == by_id(engine.query(on_table))


def test_a_missing_column_is_an_error_of_the_engine(engine):
    model, table = adult_case("affnb")
    engine.load("people", table.drop_columns("workclass"))
    with pytest.raises(Exception, match="workclass"):
        engine.query(model.sql("people", dialect=engine.name))


@pytest.mark.slow
def test_sqlite_reads_numbers_held_as_text_and_takes_other_text_as_missing(sqlite):
    model, table = adult_case("affnb")
    expected = agreed(sqlite, model, tables.with_cells(table, [("age", None)] * 2))
    sqlite.execute("UPDATE people SET age = coalesce(CAST(age AS TEXT), iif(id % 2, '', '40 or so'))")
    assert by_id(sqlite.query(model.sql("people", dialect="sqlite", keep=["id"], reasons=3))) == expected


def test_sqlite_finds_one_person_by_index(sqlite):
    model, table = adult_case("affnb")
    sqlite.load("people", table)
    sqlite.execute("CREATE INDEX by_id ON people (id)")
    plan = sqlite.query(f"EXPLAIN QUERY PLAN SELECT * FROM ({model.sql('people', dialect='sqlite')}) WHERE id = 7")
    assert any("USING INDEX by_id" in step["detail"] for step in plan)


@pytest.mark.engines
def test_clickhouse_is_told_the_settings_that_a_long_query_needs(clickhouse):
    table = tables.wide(80)
    sql = model_of(table, favorable=True, sensitive="site").sql("people", dialect="clickhouse", reasons=1)
    clickhouse.load("people", table)
    with pytest.raises(Exception, match="max_query_size"):
        clickhouse.query(sql)
    clickhouse.execute(sql.splitlines()[1].removeprefix("-- First run: "))
    assert statuses(clickhouse.query(sql)) == {"ok"}


@pytest.mark.engines
def test_clickhouse_reads_its_own_types(clickhouse):
    table = tables.typed(300)
    model = model_of(table, **tables.TYPED_ROLES)
    expected = agreed(clickhouse, model, table)
    clickhouse.execute("""
        CREATE VIEW native AS SELECT * REPLACE (
            CAST(assumeNotNull(sex) AS Enum8('F' = 1, 'M' = 2)) AS sex,
            toLowCardinality(text) AS text,
            toDateTime64(toString(shift), 6, 'Asia/Tokyo') AS shift,
            toTimeZone(instant, 'Asia/Tokyo') AS instant
        ) FROM people
    """)
    assert by_id(clickhouse.query(model.sql("native", dialect="clickhouse", keep=["id"], reasons=3))) == expected


@may_warn("Ties in the score")
@pytest.mark.engines
def test_postgres_takes_more_mentions_of_columns_than_a_row_can_have(postgres):
    table = tables.wide(250, rows=400)
    model = model_of(table, favorable=True, sensitive="site", min_group_size=1)
    assert model.sql("people", dialect="postgres", reasons=1).count('"source"."x') > 1664
    agreed(postgres, model, table.slice(0, 50), keep=None, reasons=1)


@may_warn("Ties in the score")
@pytest.mark.slow_except("sqlite")
def test_every_output_option(engine):
    table = tables.typed(300)
    model = model_of(table, target="label", favorable=True, features=["text", "small", "float", "flag"])
    empty = table.slice(0, 1).to_pylist()[0] | {"id": 999, "text": " ", "float": math.nan, "flag": None}
    table = tables.with_cells(table, [("float", 1e9), ("float", -math.inf), ("sex", "X")])
    table = pa.concat_tables([table, pa.Table.from_pylist([empty], table.schema)])
    label = "Größe\u202e\x9b\x1b ${x}"
    output = EVERY_OUTPUT | {"keep": ["id"], "reason_labels": {"text": label, "small": label}}
    sql = model.sql("people", dialect=engine.name, **output)
    assert sql.replace("\n", "").isprintable()
    engine.load("people", table)
    rows = by_id(engine.query(sql))
    assert rows == [nearly(model.decide(row, **output)) for row in table.to_pylist()]
    assert [row["fair_status"] for row in rows[-4:]] == [*["out_of_range"] * 2, "unknown_group", "mostly_missing"]
    assert label in {row["fair_reason_1"] for row in rows}
