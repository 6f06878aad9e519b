"""Another system's score: its exact median, and how each group's scores lie around it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fairsql._audit.favorable import FavorableValues
from fairsql._audit.slices import Slices, slice_axis, with_columns
from fairsql._audit.sums import SparseSums
from fairsql._counting.buckets import NumberCounts, count_buckets, refine
from fairsql._counting.crosstab import Crosstab, crosstab
from fairsql._counting.results import floats
from fairsql._counting.rows import Rows
from fairsql._model.arrays import NO, UNKNOWN, YES, Floats, Ints
from fairsql._model.columns import Column
from fairsql._model.errors import FairSQLError
from fairsql._model.roles import Groups
from fairsql._sql import syntax as s
from fairsql._sql.syntax import Expr, Select
from fairsql._sql.values import ValueExpressions
from fairsql._tables.source import Source

_LARGEST_SCORE = 1e100  # the squares of larger ones may not add up to a finite number
_PIECES = 2**17  # into which the bucket that holds the median is split in each pass

# The quantities in `ScoreSummary.cells`. The first three are rows by their side of the median.
_WORSE = 0
_TIED = 1
_BETTER = 2
_SUM = 3  # of the scores less the median
_SQUARES = 4  # of the same


@dataclass(frozen=True, eq=False)
class ScoreSummary:
    """What an audit keeps of a score."""

    name: str
    median: float
    negated: bool  # lower is better
    decides: bool  # there is no decision, so a score on the better side of the median counts as selected
    has_ties: bool  # more than one row of the whole table has exactly the median
    cells: SparseSums

    @property
    def side(self) -> str:
        """The better side of the median, in words."""
        return f"{'below' if self.negated else 'above'} the median"

    def as_counts(self, rows_by_group: Floats, *, ties_selected: bool = False) -> Floats:
        """Return counts by group, decision and label, in which a better score than the median is selected."""
        sums = self.cells.by_group(len(rows_by_group))
        counts = np.zeros((len(rows_by_group), UNKNOWN + 1, UNKNOWN + 1))
        counts[:, YES, UNKNOWN] = sums[:, _BETTER]
        counts[:, NO, UNKNOWN] = sums[:, _WORSE]
        counts[:, YES if ties_selected else NO, UNKNOWN] += sums[:, _TIED]
        counts[:, UNKNOWN, UNKNOWN] = np.maximum(rows_by_group - sums[:, :_SUM].sum(axis=1), 0)
        return counts

    def moments(self, group_count: int) -> Floats:
        """Return, for each group, its rows with a score, the sum of their scores less the median, and its squares."""
        sums = self.cells.by_group(group_count)
        return np.column_stack([sums[:, :_SUM].sum(axis=1), sums[:, _SUM], sums[:, _SQUARES]])


@dataclass(frozen=True)
class MedianSplit:
    """A table whose rows are marked with their side of the median score."""

    source: Source  # with the columns `oriented` and `side` added
    score: Column
    median: float
    negated: bool  # lower is better
    oriented: Column  # the score, negated if need be so that higher is better
    side: Column  # _WORSE, _TIED or _BETTER, and NULL without a score

    @property
    def better(self) -> FavorableValues:
        """The side of the median, read as a decision."""
        return FavorableValues(self.side, (float(_BETTER),), (float(_WORSE), float(_TIED)))

    def summary(self, counted: Crosstab, groups: Groups, slices: Slices | None, *, decides: bool) -> ScoreSummary:
        """Sum the scores by slice and group. `counted` must have `side` among its columns."""
        side_sums = np.zeros((len(counted.rows), _SQUARES + 1))
        for side in (_WORSE, _TIED, _BETTER):
            side_sums[:, side] = counted.weights * [value == side for value in counted.cells[self.side]]

        keys = list(dict.fromkeys([*groups.columns, *(slices.keys.columns if slices else ())]))
        query = moments_query(self.source.values, self.source.relation, keys, self.score, self.median, counted.weight)
        result = self.source.fetch(query)
        moment_sums = np.zeros((result.num_rows, _SQUARES + 1))
        moment_sums[:, _SUM] = floats(result["sum"])
        moment_sums[:, _SQUARES] = floats(result["squares"])
        # Dressed as a crosstab, the result's keys can be matched with the groups and slices.
        key_values = {key: result[f"key_{i}"].to_pylist() for i, key in enumerate(keys)}
        moment_keys = replace(counted, cells=key_values, rows=np.ones(result.num_rows, dtype=np.int64))

        sums = np.concatenate([side_sums, moment_sums]) / counted.unit
        group = np.concatenate([entries.group_indexes(groups) for entries in (counted, moment_keys)])
        slice_index = np.concatenate([slice_axis(entries, slices)[0] for entries in (counted, moment_keys)])
        kept = (group >= 0) & (slice_index >= 0)  # the others have only rows of weight 0
        cells = SparseSums(slice_index[kept], np.zeros_like(group[kept]), group[kept], sums[kept])
        has_ties = bool(sums[:, _TIED].sum() > 1)
        return ScoreSummary(self.score.name, self.median, self.negated, decides, has_ties, cells)


def split_at_median(source: Source, name: str, weight: Column | None, *, negated: bool) -> MedianSplit:
    score = source.usable_column(name, "score=")
    if score.family != "number":
        raise FairSQLError(f"score= needs a numeric column, and {score.name!r} is {source.types.get(score.name)}.")
    low, high = _middle_scores(source, score, weight)

    dialect = source.values.dialect
    oriented = s.sub(0, source.values.value(score)) if negated else source.values.value(score)
    # Scores are compared with the worse of the middle two, because the mean of those might round to either.
    bound = dialect.double(-high if negated else low)
    branches = [(dialect.is_missing(oriented), None), (s.gt(oriented, bound), _BETTER)]
    if low == high:
        branches.append((s.eq(oriented, bound), _TIED))
    derived = {Column("oriented", "number"): oriented, Column("side", "integer"): s.case(branches, _WORSE)}
    marked, (oriented_column, side_column) = with_columns(source, derived)
    return MedianSplit(marked, score, (low + high) / 2, negated, oriented_column, side_column)


def _middle_scores(source: Source, score: Column, weight: Column | None) -> tuple[float, float]:
    """Return the lower and the upper median. They are found by splitting only the buckets that hold them."""
    everyone = crosstab(source, [], weight)
    everyone.require_rows()
    rows = Rows.of(everyone, None, None)
    (buckets,) = count_buckets(rows, [score], bits=9)
    if not len(buckets.low):
        raise FairSQLError(f"The score {score.name!r} is missing in every row.")
    if max(-buckets.low[0], buckets.high[-1]) > _LARGEST_SCORE:
        raise FairSQLError(
            f"The score {score.name!r} has infinite or huge values, so it has no mean. Cap it in a view."
        )

    def pieces_by_bucket(buckets: NumberCounts) -> Floats:
        pieces = np.zeros(len(buckets.low))
        pieces[_middle_buckets(buckets)] = _PIECES
        return pieces

    (buckets,) = refine(rows, [buckets], pieces_by_bucket)
    low, high = buckets.low[_middle_buckets(buckets)].tolist()
    return low, high


def _middle_buckets(buckets: NumberCounts) -> Ints:
    """Return the indexes of the buckets that hold the lower and the upper median."""
    weight_by_bucket = buckets.counts.reshape(len(buckets.low), -1).sum(axis=1)
    running = weight_by_bucket.cumsum()
    return np.array([np.searchsorted(2 * running, running[-1], side) for side in ("left", "right")])


def moments_query(
    values: ValueExpressions,
    relation: Expr,
    keys: Sequence[Column],
    score: Column,
    centre: float,
    weight: Column | None,
) -> Select:
    """Return each combination of the keys (`key_0` on), with the `sum` and `squares` of its scores less the centre."""
    read = {f"key_{i}": values.value(key) for i, key in enumerate(keys)}
    key_columns = [s.column(name) for name in read]
    deviation = s.column("deviation")
    weighted_deviation = deviation
    is_counted = s.negate(values.dialect.is_missing(values.value(score)))
    if weight:
        read["units"] = values.weight(weight)
        is_counted = s.all_of(is_counted, s.gt(read["units"], 0))
        weighted_deviation = s.mul(deviation, s.column("units"))
    read["deviation"] = s.case([(is_counted, s.sub(values.value(score), values.dialect.double(centre)))], 0)
    sums = {"sum": s.call("sum", weighted_deviation), "squares": s.call("sum", s.mul(weighted_deviation, deviation))}
    return s.select(sums, s.select(read, relation), carry=key_columns, group=key_columns)
