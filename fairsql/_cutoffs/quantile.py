"""Cutoffs that give every group the same rate: AFFNB's rule (the paper's section V), and the options built on it."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from fairsql._cutoffs import places, single
from fairsql._cutoffs.misses import misses_by_group, tie_advice
from fairsql._cutoffs.problem import CutoffProblem, CutoffResult
from fairsql._cutoffs.tolerance import cutoffs_within, rates_within
from fairsql._model.rule import Cut
from fairsql._scores.curves import CutoffCurve, common_rate_for, most_accurate_common_rate
from fairsql._scores.distribution import Scores
from fairsql._scores.goal import WARNING_GAP, Goal, out_of_reach
from fairsql._scores.histogram import SELECTION_RATE, Tally

_WEIGHTED_HEADROOM = 0.005  # added to a ratio, since a tie of weighted rows cannot be split just anywhere


def quantile_cutoffs(problem: CutoffProblem, options: object = None) -> CutoffResult:
    """Give each group its own quantile. Pooled groups take the cutoff that gives all rows together the same rate."""
    scores = problem.scores
    goal = problem.goal
    scorecard = problem.scorecard
    if goal.places and not problem.unpooled:
        return single.single_cutoff(problem)

    rate = _common_rate(problem)
    pooled_cutoffs: dict[int, Cut] = {}
    if scorecard.pooled:
        pooled_cutoff = scores.single_cutoff(rate, goal.tie_break, goal.metric, scorecard.pooled_as)
        pooled_cutoffs = dict.fromkeys(scorecard.pooled, pooled_cutoff)

    if goal == Goal(rate):  # nothing but a selection rate is asked for
        cutoffs = scores.quantiles(rate, pooled_cutoffs)
    else:
        by_group = pooled_cutoffs | _unpooled_cutoffs(problem, rate, pooled_cutoffs)
        cutoffs = [by_group[group] for group in sorted(by_group)]

    tally = scores.tally(cutoffs, goal.tie_break)
    if goal.min_ratio and problem.unpooled:
        _require_ratio(problem, tally, rate)
    overall_rate = rate if goal.metric == SELECTION_RATE and not goal.allows_a_gap else goal.rate
    return CutoffResult(cutoffs, tally, overall_rate, misses_by_group(problem, tally, rate))


def _common_rate(problem: CutoffProblem) -> Fraction:
    """Return the rate, in the goal's metric, that every group aims at."""
    goal = problem.goal
    if goal.rate is not None and goal.metric == SELECTION_RATE:
        return goal.rate
    if problem.unpooled:
        curves = _curves(problem.scores, problem.unpooled, goal)
    else:
        curves = _curves(problem.scores.together(problem.scorecard.pooled_as), [0], goal)
    if goal.rate is None:
        return most_accurate_common_rate(curves, goal.splits_ties)
    return common_rate_for(curves, goal.rate, goal.splits_ties)


def _unpooled_cutoffs(problem: CutoffProblem, rate: Fraction, pooled_cutoffs: dict[int, Cut]) -> dict[int, Cut]:
    goal = problem.goal
    if goal.places:
        return _fill_places(problem, goal.places, pooled_cutoffs)
    if goal.allows_a_gap and problem.unpooled:
        return _most_accurate_within_gap(problem)
    return problem.scores.cutoffs_at_rates(dict.fromkeys(problem.unpooled, rate), goal.metric, goal.tie_break)


def _fill_places(problem: CutoffProblem, wanted: int, pooled_cutoffs: dict[int, Cut]) -> dict[int, Cut]:
    """Share out the places that the pooled groups' cutoff leaves. If that cannot be done, all groups get one cutoff."""
    scores = problem.scores
    tie_break = problem.goal.tie_break
    left = wanted
    if pooled_cutoffs:
        pooled_cutoff = next(iter(pooled_cutoffs.values()))
        tally = scores.tally([pooled_cutoff] * scores.rows.groups, tie_break)
        left -= int(tally.among(list(pooled_cutoffs)).selected.sum())
        if not 0 <= left <= scores.totals[problem.unpooled].sum():
            return dict.fromkeys(range(scores.rows.groups), places.single_cutoff(scores, wanted, tie_break))
    return places.cutoffs_by_quota(scores, left, problem.unpooled, tie_break)


def _most_accurate_within_gap(problem: CutoffProblem) -> dict[int, Cut]:
    scores = problem.scores
    goal = problem.goal
    groups = problem.unpooled
    curves = _curves(scores, groups, goal)
    tolerance = 1 if goal.tolerance is None else goal.tolerance
    ratio = goal.min_ratio or 0
    if not goal.splits_ties:
        choices = cutoffs_within(curves, tolerance, goal.rate, ratio)
        return {group: Cut(choice.cutoff) for group, choice in zip(groups, choices, strict=True)}
    if ratio and scores.rows.weight is not None:
        ratio = min(ratio + _WEIGHTED_HEADROOM, 1)
    rates = rates_within(curves, tolerance, goal.rate, scores.rows.unit, ratio)
    return scores.cutoffs_at_rates(dict(zip(groups, rates, strict=True)), goal.metric, goal.tie_break)


def _require_ratio(problem: CutoffProblem, tally: Tally, rate: Fraction) -> None:
    """Raise if the cutoffs miss `min_impact_ratio`, or meet it only by selecting everybody at a lower `rate`."""
    goal = problem.goal
    unpooled = tally.among(problem.unpooled)
    reached = unpooled.ratio() or 0
    selects_everybody = goal.rate is not None and goal.rate < 1 - WARNING_GAP and not unpooled.refused.any()
    if selects_everybody:
        # The error gives the ratio at the rate that was asked for.
        curves = _curves(problem.scores, problem.unpooled, goal)
        nearest = [curve.at(np.array([float(rate)]), goal.splits_ties).rates[0] for curve in curves]
        reached = min(nearest) / (max(nearest) or 1)
    if selects_everybody or reached < (goal.min_ratio or 0) - 1e-9:
        raise out_of_reach(goal, reached, f"Scores are tied, or a group has few rows. {tie_advice(goal)}")


def _curves(scores: Scores, groups: Sequence[int], goal: Goal) -> list[CutoffCurve]:
    histograms = scores.histograms()
    return [CutoffCurve.of(histograms[group], goal.metric, goal.cost) for group in groups]
