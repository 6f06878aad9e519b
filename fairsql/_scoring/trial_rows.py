"""The made-up rows on which an engine is tried, as a query that reads no table."""

import math
from datetime import UTC, date, datetime, timedelta

import sqlglot

from fairsql._scoring.self_test_query import inline_rows
from fairsql._sql.dialects import Dialect

_CASES = 20
_COPIES = 16  # enough for over 256 distinct values, which are counted in other ways
_TEXTS = ["O'Brien", "a\\'b", "50%% ${x}", " Padded\t", "PADDED", "Ünï", "ünï", "uni", "", None]
_NUMBERS = [math.nan, None, math.inf, -math.inf, -0.0, 1e300, 0.1, 0.1 + 2**-56]


def trial_rows_sql(dialect: Dialect, *, with_clock: bool) -> str:
    """Return a query of a few awkward cases, each repeated. Its names are in upper case, as Snowflake keeps them."""
    cases = []
    for number in range(_CASES):
        moment = datetime(1969, 12, 31, 21, 59, 59, 999_999) + timedelta(hours=number % 5)
        case = {
            "NUMERAL": number,
            "SEX": ["F", "M'", " f", "m'"][number % 4],
            "WORD": _TEXTS[number // 2],
            "ODD": _NUMBERS[number % len(_NUMBERS)],
            "FLAG": [True, False, None][number % 3],
            "BORN": date(1969, 12, 24) + timedelta(days=number % 7 * 4),
            "ZONED": moment.replace(tzinfo=UTC),
            "WEIGHT": [1.0, 0.1, 2500.5, 1.0, 700.0][number % 5],
        }
        cases.append(case | {"CLOCK": moment} if with_clock else case)
    copies = [{"TURN": turn} for turn in range(_COPIES)]
    derived = f"""
        SELECT {", ".join(cases[0])}, ID, ID % 5 AS GRADE, 'town ' || CAST(ID % 280 AS TEXT) AS TOWN, ID % 270 AS CODE,
          CASE WHEN TURN = 0 THEN ODD ELSE CAST(ID * 37 % 331 - 99 AS DOUBLE) / 7 END AS AMOUNT,
          CAST(ID * 37 % 331 AS DOUBLE) / 331 AS RATING, CAST(CAST(ID % 4 AS DOUBLE) / 4 AS DECIMAL(9, 2)) AS PRICE,
          CASE WHEN ID * ID % 23 + ID % 5 * 3 + NUMERAL % 2 * 4 + NUMERAL > 26 THEN 'yes' ELSE 'no' END AS LABEL,
          ID * 7 % 11 > 4 AS HIRED, CASE WHEN ID % 29 > 0 THEN ID % 29 = 1 END AS BARRED,
          1 - CAST(ID * 37 % 331 AS DOUBLE) / 331 AS REST
        FROM (SELECT *, TURN * {_CASES} + NUMERAL AS ID FROM CASES CROSS JOIN COPIES) AS NUMBERED
    """
    (sql,) = sqlglot.transpile(derived, write=dialect.name)
    sql = sql.replace(" CASES ", f" ({inline_rows(dialect, cases)}) AS CASES ")
    return sql.replace(" COPIES)", f" ({inline_rows(dialect, copies)}) AS COPIES)")
