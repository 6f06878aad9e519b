"""Audit attributes that are not recorded: sum their probabilities in the database, and make outcomes of the sums."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations_with_replacement, compress

import numpy as np

from fairsql._audit import metrics
from fairsql._audit.moments import Moments
from fairsql._audit.outcomes import CountedDecisions, Outcomes
from fairsql._audit.slices import Slices, slice_axis
from fairsql._counting.results import floats, ints
from fairsql._model.arrays import UNKNOWN, Floats
from fairsql._model.columns import Column
from fairsql._model.errors import FairSQLError, TableChangedError
from fairsql._model.roles import Groups, InferredAttribute
from fairsql._roles import probabilities as p
from fairsql._sql import syntax as s
from fairsql._sql.syntax import Expr, Select
from fairsql._sql.values import ValueExpressions

_LEVELS = 4  # into which each probability is cut, to make the cells of `Moments`
_MOST_SUMS = 15_000_000  # in the moments of one attribute, which then take 120 MB
_ROW_FRACTIONS = 2**20  # multiples of one over this add up exactly, so the groups' rows give the table's


def with_inferred(outcomes: Outcomes, attributes: Sequence[InferredAttribute], decisions: CountedDecisions) -> Outcomes:
    """Add inferred attributes to the finished outcomes by the recorded columns, of which there may be none."""
    moments = [count_moments(attribute, decisions, outcomes.by) for attribute in attributes]
    return with_moments(outcomes, attributes, moments)


def with_moments(outcomes: Outcomes, attributes: Sequence[InferredAttribute], moments: Sequence[Moments]) -> Outcomes:
    """Do the work of `with_inferred` from moments that are at hand."""
    if not attributes:
        return outcomes
    recorded = [outcomes] if outcomes.groups.columns else []
    inferred = [_inferred_outcomes(outcomes, *pair) for pair in zip(attributes, moments, strict=True)]
    return Outcomes.side_by_side([*recorded, *inferred])


def nameable_groups(recorded: Groups, attributes: Sequence[InferredAttribute]) -> Groups:
    """Return groups in which every value of every attribute occurs, to match `reference=` and `unknown=` with."""
    tables = [recorded, *(attribute.groups for attribute in attributes)]
    longest = max(map(len, tables))
    members = tuple(tuple(v for table in tables for v in table.members[i % len(table)]) for i in range(longest))
    return Groups(tuple(column for table in tables for column in table.columns), members)


def _inferred_outcomes(recorded: Outcomes, attribute: InferredAttribute, moments: Moments) -> Outcomes:
    has_rows = moments.rows.sum(axis=0) > 0
    groups = Groups(attribute.groups.columns, tuple(compress((*attribute.groups.members, (None,)), has_rows)))
    moments = moments.of_groups(np.flatnonzero(has_rows))
    by_slice = recorded.counts[None] if recorded.sliced is None else recorded.sliced
    counts = _shared_out(by_slice.sum(axis=1), moments)
    unknown = recorded.scope.unknown.get(attribute.name, frozenset()) | {None}
    return replace(
        recorded,
        groups=groups,
        counts=counts.sum(axis=0),
        sliced=None if recorded.sliced is None else counts,
        privileged=None,
        scope=replace(recorded.scope, unknown={attribute.name: unknown}),
        moments=moments,
    )


def _shared_out(totals: Floats, moments: Moments) -> Floats:
    """Share out the rows of each slice, decision and label among the groups, by the first two's mean probabilities.

    The result is by slice, group, decision and label. It says nothing of how labels differ between groups.
    """
    rows = np.zeros((len(totals), UNKNOWN + 1, moments.products.shape[1]))
    np.add.at(rows, (moments.slice_index, moments.decision), moments.rows)
    running = rows.cumsum(axis=2).swapaxes(1, 2)  # by slice, group and decision
    shares = np.divide(running, running[:, -1:], out=np.zeros_like(running), where=running > 0)
    running_rows = np.round(shares[..., None] * totals[:, None] * _ROW_FRACTIONS) / _ROW_FRACTIONS
    running_rows = np.where(shares[..., None] == 1, totals[:, None], np.minimum(running_rows, totals[:, None]))
    return np.diff(running_rows, axis=1 + metrics.GROUP_AXIS, prepend=0)


def count_moments(attribute: InferredAttribute, decisions: CountedDecisions, slices: Slices | None) -> Moments:
    """Sum the products of an attribute's probabilities in one pass. Rows that have none are in a last, extra group."""
    counted = decisions.counted
    source = counted.source
    size = len(attribute.columns)
    keys = list(dict.fromkeys([decisions.decision.column, *(slices.keys.columns if slices else ())]))
    most_cells = _MOST_SUMS // (size + 1) ** 2
    result = source.fetch(
        moments_query(source.values, source.relation, keys, attribute, counted.weight, most_cells + 1)
    )
    if result.num_rows > most_cells:
        raise FairSQLError(f"by= gives too many slices for the {size} groups of inferred=. Use fewer of either.")
    cell = ints(result["cell"])
    rows = ints(result["rows"])
    p.require_valid(source, attribute, int(rows[cell == p.INVALID].sum()), int(rows[cell >= p.KNOWN].sum()))
    if rows.sum() != counted.rows.sum():
        raise TableChangedError(source.name)

    products = np.zeros((result.num_rows, size + 1, size + 1))
    for g, h in combinations_with_replacement(range(size), 2):
        products[:, g, h] = products[:, h, g] = np.nan_to_num(floats(result[f"product_{g}_{h}"]))
    products[:, size, size] = floats(result["weight"]) * (cell == p.ALL_MISSING)
    # Dressed as a crosstab, the result's keys can be matched with the decisions and slices.
    cells = replace(counted, cells={key: result[f"key_{i}"].to_pylist() for i, key in enumerate(keys)}, rows=rows)
    slice_index, _ = slice_axis(cells, slices)
    return Moments(slice_index, decisions.decision.yes_no_codes(cells), products / counted.unit)


def moments_query(
    values: ValueExpressions,
    relation: Expr,
    keys: Sequence[Column],
    attribute: InferredAttribute,
    weight: Column | None,
    limit: int,
) -> Select:
    """Return each combination of the keys (`key_0` on) and the `cell`, with its `rows`, `weight` and `product_g_h`.

    A cell has a digit for the level of each probability. It is negative for rows whose state is not KNOWN.
    """
    groups = range(len(attribute.columns))
    read = {f"key_{i}": values.value(key) for i, key in enumerate(keys)}
    digits = [s.mul(s.call("floor", s.mul(p.probability(g), _LEVELS)), (_LEVELS + 1) ** g) for g in groups]
    read["cell"] = s.cast(s.coalesce(s.add(*digits), s.column(p.STATE)), "BIGINT")
    key_columns = [s.column(name) for name in read]
    weighted = [p.probability(g) for g in groups]
    sums = {"rows": s.count_rows(), "weight": s.count_rows()}
    if weight:
        relation = s.extend(relation, {}, where=s.gt(values.weight(weight), 0))
        read["units"] = values.dialect.as_double(values.weight(weight))
        weighted = [s.mul(probability, s.column("units")) for probability in weighted]
        sums["weight"] = s.call("sum", s.column("units"))
    for g, h in combinations_with_replacement(groups, 2):
        sums[f"product_{g}_{h}"] = s.call("sum", s.mul(weighted[g], p.probability(h)))
    marked = p.with_probabilities(values, relation, attribute)
    rows = s.select(read, marked, carry=[p.probability(g) for g in groups], alias=s.UNSHARED_ALIAS)
    return s.select(sums, rows, carry=key_columns, group=key_columns, limit=limit)
