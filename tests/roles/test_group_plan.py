"""Which groups count is decided once for a call, on all rows, by one rule."""

import numpy as np
import pytest

import fairsql
from fairsql._model.columns import Column
from fairsql._model.roles import Groups
from fairsql._roles.groups import GroupPlan, Scope
from fairsql._scorecards.balanced import balanced_columns
from tests.support.expect import may_warn, never_warns, text
from tests.support.fitting import applicants, put, scored

pytestmark = may_warn("Balancing has", "leaves a gap", "has not settled", "impact ratio is", "Ties in the score")


def plan_for(rows, min_group_size=None):
    groups = Groups((Column("sex", "text"),), tuple((name,) for name in rows))
    return GroupPlan(groups, np.array(list(rows.values()), dtype=float), Scope(min_group_size=min_group_size))


def with_a_minority(con, rows, members, name="B", majority=("A",)):
    """Keeps `members` people of group B, whose applications are weaker, and returns each row's group."""
    columns = applicants(rows)
    sex = np.resize(np.array(majority, dtype=object), rows)
    sex[np.flatnonzero(columns["sex"] == "B")[:members]] = name
    put(con, {key: columns[key] for key in ("id", "arrears", "income", "region", "y")} | {"sex": sex})
    return sex


@pytest.mark.parametrize(
    ("rows", "min_group_size", "balanced", "pooled"),
    [
        ({"F": 2000, "M": 2900, "X": 65, None: 500}, None, ["F", "M"], []),
        ({"F": 65, "M": 4935}, None, ["F", "M"], []),
        ({"F": 65, "M": 4000, None: 935}, None, ["F", "M"], []),
        ({"M": 3000, None: 2000}, None, ["M", "NULL"], []),
        ({"F": 20, "M": 4980}, None, ["M"], [0]),
        ({"F": 20, "M": 580}, None, ["F", "M"], [0]),
        ({"F": 2000, "M": 2900, "X": 65}, 50, ["F", "M", "X"], []),
        ({"F": 65, "M": 4935}, 100, ["M"], [0]),
    ],
)
def test_the_rule(rows, min_group_size, balanced, pooled):
    plan = plan_for(rows, min_group_size)
    assert balanced_columns(plan)[0].names == balanced
    assert plan.pooled == pooled


def test_a_fold_changes_the_plan_only_for_a_group_that_it_cannot_learn_from():
    plan = plan_for({"F": 32, "M": 1000, "X": 32, "Y": 32})
    fold = plan.for_fold(np.array([[12, 12, 0], [400, 400, 0], [24, 0, 0], [0, 0, 0]]), 1)
    assert fold.pooled == [2, 3]
    assert balanced_columns(fold)[0].names == ["F", "M", "X"]


@pytest.mark.slow_except("65-B-{'monotone': {'income': 'up'}}")
@pytest.mark.parametrize("options", [{}, {"monotone": {"income": "up"}}, {"min_impact_ratio": 0.9}], ids=str)
@pytest.mark.parametrize(("members", "name"), [(65, "B"), (1500, None)])
def test_a_rare_or_missing_second_group_is_balanced_whatever_the_options(con, members, name, options):
    sex = with_a_minority(con, 5000, members, name)
    model = fairsql.fit(con, "t", target="y", blind=True, rate=0.4, **options)
    decisions = scored(con, model)
    assert decisions[sex != "A"].mean() / decisions[sex == "A"].mean() >= 0.9
    assert ("Rows with no sex are balanced as a group" in text(model)) == (name is None)
    assert {row["feature"] for row in model.drivers.to_pylist()} == set(model.features)


@pytest.mark.slow
@pytest.mark.parametrize("majority", [("A",), ("A", "C")])
def test_a_group_just_over_two_percent_is_balanced_in_every_fold(con, majority):
    with_a_minority(con, 5000, 102, majority=majority)
    with never_warns("not balanced"):
        search = fairsql.alternatives(con, "t", target="y", rate=0.4, fold_by="id")
    assert "blind 0.8" in search.candidates["name"].to_pylist()


@pytest.mark.slow_except("roc")
@pytest.mark.parametrize("method", ["affnb", "roc"])
def test_a_group_with_its_own_cutoff_has_one_in_every_fold(con, method):
    with_a_minority(con, 1500, 32)
    with never_warns("their own"):
        audit = fairsql.cross_validate(con, "t", target="y", method=method, fold_by="id")
    assert audit.groups["rows"].to_pylist() == [1468, 32]
