"""PostgreSQL's SQL."""

from collections.abc import Sequence

from sqlglot import exp

from fairsql._model.columns import Kind
from fairsql._model.errors import FairSQLError
from fairsql._model.rule import TIE_HASH_DIGITS
from fairsql._sql import syntax as s
from fairsql._sql.dialects.base import Dialect, comma_separated
from fairsql._sql.syntax import Expr, Select


class Postgres(Dialect):
    name = "postgres"
    executed = True
    helper_columns = "lateral"
    stored_case = str.lower

    def name_problem(self, name: str) -> str | None:
        return "it is longer than 63 bytes" if len(name.encode()) > 63 else super().name_problem(name)

    def text(self, value: str) -> Expr:
        if "\0" in value:
            raise FairSQLError(f"postgres cannot hold the NUL character in {value!r}. Clean it and fit again.")
        return super().text(value)

    def as_text(self, value: Expr) -> Expr:
        # A column's own collation could make different spellings equal, or clash with another column's.
        text = super().as_text(value)
        return text if isinstance(value, exp.Null) else exp.Collate(this=text, expression=s.name("C"))

    def epoch(self, value: Expr, kind: Kind) -> Expr:
        # 'infinity' is missing, as on DuckDB. EXTRACT would compute in the slow NUMERIC.
        return s.case([(s.call("isfinite", value), s.call("floor", s.call("date_part", s.string("epoch"), value)))])

    def trim(self, text: Expr) -> Expr:
        return s.call("btrim", text, self.blanks())

    def element(self, values: Sequence[int], index: Expr) -> Expr:
        array = exp.Paren(this=s.cast(s.string(f"{{{comma_separated(values)}}}"), "ARRAY<INT>"))
        return exp.Bracket(this=array, expressions=[index], offset=1)

    def fence(self, query: Select) -> Select:
        query.set("offset", exp.Offset(expression=s.node(0)))
        return query

    def from_hex(self, digits: Expr) -> Expr:
        return s.cast(s.cast(s.concat(s.string("x"), digits), f"BIT({4 * TIE_HASH_DIGITS})"), "BIGINT")

    def row_hash(self, values: Sequence[Expr]) -> Expr:
        return s.call("hashtextextended", self.as_text(s.call("row", *values)), 0)
