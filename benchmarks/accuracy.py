"""Held-out accuracy at parity, beside boosted trees with Fairlearn, on the same five folds.

Dutch and German credit are read from the folder in FAIRSQL_DATA. No setting differs between the data sets.
"""

import argparse
import os
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import pandas as pd
from fairlearn.postprocessing import ThresholdOptimizer
from fairlearn.reductions import DemographicParity, ExponentiatedGradient
from sklearn.ensemble import HistGradientBoostingClassifier

import fairsql
from benchmarks.data import ADULT, FAVORABLE

FOLDS = 5
# Takes the training and the held-out rows, each with `sex` and a 0/1 `label`, and returns held-out decisions.
Method = Callable[[pd.DataFrame, pd.DataFrame], np.ndarray]


def tables(folder: Path) -> dict[str, pd.DataFrame]:
    adult = pd.read_parquet(ADULT).drop(columns="race")
    adult["label"] = adult.pop("income") == FAVORABLE
    dutch = pd.read_csv(folder / "dutch.csv").astype(str)
    dutch["label"] = dutch.pop("occupation") == "1"
    german = pd.read_csv(folder / "german.data", sep=" ", header=None).add_prefix("x")
    german["sex"] = np.where(german.pop("x8") == "A92", "female", "male")
    german["label"] = german.pop("x20") == 1
    return {
        name: frame.astype({"label": int}) for name, frame in [("Adult", adult), ("Dutch", dutch), ("German", german)]
    }


def ours(**options: Any) -> Method:
    def decide(train: pd.DataFrame, test: pd.DataFrame) -> np.ndarray:
        with duckdb.connect() as con:
            con.register("train", train)
            con.register("test", test.assign(position=range(len(test))))
            scored = fairsql.fit(con, "train", favorable=1, progress=False, **options).predict(con, "test")
            return scored.order("position").fetchnumpy()["fair_decision"]

    return decide


def peer(wrap: Callable[[HistGradientBoostingClassifier], Any], reads_group: bool = True) -> Method:
    def decide(train: pd.DataFrame, test: pd.DataFrame) -> np.ndarray:
        x = pd.concat([train, test]).drop(columns=["label"] if reads_group else ["label", "sex"])
        text = [not pd.api.types.is_numeric_dtype(x[name]) for name in x]
        x = np.column_stack([pd.factorize(x[n])[0] + 1 if t else x[n] for n, t in zip(x, text, strict=True)])
        model = wrap(HistGradientBoostingClassifier(categorical_features=text, random_state=0))
        model.fit(x[: len(train)], train["label"].to_numpy(), sensitive_features=train["sex"].to_numpy())
        groups = {"sensitive_features": test["sex"].to_numpy()} if reads_group else {}
        return model.predict(x[len(train) :], random_state=0, **groups)

    return decide


def thresholds(constraint: str) -> Method:
    return peer(
        lambda trees: ThresholdOptimizer(estimator=trees, constraints=constraint, predict_method="predict_proba")
    )


# Each with whether its gap is in true-positive rates.
METHODS: dict[str, tuple[Method, bool]] = {
    "defaults": (ours(), False),
    '`rate="best"`': (ours(rate="best"), False),
    '`method="afflr", rate="best"`': (ours(method="afflr", rate="best"), False),
    "trees + `ThresholdOptimizer`": (thresholds("demographic_parity"), False),
    "`blind=True`": (ours(blind=True), False),
    '`blind=True, method="afflr", rate="best"`': (ours(blind=True, method="afflr", rate="best"), False),
    "trees + `ExponentiatedGradient`, blind": (
        peer(lambda t: ExponentiatedGradient(t, DemographicParity()), False),
        False,
    ),
    '`method="afflr", rate="best", constraint="equal_opportunity"`': (
        ours(method="afflr", rate="best", constraint="equal_opportunity"),
        True,
    ),
    "trees + `ThresholdOptimizer`, equal opportunity": (thresholds("true_positive_rate_parity"), True),
}


def folds(frame: pd.DataFrame, seed: int = 0) -> list[tuple[pd.DataFrame, pd.DataFrame]]:
    fold = np.random.default_rng(seed).permutation(len(frame)) % FOLDS
    return [(frame[fold != k], frame[fold == k]) for k in range(FOLDS)]


def held_out(frame: pd.DataFrame, method: Method, favorable_only: bool) -> str:
    decided = np.zeros(len(frame), dtype=int)
    for train, test in folds(frame):
        decided[test.index] = method(train, test)
    rates = frame.assign(decided=decided)[frame["label"] >= favorable_only].groupby("sex")["decided"].mean()
    return f"{(decided == frame['label']).mean():.3f} / {rates.max() - rates.min():.3f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=["Adult", "Dutch", "German"])
    parser.add_argument("--only", default="", help="run only the rows whose title has this text")
    arguments = parser.parse_args()
    names = arguments.tables
    warnings.simplefilter("ignore")
    frames = tables(Path(os.environ.get("FAIRSQL_DATA", "../shared/data")))
    print(f"| accuracy / gap | {' | '.join(names)} |\n|---|{'--:|' * len(names)}")
    for title, method in METHODS.items():
        if arguments.only in title:
            print(f"| {title} | {' | '.join(held_out(frames[name], *method) for name in names)} |", flush=True)


if __name__ == "__main__":
    main()
