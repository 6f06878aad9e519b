"""Each rate and gap that a model, an audit or a batch reports equals plain SQL on the model's view."""

import duckdb
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fairsql
from tests.support.fitting import applicants, put

pytestmark = pytest.mark.filterwarnings("ignore::fairsql.FairSQLWarning")  # random tables draw any of them

WEIGHTED = {"weight": "w"}
CASES = [
    *({"method": method} | WEIGHTED for method in ("affnb", "afflr", "hffnb", "nb", "nbns", "cv2nb", "roc")),
    {"rate": 0.2, "tie_break": "id", **WEIGHTED},
    {"rate": "best", "cost_ratio": 2, "smoothing": "laplace"},
    {"constraint": "equal_opportunity", "tolerance": 0.1, **WEIGHTED},
    {"constraint": "equalized_odds", "tolerance": 0.5, "rate": "best"},
    {"constraint": "none", "method": "afflr", "monotone": "auto", **WEIGHTED},
    {"min_impact_ratio": 0.5, "tie_break": "id"},
    {"places": 50, "min_group_size": 60},
    {"blind": True, **WEIGHTED},
    {"blind": True, "monotone": {"arrears": "down"}, "tie_break": "id", "rate": "best"},
    {"bins": {"income": [20, 40]}, "special": [0], "min_bin_share": 0.1},
    {"score": "p", **WEIGHTED},
    {"score": "p", "higher_is_better": False, "rate": 0.3, "tie_break": "id"},
    {"score": "p", "constraint": "none", "rate": "best"},
]


def holed(values, share, rng):
    return np.where(rng.random(len(values)) < share, None, values)


def table(seed, two_groups):
    rng = np.random.default_rng(seed)
    columns = applicants(int(rng.integers(200, 500)), seed)
    rows = len(columns["id"])
    return columns | {
        "sex": holed(columns["sex"], 0 if two_groups else rng.choice([0.02, 0.15]), rng),
        "income": holed(np.round(columns["income"], -1), 0.1, rng),
        "p": holed(np.round(columns["income"] / 10) - columns["arrears"], 0.05, rng),
        "y": holed(columns["y"], rng.choice([0, 0.4]), rng),
        "w": rng.choice([0, 0.5, 1, 3], rows),
    }


def check_figures(seed, options):
    with duckdb.connect() as con:
        put(con, table(seed, options.get("method") in ("cv2nb", "roc")))
        roles = {"target": "y", "sensitive": "sex"}
        if "score" in options:
            model = fairsql.calibrate(con, "t", **roles, **options)
        else:
            model = fairsql.fit(con, "t", **roles, features=["arrears", "income", "region"], **options)
        model.create_view(con, "t", "v")
        weight = options.get("weight", "1")

        def by_group(value, where="true"):
            query = f"SELECT sex, sum({weight} * ({value})::INT) / sum({weight}) FROM v WHERE fair_decision NOT NULL"
            return dict(con.sql(f"{query} AND {weight} > 0 AND {where} GROUP BY sex").fetchall())

        def reported(result, column):
            return {row["sex"]: row[column] for row in result.groups.to_pylist() if row[column] is not None}

        rates = by_group("fair_decision")
        audit, batch, check = model.audit(con, "t"), model.write_scores(con, "t", "out"), model.check(con, "t")
        for result in (model, audit, batch, check):
            assert reported(result, "selection_rate") == pytest.approx(rates, abs=1e-9)
        assert reported(model, "base_rate") == pytest.approx(by_group("y = 'good'", "y NOT NULL"), abs=1e-9)
        # A tiny group whose refused have no labels has no true-positive rate.
        shown, true = reported(audit, "true_positive_rate"), by_group("fair_decision", "y = 'good'")
        assert shown == pytest.approx({sex: true[sex] for sex in {"A", "B", *shown}}, abs=1e-9)
        [(overall,)] = con.sql(
            f"SELECT sum({weight} * fair_decision::INT) / sum({weight}) FROM v WHERE fair_decision NOT NULL"
        ).fetchall()
        for result in (audit, batch, check):
            assert result.parity_gap == pytest.approx(max(rates.values()) - min(rates.values()), abs=1e-9)
            assert result.selection_rate == pytest.approx(overall, abs=1e-9)
        if overall:
            assert audit.impact_ratio == pytest.approx(min(rates.values()) / max(rates.values()), abs=1e-9)


@pytest.mark.slow_except("method-weight0")
@pytest.mark.parametrize(
    "options", CASES, ids=["-".join(case) + str(i) * ("method" in case) for i, case in enumerate(CASES)]
)
@settings(max_examples=2)
@given(seed=st.integers(0, 10**6))
def test_every_figure_is_that_of_the_view(options, seed):
    check_figures(seed, options)
