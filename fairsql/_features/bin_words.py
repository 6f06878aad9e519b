"""The words for a bin in a scorecard's table: how they are read, and how to write them so that they read back."""

import ast
import json
import math
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import pairwise

from fairsql._model.bins import Bins, Categories, Ranges
from fairsql._model.columns import TIME_KINDS, Column, Value, band_names

KEYWORDS = ("missing", "other", "special")

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?|[-+]?inf(inity)?", re.IGNORECASE)
# Each form of an interval, and whether it includes its low and its high end.
_INTERVALS = [
    (r"any", False, False),
    (r"\[(?P<low>[^,;]+)[,;](?P<high>[^,;]+)\]", True, True),
    (r"\[(?P<low>[^,;]+)[,;](?P<high>[^,;]+)\)", True, False),
    (r"\((?P<low>[^,;]+)[,;](?P<high>[^,;]+)\]", False, True),
    (r"\((?P<low>[^,;]+)[,;](?P<high>[^,;]+)\)", False, False),
    (r"(<=|≤)(?P<high>.+)", False, True),
    (r"(<|under )(?P<high>.+)", False, False),
    (r"(>=|≥)(?P<low>.+)", True, False),
    (r"(>|over )(?P<low>.+)", False, False),
    (r"(?P<low>.+)( and over|\+)", True, False),
    (r"(?P<low>.+) to under (?P<high>.+)", True, False),
    (r"(?P<low>.+) to (?P<high>.+)", True, True),
    (r"(?P<low>-?[\d.]+) ?[-–] ?(?P<high>[\d.]+)", True, True),
]
_QUOTED = r'"(?:[^"\\]|\\.)*"'
_LIST_ITEM = re.compile(rf'\s*(?:(?P<quoted>{_QUOTED})\s*|(?P<bare>[^,"][^,]*))(?:,|\Z)', re.DOTALL)
# An array as NumPy or pandas prints it, which is what optbinning's table holds once it is saved.
_ARRAY = re.compile(r"(<\w+>\s*)?\[(?P<items>.*?)\](\s*(Length:|Categories \().*)?", re.DOTALL)
_ARRAY_ITEM = re.compile(rf"""(?:np\.\w+\()?(?:(?P<quoted>{_QUOTED}|'(?:[^'\\]|\\.)*')|(?P<bare>[^\s,()]+))\)?""")
# No spreadsheet takes text for a number, a date or a formula if it starts with a letter and has no digit.
_PLAIN_TEXT = re.compile(r"[^\W\d_]([^\W\d]|[ &/.()'-])*(?<! )")


class UnreadableError(ValueError):
    """A bin's text has no meaning. The message is a sentence with the fix."""


@dataclass(frozen=True)
class Interval:
    low: float
    high: float
    includes_low: bool
    includes_high: bool

    def __contains__(self, number: float) -> bool:
        above_low = number >= self.low if self.includes_low else number > self.low
        return above_low and (number <= self.high if self.includes_high else number < self.high)


@dataclass(frozen=True)
class Word:
    """One entry of a list. In quotes it is a category, even if it reads like a keyword or an interval."""

    text: str
    quoted: bool = False

    @property
    def keyword(self) -> str | None:
        return self.text.lower() if self.text.lower() in KEYWORDS and not self.quoted else None


def read_number(column: Column, text: str) -> float | None:
    """Return a number, date or boolean as the column's values are read, or None if the text is not one."""
    text = text.strip().lower().replace("−", "-").replace("∞", "inf")
    if column.kind == "boolean" and text in ("false", "true", "no", "yes"):
        return float(text in ("true", "yes"))
    if column.kind in TIME_KINDS and "inf" not in text and not text.startswith("epoch "):
        with suppress(ValueError, OverflowError):
            moment = datetime.fromisoformat(text.upper())
            return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
        return None
    text = text.removeprefix("epoch ")
    return float(text) + 0.0 if _NUMBER.fullmatch(text) else None


def read_interval(column: Column, text: str) -> Interval | None:
    """Return the interval that a text names, or None if it names none."""
    for pattern, includes_low, includes_high in _INTERVALS:
        if match := re.fullmatch(pattern, " ".join(text.lower().split())):
            ends = match.groupdict()
            low = read_number(column, ends["low"]) if "low" in ends else -math.inf
            high = read_number(column, ends["high"]) if "high" in ends else math.inf
            if low is not None and high is not None:
                return Interval(low, high, includes_low, includes_high)
    return None


