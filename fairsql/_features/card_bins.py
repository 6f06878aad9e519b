"""Turn the rows that a given scorecard has for one feature into that feature's bins and points."""

import math
import re
import sys
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from fairsql._features import bin_words
from fairsql._features.bin_words import Interval, UnreadableError, Word, exact_number, read_interval, read_number
from fairsql._model.bins import Bins, Categories, Ranges
from fairsql._model.columns import LARGEST_CUT, LARGEST_EXACT_INTEGER, Column, Value, band_start, key_of
from fairsql._model.errors import FairSQLError
from fairsql._model.floats import aliases_of, as_written
from fairsql._tables.card_table import CardRow, CardTable

_JOINED = "%,%"  # scorecardpy's separator
_STEPS = {"integer": 1, "date": 86_400}  # between the neighbouring values of a column
_SPECIAL_CODE = re.compile(r"special\s+(.+)", re.IGNORECASE)


class CardBins(NamedTuple):
    bins: Bins
    rows: tuple[CardRow | None, ...]  # for each bin. None is a range beyond the card's lowest or highest


class _Range(NamedTuple):
    interval: Interval
    name: str
    row: CardRow | None


@dataclass(frozen=True)
class CardFeature:
    """A column, and what the card says about it."""

    card: CardTable
    column: Column
    rows: tuple[CardRow, ...]
    codes: tuple[float, ...]  # from `special=`
    categorical: bool  # whether `categorical=` names it

    @property
    def has_ranges(self) -> bool:
        if self.categorical or self.column.kind in ("text", "boolean"):
            return False
        return any(self._interval(word) for row in self.rows for word in self._words(row))

    @property
    def possible_categories(self) -> list[Value]:
        """Every value that the rows may stand for, so that each is counted by itself however rare it is."""
        if self.column.kind != "text":
            bins = self.categories(()).bins
            assert isinstance(bins, Categories)
            return list(bins.values)
        texts = [row.bin for row in self.rows]
        for row in self.rows:
            with suppress(FairSQLError):  # the whole cell may yet be one of the table's values
                texts += [word.text for word in self._words(row)]
        return list(dict.fromkeys(texts))

    @contextmanager
    def _reading(self, row: CardRow) -> Iterator[None]:
        try:
            yield
        except UnreadableError as problem:
            raise self.card.error(row, str(problem)) from None

    def _words(self, row: CardRow, in_table: Collection[Value] = ()) -> list[Word]:
        """Split a row's bin into its entries. `in_table` are the keys of the column's values, which may hold commas."""
        text = row.bin
        is_text = self.column.kind == "text"
        with self._reading(row):
            if not text:
                raise UnreadableError("it has no bin. For the rows that have no value, write missing.")
            if self.card.writer == "scorecardpy" and _JOINED in text:
                return [Word(piece.strip()) for piece in text.split(_JOINED)]
            if key_of(text) in in_table and not (text.startswith('"') and text.endswith('"')):
                return [Word(text)]
            any_items = self.card.writer == "optbinning" or (self.categorical and not text.startswith("("))
            if array := bin_words.read_array(text, any_items=any_items and text[-1] != ")"):
                return array
            if not is_text:
                return self._number_words(text)
            return _rejoined(bin_words.read_list(text), in_table)

    def _number_words(self, text: str) -> list[Word]:
        """An interval holds a comma of its own, so it is taken off before the rest is split."""
        first, rest = re.fullmatch(r"([\[(][^\])]*[\])])?\s*,?(.*)", text, re.DOTALL).groups()  # type: ignore[union-attr]
        if re.search(r"\d,\d", rest) and '"' not in rest:
            raise UnreadableError(
                "a comma between digits may be a decimal mark, group thousands or make a list. Write numbers with a "
                "decimal point and no grouping, and put a space after each comma of a list."
            )
        return [*([Word(first)] if first else []), *bin_words.read_list(rest.strip())]

    def _interval(self, word: Word) -> Interval | None:
        return None if word.quoted else read_interval(self.column, word.text)

    def _number(self, row: CardRow, text: str) -> float:
        number = read_number(self.column, text)
        if number is None:
            example = "[2024-01-01, 2025-01-01)" if self.column.family == "time" else "[25, 40), under 25 or 3"
            if self.column.kind == "boolean":
                example = "true or false"
            raise self.card.error(
                row,
                f"{text!r:.80} cannot be read as a bin of {self.column.kind} values. Write it as in {example}, or as "
                "missing, special or other.",
            )
        return as_written(number)

    def _special_codes(self, row: CardRow, word: Word) -> Sequence[float] | None:
        """Return the codes that a word stands for, or None if it is not about special codes."""
        if word.quoted:
            return None
        if word.keyword == "special":
            named = {self._number(other, match[1]) for other, match in self._rows_of_single_codes()}
            if not self.codes and (row.had_rows or self.card.writer != "optbinning"):  # which always has this row
                raise self.card.error(
                    row,
                    f"it does not say which values are special. Name them, as in special={ {self.column.name: [-9]} }, "
                    "or write them in the row.",
                )
            return [code for code in self.codes if code not in named]
        match = _SPECIAL_CODE.fullmatch(word.text) if self.column.kind != "text" else None
        return [self._number(row, match[1])] if match else None

    def _rows_of_single_codes(self) -> list[tuple[CardRow, re.Match[str]]]:
        if self.column.kind == "text":
            return []
        matches = [(row, _SPECIAL_CODE.fullmatch(word.text)) for row in self.rows for word in self._words(row)]
        return [(row, match) for row, match in matches if match]

    def _claim(self, claimed: dict[Value, CardRow], value: Value, row: CardRow) -> None:
        if (earlier := claimed.setdefault(key_of(value), row)) is not row:
            shown = "a missing value" if value is None else repr(self.column.show(value))
            raise self.card.error(row, f"it overlaps {earlier}, since both hold {shown}. Keep it in one of them.")

    def _require_a_bin_for_each_code(self, claimed: Collection[Value]) -> None:
        if lacking := [code for code in self.codes if code not in claimed]:
            code = exact_number(self.column, lacking[0])
            raise self.card.error(
                self.rows[-1],
                f"special= gives this feature the code {code}, and the card has no points for it. Add a row with the "
                f"bin 'special {code}', or give special= only for the columns that have one.",
            )

    def ranges(self) -> CardBins:
        """Return the bins of a feature that `has_ranges`."""
        ranges: list[_Range] = []
        claimed: dict[Value, CardRow] = {}  # the special codes, and None for a missing value
        for row in self.rows:
            for word in self._words(row):
                if word.keyword == "other":
                    raise self.card.error(row, "other is for categories, and this feature has ranges. Name the range.")
                if interval := self._interval(word):
                    ranges.append(_Range(interval, word.text, row))
                    continue
                values: Sequence[Value] | None = [None] if word.keyword == "missing" else self._special_codes(row, word)
                if values is None:
                    number = self._number(row, word.text)
                    if number not in self.codes and self.card.writer != "scorecardpy":
                        ranges.append(_Range(Interval(number, number, True, True), word.text, row))
                        continue
                    values = [number]
                for value in values:
                    self._require_in_range(row, value)
                    self._claim(claimed, value, row)
        self._require_a_bin_for_each_code(claimed)

        ranges = self._in_order(ranges)
        cuts, cuts_start_bins = _cuts(ranges)
        codes = sorted(code for code in claimed if isinstance(code, float))
        names = tuple(entry.name for entry in ranges)
        bins = Ranges(self.column, cuts, None in claimed, (), tuple(codes), cuts_start_bins, names=names)
        rows = [*(entry.row for entry in ranges), *(claimed[code] for code in codes)]
        return CardBins(bins, (*rows, claimed[None]) if bins.missing else tuple(rows))

    def _require_in_range(self, row: CardRow, number: Value) -> None:
        if isinstance(number, float) and not abs(number) < LARGEST_CUT:
            raise self.card.error(
                row, f"{number:g} is too large for a code or the start of a range. Use inf for no end."
            )

    def _in_order(self, ranges: list[_Range]) -> list[_Range]:
        """Sort the ranges, check that each starts where the last stops, and add what lies beyond them."""
        for interval, _, row in ranges:
            assert row
            is_point = interval.low == interval.high and interval.low in interval and math.isfinite(interval.low)
            if not (interval.low < interval.high or is_point):
                raise self.card.error(row, "no value lies in this range. Write its lower end first.")
            if interval.includes_low and math.isfinite(interval.low):
                self._require_in_range(row, interval.low)
        ranges = sorted(ranges, key=lambda entry: (entry.interval.low, not entry.interval.includes_low))
        for lower, upper in pairwise(ranges):
            self._require_adjacent(lower, upper)
        first = ranges[0].interval
        last = ranges[-1].interval
        if math.isfinite(first.low):
            name = f"{'under' if first.includes_low else '<='} {exact_number(self.column, first.low)}"
            ranges.insert(0, _Range(Interval(-math.inf, first.low, False, not first.includes_low), name, None))
        if math.isfinite(last.high):
            name = f"{'>' if last.includes_high else '>='} {exact_number(self.column, last.high)}"
            ranges.append(_Range(Interval(last.high, math.inf, not last.includes_high, False), name, None))
        return ranges

    def _require_adjacent(self, lower: _Range, upper: _Range) -> None:
        assert upper.row
        stop = lower.interval.high
        start = upper.interval.low
        includes = lower.interval.includes_high + upper.interval.includes_low
        hint = ""
        if any(entry.interval.low == entry.interval.high for entry in (lower, upper)):
            hint = " For a code, write the bin as in 'special -9'."
        if start < stop or (start == stop and includes == 2):
            problem = f"it overlaps {lower.row}. Let one range start where the other stops.{hint}"
            raise self.card.error(upper.row, problem)
        # Whole numbers and dates leave nothing between 18 to 25 and 26 to 40.
        step = _STEPS.get(self.column.kind)
        are_neighbours = step and includes == 2 and start == stop + step and not stop % step
        if not (are_neighbours or (start == stop and includes == 1)):
            ends = dict.fromkeys(exact_number(self.column, end) for end in (stop, start))
            gap = f"{'from' if len(ends) > 1 else 'at'} {' to '.join(ends)}"
            problem = f"there is a gap {gap}, between it and {lower.row}. Let one range start where the other stops."
            raise self.card.error(upper.row, problem + hint)

    def categories(self, table_values: Sequence[Value]) -> CardBins:
        """Return the bins of a feature without ranges. The table's values tell a category from a list or a keyword."""
        in_table = {key_of(value): value for value in table_values} if self.column.kind == "text" else {}
        self._require_no_ranges_of_text(in_table)
        entries = [(row, word) for row in self.rows for word in self._words(row, in_table)]
        entries = self._with_keywords_settled(entries, in_table)
        claimed: dict[Value, CardRow] = {}
        spellings: dict[Value, Value] = {}
        other: CardRow | None = None
        for row, word in entries:
            if word.keyword == "other":
                if other:
                    raise self.card.error(row, f"it overlaps {other}, since both are other. Keep one of them.")
                other = row
                continue
            for value in self._values(row, word):
                self._claim(claimed, value, row)
                spellings[key_of(value)] = in_table.get(key_of(value), value) if key_of(value) is not None else None
        self._require_a_bin_for_each_code(claimed)

        rows = list(dict.fromkeys(claimed.values()))
        index_of = {row: index for index, row in enumerate(rows)}
        merged = tuple(index_of[row] for row in claimed.values()) if len(claimed) > len(rows) else ()
        bins = Categories(self.column, tuple(spellings.values()), other is not None, merged, aliases_of(claimed))
        if not bins.size:
            raise self.card.error(self.rows[0], "this feature has no bin that holds a value. Add its rows.")
        return CardBins(bins, (*rows, other) if other else tuple(rows))

    def _require_no_ranges_of_text(self, in_table: Collection[Value]) -> None:
        """Refuse ranges for numbers that the table holds as text, which would all be in no bin."""
        as_numbers = Column(self.column.name, "number")
        numbers = [read_number(as_numbers, key) for key in in_table if isinstance(key, str)]
        for row in self.rows:
            interval = None if key_of(row.bin) in (*in_table, "any") else read_interval(as_numbers, row.bin)
            if interval and any(number is not None and number in interval for number in numbers):
                raise self.card.error(row, "it is a range, and the column is text. Cast it to a number in a view.")

    def _values(self, row: CardRow, word: Word) -> Sequence[Value]:
        if word.keyword == "missing":
            return [None]
        if (codes := self._special_codes(row, word)) is not None:
            return codes
        if self.column.kind == "text":
            return [word.text]
        if self.column.kind == "boolean" and (interval := self._interval(word)):
            return [value for value in (0.0, 1.0) if value in interval]
        number = self._number(row, word.text)
        fits = {"integer": number.is_integer() and abs(number) <= LARGEST_EXACT_INTEGER, "boolean": number in (0, 1)}
        if not fits.get(self.column.kind, True):
            raise self.card.error(row, f"the column is {self.column.kind}, so it cannot hold {word.text!r:.80}.")
        return [number]

    def _with_keywords_settled(
        self, entries: list[tuple[CardRow, Word]], in_table: dict[Value, Value]
    ) -> list[tuple[CardRow, Word]]:
        """Put `missing`, `other` or `special` in quotes where it means the table's category of that name.

        Where any of a feature's categories is in quotes, the keywords need no such guess.
        """
        if any(word.quoted for _, word in entries):
            return entries
        listed = {key_of(word.text) for _, word in entries}
        has_unlisted = any(key is not None and key not in listed for key in in_table)
        others = [position for position, (_, word) in enumerate(entries) if word.keyword == "other"]
        # Model.scorecard lists the bin `other` last, and in lower case.
        has_other_bin = bool(others) and ("other" not in in_table or has_unlisted or len(others) > 1)
        has_other_bin = has_other_bin and self.card.writer != "scorecardpy"
        settled = []
        for position, (row, word) in enumerate(entries):
            category = Word(word.text, quoted=True)
            if word.keyword == "other":
                settled.append((row, word if has_other_bin and position == others[-1] else category))
            elif word.keyword == "missing" and "missing" in in_table:
                is_repeated = sum(other.keyword == "missing" for _, other in entries) > 1
                if is_repeated or (has_other_bin and None in in_table):
                    raise self.card.error(
                        row,
                        'the column holds the text "missing", so this may mean that text or no value at all. Put the '
                        "categories in double quotes, as save_scorecard does.",
                    )
                settled += [(row, category), *([(row, word)] if None in in_table else [])]
            else:
                settled.append((row, category if word.keyword in in_table and word.keyword else word))
        return settled


