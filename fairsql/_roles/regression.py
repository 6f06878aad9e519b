"""How well probabilities tell groups apart. Audits and fits both regress decisions on them."""

import numpy as np
from numpy.typing import NDArray

from fairsql._model.arrays import Floats

_FEWEST_EFFECTIVE_ROWS = 10
_ROUNDING = 1e-10


def inverse_and_effective_rows(products: Floats) -> tuple[Floats, Floats]:
    """Invert PᵀP, and return with it the number of rows of known group that each group's estimate is worth.

    That number is 0 for a group whose probability is 0 throughout, or follows from those of the others.
    """
    lengths = np.sqrt(products.diagonal())
    scale = np.divide(1, lengths, out=np.zeros_like(lengths), where=lengths > 0)
    scales = np.outer(scale, scale)  # so that a rare group is not taken for rounding error
    inverse = np.linalg.pinv(products * scales, _ROUNDING, hermitian=True) * scales
    is_identified = (inverse @ products).diagonal() > 1 - 1e-5
    effective_rows = np.divide(1, inverse.diagonal(), out=np.zeros_like(lengths), where=is_identified)
    return inverse, np.round(effective_rows, 9)


def is_indistinct(rows: Floats, effective_rows: Floats) -> NDArray[np.bool_]:
    """Which groups the probabilities say too little about for a rate. A few rows of certain group do have one."""
    return np.asarray((rows > 0) & (effective_rows < np.minimum(_FEWEST_EFFECTIVE_ROWS, rows / 2)))
