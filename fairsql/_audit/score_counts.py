"""Count a table's rows by score, in the database, and rank them.

Up to 100,000 distinct scores are counted exactly. More are counted in narrow buckets, which are split until their
counts show that no AUC can be off by 0.0001. Slices are counted a batch at a time, and only their rankings are kept.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace

import numpy as np

from fairsql._audit.outcomes import CountedDecisions
from fairsql._audit.ranking import (
    BANDS,
    ROC_STEPS,
    Buckets,
    Rankings,
    auc_error_by_bucket,
    histograms_by_population,
    population_of,
    rank_groups,
)
from fairsql._counting.buckets import Rounding, Split, bucket_counts_query, splits_of
from fairsql._counting.crosstab import MAX_COMBINATIONS, distinct_counts_query
from fairsql._counting.results import floats, ints
from fairsql._counting.rows import LABELS, Rows
from fairsql._model.arrays import UNKNOWN, YES, Floats, Ints
from fairsql._model.columns import Column
from fairsql._model.errors import listing
from fairsql._model.notes import Note
from fairsql._model.roles import Groups
from fairsql._scores.histogram import Histogram
from fairsql._sql import syntax as s
from fairsql._sql.syntax import Expr

MOST_EXACT_SCORES = 100_000
AUC_TOLERANCE = 0.0001
ENTRIES_PER_BATCH = 250_000  # result rows of one query; they take some 100 MB on their way to the rankings
MOST_ENTRIES = 1_500_000  # the same for a table or slice that cannot be divided between queries

_EXACT_BITS = 53  # all of a DOUBLE's
_BUCKET_BITS = 12
_USUAL_BUCKETS = 30_000  # about as many as those bits make, and about the most totals that a scorecard gives
_MOST_REFINEMENTS = 5
_MOST_SPLITS = 500  # in one query
_FEWEST_PIECES = 8
_DECISIONS = UNKNOWN + 1


def rank_scores(decisions: CountedDecisions, groups: Groups | None, slices: Groups | None) -> Rankings:
    """Return the rankings of the table and its slices, and of the groups in each. Without labels there are none."""
    if decisions.score is None or (decisions.label_by_entry == UNKNOWN).all():
        return {}
    counter = _ScoreCounter(decisions, decisions.score)
    sensitive = groups.columns if groups else ()
    rankings = counter.rank((), sensitive, ROC_STEPS)
    if slices:
        rankings |= counter.rank(slices.columns, sensitive, BANDS)
    return rankings


def bucket_notes(rankings: Rankings) -> list[Note]:
    """Return the note that says how far off an AUC can be, if any was computed from buckets."""
    largest_error = max((ranking.auc_error for ranking in rankings.values()), default=0)
    if not largest_error:
        return []
    start = f"There are over {MOST_EXACT_SCORES:,} distinct scores, so AUC and KS come from narrow ranges of score."
    text = f"{start} Every AUC is within {AUC_TOLERANCE} of the exact one"
    rough = [
        " / ".join(column.show(value) for column, value in population) or "all rows"
        for population, ranking in rankings.items()
        if ranking.auc_error >= AUC_TOLERANCE
    ]
    if rough:
        text += f", except those of {listing(rough, 6)}, which are within {np.ceil(largest_error * 1e4) / 1e4:.4f}"
    return [Note("buckets", f"{text}.")]


@dataclass(frozen=True, eq=False)
class _Entries:
    """The result of one count: parallel arrays with an entry for each combination that has rows."""

    cell: Ints  # the segment's index in its batch, times the number of groups, plus the group
    decision: Ints
    label: Ints
    score: Floats  # for a bucket, the lowest score that any of its entries has
    high: Floats  # the entry's highest score
    weight: Ints

    def take(self, index: np.ndarray) -> "_Entries":
        return _Entries(*(getattr(self, field.name)[index] for field in fields(self)))

    def joined(self, other: "_Entries") -> "_Entries":
        arrays = [np.append(getattr(self, field.name), getattr(other, field.name)) for field in fields(self)]
        return _Entries(*arrays)

    def split_by(self, key: Ints, size: int) -> list["_Entries"]:
        """Return the entries for each value of the key, from 0 to under `size`."""
        order = np.argsort(key, kind="stable")
        starts = np.searchsorted(key[order], np.arange(1, size))
        return [self.take(index) for index in np.split(order, starts)]

    def buckets(self) -> Buckets:
        low, bucket = np.unique(self.score, return_inverse=True)
        high = low.copy()
        np.maximum.at(high, bucket, self.high)
        return Buckets(low, high)

    def histogram(self, unit: int) -> Histogram:
        weights = np.zeros((len(self.score), LABELS))
        weights[np.arange(len(self.score)), self.label] = self.weight / unit
        return Histogram.of(self.score, weights, weights * (self.decision == YES)[:, None])

    def histograms(self, groups: Groups, unit: int) -> list[Histogram]:
        """Return one histogram for each group. The entries must be of one segment."""
        return [entries.histogram(unit) for entries in self.split_by(self.cell % len(groups), len(groups))]


class _ScoreCounter:
    """Ranks the scores of one table. A *segment* is a set of rows that is counted whole: the table, or one slice."""

    def __init__(self, decisions: CountedDecisions, score: Column) -> None:
        self.decisions = decisions
        self.counted = decisions.counted
        self.score = score
        self.distinct_scores = self._count_distinct_scores()

    def _count_distinct_scores(self) -> int | None:
        """Return about how many distinct scores there are, or None if they are too many to count exactly."""
        source = self.counted.source
        if self.decisions.score_is_points:
            return _USUAL_BUCKETS
        if self.counted.all_rows <= MOST_EXACT_SCORES:
            return self.counted.all_rows
        # The first rows usually prove that there are too many, at far less time and memory than all rows would take.
        for first_rows in (2 * MOST_EXACT_SCORES, None):
            query = distinct_counts_query(source.values, source.relation, [self.score], first_rows)
            distinct = int(source.fetch(query)["distinct_0"][0].as_py())
            if distinct > MOST_EXACT_SCORES + 1:  # the engine counts NaN as a value
                return None
        return distinct

    def rank(self, segment_columns: tuple[Column, ...], sensitive: tuple[Column, ...], roc_steps: int) -> Rankings:
        """Return the rankings of each segment that the columns make, and of its groups."""
        segments = self.counted.groups(segment_columns, MAX_COMBINATIONS)
        groups = self.counted.groups(sensitive, MAX_COMBINATIONS)
        rows = np.bincount(self.counted.group_indexes(segments), self.counted.rows)
        is_exact = (rows <= MOST_EXACT_SCORES) | (self.distinct_scores is not None)
        entries = self._expected_entries(segments, groups, is_exact)

        rankings: Rankings = {}
        if sensitive and entries.max() > MOST_ENTRIES:
            # A segment has too many groups to count at once, so each group becomes a segment of its own.
            for columns in dict.fromkeys([(), sensitive, *((column,) for column in sensitive)]):
                rankings |= self.rank((*segment_columns, *columns), (), roc_steps)
            return rankings

        for batch in _batches(entries, is_exact):
            members = Groups(segments.columns, tuple(segments.members[segment] for segment in batch))
            for segment, segment_rankings in enumerate(
                self._rank_batch(members, groups, is_exact[batch[0]], roc_steps)
            ):
                within = population_of(members, segment)
                rankings |= {within + population: ranking for population, ranking in segment_rankings.items()}
        return rankings

    def _expected_entries(self, segments: Groups, groups: Groups, is_exact: np.ndarray) -> Floats:
        """Return about how many result rows each segment will take."""
        rows = np.zeros((len(segments), len(groups), LABELS))
        cell = (self.counted.group_indexes(segments), self.counted.group_indexes(groups), self.decisions.label_by_entry)
        np.add.at(rows, cell, self.counted.rows)
        scores = np.where(is_exact, self.distinct_scores or MOST_EXACT_SCORES, _USUAL_BUCKETS)
        return np.asarray(np.minimum(rows.reshape(len(segments), -1), scores[:, None]).sum(axis=1))

    def _rank_batch(self, segments: Groups, groups: Groups, is_exact: bool, roc_steps: int) -> Iterator[Rankings]:
        """Count some segments in one query, and yield the rankings of each."""
        rows = self._rows_of(segments, groups)
        entries = self._count(rows, Rounding(_EXACT_BITS if is_exact else _BUCKET_BITS))
        if not is_exact:
            entries = self._refined(entries, rows, groups)
        for segment in entries.split_by(entries.cell // len(groups), len(segments)):
            undecided = segment.take(segment.decision == UNKNOWN).histogram(rows.unit)
            buckets = None if is_exact else segment.buckets()
            yield rank_groups(groups, segment.histograms(groups, rows.unit), buckets, undecided, roc_steps)

    def _rows_of(self, segments: Groups, groups: Groups) -> Rows:
        """Return the rows of the segments. Their "group" is a number that holds the segment, group and decision."""
        assert self.decisions.labels
        everyone = Rows.of(self.counted, None, None)
        values = everyone.values

        def index_in(members: Groups) -> Expr:
            return s.cast(values.group(members), "INT") if members.columns else s.node(0)

        cell = s.add(s.mul(index_in(segments), len(groups)), index_in(groups))
        decision = s.coalesce(self.decisions.decision.lookup(values), UNKNOWN)
        label = s.coalesce(self.decisions.labels.lookup(values), UNKNOWN)
        # Without the fence, PostgreSQL would add up a model's points again for each use of the margin.
        relation = values.dialect.fence(s.extend(everyone.relation, {}))
        if segments.columns:
            relation = s.extend(relation, {}, where=s.ge(index_in(segments), 0))

        segment = self.counted.group_indexes(segments)
        cells = segment * len(groups) + self.counted.group_indexes(groups)
        numbers = cells * _DECISIONS + self.decisions.decision_by_entry
        totals = np.zeros((len(segments) * len(groups) * _DECISIONS, LABELS), dtype=np.int64)
        kept = segment >= 0
        np.add.at(totals, (numbers[kept], self.decisions.label_by_entry[kept]), self.counted.weights[kept])
        group = s.add(s.mul(cell, _DECISIONS), decision)
        return replace(everyone, relation=relation, totals=totals, group=group, label=label)

    def _count(self, rows: Rows, buckets: Rounding | Sequence[Split]) -> _Entries:
        """Count the rows by their score rounded to some bits, or by the pieces of some buckets alone."""
        result = rows.source.fetch(bucket_counts_query(rows, [self.score], [buckets]))
        weight = ints(result["weight"])
        rows.require_unchanged(weight.sum() == rows.totals.sum())
        _, number, label = rows.decode_cells(result)
        cell, decision = np.divmod(number, _DECISIONS)
        bucket = floats(result["bucket"])
        entries = _Entries(cell, decision, label, floats(result["low"]) + 0.0, floats(result["high"]) + 0.0, weight)
        if buckets == Rounding(_EXACT_BITS):
            return entries.take(~np.isnan(bucket))

        entries = entries.take(~np.isnan(bucket))
        distinct_buckets, index = np.unique(bucket[~np.isnan(bucket)], return_inverse=True)
        lowest = np.full(len(distinct_buckets), np.inf)
        np.minimum.at(lowest, index, entries.score)
        return replace(entries, score=lowest[index])

    def _refined(self, entries: _Entries, rows: Rows, groups: Groups) -> _Entries:
        """Split the buckets that leave any AUC in doubt, and count their rows again."""
        for _ in range(_MOST_REFINEMENTS):
            buckets = entries.buckets()
            pieces = np.zeros(len(buckets.low))
            for histogram in histograms_by_population(groups, entries.histograms(groups, rows.unit)).values():
                pieces = np.maximum(pieces, _pieces_needed(auc_error_by_bucket(histogram, buckets)))
            if not pieces.any() or len(entries.score) > MOST_ENTRIES:
                break
            most_needed = sorted(splits_of(buckets.low, buckets.high, pieces), key=lambda split: -split.pieces)
            splits = sorted(most_needed[:_MOST_SPLITS], key=lambda split: split.low)
            is_split = _is_within(entries.score, splits)
            finer = self._count(rows, splits)
            rows.require_unchanged(finer.weight.sum() == entries.weight[is_split].sum())
            entries = entries.take(~is_split).joined(finer)
        return entries


def _batches(entries: Floats, is_exact: np.ndarray) -> Iterator[list[int]]:
    """Yield the segments that each query counts. One that needs buckets is alone, since they are fitted to it."""
    yield from ([segment] for segment in np.flatnonzero(~is_exact).tolist())
    batch: list[int] = []
    batch_entries = 0.0
    for segment in np.flatnonzero(is_exact).tolist():
        if batch and batch_entries + entries[segment] > ENTRIES_PER_BATCH:
            yield batch
            batch = []
            batch_entries = 0.0
        batch.append(segment)
        batch_entries += entries[segment]
    if batch:
        yield batch


def _pieces_needed(errors: Floats) -> Floats:
    """Return into how many pieces to split each bucket, or 0, so that the errors add up to under the tolerance."""
    if errors.sum() < AUC_TOLERANCE:
        return np.zeros_like(errors)
    # The smallest errors stay, up to half of the tolerance.
    order = np.argsort(errors)
    roots = np.sqrt(errors)
    roots[order[errors[order].cumsum() < AUC_TOLERANCE / 2]] = 0
    # Splitting a bucket in k divides its error by about k. These are the fewest pieces that leave a quarter of it.
    pieces = np.ceil(roots * roots.sum() / (AUC_TOLERANCE / 4))
    return np.where(roots > 0, np.maximum(pieces, _FEWEST_PIECES), 0)


def _is_within(scores: Floats, splits: Sequence[Split]) -> np.ndarray:
    """Return which scores lie in any of the splits, which must be in rising order."""
    lows = np.array([split.low for split in splits])
    highs = np.array([split.high for split in splits])
    split = np.searchsorted(lows, scores, side="right") - 1
    return np.asarray((split >= 0) & (scores <= highs[split]))
