"""DuckDB's SQL."""

from collections.abc import Sequence

from sqlglot import ErrorLevel, exp

from fairsql._model.columns import Kind
from fairsql._sql import syntax as s
from fairsql._sql.dialects.base import Dialect, comma_separated
from fairsql._sql.syntax import Expr


class DuckDB(Dialect):
    name = "duckdb"
    executed = True
    dictionary_lookups = True

    def render(self, tree: Expr, *, pretty: bool = False) -> str:
        # Copying the tree and checking its names take longer than rendering it. Rendering for DuckDB changes no node,
        # so it needs no copy, and the names need a check only if the text shows a NUL or an empty name.
        if not pretty:
            sql = tree.sql(self.name, copy=False, unsupported_level=ErrorLevel.RAISE)
            if "\0" not in sql and '""' not in sql:
                return sql
        return super().render(tree, pretty=pretty)

    def as_text(self, value: Expr) -> Expr:
        # The column's collation, or the session's default_collation, could make different spellings equal.
        text = super().as_text(value)
        return text if isinstance(value, exp.Null) else exp.Collate(this=text, expression=s.name("C"))

    def distinct_among_few(self, value: Expr) -> Expr:
        # Each COUNT(DISTINCT) sets up a hash table, which takes milliseconds.
        return s.coalesce(s.call("list_unique", s.call("list", value)), 0)

    def epoch(self, value: Expr, kind: Kind) -> Expr:
        return s.call("floor", s.call("epoch", value))

    def is_nan(self, number: Expr) -> Expr:
        return s.call("isnan", number)

    def is_blank(self, text: Expr) -> Expr:
        # Trimming is slow, and blanks sort before "!".
        return s.case([(s.gt(text, s.string("!")), exp.false())], super().is_blank(text))

    def match(self, value: Expr, options: Sequence[Expr], outputs: Sequence[int], default: Expr | None) -> Expr:
        if not options:
            return s.node(default)
        position = s.call("list_position", exp.Array(expressions=list(options)), value)
        output = self.element(outputs, position)
        return output if default is None else s.coalesce(output, default)

    def element(self, values: Sequence[int], index: Expr) -> Expr:
        if len(values) <= 24:
            return s.call("list_extract", exp.Array(expressions=[s.node(value) for value in values]), index)
        array = "ARRAY<INT>" if max(values) < 2**31 else "ARRAY<BIGINT>"
        return s.call("list_extract", s.cast(s.string(f"[{comma_separated(values)}]"), array), index)

    def nth(self, index: Expr, outputs: Sequence[Expr]) -> Expr:
        return s.call("list_extract", exp.Array(expressions=list(outputs)), s.add(index, 1))

    def highest_below(self, values: Sequence[Expr], bound: Expr, bits: int) -> Expr:
        # Modulo 2**bits, subtracting the bound makes the values below it the greatest. CASE is several times slower.
        wrapped = self.highest([s.low_bits(s.sub(value, bound), bits) for value in values])
        return s.sub(s.add(wrapped, bound), 2**bits)

    def small_integer(self, value: Expr, size: int) -> Expr:
        if size > 2**8:
            return super().small_integer(value, size)
        return exp.Cast(this=value, to=exp.DataType(this=exp.DataType.Type.UTINYINT))

    def row_hash(self, values: Sequence[Expr]) -> Expr:
        return s.call("hash", *values)
