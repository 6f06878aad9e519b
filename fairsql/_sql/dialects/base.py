"""The SQL forms that most engines share. Each subclass of `Dialect` overrides those that its engine lacks."""

import math
import re
import string as ascii
from collections.abc import Callable, Sequence
from typing import ClassVar, Literal

from sqlglot import ErrorLevel, exp

from fairsql._model.columns import BLANKS, TIME_KINDS, Kind
from fairsql._model.errors import FairSQLError
from fairsql._model.rule import TIE_HASH_DIGITS
from fairsql._sql import syntax as s
from fairsql._sql.dialects.layout import tightened
from fairsql._sql.syntax import Expr, Select

# Engines disagree on escaping these, or they would move a terminal's cursor or reverse its text.
_RISKY_CHARACTER = r"[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\\]"
_PLAIN_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_$]*")  # one that a table can have without quotes
_ROOM_FOR_COMMENTS = 1000
_MOST_ARGUMENTS = 50
_LONGEST_STRING = 65_535  # Redshift's, the shortest of all


class Dialect:
    """Builds the expressions that engines spell differently, and renders trees as SQL text."""

    name: ClassVar[str]
    executed: ClassVar[bool] = False  # whether the tests run its SQL, or only parse it
    caveat = "Rendered and parsed only: fairsql's tests do not run {} SQL. Compare its decisions with DuckDB's."
    # The characters that start a template in a client, such as dbt. In values they are written by their codes.
    template_start = r"\$(?=\{)|\{(?=[{%#])"
    risky_character = _RISKY_CHARACTER  # also written by its code
    # Converts an unquoted name to the case in which it is stored; None if the engine ignores case.
    stored_case: ClassVar[Callable[[str], str] | None] = None
    # How a query hides its helper columns while it keeps `*` of its source. See `stages.py`.
    helper_columns: ClassVar[Literal["except", "lateral", "subquery"]] = "except"
    max_lateral_references: ClassVar[float] = 1500  # with more column references, lateral joins are nested
    # Whether functions of one column run once per dictionary entry, unlike CASE and COALESCE.
    dictionary_lookups = False
    reads_numbers_once = False  # whether the SQL from `number` is too long to repeat beside every cut
    compiles_to_java = False
    chr_function = "chr"
    greatest_function = "greatest"
    substring_function = "substring"
    max_sql_bytes: ClassVar[int | None] = None
    max_view_bytes: ClassVar[int | None] = None

    def render(self, tree: Expr, *, pretty: bool = False) -> str:
        """Return the tree's SQL. Refuses a name or a query that is too long or otherwise impossible on the engine."""
        for identifier in tree.find_all(exp.Identifier):
            if problem := self.name_problem(identifier.name):
                raise FairSQLError(f"{self.name} cannot hold the name {identifier.name!r}: {problem}. Rename it.")
        # Indenting would change a name that holds a line break.
        pretty = pretty and not any("\n" in part.name for part in tree.find_all(exp.Identifier, exp.Literal))
        sql = tree.sql(self.name, pretty=pretty, unsupported_level=ErrorLevel.RAISE, max_text_width=100)
        if pretty:
            sql = tightened(sql)
        if not self.executed:
            sql = f"-- {self.caveat.format(self.name)}\n{sql}"
        if self.max_view_bytes and len(sql.encode()) + _ROOM_FOR_COMMENTS > self.max_view_bytes:
            if pretty:
                return self.render(tree)
            sql = (
                f"-- Too long for a view, which may hold {self.max_view_bytes:,} bytes on {self.name}. "
                f"Use CREATE TABLE AS, or fewer reasons or features.\n{sql}"
            )
        if self.max_sql_bytes and len(sql.encode()) > self.max_sql_bytes:
            if pretty:
                return self.render(tree)
            raise FairSQLError(
                f"The query takes {len(sql.encode()):,} bytes, and {self.name} accepts "
                f"{self.max_sql_bytes:,}. Fit with fewer features or groups."
            )
        return sql

    def name_problem(self, name: str) -> str | None:
        """Why the engine cannot have a table or column of this name, or None if it can."""
        return "it is empty or has a NUL character" if not name or "\0" in name else None

    def folded(self, name: str) -> str:
        """The name as the engine stores it when it is written without quotes."""
        fold = type(self).stored_case
        return fold(name) if fold and _PLAIN_NAME.fullmatch(name) else name

    def text(self, value: str) -> Expr:
        """A user's text as a constant that no engine, client or terminal can take for anything else."""
        # The split alternates between plain text and single risky characters.
        parts = re.split(f"({self.risky_character}|{self.template_start})", value)
        pieces = [self.coded(part) if i % 2 else s.string(part) for i, part in enumerate(parts) if part]
        return s.concat(*pieces) if pieces else s.string("")

    def coded(self, character: str) -> Expr:
        """One character, written by its code."""
        return s.call(self.chr_function, ord(character))

    def double(self, value: float) -> Expr:
        """The shortest constant that compares with a DOUBLE as exactly this value. Its own type may be another."""
        if abs(value) < 1e12 and float(2 * value).is_integer():
            return exp.Literal(this=str(value).removesuffix(".0"), is_string=False)
        return self.exact_double(value)

    def exact_double(self, value: float) -> Expr:
        """A constant of type DOUBLE with exactly this value, where a bare 0.1 would be a DECIMAL."""
        infinity = "Infinity" if value > 0 else "-Infinity"
        spelled = repr(float(value)) if math.isfinite(value) else infinity
        return s.cast(s.string(spelled), "DOUBLE")

    def as_text(self, value: Expr) -> Expr:
        """The value as text. Where an engine has collations, the text compares byte by byte."""
        return s.cast(value, "TEXT")

    def as_double(self, value: Expr) -> Expr:
        # The planners turn a bare cast's comparisons back into integer ones, and Java's optimising compiler can then
        # send a row down the wrong branch of a CASE (see JDK-8376400). They leave a sum alone.
        return s.add(s.cast(value, "DOUBLE"), 0) if self.compiles_to_java else s.cast(value, "DOUBLE")

    def as_boolean(self, condition: Expr) -> Expr:
        return condition

    def number(self, value: Expr, kind: Kind) -> Expr:
        """Convert a value of any kind but text to a DOUBLE: a time to seconds, and a boolean to 1 or 0."""
        if kind in TIME_KINDS:
            value = self.epoch(value, kind)
        elif kind == "boolean":
            value = s.case([(value, 1), (s.negate(value), 0)])
        return self.as_double(value)

    def epoch(self, value: Expr, kind: Kind) -> Expr:
        """Whole seconds since 1970, whatever the session's time zone."""
        return s.call("floor", exp.Extract(this=exp.Var(this="EPOCH"), expression=value))

    def date_from_days(self, days: Expr) -> Expr:
        """The date that is this many days after 1 January 1970."""
        return s.add(s.cast(s.string("1970-01-01"), "DATE"), days)

    def truncate_date(self, day: Expr, period: str) -> Expr:
        """The first day of the date's month, quarter or year."""
        return s.cast(s.call("date_trunc", s.string(period), day), "DATE")

    def is_missing(self, number: Expr) -> Expr:
        """Whether a number is NULL or NaN."""
        return s.any_of(s.is_null(number), self.is_nan(number))

    def is_nan(self, number: Expr) -> Expr:
        return s.eq(number, s.cast(s.string("NaN"), "DOUBLE"))

    def blanks(self) -> Expr:
        return self.text(BLANKS)

    def trim(self, text: Expr) -> Expr:
        return s.call("trim", text, self.blanks())

    def is_blank(self, text: Expr) -> Expr:
        """Whether text is NULL, empty or only white space. The result is never NULL."""
        return s.eq(s.coalesce(self.trim(text), s.string("")), s.string(""))

    def lower(self, text: Expr) -> Expr:
        """Put ASCII letters in lower case. Engines disagree on all other letters, so those stay as they are."""
        return s.call("translate", text, s.string(ascii.ascii_uppercase), s.string(ascii.ascii_lowercase))

    def match(self, value: Expr, options: Sequence[Expr], outputs: Sequence[int], default: Expr | None) -> Expr:
        """`outputs[i]` where the value equals `options[i]`, and otherwise the default."""
        return s.case(zip(options, outputs, strict=True), default, on=value)

    def element(self, values: Sequence[int], index: Expr) -> Expr | None:
        """The element of a constant array at `index`, counted from 1. None means that the caller must use CASE."""
        # Without arrays, one string of fixed-width numbers stands in.
        width = max(len(str(value)) for value in values)
        if width * len(values) > _LONGEST_STRING:
            return None
        digits = s.string("".join(f"{value:0{width}}" for value in values))
        return s.cast(s.call(self.substring_function, digits, s.sub(s.mul(index, width), width - 1), width), "INT")

    def nth(self, index: Expr, outputs: Sequence[Expr]) -> Expr:
        """The output at position `index`, counted from 0."""
        return s.pick(index, outputs)

    def highest(self, values: Sequence[Expr]) -> Expr:
        """The greatest of the values. The calls are nested, since engines limit a function's arguments."""
        while len(values) > 1:
            chunks = [values[i : i + _MOST_ARGUMENTS] for i in range(0, len(values), _MOST_ARGUMENTS)]
            values = [s.call(self.greatest_function, *chunk) if len(chunk) > 1 else chunk[0] for chunk in chunks]
        return values[0]

    def highest_below(self, values: Sequence[Expr], bound: Expr, bits: int) -> Expr:
        """The greatest value that is below the bound, or at most 0 if none is. Values are unsigned, of `bits` bits."""
        return self.highest([s.case([(s.lt(value, bound), value)], 0) for value in values])

    def fence(self, query: Select) -> Select:
        """Make the query an optimisation fence, so that its expressions are not copied into each use of them."""
        return query

    def tie_hash(self, text: Expr) -> Expr:
        """The leading digits of the text's MD5, as a number that is the same on every engine."""
        return self.from_hex(s.call("substring", self.md5(text), 1, TIE_HASH_DIGITS))

    def md5(self, text: Expr) -> Expr:
        return s.call("md5", text)

    def from_hex(self, digits: Expr) -> Expr:
        return s.cast(s.concat(s.string("0x"), digits), "BIGINT")

    def row_hash(self, values: Sequence[Expr]) -> Expr:
        """A fast hash of the values, which may be negative. Only dialects that fairsql fits on need one."""
        raise NotImplementedError

    def distinct_among_few(self, value: Expr) -> Expr:
        """COUNT(DISTINCT value), in the form that is fastest for a few thousand rows."""
        return s.count_distinct(value)

    def small_integer(self, value: Expr, size: int) -> Expr:
        """Cast a number that is at least 0 and below `size` to the smallest integer type that holds it."""
        return s.cast(value, "SMALLINT" if size <= 2**15 else "INT")

    def wide_integer(self, value: Expr) -> Expr:
        """Cast an integer to a type in which its products and sums cannot overflow."""
        return s.cast(value, "DECIMAL(38, 0)")


def comma_separated(values: Sequence[int]) -> str:
    """The numbers as one string, which an engine parses far faster than thousands of literals."""
    return ",".join(map(str, values))
