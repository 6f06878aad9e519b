"""Spark's SQL."""

from collections.abc import Sequence

from fairsql._model.columns import Kind
from fairsql._sql import syntax as s
from fairsql._sql.dialects.base import Dialect, comma_separated
from fairsql._sql.syntax import Expr


class Spark(Dialect):
    name = "spark"
    executed = True
    compiles_to_java = True
    template_start = rf"\$|{Dialect.template_start}"  # in a Databricks notebook, any dollar sign starts a widget
    # With spark.sql.parser.escapedStringLiterals on, the backslash that escapes an apostrophe would stay in the text.
    risky_character = f"'|{Dialect.risky_character}"

    def name_problem(self, name: str) -> str | None:
        return "it would substitute ${...}" if "${" in name else super().name_problem(name)

    def coded(self, character: str) -> Expr:
        if character.isascii():
            return super().coded(character)
        # chr() reads only the low byte.
        return s.cast(s.call("unhex", s.string(character.encode().hex())), "TEXT")

    def epoch(self, value: Expr, kind: Kind) -> Expr:
        if kind == "date":
            return s.mul(s.cast(s.call("unix_date", value), "BIGINT"), 86_400)
        if kind == "instant":
            return s.call("unix_seconds", value)
        days = s.cast(s.call("unix_date", s.cast(value, "DATE")), "BIGINT")
        units = {"hour": 3600, "minute": 60, "second": 1}
        time_of_day = [s.mul(s.call(unit, value), seconds) for unit, seconds in units.items()]
        return s.add(s.mul(days, 86_400), *time_of_day)

    def is_nan(self, number: Expr) -> Expr:
        return s.call("isnan", number)

    def trim(self, text: Expr) -> Expr:
        return s.call("btrim", text, self.blanks())

    def element(self, values: Sequence[int], index: Expr) -> Expr:
        array = s.cast(s.call("split", s.string(comma_separated(values)), s.string(",")), "ARRAY<INT>")
        return s.call("element_at", array, index)

    def from_hex(self, digits: Expr) -> Expr:
        return s.cast(s.call("conv", digits, 16, 10), "BIGINT")

    def row_hash(self, values: Sequence[Expr]) -> Expr:
        # xxhash64 skips NULLs, which would make (NULL, 1) and (1, NULL) the same row.
        return s.call("xxhash64", *values, *map(s.is_null, values))