def read_list(text: str) -> list[Word]:
    """Split a list at its commas. An entry in double quotes is read as a JSON string."""
    words = []
    position = 0
    while position < len(text):
        match = _LIST_ITEM.match(text, position)
        if match is None or (match["bare"] or "").lstrip().startswith('"'):
            raise UnreadableError("it has a stray comma or quote. Put a category that has either in double quotes.")
        try:
            words.append(Word(json.loads(match["quoted"]), True) if match["quoted"] else Word(match["bare"].strip()))
        except ValueError:
            raise UnreadableError("it has a backslash that escapes nothing. In quotes, write one as two.") from None
        position = match.end()
    return words


def read_array(text: str, *, any_items: bool) -> list[Word] | None:
    """Return the items of a printed array, or None if the text is none. Unless `any_items`, they must be in quotes."""
    match = _ARRAY.fullmatch(text)
    items = list(_ARRAY_ITEM.finditer(match["items"])) if match else []
    if not items or not (any_items or all(item["quoted"] for item in items)):
        return None
    if any(item["bare"] == "..." or (item["quoted"] or "")[1:-1].endswith("...") for item in items):
        raise UnreadableError("its list was cut short when it was printed. Pass optbinning's frame itself.")
    try:
        return [Word(ast.literal_eval(item["quoted"]) if item["quoted"] else item["bare"], True) for item in items]
    except (SyntaxError, ValueError):
        raise UnreadableError("its list cannot be read. Pass optbinning's frame itself.") from None


def exact_labels(bins: Bins) -> list[str]:
    """Return the name of each bin in words that read back as that very bin, also after a spreadsheet has saved them."""
    return _category_labels(bins) if isinstance(bins, Categories) else _range_labels(bins)


def exact_number(column: Column, number: float) -> str:
    """Return a number or a date in the fewest digits that `read_number` reads back exactly."""
    digits = repr(number).removesuffix(".0")
    if column.kind not in TIME_KINDS:
        return digits
    spellings = [column.show(number), Column(column.name, "timestamp").show(number)] if math.isfinite(number) else []
    return next((text for text in spellings if read_number(column, text) == number), f"epoch {digits}")


def _range_labels(bins: Ranges) -> list[str]:
    cuts = [exact_number(bins.column, cut) for cut in bins.cuts]
    if bins.names or not cuts:
        ranges = list(bins.names) or ["any"]
    elif bins.cuts_start_bins:
        ranges = band_names(cuts)
    else:
        ranges = [f"<= {cuts[0]}", *(f"({low}, {high}]" for low, high in pairwise(cuts)), f"> {cuts[-1]}"]
    codes = [f"special {exact_number(bins.column, code)}" for code in bins.special]
    return [*map(_safe_from_spreadsheets, ranges), *codes, *(["missing"] if bins.missing else [])]


def _safe_from_spreadsheets(name: str) -> str:
    """Respell a card's own name for a range if a spreadsheet would make a date of it, as of 1-3."""
    return re.sub(r"^(-?[\d.]+) ?[-–] ?([\d.]+)$", r"\1 to \2", name)


def _category_labels(bins: Categories) -> list[str]:
    words_by_bin: dict[int, list[str]] = {}
    for index, value in zip(bins.bin_indexes, bins.values, strict=True):
        words_by_bin.setdefault(index, []).append(_category_word(bins, value))
    labels = [", ".join(words_by_bin[index]) for index in sorted(words_by_bin)]
    return [*labels, "other"] if bins.other else labels


def _category_word(bins: Categories, value: Value) -> str:
    column = bins.column
    if value is None:
        return "missing"
    if isinstance(value, str):
        text = value
        # Beside `other`, quotes also say that `missing` and `other` are keywords, whatever values the table holds.
        is_plain = bool(_PLAIN_TEXT.fullmatch(text)) and text.lower() not in (*KEYWORDS, "true", "false")
        is_plain = is_plain and not bins.other
    elif column.kind == "boolean":
        return column.show(value)
    else:
        text = exact_number(column, value)
        is_plain = text.isdigit() and abs(value) < 1e9
    return text if is_plain else json.dumps(text, ensure_ascii=not text.isprintable())
