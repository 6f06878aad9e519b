"""Blind scorecards on Adult: accuracy at each impact ratio, beside Fairlearn, and their time."""

import argparse
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest import mock

import duckdb
import numpy as np
import pandas as pd
from fairlearn.reductions import DemographicParity, ExponentiatedGradient
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import fairsql
from benchmarks import data
from benchmarks.accuracy import folds

BLIND = {"method": "afflr", "blind": True, "rate": "best", "monotone": data.ADULT_DIRECTIONS, "progress": False}
ROLES = ["income", "sex", "race"]
BY_AGE = {"sensitive": ["sex", "race", "age"], "bins": {"age": [40]}, "min_impact_ratio": 0.8}
# Fairlearn bounds each group's rate against the overall one. This gives a ratio of about 0.8 between the sexes.
PEER_BOUND = 0.86
Decider = Callable[[pd.DataFrame, pd.DataFrame], np.ndarray]


def ours(**options: Any) -> Decider:
    def decide(train: pd.DataFrame, test: pd.DataFrame) -> np.ndarray:
        with duckdb.connect() as con:
            scored = fairsql.fit(con, train, **BLIND, **options).predict(con, test.assign(position=range(len(test))))
            return scored.order("position").fetchnumpy()["fair_decision"]

    return decide


def peer(trees: bool) -> Decider:
    def decide(train: pd.DataFrame, test: pd.DataFrame) -> np.ndarray:
        x = pd.concat([train, test])[[name for name in train if name not in ROLES]]
        text = [not pd.api.types.is_numeric_dtype(x[name]) for name in x]
        if trees:
            rows = np.column_stack([pd.factorize(x[n])[0] + 1 if t else x[n] for n, t in zip(x, text, strict=True)])
            learner = HistGradientBoostingClassifier(categorical_features=text, random_state=0)
        else:
            numbers = [name for name, is_text in zip(x, text, strict=True) if not is_text]
            steps = (OneHotEncoder(), [n for n in x if n not in numbers]), (StandardScaler(), numbers)
            rows, learner = (
                make_column_transformer(*steps, sparse_threshold=0).fit_transform(x),
                LogisticRegression(max_iter=1000),
            )
        model = ExponentiatedGradient(learner, DemographicParity(ratio_bound=PEER_BOUND))
        model.fit(rows[: len(train)], (train["income"] == data.FAVORABLE) * 1, sensitive_features=train["sex"])
        return model.predict(rows[len(train) :], random_state=0)

    return decide


def held_out(adult: pd.DataFrame, decide: Decider, columns: list[str]) -> tuple[float, list[float]]:
    """The accuracy, and each column's impact ratio among its groups of 2% or more."""
    decided = pd.concat(test.assign(selected=decide(train, test) * 1) for train, test in folds(adult))
    ratios = []
    for column in columns:
        groups = decided.groupby(decided["age"] >= 40 if column == "age" else column)["selected"]
        rates = groups.mean()[groups.size() >= 0.02 * len(decided)]
        ratios.append(float(rates.min() / rates.max()))
    return float(np.mean(decided["selected"] == (decided["income"] == data.FAVORABLE))), ratios


def show(title: str, accuracy: float, ratios: list[float]) -> None:
    print(f"| {title} | {accuracy:.4f} | {', '.join(f'{ratio:.3f}' for ratio in ratios)} |", flush=True)


def by_ratio(adult: pd.DataFrame) -> None:
    cases = {
        "sex, 0.8": {"sensitive": ["sex"], "min_impact_ratio": 0.8},
        "sex and race, 0.8": {"sensitive": ["sex", "race"], "min_impact_ratio": 0.8},
        "sex and race, 0.9": {"sensitive": ["sex", "race"], "min_impact_ratio": 0.9},
        "sex, race and age from 40, 0.8": BY_AGE,
        "the same, with age as a feature": BY_AGE | {"features": [name for name in adult if name not in ROLES]},
    }
    for title, options in cases.items():
        show(title, *held_out(adult, ours(**options), options["sensitive"]))


def without_order(adult: pd.DataFrame) -> None:
    """What keeping the order of bins costs. No option turns it off, so the search is given no pairs to keep."""
    with mock.patch("fairsql._scorecards.blind_order.BinOrder.pairs", return_value=[]):
        for sensitive, ratio in ((["sex"], 0.8), (["sex", "race"], 0.8), (["sex", "race"], 0.9)):
            decide = ours(sensitive=sensitive, min_impact_ratio=ratio)
            show(f"{' and '.join(sensitive)}, {ratio}, in any order", *held_out(adult, decide, sensitive))


