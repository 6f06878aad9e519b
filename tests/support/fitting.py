"""Small seeded tables, and ways to read a model's decisions on them."""

import logging
from contextlib import contextmanager

import numpy as np
import pyarrow as pa
import pytest

PAPER_METHODS = ["affnb", "cv2nb", "hffnb", "roc", "nb", "nbns"]
METHODS = [*PAPER_METHODS, "afflr"]
RATE_SLACK = 0.001  # how far tolerance= may move the overall rate


def people(rows=1000, seed=0, groups="FM", features=5):
    """Columns `sex`, `x0` on (text and small integers in turn) and `y`, with later groups favored."""
    rng = np.random.default_rng(seed)
    group = rng.integers(len(groups), size=rows)
    advantage = group / (len(groups) - 1)
    merit = rng.normal(size=rows) + 0.7 * advantage
    columns = {"sex": np.array(list(groups))[group]}
    for i in range(features):
        level = np.clip(np.rint(0.7 * merit + rng.normal(size=rows) + (i % 2) * advantage), -2, 3).astype(int)
        columns[f"x{i}"] = level if i % 2 else np.char.add("v", level.astype(str))
    return columns | {"y": np.where(merit + rng.normal(size=rows) / 2 > 0.8, "good", "bad")}


def put(con, columns, name="t"):
    con.register("staged", pa.table(columns))
    con.execute(f"CREATE OR REPLACE TABLE {name} AS FROM staged")
    con.unregister("staged")
    return columns


def scored(con, model, table="t", column="decision"):
    """One output column, in the table's own order."""
    return np.array([row[0] for row in model.predict(con, table).select(f"fair_{column}").fetchall()])


def rates(decisions, groups):
    return np.array([decisions[groups == group].mean() for group in np.unique(groups)])


def assert_nearest_rate(margins, rate, groups=None):
    """In each group, no other cutoff selects a share that is nearer the rate."""
    groups = np.zeros(len(margins)) if groups is None else groups
    for own in (margins[groups == group] for group in np.unique(groups)):
        least = min(abs((own >= cutoff).mean() - rate) for cutoff in (*np.unique(own), np.inf))
        assert abs((own >= 0).mean() - rate) == pytest.approx(least, abs=1e-12)


def accuracy(decisions, columns):
    return (decisions == (columns["y"] == "good")).mean()


def bins_of(model, feature):
    """The rows in each of a feature's bins, over all groups."""
    found = {}
    for row in model.scorecard.to_pylist():
        if row["feature"] == feature:
            found[row["bin"]] = found.get(row["bin"], 0) + row["rows"]
    return found


def assert_selects_what_it_says(con, model, table="t", weight="1"):
    """The scoring query selects exactly the weight that `Model.groups` reports."""
    totals = f"sex, sum({weight}), sum({weight} * fair_decision::INT)"
    found = model.predict(con, table).filter("fair_decision IS NOT NULL").aggregate(totals, "sex").fetchall()
    found = {sex: (float(rows), float(selected)) for sex, rows, selected in found if rows}
    said = {g["sex"]: (g["rows"], g["rows"] * g["selection_rate"]) for g in model.groups.to_pylist() if g["rows"]}
    assert found.keys() == said.keys()
    for sex in said:
        assert found[sex] == pytest.approx(said[sex], abs=1e-6)


@contextmanager
def after_each_statement(action):
    """Calls `action` with the text of each statement, through fairsql's log."""
    handler, logger = logging.Handler(), logging.getLogger("fairsql")
    handler.addFilter(lambda record: record.levelno == logging.DEBUG)  # the count of passes is INFO
    handler.emit = lambda record: action(record.getMessage())
    level = logger.level
    logger.addHandler(handler)
    logger.setLevel(logging.DEBUG)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)


def as_arrays(columns):
    x = [values for name, values in columns.items() if name.startswith("x")]
    return x, (columns["y"] == "good") * 1, (columns["sex"] == "M") * 1


# For `applicants`. With the few bins that a fit learns, tied scores leave steps of 0.1 or more between possible ratios.
FINE_BINS = {"income": list(range(10, 80, 5)), "age": list(range(20, 75, 5))}


def applicants(rows=3000, seed=0):
    """Loans, where arrears are bad and income is good. Group B has more arrears and less income."""
    rng = np.random.default_rng(seed)
    b, race = rng.random(rows) < 0.4, rng.choice(["r1", "r2", "r3"], rows, p=[0.5, 0.3, 0.2])
    arrears = np.minimum(rng.poisson(0.8 + 0.7 * b), 8)
    income = np.round(np.exp(rng.normal(3.5 - 0.3 * b - 0.2 * (race == "r3"), 0.5)), 2)
    region = np.char.add("z", np.clip(np.rint(rng.normal(2 + b + (race == "r3"), 1.2)), 0, 6).astype(int).astype(str))
    age = rng.integers(18, 75, rows)
    good = rng.logistic(size=rows) < 1.5 * (np.log(income) - 3.5) - 0.7 * arrears + 0.5 + np.sin(age / 6) / 2
    columns = {"id": np.arange(rows), "sex": np.where(b, "B", "A"), "race": race, "arrears": arrears, "income": income}
    return columns | {"region": region, "age": age, "y": np.where(good, "good", "bad")}


def points_of(model, feature, **group):
    """A feature's points by bin, in one group's card or in the only one."""
    rows = [row for row in model.scorecard.to_pylist() if row["feature"] == feature and group.items() <= row.items()]
    return {row["bin"]: row["points"] for row in rows}
