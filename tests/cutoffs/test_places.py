"""A number of places instead of a rate."""

import numpy as np
import pytest

import fairsql
from tests.support.expect import may_warn, refused, warns
from tests.support.fitting import people, put, scored


def keyed(groups, rows=1503):
    columns = people(rows, groups=[f"g{i}" for i in range(groups)], features=3)
    return {"id": np.arange(rows), "p": columns["x1"] * 1.0} | columns


def assert_shared_out(decisions, sex, places):
    assert decisions.sum() == places
    for group in np.unique(sex):
        assert abs(decisions[sex == group].sum() - places * np.mean(sex == group)) < 1


@pytest.mark.slow_except("10")
@pytest.mark.parametrize("groups", range(2, 11))
def test_a_key_fills_every_place_in_proportion(con, groups):
    columns = put(con, keyed(groups))
    model = fairsql.fit(con, "t", places=200, tie_break="id", exclude="p")
    assert_shared_out(scored(con, model), columns["sex"], 200)
    assert_shared_out(scored(con, model.recalibrate(con, "t", places=317)), columns["sex"], 317)
    outside = fairsql.calibrate(con, "t", score="p", sensitive="sex", places=200, tie_break="id")
    assert_shared_out(scored(con, outside), columns["sex"], 200)


@may_warn("The impact ratio is")
def test_without_a_key_ties_leave_places_empty_and_never_overfill(con):
    columns = put(con, keyed(3))
    with warns("leave [0-9]+ of the 200 places empty"):
        model = fairsql.calibrate(con, "t", score="p", sensitive="sex", places=200)
    margins = scored(con, model, column="margin")
    spare = 200 - (margins >= 0).sum()
    assert spare > 0
    for own in (margins[columns["sex"] == group] for group in np.unique(columns["sex"])):
        under_its_share = (own >= 0).sum() < 200 * len(own) // len(margins)
        assert not under_its_share or (own == own[own < 0].max()).sum() > spare


@pytest.mark.slow_except("{'constraint': 'none'}")
@may_warn("cutoff of their own", "Balancing has")
@pytest.mark.parametrize("options", [{"blind": True}, {"constraint": "none"}, {"min_group_size": 750}], ids=str)
def test_one_cutoff_and_pooled_groups_fill_the_places_too(con, options):
    put(con, keyed(2))
    assert scored(con, fairsql.fit(con, "t", places=200, tie_break="id", exclude="p", **options)).sum() == 200


def two_grades(con):
    """Of 1,000 rows in each group, 720 of A and 880 of B have the higher grade. Those fill 1,600 places exactly."""
    rank = np.tile(np.arange(1000), 2)
    sex = np.repeat(["A", "B"], 1000)
    high = rank < np.where(sex == "A", 720, 880)
    put(con, {"id": np.arange(2000), "sex": sex, "grade": high * 1, "y": np.where(high, "good", "bad")})


def test_places_that_ties_share_out_unevenly_draw_a_warning(con):
    two_grades(con)
    uneven = r"target selection rate of 0.800 \('A' 0.720, 'B' 0.880\), and leave a gap of 0.160"
    with warns(uneven):
        calibrated = fairsql.calibrate(con, "t", score="grade", sensitive="sex", places=1600)
    assert scored(con, calibrated).sum() == 1600
    with warns(uneven):
        calibrated.recalibrate(con, "t", places=1600)
    with warns("places empty. They also keep groups from the target"):
        fairsql.calibrate(con, "t", score="grade", sensitive="sex", places=1610)
    con.execute("UPDATE t SET y = if(y = 'good', 'bad', 'good') WHERE id % 10 = 0")
    with warns(uneven):
        fairsql.fit(con, "t", features=["grade"], places=1600)


def test_more_places_than_rows_is_an_error(con, t):
    with refused("places=1001 is more than the 1,000 rows"):
        fairsql.fit(con, "t", places=1001)
