"""Say how many rows the knock-outs refuse, and which goals they put out of reach."""

from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction

from fairsql._counting.rows import Rows
from fairsql._cutoffs.problem import CutoffProblem
from fairsql._model.notes import Note, warning
from fairsql._model.roles import Groups
from fairsql._roles.groups import GroupPlan, is_small
from fairsql._roles.strata import has_strata
from fairsql._scores.goal import Goal, OutOfReachError, out_of_reach
from fairsql._scores.histogram import SELECTION_RATE, RateMetric, Tally

_MOST_GROUPS_SHOWN = 12
_ROUNDING = 1e-9
_ADVICE = "No points or cutoff can change that: review the rules in knockout=, or select fewer rows."


def knockout_notes(rows: Rows, groups: Groups) -> list[Note]:
    """Return a note on the share of the rows that is knocked out, in all and in the groups where it is highest."""
    if not rows.knocked_out_count:
        return []
    shares = _knocked_out_shares(rows, SELECTION_RATE)
    text = f"Knock-outs refuse {rows.knocked_out_totals.sum() / rows.all_totals.sum():.1%} of the rows"
    if rows.groups > 1 and not has_strata(groups):
        highest = sorted(shares, key=lambda group: -shares[group])[:_MOST_GROUPS_SHOWN]
        text += f" ({', '.join(f'{groups.show(group)!r} {shares[group]:.1%}' for group in highest)})"
    return [Note("cutoffs", f"{text}. They count as refused in every rate, and do not train the points.")]


def groups_out_of_reach(problem: CutoffProblem, tally: Tally, target: Fraction | float) -> tuple[Note, ...]:
    """Return a warning if knock-outs leave any group too few rows to reach the rate that all groups aim at."""
    metric = problem.goal.metric
    shares = _knocked_out_shares(problem.scores.rows, metric)
    short = [group for group, share in shares.items() if share and 1 - share < target - _ROUNDING]
    if not set(short) - {*problem.scorecard.pooled, *problem.unknown}:  # pooled groups have a warning of their own
        return ()
    limits = ", ".join(f"{problem.groups.show(g)!r} (at most {1 - shares[g]:.3f})" for g in short[:_MOST_GROUPS_SHOWN])
    text = (
        f"Knock-outs put the target {metric.name} of {float(target):.3f} out of reach for {limits}. The decisions have "
        f"a gap of {tally.gap(metric):.3f} and an impact ratio of {tally.ratio() or 0:.3f}, and select "
        f"{float(tally.rate):.3f} of all rows. {_ADVICE}"
    )
    return (warning("cutoffs", text),)


def total_out_of_reach(problem: CutoffProblem, tally: Tally) -> tuple[Note, ...]:
    """Return a warning if fewer rows pass the knock-outs than were to be selected."""
    goal = problem.goal
    knocked_out = int(problem.scores.rows.knocked_out_totals.sum())
    most = 1 - Fraction(knocked_out, int(tally.totals.sum()))
    if not knocked_out or goal.rate is None or goal.rate <= most:
        return ()
    wanted = f"the {goal.places:,} places" if goal.places else f"the rate of {float(goal.rate):.3f}"
    text = (
        f"Knock-outs put {wanted} out of reach: they leave {float(most):.3f} of the rows, and "
        f"{float(tally.rate):.3f} are selected. {_ADVICE}"
    )
    return (warning("cutoffs", text),)


@contextmanager
def explaining_knockouts(rows: Rows, plan: GroupPlan, goal: Goal) -> Iterator[None]:
    """Add the knock-outs' share of each group to an error about a ratio that is out of reach."""
    try:
        # Such a group is pooled, and so the cutoffs' own check of the ratio would pass over it.
        wholly_refused = (plan.rows == plan.knocked_out) & ~is_small(plan.rows, plan.scope.min_group_size)
        wholly_refused[plan.unknown] = False
        if goal.min_ratio and wholly_refused.any() and not plan.strata:
            raise out_of_reach(goal, 0, f"Every row of {plan.groups.show(int(wholly_refused.argmax()))!r} is refused.")
        yield
    except OutOfReachError as error:
        raise OutOfReachError(
            " ".join([str(error), *(note.text for note in knockout_notes(rows, plan.groups))])
        ) from None


def _knocked_out_shares(rows: Rows, metric: RateMetric) -> dict[int, float]:
    """Return, for each group that has rows which the metric covers, the share of them that is knocked out."""
    return Tally(rows.totals, rows.knocked_out_totals).rates(metric)
