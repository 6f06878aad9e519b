"""Cross-validation and the comparison of methods."""

import numpy as np
import pytest

import fairsql
from tests.support.expect import may_warn, refused, text
from tests.support.fitting import PAPER_METHODS, people, put


def figures(audit):
    return audit.groups.select(["rows", "selected"]).to_pydict(), audit.accuracy


def keyed_by_fold(con, columns):
    """Adds `half`, whose two values are known to fall into different folds of two."""
    for other in range(1, 20):
        put(con, {"half": np.where(np.arange(len(columns["y"])) % 2, other, 0)} | columns)
        try:
            fairsql.cross_validate(con, "t", folds=2, fold_by="half", method="nbns")
            return
        except fairsql.FairSQLError:
            continue
    pytest.fail("no two keys fell into different folds")


@may_warn("Ties in the score", "cv2nb leaves a gap", "Balancing has")
@pytest.mark.slow_except("{'method': 'affnb'}")
@pytest.mark.parametrize(
    "options",
    [{"method": method} for method in (*PAPER_METHODS, "afflr")]
    + [{"rate": "best", "tie_break": "id"}, {"constraint": "equal_opportunity", "tolerance": 0.05}, {"blind": True}],
    ids=str,
)
def test_each_fold_is_decided_by_a_model_fitted_on_the_rest(con, t, options):
    rng = np.random.default_rng(0)
    extra = {"id": np.arange(1000), "w": rng.integers(1, 4, 1000), "amount": t["x1"] * 20 + rng.integers(30, size=1000)}
    keyed_by_fold(con, extra | t | {"x0": np.append(t["x0"][:-1], "once")})
    options = options | {"features": ["amount", "x0", "x2"], "weight": "w"}
    selected, correct = 0, 0
    for trained, held_out in ("=", "<>"), ("<>", "="):
        con.execute(f"CREATE OR REPLACE VIEW trained AS FROM t WHERE half {trained} 0")
        con.execute(f"CREATE OR REPLACE VIEW held_out AS FROM t WHERE half {held_out} 0")
        decided = fairsql.fit(con, "trained", **options).predict(con, "held_out")
        totals = decided.aggregate("sum(w * fair_decision::INT), sum(w * (fair_prediction = y)::INT)").fetchall()[0]
        selected, correct = selected + totals[0], correct + totals[1]
    audit = fairsql.cross_validate(con, "t", folds=2, fold_by="half", **options)
    assert sum(audit.groups["selected"].to_pylist()) == selected
    assert audit.accuracy == pytest.approx(correct / extra["w"].sum())


@pytest.mark.slow
def test_noise_is_not_learned_from_the_held_out_labels(con):
    rng = np.random.default_rng(0)
    noise = {f"n{i}": rng.normal(size=600) for i in range(4)} | {f"c{i}": rng.integers(200, size=600) for i in range(6)}
    put(con, noise | {"sex": np.tile(["F", "M"], 300), "y": rng.choice(["good", "bad"], 600)})
    options = {"categorical": [f"c{i}" for i in range(6)]}
    assert fairsql.fit(con, "t", **options).audit(con, "t").accuracy > 0.85
    assert fairsql.cross_validate(con, "t", **options).accuracy < 0.56  # under three standard errors above chance


@pytest.mark.slow_except("2-None")
@pytest.mark.parametrize("fold_by", [None, "id"])
@pytest.mark.parametrize("folds", [2, 4])
def test_folds_follow_the_seed_and_not_the_row_order(con, t, folds, fold_by):
    put(con, {"id": np.arange(1000)} | t)
    con.execute("CREATE TABLE shuffled AS FROM t ORDER BY hash(id)")
    first, again, other = (
        figures(fairsql.cross_validate(con, table, folds=folds, seed=seed, fold_by=fold_by))
        for table, seed in (("t", 0), ("shuffled", 0), ("t", 1))
    )
    assert first == again != other
    assert sum(first[0]["rows"]) == 1000


