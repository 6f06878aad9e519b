"""Seeded draws from known rates. Each draw is one value of by=, so a thousand audits take one query."""

import numpy as np
import pytest
from scipy import stats

import fairsql
from tests.support.audit_tables import RACES, store

DRAWS = 1000


def audits(con, sizes, rates):
    rng = np.random.default_rng(0)
    sizes = np.broadcast_to(sizes, (DRAWS, len(rates)))
    selected = rng.binomial(sizes, rates)
    draw, group, decision = np.indices((*sizes.shape, 2)).reshape(3, -1)
    copies = np.stack([sizes - selected, selected], axis=2).ravel()
    store(con, "t", {"draw": draw, "g": group, "d": decision, "copies": copies})
    return list(fairsql.audit(con, "t", decision="d", sensitive="g", weight="copies", by="draw").by.values())


def noise(share):
    """Three standard errors of a share of the draws."""
    return 3 * np.sqrt(share * (1 - share) / DRAWS)


def about(share):
    return pytest.approx(share, abs=min(noise(share), 0.02))


def wilson_coverage(rows, rate):
    """Exactly, since whole counts keep it from being 95%."""
    counts = np.arange(rows + 1)
    inside = abs(counts - rows * rate) <= stats.norm.ppf(0.975) * np.sqrt(rows * rate * (1 - rate))
    return stats.binom.pmf(counts[inside], rows, rate).sum()


def covered(intervals, truth):
    return np.mean([low <= truth <= high for low, high in intervals])


@pytest.mark.slow
@pytest.mark.parametrize(("sizes", "rates"), [((1000, 1000), (0.5, 0.3)), ((60, 900), (0.1, 0.4))])
def test_intervals_cover_about_95_percent(con, sizes, rates):
    draws = audits(con, sizes, rates)
    assert covered([a.parity_gap_interval for a in draws], max(rates) - min(rates)) == about(0.95)
    assert covered([a.impact_ratio_interval for a in draws], min(rates) / max(rates)) == about(0.95)
    firsts = [a.groups.to_pylist()[0] for a in draws]
    coverage = covered([(r["selection_rate_low"], r["selection_rate_high"]) for r in firsts], rates[0])
    assert coverage == about(wilson_coverage(sizes[0], rates[0]))


@pytest.mark.slow
def test_a_fair_rule_on_adults_races_is_rarely_flagged(con):
    sizes = np.random.default_rng(1).multinomial(2000, list(RACES.values()), DRAWS)
    draws = audits(con, sizes, [0.24] * len(RACES))
    assert np.mean([a.impact_ratio < 0.8 for a in draws]) > 0.9  # the bare rule
    assert np.mean([a.four_fifths == "below" for a in draws]) <= 0.05
    assert covered([a.parity_gap_interval for a in draws], 0) >= 0.93  # under three standard errors below 95%
    assert covered([a.impact_ratio_interval for a in draws], 1) >= 0.93


def test_a_real_gap_is_caught(con):
    assert np.mean([a.four_fifths == "below" for a in audits(con, (1000, 1000), (0.5, 0.3))]) >= 0.9


def test_on_the_line_neither_answer_is_given_often(con):
    answers = [a.four_fifths for a in audits(con, (400, 400), (0.5, 0.4))]
    assert max(answers.count("below"), answers.count("not below")) / DRAWS <= 0.025 + noise(0.025)