def _rejoined(words: list[Word], in_table: Collection[Value]) -> list[Word]:
    """Join the neighbours in a list that together spell one of the table's values, such as `Smith, John`."""
    longest = 1 + max((key.count(",") for key in in_table if isinstance(key, str)), default=0)
    joined = []
    start = 0
    while start < len(words):
        length = 1
        word = words[start]
        for stop in range(start + 2, min(start + longest, len(words)) + 1):
            pieces = words[start:stop]
            for comma in (", ", ","):
                text = comma.join(piece.text for piece in pieces)
                if key_of(text) in in_table and not any(piece.quoted for piece in pieces):
                    length = len(pieces)
                    word = Word(text)
        joined.append(word)
        start += length
    return joined


def _cuts(ranges: Sequence[_Range]) -> tuple[tuple[float, ...], bool]:
    """Return the cuts between adjacent ranges, and whether each starts a bin."""
    starts = [entry.interval for entry in ranges[1:]]
    if starts and all(start.includes_low for start in starts):
        return tuple(start.low for start in starts), True
    # All cuts must then end a bin. So one that starts a bin is moved to the number just before it.
    return tuple(_just_below(start.low) if start.includes_low else start.low for start in starts), False


def _just_below(cut: float) -> float:
    # The number before 0 is subnormal, and not every engine reads those.
    return math.nextafter(band_start(cut), -math.inf) if cut else -sys.float_info.min
