"""Seeded simulations of the estimates from probabilities. They sum the rows in NumPy, as the database would.

Run them with `pytest -s` to see the figures.
"""

import duckdb
import numpy as np
import pytest

import fairsql
from benchmarks.inferred import ratios_by_cause
from fairsql._audit.estimates import InferredComparison
from fairsql._audit.moments import Moments
from fairsql._model.arrays import NO, UNKNOWN, YES
from fairsql._model.columns import Column
from fairsql._model.roles import Groups
from fairsql._roles.groups import Scope
from tests.support.probabilities import GROUPS, SHARES, decisions_table, inferred, people


class Population:
    """Rows with fixed probabilities, whose groups and decisions are drawn anew for each comparison."""

    def __init__(self, probabilities):
        _, cell = np.unique(np.floor(4 * probabilities) @ 5 ** np.arange(probabilities.shape[1]), return_inverse=True)
        self.probabilities = probabilities
        self.by_cell = [(rows, probabilities[rows]) for rows in map(np.flatnonzero, cell == np.unique(cell)[:, None])]
        self.totals = np.array([p.T @ p for _, p in self.by_cell])

    def compare(self, selected):
        size = self.probabilities.shape[1]
        of_selected = np.array([(p * selected[rows, None]).T @ p for rows, p in self.by_cell])
        products = np.concatenate([self.totals - of_selected, of_selected])
        decision = np.repeat([NO, YES], len(self.totals))
        kept = products.sum(axis=(1, 2)) > 0.5
        moments = Moments(0 * decision[kept], decision[kept], products[kept])
        counts = np.zeros((size, 3, 3))
        for answer in (NO, YES):
            counts[:, answer, UNKNOWN] = moments.rows[moments.decision == answer].sum(axis=0)
        groups = Groups((Column("race", "text"),), tuple((name,) for name in GROUPS[:size]))
        return InferredComparison(groups, counts, Scope(), moments)


def simulate(rows, rates, draws, concentration=0.7):
    rng = np.random.default_rng([rows, len(rates)])
    for _ in range(4):
        population = Population(people(rng, rows, SHARES[len(rates)], concentration)[0])
        chance = population.probabilities @ rates  # of being selected, whichever group a row turns out to be in
        for _ in range(draws // 4):
            yield population.compare(rng.random(rows) < chance)


def test_the_simulation_sums_as_the_database_does():
    table = decisions_table(3000, [0.6, 0.4, 0.5, 0.3])
    audit = fairsql.audit(duckdb.connect(), table, decision="approved", inferred=inferred(4))
    population = Population(np.column_stack([table[name] for name in GROUPS[:4]]))
    comparison = population.compare(table["approved"].to_numpy())
    assert comparison.ratio_interval == pytest.approx(audit.impact_ratio_interval)
    assert comparison.verdicts == audit.groups["four_fifths"].to_pylist()


# Rows, groups, draws, and how vague the probabilities are.
CASES = [
    (2000, 2, 1200, 0.7),
    (2000, 3, 1200, 5),
    (2000, 4, 1200, 0.7),
    (2000, 6, 1200, 0.7),
    (20_000, 6, 1000, 5),
    (200_000, 2, 800, 0.7),
    (200_000, 6, 600, 0.7),
]


@pytest.mark.slow
@pytest.mark.parametrize(("rows", "groups", "draws", "concentration"), CASES)
def test_intervals_cover_the_truth_and_a_ratio_of_065_never_passes(rows, groups, draws, concentration):
    rates = np.array([0.6, 0.39, 0.5, 0.55, 0.45, 0.5][:groups])
    rate_is_covered = []
    ratio_is_covered = []
    for comparison in simulate(rows, rates, draws, concentration):
        low, high = comparison.rate_limits
        rate_is_covered.append(
            np.where([r is None for r in comparison.rates], np.nan, (low <= rates) & (rates <= high))
        )
        if comparison.ratio_interval:
            low, high = comparison.ratio_interval
            ratio_is_covered.append(low <= 0.65 <= high)
        assert "not below" not in (comparison.verdict, comparison.verdicts[1])
    coverage = [*np.ma.masked_invalid(rate_is_covered).mean(axis=0).compressed(), np.mean(ratio_is_covered)]
    print(f"\n{rows:,} rows, {groups} groups: rates covered {np.round(coverage[:-1], 3)}, the ratio {coverage[-1]:.3f}")
    assert min(coverage) >= 0.93
    assert groups > 2 or max(coverage) <= 0.98


@pytest.mark.slow
@pytest.mark.parametrize(("rows", "groups", "draws", "concentration"), CASES)
def test_an_even_handed_rule_is_seldom_below(rows, groups, draws, concentration):
    verdicts = [each.verdict for each in simulate(rows, np.full(groups, 0.3), draws // 6, concentration)]
    print(f"\n{rows:,} rows, {groups} groups: below in {verdicts.count('below')} of {len(verdicts)}")
    assert verdicts.count("below") < 0.05 * len(verdicts)
    assert rows < 200_000 or verdicts.count("not below") > len(verdicts) / 2  # it is not merely silent


@pytest.mark.slow
def test_each_estimate_is_right_under_its_own_assumption_and_errs_as_documented():
    ratios = ratios_by_cause(200_000)
    print("\nTrue, estimated and weighted:", {cause: np.round(three, 2).tolist() for cause, three in ratios.items()})
    true, regression, weighted = ratios["the group alone"]
    assert regression == pytest.approx(true, abs=0.02) and weighted > true + 0.1
    true, regression, weighted = ratios["the address alone"]
    assert weighted == pytest.approx(true, abs=0.02) and regression < true - 0.1
    true, regression, weighted = ratios["both, the same way"]
    assert regression < true < weighted
    true, regression, weighted = ratios["both, opposite ways"]
    assert true < 0.8 < min(regression, weighted)
