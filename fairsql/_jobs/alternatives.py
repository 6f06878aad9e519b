"""Search for less discriminatory models. All candidates share one count of the table and the same folds."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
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
    as_rate,
    combine_folds,
    held_out,
    in_folds,
)
from fairsql._jobs.learning import LearnedRule, learn, showing_the_call
from fairsql._jobs.methods import FitOptions, methods_using
from fairsql._jobs.progress import Progress
from fairsql._jobs.recording import record_fit
from fairsql._model.arrays import Floats
from fairsql._model.errors import FairSQLError, listing
from fairsql._model.fitted import Fitted
from fairsql._model.rule import Rule
from fairsql._roles.survey import survey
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
_MOST_DRIVERS = 3
_SMALLEST_DRIVER = 0.05  # of the gap


T = TypeVar("T")


@dataclass(frozen=True)
class Candidate:
    name: str
    fitted: Fitted  # on all rows
    outcomes: Outcomes  # held out
    paired: PairedComparison


@dataclass(frozen=True)
class SearchResult:
    candidates: list[Candidate]  # the baseline first
    failed: dict[str, str]  # why each of the others that were tried gave no model
    parts: list[BalancedColumn]
    folds: FoldOptions


@dataclass(frozen=True)
class _Plan:
    options: FitOptions
    without: str | None = None  # a feature

    def fit(self, binned: BinnedRows, folded: FoldedTable) -> Fitted:
        features = folded.features.without(self.without) if self.without else folded.features
        return record_fit(learn(self._own(binned), folded.roles, self.options), features, folded.roles, self.options)

    def learn(self, binned: BinnedRows, folded: FoldedTable) -> LearnedRule:
        return learn(self._own(binned), folded.roles, as_rate(self.options, folded.features.whole.rows))

    def _own(self, binned: BinnedRows) -> BinnedRows:
        return binned.without(self.without) if self.without else binned


@dataclass
class _Trying:
    """The plans that have given a model on every training set so far."""

    plans: dict[str, _Plan]
    progress: Progress
    rounds: int
    failed: dict[str, str] = field(default_factory=dict)
    _done: int = 0

    def each(self, rows: str, attempt: Callable[[str, _Plan], T]) -> dict[str, T]:
        found, plans = {}, list(self.plans.items())
        for i, (name, plan) in enumerate(plans):
            self.progress(f"{name}, {rows}", (self._done + (i + 0.5) / len(plans)) / self.rounds)
            try:
                found[name] = attempt(name, plan)
            except OutOfReachError as error:
                self.failed[name] = str(error)
                del self.plans[name]
        self._done += 1
        return found


@dataclass(frozen=True)
class _Fold:
    results: dict[str, HeldOutCounts]
    patterns: Floats  # by pattern, group and label; bit n says that the nth of the results selects the row

    def patterns_of(self, names: Sequence[str]) -> Floats:
        """Less the bits of the plans that failed in a later fold."""
        bits = [list(self.results).index(name) for name in names]
        shorter = ((np.arange(len(self.patterns))[:, None] >> bits) & 1) @ 2 ** np.arange(len(names))
        summed = np.zeros((2 ** len(names), *self.patterns.shape[1:]))
        np.add.at(summed, shorter, self.patterns)
        return summed


def options_from(given: Mapping[str, Any]) -> FitOptions:
    """Those of the blind candidates."""
    if fixed := [name for name in given if name in SET_BY_THE_SEARCH and (name, given[name]) != ("blind", True)]:
        raise FairSQLError(f"alternatives chooses its own candidates, so it does not take {fixed[0]}=. Drop it.")
    if given.get("method", "affnb") not in (methods := methods_using("blind")):
        raise FairSQLError(f"alternatives needs a method that can be blind: {listing(methods)}.")
    return FitOptions.exactly({**given, "blind": True})


def search(source: Source, options: FitOptions, folds: FoldOptions, progress: Progress) -> SearchResult:
    progress("Finding groups", 0.0)
    plain = replace(options, blind=False, constraint="none", min_impact_ratio=None, min_group_size=None)
    with showing_the_call("alternatives", source, replace(options, blind=False, min_impact_ratio=None)):
        roles, rows = survey(source, options, options.min_group_size)
    parts = columns_to_balance(roles.plan)

    progress("Counting", 0.01)
    with in_folds(source, options, folds, roles, rows) as folded:
        with folded.features.whole.for_search(roles.tie_break) as binned:
            fitted = {BASELINE: _Plan(plain).fit(binned, folded)}
            trying = _Trying(_plans(fitted[BASELINE], plain, options, source), progress, len(folded.used) + 1)
            fitted = trying.each("all rows", lambda name, plan: fitted.get(name) or plan.fit(binned, folded))
        by_fold = [_hold_out(folded, fold, trying) for fold in folded.used]

    names = list(trying.plans)
    patterns = np.sum([fold.patterns_of(names) for fold in by_fold], axis=0)
    outcomes = [
        combine_folds(folded, [fold.results[name] for fold in by_fold], trying.plans[name].options, name)
        for name in names
    ]
    candidates = [
        Candidate(name, fitted[name], own, paired)
        for name, own, paired in zip(names, outcomes, compare_with_baseline(patterns, len(names), parts), strict=True)
    ]
    return SearchResult(candidates, trying.failed, balanced_columns(roles.plan), folds)


def _plans(baseline: Fitted, plain: FitOptions, blind: FitOptions, source: Source) -> dict[str, _Plan]:
    plans = {BASELINE: _Plan(plain)}
    for name in _main_drivers(baseline):
        plans[f"without {name}"] = _Plan(_without(plain, name, source), name)
    for ratio in sorted({*RATIOS, blind.min_impact_ratio or RATIOS[0]}):
        plans[f"blind {ratio:g}"] = _Plan(replace(blind, min_impact_ratio=ratio))
    return plans


def _main_drivers(baseline: Fitted) -> list[str]:
    ranked = sorted(drivers(baseline), key=lambda driver: -(driver.share or 0))
    names = dict.fromkeys(driver.feature for driver in ranked if (driver.share or 0) >= _SMALLEST_DRIVER)
    return list(names)[:_MOST_DRIVERS] if len(baseline.rule.features) > 1 else []


def _without(options: FitOptions, feature: str, source: Source) -> FitOptions:
    if not isinstance(options.monotone, Mapping):
        return options
    kept = {name: way for name, way in options.monotone.items() if source.column(name, "monotone=").name != feature}
    return replace(options, monotone=kept)


def _hold_out(folded: FoldedTable, fold: int, trying: _Trying) -> _Fold:
    with folded.features.folds[fold].for_search(folded.roles.tie_break) as binned:
        learned, rows = trying.each(f"fold {fold + 1}", lambda _, plan: plan.learn(binned, folded)), binned.rows
        found = rows.source.fetch(decision_patterns(rows, binned.encoding, [own.rule for own in learned.values()]))
        patterns = rows.to_array(found, ints(found["pattern"]), 2 ** len(learned))[:, 1]
        rows.require_unchanged(np.array_equal(patterns.sum(axis=0), folded.features.totals[fold]))
        return _Fold({name: held_out(folded, fold, own) for name, own in learned.items()}, patterns / rows.unit)


def decision_patterns(rows: Rows, encoding: BinEncoding, rules: Sequence[Rule]) -> Select:
    """The `weight` of each `cell` and `pattern`, whose bit n says that rule n selects the row."""
    values = rows.values
    held_out = s.extend(rows.query(), {}, where=s.eq(s.column(FOLD), 1))
    points = {f"{p.SCORE}_{n}": points_of(rows, r.features, [r.cards[0].points], encoding) for n, r in enumerate(rules)}
    bits = []
    for n, (name, rule) in enumerate(zip(points, rules, strict=True)):
        cut, tie_hash = rule.cards[0].cut, values.tie_hash(rule.tie_break) if rule.tie_break else None
        bits.append(s.case([(p.is_selected(values.literal(cut.cutoff), [cut], tie_hash, name), 2**n)], 0))
    scored = values.dialect.fence(s.extend(held_out, points))
    decided = s.select({"cell": s.column(CELL), "pattern": s.add(*bits)}, scored, carry=[s.column(WEIGHT)])
    keys = [s.column("cell"), s.column("pattern")]
    return s.select({"weight": rows.total()}, decided, carry=keys, group=keys)
