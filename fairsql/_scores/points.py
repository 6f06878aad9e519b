"""Scores that are sums of a scorecard's points."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

import numpy as np
import pyarrow as pa

from fairsql._counting.results import ints
from fairsql._counting.rows import LABELS, WEIGHT, Rows, whole_sum
from fairsql._model.arrays import Floats, Ints
from fairsql._model.bins import Bins
from fairsql._model.columns import Column
from fairsql._model.rule import POINTS_PER_NAT, Cut, OwnUnit, Points, Rule
from fairsql._scores.curves import doubled_target
from fairsql._scores.distribution import HELD_OUT, TRAINING, Scores, histogram_query, quantile_query
from fairsql._scores.encoding import SCALED_WEIGHT, BinEncoding
from fairsql._scores.histogram import POINTS_PER_BAND, Histogram, Tally, margins_by_group
from fairsql._scores.outside import OutsideScores
from fairsql._scores.points_query import MAX_SPELLED_OUT, SCORE, per_group, training_points
from fairsql._sql import syntax as s
from fairsql._sql.syntax import Expr, Select


def scores_of_rule(rule: Rule, rows: Rows) -> Scores:
    """Return the scores that a model's rule gives these rows."""
    if rule.score:
        return OutsideScores(rows, rule.score, rule.lower_is_better)
    cards = [card.points for card in rule.cards]
    if rule.own_unit:
        return PointScores.in_own_unit(rows, rule.features, cards[0], rule.own_unit)
    return PointScores(rows, rule.features, cards, offsets=[card.offset for card in rule.cards])


def points_of(
    rows: Rows,
    features: Sequence[Bins],
    cards: Sequence[Points],
    encoding: BinEncoding | None,
    own_unit: OwnUnit | None = None,
) -> Expr:
    """Return the expression for a row's total points, from its stored bin codes if there are any."""
    if own_unit:
        centred, constant = own_unit.centred(cards[0])
        return s.add(points_of(rows, features, [centred], encoding), constant)
    if encoding and encoding.is_stored:
        return encoding.points(rows, features, cards)
    return training_points(rows.values, features, cards)


