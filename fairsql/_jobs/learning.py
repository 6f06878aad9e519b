"""Learn points and cutoffs from binned rows: the step that fitting and cross-validation share."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from msgspec import structs

from fairsql._counting.rows import Rows
from fairsql._cutoffs import single
from fairsql._cutoffs.constraints import CONSTRAINTS
from fairsql._cutoffs.knockouts import explaining_knockouts, knockout_notes
from fairsql._cutoffs.options import GoalOptions
from fairsql._cutoffs.problem import CutoffProblem, CutoffResult, left_out_notes, with_poor_ratio
from fairsql._features.binned import BinnedRows
from fairsql._jobs.methods import METHODS, FitOptions, Method
from fairsql._jobs.scorecards import require_more_points_better, settle_points
from fairsql._model.arrays import labelled
from fairsql._model.bins import Bins
from fairsql._model.columns import Column
from fairsql._model.errors import FairSQLError, UnclearRoleError, keywords
from fairsql._model.notes import Note
from fairsql._model.options import Options
from fairsql._model.rule import Card, Cut, Rule
from fairsql._roles.groups import GroupPlan
from fairsql._roles.survey import Roles
from fairsql._scorecards import balanced, monotone
from fairsql._scorecards.scorecard import Scorecard
from fairsql._scores.distribution import Scores
from fairsql._scores.points import PointScores
from fairsql._tables.source import Source


@dataclass(frozen=True)
class LearnedRule:
    """A rule, with the scorecard, the scores and the cutoffs that it was made from."""

    rule: Rule
    result: CutoffResult
    notes: tuple[Note, ...]
    scorecard: Scorecard
    scores: Scores

    @property
    def cutoffs(self) -> list[Cut]:
        """The cutoffs on the scale of `scores`, which leave out the points that a group itself earns."""
        return [Cut(cut.cutoff - self.scorecard.offset(g), cut.tie) for g, cut in enumerate(self.result.cutoffs)]

    @property
    def points(self) -> PointScores:
        """The scores of a model that has features."""
        assert isinstance(self.scores, PointScores)
        return self.scores

    @staticmethod
    def of(
        problem: CutoffProblem, result: CutoffResult, features: tuple[Bins, ...], score: Column | None = None
    ) -> "LearnedRule":
        """Join a scorecard and its cutoffs. `score` is another model's score column, if that replaces features."""
        scorecard = problem.scorecard
        cutoffs = result.cutoffs[:1] if scorecard.blind else result.cutoffs
        cards = []
        for group, cut in enumerate(cutoffs):
            points = scorecard.cards[group % len(scorecard.cards)]  # all groups may share one card
            cards.append(Card(points, cut, scorecard.offset(group), group in scorecard.pooled))
        rule = Rule(features, problem.groups, tuple(cards), scorecard.blind, score, problem.goal.tie_break)
        notes = (
            *left_out_notes(problem),
            *knockout_notes(problem.scores.rows, problem.groups),
            *scorecard.notes,
            *result.notes,
        )
        return LearnedRule(rule, result, notes, scorecard, problem.scores)


def learn(binned: BinnedRows, roles: Roles, options: FitOptions) -> LearnedRule:
    """Fit the method's points and set its cutoffs. The caller has checked that the method suits the rows."""
    method = METHODS[options.method]
    rows = binned.rows
    if rows.fold:
        roles = replace(roles, plan=roles.plan.for_fold(rows.totals, rows.unit))
    goal = options.goal(rows.all_totals, roles.tie_break if options.tie_break else None)
    binned, scorecard, goal = settle_points(binned, roles, options, goal)
    directions = monotone.directions(binned, options.monotone)
    flattened = monotone.flattened_feature_warnings(binned, directions, scorecard, roles.groups)
    scorecard = replace(scorecard, notes=(*flattened, *scorecard.notes))
    problem = CutoffProblem(
        scorecard, binned.scores(scorecard.cards), goal, roles.groups, roles.privileged, roles.plan.unknown
    )
    with explaining_knockouts(rows, roles.plan, goal):
        result = set_cutoffs(problem, method, options)
    learned = LearnedRule.of(problem, result, binned.features)
    if options.scorecard is not None and not options.blind:  # checked only now, when it takes no further pass
        require_more_points_better(learned.points.histograms_around(learned.cutoffs), roles, rows.unit)
    return replace(learned, rule=structs.replace(learned.rule, own_unit=binned.own_unit(scorecard.cards[0])))


def set_cutoffs(problem: CutoffProblem, method: Method, options: GoalOptions) -> CutoffResult:
    """Set cutoffs by the method's rule, unless the constraint or a blind card calls for another, and check them."""
    constraint = CONSTRAINTS[options.constraint]
    if problem.scorecard.blind and "blind" in method.options:
        result = single.single_cutoff(problem)
    elif constraint.set_cutoffs:
        result = constraint.set_cutoffs(problem)
    else:
        result = method.set_cutoffs(problem, options)
    if problem.scorecard.balanced:
        shortfalls = balanced.check_balance(problem.scorecard.balanced, result.tally, problem.goal)
        result = replace(result, notes=(*shortfalls, *result.notes))
    parity = method.aims_at_parity and not (constraint.needs_labels or constraint.ignores_groups)
    return with_poor_ratio(result, problem, aims_at_parity=parity)


def why_method_unsuitable(rows: Rows, plan: GroupPlan, options: FitOptions) -> str | None:
    """The reason why the method cannot learn from these rows, or None. Only methods for two groups have one."""
    if not METHODS[options.method].two_groups:
        return None
    groups = plan.groups
    if len(groups) != 2:
        return f"needs exactly two groups, and there are {len(groups)}"
    if small := plan.pooled:
        return f"needs two groups large enough to compare (see min_group_size=), and {groups.show(small[0])!r} is not"
    rarer_label = labelled(rows.totals).min(axis=1)
    if not rarer_label.all():
        return f"needs both labels in each group, and {groups.show(int(rarer_label.argmin()))!r} has one"
    return None


def unsuitable_method_error(options: FitOptions, reason: str) -> FairSQLError:
    """Return the error for a reason that `why_method_unsuitable` gave."""
    return FairSQLError(f"method={options.method!r} {reason}. Use method='affnb'.")


@contextmanager
def explaining_unclear_roles(
    function: str, source: Source, options: Options, implied: Collection[str] = ()
) -> Iterator[None]:
    """Turn an error about a role that cannot be inferred into one that shows the whole corrected call.

    The `implied` options were set by the function itself, and not by its caller.
    """
    try:
        yield
    except UnclearRoleError as unclear:
        table = "table" if source.origin in ("query", "frame") else repr(source.name)
        given = {name: value for name, value in options.given.items() if name not in implied}
        call = f"fairsql.{function}(con, {table}, {keywords(given | unclear.naming)})"
        raise FairSQLError(f"{unclear.problem} Name it, as in {call}") from None
