"""The commands that make models."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer

from fairsql._front import api
from fairsql._front.cli.arguments import (
    Db,
    Json,
    ModelName,
    Table,
    TableFlags,
    load_model,
    require_safe_output,
    table_argument,
)
from fairsql._front.cli.databases import connected
from fairsql._front.cli.flags import with_flags
from fairsql._front.cli.terminal import print_err, print_result
from fairsql._front.model import Model
from fairsql._front.registry import Registry
from fairsql._front.report.page import require_report_extra
from fairsql._jobs.alternatives import SET_BY_THE_SEARCH
from fairsql._jobs.calibrate import CalibrateOptions
from fairsql._jobs.cross_validate import CompareOptions, FoldOptions
from fairsql._jobs.methods import FitOptions
from fairsql._model.errors import FairSQLError

Output = Annotated[str | None, typer.Option("--output", "-o", metavar="FILE", help="Save the model here, as JSON.")]
Register = Annotated[str | None, typer.Option(metavar="NAME", help="Add the model to the registry of --db.")]


@with_flags(TableFlags, FitOptions)
def fit(
    table: Table, output: Output = None, register: Register = None, db: Db = None, json: Json = False, **options: Any
) -> None:
    """Train a model and print it. Roles that are not named are inferred."""
    require_safe_output(output, table, db)
    rows = table_argument(table, db, options)
    _train_and_keep(lambda con: api.fit(con, rows, **options), output, register, db, json)


@with_flags(TableFlags, CalibrateOptions, required=("score", "sensitive"))
def calibrate(
    table: Table, output: Output = None, register: Register = None, db: Db = None, json: Json = False, **options: Any
) -> None:
    """Set each group's cutoff over another model's score column."""
    require_safe_output(output, table, db)
    rows = table_argument(table, db, options)
    _train_and_keep(lambda con: api.calibrate(con, rows, **options), output, register, db, json)


_ONLY_FOR_A_FIT = tuple(FitOptions.declared().keys() - inspect.signature(Model.recalibrate).parameters.keys())


@with_flags(
    TableFlags,
    FitOptions,
    without=_ONLY_FOR_A_FIT,
    help={"rate": "The share of rows to select; by default the fitted rate."},
)
def recalibrate(
    model: ModelName,
    table: Table,
    output: Output = None,
    register: Register = None,
    db: Db = None,
    json: Json = False,
    **options: Any,
) -> None:
    """Keep a model's scorecard, and set its cutoffs afresh on a table. It reads no labels."""
    require_safe_output(output, model, table, db)
    rows = table_argument(table, db, options)
    _train_and_keep(
        lambda con: load_model(con, model, db).recalibrate(con, rows, **options), output, register, db, json
    )


@with_flags(TableFlags, CompareOptions, FoldOptions, FitOptions, without=("method",))
def compare(table: Table, db: Db = None, json: Json = False, **options: Any) -> None:
    """Cross-validate methods on the same folds, for accuracy and fairness."""
    rows = table_argument(table, db, options)
    with connected(db) as con:
        print_result(api.compare(con, rows, **options), json)


@with_flags(TableFlags, FoldOptions, FitOptions, without=SET_BY_THE_SEARCH)
def alternatives(
    table: Table,
    output: Annotated[str | None, typer.Option("--output", "-o", metavar="FILE", help="Write the HTML record.")] = None,
    db: Db = None,
    json: Json = False,
    **options: Any,
) -> None:
    """Search for less discriminatory models that never read the group. To keep one, fit it with its flags."""
    require_safe_output(output, table, db)
    if output is not None:
        require_report_extra()
    rows = table_argument(table, db, options)
    with connected(db) as con:
        search = api.alternatives(con, rows, **options)
    print_result(search, json)
    if output is not None:
        search.report(output)
        print_err(f"Wrote {output}.")


def _train_and_keep(
    train: Callable[[Any], Model], output: str | None, register: str | None, db: str | None, json: bool
) -> None:
    """Train a model, save and register it as asked, and print it."""
    if register is not None and db is None:
        raise FairSQLError("--register needs --db, the database that keeps the registry.")
    with connected(db, write=register is not None) as con:
        model = train(con)
        # The file comes first: writing it again is harmless, and a version cannot be taken back.
        if output is not None:
            model.save(output)
        version = None if register is None else Registry(con).add(register, model)
    print_result(model, json, version=version)
    if output is not None:
        print_err(f"Saved model {model.id} to {output}.")
    if version is not None:
        print_err(f"Registered model {model.id} as {register}@{version}.")
    if output is None and version is None:
        print_err("The model was not kept. To keep it, add -o model.json.")
