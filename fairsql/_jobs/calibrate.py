"""Cutoffs over another model's score column."""

import dataclasses
from dataclasses import dataclass

from msgspec.structs import replace

from fairsql._counting.rows import Rows
from fairsql._cutoffs.constraints import CONSTRAINTS
from fairsql._cutoffs.knockouts import explaining_knockouts
from fairsql._cutoffs.options import GoalOptions
from fairsql._cutoffs.problem import CutoffProblem
from fairsql._features import evidence
from fairsql._features.counter import FeatureCounter
from fairsql._jobs.learning import LearnedRule, explaining_unclear_roles, set_cutoffs
from fairsql._jobs.methods import METHODS
from fairsql._jobs.progress import Progress
from fairsql._jobs.recording import record
from fairsql._model import options as declare
from fairsql._model.arrays import UNKNOWN
from fairsql._model.columns import Column, Value
from fairsql._model.errors import FairSQLError
from fairsql._model.fitted import Fitted, NoEvidence
from fairsql._roles.bins_option import bins_by_column
from fairsql._roles.groups import GroupPlan, listed_unknown
from fairsql._roles.survey import SurveyOptions, survey
from fairsql._scorecards.scorecard import Scorecard
from fairsql._scores.outside import OutsideScores, cutoff_aliases, score_cutoff
from fairsql._scoring.no_evidence import with_rows_lacking_evidence
from fairsql._tables.source import Source


@dataclass(frozen=True)
class CalibrateOptions(GoalOptions, SurveyOptions):
    score: str = declare.column("The numeric column that holds the other model's score.", declare.REQUIRED)
    higher_is_better: bool | None = declare.option(
        None,
        "yes|no",
        "Whether a higher score is more favorable; by default it is, unless the labels contradict that.",
        lambda name, value: declare.require_choice(name, value, [None, True, False]),
        form="yes or no",
    )


def calibrate(source: Source, options: CalibrateOptions, progress: Progress) -> Fitted:
    """Set cutoffs on a score column as the default method would on its own points."""
    progress("Finding groups", 0.0)
    score = source.usable_column(options.score, "score=")
    if score.family != "number":
        raise FairSQLError(f"score= needs a numeric column, and {score.name!r} is {source.types.get(score.name)}.")
    labelled = options.needs_labels or options.target is not None or options.favorable is not None
    with explaining_unclear_roles("calibrate", source, options):
        roles, rows = survey(source, options, options.min_group_size, labelled=labelled, taken=[score])

    for column in bins_by_column(source, options.bins):
        if column.name not in roles.groups.names:
            raise FairSQLError(f"In calibrate, bins= only makes groups, and {column.name!r} is not sensitive. Drop it.")

    progress("Setting cutoffs", 0.2)
    lower_is_better = options.higher_is_better is not None and not options.higher_is_better
    scores = OutsideScores(rows, score, lower_is_better)
    if not (scores.totals - rows.knocked_out).any():
        raise FairSQLError(f"The score {score.name!r} is NULL or NaN in every row.")
    if roles.target and options.higher_is_better is None and scores.run_against_labels():
        raise reversed_score_error(score, roles.target.column, roles.target.favorable)
    constraint = CONSTRAINTS[options.constraint]
    # Only the rows that have a score can set a group's cutoff, so only they count toward its size.
    plan = GroupPlan.for_totals(roles.groups, scores.totals, rows.unit, options.min_group_size, rows.knocked_out)
    plan = plan.with_unknown(listed_unknown(options.unknown))
    pooled = [] if constraint.ignores_groups else plan.pooled
    constraint.require_rows(scores.totals, roles.groups, pooled)
    scorecard = Scorecard([()], pooled, blind=constraint.ignores_groups)
    goal = options.goal(scores.totals, roles.tie_break)
    if options.cutoff is not None:
        goal = dataclasses.replace(goal, cutoff=score_cutoff(options.cutoff, lower_is_better))
    problem = CutoffProblem(scorecard, scores, goal, roles.groups, roles.privileged, plan.unknown)
    with explaining_knockouts(rows, plan, goal):
        learned = LearnedRule.of(problem, set_cutoffs(problem, METHODS["affnb"], options), (), score)

    fitted = record(learned, roles, rows, options, "calibrate", "pooled")
    rule = replace(fitted.rule, lower_is_better=lower_is_better)
    rule = replace(rule, score_aliases=cutoff_aliases(rule, rows))
    fitted = replace(fitted, rule=rule, unscored=scores.unscored)
    if roles.target and scores.totals[:, UNKNOWN].any():
        return _with_labelled_span(fitted, rows, score)
    span = scores.span
    if span and lower_is_better:
        # The scores were read with their sign reversed. Subtracting from 0 avoids a negative zero.
        span = replace(span, low=0 - span.high, high=0 - span.low)
    no_evidence = (NoEvidence(score.name, rows_out_of_range=scores.infinite),) if scores.infinite else ()
    return replace(fitted, spans=(span,) if span else (), no_evidence=no_evidence)


def _with_labelled_span(fitted: Fitted, rows: Rows, score: Column) -> Fitted:
    """Record which scores the labelled rows cover, as a fit does for a numeric feature."""
    counter = FeatureCounter(rows, rows, categorical=(), spot_identifiers=False, given={})
    (counted,) = counter.count_in_buckets([score])
    span = counted.span(labelled=True)
    no_evidence = evidence.no_evidence_in_ranges(counted, rows)
    fitted = replace(fitted, spans=(span,) if span else (), no_evidence=(no_evidence,) if no_evidence else ())
    return with_rows_lacking_evidence(fitted, rows)


def reversed_score_error(score: Column, label: Column, favorable: Value) -> FairSQLError:
    """The error for a score that falls as the labels get better."""
    return FairSQLError(
        f"Rows with {label.name} = {label.native(favorable)!r}, the favorable label, have clearly lower values of "
        f"{score.name!r}. If it measures risk, pass higher_is_better=False; if that label is not the favorable one, "
        "name the other with favorable=. To keep it as it is, pass higher_is_better=True."
    )
