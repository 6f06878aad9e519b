"""Writers in another process, stopped by SIGKILL or Ctrl-C."""

import signal
import time

import duckdb
import pytest

from fairsql import Model, Registry
from tests.compatibility.golden import cases
from tests.support.publishing import names, python_process, rows

WRITERS = {
    "table": "new.write_scores(con, 'people', 'scores', if_exists='replace', keep='id')",
    "append": "new.write_scores(con, 'people', 'scores', if_exists='append', keep='id')",
    "rerun": "new.write_scores(con, 'people', 'scores', if_exists='append', replace_by='id', keep='id')",
    "parquet": "new.write_scores(con, 'people', 'scores.parquet', if_exists='replace', keep='id')",
    "view": "new.create_view(con, 'people', 'decisions', replace=True)",
    "registry": "fairsql.Registry(con).add('loans', new)",
    "figures": "new.audit(con, 'people').write(con, 'fairness', if_exists='append', replace_by='attribute')",
    "file": "new.save('model.json')",
}

# For each moment, a fork works on its own copy of the folder and is killed there: after a statement that
# writes, before a file is moved or removed, and at last once it has finished. Forks save a second of imports each.
KILLED = """
import logging, os, shutil, signal, sys, duckdb, fairsql
new = fairsql.Model.load(sys.argv[1])

def tick():
    global left
    left -= 1
    if left == 0:
        os.kill(os.getpid(), signal.SIGKILL)

def write():
    con = duckdb.connect("shop.duckdb")
    log = logging.getLogger("fairsql")
    log.setLevel(logging.DEBUG)
    log.addFilter(lambda record: record.levelno == logging.DEBUG)  # the statements
    log.addFilter(lambda record: record.args[-1].startswith(("SELECT", "EXPLAIN")) or tick())
    sys.addaudithook(lambda event, _: event in ("os.mkdir", "os.chmod", "os.rename", "shutil.rmtree") and tick())
    eval(sys.argv[2])
    open("finished", "w").close()
    os.kill(os.getpid(), signal.SIGKILL)

for left in range(1, 30):
    shutil.copytree(".", f"../{left}")
    if os.fork() == 0:
        os.chdir(f"../{left}")
        write()
    if os.wait()[1] != signal.SIGKILL:
        break
    print(left)
    if os.path.exists(f"../{left}/finished"):
        break
"""

# A query over `slow` would run for days, so only the signal can end it.
STOPPED = """
import sys, duckdb, fairsql
new, con = fairsql.Model.load(sys.argv[1]), duckdb.connect("shop.duckdb")
con.execute('''CREATE VIEW slow AS SELECT people.* FROM range(1_000_000_000_000) r(i) JOIN people ON id = i % 400''')
con.execute("SET enable_progress_bar = true")
print("started")
try:
    eval(sys.argv[2].replace("'people'", "'slow'"))
except KeyboardInterrupt:
    print(con.execute("SELECT count(*), current_setting('enable_progress_bar') FROM people").fetchall())
    con.execute("BEGIN; DROP VIEW slow; COMMIT")
    print(new.write_scores(con, "people", "next").rows)
"""


def publish_old(con, model):
    model.write_scores(con, "training", "scores", keep="id")
    model.write_scores(con, "training", "scores.parquet", keep="id")
    model.create_view(con, "training", "decisions")
    model.audit(con, "training").write(con, "fairness")
    model.save("model.json")
    Registry(con).add("loans", model)
    con.close()


def state(folder):
    with duckdb.connect(str(folder / "shop.duckdb")) as con:
        assert not [name for name in names(con) if name.startswith("_fs_")]
        outputs = ["scores", "decisions", folder / "scores.parquet"]
        return [
            [rows(con, f"SELECT id, fair_margin FROM '{output}' ORDER BY ALL") for output in outputs],
            rows(con, "SELECT comment FROM duckdb_views() WHERE view_name = 'decisions'"),
            rows(con, "SELECT model, group_name, selected FROM fairness ORDER BY ALL"),
            Registry(con).get("loans"),
            Model.load(folder / "model.json"),
        ]


@pytest.fixture
def shop(tmp_path, monkeypatch, model):
    """A working folder with one old output of each kind."""
    (folder := tmp_path / "shop").mkdir()
    monkeypatch.chdir(folder)
    con = duckdb.connect("shop.duckdb")
    cases.create_tables(con)
    publish_old(con, model)
    return folder


@pytest.mark.slow
@pytest.mark.parametrize("kind", WRITERS)
def test_a_killed_writer_leaves_the_old_or_the_new_output_whole(shop, kind):
    with python_process(KILLED, cases.FOLDER / "v1" / "nb.json", WRITERS[kind]) as process:
        moments = process.stdout.read().split()
    assert len(moments) >= 3
    assert (shop.parent / moments[-1] / "finished").exists()
    old, found = state(shop), [state(shop.parent / moment) for moment in moments]
    new = found[-1]
    assert found[0] == old != new
    assert all(each in (old, new) for each in found)


def interrupt(call, how):
    with python_process(STOPPED, cases.FOLDER / "v1" / "nb.json", call) as process:
        assert process.stdout.readline() == "started\n"
        time.sleep(1)
        process.send_signal(how)
        return process.communicate(timeout=60)[0]


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["table", "append", "parquet"])
def test_a_writer_killed_in_mid_query_leaves_the_old_output(shop, kind):
    old = state(shop)
    assert interrupt(WRITERS[kind], signal.SIGKILL) == ""
    assert state(shop) == old
    assert list(shop.rglob("*.parquet")) == [shop / "scores.parquet"]


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["table", "append", "parquet", "fit"])
def test_ctrl_c_stops_the_query_and_leaves_the_connection_usable(shop, kind):
    old = state(shop)
    call = WRITERS.get(kind, "fairsql.fit(con, 'people', target='outcome', sensitive='sex')")
    assert interrupt(call, signal.SIGINT) == "[(440, True)]\n440\n"
    assert state(shop) == old
    assert not list(shop.glob(".*"))
