"""The options of an audit, and how the groups that they name are found in the table."""

from collections.abc import Mapping
from dataclasses import dataclass

from fairsql._model import options as declare
from fairsql._model.columns import Value
from fairsql._model.errors import FairSQLError, suggestion
from fairsql._model.notes import Note
from fairsql._model.options import Names
from fairsql._model.roles import Groups
from fairsql._roles.bins_option import BinsArgument
from fairsql._roles.groups import Scope, absent_unknown_warnings, listed_unknown, matching_key
from fairsql._roles.inference import RoleOptions, shown
from fairsql._roles.probabilities import InferredArgument, inferred_option

PERIODS = ("day", "week", "month", "quarter", "year")
_CLASHES = (
    ("person", "weight", "a person counts once"),
    ("person", "target", "a person's rows may have different labels"),
    ("person", "score", "a person's rows may have different scores"),
    ("cutoff", "decision", "each says who is selected"),
    ("stages", "selected", "reaching the next step is what counts as selected"),
    ("stages", "score", "a score is judged at one step. Audit it by itself"),
    ("inferred", "score", "only rates of decisions are estimated. Make a decision from the score in a view"),
    ("inferred", "person", "a person's rows may have different probabilities. Keep one row for each in a view"),
    ("inferred", "stages", "the probabilities are not those of the people who got further. Audit one decision"),
)


def _check_period(name: str, value: object) -> None:
    if value is not None:
        declare.require_choice(name, value, PERIODS)


def _check_direction(name: str, value: object) -> None:
    if value is not None:
        declare.require_choice(name, value, [True, False])


@dataclass(frozen=True)
class SliceOptions(declare.Options):
    by: Names | None = declare.columns("Columns that slice the table. Each slice is also judged on its own.")
    period: str | None = declare.option(
        None, "NAME", "Slice the dates in by= by day, week, month, quarter or year.", _check_period
    )


@dataclass(frozen=True)
class GroupOptions(SliceOptions):
    """The options that every audit takes, whoever made the decisions."""

    reference: object = declare.option(
        None,
        "[COLUMN=]VALUE",
        "The group that ratios and tests compare with; by default the one with the highest rate. With several "
        "sensitive columns, name the column too, as in reference={'race': 'White'}.",
        form="pairs",
    )
    unknown: object = declare.option(
        None,
        "VALUES",
        "Values that mean that the group is not known, such as 'Declined'. These groups and NULL are shown, but left "
        "out of gaps and ratios.",
        form="names",
    )
    min_share: float | None = declare.share(
        "Groups with under this share of the rows are shown, but left out of gaps and ratios."
    )
    bins: BinsArgument | None = declare.option(
        None,
        "COLUMN=CUTS",
        "Where to cut a numeric column into groups or slices, as in bins={'age': [40]}.",
        form="pairs",
    )
    control: Names | None = declare.columns(
        "Columns to control for, such as the job. Groups are also compared within each of their values."
    )
    inferred: InferredArgument | None = inferred_option()


@dataclass(frozen=True)
class AuditOptions(RoleOptions, GroupOptions):
    favorable: object = declare.option(
        None, "VALUE", "The value of the target that is good for a person, or several such values.", form="values"
    )
    decision: str | None = declare.column("The column that holds the decisions to audit.")
    selected: object = declare.option(
        None, "VALUE", "The value of the decision that is good for a person, or several such values.", form="values"
    )
    score: str | None = declare.column("A numeric score column to audit, with or without a decision.")
    higher_is_better: bool | None = declare.option(
        None, "yes|no", "Whether a higher score is good for a person.", _check_direction, form="yes or no"
    )
    cutoff: float | None = declare.number(
        "Audit the decision that a score of this or better is selected.", "that is finite", lambda x: True
    )
    person: str | None = declare.column(
        "The column that identifies a person. Each then counts once, as selected if any of their rows is."
    )
    stages: object = declare.option(
        None,
        "STEPS",
        "The steps of a funnel, in order, each of which is audited too. They are the values of decision=, which holds "
        "the furthest step reached; without it, they are columns of dates or of yes and no.",
        form="names",
    )

    def clashes_with(self, option: str) -> bool:
        """Whether an option that was given cannot be combined with this one."""
        others = [second if first == option else first for first, second, _ in _CLASHES if option in (first, second)]
        return any(getattr(self, other) is not None for other in others)

    def require_consistent(self) -> None:
        for option, other, reason in _CLASHES:
            if getattr(self, option) is not None and getattr(self, other) is not None:
                raise FairSQLError(f"{option}= cannot be combined with {other}=, since {reason}.")
        if self.score is None and self.cutoff is not None:
            raise FairSQLError("cutoff= is about a score, so it needs score=.")
        if self.decision is None and self.score is None and self.stages is None:
            raise FairSQLError("An audit needs decision= or score=, or both; or else stages=.")
        if self.sensitive is None and not self.inferred:
            raise FairSQLError("An audit needs sensitive= or inferred=, or both.")
        if self.privileged is not None and self.sensitive is None:
            raise FairSQLError("privileged= names a recorded group. With inferred=, use reference=.")
        if self.target is None and self.favorable is not None:
            raise FairSQLError(
                "favorable= says which label is favorable, so it needs target=. For decisions, use selected=."
            )
        if self.decision is None and self.selected is not None:
            raise FairSQLError("selected= names values of the decision, so it needs decision=.")
        if self.score is None and self.higher_is_better is not None:
            raise FairSQLError("higher_is_better= is about a score, so it needs score=.")


def scope_of(groups: Groups, options: GroupOptions) -> tuple[Scope, list[Note]]:
    """Match `unknown=` and `reference=` with the table's values. Warn of an unknown value that never occurs."""
    listed = listed_unknown(options.unknown)
    unknown = Scope.of(groups, listed).unknown
    scope = Scope(unknown, options.min_share, _reference_keys(groups, options.reference, unknown))
    return scope, absent_unknown_warnings(groups, listed)


def _reference_keys(groups: Groups, given: object, unknown: Mapping[str, frozenset[Value]]) -> dict[str, Value]:
    """Return the key of the reference's value in each sensitive column that `reference=` names."""
    if given is None:
        return {}
    if not isinstance(given, Mapping) and len(groups.columns) > 1:
        example = {groups.names[0]: groups.native(0)[0]}
        raise FairSQLError(
            f"With several sensitive columns, reference= must name the column too, as in reference={example!r}."
        )
    value_by_column = given if isinstance(given, Mapping) else {groups.names[0]: given}
    positions = {name.lower(): position for position, name in enumerate(groups.names)}
    keys: dict[str, Value] = {}
    for name, value in value_by_column.items():
        position = positions.get(str(name).lower())
        if position is None:
            hint = suggestion(str(name), groups.names)
            raise FairSQLError(f"reference= names {name!r}, which is not a sensitive column of this audit.{hint}")
        column = groups.columns[position]
        key = matching_key(groups, position, value)
        if key is None:
            values = shown(column, groups.bins(position).values)
            raise FairSQLError(f"reference= names {value!r}, which is not among those of {column.name!r}: {values}.")
        if key in unknown.get(column.name, ()):
            raise FairSQLError(f"{value!r} cannot be both in reference= and in unknown=.")
        keys[column.name] = key
    return keys
