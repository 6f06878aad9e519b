"""Cutoffs that share a number of places between the groups, in proportion to their rows, and never fill more."""

from fractions import Fraction

import numpy as np

from fairsql._model.errors import FairSQLError
from fairsql._model.rule import Cut
from fairsql._scores.curves import CutoffCurve
from fairsql._scores.distribution import Scores
from fairsql._scores.goal import Goal
from fairsql._scores.histogram import SELECTION_RATE, Tally


def shared_out(scores: Scores, goal: Goal, places: int, groups: list[int]) -> dict[int, Cut]:
    rows = scores.totals[groups].sum(axis=1).tolist()
    quotas = _quotas(min(places, sum(rows)), rows)
    levels = {group: Fraction(quota, size) for group, quota, size in zip(groups, quotas, rows, strict=True)}
    if goal.splits_ties:
        return scores.split_ties(scores.choose(levels, SELECTION_RATE, True), goal.tie_break, SELECTION_RATE)
    histograms = scores.exact_around(levels, SELECTION_RATE)
    curves = [CutoffCurve.of(histograms[group]) for group in groups]
    picks = [curve.at_most(quota) for curve, quota in zip(curves, quotas, strict=True)]
    # Ties leave places over. A group that is under its quota takes its next tied rows, if they fit.
    spare = places - sum(int(curve.selected[i]) for curve, i in zip(curves, picks, strict=True))
    short = [n for n, curve in enumerate(curves) if curve.selected[picks[n]] < quotas[n]]
    for n in sorted(short, key=lambda n: curves[n].levels[picks[n] + 1]):
        if (more := int(curves[n].selected[picks[n] + 1] - curves[n].selected[picks[n]])) <= spare:
            picks[n], spare = picks[n] + 1, spare - more
    return {group: Cut(float(curve.cutoffs[i])) for group, curve, i in zip(groups, curves, picks, strict=True)}


def one_cut(scores: Scores, goal: Goal, places: int, scored_as: int | None = None) -> Cut:
    return shared_out(scores.together(scored_as), goal, places, [0])[0]


def unfilled(tally: Tally, goal: Goal) -> str | None:
    filled = int(tally.selected.sum())
    if goal.places is None or filled == goal.places:
        return None
    if goal.splits_ties and filled > goal.places:
        raise FairSQLError(f"The tie_break= key repeats, so {filled:,} rows would get the {goal.places:,} places.")
    advice = (
        "Check that the tie_break= key is unique." if goal.splits_ties else "To fill all, pass tie_break= a unique key."
    )
    return f"Ties in the score leave {goal.places - filled:,} of the {goal.places:,} places empty. {advice}"


def _quotas(places: int, rows: list[int]) -> list[int]:
    """Each share rounded down, and then up for those with the largest remainders."""
    quotas, remainders = zip(*(divmod(places * own, sum(rows)) for own in rows), strict=True)
    rounded_up = np.argsort([-own for own in remainders], kind="stable")[: places - sum(quotas)].tolist()
    return [quota + (n in rounded_up) for n, quota in enumerate(quotas)]
