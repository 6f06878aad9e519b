"""Each feature's part in the gap in mean points."""

import numpy as np
import pytest
from scipy.stats import entropy
from sklearn.metrics import mutual_info_score

import fairsql
from tests.support.expect import may_warn, text
from tests.support.fitting import applicants, put, scored

pytestmark = may_warn("Ties in the score")


@pytest.mark.slow_except("{}")
@pytest.mark.parametrize("options", [{}, {"method": "nb"}, {"constraint": "none"}], ids=str)
def test_the_parts_add_up_to_the_gap_in_the_view(con, options):
    columns = put(con, applicants())
    model = fairsql.fit(con, "t", sensitive=["sex", "race"], **options)
    cutoffs = {(row["sex"], row["race"]): row["cutoff"] for row in model.groups.to_pylist()}
    points = 1000 * scored(con, model, column="margin") + [
        cutoffs[g] for g in zip(columns["sex"], columns["race"], strict=True)
    ]
    for name in ("sex", "race"):
        own = [row for row in model.drivers.to_pylist() if row["sensitive"] == name]
        means = {group: points[columns[name] == group].mean() for group in np.unique(columns[name])}
        assert (own[0]["highest"], own[0]["lowest"]) == (max(means, key=means.get), min(means, key=means.get))
        assert sum(row["gap"] for row in own) == pytest.approx(np.ptp([*means.values()]))
        assert sum(row["share"] for row in own) == pytest.approx(1)


def test_what_a_feature_reveals_is_its_share_of_the_entropy(con):
    columns = put(con, applicants())
    model = fairsql.fit(con, "t", constraint="none")
    found = {row["feature"]: row["reveals"] for row in model.drivers.to_pylist()}
    expected = mutual_info_score(columns["region"], columns["sex"]) / entropy(
        np.unique(columns["sex"], return_counts=True)[1]
    )
    assert found["region"] == pytest.approx(expected, abs=0.003)  # the allowance for luck: 7 bins in 3,000 rows
    assert found["age"] < 0.003
    assert "more points than B, from: feature points reveals sex" in text(model)
