"""How well a score puts the favorable labels first: AUC, KS, the ROC curve and the bands of score."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fairsql._audit import metrics
from fairsql._model.arrays import NO, UNKNOWN, YES, Floats, Ints
from fairsql._model.columns import Column, Value
from fairsql._model.fitted import Baseline
from fairsql._model.roles import Groups
from fairsql._scores.histogram import Histogram

BANDS = 10
ROC_STEPS = 100
_LARGEST_CUT = 1e38  # a cut must fit a FLOAT

# A set of rows, as the values that they have in some columns. The whole table is the empty tuple.
Population = tuple[tuple[Column, Value], ...]


@dataclass(frozen=True, eq=False)
class Buckets:
    """Disjoint ranges of score, in rising order. A histogram of buckets has each row at its bucket's `low`."""

    low: Floats
    high: Floats

    def index_of(self, scores: Floats) -> Ints:
        return np.searchsorted(self.low, scores)


@dataclass(frozen=True, eq=False)
class ScoreBands:
    """The columns of `Audit.bands`: up to ten bands of about equal weight, from the lowest scores up."""

    low: Floats
    high: Floats
    rows: Floats
    favorable: Floats
    labelled: Floats
    selected: Floats
    decided: Floats

    @staticmethod
    def of(histogram: Histogram, buckets: Buckets | None = None, undecided: Histogram | None = None) -> "ScoreBands":
        """`undecided` holds those of the histogram's rows that have a score but no decision."""
        assert histogram.selected is not None
        scores = histogram.scores[::-1]
        starts = _quantile_starts(histogram.weight_by_score[::-1], BANDS)
        ends = np.append(starts[1:], len(scores)) - 1
        low = scores[starts]
        high = scores[ends] if buckets is None else buckets.high[buckets.index_of(scores[ends])]

        by_label = np.add.reduceat(histogram.weights[::-1], starts)
        rows = by_label.sum(axis=1)
        decided = rows
        if undecided is not None:
            band = np.searchsorted(low, undecided.scores, side="right") - 1
            # Rounded, so that a band with no decision is left with exactly nothing.
            decided = np.round(rows - np.bincount(band, undecided.weight_by_score, len(rows)), 6)
        return ScoreBands(
            low=low,
            high=high,
            rows=rows,
            favorable=by_label[:, YES],
            labelled=by_label[:, YES] + by_label[:, NO],
            selected=np.add.reduceat(histogram.selected[::-1], starts).sum(axis=1),
            decided=decided,
        )


@dataclass(frozen=True, eq=False)
class Ranking:
    """How the scores of one population rank its labels. `auc` and `ks` are None unless it has both labels."""

    auc: float | None  # a tie counts as half
    ks: float | None
    auc_error: float  # the most by which buckets can have put `auc` off; 0 if the scores were counted exactly
    # As the cutoff falls in steps from above the highest score, the rows of each label that are selected.
    false_positives: Floats
    true_positives: Floats
    bands: ScoreBands | None = None  # only a whole table or a whole slice has them

    @staticmethod
    def of(
        histogram: Histogram,
        buckets: Buckets | None = None,
        roc_steps: int = ROC_STEPS,
        bands: ScoreBands | None = None,
    ) -> "Ranking":
        favorable = histogram.weights[:, YES]
        unfavorable = histogram.weights[:, NO]
        true_positives = np.append(0, favorable.cumsum())
        false_positives = np.append(0, unfavorable.cumsum())
        pairs = true_positives[-1] * false_positives[-1]
        auc = ks = None
        if pairs:
            favorable_above = true_positives[:-1]
            auc = float(unfavorable @ (favorable_above + favorable / 2) / pairs)
            ks = float(np.abs(true_positives / true_positives[-1] - false_positives / false_positives[-1]).max())
        auc_error = 0.0 if buckets is None else float(auc_error_by_bucket(histogram, buckets).sum())
        steps = np.append(_quantile_starts(histogram.weight_by_score, roc_steps), len(favorable))
        return Ranking(auc, ks, auc_error, false_positives[steps], true_positives[steps], bands)

    @property
    def roc(self) -> tuple[Floats, Floats]:
        """The false- and the true-positive rates. They need both labels."""
        return self.false_positives / self.false_positives[-1], self.true_positives / self.true_positives[-1]


