"""Sums by slice, stratum and group, kept sparse because most of those combinations have no rows."""

from dataclasses import dataclass, replace

import numpy as np

from fairsql._model.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class SparseSums:
    """Parallel arrays with one entry for each cell. A cell may appear more than once."""

    slice_index: Ints
    stratum: Ints
    group: Ints
    sums: Floats  # by entry and by the quantity that is summed

    def within(self, slice_index: int) -> "SparseSums":
        kept = self.slice_index == slice_index
        return SparseSums(self.slice_index[kept], self.stratum[kept], self.group[kept], self.sums[kept])

    def regrouped(self, new_group: Ints) -> "SparseSums":
        """Return the sums with each group `g` renumbered as `new_group[g]`."""
        return replace(self, group=new_group[self.group])

    def by_group(self, group_count: int) -> Floats:
        return sum_by_index(self.group, self.sums, group_count)

    def by_stratum(self, group: int) -> Floats:
        """Return one group's sums in every stratum."""
        kept = self.group == group
        stratum_count = int(self.stratum.max(initial=0)) + 1
        return sum_by_index(self.stratum[kept], self.sums[kept], stratum_count)


def sum_by_index(index: Ints, values: Floats, size: int) -> Floats:
    """Return `size` totals, having added each of the values to the total that its index names."""
    totals = np.zeros((size, *values.shape[1:]))
    np.add.at(totals, index, values)
    return totals
