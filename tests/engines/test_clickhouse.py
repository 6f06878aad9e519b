"""What is particular to ClickHouse. `test_same_model.py` holds it against DuckDB as it does the servers."""

import math
import re
from unittest import mock

import pyarrow as pa
import pytest

import fairsql
from fairsql import FairSQLError
from tests.engines import every_job
from tests.engines.test_settings import applicants, core_results
from tests.engines.warehouses import decisions
from tests.support import engine_tables as tables

pytestmark = [pytest.mark.engines, pytest.mark.filterwarnings("ignore::fairsql.FairSQLWarning")]


@pytest.mark.parametrize("client", ["clickhouse", "clickhouse_connect"])
def test_every_job_views_and_refusals(request, client, duck, people_model, tmp_path, caplog):
    warehouse = request.getfixturevalue(client)
    for each in (warehouse, duck):
        each.load("t", every_job.applicants(400))
    with caplog.at_level("INFO", "fairsql"):
        assert every_job.results(warehouse, tmp_path / "a.html") == every_job.results(duck, tmp_path / "b.html")
    assert every_job.option_results(warehouse) == every_job.option_results(duck)
    assert ("The trial on clickhouse gave" in caplog.text) == (client == "clickhouse_connect")

    warehouse.load("people", tables.people())
    other = people_model.recalibrate(warehouse.con, "people", rate=0.8)
    every_job.check_views(warehouse, people_model, other)
    assert other.id in str(warehouse.query("SELECT comment FROM system.tables WHERE name = 'decided'"))
    every_job.check_refusals(warehouse, people_model)


def test_settings_that_cut_results_short_change_nothing(clickhouse, duck):
    for warehouse in (clickhouse, duck):
        warehouse.load("t", applicants())
    clickhouse.execute(
        "SET limit = 3, offset = 1, count_distinct_implementation = 'uniq', aggregate_functions_null_for_empty = 1, "
        "force_grouping_standard_compatibility = 0, output_format_arrow_string_as_string = 0, group_by_use_nulls = 1, "
        "prefer_column_name_to_alias = 1, session_timezone = 'Pacific/Kiritimati'"
    )
    assert core_results(clickhouse) == core_results(duck)
    clickhouse.execute("SET max_rows_to_group_by = 2, group_by_overflow_mode = 'any'")
    with pytest.raises(FairSQLError, match="TOO_MANY_ROWS"):
        core_results(clickhouse)


def test_dictionaries_of_awkward_text(clickhouse, duck):
    table = tables.awkward(600).select(["id", "group", "end", "a.b", "select"])
    for warehouse in (clickhouse, duck):
        warehouse.load("t", table)
    texts = ", ".join(f'toLowCardinality("{name}") AS "{name}"' for name in table.column_names[1:])
    clickhouse.execute(f"CREATE TABLE coded ENGINE = MergeTree ORDER BY () AS SELECT * REPLACE ({texts}) FROM t")
    model = fairsql.fit(duck.con, "t", **tables.ROLES)
    assert fairsql.fit(clickhouse.con, "coded", **tables.ROLES).id == model.id
    assert decisions(clickhouse, model, "coded", reasons=1) == decisions(duck, model, "t", reasons=1)


def test_native_types_on_a_read_only_session(clickhouse, people_model):
    clickhouse.load("people", tables.people())
    clickhouse.execute("""
        CREATE TABLE t (
            id UInt64, sex Enum8('F' = 1, 'M' = 2), degree LowCardinality(String), years UInt8, outcome FixedString(10),
            tags Array(String)
        ) ENGINE = MergeTree ORDER BY id
    """)
    clickhouse.execute("INSERT INTO t SELECT *, [] FROM people")
    clickhouse.execute("SET readonly = 1")
    assert fairsql.fit(clickhouse.con, "t").id == people_model.id
    assert decisions(clickhouse, people_model, "t") == decisions(clickhouse, people_model, "people")
    no_degree = fairsql.Query("SELECT * REPLACE (NULL AS degree) FROM t")
    null_text = fairsql.Query("SELECT * REPLACE (CAST(NULL AS Nullable(String)) AS degree) FROM t")
    assert decisions(clickhouse, people_model, no_degree) == decisions(clickhouse, people_model, null_text)
    assert str(people_model.check(clickhouse.con, no_degree).features) == str(
        people_model.check(clickhouse.con, null_text).features
    )


def test_nan_behind_a_null_fails_no_cast(clickhouse, duck):
    rows = tables.people().append_column("key", pa.array(range(400)))
    model = fairsql.fit(duck.con, rows, tie_break="key")
    for warehouse in (clickhouse, duck):
        warehouse.load("t", rows.set_column(5, "key", pa.array([i if i % 50 else math.nan for i in range(400)])))
        with pytest.raises(FairSQLError, match=r"NaN or over .* in 8 of the rows"):
            fairsql.fit(warehouse.con, "t", **every_job.ROLES, weight="key")
    assert decisions(clickhouse, model, "t") == decisions(duck, model, "t")


def test_a_users_view_keeps_its_own_meaning(clickhouse):
    clickhouse.load("people", tables.people())
    # ClickHouse filters on the new `years`, and standard SQL on the old.
    clickhouse.execute("CREATE VIEW v AS SELECT sex, outcome, years + 1 AS years FROM people WHERE years > 2")
    audit = fairsql.audit(clickhouse.con, "v", decision="outcome", selected="approved", sensitive="sex")
    assert [{"n": audit.rows}] == clickhouse.query("SELECT count() AS n FROM v")


def test_a_temporary_table_gets_no_view_and_bytes_are_no_text(clickhouse, people_model):
    clickhouse.load("people", tables.people())
    clickhouse.execute("CREATE TEMPORARY TABLE passing AS SELECT * FROM people")
    assert fairsql.fit(clickhouse.con, "passing").id == people_model.id
    with pytest.raises(FairSQLError, match="temporary"):
        people_model.create_view(clickhouse.con, "passing", "decided")
    with pytest.raises(FairSQLError, match="not UTF-8"):
        fairsql.fit(clickhouse.con, fairsql.Query("SELECT *, char(200 + id % 3) AS raw FROM people"))


def test_ctrl_c_kills_the_query_from_another_session(clickhouse_connect):
    client = clickhouse_connect.con
    with (
        mock.patch.object(client, "query_arrow", side_effect=KeyboardInterrupt) as query,
        mock.patch.object(client, "command") as command,
        pytest.raises(KeyboardInterrupt),
    ):
        fairsql.fit(client, "people")
    assert re.fullmatch(f"KILL QUERY .*'{query.call_args.kwargs['settings']['query_id']}'", command.call_args.args[0])
    assert command.call_args.kwargs["settings"]["session_id"]
