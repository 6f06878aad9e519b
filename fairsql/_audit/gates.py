"""Limits that a set of decisions must pass. What is undefined passes none."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from fairsql._audit import metrics
from fairsql._audit.comparison import GroupComparison
from fairsql._audit.notes import undecided_text
from fairsql._audit.outcomes import Outcomes
from fairsql._audit.statistics import Interval, wilson
from fairsql._model import options as declare
from fairsql._model.arrays import UNKNOWN

_NAMES = {
    "max_gap": "parity gap",
    "min_impact_ratio": "impact ratio",
    "min_accuracy": "accuracy",
    "max_unscored": "unscored share",
}
_BETWEEN_GROUPS = ("max_gap", "min_impact_ratio")


@dataclass(frozen=True)
class Gates(declare.Options):
    max_gap: float | None = declare.share("Exit 1 if selection rates differ by more.")
    max_unscored: float | None = declare.share("Exit 1 if more of the rows have no decision.")
    gate: str = declare.choice(
        "point", ["point", "interval"], "What must be past a limit to fail: the figure, or its whole 95% interval."
    )

    @property
    def limits(self) -> dict[str, float]:
        return {name: limit for name, limit in self.given.items() if name in _NAMES}


@dataclass(frozen=True)
class AuditGates(Gates):
    min_impact_ratio: float | None = declare.share("Exit 1 if the lowest selection rate over the reference's is less.")
    min_accuracy: float | None = declare.share("Exit 1 if accuracy is less.")


def failures(
    outcomes: Outcomes,
    limits: Mapping[str, float],
    gate: str = "point",
    *,
    where: str = "",
    exact: Collection[str] = ("max_unscored",),
) -> list[str]:
    """Sentences on each limit that is not passed. The `exact` limits go by the figure, whatever the `gate`."""
    comparison, found = outcomes.comparison, []
    for name, limit in limits.items():
        subject, option = f"The {_NAMES[name]}{where}", f"{name}={limit}"
        figure, interval = _figure(name, comparison)
        if figure is None or interval is None:
            found.append(f"{subject} is undefined, so it cannot pass {option}. {_why_undefined(name, comparison)}")
            continue
        upper = name.startswith("max")
        judged = figure if gate == "point" or name in exact else interval[0 if upper else 1]
        # 0.4 - 0.3 is a hair over 0.1 in floating point.
        if round(judged - limit if upper else limit - judged, 12) > 0:
            said = f"{subject} is {figure:.4g}, {'over' if upper else 'under'} {option}"
            found.append(f"{said} (95% interval {interval[0]:.3f} to {interval[1]:.3f}){_extremes(name, comparison)}.")
    return [*found, *_uncovered(comparison, limits, where)]


def _figure(name: str, comparison: GroupComparison) -> tuple[float | None, Interval | None]:
    counts = comparison.counts
    if name == "max_gap":
        return comparison.gap, comparison.gap_interval
    if name == "min_impact_ratio":
        return comparison.ratio, comparison.ratio_interval
    part, whole = metrics.agreement(counts) if name == "min_accuracy" else (counts[:, UNKNOWN].sum(), counts.sum())
    low, high = wilson((np.array(part), np.array(whole)))
    return metrics.ratio(part, whole), (float(low), float(high))


def _why_undefined(name: str, comparison: GroupComparison) -> str:
    if not comparison.counts.any():
        return "There are no rows."
    if name == "min_accuracy":
        return "It needs labels, of both the selected and the refused."
    if len(comparison.compared) < 2:
        return "Fewer than two groups have a decision" + (" and are compared." if any(comparison.set_aside) else ".")
    return "Nobody in the reference group is selected." if comparison.named else "Nobody is selected."


def _extremes(name: str, comparison: GroupComparison) -> str:
    if name not in _BETWEEN_GROUPS:
        return ""
    ranked = sorted(comparison.compared, key=lambda group: comparison.rates[group] or 0)
    top = ranked[-1] if name == "max_gap" or comparison.reference is None else comparison.reference
    high, low = (f"{comparison.groups.show(g)!r} is selected at {comparison.rates[g]:.4g}" for g in (top, ranked[0]))
    return f": {high} and {low}"


def _uncovered(comparison: GroupComparison, limits: Mapping[str, float], where: str) -> Iterator[str]:
    options = [f"{name}={limits[name]}" for name in _BETWEEN_GROUPS if name in limits]
    # Rows whose group is not known are no group of people, so a limit on unscored rows may speak for them.
    groups = [
        g for g in comparison.undecided if not ("max_unscored" in limits and None in comparison.groups.members[g])
    ]
    if options and groups:
        said = undecided_text(comparison.groups, comparison.counts, groups)
        yield f"A group{where} is left out, so the groups cannot pass {' or '.join(options)}. {said}"
