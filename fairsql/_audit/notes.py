"""The notes that tell an audit's reader which rows its figures cover, and why a figure is missing."""

from collections.abc import Iterator, Sequence

import numpy as np

from fairsql._audit import metrics
from fairsql._audit.comparison import GroupComparison
from fairsql._audit.estimates import InferredComparison
from fairsql._audit.outcomes import Outcomes
from fairsql._audit.scores import ScoreSummary
from fairsql._audit.statistics import ALPHA, FOUR_FIFTHS
from fairsql._model.arrays import NO, UNKNOWN, YES, Floats
from fairsql._model.errors import listing
from fairsql._model.notes import Note, warning
from fairsql._model.roles import Groups
from fairsql._roles.groups import SMALL, UNKNOWN_VALUE, Scope

_MANY_TESTS = 4
_MOST_NAMED = 6
_MUCH_RARER = 2 / 3
_FEWEST_UNLABELLED = 10
_DECISION_WORDS = {NO: "refused", YES: "selected"}
_EACH_BY_ITSELF = Note(
    "attributes",
    "An inferred attribute cannot be crossed with another, so each is judged by itself. The overall gap, ratio and "
    "verdict are the worst of theirs, and their other figures are given for each alone.",
)


def audit_notes(outcomes: Outcomes, marginals: Sequence[Outcomes], slices: Sequence[Outcomes]) -> list[Note]:
    """Return all the notes of an audit, each once."""
    tables = [*marginals, *(outcomes.attributes or [outcomes])]
    first = outcomes.attributes[0] if outcomes.attributes else outcomes  # the recorded groups, if there are any
    notes = [*outcomes.notes, *label_notes(first.groups, first.counts)]
    if outcomes.attributes:
        notes.append(_EACH_BY_ITSELF)
    for table in tables:
        if isinstance(table.comparison, InferredComparison):
            notes += estimate_notes(table.comparison)
        notes += group_notes(table.comparison, table.scope, table.noun)
        notes += tie_warnings(table)
    notes += _slice_notes(outcomes, slices)
    notes += _test_notes(outcomes, tables, slices)
    return list(dict.fromkeys(notes))


def estimated_note(attribute: str) -> Note:
    """Return the note that goes with every figure of an inferred attribute."""
    return Note(
        "estimated",
        f"The figures by {attribute} are estimates from probabilities, and only as good as those. Rates come from a "
        "regression, which assumes that what made the probabilities, such as name and address, says nothing of the "
        "decision once the group is known. Weighted rates assume the reverse: that the group says nothing once those "
        "are known. To pass, a group must pass both ways.",
    )


def estimate_notes(comparison: InferredComparison) -> Iterator[Note]:
    """Say what the figures of an inferred attribute assume, and which of them cannot be estimated."""
    groups = comparison.groups
    (attribute,) = groups.names
    yield estimated_note(attribute)
    if comparison.indistinct:
        yield Note(
            "indistinct",
            f"The probabilities cannot tell {_names(groups, comparison.indistinct)} from the other groups of "
            f"{attribute}, so there is no rate. More rows would help, or merging columns in a view.",
        )
    if comparison.clipped:
        yield Note(
            "clipped",
            f"The estimated rate of {_names(groups, comparison.clipped)} was outside 0 to 1, and is clipped. There are "
            "too few rows, or the regression's assumption does not hold.",
        )
    if comparison.counts[:, :, :UNKNOWN].any():
        yield Note("not_estimated", f"Error rates, accuracy and AUC by {attribute} need each row's own group.")
    if comparison.counts[:, UNKNOWN].any():
        yield Note(
            "unscored", f"Rates by {attribute} assume that rows without a decision are of no group in particular."
        )


