"""Trino's SQL."""

import math
from collections.abc import Sequence

from sqlglot import exp

from fairsql._model.columns import Kind
from fairsql._sql import syntax as s
from fairsql._sql.dialects.base import Dialect
from fairsql._sql.syntax import Expr

# Trino compiles each expression into one Java method, which may overflow from about 2,500 nodes.
_HUGE_NODES = 1500
# In such an expression, a CASE with more nodes than these moves into a lambda, whose call counts as a few nodes.
_NESTED_CASE_NODES = 500
_OUTER_CASE_NODES = 30
_LAMBDA_CALL_NODES = 10
_AGGREGATES = ("count", "grouping", "max", "min", "sum")


class Trino(Dialect):
    name = "trino"
    executed = True
    compiles_to_java = True
    helper_columns = "lateral"
    max_lateral_references = math.inf  # it runs flat lateral joins, but not every nested one
    max_sql_bytes = 1_000_000  # the default of query.max-length

    def render(self, tree: Expr, *, pretty: bool = False) -> str:
        if _huge_expressions(tree):
            tree = tree.copy()
            for expression in _huge_expressions(tree):
                _move_cases_into_lambdas(expression)
        return super().render(tree, pretty=pretty)

    def epoch(self, value: Expr, kind: Kind) -> Expr:
        if kind != "instant":
            moment = s.cast(value, "TIMESTAMP") if kind == "date" else value
            value = s.call("with_timezone", moment, s.string("UTC"))
        return s.call("floor", s.call("to_unixtime", value))

    def date_from_days(self, days: Expr) -> Expr:
        return s.call("date_add", s.string("day"), days, s.cast(s.string("1970-01-01"), "DATE"))

    def is_nan(self, number: Expr) -> Expr:
        return s.call("is_nan", number)

    def trim(self, text: Expr) -> Expr:
        return exp.Trim(this=text, expression=self.blanks(), position="BOTH")

    def highest(self, values: Sequence[Expr]) -> Expr:
        # Trino inlines a column that is used once, which would put all of them in one Java method. So use each twice.
        return super().highest([*values, *(value for value in values if isinstance(value, exp.Column))])

    def md5(self, text: Expr) -> Expr:
        return s.call("to_hex", s.call("md5", s.call("to_utf8", text)))

    def from_hex(self, digits: Expr) -> Expr:
        return s.call("from_base", digits, 16)

    def row_hash(self, values: Sequence[Expr]) -> Expr:
        # Trino's hash functions take only bytes, so the values are joined as text.
        texts = [s.concat(s.coalesce(self.as_text(value), self.coded("\0")), self.coded("\x1f")) for value in values]
        return s.call("from_big_endian_64", s.call("xxhash64", s.call("to_utf8", s.concat(*texts))))


def _huge_expressions(tree: Expr) -> list[Expr]:
    """The output columns that may be too large for one Java method. Aggregates and windows cannot go in a lambda."""
    return [
        alias
        for alias in tree.find_all(exp.Alias)
        if sum(1 for _ in alias.walk()) > _HUGE_NODES
        and not alias.find(exp.Window, exp.Select)
        and not any(call.name in _AGGREGATES for call in alias.find_all(exp.Anonymous))
    ]


def _move_cases_into_lambdas(part: Expr, inside_case: bool = False) -> int:
    """Move large CASEs into lambdas, which compile to methods of their own, and return how many nodes remain."""
    is_case = isinstance(part, exp.Case)
    # Each term of a sum gets a lambda, since Java only interprets a long method. A CASE's branches seldom do,
    # since planning takes exponentially longer as lambdas nest.
    children_inside_case = is_case or (inside_case and not isinstance(part, exp.Add))
    nodes = 1 + sum(_move_cases_into_lambdas(child, children_inside_case) for child in list(part.iter_expressions()))
    if not is_case or nodes <= (_NESTED_CASE_NODES if inside_case else _OUTER_CASE_NODES):
        return nodes
    piece = exp.Lambda(this=part.copy(), expressions=[s.name(f"{s.RESERVED_PREFIX}once")])
    part.replace(s.call("element_at", s.call("transform", s.call("repeat", 0, 1), piece), 1))
    return _LAMBDA_CALL_NODES
