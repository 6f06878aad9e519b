"""Scores that another model gave."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np

from fairsql._counting.buckets import NumberCounts, count_buckets, refine
from fairsql._counting.rows import Rows
from fairsql._model.arrays import NO, YES, Floats, Ints
from fairsql._model.columns import Column
from fairsql._model.errors import FairSQLError
from fairsql._model.fitted import Span
from fairsql._model.rule import Cut
from fairsql._scores import distribution as query
from fairsql._scores.distribution import Scores
from fairsql._scores.histogram import Histogram, Margins, RateMetric, Tally

_GRID_BUCKETS = 500
_CLEAR_AUC = 0.45
_CLEAR_DEVIATIONS = 3.1  # a score that says nothing gets this far to one side once in a thousand tables


class OutsideScores(Scores):
    """They may all differ, so they are seen through buckets, split where it matters."""

    def __init__(self, rows: Rows, score: Column, lower_is_better: bool = False) -> None:
        rows = replace(rows, values=rows.values.negating(score)) if lower_is_better else rows
        super().__init__(rows, query.with_outside_score(rows, score))
        self._counted = count_buckets(rows, [score], bits=3)[0]
        rows.require_unchanged(np.array_equal(self.totals + self._counted.missing[0], rows.totals))

    @property
    def totals(self) -> Ints:
        return np.asarray(self._counted.counts.sum(axis=(0, 1)))

    @property
    def span(self) -> Span | None:
        return self._counted.span()

    def run_against_labels(self) -> bool:
        """Whether the labels clearly say that lower is better."""
        # The first, coarse buckets usually settle it the other way, which saves a pass.
        if lower_is_clearly_better(self._counted.counts.sum(axis=(1, 2))[::-1] / self.rows.unit):
            return False
        self.histograms()
        return lower_is_clearly_better(self._counted.counts.sum(axis=(1, 2)) / self.rows.unit)

    def coarse_margins(self, cuts: Sequence[Cut], tally: Tally) -> Margins:
        return Margins.of(self.histograms(), cuts, tally, self.rows.unit, 1)

    def together(self, scored_as: int | None = None) -> Scores:
        return OutsideScores(self.rows.as_one_group(), self._counted.column)

    def histograms(self) -> list[Histogram]:
        """A grid of exact quantiles: each bucket counts as its lowest score."""

        def large(counted: NumberCounts) -> Floats:
            weights = counted.counts.sum(axis=(1, 3))
            # A small group whose scores lie close together needs a grid of its own there.
            own = np.where(counted.lows < counted.highs, weights / np.maximum(weights.sum(axis=0), 1), 0).max(axis=1)
            own_buckets = min(_GRID_BUCKETS, 10 * _GRID_BUCKETS / weights.shape[1])
            wanted = np.maximum(_GRID_BUCKETS * weights.sum(axis=1) / weights.sum(), own_buckets * own)
            return np.where(wanted > 1, 4 * wanted, 0)

        (self._counted,) = refine(self.rows, [self._counted], large)
        return self._as_histograms()

    def exact_around(self, levels: Mapping[int, Fraction], measure: RateMetric) -> list[Histogram]:
        level = np.array([float(levels.get(group, np.nan)) for group in range(self.rows.groups)])

        def crossing(counted: NumberCounts) -> Floats:
            weights = measure.of(counted.counts[:, 0])
            at_least, target = weights[::-1].cumsum(axis=0)[::-1], level * weights.sum(axis=0)
            # A little slack, since the target is a float here.
            crosses = (at_least >= target * (1 - 1e-12)) & (at_least - weights <= target * (1 + 1e-12))
            several = (crosses & (weights > 0) & (counted.lows < counted.highs)).any(axis=1)
            return np.where(several, max(16, 1024 // max(int(several.sum()), 1)), 0)

        (self._counted,) = refine(self.rows, [self._counted], crossing)
        return self._as_histograms()

    def _as_histograms(self) -> list[Histogram]:
        counted = self._counted
        return [
            Histogram.of(counted.lows[:, g], counted.counts[:, 0, g], float(counted.highs[:, g].max()))
            for g in range(self.rows.groups)
        ]

    def tally(self, cuts: Sequence[Cut], tie_break: Column | None = None) -> Tally:
        if not all(np.isfinite(cut.cutoff) for cut in cuts):
            raise FairSQLError(
                f"A cutoff falls on an infinite value of {self._counted.column.name!r}. Cap the scores in a view."
            )
        tally = super().tally(cuts, tie_break)
        # The buckets bound what each cutoff selects, so this sees edits that leave the totals alone.
        counted, cutoffs = self._counted, np.array([cut.cutoff for cut in cuts])
        weights, selected = counted.counts.sum(axis=(1, 3)), tally.selected.sum(axis=1)
        least, most = ((weights * side).sum(axis=0) for side in (counted.lows > cutoffs, counted.highs >= cutoffs))
        self.rows.require_unchanged(((least <= selected) & (selected <= most)).all())
        return tally


def lower_is_clearly_better(weights: Floats | Ints) -> bool:
    """`weights` are rows by rising score and label. This is Mann and Whitney's test, with ties."""
    bad, good = weights[:, NO] * 1.0, weights[:, YES] * 1.0
    pairs, rows = bad.sum() * good.sum(), bad.sum() + good.sum()
    if not pairs or rows < 2:
        return False
    auc = float(good @ (bad.cumsum() - bad / 2) / pairs)
    spread = (rows**3 - np.sum((bad + good) ** 3)) / (12 * pairs * rows * (rows - 1))
    return auc < min(_CLEAR_AUC, 0.5 - _CLEAR_DEVIATIONS * math.sqrt(max(spread, 0)))
