"""Random exports of an applicant-tracking system, and their figures by plain pandas."""

import numpy as np
import pandas as pd
import pytest

STEPS = ["applied", "screened", "interviewed", "offered"]


def export(seed, rows=400, *, blanks=True):
    """People apply several times, to one job or several. `step` is the index of the furthest step in `stage`."""
    rng = np.random.default_rng(seed)
    who = rng.integers(rows // 2, size=rows)
    table = pd.DataFrame(
        {
            "who": [f"c{number}" for number in who],
            "sex": np.array(["F", "M"])[who % 2],
            "race": np.array(["a", "b", "c"])[who % 3],
            "job": rng.choice(["clerk", "driver", "nurse", "porter"], rows),
            "site": rng.integers(2, size=rows),
            "step": rng.choice(4, rows, p=[0.3, 0.25, 0.2, 0.25]).astype(float),
            "w": rng.integers(4, size=rows),
        }
    )
    if blanks:
        table.loc[rng.random(rows) < 0.04, "sex"] = "F"
        for column in ("who", "sex", "race", "job", "step"):
            table.loc[rng.random(rows) < 0.05, column] = None
    table["stage"] = table["step"].map(dict(enumerate(STEPS)))
    return table


def by_person(table):
    """Each row gets a person, and that person's group, which is missing where their rows disagree."""
    table = table.assign(who=table["who"].fillna(pd.Series(table.index.map("row {}".format), table.index)))
    for column in ("sex", "race"):
        values = table.groupby("who")[column]
        table[column] = values.transform("first").where(values.transform("nunique") == 1)
    return table


def units(table, start, goal, keys=(), *, person=False, weight=None):
    """A row for each thing that counts, with its weight `n` and the weight `k` that was selected."""
    table = table.fillna({"sex": "-", "race": "-", "job": "-"})
    if person:
        table = table.groupby(["who", "sex", "race", *keys], as_index=False)["step"].max()
    table = table[table["step"] >= start]
    n = table[weight] if weight else 1
    return table.assign(n=n, k=n * (table["step"] >= goal)).query("n > 0")


def group_of(row, sensitive):
    return tuple(row[column] or "-" for column in sensitive)


def assert_equals_pandas(audit, table, start, goal, sensitive, **counting):
    """Compare the counts and, within each job, the shortfalls."""
    totals = units(table, start, goal, **counting).groupby(sensitive)[["n", "k"]].sum()
    expected = {key if isinstance(key, tuple) else (key,): (n, k) for key, n, k in totals.itertuples()}
    rows = [row for row in audit.groups.to_pylist() if row["rows"] > row["unscored"]]
    assert {group_of(row, sensitive): (row["rows"] - row["unscored"], row["selected"]) for row in rows} == expected

    in_jobs = units(table, start, goal, ["job"], **counting)
    cells = {key: cell.groupby("job")[["n", "k"]].sum() for key, cell in in_jobs.groupby(sensitive)}
    for reference in (cells[group_of(row, sensitive)] for row in rows if row["reference"]):
        for row in rows:
            both = cells[group_of(row, sensitive)].join(reference.add_suffix("_ref"), how="inner")
            if row["reference"] or row["set_aside"] or both.empty:
                assert row["controlled_shortfall"] is None
            else:
                shortfall = both.eval("n * (k + k_ref) / (n + n_ref) - k").sum()
                assert row["controlled_shortfall"] == pytest.approx(shortfall, abs=1e-9)
