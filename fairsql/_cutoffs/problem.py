"""What a cutoff rule is given, what it hands on, and the warnings that rules share."""

from dataclasses import dataclass, replace
from fractions import Fraction

from fairsql._model.errors import listing
from fairsql._model.notes import Note, warning
from fairsql._model.roles import Groups
from fairsql._model.rule import Cut
from fairsql._scorecards.balanced import BalancedColumn
from fairsql._scorecards.scorecard import Scorecard
from fairsql._scores.distribution import Scores
from fairsql._scores.goal import WARNING_GAP, WARNING_RATIO, Goal
from fairsql._scores.histogram import SELECTION_RATE, Tally


@dataclass(frozen=True)
class CutoffProblem:
    scorecard: Scorecard
    scores: Scores
    goal: Goal
    groups: Groups
    privileged: int | None


@dataclass(frozen=True)
class CutoffResult:
    cuts: list[Cut]  # by group
    tally: Tally
    rate: Fraction | None = None  # the overall rate aimed at
    notes: tuple[Note, ...] = ()


def left_out_notes(problem: CutoffProblem) -> tuple[Note, ...]:
    """On the rows whose rate the cutoffs do not equalise."""
    notes = []
    if pooled := problem.scorecard.pooled:
        text = (
            f"Too few rows for a cutoff of their own: {listing(map(problem.groups.show, pooled), 100)}. They are "
            "scored like all rows together, as pooled_group, so their rate is not equalised; see min_group_size=."
        )
        notes.append(warning("cutoffs", text))
    if missing := problem.scores.unscored:
        text = f"{missing:,.0f} rows have a NULL or NaN score. They set no cutoff and get no decision."
        notes.append(warning("cutoffs", text))
    return tuple(notes)


def with_poor_ratio(result: CutoffResult, problem: CutoffProblem, *, aims_at_parity: bool) -> CutoffResult:
    """Add a warning where a small gap hides a large difference, as it does at low rates."""
    if not result.tally.selected.any():
        text = "These cutoffs select nobody. Add features, or pass a number as rate=."
    else:
        everyone = [BalancedColumn.whole(problem.groups, without=problem.scorecard.pooled)]
        least = min(WARNING_RATIO, problem.goal.min_ratio or 1)
        ends = (part.ends(result.tally) for part in problem.scorecard.balanced or everyone if aims_at_parity)
        worst = min((own for own in ends if own), key=lambda own: own.ratio, default=None)
        if worst is None or worst.ratio >= least - 1e-9:
            return result
        text = f"The impact ratio is {worst.ratio:.2f}: {worst}. See min_impact_ratio=."
    if any(text == note.text for note in result.notes):
        return result
    # One fault gets one warning, so this follows the rule's own account of it.
    said = [note.text for note in result.notes if note.warning]
    others = [note for note in result.notes if not note.warning]
    return replace(result, notes=(*others, *as_warnings(" ".join([*said, text]))))


def as_warnings(text: str | None) -> tuple[Note, ...]:
    return (warning("cutoffs", text),) if text else ()


def missed_rate(tally: Tally, goal: Goal) -> str | None:
    """When the overall rate is not what was asked for, or is of no use."""
    overall = float(tally.rate)
    if not goal.rate or goal.rate == 1:
        who = "everybody" if overall else "nobody"
        return f"These cutoffs select {who}. Add features, or pass a number as rate=." if overall in (0, 1) else None
    if abs(overall - goal.rate) <= WARNING_GAP:
        return None
    reached = f"keep the overall rate at {overall:.3f}, not {float(goal.rate):.3f}."
    if (
        goal.measure != SELECTION_RATE
        and not goal.also
        and overall < goal.rate
        and not goal.measure.of(tally.refused).any()
    ):
        full = f"Every {goal.measure.label} row is already selected; ask for a lower rate=."
        return f"Equal {goal.measure.name}s {reached} {full}"
    return f"Ties in the score, or too few rows, {reached} {tie_advice(goal)}"


def tie_advice(goal: Goal) -> str:
    if goal.splits_ties:
        return "Check that the tie_break= key is unique."
    return "Add features, or pass tie_break= a unique key."
