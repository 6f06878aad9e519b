"""Tell drift from sampling noise. Both the training rows and the batch are samples, and either may be small."""

from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

import numpy as np

from fairsql._audit.metrics import Shares
from fairsql._model.arrays import Floats

FALSE_ALARMS = 0.01  # the chance that any test of one check fires on a batch that is like the training rows
_SMALLEST_SHARE = 1e-4  # stands for an empty bin, whose logarithm would be infinite
_FEWEST_EXPECTED = 5  # rows in a cell, for the G-test to be trusted


def psi(before: Floats, now: Floats) -> float:
    """Return the population stability index of two sets of counts over the same bins."""
    shares_before = np.maximum(before / before.sum(), _SMALLEST_SHARE)
    shares_now = np.maximum(now / now.sum(), _SMALLEST_SHARE)
    return float(((shares_now - shares_before) * np.log(shares_now / shares_before)).sum())


def distributions_differ(before: Floats, now: Floats, alpha: float, *, ordered: bool) -> bool:
    """Whether a G-test finds that two sets of counts over the same bins differ.

    Sparse bins are merged first: with their neighbours if the bins are `ordered`, and otherwise with others as small.
    """
    from scipy.special import chdtrc, xlogy

    sample_sizes = np.array([before.sum(), now.sum()])
    if not sample_sizes.all():
        return False
    counts = np.column_stack([before, now])  # by bin and sample
    if not ordered:
        # Sorted by both samples together, since the training counts alone would gather their own noise in few bins.
        counts = counts[np.argsort(before + now, kind="stable")]
    observed = _merge_bins(counts, _FEWEST_EXPECTED * sample_sizes.sum() / sample_sizes.min())
    if len(observed) < 2:
        return False
    expected = np.outer(observed.sum(axis=1), sample_sizes / sample_sizes.sum())
    statistic = 2 * xlogy(observed, observed / expected).sum()
    return bool(chdtrc(len(observed) - 1, statistic) < alpha)


def _merge_bins(counts: Floats, fewest_rows: float) -> Floats:
    """Merge neighbouring bins until each has enough rows. What is left over at the end joins the last full bin."""
    starts = [0]
    rows = 0.0
    for position, bin_counts in enumerate(counts.tolist(), start=1):
        rows += sum(bin_counts)
        if rows >= fewest_rows:
            starts.append(position)
            rows = 0.0
    return np.asarray(np.add.reduceat(counts, starts[:-1] or [0]))


def expected_unseen(rows_by_value: Floats) -> float:
    """Return how many rows with new values a similar sample would have: the values seen once (Good and Turing)."""
    return float(rows_by_value[rows_by_value <= 1].sum())


@dataclass(frozen=True)
class Estimate:
    """Figures, with how far below and above each the truth may lie."""

    value: Floats
    below: Floats
    above: Floats

    @staticmethod
    def of(share: Shares, alpha: float | None) -> "Estimate":
        """Return rates with Clopper and Pearson's limits, which hold even for a few rows. A rate of no rows is NaN.

        Without an `alpha` the rates are taken as exact, which spares the slow import of SciPy.
        """
        successes, trials = share
        trials = np.where(trials > 0, trials, np.nan)
        rate = successes / trials
        if alpha is None:
            return Estimate(rate, 0 * rate, 0 * rate)
        from scipy.special import betaincinv

        failures = trials - successes
        low = np.where(successes > 0, betaincinv(successes, failures + 1, alpha / 2), 0)
        high = np.where(failures > 0, betaincinv(successes + 1, failures, 1 - alpha / 2), 1)
        return Estimate(rate, rate - low, high - rate)

    def __getitem__(self, index: Any) -> "Estimate":
        return Estimate(self.value[index], self.below[index], self.above[index])

    def __sub__(self, other: "Estimate") -> "Estimate":
        return Estimate(self.value - other.value, np.hypot(self.below, other.above), np.hypot(self.above, other.below))

    def __abs__(self) -> "Estimate":
        is_negative = self.value < 0
        below = np.where(is_negative, self.above, self.below)
        above = np.where(is_negative, self.below, self.above)
        return Estimate(np.abs(self.value), below, above)

    def gaps(self) -> "Estimate":
        """Return the distance between each pair of figures, as a square array."""
        return abs(self[:, None] - self)

    @property
    def lower_limit(self) -> Floats:
        return np.asarray(self.value - self.below)


def auc_estimate(auc: float, favorable: float, unfavorable: float, alpha: float) -> Estimate:
    """Return an AUC with its interval, from the number of rows of each label, by Hanley and McNeil's variance."""
    among_favorable = (favorable - 1) * (auc / (2 - auc) - auc**2)
    among_unfavorable = (unfavorable - 1) * (2 * auc**2 / (1 + auc) - auc**2)
    pairs = max(favorable * unfavorable, 1)
    # The formula gives no spread at an AUC of 0 or 1, however few rows there are, so one pair counts as a coin toss.
    variance = (0.25 + max(among_favorable + among_unfavorable, 0)) / pairs
    reach = np.array(NormalDist().inv_cdf(1 - alpha / 2) * np.sqrt(variance))
    return Estimate(np.array(auc), reach, reach)
