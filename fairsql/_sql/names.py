"""Table and column names in a query that is written without a connection, and so without seeing the table."""

import re

from sqlglot import exp

from fairsql._model.errors import FairSQLError, listing
from fairsql._sql.dialects import Dialect
from fairsql._sql.syntax import RESERVED_PREFIX, Select

_LEADING_COMMENTS = re.compile(r"(?:--.*\n)*")


def folded(dialect: Dialect, query: Select) -> Select:
    """Return a copy whose names are in the case in which the engine stores unquoted names.

    They stay quoted, since some may be keywords.
    """
    spellings: dict[str, set[str]] = {}
    for column in query.find_all(exp.Column):
        spellings.setdefault(dialect.folded(column.name), set()).add(column.name)
    for names in spellings.values():
        if len(names) > 1:
            raise FairSQLError(f"fold_names=True would make one column of {listing(sorted(names))}. Spell them alike.")
    query = query.copy()
    for identifier in _identifiers(query):
        identifier.set("this", dialect.folded(identifier.name))
    return query


def with_remarks(dialect: Dialect, query: Select, sql: str) -> str:
    """Return `sql` with a comment at its top for each reason why the engine may not find the query's names."""
    names = {identifier.name for identifier in _identifiers(query)}
    remarks = ""
    if any(dialect.folded(name) != name for name in names if not name.lower().startswith(RESERVED_PREFIX)):
        remarks += (
            "-- Names must match in case. For a table created without quotes, pass fold_names=True (--fold-names).\n"
        )
    if any(re.search(dialect.template_start, name) for name in names):
        remarks += (
            "-- A name holds a character that a notebook or client may take for a template. Turn templates off.\n"
        )
    return _LEADING_COMMENTS.sub(lambda comments: comments[0] + remarks, sql, count=1)


def _identifiers(query: Select) -> list[exp.Identifier]:
    """The names of the query's tables and columns, without those of collations."""
    return [name for name in query.find_all(exp.Identifier) if not isinstance(name.parent, exp.Collate)]
