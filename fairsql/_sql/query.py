"""The user's own SQL, which goes to the engine as written and is never parsed."""

import re
import textwrap
from dataclasses import dataclass

from sqlglot import TokenType, exp, tokenize
from sqlglot.errors import TokenError

from fairsql._model.errors import FairSQLError
from fairsql._sql import syntax as s
from fairsql._sql.dialects import Dialect
from fairsql._sql.syntax import Expr, Select

_DBT_TABLE = re.compile(r"\{\{\s*(ref|source)\([^{}]*\)\s*\}\}")
_TEMPLATE_START = re.compile(r"\{(?=[{%#])")
_MAY_HOLD_A_LOGIN = re.compile(r"password|pwd|secret|token|://", re.IGNORECASE)
_IS_USER_SQL = "is_user_sql"  # a key in the metadata of a sqlglot node


@dataclass(frozen=True)
class Query:
    """Your own `SELECT`, to pass in the place of a table. It is run as written, and maybe several times.

    Args:
        sql: The text of the query, in your engine's dialect.

    Example:
        >>> import duckdb, fairsql
        >>> con = duckdb.connect()
        >>> fairsql.load_example(con, "adult")
        >>> model = fairsql.fit(con, fairsql.Query("SELECT * FROM adult WHERE age >= 25"))
    """

    __module__ = "fairsql"
    sql: str

    def __post_init__(self) -> None:
        if not isinstance(self.sql, str) or not _body(self.sql):
            raise FairSQLError(f"Query takes the text of a SELECT, not {self.sql!r:.80}.")


def query_name(sql: str) -> str:
    """A short name for the query, for messages and the model file. It omits text that may hold a password."""
    return "(query)" if _MAY_HOLD_A_LOGIN.search(sql) else f"({textwrap.shorten(_body(sql), 120, placeholder=' ...')})"


def query_text(sql: str) -> str:
    """The query in full, for a report. Like `query_name`, it omits text that may hold a password."""
    return "(a query, not shown as it may hold a password)" if _MAY_HOLD_A_LOGIN.search(sql) else _body(sql)


def query_relation(query: Query) -> exp.Table:
    """The query as an item of a FROM clause. A dbt `ref` or `source` expands to a name, so it gets no parentheses."""
    text = _body(query.sql)
    return exp.Table(this=_verbatim(text) if _DBT_TABLE.fullmatch(text) else _in_parentheses(text))


def filtered(relation: Expr, condition: str) -> Select:
    """The rows of the relation that meet the user's SQL condition."""
    return s.extend(relation, {}, where=_in_parentheses(condition))


def pretty_sql(dialect: Dialect, tree: Expr) -> str:
    """Render the tree with indentation, except inside the user's SQL, where that would change a multi-line string."""
    if not any(part.meta.get(_IS_USER_SQL) for part in tree.find_all(exp.Var)):
        return dialect.render(tree, pretty=True)
    tree = tree.copy()
    user_sql: dict[str, str] = {}
    for part in tree.find_all(exp.Var):
        if part.meta.get(_IS_USER_SQL):
            placeholder = f"\0{len(user_sql)}\0"  # no name or literal holds a NUL
            user_sql[placeholder] = part.name
            part.set("this", placeholder)
    sql = dialect.render(tree, pretty=True)
    if any(map(_TEMPLATE_START.search, user_sql.values())):
        # dbt will expand the whole text, so braces in the model's own names and categories are escaped.
        sql = _TEMPLATE_START.sub("{{ '{' }}", sql)
    return re.sub("\0\\d+\0", lambda match: user_sql[match[0]], sql)


def _body(sql: str) -> str:
    """The query without the semicolons that end it, and without any comment after them."""
    text = sql.strip().rstrip("; \t\r\n")
    if ";" not in text:
        return text
    try:
        tokens = tokenize(text, read="duckdb")  # which tells a semicolon from one in a string or a comment
    except TokenError:  # another dialect's quoting, which its engine will judge
        return text
    while tokens and tokens[-1].token_type == TokenType.SEMICOLON:
        text = text[: tokens.pop().start]
    return text.rstrip()


def _in_parentheses(text: str) -> Expr:
    return _verbatim(f"(\n{text}\n)")  # on lines of its own, as it may end in a comment


def _verbatim(text: str) -> Expr:
    node = exp.Var(this=text)
    node.meta[_IS_USER_SQL] = True
    return node
