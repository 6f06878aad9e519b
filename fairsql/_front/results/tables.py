"""Build the pyarrow tables of results, and those of a model."""

from collections.abc import Mapping, Sequence
from dataclasses import fields

import pyarrow as pa

from fairsql._audit.metrics import ratio
from fairsql._cutoffs.priors import implied_prior
from fairsql._engines.reader import ARROW_TYPES
from fairsql._model.columns import Column, Value
from fairsql._model.fitted import Fitted, InferredFit
from fairsql._model.roles import Groups
from fairsql._model.rule import Rule
from fairsql._scorecards.drivers import Driver, drivers


def floats(values: Sequence[float | None]) -> pa.Array:
    return pa.array(values, pa.float64())


def counts(values: Sequence[float]) -> pa.Array:
    """A column of row counts. They are integers, unless weights made them fractions."""
    if all(float(value).is_integer() for value in values):
        return pa.array([int(value) for value in values], pa.int64())
    return floats(values)


def points_column(rule: Rule, stored: Sequence[float]) -> pa.Array:
    """A column of points or cutoffs in the card's unit. They are integers, unless a given card has fractions."""
    return counts([rule.in_points(points) for points in stored])


def plain_count(total: float) -> float:
    """A row count as a Python number: an int, unless weights made it a fraction."""
    return int(total) if float(total).is_integer() else float(total)


def by_group(groups: Groups, figures: Mapping[str, pa.Array]) -> pa.Table:
    """A table with a row for each group: the sensitive columns, and then the figures."""
    return keyed(key_columns(groups, range(len(groups))), figures)


def stacked(attributes: Sequence[tuple[Groups, Mapping[str, pa.Array]]]) -> pa.Table:
    """Several attributes' groups in one table. A row is NULL in the others' columns, and names its `attribute`."""
    keys = [pa.table(key_columns(groups, range(len(groups)))) for groups, _ in attributes]
    figures = [pa.table(dict(figures)) for _, figures in attributes]
    all_keys = pa.concat_tables(keys, promote_options="permissive")
    all_figures = pa.concat_tables(figures, promote_options="permissive")
    names = pa.array([" / ".join(groups.names) for groups, _ in attributes for _ in groups.members])
    return keyed(
        dict(zip(all_keys.column_names, all_keys.columns, strict=True)),
        dict(zip(all_figures.column_names, all_figures.columns, strict=True)) | {"attribute": names},
    )


def keyed(keys: Mapping[str, pa.Array], figures: Mapping[str, pa.Array]) -> pa.Table:
    """The user's columns, then the figures. Those keep their documented names, so a namesake gets a trailing _."""
    columns: dict[str, pa.Array] = {}
    for name, values in keys.items():
        while name in figures or name in columns:
            name += "_"
        columns[name] = values
    return pa.table(columns | dict(figures))


def key_columns(groups: Groups, indexes: Sequence[int | None]) -> dict[str, pa.Array]:
    """The values of each column for these groups or slices. An index of None gives NULLs."""
    return {
        column.name: _values_array(column, [None if group is None else groups.members[group][i] for group in indexes])
        for i, column in enumerate(groups.columns)
    }


def _values_array(column: Column, values: Sequence[Value]) -> pa.Array:
    return pa.array([column.native(value) for value in values], ARROW_TYPES["text" if column.bands else column.kind])


def model_groups(fitted: Fitted) -> pa.Table:
    rule = fitted.rule
    fits = fitted.groups  # empty after a recalibration on a table without the sensitive columns
    cards = [rule.card_of(group) for group in range(len(rule.groups))]
    sign = -1 if rule.lower_is_better else 1
    cutoffs = [sign * card.cut.cutoff + 0.0 for card in cards]  # adding 0.0 turns -0.0 into 0.0
    if rule.score and fitted.settings.cutoff is not None:
        cutoffs = [fitted.settings.cutoff] * len(cards)  # the stored one may be its FLOAT
    nulls = floats([None] * len(cards))
    labels = [(fit.favorable, fit.labelled) for fit in fits if fit.favorable is not None and fit.labelled is not None]
    figures = {
        "rows": counts([fit.rows for fit in fits]) if fits else nulls,
        "base_rate": floats([ratio(favorable, labelled) for favorable, labelled in labels]) if labels else nulls,
        "selection_rate": floats([ratio(fit.selected, fit.rows) for fit in fits]) if fits else nulls,
        "cutoff": floats(cutoffs) if rule.score else points_column(rule, cutoffs),
        "q": nulls if rule.score or rule.own_unit else floats([implied_prior(cutoff) for cutoff in cutoffs]),
        "pooled": pa.array([card.pooled for card in cards], pa.bool_()),
        "labelled": counts([labelled for _, labelled in labels]) if labels else nulls,
    }
    if not fitted.estimates:
        return by_group(rule.groups, figures)
    recorded = [(rule.groups, figures)] if rule.groups.columns else []
    attributes = [*recorded, *(_estimated_groups(estimate, figures) for estimate in fitted.estimates)]
    return stacked(attributes) if len(attributes) > 1 else by_group(*attributes[0])


def _estimated_groups(estimate: InferredFit, recorded: Mapping[str, pa.Array]) -> tuple[Groups, dict[str, pa.Array]]:
    """An inferred attribute's rows of `Model.groups`. They share the one cutoff, and have no figures of the labels."""
    fits = estimate.groups
    groups = estimate.attribute.groups
    if fits:
        groups = Groups(groups.columns, tuple((fit.name,) for fit in fits))
    nulls = floats([None] * len(groups))
    figures = dict.fromkeys([*recorded, "weighted_rate"], nulls)
    figures |= {name: recorded[name].take([0] * len(groups)) for name in ("cutoff", "q", "pooled")}
    if fits:
        figures["rows"] = floats([fit.rows for fit in fits])
        figures["selection_rate"] = floats([fit.rate for fit in fits])
        figures["weighted_rate"] = floats([fit.weighted_rate for fit in fits])
    return groups, figures


def model_drivers(fitted: Fitted) -> pa.Table:
    rows = drivers(fitted)
    columns = {}
    for field in fields(Driver):
        values = [getattr(driver, field.name) for driver in rows]
        columns[field.name] = pa.array(values, pa.string()) if field.type is str else floats(values)
    return pa.table(columns)
