"""Simulated applicants whose groups are drawn from their probabilities, which are therefore calibrated."""

import numpy as np
import pyarrow as pa

GROUPS = ["white", "black", "hispanic", "asian", "multiple", "native"]
SHARES = {2: [0.6, 0.4], 3: [0.7, 0.2, 0.1], 4: [0.62, 0.15, 0.17, 0.06], 6: [0.6, 0.13, 0.17, 0.06, 0.03, 0.01]}


def people(rng, rows, shares, concentration=0.7):
    """Return each row's probabilities and its true group. A lower concentration makes the probabilities sharper."""
    probabilities = rng.dirichlet(concentration * np.array(shares), rows)
    group = (probabilities.cumsum(axis=1)[:, :-1] < rng.random((rows, 1))).sum(axis=1)
    return probabilities, group


def inferred(groups):
    return {"race": GROUPS[:groups]}


def decisions_table(rows, rates, seed=0):
    """Return a table in which each group of `truth` is `approved` at its rate, whatever its probabilities."""
    rng = np.random.default_rng(seed)
    probabilities, group = people(rng, rows, SHARES[len(rates)])
    approved = rng.random(rows) < np.take(rates, group)
    return pa.table(
        {
            **dict(zip(GROUPS, probabilities.T, strict=False)),
            "truth": np.take(GROUPS, group),
            "approved": approved,
            "repaid": approved ^ (rng.random(rows) < 0.2),
            "sex": rng.choice(["F", "M"], rows),
            "region": rng.choice(["north", "south"], rows),
            "applied": np.datetime64("2024-01-01") + rng.integers(0, 120, rows),
            "copies": rng.integers(0, 4, rows),
        }
    )


def loans_table(rows, groups=3, seed=0):
    """Return applicants whose features follow their true group, and whose label follows their features."""
    rng = np.random.default_rng(seed)
    probabilities, group = people(rng, rows, SHARES[groups])
    disadvantage = np.take([0, 0.9, 0.6, 0.1, 0.3, 0.5], group)
    income = rng.normal(-disadvantage, 1)
    history = rng.normal(-0.4 * disadvantage, 1)
    savings = rng.normal(0, 1, rows)
    rent = rng.normal(disadvantage, 1)
    odds = income + history + savings - 0.2 * rent
    return pa.table(
        {
            **dict(zip(GROUPS, probabilities.T, strict=False)),
            "truth": np.take(GROUPS, group),
            "sex": rng.choice(["F", "M"], rows),
            "income": income.round(2),
            "history": history.round(2),
            "savings": savings.round(2),
            "rent": rent.round(2),
            "repaid": rng.random(rows) < 1 / (1 + np.exp(-odds)),
        }
    )
