"""No setting of the session changes a result, and fairsql leaves every setting as it was."""

import warnings
from datetime import UTC, datetime, timedelta

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.csv
import pytest
from sklearn.metrics import roc_auc_score

import fairsql
from tests.engines import warehouses
from tests.engines.warehouses import decisions

pytestmark = pytest.mark.filterwarnings("ignore::fairsql.FairSQLWarning")

ROWS = 1200
ROLES = {"target": "outcome", "favorable": "approved", "sensitive": "sex"}
FEATURES = ["town", "years", "income", "applied"]
DUCKDB_SETTINGS = {
    "arithmetic and order": [
        "default_order = 'desc'",
        "default_null_order = 'nulls_first'",
        "integer_division = true",
        "ieee_floating_point_ops = false",
        "default_collation = 'nocase.noaccent'",
    ],
    "locale and formats": [
        "default_collation = 'de'",
        "TimeZone = 'Pacific/Kiritimati'",
        "Calendar = 'japanese'",
        "preserve_insertion_order = false",
        "preserve_identifier_case = false",
        "arrow_lossless_conversion = true",
        "arrow_large_buffer_size = true",
        "errors_as_json = true",
        "explain_output = 'all'",
        "disable_timestamptz_casts = true",
    ],
}
SERVER_SETTINGS = {
    "postgres": [
        "SET DateStyle = 'German, DMY'",
        "SET TimeZone = 'Pacific/Kiritimati'",
        "SET standard_conforming_strings = off",
        "SET transform_null_equals = on",
        "SET quote_all_identifiers = on",
        "SET array_nulls = off",
    ],
    "spark": [
        "SET spark.sql.ansi.enabled = false",
        "SET spark.sql.session.timeZone = Pacific/Kiritimati",
        "SET spark.sql.caseSensitive = true",
        "SET spark.sql.timestampType = TIMESTAMP_NTZ",
        "SET spark.sql.groupByAliases = false",
        "SET spark.sql.parser.escapedStringLiterals = true",
    ],
}


def applicants():
    """Towns that some collation takes for one, and enough distinct numbers for every way of counting them."""
    random = np.random.default_rng(4)
    sex = random.integers(0, 2, ROWS)
    town = random.integers(0, 8, ROWS)
    years = random.integers(0, 6, ROWS)
    income = random.normal(size=ROWS)
    merit = town / 4 + years / 3 + income + sex / 2
    approved = merit + random.normal(size=ROWS) > 2
    start = datetime(2024, 1, 31, tzinfo=UTC)
    return pa.table(
        {
            "id": pa.array(range(ROWS), pa.int64()),
            "sex": np.array(["F", "M"])[sex],
            "town": np.array(["Lao", "Laó", "LAÓ", "_", "O'Fallon", "lao", "\u200b", None])[town].tolist(),
            "years": years,
            "income": pa.array(income, mask=random.random(ROWS) < 0.05),
            "applied": pa.array([start + timedelta(hours=int(n)) for n in years * 7], pa.timestamp("us", "UTC")),
            "rating": np.round(merit * 3).astype(int),
            "merit": merit,
            "outcome": np.where(approved, "approved", "rejected"),
        }
    )


def core_results(warehouse):
    con = warehouse.con
    model = fairsql.fit(con, "t", **ROLES, features=FEATURES, tie_break="id")
    return {
        "model": model.id,
        "decisions": decisions(warehouse, model, "t", reasons=2),
        "audit": str(fairsql.audit(con, "t", score="rating", **ROLES, by="town")),
    }


def all_results(warehouse, csv_file):
    con = warehouse.con
    blind = fairsql.fit(con, "t", **ROLES, features=FEATURES, method="afflr", blind=True)
    registry = fairsql.Registry(con)
    return core_results(warehouse) | {
        "blind": blind.id,
        "calibrated": fairsql.calibrate(con, "t", score="merit", **ROLES, rate=0.3).id,
        "model's audit": str(blind.audit(con, "t")),
        "check": str(blind.check(con, "t")),
        "probabilities": decisions(warehouse, blind, "t", probability=True),
        "folds": str(fairsql.cross_validate(con, "t", **ROLES, features=FEATURES, folds=2)),
        "folds by key": str(fairsql.cross_validate(con, "t", **ROLES, features=FEATURES, folds=2, fold_by="town")),
        "file": fairsql.fit(con, csv_file, **ROLES, features=FEATURES).id,
        "versions": [registry.add(name, blind) for name in ("loans", "Loans", "loans")],
        "stored": registry.get("Loans").id,
    }


