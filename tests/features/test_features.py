"""Which columns become features, and how their values fall into bins."""

import numpy as np
import pytest

import fairsql
from tests.support.expect import may_warn, never_warns, refused, text, warns
from tests.support.fitting import accuracy, assert_selects_what_it_says, bins_of, people, put, scored


def with_column(con, expression, order="rowid"):
    """The table `u`: `t` with one more column, `z`."""
    con.execute(f"CREATE OR REPLACE TABLE u AS SELECT {expression} AS z, * FROM t ORDER BY {order}")


@pytest.mark.slow
@may_warn("Ties in the score", "holds dates", "is named as protected, and is kept")
def test_every_sort_of_column_fits_with_no_preprocessing(con, t):
    con.execute("""CREATE TABLE u AS SELECT x1 > 0 AS flag, (x1 % 2 = 0)::TEXT::ENUM('true', 'false') AS choice,
        DATE '2020-01-01' + x1::INT AS day, (x3 / 7)::DECIMAL(9, 2) AS money, 7 AS seven, NULL::TEXT AS nothing,
        [x1] AS list, CASE WHEN rowid % 20 = 0 THEN rowid ELSE 0 END AS rare, sin(rowid) AS noise, rowid AS n,
        md5(rowid::TEXT) AS note, rowid % 3 AS ethnicity, * FROM t""")
    model = fairsql.fit(con, "u", exclude="x4")
    assert model.features == ("flag", "choice", "day", "money", "rare", "noise", "x0", "x1", "x2", "x3")
    assert (
        "left out seven (constant), nothing (always missing), list (type BIGINT[] cannot be binned), n (an "
        "identifier), note (an identifier or free text), ethnicity (named as protected), x4 (excluded)"
    ) in text(model)
    assert_selects_what_it_says(con, model, "u")
    named = ("n", "note", "ethnicity", "seven", "nothing")
    assert fairsql.fit(con, "u", features=named).features == named
    with refused("'list'.*BIGINT"):
        fairsql.fit(con, "u", features=["list"])


@pytest.mark.slow_except("z-rowid + 5000-False")
@pytest.mark.parametrize(
    ("name", "expression", "is_feature"),
    [
        ("z", "rowid + 5000", False),
        ("z", "rowid::DOUBLE", False),
        ("z", "rowid::DECIMAL(10, 0)", False),
        ("z", "rowid * 37", True),
        ("customer_id", "rowid * 37", False),
        ("customerId", f"rowid * 37 + {2**60}", False),
        ("branch_id", "rowid % 200", True),
        ("z", "CASE WHEN rowid % 20 = 0 THEN rowid END", True),
        ("z", "rowid + 0.5", True),
        ("z", "'k' || least(rowid, 950)", False),
        ("z", "'k' || least(rowid, 800)", True),
    ],
)
def test_identifiers_are_spotted_in_any_row_order(con, t, name, expression, is_feature):
    ids = set()
    for order in ("z", "z DESC", "hash(rowid)"):
        with_column(con, expression, order)
        con.execute(f"CREATE OR REPLACE VIEW v AS SELECT z AS {name}, * EXCLUDE z FROM u")
        model = fairsql.fit(con, "v")
        assert (name in model.features) == is_feature
        ids.add(model.id)
    assert len(ids) == 1


@may_warn("have no label")
def test_a_row_number_is_an_identifier_when_half_the_rows_have_no_label(con, t):
    con.execute("UPDATE t SET y = NULL WHERE rowid % 2 = 0")
    with_column(con, "rowid")
    assert "z" not in fairsql.fit(con, "u").features


def test_under_100_rows_nothing_is_an_identifier_or_a_leak_for_being_distinct(con):
    put(con, people(99))
    with_column(con, "'k' || rowid")
    with never_warns("leakage"):
        assert "z" in fairsql.fit(con, "u").features


@pytest.mark.slow_except("(y = 'good') <> (rowid % 50 = 0)")
@pytest.mark.parametrize(
    "leak",
    [
        "(y = 'good') <> (rowid % 50 = 0)",
        "CASE y WHEN 'good' THEN sin(rowid) END",
        "(y = 'good')::INT * 3 + sin(rowid)",
    ],
)
def test_leakage_draws_a_warning(con, t, leak):
    with_column(con, leak)
    with warns(r"'z' alone predicts.*exclude=\['z'\]"):
        fairsql.fit(con, "u")


def test_a_rare_label_is_no_leakage(con, t):
    put(con, t | {"y": np.where(np.arange(1000) % 40 == 0, "good", "bad")})
    with never_warns("leakage"):
        assert fairsql.fit(con, "t").favorable == "good"


