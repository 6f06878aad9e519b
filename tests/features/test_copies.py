"""Copies of protected columns are left out, and proxies and coincidences are not."""

import numpy as np
import pytest

import fairsql
from fairsql._features import copies
from fairsql._features.copies import determines
from tests.support.expect import may_warn, text, warns
from tests.support.fitting import applicants, put

FEATURES = ("arrears", "income", "region", "age")


def fit_with(con, rows=3000, **added):
    put(con, applicants(rows))
    extra = ", ".join(f"{expression} AS {name}" for name, expression in added.items())
    con.execute(f"CREATE OR REPLACE TABLE u AS SELECT {extra}, * FROM t")
    return fairsql.fit(con, "u", rate=0.3)


def test_copies_are_left_out_and_named(con):
    model = fit_with(
        con,
        title="if(sex = 'A', 'Mr', 'Ms')",
        status="sex || (id % 3)",
        gappy="if(id % 2 = 0, sex, NULL)",
        measured="(sex = 'A')::INT + sin(id) / 3",
        racetxt="'is ' || race",
        third="(race = 'r3')::INT",
        is_hispanic="id % 7 = 0",
        white_collar="id % 5 = 0",
    )
    assert model.features == ("white_collar", *FEATURES)
    for name in ("title", "status", "gappy", "measured"):
        assert f"{name} (a copy of sex)" in text(model)
    assert "racetxt (a copy of race), third (a copy of race), is_hispanic (named as a group)" in text(model)
    assert "Protected in some uses, and kept: age." in text(model)


def test_a_dummy_of_a_combination_is_a_copy(con):
    put(con, applicants())
    con.execute("CREATE TABLE u AS SELECT sex = 'B' AND race = 'r2' AS both_, * FROM t")
    assert "both_ (a copy of sex and race)" in text(fairsql.fit(con, "u", sensitive=["sex", "race"], rate=0.3))


def test_a_named_copy_is_kept_with_a_warning(con):
    fit_with(con, third="(race = 'r3')::INT")
    with warns("'third' is a copy of race, and is kept"):
        assert "third" in fairsql.fit(con, "u", features=["third", *FEATURES]).features


def test_a_copy_is_found_whatever_the_first_rows_say(con, monkeypatch):
    """On a large table a share of the rows clears most features. Here those rows hide the copy as well as they can."""
    monkeypatch.setattr(copies, "_SCREENED_ROWS", range(10**9))
    model = fit_with(con, nearly="if(id < 15, 'r' || (1 + id % 3), race)", proxy="if(id < 600, 'r1', race)")
    assert model.features == ("proxy", *FEATURES)


@may_warn("suggests leakage")
def test_weights_add_no_evidence(con):
    put(con, {"w": [3] * 10, "x": np.sin(np.arange(10)), "sex": ["F", "M"] * 5, "y": ["good"] * 4 + ["bad"] * 6})
    assert fairsql.fit(con, "t", weight="w").features == ("x",)


@pytest.mark.slow
def test_unrelated_columns_are_next_to_never_taken_for_copies():
    rng, alarms, tables = np.random.default_rng(0), 0, 5000
    for _ in range(tables):
        rows, values, groups = rng.choice([6, 10, 20, 50, 300]), rng.choice([2, 3, 10, 100]), rng.choice([2, 5])
        shares = np.outer(rng.dirichlet(np.ones(values)), rng.dirichlet(np.ones(groups)))
        counts = rng.multinomial(rows, shares.ravel()).reshape(shares.shape) * 1.0
        alarms += determines(counts) or determines(counts.T)
    assert alarms <= 2 * tables / 1000  # each direction's bound
    assert determines(np.diag([10.0, 10.0]))


def test_adult_keeps_its_strong_proxy(adult_model):
    assert "relationship" in adult_model.features
    assert "left out race (named as protected) rate" in text(adult_model)


@pytest.mark.slow
def test_dutch_and_german_lose_only_real_copies(dutch, data):
    assert len(fairsql.fit(dutch, "dutch", target="occupation", favorable=1).features) == 10
    dutch.execute(
        "CREATE TABLE german AS SELECT *, if(column08 = 'A92', 'F', 'M') AS sex FROM read_csv(?, delim = ' ')",
        [str(data / "german.data")],
    )
    model = fairsql.fit(dutch, "german", target="column20", favorable=1)
    assert len(model.features) == 19
    assert "column08 (a copy of sex)" in text(model)


@pytest.mark.slow_except("age + (id % 97) / 97")
@pytest.mark.parametrize("age", ["age", "age + (id % 97) / 97", "DATE '2030-01-01' - (age * 365 + id % 365)::INT"])
def test_a_copy_of_a_banded_column_is_judged_against_its_values_too(con, age):
    """No decade is a copy of "over 45", but age determines the decade."""
    put(con, applicants())
    con.execute(f"CREATE TABLE u AS SELECT 'd' || (age // 10) AS decade, * REPLACE ({age} AS age) FROM t")
    cut = "1985-01-01" if "DATE" in age else 45
    model = fairsql.fit(con, "u", sensitive="age", bins={"age": [cut]}, rate=0.3)
    assert "decade (a copy of age)" in text(model)
    assert model.features == ("arrears", "income", "region")


@pytest.mark.slow_except("race")
@pytest.mark.parametrize("order", ["id", "race", "race DESC, third", "nearly <> race DESC", "hash(id)"])
def test_screening_finds_the_same_copies_in_any_row_order(con, monkeypatch, order):
    unscreened = fit_with(
        con,
        third="(race = 'r3')::INT",
        nearly="if(id < 15, 'r' || (1 + id % 3), race)",
        spelled="if(id % 2 = 0, race, ' ' || upper(race))",
        gappy="if(id % 2 = 0, race, NULL)",
        proxy="if(id < 600, 'r1', race)",
    )
    monkeypatch.setattr(copies, "_SCREENED_ROWS", range(10**9))
    con.execute(f"CREATE TABLE sorted AS FROM u ORDER BY {order}")
    screened = fairsql.fit(con, "sorted", rate=0.3)
    assert screened.features == ("proxy", *FEATURES)
    assert screened.id == unscreened.id
