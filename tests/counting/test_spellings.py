"""Values that look alike stay apart, and a warning names them."""

import numpy as np
import pytest

import fairsql
from tests.support.expect import never_warns, warns
from tests.support.fitting import people, put

each_pair = pytest.mark.parametrize(
    "pair",
    [("M\u00e9tis", "Me\u0301tis"), ("M\u00e9tis", "M\u00c9TIS"), ("AB", "\uff21\uff22"), ("Private", "private.")],
    ids=["two code points", "non-ASCII case", "full width", "final period"],
)


def with_values(con, column, values):
    put(con, people() | {column: np.resize(values, 1000)})


@pytest.mark.slow_except("two code points")
@each_pair
def test_a_feature_split_by_spelling_is_named(con, pair):
    with_values(con, "x0", [*pair, "other"])
    with warns("'x0' has values that look alike") as caught:
        fairsql.fit(con, "t")
    [message] = [str(warning.message) for warning in caught if "look alike" in str(warning.message)]
    assert all(repr(value) in message for value in pair)
    assert "'other'" not in message


@pytest.mark.slow_except("two code points")
@each_pair
def test_a_group_split_by_spelling_is_named_wherever_groups_are_found(con, pair):
    with_values(con, "sex", [*pair, "other"])
    named = "'sex' has values that look alike"
    with warns(named):
        model = fairsql.fit(con, "t")
    assert len(model.groups) == 3
    for job in (
        lambda: model.audit(con, "t"),
        lambda: fairsql.audit(con, "t", decision="y", sensitive="sex"),
        lambda: fairsql.cross_validate(con, "t", folds=2),
        lambda: fairsql.calibrate(con, "t", score="x1", sensitive="sex", rate=0.3),
    ):
        with warns(named):
            job()


def test_values_that_are_merged_or_really_differ_draw_no_warning(con):
    with_values(con, "x0", ["Private", " PRIVATE ", "A+", "A-", "1.5", "15", "cote", "c\u00f4te"])
    with never_warns("look alike"):
        assert "x0" in fairsql.fit(con, "t").features
