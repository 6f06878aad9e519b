"""Judge whether the gap between a model's inferred groups has widened."""

from dataclasses import dataclass, replace

from fairsql._audit.estimates import InferredComparison
from fairsql._audit.outcomes import Outcomes
from fairsql._model.columns import key_of
from fairsql._model.fitted import InferredFit


@dataclass(frozen=True)
class EstimatedGap:
    """The wider of the two estimates of the gap, among the groups that the fit compared. None means not known."""

    attribute: str
    before: float | None
    now: float | None
    lower_limit: float | None
    indistinct: tuple[str, ...] = ()  # groups that the gap leaves out, since these rows say too little of them

    @staticmethod
    def of(estimate: InferredFit, outcomes: Outcomes) -> "EstimatedGap":
        name = estimate.attribute.name
        others = {key_of(group) for group in estimate.attribute.names if group not in estimate.compared}
        comparison = replace(
            outcomes, scope=replace(outcomes.scope, unknown={name: frozenset({*others, None})})
        ).comparison
        assert isinstance(comparison, InferredComparison)
        gaps = [(each.gap, each.gap_interval) for each in (comparison, comparison.weighted)]
        known = [(gap, interval[0]) for gap, interval in gaps if gap is not None and interval]
        if len(known) < len(gaps):
            return EstimatedGap(name, estimate.fitted_gap, None, None)
        widest = max(gap for gap, _ in known)
        lower_limit = max(low for _, low in known)
        indistinct = tuple(map(comparison.groups.show, comparison.indistinct))
        return EstimatedGap(name, estimate.fitted_gap, widest, lower_limit, indistinct)

    def has_risen_by(self, limit: float) -> bool:
        """Whether its whole 95% interval is more than the limit above the gap at the fit."""
        return self.lower_limit is not None and self.lower_limit > (self.before or 0) + limit
