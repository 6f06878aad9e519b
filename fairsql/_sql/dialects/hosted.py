"""Warehouses whose SQL the tests cannot run on the service itself."""

import math
import re
from collections.abc import Sequence

from sqlglot import exp

from fairsql._model.columns import Kind
from fairsql._model.rule import TIE_HASH_DIGITS
from fairsql._sql import syntax as s
from fairsql._sql.dialects.base import Dialect
from fairsql._sql.dialects.shadows import qualify_shadowed_columns
from fairsql._sql.dialects.spark import Spark
from fairsql._sql.syntax import Expr


class Snowflake(Dialect):
    name = "snowflake"
    stored_case = str.upper
    # Its command-line clients read `&name` and `<% name %>`, and `$$` would end a script.
    template_start = rf"[&$]|<(?=%)|{Dialect.template_start}"
    max_view_bytes = 95_000

    def render(self, tree: Expr, *, pretty: bool = False) -> str:
        tree = tree.copy()
        _partition_by_peers(tree)
        return super().render(tree, pretty=pretty)

    def name_problem(self, name: str) -> str | None:
        return "it is longer than 255 characters" if len(name) > 255 else super().name_problem(name)

    def exact_double(self, value: float) -> Expr:
        return s.cast(s.string(repr(value)), "DOUBLE") if math.isinf(value) else super().exact_double(value)

    def as_text(self, value: Expr) -> Expr:
        # The column's collation could make different spellings equal, and an empty one removes it.
        text = super().as_text(value)
        return text if isinstance(value, exp.Null) else s.call("collate", text, s.string(""))

    def epoch(self, value: Expr, kind: Kind) -> Expr:
        moment = value if kind == "instant" else s.call("to_timestamp_ntz", value)
        return s.call("date_part", exp.Var(this="EPOCH_SECOND"), moment)

    def from_hex(self, digits: Expr) -> Expr:
        return s.call("to_number", digits, s.string("X" * TIE_HASH_DIGITS))

    def row_hash(self, values: Sequence[Expr]) -> Expr:
        return s.call("hash", *values)  # which is never NULL


class BigQuery(Dialect):
    name = "bigquery"
    caveat = "fairsql's tests run {} SQL on ZetaSQL, Google's reference engine, and not on the service."
    max_sql_bytes = 1024 * 1024
    max_view_bytes = 256_000

    def render(self, tree: Expr, *, pretty: bool = False) -> str:
        tree = tree.copy()
        qualify_shadowed_columns(tree)
        # The service refuses to partition by a FLOAT64.
        for window in list(tree.find_all(exp.Window)):
            window.set("partition_by", [self.as_text(key) for key in window.args["partition_by"]])
        return super().render(tree, pretty=pretty)

    def name_problem(self, name: str) -> str | None:
        # A dot would be read as a path, and the other two are escapes inside a quoted name.
        if forbidden := re.search(r"[.`\\]", name):
            return f"it has the character {forbidden[0]!r}"
        return super().name_problem(name)

    def epoch(self, value: Expr, kind: Kind) -> Expr:
        # The casts let the column have a zone or not, whichever it had in training.
        if kind == "instant":
            return s.call("unix_seconds", s.cast(value, "TIMESTAMPTZ"))
        return s.call("unix_seconds", s.call("timestamp", s.cast(value, "DATETIME"), s.string("UTC")))

    def date_from_days(self, days: Expr) -> Expr:
        return s.call("date_from_unix_date", days)

    def truncate_date(self, day: Expr, period: str) -> Expr:
        return s.call("date_trunc", day, exp.Var(this=period.upper()))

    def is_nan(self, number: Expr) -> Expr:
        return s.call("is_nan", number)

    def md5(self, text: Expr) -> Expr:
        return s.call("to_hex", s.call("md5", text))

    def row_hash(self, values: Sequence[Expr]) -> Expr:
        # The hash takes only text, and JSON keeps the values apart and spells NULL.
        return s.call("farm_fingerprint", s.call("to_json_string", s.call("struct", *values)))


class Databricks(Spark):
    name = "databricks"
    executed = False


class Redshift(Dialect):
    name = "redshift"
    stored_case = str.lower
    max_sql_bytes = 16_000_000

    def name_problem(self, name: str) -> str | None:
        if len(name.encode()) > 127:
            return "it is longer than 127 bytes"
        return super().name_problem(name) if name.isprintable() else "it has a character that cannot be printed"

    def epoch(self, value: Expr, kind: Kind) -> Expr:
        if kind == "instant":
            return super().epoch(value, kind)
        # EXTRACT gives a four-byte INTEGER for these, and DATEDIFF refuses a column with a zone.
        start = s.cast(s.string("1970-01-01"), "TIMESTAMP")
        return s.call("datediff", exp.Var(this="SECOND"), start, s.cast(value, "TIMESTAMP"))

    def is_nan(self, number: Expr) -> Expr:
        return s.eq(self.as_text(number), s.string("NaN"))  # true whether or not NaN equals itself

    def trim(self, text: Expr) -> Expr:
        return s.call("btrim", text, self.blanks())

    def from_hex(self, digits: Expr) -> Expr:
        return s.call("strtol", digits, 16)


def _partition_by_peers(tree: Expr) -> None:
    """Turn each window over the current row's peers into a partition, which needs no RANGE frame."""
    for window in list(tree.find_all(exp.Window)):
        if window.args.get("spec"):
            sort_keys = [key.this for key in window.args["order"].expressions]
            window.set("partition_by", [*window.args["partition_by"], *sort_keys])
            window.set("order", None)
            window.set("spec", None)
