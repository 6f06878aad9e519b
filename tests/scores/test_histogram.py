"""Histograms, held against the rows that they count."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fairsql
from fairsql._model.rule import Cut
from fairsql._scores.histogram import Histogram, Tally, margins_by_group
from fairsql._scores.points import PointScores
from tests.support.fitting import people, put

ROWS = st.lists(st.tuples(st.integers(-400, 400), st.integers(0, 2), st.integers(1, 9)), min_size=1, max_size=40)


def counted(rows):
    scores, labels, weights = np.array(rows).T
    return Histogram.of(scores.astype(float), np.eye(3, dtype=np.int64)[labels] * weights[:, None])


@given(ROWS, st.integers(-400, 400))
def test_bands_keep_every_row_on_its_side_of_the_cutoff(rows, cutoff):
    selected = [sum(w for score, y, w in rows if y == label and score >= cutoff) for label in range(3)]
    histogram = counted(rows)
    assert histogram.at_least(cutoff).tolist() == selected
    assert histogram.at_band_floors(cutoff).at_least(cutoff).tolist() == selected
    means = histogram.labelled_at_band_means(cutoff)
    assert means.at_least(cutoff).tolist() == selected[:2]
    assert means.scores @ means.weight_by_score == pytest.approx(sum(s * w for s, y, w in rows if y < 2), abs=1e-6)


@given(ROWS, ROWS, st.integers(-400, 400))
def test_merged_margins_keep_the_decisions(first, second, cutoff):
    histograms = [counted(first), counted(second)]
    cutoffs = [Cut(cutoff), Cut(-cutoff)]
    margins = Histogram.merged(margins_by_group(histograms, cutoffs, Tally.of(histograms, cutoffs), unit=1, scale=1000))
    selected = sum(w for s, _, w in first if s >= cutoff) + sum(w for s, _, w in second if s >= -cutoff)
    assert margins.selected.sum() == margins.at_least(0).sum() == selected


def test_the_bands_from_the_database_give_the_model_that_full_histograms_do(con, monkeypatch):
    put(con, people(3000, groups="ABC", features=6))
    from_bands = fairsql.fit(con, "t")
    quantiles = PointScores.quantiles
    monkeypatch.setattr(PointScores, "quantiles", lambda self, *args: self.histograms() and quantiles(self, *args))
    from_histograms = fairsql.fit(con, "t")
    assert from_bands.id == from_histograms.id
    for field in ("odds", "baseline", "groups"):
        assert getattr(from_bands._fitted, field) == getattr(from_histograms._fitted, field)
