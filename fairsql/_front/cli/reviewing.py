"""The commands that judge decisions. A failed gate still prints the result."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from fairsql._audit.gates import AuditGates, failures
from fairsql._audit.options import AuditOptions, GroupOptions, SliceOptions
from fairsql._drift.changes import Thresholds
from fairsql._engines.spreadsheets import require_excel
from fairsql._front import api
from fairsql._front.cli.arguments import TableFlags, model_named, require_safe, source
from fairsql._front.cli.databases import connected
from fairsql._front.cli.flags import Db, Json, ModelName, Table, flag_of, with_flags
from fairsql._front.cli.terminal import in_flags, note, plain, present
from fairsql._front.report.page import require_report_extra
from fairsql._front.results.audit import Audit
from fairsql._front.results.workbook import TABLE_SUFFIXES
from fairsql._model.errors import FairSQLError, GateError

_REPORT = typer.Option("--output", "-o", metavar="FILE", help="Write an HTML report here.")
_REPORT_OR_TABLES = typer.Option(
    "--output", "-o", metavar="FILE", help="Write the tables to an .xlsx or .csv file, or else an HTML report."
)
_MOST_FAILURES = 25


@with_flags(AuditOptions, AuditGates, TableFlags)
def audit(
    subject: Annotated[list[str], typer.Argument(metavar="[MODEL] TABLE", help="A table, after its model if any.")],
    output: Annotated[str | None, _REPORT_OR_TABLES] = None,
    db: Db = None,
    json: Json = False,
    **options: Any,
) -> None:
    """Measure the accuracy and fairness of decisions. They are a MODEL's, or any system's --decision or --score."""
    gates = AuditGates(**{name: options.pop(name) for name in AuditGates.declared() if name in options})
    *model, table = subject
    if len(model) > 1:
        raise FairSQLError("audit takes a MODEL and a TABLE at most. Put a glob in quotes.")
    rows = source(table, db, options)
    if model and (extra := sorted(options.keys() - {"sensitive", *GroupOptions.declared()})):
        raise FairSQLError(f"A model knows its own decisions and labels. Drop {flag_of(extra[0])}, or drop the MODEL.")
    if not model and not ("sensitive" in options and options.keys() & {"decision", "score"}):
        raise FairSQLError(
            "audit needs a MODEL before the TABLE, or else --decision and --sensitive; --score may replace --decision."
        )
    as_tables = output is not None and Path(output).suffix.lower() in TABLE_SUFFIXES
    require_safe(output, *subject, db, holds_data=as_tables)
    if output is not None and not output.lower().endswith(".csv"):
        (require_excel if as_tables else require_report_extra)()
    with connected(db) as con:
        auditing = model_named(con, model[0], db).audit if model else api.audit
        found = auditing(con, rows, **options)
    problems = list(_failures(found, gates))
    present(found, json, ok=not problems, problems=[in_flags(problem) for problem in problems])
    if output is not None:
        (found.save if as_tables else found.report)(output)
        note(f"Wrote {output}.")
    _fail_on(problems)


def _failures(found: Audit, gates: AuditGates) -> Iterator[str]:
    """Each column alone is judged too, where setting groups aside could hide it from the combinations."""
    slices, limits = found._outcomes.by, gates.limits
    between = {name: limit for name, limit in limits.items() if name in ("max_gap", "min_impact_ratio")}
    named = [(f" where {slices.where(i)}", part) for i, part in enumerate(found.by.values())] if slices else []
    for where, part in [("", found), *named] if limits else ():
        yield from failures(part._outcomes, limits, gates.gate, where=where, exact=())
        for alone in part._single_column_audits if any(part._comparison.set_aside) or part._comparison.named else ():
            by = f" by {alone._outcomes.groups.names[0]}"
            yield from failures(alone._outcomes, between, gates.gate, where=by + where)


def _fail_on(problems: list[str]) -> None:
    if problems:
        more = len(problems) - _MOST_FAILURES
        rest = [f"And {more:,} more, which --json lists."] if more > 0 else []
        raise GateError("\n".join([*problems[:_MOST_FAILURES], *rest]))


@with_flags(Thresholds, SliceOptions, TableFlags)
def check(model: ModelName, table: Table, db: Db = None, json: Json = False, **options: Any) -> None:
    """Exit 1 if a batch no longer looks like the fitted rows. It needs no labels."""
    rows = source(table, db, options)
    with connected(db) as con:
        found = model_named(con, model, db).check(con, rows, **options)
    present(found, json, by=[{"value": value, **plain(part), "by": []} for value, part in found.by.items() if json])
    _fail_on(list(found.problems))


@with_flags(TableFlags)
def report(model: ModelName, table: Table, output: Annotated[str, _REPORT], db: Db = None, **options: Any) -> None:
    """Write one HTML file on a model and its decisions on a table."""
    rows = source(table, db, options)
    require_safe(output, model, table, db)
    with connected(db) as con:
        model_named(con, model, db).report(con, rows, output)
    note(f"Wrote {output}.")
