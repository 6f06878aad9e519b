"""What a `table` argument finds: tables, Parquet and CSV files, globs and folders."""

import duckdb
import pyarrow as pa
import pytest

import fairsql
from fairsql import FairSQLError
from fairsql._tables.source import open_source
from tests.support.expect import may_warn, warns

TRAINING = "sex,branch,years,since,member,hired\n" + "".join(
    f"{'FM'[i % 2]},{['01', '2', '30'][i % 3]},{i % 7},2020-01-0{1 + i % 5},{i % 4 == 0},"
    f"{'yes' if i % 7 + i % 3 > 4 else 'no'}\n"
    for i in range(210)
)


@pytest.fixture
def model(con, write):
    with warns("holds dates"):
        return fairsql.fit(con, write(TRAINING, "training.csv"))


def opened(con, table):
    with open_source(con, table) as source:
        return source


def scored(con, model, table):
    return model.predict(con, table).to_arrow_table().to_pylist()


def test_load_example(con):
    fairsql.load_example(con, "adult")
    assert con.sql("SELECT count(*), count(workclass) FROM adult").fetchall() == [(48_842, 46_043)]
    con.execute("BEGIN; DELETE FROM adult")
    with pytest.raises(FairSQLError, match=r"already exists.*replace=True"):
        fairsql.load_example(con, "adult")
    fairsql.load_example(con, "adult", replace=True)
    assert con.sql("SELECT count(*) FROM adult").fetchall() == [(48_842,)]
    with pytest.raises(FairSQLError, match="Did you mean 'adult'"):
        fairsql.load_example(con, "adults")
    with pytest.raises(FairSQLError, match="DuckDB connection"):
        fairsql.load_example("example.duckdb", "adult")


@pytest.mark.parametrize(("name", "message"), [("v", "view"), ("hr.t", "no schema"), ("t.csv", "plain name")])
def test_a_bad_name_for_an_import_leaves_the_transaction_usable(con, write, name, message):
    con.execute("BEGIN; CREATE VIEW v AS SELECT 1")
    with pytest.raises(FairSQLError, match=message):
        fairsql.import_file(con, write(TRAINING), name, replace=True)
    assert con.table("v").fetchall() == [(1,)]


@pytest.mark.slow
def test_adult_as_distributed(adult, data):
    adult.execute("CREATE TABLE clean AS FROM adult WHERE rowid < 32561")
    names = adult.table("adult").columns
    names.insert(2, "fnlwgt")
    fairsql.import_file(adult, data / "adult" / "adult.data", "train", columns=names)
    model = fairsql.fit(adult, "train", exclude="fnlwgt")
    assert model.id == fairsql.fit(adult, "clean").id
    assert adult.sql("SELECT count(*) FROM train WHERE workclass IS NULL").fetchall() == [(1836,)]

    fairsql.import_file(adult, data / "adult" / "adult.test", "test", columns=names)
    assert adult.sql("SELECT count(*) FROM test").fetchall() == [(16_281,)]
    with pytest.raises(FairSQLError, match=r">50K\..*>50K"):
        model.audit(adult, "test")


def test_german_credit(con, data):
    with pytest.raises(FairSQLError, match="21 names as columns="):
        fairsql.fit(con, data / "german.data")
    fairsql.import_file(con, data / "german.data", "german", columns=[f"a{i}" for i in range(21)])
    assert con.sql("SELECT count(*), sum(a20), min(a8) FROM german").fetchall() == [(1000, 1300, "A91")]


@pytest.mark.slow
def test_a_csv_file_gives_its_tables_model_and_creates_nothing(adult, write):
    adult.execute("CREATE TABLE few AS FROM adult LIMIT 2000").table("few").write_csv(write(""))
    duckdb.connect("empty.duckdb").close()
    with duckdb.connect("empty.duckdb", read_only=True) as reader:
        assert fairsql.fit(reader, "people.csv").id == fairsql.fit(adult, "few").id
        assert reader.sql("SHOW ALL TABLES").fetchall() == []


@may_warn("as the favorable outcome")
def test_a_scoring_file_is_typed_as_in_training(con, model, write):
    everyone = scored(con, model, "training.csv")
    (alone,) = scored(con, model, write("sex,branch,years,since,member,hired\nF,30,2,2020-01-03,no,no\n"))
    assert alone == everyone[2]
    assert (alone["sex"], alone["branch"], alone["member"], alone["fair_status"]) == ("F", "30", False, "ok")


@may_warn("as the favorable outcome")
def test_empty_and_doubtful_columns_in_a_scoring_file(con, model, write):
    (row,) = scored(con, model, write("sex,branch,years,since,member,fee,seen\nF,,NA,,,$5,01/02/2024\n"))
    assert [row[name] for name in ("branch", "years", "since", "member")] == [None] * 4
    assert (row["fee"], row["seen"]) == ("$5", "01/02/2024")
    assert row["fair_decision"] is not None


