"""The commands that judge decisions. A failed gate still prints the result."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any

import pyarrow as pa
import typer

from fairsql._audit.gates import AuditGates, failures
from fairsql._audit.options import AuditOptions, GroupOptions, SliceOptions
from fairsql._drift.changes import Thresholds
from fairsql._engines.spreadsheets import require_excel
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
from fairsql._front.cli.flags import flag_of, in_flags, with_flags
from fairsql._front.cli.terminal import print_err, print_result
from fairsql._front.feedback import warn
from fairsql._front.report.page import require_report_extra
from fairsql._front.results.audit import Audit
from fairsql._front.results.long_tables import audit_table
from fairsql._front.results.workbook import TABLE_SUFFIXES
from fairsql._jobs.figures import unclashed, write_figures
from fairsql._jobs.publish import WriteOptions
from fairsql._model.errors import FairSQLError, GateError
from fairsql._model.notes import warning
from fairsql._sql.tables import is_file

_REPORT = typer.Option("--output", "-o", metavar="FILE", help="Write an HTML report here.")
_REPORT_OR_TABLES = typer.Option(
    "--output", "-o", metavar="FILE", help="Write the tables to an .xlsx or .csv file, or else an HTML report."
)
_INTO = typer.Option(
    "--into",
    metavar="TABLE",
    help="Publish every figure in this table of --db, even if a gate fails. It may be a file.",
)
_MAX_FAILURES = 25
_MODEL_AUDIT_OPTIONS = {"sensitive", *GroupOptions.declared()}


@with_flags(AuditOptions, AuditGates, WriteOptions, TableFlags)
def audit(
    subject: Annotated[list[str], typer.Argument(metavar="[MODEL] TABLE", help="A table, after its model if any.")],
    output: Annotated[str | None, _REPORT_OR_TABLES] = None,
    into: Annotated[str | None, _INTO] = None,
    db: Db = None,
    json: Json = False,
    **options: Any,
) -> None:
    """Measure the accuracy and fairness of decisions. They are a MODEL's, or any system's --decision or --score."""
    gates = AuditGates(**{name: options.pop(name) for name in AuditGates.declared() if name in options})
    *model, table = subject
    if len(model) > 1:
        raise FairSQLError("audit takes a MODEL and a TABLE at most. Put a glob in quotes.")
    rows = table_argument(table, db, options)
    writing = _write_options(options, into, db, inputs=subject)
    _require_decisions(options, has_model=bool(model))
    as_tables = output is not None and Path(output).suffix.lower() in TABLE_SUFFIXES
    require_safe_output(output, *subject, db, holds_data=as_tables)
    if output is not None and not as_tables:
        require_report_extra()
        if Path(output).suffix.lower() not in (".html", ".htm"):
            text = (
                f"{output!r} has no known ending, so it gets an HTML report. For a table in the database, use --into."
            )
            warn([warning("output", text)])
    elif output is not None and output.lower().endswith(".xlsx"):
        require_excel()

    def judge(judged: Audit) -> list[str]:
        return [in_flags(problem) for problem in _gate_failures(judged, gates)]

    with connected(db, write=into is not None and not is_file(into)) as con:
        run_audit = load_model(con, model[0], db).audit if model else api.audit
        result = run_audit(con, rows, **options)
        problems = list(_gate_failures(result, gates))
        print_result(result, json, ok=not problems, problems=[in_flags(problem) for problem in problems])
        if into is not None:
            _publish(con, into, audit_table(result, judge if gates.limits else None), result._slice_names, writing)
    if output is not None:
        write = result.save if as_tables else result.report
        write(output)
        print_err(f"Wrote {output}.")
    _fail_on(problems)


def _write_options(options: dict[str, Any], into: str | None, db: str | None, inputs: Sequence[str]) -> WriteOptions:
    """Remove the flags that go with --into from `options`, and refuse an --into that cannot be written."""
    given = {name: options.pop(name) for name in WriteOptions.declared() if name in options}
    if into is None and given:
        raise FairSQLError(f"{flag_of(next(iter(given)))} goes with --into, the table for the figures. Add that.")
    if into is not None and is_file(into):
        require_safe_output(into, *inputs, db, holds_data=True)
    elif into is not None and db is None:
        raise FairSQLError(f"--into needs --db for a table such as {into!r}. Or name a .parquet, .csv or .xlsx file.")
    return WriteOptions(**given)


def _publish(con: Any, into: str, figures: pa.Table, by: Sequence[str], options: WriteOptions) -> None:
    warn(write_figures(con, into, figures, by, options))
    sizes = [size for size in figures[unclashed("rows", by)].to_pylist() if size]
    smallest = f" The smallest group in them has a count of {min(sizes):,.0f}." if sizes else ""
    print_err(f"Wrote {figures.num_rows:,} rows of figures to {into}.{smallest}")


def _require_decisions(options: dict[str, Any], *, has_model: bool) -> None:
    """The decisions come either from a model or from columns that the flags name, and never from both."""
    if has_model and (extra := sorted(options.keys() - _MODEL_AUDIT_OPTIONS)):
        raise FairSQLError(f"A model knows its own decisions and labels. Drop {flag_of(extra[0])}, or drop the MODEL.")
    if not has_model and not (
        options.keys() & {"sensitive", "inferred"} and options.keys() & {"decision", "score", "stages"}
    ):
        raise FairSQLError(
            "audit needs a MODEL before the TABLE, or else --decision and --sensitive; --score or --stages may replace "
            "--decision."
        )


def _gate_failures(whole: Audit, gates: AuditGates) -> Iterator[str]:
    """A sentence for each limit that the whole table, one of its slices or a step of its funnel does not meet."""
    if not gates.limits:
        return
    between_groups = {name: limit for name, limit in gates.limits.items() if name in ("max_gap", "min_impact_ratio")}
    audits = [("", whole)]
    if slices := whole._outcomes.by:
        audits += [(f" where {slices.where(i)}", sliced) for i, sliced in enumerate(whole.by.values())]
    for where, result in audits.copy():
        audits += [(f" at the step {step!r}{where}", stage) for step, stage in result.stages.items() if stage.rows]
    for where, result in audits:
        yield from failures(result._outcomes, gates.limits, gates.gate, where=where, exact=())
        # The combinations can hide a gap in one column alone: where groups are set aside or a reference is named, and
        # where their intervals, which are wider, are what is judged.
        recorded = result._attributes[0]._comparison
        if any(recorded.set_aside) or recorded.named or gates.gate == "interval":
            for marginal in result._single_column_audits:
                (column,) = marginal._outcomes.groups.names
                yield from failures(marginal._outcomes, between_groups, gates.gate, where=f" by {column}{where}")


def _fail_on(problems: list[str]) -> None:
    if problems:
        more = len(problems) - _MAX_FAILURES
        rest = [f"And {more:,} more, which --json lists."] if more > 0 else []
        raise GateError("\n".join([*problems[:_MAX_FAILURES], *rest]))


@with_flags(Thresholds, SliceOptions, WriteOptions, TableFlags)
def check(
    model: ModelName,
    table: Table,
    into: Annotated[str | None, _INTO] = None,
    db: Db = None,
    json: Json = False,
    **options: Any,
) -> None:
    """Check that a batch still looks like the fitted rows, and exit with 1 if not. It needs no labels."""
    rows = table_argument(table, db, options)
    writing = _write_options(options, into, db, inputs=[model, table])
    with connected(db, write=into is not None and not is_file(into)) as con:
        result = load_model(con, model, db).check(con, rows, **options)
        print_result(result, json)
        if into is not None:
            _publish(con, into, result.table, result._slice_names, writing)
    _fail_on(list(result.problems))


@with_flags(
    AuditOptions,
    TableFlags,
    without=tuple(AuditOptions.declared().keys() - _MODEL_AUDIT_OPTIONS),
    help={"sensitive": "The columns that define the groups to compare; by default the model's own."},
)
def report(model: ModelName, table: Table, output: Annotated[str, _REPORT], db: Db = None, **options: Any) -> None:
    """Write one HTML file on a model and its decisions on a table."""
    rows = table_argument(table, db, options)
    require_safe_output(output, model, table, db)
    with connected(db) as con:
        load_model(con, model, db).report(con, rows, output, **options)
    print_err(f"Wrote {output}.")
