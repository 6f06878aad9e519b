"""A column that is carried into any output reads back equal, and an output can be scored again."""

import csv
import gc
import resource
from datetime import UTC, date, datetime
from decimal import Decimal

import duckdb
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

import fairsql
from tests.support.expect import refused

pytestmark = pytest.mark.filterwarnings("ignore::fairsql.FairSQLWarning")

OUTPUTS = ["scores", "scores.parquet", "scores.csv", "scores.xlsx"]
PEOPLE = """
SELECT i AS id, ['F', 'M'][1 + i % 2] AS sex, ['-', '+2 years', '=', '''-1', 'none'][1 + i % 5] AS "+tenure",
       if(i % 5 + i % 3 > 2, 'good', 'bad') AS outcome
FROM range(300) t(i)"""


@pytest.fixture(scope="module")
def model():
    with duckdb.connect() as con:
        return fairsql.fit(con, fairsql.Query(PEOPLE), features="+tenure")


def spelled(values, spelling=str):
    """The values as text that DuckDB casts to them, or NULL."""
    return st.none() | values.map(spelling)


def exact(digits, places):
    return spelled(st.integers(1 - 10**digits, 10**digits - 1), lambda n: f"{Decimal(f'{n}e-{places}'):f}")


TEXT = st.lists(st.sampled_from([*"'=+-@ \t\n,\"07é<&", "<r>", "</r>", "NA"]), min_size=1, max_size=4).map("".join)
FAR_DATES = st.sampled_from(["infinity", "-infinity", "12345-01-01", "0044-03-15 (BC)", "1900-02-28"])
COLUMNS = {
    "BOOLEAN": spelled(st.booleans()),
    "BIGINT": spelled(st.integers(-(2**63), 2**63 - 1)),
    "UBIGINT": spelled(st.integers(0, 2**64 - 1)),
    "HUGEINT": exact(19, 0) | exact(38, 0),
    "UHUGEINT": spelled(st.integers(0, 10**19) | st.integers(10**38, 2**128 - 1)),
    "DECIMAL(19, 0)": exact(19, 0),
    "DECIMAL(38, 10)": exact(12, 10) | exact(38, 10),
    "FLOAT": spelled(st.floats(width=32)),
    "DOUBLE": spelled(st.floats() | st.just(0.1 + 0.2)),
    "VARCHAR": spelled(TEXT),
    "UUID": spelled(st.uuids()),
    "BLOB": spelled(st.sampled_from(["=A1", "\\x00\\xFF"])),
    "DATE": spelled(st.dates() | FAR_DATES),
    "TIMESTAMP": spelled(st.datetimes() | st.dates() | FAR_DATES),
    "TIMESTAMP_NS": spelled(st.integers(0, 10**9 - 1), lambda n: f"2024-05-25 10:30:00.{n:09}"),
    "TIMESTAMPTZ": spelled(st.datetimes(datetime(1990, 1, 1), datetime(2090, 1, 1), timezones=st.just(UTC))),
    "TIME": spelled(st.times()),
    "TIMETZ": spelled(st.sampled_from(["10:30:00+00", "10:30:00+02"])),
    "INTERVAL": spelled(st.sampled_from(["1 month 2 days", "-3 days", "7 microseconds", "2000 hours"])),
    "HUGEINT[]": spelled(st.lists(st.integers(0, 10**30), max_size=2)),
}


def cells_of(con, output):
    """Each column of an output as text, read without fairsql."""
    if output.endswith(".xlsx"):
        header, *rows = CalamineWorkbook.from_path(output).get_sheet_by_index(0, load_merged_cells=False).to_python()
        rows = [[text_of(cell) for cell in row] for row in rows]
    elif output.endswith(".csv"):
        with open(output, newline="", encoding="utf-8") as file:  # noqa: PTH123
            header, *rows = csv.reader(file)
        rows = [[without_guard(cell) or None for cell in row] for row in rows]
    else:
        source = con.read_parquet(output) if "." in output else con.table(output)
        return source.select("COLUMNS(*)::TEXT").to_arrow_table()
    return pa.table([pa.array(column, pa.string()) for column in zip(*rows, strict=True)], names=header)


def text_of(cell):
    if isinstance(cell, float):
        return f"{Decimal(repr(cell)):f}".removesuffix(".0")
    return cell.isoformat() if isinstance(cell, date) else str(cell) or None


