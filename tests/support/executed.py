"""Models whose SQL is run elsewhere."""

import warnings
from functools import cache

import duckdb

import fairsql
from tests.engines.warehouses import DuckDB
from tests.support import dialect_tables as tables

ADULT_OPTIONS = {
    **{method: {"method": method} for method in ("affnb", "cv2nb", "hffnb", "roc", "nb", "nbns", "afflr")},
    "blind": {"blind": True},
    "ten groups": {"sensitive": ["sex", "race"]},
    "many groups": {"sensitive": ["sex", "native_country"]},
}


def model_of(table, train=fairsql.fit, **options):
    with duckdb.connect() as con, warnings.catch_warnings():
        # The table of every type holds this number on purpose.
        warnings.filterwarnings("ignore", r".*holds .*1e\+300, far from", fairsql.FairSQLWarning)
        DuckDB(con).load("people", table)
        return train(con, "people", **options)


def by_id(rows):
    return sorted(rows, key=lambda row: row["id"])


@cache
def adult_case(name):
    """A model, and the rows nearest its cutoffs beside an even spread and every rare group."""
    table = tables.adult().slice(0, 8000)
    model = model_of(table, **ADULT_OPTIONS[name])
    with duckdb.connect() as con:
        DuckDB(con).load("people", table)
        scored = model.predict(con, "people")
        chosen = scored.filter("abs(fair_margin) < 0.01 OR id % 40 = 0 OR fair_status <> 'ok'").order("id")
        return model, table.take(chosen.fetchnumpy()["id"])
