"""Fair decisions on database tables: trained with GROUP BY, scored with plain SQL.

`fit` trains a `Model`, and `calibrate` sets cutoffs over another model's score. `audit` measures any system's
decisions. `cross_validate`, `compare` and `alternatives` judge models on held-out rows. Each has its own `help()`.

Example:
    >>> import duckdb, fairsql
    >>> con = duckdb.connect()
    >>> fairsql.load_example(con, "adult")
    >>> model = fairsql.fit(con, "adult")
    >>> model.create_view(con, "adult", "decisions")
    >>> model.audit(con, "adult").four_fifths
    'not below'
"""

import typing as _typing
from importlib import import_module as _import_module

if _typing.TYPE_CHECKING:
    from fairsql._front.api import (
        alternatives,
        audit,
        calibrate,
        compare,
        cross_validate,
        fit,
        import_file,
        load_example,
    )
    from fairsql._front.model import Model
    from fairsql._front.registry import Registry
    from fairsql._front.results.audit import Audit
    from fairsql._front.results.check import Check
    from fairsql._model.errors import FairSQLError, FairSQLWarning, GateError
    from fairsql._sql.query import Query

__all__ = [
    "Audit",
    "Check",
    "FairSQLError",
    "FairSQLWarning",
    "GateError",
    "Model",
    "Query",
    "Registry",
    "alternatives",
    "audit",
    "calibrate",
    "compare",
    "cross_validate",
    "fit",
    "import_file",
    "load_example",
]

# Each is imported on first use, so that the command line can answer Ctrl-C from its first moment.
_NAMES_BY_MODULE = {
    "_front.api": (
        "alternatives",
        "audit",
        "calibrate",
        "compare",
        "cross_validate",
        "fit",
        "import_file",
        "load_example",
    ),
    "_front.results.audit": ("Audit",),
    "_front.results.check": ("Check",),
    "_front.model": ("Model",),
    "_front.registry": ("Registry",),
    "_model.errors": ("FairSQLError", "FairSQLWarning", "GateError"),
    "_sql.query": ("Query",),
}

if not _typing.TYPE_CHECKING:  # or a type checker would accept any misspelt name

    def __getattr__(name: str) -> object:
        for module, names in _NAMES_BY_MODULE.items():
            if name in names:
                value = getattr(_import_module(f"fairsql.{module}"), name)
                globals()[name] = value
                return value
        raise AttributeError(f"module 'fairsql' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