def without_guard(cell):
    rest = cell.lstrip("'")
    is_guarded = cell.startswith("'") and (rest.startswith("\t") or rest.lstrip().startswith(tuple("=+-@")))
    return cell[1:] if is_guarded else cell


def assert_reads_back(con, model, rows):
    texts = {type_: pa.array([row.get(type_) for row in rows], pa.string()) for type_ in COLUMNS}
    con.register("texts", pa.table({"id": range(len(rows)), **texts}))
    typed = ", ".join(f'"{type_}"::{type_} AS "{type_}"' for type_ in COLUMNS)
    con.execute(f"""CREATE OR REPLACE TABLE batch AS SELECT id, 'F' AS sex, '-' AS "+tenure", {typed} FROM texts""")
    compared = f"SELECT COLUMNS(*)::TEXT FROM (SELECT id::INT AS id, {typed} FROM {{}}) ORDER BY id"
    for output in OUTPUTS:
        # A workbook has its times in UTC, whatever the connection's zone.
        con.execute("SET TimeZone = 'Asia/Kolkata'")
        model.write_scores(con, "batch", output, if_exists="replace")
        con.execute("SET TimeZone = 'UTC'")
        con.register("cells", cells_of(con, output))
        actual = con.sql(compared.format("cells")).to_arrow_table().to_pylist()
        assert actual == con.sql(compared.format("batch")).to_arrow_table().to_pylist(), output


@pytest.mark.slow
@settings(max_examples=10)
@given(st.lists(st.fixed_dictionaries(COLUMNS), min_size=1, max_size=8))
def test_every_carried_column_reads_back_equal(con, write, model, rows):
    assert_reads_back(con, model, rows)


@pytest.mark.slow
def test_long_keys_and_far_dates_read_back_equal(con, write, model):
    keys = dict.fromkeys(["HUGEINT", "DECIMAL(19, 0)", "BIGINT"], "1234567890123456789")
    others = {"UHUGEINT": str(2**128 - 1), "DATE": "infinity", "DOUBLE": "0.30000000000000004", "VARCHAR": "'=1"}
    times = {"TIMESTAMP": "2024-05-25 10:30:00.000001", "TIMESTAMPTZ": "2024-05-25 10:30:00Z", "INTERVAL": "-3 days"}
    assert_reads_back(con, model, [keys | others | times, {"DATE": "2024-05-25", "HUGEINT": "7"}])
    key, day = con.sql("""SELECT "HUGEINT", "DATE" FROM 'scores.parquet' WHERE id = 1""").fetchall()[0]
    assert (key, day) == (Decimal(7), date(2024, 5, 25))
    header, _, second = (
        CalamineWorkbook.from_path("scores.xlsx").get_sheet_by_index(0, load_merged_cells=False).to_python()
    )
    assert (second[header.index("HUGEINT")], second[header.index("DATE")]) == (7, date(2024, 5, 25))


@pytest.mark.slow_except("scores.csv")
@pytest.mark.parametrize("output", OUTPUTS[1:])
def test_an_output_gets_the_same_decisions_and_gives_the_same_model(con, write, model, output):
    model.write_scores(con, fairsql.Query(PEOPLE), output)
    fairsql.import_file(con, output, "imported")
    for table in (output, "imported"):
        again = model.predict(con, table, prefix="again_")
        assert again.filter("again_margin = fair_margin AND again_status = 'ok'").count("*").fetchall() == [(300,)]
    assert fairsql.fit(con, output, target="outcome", features="+tenure").id == model.id


def test_a_model_that_knows_a_category_with_its_apostrophe_still_finds_it(con, write, model):
    batch = write("sex,+tenure\nF,'-1\nF,''-1\nF,'-\nF,'tis\n")
    assert model.predict(con, batch).select('"+tenure"').fetchall() == [("'-1",), ("'-1",), ("-",), ("'tis",)]


@pytest.mark.parametrize("most_bytes", [2_000, 20_000])
@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")  # XlsxWriter leaves its files open
def test_a_workbook_that_does_not_fit_on_the_disk_is_an_error(con, write, model, tmp_path, most_bytes):
    rows = 1 if most_bytes == 2_000 else 300  # which fail as the workbook is closed, and while rows are written
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, limits[1]))
    try:
        with refused(r"Cannot write 'scores\.xlsx': File too large"):
            model.write_scores(con, fairsql.Query(f"{PEOPLE} LIMIT {rows}"), "scores.xlsx", keep=())
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    gc.collect()
    assert list(tmp_path.iterdir()) == []
