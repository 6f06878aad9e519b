"""The value of any option as JSON, so that a model file can hold the call that made the model.

Text, finite numbers, booleans and None are stored as they are, and any sequence as a list. Every other value is an
object with one key, which names its type. So a user's column name is never a key.
"""

import math
from collections.abc import Callable, Iterable, Mapping
from datetime import date, datetime
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np
import pyarrow as pa

StoredOptions = tuple[tuple[str, Any], ...]  # each option's name, and its value from `to_stored`


def to_stored(value: Any) -> Any:
    """Return an option's value as JSON can hold it. A date or the like is tagged with its type."""
    if isinstance(value, np.floating):
        value = float(str(value))  # as it is written: a float32's 0.1 is 0.1
    elif isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, str):
        return str.__str__(value)  # the plain text of a subclass, such as an enum
    if isinstance(value, int):
        return int(value)
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else {"float": str(value)}
    for type_ in (datetime, date, Decimal, Fraction):
        if isinstance(value, type_):
            return {type_.__name__.lower(): str(value)}
    if isinstance(value, pa.Table):
        return {"table": to_stored(value.to_pydict())}
    if isinstance(value, Mapping):
        return {"mapping": [to_stored(pair) for pair in value.items()]}
    if isinstance(value, Iterable):
        return [to_stored(item) for item in value]
    return str(value)  # which is how options read any other object, such as a UUID


def from_stored(stored: Any) -> Any:
    if isinstance(stored, list):
        return [from_stored(item) for item in stored]
    if not isinstance(stored, dict):
        return stored
    ((type_name, contents),) = stored.items()
    return _TYPES[type_name](from_stored(contents))


def is_readable(stored: Any) -> bool:
    try:
        from_stored(stored)
    except (ArithmeticError, KeyError, TypeError, ValueError):
        return False
    return True


_TYPES: dict[str, Callable[[Any], object]] = {
    "float": float,
    "datetime": datetime.fromisoformat,
    "date": date.fromisoformat,
    "decimal": Decimal,
    "fraction": Fraction,
    "table": pa.table,
    "mapping": dict,
}
