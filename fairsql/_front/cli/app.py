"""The commands put together, and how each one ends."""

import io
import logging
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from typing import Annotated

import typer

from fairsql._front.cli import demo, publishing, reviewing, self_test, training
from fairsql._front.cli.databases import refuse_stray_logins
from fairsql._front.cli.flags import Command
from fairsql._front.cli.terminal import in_flags, note, say
from fairsql._model.errors import FairSQLError, FairSQLWarning, GateError

FAILED_GATE, BAD_INPUT, INTERRUPTED = 1, 2, 130

EXAMPLES: dict[Command, str] = {
    demo.demo: "demo",
    training.fit: "fit applicants.csv --target income --favorable '>50K' --sensitive sex -o model.json",
    training.calibrate: "calibrate scored.csv --score p --sensitive sex --rate 0.2 -o cutoffs.json",
    training.compare: "compare applicants.csv --methods affnb,nb --folds 3",
    training.alternatives: "alternatives applicants.csv --sensitive sex,race -o search.html",
    publishing.show: "show model.json",
    publishing.sql: "sql model.json hr.applicants --dialect postgres",
    self_test.self_test: "self-test --dialect snowflake",
    publishing.import_: "import applicants.csv applicants --db hr.duckdb --create",
    publishing.models: "models --db hr.duckdb",
    publishing.view: "view model.json applicants decisions --db hr.duckdb",
    publishing.score: "score model.json new.csv -o decisions.parquet --max-gap 0.05",
    publishing.diff: "diff new.json applicants.csv old.json",
    reviewing.audit: "audit model.json applicants.csv --min-impact-ratio 0.8",
    reviewing.check: "check model.json new.csv",
    reviewing.report: "report model.json applicants.csv -o report.html",
}


class _Noting(logging.Handler):
    """Statements hold the user's names and values, which `note` escapes."""

    def emit(self, record: logging.LogRecord) -> None:
        note(self.format(record))


def _print_version(wanted: bool) -> None:
    if wanted:
        say(f"fairsql {version('fairsql')}")
        raise typer.Exit


def _start(
    verbose: Annotated[bool, typer.Option("--verbose", "-v", help="Log every statement and its time.")] = False,
    _: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Fair decisions on database tables: trained with GROUP BY, scored with plain SQL.

    Exits with 0 for success, 1 for a failed gate and 2 for bad input.
    """
    if verbose:
        log = logging.getLogger("fairsql")
        log.addHandler(_Noting())
        log.setLevel(logging.DEBUG)


def _example(command: str) -> str:
    return f"\b\nExample:\n  fairsql {command}"  # \b keeps the line from being wrapped


@contextmanager
def _ending() -> Iterator[None]:
    """Only a failed gate may exit with 1, which Python and Typer would also use for a crash."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("always", FairSQLWarning)
            warnings.showwarning = lambda message, *_, **__: note(f"Warning: {in_flags(str(message))}")
            yield
    except GateError as error:
        note(f"Failed: {in_flags(str(error))}")
        sys.exit(FAILED_GATE)
    except (Exception, KeyboardInterrupt) as error:
        # A driver may answer Ctrl-C with an error of its own.
        if any(isinstance(link, KeyboardInterrupt) for link in (error, error.__cause__, error.__context__)):
            note("Interrupted.")
            sys.exit(INTERRUPTED)
        expected = isinstance(error, FairSQLError | OSError)
        note(f"Error: {in_flags(str(error))}" if expected else f"Unexpected error: {type(error).__name__}: {error}")
        logging.getLogger("fairsql").debug("Raised here:", exc_info=not expected)
        sys.exit(BAD_INPUT)


def main(arguments: list[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    app = typer.Typer(
        callback=_start,
        epilog=_example("demo"),
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["--help", "-h"], "max_content_width": 120},
    )
    for command, example in EXAMPLES.items():
        summary = (command.__doc__ or "").partition(". ")[0].rstrip(".") + "."
        app.command(example.split()[0], short_help=summary, epilog=_example(example))(_ending()(command))
    with _ending():
        refuse_stray_logins(arguments)
        typer.main.get_command(app).main(arguments, "fairsql", windows_expand_args=False)
