"""The probability and the scaled score never fall as points rise."""

import numpy as np
import pytest

import fairsql
from tests.support.expect import may_warn, text
from tests.support.fitting import put

pytestmark = may_warn("Ties in the score", "clearly do not")


@pytest.mark.slow_except("shared card")
@pytest.mark.parametrize(
    "options", [{"monotone": {"x": "up"}}, {}, {"method": "nb"}], ids=["monotone", "smoothed", "shared card"]
)
def test_a_small_group_whose_labels_run_against_its_card_gets_its_own_favorable_share(con, options):
    rng = np.random.default_rng(0)
    x = rng.integers(0, 10, 4000)
    small = np.arange(4000) < 120
    good = rng.logistic(size=4000) < np.where(small, -0.4, 0.8) * (x - 4.5)
    put(con, {"sex": np.where(small, "B", "A"), "x": x, "y": np.where(good, "good", "bad")})
    model = fairsql.fit(con, "t", **options)
    scored = model.predict(con, "t", probability=True, scale=(600, 50, 20)).order("fair_margin")

    def by_rising_points(sex):
        return np.array(scored.filter(f"sex = '{sex}'").select("fair_probability, fair_score").fetchall(), dtype=float)

    for sex in "AB":
        assert (np.diff(by_rising_points(sex), axis=0) >= 0).all()
    assert np.ptp(by_rising_points("A")[:, 0]) > 0.8
    assert by_rising_points("B")[:, 0] == pytest.approx(good[small].mean(), abs=1e-4)
    assert "do not get more common as points rise in 'B'" in text(model)
