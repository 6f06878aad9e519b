"""The measured jobs. `python -m benchmarks.cases NAME FOLDER ROWS` runs one and prints its figures as JSON."""

import json
import re
import sys
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import duckdb
import pyarrow.compute as pc

import fairsql
from benchmarks import data

Job = Callable[[], Any]
_LOANS = {"target": "outcome", "favorable": "repaid", "special": data.SPECIAL_CODES}
_EVERY_OUTPUT = "sex, fair_status, fair_prediction, avg(fair_decision::INT), avg(fair_margin)"


@dataclass(frozen=True)
class Case:
    table: str
    prepare: Callable[[duckdb.DuckDBPyConnection, Path], Job]  # not timed; returns what is
    compared: bool = True  # with an earlier commit; not a peer, nor what the last release lacks


def table_path(folder: Path, table: str, rows: int) -> Path:
    return folder / f"{table}-{rows}.{'csv' if table == 'csv' else 'parquet'}"


def write_table(folder: Path, table: str, rows: int) -> None:
    path = table_path(folder, table, rows)
    if path.exists():
        return
    partial_path = path.with_suffix(".partial")
    if table.startswith("wide"):
        data.wide(partial_path, max(rows // 100, 3000), int(table.removeprefix("wide")), 100)
    elif table == "loans":
        data.loans(partial_path, rows // 10)
    elif table == "csv":
        write_table(folder, "fifth", rows)
        duckdb.read_parquet(str(table_path(folder, "fifth", rows))).write_csv(str(partial_path))
    elif table == "scored":
        write_table(folder, "plain", rows)
        with duckdb.connect() as con:
            plain = table_path(folder, "plain", rows)
            fairsql.fit(con, plain).predict(con, plain).write_parquet(str(partial_path))
    else:
        count = {"large": rows * 10, "fifth": rows // 5, "tenth": rows // 10}.get(table, rows)
        data.adult_shaped(
            partial_path,
            count,
            key=table == "keyed",
            race=table != "no_race",
            sites=table == "sites",
            distinct=table == "distinct",
        )
    partial_path.rename(path)


def _floor(con: duckdb.DuckDBPyConnection, path: Path) -> Job:
    return lambda: con.execute("SELECT sum(hash(*COLUMNS(*))) FROM read_parquet(?)", [str(path)]).fetchall()


def _peer(name: str, con: duckdb.DuckDBPyConnection, path: Path) -> Job:
    from benchmarks import contenders  # only the peers' processes pay for these imports

    return partial(getattr(contenders, name), path)


def _within_512_mb(con: duckdb.DuckDBPyConnection, path: Path) -> Job:
    con.execute("SET memory_limit = '512MB'")
    return lambda: fairsql.fit(con, path)


def _view(con: duckdb.DuckDBPyConnection, path: Path, reasons: int = 0) -> Job:
    fairsql.fit(con, path).create_view(con, path, "decisions", reasons=reasons)
    counted = "".join(f", max(fair_reason_{n + 1})" for n in range(reasons))
    return lambda: con.sql(f"SELECT {_EVERY_OUTPUT}{counted} FROM decisions GROUP BY ALL").fetchall()


def _write(con: duckdb.DuckDBPyConnection, path: Path, plain_copy: bool) -> Job:
    model, into = fairsql.fit(con, path), path.with_name("written.parquet")
    if plain_copy:
        return lambda: model.predict(con, path).write_parquet(str(into))
    return lambda: model.write_scores(con, path, into, if_exists="replace", max_gap=0.05)


def _wide(con: duckdb.DuckDBPyConnection, path: Path) -> Job:
    def job() -> None:
        model = fairsql.fit(con, path, sensitive="site", progress=False)
        model.predict(con, path).aggregate("site, avg(fair_decision::INT)").fetchall()

    return job


def _on_adult(con: duckdb.DuckDBPyConnection, path: Path, report: bool) -> Job:
    """The first such call in its process."""
    fairsql.load_example(con, "adult")
    model = fairsql.fit(con, "adult")
    if report:
        return lambda: model.report(con, "adult", path.with_name("report.html"))
    con.execute("CREATE TABLE ten AS FROM adult LIMIT 10")
    return lambda: model.predict(con, "ten").fetchall()


def _given_card(con: duckdb.DuckDBPyConnection, path: Path, **roles: Any) -> Job:
    """The card has every feature of the default fit, and points with three decimals, which give the most totals."""
    card = fairsql.fit(con, path, **roles, constraint="none").scorecard
    card = card.set_column(card.column_names.index("points"), "points", pc.divide(card["points"], 34.657))
    return lambda: fairsql.fit(con, path, **{"target": "income"} | roles, scorecard=card, cutoff=0)


def _audit_loans(con: duckdb.DuckDBPyConnection, path: Path) -> Job:
    model = fairsql.fit(con, path, **_LOANS, sensitive=["sex", "race"], constraint="none")
    return lambda: model.audit(con, path)


def _call(function: Callable[..., Any], **options: Any) -> Callable[[duckdb.DuckDBPyConnection, Path], Job]:
    return lambda con, path: lambda: function(con, path, **options)


CASES = {
    "floor": Case("plain", _floor, compared=False),
    "pandas stack": Case("plain", partial(_peer, "pandas_stack"), compared=False),
    "NumPy": Case("plain", partial(_peer, "plain_numpy"), compared=False),
    "fit": Case("plain", _call(fairsql.fit)),
    "given scorecard": Case("plain", _given_card, compared=False),
    "fit without race": Case("no_race", _call(fairsql.fit)),
    "fit, 10x the rows": Case("large", _within_512_mb),
    "cv2nb": Case("plain", _call(fairsql.fit, method="cv2nb")),
    "roc": Case("plain", _call(fairsql.fit, method="roc")),
    "afflr": Case("plain", _call(fairsql.fit, method="afflr")),
    "blind": Case("plain", _call(fairsql.fit, blind=True)),
    "blind at a ratio": Case("plain", _call(fairsql.fit, blind=True, min_impact_ratio=0.8)),
    "alternatives, a tenth of the rows": Case(
        "tenth", _call(fairsql.alternatives, method="afflr", rate="best", monotone=data.ADULT_DIRECTIONS)
    ),
    "cross_validate, a fifth of the rows": Case("fifth", _call(fairsql.cross_validate)),
    "fit, a fifth of the rows as CSV": Case("csv", _call(fairsql.fit)),
    "loans: floor": Case("loans", _floor, compared=False),
    "loans: fit": Case("loans", _call(fairsql.fit, **_LOANS, sensitive="sex")),
    "loans: given scorecard": Case("loans", partial(_given_card, **_LOANS, sensitive="sex"), compared=False),
    "loans: scorecard": Case(
        "loans", _call(fairsql.fit, **_LOANS, sensitive="sex", method="afflr", constraint="none", monotone="auto")
    ),
    "loans: blind": Case(
        "loans", _call(fairsql.fit, **_LOANS, sensitive=["sex", "race"], blind=True, min_impact_ratio=0.9)
    ),
    "loans: audit of a model": Case("loans", _audit_loans),
    "10 groups": Case("sites", _call(fairsql.fit, sensitive=["sex", "site"])),
    "distinct columns": Case("distinct", _call(fairsql.fit)),
    "compare": Case("keyed", _call(fairsql.compare, fold_by="id")),
    "calibrate": Case("distinct", _call(fairsql.calibrate, score="balance", sensitive="sex", rate=0.2)),
    "view": Case("plain", _view),
    "view, 3 reasons": Case("plain", partial(_view, reasons=3)),
    "plain COPY": Case("plain", partial(_write, plain_copy=True)),
    "write_scores": Case("plain", partial(_write, plain_copy=False)),
    "floor, scored table": Case("scored", _floor, compared=False),
    "audit": Case("scored", _call(fairsql.audit, decision="fair_decision", sensitive="sex", target="income")),
    "125 features": Case("wide125", _wide),
    "500 features": Case("wide500", _wide),
    "predict, 10 rows": Case("fifth", partial(_on_adult, report=False)),
    "report on Adult": Case("fifth", partial(_on_adult, report=True)),
}


def peak_megabytes() -> float:
    # Not getrusage, whose peak a process inherits from its parent.
    return int(re.findall(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def main(name: str, folder: str, rows: str) -> None:
    warnings.simplefilter("ignore")
    case = CASES[name]
    with duckdb.connect() as con:
        con.execute("SET enable_progress_bar = false")
        job = case.prepare(con, table_path(Path(folder), case.table, int(rows)))
        started = time.perf_counter()
        result = job()
        figures = {"seconds": time.perf_counter() - started, "megabytes": peak_megabytes()}
    if name == "fit":
        result = {row["sex"]: row["selection_rate"] for row in result.groups.to_pylist()}
    print(json.dumps(figures | {"rates": result if isinstance(result, dict) else None}))


if __name__ == "__main__":
    main(*sys.argv[1:])
