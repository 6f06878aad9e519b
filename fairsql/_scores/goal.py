"""What the decisions should achieve."""

import math
from dataclasses import dataclass
from fractions import Fraction

from fairsql._model.columns import Column
from fairsql._model.errors import FairSQLError
from fairsql._scores.histogram import SELECTION_RATE, RateMetric

WARNING_GAP = 0.01
WARNING_RATIO = 0.8


@dataclass(frozen=True)
class Goal:
    rate: Fraction | None  # None asks for the most accurate
    measure: RateMetric = SELECTION_RATE  # what is to be equal between groups
    tolerance: float | None = None
    tie_break: Column | None = None
    min_ratio: float | None = None  # of the lowest level to the highest
    cost: float = 1  # of selecting an unfavorable row, against refusing a favorable one
    places: int | None = None  # the rows to select; `rate` is then their share
    also: RateMetric | None = None  # a second thing to be equal

    @property
    def measures(self) -> list[RateMetric]:
        return [self.measure, *([self.also] if self.also else [])]

    @property
    def allows_a_gap(self) -> bool:
        return self.tolerance is not None or self.min_ratio is not None

    @property
    def splits_ties(self) -> bool:
        return self.tie_break is not None


class OutOfReachError(FairSQLError):
    """No model was found that meets the ratio."""


def out_of_reach(goal: Goal, reached: float, why: str) -> OutOfReachError:
    # Rounded down, so that asking for the value shown can succeed.
    return OutOfReachError(
        f"min_impact_ratio={goal.min_ratio:g} cannot be met: the best ratio reached is "
        f"{math.floor(reached * 1000) / 1000:.3f}. {why}"
    )
