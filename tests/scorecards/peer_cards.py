"""Fit optbinning's or scorecardpy's card on German credit, and save its totals beside fairsql's.

It runs in the peers' own virtual environment, as `python -m tests.scorecards.peer_cards PEER GERMAN_DATA FOLDER`.
"""

import sys
import warnings
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

import fairsql

NO_FILE = -9


def german_credit(path):
    """The table, in which some ages and savings are missing, and some amounts are a special code."""
    frame = pd.read_csv(path, sep=" ", header=None).add_prefix("x")
    frame["good"] = (frame.pop("x20") == 1).astype(int)
    frame["x12"] = frame.x12.mask(frame.index % 17 == 0)
    frame["x5"] = frame.x5.mask(frame.index % 19 == 0)
    frame["x4"] = frame.x4.mask(frame.index % 13 == 0, NO_FILE)
    return frame.astype({name: object for name in frame if not pd.api.types.is_numeric_dtype(frame[name])})


def by_optbinning(frame):
    from optbinning import BinningProcess, Scorecard

    features = frame.drop(columns="good")
    text = [name for name in features if features[name].dtype == object]
    process = BinningProcess(list(features), categorical_variables=text, special_codes=[NO_FILE])
    scaling = {"pdo": 20, "odds": 50, "scorecard_points": 600}
    card = Scorecard(process, LogisticRegression(), scaling_method="pdo_odds", scaling_method_params=scaling)
    card.fit(features, 1 - frame.good, metric_special="empirical", metric_missing="empirical")
    tables = {style: card.table(style) for style in ("summary", "detailed")}
    return tables, card.score(features)


def by_scorecardpy(frame):
    import scorecardpy

    table = frame.drop(columns="good").assign(bad=1 - frame.good)
    bins = scorecardpy.woebin(table, y="bad", special_values={"x4": [NO_FILE]}, no_cores=1)
    evidence = scorecardpy.woebin_ply(table, bins, no_cores=1).drop(columns="bad")
    card = scorecardpy.scorecard(bins, LogisticRegression().fit(evidence, table.bad), evidence.columns)
    return {"dict": card, "frame": pd.concat(card.values())}, scorecardpy.scorecard_ply(table, card).score


def our_totals(frame, card, **options):
    with duckdb.connect() as con:
        rows = frame.assign(position=np.arange(len(frame)))
        model = fairsql.fit(con, rows, scorecard=card, rate=0.7, target="good", favorable=1, sensitive=[], **options)
        return model.predict(con, rows, points=True).order("position").fetchnumpy()["fair_points"]


def main(peer, german, folder):
    warnings.simplefilter("ignore")
    frame = german_credit(german)
    cards, theirs = {"optbinning": by_optbinning, "scorecardpy": by_scorecardpy}[peer](frame)
    options = {"special": {"x4": [NO_FILE]}} if peer == "optbinning" else {}
    totals = {"theirs": np.asarray(theirs)}
    for form, card in cards.items():
        totals[form] = our_totals(frame, card, **options)
        if isinstance(card, pd.DataFrame):
            card.to_csv(path := Path(folder, f"{form}.csv"))
            totals[f"{form} from CSV"] = our_totals(frame, path, **options)
    pd.DataFrame(totals).to_csv(Path(folder, "totals.csv"), index=False)


if __name__ == "__main__":
    main(*sys.argv[1:])
