"""The search for less discriminatory models."""

import json
import pickle

import duckdb
import numpy as np
import pytest

import fairsql
from fairsql._audit.bootstrap import compare_with_baseline
from fairsql._front.cli import main
from fairsql._scorecards.balanced import BalancedColumn
from tests.support.expect import may_warn, refused, text
from tests.support.fitting import applicants, put

pytestmark = may_warn("Balancing has", "Ties in the score")
OPTIONS = {"sensitive": "sex", "exclude": "id", "monotone": {"arrears": "down"}}
FOLDS = {"folds": 2, "fold_by": "id"}


@pytest.fixture(scope="module")
def search():
    with duckdb.connect() as con:
        put(con, applicants(2000))
        yield con, fairsql.alternatives(con, "t", **FOLDS, **OPTIONS)


def rows_of(found):
    return {row["name"]: row for row in found.candidates.to_pylist()}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("baseline", {"constraint": "none"}),
        ("without arrears", {"constraint": "none", "exclude": ["id", "arrears"], "monotone": None}),
        ("blind 0.9", {"blind": True, "min_impact_ratio": 0.9}),
    ],
)
def test_a_candidate_is_what_fit_and_cross_validate_give(search, name, options):
    con, found = search
    row, audit = rows_of(found)[name], fairsql.cross_validate(con, "t", **FOLDS, **OPTIONS | options)
    for figure in ("accuracy", "auc", "impact_ratio", "selection_rate"):
        assert row[figure] == pytest.approx(getattr(audit, figure))
    assert row["impact_ratio_by_sex"] == row["impact_ratio"]
    assert found.model(name).id == fairsql.fit(con, "t", **OPTIONS | options).id


@pytest.mark.slow
def test_the_table_adds_up(search):
    _, found = search
    rows = rows_of(found)
    assert next(iter(rows)) == "baseline"
    assert {"without arrears", "without income", "blind 0.8", "blind 0.9", "blind 0.95"} <= rows.keys()
    for row in rows.values():
        assert row["gained"] - row["lost"] == round(2000 * (row["selection_rate"] - rows["baseline"]["selection_rate"]))
        others = [other for other in rows.values() if other is not row]
        beaten = any(all(other[n] >= row[n] for n in ("accuracy", "impact_ratio")) for other in others)
        assert row["dominated"] == beaten
    assert rows["blind 0.9"]["clearly_fairer"]
    assert not rows["baseline"]["clearly_fairer"]
    assert "beyond sampling noise" in text(found)
    assert pickle.loads(pickle.dumps(found)).candidates == found.candidates
    with refused("Did you mean 'blind 0.9'"):
        found.model("blind .9")


@pytest.mark.slow
def test_equally_fair_models_are_seldom_told_apart():
    rng, part, alarms = np.random.default_rng(0), BalancedColumn("sex", ["A", "B"], np.eye(2)), 0
    for _ in range(100):
        group, merit = rng.integers(2, size=600), rng.normal(size=600)
        decisions = merit[:, None] + 0.5 * group[:, None] + rng.normal(size=(600, 4)) / 2 > 0.5
        patterns = np.zeros((16, 2, 3))
        np.add.at(patterns, (decisions @ 2 ** np.arange(4), group, (merit > 0) * 1), 1)
        alarms += any(own.clearly_fairer for own in compare_with_baseline(patterns, 4, [part]))
    assert alarms <= 5


@pytest.mark.slow
def test_the_report_is_the_record(search, tmp_path):
    _, found = search
    found.report(tmp_path / "search.html")
    page = (tmp_path / "search.html").read_text(encoding="utf-8")
    for said in ("<svg", "Who gains and who loses", "sex = B", "2, with seed 0, by id", found.model("blind 0.8").id):
        assert said in page


@pytest.mark.slow
def test_the_command(search, tmp_path, capsys):
    con, found = search
    con.table("t").write_parquet(str(tmp_path / "t.parquet"))
    flags = ["--sensitive", "sex", "--exclude", "id", "--monotone", "arrears=down", "--folds", "2", "--fold-by", "id"]
    with pytest.raises(SystemExit) as ended:
        main(["alternatives", str(tmp_path / "t.parquet"), *flags, "--json"])
    assert ended.value.code == 0
    assert json.loads(capsys.readouterr().out)["candidates"] == found.candidates.to_pylist()


@pytest.mark.parametrize("options", [{"constraint": "none"}, {"tolerance": 0.1}, {"method": "roc"}], ids=str)
def test_what_the_search_chooses_itself_is_refused(con, t, options):
    with refused("alternatives"):
        fairsql.alternatives(con, "t", **options)


@pytest.mark.slow
def test_regressions_that_start_from_another_come_to_their_own_optimum(con):
    """The table is too large to choose its penalty, so folds start from all rows, and `without` from the baseline."""
    put(con, applicants(45_000))
    options = OPTIONS | FOLDS | {"method": "afflr", "rate": 0.4, "bins": {"region": [["z0", "z1"]]}}
    found = rows_of(fairsql.alternatives(con, "t", **options))
    for name, changes in (("baseline", {}), ("without income", {"exclude": ["id", "income"]})):
        audit = fairsql.cross_validate(con, "t", constraint="none", **options | changes)
        assert found[name]["auc"] == pytest.approx(audit.auc, abs=1e-4)


@pytest.mark.slow
def test_a_search_takes_a_scale_and_a_cutoff_on_it(con):
    put(con, applicants(1500))
    found = fairsql.alternatives(con, "t", scale=(600, 50, 20), cutoff=490, **FOLDS, **OPTIONS)
    assert found.model("blind 0.8").groups["cutoff"][0].as_py() == 490