@pytest.mark.slow_except("'c' || {}")
@pytest.mark.parametrize("value", ["'c' || {}", "{}"])
def test_past_256_categories_the_rarest_share_a_bin_whatever_the_order(con, value):
    put(con, people(3000))
    # 100 common values, then 300 that tie at five rows each.
    expression = value.format("CASE WHEN rowid < 1500 THEN rowid % 100 ELSE 100 + rowid % 300 END")
    models = []
    for order in ("z", "z DESC"):
        with_column(con, expression, order)
        models.append(fairsql.fit(con, "u", categorical="z"))
    assert models[0] == models[1]
    assert sorted(bins_of(models[0], "z").values()) == [5] * 156 + [15] * 100 + [5 * 144]
    assert_selects_what_it_says(con, models[0], "u")
    with_column(con, value.format(9999))
    assert set(scored(con, models[0], "u", "status")) == {"ok"}


def test_exactly_256_categories_have_no_other_bin(con, t):
    with_column(con, "'c' || rowid % 256")
    assert len(bins_of(fairsql.fit(con, "u"), "z")) == 256


@pytest.mark.slow
def test_first_rows_that_mislead_do_not_change_the_model(con):
    put(con, people(9000))
    con.execute("""CREATE VIEW v AS SELECT rowid AS n, greatest(rowid - 5000, 0) / 7 AS amount,
        'c' || greatest(rowid - 5000, 0) % 400 AS city, CASE WHEN rowid > 5000 THEN md5(rowid::TEXT) END AS note,
        * FROM t""")
    models = []
    for order in ("n", "n DESC", "hash(n)"):
        con.execute(f"CREATE OR REPLACE TABLE u AS SELECT * EXCLUDE n FROM v ORDER BY {order}")
        models.append(fairsql.fit(con, "u"))
    assert models[0] == models[1] == models[2]
    assert models[0].features[:3] == ("amount", "city", "x0")


@may_warn("as the favorable outcome", "suggests leakage")
def test_the_first_rows_do_not_decide_at_the_limit_of_values(con):
    con.execute("""CREATE VIEW v AS SELECT range AS n, 'FM'[n // 300 % 2 + 1] AS sex,
        CASE n % 257 WHEN 256 THEN 'nan'::DOUBLE ELSE 1e5 + n % 257 END AS z, n % 257 > 100 AS y FROM range(9000)""")
    models = []
    for order in ("z", "n"):
        con.execute(f"CREATE OR REPLACE TABLE u AS SELECT * EXCLUDE n FROM v ORDER BY {order}")
        models.append(fairsql.fit(con, "u"))
    assert models[0] == models[1]


def test_numbers_get_a_bin_each_up_to_32_values(con, t):
    with_column(con, "rowid % 32")
    assert list(bins_of(fairsql.fit(con, "u"), "z")) == [str(value) for value in range(32)]
    with_column(con, "rowid % 33")
    assert len(bins_of(fairsql.fit(con, "u"), "z")) < 8
    assert len(bins_of(fairsql.fit(con, "u", categorical="z"), "z")) == 33


@may_warn("suggests leakage")
@pytest.mark.slow_except("m")
@may_warn("holds dates", "often holds -999999")
@pytest.mark.parametrize(
    "expression",
    [
        "m",
        "DATE '1960-01-01' + (m * 3000)::INT",
        "TIMESTAMP '2024-03-01' + to_seconds(m * 1e4)",
        "TIMESTAMPTZ '2024-03-31 01:00:00+00' + to_seconds(m * 1e3)",
        "(1.7e12 + m * 1e4)::BIGINT",
        "52.37 + m / 1e6",
        "CASE WHEN n % 20 = 0 AND m < 0.8 THEN -999999 ELSE m END",
        "m * 1e307",
        "m * 1e-310",
        "exp(m * 100)",
        "CASE WHEN m > 2 THEN 'inf' WHEN m < -2 THEN '-inf' WHEN m < -1.5 THEN 'nan' ELSE m END",
        "(m * 1e30)::HUGEINT",
        "m::FLOAT",
    ],
)
def test_a_threshold_is_found_at_any_scale(con, expression):
    merit = np.random.default_rng(0).normal(size=3000)
    columns = put(con, {"sex": np.tile(["F", "M"], 1500), "m": merit, "y": np.where(merit > 0.8, "good", "bad")})
    con.execute(f"CREATE TABLE u AS SELECT sex, {expression} AS z, y FROM (SELECT rowid AS n, * FROM t)")
    model = fairsql.fit(con, "u", method="nbns")
    con.execute("SET TimeZone = 'Pacific/Auckland'")
    assert accuracy(scored(con, model, "u"), columns) > 0.985
    assert sum(bins_of(model, "z").values()) == 3000
    assert_selects_what_it_says(con, model, "u")
    assert fairsql.fit(con, "u", method="nbns").id == model.id


