"""Run everything in sql/, and hold its numbers against the library's."""

import json
import shutil
import subprocess
import sysconfig

import pytest
import sqlglot
from sqlglot.tokens import TokenType

import fairsql
from tests.sql import generated
from tests.support import dialect_tables as tables
from tests.support.executed import by_id
from tests.support.expect import may_warn
from tests.support.paths import ADULT, ROOT

SQL = ROOT / "sql"
POPULATIONS = {
    "adult": "FROM adult",
    # Figure 3 takes other turns here.
    "few women": "FROM adult WHERE sex = 'Male' OR rowid % 23 = 0",
    "women favored": "SELECT * REPLACE (if(sex = 'Male', 'Female', 'Male') AS sex) FROM adult WHERE rowid % 5 = 0",
}


def run_script(folder, method):
    """Run it as its comment says, with DuckDB's own client, and export its tables."""
    names = ("people", "scorecard", "cutoffs", "decisions")
    exports = "".join(f"COPY {name} TO '{name}.parquet';" for name in names)
    client = shutil.which("duckdb", path=sysconfig.get_path("scripts"))
    command = [client, "-bail", "-json", "-c", f".read sql/{method}.sql", "-c", exports]
    return json.loads(subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout)


@may_warn("cv2nb leaves a gap")
@pytest.mark.slow
@pytest.mark.parametrize("population", POPULATIONS)
@pytest.mark.parametrize("method", ["affnb", "cv2nb"])
def test_a_script_learns_the_librarys_model(adult, tmp_path, monkeypatch, method, population):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(SQL, "sql")
    (tmp_path / "fairsql" / "_data").mkdir(parents=True)
    adult.sql(POPULATIONS[population]).write_parquet("fairsql/_data/adult.parquet")
    summary = run_script(tmp_path, method)

    roles = {"target": "y", "favorable": True, "sensitive": "s", "exclude": "id"}
    model = fairsql.fit(adult, "people.parquet", method=method, smoothing="laplace", **roles)
    scorecard = adult.sql("SELECT s, feature, bin, points FROM 'scorecard.parquet'").fetchall()
    assert set(scorecard) == {(r["s"], r["feature"], r["bin"], r["points"]) for r in model.scorecard.to_pylist()}
    for printed, group in zip(summary, model.groups.to_pylist(), strict=True):
        assert (printed["s"], printed["cutoff"]) == (group["s"], group["cutoff"])
        for figure in ("base_rate", "selection_rate", "q"):
            assert printed[figure] == pytest.approx(group[figure], abs=1e-4)
    decisions = adult.sql("SELECT id, margin, decision FROM 'decisions.parquet' ORDER BY id").fetchall()
    assert (
        decisions
        == model.predict(adult, "people.parquet").select("id, fair_margin, fair_decision").order("id").fetchall()
    )


@pytest.mark.slow
def test_the_bi_queries_agree_with_the_audit(adult, adult_model):
    adult.execute("UPDATE adult SET sex = 'X' WHERE rowid % 1000 = 0")
    adult_model.create_view(adult, "adult", "decisions", reasons=1)
    adult.execute("CREATE TABLE scored AS FROM decisions")
    dashboard = ("monthly_rates", "moved_features", "failed_runs")  # the test of examples/monthly runs these
    files = [file for file in (SQL / "bi").glob("*.sql") if file.stem not in dashboard]
    found = {file.stem: adult.sql(file.read_text(encoding="utf-8")).df() for file in files}
    scored = adult.table("scored").df()
    decided = scored[scored["sex"] != "X"].astype({"fair_decision": bool})
    rejected = decided[~decided["fair_decision"]]
    groups = adult_model.audit(adult, "adult").groups.to_pandas().set_index("sex").loc[["Female", "Male"]]

    rates, errors = (found.pop(name).set_index("sex") for name in ("rates", "errors"))
    assert rates["unscored"].to_dict() == {"Female": 0, "Male": 0, "X": 49}
    for figure in ("selection_rate", "impact_ratio", "accuracy", "true_positive_rate", "false_positive_rate"):
        assert rates.join(errors)[figure][:2].tolist() == pytest.approx(groups[figure].tolist(), abs=1e-12)

    by_segment = decided.groupby(["occupation", "sex"])["fair_decision"].mean().unstack().dropna()
    gaps = found.pop("gaps_by_segment").dropna().set_index("occupation")["parity_gap"]
    assert gaps.to_dict() == pytest.approx((by_segment["Male"] - by_segment["Female"]).abs().to_dict())
    shares = found.pop("statuses").set_index("fair_status")["share"]
    assert shares.to_dict() == pytest.approx(scored["fair_status"].value_counts(normalize=True).to_dict())
    assert (
        found.pop("margins").query("band >= 0").groupby("sex")["people"].sum().tolist() == groups["selected"].tolist()
    )
    reasons = found.pop("reasons").dropna().set_index(["sex", "reason"])["people"]
    assert reasons.to_dict() == rejected.groupby(["sex", "fair_reason_1"]).size().to_dict()
    assert found.pop("near_misses")["fair_margin"].tolist() == rejected["fair_margin"].nlargest(100).tolist()
    assert not found


@pytest.fixture(scope="module")
def small_model():
    return generated.small_model()


def names_and_literals(sql, dialect):
    kinds = (TokenType.IDENTIFIER, TokenType.STRING, TokenType.NUMBER)
    return [token.text for token in sqlglot.tokenize(sql, dialect) if token.token_type in kinds]


def test_the_generated_example_is_current(small_model):
    stored = generated.EXAMPLE.read_text(encoding="utf-8")
    fresh = generated.text(small_model)
    fix = "run `python -m tests.sql.generated`"
    # Another sqlglot may spell and lay out the same query differently.
    assert names_and_literals(stored, "duckdb") == names_and_literals(fresh, "duckdb"), fix
    if f"sqlglot {sqlglot.__version__}.\n" in stored:
        assert stored == fresh, fix


def test_the_example_runs_in_each_executed_dialect(engine, small_model, con):
    table = tables.adult().slice(0, 500)
    engine.load("adult", table)
    stored = generated.EXAMPLE.read_text(encoding="utf-8")
    rows = by_id(engine.query(stored if engine.name == "duckdb" else small_model.sql("adult", dialect=engine.name)))
    expected = small_model.predict(con, ADULT).select("fair_margin, fair_decision").limit(500).fetchall()
    assert [(row["fair_margin"], row["fair_decision"]) for row in rows] == expected
