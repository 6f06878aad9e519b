"""How many lines a second `fairsql decide` answers, as a process between two pipes."""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

import duckdb

import fairsql
from benchmarks import data


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lines", type=int, default=200_000)
    count = parser.parse_args().lines
    with tempfile.TemporaryDirectory() as folder, duckdb.connect() as con:
        model = Path(folder, "model.json")
        fairsql.fit(con, data.ADULT).save(model)
        rows = con.read_parquet(data.ADULT).to_arrow_table().to_pylist()
        lines = "".join(f"{json.dumps(row)}\n" for row in islice(cycle(rows), count)).encode()
        for flags in ([], ["--reasons", "3"]):
            started = time.perf_counter()
            cpu_before = _cpu_seconds_of_children()
            command = [sys.executable, "-m", "fairsql", "decide", str(model), *flags]
            answers = subprocess.run(command, input=lines, capture_output=True, check=True).stdout.count(b"\n")
            seconds = time.perf_counter() - started
            cpu_seconds = _cpu_seconds_of_children() - cpu_before
            print(
                f"{' '.join(['decide', *flags])}: {answers:,} lines of Adult, start-up included: "
                f"{answers / seconds:,.0f} a second, {answers / cpu_seconds:,.0f} a processor second"
            )


def _cpu_seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


if __name__ == "__main__":
    main()
