"""Ties draw a warning only when they cost more than a row or two."""

import numpy as np
import pytest

import fairsql
from tests.support.expect import never_warns, text, warns
from tests.support.fitting import put


def put_tie(con, tied, weight=1.0):
    """Two groups of 60 rows. In B, `tied` rows share a score, half of them on either side of the middle."""
    score = np.tile(np.arange(60.0), 2)
    score[90 - tied // 2 : 90 + tied // 2] = 29.5
    put(con, {"sex": np.repeat(["A", "B"], 60), "score": score, "w": np.full(120, weight)})


def calibrate(con, **options):
    return fairsql.calibrate(con, "t", score="score", sensitive="sex", **options)


@pytest.mark.slow_except("{'rate': 0.5}")
@pytest.mark.parametrize("goal", [{"rate": 0.5}, {"places": 60}, {"rate": 0.5, "constraint": "none"}], ids=str)
def test_two_rows_are_a_note_and_more_are_a_warning(con, goal):
    put_tie(con, 4)
    with never_warns():
        assert "a matter of a row or two" in text(calibrate(con, **goal))
    put_tie(con, 8)
    with warns("Ties in the score"):
        calibrate(con, **goal)


def test_light_rows_count_as_rows_and_heavy_ones_as_many(con):
    options = {"rate": 0.5, "weight": "w", "min_group_size": 0}
    put_tie(con, 4, weight=0.01)
    with never_warns():
        calibrate(con, **options)
    for tied, weight in ((8, 0.01), (4, 100.0)):
        put_tie(con, tied, weight)
        with warns("Ties in the score"):
            calibrate(con, **options)
