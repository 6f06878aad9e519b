"""The arrays that hold counts of rows."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.floating[Any]]
Flags = NDArray[np.bool_]

# Row weights are counted in millionths, so that every sum is exact. Without a weight column the unit is 1.
WEIGHT_UNIT = 10**6

# The last axes of an array of counts. One that is not split into folds has only the last two.
FOLD_AXIS = -3
GROUP_AXIS = -2
LABEL_AXIS = -1

# The indexes along an axis of labels or of decisions. YES is the favorable label, or selected.
NO = 0
YES = 1
UNKNOWN = 2


def labelled(by_label: Ints) -> Ints:
    """Drop the rows with no label from counts whose last axis is the label."""
    return by_label[..., :UNKNOWN]


def row_totals(counts: Ints) -> Ints:
    """Return the total for each entry of the first axis, such as each bin, over all folds, groups and labels."""
    return np.asarray(counts.sum(axis=tuple(range(1, counts.ndim))))
