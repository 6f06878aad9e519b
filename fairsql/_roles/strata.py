"""Strata of rows with similar probabilities, by which a fit counts its rows in place of the groups that it lacks.

A row's stratum is the group that its probabilities most over-represent, and the tenth in which that probability lies.
Regressing on each stratum's mean probabilities makes a group's rate a fixed, signed sum of the strata's counts. Strata
are not groups of people, so no model stores them and no result shows them.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fairsql._model.arrays import Floats
from fairsql._model.columns import Column, Value
from fairsql._model.roles import Groups, InferredAttribute
from fairsql._roles import probabilities as p
from fairsql._roles.regression import inverse_and_effective_rows
from fairsql._sql import syntax as s
from fairsql._sql.syntax import Expr, Select
from fairsql._tables.source import Source

_PREFIX = "fairsql_stratum_"
_LEVELS = 10
_UNITS = 2**24  # to a probability of 1; whole numbers add up alike in any order


@dataclass(frozen=True, eq=False)
class ProbabilityStrata:
    """The strata of one inferred attribute, and the mean probabilities in each."""

    attribute: InferredAttribute
    column: Column  # of the source, which holds each row's stratum
    means: dict[Value, Floats]  # each stratum's mean probabilities; the last is that of an unknown group

    @property
    def values(self) -> tuple[Value, ...]:
        """The groups' names, and None for the rows without probabilities."""
        return (*self.attribute.names, None)

    def probabilities(self, strata: Sequence[Value]) -> Floats:
        return np.array([self.means[stratum] for stratum in strata])

    def membership(self, strata: Sequence[Value], rows: Floats) -> tuple[Floats, Floats]:
        """Return the matrix that turns counts by stratum into estimated counts by group, and the effective rows."""
        probabilities = self.probabilities(strata)
        inverse, effective_rows = inverse_and_effective_rows(probabilities.T @ (rows[:, None] * probabilities))
        return probabilities @ inverse * (rows @ probabilities), effective_rows


def has_strata(groups: Groups) -> bool:
    """Whether any column of the groups holds strata, in which case no message may name them."""
    return any(name.startswith(_PREFIX) for name in groups.names)


def with_strata(
    source: Source, attribute: InferredAttribute, weight: Column | None
) -> tuple[Source, ProbabilityStrata]:
    """Return the source with a first column that holds each row's stratum, and those strata. It takes two passes."""
    marked = p.with_probabilities(source.values, source.relation, attribute)
    state = s.column(p.STATE)
    rows, sums = _sums_by(source, marked, state, attribute, weight)
    p.require_valid(source, attribute, rows.get(p.INVALID, 0), rows.get(p.KNOWN, 0))

    stratum = s.cast(s.coalesce(_stratum(source, sums[p.KNOWN] / sums[p.KNOWN].sum()), state), "INT")
    _, sums = _sums_by(source, marked, stratum, attribute, weight)
    unknown = np.eye(len(attribute.columns) + 1)[-1]
    means: dict[Value, Floats] = {
        float(key): unknown if key == p.ALL_MISSING else np.append(total / total.sum(), 0)
        for key, total in sums.items()
    }

    name = f"{_PREFIX}{len(source.columns)}"
    while source.find(name):
        name += "_"
    column = Column(name, "integer")
    kept = [s.column(other.name) for other in source.columns]
    relation = s.select({name: stratum}, marked, carry=kept, alias=s.UNSHARED_ALIAS)
    # It goes first, since the last column may be taken for the target.
    stratified = replace(source, relation=relation, columns=(column, *source.columns))
    return stratified, ProbabilityStrata(attribute, column, means)


def _stratum(source: Source, shares: Floats) -> Expr:
    """Return a row's stratum, given each group's share of all rows. It is NULL for a row without probabilities."""
    double = source.values.dialect.exact_double
    groups = np.flatnonzero(shares).tolist()
    lifts = [s.mul(p.probability(group), double(1 / shares[group])) for group in groups]
    branches = []
    for position, group in enumerate(groups):
        level = s.call("floor", s.mul(p.probability(group), _LEVELS))
        is_highest = s.all_of(*(s.ge(lifts[position], lift) for lift in [*lifts[position + 1 :], s.node(0)]))
        branches.append((is_highest, s.add(level, group * (_LEVELS + 1))))
    return s.case(branches)


def _sums_by(
    source: Source, marked: Expr, key: Expr, attribute: InferredAttribute, weight: Column | None
) -> tuple[dict[int, int], dict[int, Floats]]:
    """Return, for each value of the key, its number of rows and the weighted sum of each group's probabilities."""
    groups = range(len(attribute.columns))
    result = source.fetch(_sums_query(source, marked, key, groups, weight)).to_pylist()
    rows = {row["stratum"]: row["rows"] for row in result}
    sums = {row["stratum"]: np.array([float(row[f"sum_{group}"] or 0) for group in groups]) for row in result}
    return rows, sums


def _sums_query(source: Source, marked: Expr, key: Expr, groups: range, weight: Column | None) -> Select:
    dialect = source.values.dialect
    read = {"stratum": key}
    sums = {"rows": s.count_rows()}
    for group in groups:
        units = s.cast(s.call("floor", s.add(s.mul(p.probability(group), _UNITS), dialect.double(0.5))), "BIGINT")
        read[f"units_{group}"] = s.mul(dialect.wide_integer(units), source.values.weight(weight)) if weight else units
        sums[f"sum_{group}"] = s.call("sum", s.column(f"units_{group}"))
    has_weight = s.gt(source.values.weight(weight), 0) if weight else None
    rows = s.select(read, marked, where=has_weight, alias=s.UNSHARED_ALIAS)
    return s.select(sums, rows, carry=[s.column("stratum")], group=[s.column("stratum")])
