"""How a column's values map to numbered bins."""

import math
import sys
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from itertools import pairwise

from fairsql._model.columns import Column, Record, Value, band_names, band_start, key_of
from fairsql._model.floats import Aliases

MAX_CATEGORIES = 256


class Categories(Record, frozen=True, tag="categories"):
    """A bin for each value, commonest first. Each value is in its commonest spelling, and None is the missing one."""

    column: Column
    values: tuple[Value, ...]
    other: bool = False  # whether a last bin takes every value that is not listed
    merged: tuple[int, ...] = ()  # each value's bin, if some values share one
    aliases: Aliases = ()  # of numeric values

    @property
    def bin_indexes(self) -> tuple[int, ...]:
        """The bin of each of the `values`."""
        return self.merged or tuple(range(len(self.values)))

    @property
    def size(self) -> int:
        """The number of bins."""
        return len(set(self.bin_indexes)) + self.other

    @property
    def keys(self) -> list[Value]:
        """The `values` in the form in which they are matched."""
        return [key_of(value) for value in self.values]

    @property
    def bin_by_value(self) -> dict[Value, int]:
        """The bin of each value as it is spelled, and of each alias."""
        listed: dict[Value, int] = dict(zip(self.values, self.bin_indexes, strict=True))
        return listed | {alias: listed[value] for alias, value in self.aliases}

    @property
    def missing_bin(self) -> int | None:
        return self.bin_indexes[self.values.index(None)] if None in self.values else None

    @property
    def rising(self) -> list[int]:
        """The bins that have an order, from the lowest value up. Among categories, only false and true have one."""
        if self.column.kind != "boolean" or self.merged:
            return []
        return [self.values.index(value) for value in (0, 1) if value in self.values]

    def value_finder(self) -> Callable[[Value], int | None]:
        """Return a function that gives a value's bin, or None for a value that is in no bin."""
        bin_by_key = {key_of(value): index for value, index in self.bin_by_value.items()} | {None: self.missing_bin}
        other_bin = self.size - 1 if self.other else None
        return lambda value: bin_by_key.get(key_of(value), other_bin)

    def labels(self) -> list[str]:
        """Return the name of each bin, as a scorecard shows it."""
        names_by_bin: dict[int, list[str]] = {}
        for index, value in zip(self.bin_indexes, self.values, strict=True):
            names_by_bin.setdefault(index, []).append("missing" if value is None else self.column.show(value))
        labels = [", ".join(names_by_bin[index]) for index in sorted(names_by_bin)]
        return [*labels, "other"] if self.other else labels


class Ranges(Record, frozen=True, tag="ranges"):
    """Bin i holds the numbers above cut i - 1 and up to cut i. Then come the special codes, then the missing bin."""

    column: Column
    cuts: tuple[float, ...]
    missing: bool  # whether there is a missing bin
    common: tuple[float, ...] = ()  # the values, commonest first, if they are few: they name bins and speed up scoring
    special: tuple[float, ...] = ()  # codes that have a bin each
    cuts_start_bins: bool = False  # true of the user's own cuts: a number on a cut is in the bin above it
    aliases: Aliases = ()  # of special codes, and of learned cuts
    names: tuple[str, ...] = ()  # a given scorecard's own words for the ranges

    @property
    def size(self) -> int:
        """The number of bins."""
        return len(self.cuts) + 1 + len(self.special) + self.missing

    @property
    def missing_bin(self) -> int | None:
        return self.size - 1 if self.missing else None

    @property
    def rising(self) -> list[int]:
        """The bins that have an order, from the lowest value up."""
        return list(range(len(self.cuts) + 1))

    @property
    def bin_by_code(self) -> dict[float, int]:
        """The bin of each special code, and of each alias of one."""
        codes = {code: index for index, code in enumerate(self.special, start=len(self.cuts) + 1)}
        return codes | {alias: codes[number] for alias, number in self.aliases if number in codes}

    @property
    def limits(self) -> tuple[float, ...]:
        """What numbers are compared with: each cut, moved just enough to put its FLOAT on the same side as itself."""
        if self.cuts_start_bins:
            return tuple(map(band_start, self.cuts))
        if not self.aliases:
            return self.cuts
        raised = {number: alias for alias, number in self.aliases if alias > number and number not in self.special}
        return tuple(raised.get(cut, cut) for cut in self.cuts)

    @property
    def edges(self) -> tuple[float, ...]:
        """The lowest number in each range, and then infinity."""
        starts = self.limits if self.cuts_start_bins else map(_next_number, self.limits)
        return (-math.inf, *starts, math.inf)

    def number_finder(self) -> Callable[[float], int]:
        """Return a function that gives the bin of a number that is not missing."""
        codes = self.bin_by_code
        limits = self.limits
        search = bisect_right if self.cuts_start_bins else bisect_left
        return lambda number: codes[number] if number in codes else search(limits, number)

    def bin_of(self, number: float) -> int:
        return self.number_finder()(number)

    def bins_of(self, numbers: Iterable[float]) -> list[int]:
        return list(map(self.number_finder(), numbers))

    def labels(self) -> list[str]:
        """Return the name of each bin, as a scorecard shows it."""
        codes = [f"special {self.column.show(code)}" for code in self.special]
        return [*self._range_labels(), *codes, *(["missing"] if self.missing else [])]

    def _range_labels(self) -> list[str]:
        if self.names:
            return list(self.names)
        cuts = [self.column.show(cut) for cut in self.cuts]
        if cuts and self.cuts_start_bins:
            return band_names(cuts)
        ordinary = sorted(set(self.common) - set(self.bin_by_code))
        if self.bins_of(ordinary) == self.rising:  # each range holds one value, which is the plainest name for it
            return [self.column.show(value) for value in ordinary]
        if not cuts:
            return ["any"]
        return [f"<= {cuts[0]}", *(f"({low}, {high}]" for low, high in pairwise(cuts)), f"> {cuts[-1]}"]


def _next_number(number: float) -> float:
    """Return the next higher number, passing over the subnormal ones around 0, which not every engine reads."""
    following = math.nextafter(number, math.inf)
    if abs(following) < sys.float_info.min:
        return 0.0 if number < 0 else sys.float_info.min
    return following


Bins = Categories | Ranges
