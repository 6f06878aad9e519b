"""Scores that another model gave."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np

from fairsql._counting.buckets import NumberCounts, count_buckets, refine
from fairsql._counting.rows import Rows
from fairsql._model.arrays import NO, YES, Floats, Ints
from fairsql._model.columns import Column, band_start
from fairsql._model.errors import FairSQLError
from fairsql._model.fitted import Span
from fairsql._model.floats import Aliases, in_other_type
from fairsql._model.rule import Cut, Rule
from fairsql._scores.distribution import TRAINING, Scores
from fairsql._scores.histogram import SELECTION_RATE, Histogram, RateMetric, Tally, margins_by_group
from fairsql._scores.points_query import SCORE, outside_score
from fairsql._sql import syntax as s

_GRID_BUCKETS = 500
_CLEAR_AUC = 0.45
_CLEAR_DEVIATIONS = 3.1  # a score that says nothing gets this far to one side once in a thousand tables
_ROUNDING = 1e-12


class OutsideScores(Scores):
    """A column of scores. They may all differ, so they are counted in buckets, which are split where that matters."""

    def __init__(self, rows: Rows, score: Column, lower_is_better: bool = False) -> None:
        if lower_is_better:
            rows = replace(rows, values=rows.values.negating(score))
        super().__init__(rows, s.extend(rows.query(), {SCORE: outside_score(rows.values, rows.values.value(score))}))
        (self._buckets,) = count_buckets(rows, [score], bits=3)
        rows.require_unchanged(np.array_equal(self.totals + self._buckets.missing[TRAINING], rows.all_totals))

    @property
    def totals(self) -> Ints:
        return np.asarray(self._buckets.counts[:, TRAINING].sum(axis=0) + self.rows.knocked_out)

    @property
    def span(self) -> Span | None:
        """The lowest and the highest finite score."""
        return self._buckets.span()

    @property
    def infinite(self) -> float:
        """The weighted rows whose score is infinite."""
        return self._buckets.infinite / self.rows.unit

    def run_against_labels(self) -> bool:
        """Return whether the labels clearly say that a lower score is better."""
        # The first, coarse buckets usually show that higher is better, which saves a pass.
        if lower_is_clearly_better(self._rows_by_bucket_and_label()[::-1]):
            return False
        self.histograms()
        return lower_is_clearly_better(self._rows_by_bucket_and_label())

    def together(self, scored_as: int | None = None) -> Scores:
        return OutsideScores(self.rows.as_one_group(), self._buckets.column)

    def coarse_margins(self, cutoffs: Sequence[Cut], tally: Tally) -> list[Histogram]:
        return margins_by_group(self.histograms(), cutoffs, tally, self.rows.unit, 1)

    def histograms(self) -> list[Histogram]:
        """Return histograms of about 500 or more buckets, in which every row counts as its bucket's lowest score."""

        def split_large(buckets: NumberCounts) -> Floats:
            weights = _weight_by_bucket_and_group(buckets)
            share_of_all = _GRID_BUCKETS * weights.sum(axis=1) / weights.sum()
            # A small group whose scores lie close together needs a grid of its own there.
            share_of_group = np.where(buckets.lows < buckets.highs, weights / np.maximum(weights.sum(axis=0), 1), 0)
            buckets_per_group = min(_GRID_BUCKETS, 10 * _GRID_BUCKETS / self.rows.groups)
            pieces = np.maximum(share_of_all, buckets_per_group * share_of_group.max(axis=1))
            return np.where(pieces > 1, 4 * pieces, 0)

        (self._buckets,) = refine(self.rows, [self._buckets], split_large)
        return self._as_histograms()

    def histograms_exact_at(self, rates: Mapping[int, Fraction], metric: RateMetric) -> list[Histogram]:
        rate_by_group = np.array([float(rates.get(group, np.nan)) for group in range(self.rows.groups)])

        def split_crossing(buckets: NumberCounts) -> Floats:
            weights = _weight_by_bucket_and_group(buckets, metric)
            at_or_above = weights[::-1].cumsum(axis=0)[::-1]
            above = at_or_above - weights
            target = np.minimum(rate_by_group * metric.of(self.totals), weights.sum(axis=0))
            holds_target = (at_or_above >= target * (1 - _ROUNDING)) & (above <= target * (1 + _ROUNDING))
            must_split = (holds_target & (weights > 0) & (buckets.lows < buckets.highs)).any(axis=1)
            pieces = max(16, 1024 // max(int(must_split.sum()), 1))
            return np.where(must_split, pieces, 0)

        (self._buckets,) = refine(self.rows, [self._buckets], split_crossing)
        return self._as_histograms()

    def tally(self, cutoffs: Sequence[Cut], tie_break: Column | None = None) -> Tally:
        buckets = self._buckets
        scores = np.array([cutoff.cutoff for cutoff in cutoffs])
        if not np.isfinite(scores).all():
            raise FairSQLError(
                f"A cutoff falls on an infinite value of {buckets.column.name!r}. Cap the scores in a view."
            )
        tally = super().tally(cutoffs, tie_break)
        # The buckets bound what each cutoff selects, so this sees edits that leave every group's size alone.
        weights = _weight_by_bucket_and_group(buckets)
        least = (weights * (buckets.lows > scores)).sum(axis=0)
        most = (weights * (buckets.highs >= scores)).sum(axis=0)
        selected = SELECTION_RATE.of(tally.selected)
        self.rows.require_unchanged(((least <= selected) & (selected <= most)).all())
        return tally

    def _as_histograms(self) -> list[Histogram]:
        histograms = []
        for group in range(self.rows.groups):
            histogram = Histogram.of(self._buckets.lows[:, group], self._buckets.counts[:, TRAINING, group])
            histograms.append(replace(histogram, highest_score=float(self._buckets.highs[:, group].max())))
        return self._with_knocked_out(histograms)

    def _rows_by_bucket_and_label(self) -> Floats:
        return np.asarray(self._buckets.counts[:, TRAINING].sum(axis=1) / self.rows.unit)


def _weight_by_bucket_and_group(buckets: NumberCounts, metric: RateMetric = SELECTION_RATE) -> Ints:
    return metric.of(buckets.counts[:, TRAINING])


def score_cutoff(cutoff: float, lower_is_better: bool) -> float:
    """Return a `cutoff=` as scores are compared with it. A FLOAT that was written as that number reaches it too."""
    return band_start(0 - float(cutoff) if lower_is_better else float(cutoff))


def cutoff_aliases(rule: Rule, rows: Rows) -> Aliases:
    """Return the aliases that give a score on a cutoff the same decision as a FLOAT and as a DOUBLE.

    An alias that is itself a score in these rows is left out, since the cutoffs were set with it as a different score.
    """
    if rule.score is None:
        return ()
    aliases = {}
    for cut in (card.cut for card in rule.cards):
        alias = in_other_type(cut.cutoff)
        # A score just above the cutoff is selected like one on it, unless a key decides among those on it.
        if alias is not None and (alias < cut.cutoff or cut.tie):
            aliases[alias] = cut.cutoff
    if not aliases:
        return ()
    values = rows.values.negating(rule.score) if rule.lower_is_better else rows.values
    score = values.value(rule.score)
    is_alias = s.is_in(score, map(values.dialect.exact_double, aliases))
    matching = s.select({"score": score}, rows.relation, where=is_alias)
    present = rows.source.fetch(s.select({}, matching, carry=[s.column("score")], group=[s.column("score")]))
    return tuple((alias, cutoff) for alias, cutoff in aliases.items() if alias not in present["score"].to_pylist())


def lower_is_clearly_better(weights: Floats | Ints) -> bool:
    """Return whether the AUC is under 0.45 and beyond chance, by the Mann-Whitney test with its correction for ties.

    `weights` are numbers of rows, by rising score and label.
    """
    unfavorable = weights[:, NO].astype(float)
    favorable = weights[:, YES].astype(float)
    pairs = unfavorable.sum() * favorable.sum()
    rows = unfavorable.sum() + favorable.sum()
    if not pairs or rows < 2:
        return False
    auc = float(favorable @ (unfavorable.cumsum() - unfavorable / 2) / pairs)
    variance = (rows**3 - np.sum((unfavorable + favorable) ** 3)) / (12 * pairs * rows * (rows - 1))
    return auc < min(_CLEAR_AUC, 0.5 - _CLEAR_DEVIATIONS * math.sqrt(max(variance, 0)))
