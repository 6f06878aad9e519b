"""Count the statements that read a table, since a warehouse bills for each."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from sqlglot import exp

from fairsql._engines.reader import log
from fairsql._sql.syntax import Expr
from fairsql._tables.source import Source


@contextmanager
def logging_passes(source: Source) -> Iterator[None]:
    """When the block ends, log how many of its aggregate queries read the source, in whole or in part."""
    if not log.isEnabledFor(logging.INFO):
        yield
        return
    names = [table.this for table in source.relation.find_all(exp.Table)]
    passes: list[bool] = []  # whether each one read only the first rows

    def count(query: Expr) -> None:
        if _reads(query, names):
            limited = [select for select in query.find_all(exp.Select) if _stops_early(select)]
            passes.append(any(_reads(select, names) for select in limited))

    source.reader.on_fetch = count
    try:
        yield
    finally:
        source.reader.on_fetch = None
        if passes:
            log.info(
                "Passes over %r: %d over every row, and %d over its first rows.",
                source.name,
                passes.count(False),
                passes.count(True),
            )


def _reads(query: Expr, names: list[Expr]) -> bool:
    return any(table.this in names for table in query.find_all(exp.Table))


def _stops_early(query: exp.Select) -> bool:
    """Whether the query has a LIMIT that ends its scan, which it does not after a filter or an aggregate."""
    counts = any(call.name == "count" for output in query.expressions for call in output.find_all(exp.Anonymous))
    return bool(query.args.get("limit")) and not (counts or query.args.get("group") or query.args.get("where"))
