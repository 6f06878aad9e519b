"""One cutoff for everybody, at the overall rate."""

from dataclasses import replace

from fairsql._cutoffs import places
from fairsql._cutoffs.problem import CutoffProblem, CutoffResult, as_warnings, missed_rate
from fairsql._scores.curves import CutoffCurve, best_level
from fairsql._scores.histogram import SELECTION_RATE, Histogram


def single_cutoff(problem: CutoffProblem, options: object = None) -> CutoffResult:
    scores, goal = problem.scores, problem.goal
    rate = goal.rate if problem.scorecard.rate is None else problem.scorecard.rate
    if rate is None:
        everyone = Histogram.merged(scores.histograms())
        rate = best_level([CutoffCurve.of(everyone, cost=goal.cost)], goal.splits_ties)
    cut = places.one_cut(scores, goal, goal.places) if goal.places else scores.single_cut(rate, goal.tie_break)
    cuts = [cut] * scores.rows.groups
    tally = scores.tally(cuts, goal.tie_break)
    missed = places.unfilled(tally, goal) or missed_rate(tally, replace(goal, measure=SELECTION_RATE))
    return CutoffResult(cuts, tally, rate, as_warnings(missed))
