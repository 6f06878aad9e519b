"""Tell drift from sampling noise. Both the training rows and the batch are samples, and either may be small."""

from dataclasses import dataclass

import numpy as np

from fairsql._audit.metrics import Shares
from fairsql._model.arrays import Floats

FALSE_ALARMS = 0.01  # the chance that any test of one check fires on a batch like the training rows
_SMALLEST_SHARE = 1e-4  # stands for an empty bin, whose logarithm would be infinite
_FEWEST_EXPECTED = 5


def psi(trained: Floats, now: Floats) -> float:
    """The population stability index of two sets of counts over the same bins."""
    before, after = (np.maximum(counts / counts.sum(), _SMALLEST_SHARE) for counts in (trained, now))
    return float(((after - before) * np.log(after / before)).sum())


def differ(trained: Floats, now: Floats, alpha: float, *, ordered: bool) -> bool:
    """The G-test, on bins merged until it can be trusted: with their neighbours if `ordered`, else by size."""
    from scipy.special import chdtrc, xlogy

    counts = np.stack([trained, now], axis=1)
    sizes = counts.sum(axis=0)
    if not sizes.all():
        return False
    if not ordered:
        # By both samples together: the training counts alone would gather their own noise into few bins.
        counts = counts[np.argsort(counts.sum(axis=1), kind="stable")]
    merged = _merged(counts, _FEWEST_EXPECTED * sizes.sum() / sizes.min())
    expected = np.outer(merged.sum(axis=1), sizes / sizes.sum())
    return len(merged) > 1 and bool(chdtrc(len(merged) - 1, 2 * xlogy(merged, merged / expected).sum()) < alpha)


def _merged(counts: Floats, least: float) -> Floats:
    starts, held = [0], 0.0
    for position, total in enumerate(counts.sum(axis=1).tolist(), start=1):
        held += total
        if held >= least:
            starts.append(position)
            held = 0.0
    # What is left over joins the last full bin.
    return np.asarray(np.add.reduceat(counts, starts[:-1] or [0]))


def expected_unseen(rows: Floats) -> float:
    """Good and Turing: a like sample has about as many rows of new values as this one has values seen once."""
    return float(rows[rows <= 1].sum())


@dataclass(frozen=True)
class Estimate:
    """Figures, and how far below and above each the truth may lie."""

    value: Floats
    below: Floats
    above: Floats

    @staticmethod
    def of(share: Shares, alpha: float | None) -> "Estimate":
        """Clopper and Pearson's limits, which hold for a handful of rows too. NaN where there is no row.

        Without an `alpha` the figures are taken as exact, which spares the slow import of SciPy.
        """
        part, whole = share[0], np.where(share[1] > 0, share[1], np.nan)
        if alpha is None:
            return Estimate(part / whole, 0 * whole, 0 * whole)
        from scipy.special import betaincinv

        low = np.where(part > 0, betaincinv(part, whole - part + 1, alpha / 2), 0)
        high = np.where(part < whole, betaincinv(part + 1, whole - part, 1 - alpha / 2), 1)
        return Estimate(part / whole, part / whole - low, high - part / whole)

    def __sub__(self, other: "Estimate") -> "Estimate":
        return Estimate(self.value - other.value, np.hypot(self.below, other.above), np.hypot(self.above, other.below))

    def __abs__(self) -> "Estimate":
        negative = self.value < 0
        below, above = np.where(negative, self.above, self.below), np.where(negative, self.below, self.above)
        return Estimate(np.abs(self.value), below, above)

    def gaps(self) -> "Estimate":
        """The distance between each pair of figures."""
        return abs(Estimate(self.value[:, None], self.below[:, None], self.above[:, None]) - self)

    @property
    def least(self) -> Floats:
        return np.asarray(self.value - self.below)
