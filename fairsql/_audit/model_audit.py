"""Audit a model's own decisions."""

from dataclasses import dataclass, replace

import msgspec
import numpy as np

from fairsql._audit import metrics
from fairsql._audit.favorable import FavorableValues
from fairsql._audit.inferred import with_inferred
from fairsql._audit.options import GroupOptions, SliceOptions
from fairsql._audit.outcomes import CountedDecisions, Outcomes
from fairsql._audit.pipeline import AuditColumns, privileged_in, weight_note
from fairsql._audit.ranking import Rankings, rank_groups
from fairsql._counting.crosstab import Crosstab, weight_column
from fairsql._model.arrays import UNKNOWN, Floats
from fairsql._model.columns import Column, Value, key_of
from fairsql._model.errors import FairSQLError
from fairsql._model.fitted import Fitted
from fairsql._model.notes import Note
from fairsql._model.options import Names
from fairsql._model.roles import Groups, Target
from fairsql._roles import vocabulary
from fairsql._roles.inference import shown
from fairsql._scores.histogram import Histogram
from fairsql._scoring import query as scoring
from fairsql._tables.source import Source

FITTED_ROWS = Note(
    "fitted_rows", "Judging by their counts, these are the fitted rows, so expect new rows to do somewhat worse."
)
OTHER_ROWS = Note("other_rows", "Judging by their counts, these are not the fitted rows, though they may include some.")


@dataclass(frozen=True)
class EarlierCounts:
    """What a report has counted already, which its audit can use in place of reading the table again."""

    counted: Crosstab
    decision: Column
    margins: list[Histogram] | None  # of all decided rows, for each of the model's groups


def audit_model(
    source: Source,
    fitted: Fitted,
    sensitive: Names | None = None,
    options: GroupOptions | None = None,
    earlier: EarlierCounts | None = None,
) -> Outcomes:
    """Score the table with the model, and audit its decisions. The groups are the model's, unless others are named."""
    rule = fitted.rule
    names = rule.groups.names if sensitive is None else sensitive
    options = options or GroupOptions()
    if fitted.estimates and sensitive is None and options.inferred is None:
        options = replace(options, inferred=_inferred_option(fitted))
    inherits_unknown = options.unknown is None
    if inherits_unknown:
        options = replace(options, unknown=fitted.settings.unknown)
    columns = AuditColumns.of(source, names, options, rule.groups.columns, of_model=True)
    label = label_in(source, fitted)
    weight, notes = model_weight(source, fitted)
    if fitted.target and not label:
        text = f"There is no label in {fitted.target.column.name}, so no figure uses labels."
        notes.insert(0, Note("unlabelled", text))

    keys = [*columns.keys, *filter(None, [label])]
    # The earlier counts lack a key if the table holds a sensitive column in another type than the model does.
    if earlier and not columns.inferred and all(key in earlier.counted.cells for key in keys):
        counted = earlier.counted
        counted.require_rows()
        decision = earlier.decision
        margins = earlier.margins
    else:
        scored, decision = scoring.decisions(
            columns.source, fitted, [*keys, *columns.probabilities, *filter(None, [weight])]
        )
        counted = columns.count(scored, [label, decision], weight)
        margins = None

    labels = labels_in(counted, label, fitted.target) if label and fitted.target else None
    decisions = model_decisions(fitted, counted, decision, labels)
    if margins is None:
        outcomes = columns.outcomes(decisions)
    else:
        outcomes = columns.outcomes(replace(decisions, score=None))
        outcomes = replace(outcomes, rankings=_rank_margins(margins, rule.groups, outcomes.groups))

    if inherits_unknown:  # a batch need not have every value that the fit listed
        outcomes = replace(outcomes, notes=tuple(note for note in outcomes.notes if note.kind != "unknown"))
    same_groups = _definition(outcomes.groups) == _definition(rule.groups)
    are_fitted_rows = _has_fitted_totals(fitted, outcomes.counts, same_groups=same_groups, has_label=bool(label))
    if same_groups:
        privileged = _stored_privileged(fitted, outcomes.groups)
    else:
        privileged = privileged_in(outcomes, None, counted.unit)
    outcomes = replace(
        outcomes,
        privileged=privileged,
        model=rule.id,
        title=f"{fitted.settings.method} model {rule.id} on {source.name}",
        notes=(direction(fitted), FITTED_ROWS if are_fitted_rows else OTHER_ROWS, *notes, *outcomes.notes),
    )
    return with_inferred(outcomes, columns.inferred, decisions)


def lacking_probabilities(source: Source, fitted: Fitted) -> list[str]:
    """Return the columns of the model's inferred attributes that the table lacks."""
    return [name for estimate in fitted.estimates for name in estimate.attribute.names if not source.find(name)]


def audit_inferred(source: Source, fitted: Fitted, slicing: SliceOptions | None = None) -> list[Outcomes]:
    """Return the outcomes by each of the model's inferred attributes, without labels. A table may lack the columns."""
    if not fitted.estimates or lacking_probabilities(source, fitted):
        return []
    options = GroupOptions(inferred=_inferred_option(fitted), **(slicing.given if slicing else {}))
    outcomes = audit_model(source, msgspec.structs.replace(fitted, target=None), (), options)
    return list(outcomes.attributes or [outcomes])


