"""The first pass of a fit: roles, groups and their sizes."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from fairsql._counting.crosstab import Crosstab, TooManyValuesError, crosstab, weight_column
from fairsql._counting.rows import Rows
from fairsql._counting.spellings import lookalike_groups
from fairsql._model import options as declare
from fairsql._model.arrays import UNKNOWN
from fairsql._model.columns import Column
from fairsql._model.errors import FairSQLError
from fairsql._model.notes import Note
from fairsql._model.options import Names, names_in
from fairsql._model.roles import MAX_GROUPS, Groups, InferredAttribute, Target
from fairsql._roles.bins_option import BinsArgument, with_bands
from fairsql._roles.groups import GroupPlan, absent_unknown_warnings, listed_unknown
from fairsql._roles.inference import (
    RoleOptions,
    likely_target,
    privileged_group,
    resolve_target,
    sensitive_columns,
    target_column,
)
from fairsql._roles.knockouts import knockout_columns, require_rows_left, require_yes_or_no
from fairsql._roles.probabilities import InferredArgument, inferred_attributes, require_no_other_role
from fairsql._roles.strata import ProbabilityStrata, with_strata
from fairsql._tables.source import Source

_MOST_STRATA = 500  # combinations of recorded groups and strata, each of which gets a histogram of scores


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
    unknown: object = declare.option(
        None,
        "VALUES",
        "Sensitive values that mean that the group is not known, such as 'Declined'. These groups and NULL are shown, "
        "but not balanced or compared.",
        form="names",
    )

    @property
    def has_no_groups(self) -> bool:
        """Whether the caller has said that the table has no sensitive column."""
        return self.sensitive is not None and not names_in("sensitive", self.sensitive)


@dataclass(frozen=True)
class Roles:
    """What each column of a table is for, and how its groups are treated."""

    plan: GroupPlan
    target: Target | None
    privileged: int | None  # the index of a group
    weight: Column | None
    tie_break: Column | None
    unlabelled: int  # rows, unweighted
    guessed: tuple[str, ...]  # the roles that the caller did not name
    notes: tuple[Note, ...]
    knockouts: tuple[Column, ...] = ()

    @property
    def groups(self) -> Groups:
        return self.plan.groups

    @property
    def columns(self) -> list[Column]:
        """The columns that have a role, and so are no features."""
        named = (self.target and self.target.column, self.weight, self.tie_break)
        probabilities = [column for strata in self.plan.strata for column in strata.attribute.columns]
        return [*self.groups.columns, *probabilities, *(column for column in named if column), *self.knockouts]


def survey(
    source: Source,
    options: SurveyOptions,
    min_group_size: float | None,
    *,
    labelled: bool = True,
    taken: Sequence[Column] = (),
    probabilities: InferredArgument | None = None,
) -> tuple[Roles, Rows]:
    """Settle the roles, and count the rows by group and label.

    Without `labelled`, no target is looked for. `taken` are columns with some other role, which cannot be the target.
    """
    attributes = inferred_attributes(source, probabilities)
    if options.has_no_groups and not attributes and _has_constraint(options):
        raise FairSQLError(
            "sensitive= is empty, so there are no groups to hold equal. Name a column, or pass constraint='none' for "
            "a plain scorecard."
        )
    none_recorded = options.has_no_groups or (attributes and options.sensitive is None)
    sensitive = () if none_recorded else with_bands(source, sensitive_columns(source, options.sensitive), options.bins)
    weight = weight_column(source, options.weight)
    source, strata = _stratified(source, attributes, sensitive, weight)
    sensitive = (*sensitive, *(each.column for each in strata))
    taken = [*taken, *(column for attribute in attributes for column in attribute.columns)]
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
        unlabelled = int(counted.rows[counted.yes_no_codes(label, None) == UNKNOWN].sum())
    if strata:
        counted.groups(sensitive[: -len(strata)], MAX_GROUPS)  # refuses too many recorded groups
        _require_comparable(counted, sensitive, strata)
    groups = counted.groups(sensitive, _MOST_STRATA if strata else MAX_GROUPS)
    if sensitive and len(groups) < 2:
        raise FairSQLError(
            f"{source.name!r} has one group only, {groups.show(0)!r} in {', '.join(groups.names)}, and "
            "fairness compares two or more. Name another column with sensitive=."
        )
    rows = Rows.of(counted, groups, target, knockouts)
    require_rows_left(rows, knockouts, needs_labels=target is not None)
    privileged = None if strata else privileged_group(groups, options.privileged, rows.all_totals[:, :UNKNOWN])
    settled = {"target": target, "favorable": target, "sensitive": None if strata else groups, "privileged": privileged}
    guessed = tuple(role for role, value in settled.items() if value is not None and role not in options.given)
    notes += lookalike_groups(groups)
    plan = GroupPlan.for_totals(groups, rows.all_totals, rows.unit, min_group_size, rows.knocked_out)
    plan = replace(plan, strata=strata)
    unknown = listed_unknown(options.unknown)
    if unknown is not None and strata:
        raise FairSQLError("In a fit, unknown= does not go with inferred=. Pass it to the model's audit instead.")
    notes += absent_unknown_warnings(groups, unknown)
    plan = plan.with_unknown(unknown)
    if plan.unknown and len(groups) - len(plan.unknown) < 2:
        raise FairSQLError("unknown= leaves fewer than two groups, and fairness compares two or more. List fewer.")
    return Roles(plan, target, privileged, weight, tie_break, unlabelled, guessed, tuple(notes), knockouts), rows


def _has_constraint(options: SurveyOptions) -> bool:
    """Whether the job's options ask for anything to be held equal between groups."""
    given = options.given
    return given.get("constraint") != "none" and given.get("method") != "nbns"


def _stratified(
    source: Source, attributes: Sequence[InferredAttribute], recorded: Sequence[Column], weight: Column | None
) -> tuple[Source, tuple[ProbabilityStrata, ...]]:
    """Return the source with a column of strata for each inferred attribute, and those strata."""
    require_no_other_role(attributes, [column.name for column in recorded])
    if attributes and weight:
        crosstab(source, [], weight)  # refuses bad weights before they are multiplied
    all_strata = []
    for attribute in attributes:
        source, strata = with_strata(source, attribute, weight)
        all_strata.append(strata)
    return source, tuple(all_strata)


def _require_comparable(
    counted: Crosstab, sensitive: Sequence[Column], all_strata: Sequence[ProbabilityStrata]
) -> None:
    for strata in all_strata:
        if len(counted.values(strata.column)) < 2:
            raise FairSQLError(
                f"The probabilities of {strata.attribute.name!r} in inferred= hardly vary between rows, so they cannot "
                "tell its groups apart."
            )
    if len(set(counted.members(sensitive))) > _MOST_STRATA:
        raise FairSQLError("sensitive= and inferred= have too many groups between them. Name fewer, or merge some.")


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
