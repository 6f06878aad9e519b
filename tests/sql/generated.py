"""Rewrite the example in sql/generated/. Run `python -m tests.sql.generated` after changing the scoring SQL."""

import warnings

import duckdb
import sqlglot

import fairsql
from tests.support.paths import ADULT, ROOT

EXAMPLE = ROOT / "sql" / "generated" / "duckdb.sql"
HEADER = (
    '-- fit(con, "adult", features=["relationship", "hours_per_week"]).sql("adult", dialect="duckdb")\n'
    f"-- Written by `python -m tests.sql.generated` with sqlglot {sqlglot.__version__}.\n"
)


def small_model():
    with duckdb.connect() as con:
        con.read_parquet(ADULT).create("adult")
        return fairsql.fit(con, "adult", features=["relationship", "hours_per_week"])


def text(model):
    return f"{HEADER}{model.sql('adult')};\n"


if __name__ == "__main__":
    warnings.simplefilter("ignore", fairsql.FairSQLWarning)
    EXAMPLE.write_text(text(small_model()), encoding="utf-8")
