"""Another system's score: its exact median, and each group's scores around it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fairsql._audit.favorable import FavorableValues
from fairsql._audit.slices import Slices, slice_numbers, with_columns
from fairsql._counting.buckets import NumberCounts, count_buckets, refine
from fairsql._counting.crosstab import Crosstab, crosstab
from fairsql._counting.results import floats
from fairsql._counting.rows import Rows
from fairsql._model.arrays import NO, YES, Floats, Ints
from fairsql._model.columns import Column
from fairsql._model.errors import FairSQLError
from fairsql._model.roles import Groups
from fairsql._sql import syntax as s
from fairsql._sql.syntax import Expr, Select
from fairsql._sql.values import Values
from fairsql._tables.source import Source

_LARGEST = 1e100  # whose squares still add up to a finite number
_PARTS = 2**17


@dataclass(frozen=True, eq=False)
class SparseSums:
    """Parallel arrays, with repeats."""

    part: Ints
    stratum: Ints
    group: Ints
    sums: Floats  # several for each cell

    def within(self, part: int) -> "SparseSums":
        kept = self.part == part
        return SparseSums(self.part[kept], self.stratum[kept], self.group[kept], self.sums[kept])

    def regrouped(self, numbers: Ints) -> "SparseSums":
        return replace(self, group=numbers[self.group])

    def by_group(self, groups: int) -> Floats:
        return sum_by_index(self.group, self.sums, groups)

    def by_stratum(self, group: int) -> Floats:
        kept = self.group == group
        return sum_by_index(self.stratum[kept], self.sums[kept], int(self.stratum.max(initial=0)) + 1)


def sum_by_index(places: Ints, values: Floats, size: int) -> Floats:
    totals = np.zeros((size, *values.shape[1:]))
    np.add.at(totals, places, values)
    return totals


@dataclass(frozen=True, eq=False)
class ScoreSummary:
    name: str
    median: float
    negated: bool  # lower is better
    decides: bool  # there is no decision, so the better side of the median stands in
    cells: SparseSums  # rows on the better side, other rows with a score, and their sum and squares around the median

    @property
    def side(self) -> str:
        return f"{'below' if self.negated else 'above'} the median"


@dataclass(frozen=True)
class MedianSplit:
    source: Source  # with the two derived columns
    score: Column
    median: float
    negated: bool
    oriented: Column  # higher is better
    better: FavorableValues

    def scoring(self, counted: Crosstab, groups: Groups, slices: Slices | None, *, decides: bool) -> ScoreSummary:
        source, keys = self.source, list(dict.fromkeys([*groups.columns, *(slices.parts.columns if slices else ())]))
        query = moments_query(source.values, source.relation, keys, self.score, self.median, counted.weight)
        found = source.fetch(query)
        values = {key: found[f"key_{i}"].to_pylist() for i, key in enumerate(keys)}
        summed = replace(counted, cells=values, rows=np.ones(found.num_rows, dtype=np.int64))

        side, first = self.better.answers(counted), len(counted.rows)
        sums = np.zeros((first + found.num_rows, 4))
        sums[:first, 0], sums[:first, 1] = counted.weights * (side == YES), counted.weights * (side == NO)
        sums[first:, 2], sums[first:, 3] = floats(found["sum"]), floats(found["squares"])
        group = np.concatenate([own.numbers_in(groups) for own in (counted, summed)])
        part = np.concatenate([slice_numbers(own, slices)[0] for own in (counted, summed)])
        kept = (group >= 0) & (part >= 0)  # the others have no weight
        cells = SparseSums(part[kept], np.zeros_like(part[kept]), group[kept], sums[kept] / counted.unit)
        return ScoreSummary(self.score.name, self.median, self.negated, decides, cells)


def split_at_median(source: Source, name: str, weight: Column | None, *, negated: bool) -> MedianSplit:
    score = source.usable(name, "score=")
    if score.family != "number":
        raise FairSQLError(f"score= needs a numeric column, and {score.name!r} is {source.types.get(score.name)}.")
    low, high = _middle_scores(source, score, weight)
    # No score lies between the middle two, and their mean might round to either.
    oriented = oriented_score(source.values, score, negated=negated)
    better = is_above(source.values, oriented, -high if negated else low)
    source, added = with_columns(source, {Column("oriented", "number"): oriented, Column("better", "boolean"): better})
    return MedianSplit(source, score, (low + high) / 2, negated, added[0], FavorableValues.of_boolean(added[1]))


def _middle_scores(source: Source, score: Column, weight: Column | None) -> tuple[float, float]:
    """The lower and the upper median, by splitting only the buckets that hold them."""
    everyone = crosstab(source, [], weight)
    everyone.require_rows()
    rows = Rows.of(everyone, None, None)
    (counted,) = count_buckets(rows, [score], bits=9)
    if not len(counted.low):
        raise FairSQLError(f"The score {score.name!r} is missing in every row.")
    if max(-counted.low[0], counted.high[-1]) > _LARGEST:
        raise FairSQLError(
            f"The score {score.name!r} has infinite or huge values, so it has no mean. Cap it in a view."
        )

    def parts(counted: NumberCounts) -> Floats:
        return np.isin(np.arange(len(counted.low)), _middle_buckets(counted)) * float(_PARTS)

    (counted,) = refine(rows, [counted], parts)
    low, high = counted.low[_middle_buckets(counted)].tolist()
    return low, high


def _middle_buckets(counted: NumberCounts) -> Ints:
    running = counted.counts.sum(axis=(1, 2, 3)).cumsum()
    return np.array([np.searchsorted(2 * running, running[-1], side) for side in ("left", "right")])


def oriented_score(values: Values, score: Column, *, negated: bool) -> Expr:
    """So that higher is better."""
    return s.sub(0, values.value(score)) if negated else values.value(score)


def is_above(values: Values, score: Expr, bound: float) -> Expr:
    """NULL for a missing score."""
    return s.case([(s.negate(values.dialect.is_missing(score)), s.gt(score, values.dialect.double(bound)))])


def moments_query(
    values: Values, relation: Expr, keys: Sequence[Column], score: Column, centre: float, weight: Column | None
) -> Select:
    """For each combination of the keys (`key_0` on): the `sum` and `squares` of the scores less the centre."""
    read = {f"key_{i}": values.value(key) for i, key in enumerate(keys)}
    names, value, apart = [s.column(name) for name in read], values.value(score), s.column("apart")
    present, weighed = s.negate(values.dialect.is_missing(value)), apart
    if weight:
        read["units"] = values.weight(weight)
        present, weighed = s.all_of(present, s.gt(read["units"], 0)), s.mul(apart, s.column("units"))
    read["apart"] = s.case([(present, s.sub(value, values.dialect.double(centre)))], 0)
    sums = {"sum": s.call("sum", weighed), "squares": s.call("sum", s.mul(weighed, apart))}
    return s.select(sums, s.select(read, relation), carry=names, group=names)
