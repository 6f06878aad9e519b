"""The `self-test` command, and the small models and awkward rows that its query scores."""

import math
import warnings
from collections.abc import Sequence
from datetime import UTC, date, datetime, timedelta
from functools import cache
from random import Random
from typing import Annotated, Any

import pyarrow as pa
import typer

from fairsql._front import api
from fairsql._front.cli.databases import connected
from fairsql._front.cli.terminal import print_sql
from fairsql._model.errors import FairSQLWarning
from fairsql._scoring.output import OutputOptions
from fairsql._scoring.self_test_query import Row, SelfTest, self_test_sql
from fairsql._sql.dialects import DIALECTS, dialect_named

_TEXTS = ["$5k-$7k", "R&D", "O'Brien", "a\\b", "{{ x }} <% y %>", "50% :z", "é", "É", "e", "Web"]
_DATES = [date(1969, 12, 31), date(1970, 1, 1), date(2040, 2, 29)]
_LOCAL_TIMES = [datetime(1969, 12, 31, 23, 59, 59), datetime(2024, 3, 10, 2, 30), datetime(2040, 1, 1)]
_UTC_TIMES = [datetime(2001, 1, 1, tzinfo=UTC), datetime(2024, 7, 1, 12, tzinfo=UTC)]
_FEATURE_VALUES: dict[str, Sequence[Any]] = {
    "source": _TEXTS,
    "amount": [-9.0, 0.05, 0.1, 0.2, 0.3, 7.0],
    "owner": [False, True],
    "born": _DATES,
    "clock": _LOCAL_TIMES,
    "moment": _UTC_TIMES,
}
_CARD = [
    {"feature": feature, "bin": name, "points": points, "reason": reason}
    for feature, name, points, reason in [
        ("basepoints", None, 500.0, None),
        ("amount", "under 0.2", -3.125, "Little"),
        ("amount", "0.2 and over", 9.5, None),
        ("amount", "special -9", -8.0, "None"),
        ("owner", "false", 3.0, "None"),
        ("owner", "true", 20.0, None),
    ]
]
_RARE_GROUP_ROWS = 6
_EVERY_OUTPUT = OutputOptions(
    reasons=2,
    reason_labels={"source": "R&D's $1"},
    probability=True,
    scale=(600, 50, 20),
    undecided="out_of_range",
    model_id=True,
)


def self_test(
    dialect: Annotated[str, typer.Option(metavar="NAME", help=f"One of {', '.join(DIALECTS)}.")] = "duckdb",
) -> None:
    """Print a query that tests an engine's scoring. It reads no table, and returns the cases that come out wrong."""
    chosen = dialect_named(dialect)
    print_sql(f"{self_test_sql(self_tests(), chosen)};")


@cache
def self_tests() -> list[SelfTest]:
    """Fit six small models in memory, and pair each with the rows that engines are likeliest to get wrong."""
    table = _training_table()
    roles: dict[str, Any] = {"target": "label", "favorable": "yes", "progress": False}
    with connected(None) as con, warnings.catch_warnings():
        warnings.simplefilter("ignore", FairSQLWarning)  # the rare group and the ties are meant
        scorecard = api.fit(
            con,
            table,
            sensitive="sex",
            features=list(_FEATURE_VALUES),
            bins={"amount": [0.1, 0.3]},
            special={"amount": [-9]},
            categorical=["born", "clock", "moment"],
            **roles,
        )
        by_age = api.fit(con, table, sensitive="age", bins={"age": [40]}, features=["source"], **roles)
        tied = api.fit(con, table, sensitive="sex", features=["owner"], tie_break="id", **roles)
        rules = api.fit(con, table, sensitive="sex", features=["amount"], knockout=["owner", "fraud"], **roles)
        given = api.fit(con, table, scorecard=pa.Table.from_pylist(_CARD), cutoff=512.5, sensitive=[], progress=False)
        common_groups = table.slice(_RARE_GROUP_ROWS)
        calibrated = api.calibrate(con, common_groups, score="risk", sensitive="sex", rate=0.3, progress=False)

    ages = _variations({"age": 39.0, "source": "Web"}, age=[*_with_neighbours(40.0), 41.0, None], source=_TEXTS[:4])
    cutoff = calibrated.groups["cutoff"][0].as_py()
    risks = _variations({"sex": "F", "risk": 0.5}, risk=[*_with_neighbours(cutoff), math.nan, None])
    keys = [{"sex": "F", "owner": owner, "id": key} for owner in (False, True) for key in range(6)]
    flagged = _variations(
        {"sex": "F", "amount": 0.05, "owner": False, "fraud": "no"}, owner=[True, None], fraud=[" YES", "?", None]
    )
    flagged.append({"sex": "?", "amount": 7.0, "owner": True, "fraud": "y"})
    on_card = _variations({"amount": 0.2, "owner": False}, amount=[-9.0, 0.05, None], owner=[True, None])
    return [
        SelfTest("scorecard", scorecard._fitted, _EVERY_OUTPUT, _awkward_applicants()),
        SelfTest("bands", by_age._fitted, OutputOptions(reasons=1), ages),
        SelfTest("cutoffs", calibrated._fitted, OutputOptions(), risks),
        SelfTest("ties", tied._fitted, OutputOptions(), keys),
        SelfTest("knockouts", rules._fitted, OutputOptions(reasons=2), flagged),
        SelfTest("given", given._fitted, OutputOptions(reasons=2, points=True), on_card),
    ]


def _training_table() -> pa.Table:
    """Return seeded rows in which each feature's later values go with the favorable label."""
    random = Random(0).random
    rows = []
    for number in range(1800):
        is_favorable = random() < 0.4
        pick = max if is_favorable else min
        row = {name: values[int(pick(random(), random()) * len(values))] for name, values in _FEATURE_VALUES.items()}
        row["id"] = number
        row["sex"] = "rare" if number < _RARE_GROUP_ROWS else "FMX"[number % 3]
        row["age"] = 20 + number % 41
        row["label"] = "yes" if is_favorable else "no"
        row["fraud"] = "no" if number % 50 else "yes"
        row["risk"] = int(random() * 1000) / 1000
        rows.append(row)
    return pa.Table.from_pylist(rows)


def _awkward_applicants() -> list[Row]:
    usual = {"sex": "F"} | {name: values[1] for name, values in _FEATURE_VALUES.items()}
    almost_a_second = timedelta(microseconds=999_900)
    varied = _variations(
        usual,
        sex=["M", " x\t", "rare", "?", None],
        source=[*_TEXTS, " WEB\r\n", "Web ", "wéb", "", None],
        amount=[-9.0, *_with_neighbours(0.1), 1e300, math.inf, math.nan, None],
        owner=[False, None],
        born=[_DATES[0], _DATES[2], None],
        clock=[_LOCAL_TIMES[0] + almost_a_second, _LOCAL_TIMES[2], None],
        moment=[_UTC_TIMES[0] + almost_a_second, None],
    )
    all_missing = dict.fromkeys(usual) | {"sex": "M"}
    all_best = {"sex": "M"} | {name: values[-1] for name, values in _FEATURE_VALUES.items()}
    return [*varied, all_missing, all_best]


def _variations(usual: Row, **changes: Sequence[Any]) -> list[Row]:
    """Return the usual row, and a copy of it for each other value of each column."""
    return [usual, *(usual | {name: value} for name, values in changes.items() for value in values)]


def _with_neighbours(number: float) -> list[float]:
    """Return the number between the nearest doubles below and above it."""
    return [math.nextafter(number, -math.inf), number, math.nextafter(number, math.inf)]
