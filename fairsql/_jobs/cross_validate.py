"""Held-out decisions for one or more methods, with one counting pass for all folds."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fairsql._audit.outcomes import Outcomes
from fairsql._counting.rows import Rows
from fairsql._features.candidates import candidate_features
from fairsql._features.features import Features, count_features
from fairsql._jobs.learning import LearnedRule, learn, refusal, showing_the_call, unsuitable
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
from fairsql._scores.histogram import Margins
from fairsql._tables.source import Source

MAX_FOLDS = 100


@dataclass(frozen=True)
class FoldOptions(declare.Options):
    folds: int = declare.whole(5, 2, MAX_FOLDS, "The number of folds; by default 5.")
    seed: int = declare.whole(0, 0, 2**31 - 1, "Picks the folds; by default 0.")
    fold_by: str | None = declare.column("A key whose rows stay in one fold.")


@dataclass(frozen=True)
class CompareOptions(declare.Options):
    methods: Names | None = declare.option(
        None, "NAMES", "The methods to compare; by default the paper's six.", form="names"
    )

    def each(self, given: dict[str, Any]) -> list[FitOptions]:
        """Each method gets the options that it uses. One that none of them uses is an error."""
        if "method" in given:
            raise FairSQLError("compare takes methods=[...], not method=.")
        names: tuple[str, ...] = PAPER_METHODS if self.methods is None else names_in("methods", self.methods)
        if not names:
            raise FairSQLError("methods= is empty. Name at least one method.")
        for name in names:
            require_choice("methods", name, list(METHODS))
        if given.get("blind") or given.get("constraint") == "none":
            names = _never_reading_the_group(names, named=self.methods is not None)
        users = {option: set(methods_using(option)) & set(names) or names for option in given}
        return [
            FitOptions.exactly(
                {option: value for option, value in given.items() if name in users[option]} | {"method": name}
            )
            for name in names
        ]


def _never_reading_the_group(names: Sequence[str], *, named: bool) -> tuple[str, ...]:
    """Beside a model that does not read the group, one that does would pass for its like."""
    others = [name for name in names if name not in (*methods_using("blind"), "nbns")]
    if named and others:
        raise FairSQLError(f"{listing(others)} would read the group, unlike the rest. Drop it from methods=.")
    return tuple(name for name in names if name not in others)


@dataclass(frozen=True)
class FoldedTable:
    """A table counted once, for any number of models to be learned without each fold."""

    roles: Roles
    features: Features
    folds: int
    notes: tuple[Note, ...]

    @property
    def used(self) -> list[int]:
        """The folds that have rows."""
        return [fold for fold in range(self.folds) if self.features.totals[fold].any()]


@contextmanager
def in_folds(
    source: Source, options: FitOptions, folds: FoldOptions, roles: Roles, rows: Rows
) -> Iterator[FoldedTable]:
    monotone.requested_directions(source, options.monotone)
    key = None if folds.fold_by is None else source.column(folds.fold_by, "fold_by=")
    wanted = candidate_features(source, roles, options, key)
    with (
        nullcontext(rows.in_folds_by_key(key, folds.folds, folds.seed))
        if key
        else rows.in_folds_by_content([*roles.columns, *wanted.columns], folds.folds, folds.seed)
    ) as folded:
        features = count_features(rows, roles, wanted, folded)
        notes = [*_basis(roles), *roles.notes, *features.notes]
        if key and key.name in wanted.left_out:
            notes.append(Note("features", f"The fold key {key.name} is not a feature."))
        yield FoldedTable(roles, features, folds.folds, tuple(notes))


def cross_validate(
    source: Source, methods: list[FitOptions], folds: FoldOptions, progress: Progress, *, skip: bool = False
) -> tuple[dict[str, Outcomes], dict[str, str]]:
    """Each method's pooled held-out outcomes. With `skip`, also why others do not suit the table."""
    progress("Finding groups", 0.0)
    common = max(methods, key=lambda options: options.tie_break is not None)
    min_group_size = next((o.min_group_size for o in methods if o.min_group_size is not None), None)
    with showing_the_call("fit", source, common):
        roles, rows = survey(source, common, min_group_size)
    skipped = _unsuited(methods, roles, {"": rows}, skip)

    progress("Counting", 0.02)
    with in_folds(source, common, folds, roles, rows) as folded:
        parts = {f" without fold {fold + 1}": binned.rows for fold, binned in enumerate(folded.features.folds)}
        skipped = _unsuited(methods, roles, parts, skip) | skipped
        methods = [as_rate(options, rows) for options in methods if options.method not in skipped]

        results = _hold_out_each(folded, methods, progress)
    return {options.method: combine_folds(folded, results[options.method], options) for options in methods}, skipped


