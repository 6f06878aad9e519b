"""The same rows give the same model, decisions and figures on PostgreSQL, Spark, Trino and ClickHouse as on DuckDB."""

from itertools import product

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import pytest

import fairsql
from tests.engines.warehouses import decisions
from tests.support import engine_tables as tables
from tests.support.expect import may_warn
from tests.support.paths import ADULT

pytestmark = pytest.mark.engines

METHODS = ["affnb", "cv2nb", "hffnb", "roc", "nb", "nbns", "afflr"]


@pytest.fixture(params=["postgres", "spark", "trino", "clickhouse"])
def remote(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def both(duck, remote):
    """Loads a table as `t` into DuckDB and the other engine, each in a zone of its own."""

    def load(table):
        table = tables.as_named_on(remote, table)
        for warehouse, zone in ((duck, "Asia/Kathmandu"), (remote, "America/St_Johns")):
            warehouse.load("t", table)
            warehouse.set_zone(zone)
        return duck.con, remote.con

    return load


def same_model(connections, make):
    expected, found = (make(con) for con in connections)
    assert found.id == expected.id
    assert found.groups == expected.groups
    return found


@may_warn(
    "cv2nb leaves a gap",
    "look alike",
    "holds dates",
    "rows have no label",
    "that no labelled row has",
    "far from its other values",
)
@pytest.mark.parametrize(
    ("remote", "name", "method"),
    [
        *product(["postgres", "spark", "clickhouse"], ["adult", "dutch", "awkward"], METHODS),
        # Loading Trino is slow, so it takes every method on the hardest table alone.
        *product(["trino"], ["awkward"], METHODS),
        ("trino", "adult", "affnb"),
    ],
    indirect=["remote"],
)
def test_every_method_gives_the_same_id(both, request, name, method):
    if name == "adult":
        table, options = pq.read_table(ADULT), {}
    elif name == "dutch":
        table = pyarrow.csv.read_csv(request.getfixturevalue("data") / "dutch.csv")
        options = {"target": "occupation", "favorable": 1, "categorical": table.column_names[1:-1]}
    else:
        table, options = tables.awkward(), {**tables.ROLES, "weight": "weight"}
    model = same_model(both(table), lambda con: fairsql.fit(con, "t", method=method, **options))
    assert len(model.features) >= 10


@may_warn(
    "Ties in the score",
    "Too few rows for a cutoff",
    "Balancing has",
    "not balanced",
    "The impact ratio",
    "leaves a gap",
)
@pytest.mark.parametrize(
    "options",
    [
        {"blind": True},
        {"tie_break": "id"},
        {"rate": "best", "constraint": "equal_opportunity"},
        {"tolerance": 0.05, "smoothing": "laplace"},
        {"sensitive": ["sex", "degree"], "min_group_size": 45},
        {"method": "afflr", "monotone": "auto", "min_bin_share": 0.05, "constraint": "none"},
        {"blind": True, "sensitive": ["sex", "degree"], "min_impact_ratio": 0.5, "rate": "best", "monotone": "auto"},
        {"places": 100, "tie_break": "id", "bins": {"years": [1, 3]}, "special": [5]},
        {"constraint": "equalized_odds", "tolerance": 0.2, "rate": "best", "cost_ratio": 2},
    ],
    ids=lambda options: "+".join(options),
)
def test_options_give_the_same_model_and_decisions(both, duck, remote, options):
    model = same_model(both(tables.people()), lambda con: fairsql.fit(con, "t", **options))
    found = decisions(remote, model, "t")
    assert found == decisions(duck, model, "t")
    assert any(row["fair_margin"] == 0 for row in found)


@may_warn("look alike", "holds dates", "rows have no label", "that no labelled row has", "far from its other values")
def test_awkward_rows_get_the_same_decisions_and_reasons(both, duck, remote):
    table = tables.awkward()
    both(table)
    duck.load("training", tables.as_named_on(remote, table).slice(0, 1000))  # so that the rest has values never seen
    model = fairsql.fit(duck.con, "training", **tables.ROLES, exclude="weight")
    found = decisions(remote, model, "t", reasons=3)
    assert found == decisions(duck, model, "t", reasons=3)
    assert {row["fair_prediction"] for row in found} == {"it's ${ok}", "no\\"}
    assert any(row["fair_margin"] == 0 for row in found)


@may_warn("NULL or NaN score")
def test_calibrating_an_outside_score(both, duck, remote):
    table = tables.people(3000)
    score = np.random.default_rng(3).normal(size=3000) * 1e-9 + 0.1
    score[::50] = np.nan
    connections = both(table.append_column("p", pa.array(score)))
    model = same_model(connections, lambda con: fairsql.calibrate(con, "t", score="p", sensitive="sex", rate=0.3))
    assert decisions(remote, model, "t") == decisions(duck, model, "t")


@may_warn("Ties in the score")
def test_recalibrating(both, people_model):
    connections = both(tables.people(900).drop_columns("outcome"))
    assert same_model(connections, lambda con: people_model.recalibrate(con, "t", rate=0.7)).id != people_model.id


def test_audits_and_checks_agree(both, people_model):
    connections = both(tables.people(900))
    for ask in (
        lambda con: people_model.audit(con, "t", by="degree"),
        lambda con: fairsql.audit(con, "t", decision="outcome", selected="approved", sensitive=["sex", "degree"]),
        lambda con: people_model.check(con, "t"),
    ):
        expected, found = map(ask, connections)
        assert found.groups == expected.groups
        assert str(found) == str(expected)


@may_warn("Ties in the score")
@pytest.mark.parametrize("fold_by", [None, "id"])
def test_cross_validation_holds_out_every_row_once(both, fold_by):
    # Each engine hashes in its own way, so the folds differ and the figures are only near.
    connections = both(tables.people(4000).drop_columns([] if fold_by else "id"))
    expected, found = (fairsql.cross_validate(con, "t", folds=2, fold_by=fold_by) for con in connections)
    assert found.groups["rows"] == expected.groups["rows"]
    assert found.accuracy == pytest.approx(expected.accuracy, abs=0.02)


@may_warn("Ties in the score")
def test_comparing_methods(both):
    connections = both(tables.people(4000))
    expected, found = (fairsql.compare(con, "t", methods=["affnb", "nb"], folds=2) for con in connections)
    for method in ("affnb", "nb"):
        assert found[method].accuracy == pytest.approx(expected[method].accuracy, abs=0.02)
    assert found["affnb"].parity_gap < found["nb"].parity_gap


@pytest.mark.filterwarnings("ignore::fairsql.FairSQLWarning")
@pytest.mark.parametrize("remote", ["postgres", "clickhouse"], indirect=True)
def test_a_search_fits_the_same_candidates(both, remote):
    # The folds differ by engine, and each must be large enough to reach the ratio.
    expected, search = (fairsql.alternatives(con, "t", folds=2) for con in both(tables.people(4000)))
    for name in ("baseline", "blind 0.9"):
        assert search.model(name).id == expected.model(name).id


def test_the_documented_limits(both, duck, remote):
    features, groups = (500, 100) if remote.name == "postgres" else (50, 10)
    connections = both(tables.wide(30 * groups, features, groups))
    model = same_model(connections, lambda con: fairsql.fit(con, "t", sensitive="site"))
    assert (len(model.features), model.groups.num_rows) == (features, groups)
    assert decisions(remote, model, "t", reasons=1) == decisions(duck, model, "t", reasons=1)
