"""Cells become the values they spell, or the file is refused."""

import re
from datetime import date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

import fairsql
from fairsql import FairSQLError
from tests.support.expect import warns

MAY_3, MAY_25 = date(2024, 5, 3), date(2024, 5, 25)


def file_of(cells, separator=";"):
    return f"id{separator}x\n" + "".join(f'{i}{separator}"{cell}"\n' for i, cell in enumerate(cells))


@pytest.mark.slow_except("F0", "1", "3+")
@pytest.mark.parametrize(
    "cells",
    [
        ["F", "F"],
        ["yes", "no"],
        ["T", "F"],
        ["007", "120"],
        ["12345678901234567890123", "1"],
        ["NA", "None", "DE", "null"],
        ["10th", "11th", "Masters"],
        ["36 months", "60 months"],
        ["0", "1", "2", "3+"] * 5,
        ["May", "June"],
        [str(n) for n in range(100)] + [f"PC {n}" for n in range(40)],
    ],
    ids=lambda cells: cells[-1],
)
def test_text_stays_as_written(read, cells):
    assert read(file_of(cells))["x"] == cells


@pytest.mark.slow_except("1-1", "1,234,567-1234567", "03/05/2024-2024-05-03")
@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1", "NA", "?", "", "n/a", "NaN", "-2"], [1, None, None, None, None, None, -2]),
        (["1.5", "NaN", "1e-3", "inf", "2"], [1.5, None, 0.001, float("inf"), 2.0]),
        (["x", "?", " y "], ["x", None, "y"]),
        (["TRUE", "false", "NA"], [True, False, None]),
        (["1,5", "1.234,5", "1.234", "7"], [1.5, 1234.5, 1234.0, 7.0]),
        (["1,234.5", "1,234", "0.5"], [1234.5, 1234.0, 0.5]),
        (["1,234,567", "1,234", "12"], [1234567, 1234, 12]),
        (["1.234.567", "1.234"], [1234567, 1234]),
        (["1 234", "1\u202f234", "1'234", "−5"], [1234, 1234, 1234, -5]),
        (["0,125", "1,234"], [0.125, 1.234]),
        (["9007199254740993"], [9007199254740993]),
        (["2024-05-03", "2024/05/25", "NA"], [MAY_3, MAY_25, None]),
        (["03/05/2024", "25/05/2024"], [MAY_3, MAY_25]),
        (["5/3/2024", "5/25/2024"], [MAY_3, MAY_25]),
        (["03.05.2024"], [MAY_3]),
        (["3 May 2024", "25-MAY-2024", "May 3, 2024", "January 2, 2024"], [MAY_3, MAY_25, MAY_3, date(2024, 1, 2)]),
        (["2024-05-03T10:30:00", "2024-05-03"], [datetime(2024, 5, 3, 10, 30), datetime(2024, 5, 3)]),
        (["5/25/2024 3:04 PM", "12/25/2024"], [datetime(2024, 5, 25, 15, 4), datetime(2024, 12, 25)]),
    ],
    ids=lambda cells: str(cells[0]),
)
def test_values(read, cells, values):
    found = read(file_of(cells))["x"]
    assert found == values
    assert list(map(type, found)) == list(map(type, values))


@pytest.mark.slow
@given(
    st.lists(st.integers(-(10**12), 10**12), max_size=6),
    st.sampled_from([("", "."), (",", "."), (" ", "."), ("'", "."), ("", ","), (".", ","), ("\xa0", ",")]),
    st.sampled_from("-−"),
    st.integers(0, 4),
)
def test_numbers_in_any_local_spelling(read, numbers, marks, minus, places):
    numbers = [-1234567890, *numbers]
    spelling = str.maketrans({",": marks[0], ".": marks[1], "-": minus})
    cells = [f"{number / 10**places:,.{places}f}".translate(spelling) for number in numbers]
    assert read(file_of(cells))["x"] == [number / 10**places for number in numbers]


def test_zones(con, write):
    cells = ["2024-05-03T10:00:00Z", "2024-05-03 15:30+0530", "2024-05-03 12:00:00 +02:00", "2024-05-03 10:00:00 UTC"]
    fairsql.import_file(con, write(file_of(cells)), "t")
    assert con.sql("SELECT DISTINCT epoch(x) FROM t").fetchall() == [(1714730400,)]


