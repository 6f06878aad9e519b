"""Put the commands together, and turn errors into messages and exit codes."""

import io
import logging
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from typing import Annotated

import typer

from fairsql._front.cli import INTERRUPTED, decide, demo, publishing, reviewing, self_test, training, versions
from fairsql._front.cli.config import with_config
from fairsql._front.cli.databases import refuse_stray_logins
from fairsql._front.cli.flags import Command, in_flags
from fairsql._front.cli.terminal import print_err, print_out
from fairsql._model.errors import FairSQLError, FairSQLWarning, GateError
from fairsql._model.notes import REWORDING

FAILED_GATE = 1
BAD_INPUT = 2

# Every command, with the example that ends its help. The example's first word is the command's name.
EXAMPLES: dict[Command, str] = {
    demo.demo: "demo",
    training.fit: "fit applicants.csv --target income --favorable '>50K' --sensitive sex -o model.json",
    training.calibrate: "calibrate scored.csv --score p --sensitive sex --rate 0.2 -o cutoffs.json",
    training.recalibrate: "recalibrate model.json new.csv -o fresh.json",
    training.compare: "compare applicants.csv --methods affnb,nb --folds 3",
    training.alternatives: "alternatives applicants.csv --sensitive sex,race -o search.html",
    publishing.show: "show model.json",
    publishing.sql: "sql model.json hr.applicants --dialect postgres",
    self_test.self_test: "self-test --dialect snowflake",
    publishing.import_: "import applicants.csv applicants --db hr.duckdb --create",
    versions.register: "register model.json hiring --db hr.duckdb",
    versions.models: "models --db hr.duckdb",
    versions.views: "views hiring --db hr.duckdb",
    publishing.view: "view model.json applicants decisions --db hr.duckdb",
    publishing.score: "score model.json new.csv -o decisions.parquet --max-gap 0.05",
    decide.decide: "decide model.json --keep id --reasons 2 < applicants.jsonl",
    publishing.diff: "diff new.json applicants.csv old.json",
    reviewing.audit: "audit model.json applicants.csv --min-impact-ratio 0.8",
    reviewing.check: "check model.json new.csv",
    reviewing.report: "report model.json applicants.csv -o report.html",
}


class _EscapingLogHandler(logging.Handler):
    """Logs to stderr. Statements hold the user's names and values, so they are escaped like any other text."""

    def emit(self, record: logging.LogRecord) -> None:
        print_err(self.format(record))


def _print_version(wanted: bool) -> None:
    if wanted:
        print_out(f"fairsql {version('fairsql')}")
        raise typer.Exit


def _global_options(
    verbose: Annotated[bool, typer.Option("--verbose", "-v", help="Log every statement and its time.")] = False,
    _: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Fair decisions on database tables: trained with GROUP BY, scored with plain SQL.

    Exits with 0 for success, 1 for a failed gate and 2 for bad input.
    """
    if verbose:
        log = logging.getLogger("fairsql")
        log.addHandler(_EscapingLogHandler())
        log.setLevel(logging.DEBUG)


def _epilog(command: str) -> str:
    return f"\b\nExample:\n  fairsql {command}"  # \b keeps the line from being wrapped


@contextmanager
def _exit_codes() -> Iterator[None]:
    """Print warnings and errors in the shell's terms. Only a failed gate exits with 1; a crash must not."""
    previous_wording = REWORDING.set(in_flags)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("always", FairSQLWarning)
            warnings.showwarning = lambda message, *_, **__: print_err(f"Warning: {in_flags(str(message))}")
            yield
    except GateError as error:
        print_err(f"Failed: {in_flags(str(error))}")
        sys.exit(FAILED_GATE)
    except (Exception, KeyboardInterrupt) as error:
        # A driver may answer Ctrl-C with an error of its own.
        if any(isinstance(link, KeyboardInterrupt) for link in (error, error.__cause__, error.__context__)):
            print_err("Interrupted.")
            sys.exit(INTERRUPTED)
        expected = isinstance(error, FairSQLError | OSError)
        if expected:
            print_err(f"Error: {in_flags(str(error))}")
        else:
            print_err(f"Unexpected error: {type(error).__name__}: {error}")
        logging.getLogger("fairsql").debug("Raised here:", exc_info=not expected)
        sys.exit(BAD_INPUT)
    finally:
        REWORDING.reset(previous_wording)


def main(arguments: list[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    app = typer.Typer(
        callback=_global_options,
        epilog=_epilog("demo"),
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["--help", "-h"], "max_content_width": 120},
    )
    for command, example in EXAMPLES.items():
        name = example.split()[0]
        first_sentence = (command.__doc__ or "").partition(". ")[0].rstrip(".") + "."
        register = app.command(name, short_help=first_sentence, epilog=_epilog(example))
        register(_exit_codes()(with_config(command)))  # inside Typer, which would otherwise handle Ctrl-C itself
    with _exit_codes():
        refuse_stray_logins(arguments)
        typer.main.get_command(app).main(arguments, "fairsql", windows_expand_args=False)
