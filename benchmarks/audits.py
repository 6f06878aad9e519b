"""Time audits on a table whose scores all differ, and print seconds, scans and peak memory. Needs Linux.

A scan is the time of one query that hashes every column. Each case runs twice in a new process, and the faster counts.
The hiring cases read a table of applications instead; compare them with the case "one step".
"""

import argparse
import multiprocessing
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import duckdb

import fairsql
from benchmarks.cases import peak_megabytes

_TABLE = """
    SELECT ['F', 'M'][i % 2 + 1] AS sex, hash(i) / 2 ** 64 AS p, p > 0.7 AS hired,
        hash(i, 1) / 2 ** 64 < p AS good, DATE '2023-01-01' + (i // 2 % 1000)::INT AS applied
    FROM range(?) AS r(i)
"""
# Each person applies three times, and each application has one of five furthest steps and the dates of those reached.
_APPLICATIONS = """
    SELECT ['F', 'M'][i % 2 + 1] AS sex, 'C' || (i // 6 * 2 + i % 2) AS who, 'job ' || hash(i, 1) % 50 AS job,
        (hash(i) % 5)::INT AS step, ['applied', 'screened', 'tested', 'interviewed', 'offered'][step + 1] AS stage,
        DATE '2023-01-01' + (i % 1000)::INT AS applied, if(step >= 1, applied + 3, NULL) AS screened,
        if(step >= 2, applied + 9, NULL) AS tested, if(step >= 3, applied + 20, NULL) AS interviewed,
        if(step >= 4, applied + 30, NULL) AS offered
    FROM range(?) AS r(i) ORDER BY hash(i, 2)
"""
_STEPS = ["applied", "screened", "tested", "interviewed", "offered"]
_OFFERS = {"decision": "stage", "selected": "offered"}
HIRING_CASES: dict[str, dict[str, Any]] = {
    "one step": _OFFERS,
    "five stages": {"decision": "stage", "stages": _STEPS},
    "five stages as dates": {"stages": _STEPS},
    "people in 512 MB": {**_OFFERS, "person": "who"},
    "people, control, 512 MB": {**_OFFERS, "person": "who", "control": "job"},
}
CASES: dict[str, dict[str, Any]] = {
    "scan": {},
    "decision": {"decision": "hired"},
    "score": {"score": "p"},
    "score with labels": {"score": "p", "target": "good", "favorable": True},
    "labels in 1,000 slices": {"score": "p", "target": "good", "favorable": True, "by": "applied", "period": "day"},
    "report of 1,000 slices": {"decision": "hired", "by": "applied", "period": "day"},
    **HIRING_CASES,
}


def write_table(path: Path, rows: int, query: str = _TABLE) -> None:
    duckdb.sql(query, params=[rows]).write_parquet(str(path))


def measure(case: str, path: Path) -> tuple[float, float]:
    """Return the case's seconds and this process's peak megabytes."""
    seconds = []
    limit = {"memory_limit": "512MB", "temp_directory": str(path.with_suffix(".tmp"))} if "512 MB" in case else {}
    with duckdb.connect(config={**limit}) as con:
        for _ in range(2):
            started = time.perf_counter()
            if case == "scan":
                con.execute("SELECT sum(hash(*COLUMNS(*))) FROM read_parquet(?)", [str(path)]).fetchall()
            else:
                audit = fairsql.audit(con, path, sensitive="sex", **CASES[case])
                if case.startswith("report"):
                    audit.report(path.with_suffix(".html"))
            seconds.append(time.perf_counter() - started)
    return min(seconds), peak_megabytes()


def in_new_process(function: Callable[..., Any], *arguments: object) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help=f"by default all of: {'; '.join(CASES)}")
    parser.add_argument("--rows", type=int, default=10_000_000)
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.cases if name not in CASES]:
        parser.error(f"There is no case {unknown[0]!r}. The cases are: {'; '.join(CASES)}.")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "scores.parquet")
        write_table(path, arguments.rows)
        applications = Path(folder, "applications.parquet")
        if not arguments.cases or HIRING_CASES.keys() & arguments.cases:
            write_table(applications, arguments.rows, _APPLICATIONS)
        seconds = {}
        for case in dict.fromkeys(["scan", *(arguments.cases or CASES)]):
            seconds[case], megabytes = in_new_process(measure, case, applications if case in HIRING_CASES else path)
            print(f"{case:24}{seconds[case]:7.2f} s{seconds[case] / seconds['scan']:7.1f} scans{megabytes:7.0f} MB")


if __name__ == "__main__":
    main()
