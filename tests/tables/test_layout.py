"""Separators, titles, headers and line ends."""

import csv
import gzip
import io
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

import fairsql
from fairsql import FairSQLError

BODY = "39,F,1.5,yes\n50,M,2.25,no\n28,F,0.5,no\n41,M,3.5,yes\n"
CLEAN = "age,sex,pay,hired\n" + BODY
COLUMNS = {
    "age": [39, 50, 28, 41],
    "sex": ["F", "M", "F", "M"],
    "pay": [1.5, 2.25, 0.5, 3.5],
    "hired": ["yes", "no", "no", "yes"],
}
SAME = {
    "clean": CLEAN,
    **{f"separator {mark!r}": CLEAN.replace(",", mark) for mark in ";\t| "},
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "blank after the separator": CLEAN.replace(",", ", "),
    "quoted": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
    "title": "Applicants, spring\n\n" + CLEAN,
    "padded title": "Applicants,,,\nYear,2024,,\n,,,\n" + CLEAN,
    "title on two lines": '"Applicants\nin spring"\n' + CLEAN,
    "comment": "# age, sex and pay\n" + CLEAN,
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "empty rows": "\n" + CLEAN.replace("no\n", "no\n\n,,,\n") + "\n\n",
    "blank lines": CLEAN.replace("no\n", "no\n  \n"),
    "byte order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "CRLF and then LF": CLEAN.replace("\n", "\r\n", 2),
    "LF and then CRLF": CLEAN.replace("no\n", "no\r\n").replace("F", '"F"'),
    "no last line end": CLEAN.rstrip(),
    "header twice": "age,sex,pay,hired\n" + CLEAN,
    "header again further down": CLEAN.replace("28,", "age,sex,pay,hired\n28,"),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "trailing separator below the header": "age,sex,pay,hired\n" + BODY.replace("\n", ",\n"),
    "trailing separator in the header": "age,sex,pay,hired,\n" + BODY,
}


@pytest.mark.slow_except("CR")
@pytest.mark.parametrize("content", SAME.values(), ids=SAME)
def test_another_layout_gives_the_clean_table(read, content):
    assert read(content) == COLUMNS


REFUSED = {
    "empty": ("", "is empty"),
    "no header": (BODY, "no header.*4 names as columns="),
    "repeated name": (CLEAN.replace("pay", "Age"), "'age', 'Age' more than once"),
    "short row": (CLEAN + "33,F,2.5\n", "Line 6 .* fewer than the 4 fields"),
    "long row": (CLEAN + "33,F,2,5,no\n", "Line 6 .* more than the 4 fields"),
    "a note below": (CLEAN + "Source: HR\n", "starts with 'Source: HR' has fewer"),
    "short row after a blank line": (CLEAN + " \n33,F\n", "starts with '33' has fewer"),
    "unnamed column": (CLEAN.replace("pay", ""), "does not name"),
    "open quote": (CLEAN + '33,"F,2.5,no\n34,M,1.5,no\n', "never closed"),
    "mixed line ends and a long row": (CLEAN.replace("\n", "\r\n", 2) + "33,F,2,5,no\n", "more than the 4 fields"),
    "mixed line ends and a short row": (CLEAN.replace("\n", "\r\n", 2) + "33,F,2\n", "fewer than the 4 fields"),
    "mixed line ends and a quote": (CLEAN.replace("\n", "\r\n", 2) + '33,"F,2,no\n34,M",1,no\n', "line ends"),
    "three line ends": (CLEAN.replace("\n", "\r\n", 2) + "33,F,2,no\r34,M,1,no\n", "line ends"),
    "a huge cell": (CLEAN + f"33,F,2,{'n' * 3_000_000}\n", "Line 6 .* limit of 2 MB"),
    "totals that add up": ("job,sex,pay\nnurse,F,1\nclerk,M,2.5\nTotal,F,3.5\n", "row of totals"),
    "averages": ("job,sex,pay\nnurse,F,1\nclerk,M,2\nTotal,All,1.5\n", "row of totals"),
    "ARFF": ("% people\n@RELATION people\n@ATTRIBUTE age NUMERIC\n@DATA\n" + BODY, "an ARFF file"),
    "JSON": ('{"age": 39, "sex": "F"}\n{"age": 50, "sex": "M"}\n', "a JSON file"),
    "HTML": ("<!DOCTYPE html>\n<p>Please log in, then retry</p>", "an HTML or XML file"),
    "gzip": (gzip.compress(CLEAN.encode(), mtime=0), r"gzip archive.*Add \.gz"),
    "totals": (CLEAN + "Total,,7.75,\n", "row of totals"),
    "units": (CLEAN.replace("\n", "\nyears,,dollars,\n", 1), "Line 2 .* row of units.*skip=2"),
    "dashes for units": (CLEAN.replace("\n", "\n,,-,\n", 1), "row of units"),
    "unknown separator": (CLEAN.replace(",", "~"), "no separator"),
    "latin-1": (CLEAN.replace("yes", "sí").encode("latin-1"), "not utf-8 text.*encoding="),
    "utf-16": (CLEAN.encode("utf-16"), "not utf-8 text.*encoding="),
}


@pytest.mark.slow_except("empty", "a note below", "totals")
@pytest.mark.parametrize(("content", "message"), REFUSED.values(), ids=REFUSED)
def test_a_doubtful_file_is_refused_and_the_transaction_survives(con, read, content, message):
    con.execute("BEGIN; CREATE TABLE mine AS SELECT 1")
    with pytest.raises(FairSQLError, match=message):
        read(content)
    con.commit()
    assert con.sql("SHOW TABLES").fetchall() == [("mine",)]