def _hold_out_each(
    folded: FoldedTable, methods: Sequence[FitOptions], progress: Progress
) -> dict[str, list["HeldOutCounts"]]:
    """A search sums by its own bins, so each fold has its own table. The other methods only score, and share one."""
    features, key, searches = folded.features, folded.roles.tie_break, any(options.searches for options in methods)
    results: dict[str, list[HeldOutCounts]] = {options.method: [] for options in methods}
    with nullcontext(features.folds) if searches else features.folds_binned_once(key) as folds:
        for fold in folded.used:
            progress(f"Fold {fold + 1} of {folded.folds}", (fold + 1) / (folded.folds + 1))
            with folds[fold].for_search(key) if searches else nullcontext(folds[fold]) as binned:
                for options in methods:
                    results[options.method].append(held_out(folded, fold, learn(binned, folded.roles, options)))
    return results


def as_rate(options: FitOptions, rows: Rows) -> FitOptions:
    """Places are a share of all rows, which each training set then selects of its own."""
    if not options.places:
        return options
    return replace(options, places=None, rate=min(float(options.goal(rows.totals, None).rate or 0), 1 - 1e-12))


def _unsuited(methods: Sequence[FitOptions], roles: Roles, parts: dict[str, Rows], skip: bool) -> dict[str, str]:
    reasons: dict[str, str] = {}
    for when, rows in parts.items():
        for options in methods:
            if reason := unsuitable(rows, roles.plan, options):
                if not skip:
                    raise refusal(options, reason + when)
                reasons.setdefault(options.method, reason + when)
    return reasons


@dataclass(frozen=True)
class HeldOutCounts:
    counts: Floats  # weighted rows by group, decision and label
    margins: Margins
    warnings: list[Note]


def held_out(folded: FoldedTable, fold: int, learned: LearnedRule) -> HeldOutCounts:
    tally, rows = learned.result.tally.held_out, folded.features.folds[fold].rows
    assert tally is not None
    rows.require_unchanged(np.array_equal(tally.totals, folded.features.totals[fold]))
    # A group with no training rows is unknown to this fold's model.
    known = np.asarray(rows.totals.any(axis=1) | learned.rule.blind)
    counts = np.zeros((len(known), 3, 3))
    counts[known, NO], counts[known, YES] = tally.refused[known], tally.selected[known]
    counts[~known, UNKNOWN] = tally.totals[~known]
    margins = learned.points.held_out_margins(learned.cuts, tally)
    warnings = [warning(note.kind, f"In fold {fold + 1}: {note.text}") for note in learned.notes if note.warning]
    return HeldOutCounts(counts / rows.unit, margins.where(known[margins.group]), warnings)


def combine_folds(
    folded: FoldedTable, results: Sequence[HeldOutCounts], options: FitOptions, name: str | None = None
) -> Outcomes:
    roles, rows = folded.roles, folded.features.whole.rows
    # Later folds would repeat the first one's warnings in other digits.
    warnings = next((result.warnings for result in results if result.warnings), [])
    unlabelled = unlabelled_notes(rows, roles, options, takes_rate="rate" in METHODS[options.method].options)
    return Outcomes(
        roles.groups,
        np.sum([result.counts for result in results], axis=0),
        roles.privileged,
        f"{name or options.method} on {rows.source.name}, held out in {folded.folds} folds",
        (*folded.notes, *unlabelled, *warnings),
        margins=Margins.joined([result.margins for result in results]),
    )


def _basis(roles: Roles) -> list[Note]:
    notes = [Note("basis", "Each row was decided by a model fitted without it.")]
    if target := roles.target:
        notes.append(Note("direction", f"Favorable: {target.column.name} = {target.column.show(target.favorable)}."))
    if roles.unlabelled:
        notes.append(
            Note(
                "unlabelled",
                f"{roles.unlabelled:,} rows have no label. They are in the selection rates, and in no error rate.",
            )
        )
    return notes
