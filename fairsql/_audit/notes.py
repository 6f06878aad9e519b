"""All that an audit's reader must know to take its figures for what they are."""

from collections.abc import Iterator, Sequence

import numpy as np

from fairsql._audit import figures, metrics
from fairsql._audit.comparison import SMALL, UNKNOWN_VALUE, GroupComparison, Scope, bonferroni_factor
from fairsql._audit.outcomes import Outcomes
from fairsql._audit.statistics import ALPHA, FOUR_FIFTHS
from fairsql._model.arrays import NO, UNKNOWN, YES, Floats
from fairsql._model.errors import listing
from fairsql._model.notes import Note
from fairsql._model.roles import Groups

_MANY_TESTS = 4
_MOST_NAMED = 6
_MUCH_RARER = 2 / 3
_FEWEST_UNLABELLED = 10


def audit_notes(outcomes: Outcomes, marginals: Sequence[Outcomes], slices: Sequence[Outcomes]) -> list[Note]:
    tables = [*marginals, outcomes]
    found = [*outcomes.notes, *label_notes(outcomes.groups, outcomes.counts)]
    found += [note for table in tables for note in group_notes(table.comparison, table.scope)]
    found += [*_on_slices(outcomes, slices), *_on_tests(outcomes, tables, slices)]
    return list(dict.fromkeys(found))


def _on_slices(outcomes: Outcomes, slices: Sequence[Outcomes]) -> Iterator[Note]:
    by = outcomes.by
    if by and (parts := [by.show(i) for i, own in enumerate(slices) if own.comparison.undecided]):
        yield Note("undecided", f"A group has few decisions or none within {listing(parts, 6)}.")
    if by and outcomes.scope.min_share:
        yield Note("slices", "Within a slice, a group is set aside by its share of that slice.")


def _on_tests(outcomes: Outcomes, tables: Sequence[Outcomes], slices: Sequence[Outcomes]) -> Iterator[Note]:
    if any(bonferroni_factor(table.comparison) > 1 for table in tables):
        yield Note(
            "tests",
            "The p-values allow for the reference having been picked as the highest of several rates. "
            "Against a named reference they are plain.",
        )
    tests = sum(len(figures.tested(table.comparison)) for table in (*tables, *slices))
    if tests >= _MANY_TESTS:
        where = " of groups and slices" if slices else ""
        yield Note(
            "chance",
            f"Of these {tests:,} comparisons{where}, up to about {ALPHA * tests:,.1f} would have a p-value under "
            f"{ALPHA} by chance alone.",
        )
    if outcomes.strata:
        yield Note(
            "control",
            f"The odds ratio and its p-value compare each group with the reference within each "
            f"{' and '.join(outcomes.strata.names)}, where both occur. All other figures, and the gates, do not.",
        )


_SIDES = {NO: "refused", YES: "selected"}


def undecided_text(groups: Groups, counts: Floats, left_out: Sequence[int]) -> str:
    parts = [
        f"{counts[g, UNKNOWN].sum():,.0f} of the {counts[g].sum():,.0f} rows of {groups.show(g)!r}"
        for g in left_out[:_MOST_NAMED]
    ]
    more = f", and most rows of {len(left_out) - _MOST_NAMED:,} more groups" if len(left_out) > _MOST_NAMED else ""
    return f"There is no decision for {', '.join(parts)}{more}."


def group_notes(comparison: GroupComparison, scope: Scope) -> Iterator[Note]:
    groups, rows = comparison.groups, comparison.counts.sum(axis=(1, 2))
    if comparison.undecided:
        said = undecided_text(groups, comparison.counts, comparison.undecided)
        yield Note("undecided", f"{said} The gaps and ratios leave those rows out.")
    for reason, why in ((UNKNOWN_VALUE, "unknown"), (SMALL, f"under {100 * (scope.min_share or 0):g}% of the rows")):
        if aside := [g for g, own in enumerate(comparison.set_aside) if own == reason]:
            said = f"{_names(groups, aside)} ({rows[aside].sum():,.0f} rows)"
            yield Note("set_aside", f"In no gap or ratio by {' / '.join(groups.names)}, as {why}: {said}.")
    if comparison.named and comparison.reference is None:
        yield Note("reference", "The reference group has no decision here, so there are no ratios.")
    elif comparison.named and comparison.reference is not None:
        reference = repr(groups.show(comparison.reference))
        yield Note("against", f"Ratios by {' / '.join(groups.names)} are against {reference}.")
        if above := [g for g, ratio in enumerate(comparison.ratios) if (ratio or 0) * FOUR_FIFTHS > 1]:
            said = f"The reference {reference} is itself under four fifths of the rate of {_names(groups, above)}"
            yield Note("reference", f"{said}, which no verdict shows.")


def label_notes(groups: Groups, counts: Floats) -> Iterator[Note]:
    """Labels that are known for one side of the decision only say nothing of its errors."""
    rows, unlabelled = counts[:, :UNKNOWN].sum(axis=2), counts[:, :UNKNOWN, UNKNOWN]
    if not 0 < unlabelled.sum() < rows.sum():
        return
    yield Note(
        "labels",
        f"{unlabelled.sum():,.0f} of {rows.sum():,.0f} decided rows have no label. They count in selection rates, "
        "but not in accuracy, error rates or AUC.",
    )
    lacking = metrics.unlabelled_sides(counts)
    for side, word in _SIDES.items():
        if lacking[:, side].any():
            where = _names(groups, np.flatnonzero(lacking[:, side]).tolist())
            yield Note(
                "selective_labels",
                f"The {word} have no labels in {where}, so accuracy, AUC and error rates there, and the gaps in "
                "error rates, cannot be known.",
            )
        elif rarer := _rarer(groups, rows, unlabelled, side):
            yield Note(
                "selective_labels",
                f"Labels are much rarer among the {word} {rarer}, so accuracy, AUC, error rates and their gaps "
                "may be far from those of all rows.",
            )


def _rarer(groups: Groups, rows: Floats, unlabelled: Floats, side: int) -> str | None:
    rows, unlabelled = (np.vstack([part.sum(axis=0), part]) for part in (rows, unlabelled))
    shares = np.divide(rows - unlabelled, rows, out=np.zeros(rows.shape), where=rows > 0)
    rare = (unlabelled[:, side] >= _FEWEST_UNLABELLED) & (shares[:, side] < _MUCH_RARER * shares[:, 1 - side])
    if rare[0]:
        return f"({shares[0, side]:.0%} have one, against {shares[0, 1 - side]:.0%})"
    return f"of {_names(groups, np.flatnonzero(rare[1:]).tolist())}" if rare.any() else None


def _names(groups: Groups, numbers: Sequence[int]) -> str:
    return listing(map(groups.show, numbers), _MOST_NAMED)
