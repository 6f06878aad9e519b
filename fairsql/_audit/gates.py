"""Gates: limits that a set of decisions must pass. A figure with nothing behind it passes none."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from fairsql._audit import metrics
from fairsql._audit.comparison import GroupComparison
from fairsql._audit.estimates import InferredComparison
from fairsql._audit.notes import threshold_advice, undecided_text
from fairsql._audit.outcomes import Outcomes
from fairsql._audit.statistics import Interval, wilson
from fairsql._model import options as declare
from fairsql._model.arrays import UNKNOWN
from fairsql._model.errors import listing

# The figure that each option limits.
_FIGURE_NAMES = {
    "max_gap": "parity gap",
    "min_impact_ratio": "impact ratio",
    "min_accuracy": "accuracy",
    "max_unscored": "unscored share",
}
_BETWEEN_GROUPS = ("max_gap", "min_impact_ratio")


@dataclass(frozen=True)
class Gates(declare.Options):
    """The limits that both a published batch and an audit can be held to."""

    max_gap: float | None = declare.share(
        "Fail if the highest and the lowest selection rate of a group differ by more than this."
    )
    max_unscored: float | None = declare.share("Fail if more than this share of the rows have no decision.")
    gate: str = declare.choice(
        "point",
        ["point", "interval"],
        "What must be past a limit to fail: the figure itself, or its whole 95% interval.",
    )

    @property
    def limits(self) -> dict[str, float]:
        return {option: limit for option, limit in self.given.items() if option in _FIGURE_NAMES}


@dataclass(frozen=True)
class AuditGates(Gates):
    """The limits that an audit can be held to."""

    min_impact_ratio: float | None = declare.share(
        "Fail if the lowest selection rate, divided by the reference's, is under this."
    )
    min_accuracy: float | None = declare.share("Fail if the accuracy is under this.")


def failures(
    outcomes: Outcomes,
    limits: Mapping[str, float],
    gate: str = "point",
    *,
    where: str = "",
    exact: Collection[str] = ("max_unscored",),
) -> list[str]:
    """Return a sentence for each limit that is not passed.

    `where` is a phrase that names the slice. The limits in `exact` are judged by the figure, whatever the `gate`.
    """
    if outcomes.attributes:
        return _failures_of_each_attribute(outcomes, limits, gate, where, exact)
    problems = []
    for option, limit in limits.items():
        by_interval = gate == "interval" and option not in exact
        if option in _BETWEEN_GROUPS and isinstance(outcomes.comparison, InferredComparison):
            problems += _failures_of_estimates(outcomes.comparison, option, limit, where, by_interval=by_interval)
            continue
        problem = _failure(outcomes.comparison, option, limit, by_interval=by_interval)
        if option in _BETWEEN_GROUPS:
            problem = _failure_of_median(outcomes, option, limit, problem, by_interval=by_interval)
        if problem:
            problems.append(f"The {_FIGURE_NAMES[option]}{where} {problem}")
    return [*problems, *_undecided_groups(outcomes.comparison, limits, where)]


def _failures_of_each_attribute(
    outcomes: Outcomes, limits: Mapping[str, float], gate: str, where: str, exact: Collection[str]
) -> list[str]:
    """Hold each attribute to the limits between groups. The other limits are judged once."""
    group_limits = {option: limit for option, limit in limits.items() if option in _BETWEEN_GROUPS}
    problems = []
    for attribute in outcomes.attributes:
        by_attribute = f" by {' / '.join(attribute.groups.names)}{where}"
        problems += failures(attribute, group_limits, gate, where=by_attribute, exact=exact)
    other_limits = {option: limit for option, limit in limits.items() if option not in _BETWEEN_GROUPS}
    return [*problems, *failures(outcomes.attributes[0], other_limits, gate, where=where, exact=exact)]


def _failures_of_estimates(
    comparison: InferredComparison, option: str, limit: float, where: str, *, by_interval: bool
) -> list[str]:
    """Hold both estimates of an inferred attribute's figure to the limit. Every group must have a rate."""
    name = _FIGURE_NAMES[option]
    if comparison.indistinct:
        groups = listing(map(comparison.groups.show, comparison.indistinct))
        return [
            f"The {name}{where} cannot pass {option}={limit}, since the probabilities cannot tell {groups} from the "
            "other groups. min_share= sets rare groups aside."
        ]
    for adjective, estimate in (("estimated", comparison), ("probability-weighted", comparison.weighted)):
        if problem := _failure(estimate, option, limit, by_interval=by_interval):
            return [f"The {adjective} {name}{where} {problem}"]
    return []


