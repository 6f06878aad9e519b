"""Count a model's own decisions against labels."""

from dataclasses import dataclass, replace

import numpy as np

from fairsql._audit.columns import AuditColumns, privileged_in, weighting
from fairsql._audit.favorable import FavorableValues
from fairsql._audit.options import GroupOptions
from fairsql._audit.outcomes import Outcomes
from fairsql._audit.ranking import margin_beside, rankings
from fairsql._counting.crosstab import Crosstab, crosstab, weight_column
from fairsql._model.arrays import UNKNOWN, YES, Floats
from fairsql._model.columns import Column, Value, key_of
from fairsql._model.errors import FairSQLError
from fairsql._model.fitted import Fitted
from fairsql._model.notes import Note
from fairsql._model.options import Names
from fairsql._model.roles import Groups, Target
from fairsql._roles import vocabulary
from fairsql._roles.inference import shown
from fairsql._scores.histogram import Margins
from fairsql._scoring.query import decisions
from fairsql._tables.source import Source

FITTED_ROWS = Note(
    "fitted_rows", "Judging by their counts, these are the fitted rows, so expect new rows to do somewhat worse."
)
OTHER_ROWS = Note("other_rows", "Judging by their counts, these are not the fitted rows, though they may include some.")


@dataclass(frozen=True)
class Known:
    """What has been counted on the whole table already. An audit by the model's own groups takes what fits."""

    counted: Crosstab
    decision: Column
    margins: Margins | None  # of every decided row, by the model's groups


def audit_model(
    source: Source,
    fitted: Fitted,
    sensitive: Names | None = None,
    options: GroupOptions | None = None,
    known: Known | None = None,
) -> Outcomes:
    rule, target = fitted.rule, fitted.target
    names = rule.groups.names if sensitive is None else sensitive
    layout = AuditColumns.of(source, names, options or GroupOptions(), rule.groups.columns)
    label = label_in(source, fitted)
    weight, notes = model_weight(source, fitted)
    if target and not label:
        notes.insert(0, Note("unlabelled", f"There is no label in {target.column.name}, so no figure uses labels."))

    keys = [*layout.keys, *filter(None, [label])]
    # The table may hold a sensitive column in another type than the model does, and then names its groups otherwise.
    if known and all(key in known.counted.cells for key in keys):
        counted, decision, margins = known.counted, known.decision, known.margins
    else:
        scored, decision = decisions(layout.source, fitted, [*keys, *filter(None, [weight])])
        counted, margins = crosstab(scored, [*keys, decision], weight), None
    counted.require_rows()
    decided, labels = (
        FavorableValues.of_boolean(decision),
        labels_in(counted, label, target) if label and target else None,
    )
    judged = labels.answers(counted) if labels else counted.answers(None, None)
    found = layout.outcomes(counted, decided.answers(counted), judged)
    groups, ranked = found.groups, {}
    if margins:
        numbers = np.zeros(len(rule.groups) + 1, dtype=np.int64)  # the last takes the groups that the model lacks
        numbers[counted.numbers_in(rule.groups)] = counted.numbers_in(groups)
        found = replace(found, margins=replace(margins, group=numbers[margins.group]))
    elif labels and found.counts[:, :UNKNOWN, :UNKNOWN].any():
        ranked = rankings(counted, groups, found.by, margin_beside(decision), labels, decided, points=not rule.score)
    same_groups = [(c.name.lower(), c.bands) for c in groups.columns] == [
        (c.name.lower(), c.bands) for c in rule.groups.columns
    ]
    basis = FITTED_ROWS if _has_fitted_totals(fitted, found.counts, same_groups, labelled=bool(label)) else OTHER_ROWS
    return replace(
        found,
        privileged=_stored_privileged(fitted, groups) if same_groups else privileged_in(found, None, counted.unit),
        title=f"{fitted.settings.method} model {rule.id} on {source.name}",
        notes=(direction(fitted), basis, *notes, *found.notes),
        rankings=ranked,
    )


def direction(fitted: Fitted) -> Note:
    rule, target, said = fitted.rule, fitted.target, "Selected: the model's decision is true"
    if rule.score:
        said += f", as it is for a {'low' if rule.lower_is_better else 'high'} {rule.score.name}"
    if target:
        said += f". Favorable: {target.column.name} = {target.column.show(target.favorable)}"
    return Note("direction", f"{said}.")


def label_in(source: Source, fitted: Fitted) -> Column | None:
    """The model's label column, unless the table lacks it or it is a bare NULL."""
    found = source.find(fitted.target.column.name) if fitted.target else None
    return source.usable(found.name, "the audit") if found and found.kind != "null" else None


def _has_fitted_totals(fitted: Fitted, counts: Floats, same_groups: bool, *, labelled: bool) -> bool:
    """Whether as many rows are decided and selected as when the cutoffs were set."""
    used = counts[:, :UNKNOWN, : UNKNOWN if labelled and fitted.unlabelled and fitted.labelled_only else None]
    now = np.stack([used.sum(axis=(1, 2)), used[:, YES].sum(axis=1)], axis=1)
    if not fitted.groups:
        return bool(now[:, 0].sum() == fitted.rows and abs(now[:, 1].sum() / fitted.rows - fitted.rate) < 0.001)
    then = np.array([(fit.rows, fit.selected) for fit in fitted.groups])
    if same_groups:
        now, then = now[now[:, 0] > 0], then[then[:, 0] > 0]
    else:
        now, then = now.sum(axis=0), then.sum(axis=0)
    return now.shape == then.shape and np.allclose(now, then, rtol=1e-12)


def model_weight(source: Source, fitted: Fitted) -> tuple[Column | None, list[Note]]:
    """The model's weight column, if the table has it, and a note that says which."""
    name = fitted.settings.weight
    if name is None:
        return None, []
    if not source.find(name):
        return None, [Note("weight", f"There is no column {name}, so rows count once.")]
    return weight_column(source, name), [weighting(name)]


def _stored_privileged(fitted: Fitted, groups: Groups) -> int | None:
    if fitted.privileged is None or len(groups) != 2:
        return None
    wanted = [*map(key_of, fitted.rule.groups.members[fitted.privileged])]
    return next((g for g, member in enumerate(groups.members) if [*map(key_of, member)] == wanted), None)


def labels_in(counted: Crosstab, label: Column, target: Target) -> FavorableValues:
    """The table's spellings of the model's labels. Any label that the model lacks is an error."""
    found, known = counted.values(label), [target.unfavorable, target.favorable]
    places = [vocabulary.matching(target.column.native(value), label, found) for value in known]
    if strange := [value for i, value in enumerate(found) if i not in places]:
        raise FairSQLError(
            f"{label.name!r} holds {shown(label, strange)}, but the model's labels are "
            f"{shown(target.column, known)}. Spell them alike in a view, or drop the column."
        )
    return FavorableValues.among(label, found, [] if places[1] is None else [found[places[1]]])


def favorable_in(counted: Crosstab, label: Column, target: Target) -> Value:
    return next(iter(labels_in(counted, label, target).yes), None)
