"""Compare the groups of an inferred attribute, by regression and by weighting. To pass, a group must pass both ways."""

import math
from functools import cached_property

import numpy as np

from fairsql._audit import metrics, statistics
from fairsql._audit.comparison import GroupComparison
from fairsql._audit.metrics import Shares
from fairsql._audit.moments import Moments
from fairsql._audit.statistics import BELOW, FEWEST_TO_JUDGE, NOT_BELOW, TOO_FEW, EstimatedRates
from fairsql._model.arrays import Floats
from fairsql._model.roles import Groups
from fairsql._roles.groups import Scope, is_small
from fairsql._roles.regression import is_indistinct

_ROUNDING = 1e-9


class EstimatedComparison(GroupComparison):
    """Groups side by side, by one estimate of their rates. In `counts`, a row is shared out by its probabilities."""

    def __init__(self, groups: Groups, counts: Floats, scope: Scope, estimates: EstimatedRates) -> None:
        _, decided = metrics.selection(counts)
        self.unclipped_rates = estimates.rates
        rates = np.where(estimates.rates < _ROUNDING, 0, np.where(estimates.rates > 1 - _ROUNDING, 1, estimates.rates))
        self.estimates = EstimatedRates(rates, estimates.covariance, estimates.effective_rows)
        self._is_indistinct = is_indistinct(decided, estimates.effective_rows)
        super().__init__(groups, counts, scope)

    def _selection(self) -> Shares:
        _, decided = metrics.selection(self.counts)
        decided = np.where(self._is_indistinct, 0, decided)
        return self.estimates.rates * decided, decided

    @cached_property
    def rate_limits(self) -> tuple[Floats, Floats]:
        return self.estimates.limits()

    @property
    def _compared_rates(self) -> EstimatedRates:
        return self.estimates.among(self.compared)


class InferredComparison(EstimatedComparison):
    """The comparison by regression. Its verdicts also heed `weighted`, which rests on the opposite assumption."""

    def __init__(self, groups: Groups, counts: Floats, scope: Scope, moments: Moments) -> None:
        super().__init__(groups, counts, scope, moments.regression())
        self.moments = moments
        self.weighted = EstimatedComparison(groups, counts, scope, moments.weighted())

    @cached_property
    def indistinct(self) -> list[int]:
        """The groups that should be compared, but that the probabilities cannot tell from the others."""
        return [int(group) for group in np.flatnonzero(self._is_indistinct) if not self.set_aside[group]]

    @cached_property
    def clipped(self) -> list[int]:
        """The groups whose estimate lay outside 0 to 1."""
        is_outside = np.abs(self.unclipped_rates - self.estimates.rates) > _ROUNDING
        return [group for group, rate in enumerate(self.rates) if rate is not None and is_outside[group]]

    @cached_property
    def undecided(self) -> list[int]:
        # Shared out by probability, the rows without a decision look more evenly spread than they are.
        shares = self.moments.decided_shares()
        is_judged = ~is_small(metrics.rows_by_group(self.counts)) & (shares.effective_rows >= FEWEST_TO_JUDGE)
        highest = min(shares.rates[is_judged].max(initial=0), 1)
        by_regression = np.flatnonzero(is_judged & (shares.rates < highest / 2 - _ROUNDING)).tolist()
        return sorted({*self.weighted.undecided, *(group for group in by_regression if not self.set_aside[group])})

    @property
    def left_out(self) -> dict[int, str]:
        return super().left_out | dict.fromkeys(self.indistinct, "cannot be told apart")

    @cached_property
    def verdicts(self) -> list[str | None]:
        # A group without a rate might have the highest, unless the caller named the reference.
        reference_is_in_doubt = (bool(self.indistinct) and not self.named) or self.reference in self.clipped
        verdicts: list[str | None] = []
        for group, both in enumerate(zip(super().verdicts, self.weighted.verdicts, strict=True)):
            if self.set_aside[group]:
                verdicts.append(None)
            elif BELOW in both and group not in self.indistinct:
                verdicts.append(BELOW)
            elif set(both) == {NOT_BELOW} and group not in self.clipped and not reference_is_in_doubt:
                verdicts.append(NOT_BELOW)
            else:
                verdicts.append(TOO_FEW)
        return verdicts

    def z_score(self, group: int) -> float | None:
        """Return a group's difference from the reference in robust standard errors, or None with too few rows."""
        assert self.reference is not None
        pair = self.estimates.among([group, self.reference])
        if pair.effective_rows.min() < FEWEST_TO_JUDGE:
            return None
        contrast = np.array([1, -1])
        variance = contrast @ pair.covariance @ contrast
        if (np.minimum(pair.rates, 1 - pair.rates) * pair.effective_rows).min() < FEWEST_TO_JUDGE:
            # Few selections understate the variance, so it is at least what two equal rates would have.
            common_rate = np.average(pair.rates, weights=pair.effective_rows)
            variance = max(variance, common_rate * (1 - common_rate) * (1 / pair.effective_rows).sum())
        return float(contrast @ pair.rates / math.sqrt(variance)) if variance > _ROUNDING**2 else 0.0

    def p_value(self, group: int) -> float | None:
        z_score = self.z_score(group)
        return None if z_score is None else statistics.chi_square_tail(z_score**2)