class PointScores(Scores):
    """The rows' points under one card per group, or under a single card for all.

    Every answer comes from histograms. The full ones have a row for each group, label and score, which is over a
    million rows for a hundred groups. So until a rule asks for those, the database finds the cutoffs itself and returns
    the scores in bands, which are some 25 times fewer and still exact at the cutoffs.
    """

    def __init__(
        self,
        rows: Rows,
        features: Sequence[Bins],
        cards: Sequence[Points],
        counts: Sequence[Ints] | None = None,
        offsets: Sequence[int] = (),
        encoding: BinEncoding | None = None,
    ) -> None:
        """`counts` are each feature's weights by bin, group and label. `offsets` are added to each group's points."""
        points = points_of(rows, features, cards, encoding)
        if any(offsets):
            points = s.add(points, per_group(offsets))
        super().__init__(rows, s.extend(rows.query(fenced=len(cards) > MAX_SPELLED_OUT), {SCORE: points}))
        self._features = features
        self._cards = cards
        self._counts = counts
        self._offsets = offsets
        self._encoding = encoding
        self._training: list[Histogram] = []  # the full histograms, once they have been fetched
        self._held_out: list[Histogram] = []
        self._in_bands: dict[tuple[float, ...], list[Histogram]] = {}  # by the cutoffs that the bands start at

    @staticmethod
    def in_own_unit(
        rows: Rows,
        features: Sequence[Bins],
        card: Points,
        own_unit: OwnUnit,
        counts: Sequence[Ints] | None = None,
        encoding: BinEncoding | None = None,
    ) -> "PointScores":
        """Return the totals of a given or scaled card."""
        centred, constant = own_unit.centred(card)
        return PointScores(rows, features, [centred], counts, [constant], encoding)

    def together(self, scored_as: int | None = None) -> Scores:
        keep_cards = scored_as is None and len(self._cards) > 1
        card = (scored_as or 0) % len(self._cards)
        kept = slice(None) if keep_cards else slice(card, card + 1)
        rows = self.rows.as_one_group(keep_cards=keep_cards)
        cards = self._cards[kept]
        everyone = PointScores(rows, self._features, cards, self._counts, self._offsets[kept], self._encoding)
        if self._training and cards == self._cards and len(set(self._offsets)) <= 1:
            # Every row keeps its score, so no pass is needed.
            everyone._training = [Histogram.merged(self._training)]
            everyone._held_out = [Histogram.merged(self._held_out)] if self._held_out else []
        return everyone

    def histograms(self) -> list[Histogram]:
        if not self._training:
            result = self.rows.source.fetch(histogram_query(self.rows, self._scored))
            scores = ints(result["score"])
            self._check_totals(result, scores * ints(result["weight"]))
            self._training = self._read_histograms(result, scores.astype(float), TRAINING)
            if self.rows.fold:
                self._held_out = self._read_histograms(result, scores.astype(float), HELD_OUT)
        return self._training

    def held_out_histograms(self) -> list[Histogram]:
        """Return each group's histogram of the rows that cross-validation holds out."""
        self.histograms()
        return self._held_out

    def histograms_around(self, cutoffs: Sequence[Cut]) -> list[Histogram]:
        """Return histograms that are exact at these cutoffs, and in every band counted from them."""
        if self._training:
            return self._training
        scores = tuple(cutoff.cutoff for cutoff in cutoffs)
        if scores not in self._in_bands:
            self._count_in_bands(Fraction(0), fixed=dict(enumerate(cutoffs)))
        return self._in_bands[scores]

    def quantiles(self, rate: Fraction, fixed: Mapping[int, Cut]) -> list[Cut]:
        return super().quantiles(rate, fixed) if self._training else self._count_in_bands(rate, fixed)

    def tally(self, cutoffs: Sequence[Cut], tie_break: Column | None = None) -> Tally:
        if any(cutoff.tie for cutoff in cutoffs):  # no histogram knows the keys that split a tie
            return super().tally(cutoffs, tie_break)
        held_out = Tally.of(self.held_out_histograms(), cutoffs) if self.rows.fold else None
        return Tally.of(self.histograms_around(cutoffs), cutoffs, held_out)

    def coarse_margins(self, cutoffs: Sequence[Cut], tally: Tally) -> list[Histogram]:
        pairs = zip(self.histograms_around(cutoffs), cutoffs, strict=True)
        in_bands = [histogram.at_band_floors(cutoff.cutoff) for histogram, cutoff in pairs]
        return margins_by_group(in_bands, cutoffs, tally, self.rows.unit, POINTS_PER_NAT)

    def held_out_margins(self, cutoffs: Sequence[Cut], tally: Tally) -> list[Histogram]:
        return margins_by_group(self.held_out_histograms(), cutoffs, tally, self.rows.unit, POINTS_PER_NAT)

    def labelled_in_bands(self, cutoffs: Sequence[Cut]) -> list[Histogram]:
        """Return each group's labelled rows at the mean score of their band, which is enough to fit the odds to."""
        pairs = zip(self.histograms_around(cutoffs), cutoffs, strict=True)
        return [histogram.labelled_at_band_means(cutoff.cutoff) for histogram, cutoff in pairs]

    def near(self, cutoff: int, reach: int) -> Select:
        """Select the rows within `reach` points of a cutoff. Their `SCALED_WEIGHT` is higher the nearer they are."""
        nearness = s.sub(reach, s.call("abs", s.sub(s.column(SCORE), cutoff)))
        scaled = {SCALED_WEIGHT: s.mul(s.cast(nearness, "BIGINT"), s.column(WEIGHT))}
        return s.extend(self.rows.values.dialect.fence(s.extend(self._scored, {})), scaled, where=s.gt(nearness, 0))

    def _count_in_bands(self, rate: Fraction, fixed: Mapping[int, Cut]) -> list[Cut]:
        """In one pass, find the cutoffs that `quantiles` returns and cache the histograms in bands around them."""
        rows = self.rows
        targets = {group: doubled_target(rate, int(by_label.sum())) for group, by_label in enumerate(self.totals)}
        given = {group: cutoff.cutoff for group, cutoff in fixed.items()}
        result = rows.source.fetch(bands_query(rows, quantile_query(rows, self._scored, targets, given)))
        by_group = self._read_cutoffs(result) | given
        rows.require_unchanged(all(by_group.get(group) is not None for group in targets))
        cutoffs = tuple(float(by_group[group]) for group in targets)

        # Python's integers, since a weighted sum of points can outgrow 64 bits.
        points = np.array([int(total) for total in result["points"].to_pylist()], dtype=object)
        self._check_totals(result, points)
        mean_scores = (points / ints(result["weight"]).astype(object)).astype(float)
        self._in_bands[cutoffs] = self._read_histograms(result, mean_scores, TRAINING)
        return [Cut(cutoff) for cutoff in cutoffs]

    def _read_histograms(self, result: pa.Table, scores: Floats, fold: int) -> list[Histogram]:
        """Return one fold's histogram for each group, from a result with a `cell` and a `weight` for each score."""
        folds, groups, labels = self.rows.decode_cells(result)
        weights = np.zeros((result.num_rows, LABELS), dtype=np.int64)
        weights[np.arange(result.num_rows), labels] = ints(result["weight"])
        in_fold = folds == fold
        by_group = (in_fold & (groups == group) for group in range(self.rows.groups))
        histograms = [Histogram.of(scores[in_group], weights[in_group]) for in_group in by_group]
        return self._with_knocked_out(histograms) if fold == TRAINING else histograms

    def _check_totals(self, result: pa.Table, weighted_points: np.ndarray) -> None:
        """Raise if the table has changed since it was counted.

        The bin counts say what all points must add up to, so this also sees edits that leave every group's size alone.
        """
        (by_fold,) = self.rows.to_array(result, np.zeros(result.num_rows, dtype=np.int64), 1)
        self.rows.require_unchanged(np.array_equal(by_fold[TRAINING], self.rows.totals))
        if self._counts is None:
            return
        expected = sum(self._offsets) * int(self.rows.totals.sum())  # beside counts, an offset is one for all rows
        for feature, counts in enumerate(self._counts):
            weight_by_group_and_bin = counts.sum(axis=-1).T
            expected += int((weight_by_group_and_bin * np.array([card[feature] for card in self._cards])).sum())
        folds, _, _ = self.rows.decode_cells(result)
        actual = int(weighted_points[folds == TRAINING].sum())
        self.rows.require_unchanged((actual - expected) % 2**64 == 0)  # sums in int64 may have wrapped


def bands_query(rows: Rows, with_cutoffs: Select) -> Select:
    """Select the `weight` and the total `points` of each `cell` and `band` of a `quantile_query`, with the `cutoff`."""
    score = s.column("score")
    weight = s.column("weight")
    band = s.cast(s.call("floor", s.div(s.sub(score, s.column("cutoff")), POINTS_PER_BAND)), "INT")
    points = s.call("sum", s.mul(rows.values.dialect.wide_integer(score), weight))
    keys = [s.column("cell"), s.column("cutoff"), s.column("band")]
    banded = s.extend(with_cutoffs, {"band": band})
    return s.select({"weight": whole_sum(weight), "points": points}, banded, carry=keys, group=keys)
