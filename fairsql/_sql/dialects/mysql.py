"""MySQL's SQL, for scoring only."""

import math
import string as ascii
import sys

from sqlglot import exp

from fairsql._model.columns import BLANKS, Kind
from fairsql._sql import syntax as s
from fairsql._sql.dialects.base import Dialect
from fairsql._sql.syntax import Expr

# The default collation ignores case and accents, and utf8mb4_bin ignores trailing blanks.
_EXACT_COLLATION = "utf8mb4_0900_bin"
_SECONDS_BEFORE_1970 = 62_167_219_200  # as TO_SECONDS counts them


class MySQL(Dialect):
    name = "mysql"
    executed = True
    helper_columns = "lateral"
    max_lateral_references = math.inf

    def name_problem(self, name: str) -> str | None:
        if len(name) > 64:
            return "it is longer than 64 characters"
        if name.endswith(" ") or any(ord(character) > 0xFFFF for character in name):
            return "it ends in a blank, or has a character beyond U+FFFF"
        return super().name_problem(name)

    def text(self, value: str) -> Expr:
        # Bytes mean the same whatever the connection's character set, and whether or not backslashes escape.
        plain = super().text(value)
        return plain if value.isascii() and isinstance(plain, exp.Literal) else self.coded(value)

    def coded(self, character: str) -> Expr:
        return exp.Var(this=f"_utf8mb4 X'{character.encode().hex()}' COLLATE {_EXACT_COLLATION}")

    def exact_double(self, value: float) -> Expr:
        # MySQL has no infinity. Only a literal with an exponent is a DOUBLE.
        spelled = repr(max(-sys.float_info.max, min(float(value), sys.float_info.max)))
        return exp.Literal(this=spelled if "e" in spelled else f"{spelled}e0", is_string=False)

    def as_text(self, value: Expr) -> Expr:
        text = exp.Cast(this=value, to=exp.Var(this="CHAR CHARACTER SET utf8mb4"))
        return exp.Collate(this=text, expression=exp.Var(this=_EXACT_COLLATION))

    def epoch(self, value: Expr, kind: Kind) -> Expr:
        by_clock = s.sub(s.call("to_seconds", value), _SECONDS_BEFORE_1970)
        if kind != "instant":
            return by_clock
        # UNIX_TIMESTAMP gives 0 before 1970, which only a DATETIME can hold.
        return s.coalesce(s.call("floor", s.call("nullif", s.call("unix_timestamp", value), 0)), by_clock)

    def is_missing(self, number: Expr) -> Expr:
        return s.is_null(number)  # MySQL has no NaN

    def trim(self, text: Expr) -> Expr:
        # TRIM removes one string, not any of several characters.
        return s.call("regexp_replace", text, self.text(rf"^[{BLANKS}]+|[{BLANKS}]+\z"), s.string(""))

    def lower(self, text: Expr) -> Expr:
        # There is no TRANSLATE. Written out here, or each of the 26 calls would be indented on lines of its own.
        letters = "".join(f", '{letter}', '{letter.lower()}')" for letter in ascii.ascii_uppercase)
        return exp.Var(this="REPLACE(" * len(ascii.ascii_uppercase) + text.sql(self.name) + letters)

    def from_hex(self, digits: Expr) -> Expr:
        return s.cast(s.call("conv", digits, 16, 10), "BIGINT")
