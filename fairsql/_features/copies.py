"""Find the features that are copies of a sensitive or protected column.

A feature is a copy when it determines such a column, or the column determines it, to 95% of the entropy. Entropies
here are totals in nats over all rows, not means, so adding rows never lowers one.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from fairsql._counting.buckets import NumberCounts, count_buckets, refine
from fairsql._counting.crosstab import TooManyValuesError, crosstab
from fairsql._counting.results import grouped_counts_query, ints, split_by_set
from fairsql._counting.rows import Rows
from fairsql._features.counter import COLUMNS_PER_STATEMENT
from fairsql._model.arrays import Floats, Ints
from fairsql._model.bins import Bins, Categories, Ranges
from fairsql._model.columns import Column
from fairsql._model.errors import FairSQLError
from fairsql._model.roles import MAX_GROUPS
from fairsql._roles import vocabulary
from fairsql._roles.groups import GroupPlan
from fairsql._roles.survey import Roles
from fairsql._sql import syntax as s
from fairsql._sql.syntax import Expr

COPY_SHARE = 0.95
_EVIDENCE = math.log(1000)

# A share of the rows clears most features. Spark gathers a LIMIT on one machine, hence the upper bound.
_SCREENED_SHARE = 0.08
_SCREENED_ROWS = range(10_000, 10_000_000)

# A number that makes groups by its bands is also read in many narrow ranges, which stand for its exact values.
_MOST_RANGES = 256
_FEWEST_ROWS_PER_RANGE = 5
_BUCKET_BITS = 8  # whole numbers up to 256, such as ages, then have a bucket each


@dataclass(frozen=True)
class _ProtectedColumn:
    """A column that no feature may copy, and that the features have not been counted by."""

    name: str
    value: Expr  # the index of a row's value, or NULL if it is missing
    totals: Ints  # the weight of each value


def find_copies(rows: Rows, roles: Roles, plain: Mapping[Bins, Ints]) -> dict[Column, str]:
    """The features that are copies, each with the reason. `plain` holds their counts by bin, group and label."""
    copies: dict[Column, str] = {}
    # Weights above 1 add no evidence against chance.
    unit = max(rows.unit, rows.totals.sum() / rows.count)

    memberships = list(_sensitive_memberships(roles.plan))
    for bins, counts in plain.items():
        by_group = counts.sum(axis=-1) / unit
        for name, membership in memberships:
            if _is_copy(bins, by_group @ membership):
                copies.setdefault(bins.column, f"a copy of {name}")

    for protected in (*_sensitive_numbers(rows, roles), *_other_protected_columns(rows, roles)):
        undecided = {
            bins: counts
            for bins, counts in plain.items()
            if bins.column not in copies and bins.column.name != protected.name
        }
        suspects = _screen(rows, protected, undecided)
        for bins, joint in zip(suspects, _joint_counts(rows, protected, suspects), strict=True):
            if _is_copy(bins, joint / unit):
                copies[bins.column] = f"a copy of {protected.name}"

    for bins, counts in plain.items():
        name = bins.column.name
        if vocabulary.names_protected(name):
            copies[bins.column] = "named as protected"
        elif name in roles.groups.names:
            copies[bins.column] = "sensitive"
        elif vocabulary.names_group(name) and np.count_nonzero(_without_missing(bins, _bin_totals(counts))) == 2:
            copies.setdefault(bins.column, "named as a group")
    return copies


def _is_copy(bins: Bins, counts: Floats) -> bool:
    """`counts` are by bin and protected value. A feature with gaps is also judged on just the rows that it fills."""
    return any(determines(table) or determines(table.T) for table in (counts, _without_missing(bins, counts)))


def _without_missing(bins: Bins, by_bin: np.ndarray) -> np.ndarray:
    return by_bin if bins.missing_bin is None else np.delete(by_bin, bins.missing_bin, axis=0)


def _bin_totals(counts: Ints) -> Floats:
    """The weight in each bin or bucket, from counts whose first axis that is."""
    return np.asarray(counts.sum(axis=tuple(range(1, counts.ndim))), dtype=float)


def _sensitive_memberships(plan: GroupPlan) -> Iterator[tuple[str, Floats]]:
    """Each sensitive column, and then their combination, with a matrix from the groups to its known values."""
    groups = plan.groups
    names = [plan.attribute(position).column.name for position in range(len(groups.columns))]
    for position, name in enumerate(names):
        known = [value is not None for value in groups.bins(position).values]
        yield name, groups.membership(position)[:, known]
    if len(groups.columns) > 1:
        known = [None not in member for member in groups.members]
        yield " and ".join(names), np.eye(len(groups))[:, known]


def _sensitive_numbers(rows: Rows, roles: Roles) -> Iterator[_ProtectedColumn]:
    """The sensitive columns that are cut into bands, read as numbers. Age by decade copies age, but not "over 40"."""
    most_ranges = min(_MOST_RANGES, max(rows.count // _FEWEST_ROWS_PER_RANGE, 2))

    def pieces(buckets: NumberCounts) -> Floats:
        ranges_filled = _bin_totals(buckets.counts) / rows.totals.sum() * most_ranges
        return np.where(ranges_filled > 1, 8 * ranges_filled, 0)

    for banded in roles.groups.columns:
        if not banded.bands:
            continue
        column = Column(banded.name, banded.kind)
        (buckets,) = refine(rows, count_buckets(rows, [column], _BUCKET_BITS), pieces)
        weights = _bin_totals(buckets.counts)
        starts = np.arange(len(weights))  # the first bucket of each range
        if len(weights) > most_ranges:
            quantiles = (weights.cumsum() - weights / 2) * most_ranges // weights.sum()
            _, starts = np.unique(quantiles, return_index=True)
        if len(starts) > 1:
            ranges = Ranges(column, tuple(buckets.high[starts[1:] - 1].tolist()), False)
            index = rows.values.quick_lookup(ranges, range(ranges.size))
            yield _ProtectedColumn(column.name, index, np.add.reduceat(weights, starts).astype(np.int64))


def _other_protected_columns(rows: Rows, roles: Roles) -> Iterator[_ProtectedColumn]:
    """The columns that are named as protected, have no role, and have few enough values to be groups."""
    source = rows.source
    taken = {column.name for column in roles.columns}
    for name in [column.name for column in source.columns if vocabulary.names_protected(column.name)]:
        if name in taken:
            continue
        try:
            column = source.usable_column(name, "the fit")
        except FairSQLError:
            continue
        try:
            counted = crosstab(source, [column], roles.weight)
        except TooManyValuesError:
            continue
        values = counted.values(column)
        if 2 <= len(values) <= MAX_GROUPS:
            cells = np.array(counted.cells[column], dtype=object)
            totals = np.array([counted.weights[cells == value].sum() for value in values])
            yield _ProtectedColumn(name, rows.values.lookup(Categories(column, tuple(values))), totals)


def _screen(rows: Rows, protected: _ProtectedColumn, plain: Mapping[Bins, Ints]) -> list[Bins]:
    """The features that may still be copies after a look at a share of the rows.

    More rows never leave less entropy unexplained. So any rows that leave over 5% of the whole table's entropy, in both
    directions, prove that a feature is no copy. The order of the rows changes the time taken, and never the result.
    """
    sample_size = int(_SCREENED_SHARE * rows.count)
    if sample_size not in _SCREENED_ROWS:
        return list(plain)
    protected_slack = (1 - COPY_SHARE) * entropy(protected.totals.astype(float))
    suspects = []
    samples = _joint_counts(rows, protected, list(plain), sample_size)
    for (bins, counts), sample in zip(plain.items(), samples, strict=True):
        joint = _without_missing(bins, sample)
        feature_slack = (1 - COPY_SHARE) * entropy(_bin_totals(counts))
        if conditional_entropy(joint) <= protected_slack or conditional_entropy(joint.T) <= feature_slack:
            suspects.append(bins)
    return suspects


def _joint_counts(
    rows: Rows, protected: _ProtectedColumn, features: Sequence[Bins], sample_size: int | None = None
) -> list[Floats]:
    """For each feature, the weight by bin and protected value, of the rows that have such a value.

    A sample may leave out any rows, so it takes the quick lookup, which skips values in an unusual spelling.
    """
    # The filter must stand under the LIMIT. Given a bare one, DuckDB joins and sorts the rows, at five times the cost.
    relation = s.select({}, rows.relation, carry=[s.STAR], where=s.ge(protected.value, 0), limit=sample_size)
    lookup = rows.values.quick_lookup if sample_size else rows.values.lookup
    tables: list[Floats] = []
    for start in range(0, len(features), COLUMNS_PER_STATEMENT):
        batch = features[start : start + COLUMNS_PER_STATEMENT]
        # A value in no bin is counted in one more, which is then dropped.
        keys = [s.coalesce(lookup(bins, range(bins.size)), bins.size) for bins in batch]
        result = rows.source.fetch(grouped_counts_query(relation, keys, rows.weight, {"protected": protected.value}))
        for bins, counts in zip(batch, split_by_set(result, len(batch)), strict=True):
            table = np.zeros((bins.size + 1, len(protected.totals)))
            table[ints(counts["value"]), ints(counts["protected"])] = ints(counts["weight"])
            tables.append(table[:-1])
    return tables


def conditional_entropy(counts: Floats) -> float:
    """The entropy left in the second of two columns once the first is known. `counts` are by the values of both."""
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1e-300)
    return float(-(counts * np.log(np.where(shares > 0, shares, 1))).sum())


def entropy(counts: Floats) -> float:
    """The entropy of a column, from the count of each of its values."""
    return conditional_entropy(counts[None])


def uncertainty_coefficient(counts: Floats) -> float:
    """The share of the second column's entropy that the first explains, with the Miller-Madow correction for chance."""
    total = entropy(counts.sum(axis=0))
    if not total:
        return 0.0
    correction = float(np.count_nonzero(counts) - np.count_nonzero(counts.any(axis=1))) / 2
    return max(1 - (conditional_entropy(counts) + correction) / total, 0.0)


def determines(counts: Floats) -> bool:
    """Whether the first column explains 95% of the entropy of the second, beyond chance.

    The test against chance compares two code lengths for the second column. One code learns its shares within each
    value of the first as the rows come (the Krichevsky-Trofimov code); the other knows its overall shares. For
    unrelated columns the first wins by a factor of 1,000 in at most one table of 1,000, whatever the table's size.
    """
    if uncertainty_coefficient(counts) < COPY_SHARE:
        return False
    counts = counts[:, counts.any(axis=0)]
    lgamma = np.vectorize(math.lgamma)
    prior = counts.shape[1] / 2
    code_length = (lgamma(counts.sum(axis=1) + prior) - lgamma(prior)).sum()
    code_length -= (lgamma(counts + 0.5) - lgamma(0.5)).sum()
    return bool(entropy(counts.sum(axis=0)) - code_length > _EVIDENCE)
