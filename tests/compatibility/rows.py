"""Which rows each result table has, by its key columns, and the order of its columns.

The figures are left out, since a later release may correct them. So are the bins that a fit learns.
"""

import csv
from pathlib import Path
from tempfile import TemporaryDirectory

import openpyxl

import fairsql
from tests.compatibility.golden import cases
from tests.compatibility.models import connect, loaded

TWO = ["sex", "region"]
DECIDED = {"decision": "repaid", "target": "outcome", "favorable": "approved"}


def distinct(keys):
    """Each key once, as a list of text or None."""
    spelled = (tuple(None if value is None else str(value) for value in key) for key in keys)
    return [list(key) for key in dict.fromkeys(spelled)]


def outline(table, *keys):
    rows = zip(*(table[key].to_pylist() for key in keys), strict=True)
    return {"column order": table.column_names, "row keys": distinct(rows)}


def fitted(*sensitive, **options):
    """The tables of a model that is fitted now, unlike a golden one."""

    def observe(con):
        model = cases.fit(sensitive=list(sensitive), **options)(con)
        return {
            "scorecard": outline(model.scorecard, *sensitive, "feature"),
            "groups": outline(model.groups, *sensitive),
        }

    return observe


def fitted_bins(**options):
    """For features whose bins are categories, or given."""
    return lambda con: outline(cases.fit(**options)(con).scorecard, "sex", "feature", "bin")


def audit_tables(audit, *sensitive):
    return {
        "groups": outline(audit.groups, *sensitive),
        "marginals": {name: outline(part.groups, name) for name, part in audit.marginals.items()},
        "by": {str(value): outline(part.groups, *sensitive) for value, part in audit.by.items()},
    }


def audited(sensitive, **options):
    return lambda con: audit_tables(fairsql.audit(con, "people", sensitive=sensitive, **options), *sensitive)


def checked(name, **options):
    def tables(check):
        return {"features": outline(check.features, "feature"), "groups": outline(check.groups, "sex")}

    def observe(con):
        check = loaded(name).check(con, "people", **options)
        slices = check.by if options else {}
        return tables(check) | {"by": {str(value): tables(part) for value, part in slices.items()}}

    return observe


def batch(name):
    return lambda con: outline(loaded(name).write_scores(con, "people", "scores", if_exists="replace").groups, "sex")


def compared(con):
    audits = fairsql.compare(con, "training", folds=2, **cases.LABELS, features=["age", "job"])
    return {method: outline(audit.groups, "sex") for method, audit in audits.items()}


def registered(con):
    registry = fairsql.Registry(con)
    for name, case in [("loans", "affnb"), ("loans", "blind"), ("cards", "affnb")]:
        registry.add(name, loaded(case))
    return outline(registry.list(), "name", "version", "id")


def drivers(name):
    return lambda con: outline(loaded(name).drivers, "sensitive", "feature")


def candidates(con):
    search = fairsql.alternatives(con, "training", folds=2, **cases.LABELS, features=["age", "job"])
    return outline(search.candidates, "name")


def saved_sheet(header, *rows):
    """A saved table leaves out the columns that are empty, so their order is no promise."""
    names = ("slice", "groups", "group", "band", *TWO)
    keys = [position for position, name in enumerate(header) if name in names]
    observed = {"columns": dict.fromkeys(header, True)}
    if keys:
        observed["row keys"] = distinct([row[position] for position in keys] for row in rows)
    return observed


def saved_audit(con):
    audit = fairsql.audit(con, "training", sensitive=TWO, score="p", by="owner", **DECIDED)
    with TemporaryDirectory() as folder:
        audit.save(Path(folder, "audit.xlsx"))
        audit.save(Path(folder, "audit.csv"))
        book = openpyxl.load_workbook(Path(folder, "audit.xlsx"))
        lines = Path(folder, "audit.csv").read_text(encoding="utf-8-sig").splitlines()
    return {"xlsx": {sheet.title: saved_sheet(*sheet.values) for sheet in book}, "csv": saved_sheet(*csv.reader(lines))}


IN_EVERY_RELEASE = {
    **{f"fit {method}": fitted("sex", method=method) for method in ("affnb", "hffnb", "nb", "nbns", "afflr")},
    "fit blind": fitted("sex", blind=True),
    "fit pooled groups": fitted(*TWO),
    "fit categories": fitted_bins(features=["job", "owner"]),
    "calibrate": lambda con: outline(cases.CASES["calibrate"](con).groups, "sex"),
    "recalibrate": lambda con: outline(loaded("affnb").recalibrate(con, "people").groups, "sex"),
    "audit": audited(TWO, by="owner", **DECIDED),
    "audit a model": lambda con: audit_tables(loaded("affnb").audit(con, "people", by="region"), "sex"),
    "audit a blind model": lambda con: audit_tables(loaded("blind").audit(con, "people"), "sex"),
    "compare": compared,
    "check": checked("affnb"),
    "check a blind model": checked("blind"),
    "batch": batch("affnb"),
    "batch of a blind model": batch("blind"),
    "registry": registered,
}
SINCE_FORMAT_2 = {
    "fit without a constraint": fitted("sex", constraint="none"),
    "fit given bins": fitted_bins(features=["age", "job"], bins={"age": [10, 35, 50], "job": [["clerk"], ["nurse"]]}),
    "fit special codes": fitted_bins(
        table="history", features=["months"], bins={"months": [25]}, special={"months": [-9, -8]}
    ),
    "drivers": drivers("v2/affnb"),
    "drivers of many groups": drivers("v2/blind_many_groups"),
    "audit with groups set aside": audited(["sex"], unknown="X", min_share=0.02, control="owner", **DECIDED),
    "audit by period": audited(["age"], bins={"age": [40]}, by="seen", period="year", **DECIDED),
    "audit a score": audited(["sex"], score="p"),
    "bands": lambda con: outline(loaded("v2/affnb").audit(con, "people").bands, "band"),
    "bands of a score": lambda con: outline(fairsql.audit(con, "people", score="p", **cases.LABELS).bands, "band"),
    "saved audit": saved_audit,
    "check by slice": checked("v2/affnb", by="region"),
    "check a calibrated model": checked("v2/calibrate"),
    "diff": lambda con: outline(loaded("v2/affnb").diff(con, "people", loaded("v2/blind")).groups, "sex"),
    "candidates": candidates,
}
RESULTS = IN_EVERY_RELEASE | SINCE_FORMAT_2


def observe():
    results = RESULTS if "alternatives" in fairsql.__all__ else IN_EVERY_RELEASE
    with connect() as con:
        return {name: observe_result(con) for name, observe_result in results.items()}