def _failure(comparison: GroupComparison, option: str, limit: float, *, by_interval: bool) -> str | None:
    """Return what is wrong with the figure, as a sentence without its subject, or None if it passes."""
    figure, interval = _figure(option, comparison)
    if figure is None or interval is None:
        return f"is undefined, so it cannot pass {option}={limit}. {_why_undefined(option, comparison)}"
    low, high = interval
    is_maximum = option.startswith("max")
    most_lenient = low if is_maximum else high
    judged = most_lenient if by_interval else figure
    excess = judged - limit if is_maximum else limit - judged
    if round(excess, 12) <= 0:  # rounded, because 0.4 - 0.3 is a hair over 0.1 in floating point
        return None
    return (
        f"is {figure:.4g}, {'over' if is_maximum else 'under'} {option}={limit} "
        f"(95% interval {low:.3f} to {high:.3f}){_extreme_groups(option, comparison)}."
    )


def _failure_of_median(
    outcomes: Outcomes, option: str, limit: float, problem: str | None, *, by_interval: bool
) -> str | None:
    """Add to `problem` the ways to fail where the median score stands in for a decision.

    Rows at the median could as well count as selected, so the limit must hold both ways. And a median that has every
    row on one side gives a gap of 0 whatever the scores are.
    """
    scoring = outcomes.scoring
    comparison = outcomes.comparison
    if not (scoring and scoring.decides) or comparison.gap is None:
        return problem
    rate = metrics.overall(comparison.among(comparison.selection))
    is_one_sided = rate in (0, 1)
    if problem and not is_one_sided:
        return problem

    reasons = []
    if is_one_sided:
        reasons.append(f"{'Every' if rate else 'No'} {scoring.name} is {scoring.side} of {scoring.median:.6g}.")
    with_ties = comparison.with_ties
    if with_ties and any(with_ties.rates):
        problem_with_ties = _failure(with_ties, option, limit, by_interval=by_interval)
        if problem_with_ties:
            reasons.append(f"If rows tied at the median count as selected, it {problem_with_ties}")
    if not reasons:
        return None
    return " ".join([f"at the median cannot pass {option}={limit}.", *reasons, threshold_advice(scoring)])


def _figure(option: str, comparison: GroupComparison) -> tuple[float | None, Interval | None]:
    """Return the figure that the option limits, and its interval."""
    if option == "max_gap":
        return comparison.gap, comparison.gap_interval
    if option == "min_impact_ratio":
        return comparison.ratio, comparison.ratio_interval
    if option == "min_accuracy":
        numerator, denominator = metrics.agreement(comparison.counts)
    else:
        numerator = comparison.counts[:, UNKNOWN].sum()
        denominator = comparison.counts.sum()
    low, high = wilson((np.array(numerator), np.array(denominator)))
    return metrics.ratio(numerator, denominator), (float(low), float(high))


def _why_undefined(option: str, comparison: GroupComparison) -> str:
    if not comparison.counts.any():
        return "There are no rows."
    if option == "min_accuracy":
        return "It needs labels, of both the selected and the refused."
    if len(comparison.compared) < 2:
        return "Fewer than two groups have a decision" + (" and are compared." if any(comparison.set_aside) else ".")
    return "Nobody in the reference group is selected." if comparison.named else "Nobody is selected."


def _extreme_groups(option: str, comparison: GroupComparison) -> str:
    """Return a clause that names the two groups whose rates make the gap or the ratio."""
    if option not in _BETWEEN_GROUPS:
        return ""

    def describe(group: int) -> str:
        return f"{comparison.groups.show(group)!r} is selected at {comparison.rates[group]:.4g}"

    by_rate = sorted(comparison.compared, key=lambda group: comparison.rates[group] or 0)
    top = by_rate[-1] if option == "max_gap" or comparison.reference is None else comparison.reference
    return f": {describe(top)} and {describe(by_rate[0])}"


def _undecided_groups(comparison: GroupComparison, limits: Mapping[str, float], where: str) -> Iterator[str]:
    """Fail the limits between groups if a group has too few decisions for them to cover it."""
    options = [f"{option}={limits[option]}" for option in _BETWEEN_GROUPS if option in limits]
    groups = comparison.undecided
    if "max_unscored" in limits:
        # Rows whose group is not known are not a group of people, so a limit on unscored rows is enough for them.
        groups = [group for group in groups if None not in comparison.groups.members[group]]
    if options and groups:
        reason = undecided_text(comparison.groups, comparison.counts, groups)
        yield f"A group{where} is left out, so the groups cannot pass {' or '.join(options)}. {reason}"