@pytest.mark.slow_except("cells0-'1.234'.*decimal=-options0-values0", "cells3-sign or unit-options3-values3")
@pytest.mark.parametrize(
    ("cells", "message", "options", "values"),
    [
        (["1.234", "5"], "'1.234'.*decimal=", {"decimal": ","}, [1234, 5]),
        (["1,234", "5"], "'1,234'.*decimal=", {"decimal": ","}, [1.234, 5]),
        (["1", "2", "3", "twelve"], "3 numbers and also 'twelve'", {"missing": ["twelve"]}, [1, 2, 3, None]),
        (["$12", "$7"], "sign or unit", {"text": "X"}, ["$12", "$7"]),
        (["03/05/2024"], "day or the month", {"date_format": "%d/%m/%Y"}, [MAY_3]),
        (["25/05/24"], "two digits", {"date_format": "%d/%m/%y"}, [MAY_25]),
    ],
)
def test_what_is_ambiguous_takes_an_option(read, cells, message, options, values):
    with pytest.raises(FairSQLError, match=f"column 'x' of 'people.csv'.*{message}"):
        read(file_of(cells))
    assert read(file_of(cells), **options)["x"] == values


@pytest.mark.slow_except("cells0-one way", "cells4-also 'unknown'", "cells8-2 dates and also 'soon'")
@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["1.5", "2,5"], "one way"),
        (["12%", "7%"], "sign or unit"),
        (["(12)", "7"], "sign or unit"),
        ([f"{n} kg" for n in range(50)], "sign or unit"),
        ([*map(str, range(40)), *["unknown"] * 60], "also 'unknown'"),
        (["1", "2", "#DIV/0!"], "#DIV/0!"),
        (["25/05/2024", "05/25/2024"], "one way"),
        (["2024-02-30", "2024-02-01"], "'2024-02-30', which is not a date"),
        (["2024-02-01", "2024-02-02", "soon"], "2 dates and also 'soon'"),
        (["2024-05-03T10:00:00Z", "2024-05-03T10:00:00"], "time zone"),
    ],
)
def test_numbers_and_dates_never_become_categories(read, cells, message):
    with pytest.raises(FairSQLError, match=message):
        read(file_of(cells))


def test_other_columns_tell_the_decimal_mark_and_the_date_order(read):
    assert read("a;b;c;d\n1,5;1.234;25/05/2024;03/05/2024\n") == {"a": [1.5], "b": [1234], "c": [MAY_25], "d": [MAY_3]}


def test_a_comma_separated_file_has_decimal_points(read):
    assert read('a,b\n1.234,"52,000"\n') == {"a": [1.234], "b": [52000]}


def test_a_question_mark_can_be_kept(read):
    assert read(file_of(["?", "NA", "x"]), missing=["NA"])["x"] == ["?", None, "x"]


def test_types_are_decided_on_the_whole_file(read):
    found = read("sex,n,m,code\n" + "F,1,2,10\n" * 30_000 + "M,?,2.5,010\nF,NA,2,10\n")
    assert {name: values[-3:] for name, values in found.items()} == {
        "sex": ["F", "M", "F"],
        "n": [1, None, None],
        "m": [2, 2.5, 2],
        "code": ["10", "010", "10"],
    }


@pytest.mark.slow_except("03-05-2024")
@pytest.mark.parametrize(
    ("cells", "patterns"),
    [
        (["12/31/84"], ["%m/%d/%y"]),
        (["1/15/84", "9/3/84"], ["%m/%d/%y"]),
        (["31.12.84"], ["%d.%m.%y"]),
        (["3-Dec-84"], ["%d-%b-%y"]),
        (["3 December 84, 10:30"], ["%d %B %y, %H:%M"]),
        (["12/31/84 3:04:05 PM"], ["%m/%d/%y %I:%M:%S %p"]),
        (["03-05-2024"], ["%d-%m-%Y", "%m-%d-%Y"]),
        (["12/31/84", "31/12/84"], []),
    ],
    ids=["12/31/84", "1/15/84", "dots", "Dec", "December", "PM", "03-05-2024", "mixed"],
)
def test_the_advised_date_format_reads_the_column(read, cells, patterns):
    with pytest.raises(FairSQLError) as error:
        read(file_of(cells))
    assert re.findall("date_format='(.*?)'", str(error.value)) == patterns
    for pattern in patterns:
        values = read(file_of(cells), date_format=pattern)["x"]
        assert [datetime.fromisoformat(str(value)) for value in values] == [
            datetime.strptime(c, pattern) for c in cells
        ]


def test_two_digit_years_that_fall_in_the_future_draw_a_warning(read):
    with warns("'x' of 'people.csv' has dates in the future, up to 2068-01-15, in 1 of its rows"):
        read(file_of(["01/15/68", "12/31/84"]), date_format="%m/%d/%y")
    assert read(file_of(["01/15/2068"]), date_format="%m/%d/%Y")["x"] == [date(2068, 1, 15)]
