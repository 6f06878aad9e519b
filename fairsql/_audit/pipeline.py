"""The steps that every audit takes, whoever made the decisions.

1. `AuditColumns.of` finds the columns that make the groups, slices and strata.
2. The caller adds what it audits, a decision or a score, to `AuditColumns.source`.
3. `AuditColumns.count` counts the rows by all of those columns.
4. The caller reads from the counts which values are favorable, and says so in `CountedDecisions`.
5. `AuditColumns.outcomes` turns that into `Outcomes`.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fairsql._audit.inferred import nameable_groups
from fairsql._audit.metrics import DECISION_AXIS
from fairsql._audit.options import GroupOptions, scope_of
from fairsql._audit.outcomes import CountedDecisions, Outcomes, Strata
from fairsql._audit.score_counts import bucket_notes, rank_scores
from fairsql._audit.slices import SliceColumns, Slices, columns_named
from fairsql._counting.crosstab import MAX_COMBINATIONS, Crosstab, crosstab
from fairsql._counting.spellings import lookalike_groups
from fairsql._model.arrays import UNKNOWN
from fairsql._model.columns import Column
from fairsql._model.errors import FairSQLError, listing
from fairsql._model.notes import Note
from fairsql._model.options import Names, names_in
from fairsql._model.roles import Groups, InferredAttribute
from fairsql._roles.bins_option import bins_by_column, with_bands
from fairsql._roles.inference import privileged_group, sensitive_columns
from fairsql._roles.probabilities import inferred_attributes, require_no_other_role
from fairsql._tables.source import Source

MAX_AUDIT_GROUPS = 1000


@dataclass(frozen=True)
class AuditColumns:
    """The columns that divide an audit's rows."""

    sensitive: tuple[Column, ...]
    control: tuple[Column, ...]
    by: SliceColumns
    options: GroupOptions
    inferred: tuple[InferredAttribute, ...]

    @staticmethod
    def of(
        source: Source,
        names: Names | None,
        options: GroupOptions,
        model_columns: tuple[Column, ...] = (),
        *,
        of_model: bool = False,
    ) -> "AuditColumns":
        """Find the columns that `names` (the sensitive ones), `by=` and `control=` refer to.

        A column that is among a model's sensitive columns keeps the model's bands, unless `bins=` gives others.
        """
        model_bands = {source.find(column.name): column.bands for column in model_columns}
        inferred = inferred_attributes(source, options.inferred)
        may_lack_groups = bool(inferred) or (of_model and not model_columns)
        plain = () if may_lack_groups and not names_in("sensitive", names) else sensitive_columns(source, names)
        require_no_other_role(inferred, [column.name for column in plain])
        if inferred and options.control is not None:
            raise FairSQLError("control= needs recorded groups, so it does not go with inferred=. Slice with by=.")
        sensitive = tuple(
            banded if banded.bands else Column(column.name, column.kind, model_bands.get(column, ()))
            for column, banded in zip(plain, with_bands(source, plain, options.bins), strict=True)
        )
        control = columns_named(source, "control", options.control, options.bins)
        by = SliceColumns.of(source, options, options.bins)

        if in_both := [column.name for column in control if column in sensitive]:
            raise FairSQLError(f"control= cannot name {listing(in_both)}, which makes the groups that are compared.")
        used = {column.name for column in (*sensitive, *control)} | set(by.names)
        if unused := [column.name for column in bins_by_column(source, options.bins) if column.name not in used]:
            raise FairSQLError(f"bins= cuts {listing(unused)}, which is not in sensitive=, by= or control=.")
        return AuditColumns(sensitive, control, by, options, inferred)

    @property
    def source(self) -> Source:
        """The table, with any columns that the slices need."""
        return self.by.source

    @property
    def keys(self) -> list[Column]:
        return [*self.sensitive, *self.by.columns, *self.control]

    @property
    def probabilities(self) -> list[Column]:
        return [column for attribute in self.inferred for column in attribute.columns]

    def count(self, source: Source, audited: Sequence[Column | None], weight: Column | None) -> Crosstab:
        """Count the rows by these columns and by the audited ones, such as the decision and the label."""
        counted = crosstab(source, [*self.keys, *filter(None, audited)], weight)
        counted.require_rows()
        return counted

    def outcomes(self, decisions: CountedDecisions, *, with_errors: bool = True) -> Outcomes:
        """Return the outcomes, for which the table is read again if a score is to be ranked against labels.

        Without `with_errors`, the labels serve that ranking alone, and give no accuracy or error rates.
        """
        counted = decisions.counted
        groups = counted.groups(self.sensitive, MAX_AUDIT_GROUPS)
        slices = self.by.slices(counted)
        scope, scope_notes = scope_of(nameable_groups(groups, self.inferred), self.options)
        labels = decisions.label_by_entry if with_errors else np.full_like(counted.rows, UNKNOWN)
        rankings = rank_scores(decisions, groups, slices.keys if slices else None)
        return replace(
            Outcomes.of(counted, groups, decisions.decision_by_entry, labels, slices),
            scope=scope,
            strata=self._strata(decisions, groups, slices),
            rankings=rankings,
            notes=(*scope_notes, *self.by.notes, *lookalike_groups(groups), *bucket_notes(rankings)),
        )

    def recounted(self, outcomes: Outcomes, decisions: CountedDecisions) -> Outcomes:
        """Return the outcomes of other decisions on some of the same rows, with the same groups, slices and scope."""
        groups = outcomes.groups
        other = Outcomes.of(
            decisions.counted, groups, decisions.decision_by_entry, decisions.label_by_entry, outcomes.by
        )
        return replace(
            outcomes, counts=other.counts, sliced=other.sliced, strata=self._strata(decisions, groups, outcomes.by)
        )

    def _strata(self, decisions: CountedDecisions, groups: Groups, slices: Slices | None) -> Strata | None:
        if not self.control:
            return None
        return Strata.of(decisions, groups, slices, decisions.counted.groups(self.control, MAX_COMBINATIONS))


def privileged_in(outcomes: Outcomes, given: object, unit: int) -> int | None:
    """Return the privileged group: the one that was given, or else the one inferred from the labels."""
    rows_by_label = outcomes.counts.sum(axis=DECISION_AXIS)[:, :UNKNOWN]
    return privileged_group(outcomes.groups, given, np.rint(rows_by_label * unit).astype(np.int64))


def weight_note(name: str) -> Note:
    return Note("weight", f"Each row counts as {name} copies of itself, in intervals and tests too.")