def test_a_column_of_mostly_zeros_keeps_its_signal(adult_model):
    points = [row["points"] for row in adult_model.scorecard.to_pylist() if row["feature"] == "capital_gain"]
    assert min(points) < -2000 and max(points) > 4000


def test_null_nan_and_the_empty_string_are_one_bin(con, t):
    with_column(con, "[NULL, '', '  ', 'a'][rowid % 4 + 1]")
    assert bins_of(fairsql.fit(con, "u"), "z") == {"missing": 750, "a": 250}
    with_column(con, "[NULL, 'nan'::DOUBLE, -0.0::DOUBLE, 0][rowid % 4 + 1]")
    for categorical in ((), "z"):
        assert bins_of(fairsql.fit(con, "u", categorical=categorical), "z") == {"missing": 500, "0": 500}


@may_warn("Ties in the score")
@pytest.mark.slow_except("FLOAT")
@pytest.mark.parametrize("trained", ["FLOAT", "DOUBLE", "DECIMAL(9, 1)"])
def test_a_tenth_falls_on_one_side_of_a_cut_in_every_type(con, t, trained):
    with_column(con, f"(x1 / 10)::{trained}")
    model = fairsql.fit(con, "u", features="z")
    expected = scored(con, model, "u", "margin")
    assert len(set(expected)) > 10
    for arriving in ("FLOAT", "DOUBLE", "DECIMAL(9, 1)"):
        with_column(con, f"(x1 / 10)::{arriving}")
        assert (scored(con, model, "u", "margin") == expected).all()


@may_warn("Ties in the score")
def test_nan_is_never_compared_with_a_cut(con, t):
    model = fairsql.fit(con, "t", features="x1")
    margins = {}
    for value in ("'nan'", "NULL", "'inf'", "3", "'-inf'", "-2"):
        con.execute(f"CREATE OR REPLACE VIEW u AS SELECT 'F' AS sex, {value}::DOUBLE AS x1")
        (margins[value],) = scored(con, model, "u", "margin")
    assert margins["'nan'"] == margins["NULL"] == -model.groups["cutoff"][0].as_py() / 1000
    assert margins["'inf'"] == margins["3"] != margins["NULL"]
    assert margins["'-inf'"] == margins["-2"]


def test_many_cuts_are_searched_to_the_same_bins_that_the_portable_query_finds(con, tmp_path):
    rng = np.random.default_rng(0)
    z = np.where(rng.random(20_000) < 0.05, np.nan, rng.uniform(0, 13, 20_000))
    label = np.where(rng.random(len(z)) < np.where(np.floor(z) % 2 == 1, 0.8, 0.2), "good", "bad")
    put(con, {"sex": rng.choice(["F", "M"], len(z)), "z": z, "y": label})
    con.table("t").write_parquet(file := str(tmp_path / "t.parquet"))
    model = fairsql.fit(con, file)
    assert len(bins_of(model, "z")) >= 14
    portable = [row[0] for row in con.sql(model.sql("t")).select("fair_margin").fetchall()]
    assert scored(con, model, file, "margin").tolist() == portable
    assert_selects_what_it_says(con, model)


def test_codes_too_large_for_a_double_are_refused(con, t):
    with_column(con, f"{2**60} + x1")
    with refused("'z' holds codes too large"):
        fairsql.fit(con, "u", categorical="z")


@may_warn("Ties in the score")
@pytest.mark.parametrize(("rows", "lower", "upper", "bins"), [(35, 17, 20, 2), (30, 15, 18, 3)])
def test_a_split_must_gain_the_nats_that_name_its_place_and_two_more(con, rows, lower, upper, bins):
    # A split at 60 is one of 39 places, so it must gain 5.66 nats. It gains 5.2 in one case and 6.1 in the other.
    x, place = np.divmod(np.arange(80 * rows), rows)
    good = place < np.select([x < 40, x < 60], [0, lower], upper)
    put(con, {"sex": np.where(place % 2, "F", "M"), "x": x, "y": np.where(good, "good", "bad")})
    assert len(bins_of(fairsql.fit(con, "t"), "x")) == bins
