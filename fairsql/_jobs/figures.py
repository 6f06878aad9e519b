"""Publish the figures of an audit or a check as a table, for a dashboard to read."""

from collections.abc import Sequence
from contextlib import nullcontext
from datetime import UTC, datetime

import pyarrow as pa

from fairsql._engines import publisher_for, reader_for
from fairsql._engines.downloads import local_publisher
from fairsql._engines.outputs import Destination
from fairsql._engines.publisher import Publisher
from fairsql._jobs.publish import WriteOptions, replace_by_columns
from fairsql._model.errors import FairSQLError
from fairsql._model.notes import Note, warning
from fairsql._sql import syntax as s
from fairsql._sql.tables import Table, is_file


def unclashed(name: str, taken: Sequence[str]) -> str:
    """Return the name of one of fairsql's columns, with a trailing _ if a column of the user's has it."""
    while name in map(str.lower, taken):
        name += "_"
    return name


def write_figures(con: object, name: str, figures: pa.Table, by: Sequence[str], options: WriteOptions) -> list[Note]:
    """Write the figures with the time of the run, and return any warnings. `by` are the slices' columns."""
    now = datetime.now(UTC)
    run_at = now.replace(microsecond=now.microsecond // 1000 * 1000)  # Trino keeps milliseconds
    time_column = unclashed("run_at", by)
    rows = figures.append_column(time_column, pa.repeat(pa.scalar(run_at, pa.timestamp("us", "UTC")), len(figures)))

    replace_by = replace_by_columns(options, rows.column_names, "It may be a column of by=, or model or source.")
    level_column = unclashed("level", by)
    if replace_by:
        # The whole table's rows have NULL in the slices' columns, and must not replace a slice whose value is NULL.
        replace_by = tuple(dict.fromkeys([*replace_by, level_column]))
    into = Destination(name, options.if_exists, model=None, method=None, replace_by=replace_by)

    reader = reader_for(con)
    with local_publisher() if is_file(name) else nullcontext(publisher_for(reader)) as publisher:
        if into.if_exists == "replace" and not is_file(name):
            _require_figures(publisher, name)
        reads_nothing = Table("the figures", s.select({"one": 1}), (), origin="query")
        with publisher.holding(rows, into) as query, publisher.stage(into, reads_nothing, query, hidden=()):
            pass  # there is no gate: a run that failed one is published too
    return [warning("publishing", text) for text in publisher.warnings]


def _require_figures(publisher: Publisher, name: str) -> None:
    """Refuse to replace any table but one of figures. A result does not know its source, which this could be."""
    if not publisher.has_table(name):
        return
    columns = {column.name.lower().rstrip("_") for column in publisher.reader.describe(name).columns}
    if not columns >= {"level", "group_name", "run_at"}:
        raise FairSQLError(
            f"{name!r} is not a table of fairsql's figures, so its rows would be lost. Choose another name, or drop it."
        )
