"""The commands that show and publish models, and the one that loads a file."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

import typer

from fairsql._engines.outputs import SCORE_FILES
from fairsql._front.api import import_file
from fairsql._front.cli.arguments import (
    Db,
    Json,
    ModelName,
    RequiredDb,
    Table,
    TableFlags,
    load_model,
    require_safe_output,
    table_argument,
)
from fairsql._front.cli.databases import connected
from fairsql._front.cli.flags import in_flags, with_flags
from fairsql._front.cli.terminal import print_err, print_result, print_sql
from fairsql._front.results.batch import Batch
from fairsql._jobs.publish import BatchOptions, ViewOptions, WrittenBatch
from fairsql._model import options as declare
from fairsql._model.errors import FairSQLError, GateError
from fairsql._scoring.output import OutputOptions
from fairsql._scoring.query import DialectOptions
from fairsql._scoring.wording import OTHER_BINS
from fairsql._tables.csv.options import FileOptions


@dataclass(frozen=True)
class _FileFlags(FileOptions):
    replace: bool = declare.switch("Replace an existing table of the same name.")


_SHOW_OUTPUT = typer.Option(
    "--output", "-o", metavar="FILE", help="Save the model as JSON, or with --scorecard its card as .csv or .xlsx."
)


def show(
    model: ModelName,
    scorecard: Annotated[bool, typer.Option("--scorecard", help="Print the points of every bin instead.")] = False,
    output: Annotated[str | None, _SHOW_OUTPUT] = None,
    db: Db = None,
    json: Json = False,
) -> None:
    """Print a model, or save it as a file."""
    require_safe_output(output, model, db, holds_data=scorecard)
    with connected(db) as con:
        loaded = load_model(con, model, db)
    if output is None or json:
        print_result(loaded.scorecard if scorecard else loaded, json)
    if output is not None:
        (loaded.save_scorecard if scorecard else loaded.save)(output)
        print_err(f"Saved {'the scorecard of ' if scorecard else ''}model {loaded.id} to {output}.")


@with_flags(DialectOptions, OutputOptions, TableFlags)
def sql(
    model: ModelName,
    table: Annotated[str, typer.Argument(metavar="TABLE", help="The table that the query reads; it is not opened.")],
    db: Db = None,
    **options: Any,
) -> None:
    """Print the scoring SELECT."""
    rows = table_argument(table, db, options, opened=False)
    with connected(db) as con:
        loaded = load_model(con, model, db)
    print_sql(loaded.sql(rows, **with_reason_labels(options, loaded.features)))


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
    rows = table_argument(table, db, options)
    with connected(db, write=True) as con:
        loaded = load_model(con, model, db)
        loaded.create_view(con, rows, name, **with_reason_labels(options, loaded.features))
    print_result({"view": name, "id": loaded.id} if json else f"Created the view {name} with model {loaded.id}.", json)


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
        require_safe_output(output, model, table, db, holds_data=True)
    elif db is None:
        raise FairSQLError(f"--output takes a .parquet, .csv or .xlsx file, or with --db a table, not {output!r}.")
    rows = table_argument(table, db, options)
    with connected(db, write=not to_file) as con:
        loaded = load_model(con, model, db)
        try:
            batch = loaded.write_scores(con, rows, output, **with_reason_labels(options, loaded.features))
        except GateError as error:
            if json and isinstance(refused := error._batch, WrittenBatch):
                problems = [in_flags(problem) for problem in refused.problems]
                print_result(Batch(refused), json, id=loaded.id, ok=False, problems=problems)
            raise
    print_result(batch, json, id=loaded.id, ok=True, problems=[])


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
    rows = table_argument(table, db, options)
    with connected(db) as con:
        new_model = load_model(con, model, db)
        old_model = load_model(con, old, db)
        print_result(new_model.diff(con, rows, old_model), json, id=new_model.id, old_id=old_model.id)


def with_reason_labels(options: dict[str, Any], features: Sequence[str]) -> dict[str, Any]:
    """The options with --reason-labels as a mapping. Its texts may hold commas, so it is not read like other pairs."""
    if not isinstance(options.get("reason_labels"), str | list):  # an options file gives a mapping
        return options
    by_name: dict[str, dict[str, str]] = {}
    for text in declare.names_in("reason_labels", options["reason_labels"]):
        name, bin_name, label = _reason_label(text, features)
        by_name.setdefault(name, {})[bin_name] = label
    labels = {name: by_bin[OTHER_BINS] if [*by_bin] == [OTHER_BINS] else by_bin for name, by_bin in by_name.items()}
    return options | {"reason_labels": labels}


def _reason_label(text: str, features: Sequence[str]) -> tuple[str, str, str]:
    """Split FEATURE=TEXT or FEATURE:BIN=TEXT. A feature's name may hold a colon, and a bin's <= or >=."""
    name, equals, label = text.partition("=")
    by_spelling = {feature.lower(): feature for feature in features} | {feature: feature for feature in features}

    def feature_named(spelling: str) -> str | None:
        return by_spelling.get(spelling) or by_spelling.get(spelling.lower())

    for colon in [] if feature_named(name) else reversed([*re.finditer(":", name)]):
        feature = feature_named(name[: colon.start()])
        if feature and (match := re.fullmatch(r"(.*?[^<>])=(.*)", text[colon.end() :], re.DOTALL)):
            return feature, match[1], match[2]
    if not equals:
        raise FairSQLError(f"--reason-labels takes FEATURE=TEXT, such as 'arrears=Late payments', not {name!r}.")
    return feature_named(name) or name, OTHER_BINS, label


@with_flags(_FileFlags)
def import_(
    file: Annotated[str, typer.Argument(metavar="FILE", help="A CSV, Parquet or Excel file, a glob or a folder.")],
    name: Annotated[str, typer.Argument(metavar="NAME", help="The name of the table.")],
    db: Annotated[str, typer.Option(metavar="DATABASE", help="A DuckDB file.")],
    create: Annotated[bool, typer.Option("--create", help="Create the database if there is none.")] = False,
    json: Json = False,
    **options: Any,
) -> None:
    """Load a file into a DuckDB table. That is faster for repeated use, and lets you say how to read the file."""
    if "separator" in options:
        options["separator"] = options["separator"].replace("\\t", "\t")
    with connected(db, write=True, create=create) as con:
        import_file(con, file, name, **options)
    print_result({"table": name} if json else f"Created the table {name}.", json)
