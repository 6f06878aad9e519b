"""Count any system's decisions, or its scores, against labels."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from fairsql._audit.columns import AuditColumns, privileged_in, weighting
from fairsql._audit.favorable import FavorableValues, favorable_decisions, favorable_labels
from fairsql._audit.options import AuditOptions
from fairsql._audit.outcomes import Outcomes
from fairsql._audit.ranking import rankings
from fairsql._audit.scores import MedianSplit, split_at_median
from fairsql._counting.crosstab import Crosstab, crosstab, weight_column
from fairsql._model.arrays import NO, UNKNOWN, YES
from fairsql._model.errors import FairSQLError
from fairsql._model.notes import Note, warning
from fairsql._roles import vocabulary
from fairsql._scores.outside import lower_is_clearly_better
from fairsql._tables.source import Source


def audit(source: Source, options: AuditOptions) -> Outcomes:
    options.require_sense()
    decision = None if options.decision is None else source.usable(options.decision, "decision=")
    layout = AuditColumns.of(source, options.sensitive, options)
    label = None if options.target is None else source.usable(options.target, "target=")
    weight = weight_column(source, options.weight)
    halves, negated = None, options.higher_is_better is not None and not options.higher_is_better
    if options.score is not None:
        source.usable(options.score, "score=")
        halves = split_at_median(layout.source, options.score, weight, negated=negated)
    keys = [*layout.keys, *filter(None, (decision, label, halves.better.column if halves else None))]
    counted = crosstab(halves.source if halves else layout.source, keys, weight)
    counted.require_rows()

    labels = favorable_labels(counted, label, options.favorable) if label else None
    decided = favorable_decisions(counted, decision, options.selected, labels) if decision else halves and halves.better
    assert decided
    # The median is nobody's decision, so it has no errors to count.
    judged = labels.answers(counted) if labels and decision else counted.answers(None, None)
    found = layout.outcomes(counted, decided.answers(counted), judged)
    notes = [*(decided.notes("Selected") if decision else ()), *(labels.notes("Favorable") if labels else ())]
    if halves:
        scoring = halves.scoring(counted, found.groups, found.by, decides=decision is None)
        ranked = rankings(counted, found.groups, found.by, halves.oriented, labels, decided) if labels else {}
        found = replace(found, scoring=scoring, rankings=ranked)
        notes = [*_score_notes(found, counted, halves, labels), *notes]
        if options.higher_is_better is None:
            notes += _doubts_on_direction(found, counted, halves, decided)
    if weight:
        notes.append(weighting(weight.name))
    notes.append(Note("basis", "Whether the deciding system was fitted on these rows is not known."))
    subject = " and ".join(column.name for column in (decision, halves and halves.score) if column)
    return replace(
        found,
        privileged=privileged_in(found, options.privileged, counted.unit),
        title=f"{subject} in {source.name}",
        notes=(*notes, *found.notes),
    )


def _score_notes(
    found: Outcomes, counted: Crosstab, halves: MedianSplit, labels: FavorableValues | None
) -> Iterator[Note]:
    assert found.scoring
    name, side = halves.score.name, found.scoring.side
    said = f"A {'lower' if halves.negated else 'higher'} {name} is better. The scoring rate is the share {side} "
    said += f"of the whole table, which is {halves.median:.6g}."
    if found.scoring.decides:
        said += " There is no decision, so that counts as selected."
    yield Note("direction", said)
    answers = halves.better.answers(counted)
    if (missing := counted.weights[answers == UNKNOWN].sum() / counted.weights.sum()) > 0:
        yield Note(
            "score", f"{name} is missing in {100 * missing:.3g}% of the table, which is in no figure of the score."
        )
    if counted.weights[answers == YES].sum() < counted.weights[answers != UNKNOWN].sum() / 4:
        yield warning("score", f"So many rows have the median {name} that few are {side}. Go by the mean scores too.")
    if labels and found.scoring.decides and (unlabelled := counted.weights[labels.answers(counted) == UNKNOWN].sum()):
        yield Note(
            "labels",
            f"{100 * unlabelled / counted.weights.sum():.3g}% of the table has no label and is in no AUC. If only "
            "those who were selected have one, the AUC of all rows cannot be known.",
        )


def _doubts_on_direction(
    found: Outcomes, counted: Crosstab, halves: MedianSplit, decided: FavorableValues
) -> list[Note]:
    name, ranking = halves.score.name, found.ranking()
    advice = "If a lower score is better, pass higher_is_better=False; if not, higher_is_better=True."
    if ranking and ranking.auc is not None:
        if lower_is_clearly_better(np.stack([ranking.steps["unfavorable"], ranking.steps["favorable"]], axis=1)):
            raise FairSQLError(f"Favorable labels go with a lower {name!r}: its AUC is {ranking.auc:.2f}. {advice}")
        return []
    crossed = counted.summed((halves.better.answers(counted), 3), (decided.answers(counted), 3))
    if lower_is_clearly_better(crossed[np.ix_([NO, YES], [NO, YES])] / counted.unit):
        return [warning("direction", f"The selected have a lower {name!r}, yet higher was taken as better. {advice}")]
    if vocabulary.names_adverse(name):
        return [warning("direction", f"{name!r} sounds like something bad, yet higher was taken as better. {advice}")]
    return []
