"""The values of `constraint=`, which say what is held equal between groups."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from fairsql._cutoffs.equalized_odds import equalized_odds_cutoffs
from fairsql._cutoffs.problem import CutoffProblem, CutoffResult
from fairsql._model.arrays import NO, YES, Ints
from fairsql._model.errors import FairSQLError, listing
from fairsql._model.roles import Groups
from fairsql._scores.histogram import SELECTION_RATE, RateMetric


@dataclass(frozen=True)
class Constraint:
    """Which rates must be equal between groups, and how the cutoffs are set to make them so."""

    title: str
    metric: RateMetric = SELECTION_RATE  # the rate that is to be equal
    second_metric: RateMetric | None = None  # a rate that is to be equal as well, as in equalized odds
    tolerance: float | None = None  # the default for `tolerance=`
    set_cutoffs: Callable[[CutoffProblem], CutoffResult] | None = None  # replaces the method's own rule
    ignores_groups: bool = False
    refuses: tuple[str, ...] = ()  # the options that have no meaning with it

    @property
    def needs_labels(self) -> bool:
        return self.metric != SELECTION_RATE

    def require_rows(self, totals: Ints, groups: Groups, pooled: Sequence[int]) -> None:
        """Raise if a group has no row with the label that its rate is taken over."""
        if not self.needs_labels:
            return
        for metric in filter(None, (self.metric, self.second_metric)):
            covered = metric.of(totals)
            excused = pooled if covered.any() else ()  # a pooled group takes the cutoff of all rows together
            if lacking := [group for group, weight in enumerate(covered) if not weight and group not in excused]:
                raise FairSQLError(
                    f"{self.title} needs {metric.label} labels in every group, and "
                    f"{listing(map(groups.show, lacking))} has none. Merge it with another, pool it with "
                    "min_group_size=, or use the default constraint."
                )


TRUE_POSITIVE_RATE = RateMetric("true-positive rate", (YES,), "favorable")
FALSE_POSITIVE_RATE = RateMetric("false-positive rate", (NO,), "unfavorable")

DEMOGRAPHIC_PARITY = Constraint("Demographic parity", SELECTION_RATE)
EQUAL_OPPORTUNITY = Constraint("Equal opportunity", TRUE_POSITIVE_RATE, refuses=("min_impact_ratio", "places"))
EQUALIZED_ODDS = Constraint(
    "Equalized odds",
    TRUE_POSITIVE_RATE,
    FALSE_POSITIVE_RATE,
    tolerance=0.05,
    set_cutoffs=equalized_odds_cutoffs,
    refuses=("min_impact_ratio", "places", "tie_break"),
)
NO_CONSTRAINT = Constraint(
    "No constraint", ignores_groups=True, refuses=("tolerance", "min_impact_ratio", "min_group_size")
)

CONSTRAINTS = {
    "demographic_parity": DEMOGRAPHIC_PARITY,
    "equal_opportunity": EQUAL_OPPORTUNITY,
    "equalized_odds": EQUALIZED_ODDS,
    "none": NO_CONSTRAINT,
}
