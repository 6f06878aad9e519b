"""The scorecard that every way of fitting points returns, and the options that they all take."""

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
    smoothing: str = declare.choice(
        "pooled",
        ["pooled", "laplace"],
        "How rare bins are kept from extreme points: by mixing in the shares of all rows, or by adding one to each "
        "count.",
    )
    monotone: Mapping[str, str] | str | None = declare.option(
        None,
        "[COLUMN=]DIRECTION",
        "Make a feature's points only rise or only fall with its value, as in monotone={'arrears': 'down'}. The "
        "direction is up, down or auto; monotone='auto' covers every ordered feature.",
        form="pairs",
    )


@dataclass(frozen=True)
class Scorecard:
    """A model's points, before it has cutoffs."""

    cards: list[Points]  # one per group, or a single one for all
    pooled: Sequence[int] = ()  # the groups too small for a card and a cutoff of their own
    blind: bool = False  # neither the card nor the cutoff may depend on the group
    offsets: Sequence[int] = ()  # the points for being in each group, under method="nb"
    rate: Fraction | None = None  # the overall rate that the points were made for
    balanced: Sequence[BalancedColumn] = ()  # the groups whose rates a blind card was made to keep close
    notes: tuple[Note, ...] = ()

    @property
    def pooled_as(self) -> int | None:
        """A pooled group whose card all the others share, or None. Groups pooled by a recalibration keep their own."""
        cards = {self.cards[group % len(self.cards)] for group in self.pooled}
        return self.pooled[0] if len(cards) == 1 else None

    def offset(self, group: int) -> int:
        return self.offsets[group] if self.offsets else 0


# A way of fitting points. It takes the counts, the groups to pool and the options.
FitPoints = Callable[[BinnedRows, Sequence[int], ScorecardOptions], Scorecard]


def as_points(by_feature: Sequence[np.ndarray]) -> Points:
    """Round each feature's points to whole numbers."""
    return tuple(tuple(np.rint(points).astype(np.int64).tolist()) for points in by_feature)


def card_of(parameters: Floats, binned: BinnedRows) -> Points:
    """Return the card for a coefficient in nats per bin. The last parameter, the intercept, is dropped."""
    feature_ends = np.cumsum([bins.size for bins in binned.features])
    return as_points(np.split(parameters[:-1] * POINTS_PER_NAT, feature_ends[:-1]))


def shared_scorecard(binned: BinnedRows, fit_points: FitPoints, options: ScorecardOptions) -> Scorecard:
    """Return one card fitted to all rows together. It is cached, since every blind search starts from it."""
    key = (fit_points, options.smoothing, repr(options.monotone))
    if key not in binned.scorecards:
        binned.scorecards[key] = replace(fit_points(binned.as_one_group, (), options), blind=True)
    return binned.scorecards[key]  # type: ignore[no-any-return]
