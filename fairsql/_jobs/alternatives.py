"""Search for less discriminatory models. All candidates share one count of the table and the same folds."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, TypeVar

import numpy as np

from fairsql._audit.bootstrap import PairedComparison, compare_with_baseline
from fairsql._audit.outcomes import Outcomes
from fairsql._counting.results import ints
from fairsql._counting.rows import CELL, FOLD, WEIGHT, Rows
from fairsql._features.binned import BinnedRows
from fairsql._jobs.cross_validate import (
    FoldedTable,
    FoldOptions,
    HeldOutCounts,
    combine_folds,
    fold_warnings,
    for_each_fold,
    held_out_counts,
    in_folds,
    places_as_rate,
)
from fairsql._jobs.fit import learn_and_record
from fairsql._jobs.learning import LearnedRule, explaining_unclear_roles, learn
from fairsql._jobs.methods import GIVEN, FitOptions, methods_using
from fairsql._jobs.progress import Progress
from fairsql._jobs.refit_options import without_feature
from fairsql._model.arrays import Floats
from fairsql._model.errors import FairSQLError, listing
from fairsql._model.fitted import Fitted
from fairsql._model.notes import Note
from fairsql._model.rule import Rule
from fairsql._roles.groups import GroupPlan
from fairsql._roles.survey import survey
from fairsql._scorecards import logistic
from fairsql._scorecards.balanced import BalancedColumn, balanced_columns, columns_to_balance
from fairsql._scorecards.drivers import drivers
from fairsql._scores import points_query as p
from fairsql._scores.encoding import BinEncoding
from fairsql._scores.goal import OutOfReachError
from fairsql._scores.points import points_of
from fairsql._sql import syntax as s
from fairsql._sql.syntax import Select
from fairsql._tables.source import Source

BASELINE = "baseline"
RATIOS = (0.8, 0.9, 0.95)
SET_BY_THE_SEARCH = ("constraint", "blind", "tolerance", "delta", "t")
_HELD_OUT = 1  # the fold's number in `Rows.holding_out`
_MOST_DRIVERS = 3
_SMALLEST_DRIVER = 0.05  # as a share of the gap

T = TypeVar("T")


@dataclass(frozen=True)
class Candidate:
    """One model of the search for alternatives, with its held-out figures."""

    name: str
    fitted: Fitted  # on all rows
    outcomes: Outcomes  # held out
    paired: PairedComparison  # with the baseline
    fold_warnings: tuple[Note, ...]  # those that only the folds' models gave


@dataclass(frozen=True)
class SearchResult:
    """The models that the search for alternatives compared, and those that it could not fit."""

    candidates: list[Candidate]  # the baseline first
    failed: dict[str, str]  # the reason for each candidate that gave no model
    columns: list[BalancedColumn]  # every sensitive column, with the values that its ratio covers
    folds: FoldOptions
    plan: GroupPlan

    @property
    def has_given_card(self) -> bool:
        """Whether the baseline is the caller's own card, so that the blind candidates are its repairs."""
        return self.candidates[0].fitted.settings.method == GIVEN


@dataclass(frozen=True)
class _Recipe:
    """How to make one candidate."""

    options: FitOptions
    dropped_feature: str | None = None

    def fit_on_all_rows(self, binned: BinnedRows, folded: FoldedTable) -> Fitted:
        features = folded.features.without(self.dropped_feature) if self.dropped_feature else folded.features
        fitted = learn_and_record(self._kept_features(binned), features, folded.roles, self.options)
        return without_feature(fitted, self.dropped_feature) if self.dropped_feature else fitted

    def learn_in_fold(self, binned: BinnedRows, folded: FoldedTable) -> LearnedRule:
        options = places_as_rate(self.options, folded.features.whole.rows)
        kept = self._kept_features(binned)
        if self.dropped_feature:
            # The baseline was learned first. On all rows this is not done, so that `fit` gives the very same model.
            logistic.start_near(kept, logistic.shared_optimum(binned))
        return learn(kept, folded.roles, options)

    def _kept_features(self, binned: BinnedRows) -> BinnedRows:
        return binned.without(self.dropped_feature) if self.dropped_feature else binned


