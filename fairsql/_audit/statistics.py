"""95% intervals for rates, for the gap and the impact ratio, and the four-fifths rule that rests on them.

Rates get Wilson's interval. Two rates are compared by recovering each one's variance from its interval
(Newcombe 1998 for the difference, Donner and Zou 2012 for the ratio), and every pair of groups shares the 5%
(Bonferroni), since the gap and the ratio pick the most extreme pair.
"""

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from fairsql._audit.metrics import Shares
from fairsql._model.arrays import Floats

ALPHA = 0.05
FOUR_FIFTHS = 0.8
FEWEST_TO_JUDGE = 10  # below this many decisions, the normal approximation is not trusted with a verdict
BELOW, NOT_BELOW, TOO_FEW = "below", "not below", "too few to tell"
_FEWEST_EXPECTED = 5
_FEWEST_ROWS = 30


Interval = tuple[float, float]
Against = list[int] | None  # the groups that may be the reference; by default all


def critical_z(comparisons: float) -> float:
    """Two-sided, when that many comparisons share the 5%."""
    return NormalDist().inv_cdf(1 - ALPHA / comparisons / 2)


def wilson(share: Shares, comparisons: int = 1) -> tuple[Floats, Floats]:
    """The lower and upper limits; NaN where a rate is undefined."""
    z = critical_z(comparisons)
    part, whole = share[0], np.where(share[1] > 0, share[1], np.nan)
    centre, reach = part + z * z / 2, z * np.sqrt(part * (whole - part) / whole + z * z / 4)
    low, high = (centre - reach) / (whole + z * z), (centre + reach) / (whole + z * z)
    return low * (part > 0), np.where(part == whole, 1.0, high)


def _pairwise(selection: Shares, against: Against = None) -> tuple[Floats, Floats, Floats]:
    groups = len(selection[0])
    pairs = math.comb(groups, 2) - (0 if against is None else math.comb(groups - len(against), 2))
    return selection[0] / selection[1], *wilson(selection, max(pairs, 1))


def gap_interval(selection: Shares) -> Interval | None:
    if len(selection[0]) < 2:
        return None
    rates, low, high = _pairwise(selection)
    difference = np.subtract.outer(rates, rates)
    pairs = ~np.eye(len(rates), dtype=bool)
    lower = difference - np.hypot.outer(rates - low, high - rates)
    upper = difference + np.hypot.outer(high - rates, rates - low)
    return max(float(lower[pairs].max()), 0.0), min(float(upper[pairs].max()), 1.0)


def _ratio_limits(selection: Shares, against: Against) -> tuple[Floats, Floats]:
    """Limits for the row group's rate over the column group's. A group against itself is 1."""
    rates, low, high = _pairwise(selection, against)
    product = np.outer(rates, rates)
    own, other = low * (2 * rates - low), high * (2 * rates - high)
    # The smaller root of the quadratic, written so that it cannot divide by zero or cancel.
    divisor = product + np.sqrt(np.maximum(product**2 - np.outer(own, other), 0))
    lower = np.divide(own[:, None], divisor, out=np.zeros_like(product), where=divisor > 0)
    upper = np.divide(1, lower.T, out=np.full_like(product, np.inf), where=lower.T > 0)
    np.fill_diagonal(lower, 1)
    np.fill_diagonal(upper, 1)
    return (lower, upper) if against is None else (lower[:, against], upper[:, against])


def ratio_interval(selection: Shares, against: Against = None) -> Interval | None:
    if len(selection[0]) < 2 or not selection[0].any():
        return None
    lower, upper = _ratio_limits(selection, against)
    return float(lower.min()), float(upper.min())


def four_fifths(selection: Shares, against: Against = None) -> list[str]:
    """Whether each group's rate is below four fifths of the highest that it is held against."""
    enough = selection[1] >= FEWEST_TO_JUDGE
    bases = enough if against is None else enough[against]
    if enough.sum() < 2 or not bases.any():
        return [TOO_FEW] * len(enough)
    lower, upper = _ratio_limits(selection, against)
    below = enough & (upper[:, bases].min(axis=1) < FOUR_FIFTHS)
    clear = enough & (lower.min(axis=1) >= FOUR_FIFTHS)
    return [BELOW if b else NOT_BELOW if c else TOO_FEW for b, c in zip(below, clear, strict=True)]


def overall_verdict(verdicts: list[str]) -> str:
    return BELOW if BELOW in verdicts else NOT_BELOW if set(verdicts) == {NOT_BELOW} else TOO_FEW


def p_value(table: Floats) -> float:
    """Two-sided, for a 2 × 2 table: Fisher's exact test where counts are small, and otherwise Pearson's."""
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
    if not expected.all():
        return 1.0
    if expected.min() < _FEWEST_EXPECTED or table.sum() < _FEWEST_ROWS:
        from scipy.stats import fisher_exact

        return float(fisher_exact(np.rint(table).astype(np.int64)).pvalue)
    return _chi_square_tail(((table - expected) ** 2 / expected).sum())


def _chi_square_tail(statistic: float) -> float:
    return math.erfc(math.sqrt(statistic / 2))


@dataclass(frozen=True)
class ControlledTest:
    odds_ratio: float | None = None
    interval: Interval | None = None
    p_value: float | None = None
    rows: float | None = None  # of the group, in strata that the reference is in too


def mantel_haenszel(own: Floats, reference: Floats, widened: float = 1.0) -> ControlledTest:
    """From the selected and the refused by stratum. The interval is Robins, Breslow and Greenland's."""
    shared = (own.sum(axis=1) > 0) & (reference.sum(axis=1) > 0)
    (a, b), (c, d) = own[shared].T, reference[shared].T
    n = a + b + c + d
    r, s, p, q = a * d / n, b * c / n, (a + d) / n, (b + c) / n
    several = n > 1  # fractional weights may leave a stratum less than one row
    variance = ((a + b) * (c + d) * (a + c) * (b + d))[several] @ (1 / (n * n * (n - 1))[several])
    tested = min(widened * _chi_square_tail((r - s)[several].sum() ** 2 / variance), 1.0) if variance else None
    ratio, interval = float(r.sum() / s.sum()) if s.any() else None, None
    if ratio:
        spread = (p @ r / r.sum() ** 2 + (p @ s + q @ r) / (r.sum() * s.sum()) + q @ s / s.sum() ** 2) / 2
        reach = math.exp(min(critical_z(widened) * math.sqrt(spread), 700))
        interval = ratio / reach, ratio * reach
    return ControlledTest(ratio, interval, tested, float((a + b).sum()))


def standardized_difference(own: Floats, reference: Floats) -> float | None:
    """From each side's rows, sum and sum of squares: the difference in means over the pooled standard deviation."""
    rows, sums, squares = np.stack([own, reference], axis=1)
    if not rows.all() or rows.sum() <= 2:
        return None
    spread = (squares - sums**2 / rows).sum()
    if spread <= 1e-12 * squares.sum():
        return None
    return float((sums[0] / rows[0] - sums[1] / rows[1]) / math.sqrt(spread / (rows.sum() - 2)))
