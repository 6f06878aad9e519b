"""The paper's rules that move the priors of two groups: ROC and CV2NB."""

import re

import numpy as np
import pytest

import fairsql
from fairsql._cutoffs.two_groups import cv2nb
from fairsql._scores.histogram import Histogram
from tests.support import reference
from tests.support.expect import may_warn, refused, text, warns
from tests.support.fitting import as_arrays, people, put, rates, scored


@may_warn("roc leaves a gap")
@pytest.mark.slow_except("0")
@pytest.mark.parametrize("seed", range(4))
def test_roc_takes_the_smallest_t_that_minimises_the_gap(con, seed):
    x, y, s = as_arrays(put(con, people(300, seed, features=3)))
    model = fairsql.fit(con, "t", method="roc")
    assert (scored(con, model) == reference.decide("roc", x, y, s, "pooled")).all()
    t = float(re.search(r"threshold t is ([\d.]+\d)", text(model))[1])
    assert fairsql.fit(con, "t", method="roc", t=t).id == model.id
    if t > 0.5:
        smaller = fairsql.fit(con, "t", method="roc", t=t - 1e-5)
        assert np.ptp(rates(scored(con, smaller), s)) > np.ptp(rates(scored(con, model), s))


@may_warn("cv2nb leaves a gap")
@pytest.mark.slow_except("0.001")
@pytest.mark.parametrize("delta", [0.001, 0.05, 0.3])
def test_cv2nb_follows_figure_3_at_any_delta(con, t, delta):
    model = fairsql.fit(con, "t", method="cv2nb", delta=delta)
    differs = scored(con, model) != reference.decide("cv2nb", *as_arrays(t), "pooled", delta)
    assert np.abs(scored(con, model, column="margin")[differs]).max(initial=0) <= 0.002  # points are rounded


def test_cv2nb_stops_at_line_2_and_warns_if_it_starts_below_zero(con, t):
    with warns("cv2nb leaves a gap"):
        model = fairsql.fit(con, "t", method="cv2nb", privileged="F")
    assert re.search(r"after 0 steps.*line 2", text(model))


def alike_rows(cells):
    """From {(sex, x): (good rows, bad rows)}."""
    rows = [(*key, y) for key, counts in cells.items() for y in np.repeat(["good", "bad"], counts)]
    return dict(zip(["sex", "x", "y"], map(np.array, zip(*rows, strict=True)), strict=True))


def test_cv2nb_stops_at_line_10(con):
    put(con, alike_rows({("F", "a"): (1, 39), ("M", "a"): (10, 500), ("M", "b"): (300, 500), ("M", "c"): (90, 1)}))
    with warns("cv2nb leaves a gap"):
        assert "line 10" in text(fairsql.fit(con, "t", method="cv2nb", delta=0.1))


def test_cv2nb_stops_on_a_zero_step():
    protected = Histogram.of(np.array([-9000.0]), np.array([[10, 0]]))
    privileged = Histogram.of(np.array([9000.0]), np.array([[5, 5]]))
    assert cv2nb((protected, privileged), 0.01, 1).stop == "the step was zero"


@pytest.mark.slow
def test_cv2nb_stops_after_100_000_steps(con, t):
    with warns("after 100,000 steps"):
        fairsql.fit(con, "t", method="cv2nb", delta=1e-9)


@pytest.mark.parametrize("method", ["cv2nb", "roc"])
def test_two_group_methods_point_to_affnb(con, t, method):
    put(con, people(groups="FMX"), "three")
    put(con, t | {"y": np.where(t["sex"] == "F", "bad", t["y"])}, "one_label")
    with refused("exactly two groups.*affnb"):
        fairsql.fit(con, "three", method=method)
    with refused("both labels.*'F'.*affnb"):
        fairsql.fit(con, "one_label", method=method)


@may_warn("cv2nb leaves a gap")
def test_cv2nb_lowers_the_privileged_prior_when_as_many_are_selected_as_are_favorable(con):
    put(con, alike_rows({("F", "a"): (10, 0), ("F", "b"): (10, 20), ("M", "a"): (20, 10), ("M", "b"): (0, 10)}))
    women, men = fairsql.fit(con, "t", method="cv2nb", privileged="M").groups["cutoff"].to_pylist()
    assert women == 0 < men


@may_warn("roc leaves a gap")
@pytest.mark.parametrize(
    ("options", "odds"), [({"method": "hffnb"}, [1, 1]), ({"method": "roc", "t": 0.7}, [3 / 7, 7 / 3])]
)
def test_a_cutoff_is_the_fewest_points_that_reach_the_posterior_odds(con, t, options, odds):
    good = t["y"] == "good"
    priors = rates(good, t["sex"]) if "t" in options else good.mean()
    expected = np.ceil(1000 * np.log(np.array(odds) * (1 - priors) / priors))
    assert fairsql.fit(con, "t", **options).groups["cutoff"].to_pylist() == expected.tolist()