Rankings = dict[Population, Ranking]


def _quantile_starts(weights: Floats, quantiles: int) -> Ints:
    """Return the indexes that cut the weights into runs of about equal sum. A heavy weight makes the runs fewer."""
    share_before = (weights.cumsum() - weights) / weights.sum()
    quantile = np.minimum(np.floor(quantiles * share_before + 1e-10), quantiles - 1)
    return np.flatnonzero(np.diff(quantile, prepend=-1))


def auc_error_by_bucket(histogram: Histogram, buckets: Buckets) -> Floats:
    """Return the most that each bucket can add to the error of the histogram's AUC.

    A favorable and an unfavorable row in one bucket count as half a win. If the bucket holds several scores, the truth
    may be a whole win or none.
    """
    favorable = histogram.weights[:, YES]
    unfavorable = histogram.weights[:, NO]
    errors = np.zeros(len(buckets.low))
    if pairs := favorable.sum() * unfavorable.sum():
        errors[buckets.index_of(histogram.scores)] = favorable * unfavorable / pairs / 2
    return errors * (buckets.low < buckets.high)


def population_of(groups: Groups, group: int) -> Population:
    return tuple(zip(groups.columns, groups.members[group], strict=True))


def histograms_by_population(groups: Groups, histograms: Sequence[Histogram]) -> dict[Population, Histogram]:
    """Merge the groups' histograms into those of all rows, of each group, and of each sensitive column's values."""
    members = defaultdict[Population, list[Histogram]](list)
    for group, histogram in enumerate(histograms):
        if len(histogram.scores):
            population = population_of(groups, group)
            marginals = [(condition,) for condition in population]
            for wider in dict.fromkeys([(), population, *marginals]):
                members[wider].append(histogram)
    return {key: Histogram.merged(several) if several[1:] else several[0] for key, several in members.items()}


def rank_groups(
    groups: Groups,
    histograms: Sequence[Histogram],
    buckets: Buckets | None = None,
    undecided: Histogram | None = None,
    roc_steps: int = ROC_STEPS,
) -> Rankings:
    """Return the rankings of all rows and of every group that an audit shows, from one histogram for each group."""
    rankings = {}
    for population, histogram in histograms_by_population(groups, histograms).items():
        bands = None if population else ScoreBands.of(histogram, buckets, undecided)
        rankings[population] = Ranking.of(histogram, buckets, roc_steps, bands)
    return rankings


def drift_baseline(margins: Sequence[Histogram]) -> Baseline:
    """Return what a later check compares with, from each group's histogram of margins."""
    everyone = Histogram.merged(margins)
    if not len(everyone.scores):
        return Baseline((), (0.0,))
    counts = np.zeros((len(margins), UNKNOWN + 1, UNKNOWN + 1))
    for group, histogram in enumerate(margins):
        assert histogram.selected is not None
        counts[group, YES] = histogram.selected.sum(axis=0)
        counts[group, NO] = (histogram.weights - histogram.selected).sum(axis=0)

    bands = ScoreBands.of(everyone)
    starts_a_band = np.abs(bands.low) < _LARGEST_CUT  # any other band joins the one before it
    starts_a_band[0] = True
    starts = np.flatnonzero(starts_a_band)
    return Baseline(
        cuts=tuple(bands.low[starts[1:]].tolist()),
        rows=tuple(np.add.reduceat(bands.rows, starts).tolist()),
        accuracy=metrics.ratio(*metrics.agreement(counts)),
        auc=None if metrics.has_one_sided_labels(counts) else Ranking.of(everyone).auc,
    )
