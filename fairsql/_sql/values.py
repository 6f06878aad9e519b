"""Expressions that read a column's value and look up its bin. Training and scoring share them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from fairsql._model.arrays import WEIGHT_UNIT
from fairsql._model.bins import Bins, Categories, Ranges
from fairsql._model.columns import Column, Value, band_start
from fairsql._model.knockouts import NO_WORDS, YES_WORDS
from fairsql._model.roles import Groups
from fairsql._model.rule import INTEGER_SPELLING
from fairsql._sql import syntax as s
from fairsql._sql.dialects import Dialect
from fairsql._sql.syntax import Expr
from fairsql._sql.tables import Table

_FEW_CUTS = 3  # up to this many, comparing with each in turn is as fast as a binary search


@dataclass(frozen=True)
class ValueExpressions:
    """Writes the expressions that read one source's columns in one dialect."""

    dialect: Dialect
    source: Table | None = None  # unknown when SQL is written without a connection
    qualifier: str | None = None  # the alias with which to qualify the source's columns
    already_read: Mapping[Column, Expr] = field(default_factory=dict)  # values that an earlier stage holds
    _cache: dict[Column, Column] = field(default_factory=dict, init=False, compare=False)  # for `_in_source`

    @property
    def dictionary_coded(self) -> bool:
        return bool(self.source and self.source.dictionary_coded)

    def without_dictionary(self) -> "ValueExpressions":
        return replace(self, source=self.source and replace(self.source, dictionary_coded=False))

    def _in_source(self, column: Column) -> Column:
        """The column with the spelling and kind that it has in the source, which may differ from training's."""
        if column not in self._cache:
            self._cache[column] = (self.source and self.source.find(column.name)) or column
        return self._cache[column]

    def raw(self, column: Column) -> Expr:
        """The column as it is stored."""
        return s.column(self._in_source(column).name, self.qualifier)

    def value(self, column: Column) -> Expr:
        """The column as text or as a DOUBLE. For a column with bands, it is the band's number."""
        return self.already_read.get(column) or self.convert(self.raw(column), column)

    def convert(self, raw: Expr, column: Column) -> Expr:
        """Convert a stored value of the column to the form that `value` gives."""
        if column.kind == "text":
            return self.dialect.as_text(raw)
        number = self.dialect.number(raw, self._in_source(column).kind)
        if not column.bands:
            return number
        below = [(s.lt(number, self.dialect.double(band_start(cut))), band) for band, cut in enumerate(column.bands)]
        return self.dialect.as_double(s.case([(self.dialect.is_missing(number), None), *below], len(column.bands)))

    def negating(self, column: Column) -> "ValueExpressions":
        """A copy that reads this column with its sign reversed."""
        return replace(self, already_read={**self.already_read, column: s.sub(0, self.value(column))})

    def key(self, text: Expr) -> Expr:
        """Text in the form in which categories are matched: trimmed, in lower case, and empty for NULL."""
        return s.coalesce(self.dialect.lower(self.dialect.trim(text)), s.string(""))

    def literal(self, value: Value) -> Expr:
        if value is None:
            return s.node(None)
        return self.dialect.text(value) if isinstance(value, str) else self.dialect.double(value)

    def weight(self, column: Column) -> Expr:
        """A weight column as a whole number of units, with `WEIGHT_UNIT` units to a weight of 1."""
        scaled = s.add(s.mul(self.value(column), WEIGHT_UNIT), self.dialect.double(0.5))
        return s.cast(s.call("floor", scaled), "BIGINT")

    def tie_hash(self, column: Column) -> Expr:
        """The hash of a `tie_break` key, which orders rows whose scores are equal."""
        return self.dialect.tie_hash(s.coalesce(self._tie_key(column), s.string("")))

    def _tie_key(self, column: Column) -> Expr:
        """The key as text. One that was an integer in training is spelled as one, even if it is now 000012 or 12.0."""
        key = self.raw(column)
        kind_now = self._in_source(column).kind
        if column.kind == "integer" and kind_now == "number":
            key = s.case([(self.dialect.is_missing(self.value(column)), None)], s.cast(key, "DECIMAL(38, 0)"))
        text = self.dialect.as_text(key)
        if column.kind != "integer" or kind_now != "text":
            return text
        digits = text
        for pattern, replacement in INTEGER_SPELLING:
            digits = s.call("regexp_replace", digits, s.string(pattern), s.string(replacement))
        empty = s.string("")
        return s.case([(s.ne(text, empty), s.coalesce(s.call("nullif", digits, empty), s.string("0")))])

    def lookup(self, bins: Bins, outputs: Sequence[int] | None = None) -> Expr:
        """The entry of `outputs` for the value's bin, by default the bin's index. It is NULL for a value in no bin."""
        outputs = range(bins.size) if outputs is None else outputs
        if isinstance(bins, Ranges):
            return self._range_lookup(bins, outputs)
        return self._category_lookup(bins, outputs)

    def _category_lookup(self, bins: Categories, outputs: Sequence[int]) -> Expr:
        value = self.value(bins.column)
        missing_output = _missing_output(bins, outputs)
        other_output = outputs[-1] if bins.other else None
        fallback: Expr | None = None
        if bins.column.kind == "text":
            # Trimming and folding case are slow, so they run only on values that are not in their usual spelling.
            keys = [self.literal(key or "") for key in bins.keys]
            unlisted = None if other_output is None else s.node(other_output)
            if bins.other and missing_output is None:
                unlisted = s.case([(s.ne(self.dialect.trim(value), s.string("")), other_output)])
            key_outputs = [outputs[index] for index in bins.bin_indexes]
            fallback = self.dialect.match(self.key(value), keys, key_outputs, unlisted)
        elif missing_output is not None or other_output is not None:
            fallback = s.case([(self.dialect.is_missing(value), missing_output)], other_output)
        present = {known: outputs[index] for known, index in bins.bin_by_value.items() if known is not None}
        return self.dialect.match(value, [self.literal(known) for known in present], list(present.values()), fallback)

    def _range_lookup(self, bins: Ranges, outputs: Sequence[int]) -> Expr:
        below = [(self._below(bins, limit), outputs[i]) for i, limit in enumerate(bins.limits)]
        compared = s.case([*self._missing_and_special(bins, outputs), *below], outputs[len(bins.cuts)])
        return s.coalesce(self.quick_lookup(bins, outputs), compared) if self._is_listed(bins) else compared

    def _missing_and_special(self, bins: Ranges, outputs: Sequence[int]) -> list[tuple[Expr, int | None]]:
        """The CASE branches for a missing value and for the special codes, which must come before any cut."""
        value = self.value(bins.column)
        codes = [(s.eq(value, self.dialect.double(code)), outputs[index]) for code, index in bins.bin_by_code.items()]
        return [(self.dialect.is_missing(value), _missing_output(bins, outputs)), *codes]

    def _below(self, bins: Ranges, limit: float) -> Expr:
        compare = s.lt if bins.cuts_start_bins else s.le
        return compare(self.value(bins.column), self.dialect.double(limit))

    def _binary_search(self, bins: Ranges, limits: Sequence[float], outputs: Sequence[int]) -> Expr:
        """A binary search of the cuts, which is faster than one CASE but harder to read."""
        if len(limits) <= _FEW_CUTS:
            return s.case(
                [(self._below(bins, limit), outputs[i]) for i, limit in enumerate(limits)], outputs[len(limits)]
            )
        half = len(limits) // 2
        lower = self._binary_search(bins, limits[:half], outputs)
        upper = self._binary_search(bins, limits[half + 1 :], outputs[half + 1 :])
        return s.case([(self._below(bins, limits[half]), lower)], upper)

    def quick_lookup(self, bins: Bins, outputs: Sequence[int]) -> Expr:
        """A faster `lookup`, which may also be NULL for a value that training did not see in exactly this spelling."""
        if not self._is_listed(bins):
            if not isinstance(bins, Ranges) or len(bins.cuts) <= _FEW_CUTS:
                return self.lookup(bins, outputs)
            return s.case(self._missing_and_special(bins, outputs), self._binary_search(bins, bins.limits, outputs))
        if isinstance(bins, Ranges):
            indexes = bins.bins_of(bins.common)
            known: dict[Value, int] = {value: outputs[index] for value, index in zip(bins.common, indexes, strict=True)}
            if bins.missing:
                known[None] = outputs[-1]
        else:
            known = {value: outputs[index] for value, index in bins.bin_by_value.items()}
        options = [self.literal(value) for value in known]
        return self.dialect.match(self._value_to_match(bins.column, [*known]), options, list(known.values()), None)

    def _value_to_match(self, column: Column, listed: Sequence[Value]) -> Expr:
        """The expression to compare with the listed values.

        Small whole numbers are equal in every type, so an integer column is matched as stored, which saves a cast.
        """
        small = all(
            value is None or (isinstance(value, float) and value % 1 == 0 and abs(value) < 2**24) for value in listed
        )
        as_stored = small and self.dictionary_coded and self._in_source(column).kind == "integer" and not column.bands
        return self.raw(column) if as_stored and column not in self.already_read else self.value(column)

    def _is_listed(self, bins: Bins) -> bool:
        """Whether searching a list of the column's usual values is the fastest way to find its bin."""
        if isinstance(bins, Ranges):
            return bool(bins.common) and self.dictionary_coded
        return not bins.other

    def says_yes(self, column: Column) -> Expr:
        """Whether a knock-out column is true. The result is never NULL."""
        value = self.value(column)
        if column.kind == "text":
            return s.is_in(self.key(value), map(self.dialect.text, YES_WORDS))
        return s.all_of(s.negate(self.dialect.is_missing(value)), s.ne(value, 0))

    def is_unclear(self, column: Column) -> Expr:
        """Whether a knock-out column of text holds a word that means neither yes nor no."""
        known = [s.string(""), *map(self.dialect.text, (*YES_WORDS, *NO_WORDS))]
        return s.negate(s.is_in(self.key(self.value(column)), known))

    def is_knocked_out(self, knockouts: Sequence[Column]) -> Expr:
        """Whether any of these knock-out columns is true. The result is never NULL."""
        return s.any_of(*map(self.says_yes, knockouts))

    def group(self, groups: Groups) -> Expr:
        """The index of the row's group, or NULL for a group that training never saw."""
        columns: list[Categories] = [groups.bins(i) for i in range(len(groups.columns))]
        if not columns:
            return s.node(0)
        if len(columns) == 1:
            return self.lookup(columns[0])
        # Each column's bin index is one digit of a mixed-radix number, the code of that combination of values.
        combinations = math.prod(bins.size for bins in columns)
        stride = combinations
        terms = []
        codes = [0] * len(groups)
        for position, bins in enumerate(columns):
            stride //= bins.size
            term = self.lookup(bins, range(0, bins.size * stride, stride))
            terms.append(s.cast(term, "BIGINT") if combinations > 2**31 else term)
            for group, member in enumerate(groups.members):
                codes[group] += stride * bins.values.index(member[position])
        if combinations == len(groups) and codes == sorted(codes):
            return s.add(*terms)
        return self.dialect.match(s.add(*terms), [s.node(code) for code in codes], range(len(groups)), None)


def _missing_output(bins: Bins, outputs: Sequence[int]) -> int | None:
    return None if bins.missing_bin is None else outputs[bins.missing_bin]