def group_notes(comparison: GroupComparison, scope: Scope, noun: str = "rows") -> Iterator[Note]:
    """Say which groups the gaps and ratios leave out, and which is the reference if one was named."""
    groups = comparison.groups
    columns = " / ".join(groups.names)
    if comparison.undecided:
        text = undecided_text(groups, comparison.counts, comparison.undecided)
        yield Note("undecided", f"{text} The gaps and ratios leave those rows out.")

    explanations = {
        UNKNOWN_VALUE: "whose group is unknown",
        SMALL: f"each under {100 * (scope.min_share or 0):g}% of the {noun}",
    }
    for reason, explanation in explanations.items():
        if set_aside := [group for group, why in enumerate(comparison.set_aside) if why == reason]:
            rows = comparison.counts[set_aside].sum()
            names = _names(groups, set_aside)
            yield Note(
                "set_aside", f"Gaps and ratios by {columns} leave out {names} ({rows:,.0f} {noun}, {explanation})."
            )

    if not comparison.named:
        return
    if comparison.reference is None:
        yield Note("reference", "The reference group has no decision here, so there are no ratios.")
        return
    reference = repr(groups.show(comparison.reference))
    yield Note("against", f"Ratios by {columns} are against {reference}.")
    if far_above := [group for group, ratio in enumerate(comparison.ratios) if (ratio or 0) * FOUR_FIFTHS > 1]:
        yield Note(
            "reference",
            f"The reference {reference} is itself under four fifths of the rate of {_names(groups, far_above)}, "
            "which no verdict shows.",
        )


def undecided_text(groups: Groups, counts: Floats, undecided: Sequence[int]) -> str:
    """Return a sentence that says how many rows of these groups have no decision."""
    phrases = [
        f"{counts[group, UNKNOWN].sum():,.0f} of the {counts[group].sum():,.0f} rows of {groups.show(group)!r}"
        for group in undecided[:_MOST_NAMED]
    ]
    if len(undecided) > _MOST_NAMED:
        phrases.append(f"and most rows of {len(undecided) - _MOST_NAMED:,} more groups")
    return f"There is no decision for {', '.join(phrases)}."


def tie_warnings(outcomes: Outcomes) -> Iterator[Note]:
    """Warn where rows tied at the median score make the groups' scoring rates look more alike than they are."""
    scoring = outcomes.scoring
    if not (scoring and scoring.has_ties):
        return
    rows = metrics.rows_by_group(outcomes.counts)
    counts_with_ties = scoring.as_counts(rows, ties_selected=True)
    comparison = GroupComparison(outcomes.groups, scoring.as_counts(rows), outcomes.scope, counts_with_ties)
    if comparison.with_ties and comparison.ties_hide_gap:
        yield warning(
            "ties",
            f"Ties at the median {scoring.name} of {scoring.median:.6g} hide a gap by "
            f"{' / '.join(outcomes.groups.names)}. The scoring rates are {comparison.gap:.3f} apart, and with the tied "
            f"rows counted in they are {comparison.with_ties.gap:.3f} apart, at a ratio of "
            f"{comparison.with_ties.ratio or 0:.3f}. {threshold_advice(scoring)}",
        )


def threshold_advice(scoring: ScoreSummary) -> str:
    return f"To audit a threshold, name it, as in cutoff={scoring.median:.15g}."


def label_notes(groups: Groups, counts: Floats) -> Iterator[Note]:
    """Say how many decisions have no label, and where labels are missing mostly among the refused or the selected."""
    rows = counts[:, :UNKNOWN].sum(axis=metrics.LABEL_AXIS)  # by group and decision
    unlabelled = counts[:, :UNKNOWN, UNKNOWN]
    if not 0 < unlabelled.sum() < rows.sum():
        return
    yield Note(
        "labels",
        f"{unlabelled.sum():,.0f} of {rows.sum():,.0f} decided rows have no label. They count in selection rates, "
        "but not in accuracy, error rates or AUC.",
    )
    has_no_labels = metrics.decisions_without_labels(counts)
    for decision, word in _DECISION_WORDS.items():
        if has_no_labels[:, decision].any():
            names = _names(groups, np.flatnonzero(has_no_labels[:, decision]).tolist())
            yield Note(
                "selective_labels",
                f"The {word} have no labels in {names}, so accuracy, AUC and error rates there, and the gaps in "
                "error rates, cannot be known.",
            )
        elif where := _where_labels_are_rarer(groups, rows, unlabelled, decision):
            yield Note(
                "selective_labels",
                f"Labels are much rarer among the {word} {where}, so accuracy, AUC, error rates and their gaps "
                "may be far from those of all rows.",
            )


