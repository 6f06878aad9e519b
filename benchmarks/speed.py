"""Time fairsql on DuckDB against its peers and an earlier commit. Needs Linux, for the memory figures.

Each case runs in its own process, in turns. Reading the table is timed; importing fairsql is not.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from benchmarks.cases import CASES, write_table

ROOT = Path(__file__).parents[1]
RATIOS = [
    ("pandas stack", "fit"),
    ("NumPy", "fit"),
    ("fit", "floor"),
    ("fit", "fit without race"),
    ("given scorecard", "fit"),
    ("loans: given scorecard", "loans: fit"),
    ("fit, 10x the rows", "fit"),
    ("loans: fit", "loans: floor"),
    ("view", "floor"),
    ("view, 3 reasons", "view"),
    ("write_scores", "plain COPY"),
    ("audit", "floor, scored table"),
    ("500 features", "125 features"),
]


@dataclass(frozen=True)
class Measured:
    seconds: float
    fastest: float
    megabytes: float
    rates: dict[str, float] | None

    @staticmethod
    def of(runs: list[dict]) -> "Measured":
        seconds = [run["seconds"] for run in runs]
        return Measured(statistics.median(seconds), min(seconds), max(r["megabytes"] for r in runs), runs[0]["rates"])


Results = dict[str, Measured]


def unpacked(commit: str, folder: Path) -> Path:
    """A folder that holds the package as it was at that commit."""
    archive = subprocess.run(["git", "archive", commit, "fairsql"], check=True, stdout=subprocess.PIPE, cwd=ROOT)
    subprocess.run(["tar", "-x"], input=archive.stdout, check=True, cwd=folder)
    return folder


def measure(names: list[str], folder: Path, rows: int, repeats: int, earlier: Path | None) -> tuple[Results, Results]:
    """Today's figures, and the earlier package's."""
    for name in names:
        write_table(folder, CASES[name].table, rows)
    runs: dict[tuple[str, Path], list[dict]] = {
        (name, package): []
        for name in names
        for package in (ROOT, earlier)
        if package == ROOT or (package and CASES[name].compared)
    }
    for turn in range(repeats):
        for (name, package), own in runs.items():
            command = [sys.executable, "-P", "-m", "benchmarks.cases", name, str(folder), str(rows)]
            # Bytecode is cached, as in a user's install: without it, a late import is timed as a compilation.
            env = os.environ | {"PYTHONPATH": f"{package}{os.pathsep}{ROOT}", "PYTHONDONTWRITEBYTECODE": ""}
            own.append(json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE, env=env).stdout))
            print(
                f"turn {turn + 1}: {name}{'' if package == ROOT else ', earlier'}, {own[-1]['seconds']:.2f} s",
                file=sys.stderr,
            )
    now, then = (
        {name: Measured.of(own) for (name, at), own in runs.items() if at == package} for package in (ROOT, earlier)
    )
    return now, then


def report(found: Results, earlier: Results) -> str:
    lines = [
        "| case | median | fastest | peak memory | earlier median | earlier memory | speed-up |",
        "|---" + "|--:" * 6 + "|",
    ]
    for name, now in found.items():
        then = earlier.get(name)
        before = (
            f"{then.seconds:.2f} s | {then.megabytes:,.0f} MB | {then.seconds / now.seconds:.2f}" if then else "| |"
        )
        lines.append(f"| {name} | {now.seconds:.2f} s | {now.fastest:.2f} s | {now.megabytes:,.0f} MB | {before} |")
    lines += ["", "| ratio of medians | |", "|---|--:|"]
    lines += [f"| {a} / {b} | {found[a].seconds / found[b].seconds:.2f} |" for a, b in RATIOS if {a, b} <= found.keys()]
    return "\n".join(lines)


def disagreements(found: dict[str, Measured]) -> list[str]:
    """Every contender must equalise the rates, and NumPy must select at fairsql's rate."""
    rates = {name: m.rates for name, m in found.items() if m.rates}
    wrong = [name for name, own in rates.items() if abs(own["Male"] - own["Female"]) > 0.02]
    if {"fit", "NumPy"} <= rates.keys() and any(abs(rates["fit"][s] - r) > 0.002 for s, r in rates["NumPy"].items()):
        wrong.append("NumPy")
    return [f"{name} selects {rates[name]}" for name in wrong]


def draw(found: dict[str, Measured], rows: int, path: Path) -> None:
    from matplotlib.figure import Figure

    names = {"pandas stack": "pandas stack", "NumPy": "hand-written NumPy", "fit": "fairsql", "floor": "one scan"}
    figure = Figure(figsize=(8, 2.4), layout="constrained")
    figure.suptitle(f"Fitting {rows:,} rows of Parquet")
    panels = [("seconds", "seconds", "{:.2f}"), ("megabytes", "peak memory, MB", "{:,.0f}")]
    for axes, (field, title, form) in zip(figure.subplots(1, 2, sharey=True), panels, strict=True):
        colours = ["#0072b2" if name == "fit" else "#999999" for name in names]
        bars = axes.barh(list(names.values()), [getattr(found[name], field) for name in names], color=colours)
        axes.bar_label(bars, fmt=form, padding=3)
        axes.set(xlabel=title, xticks=[], ylim=(len(names) - 0.5, -0.5))
        axes.margins(x=0.18)
        axes.spines[["top", "right", "bottom"]].set_visible(False)
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help=f"by default all of: {'; '.join(CASES)}")
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--against", metavar="COMMIT", help="also run fairsql as it was at this commit")
    parser.add_argument("--folder", type=Path, help="keep the generated tables here for the next run")
    parser.add_argument("--chart", type=Path, help="write the chart to this PNG file")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.cases if name not in CASES]:
        parser.error(f"There is no case {unknown[0]!r}. The cases are: {'; '.join(CASES)}.")
    with tempfile.TemporaryDirectory() as scratch:
        folder = (arguments.folder or Path(scratch)).resolve()
        folder.mkdir(exist_ok=True)
        earlier = unpacked(arguments.against, Path(scratch)) if arguments.against else None
        found, before = measure(arguments.cases or list(CASES), folder, arguments.rows, arguments.repeats, earlier)
    print(report(found, before))
    if arguments.chart:
        draw(found, arguments.rows, arguments.chart)
    if wrong := disagreements(found):
        sys.exit("The contenders disagree: " + "; ".join(wrong))


if __name__ == "__main__":
    main()
