"""The columns by which an audit counts, whoever made the decisions."""

from dataclasses import dataclass, replace

import numpy as np

from fairsql._audit.options import GroupOptions, scope_of
from fairsql._audit.outcomes import Outcomes, Strata
from fairsql._audit.scores import SparseSums
from fairsql._audit.slices import Slicing, columns_named, slice_numbers, slicing
from fairsql._counting.crosstab import MAX_COMBINATIONS, Crosstab
from fairsql._counting.spellings import lookalike_groups
from fairsql._model.arrays import NO, UNKNOWN, YES, Ints
from fairsql._model.columns import Column
from fairsql._model.errors import FairSQLError, listing
from fairsql._model.notes import Note
from fairsql._model.options import Names
from fairsql._roles.bins_option import bins_by_column, with_bands
from fairsql._roles.inference import privileged_group, sensitive_columns
from fairsql._tables.source import Source

MAX_AUDIT_GROUPS = 1000


@dataclass(frozen=True)
class AuditColumns:
    sensitive: tuple[Column, ...]
    control: tuple[Column, ...]
    slicing: Slicing
    options: GroupOptions

    @staticmethod
    def of(source: Source, names: Names | None, options: GroupOptions, own: tuple[Column, ...] = ()) -> "AuditColumns":
        """A model's `own` sensitive columns keep their bands, unless `bins` gives others."""
        bands = {found: column.bands for column in own if (found := source.find(column.name))}
        plain = sensitive_columns(source, names)
        sensitive = tuple(
            cut if cut.bands else Column(column.name, column.kind, bands.get(column, ()))
            for column, cut in zip(plain, with_bands(source, plain, options.bins), strict=True)
        )
        control = columns_named(source, "control", options.control, options.bins)
        layout = AuditColumns(sensitive, control, slicing(source, options, options.bins), options)
        if both := [column.name for column in control if column in sensitive]:
            raise FairSQLError(f"control= cannot name {listing(both)}, which makes the groups that are compared.")
        used = {*(column.name for column in (*sensitive, *control)), *layout.slicing.names}
        if idle := [column.name for column in bins_by_column(source, options.bins) if column.name not in used]:
            raise FairSQLError(f"bins= cuts {listing(idle)}, which is not in sensitive=, by= or control=.")
        return layout

    @property
    def source(self) -> Source:
        return self.slicing.source

    @property
    def keys(self) -> list[Column]:
        return [*self.sensitive, *self.slicing.columns, *self.control]

    def outcomes(self, counted: Crosstab, decided: Ints, labelled: Ints) -> Outcomes:
        groups, slices = counted.groups(self.sensitive, MAX_AUDIT_GROUPS), self.slicing.slices(counted)
        scope, notes = scope_of(groups, self.options)
        strata = None
        if self.control:
            stratum = counted.numbers_in(counted.groups(self.control, MAX_COMBINATIONS))
            sums = np.stack([decided == YES, decided == NO], axis=1) * (counted.weights / counted.unit)[:, None]
            cells = SparseSums(slice_numbers(counted, slices)[0], stratum, counted.numbers_in(groups), sums)
            strata = Strata(tuple(column.name for column in self.control), cells)
        said = (*notes, *self.slicing.notes, *lookalike_groups(groups))
        return replace(Outcomes.of(counted, groups, decided, labelled, slices), scope=scope, strata=strata, notes=said)


def privileged_in(outcomes: Outcomes, given: object, unit: int) -> int | None:
    by_label = np.rint(outcomes.counts.sum(axis=1)[:, :UNKNOWN] * unit).astype(np.int64)
    return privileged_group(outcomes.groups, given, by_label)


def weighting(name: str) -> Note:
    return Note("weight", f"Each row counts as {name} copies of itself, in intervals and tests too.")
