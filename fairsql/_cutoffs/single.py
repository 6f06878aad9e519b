"""One cutoff for everybody, at the overall rate or as it is given."""

from fairsql._cutoffs import places
from fairsql._cutoffs.misses import overall_misses
from fairsql._cutoffs.problem import CutoffProblem, CutoffResult
from fairsql._model.notes import warning
from fairsql._model.rule import Cut
from fairsql._scores.curves import CutoffCurve, most_accurate_common_rate
from fairsql._scores.histogram import Histogram


def single_cutoff(problem: CutoffProblem, options: object = None) -> CutoffResult:
    scores = problem.scores
    goal = problem.goal
    if goal.cutoff is not None:
        return _given_cutoff(problem, Cut(goal.cutoff))
    rate = goal.rate if problem.scorecard.rate is None else problem.scorecard.rate
    if rate is None:
        everyone = CutoffCurve.of(Histogram.merged(scores.histograms()), cost=goal.cost)
        rate = most_accurate_common_rate([everyone], goal.splits_ties)
    if goal.places:
        cutoff = places.single_cutoff(scores, goal.places, goal.tie_break)
    else:
        cutoff = scores.single_cutoff(rate, goal.tie_break)
    cutoffs = [cutoff] * scores.rows.groups
    tally = scores.tally(cutoffs, goal.tie_break)
    return CutoffResult(cutoffs, tally, rate, overall_misses(problem, tally))


def _given_cutoff(problem: CutoffProblem, cutoff: Cut) -> CutoffResult:
    cutoffs = [cutoff] * problem.scores.rows.groups
    tally = problem.scores.tally(cutoffs)
    if 0 < tally.rate < 1:
        return CutoffResult(cutoffs, tally)
    whom = "everybody" if tally.rate else "nobody"
    text = f"This cutoff selects {whom}. Check that cutoff= is in the unit of the scores."
    return CutoffResult(cutoffs, tally, notes=(warning("cutoffs", text),))
