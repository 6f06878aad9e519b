"""Tell the user where the cutoffs miss their goal.

Rows cannot be split, so no cutoff can promise to come nearer than a row or two. A miss that small is a note, and a
larger one, which tied scores cause, is a warning.
"""

from dataclasses import dataclass
from fractions import Fraction

from fairsql._cutoffs.knockouts import groups_out_of_reach, total_out_of_reach
from fairsql._cutoffs.problem import SELECTS_NOBODY, CutoffProblem
from fairsql._model.errors import FairSQLError
from fairsql._model.notes import Note, warning
from fairsql._scores.goal import WARNING_GAP, Goal
from fairsql._scores.histogram import SELECTION_RATE, Tally

_FEW_ROWS = 2
_MOST_GROUPS_SHOWN = 12
_ROUNDING = 1e-9
_TIES = "Ties in the score"
_TIES_OR_FEW_ROWS = "Ties in the score, or too few rows,"


@dataclass(frozen=True)
class _Miss:
    """A way in which the cutoffs miss their goal. Its cause and its effect are joined into one sentence."""

    cause: str
    effect: str
    serious: bool


def overall_misses(problem: CutoffProblem, tally: Tally) -> tuple[Note, ...]:
    """Return at most one note or warning, on how many rows are selected in all."""
    if too_few_left := total_out_of_reach(problem, tally):
        return too_few_left
    if problem.scorecard.balanced and problem.goal.metric == SELECTION_RATE:
        limited = groups_out_of_reach(problem, tally, problem.goal.rate or tally.rate)
        if limited and not problem.goal.allows_a_gap:
            return limited
    return _all_decided_alike(problem.goal, tally) or _as_notes(problem.goal, _missed_total(problem, tally))


def misses_by_group(problem: CutoffProblem, tally: Tally, common_rate: Fraction) -> tuple[Note, ...]:
    """Return at most one note or warning, for cutoffs that aimed to give every unpooled group `common_rate`."""
    goal = problem.goal
    if not problem.unpooled:
        return ()
    # A goal that allows a gap does not need every group to reach the common rate, as long as all together do.
    needs_common_rate = not goal.allows_a_gap or (goal.rate and _is_off(goal.rate, tally))
    limited = groups_out_of_reach(problem, tally, common_rate) if needs_common_rate else ()
    if by_knockouts := (*total_out_of_reach(problem, tally), *limited):
        return (*by_knockouts, *_missed_tolerance(problem, tally))
    if goal.places:
        # The unpooled groups share the places that the pooled ones leave.
        unpooled = tally.among(problem.unpooled)
        places_left = goal.places - int(tally.selected.sum() - unpooled.selected.sum())
        groups_miss = _missed_group_rates(problem, tally, places_left / int(unpooled.totals.sum()))
        return _as_notes(goal, _missed_total(problem, tally), groups_miss)
    if too_wide := _missed_tolerance(problem, tally):
        return too_wide
    groups_miss = None if goal.allows_a_gap else _missed_group_rates(problem, tally, float(common_rate))
    if groups_miss and groups_miss.serious:
        return _as_notes(goal, groups_miss)  # which also explains any miss of the overall rate
    other_cause = _all_decided_alike(goal, tally) or _no_rows_left_to_select(goal, tally)
    return other_cause or _as_notes(goal, groups_miss, _missed_total(problem, tally))


def tie_advice(goal: Goal) -> str:
    if goal.splits_ties:
        return "Check that the tie_break= key is unique."
    return "Add features, or pass tie_break= a unique key."


def _as_notes(goal: Goal, *possible: _Miss | None) -> tuple[Note, ...]:
    misses = [miss for miss in possible if miss]
    if not misses:
        return ()
    first, *others = misses
    text = " ".join([f"{first.cause} {first.effect}", *(f"They also {miss.effect}" for miss in others)])
    if any(miss.serious for miss in misses):
        return (warning("cutoffs", f"{text} {tie_advice(goal)}"),)
    return (Note("cutoffs", f"{text} That is a matter of a row or two."),)


def _one_row(problem: CutoffProblem) -> float:
    """Return the weight of one row: a weight of 1, or the rows' mean weight if that is less."""
    rows = problem.scores.rows
    return min(rows.unit, int(rows.totals.sum()) / rows.count)


