import pyarrow.parquet as pq
import pytest

import fairsql
from tests.support.pages import blocks
from tests.support.paths import ADULT, ROOT

pytestmark = pytest.mark.engines


def run_examples(namespace, *, only=None):
    """In parts, so that no one worker needs every engine. `only` is the text that marks a part's examples."""
    for language, block in blocks(ROOT / "docs" / "warehouses.md"):
        assert language == "python"
        if next((mark for mark in ("import trino", "house.query") if mark in block), None) == only:
            exec(block, namespace)
    return namespace


def test_the_warehouse_examples_run(postgres, postgres_url, spark):
    for warehouse in (postgres, spark):
        warehouse.load("adult", pq.read_table(ADULT))
    namespace = run_examples({"url": postgres_url, "spark": spark.con})
    assert namespace["older"].features == ("education", "occupation")
    assert postgres.query("SELECT count(*) FROM scores") == [{"count": 48_842}]


def test_the_trino_example_runs(trino):
    trino.load("adult", pq.read_table(ADULT))
    run_examples(
        {"fairsql": fairsql, **{key: getattr(trino.con, key) for key in ("host", "port", "schema")}},
        only="import trino",
    )
    assert trino.query("SELECT count(*) AS n FROM decisions") == [{"n": 48_842}]


@pytest.mark.filterwarnings("ignore::fairsql.FairSQLWarning")
def test_the_clickhouse_examples_run(clickhouse):
    clickhouse.load("adult", pq.read_table(ADULT))
    namespace = run_examples({"fairsql": fairsql, "folder": str(clickhouse.folder / "clickhouse")}, only="house.query")
    assert clickhouse.query("SELECT count() AS n FROM scores") == [{"n": 48_842}]
    assert namespace["final"].audit(clickhouse.con, "adult").parity_gap < 0.001
