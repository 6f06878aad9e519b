"""Estimate each group's selection rate from rows that have a probability for each group, and no group.

With P the probabilities and d the decisions, the regression estimate is (PᵀP)⁻¹Pᵀd, and the weighted one is Pᵀd / Pᵀ1.
A row's probabilities add up to 1, so both need only the sums of their pairwise products, by decision.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from fairsql._audit.statistics import EstimatedRates
from fairsql._model.arrays import UNKNOWN, YES, Floats, Ints
from fairsql._roles.regression import inverse_and_effective_rows


@dataclass(frozen=True, eq=False)
class Moments:
    """Parallel arrays with an entry for each cell: some rows with one slice, one decision and similar probabilities."""

    slice_index: Ints
    decision: Ints  # NO, YES or UNKNOWN
    products: Floats  # by cell, group and group: the weighted sum of the product of the two probabilities

    @property
    def rows(self) -> Floats:
        """The sums of the probabilities, by cell and group."""
        return np.asarray(self.products.sum(axis=2))

    def within(self, slices: Sequence[int]) -> "Moments":
        return self._where(np.isin(self.slice_index, slices))

    def of_groups(self, groups: Ints) -> "Moments":
        """Return the moments without the other groups, which must have no rows."""
        return replace(self, products=self.products[:, groups][:, :, groups])

    def regression(self) -> EstimatedRates:
        """Regress the decision on the probabilities. The rates may lie outside 0 to 1."""
        decided = self._where(self.decision != UNKNOWN)
        return decided._regress(decided.decision == YES)

    def decided_shares(self) -> EstimatedRates:
        """Estimate each group's share of rows that have a decision."""
        return self._regress(self.decision != UNKNOWN)

    def weighted(self) -> EstimatedRates:
        """Return the rates for which each row counts in each group by its probability."""
        decided = self._where(self.decision != UNKNOWN)
        is_selected = decided.decision == YES
        rows = decided.rows.sum(axis=0)
        per_row = np.divide(1, rows, out=np.zeros_like(rows), where=rows > 0)
        rates = decided.rows[is_selected].sum(axis=0) * per_row
        influence = (is_selected[:, None] - rates) * per_row  # by cell and group
        covariance = np.einsum("cg,ch,cgh->gh", influence, influence, decided.products)
        squares = decided.products.sum(axis=0).diagonal()
        effective_rows = np.divide(rows**2, squares, out=np.zeros_like(rows), where=squares > 0)
        return EstimatedRates(rates, covariance, effective_rows)

    def _regress(self, outcome: NDArray[np.bool_]) -> EstimatedRates:
        """Return the least-squares coefficients with White's robust covariance (HC0).

        That needs each row's squared residual, and so a second pass over the table. Each cell's mean squared residual
        stands in for it, which is close because the rows of a cell have nearly the same fitted value.
        """
        inverse, effective_rows = inverse_and_effective_rows(self.products.sum(axis=0))
        rates = inverse @ self.rows[outcome].sum(axis=0)
        # A row's residual is its probabilities times these, since those add up to 1.
        residuals = outcome[:, None] - rates
        squared_residuals = np.einsum("cg,ch,cgh->c", residuals, residuals, self.products)
        mean_squares = np.maximum(squared_residuals, 0) / self.rows.sum(axis=1)
        covariance = inverse @ np.tensordot(mean_squares, self.products, axes=1) @ inverse
        return EstimatedRates(rates, covariance, effective_rows)

    def _where(self, kept: NDArray[np.bool_]) -> "Moments":
        return Moments(self.slice_index[kept], self.decision[kept], self.products[kept])
