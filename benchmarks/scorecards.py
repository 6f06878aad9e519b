"""Monotone scorecards beside optbinning's, on the same folds and with the same directions.

Dutch and German credit are read from the folder in FAIRSQL_DATA.
"""

import argparse
import os
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import pandas as pd
from optbinning import BinningProcess, Scorecard
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import fairsql
from benchmarks import data
from benchmarks.accuracy import folds, tables

# Dutch's integers are codes, and only those of education are given a direction.
DIRECTIONS = {
    "Adult": data.ADULT_DIRECTIONS,
    "Dutch": {"edu_level": "up"},
    "German": {"x1": "down", "x4": "down", "x7": "down", "x12": "up"},
}
BASELINE = {"method": "afflr", "constraint": "none", "progress": False}
Scorer = Callable[[pd.DataFrame, pd.DataFrame], np.ndarray]


def ours(column: str, **options: Any) -> Scorer:
    def score(train: pd.DataFrame, test: pd.DataFrame) -> np.ndarray:
        with duckdb.connect() as con:
            model = fairsql.fit(con, train, favorable=1, **BASELINE, **options)
            scored = model.predict(con, test.assign(position=range(len(test))), probability=True)
            return scored.order("position").fetchnumpy()[column]

    return score


def optbinning_card(x: pd.DataFrame, y: np.ndarray, directions: dict[str, str]) -> Scorecard:
    """The other numbers keep optbinning's own default, which picks a shape for each."""
    trends = {
        name: {"monotonic_trend": "ascending" if way == "up" else "descending"} for name, way in directions.items()
    }
    text = [name for name in x if not pd.api.types.is_numeric_dtype(x[name])]
    process = BinningProcess(list(x), categorical_variables=text, binning_fit_params=trends)
    return Scorecard(process, LogisticRegression(max_iter=1000)).fit(x.astype(dict.fromkeys(text, object)), y)


def peer(directions: dict[str, str]) -> Scorer:
    def score(train: pd.DataFrame, test: pd.DataFrame) -> np.ndarray:
        card = optbinning_card(train.drop(columns=["label", "sex"]), train["label"].to_numpy(), directions)
        return card.predict_proba(test.astype({n: object for n in test if test[n].dtype.kind in "OT"}))[:, 1]

    return score


def held_out(
    frame: pd.DataFrame, scorer: Scorer, figure: Callable[[pd.Series, np.ndarray], float], seed: int = 0
) -> float:
    return float(np.mean([figure(test["label"], scorer(train, test)) for train, test in folds(frame, seed)]))


def ranking(frames: dict[str, pd.DataFrame]) -> None:
    print("| held-out AUC | fairsql | optbinning |\n|---|--:|--:|")
    for name, directions in DIRECTIONS.items():
        frame = frames[name].astype(dict.fromkeys(directions, int))
        scorers = (ours("fair_margin", monotone=directions), peer(directions))
        # On a small table, the luck of the folds moves an AUC by more than the libraries differ.
        seeds = range(10 if name == "German" else 1)
        means = [np.mean([held_out(frame, scorer, roc_auc_score, seed) for seed in seeds]) for scorer in scorers]
        print(f"| {name} | {' | '.join(f'{mean:.4f}' for mean in means)} |", flush=True)


def decisions(frames: dict[str, pd.DataFrame]) -> None:
    def cost(label: pd.Series, selected: np.ndarray) -> float:
        return float(np.mean(5 * (selected & (label == 0)) + (~selected & (label == 1))))

    for title, monotone in (("free", None), ("monotone", data.ADULT_DIRECTIONS)):
        found = held_out(
            frames["Adult"], ours("fair_decision", rate="best", monotone=monotone), lambda y, d: np.mean(y == d)
        )
        print(f"Adult, {title}: accuracy {found:.4f}", flush=True)
    for ratio in (None, 5):
        scorer = ours("fair_decision", rate="best", cost_ratio=ratio, monotone=DIRECTIONS["German"])
        print(f"German, cost_ratio={ratio}: cost per row {held_out(frames['German'], scorer, cost):.3f}", flush=True)


def speed(rows: int) -> None:
    def theirs(path: Path) -> None:
        frame = pd.read_parquet(path)
        label = (frame["income"] == data.FAVORABLE).to_numpy() * 1
        optbinning_card(frame.drop(columns=["income", "race", "sex"]), label, data.ADULT_DIRECTIONS)

    def own(path: Path) -> None:
        fairsql.fit(duckdb.connect(), path, monotone=data.ADULT_DIRECTIONS, **BASELINE)

    with tempfile.TemporaryDirectory() as folder:
        data.adult_shaped(path := Path(folder, "rows.parquet"), rows, key=False)
        for name, job in (("fairsql", own), ("optbinning", theirs)) * 2:
            started = time.perf_counter()
            job(path)
            print(f"{name}, {rows:,} rows: {time.perf_counter() - started:.2f} s", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["ranking", "decisions", "speed"])
    parser.add_argument("--rows", type=int, default=1_000_000)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    frames = tables(Path(os.environ.get("FAIRSQL_DATA", "../shared/data")))
    jobs = {
        "ranking": lambda: ranking(frames),
        "decisions": lambda: decisions(frames),
        "speed": lambda: speed(arguments.rows),
    }
    for part in arguments.parts:
        jobs[part]()


if __name__ == "__main__":
    main()