@may_warn("as the favorable outcome")
@pytest.mark.slow_except("F,2,two,,-'years'.*'two'")
@pytest.mark.parametrize(
    ("row", "message"),
    [("F,2,two,,", "'years'.*'two'"), ("F,2,2,44000,", "'since'.*'44000'"), ("F,2,2,,maybe", "'member'.*'maybe'")],
)
def test_a_scoring_cell_of_another_type_is_refused(con, model, write, row, message):
    with pytest.raises(FairSQLError, match=message):
        model.predict(con, write(f"sex,branch,years,since,member\n{row}\n"))


@may_warn("as the favorable outcome")
def test_a_file_that_changes_under_a_lazy_result_fails(con, model, write):
    lazy = model.predict(con, write("sex,branch,years,since,member\nF,2,2,,\n"))
    write("sex,branch,years,since,member\nF,2,two,,\n")
    with pytest.raises(duckdb.ConversionException):
        lazy.fetchall()


def test_csv_files_of_a_glob_are_matched_by_name(con, write):
    write("a,b\n1,x\n", "in/1.csv")
    write("Title\nB;A\ny;2,5\n", "in/2.csv")
    fairsql.import_file(con, "in/*.csv", "t")
    assert con.table("t").fetchall() == [(1, "x"), (2.5, "y")]
    write("a,c\n1,x\n", "in/3.csv")
    with pytest.raises(FairSQLError, match=r"3\.csv.* has 'b', 'c'"):
        fairsql.import_file(con, "in", "u")


@may_warn("as the favorable outcome")
@pytest.mark.slow_except("parquet")
@pytest.mark.parametrize("form", ["parquet", "csv"])
def test_a_folder_with_partitions(con, model, form):
    fairsql.import_file(con, "training.csv", "t")
    con.execute(f"COPY t TO 'parts' (FORMAT {form}, PARTITION_BY sex)")
    assert fairsql.fit(con, "./parts", target="hired", features=model.features).id == model.id


@pytest.mark.parametrize(
    ("second", "message"),
    [("SELECT 2 AS a", "has the column 'b' and '.*2.parquet' does not"), ("SELECT 'x' AS a, 'y' AS b", "'a' is text")],
)
def test_parquet_files_that_differ_are_refused(con, write, second, message):
    con.execute(f"COPY (SELECT 1 AS a, 'x' AS b) TO '1.parquet'; COPY ({second}) TO '2.parquet'")
    with pytest.raises(FairSQLError, match=message):
        fairsql.fit(con, "*.parquet")


def test_parquet_files_may_differ_in_order_and_precision(con, write):
    con.execute("COPY (SELECT 1 AS a, 'x' AS b) TO '1.parquet'; COPY (SELECT 'y' AS b, 2.5 AS a) TO '2.parquet'")
    fairsql.import_file(con, "*.parquet", "t")
    assert con.table("t").fetchall() == [(1, "x"), (2.5, "y")]


@may_warn("as the favorable outcome")
@may_warn("holds dates")
def test_the_home_folder(con, model, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    assert fairsql.fit(con, "~/training.csv").id == model.id


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("aplicants", "no table or view 'aplicants'. Did you mean 'applicants'"),
        ("staff", r"Did you mean 'memory\.hr\.staff'"),
        ("nowhere.applicants", r"Did you mean 'memory\.main\.applicants'"),
        ("zzz", "There are 'applicants', 'hr.staff'"),
        ("census.data", r"write '\./census\.data'"),
        ("peple.csv", "no file 'peple.csv'. Did you mean 'people.csv'"),
        ("missing/people.parquet", "no file"),
        ("*.pq", "No file matches"),
        ("./empty", "no Parquet or CSV files"),
        ("book.xlsx", r"as a workbook.*end in \.csv"),
        ("fake.parquet", "fake.parquet"),
        *[(variable, "no table or view") for variable in ("sql", "self", "table", "query", "engine")],
    ],
)
def test_what_is_not_there_is_explained_and_the_transaction_survives(con, write, table, message):
    for name in ("people.csv", "census.data", "empty/notes.md", "book.xlsx", "fake.parquet"):
        write(TRAINING, name)
    con.execute("BEGIN; CREATE TABLE applicants (a INT); CREATE SCHEMA hr; CREATE TABLE hr.staff (a INT)")
    with pytest.raises(FairSQLError, match=message):
        fairsql.fit(con, table)
    assert con.table("applicants").fetchall() == []


def test_a_frame_is_found_only_once_registered(con):
    con.execute("SET python_scan_all_frames = true")
    frame = pa.table({"a": [1]})
    with pytest.raises(FairSQLError, match=r"con\.register"):
        opened(con, "frame")
    con.register("frame", frame)
    assert [column.name for column in opened(con, "frame").columns] == ["a"]


def test_parquet_is_recognised_by_the_plan_and_not_by_a_name(con, write):
    con.execute("CREATE TABLE read_parquet AS SELECT 1 AS parquet_scan; COPY read_parquet TO 'part-0' (FORMAT parquet)")
    con.execute("CREATE VIEW v AS FROM read_parquet('part-0') WHERE parquet_scan + random() > 0")
    coded = [opened(con, table).dictionary_coded for table in ("read_parquet", "v", "./part-0")]
    assert coded == [False, True, True]