@pytest.fixture(scope="module")
def csv_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("settings") / "applicants.csv"
    pyarrow.csv.write_csv(applicants(), path)
    return path


@pytest.fixture(scope="module")
def default_results(csv_file):
    with duckdb.connect() as con, warnings.catch_warnings(action="ignore", category=fairsql.FairSQLWarning):
        duck = warehouses.DuckDB(con)
        duck.load("t", applicants())
        return all_results(duck, csv_file)


@pytest.mark.slow
@pytest.mark.parametrize("settings", DUCKDB_SETTINGS)
def test_duckdb_settings_change_nothing(duck, csv_file, default_results, settings):
    duck.load("t", applicants())
    for setting in DUCKDB_SETTINGS[settings]:
        duck.execute(f"SET {setting}")
    before = duck.query("SELECT name, value FROM duckdb_settings()")
    results = all_results(duck, csv_file)
    for name, expected in default_results.items():
        assert results[name] == expected, name
    assert duck.query("SELECT name, value FROM duckdb_settings()") == before


def test_the_auc_is_scikit_learns_under_another_default_order(duck):
    table = applicants()
    duck.load("t", table)
    duck.execute("SET default_order = 'desc'; SET integer_division = true")
    expected = roc_auc_score(table["outcome"].to_numpy() == "approved", table["rating"])
    assert fairsql.audit(duck.con, "t", score="rating", **ROLES).auc == pytest.approx(expected, abs=1e-12)


@pytest.mark.slow_except("locale and formats")
@pytest.mark.parametrize("settings", DUCKDB_SETTINGS)
def test_a_view_decides_alike_in_every_session(duck, settings):
    duck.load("t", applicants())
    model = fairsql.fit(duck.con, "t", **ROLES, features=FEATURES)
    model.create_view(duck.con, "t", "decided", keep=["id"], reasons=2, probability=True)
    expected = duck.query("FROM decided ORDER BY id ASC")
    for setting in DUCKDB_SETTINGS[settings]:
        duck.execute(f"SET {setting}")
    assert duck.query("FROM decided ORDER BY id ASC") == expected


def test_a_columns_collation_merges_no_categories(duck):
    duck.load("t", applicants())
    duck.execute("CREATE TABLE collated AS SELECT * REPLACE (town COLLATE NOACCENT AS town) FROM t")
    plain, collated = (fairsql.fit(duck.con, table, **ROLES, features=FEATURES) for table in ("t", "collated"))
    assert collated.id == plain.id


@pytest.mark.slow
def test_replace_by_deletes_only_its_own_spelling_under_a_default_collation(duck):
    duck.load("t", applicants())
    model = fairsql.fit(duck.con, "t", **ROLES, features=FEATURES)
    duck.execute("SET default_collation = 'nocase'")
    for office in ("north", "NORTH", "north"):
        batch = fairsql.Query(f"SELECT *, '{office}' AS office FROM t")
        model.write_scores(duck.con, batch, "scores", if_exists="append", replace_by="office")
    assert duck.query("SELECT count(*) AS n FROM scores") == [{"n": 2 * ROWS}]


def test_a_files_missing_marker_is_matched_exactly_under_a_default_collation(duck, tmp_path):
    (tmp_path / "towns.csv").write_text("id,town\n1,NONE\n2,None\n3,Lao\n")
    duck.execute("SET default_collation = 'nocase'")
    fairsql.import_file(duck.con, tmp_path / "towns.csv", "towns", missing=["NONE"])
    assert [row["town"] for row in duck.query("FROM towns ORDER BY id")] == [None, "None", "Lao"]
    assert "COLLATE" not in str(duck.query("SELECT sql FROM duckdb_tables()"))


@pytest.mark.engines
@pytest.mark.parametrize("remote", SERVER_SETTINGS, indirect=True)
def test_server_settings_change_nothing(remote, duck):
    for warehouse in (remote, duck):
        warehouse.load("t", applicants())
    for statement in SERVER_SETTINGS[remote.name]:
        remote.execute(statement)
    results = core_results(remote)
    for name, expected in core_results(duck).items():
        assert results[name] == expected, name


@pytest.mark.engines
def test_folds_on_postgres_do_not_depend_on_how_it_prints_floats(postgres):
    postgres.load("t", applicants())
    expected = str(fairsql.cross_validate(postgres.con, "t", **ROLES, features=FEATURES, folds=2))
    postgres.execute("SET extra_float_digits = -14")
    assert str(fairsql.cross_validate(postgres.con, "t", **ROLES, features=FEATURES, folds=2)) == expected
