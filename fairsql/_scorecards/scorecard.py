"""What weighing hands on, and what it is given."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from fairsql._features.binned import BinnedRows
from fairsql._model import options as declare
from fairsql._model.arrays import Floats
from fairsql._model.notes import Note
from fairsql._model.rule import POINTS_PER_NAT, Points
from fairsql._scorecards.balanced import BalancedColumn


@dataclass(frozen=True)
class ScorecardOptions(declare.Options):
    smoothing: str = declare.choice("pooled", ["pooled", "laplace"], "How rare bins are kept from extreme points.")
    monotone: Mapping[str, str] | str | None = declare.option(
        None, "[COLUMN=]DIRECTION", "Points go only up or only down as a value rises; auto picks which.", form="pairs"
    )


@dataclass(frozen=True)
class Scorecard:
    cards: list[Points]  # one per group, or a single one for all
    pooled: Sequence[int] = ()  # the groups too small for a card and a cutoff of their own
    blind: bool = False  # neither the card nor the cutoff may depend on the group
    offsets: Sequence[int] = ()  # the points of each group itself
    rate: Fraction | None = None  # the overall rate that the points were made for
    balanced: Sequence[BalancedColumn] = ()  # whose rates a blind card was made to hold together
    notes: tuple[Note, ...] = ()

    @property
    def pooled_as(self) -> int | None:
        """A group whose card all pooled groups have. After recalibrating they may each have their own."""
        cards = {self.cards[group % len(self.cards)] for group in self.pooled}
        return self.pooled[0] if len(cards) == 1 else None

    def offset(self, group: int) -> int:
        return self.offsets[group] if self.offsets else 0


# Given the counts and the groups to pool.
FitPoints = Callable[[BinnedRows, Sequence[int], ScorecardOptions], Scorecard]


def as_points(by_feature: Sequence[np.ndarray]) -> Points:
    return tuple(tuple(np.rint(points).astype(np.int64).tolist()) for points in by_feature)


def card_of(parameters: Floats, binned: BinnedRows) -> Points:
    """From a coefficient in nats for each bin, and last an intercept, which the cutoff stands in for."""
    return as_points(
        np.split(parameters[:-1] * POINTS_PER_NAT, np.cumsum([bins.size for bins in binned.features])[:-1])
    )


def shared_scorecard(binned: BinnedRows, fit_points: FitPoints, options: ScorecardOptions) -> Scorecard:
    """One card from all rows together. It is remembered, since every blind model of these rows starts from it."""
    key = (fit_points, options.smoothing, repr(options.monotone))
    if key not in binned.weighed:
        binned.weighed[key] = replace(fit_points(binned.as_one_group, (), options), blind=True)
    return binned.weighed[key]  # type: ignore[no-any-return]
