"""Columns that fit without an error, and not as their owner meant."""

import re

import numpy as np
import pytest

import fairsql
from tests.support.expect import may_warn, never_warns, refused, text, warns
from tests.support.fitting import after_each_statement, applicants, put, scored

pytestmark = may_warn("Ties in the score")


@pytest.fixture
def fit_with(con):
    put(con, applicants(2000))

    def fit(expression, name="z", **options):
        con.execute(f"CREATE OR REPLACE TABLE u AS SELECT {expression} AS {name}, * FROM t")
        return fairsql.fit(con, "u", **options)

    return fit


@pytest.mark.slow
def test_numbers_in_a_text_column(fit_with):
    written = "if(id % 30 = 0, 'Exempt', round(income, 1)::TEXT)"
    with warns("'z' is text that holds numbers, beside 'Exempt'.*TRY_CAST"):
        fit_with(written)
    assert "z" in fit_with(written, categorical="z").features
    assert "z" in fit_with("lpad((id % 60)::TEXT, 5, '0')").features


def test_a_date(fit_with):
    with warns(r"every later date gets the points of its last bin.*exclude=\['z'\]"):
        fit_with("DATE '2024-01-01' + (id % 300)::INT")
    assert "z" in fit_with("DATE '2024-01-01' + (id % 300)::INT", features=["z", "income", "age"]).features


@pytest.mark.slow_except("if(id % 6 = 0, 365243, -id * 7 % 9000)-codes1")
@pytest.mark.parametrize(
    ("expression", "codes"),
    [("if(id % 10 < 2, -8 - id % 2, id % 50)", [-9, -8]), ("if(id % 6 = 0, 365243, -id * 7 % 9000)", [365243])],
)
def test_codes_among_numbers(fit_with, expression, codes):
    with warns(rf"special=\{{'z': \[{', '.join(map(str, codes))}\]\}}"):
        fit_with(expression)
    assert "z" in fit_with(expression, special={"z": codes}).features


@pytest.mark.slow_except("id % 40 - 3")
@pytest.mark.parametrize("expression", ["id % 40 - 3", "round(exp(sin(id) * 6))", "if(id % 3 = 0, 0, income)"])
def test_ordinary_numbers_draw_no_warning(fit_with, expression):
    assert "z" in fit_with(expression).features


@pytest.mark.slow_except("'S' || (id // 2)")
@pytest.mark.parametrize("expression", ["(id // 2) * 977 + 6516", "'S' || (id // 2)"])
def test_an_identifier_that_repeats(fit_with, expression):
    assert "id_student (an identifier" in text(fit_with(expression, "id_student"))
    assert "branch_id" in fit_with("id % 60", "branch_id").features


def test_weights_that_rounding_would_erase(con):
    columns = applicants(500)
    put(con, columns | {"w": np.where(columns["sex"] == "B", 4e-7, 1)})
    for job in (fairsql.fit, lambda *a, **k: fairsql.audit(*a, decision="y", sensitive="sex", **k)):
        with refused("too small to count where sex is 'B'.*Rescale"):
            job(con, "t", weight="w")
    put(con, columns | {"w": np.where(columns["id"] == 3, 4e-7, 1)})
    assert sum(fairsql.fit(con, "t", weight="w").groups["rows"].to_pylist()) == 499


@pytest.mark.slow
def test_one_feature_too_many_is_refused_before_any_is_counted(con):
    rng = np.random.default_rng(0)
    numbers = {f"x{i}": rng.random(300) if i % 2 else rng.integers(9, size=300) for i in range(501)}
    put(con, numbers | {"sex": rng.choice(["F", "M"], 300), "y": rng.choice(["good", "bad"], 300)})
    statements = []
    with after_each_statement(statements.append), refused("501 features, and the limit is 500"):
        fairsql.fit(con, "t")
    assert not any("GROUPING SETS" in statement for statement in statements)


@pytest.mark.slow_except("if(id < 15, 99999999, income)-{'bins': {'z': [30]}}-[99999999]")
@pytest.mark.parametrize(
    ("expression", "options", "codes"),
    [
        ("if(id < 15, 99999999, income)", {}, [99999999]),
        ("if(id = 0, 99999999, income)", {}, [99999999]),
        ("if(id < 6, 99999998 + id % 2, income)", {}, [99999998, 99999999]),
        ("if(id < 3, -9, id % 50)", {}, [-9]),
        ("if(id < 15, 99999999, income)", {"bins": {"z": [30]}}, [99999999]),
        ("if(id < 15, 99999999, if(id < 99, -9, income))", {"special": {"z": [-9]}}, [-9, 99999999]),
    ],
    ids=str,
)
def test_codes_however_rare(fit_with, expression, options, codes):
    with warns(re.escape(f"special={ {'z': codes} }")):
        fit_with(expression, **options)


def test_a_code_too_large_for_special_gets_other_advice(fit_with):
    with warns(r"holds 1e\+300, far from .* NULL in a view"):
        fit_with("if(id < 5, 1e300, income)")


@pytest.mark.slow
def test_a_lone_outlier_is_no_code_and_neither_is_one_with_a_bin_of_its_own(fit_with):
    assert "z" in fit_with("if(id = 0, 1234567, income)").features
    assert "z" in fit_with("if(id < 15, 99999999, income)", bins={"z": [30, 1e6]}).features


@pytest.mark.slow
def test_the_bare_fits_of_public_data_draw_no_warning(adult, dutch, data):
    adult.execute(
        "CREATE TABLE german AS SELECT *, if(column08 = 'A92', 'F', 'M') AS sex FROM read_csv(?, delim = ' ')",
        [str(data / "german.data")],
    )
    roles = {
        "adult": {},
        "dutch": {"target": "occupation", "favorable": 1},
        "german": {"target": "column20", "favorable": 1},
    }
    with never_warns():
        for table, options in roles.items():
            assert "out_of_range" not in scored(adult, fairsql.fit(adult, table, **options), table, "status")
