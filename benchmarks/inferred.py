"""Audits of inferred groups: how each estimate errs, and the time and memory for six groups. Needs Linux."""

import argparse
import tempfile
import time
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa

import fairsql
from benchmarks.audits import in_new_process
from benchmarks.cases import peak_megabytes

_GROUPS = ["white", "black", "hispanic", "api", "aian", "multiple"]
# What being in the second group takes from the chance of approval, and what living only among that group does.
_CAUSES = {
    "the group alone": (0.21, 0),
    "the address alone": (0, 0.35),
    "both, the same way": (0.1, 0.2),
    "both, opposite ways": (0.3, -0.25),
}


def ratios_by_cause(rows: int) -> dict[str, tuple[float, float, float]]:
    """Return the true, the estimated and the weighted impact ratio, for each thing that a decision may depend on."""
    rng = np.random.default_rng(0)
    black = rng.beta(0.3, 0.9, rows)  # the share in a person's neighbourhood
    is_black = rng.random(rows) < black
    ratios = {}
    with duckdb.connect() as con:
        for cause, (by_group, by_address) in _CAUSES.items():
            approved = rng.random(rows) < 0.6 - by_group * is_black - by_address * black
            table = pa.table({"white": 1 - black, "black": black, "approved": approved})
            audit = fairsql.audit(con, table, decision="approved", inferred={"race": _GROUPS[:2]}, reference="white")
            row = audit.groups.to_pylist()[1]
            true = approved[is_black].mean() / approved[~is_black].mean()
            ratios[cause] = (float(true), row["impact_ratio"], row["weighted_ratio"])
    return ratios


def write_table(path: Path, rows: int) -> None:
    odds = ", ".join(f"(hash(i, {n}) / 2 ** 64) ** {2 + 6 * n} AS {name}" for n, name in enumerate(_GROUPS))
    scaled = ", ".join(f"{name} / ({' + '.join(_GROUPS)}) AS {name}" for name in _GROUPS)
    query = f"SELECT {scaled}, hash(i) % 3 = 0 AS approved FROM (SELECT i, {odds} FROM range(?) AS r(i))"
    duckdb.sql(query, params=[rows]).write_parquet(str(path))


def measure(case: str, path: Path) -> tuple[float, float, float]:
    """Return the seconds and CPU seconds of the faster of two runs, and this process's peak megabytes."""
    times = []
    with duckdb.connect() as con:
        for _ in range(2):
            started = np.array([time.perf_counter(), time.process_time()])
            if case == "scan":
                con.execute("SELECT sum(hash(*COLUMNS(*))) FROM read_parquet(?)", [str(path)]).fetchall()
            else:
                str(fairsql.audit(con, path, decision="approved", inferred={"race": _GROUPS}))
            times.append(np.array([time.perf_counter(), time.process_time()]) - started)
    seconds, cpu_seconds = np.min(times, axis=0)
    return seconds, cpu_seconds, peak_megabytes()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000_000, help="of the table that is timed")
    arguments = parser.parse_args()
    print(f"{'the decision depends on':24}{'true':>8}{'estimated':>11}{'weighted':>10}")
    for cause, (true, estimated, weighted) in ratios_by_cause(200_000).items():
        print(f"{cause:24}{true:8.2f}{estimated:11.2f}{weighted:10.2f}")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "probabilities.parquet")
        in_new_process(write_table, path, arguments.rows)
        scan_seconds, scan_cpu_seconds, _ = in_new_process(measure, "scan", path)
        seconds, cpu_seconds, megabytes = in_new_process(measure, "audit", path)
    print(
        f"\nThe audit took {seconds:.2f} s and {megabytes:.0f} MB: {seconds / scan_seconds:.1f} scans, "
        f"or {cpu_seconds / scan_cpu_seconds:.1f} by CPU time."
    )


if __name__ == "__main__":
    main()
