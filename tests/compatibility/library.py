"""The library as a caller sees it: names, arguments, and the attributes and columns of results."""

import inspect
from collections.abc import Mapping
from functools import cache
from numbers import Real

import pyarrow as pa

import fairsql
from tests.compatibility.golden import cases
from tests.compatibility.models import connect, loaded

_FAMILIES = {
    "boolean": [pa.types.is_boolean],
    "integer": [pa.types.is_integer],
    "float": [pa.types.is_floating],
    "text": [pa.types.is_string, pa.types.is_large_string],
    "timestamp": [pa.types.is_timestamp],
}
_KINDS = {"boolean": bool, "number": Real, "text": str, "tuple": tuple, "mapping": Mapping}


def columns(table):
    """Each column's family of Arrow types."""
    return {
        field.name: next(
            (family for family, tests in _FAMILIES.items() if any(test(field.type) for test in tests)), str(field.type)
        )
        for field in table.schema
    }


def arguments(function, passes_on=()):
    """`passes_on` are the parameters that a `**options` stands for, so that spelling them out is no change."""
    parameters = list(inspect.signature(function).parameters.values())
    if any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters):
        parameters = [*passes_on, *parameters]
    found, required = {}, []
    for parameter in parameters:
        if parameter.kind in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL):
            continue
        found[parameter.name] = entry = {"kind": parameter.kind.name.lower()}
        if parameter.kind is not parameter.KEYWORD_ONLY:
            entry["position"] = list(inspect.signature(function).parameters).index(parameter.name)
        if parameter.default is parameter.empty:
            required.append(parameter.name)
        else:
            entry["default"] = repr(parameter.default)
    return {"arguments": found, "required": required}


def described(value):
    if value is None:
        return {}
    if isinstance(value, pa.Table):
        return {"columns": columns(value)}
    if callable(value):
        return arguments(value)
    return next((kind for kind, base in _KINDS.items() if isinstance(value, base)), type(value).__name__)


def members(instance):
    return {name: described(getattr(instance, name)) for name in dir(instance) if not name.startswith("_")}


def exported(name):
    value = getattr(fairsql, name)
    if value in (fairsql.Registry, fairsql.Query):
        return arguments(value)
    if inspect.isclass(value):
        return {"is a": {base.__name__: True for base in value.__mro__ if base.__module__ == "builtins"}}
    if not callable(value):
        return described(value)
    options = [p for p in inspect.signature(fairsql.fit).parameters.values() if p.kind is p.KEYWORD_ONLY]
    return arguments(value, [p for p in options if (name, p.name) != ("compare", "method")])


@cache
def observe():
    from fairsql.sklearn import FairClassifier  # here, so that the first release can import this module

    with connect() as con:
        con.execute("CREATE TABLE older AS SELECT * REPLACE (age + 40 AS age) FROM training")
        model, unlabelled = cases.CASES["affnb"](con), cases.CASES["calibrate_unlabelled"](con)
        registry = fairsql.Registry(con)
        registry.add("loans", model)
        audit = model.audit(con, "training", by="owner")
        compared = fairsql.compare(con, "training", methods="nb", folds=2, **cases.USUAL)
        model.create_view(con, "people", "viewed", keep="id", reasons=1)
        batch = model.write_scores(con, "people", "written", keep="id", prefix="my_", reasons=1)
        later = loaded("v2/affnb")
        examined = fairsql.audit(con, "training", decision="repaid", score="p", control="owner", **cases.LABELS)
        extras = {"keep": "id", "reasons": 1, "probability": True, "scale": (600, 50, 20), "model_id": True}
        search = fairsql.alternatives(con, "training", folds=2, **cases.LABELS, features=["age", "job"])
        return {
            "FairClassifier": arguments(FairClassifier),
            "Audit of a score": members(examined),
            "Check with labels": members(later.check(con, "training", by="owner")),
            "diff": members(later.diff(con, "people", loaded("v2/blind"))),
            "alternatives": members(search),
            "optional scored columns": columns(later.predict(con, "people", **extras).to_arrow_table()),
            "fairsql": {name: exported(name) for name in fairsql.__all__},
            "Model": members(model),
            "Audit": members(audit),
            "Check": members(model.check(con, "people")),
            "Registry": members(registry),
            "Registry.list": columns(registry.list()),
            "write_scores": members(batch),
            "statuses": dict.fromkeys(batch.statuses, True),
            "results": {
                "fit": isinstance(model, fairsql.Model),
                "calibrate": isinstance(unlabelled, fairsql.Model),
                "compare": isinstance(compared, Mapping) and isinstance(compared["nb"], fairsql.Audit),
                "Audit.by": isinstance(audit.by[True], fairsql.Audit),
                "Audit.marginals": isinstance(audit.marginals["sex"], fairsql.Audit),
                "truth of a Check": {table: bool(model.check(con, table)) for table in ("training", "older")},
            },
            "scored columns": {
                "predict": columns(model.predict(con, "people", keep="id", reasons=2).to_arrow_table()),
                "no target": columns(unlabelled.predict(con, "people", keep="id").to_arrow_table()),
                "sql": columns(con.sql(model.sql("people", keep="id")).to_arrow_table()),
                "create_view": columns(con.table("viewed").to_arrow_table()),
                "write_scores": columns(con.table("written").to_arrow_table()),
            },
        }
