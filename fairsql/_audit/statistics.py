"""Intervals and tests for selection rates, and the four-fifths verdict that rests on them. All are at 95%.

A rate gets Wilson's interval. Two rates are compared by recovering each one's variance from its interval (Newcombe 1998
for the difference, Donner and Zou 2012 for the ratio). The gap and the impact ratio pick the most extreme pair of
groups, so all pairs share the 5% (Bonferroni).
"""

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from fairsql._audit.clusters import StratumPairs, added_variance
from fairsql._audit.metrics import Shares
from fairsql._model.arrays import Floats

ALPHA = 0.05
FOUR_FIFTHS = 0.8
FEWEST_TO_JUDGE = 10  # with fewer decisions, the normal approximation is not trusted with a verdict

# The verdicts of the four-fifths rule.
BELOW = "below"
NOT_BELOW = "not below"
TOO_FEW = "too few to tell"

# Under either of these, a table gets Fisher's exact test.
_FEWEST_EXPECTED = 5
_FEWEST_ROWS = 30

_LARGEST_EXPONENT = 700  # `math.exp` overflows soon after

Interval = tuple[float, float]
References = list[int] | None  # the groups that may be the reference; None means any of them


def critical_z(comparisons: float) -> float:
    """Return the two-sided critical value of the normal distribution, when this many comparisons share the 5%."""
    return NormalDist().inv_cdf(1 - ALPHA / comparisons / 2)


def wilson(share: Shares, comparisons: int = 1) -> tuple[Floats, Floats]:
    """Return the lower and the upper limits of each rate. They are NaN where the rate is undefined."""
    z = critical_z(comparisons)
    successes, trials = share
    trials = np.where(trials > 0, trials, np.nan)
    centre = successes + z * z / 2
    half_width = z * np.sqrt(successes * (trials - successes) / trials + z * z / 4)
    low = (centre - half_width) / (trials + z * z)
    high = (centre + half_width) / (trials + z * z)
    # Rounding would leave the limits of a rate of 0 or 1 a hair off.
    return low * (successes > 0), np.where(successes == trials, 1.0, high)


@dataclass(frozen=True, eq=False)
class EstimatedRates:
    """Rates that are estimated and not counted, so that their errors are correlated."""

    rates: Floats
    covariance: Floats
    effective_rows: Floats  # the rows of known group that would tell as much about each rate

    def among(self, groups: list[int]) -> "EstimatedRates":
        return EstimatedRates(self.rates[groups], self.covariance[np.ix_(groups, groups)], self.effective_rows[groups])

    @property
    def errors(self) -> Floats:
        return np.sqrt(np.maximum(self.covariance.diagonal(), 0))

    @property
    def correlation(self) -> Floats:
        products = np.outer(self.errors, self.errors)
        return np.clip(np.divide(self.covariance, products, out=np.zeros_like(products), where=products > 0), -1, 1)

    def limits(self, comparisons: int = 1) -> tuple[Floats, Floats]:
        """Return the lower and the upper limits of each rate, which must lie from 0 to 1.

        As in Wilson's interval, the variance at a limit is that of the limit's own rate. So groups that are certain
        get exactly Wilson's interval, and large ones the rate plus or minus so many standard errors.
        """
        z = critical_z(comparisons)
        shrinkage = z * z / np.where(self.effective_rows > 0, self.effective_rows, np.nan)
        shift = shrinkage * (0.5 - self.rates)
        half_width = np.sqrt(shift**2 + (1 + shrinkage) * (z * self.errors) ** 2)
        low = self.rates + (shift - half_width) / (1 + shrinkage)
        high = self.rates + (shift + half_width) / (1 + shrinkage)
        return np.clip(low, 0, 1), np.clip(high, 0, 1)


Selection = Shares | EstimatedRates


def _rates_and_rows(selection: Selection) -> tuple[Floats, Floats]:
    if isinstance(selection, EstimatedRates):
        return selection.rates, selection.effective_rows
    selected, decided = selection
    return selected / decided, decided


def pair_count(groups: int, references: int) -> int:
    """Return how many pairs of groups include at least one of the possible references."""
    return math.comb(groups, 2) - math.comb(groups - references, 2)


