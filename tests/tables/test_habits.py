"""A model reads a file as it read its own, and a doubtful column matters only where it is used."""

from datetime import date

import duckdb
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fairsql
from fairsql._front.cli.arguments import table_argument
from tests.support.expect import refused

pytestmark = pytest.mark.filterwarnings("ignore::fairsql.FairSQLWarning")

HEADER = "sex;job;pay;since;outcome"
ROWS = [
    f"{'FM'[i % 2]};{['night nurse', '?', 'clerk'][i % 3]};{i % 7},5;{1 + i % 4}/{20 + i % 5}/2024;"
    f"{'good' if i % 7 + 2 * (i % 3) > 4 else 'bad'}"
    for i in range(210)
]
TRAINING = "\n".join([HEADER, *ROWS])


def first(con, model, path):
    return model.predict(con, path).to_arrow_table().to_pylist()[0]


@pytest.mark.slow_except("False")
@pytest.mark.parametrize("imported", [False, True])
def test_the_decimal_mark_and_the_date_order_are_used_again(con, write, imported):
    fairsql.import_file(con, write(TRAINING), "people")
    fairsql.fit(con, "people" if imported else "people.csv").save("model.json")
    row = first(con, fairsql.Model.load("model.json"), write("sex;job;pay;since\nF;?;1,250;03/05/2025\n"))
    assert (row["job"], row["pay"], row["since"]) == (None, 1.25, date(2025, 3, 5))


@pytest.mark.slow
def test_the_options_of_an_import_are_used_again_unless_the_file_shows_otherwise(con, write):
    content = TRAINING.replace(";3,5;", ";Exempt;")
    fairsql.import_file(con, write(content), "people", missing=["Exempt", "clerk"], date_format="%m/%d/%Y")
    model = fairsql.fit(con, "people")
    row = first(con, model, write("sex;job;pay;since\nF;clerk;Exempt;03/05/2025\n"))
    assert (row["job"], row["pay"], row["since"]) == (None, None, date(2025, 3, 5))
    row = first(con, model, write("sex;job;pay;since\nF;?;1.250;03/05/2025\nF;?;0.5;25/05/2025\n"))
    assert (row["job"], row["pay"], row["since"]) == ("?", 1.25, date(2025, 5, 3))


def test_a_models_categories_survive_a_csv_file_and_carried_cells_keep_their_plus(con, write):
    fairsql.import_file(con, write(TRAINING), "people", missing=[])
    model = fairsql.fit(con, con.table("people"))
    batch = "sex;job;pay;since;phone;change\nF;?;1,5;;+49301;+1\nM;night\u00a0nurse;1,5;;+49302;-1\n"
    assert model.predict(con, write(batch)).select("job, phone, change").fetchall() == [
        ("?", "+49301", 1),
        ("night nurse", "+49302", -1),
    ]


@pytest.mark.slow
def test_a_doubtful_column_is_refused_only_where_it_is_used(con, write):
    clean = fairsql.fit(con, write(TRAINING))
    path = write("\n".join([f"income;{HEADER}", *(f"{'Exempt' if i == 9 else i};{row}" for i, row in enumerate(ROWS))]))
    assert fairsql.fit(con, path, exclude="income").id == clean.id
    assert fairsql.fit(con, path, features=clean.features).id == clean.id
    assert fairsql.audit(con, path, decision="outcome", selected="good", sensitive="sex").groups.num_rows == 2
    for call in (
        lambda: fairsql.fit(con, path),
        lambda: fairsql.fit(con, path, features=["income"]),
        lambda: fairsql.import_file(con, path, "people"),
        lambda: clean.predict(con, table_argument(path, None, {"where": "income > '5'"})),
    ):
        with refused(r"'income'.*also 'Exempt'.*missing=\['Exempt'\] to import_file"):
            call()


def test_total_may_be_an_ordinary_value(read):
    assert read("loss,sex,pay\npart,F,1\ntotal,M,7\nnone,F,2\n")["loss"] == ["part", "total", "none"]


def test_a_word_in_the_first_row_is_no_unit(read):
    assert read("pay,sex\nExempt,F\n1,M\n2,F\n", text="pay")["pay"] == ["Exempt", "1", "2"]


@pytest.mark.slow
def test_a_wide_file_is_read_once_and_still_guarded(con, write):
    con.sql(
        f"SELECT {', '.join(f'hash(i, {n}) % 3 AS c{n}' for n in range(101))}, ['F', 'M'][1 + i % 2] AS sex, "
        "if(i % 3 = 0, 'good', 'bad') AS outcome FROM range(120) t(i)"
    ).create("wide")
    con.table("wide").write_csv(write(""))
    model = fairsql.fit(con, "people.csv", features=["c0", "c100"])
    assert model.id == fairsql.fit(con, "wide", features=["c0", "c100"]).id
    model.create_view(con, table_argument("people.csv", None, {"where": "sex = 'F'"}), "decisions")
    assert con.sql("SELECT count(fair_decision) FROM decisions").fetchall() == [(60,)]


