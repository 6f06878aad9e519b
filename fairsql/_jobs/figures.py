"""Publish the figures of an audit or a check as a table, for a dashboard to read."""

from collections.abc import Sequence
from contextlib import nullcontext
from datetime import UTC, datetime

import pyarrow as pa

from fairsql._engines import publisher_for, reader_for
from fairsql._engines.downloads import local_publisher
from fairsql._engines.outputs import Destination
from fairsql._engines.publisher import Publisher
from fairsql._jobs.publish import WriteOptions, is_far_fewer, replace_by_columns
from fairsql._model.errors import FairSQLError, listing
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
        shrunk = _shrunk_slices(publisher, into, rows, by) if replace_by and not is_file(name) else []
        reads_nothing = Table("the figures", s.select({"one": 1}), (), origin="query")
        with publisher.holding(rows, into) as query, publisher.stage(into, reads_nothing, query, hidden=()):
            pass  # there is no gate: a run that failed one is published too
    return [*shrunk, *(warning("publishing", text) for text in publisher.warnings)]


def _shrunk_slices(publisher: Publisher, into: Destination, figures: pa.Table, by: Sequence[str]) -> list[Note]:
    """Warn if a slice's figures are about to give way to those of far fewer rows, as a month's to one day's."""
    if not by or not publisher.has_table(into.name):
        return []
    published = publisher.reader.describe(into.name)
    level, size = unclashed("level", by), unclashed("overall_rows", by)
    keys = list(dict.fromkeys([*by, *into.replace_by]))
    columns = {name: s.column(column.name) for name in [*keys, size] if (column := published.find(name))}
    if len(columns) <= len(keys):
        return []  # the append is refused, with an error that names the columns
    old_figures = publisher.reader.fetch(s.select(columns, published.relation).distinct())

    def slice_sizes(table: pa.Table) -> dict[tuple[object, ...], float]:
        sizes: dict[tuple[object, ...], float] = {}
        for row in table.select([*keys, size]).to_pylist():
            if row[level] == "slice":
                key = tuple(row[name] for name in keys)
                sizes[key] = max(sizes.get(key, 0), row[size] or 0)
        return sizes

    old_sizes = slice_sizes(old_figures)
    shrunk = [
        f"{' / '.join(map(str, key[: len(by)]))} (from {old_sizes[key]:,.0f} to {new_size:,.0f})"
        for key, new_size in slice_sizes(figures).items()
        if is_far_fewer(new_size, old_sizes.get(key, 0))
    ]
    if not shrunk:
        return []
    text = (
        f"replace_by= replaced figures in {into.name!r} with those of far fewer rows: {listing(shrunk)}. "
        "If this run read only a part of a slice, run it again on the whole slice."
    )
    return [warning("replaced", text)]


def _require_figures(publisher: Publisher, name: str) -> None:
    """Refuse to replace any table but one of figures. A result does not know its source, which this could be."""
    if not publisher.has_table(name):
        return
    columns = {column.name.lower().rstrip("_") for column in publisher.reader.describe(name).columns}
    if not columns >= {"level", "group_name", "run_at"}:
        raise FairSQLError(
            f"{name!r} is not a table of fairsql's figures, so its rows would be lost. Choose another name, or drop it."
        )