def _rates_and_limits(selection: Selection, references: References = None) -> tuple[Floats, Floats, Floats, Floats]:
    """Return the rates and their lower and upper limits, widened for the number of pairs that are compared.

    The last array is the covariance of one rate's fall to its lower limit (row) and another's rise (column).
    """
    rates, _ = _rates_and_rows(selection)
    pairs = max(pair_count(len(rates), len(rates if references is None else references)), 1)
    if isinstance(selection, EstimatedRates):
        low, high = selection.limits(pairs)
        return rates, low, high, selection.correlation * np.outer(rates - low, high - rates)
    low, high = wilson(selection, pairs)
    return rates, low, high, np.zeros((len(rates), len(rates)))


def gap_interval(selection: Selection) -> Interval | None:
    """Return the interval of the highest rate less the lowest."""
    _, decided = _rates_and_rows(selection)
    if len(decided) < 2:
        return None
    rates, low, high, covariance = _rates_and_limits(selection)
    difference = np.subtract.outer(rates, rates)
    margin = np.sqrt(np.maximum(np.add.outer((rates - low) ** 2, (high - rates) ** 2) - 2 * covariance, 0))
    lower = difference - margin
    upper = difference + margin.T
    is_pair = ~np.eye(len(rates), dtype=bool)
    return max(float(lower[is_pair].max()), 0.0), min(float(upper[is_pair].max()), 1.0)


def _ratio_limits(selection: Selection, references: References) -> tuple[Floats, Floats]:
    """Return the lower and upper limits of each group's rate (row) over each possible reference's (column)."""
    rates, low, high, covariance = _rates_and_limits(selection, references)
    product = np.outer(rates, rates) - covariance
    numerator_term = low * (2 * rates - low)
    denominator_term = high * (2 * rates - high)
    # The smaller root of Donner and Zou's quadratic, in a form that neither divides by zero nor loses digits.
    discriminant = np.maximum(product**2 - np.outer(numerator_term, denominator_term), 0)
    divisor = product + np.sqrt(discriminant)
    lower = np.divide(numerator_term[:, None], divisor, out=np.zeros_like(product), where=divisor > 0)
    upper = np.divide(1, lower.T, out=np.full_like(product, np.inf), where=lower.T > 0)
    np.fill_diagonal(lower, 1)
    np.fill_diagonal(upper, 1)
    if references is None:
        return lower, upper
    return lower[:, references], upper[:, references]


def ratio_interval(selection: Selection, references: References = None) -> Interval | None:
    """Return the interval of the lowest rate over the reference's."""
    rates, _ = _rates_and_rows(selection)
    if len(rates) < 2 or not rates.any():
        return None
    lower, upper = _ratio_limits(selection, references)
    return float(lower.min()), float(upper.min())


def ratio_intervals(selection: Selection, references: References = None) -> list[Interval]:
    """Return the interval of each group's rate over the reference's."""
    lower, upper = _ratio_limits(selection, references)
    return list(zip(lower.min(axis=1).tolist(), upper.min(axis=1).tolist(), strict=True))


def four_fifths(selection: Selection, references: References = None) -> list[str]:
    """Return each group's verdict on whether its rate is below four fifths of any possible reference's."""
    _, decided = _rates_and_rows(selection)
    has_enough = decided >= FEWEST_TO_JUDGE
    reference_has_enough = has_enough if references is None else has_enough[references]
    verdicts = np.full(len(decided), TOO_FEW, dtype=object)
    if has_enough.sum() >= 2 and reference_has_enough.any():
        lower, upper = _ratio_limits(selection, references)
        verdicts[has_enough & (lower >= FOUR_FIFTHS).all(axis=1)] = NOT_BELOW
        verdicts[has_enough & (upper[:, reference_has_enough] < FOUR_FIFTHS).any(axis=1)] = BELOW
    return list(verdicts)


def overall_verdict(verdicts: list[str]) -> str:
    if BELOW in verdicts:
        return BELOW
    return NOT_BELOW if set(verdicts) == {NOT_BELOW} else TOO_FEW


