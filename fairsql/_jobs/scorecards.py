"""Settle a model's points: take a given card or learn one, make it blind, and put it on a scale or at a cutoff."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from fairsql._cutoffs.constraints import CONSTRAINTS
from fairsql._cutoffs.options import stored_cutoff
from fairsql._features.binned import BinnedRows, GivenPoints
from fairsql._jobs.methods import METHODS, FitOptions
from fairsql._model.errors import FairSQLError
from fairsql._model.rule import STEPS_PER_POINT, Cut
from fairsql._roles.survey import Roles
from fairsql._scorecards import blind
from fairsql._scorecards.scaled import on_scale, with_constant
from fairsql._scorecards.scorecard import Scorecard, shared_scorecard
from fairsql._scores.curves import CutoffCurve, most_accurate_common_rate
from fairsql._scores.goal import Goal
from fairsql._scores.histogram import Histogram
from fairsql._scores.outside import lower_is_clearly_better


class SettledPoints(NamedTuple):
    """A model's final points, with the rows and the goal from which its cutoffs are set."""

    binned: BinnedRows  # in the unit of the card
    scorecard: Scorecard
    goal: Goal  # with any `cutoff=` as it is stored


def settle_points(binned: BinnedRows, roles: Roles, options: FitOptions, goal: Goal) -> SettledPoints:
    """Return the points that the options call for, and what their cutoffs must then achieve."""
    method = METHODS[options.method]
    constraint = CONSTRAINTS[options.constraint]
    rows = binned.rows
    if method.fit_blind_points and constraint.ignores_groups:
        return _unconstrained_card(binned, options, goal)
    if method.fit_blind_points and options.blind:
        # Among many groups the search passes over one that lacks the labels it needs. Of two, it needs both.
        may_lack_labels = () if rows.groups == 2 else range(rows.groups)
        constraint.require_rows(rows.totals, roles.groups, may_lack_labels)
        return (
            _repaired_card(binned, roles, options, goal)
            if binned.given
            else _learned_blind_card(binned, roles, options, goal)
        )
    pooled = roles.plan.pooled
    constraint.require_rows(rows.totals, roles.groups, pooled)
    scorecard = Scorecard([binned.given.points], pooled) if binned.given else method.fit_points(binned, pooled, options)
    return SettledPoints(binned, scorecard, goal)


def _unconstrained_card(binned: BinnedRows, options: FitOptions, goal: Goal) -> SettledPoints:
    """Return the one card for everybody that no constraint has shaped: the given one, or a learned one."""
    if binned.given:
        scorecard = Scorecard([binned.given.points], blind=True)
    else:
        fit_points = METHODS[options.method].fit_blind_points
        assert fit_points
        scorecard = shared_scorecard(binned, fit_points, options)
    if options.scale is not None:
        scaled = on_scale(binned, scorecard.cards[0], options.scale)
        binned = replace(binned, given=GivenPoints(scaled))
        scorecard = replace(scorecard, cards=[scaled])
    if options.cutoff is not None:
        goal = replace(goal, cutoff=stored_cutoff(options.cutoff, own_unit=binned.given is not None))
    return SettledPoints(binned, scorecard, goal)


def _repaired_card(binned: BinnedRows, roles: Roles, options: FitOptions, goal: Goal) -> SettledPoints:
    """Return a given card made blind. Unless another rate is asked for, it holds the one that `cutoff=` gives."""
    start = _unconstrained_card(binned, options, goal)
    histograms = binned.scores(start.scorecard.cards).histograms()
    require_more_points_better(histograms, roles, binned.rows.unit)
    holds_cutoff = goal.rate is None and options.rate != "best"
    if goal.rate is None:
        curve = CutoffCurve.of(Histogram.merged(histograms), cost=goal.cost)
        rate = _rate_at_cutoff(start) if holds_cutoff else most_accurate_common_rate([curve], goal.splits_ties)
        goal = replace(goal, rate=rate)
    scorecard = blind.repair(binned, roles, options, goal)
    # A card that is unchanged keeps its cutoff too, although a higher one may select the same rows here.
    is_unchanged = holds_cutoff and scorecard.cards == start.scorecard.cards
    return SettledPoints(binned, scorecard, start.goal if is_unchanged else goal)


def _learned_blind_card(binned: BinnedRows, roles: Roles, options: FitOptions, goal: Goal) -> SettledPoints:
    """Return a learned blind card. It selects the share that a `cutoff=` would without the constraint."""
    fit_points = METHODS[options.method].fit_blind_points
    assert fit_points
    start = None if options.cutoff is None else _unconstrained_card(binned, options, goal)
    if start:
        goal = replace(goal, rate=_rate_at_cutoff(start))
    scorecard = blind.fit_blind(binned, roles, fit_points, options, goal, options.scale)
    if options.scale is not None:
        binned = replace(binned, given=GivenPoints(scorecard.cards[0]))
    if start:
        assert start.goal.cutoff is not None
        scorecard = _moved_to_cutoff(binned, scorecard, start.goal.cutoff)
        goal = start.goal
    return SettledPoints(binned, scorecard, goal)


def _rate_at_cutoff(start: SettledPoints) -> Fraction:
    assert start.goal.cutoff is not None
    cutoffs = [Cut(start.goal.cutoff)] * start.binned.rows.groups
    rate = start.binned.scores(start.scorecard.cards).tally(cutoffs).rate
    if not 0 < rate < 1:
        raise FairSQLError(
            f"cutoff= selects {'everybody' if rate else 'nobody'}, so there is nothing to balance. Give it in the unit "
            "of the scorecard's points."
        )
    return rate


def _moved_to_cutoff(binned: BinnedRows, scorecard: Scorecard, cutoff: float) -> Scorecard:
    """Add the same to every total of a blind card, so that this cutoff selects the rows that the search did."""
    assert scorecard.rate is not None
    searched = binned.scores(scorecard.cards).single_cutoff(scorecard.rate, None).cutoff
    step = STEPS_PER_POINT if binned.given else 1
    steps = -int((searched - cutoff) // step)
    return replace(scorecard, cards=[with_constant(scorecard.cards[0], steps, step)])


def require_more_points_better(histograms: Sequence[Histogram], roles: Roles, unit: int) -> None:
    """Refuse a given card if the labels clearly say that more points are worse."""
    if roles.target and lower_is_clearly_better(Histogram.merged(histograms).weights[::-1] / unit):
        label = roles.target.column
        raise FairSQLError(
            f"Rows with {label.name} = {label.native(roles.target.favorable)!r}, the favorable label, have clearly "
            "fewer points on this scorecard, and more points must be better. If it measures risk, reverse the sign of "
            "its points and cutoff; if that label is not the favorable one, name the other with favorable=."
        )
