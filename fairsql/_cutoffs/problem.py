"""What a cutoff rule is given, and what it returns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from fairsql._model.errors import listing
from fairsql._model.notes import Note, warning
from fairsql._model.roles import Groups
from fairsql._model.rule import Cut
from fairsql._scorecards.balanced import BalancedColumn
from fairsql._scorecards.scorecard import Scorecard
from fairsql._scores.distribution import Scores
from fairsql._scores.goal import WARNING_RATIO, Goal
from fairsql._scores.histogram import Tally

SELECTS_NOBODY = "These cutoffs select nobody. Add features, or pass a number as rate=."


@dataclass(frozen=True)
class CutoffProblem:
    """The scores on which cutoffs are to be set, and the goal that they must meet."""

    scorecard: Scorecard
    scores: Scores
    goal: Goal
    groups: Groups
    privileged: int | None
    unknown: Sequence[int] = ()  # the groups that are pooled because the caller named them as unknown

    @property
    def unpooled(self) -> list[int]:
        """The groups that get a cutoff of their own."""
        return [group for group in range(len(self.groups)) if group not in self.scorecard.pooled]


@dataclass(frozen=True)
class CutoffResult:
    """The cutoffs that a rule chose, and the training rows that they select."""

    cutoffs: list[Cut]  # by group
    tally: Tally
    rate: Fraction | None = None  # the overall rate aimed at
    notes: tuple[Note, ...] = ()


def left_out_notes(problem: CutoffProblem) -> tuple[Note, ...]:
    """Return warnings about the rows whose rate the cutoffs do not equalise: pooled groups, and rows with no score."""
    notes = []
    if problem.unknown:
        text = f"Shown, but not balanced or compared: {listing(map(problem.groups.show, problem.unknown), 100)}."
        if problem.scorecard.pooled:
            text += " They are scored like all rows together, as pooled_group."
        notes.append(Note("cutoffs", text))
    if pooled := [group for group in problem.scorecard.pooled if group not in problem.unknown]:
        text = (
            f"Too few rows for a cutoff of their own: {listing(map(problem.groups.show, pooled), 100)}. They are "
            "scored like all rows together, as pooled_group, so their rate is not equalised; see min_group_size=."
        )
        notes.append(warning("cutoffs", text))
    if unscored := problem.scores.unscored:
        text = f"{unscored:,.0f} rows have a NULL or NaN score. They set no cutoff and get no decision."
        notes.append(warning("cutoffs", text))
    return tuple(notes)


def with_poor_ratio(result: CutoffResult, problem: CutoffProblem, *, aims_at_parity: bool) -> CutoffResult:
    """Add a warning if nobody is selected, or if a small gap hides a poor impact ratio, as it can at low rates."""
    if not result.tally.selected.any():
        text = SELECTS_NOBODY if problem.goal.cutoff is None else None  # a given cutoff has its own warning
    else:
        text = _poor_ratio(result.tally, problem) if aims_at_parity else None
    if text is None or any(text == note.text for note in result.notes):
        return result
    # One fault gets one warning, so this is joined to what the rule has already said about it.
    warned = [note.text for note in result.notes if note.warning]
    others = [note for note in result.notes if not note.warning]
    return replace(result, notes=(*others, warning("cutoffs", " ".join([*warned, text]))))


def _poor_ratio(tally: Tally, problem: CutoffProblem) -> str | None:
    columns = problem.scorecard.balanced or [BalancedColumn.whole(problem.groups, without=problem.scorecard.pooled)]
    rate_ranges = filter(None, (column.rate_range(tally) for column in columns))
    worst = min(rate_ranges, key=lambda rate_range: rate_range.ratio, default=None)
    if worst is None or worst.ratio >= min(WARNING_RATIO, problem.goal.min_ratio or 1) - 1e-9:
        return None
    return f"The impact ratio is {worst.ratio:.2f}: {worst}. See min_impact_ratio=."