@may_warn("suggests leakage")
def test_identical_rows_spread_over_the_folds(con):
    # Kept together, each kind of row would be held out whole and never seen in training.
    kind = np.arange(400) % 10
    put(con, {"sex": np.repeat(["F", "M"], 200), "x": kind.astype(str), "y": np.where(kind < 5, "good", "bad")})
    assert fairsql.cross_validate(con, "t", method="nbns").accuracy == 1
    put(con, {"person": kind} | con.table("t").to_arrow_table().to_pydict())
    together = fairsql.cross_validate(con, "t", method="nbns", fold_by="person")
    assert together.accuracy <= 0.5
    assert "The fold key person is not a feature" in text(together)


@may_warn("Too few rows for a cutoff")
def test_a_group_that_is_held_out_whole_is_unscored(con, t):
    con.execute("UPDATE t SET sex = 'X' WHERE rowid = 0")
    assert fairsql.cross_validate(con, "t").unscored == 1


def test_a_fold_that_takes_all_of_one_label_is_refused(con, t):
    con.execute("UPDATE t SET y = CASE rowid WHEN 0 THEN 'good' ELSE 'bad' END")
    with refused("Without fold . of 5 only one label"):
        fairsql.cross_validate(con, "t")


@pytest.mark.slow
@may_warn("cv2nb leaves a gap")
def test_compare_is_cross_validate_on_the_same_folds(con, t):
    compared = fairsql.compare(con, "t", folds=2, seed=3, delta=0.02)
    assert list(compared) == PAPER_METHODS
    for method, audit in compared.items():
        own = {"delta": 0.02} if method == "cv2nb" else {}
        assert figures(audit) == figures(fairsql.cross_validate(con, "t", folds=2, seed=3, method=method, **own))
        assert f"{audit.accuracy:.3f}" in str(compared)


@pytest.mark.slow
@may_warn("Too few rows for a cutoff")
def test_compare_gives_each_method_the_options_that_it_uses(con, t):
    put(con, {"id": np.arange(1000)} | people(groups="FMX"))
    options = {"folds": 2, "fold_by": "id", "min_group_size": 200}
    compared = fairsql.compare(con, "t", methods=["nbns", "hffnb", "afflr"], rate=0.2, tie_break="id", **options)
    assert figures(compared["hffnb"]) == figures(fairsql.cross_validate(con, "t", method="hffnb", **options))
    assert compared["afflr"].selection_rate == pytest.approx(0.2, abs=0.03)
    with refused("does not use rate="):
        fairsql.compare(con, "t", methods=["nb", "roc"], rate=0.2)


@may_warn("blind=True leaves a gap", "Balancing has")
@pytest.mark.slow
@pytest.mark.parametrize(
    "options",
    [{"rate": "best", "constraint": "equal_opportunity", "tolerance": 0.05}, {"blind": True, "rate": 0.3}],
    ids=str,
)
def test_compare_shares_passes_without_mixing_the_methods_up(con, t, options):
    put(con, {"id": np.arange(1000)} | t)
    options = options | {"folds": 2, "tie_break": "id", "features": ["x0", "x1"]}
    for method, audit in fairsql.compare(con, "t", methods=["affnb", "afflr"], **options).items():
        assert figures(audit) == figures(fairsql.cross_validate(con, "t", method=method, **options))


@may_warn("Too few rows for a cutoff")
@pytest.mark.slow_except("20-'F' is not")
@pytest.mark.parametrize(("women", "why"), [(20, "'F' is not"), (31, "without fold")])
def test_compare_says_why_it_skips_a_method_unless_that_was_named(con, t, women, why):
    columns = people(2000) | {"sex": np.where(np.arange(2000) < women, "F", "M")}
    # Only one woman has the favorable label, so the rows without her fold have none.
    columns["y"][:women] = ["good", *["bad"] * (women - 1)]
    put(con, columns)
    compared = fairsql.compare(con, "t", folds=2)
    assert list(compared) == ["affnb", "hffnb", "nb", "nbns"]
    assert why in text(compared)
    with refused(f"'roc'.*{why}"):
        fairsql.compare(con, "t", folds=2, methods=["affnb", "roc"])
