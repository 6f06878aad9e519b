"""Make a number mean the same in a FLOAT column as in a DOUBLE or DECIMAL one.

Every column is read as a DOUBLE, and a FLOAT that was written as 0.1 then reads as 0.10000000149. That matters
wherever a model compares for equality or on an edge: special codes, numeric categories, cuts and cutoffs. So a
model lists *aliases*: each pairs a number as the other type gives it with the number that the model knows.
"""

import math
from collections.abc import Iterable

import numpy as np

Aliases = tuple[tuple[float, float], ...]  # pairs of an alias and the number that it stands for

_LARGEST_FLOAT = float(np.finfo(np.float32).max)


def as_float32(number: float) -> float:
    """Return what a FLOAT column holds for this number. One too large for a FLOAT is returned as it is."""
    return float(np.float32(number)) if abs(number) <= _LARGEST_FLOAT else number


def as_written(number: float) -> float:
    """Return the decimal that a FLOAT was written as: 0.1 for 0.10000000149. Any other number is returned as it is."""
    if not math.isfinite(number) or number.is_integer() or as_float32(number) != number:
        return number
    return float(str(np.float32(number)))


def in_other_type(number: float) -> float | None:
    """Return a fraction as the other type gives it: 0.10000000149 for 0.1, and the reverse.

    It is None if both types give the same, or if the number has more digits than a FLOAT keeps.
    """
    written = as_written(number)
    if written != number:
        return written
    single = as_float32(number)
    return single if single != number and as_written(single) == number else None


def aliases_of(values: Iterable[object]) -> Aliases:
    """Return an alias for each of the values that is a fraction which the other type gives differently."""
    numbers = [value for value in values if isinstance(value, float)]
    pairs = [(in_other_type(number), number) for number in numbers]
    return tuple((alias, number) for alias, number in pairs if alias is not None and alias not in numbers)
