"""Tables for the engine tests."""

from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import numpy as np
import pyarrow as pa

ROLES = {"target": "select", "favorable": "it's ${ok}", "sensitive": "group"}
ODD_TEXT = ["O'Brien", "a\\'b", "50%", "${x}", "'); DROP TABLE t; --", "%s", "tab\there", "Ünï", "ünï", " padded "]
ODD_TEXT += ["PADDED", "", None, "back`tick", ":name ?", "{braces}"]


def awkward(rows=1500):
    """Awkward names and values, in each type that every engine has. Every feature bears on the label."""
    random = np.random.default_rng(5)
    group = random.integers(0, 2, rows)
    label = random.random(rows) < 0.25 + 0.3 * group

    def level(levels):
        return np.clip(random.normal(levels * (0.4 + 0.2 * label), levels / 4), 0, levels - 1).astype(int).tolist()

    def sometimes(values, *others):
        return [others[i % len(others)] if i % 17 == 0 else value for i, value in enumerate(values)]

    # Hours around a night on which the clocks went back, a little past each whole second.
    moments = [datetime(2021, 11, 6, 12, 0, 0, 999_999) + timedelta(minutes=20 * n) for n in level(120)]
    extremes = [float("nan"), None, float("inf"), -float("inf"), -0.0, 1e300, 5e-324]
    return pa.table(
        {
            "id": pa.array(range(rows), pa.int64()),
            "group": [[["F", " f"], ["M'", "m'"]][g][i % 5 == 0] for i, g in enumerate(group)],
            "end": [ODD_TEXT[n] for n in level(len(ODD_TEXT))],
            "a.b": sometimes([f"town {n}" for n in level(500)], None),
            "hours-per-week": pa.array(sometimes(level(90), None), pa.int16()),
            "größe": sometimes((random.lognormal(label, 1) * random.choice([-1, 1, 1], rows)).tolist(), *extremes),
            'x"y': pa.array(sometimes([n / 10 for n in level(12)], float("nan")), pa.float32()),
            "50% `off`": pa.array([Decimal(n) / 10 for n in level(60)], pa.decimal128(9, 2)),
            "Flag": sometimes([n > 1 for n in level(4)], None),
            "born": sometimes([date(1969, 11, 1) + timedelta(days=n) for n in level(120)], None),
            "local": pa.array(moments, pa.timestamp("us")),
            "zoned": pa.array([moment.replace(tzinfo=UTC) for moment in moments[::-1]], pa.timestamp("us", "UTC")),
            "constant": ["same"] * rows,
            "nothing": pa.nulls(rows, pa.string()),
            "weight": random.choice([0, 0.1, 1, 2.5], rows),
            "select": sometimes(np.where(label, "it's ${ok}", "no\\").tolist(), None),
        }
    )


def as_named_on(warehouse, table):
    """Trino keeps every column's name in lower case, and ClickHouse has no time without a zone."""
    if warehouse.name == "clickhouse" and "local" in table.column_names:
        zoned = table["local"].cast(pa.timestamp("us", "UTC"))
        return table.set_column(table.column_names.index("local"), "local", zoned)
    return table.rename_columns([name.lower() for name in table.column_names]) if warehouse.name == "trino" else table


def people(rows=400):
    """A plain table whose few distinct scores leave many rows on each cutoff."""
    random = np.random.default_rng(1)
    sex = random.integers(0, 2, rows)
    hired = random.random(rows) < 0.3 + 0.2 * sex
    return pa.table(
        {
            "id": pa.array(range(rows), pa.int64()),
            "sex": np.array(["F", "M"])[sex],
            "degree": np.array(["none", "bachelor", "master"])[random.binomial(2, 0.3 + 0.3 * hired)],
            "years": random.binomial(5, 0.3 + 0.2 * hired + 0.1 * sex),
            "outcome": np.where(hired, "approved", "rejected"),
        }
    )


def wide(rows, features, groups):
    random = np.random.default_rng(2)
    label = random.random(rows) < 0.4
    columns = {}
    for i in range(features):
        level = random.binomial(3, 0.45 + 0.1 * label)
        columns[f"x{i}"] = level if i % 2 else np.array(list("abcd"))[level]
    roles = {"id": np.arange(rows), "site": np.arange(rows) % groups}
    return pa.table(columns | roles | {"outcome": np.where(label, "approved", "rejected")})