@dataclass
class _Shortlist:
    """The candidates that have given a model on every training set so far."""

    recipes: dict[str, _Recipe]
    progress: Progress
    training_sets: int
    failed: dict[str, str] = field(default_factory=dict)
    _sets_done: int = 0

    def try_each(self, description: str, attempt: Callable[[str, _Recipe], T]) -> dict[str, T]:
        """Try every candidate on one training set, and strike off those whose ratio is out of reach."""
        results = {}
        recipes = list(self.recipes.items())
        for i, (name, recipe) in enumerate(recipes):
            self.progress(f"{name}, {description}", (self._sets_done + (i + 0.5) / len(recipes)) / self.training_sets)
            try:
                results[name] = attempt(name, recipe)
            except OutOfReachError as error:
                self.failed[name] = str(error)
                del self.recipes[name]
        self._sets_done += 1
        return results


@dataclass(frozen=True)
class _FoldResult:
    """All candidates' decisions on one held-out fold."""

    by_candidate: dict[str, HeldOutCounts]
    patterns: Floats  # weighted rows by pattern, group and label; bit n of a pattern says that candidate n selects

    def patterns_of(self, names: Sequence[str]) -> Floats:
        """The patterns of these candidates alone, since others may have failed in a later fold."""
        bits = [list(self.by_candidate).index(name) for name in names]
        selects = (np.arange(len(self.patterns))[:, None] >> bits) & 1  # by old pattern and kept candidate
        new_pattern = selects @ 2 ** np.arange(len(names))
        summed = np.zeros((2 ** len(names), *self.patterns.shape[1:]))
        np.add.at(summed, new_pattern, self.patterns)
        return summed


def options_from(given: Mapping[str, Any]) -> FitOptions:
    """The options for the blind candidates. Those that the search sets itself are refused."""
    if fixed := [name for name in given if name in SET_BY_THE_SEARCH and (name, given[name]) != ("blind", True)]:
        raise FairSQLError(f"alternatives chooses its own candidates, so it does not take {fixed[0]}=. Drop it.")
    if given.get("method", "affnb") not in (methods := methods_using("blind")):
        raise FairSQLError(f"alternatives needs a method that can be blind: {listing(methods)}.")
    return FitOptions.exactly({**given, "blind": True})


def search(source: Source, options: FitOptions, folds: FoldOptions, progress: Progress) -> SearchResult:
    """Fit each candidate on all rows and without each fold, and compare its held-out decisions with the baseline's."""
    progress("Finding groups", 0.0)
    on_card = options.card_columns(source) if options.target is None else []  # none of them is taken for the target
    with explaining_unclear_roles("alternatives", source, options, implied=["blind"]):
        roles, rows = survey(source, options, options.min_group_size, taken=on_card, probabilities=options.inferred)
    compared_columns = columns_to_balance(roles.plan)

    progress("Counting", 0.01)
    with in_folds(source, options, folds, roles, rows) as folded:
        with folded.features.whole.for_search(roles.tie_break) as all_rows:
            baseline = _Recipe(options.unconstrained).fit_on_all_rows(all_rows, folded)
            recipes = _recipes(baseline, roles.plan, options, source)
            shortlist = _Shortlist(recipes, progress, len(folded.used) + 1)
            fitted = shortlist.try_each(
                "all rows",
                lambda name, recipe: baseline if name == BASELINE else recipe.fit_on_all_rows(all_rows, folded),
            )
            optimum = logistic.shared_optimum(all_rows)
        by_fold = for_each_fold(folded, partial(_try_fold, folded, shortlist, optimum), searches=True)

    names = list(shortlist.recipes)
    patterns = np.sum([fold.patterns_of(names) for fold in by_fold], axis=0)
    patterns[0] += rows.knocked_out / rows.unit  # no candidate selects them
    candidates = []
    for name, paired in zip(names, compare_with_baseline(patterns, len(names), compared_columns), strict=True):
        held_out = [fold.by_candidate[name] for fold in by_fold]
        outcomes = combine_folds(folded, held_out, shortlist.recipes[name].options, name)
        warnings = tuple(fold_warnings(held_out, already_given=fitted[name].notes))
        candidates.append(Candidate(name, fitted[name], outcomes, paired, warnings))
    return SearchResult(candidates, shortlist.failed, balanced_columns(roles.plan), folds, roles.plan)