def _inferred_option(fitted: Fitted) -> dict[str, tuple[str, ...]]:
    return {estimate.attribute.name: estimate.attribute.names for estimate in fitted.estimates}


def model_decisions(
    fitted: Fitted, counted: Crosstab, decision: Column, labels: FavorableValues | None
) -> CountedDecisions:
    """Describe a counted table that the model has scored. Its margin is the score that is ranked."""
    selected = FavorableValues.of_boolean(decision)
    has_few_totals = not fitted.rule.score and fitted.rule.has_whole_points
    return CountedDecisions(counted, selected, labels, margin_column(decision), score_is_points=has_few_totals)


def margin_column(decision: Column) -> Column:
    """Return the margin column that goes with this decision column."""
    return Column(decision.name.removesuffix("decision") + "margin", "number")


def direction(fitted: Fitted) -> Note:
    """Return the note that says what counts as selected, and as favorable."""
    rule = fitted.rule
    text = "Selected: the model's decision is true"
    if rule.score:
        text += f", as it is for a {'low' if rule.lower_is_better else 'high'} {rule.score.name}"
    if target := fitted.target:
        text += f". Favorable: {target.column.name} = {target.column.show(target.favorable)}"
    return Note("direction", f"{text}.")


def model_weight(source: Source, fitted: Fitted) -> tuple[Column | None, list[Note]]:
    """Return the model's weight column if the table has it, and a note on whether rows are weighted."""
    name = fitted.settings.weight
    if name is None:
        return None, []
    if not source.find(name):
        return None, [Note("weight", f"There is no column {name}, so rows count once.")]
    return weight_column(source, name), [weight_note(name)]


def label_in(source: Source, fitted: Fitted) -> Column | None:
    """Return the model's label column, unless the table lacks it or has a bare NULL there."""
    column = source.find(fitted.target.column.name) if fitted.target else None
    if column is None or column.kind == "null":
        return None
    return source.usable_column(column.name, "the audit")


def labels_in(counted: Crosstab, label: Column, target: Target) -> FavorableValues:
    """Return the model's labels as the table spells them. Any other label is an error."""
    values = counted.values(label)
    unfavorable_index = vocabulary.matching(target.column.native(target.unfavorable), label, values)
    favorable_index = vocabulary.matching(target.column.native(target.favorable), label, values)
    if others := [value for i, value in enumerate(values) if i not in (unfavorable_index, favorable_index)]:
        raise FairSQLError(
            f"{label.name!r} holds {shown(label, others)}, but the model's labels are "
            f"{shown(target.column, [target.unfavorable, target.favorable])}. "
            "Spell them alike in a view, or drop the column."
        )
    return FavorableValues.among(label, values, [] if favorable_index is None else [values[favorable_index]])


def favorable_in(counted: Crosstab, label: Column, target: Target) -> Value:
    """Return the favorable label as the table spells it, or None if no row has it."""
    return next(iter(labels_in(counted, label, target).yes), None)


def _rank_margins(margins: list[Histogram], model_groups: Groups, table_groups: Groups) -> Rankings:
    """Rank the histograms of the model's groups, under the table's spelling of each group."""
    spelling = {_member_key(member): member for member in table_groups.members}
    members = tuple(spelling.get(_member_key(member), member) for member in model_groups.members)
    return rank_groups(Groups(table_groups.columns, members), margins)


def _member_key(member: tuple[Value, ...]) -> tuple[Value, ...]:
    return tuple(map(key_of, member))


def _definition(groups: Groups) -> list[tuple[str, tuple[float, ...]]]:
    """Return what makes the groups, which is their columns' names and bands."""
    return [(column.name.lower(), column.bands) for column in groups.columns]


def _stored_privileged(fitted: Fitted, groups: Groups) -> int | None:
    """Return the index of the model's privileged group among the table's two groups."""
    if fitted.privileged is None or len(groups) != 2:
        return None
    wanted = _member_key(fitted.rule.groups.members[fitted.privileged])
    return next((group for group, member in enumerate(groups.members) if _member_key(member) == wanted), None)


def _has_fitted_totals(fitted: Fitted, counts: Floats, *, same_groups: bool, has_label: bool) -> bool:
    """Whether as many rows are decided, and as many selected, as when the cutoffs were set."""
    if has_label and fitted.unlabelled and fitted.labelled_only:
        counts = counts[:, :, :UNKNOWN]
    selected, decided = metrics.selection(counts)
    if not fitted.groups:
        return bool(decided.sum() == fitted.rows and abs(selected.sum() / fitted.rows - fitted.rate) < 0.001)
    if same_groups:
        now = np.column_stack([decided, selected])[decided > 0]
        at_fit = np.array([(fit.rows, fit.selected) for fit in fitted.groups if fit.rows > 0])
    else:
        now = np.array([decided.sum(), selected.sum()])
        at_fit = np.sum([(fit.rows, fit.selected) for fit in fitted.groups], axis=0)
    return now.shape == at_fit.shape and np.allclose(now, at_fit, rtol=1e-12)
