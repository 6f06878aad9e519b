"""Cross-validation: every row is decided by a model that was fitted without it.

The table is counted once for all folds. `in_folds` does that, `for_each_fold` hands out each fold's training rows,
`held_out_counts` counts a model's decisions on the rest, and `combine_folds` adds those up.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from fairsql._audit.outcomes import Outcomes
from fairsql._audit.pipeline import weight_note
from fairsql._audit.ranking import rank_groups
from fairsql._counting.rows import Rows
from fairsql._cutoffs.knockouts import knockout_notes
from fairsql._features.binned import BinnedRows
from fairsql._features.candidates import candidate_features
from fairsql._features.features import Features, count_features
from fairsql._jobs.inferred import held_out_without_strata
from fairsql._jobs.learning import (
    LearnedRule,
    explaining_unclear_roles,
    learn,
    unsuitable_method_error,
    why_method_unsuitable,
)
from fairsql._jobs.methods import METHODS, PAPER_METHODS, FitOptions, methods_using
from fairsql._jobs.progress import Progress
from fairsql._jobs.recording import unlabelled_notes
from fairsql._model import options as declare
from fairsql._model.arrays import NO, UNKNOWN, YES, Floats
from fairsql._model.errors import FairSQLError, listing
from fairsql._model.notes import Note, warning
from fairsql._model.options import Names, names_in, require_choice
from fairsql._roles.survey import Roles, survey
from fairsql._scorecards import monotone
from fairsql._scores.histogram import Histogram
from fairsql._tables.source import Source

MAX_FOLDS = 100

# A figure in a message. Digits that touch a letter or a quote belong to a name, such as x1 or '18 to 25'.
_FIGURE = re.compile(r"""(?<![\w'"])\d[\d,.]*(e-\d+)?(?![\w'"])""")

T = TypeVar("T")


@dataclass(frozen=True)
class FoldOptions(declare.Options):
    folds: int = declare.whole(5, 2, MAX_FOLDS, "The number of folds to split the rows into; by default 5.")
    seed: int = declare.whole(0, 0, 2**31 - 1, "Another seed gives another split into folds; by default 0.")
    fold_by: str | None = declare.column(
        "A key column, such as a person's id. Rows with the same key stay in one fold."
    )


@dataclass(frozen=True)
class CompareOptions(declare.Options):
    methods: Names | None = declare.option(
        None,
        "NAMES",
        "The methods to compare. By default, those of affnb, cv2nb, hffnb, roc, nb and nbns that suit the table.",
        form="names",
    )

    def each(self, given: dict[str, Any]) -> list[FitOptions]:
        """The options for each method, which gets only those that it uses. One that none uses is an error."""
        if "method" in given:
            raise FairSQLError("compare takes methods=[...], not method=.")
        if given.get("scorecard") is not None:
            raise FairSQLError("compare learns a card by each method, so it does not take scorecard=. Drop it.")
        names: tuple[str, ...] = PAPER_METHODS if self.methods is None else names_in("methods", self.methods)
        if not names:
            raise FairSQLError("methods= is empty. Name at least one method.")
        for name in names:
            require_choice("methods", name, list(METHODS))
        if given.get("blind") or given.get("inferred") or given.get("constraint") == "none":
            names = _blind_methods(names, named=self.methods is not None)
        # An option that no method uses goes to all of them, so that the first one refuses it.
        takers = {option: set(methods_using(option)) & set(names) or names for option in given}
        return [
            FitOptions.exactly(
                {option: value for option, value in given.items() if name in takers[option]} | {"method": name}
            )
            for name in names
        ]


def _blind_methods(names: Sequence[str], *, named: bool) -> tuple[str, ...]:
    """The methods that can decide without the group. In a table of those, any other would be taken for blind too."""
    others = [name for name in names if name not in (*methods_using("blind"), "nbns")]
    if named and others:
        raise FairSQLError(f"{listing(others)} would read the group, unlike the rest. Drop it from methods=.")
    return tuple(name for name in names if name not in others)


@dataclass(frozen=True)
class FoldedTable:
    """A table that has been counted by fold, so that any number of models can be learned without each fold."""

    roles: Roles
    features: Features
    folds: int
    notes: tuple[Note, ...]

    @property
    def used(self) -> list[int]:
        """The folds that have rows."""
        return [fold for fold in range(self.folds) if self.features.totals[fold].any()]


@dataclass(frozen=True)
class HeldOutCounts:
    """One model's decisions on the fold that it was fitted without."""

    fold: int
    counts: Floats  # weighted rows by group, decision and label
    margins: list[Histogram]  # of the decided rows, by group
    warnings: list[Note]  # from fitting that model


def cross_validate(
    source: Source, methods: list[FitOptions], folds: FoldOptions, progress: Progress, *, skip: bool = False
) -> tuple[dict[str, Outcomes], dict[str, str]]:
    """Each method's held-out outcomes over all folds, and the reason for each method that was skipped.

    A method that does not suit the table is an error, unless `skip` is set.
    """
    smoothing = [options for options in methods if options.smoothed_columns(source)]
    if smoothing and (others := [options for options in methods if not options.smoothed_columns(source)]):
        # The two kinds bin the table differently, so they cannot share one count of it.
        first, first_skipped = cross_validate(source, others, folds, progress, skip=skip)
        second, second_skipped = cross_validate(source, smoothing, folds, progress, skip=skip)
        both = first | second
        return {
            each.method: both[each.method] for each in methods if each.method in both
        }, first_skipped | second_skipped

    progress("Finding groups", 0.0)
    # The methods share one count of the table, so it must follow the options that only some of them take.
    shared = max(methods, key=lambda options: options.tie_break is not None)
    min_group_size = next((options.min_group_size for options in methods if options.min_group_size is not None), None)
    with explaining_unclear_roles("fit", source, shared):
        roles, rows = survey(source, shared, min_group_size, probabilities=shared.inferred)
    skipped = _unsuitable_methods(methods, roles, {"": rows}, skip)

    progress("Counting", 0.02)
    with in_folds(source, shared, folds, roles, rows) as folded:
        training = {f" without fold {fold + 1}": binned.rows for fold, binned in enumerate(folded.features.folds)}
        skipped = _unsuitable_methods(methods, roles, training, skip) | skipped
        methods = [places_as_rate(options, rows) for options in methods if options.method not in skipped]

        def try_methods(fold: int, binned: BinnedRows) -> list[HeldOutCounts]:
            progress(f"Fold {fold + 1} of {folded.folds}", (fold + 1) / (folded.folds + 1))
            return [held_out_counts(folded, fold, learn(binned, roles, options)) for options in methods]

        by_fold = for_each_fold(folded, try_methods, searches=any(options.searches for options in methods))
    outcomes = {
        options.method: combine_folds(folded, [results[i] for results in by_fold], options)
        for i, options in enumerate(methods)
    }
    return outcomes, skipped


def _unsuitable_methods(
    methods: Sequence[FitOptions], roles: Roles, training_sets: dict[str, Rows], skip: bool
) -> dict[str, str]:
    """The reason for each method that cannot learn from some training set. The keys describe those sets."""
    reasons: dict[str, str] = {}
    for description, rows in training_sets.items():
        for options in methods:
            if reason := why_method_unsuitable(rows, roles.plan, options):
                if not skip:
                    raise unsuitable_method_error(options, reason + description)
                reasons.setdefault(options.method, reason + description)
    return reasons


def places_as_rate(options: FitOptions, rows: Rows) -> FitOptions:
    """Turn `places=` into the share of all rows that it is, since a training set has fewer rows to fill them from."""
    if not options.places:
        return options
    rate = float(options.goal(rows.all_totals, None).rate or 0)
    return replace(options, places=None, rate=min(rate, 1 - 1e-12))


@contextmanager
def in_folds(
    source: Source, options: FitOptions, folds: FoldOptions, roles: Roles, rows: Rows
) -> Iterator[FoldedTable]:
    """Deal the rows into folds and count the features. A temporary table may hold the folds meanwhile."""
    monotone.requested_directions(source, options.monotone)  # refuses a bad monotone= before the long count
    key = None if folds.fold_by is None else source.column(folds.fold_by, "fold_by=")
    candidates = candidate_features(source, roles, options, key)
    with (
        nullcontext(rows.in_folds_by_key(key, folds.folds, folds.seed))
        if key
        else rows.in_folds_by_content([*roles.columns, *candidates.columns], folds.folds, folds.seed)
    ) as folded_rows:
        features = count_features(rows, roles, candidates, folded_rows)
        notes = [*_basis_notes(roles), *knockout_notes(rows, roles.groups), *roles.notes, *features.notes]
        if key and key.name in candidates.left_out:
            notes.append(Note("features", f"The fold key {key.name} is not a feature."))
        yield FoldedTable(roles, features, folds.folds, tuple(notes))


def for_each_fold(folded: FoldedTable, work: Callable[[int, BinnedRows], T], *, searches: bool) -> list[T]:
    """Call `work` with each fold and the rows that hold it out, and return the results.

    The rows' bins are kept in a temporary table meanwhile. Methods that only score share one table for all folds,
    which saves a third of the time. Its bins are finer than any one fold's, which can double the time of a search,
    so with `searches` each fold gets a table of its own.
    """
    features = folded.features
    tie_break = folded.roles.tie_break
    results = []
    with nullcontext(features.folds) if searches else features.folds_binned_once(tie_break) as folds:
        for fold in folded.used:
            with folds[fold].for_search(tie_break) if searches else nullcontext(folds[fold]) as binned:
                results.append(work(fold, binned))
    return results


def held_out_counts(folded: FoldedTable, fold: int, learned: LearnedRule) -> HeldOutCounts:
    """Count the decisions on a fold of the model that was learned without it."""
    tally = learned.result.tally.held_out
    assert tally is not None
    rows = folded.features.folds[fold].rows
    rows.require_unchanged(np.array_equal(tally.totals, folded.features.totals[fold]))
    # A group with no training rows is unknown to this fold's model, and gets no decision unless the model is blind.
    known = np.asarray(rows.totals.any(axis=1) | learned.rule.blind)
    counts = np.zeros((len(known), 3, 3))
    counts[known, NO] = tally.refused[known]
    counts[known, YES] = tally.selected[known]
    counts[~known, UNKNOWN] = tally.totals[~known]
    by_group = zip(learned.points.held_out_margins(learned.cutoffs, tally), known, strict=True)
    margins = [histogram if is_known else histogram.emptied() for histogram, is_known in by_group]
    warnings = [note for note in learned.notes if note.warning]
    return HeldOutCounts(fold, counts / rows.unit, margins, warnings)


def combine_folds(
    folded: FoldedTable, results: Sequence[HeldOutCounts], options: FitOptions, name: str | None = None
) -> Outcomes:
    """One model's held-out outcomes over all folds. `name` is for the title, and by default the method's."""
    roles = folded.roles
    rows = folded.features.whole.rows
    unlabelled = unlabelled_notes(rows, roles, options, takes_rate="rate" in METHODS[options.method].options)
    margins = [Histogram.merged(by_fold) for by_fold in zip(*(result.margins for result in results), strict=True)]
    counts = np.sum([result.counts for result in results], axis=0)
    # Knocked-out rows are in no fold, since every model refuses them.
    knocked_out = rows.knocked_out_totals / rows.unit
    counts[:, NO] += knocked_out
    margins = [scored.with_refused_at_bottom(refused) for scored, refused in zip(margins, knocked_out, strict=True)]
    outcomes = Outcomes(
        roles.groups,
        counts,
        roles.privileged,
        f"{name or options.method_name} on {rows.source.name}, held out in {folded.folds} folds",
        (*folded.notes, *unlabelled, *fold_warnings(results)),
        rankings=rank_groups(roles.groups, margins),
        scope=roles.plan.scope,
    )
    return held_out_without_strata(outcomes, roles.plan, margins)


def fold_warnings(results: Sequence[HeldOutCounts], already_given: Iterable[Note] = ()) -> list[Note]:
    """Each distinct warning once, with the folds that gave it. Those that differ only in their figures are the same."""
    known = set(map(_without_figures, already_given))
    occurrences: dict[str, dict[int, Note]] = {}
    for result in results:
        for note in result.warnings:
            if (wording := _without_figures(note)) not in known:
                occurrences.setdefault(wording, {}).setdefault(result.fold + 1, note)
    warnings = []
    for by_fold in occurrences.values():
        first, *later = by_fold
        text = f"In fold {first}: {by_fold[first].text}"
        if later:
            text += f" Likewise in fold{'s' if len(later) > 1 else ''} {listing(later)}."
        warnings.append(warning(by_fold[first].kind, text))
    return warnings


def _without_figures(note: Note) -> str:
    return _FIGURE.sub("#", note.text)


def _basis_notes(roles: Roles) -> list[Note]:
    """What a reader must know about the rows behind the held-out figures."""
    notes = [Note("basis", "Each row was decided by a model fitted without it.")]
    if target := roles.target:
        notes.append(Note("direction", f"Favorable: {target.column.name} = {target.column.show(target.favorable)}."))
    if roles.weight:
        notes.append(weight_note(roles.weight.name))
    if roles.unlabelled:
        text = f"{roles.unlabelled:,} rows have no label. They are in the selection rates, and in no error rate."
        notes.append(Note("unlabelled", text))
    return notes
