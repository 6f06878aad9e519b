"""A lender's table and its scorecard, whose points are also worked out without fairsql."""

import numpy as np
import pandas as pd
import pyarrow as pa

ROLES = {"target": "repaid", "favorable": 1, "sensitive": "sex"}
CARD = [
    ("basepoints", None, 400, None),
    ("income", "under 40", 10, "Low income"),
    ("income", "[40, 55)", 32.125, "Low income"),
    ("income", "55 and over", 61, None),
    ("income", "missing", 5, "Too little is known"),
    ("bureau", "<= 24", 20, "File is too young"),
    ("bureau", "> 24", 58.5, None),
    ("bureau", "special -9", 12, "No credit file"),
    ("bureau", "missing", 15, "Too little is known"),
    ("home", "own, mortgage", 45, None),
    ("home", "rent", -3.25, None),
]


def as_table(card):
    names = ("feature", "bin", "points", "reason")
    columns = dict(zip(names, zip(*card, strict=True), strict=True))
    return pa.table({name: [None if cell is None else str(cell) for cell in cells] for name, cells in columns.items()})


def loans(rows=1200, seed=0):
    """Applicants, some of whom live on a boat, for which `CARD` has no bin."""
    random = np.random.default_rng(seed)
    woman = random.random(rows) < 0.4
    income = np.round(random.normal(50, 12, rows) - 5 * woman, 1)
    bureau = np.where(random.random(rows) < 0.1, -9, random.integers(0, 80, rows))
    home = random.choice(["own", "mortgage", "rent", "boat"], rows, p=[0.3, 0.3, 0.35, 0.05])
    log_odds = (income - 50) / 10 + (bureau - 30) / 35 - (home == "rent") + 0.5
    return pd.DataFrame(
        {
            "id": np.arange(rows),
            "sex": np.where(woman, "F", "M"),
            "income": np.where(random.random(rows) < 0.1, np.nan, income),
            "bureau": np.where(random.random(rows) < 0.1, np.nan, bureau),
            "home": home,
            "bankrupt": random.random(rows) < np.where(woman, 0.1, 0.04),
            "copies": random.integers(1, 4, rows),
            "repaid": (random.logistic(size=rows) < log_odds).astype(int),
        }
    )


def points_by_hand(frame):
    income = frame.income
    bureau = frame.bureau
    home = frame.home.map({"own": 45, "mortgage": 45, "rent": -3.25})
    return {
        "income": np.select([income.isna(), income < 40, income < 55], [5, 10, 32.125], 61),
        "bureau": np.select([bureau.isna(), bureau == -9, bureau <= 24], [15, 12, 20], 58.5),
        "home": home.fillna(np.ceil(home.mean() * 1000) / 1000).to_numpy(),
    }


def by_hand(frame):
    return 400 + sum(points_by_hand(frame).values())
