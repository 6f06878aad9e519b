"""The section of a report that draws a funnel, and gives each step's figures by group."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from fairsql._front.report.drawing import BLUE, LINE, PALE, VERMILION, WIDTH, Canvas, Pen, shortened, text_width
from fairsql._front.report.page import Chart, Content, Section
from fairsql._front.summaries.audit import ADVERSE, group_verdicts, step_grid, steps_grid
from fairsql._front.summaries.display import count

if TYPE_CHECKING:
    from fairsql._front.results.audit import Audit

_GROUPS_PER_CHART = 20
_STEPS_PER_CHART = 6
_BAR_HEIGHT = 11  # in pixels, as is the gap between two steps
_GAP = 12
_ADVERSE_PEN = Pen(VERMILION, marker="down")


@dataclass(frozen=True)
class _Bar:
    """One group at one step."""

    share: float  # of the group's first step
    text: str
    verdict: str | None  # None if the group is not compared


def funnel_section(audit: Audit) -> Section:
    contents: list[Content] = [
        "Each step is audited among those who reached the step before, so it shows where a group falls behind.",
        steps_grid(audit),
    ]
    for marginal in audit.marginals.values():
        contents += [*_charts(marginal), step_grid(marginal)]
    return Section("The funnel", contents)


def _charts(audit: Audit) -> Iterator[Chart]:
    groups = audit._outcomes.groups
    steps = [str(step) for step in (audit._outcomes.first_step, *audit.stages)]
    rows = [(groups.label(group), _bars(audit, group)) for group in range(len(groups))]
    caption = (
        f"The funnel by {groups.names[0]}. A bar is the share of the group that got this far. Under it are their "
        "number, and their share of the step before."
    )
    for first_group in range(0, len(rows), _GROUPS_PER_CHART):
        for first_step in range(0, len(steps), _STEPS_PER_CHART):
            columns = slice(first_step, first_step + _STEPS_PER_CHART)
            shown = [(name, bars[columns]) for name, bars in rows[first_group : first_group + _GROUPS_PER_CHART]]
            yield Chart(_draw(steps[columns], shown), caption)


def _bars(audit: Audit, group: int) -> list[_Bar]:
    member = audit._outcomes.groups.members[group]
    _, decided = audit._comparison.selection
    started = float(decided[group])
    bars = [_Bar(float(started > 0), count(started), None if audit._comparison.set_aside[group] else "")]
    for stage in audit.stages.values():
        members = stage._outcomes.groups.members
        index = members.index(member) if member in members else None
        if index is None or (rate := stage._comparison.rates[index]) is None:
            bars.append(_Bar(0, "0", None))
            continue
        passed = float(stage._comparison.selection[0][index])
        bars.append(_Bar(passed / started, f"{count(passed)} ({rate:.0%})", group_verdicts(stage)[index]))
    return bars


def _draw(steps: Sequence[str], rows: Sequence[tuple[str, Sequence[_Bar]]]) -> str:
    canvas = Canvas()
    canvas.legend([("below four fifths, or under 0.8 and significant", _ADVERSE_PEN), ("left out", Pen(PALE, 9))])
    names_width = max(text_width(shortened(name)) for name, _ in rows) + _GAP
    step_width = (WIDTH - names_width) / len(steps)
    bar_room = step_width - _GAP
    top, _ = canvas.add_strip(LINE + 2)
    for column, step in enumerate(steps):
        canvas.text(names_width + column * step_width, top + LINE / 2, shortened(step, bar_room))
    for name, bars in rows:
        top, _ = canvas.add_strip(_BAR_HEIGHT + LINE + 6)
        bottom = top + _BAR_HEIGHT
        canvas.text(names_width - _GAP, top + _BAR_HEIGHT / 2, shortened(name), "end")
        for column, bar in enumerate(bars):
            left = names_width + column * step_width
            is_adverse = bar.verdict in ADVERSE
            colour = PALE if bar.verdict is None else VERMILION if is_adverse else BLUE
            for right, fill in ((left + bar_room, "#f0f2f5"), (left + bar_room * bar.share, colour)):
                canvas.fill([(left, top), (right, top), (right, bottom), (left, bottom)], fill)
            if is_adverse:
                canvas.stroke([(left + 5, bottom + LINE / 2)], _ADVERSE_PEN)
            canvas.text(left + (13 if is_adverse else 0), bottom + LINE / 2, bar.text)
    return canvas.markup()
