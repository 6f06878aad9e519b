"""Generated tables for the benchmarks."""

from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

ADULT = str(files("fairsql") / "_data" / "adult.parquet")
FAVORABLE = ">50K"
ADULT_DIRECTIONS = {"education_num": "up", "capital_gain": "up", "hours_per_week": "up"}
SPECIAL_CODES = [-9, -8, -7]
_RACE_SHARES = {
    "White": 0.58,
    "Black": 0.12,
    "Hispanic": 0.15,
    "Asian": 0.06,
    "Native": 0.007,
    "Other": 0.003,
    None: 0.08,
}
_BATCH_ROWS = 1_000_000
_RESAMPLED = 0.3


def adult_shaped(
    path: Path, rows: int, *, key: bool = True, race: bool = True, sites: bool = False, distinct: bool = False
) -> None:
    """Write Adult's columns: 11 features, `race`, `sex` and `income`.

    Each row starts as one of Adult's, and 30% of its cells come from other rows with the same label and sex.
    `key` adds a unique `id`, `sites` a five-valued `site`, and `distinct` four DOUBLE columns and a text `name`
    whose values all differ. `race=False` writes the same rows without that column.
    """
    adult = pq.read_table(ADULT).sort_by([("sex", "ascending"), ("income", "ascending")])
    sizes = adult.group_by(["sex", "income"], use_threads=False).aggregate([([], "count_all")])["count_all"].to_numpy()
    starts, stratum = sizes.cumsum() - sizes, np.repeat(np.arange(len(sizes)), sizes)
    random = np.random.default_rng(0)

    def batches() -> Iterator[pa.RecordBatch]:
        for first in range(0, rows, _BATCH_ROWS):
            n = min(_BATCH_ROWS, rows - first)
            base = random.integers(0, len(adult), n)
            start, size = starts[stratum[base]], sizes[stratum[base]]
            columns = {"id": pa.array(np.arange(first, first + n))}
            if sites:
                columns["site"] = pa.array(list("ABCDE")).take(random.integers(0, 5, n))
            if distinct:
                lift = stratum[base] % 2
                columns["balance"] = pa.array(random.lognormal(8 + lift / 2, 1))
                columns["latitude"] = pa.array(random.normal(40, 3, n))
                columns["rating"] = pa.array(random.normal(lift / 2, 1))
                columns["last_seen"] = pa.array(1.7e9 + 3e7 * random.random(n))
            for name in adult.column_names:
                other = start + (random.random(n) * size).astype(np.int64)
                columns[name] = adult[name].take(np.where(random.random(n) < _RESAMPLED, other, base))
            if not race:
                del columns["race"]  # only now, so that the other columns get the same random draws
            yield from pa.table(columns).combine_chunks().to_batches()

    schema = next(batches()).schema
    with duckdb.connect() as con:
        table = con.from_arrow(pa.RecordBatchReader.from_batches(schema, batches()))
        name = "md5(id::VARCHAR) AS name, " if distinct else ""
        table.project(name + ("*" if key else "* EXCLUDE (id)")).write_parquet(str(path))


def wide(path: Path, rows: int, features: int, groups: int) -> None:
    """Write `features` columns, in turn text, small integers and all-distinct DOUBLE, with `site` and `label`."""
    random = np.random.default_rng(0)
    label = random.random(rows) < 0.3
    columns = {}
    for i in range(features):
        value = random.normal(0.1 * label, 1)
        level = np.clip(np.floor(2 * value) + 5, 0, 9).astype(np.int32)
        columns[f"x{i}"] = (pa.array(list("abcdefghij")).take(level), level, value)[i % 3]
    columns["site"] = random.integers(0, groups, rows)
    columns["label"] = np.where(label, "approved", "rejected")
    pq.write_table(pa.table(columns), path)


def loans(path: Path, rows: int) -> None:
    """Write a lender's applications: an id, 50 features, four protected columns and `outcome`.

    42 features are continuous: amounts in cents, ratios, scores, and balances that are mostly zero. Some have gaps or
    the `SPECIAL_CODES`. Four are small counts and four are text. All depend on the same five hidden traits.
    The protected columns are `sex`, `race` (with small groups and blanks), `marital_status` and `age`. About a third
    of the applicants, mostly the riskier ones, were declined and so have no outcome.
    """
    shape = np.random.default_rng(0)
    loadings, risk = shape.normal(0, 0.4, (50, 5)), shape.normal(0, 0.7, 5)
    random = np.random.default_rng(1)

    def batch(first: int, n: int) -> pa.Table:
        female = random.random(n) < 0.45
        race = random.choice(len(_RACE_SHARES), n, p=list(_RACE_SHARES.values()))
        disadvantage = 0.2 * female + 0.15 * np.isin(race, [1, 2])
        traits = random.normal(-np.outer(disadvantage, np.sign(risk)), 1)
        columns = {"application_id": pa.array(np.arange(first, first + n))}
        for i, loading in enumerate(loadings):
            z, chance = traits @ loading + random.normal(0, 0.8, n), random.random(n)
            if i < 42:
                name, value = [
                    ("amount", np.round(np.exp(9 + z), 2)),
                    ("ratio", 1 / (1 + np.exp(-z))),
                    ("score", np.where(chance < 0.04, random.choice(SPECIAL_CODES, n), np.round(680 + 50 * z, 1))),
                    ("balance", np.where(z < 0.5, 0, np.round(np.exp(6 + z), 2))),
                ][i % 4]
                columns[f"{name}_{i}"] = pa.array(value, mask=(chance > 0.9) & (i % 3 == 0))
            elif i < 46:
                columns[f"count_{i}"] = pa.array(random.poisson(np.exp(z / 2)))
            else:
                columns[f"grade_{i}"] = pa.array(list("ABCDEFGH")).take(np.clip(1.5 * z + 4, 0, 7).astype(int))
        repaid = traits @ risk + random.logistic(0.5, 1, n) > 0
        declined = traits @ risk + random.logistic(1.2, 1.5, n) < 0
        columns["sex"] = pa.array(["Male", "Female"]).take(female.astype(int))
        columns["race"] = pa.array(list(_RACE_SHARES)).take(race)
        columns["marital_status"] = pa.array(["Married", "Single", "Separated"]).take(random.integers(0, 3, n))
        columns["age"] = pa.array(np.clip(random.normal(44 + 4 * traits[:, 0], 12), 18, 90).astype(int))
        columns["outcome"] = pa.array(["defaulted", "repaid"]).take(pa.array(repaid.astype(int), mask=declined))
        return pa.table(columns)

    step = _BATCH_ROWS // 10
    batches = (part for first in range(0, rows, step) for part in batch(first, min(step, rows - first)).to_batches())
    with duckdb.connect() as con:
        con.from_arrow(pa.RecordBatchReader.from_batches(batch(0, 1).schema, batches)).write_parquet(str(path))