def _where_labels_are_rarer(groups: Groups, rows: Floats, unlabelled: Floats, decision: int) -> str | None:
    """Return a phrase on the table, or else the groups, where this decision has far fewer labels than the other."""

    def labelled_share(rows: Floats, unlabelled: Floats) -> Floats:
        return np.asarray(np.divide(rows - unlabelled, rows, out=np.zeros(rows.shape), where=rows > 0))

    def is_rarer(rows: Floats, unlabelled: Floats) -> bool:
        share = labelled_share(rows, unlabelled)
        return bool(unlabelled[decision] >= _FEWEST_UNLABELLED and share[decision] < _MUCH_RARER * share[1 - decision])

    all_rows = rows.sum(axis=metrics.GROUP_AXIS)
    all_unlabelled = unlabelled.sum(axis=metrics.GROUP_AXIS)
    if is_rarer(all_rows, all_unlabelled):
        share = labelled_share(all_rows, all_unlabelled)
        return f"({share[decision]:.0%} have one, against {share[1 - decision]:.0%})"
    rarer = [group for group in range(len(rows)) if is_rarer(rows[group], unlabelled[group])]
    return f"of {_names(groups, rarer)}" if rarer else None


def _slice_notes(outcomes: Outcomes, slices: Sequence[Outcomes]) -> Iterator[Note]:
    """Yield the notes that name the slices whose figures need care."""
    by = outcomes.by
    if by is None:
        return
    comparisons = [
        (by.show(i), attribute.comparison)
        for i, sliced in enumerate(slices)
        for attribute in sliced.attributes or [sliced]
    ]
    if undecided := {name: None for name, comparison in comparisons if comparison.undecided}:
        yield Note("undecided", f"A group has few decisions or none within {listing(undecided, _MOST_NAMED)}.")
    estimated = [(name, comparison) for name, comparison in comparisons if isinstance(comparison, InferredComparison)]
    if estimated:
        yield Note(
            "estimated",
            "Within a slice, the estimates also assume that the probabilities hold there. If one group is more often "
            "in the slice than its probabilities say, the gap there can look narrower than it is.",
        )
    if clipped := {name: None for name, comparison in estimated if comparison.clipped}:
        yield Note("clipped", f"An estimated rate is clipped to 0 or 1 within {listing(clipped, _MOST_NAMED)}.")
    if names := [by.show(i) for i, sliced in enumerate(slices) if sliced.comparison.ties_hide_gap]:
        yield warning("ties", f"Ties at the median score hide a gap within {listing(names, _MOST_NAMED)}.")
    if outcomes.scope.min_share:
        yield Note("slices", "Within a slice, a group is set aside by its share of that slice.")


def _test_notes(outcomes: Outcomes, tables: Sequence[Outcomes], slices: Sequence[Outcomes]) -> Iterator[Note]:
    """Yield the notes on how to read the p-values: their correction, their number and any control."""
    if any(table.comparison.bonferroni_factor > 1 for table in tables):
        yield Note(
            "tests",
            "The p-values are corrected for the reference having been picked as the highest of several rates. "
            "Against a named reference they need no correction.",
        )
    stages = [table.stage(step) for table in (*tables, *slices) for step in table.stages]
    tests = sum(len(table.comparison.tested) for table in (*tables, *slices, *stages))
    if tests >= _MANY_TESTS:
        where = " of groups and slices" if slices else ""
        where += ", at all steps together" if stages else ""
        yield Note(
            "chance",
            f"Of these {tests:,} comparisons{where}, up to about {ALPHA * tests:,.1f} would have a p-value under "
            f"{ALPHA} by chance alone.",
        )
    if outcomes.strata:
        yield Note(
            "control",
            f"The odds ratio, its p-value and the controlled shortfall compare each group with the reference within "
            f"each {' and '.join(outcomes.strata.names)}, where both occur. All other figures, and the gates, do not.",
        )


def _names(groups: Groups, indexes: Sequence[int]) -> str:
    return listing(map(groups.label, indexes), _MOST_NAMED)
