"""Scores that are sums of points."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

import numpy as np

from fairsql._counting.results import ints
from fairsql._counting.rows import LABELS, Rows
from fairsql._model.arrays import Ints
from fairsql._model.bins import Bins
from fairsql._model.columns import Column
from fairsql._model.rule import POINTS_PER_NAT, Cut, Points, Rule
from fairsql._scores import distribution as query
from fairsql._scores.curves import doubled_target
from fairsql._scores.distribution import Scores
from fairsql._scores.encoding import BinEncoding
from fairsql._scores.histogram import Bands, Histogram, Margins, Tally
from fairsql._scores.outside import OutsideScores
from fairsql._scores.points_query import training_points
from fairsql._sql.syntax import Expr, Select


def points_of(rows: Rows, features: Sequence[Bins], cards: Sequence[Points], encoding: BinEncoding | None) -> Expr:
    if encoding and encoding.is_stored:
        return encoding.points(rows, features, cards)
    return training_points(rows.values, features, cards)


class PointScores(Scores):
    """Under one card per group, or a single one for all."""

    def __init__(
        self,
        rows: Rows,
        features: Sequence[Bins],
        cards: Sequence[Points],
        counts: Sequence[Ints] | None = None,
        offsets: Sequence[int] = (),
        encoding: BinEncoding | None = None,
    ) -> None:
        super().__init__(rows, query.with_points(rows, points_of(rows, features, cards, encoding), len(cards), offsets))
        self._encoding = encoding
        self._features, self._cards, self._counts, self._offsets = features, cards, counts, offsets
        self._by_fold: list[list[Histogram]] = []
        self._bands: dict[tuple[Cut, ...], Bands] = {}

    def together(self, scored_as: int | None = None) -> Scores:
        keep_cards = scored_as is None and len(self._cards) > 1
        own = slice(None) if keep_cards else slice(group := (scored_as or 0) % len(self._cards), group + 1)
        rows, cards = self.rows.as_one_group(keep_cards=keep_cards), self._cards[own]
        everyone = PointScores(rows, self._features, cards, self._counts, self._offsets[own], self._encoding)
        if cards == self._cards and not any(self._offsets):
            everyone._by_fold = [[Histogram.merged(by_group)] for by_group in self._by_fold]
        return everyone

    def histograms(self) -> list[Histogram]:
        self._by_fold = self._by_fold or self._fetch_histograms()
        return self._by_fold[0]

    def _fetch_histograms(self) -> list[list[Histogram]]:
        rows = self.rows
        found = rows.source.fetch(query.histogram_query(rows, self._scored))
        fold, group, label = rows.decode_cells(found)
        scores, weights = ints(found["score"]), np.zeros((found.num_rows, LABELS), dtype=np.int64)
        weights[np.arange(found.num_rows), label] = ints(found["weight"])
        masks = [[(fold == f) & (group == g) for g in range(rows.groups)] for f in range(rows.folds)]
        by_fold = [[Histogram.of(scores[own] * 1.0, weights[own]) for own in by_group] for by_group in masks]
        rows.require_unchanged(np.array_equal([part.weights.sum(axis=0) for part in by_fold[0]], rows.totals))
        self._check_points(int(scores[fold == 0] @ weights[fold == 0].sum(axis=1)))
        return by_fold

    def quantiles(self, rate: Fraction, fixed: Mapping[int, Cut]) -> list[Cut]:
        if self._by_fold:
            return super().quantiles(rate, fixed)
        rows = self.rows
        targets = {group: doubled_target(rate, int(total)) for group, total in enumerate(rows.totals.sum(axis=1))}
        given = {group: cut.cutoff for group, cut in fixed.items()}
        found = rows.source.fetch(query.quantile_query(rows, self._scored, targets, given, banded=True))
        cutoffs = self._cutoffs(found) | given
        rows.require_unchanged(all(cutoffs.get(group) is not None for group in targets))
        cuts = [Cut(float(cutoffs[group])) for group in targets]
        self._remember(cuts, found)
        fold, group, label = rows.decode_cells(found)
        points = np.array(found["points"].to_pylist(), dtype=object)
        self._check_points(sum(map(int, points[fold == 0])))
        bands = Bands(group, ints(found["band"]), label, ints(found["weight"]), points)
        self._bands[tuple(cuts)] = bands.where(fold == 0)
        return cuts

    def bands(self, cuts: Sequence[Cut]) -> Bands:
        """It takes no pass after a `tally` of the same cuts."""
        return self._bands.get(tuple(cuts)) or Bands.of(self.histograms(), cuts)

    def coarse_margins(self, cuts: Sequence[Cut], tally: Tally) -> Margins:
        return Margins.of(self.bands(cuts).at_lowest(cuts), cuts, tally, self.rows.unit, POINTS_PER_NAT)

    def held_out_margins(self, cuts: Sequence[Cut], tally: Tally) -> Margins:
        self.histograms()
        return Margins.of(self._by_fold[1], cuts, tally, self.rows.unit, POINTS_PER_NAT)

    def near(self, cutoff: int, reach: int) -> Select:
        return query.near_cutoff_query(self.rows, self._scored, cutoff, reach)

    def tally(self, cuts: Sequence[Cut], tie_break: Column | None = None) -> Tally:
        if any(cut.tie for cut in cuts) or tuple(cuts) in self._tallies:
            return super().tally(cuts, tie_break)
        if not self._by_fold:
            self.quantiles(Fraction(0), dict(enumerate(cuts)))
            return self._tallies[tuple(cuts)]
        everyone = np.array([[part.weights.sum(axis=0) for part in fold] for fold in self._by_fold])
        selected = np.array([[h.at_least(c.cutoff) for h, c in zip(fold, cuts, strict=True)] for fold in self._by_fold])
        return self._by_fold_as_tally(everyone - selected, selected)

    def _check_points(self, total: int) -> None:
        """The counts say what all points must add up to, so this sees edits that leave the totals alone."""
        if self._counts is not None:
            expected = sum(
                int((counts.sum(axis=2).T * np.array([card[i] for card in self._cards])).sum())
                for i, counts in enumerate(self._counts)
            )
            self.rows.require_unchanged((total - expected) % 2**64 == 0)  # int64 sums may have wrapped


def scores_of_rule(rule: Rule, rows: Rows) -> Scores:
    if rule.score:
        return OutsideScores(rows, rule.score, rule.lower_is_better)
    return PointScores(rows, rule.features, [c.points for c in rule.cards], offsets=[c.offset for c in rule.cards])
