"""The parts of the suite. Every test is in exactly one, and `pytest --part=NAME` runs that one."""

# A test that needs two of these, such as Spark and PostgreSQL, goes with the first.
_NAMED_ENGINES = ("spark", "trino", "dbt", "browser", "postgres", "clickhouse", "hosted")
PARTS = ("quick", "slow", *_NAMED_ENGINES, "dialects")


def part_of(item):
    """`dialects` has the engine tests that are left: MySQL, ZetaSQL's scoring, and DuckDB's turn in shared tests."""
    if not item.get_closest_marker("engines"):
        return "slow" if item.get_closest_marker("slow") else "quick"
    names = " ".join([item.nodeid, *item.fixturenames])
    return next((engine for engine in _NAMED_ENGINES if engine in names), "dialects")