def repairs(adult: pd.DataFrame) -> None:
    """The decisions that a repair changes, and those that a fresh blind regression does at the same rate."""
    options = {"target": "income", "favorable": data.FAVORABLE, "progress": False}
    learning = {"method": "afflr", "monotone": data.ADULT_DIRECTIONS, "features": [n for n in adult if n not in ROLES]}
    cards = {
        "a regression on 5,000 of the rows": (adult.sample(5000, random_state=0), learning),
        "naive Bayes": (adult, learning | {"method": "affnb"}),
        "the regression that the fresh card starts from": (adult, learning),
    }
    print("\n| the given card | balanced | changed by a repair | by a fresh card | accuracy of each |")
    print("|---|---|--:|--:|--:|")

    def decided(rows: pd.DataFrame, **how: Any) -> tuple[fairsql.Model, np.ndarray]:
        with duckdb.connect() as con:
            model = fairsql.fit(con, rows, **how, **options)
            scored = model.predict(con, adult.assign(position=range(len(adult))))
            return model, np.asarray(scored.order("position").fetchnumpy()["fair_decision"])

    for title, (rows, how) in cards.items():
        given, before = decided(rows, sensitive=[], constraint="none", scale=(600, 50, 20), **how)
        for sensitive, ratio in ((["sex"], 0.8), (["sex", "race"], 0.9)):
            goal = {"sensitive": sensitive, "blind": True, "min_impact_ratio": ratio, "rate": float(before.mean())}
            rivals = [decided(adult, scorecard=given.scorecard, **goal)[1], decided(adult, **learning, **goal)[1]]
            changed = " | ".join(f"{np.sum(after != before):,}" for after in rivals)
            accuracies = ", ".join(f"{np.mean(after == (adult['income'] == data.FAVORABLE)):.3f}" for after in rivals)
            print(f"| {title} | {' and '.join(sensitive)}, {ratio} | {changed} | {accuracies} |", flush=True)


def beside_peers(adult: pd.DataFrame) -> None:
    """fairsql is asked for the ratio that the peer reached on held-out rows."""
    for title, trees in (("logistic regression", False), ("boosted trees", True)):
        accuracy, ratios = held_out(adult, peer(trees), ["sex"])
        show(f"ExponentiatedGradient over {title}", accuracy, ratios)
        show("fairsql at that ratio", *held_out(adult, ours(min_impact_ratio=round(ratios[0], 3)), ["sex"]))


def speed(rows: int, with_peer: bool) -> None:
    shared = {name: value for name, value in BLIND.items() if name != "blind"}
    with tempfile.TemporaryDirectory() as folder, duckdb.connect() as con:
        data.adult_shaped(path := Path(folder, "rows.parquet"), rows, key=False)
        jobs: dict[str, Callable[[], object]] = {
            "blind fit": lambda: fairsql.fit(con, path, min_impact_ratio=0.8, **BLIND),
            "alternatives": lambda: fairsql.alternatives(con, path, **shared),
        }
        if with_peer:
            jobs = {"the logistic peer": lambda: peer(False)(frame := pd.read_parquet(path), frame[:1])}
        for name, job in jobs.items():
            started, cpu = time.perf_counter(), time.process_time()
            job()
            seconds = f"{time.perf_counter() - started:.1f} s, {time.process_time() - cpu:.1f} s of processor time"
            print(f"{name}, {rows:,} rows: {seconds}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["ratios", "order", "peers", "repairs", "speed", "peer-speed"])
    parser.add_argument("--rows", type=int, default=1_000_000)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    adult = pd.read_parquet(data.ADULT)
    jobs = {
        "ratios": lambda: by_ratio(adult),
        "order": lambda: without_order(adult),
        "peers": lambda: beside_peers(adult),
        "repairs": lambda: repairs(adult),
        "speed": lambda: speed(arguments.rows, with_peer=False),
        "peer-speed": lambda: speed(arguments.rows, with_peer=True),
    }
    print("| balanced | held-out accuracy | held-out ratio |\n|---|--:|--:|")
    for part in arguments.parts:
        jobs[part]()


if __name__ == "__main__":
    main()
