"""People who are in several strata, whose decisions there are not independent.

The Mantel-Haenszel statistic has a term for each person in each stratum. Its usual variance takes the terms as
independent. The clustered one adds the products of every two terms of one person, and for those it is enough to know
how many people have each pair of strata and decisions.
"""

from dataclasses import dataclass, replace

import numpy as np

from fairsql._model.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class StratumPairs:
    """Parallel arrays that count the people who are in both of two strata. Each pair is listed in one order only."""

    slice_index: Ints
    group: Ints
    strata: Ints  # by entry, and first or second of the pair
    refused: Ints  # likewise; 0 for selected and 1 for refused, as in `Strata.cells`
    people: Ints

    def where(self, kept: np.ndarray) -> "StratumPairs":
        return StratumPairs(*(array[kept] for array in vars(self).values()))

    def within(self, slice_index: int) -> "StratumPairs":
        return self.where(self.slice_index == slice_index)

    def of_group(self, group: int) -> "StratumPairs":
        return self.where(self.group == group)

    def regrouped(self, new_group: Ints) -> "StratumPairs":
        return replace(self, group=new_group[self.group])

    def sum_of_products(self, terms: Floats) -> float:
        """Return the sum, over all pairs, of the product of their two terms. `terms` is by stratum and decision."""
        return float(self.people @ terms[self.strata, self.refused].prod(axis=1))


def added_variance(
    group: Floats, reference: Floats, pairs: tuple[StratumPairs, StratumPairs], odds_ratio: float
) -> float:
    """Return what clustering adds to the variance of the sum of (a d - odds_ratio b c) / n over the strata.

    `pairs` are the group's and the reference's. The result is never negative, so that noise in a few people's pairs
    cannot make a difference look surer than independent decisions would.
    """
    a, b = group.T
    c, d = reference.T
    n = np.maximum(a + b + c + d, 1)[:, None]
    per_person = (a * d - odds_ratio * b * c)[:, None] / n
    # A person's term is the derivative of their stratum's summand by the count that they are in.
    group_terms = (np.column_stack([d, -odds_ratio * c]) - per_person) / n
    reference_terms = (np.column_stack([-odds_ratio * b, a]) - per_person) / n
    group_pairs, reference_pairs = pairs
    return max(2 * (group_pairs.sum_of_products(group_terms) + reference_pairs.sum_of_products(reference_terms)), 0.0)
