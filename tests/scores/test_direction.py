"""Which label is favorable, and which way a score runs."""

import numpy as np
import pytest

import fairsql
from fairsql._roles.vocabulary import names_adverse
from fairsql._scores.outside import lower_is_clearly_better
from tests.support.expect import may_warn, refused, text, warns
from tests.support.fitting import applicants, put, scored


@pytest.mark.parametrize("name", ["denied", "is_bad", "loan_default", "ChargedOff", "default.payment.next.month"])
def test_adverse_names(name):
    assert names_adverse(name)


@pytest.mark.parametrize("name", ["approved", "no_default", "not_rejected", "badge", "latest", "y"])
def test_other_names(name):
    assert not names_adverse(name)


@pytest.mark.slow_except("y = 'bad'")
@may_warn("Ties in the score")
@pytest.mark.parametrize("spelling", ["(y = 'bad')::INT", "y = 'bad'", "if(y = 'bad', 'yes', 'no')"])
def test_an_adverse_label_has_no_as_favorable_unless_told(con, spelling):
    put(con, applicants(600))
    con.execute(f"CREATE TABLE u AS SELECT * EXCLUDE (y), {spelling} AS defaulted FROM t")
    with warns("since the name sounds adverse"):
        model = fairsql.fit(con, "u")
    assert model.id == fairsql.fit(con, "t").id
    assert fairsql.fit(con, "u", favorable="yes").favorable in (1, "yes")


@pytest.mark.slow
def test_a_risk_score_is_refused_until_its_direction_is_given(con):
    columns = applicants()
    put(con, columns | {"risk": columns["arrears"] - np.log(columns["income"])})
    con.execute("CREATE VIEW mirrored AS SELECT * REPLACE (-risk AS risk) FROM t")
    with refused("lower values of 'risk'.*higher_is_better=False"):
        fairsql.calibrate(con, "t", score="risk", sensitive="sex")
    model = fairsql.calibrate(con, "t", score="risk", sensitive="sex", higher_is_better=False)
    mirror = fairsql.calibrate(con, "mirrored", score="risk", sensitive="sex")
    assert (scored(con, model, column="margin") == scored(con, mirror, "mirrored", "margin")).all()
    assert model.groups["cutoff"].to_pylist() == [-cutoff for cutoff in mirror.groups["cutoff"].to_pylist()]
    assert model.id != mirror.id
    assert "risk, where lower is better" in text(model)
    assert model.recalibrate(con, "t").id == model.id
    assert (
        fairsql.calibrate(con, "t", score="risk", sensitive="sex", higher_is_better=True).audit(con, "t").accuracy < 0.5
    )


@pytest.mark.slow
def test_a_score_that_says_nothing_is_seldom_called_reversed():
    rng, alarms, tables = np.random.default_rng(0), 0, 20_000
    for _ in range(tables):
        rows, values = rng.choice([8, 20, 60, 300, 2000]), rng.choice([2, 5, 50])
        shares = np.outer(rng.dirichlet(np.ones(values)), rng.dirichlet([3, 3]))
        alarms += lower_is_clearly_better(rng.multinomial(rows, shares.ravel()).reshape(shares.shape))
    assert alarms <= 2 * tables / 1000  # twice the normal approximation's bound
