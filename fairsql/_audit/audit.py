"""Audit a column of decisions, or of scores, that any system made."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from fairsql._audit.favorable import FavorableValues, favorable_decisions, favorable_labels
from fairsql._audit.funnel import Funnel, Passage, StageColumns
from fairsql._audit.inferred import with_inferred
from fairsql._audit.notes import tie_warnings
from fairsql._audit.options import AuditOptions
from fairsql._audit.outcomes import CountedDecisions, Outcomes
from fairsql._audit.people import People, person_column, repeated_person_notes
from fairsql._audit.pipeline import AuditColumns, privileged_in, weight_note
from fairsql._audit.scores import MedianSplit, ScoreSummary, split_at_median
from fairsql._audit.slices import with_columns
from fairsql._counting.crosstab import Crosstab, weight_column
from fairsql._model.arrays import UNKNOWN, YES
from fairsql._model.columns import Column
from fairsql._model.errors import FairSQLError
from fairsql._model.notes import Note, warning
from fairsql._roles import vocabulary
from fairsql._roles.bins_option import as_list
from fairsql._scores.outside import lower_is_clearly_better, score_cutoff
from fairsql._sql import syntax as s
from fairsql._tables.source import Source

_FEW_ABOVE_MEDIAN = 1 / 4  # of the rows with a score


@dataclass(frozen=True)
class _Roles:
    """The columns that the options name, apart from those that divide the rows."""

    decision: Column | None
    label: Column | None
    weight: Column | None
    person: Column | None


def audit(source: Source, options: AuditOptions) -> Outcomes:
    """Find the columns that the options name, and audit either one decision or a funnel of several steps."""
    options.require_consistent()
    decision = None if options.decision is None else source.usable_column(options.decision, "decision=")
    if decision:
        _require_no_dates(decision, options)
    columns = AuditColumns.of(source, options.sensitive, options)
    roles = _Roles(
        decision=decision,
        label=None if options.target is None else source.usable_column(options.target, "target="),
        weight=weight_column(source, options.weight),
        person=None if options.person is None else person_column(source, options.person, columns, decision),
    )
    if options.stages is None:
        return _audit_decisions(source, columns, roles, options)
    return _audit_funnel(source, columns, roles, options)


def _audit_decisions(source: Source, columns: AuditColumns, roles: _Roles, options: AuditOptions) -> Outcomes:
    """Audit a decision, a score or both. A score with no decision or cutoff selects the rows better than its median."""
    decision = roles.decision
    split = None
    if options.score is None:
        counted = columns.count(columns.source, [decision, roles.label], roles.weight)
    else:
        # The score must be the table's own column, and not one that was added for the slices.
        source.usable_column(options.score, "score=")
        lower_is_better = options.higher_is_better is not None and not options.higher_is_better
        split = split_at_median(columns.source, options.score, roles.weight, negated=lower_is_better)
        if options.cutoff is not None:
            split, decision = _with_decision_at(split, options.cutoff)
        counted = columns.count(split.source, [decision, roles.label, split.side], roles.weight)

    notes = []
    labels = favorable_labels(counted, roles.label, options.favorable) if roles.label else None
    if decision and split and options.cutoff is not None:
        selected = FavorableValues.of_boolean(decision)
        notes.append(Note("direction", f"Selected: {_at_cutoff(split, options.cutoff)}."))
    elif decision:
        selected = favorable_decisions(counted, decision, options.selected, labels)
        notes += selected.notes("Selected")
    else:
        assert split
        selected = split.better
    if labels:
        notes += labels.notes("Favorable")

    decisions = CountedDecisions(counted, selected, labels, split.oriented if split else None)
    # The median is nobody's decision, so it has no errors to count.
    outcomes = columns.outcomes(decisions, with_errors=decision is not None)
    if split:
        scoring = split.summary(counted, outcomes.groups, outcomes.by, decides=decision is None)
        outcomes = replace(outcomes, scoring=scoring)
        notes = [*_score_notes(scoring, split, decisions), *tie_warnings(outcomes), *notes]
        if options.higher_is_better is None:
            notes += _check_direction(outcomes, split, decisions)
    if roles.person:
        people = People(roles.person, columns, Funnel.of_decision(selected), counted, outcomes)
        outcomes = people.outcomes(Passage(start=None, goal=1))
        notes += people.notes()

    audited = " and ".join(column.name for column in (decision, split.score if split else None) if column)
    if split and options.cutoff is not None:
        audited = _at_cutoff(split, options.cutoff)
    outcomes = _with_title_and_notes(outcomes, audited, notes, source, counted, options)
    return with_inferred(outcomes, columns.inferred, decisions)


def _with_decision_at(split: MedianSplit, cutoff: float) -> tuple[MedianSplit, Column]:
    """Add a column that is 1 where the score reaches the cutoff, 0 where it does not, and NULL without a score."""
    values = split.source.values
    score = values.value(split.oriented)
    reaches = s.ge(score, values.dialect.double(score_cutoff(cutoff, split.negated)))
    decision = s.case([(values.dialect.is_missing(score), None), (reaches, 1)], 0)
    source, (column,) = with_columns(split.source, {Column("reaches_cutoff", "integer"): decision})
    return replace(split, source=source), column


def _at_cutoff(split: MedianSplit, cutoff: float) -> str:
    return f"{split.score.name} {'<=' if split.negated else '>='} {cutoff:.15g}"


def _audit_funnel(source: Source, columns: AuditColumns, roles: _Roles, options: AuditOptions) -> Outcomes:
    """Audit who gets from the first step to the last, and who passes each step on the way."""
    stages = StageColumns.of(columns.source, options.stages, roles.decision)
    counted = columns.count(stages.source, [*stages.columns, roles.label], roles.weight)
    funnel = stages.funnel(counted)
    marked = funnel.marked(counted)
    notes = stages.notes(funnel, marked)
    labels = favorable_labels(counted, roles.label, options.favorable) if roles.label else None
    if labels:
        notes += labels.notes("Favorable")

    decisions = stages.whole.decisions(marked, labels)
    by_row = columns.outcomes(decisions)
    people = People(roles.person, columns, funnel, decisions.counted, by_row) if roles.person else None
    if people:
        notes += people.notes()

    def outcomes_of(passage: Passage) -> Outcomes:
        return people.outcomes(passage) if people else columns.recounted(by_row, passage.decisions(marked, labels))

    audited = roles.decision.name if roles.decision else "the funnel"
    whole = _with_title_and_notes(outcomes_of(stages.whole), audited, notes, source, counted, options)
    return stages.with_steps(whole, outcomes_of)


def _with_title_and_notes(
    outcomes: Outcomes, audited: str, notes: list[Note], source: Source, counted: Crosstab, options: AuditOptions
) -> Outcomes:
    """Return the outcomes with their title, their privileged group, and the notes that every audit ends with."""
    closing_notes = [weight_note(counted.weight.name)] if counted.weight else []
    if options.person is None:
        closing_notes += repeated_person_notes(source, can_count_people=not options.clashes_with("person"))
    closing_notes.append(Note("basis", "Whether the deciding system was fitted on these rows is not known."))
    return replace(
        outcomes,
        privileged=privileged_in(outcomes, options.privileged, counted.unit),
        title=f"{audited} in {source.name}",
        query=source.full_name,
        notes=(*notes, *closing_notes, *outcomes.notes),
    )


def _require_no_dates(decision: Column, options: AuditOptions) -> None:
    """A date is no decision, unless the caller lists the very dates that are."""
    listed = as_list(options.selected if options.stages is None else options.stages)
    if decision.family == "time" and not all(re.match(r"\d{4}-", str(value)) for value in listed):
        raise FairSQLError(
            f"{decision.name!r} holds dates, not decisions. If a date means that a step was reached, drop decision= "
            f"and name the steps' columns from first to last, as in stages=['applied', {decision.name!r}]."
        )


def _score_notes(scoring: ScoreSummary, split: MedianSplit, decisions: CountedDecisions) -> Iterator[Note]:
    """Say how the score was read, and which rows its figures leave out."""
    name = scoring.name
    text = (
        f"A {'lower' if scoring.negated else 'higher'} {name} is better. The scoring rate is the share {scoring.side} "
        f"of the whole table, which is {scoring.median:.6g}."
    )
    if scoring.decides:
        text += " There is no decision, so that counts as selected."
    yield Note("direction", text)

    weights = decisions.counted.weights
    is_better = split.better.yes_no_codes(decisions.counted)
    if missing := weights[is_better == UNKNOWN].sum() / weights.sum():
        yield Note("score", f"{name} is missing in {100 * missing:.3g}% of the rows. Figures of the score omit them.")
    if weights[is_better == YES].sum() < _FEW_ABOVE_MEDIAN * weights[is_better != UNKNOWN].sum():
        yield warning(
            "score", f"So many rows have the median {name} that few are {scoring.side}. Go by the mean scores too."
        )
    unlabelled = weights[decisions.label_by_entry == UNKNOWN].sum() / weights.sum()
    if decisions.labels and scoring.decides and unlabelled:
        yield Note(
            "labels",
            f"{100 * unlabelled:.3g}% of the rows have no label, so AUC omits them. If only those who were selected "
            "have one, the AUC of all rows cannot be known.",
        )


def _check_direction(outcomes: Outcomes, split: MedianSplit, decisions: CountedDecisions) -> list[Note]:
    """Check the guess that a higher score is better. Labels that refute it are an error, and weaker signs a warning."""
    name = split.score.name
    advice = "If a lower score is better, pass higher_is_better=False; if not, higher_is_better=True."
    ranking = outcomes.ranking()
    if ranking and ranking.auc is not None:
        by_falling_score = np.column_stack([np.diff(ranking.false_positives), np.diff(ranking.true_positives)])
        if lower_is_clearly_better(by_falling_score[::-1]):
            raise FairSQLError(f"Favorable labels go with a lower {name!r}: its AUC is {ranking.auc:.2f}. {advice}")
        return []

    counted = decisions.counted
    by_side_and_decision = counted.summed(
        (split.better.yes_no_codes(counted), UNKNOWN + 1), (decisions.decision_by_entry, UNKNOWN + 1)
    )
    if lower_is_clearly_better(by_side_and_decision[:UNKNOWN, :UNKNOWN] / counted.unit):
        return [warning("direction", f"The selected have a lower {name!r}, yet higher was taken as better. {advice}")]
    if vocabulary.names_adverse(name):
        return [warning("direction", f"{name!r} sounds like something bad, yet higher was taken as better. {advice}")]
    return []
