"""What the decisions should achieve."""

import math
from dataclasses import dataclass
from fractions import Fraction

from fairsql._model.columns import Column
from fairsql._model.errors import FairSQLError
from fairsql._scores.histogram import SELECTION_RATE, RateMetric

WARNING_GAP = 0.01  # a rate that is further than this from its target, or from another group's, is reported
WARNING_RATIO = 0.8  # and so is an impact ratio under this


@dataclass(frozen=True)
class Goal:
    """How many rows to select, and how close the groups' rates must be."""

    rate: Fraction | None  # the overall selection rate; None asks for the most accurate one
    metric: RateMetric = SELECTION_RATE  # the rate that is to be equal between groups
    tolerance: float | None = None  # the widest gap allowed in it
    tie_break: Column | None = None  # the key whose hash splits the rows that are exactly on a cutoff
    min_ratio: float | None = None  # the least that the lowest rate may be of the highest
    cost: float = 1  # how many times worse it is to select an unfavorable row than to refuse a favorable one
    places: int | None = None  # the number of rows to select; `rate` is then their share
    second_metric: RateMetric | None = None  # a second rate that is to be equal
    cutoff: float | None = None  # the one cutoff for everybody, as a score is stored, if it is given in place of a rate

    @property
    def metrics(self) -> list[RateMetric]:
        return [self.metric, self.second_metric] if self.second_metric else [self.metric]

    @property
    def allows_a_gap(self) -> bool:
        return self.tolerance is not None or self.min_ratio is not None

    @property
    def splits_ties(self) -> bool:
        return self.tie_break is not None


class OutOfReachError(FairSQLError):
    """No model was found that meets `min_impact_ratio`."""


def out_of_reach(goal: Goal, reached: float, why: str) -> OutOfReachError:
    """Return the error for a search whose best impact ratio was `reached`."""
    shown = math.floor(reached * 1000) / 1000  # rounded down, so that asking for the value shown can succeed
    return OutOfReachError(
        f"min_impact_ratio={goal.min_ratio:g} cannot be met: the best ratio reached is {shown:.3f}. {why}"
    )