@pytest.mark.slow_except("content6-options6")
@pytest.mark.parametrize(
    ("content", "options"),
    [
        (BODY, {"columns": list(COLUMNS)}),
        ("A title\n" + BODY, {"columns": list(COLUMNS)}),
        (CLEAN, {"columns": list(COLUMNS)}),
        ("a,a,b,c\n" + BODY, {"columns": list(COLUMNS), "skip": 1}),
        (CLEAN.replace(",", "~"), {"separator": "~"}),
        ("one,two,three,four\n" + CLEAN, {"skip": 1}),
        (CLEAN.encode("utf-16"), {"encoding": "utf-16"}),
    ],
)
def test_options_settle_the_layout(read, content, options):
    assert read(content, **options) == COLUMNS


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (BODY, {"columns": ["a", "b"]}, "2 names, but .* 4 fields"),
        (BODY, {"columns": ["a", "a", "b", "c"]}, "more than once"),
        (CLEAN, {"columns": ["a", "b", "c", "d"]}, "looks like a header.*skip=1"),
        ("39,F\n" + BODY, {"columns": list(COLUMNS)}, "fewer than the 4 fields"),
        (CLEAN, {"separator": ";;"}, "one character"),
        (CLEAN, {"skip": 9}, "nothing after skip=9"),
        (CLEAN, {"decimal": ";"}, "decimal="),
        (CLEAN, {"text": ["agee"]}, "Did you mean 'age'"),
    ],
)
def test_wrong_options_are_refused(read, content, options, message):
    with pytest.raises(FairSQLError, match=message):
        read(content, **options)


def test_latin_1(read):
    assert read("größe,n\né,1\n".encode("latin-1"), encoding="latin-1") == {"größe": ["é"], "n": [1]}


def test_a_first_row_with_gaps_is_not_a_title(read):
    assert read("7,,,\n" + BODY, columns=list(COLUMNS))["age"] == [7, *COLUMNS["age"]]


def test_a_header_may_hold_years_and_its_own_values(read):
    assert list(read("approved,2019,sex,n\n" + "approved,1,F,3\ndenied,2,M,4\n" * 2)) == [
        "approved",
        "2019",
        "sex",
        "n",
    ]


def test_an_unnamed_index_column_gets_a_name(read):
    assert read(",a,b\n0,x,5\n1,y,6\n") == {"row_name": [0, 1], "a": ["x", "y"], "b": [5, 6]}


def test_a_header_alone_is_an_empty_table(read):
    assert read("a,b\n") == {"a": [], "b": []}


def test_compressed(con, write):
    fairsql.import_file(con, write(gzip.compress(CLEAN.encode()), "PEOPLE.csv.gz"), "t")
    assert con.table("t").to_arrow_table().to_pydict() == COLUMNS


def test_names_and_values_stay_text(read):
    content = """group,a.b,"x""y",it's\nO'Brien,a\\'b,${x},'); DROP TABLE t; --\n"""
    assert read(content) == {"group": ["O'Brien"], "a.b": ["a\\'b"], 'x"y': ["${x}"], "it's": ["'); DROP TABLE t; --"]}


words = st.text("ab ,;|\t\"'\né", max_size=6).map(lambda text: f"x{text}y")


@pytest.mark.slow
@given(
    st.lists(st.tuples(st.integers(-(10**9), 10**9), words, st.floats(-1e30, 1e30)), min_size=1),
    st.sampled_from(",;\t|"),
)
def test_what_python_writes_is_read_back(read, rows, separator):
    rows = [(1, "x", 0.5), *rows]
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=separator).writerows([("n", "word", "x"), *rows])
    assert list(zip(*read(buffer.getvalue()).values(), strict=True)) == rows


@pytest.mark.slow
@given(st.lists(st.text("ab \"'\n", max_size=8), max_size=3))
def test_no_title_costs_a_row(read, titles):
    with suppress(FairSQLError):
        assert read("".join(f"{title}\n" for title in titles) + CLEAN) == COLUMNS


def test_the_advice_for_an_arff_file_works(con, write):
    path = write("@relation people\n@attribute age numeric\n@data\n" + BODY, "people.arff")
    with pytest.raises(FairSQLError, match=r"an ARFF file.*columns=.*skip="):
        fairsql.fit(con, path)
    fairsql.import_file(con, path, "t", columns=list(COLUMNS), skip=3)
    assert con.table("t").to_arrow_table().to_pydict() == COLUMNS


@pytest.mark.slow_except("Source-3", "Source-300")
@pytest.mark.parametrize("rows", [3, 300])
@pytest.mark.parametrize(
    "footer",
    [",,,\nSource: HR system,,,\n", "\nExported:,today,,\n,,,\n", "\n,,* provisional,\nSee the notes,,,", "\r\n3 rows"],
    ids=["Source", "two cells", "two lines", "not padded"],
)
def test_a_note_under_the_data_is_no_person(read, footer, rows):
    with pytest.raises(FairSQLError, match=r"an empty row and then .* looks like a note"):
        read("sex,job,pay,hired\n" + "F,clerk,1,yes\n" * rows + footer)


@pytest.mark.parametrize(
    ("ending", "rows"),
    [("\nM,nurse,2,no\n", 4), ("M,,,\n\n", 4), ('M,nurse,2,"no\n\nnever"\n', 4), (",,,\n\n", 3)],
    ids=["a full row", "a sparse row", "an empty line in a value", "empty rows"],
)
def test_a_last_row_is_not_taken_for_a_note(read, ending, rows):
    assert len(read("sex,job,pay,hired\n" + "F,clerk,1,yes\n" * 3 + ending)["sex"]) == rows
