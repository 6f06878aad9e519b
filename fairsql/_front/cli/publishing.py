"""The commands that show, list and publish models, and the one that loads a file."""

from dataclasses import dataclass
from typing import Annotated, Any

import typer

from fairsql._engines.outputs import SCORE_FILES
from fairsql._front.api import import_file
from fairsql._front.cli.arguments import TableFlags, model_named, require_safe, source
from fairsql._front.cli.databases import connected
from fairsql._front.cli.flags import Db, Json, ModelName, RequiredDb, Table, with_flags
from fairsql._front.cli.terminal import present, say_sql
from fairsql._front.registry import Registry
from fairsql._jobs.publish import BatchOptions, ViewOptions
from fairsql._model import options as declare
from fairsql._model.errors import FairSQLError
from fairsql._scoring.output import OutputOptions
from fairsql._scoring.query import DialectOptions
from fairsql._tables.csv.options import FileOptions


@dataclass(frozen=True)
class _FileFlags(FileOptions):
    replace: bool = declare.switch("Replace one of the same name.")


def show(
    model: ModelName,
    scorecard: Annotated[bool, typer.Option("--scorecard", help="Print the points of every bin instead.")] = False,
    db: Db = None,
    json: Json = False,
) -> None:
    """Print a model."""
    with connected(db) as con:
        found = model_named(con, model, db)
    present(found.scorecard if scorecard else found, json)


@with_flags(DialectOptions, OutputOptions, TableFlags)
def sql(
    model: ModelName,
    table: Annotated[str, typer.Argument(metavar="TABLE", help="The table that the query reads; it is not opened.")],
    db: Db = None,
    **options: Any,
) -> None:
    """Print the scoring SELECT."""
    rows = source(table, db, options, opened=False)
    with connected(db) as con:
        say_sql(model_named(con, model, db).sql(rows, **_worded(options)))


@with_flags(ViewOptions, TableFlags)
def view(
    model: ModelName,
    table: Table,
    name: Annotated[str, typer.Argument(metavar="NAME", help="The name of the view.")],
    db: RequiredDb,
    json: Json = False,
    **options: Any,
) -> None:
    """Create a view of a table's rows and their decisions. Any SQL client can query it."""
    rows = source(table, db, options)
    with connected(db, write=True) as con:
        found = model_named(con, model, db)
        found.create_view(con, rows, name, **_worded(options))
    present({"view": name, "id": found.id} if json else f"Created the view {name} with model {found.id}.", json)


@with_flags(BatchOptions, TableFlags)
def score(
    model: ModelName,
    table: Table,
    output: Annotated[
        str,
        typer.Option("--output", "-o", metavar="INTO", help="A .parquet, .csv or .xlsx file, or with --db a table."),
    ],
    db: Db = None,
    json: Json = False,
    **options: Any,
) -> None:
    """Write a table's rows and their decisions. After an error or a failed gate, nothing is written."""
    to_file = output.lower().endswith(SCORE_FILES)
    if to_file:
        require_safe(output, model, table, db, holds_data=True)
    elif db is None:
        raise FairSQLError(f"--output takes a .parquet, .csv or .xlsx file, or with --db a table, not {output!r}.")
    rows = source(table, db, options)
    with connected(db, write=not to_file) as con:
        found = model_named(con, model, db)
        batch = found.write_scores(con, rows, output, **_worded(options))
    present(batch, json, id=found.id)


@with_flags(TableFlags)
def diff(
    model: ModelName,
    table: Table,
    old: Annotated[str, typer.Argument(metavar="OLD", help="The model that it would replace, given as MODEL is.")],
    db: Db = None,
    json: Json = False,
    **options: Any,
) -> None:
    """Show who gains and who loses, by group, if MODEL takes the place of OLD."""
    if table.lower().endswith(".json"):
        raise FairSQLError(f"{table!r} is a model, not a table. The order is: the new model, the table, the old model.")
    rows = source(table, db, options)
    with connected(db) as con:
        new, earlier = model_named(con, model, db), model_named(con, old, db)
        present(new.diff(con, rows, earlier), json, id=new.id, old_id=earlier.id)


def _worded(options: dict[str, Any]) -> dict[str, Any]:
    """With --reason-labels as a mapping. Its texts may hold commas, so it is not read as other pairs are."""
    if "reason_labels" not in options:
        return options
    pairs = [text.partition("=") for text in declare.names_in("reason_labels", options["reason_labels"])]
    if bad := [name for name, sign, _ in pairs if not sign]:
        raise FairSQLError(f"--reason-labels takes FEATURE=TEXT, such as 'arrears=Late payments', not {bad[0]!r}.")
    return options | {"reason_labels": {name: label for name, _, label in pairs}}


def models(db: RequiredDb, json: Json = False) -> None:
    """List every version in a database's registry."""
    with connected(db) as con:
        versions = Registry(con).list()
    present(versions if json or versions.num_rows else "No model is registered.", json)


@with_flags(_FileFlags)
def import_(
    file: Annotated[str, typer.Argument(metavar="FILE", help="A CSV, Parquet or Excel file, a glob or a folder.")],
    name: Annotated[str, typer.Argument(metavar="NAME", help="The name of the table.")],
    db: Annotated[str, typer.Option(metavar="DATABASE", help="A DuckDB file.")],
    create: Annotated[bool, typer.Option("--create", help="Create the database if there is none.")] = False,
    json: Json = False,
    **options: Any,
) -> None:
    """Make a DuckDB table of a file. That is faster for repeated use, and takes options."""
    if "separator" in options:
        options["separator"] = options["separator"].replace("\\t", "\t")
    with connected(db, write=True, create=create) as con:
        import_file(con, file, name, **options)
    present({"table": name} if json else f"Created the table {name}.", json)
