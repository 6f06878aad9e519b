"""From binned rows to a rule, by one method: the part that fitting and cross-validation share."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from fairsql._counting.rows import Rows
from fairsql._cutoffs import single
from fairsql._cutoffs.constraints import CONSTRAINTS
from fairsql._cutoffs.options import GoalOptions
from fairsql._cutoffs.problem import CutoffProblem, CutoffResult, left_out_notes, with_poor_ratio
from fairsql._features.binned import BinnedRows
from fairsql._jobs.methods import METHODS, FitOptions, Method
from fairsql._model.arrays import labelled
from fairsql._model.bins import Bins
from fairsql._model.columns import Column
from fairsql._model.errors import FairSQLError, UnclearRoleError, keywords
from fairsql._model.notes import Note
from fairsql._model.options import Options
from fairsql._model.rule import Card, Cut, Rule
from fairsql._roles.groups import GroupPlan
from fairsql._roles.survey import Roles
from fairsql._scorecards import balanced, blind
from fairsql._scorecards.scorecard import Scorecard, shared_scorecard
from fairsql._scores.distribution import Scores
from fairsql._scores.points import PointScores
from fairsql._tables.source import Source


@dataclass(frozen=True)
class LearnedRule:
    rule: Rule
    result: CutoffResult
    notes: tuple[Note, ...]
    scorecard: Scorecard
    scores: Scores

    @property
    def cuts(self) -> list[Cut]:
        """On `scores`, which lack the cards' offsets."""
        return [Cut(cut.cutoff - self.scorecard.offset(g), cut.tie) for g, cut in enumerate(self.result.cuts)]

    @property
    def points(self) -> PointScores:
        """The scores of a model that has features."""
        assert isinstance(self.scores, PointScores)
        return self.scores

    @staticmethod
    def of(
        problem: CutoffProblem, result: CutoffResult, features: tuple[Bins, ...], score: Column | None = None
    ) -> "LearnedRule":
        scorecard = problem.scorecard
        cards = tuple(
            Card(scorecard.cards[g % len(scorecard.cards)], cut, scorecard.offset(g), g in scorecard.pooled)
            for g, cut in enumerate(result.cuts[:1] if scorecard.blind else result.cuts)
        )
        rule = Rule(features, problem.groups, cards, scorecard.blind, score, problem.goal.tie_break)
        return LearnedRule(
            rule, result, (*left_out_notes(problem), *scorecard.notes, *result.notes), scorecard, problem.scores
        )


def learn(binned: BinnedRows, roles: Roles, options: FitOptions) -> LearnedRule:
    """For a method that is not `unsuitable`."""
    method, constraint, rows = METHODS[options.method], CONSTRAINTS[options.constraint], binned.rows
    if rows.fold:
        roles = replace(roles, plan=roles.plan.for_fold(rows.totals, rows.unit))
    goal = options.goal(rows.totals, roles.tie_break if options.tie_break else None)
    if method.fit_blind_points and constraint.ignores_groups:
        scorecard = shared_scorecard(binned, method.fit_blind_points, options)
    elif method.fit_blind_points and options.blind:
        constraint.require_rows(rows.totals, roles.groups, () if rows.groups == 2 else range(rows.groups))
        scorecard = blind.fit_blind(binned, roles, method.fit_blind_points, options, goal)
    else:
        pooled = roles.plan.pooled
        constraint.require_rows(rows.totals, roles.groups, pooled)
        scorecard = method.fit_points(binned, pooled, options)
    problem = CutoffProblem(scorecard, binned.scores(scorecard.cards), goal, roles.groups, roles.privileged)
    return LearnedRule.of(problem, set_cutoffs(problem, method, options), binned.features)


def set_cutoffs(problem: CutoffProblem, method: Method, options: GoalOptions) -> CutoffResult:
    """By the method's rule, unless the constraint or a blind card calls for another."""
    constraint = CONSTRAINTS[options.constraint]
    if problem.scorecard.blind and "blind" in method.options:
        result = single.single_cutoff(problem)
    else:
        result = constraint.set_cutoffs(problem) if constraint.set_cutoffs else method.set_cutoffs(problem, options)
    if parts := problem.scorecard.balanced:
        result = replace(result, notes=(*balanced.check_balance(parts, result.tally, problem.goal), *result.notes))
    parity = method.aims_at_parity and not (constraint.needs_labels or constraint.ignores_groups)
    return with_poor_ratio(result, problem, aims_at_parity=parity)


def unsuitable(rows: Rows, plan: GroupPlan, options: FitOptions) -> str | None:
    """Why a method that needs two groups cannot learn from these rows."""
    if not METHODS[options.method].two_groups:
        return None
    groups = plan.groups
    if len(groups) != 2:
        return f"needs exactly two groups, and there are {len(groups)}"
    if small := plan.pooled:
        return f"needs two groups large enough to compare (see min_group_size=), and {groups.show(small[0])!r} is not"
    if not (labels := labelled(rows.totals)).all():
        return f"needs both labels in each group, and {groups.show(int(labels.min(axis=1).argmin()))!r} has one"
    return None


def refusal(options: FitOptions, reason: str) -> FairSQLError:
    return FairSQLError(f"method={options.method!r} {reason}. Use method='affnb'.")


@contextmanager
def showing_the_call(function: str, source: Source, options: Options) -> Iterator[None]:
    """A role that cannot be inferred is reported with the whole call that names it."""
    try:
        yield
    except UnclearRoleError as unclear:
        table = "table" if source.origin in ("query", "frame") else repr(source.name)
        call = f"fairsql.{function}(con, {table}, {keywords(options.given | unclear.naming)})"
        raise FairSQLError(f"{unclear.problem} Name it, as in {call}") from None
