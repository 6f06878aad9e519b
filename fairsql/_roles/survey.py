"""The first pass of a fit: roles, groups and their sizes."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from fairsql._counting.crosstab import Crosstab, TooManyValuesError, crosstab, weight_column
from fairsql._counting.rows import Rows
from fairsql._counting.spellings import lookalike_groups
from fairsql._model import options as declare
from fairsql._model.arrays import UNKNOWN
from fairsql._model.columns import Column
from fairsql._model.errors import FairSQLError
from fairsql._model.notes import Note
from fairsql._model.options import Names
from fairsql._model.roles import MAX_GROUPS, Groups, Target
from fairsql._roles.bins_option import BinsArgument, with_bands
from fairsql._roles.groups import GroupPlan
from fairsql._roles.inference import (
    RoleOptions,
    likely_target,
    privileged_group,
    resolve_target,
    sensitive_columns,
    target_column,
)
from fairsql._roles.knockouts import knockout_columns, require_rows_left, require_yes_or_no
from fairsql._tables.source import Source


@dataclass(frozen=True)
class SurveyOptions(RoleOptions):
    tie_break: str | None = declare.column(
        "A unique key column. Rows exactly on a cutoff are split by its hash, so that tied scores leave no gap."
    )
    bins: BinsArgument | None = declare.option(
        None,
        "COLUMN=BINS",
        "Your own bins: cuts as in bins={'age': [25, 40]}, or sets of categories as in bins={'state': [['CA', 'OR'], "
        "['NY']]}. Cuts of a sensitive column make its groups.",
        form="pairs",
    )
    knockout: Names | None = declare.columns(
        "Yes/no columns of policy rules. A row where one is true is refused whatever its points, and counts as "
        "refused in every rate."
    )


@dataclass(frozen=True)
class Roles:
    """What each column of a table is for, and how its groups are treated."""

    plan: GroupPlan
    target: Target | None
    privileged: int | None  # a group
    weight: Column | None
    tie_break: Column | None
    unlabelled: int  # rows, unweighted
    inferred: tuple[str, ...]  # the roles that the caller did not name
    notes: tuple[Note, ...]
    knockouts: tuple[Column, ...] = ()

    @property
    def groups(self) -> Groups:
        return self.plan.groups

    @property
    def columns(self) -> list[Column]:
        """The columns that have a role, and so are no features."""
        named = (self.target and self.target.column, self.weight, self.tie_break)
        return [*self.groups.columns, *(column for column in named if column), *self.knockouts]


def survey(
    source: Source,
    options: SurveyOptions,
    min_group_size: float | None,
    *,
    labelled: bool = True,
    taken: Sequence[Column] = (),
) -> tuple[Roles, Rows]:
    """Settle the roles, and count the rows by group and label.

    Without `labelled`, no target is looked for. `taken` are columns with some other role, which cannot be the target.
    """
    sensitive = with_bands(source, sensitive_columns(source, options.sensitive), options.bins)
    weight = weight_column(source, options.weight)
    tie_break = _tie_break_column(source, options.tie_break)
    knockouts = knockout_columns(source, options.knockout, [*sensitive, weight, tie_break, *taken])
    label = None
    if labelled:
        label, counted = _count_with_target(source, options.target, [*sensitive, *knockouts], weight, taken)
    else:
        counted = crosstab(source, [*sensitive, *knockouts], weight)
    if tie_break and tie_break.name in [column.name for column in (*sensitive, label) if column]:
        raise FairSQLError(f"tie_break= needs a unique key, and {tie_break.name!r} is the target or sensitive.")

    counted.require_rows()
    require_yes_or_no(counted, knockouts)
    target = None
    notes: list[Note] = []
    unlabelled = 0
    if label:
        target, notes = resolve_target(source, label, counted.values(label), options.favorable)
        unlabelled = int(counted.rows[counted.answers(label, None) == UNKNOWN].sum())
    groups = counted.groups(sensitive, MAX_GROUPS)
    if len(groups) < 2:
        raise FairSQLError(
            f"{source.name!r} has one group only, {groups.show(0)!r} in {', '.join(groups.names)}, and "
            "fairness compares two or more. Name another column with sensitive=."
        )
    rows = Rows.of(counted, groups, target, knockouts)
    require_rows_left(rows, knockouts, needs_labels=target is not None)
    privileged = privileged_group(groups, options.privileged, rows.all_totals[:, :UNKNOWN])
    settled = {"target": target, "favorable": target, "sensitive": groups, "privileged": privileged}
    inferred = tuple(role for role, value in settled.items() if value is not None and role not in options.given)
    notes += lookalike_groups(groups)
    plan = GroupPlan.for_totals(groups, rows.all_totals, rows.unit, min_group_size, rows.knocked_out)
    return Roles(plan, target, privileged, weight, tie_break, unlabelled, inferred, tuple(notes), knockouts), rows


def _count_with_target(
    source: Source, target: str | None, keys: Sequence[Column], weight: Column | None, taken: Sequence[Column]
) -> tuple[Column, Crosstab]:
    """The target column, and the crosstab of it with the sensitive and knock-out columns in `keys`."""
    taken = [*taken, *keys, *([weight] if weight else [])]
    # The crosstab itself can confirm a likely target, which saves a scan. A weighted one cannot: it omits weight 0.
    if target is None and weight is None and (likely := likely_target(source, taken)):
        with suppress(TooManyValuesError):
            counted = crosstab(source, [*keys, likely], None)
            if len(counted.values(likely)) == 2:
                return likely, counted
    label = target_column(source, target, taken)
    if label.name in [column.name for column in taken]:
        raise FairSQLError(
            f"{label.name!r} cannot be the target and also sensitive, a knock-out, the weight or the score."
        )
    return label, crosstab(source, [*keys, label], weight)


def _tie_break_column(source: Source, name: str | None) -> Column | None:
    if name is None:
        return None
    column = source.column(name, "tie_break=")
    if column.kind not in ("text", "integer"):
        raise FairSQLError(
            f"tie_break= needs a text or integer key, and {name!r} is {source.types.get(column.name)}, "
            "which engines spell differently. Cast it in a view."
        )
    return column
