"""Build each dialect's self-test: real scoring SQL over inline rows, whose right answers come from Python."""

import math
import re
import warnings
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from functools import cache
from random import Random

import pyarrow as pa
from msgspec.structs import replace

import fairsql
from fairsql._model.fitted import Fitted
from fairsql._scoring.decider import Decider
from fairsql._scoring.output import OutputOptions
from fairsql._scoring.query import DialectOptions, sql_text
from fairsql._sql import syntax as s
from fairsql._sql.dialects import DIALECTS
from tests.support.executed import model_of

HEADER = """\
-- fairsql's self-test for {dialect}. It reads no table and writes nothing.
-- No rows: the engine gave every right answer. Otherwise each row names a case and its first wrong output.
-- Written by `python -m tests.sql.generated` with sqlglot {version}.
"""

TEXTS = ["$5k-$7k", "R&D", "O'Brien", "a\\b", "{{ x }} <% y %>", "50% :z", "é", "É", "e", "Web"]
DAYS = [date(1969, 12, 31), date(1970, 1, 1), date(2040, 2, 29)]
CLOCKS = [datetime(1969, 12, 31, 23, 59, 59), datetime(2024, 3, 10, 2, 30), datetime(2040, 1, 1)]
MOMENTS = [datetime(2001, 1, 1, tzinfo=UTC), datetime(2024, 7, 1, 12, tzinfo=UTC)]
FEATURES = {
    "source": TEXTS,
    "amount": [-9.0, 0.05, 0.1, 0.2, 0.3, 7.0],
    "owner": [False, True],
    "born": DAYS,
    "clock": CLOCKS,
    "moment": MOMENTS,
}

# A date, a timestamp without a zone, and one in UTC.
_DATE = "CAST('{}' AS DATE)"
_STANDARD_TIMES = (_DATE, "CAST('{}' AS TIMESTAMP)", "CAST('{}+00:00' AS TIMESTAMPTZ)")
_TIMES = {
    **dict.fromkeys(["spark", "databricks"], (_DATE, "CAST('{}' AS TIMESTAMP_NTZ)", "CAST('{}+00:00' AS TIMESTAMP)")),
    "sqlite": ("'{}'", "'{}'", "'{}+00:00'"),
    "clickhouse": ("toDate32('{}')", *["toDateTime64('{}', 6, 'UTC')"] * 2),
    "mysql": (_DATE, "CAST('{}' AS DATETIME(6))", "CAST('{}+00:00' AS DATETIME(6))"),
    "snowflake": (_DATE, "CAST('{}' AS TIMESTAMP_NTZ)", "CAST('{} +00:00' AS TIMESTAMP_TZ)"),
    "bigquery": (_DATE, "CAST('{}' AS DATETIME)", "CAST('{}+00:00' AS TIMESTAMP)"),
    "trino": (_DATE, "CAST('{}' AS TIMESTAMP(6))", "CAST('{} UTC' AS TIMESTAMP(6) WITH TIME ZONE)"),
}
_NO_NAN = ("sqlite", "mysql")
_NO_MD5 = ("sqlite", "mysql")  # from MySQL 9.6, it is an optional component


@dataclass
class Check:
    name: str
    fitted: Fitted
    output: OutputOptions
    rows: list[dict]


def _training():
    random, rows = Random(0), []
    for i in range(1800):
        good = random.random() < 0.4
        share = max if good else min
        row = {name: own[int(share(random.random(), random.random()) * len(own))] for name, own in FEATURES.items()}
        roles = {
            "id": i,
            "sex": "FMX"[i % 3] if i > 5 else "rare",
            "age": 20 + i % 41,
            "label": "yes" if good else "no",
        }
        rows.append(row | roles | {"risk": int(random.random() * 1000) / 1000})
    return pa.Table.from_pylist(rows)


def _varied(usual, **changes):
    return [usual, *(usual | {name: value} for name, values in changes.items() for value in values)]


