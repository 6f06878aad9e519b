"""ClickHouse's SQL."""

from collections.abc import Sequence

from sqlglot import exp

from fairsql._model.columns import Kind
from fairsql._sql import syntax as s
from fairsql._sql.dialects.base import Dialect
from fairsql._sql.dialects.shadows import qualify_shadowed_columns
from fairsql._sql.syntax import Expr

_DEFAULT_QUERY_BYTES = 262_144
_DEFAULT_AST_ELEMENTS = 50_000


class ClickHouse(Dialect):
    name = "clickhouse"
    executed = True

    def render(self, tree: Expr, *, pretty: bool = False) -> str:
        rewritten = tree.copy()
        qualify_shadowed_columns(rewritten)
        _make_grouping_keys_nullable(rewritten)
        _guard_integer_casts(rewritten)
        sql = super().render(rewritten, pretty=pretty)
        size = len(sql.encode())
        if size <= _DEFAULT_QUERY_BYTES:
            return sql
        if pretty:
            return self.render(tree)
        # Any session may raise the limit, but the query itself cannot.
        return f"-- First run: SET max_query_size = {2 * size}, max_ast_elements = {size}\n{sql}"

    def name_problem(self, name: str) -> str | None:
        # A backslash escapes inside a quoted name, and not every sqlglot version allows for that.
        return "it has a backslash" if "\\" in name else super().name_problem(name)

    def coded(self, character: str) -> Expr:
        return s.call("char", *character.encode())

    def double(self, value: float) -> Expr:
        return self.exact_double(value)  # large integers and floats have no common type

    def exact_double(self, value: float) -> Expr:
        return exp.Literal(this=repr(float(value)), is_string=False)

    def as_text(self, value: Expr) -> Expr:
        # Unlike a cast, this keeps a LowCardinality column's dictionary, so each lookup runs once for a category.
        return s.call("toString", value) if isinstance(value, exp.Column) else super().as_text(value)

    def as_boolean(self, condition: Expr) -> Expr:
        return s.call("toBool", condition)

    def number(self, value: Expr, kind: Kind) -> Expr:
        number = super().number(value, kind)
        # CASE compares bits, and adding 0 turns -0.0 into 0.0.
        return s.add(number, 0) if kind in ("integer", "number") else number

    def epoch(self, value: Expr, kind: Kind) -> Expr:
        if kind == "timestamp":
            value = self.as_text(value)  # every DateTime has a zone, so read the clock that it shows
        return s.call("floor", self.as_double(s.call("toDateTime64", value, 6, s.string("UTC"))))

    def date_from_days(self, days: Expr) -> Expr:
        return s.call("addDays", s.call("toDate32", s.string("1970-01-01")), days)  # a Date starts in 1970

    def truncate_date(self, day: Expr, period: str) -> Expr:
        # date_trunc gives a Date, unless a setting says otherwise.
        year = s.call("toYear", day)
        month = {
            "month": s.call("toMonth", day),
            "quarter": s.sub(s.mul(s.call("toQuarter", day), 3), 2),
            "year": s.node(1),
        }
        return s.call("makeDate32", year, month[period], 1)

    def is_nan(self, number: Expr) -> Expr:
        return s.call("isNaN", number)

    def trim(self, text: Expr) -> Expr:
        return s.call("trimBoth", text, self.blanks())

    def lower(self, text: Expr) -> Expr:
        return s.call("lower", text)

    def element(self, values: Sequence[int], index: Expr) -> Expr:
        return s.call("arrayElement", exp.Array(expressions=[s.node(value) for value in values]), index)

    def md5(self, text: Expr) -> Expr:
        return s.call("hex", s.call("MD5", text))

    def from_hex(self, digits: Expr) -> Expr:
        return s.call("reinterpretAsInt64", s.call("reverse", s.call("unhex", digits)))

    def row_hash(self, values: Sequence[Expr]) -> Expr:
        # The hash of a NULL is NULL, but not that of a tuple which holds one.
        return s.call("sipHash64", s.call("tuple", *values))


def size_settings(sql: str) -> dict[str, int]:
    """Return the limits that a long statement must raise. A short one raises none, as a read-only user may not."""
    size = len(sql.encode())
    if size <= 2 * _DEFAULT_AST_ELEMENTS:  # an element takes at least two bytes
        return {}
    return {"max_query_size": 4 * size, "max_ast_elements": size, "max_expanded_ast_elements": 100 * size}


def _make_grouping_keys_nullable(tree: Expr) -> None:
    """Outside its own grouping set a key has its type's default value, so make that NULL as in standard SQL.

    The setting `group_by_use_nulls` would do so too, but also inside the user's own views.
    """
    for sets in list(tree.find_all(exp.GroupingSets)):
        names_by_set = [[key.name for key in keys.expressions] for keys in sets.expressions]
        in_every_set = set.intersection(*map(set, names_by_set))
        nullable = {
            name: s.call("toNullable", s.column(name, s.UNSHARED_ALIAS))
            for names in names_by_set
            for name in names
            if name not in in_every_set
        }
        query = sets.parent_select
        if nullable and query:
            source = next(child.this for child in query.iter_expressions() if isinstance(child, exp.From))
            replaced = exp.Star(replace=s.aliased(nullable))
            source.set("this", s.select({}, source.this, carry=[replaced], alias=s.UNSHARED_ALIAS))


def _guard_integer_casts(tree: Expr) -> None:
    """Rewrite each cast of a rounded float to an integer, so that it allows for NULL.

    ClickHouse keeps a number behind each NULL, such as the NaN that a CASE has ruled out, and CAST fails on it.
    """
    for cast in reversed(list(tree.find_all(exp.Cast))):
        is_rounded = isinstance(cast.this, exp.Anonymous) and cast.this.name == "floor"
        if is_rounded and cast.is_type("INT", "BIGINT"):
            cast.replace(s.call("accurateCastOrNull", cast.this, s.string("Int64")))
