"""MySQL's SQL on a real server, and BigQuery's on ZetaSQL, decide as `decide` does."""

import math
from datetime import UTC, datetime

import numpy as np
import pyarrow as pa
import pytest

import fairsql
from tests.sql import generated, marks
from tests.support import dialect_tables as tables
from tests.support.executed import adult_case, by_id, model_of
from tests.support.expect import may_warn
from tests.support.outputs import EVERY_OUTPUT, nearly


@pytest.fixture(params=marks.BOTH)
def scorer(request):
    return request.getfixturevalue(request.param)


def agreed(engine, model, table, keep=("id",), **output):
    if engine.name == "mysql":  # which has no NaN or infinity
        rows = [
            {name: None if isinstance(v, float) and not math.isfinite(v) else v for name, v in row.items()}
            for row in table.to_pylist()
        ]
        table = pa.Table.from_pylist(rows, table.schema)
    engine.load("people", table)
    found = by_id(engine.query(model.sql("people", dialect=engine.name, keep=keep, **output)))
    kept = keep or table.column_names
    assert found == [nearly(model.decide(row, keep=kept, **output)) for row in by_id(table.to_pylist())]
    return found


@may_warn("Ties in the score", "Too few rows for a cutoff", "Balancing has")
@pytest.mark.parametrize("name", ["affnb", "blind", "ten groups"])
def test_adult(scorer, name):
    model, table = adult_case(name)
    agreed(scorer, model, tables.with_cells(table.slice(0, 80), [("sex", "X"), ("sex", " male")]), None, reasons=2)


def test_every_type_and_output(scorer):
    table = tables.typed()
    model = model_of(table, **tables.TYPED_ROLES | {"sensitive": ["sex", "site"]})
    rows = agreed(scorer, model, tables.with_cells(table.slice(0, 100), tables.SURPRISES), **EVERY_OUTPUT)
    assert {row["fair_status"] for row in rows} >= {"ok", "unseen_value", "unknown_group"}


@may_warn("look alike")
@pytest.mark.parametrize("carried", ["all", "kept"])
def test_names_stay_names_and_values_stay_text(scorer, carried):
    names = [name for name in tables.NAMES if scorer.name == "mysql" or "." not in name]
    table = tables.quoted(names)
    model = model_of(table, **tables.quoted_roles(names))
    rows = agreed(scorer, model, table.slice(0, 100), ("id", "source") if carried == "kept" else None, reasons=2)
    assert {row["fair_status"] for row in rows} == {"ok"}


@may_warn("Ties in the score")
def test_ties_are_split_alike(scorer):
    table = tables.typed(300).select(["id", "flag", "sex", "label"])
    table = table.append_column("name", pa.array([f"Zoë {i}" for i in range(table.num_rows)]))
    rows = agreed(scorer, model_of(table, favorable=True, features=["flag"], tie_break="name"), table)
    assert {row["fair_decision"] for row in rows if row["fair_margin"] == 0} == {True, False}


def test_cutoffs_are_read_to_the_last_bit(scorer):
    cutoffs = [7.064621455104772e-294, 0.1, 1 / 3, 5e-324, 1e11, 1e23, 2.0**63, -2.5, 0.0]
    beside = [(math.nextafter(cutoff, -math.inf), cutoff, math.nextafter(cutoff, math.inf)) for cutoff in cutoffs]
    table = tables.numbered({"site": np.repeat(range(len(cutoffs)), 3), "p": np.ravel(beside)})
    model = model_of(table, fairsql.calibrate, score="p", sensitive="site", rate=2 / 3, min_group_size=1)
    assert [row["fair_decision"] for row in agreed(scorer, model, table)] == [False, True, True] * len(cutoffs)


@may_warn("Ties in the score")
@pytest.mark.parametrize(("fitted", "scored"), [(None, UTC), (UTC, None)], ids=["gains a zone", "loses it"])
def test_a_timestamp_may_differ_from_training_in_having_a_zone(scorer, fitted, scored):
    def zoned(zone):
        table = tables.typed(300).select(["id", "clock", "sex", "label"])
        return table.set_column(1, "clock", table["clock"].cast(pa.timestamp("us", zone)))

    scorer.set_zone("+00:00" if scorer.name == "mysql" else "UTC")
    rows = agreed(scorer, model_of(zoned(fitted), favorable=True, features=["clock"]), zoned(scored))
    assert len({row["fair_margin"] for row in rows}) > 4


def test_a_table_is_scored_and_so_is_a_query(scorer):
    model, table = generated.small_model(), tables.adult().slice(0, 50)
    scorer.load("adult", table)
    rows = by_id(scorer.query(model.sql("adult", dialect=scorer.name)))
    assert rows == [row | model.decide(row) for row in table.to_pylist()]
    some = fairsql.Query("SELECT * FROM adult WHERE id < 9 -- a few")
    assert by_id(scorer.query(model.sql(some, dialect=scorer.name))) == rows[:9]


@may_warn("look alike")
@pytest.mark.parametrize(
    "setting",
    [
        pytest.param(setting, marks=marks.MYSQL)
        for setting in ("SET sql_mode = 'ANSI,NO_BACKSLASH_ESCAPES'", "SET NAMES utf8mb4 COLLATE utf8mb4_general_ci")
    ],
)
def test_a_mysql_view_decides_alike_under_other_settings(mysql, setting):
    table = tables.quoted()
    model = model_of(table, **tables.quoted_roles())
    rows = agreed(mysql, model, table.slice(0, 100), reasons=2)
    mysql.execute("ALTER TABLE people MODIFY source VARCHAR(100) CHARACTER SET latin1")
    mysql.execute(setting)
    mysql.execute(f"CREATE VIEW decisions AS {model.sql('people', dialect='mysql', keep='id', reasons=2)}")
    assert by_id(mysql.query("SELECT * FROM decisions")) == rows


@may_warn("Ties in the score")
@pytest.mark.parametrize("zone", [pytest.param("+13:00", marks=marks.MYSQL)])
def test_a_mysql_timestamp_is_an_instant(mysql, zone):
    hours = np.arange(400) % 20
    moments = [datetime(2024, 1, 1, hour, tzinfo=UTC) for hour in hours.tolist()]
    table = tables.numbered({"at": moments, "sex": ["F"] * 200 + ["M"] * 200, "label": hours + np.arange(400) % 7 > 12})
    model = model_of(table, favorable=True, features=["at"])
    mysql.set_zone("+00:00")
    rows = agreed(mysql, model, table)
    mysql.execute("ALTER TABLE people MODIFY at TIMESTAMP(6)")
    mysql.set_zone(zone)
    assert by_id(mysql.query(model.sql("people", dialect="mysql", keep="id"))) == rows
