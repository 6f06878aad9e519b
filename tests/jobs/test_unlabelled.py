"""Only past approvals have labels. Points are learned from those, and cutoffs and rates cover everybody."""

import numpy as np
import pytest

import fairsql
from tests.support.expect import may_warn, text, warns
from tests.support.fitting import METHODS, applicants, assert_selects_what_it_says, put, rates, scored

pytestmark = may_warn("Ties in the score", "a value that no labelled row has")


@pytest.fixture
def columns(con):
    """An older rule refused those with a low income, and more of group B."""
    found = applicants()
    found["p"] = np.log(found["income"]) - found["arrears"] / 2
    found["y"] = np.where(found["income"] > np.where(found["sex"] == "B", 35, 22), found["y"], None)
    return put(con, found)


def fit(con, table="t", **options):
    return fairsql.fit(con, table, target="y", sensitive="sex", exclude="p", **options)


@may_warn("Balancing has")
@pytest.mark.slow_except("{'blind': True}")
@pytest.mark.parametrize("options", [{}, {"method": "afflr"}, {"blind": True}], ids=str)
def test_rates_are_equal_over_all_rows(con, columns, options):
    model = fit(con, rate=0.3, tie_break="id", **options)
    assert rates(scored(con, model), columns["sex"]) == pytest.approx([0.3, 0.3], abs=0.005)
    labelled = [np.sum((columns["sex"] == group) & (columns["y"] != None)) for group in "AB"]  # noqa: E711
    assert model.groups["labelled"].to_pylist() == labelled
    assert sum(model.groups["rows"].to_pylist()) == 3000
    assert "in the cutoffs and the rates" in text(model)


@may_warn("have no label", "leaves a gap")
@pytest.mark.slow_except("cv2nb")
@pytest.mark.parametrize("method", METHODS)
def test_every_method_shows_what_its_view_selects(con, columns, method):
    assert_selects_what_it_says(con, fit(con, method=method))


def test_the_points_are_those_of_the_labelled_rows(con, columns):
    con.execute("CREATE TABLE known AS FROM t WHERE y NOT NULL")
    whole, known = (
        fit(con, table, features=["arrears", "region", "age"], rate=0.3, tie_break="id") for table in ("t", "known")
    )
    assert whole.scorecard.drop_columns("rows").sort_by("bin") == known.scorecard.drop_columns("rows").sort_by("bin")


@pytest.mark.slow
def test_a_rate_that_was_not_given_says_where_it_came_from(con, columns):
    share = np.mean(columns["y"][columns["y"] != None] == "good")  # noqa: E711
    for job in (fairsql.fit, fairsql.cross_validate):
        with warns(f"{share:.3f}, the favorable share of the labelled rows alone.*rate="):
            job(con, "t", target="y", sensitive="sex", exclude="p", **({} if job is fairsql.fit else {"folds": 2}))
    with warns("among the labelled rows only"):
        fit(con, rate=0.3, constraint="equal_opportunity")


@pytest.mark.slow
def test_calibrate_and_cross_validation_cover_every_row(con, columns):
    model = fairsql.calibrate(con, "t", score="p", sensitive="sex", target="y", rate=0.3)
    assert rates(scored(con, model), columns["sex"]) == pytest.approx([0.3, 0.3], abs=0.001)
    audit = fairsql.cross_validate(
        con, "t", target="y", sensitive="sex", exclude="p", rate=0.3, folds=2, tie_break="id"
    )
    assert audit.rows == 3000
    assert audit.selection_rate == pytest.approx(0.3, abs=0.02)


def test_a_group_without_labels_is_named_and_gets_its_own_cutoff(con, columns):
    con.execute("UPDATE t SET y = NULL WHERE sex = 'B'")
    with warns("No row of 'B' has a label"):
        model = fit(con, rate=0.3, smoothing="laplace")
    assert rates(scored(con, model), columns["sex"]) == pytest.approx([0.3, 0.3], abs=0.005)
    assert model.groups["base_rate"][1].as_py() is None
