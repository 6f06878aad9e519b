"""Results as pyarrow tables."""

from collections.abc import Mapping, Sequence

import pyarrow as pa

from fairsql._audit.metrics import ratio
from fairsql._cutoffs.priors import implied_prior
from fairsql._model.columns import Column, Value
from fairsql._model.fitted import Fitted
from fairsql._model.roles import Groups

_TYPES = {
    "text": pa.string(),
    "boolean": pa.bool_(),
    "integer": pa.int64(),
    "number": pa.float64(),
    "date": pa.date32(),
    "timestamp": pa.timestamp("us"),
    "instant": pa.timestamp("us", "UTC"),
}


def values_array(column: Column, values: Sequence[Value]) -> pa.Array:
    return pa.array([column.native(value) for value in values], _TYPES["text" if column.bands else column.kind])


def floats(values: Sequence[float | None]) -> pa.Array:
    return pa.array(values, pa.float64())


def weights(values: Sequence[float]) -> pa.Array:
    """Row counts: integers, unless weights made them fractions."""
    whole = all(float(value).is_integer() for value in values)
    return pa.array([int(value) for value in values], pa.int64()) if whole else floats(values)


def keyed(keys: Mapping[str, pa.Array], figures: Mapping[str, pa.Array]) -> pa.Table:
    """The user's columns, then ours. Ours keep their documented names, so a namesake gets a trailing _."""
    columns: dict[str, pa.Array] = {}
    for name, values in keys.items():
        while name in figures or name in columns:
            name += "_"
        columns[name] = values
    return pa.table(columns | dict(figures))


def group_keys(groups: Groups, rows: Sequence[int | None]) -> dict[str, pa.Array]:
    return {
        column.name: values_array(column, [None if group is None else groups.members[group][i] for group in rows])
        for i, column in enumerate(groups.columns)
    }


def model_groups(fitted: Fitted) -> pa.Table:
    rule, fits = fitted.rule, fitted.groups
    sign = -1 if rule.lower_is_better else 1
    cutoffs = [sign * rule.card_of(group).cut.cutoff + 0.0 for group in range(len(rule.groups))]
    unknown = floats([None] * len(cutoffs))
    labels = [(fit.favorable, fit.labelled) for fit in fits if fit.favorable is not None and fit.labelled is not None]
    figures = {
        "rows": weights([fit.rows for fit in fits]) if fits else unknown,
        "base_rate": floats([ratio(*pair) for pair in labels]) if labels else unknown,
        "selection_rate": floats([ratio(fit.selected, fit.rows) for fit in fits]) if fits else unknown,
        "cutoff": floats(cutoffs) if rule.score else pa.array([int(cutoff) for cutoff in cutoffs], pa.int64()),
        "q": unknown if rule.score else floats([implied_prior(cutoff) for cutoff in cutoffs]),
        "pooled": pa.array([rule.card_of(group).pooled for group in range(len(cutoffs))], pa.bool_()),
        "labelled": weights([rows for _, rows in labels]) if labels else unknown,
    }
    return keyed(group_keys(rule.groups, range(len(cutoffs))), figures)


def scorecard(fitted: Fitted) -> pa.Table:
    """One row per group, feature and bin. A blind card is listed once, for all rows and under no group."""
    rule, everyone = fitted.rule, len(fitted.rule.groups)
    labels = [bins.labels() for bins in rule.features]
    entries: list[tuple[int, str, str, int, float]] = []
    # Programs look nbns up by group like the paper's other methods, and a version 1 file reads as it always has.
    once = rule.blind and fitted.settings.method != "nbns" and fitted.spans is not None
    for group in [everyone] if once else range(everyone):
        card = rule.card_of(group)
        for i, bins in enumerate(rule.features):
            by_group = fitted.bin_rows[i]
            own = [sum(each) for each in zip(*by_group, strict=True)] if group == everyone else by_group[group]
            entries += [(group, bins.column.name, *entry) for entry in zip(labels[i], card.points[i], own, strict=True)]
        if fitted.settings.method == "nb":
            rows = sum(fitted.bin_rows[0][group])
            entries.append((group, ", ".join(rule.groups.names), rule.groups.show(group), card.offset, rows))
    groups, features, names, points, counts = zip(*entries, strict=True) if entries else [()] * 5
    index = pa.array(groups, pa.int64())
    keys = {name: values.take(index) for name, values in group_keys(rule.groups, [*range(everyone), None]).items()}
    figures = {
        "feature": pa.array(features, pa.string()),
        "bin": pa.array(names, pa.string()),
        "points": pa.array(points, pa.int64()),
        "rows": weights(counts),
    }
    return keyed(keys, figures)


def plain_count(total: float) -> float:
    return int(total) if float(total).is_integer() else float(total)
