"""The bands of a scorecard's total on a table, with the favorable rate that the model predicts in each."""

from dataclasses import dataclass, replace

import numpy as np

from fairsql._audit.ranking import ScoreBands
from fairsql._counting.rows import Rows
from fairsql._model.arrays import Floats, labelled
from fairsql._model.fitted import Fitted
from fairsql._model.rule import POINTS_PER_NAT
from fairsql._scores.distribution import Scores
from fairsql._scores.histogram import Histogram, margins_by_group
from fairsql._scores.points import scores_of_rule


@dataclass(frozen=True, eq=False)
class CardBands:
    """Knocked-out rows are in no band, since they neither trained the card nor are decided by it."""

    bands: ScoreBands  # their ends are stored points above the row's own cutoff
    predicted: Floats | None  # by band, the mean probability of its labelled rows; NaN if it has none
    knocked_out: Floats  # weighted rows by label


def card_bands(fitted: Fitted, scores: Scores, all_rows: Rows) -> CardBands:
    """Return the bands of the rows that get points. A model of format 1 predicts nothing.

    `scores` are by the model's groups, and `all_rows` also has those of groups that it has never seen.
    """
    rule = fitted.rule
    if rule.blind and scores.rows.left_out:  # a blind model decides those rows too
        scores = scores_of_rule(rule, all_rows)
    unit = scores.rows.unit
    histograms = scores.histograms()
    cutoffs = [rule.card_of(group).cut for group in range(len(histograms))]
    on_card = [replace(histogram, knocked_out=0) for histogram in histograms]
    margins = margins_by_group(on_card, cutoffs, scores.tally(cutoffs, rule.tie_break), unit, scale=1)
    bands = ScoreBands.of(Histogram.merged(margins))
    knocked_out = all_rows.knocked_out_totals.sum(axis=0) / unit
    if not fitted.odds:
        return CardBands(bands, None, knocked_out)

    expected = np.zeros(len(bands.low))
    for group, histogram in enumerate(margins):
        odds = fitted.odds[0 if rule.blind else group]
        log_odds = odds.intercept + odds.slope * (histogram.scores + cutoffs[group].cutoff) / POINTS_PER_NAT
        probability = np.exp(-np.logaddexp(0, -log_odds))
        band = np.searchsorted(bands.low, histogram.scores, side="right") - 1
        expected += np.bincount(band, probability * labelled(histogram.weights).sum(axis=1), len(expected))
    return CardBands(bands, expected / np.where(bands.labelled > 0, bands.labelled, np.nan), knocked_out)
