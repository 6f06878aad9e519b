"""Cutoffs that give groups the same level: the rule of AFFNB (V), and the options built on it."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from fairsql._cutoffs import places, single
from fairsql._cutoffs.problem import CutoffProblem, CutoffResult, as_warnings, missed_rate, tie_advice
from fairsql._cutoffs.tolerance import cutoffs_within, levels_within
from fairsql._model.roles import Groups
from fairsql._model.rule import Cut
from fairsql._scores.curves import CutoffCurve, best_level, level_for_rate
from fairsql._scores.distribution import Scores
from fairsql._scores.goal import WARNING_GAP, Goal, out_of_reach
from fairsql._scores.histogram import SELECTION_RATE, Tally

_WEIGHTED_MARGIN = 0.005  # on a ratio, since a tie of weighted rows cannot be split just anywhere


def quantile_cutoffs(problem: CutoffProblem, options: object = None) -> CutoffResult:
    """Pooled groups take the cutoff that all rows together have at the common level."""
    scores, goal, pooled = problem.scores, problem.goal, list(problem.scorecard.pooled)
    own = [group for group in range(len(problem.groups)) if group not in pooled]
    if not own and goal.places:
        return single.single_cutoff(problem)
    scored_as = problem.scorecard.pooled_as
    if goal.rate is not None and goal.measure == SELECTION_RATE:
        level = goal.rate
    else:
        level = _common_level(scores if own else scores.together(scored_as), own or [0], goal)
    fixed = dict.fromkeys(pooled, scores.single_cut(level, goal.tie_break, goal.measure, scored_as)) if pooled else {}

    if goal == Goal(level):
        cuts = scores.quantiles(level, fixed)
    else:
        found = (
            _with_places(scores, own, goal, goal.places, fixed) if goal.places else _searched(scores, own, goal, level)
        )
        cuts = [cut for _, cut in sorted((fixed | found).items())]
    tally = scores.tally(cuts, goal.tie_break)
    if goal.min_ratio and own:
        _require_ratio(scores, tally, own, goal, level)
    rate = level if goal.measure == SELECTION_RATE and not goal.allows_a_gap else goal.rate
    missed = places.unfilled(tally, goal) or _missed(tally, goal, float(level), problem.groups, own)
    return CutoffResult(cuts, tally, rate, as_warnings(missed))


def _with_places(scores: Scores, own: list[int], goal: Goal, wanted: int, fixed: dict[int, Cut]) -> dict[int, Cut]:
    """The pooled groups' cutoff fills some places, and the others share the rest."""
    if not fixed:
        return places.shared_out(scores, goal, wanted, own)
    same = [next(iter(fixed.values()))] * scores.rows.groups
    taken = int(scores.tally(same, goal.tie_break).selected[list(fixed)].sum())
    if taken > wanted or wanted - taken > scores.totals[own].sum():
        return dict.fromkeys([*own, *fixed], places.one_cut(scores, goal, wanted))
    return places.shared_out(scores, goal, wanted - taken, own)


def _searched(scores: Scores, own: Sequence[int], goal: Goal, level: Fraction) -> dict[int, Cut]:
    levels, tolerance = [level] * len(own), 1 if goal.tolerance is None else goal.tolerance
    if goal.allows_a_gap and own:
        curves, ratio = _curves(scores, own, goal), goal.min_ratio or 0
        if not goal.splits_ties:
            choices = cutoffs_within(curves, tolerance, goal.rate, ratio)
            return {group: Cut(choice.cutoff) for group, choice in zip(own, choices, strict=True)}
        if ratio and scores.rows.weight is not None:
            ratio = min(ratio + _WEIGHTED_MARGIN, 1)
        levels = levels_within(curves, tolerance, goal.rate, scores.rows.unit, ratio)
    found = scores.choose(dict(zip(own, levels, strict=True)), goal.measure, goal.splits_ties)
    return scores.split_ties(found, goal.tie_break, goal.measure)


def _require_ratio(scores: Scores, tally: Tally, own: list[int], goal: Goal, level: Fraction) -> None:
    """Selecting everybody meets any ratio, so it does not count unless it was asked for or is the most accurate."""
    reached = tally.among(own).ratio() or 0
    trivial = goal.rate is not None and not tally.among(own).refused.any() and goal.rate < 1 - WARNING_GAP
    if trivial:
        nearest = [curve.at(np.array([float(level)]), goal.splits_ties)[0][0] for curve in _curves(scores, own, goal)]
        reached = min(nearest) / (max(nearest) or 1)
    if trivial or reached < (goal.min_ratio or 0) - 1e-9:
        raise out_of_reach(goal, reached, f"Scores are tied, or a group has few rows. {tie_advice(goal)}")


def _curves(scores: Scores, own: Sequence[int], goal: Goal) -> list[CutoffCurve]:
    histograms = scores.histograms()
    return [CutoffCurve.of(histograms[group], goal.measure, goal.cost) for group in own]


def _common_level(scores: Scores, own: Sequence[int], goal: Goal) -> Fraction:
    curves, split = _curves(scores, own, goal), goal.splits_ties
    return best_level(curves, split) if goal.rate is None else level_for_rate(curves, goal.rate, split)


def _missed(tally: Tally, goal: Goal, level: float, groups: Groups, own: list[int]) -> str | None:
    gap, measure = tally.among(own).gap(goal.measure), goal.measure.name
    reached = {group: value for group, value in tally.levels(goal.measure).items() if group in own}
    off = [f"{groups.show(g)!r} {value:.3f}" for g, value in reached.items() if abs(value - level) > WARNING_GAP]
    if not goal.allows_a_gap and not goal.places and off:
        return (
            f"Ties in the score, or too few rows, keep groups from the target {measure} of {level:.3f} "
            f"({', '.join(off[:12])}), and leave a gap of {gap:.3f}. {tie_advice(goal)}"
        )
    if goal.tolerance is not None and gap > goal.tolerance + 1e-9:
        return (
            f"The gap in the {measure} is {gap:.3g}, over the tolerance of {goal.tolerance:g}, because a row "
            f"cannot be split. {tie_advice(goal)}"
        )
    return missed_rate(tally, goal) if own else None
