"""The other engines give DuckDB's figures for inferred groups."""

import pyarrow as pa
import pytest

import fairsql
from tests.engines.warehouses import ALSO_ON_CLICKHOUSE
from tests.support.probabilities import decisions_table, inferred, loans_table

pytestmark = [pytest.mark.engines, ALSO_ON_CLICKHOUSE]


def test_audits_are_alike(duck, remote):
    rows = decisions_table(800, [0.6, 0.35, 0.58]).drop_columns("applied").to_pandas()
    rows.loc[:19, ["white", "black", "hispanic"]] = None
    rows.loc[20:29, ["white", "black", "hispanic"]] = [1.0, 1e-200, None]
    options = {"decision": "approved", "inferred": inferred(3), "sensitive": "sex", "by": "region", "weight": "copies"}
    printed = []
    for warehouse in (duck, remote):
        warehouse.load("batch", pa.table({name: pa.array(rows[name].tolist(), from_pandas=True) for name in rows}))
        printed.append(str(fairsql.audit(warehouse.con, "batch", **options)))
        with pytest.raises(fairsql.FairSQLError, match="add up to about 1"):
            fairsql.audit(warehouse.con, "batch", decision="approved", inferred=inferred(2))
    assert printed[0] == printed[1]


@pytest.mark.filterwarnings("ignore::fairsql.FairSQLWarning")
def test_a_fit_is_alike(duck, remote):
    rows = loans_table(1500).drop_columns(["truth", "sex", "rent"])
    rows = rows.append_column("copies", pa.array([1.5, 1.0, 0.0] * 500))
    options = {"target": "repaid", "favorable": True, "weight": "copies", "blind": True, "min_impact_ratio": 0.6}
    models = []
    for warehouse in (duck, remote):
        warehouse.load("loans", rows)
        models.append(fairsql.fit(warehouse.con, "loans", inferred=inferred(3), **options))
    assert models[0] == models[1]