VALUES = {
    "sex": st.sampled_from(["F", "M", " m", "X", None]),
    "job": st.sampled_from(["?", "NA", "007", "a b", "A B", 'x,"y"', "1.10", "new", "", None]),
    "branch": st.sampled_from(["1", "01", "2.0", "true", None]),
    "pay": st.none() | st.sampled_from([1.234, 0.1, 2.5]) | st.floats(-1e20, 1e20),
    "years": st.none() | st.integers(-(10**9), 10**9),
    "since": st.none() | st.dates(date(2019, 12, 25), date(2020, 1, 10)),
    "member": st.none() | st.booleans(),
}


@pytest.fixture(scope="module")
def model():
    with duckdb.connect() as con:
        rows = """
            SELECT ['F', 'M'][1 + i % 2] AS sex, ['?', 'NA', '007', 'a b', 'x,"y"', '1.10', NULL][1 + i % 7] AS job,
                   ['1', '01', '2.0'][1 + i % 3] AS branch, [1.234, 0.1, 2.5, 7, NULL][1 + i % 5]::DOUBLE AS pay,
                   i % 11 AS years, DATE '2020-01-01' + (i % 4)::INT AS since, i % 13 < 5 AS member,
                   if(i % 7 + i % 3 + i % 5 + i % 11 + i % 4 + i % 13 / 3 > 14, 'good', 'bad') AS outcome
            FROM range(900) t(i)"""
        return fairsql.fit(con, fairsql.Query(rows))


@pytest.mark.slow
@settings(max_examples=15)
@given(st.lists(st.fixed_dictionaries(VALUES), min_size=1, max_size=12))
def test_a_table_a_parquet_file_and_a_csv_file_get_the_same_decisions(con, write, model, rows):
    batch = pa.Table.from_pylist([{"id": i, **row} for i, row in enumerate(rows)])
    con.execute("DROP TABLE IF EXISTS batch").from_arrow(batch).create("batch")
    con.execute("COPY batch TO 'batch.csv'; COPY batch TO 'batch.parquet'")
    table, *others = (
        model.predict(con, form, keep="id").order("id").fetchall()
        for form in ("batch", "batch.parquet", "batch.csv", batch)
    )
    assert others == [table] * 3


@pytest.mark.slow_except("20")
@pytest.mark.parametrize("rows", [20, 1200])
def test_a_wide_table_without_a_target_is_refused_after_few_queries(con, caplog, rows):
    numbers = ", ".join(f"(i + {n}) % 3 AS c{n}" for n in range(150))
    con.sql(
        f"SELECT ['F', 'M'][1 + i % 2] AS sex, ['yes', ' YES', 'no', '', NULL][1 + i % 5] AS spelled, "
        f"[0, 1, 'nan'::DOUBLE][1 + i % 3] AS flag, i = {rows - 1} AS late, if(i < {rows - 1}, i % 2, 2) AS third, "
        f"{numbers} FROM range({rows}) t(i)"
    ).create("wide")
    with caplog.at_level("DEBUG", "fairsql"), refused(r"two values: 'spelled', 'flag', 'late'\."):
        fairsql.fit(con, "wide")
    assert len(caplog.records) < 20


@pytest.mark.slow_except("{:06d}")
@pytest.mark.parametrize("spelling", ["{:06d}", "{:+d}", "{:d}.0", "{:025d}", "{:,d}"])
def test_an_integer_key_splits_ties_alike_however_it_is_spelled(con, write, spelling):
    rows = [
        {
            "id": (i - 20) * 101,
            "sex": "FM"[i % 2],
            "job": "abc"[i % 3],
            "outcome": "good" if i % 3 + i % 5 > 3 else "bad",
        }
        for i in range(240)
    ]
    fairsql.fit(con, pa.Table.from_pylist(rows), tie_break="id", rate=0.5).save("model.json")
    model = fairsql.Model.load("model.json")
    wanted = model.predict(con, pa.Table.from_pylist(rows)).select("job, fair_decision").fetchall()
    assert len(set(wanted)) > 3  # so the key decides among the rows of some job

    respelled = [row | {"id": spelling.format(row["id"])} for row in rows]
    lines = [",".join(f'"{cell}"' for cell in row.values()) for row in respelled]
    tables = [write("\n".join(["id,sex,job,outcome", *lines]))]
    if "," not in spelling:
        tables.append(pa.Table.from_pylist(respelled))
        assert [(row["job"], model.decide(row)["fair_decision"]) for row in respelled] == wanted
    for table in tables:
        assert model.predict(con, table).select("job, fair_decision").fetchall() == wanted


def test_a_text_key_keeps_its_leading_zeros(con, write):
    path = write("\n".join([f"id;{HEADER}", *(f"{i:06d};{row}" for i, row in enumerate(ROWS))]))
    model = fairsql.fit(con, path, tie_break="id", features="job", rate=0.5)
    scored = model.predict(con, path).to_arrow_table().to_pylist()
    assert scored[0]["id"] == "000000"
    assert sum(row["fair_decision"] for row in scored) == pytest.approx(105, abs=1)
    assert any(model.decide(row | {"id": int(row["id"])})["fair_decision"] != row["fair_decision"] for row in scored)
