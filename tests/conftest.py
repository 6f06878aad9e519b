import gc
import os
import signal
from pathlib import Path

import duckdb
import pytest
from hypothesis import HealthCheck, settings

import fairsql
from tests.support.parts import PARTS, part_of
from tests.support.paths import ADULT, ROOT

pytest_plugins = [f"tests.support.fixtures.{name}" for name in ("dialects", "engines", "fitting", "publishing")]


settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=25, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# A background job ignores Ctrl-C, and so would every process that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def data():
    """The folder of public data sets that the project does not ship."""
    default = ROOT.parent / "shared" / "data"
    folder = Path(os.environ.get("FAIRSQL_DATA", default)).resolve()
    if not (folder / "dutch.csv").exists():
        reason = "set FAIRSQL_DATA to the folder that holds dutch.csv, german.data and adult/"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    return folder


@pytest.fixture
def con():
    with duckdb.connect() as connection:
        yield connection


@pytest.fixture
def adult(con):
    """A connection with the table `adult`."""
    con.read_parquet(ADULT).create("adult")
    return con


@pytest.fixture
def dutch(con, data):
    """A connection with the table `dutch`."""
    con.execute("CREATE TABLE dutch AS FROM read_csv(?)", [str(data / "dutch.csv")])
    return con


@pytest.fixture(scope="session")
def adult_model():
    with duckdb.connect() as connection:
        connection.read_parquet(ADULT).create("adult")
        return fairsql.fit(connection, "adult")


def pytest_addoption(parser):
    parser.addoption("--part", choices=PARTS, help="run only this part of the suite")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    for item in items:
        if (quick := item.get_closest_marker("slow_except")) and item.callspec.id not in quick.args:
            item.add_marker("slow")
        if (part := part_of(item)) in ("spark", "trino"):
            item.add_marker(pytest.mark.xdist_group(part))  # so that under `--dist loadgroup` one worker starts the JVM
    if wanted := config.getoption("part"):
        config.hook.pytest_deselected(items=[item for item in items if part_of(item) != wanted])
        items[:] = [item for item in items if part_of(item) == wanted]


def pytest_collection_finish():
    gc.freeze()  # or each collection of garbage walks through all that was imported


def pytest_sessionfinish(session):
    """In CI, a skipped test is a failure."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("CI") and reporter and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