def p_value(table: Floats) -> float:
    """Return the two-sided p-value of a 2 × 2 table: by Fisher's exact test if counts are small, else by Pearson's."""
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
    if not expected.all():
        return 1.0
    if expected.min() < _FEWEST_EXPECTED or table.sum() < _FEWEST_ROWS:
        from scipy.stats import fisher_exact

        return float(fisher_exact(np.rint(table).astype(np.int64)).pvalue)
    return chi_square_tail(((table - expected) ** 2 / expected).sum())


def z_score(table: Floats) -> float | None:
    """Return the first group's rate less the second's, in standard deviations of that difference under equal rates.

    `table` has each group's selected and refused. The square of the result is Pearson's statistic.
    """
    decided = table.sum(axis=1)
    variance = table.sum(axis=0).prod() / (decided.sum() * decided.prod())
    rates = table[:, 0] / decided
    return float((rates[0] - rates[1]) / math.sqrt(variance)) if variance else None


def chi_square_tail(statistic: float) -> float:
    """Return the chance of a larger statistic, at one degree of freedom."""
    return math.erfc(math.sqrt(statistic / 2))


@dataclass(frozen=True)
class ControlledTest:
    """One group against the reference, within strata."""

    odds_ratio: float | None = None  # None where it would be infinite or 0 / 0
    interval: Interval | None = None  # None also where the odds ratio is 0
    p_value: float | None = None
    rows: float | None = None  # the group's rows in strata that the reference is in too
    shortfall: float | None = None  # the selections expected at the two groups' joint rate in each, less those made


def mantel_haenszel(
    group: Floats, reference: Floats, comparisons: float = 1.0, pairs: tuple[StratumPairs, StratumPairs] | None = None
) -> ControlledTest:
    """Compare a group with the reference, given the selected and the refused of each in every stratum.

    The interval is that of Robins, Breslow and Greenland (1986), and the letters are the textbook's: a stratum's table
    is a, b for the group and c, d for the reference. With the two groups' `pairs`, both variances are clustered.
    """
    in_both = group.any(axis=1) & reference.any(axis=1)
    a, b = group[in_both].T
    c, d = reference[in_both].T
    n = a + b + c + d
    r = a * d / n
    s = b * c / n

    testable = n > 1  # fractional weights may leave a stratum with less than one row
    margins = (a + b) * (c + d) * (a + c) * (b + d)
    variance = (margins[testable] / (n * n * (n - 1))[testable]).sum()
    chance = None
    if variance:
        if pairs:
            variance += added_variance(group, reference, pairs, 1.0)
        statistic = (r - s)[testable].sum() ** 2 / variance
        chance = min(comparisons * chi_square_tail(statistic), 1.0)

    odds_ratio = float(r.sum() / s.sum()) if s.any() else None
    interval = None
    if odds_ratio:
        p = (a + d) / n
        q = (b + c) / n
        log_variance = (p @ r / r.sum() ** 2 + (p @ s + q @ r) / (r.sum() * s.sum()) + q @ s / s.sum() ** 2) / 2
        if pairs:
            log_variance += added_variance(group, reference, pairs, odds_ratio) / r.sum() ** 2
        factor = math.exp(min(critical_z(comparisons) * math.sqrt(log_variance), _LARGEST_EXPONENT))
        interval = (odds_ratio / factor, odds_ratio * factor)
    shortfall = float((s - r).sum()) if in_both.any() else None
    return ControlledTest(odds_ratio, interval, chance, float((a + b).sum()), shortfall)


def standardized_difference(group: Floats, reference: Floats) -> float | None:
    """Return the difference in mean score over the pooled standard deviation.

    Each argument holds a count of rows, the sum of their scores and the sum of the squares.
    """
    rows, sums, squares = np.column_stack([group, reference])
    if not rows.all() or rows.sum() <= 2:
        return None
    squared_deviations = (squares - sums**2 / rows).sum()
    if squared_deviations <= 1e-12 * squares.sum():  # the scores are constant, but for rounding
        return None
    group_mean, reference_mean = sums / rows
    return float((group_mean - reference_mean) / math.sqrt(squared_deviations / (rows.sum() - 2)))
