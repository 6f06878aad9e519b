"""The parts of a table that are each judged by themselves."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from fairsql._audit.options import SliceOptions
from fairsql._counting.crosstab import Crosstab
from fairsql._model.arrays import Ints
from fairsql._model.columns import TIME_KINDS, Column, Native
from fairsql._model.errors import FairSQLError, listing
from fairsql._model.notes import Note
from fairsql._model.options import names_in
from fairsql._model.roles import Groups
from fairsql._roles.bins_option import BinsArgument, with_bands
from fairsql._sql import syntax as s
from fairsql._sql.syntax import Expr
from fairsql._sql.values import Values
from fairsql._tables.source import Source

MAX_SLICES = 1000
_SECONDS_PER_DAY = 86_400


SliceKey = Native | tuple[Native, ...]


@dataclass(frozen=True)
class Slices:
    parts: Groups  # of the columns that are read, which for a period are derived ones
    names: tuple[str, ...]  # of the user's columns
    period: str | None = None
    dated: tuple[int, ...] = ()  # the positions of the columns that are cut to the period

    def __len__(self) -> int:
        return len(self.parts)

    def key(self, part: int) -> SliceKey:
        native = self.parts.native(part)
        return native if len(native) > 1 else native[0]

    def labels(self, part: int) -> list[str]:
        return [
            _period_name(native, self.period) if i in self.dated and isinstance(native, date) else column.show(value)
            for i, (column, value, native) in enumerate(
                zip(self.parts.columns, self.parts.members[part], self.parts.native(part), strict=True)
            )
        ]

    def show(self, part: int) -> str:
        return " / ".join(self.labels(part))

    def where(self, part: int) -> str:
        """As a phrase: region is 'north'."""
        named = zip(self.names, self.labels(part), self.parts.members[part], strict=True)
        return " and ".join(f"{name} is {'NULL' if value is None else repr(label)}" for name, label, value in named)


@dataclass(frozen=True)
class Slicing:
    source: Source  # with the columns
    columns: tuple[Column, ...]
    names: tuple[str, ...]
    period: str | None
    dated: tuple[int, ...]
    notes: tuple[Note, ...]

    def slices(self, counted: Crosstab) -> Slices | None:
        if not self.columns or not len(counted.rows):
            return None
        if (found := len(set(counted.members(self.columns)))) > MAX_SLICES:
            raise FairSQLError(
                f"by= gives {found:,} slices of {listing(self.names)}, and the limit is {MAX_SLICES:,}. "
                "Use fewer or coarser columns; period= cuts dates to a month or a year."
            )
        return Slices(counted.groups(self.columns, MAX_SLICES), self.names, self.period, self.dated)


def slicing(source: Source, options: SliceOptions, bins: BinsArgument | None = None) -> Slicing:
    own = columns_named(source, "by", options.by, bins)
    period = options.period
    dated = tuple(i for i, column in enumerate(own) if period and column.kind in TIME_KINDS and not column.bands)
    if period and not dated:
        held = "".join(f" {c.name!r} is {source.types.get(c.name, c.kind)}." for c in own)
        raise FairSQLError(f"period= cuts dates, so by= must name a date or timestamp column.{held}")
    starts = {Column(f"period_{i}", "date"): period_start(source.values, own[i], str(period)) for i in dated}
    source, derived = with_columns(source, starts)
    read = dict(enumerate(own)) | dict(zip(dated, derived, strict=True))
    notes = [Note("period", f"{own[i].name} is cut to periods in UTC.") for i in dated if own[i].kind == "instant"]
    return Slicing(source, tuple(read.values()), tuple(c.name for c in own), period, dated, tuple(notes))


def columns_named(
    source: Source, option: str, names: str | Sequence[str] | None, bins: BinsArgument | None
) -> tuple[Column, ...]:
    found = dict.fromkeys(source.usable(name, f"{option}=") for name in names_in(option, names))
    return with_bands(source, list(found), bins)


def slice_numbers(counted: Crosstab, slices: Slices | None) -> tuple[Ints, int]:
    """Each entry's slice, and how many there are. A table that is not sliced is one."""
    return (counted.numbers_in(slices.parts), len(slices)) if slices else (np.zeros_like(counted.rows), 1)


def _period_name(start: date, period: str | None) -> str:
    day = start.isoformat()
    names = {"week": f"week of {day}", "month": day[:7], "quarter": f"{day[:4]}-Q{(start.month + 2) // 3}"}
    return day[:4] if period == "year" else names.get(str(period), day)


def with_columns(source: Source, derived: Mapping[Column, Expr]) -> tuple[Source, list[Column]]:
    """The source with more columns, each renamed as far as is needed to be new."""
    taken, added = {column.name.lower() for column in source.columns}, {}
    for column, value in derived.items():
        name = column.name
        while name in taken:
            name += "_"
        added[Column(name, column.kind)] = value
    if not added:
        return source, []
    relation = s.extend(source.relation, {column.name: value for column, value in added.items()})
    return replace(source, relation=relation, columns=(*source.columns, *added)), list(added)


def period_start(values: Values, column: Column, period: str) -> Expr:
    """A date. It is reached through the epoch, so that the session's time zone plays no part."""
    days = s.cast(s.call("floor", s.div(values.value(column), _SECONDS_PER_DAY)), "INT")
    day = s.add(s.cast(s.string("1970-01-01"), "DATE"), days)
    return day if period == "day" else s.cast(s.call("date_trunc", s.string(period), day), "DATE")
