"""Count who gains and who loses when one model takes another's place."""

from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from fairsql._audit.model_audit import favorable_in, model_weight
from fairsql._counting.crosstab import MAX_COMBINATIONS, crosstab
from fairsql._jobs.publish import sensitive_in
from fairsql._model.arrays import UNKNOWN, Floats
from fairsql._model.columns import key_of
from fairsql._model.errors import listing
from fairsql._model.fitted import Fitted
from fairsql._model.notes import Note, warning
from fairsql._model.roles import Groups
from fairsql._roles.groups import GroupPlan
from fairsql._scoring.batch_warnings import key_warnings
from fairsql._scoring.query import decisions
from fairsql._tables.source import Source


@dataclass(frozen=True, eq=False)
class DecisionChanges:
    title: str
    groups: Groups  # one group of no columns, if the table lacks the sensitive ones
    counts: Floats  # weighted rows by group, old decision, new decision and label, each as NO, YES and UNKNOWN
    notes: tuple[Note, ...]
    unknown: list[int]  # the groups that the gap leaves out


def reading_both(new: Fitted, old: Fitted) -> Fitted:
    """A stand-in model that reads the columns of both, so that a file is opened as each needs. It is never scored."""
    new_columns = {column.name for column in new.rule.columns}
    new_habits = {habit.column for habit in new.habits}
    features = (*new.rule.features, *(bins for bins in old.rule.features if bins.column.name not in new_columns))
    knockouts = (*new.rule.knockouts, *(column for column in old.rule.knockouts if column.name not in new_columns))
    rule = replace(new.rule, features=features, score=new.rule.score or old.rule.score, knockouts=knockouts)
    habits = (*new.habits, *(habit for habit in old.habits if habit.column not in new_habits))
    return replace(new, rule=rule, habits=habits, target=new.target or old.target)


def count_changes(source: Source, new: Fitted, old: Fitted) -> DecisionChanges:
    """Count the rows by both models' decisions. Groups, weight and label are the new model's, or else the old one's."""
    source.require_model_columns(old.rule.columns)
    sensitive = sensitive_in(source, new) or sensitive_in(source, old)
    target = new.target or old.target
    label = source.usable_column(target.column.name, "the diff") if target and source.find(target.column.name) else None
    weight, notes = model_weight(source, new if new.settings.weight else old)
    keys = [*sensitive, *filter(None, [label])]

    counted_by = [source.column(column.name, "the diff") for column in (*keys, *filter(None, [weight]))]
    read = [source.column(column.name, "the model") for column in new.rule.columns]
    scored_by_old, before = decisions(source, old, [*counted_by, *read])
    scored_by_both, after = decisions(scored_by_old, new, [*counted_by, before])
    counted = crosstab(scored_by_both, [*keys, before, after], weight)
    counted.require_rows()

    favorable = favorable_in(counted, label, target) if label and target else None
    groups = counted.groups(sensitive, MAX_COMBINATIONS) if sensitive else Groups((), ((),))
    codes = [
        counted.yes_no_codes(before, 1.0),
        counted.yes_no_codes(after, 1.0),
        counted.yes_no_codes(label, favorable),
    ]
    counts = counted.summed((counted.group_indexes(groups), len(groups)), *((axis, UNKNOWN + 1) for axis in codes))
    if label and target:
        shown = f"{label.name} = {target.column.show(target.favorable)}"
        notes.append(Note("labels", f"Favorable: {shown}. Those shares are of the rows that have a label."))
    if inferred := dict.fromkeys(estimate.attribute.name for estimate in (*new.estimates, *old.estimates)):
        notes.append(
            Note("inferred", f"A diff has no figures by {listing(inferred)}. For estimates, audit each model.")
        )
    listed = (new if sensitive_in(source, new) else old).settings.unknown
    if unknown := GroupPlan(groups, np.ones(len(groups))).with_unknown(listed).unknown:
        text = f"The gap leaves out {listing(map(groups.show, unknown))}, which the model takes as unknown."
        notes.append(Note("unknown", text))
    if not sensitive and (new.rule.groups.columns or old.rule.groups.columns):
        notes.append(Note("groups", "The table lacks the sensitive columns, so there are no figures by group."))
    notes += [*_different_target_warning(new, old), *key_warnings(source, old.rule), *key_warnings(source, new.rule)]
    title = f"fairsql model {new.rule.id} in place of {old.rule.id}, on {source.name}"
    return DecisionChanges(title, groups, counts / counted.unit, tuple(dict.fromkeys(notes)), unknown)


def _different_target_warning(new: Fitted, old: Fitted) -> list[Note]:
    if not (new.target and old.target):
        return []
    aims = [(target.column.name.lower(), key_of(target.favorable)) for target in (new.target, old.target)]
    if aims[0] == aims[1]:
        return []
    now = f"{new.target.column.name} = {new.target.column.show(new.target.favorable)}"
    then = f"{old.target.column.name} = {old.target.column.show(old.target.favorable)}"
    text = f"The new model selects for {now!r} and the old one for {then!r}, so being selected may mean two things."
    return [warning("other_aims", text)]
