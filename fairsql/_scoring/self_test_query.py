"""Write a self-test: a model's real scoring SQL over inline rows, compared with the answers that Python gives.

The query is put together as text, so that it holds the scoring SQL exactly as `Model.sql` prints it. None of its text
is a user's.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any, NamedTuple

from fairsql._model.fitted import Fitted
from fairsql._scoring.decider import Decider
from fairsql._scoring.output import OutputOptions
from fairsql._scoring.query import DialectOptions, sql_text
from fairsql._sql import syntax as s
from fairsql._sql.dialects import Dialect
from fairsql._sql.query import Query

Row = dict[str, Any]

_HEADER = """\
-- fairsql's self-test for {dialect}. It reads no table and writes nothing.
-- No rows: the engine gave every right answer. Otherwise each row names a case and its first wrong output.
"""
_WITHOUT_NAN = ("sqlite", "mysql")
_WITHOUT_MD5 = ("sqlite", "mysql")  # from MySQL 9.6, it is an optional component


class _TimeLiterals(NamedTuple):
    """The templates of a dialect's constants, each with `{}` for the ISO text."""

    date: str = "CAST('{}' AS DATE)"
    without_zone: str = "CAST('{}' AS TIMESTAMP)"
    utc: str = "CAST('{}+00:00' AS TIMESTAMPTZ)"


_SPARK_TIMES = _TimeLiterals(without_zone="CAST('{}' AS TIMESTAMP_NTZ)", utc="CAST('{}+00:00' AS TIMESTAMP)")
_TIME_LITERALS = {
    "spark": _SPARK_TIMES,
    "databricks": _SPARK_TIMES,
    "sqlite": _TimeLiterals("'{}'", "'{}'", "'{}+00:00'"),
    "clickhouse": _TimeLiterals("toDate32('{}')", "toDateTime64('{}', 6, 'UTC')", "toDateTime64('{}', 6, 'UTC')"),
    "mysql": _TimeLiterals(without_zone="CAST('{}' AS DATETIME(6))", utc="CAST('{}+00:00' AS DATETIME(6))"),
    "snowflake": _TimeLiterals(without_zone="CAST('{}' AS TIMESTAMP_NTZ)", utc="CAST('{} +00:00' AS TIMESTAMP_TZ)"),
    "bigquery": _TimeLiterals(without_zone="CAST('{}' AS DATETIME)", utc="CAST('{}+00:00' AS TIMESTAMP)"),
    "trino": _TimeLiterals(
        without_zone="CAST('{}' AS TIMESTAMP(6))", utc="CAST('{} UTC' AS TIMESTAMP(6) WITH TIME ZONE)"
    ),
}


@dataclass(frozen=True)
class SelfTest:
    """A model, the outputs to ask of it, and the rows to score."""

    name: str
    fitted: Fitted
    output: OutputOptions
    rows: list[Row]


def self_test_sql(tests: Sequence[SelfTest], dialect: Dialect) -> str:
    """Return one query, which gives a row for each case that the engine scores wrongly."""
    if dialect.name in _WITHOUT_MD5:
        tests = [test for test in tests if test.fitted.rule.tie_break is None]
    comparisons = "\nUNION ALL\n".join(_comparison(test, dialect) for test in tests)
    header = _HEADER.format(dialect=dialect.name)
    return f"{header}SELECT * FROM (\n{comparisons}\n) AS checked\nWHERE wrong_output IS NOT NULL"


def _comparison(test: SelfTest, dialect: Dialect) -> str:
    """Return a query that scores the test's rows, and names each row's first wrong output or gives NULL."""
    rows = _rows_with_answers(test, dialect)
    types = _column_types(rows)
    options = DialectOptions(dialect=dialect.name, fold_names=True)
    scoring = sql_text(test.fitted, Query(inline_rows(dialect, rows)), options, test.output)
    branches = "".join(
        f"\n  WHEN {_is_right(output, types[f'right_{output}'])} = 0 THEN '{output}'"
        for output in test.output.added(test.fitted)
    )
    # The limit keeps an engine from copying the scoring into each comparison.
    return (
        f"SELECT '{test.name}' AS test_name, case_number, fair_status, right_status, fair_margin, right_margin, CASE"
        f"{branches}\nEND AS wrong_output\nFROM (\n{scoring}\nLIMIT 1000\n) AS scored"
    )


