"""Find the features that are copies of a sensitive or protected column."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from fairsql._counting.crosstab import TooManyValuesError, crosstab, head
from fairsql._counting.rows import Rows
from fairsql._features.bin_counts import count_in_bins
from fairsql._model.arrays import Floats, Ints
from fairsql._model.bins import Bins
from fairsql._model.columns import Column
from fairsql._model.errors import FairSQLError
from fairsql._model.roles import MAX_GROUPS, Groups
from fairsql._roles import vocabulary
from fairsql._roles.survey import Roles

# A share of the rows clears most features. Spark gathers a LIMIT on one machine, hence the upper bound.
_SCREENED_SHARE = 0.08
COPY_SHARE = 0.95

_SCREENED_ROWS = range(10_000, 10_000_000)


def find_copies(rows: Rows, roles: Roles, plain: Mapping[Bins, Ints]) -> dict[Column, str]:
    """Each copy with its reason. `plain` holds the features' counts by bin, group and label."""
    found: dict[Column, str] = {}
    # Weights above 1 add no evidence against chance.
    unit = max(rows.unit, rows.totals.sum() / rows.count)
    parts = list(_parts_of(roles.groups))
    for bins, counts in plain.items():
        by_group = counts.sum(axis=2) / unit
        for name, merge in parts:
            if _is_copy(bins, by_group @ merge):
                found.setdefault(bins.column, f"a copy of {name}")
    for column, grouped in _other_protected(rows, roles):
        open_ = {b: counts for b, counts in plain.items() if b.column not in found and b.column != column}
        suspects = _not_cleared(grouped, open_)
        for bins, counts in zip(suspects, count_in_bins(grouped, suspects), strict=True):
            if _is_copy(bins, counts.sum(axis=2)[: bins.size] / unit):
                found[bins.column] = f"a copy of {column.name}"
    for bins, counts in plain.items():
        if vocabulary.names_protected(bins.column.name):
            found[bins.column] = "named as protected"
        elif bins.column.name in roles.groups.names:
            found[bins.column] = "sensitive"
        elif vocabulary.names_group(bins.column.name) and _present(bins, counts).any(axis=(1, 2)).sum() == 2:
            found.setdefault(bins.column, "named as a group")
    return found


def _is_copy(bins: Bins, counts: Floats) -> bool:
    """`counts` are by bin and protected value. A copy with gaps is judged on the rows that it does fill, too."""
    return any(determines(own) or determines(own.T) for own in (counts, _present(bins, counts)))


def _present(bins: Bins, counts: np.ndarray) -> np.ndarray:
    return counts if bins.missing_bin is None else np.delete(counts, bins.missing_bin, axis=0)


def _parts_of(groups: Groups) -> Iterator[tuple[str, Floats]]:
    """Each sensitive column, then their combinations, as a matrix by group and known value."""
    for position, name in enumerate(groups.names):
        yield name, groups.membership(position)[:, [value is not None for value in groups.bins(position).values]]
    if len(groups.columns) > 1:
        yield " and ".join(groups.names), np.eye(len(groups))[:, [None not in member for member in groups.members]]


def _other_protected(rows: Rows, roles: Roles) -> Iterator[tuple[Column, Rows]]:
    """Each protected column that is not sensitive, and the rows grouped by its known values."""
    source, taken = rows.source, {column.name for column in roles.columns}
    for name in [c.name for c in source.columns if vocabulary.names_protected(c.name) and c.name not in taken]:
        try:
            column = source.usable(name, "the fit")
        except FairSQLError:
            continue
        with suppress(TooManyValuesError):
            counted = crosstab(source, [column], roles.weight)
            if 2 <= len(values := counted.values(column)) <= MAX_GROUPS:
                yield column, Rows.of(counted, Groups((column,), tuple((value,) for value in values)), None)


def _not_cleared(grouped: Rows, plain: Mapping[Bins, Ints]) -> Sequence[Bins]:
    """More rows never leave fewer nats unexplained, so any few rows that leave over 5% of the whole prove it."""
    if (first := int(_SCREENED_SHARE * grouped.count)) not in _SCREENED_ROWS:
        return list(plain)
    some = count_in_bins(replace(grouped, relation=head(grouped.relation, first)), list(plain))
    allowed = (1 - COPY_SHARE) * entropy(grouped.totals.sum(axis=1) * 1.0)
    suspects = []
    for (bins, counts), found in zip(plain.items(), some, strict=True):
        joint = _present(bins, found.sum(axis=2)[: bins.size] * 1.0)
        if conditional_entropy(joint) <= allowed or conditional_entropy(joint.T) <= (1 - COPY_SHARE) * entropy(
            counts.sum(axis=(1, 2)) * 1.0
        ):
            suspects.append(bins)
    return suspects


_EVIDENCE = math.log(1000)


def conditional_entropy(counts: Floats) -> float:
    """The nats that all rows' second values take, once their first ones are known."""
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1e-300)
    return float(-(counts * np.log(np.where(shares > 0, shares, 1))).sum())


def entropy(rows: Floats) -> float:
    """The nats that all rows' values take."""
    return conditional_entropy(rows[None])


def uncertainty_coefficient(counts: Floats) -> float:
    """The share of the second column's entropy that the first explains, less Miller and Madow's allowance for luck."""
    whole = entropy(counts.sum(axis=0))
    luck = (np.count_nonzero(counts) - np.count_nonzero(counts.any(axis=1))) / 2
    return max(1 - (conditional_entropy(counts) + float(luck)) / whole, 0.0) if whole else 0.0


def determines(counts: Floats) -> bool:
    """Whether the first column explains 95% of the second, beyond chance.

    The second must also be cheaper to encode with the first, learning each value's mix as the rows come (the
    Krichevsky-Trofimov code), than by its own true shares. Unrelated columns manage that by a factor of 1,000 in at
    most one table of 1,000, however few the rows or many the values.
    """
    if uncertainty_coefficient(counts) < COPY_SHARE:
        return False
    counts, lgamma = counts[:, counts.any(axis=0)], np.vectorize(math.lgamma)
    prior = counts.shape[1] / 2
    learned = (lgamma(counts.sum(axis=1) + prior) - lgamma(prior)).sum() - (lgamma(counts + 0.5) - lgamma(0.5)).sum()
    return bool(entropy(counts.sum(axis=0)) - learned > _EVIDENCE)