@cache
def checks():
    table, roles = _training(), {"target": "label", "favorable": "yes"}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", fairsql.FairSQLWarning)
        cuts = {"bins": {"amount": [0.1, 0.3]}, "special": {"amount": [-9]}, "categorical": ["born", "clock", "moment"]}
        card = model_of(table, **roles, **cuts, sensitive="sex", features=list(FEATURES))._fitted
        banded = model_of(table, **roles, sensitive="age", bins={"age": [40]}, features=["source"])._fitted
        tied = model_of(table, **roles, sensitive="sex", features=["owner"], tie_break="id")._fitted
        outside = model_of(table.slice(6), fairsql.calibrate, score="risk", sensitive="sex", rate=0.3)
    # Their last digits depend on the machine.
    odds = [replace(own, intercept=round(own.intercept, 3), slope=round(own.slope, 3)) for own in card.odds]
    every_output = OutputOptions(
        reasons=2,
        reason_labels={"source": "R&D's $1"},
        probability=True,
        scale=(600, 50, 20),
        undecided="out_of_range",
        model_id=True,
    )
    usual = {"sex": "F"} | {name: values[1] for name, values in FEATURES.items()}
    almost = timedelta(microseconds=999_900)
    people = _varied(
        usual,
        sex=["M", " x\t", "rare", "?", None],
        source=[*TEXTS, " WEB\r\n", "Web ", "wéb", "", None],
        amount=[-9.0, *_around(0.1), 1e300, math.inf, math.nan, None],
        owner=[False, None],
        born=[DAYS[0], DAYS[2], None],
        clock=[CLOCKS[0] + almost, CLOCKS[2], None],
        moment=[MOMENTS[0] + almost, None],
    )
    people += [dict.fromkeys(usual) | {"sex": "M"}, {"sex": "M"} | {name: own[-1] for name, own in FEATURES.items()}]
    ages = _varied({"age": 39.0, "source": "Web"}, age=[*_around(40.0), 41.0, None], source=TEXTS[:4])
    cutoff = outside.groups["cutoff"][0].as_py()
    risks = _varied({"sex": "F", "risk": 0.5}, risk=[*_around(cutoff), math.nan, None])
    keys = [{"sex": "F", "owner": owner, "id": i} for owner in (False, True) for i in range(6)]
    return [
        Check("scorecard", replace(card, odds=tuple(odds)), every_output, people),
        Check("bands", banded, OutputOptions(reasons=1), ages),
        Check("cutoffs", outside._fitted, OutputOptions(), risks),
        Check("ties", tied, OutputOptions(), keys),
    ]


def _around(number):
    return [math.nextafter(number, -math.inf), number, math.nextafter(number, math.inf)]


def _literal(dialect, value, kind):
    if isinstance(value, date):
        which = 0 if not isinstance(value, datetime) else 2 if value.tzinfo else 1
        return _TIMES.get(dialect.name, _STANDARD_TIMES)[which].format(str(value).removesuffix("+00:00"))
    if value is None or isinstance(value, int):
        typed = {str: "TEXT", float: "DOUBLE"}.get(kind) if value is None else None
        return s.cast(None, typed).sql(dialect.name) if typed else "NULL" if value is None else str(value).upper()
    if isinstance(value, float):
        nan = dialect.as_double(s.string("NaN"))
        return (nan if math.isnan(value) else dialect.exact_double(value)).sql(dialect.name)
    # All punctuation is coded, so that a client that alters the model's text does not alter the rows' alike.
    parts = enumerate(re.split(r"([^\w ])", value))
    pieces = [dialect.coded(part) if i % 2 else dialect.text(part) for i, part in parts if part]
    return s.cast(s.concat(*pieces or [s.string("")]), "TEXT").sql(dialect.name)


def _inline(dialect, rows):
    if dialect.name in ("spark", "databricks"):  # which would copy the scoring into each branch of a union
        listed = ",\n".join(f"({', '.join(row.values())})" for row in rows)
        return f"SELECT * FROM VALUES\n{listed}\nAS cases({', '.join(rows[0])})"
    first = ", ".join(f"{value} AS {name}" for name, value in rows[0].items())
    return "\nUNION ALL SELECT ".join([f"SELECT {first}", *(", ".join(row.values()) for row in rows[1:])])


def _agrees(name, kind):
    found, wanted = f"fair_{name}", f"right_{name}"
    same = f"ABS({found} - {wanted}) < 1e-8 * (1 + ABS({wanted}))" if kind is float else f"{found} = {wanted}"
    return f"CASE WHEN {same} THEN 1 WHEN {found} IS NULL AND {wanted} IS NULL THEN 1 ELSE 0 END"


def _wrong_rows(check, dialect):
    decider, rows = Decider(check.fitted), []
    for number, row in enumerate(check.rows, start=1):
        if dialect.name in _NO_NAN and any(isinstance(v, float) and not math.isfinite(v) for v in row.values()):
            continue
        answers = decider.decide(row, check.output).items()
        right = {k.replace("fair_", "right_"): round(v, 9) if isinstance(v, float) else v for k, v in answers}
        rows.append({"case_number": number} | row | right)
    kinds = {name: next((type(row[name]) for row in rows if row[name] is not None), str) for name in rows[0]}
    inline = _inline(dialect, [{name: _literal(dialect, row[name], kinds[name]) for name in kinds} for row in rows])
    scoring = sql_text(
        check.fitted, fairsql.Query(inline), DialectOptions(dialect=dialect.name, fold_names=True), check.output
    )
    faults = "".join(f"\n  WHEN {_agrees(n, kinds[f'right_{n}'])} = 0 THEN '{n}'" for n in check.output.added)
    # The limit keeps an engine from copying the scoring into each comparison.
    return (
        f"SELECT '{check.name}' AS test_name, case_number, fair_status, right_status, fair_margin, right_margin, CASE"
        f"{faults}\nEND AS wrong_output\nFROM (\n{scoring}\nLIMIT 1000\n) AS scored"
    )


def query(name):
    own = [check for check in checks() if check.name != "ties" or name not in _NO_MD5]
    parts = "\nUNION ALL\n".join(_wrong_rows(check, DIALECTS[name]) for check in own)
    return f"SELECT * FROM (\n{parts}\n) AS checked\nWHERE wrong_output IS NOT NULL"