def _rows_with_answers(test: SelfTest, dialect: Dialect) -> list[Row]:
    """Return the rows that the dialect can hold, each with its number and a `right_` column for each output."""
    decider = Decider(test.fitted)
    rows = []
    for number, row in enumerate(test.rows, start=1):
        is_finite = all(math.isfinite(value) for value in row.values() if isinstance(value, float))
        if is_finite or dialect.name not in _WITHOUT_NAN:
            answers = {
                name.replace("fair_", "right_"): round(value, 9) if isinstance(value, float) else value
                for name, value in decider.decide(row, test.output).items()
            }
            rows.append({"case_number": number} | row | answers)
    return rows


def _is_right(output: str, output_type: type) -> str:
    """Return SQL that is 1 if the engine's output equals the right one, or both are NULL, and 0 if not."""
    given = f"fair_{output}"
    right = f"right_{output}"
    equal = f"ABS({given} - {right}) < 1e-8 * (1 + ABS({right}))" if output_type is float else f"{given} = {right}"
    return f"CASE WHEN {equal} THEN 1 WHEN {given} IS NULL AND {right} IS NULL THEN 1 ELSE 0 END"


def _column_types(rows: Sequence[Row]) -> dict[str, type]:
    return {name: next((type(row[name]) for row in rows if row[name] is not None), str) for name in rows[0]}


def inline_rows(dialect: Dialect, values: Sequence[Row]) -> str:
    """Return a query of these rows, whose column names need no quotes."""
    types = _column_types(values)
    rows = [{name: _literal(dialect, row[name], types[name]) for name in types} for row in values]
    if dialect.name in ("spark", "databricks"):  # which would copy the scoring into each branch of a union
        tuples = ",\n".join(f"({', '.join(row.values())})" for row in rows)
        return f"SELECT * FROM VALUES\n{tuples}\nAS cases({', '.join(rows[0])})"
    first = ", ".join(f"{value} AS {name}" for name, value in rows[0].items())
    others = [", ".join(row.values()) for row in rows[1:]]
    return "\nUNION ALL SELECT ".join([f"SELECT {first}", *others])


def _literal(dialect: Dialect, value: object, column_type: type) -> str:
    if value is None:
        sql_type = {str: "TEXT", float: "DOUBLE"}.get(column_type)
        return s.cast(None, sql_type).sql(dialect.name) if sql_type else "NULL"
    if isinstance(value, date):
        return _time_literal(dialect, value)
    if isinstance(value, float):
        number = dialect.as_double(s.string("NaN")) if math.isnan(value) else dialect.exact_double(value)
        return number.sql(dialect.name)
    if isinstance(value, str):
        return _text_literal(dialect, value)
    return str(value).upper()  # an integer or a boolean


def _time_literal(dialect: Dialect, value: date) -> str:
    templates = _TIME_LITERALS.get(dialect.name, _TimeLiterals())
    if not isinstance(value, datetime):
        return templates.date.format(value)
    template = templates.utc if value.tzinfo else templates.without_zone
    return template.format(value.replace(tzinfo=None))


def _text_literal(dialect: Dialect, text: str) -> str:
    """Write all punctuation by its code, so that a client that alters the model's text does not alter this alike."""
    parts = re.split(r"([^\w ])", text)  # words and single marks in turn
    pieces = [dialect.coded(part) if i % 2 else dialect.text(part) for i, part in enumerate(parts) if part]
    return s.cast(s.concat(*pieces or [s.string("")]), "TEXT").sql(dialect.name)
