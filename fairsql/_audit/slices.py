"""Slices: the sets of rows that `by=` and `period=` make, each of which is judged by itself."""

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
from fairsql._model.roles import BLANK_LABEL, Groups
from fairsql._roles.bins_option import BinsArgument, with_bands
from fairsql._sql import syntax as s
from fairsql._sql.syntax import Expr
from fairsql._sql.values import ValueExpressions
from fairsql._tables.source import Source

MAX_SLICES = 1000
_SECONDS_PER_DAY = 86_400

SliceKey = Native | tuple[Native, ...]


@dataclass(frozen=True)
class Slices:
    """The slices that a table has. Each goes by its index."""

    keys: Groups  # the values of each slice; a date that is cut to a period is the period's first day
    names: tuple[str, ...]  # of the columns in `by=`
    period: str | None = None
    dated: tuple[int, ...] = ()  # the positions of the columns that are cut to the period

    def __len__(self) -> int:
        return len(self.keys)

    def key(self, index: int) -> SliceKey:
        """Return the slice's key in `Audit.by`: its value, or a tuple for several columns."""
        values = self.keys.native(index)
        return values if len(values) > 1 else values[0]

    def labels(self, index: int) -> list[str]:
        """Return the slice's value in each column, as it is printed."""
        labels = [column.show(value) for column, value in zip(self.keys.columns, self.keys.members[index], strict=True)]
        for position in self.dated:
            start = self.keys.native(index)[position]
            if isinstance(start, date):
                labels[position] = _period_name(start, self.period)
        return labels

    def show(self, index: int) -> str:
        return " / ".join(self.labels(index))

    def label(self, index: int) -> str:
        """Like `show`, but in the words of `Groups.label`."""
        values = zip(self.labels(index), self.keys.members[index], strict=True)
        return " / ".join(BLANK_LABEL if value is None else label for label, value in values)

    def where(self, index: int) -> str:
        """Return a phrase that names the slice, such as "region is 'north'"."""
        columns = zip(self.names, self.labels(index), self.keys.members[index], strict=True)
        return " and ".join(f"{name} is {'NULL' if value is None else repr(label)}" for name, label, value in columns)


@dataclass(frozen=True)
class SliceColumns:
    """The columns that make the slices, before the table has been counted."""

    source: Source  # with a column added for each date that is cut to a period
    columns: tuple[Column, ...]  # those to count by
    names: tuple[str, ...]  # as in `by=`
    period: str | None
    dated: tuple[int, ...]
    notes: tuple[Note, ...]

    @staticmethod
    def of(source: Source, options: SliceOptions, bins: BinsArgument | None = None) -> "SliceColumns":
        named = columns_named(source, "by", options.by, bins)
        period = options.period
        dated = tuple(i for i, column in enumerate(named) if period and column.kind in TIME_KINDS and not column.bands)
        if period and not dated:
            types = "".join(f" {column.name!r} is {source.types.get(column.name, column.kind)}." for column in named)
            raise FairSQLError(f"period= cuts dates, so by= must name a date or timestamp column.{types}")

        starts = {Column(f"period_{i}", "date"): period_start(source.values, named[i], str(period)) for i in dated}
        source, start_columns = with_columns(source, starts)
        columns = list(named)
        for position, start_column in zip(dated, start_columns, strict=True):
            columns[position] = start_column
        zoned = [named[position] for position in dated if named[position].kind == "instant"]
        notes = tuple(Note("period", f"{column.name} is cut to periods in UTC.") for column in zoned)
        return SliceColumns(source, tuple(columns), tuple(column.name for column in named), period, dated, notes)

    def slices(self, counted: Crosstab) -> Slices | None:
        """Return the slices that have rows, or None if the table is not sliced."""
        if not self.columns or not len(counted.rows):
            return None
        slice_count = len(set(counted.members(self.columns)))
        if slice_count > MAX_SLICES:
            raise FairSQLError(
                f"by= gives {slice_count:,} slices of {listing(self.names)}, and the limit is {MAX_SLICES:,}. "
                "Use fewer or coarser columns; period= cuts dates to a month or a year."
            )
        return Slices(counted.groups(self.columns, MAX_SLICES), self.names, self.period, self.dated)


def slice_axis(counted: Crosstab, slices: Slices | None) -> tuple[Ints, int]:
    """Return each entry's slice and the number of slices, for `Crosstab.summed`. An unsliced table is one slice."""
    if slices is None:
        return np.zeros_like(counted.rows), 1
    return counted.group_indexes(slices.keys), len(slices)


def columns_named(
    source: Source, option: str, names: str | Sequence[str] | None, bins: BinsArgument | None
) -> tuple[Column, ...]:
    """Return the columns that an option names, with the bands that `bins=` gives them."""
    columns = dict.fromkeys(source.usable_column(name, f"{option}=") for name in names_in(option, names))
    return with_bands(source, list(columns), bins)


def with_columns(source: Source, derived: Mapping[Column, Expr]) -> tuple[Source, list[Column]]:
    """Return the source with more columns, and those columns. A name that is taken gets underscores at its end."""
    taken = {column.name.lower() for column in source.columns}
    added = {}
    for column, value in derived.items():
        name = column.name
        while name in taken:
            name += "_"
        added[Column(name, column.kind)] = value
    if not added:
        return source, []
    relation = s.extend(source.relation, {column.name: value for column, value in added.items()})
    return replace(source, relation=relation, columns=(*source.columns, *added)), list(added)


def period_start(values: ValueExpressions, column: Column, period: str) -> Expr:
    """Return the period's first day. It is computed from the epoch, so that the session's time zone plays no part."""
    days = s.cast(s.call("floor", s.div(values.value(column), _SECONDS_PER_DAY)), "INT")
    if period == "week":
        # Engines and their settings disagree on a week's first day. Day 0 was a Thursday, three days after a Monday.
        weeks = s.cast(s.call("floor", s.div(s.add(days, 3), 7)), "INT")
        days = s.sub(s.mul(weeks, 7), 3)
    day = values.dialect.date_from_days(days)
    return day if period in ("day", "week") else values.dialect.truncate_date(day, period)


def _period_name(start: date, period: str | None) -> str:
    day = start.isoformat()
    names = {
        "day": day,
        "week": f"week of {day}",
        "month": day[:7],
        "quarter": f"{day[:4]}-Q{(start.month + 2) // 3}",
        "year": day[:4],
    }
    return names[str(period)]
