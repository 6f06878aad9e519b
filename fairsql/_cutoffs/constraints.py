"""What is held equal between groups: each constraint, and the table of them."""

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
    title: str
    measure: RateMetric = SELECTION_RATE
    also: RateMetric | None = None
    tolerance: float | None = None  # unless the caller gives one
    set_cutoffs: Callable[[CutoffProblem], CutoffResult] | None = (
        None  # its own rule for per-group cutoffs, if it needs one
    )
    ignores_groups: bool = False
    refuses: tuple[str, ...] = ()  # the options that have no meaning with it

    @property
    def needs_labels(self) -> bool:
        return self.measure != SELECTION_RATE

    def require_rows(self, totals: Ints, groups: Groups, pooled: Sequence[int]) -> None:
        """Pooled groups can borrow the others' rows, if there are any."""
        for measure in filter(None, (self.measure, self.also)) if self.needs_labels else ():
            covered = measure.of(totals)
            if lacking := [g for g, own in enumerate(covered) if not own and not (g in pooled and covered.any())]:
                raise FairSQLError(
                    f"{self.title} needs {measure.label} labels in every group, and "
                    f"{listing(map(groups.show, lacking))} has none. Merge it with another, pool it with "
                    "min_group_size=, or use the default constraint."
                )


DEMOGRAPHIC_PARITY = Constraint("Demographic parity", SELECTION_RATE)

TRUE_POSITIVE_RATE = RateMetric("true-positive rate", (YES,), "favorable")
EQUAL_OPPORTUNITY = Constraint("Equal opportunity", TRUE_POSITIVE_RATE, refuses=("min_impact_ratio", "places"))

FALSE_POSITIVE_RATE = RateMetric("false-positive rate", (NO,), "unfavorable")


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