def _missed_group_rates(problem: CutoffProblem, tally: Tally, target: float) -> _Miss | None:
    metric = problem.goal.metric
    unpooled = problem.unpooled
    rates = {group: rate for group, rate in tally.rates(metric).items() if group in unpooled}
    off_target = [group for group, rate in rates.items() if abs(rate - target) > WARNING_GAP]
    if not off_target:
        return None
    rows_by_group = metric.of(tally.totals) / _one_row(problem)
    rows_off = {group: abs(rates[group] - target) * rows_by_group[group] for group in off_target}
    serious = [group for group in off_target if rows_off[group] > _FEW_ROWS + _ROUNDING]
    shown = [*serious, *(group for group in off_target if group not in serious)][:_MOST_GROUPS_SHOWN]
    reached = ", ".join(f"{problem.groups.show(group)!r} {rates[group]:.3f}" for group in shown)
    effect = (
        f"keep groups from the target {metric.name} of {target:.3f} "
        f"({reached}), and leave a gap of {tally.among(unpooled).gap(metric):.3f}."
    )
    return _Miss(_TIES_OR_FEW_ROWS, effect, serious=bool(serious))


def _missed_tolerance(problem: CutoffProblem, tally: Tally) -> tuple[Note, ...]:
    """Return a warning for any gap over the tolerance, however small, since the caller set that limit."""
    goal = problem.goal
    gap = tally.among(problem.unpooled).gap(goal.metric)
    if goal.tolerance is None or gap <= goal.tolerance + _ROUNDING:
        return ()
    text = (
        f"The gap in the {goal.metric.name} is {gap:.3g}, over the tolerance of {goal.tolerance:g}, because a row "
        f"cannot be split. {tie_advice(goal)}"
    )
    return (warning("cutoffs", text),)


def _missed_total(problem: CutoffProblem, tally: Tally) -> _Miss | None:
    goal = problem.goal
    if goal.places:
        return _unfilled_places(goal.places, tally, goal.splits_ties)
    if not goal.rate or not _is_off(goal.rate, tally):
        return None
    rows_off = float(abs(tally.rate - goal.rate)) * int(tally.totals.sum()) / _one_row(problem)
    # Each cutoff is rounded to a whole row, and all of them may round the same way.
    cutoffs = 1 if problem.scorecard.blind else len(problem.unpooled)
    serious = rows_off > max(_FEW_ROWS, cutoffs / 2) + _ROUNDING
    return _Miss(_TIES_OR_FEW_ROWS, _rate_reached(goal.rate, tally), serious)


def _unfilled_places(places: int, tally: Tally, splits_ties: bool) -> _Miss | None:
    filled = int(tally.selected.sum())
    if filled == places:
        return None
    if splits_ties and filled > places:
        raise FairSQLError(f"The tie_break= key repeats, so {filled:,} rows would get the {places:,} places.")
    empty = places - filled
    # With a key the caller was promised every place, so even one empty place shows that the key repeats.
    serious = splits_ties or empty > _FEW_ROWS
    return _Miss(_TIES, f"leave {empty:,} of the {places:,} places empty.", serious)


def _all_decided_alike(goal: Goal, tally: Tally) -> tuple[Note, ...]:
    """Return a warning if the most accurate rate, or that of the labels, turns out to be nobody or everybody."""
    aimed_in_between = goal.rate is not None and 0 < goal.rate < 1
    if goal.places or aimed_in_between or 0 < tally.rate < 1:
        return ()
    everybody = "These cutoffs select everybody. Add features, or pass a number as rate=."
    return (warning("cutoffs", everybody if tally.rate else SELECTS_NOBODY),)


def _no_rows_left_to_select(goal: Goal, tally: Tally) -> tuple[Note, ...]:
    """Return a warning if every group's true-positive rate reaches 1 before the overall rate is met."""
    metric = goal.metric
    if not goal.rate or metric == SELECTION_RATE or metric.of(tally.refused).any():
        return ()
    if tally.rate > goal.rate or not _is_off(goal.rate, tally):
        return ()
    text = (
        f"Equal {metric.name}s {_rate_reached(goal.rate, tally)} "
        f"Every {metric.label} row is already selected; ask for a lower rate=."
    )
    return (warning("cutoffs", text),)


def _is_off(rate: Fraction, tally: Tally) -> bool:
    return abs(float(tally.rate) - rate) > WARNING_GAP


def _rate_reached(rate: Fraction, tally: Tally) -> str:
    return f"keep the overall rate at {float(tally.rate):.3f}, not {float(rate):.3f}."
