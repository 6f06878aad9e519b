"""SQLite's SQL, for scoring only."""

import math
from fractions import Fraction

from sqlglot import exp

from fairsql._model.columns import LARGEST_EXACT_INTEGER, Kind
from fairsql._model.errors import FairSQLError
from fairsql._sql import syntax as s
from fairsql._sql.dialects.base import Dialect
from fairsql._sql.syntax import Expr, Select

_INTEGER_BITS = 62
_WHOLE_SECONDS = len("2000-01-01 00:00:00")


class SQLite(Dialect):
    name = "sqlite"
    executed = True
    helper_columns = "subquery"
    reads_numbers_once = True
    chr_function = "char"
    greatest_function = "max"
    substring_function = "substr"  # the longer name needs SQLite 3.34

    def exact_double(self, value: float) -> Expr:
        # SQLite can read a decimal literal one bit off, so the value is computed from whole numbers.
        if math.isinf(value):
            return exp.Literal(this="9e999" if value > 0 else "-9e999", is_string=False)
        fraction = Fraction(repr(float(value)))
        if max(abs(fraction.numerator), fraction.denominator) <= LARGEST_EXACT_INTEGER:
            numerator = self.as_double(s.node(fraction.numerator))
            return exp.Div(this=numerator, expression=s.node(fraction.denominator), typed=True)
        # Otherwise it is a 53-bit integer times a power of two, which is applied in factors that each fit an integer.
        mantissa, exponent = math.frexp(value)
        shift = exponent - 53
        full_factors, remaining_bits = divmod(abs(shift), _INTEGER_BITS)
        result = self.as_double(s.node(int(mantissa * 2**53)))
        for factor in [2**remaining_bits, *[2**_INTEGER_BITS] * full_factors]:
            if shift < 0:
                result = exp.Div(this=result, expression=s.node(factor), typed=True)
            else:
                result = exp.Mul(this=result, expression=s.node(factor))
        return result

    def number(self, value: Expr, kind: Kind) -> Expr:
        if kind in ("integer", "number", "boolean"):
            # Any column can hold text, such as the '' of an imported CSV file, which a cast would read as 0.
            # sqlglot renders NUMERIC as REAL, hence the bare name.
            numeric = exp.Cast(this=value, to=exp.Var(this="NUMERIC"))
            value = s.case([(s.eq(numeric, value), value)])
        return super().number(value, kind)

    def epoch(self, value: Expr, kind: Kind) -> Expr:
        if kind != "date":
            # strftime may round a fraction up to the next second, so cut it out and keep any zone after it.
            zone = s.call("ltrim", s.call("substr", value, _WHOLE_SECONDS + 1), s.string(".0123456789"))
            value = s.concat(s.call("substr", value, 1, _WHOLE_SECONDS), zone)
        return s.call("strftime", s.string("%s"), value)

    def is_missing(self, number: Expr) -> Expr:
        return s.is_null(number)  # SQLite stores NaN as NULL

    def lower(self, text: Expr) -> Expr:
        return s.call("lower", text)

    def fence(self, query: Select) -> Select:
        query.set("limit", exp.Limit(expression=s.node(-1)))
        query.set("offset", exp.Offset(expression=s.node(0)))
        return query

    def md5(self, text: Expr) -> Expr:
        raise FairSQLError("sqlite has no MD5, which tie_break= needs. Fit without it, or use another dialect.")
