"""Fair decisions on database tables: trained with GROUP BY, scored with plain SQL."""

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
    from fairsql._front.audit import Audit
    from fairsql._front.check import Check
    from fairsql._front.model import Model
    from fairsql._front.registry import Registry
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
_HOMES = {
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
    "_front.audit": ("Audit",),
    "_front.check": ("Check",),
    "_front.model": ("Model",),
    "_front.registry": ("Registry",),
    "_model.errors": ("FairSQLError", "FairSQLWarning", "GateError"),
    "_sql.query": ("Query",),
}

if not _typing.TYPE_CHECKING:  # or a type checker would accept any misspelt name

    def __getattr__(name: str) -> object:
        for home, names in _HOMES.items():
            if name in names:
                globals()[name] = found = getattr(_import_module(f"fairsql.{home}"), name)
                return found
        raise AttributeError(f"module 'fairsql' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