def _recipes(baseline: Fitted, plan: GroupPlan, blind: FitOptions, source: Source) -> dict[str, _Recipe]:
    """The candidates by name: the baseline, the baseline without each main driver, and a blind model for each ratio."""
    unconstrained = blind.unconstrained
    recipes = {BASELINE: _Recipe(unconstrained)}
    if blind.cutoff is not None and 0 < baseline.rate < 1:
        # With a feature gone, the same cutoff would select another share, and that alone changes the ratio.
        unconstrained = replace(unconstrained, cutoff=None, rate=float(baseline.rate))
    for feature in _main_drivers(baseline, plan):
        recipes[f"without {feature}"] = _Recipe(_without_direction(unconstrained, feature, source), feature)
    kind = "repaired" if blind.repairs else "blind"
    for ratio in sorted({*RATIOS, blind.min_impact_ratio or RATIOS[0]}):
        recipes[f"{kind} {ratio:g}"] = _Recipe(replace(blind, min_impact_ratio=ratio))
    return recipes


def _main_drivers(baseline: Fitted, plan: GroupPlan) -> list[str]:
    """The few features that contribute most to the baseline's gaps. A model's only feature cannot be dropped."""
    if len(baseline.rule.features) < 2:
        return []
    ranked = sorted(drivers(baseline, plan), key=lambda driver: -(driver.share or 0))
    names = dict.fromkeys(driver.feature for driver in ranked if (driver.share or 0) >= _SMALLEST_DRIVER)
    return list(names)[:_MOST_DRIVERS]


def _without_direction(options: FitOptions, feature: str, source: Source) -> FitOptions:
    """The options with a dropped feature taken out of `monotone=`, which would refuse it."""
    if not isinstance(options.monotone, Mapping):
        return options
    kept = {name: way for name, way in options.monotone.items() if source.column(name, "monotone=").name != feature}
    return replace(options, monotone=kept)


def _try_fold(
    folded: FoldedTable, shortlist: _Shortlist, optimum: logistic.Optimum | None, fold: int, binned: BinnedRows
) -> _FoldResult:
    logistic.start_near(binned, optimum)
    learned = shortlist.try_each(f"fold {fold + 1}", lambda _, recipe: recipe.learn_in_fold(binned, folded))
    rows = binned.rows
    rules = [model.rule for model in learned.values()]
    result = rows.source.fetch(decision_patterns_query(rows, binned.encoding, rules))
    patterns = rows.to_array(result, ints(result["pattern"]), 2 ** len(rules))[:, _HELD_OUT]
    rows.require_unchanged(np.array_equal(patterns.sum(axis=0), folded.features.totals[fold]))
    by_candidate = {name: held_out_counts(folded, fold, model) for name, model in learned.items()}
    return _FoldResult(by_candidate, patterns / rows.unit)


def decision_patterns_query(rows: Rows, encoding: BinEncoding, rules: Sequence[Rule]) -> Select:
    """The held-out `weight` by `cell` and `pattern`, whose bit n says that rule n selects the row."""
    values = rows.values
    scores = {}
    bits = []
    for n, rule in enumerate(rules):
        card = rule.cards[0]  # no candidate reads the group, so each has one card
        name = f"{p.SCORE}_{n}"
        scores[name] = points_of(rows, rule.features, [card.points], encoding, rule.own_unit)
        tie_hash = values.tie_hash(rule.tie_break) if rule.tie_break else None
        is_selected = p.is_selected(values.literal(card.cut.cutoff), [card.cut], tie_hash, name)
        bits.append(s.case([(is_selected, 2**n)], 0))
    held_out = s.extend(rows.query(), {}, where=s.eq(s.column(FOLD), _HELD_OUT))
    scored = values.dialect.fence(s.extend(held_out, scores))
    decided = s.select({"cell": s.column(CELL), "pattern": s.add(*bits)}, scored, carry=[s.column(WEIGHT)])
    keys = [s.column("cell"), s.column("pattern")]
    return s.select({"weight": rows.total()}, decided, carry=keys, group=keys)
