"""Compare models on the same rows, with intervals from resampling those rows' counts."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fairsql._model.arrays import NO, UNKNOWN, YES, Floats
from fairsql._scorecards.balanced import BalancedColumn

_DRAWS = 2000
_ALPHA = 0.05

Interval = tuple[float, float] | None


@dataclass(frozen=True)
class PairedComparison:
    """One model beside the first."""

    ratios: dict[str, float | None]  # by sensitive column
    ratio: float | None  # the worst of them
    ratio_interval: Interval
    accuracy_interval: Interval
    accuracy_change: Interval  # these two share the 5% between all the models compared
    ratio_change: Interval
    gained: Floats  # by group: selected, where the first model refuses
    lost: Floats

    @property
    def clearly_fairer(self) -> bool:
        return self.ratio_change is not None and self.ratio_change[0] > 0


def compare_with_baseline(patterns: Floats, models: int, parts: Sequence[BalancedColumn]) -> list[PairedComparison]:
    """`patterns` are weighted rows by pattern, group and label; bit n of a pattern says that model n selects."""
    pattern, group, label = np.nonzero(patterns)
    counts = patterns[pattern, group, label]
    # Poisson's bootstrap, on counts. The first line is the rows as they are.
    draws = np.vstack([counts, np.random.default_rng(0).poisson(counts, (_DRAWS, len(counts)))])
    selects = [(pattern >> n) & 1 == 1 for n in range(models)]
    members = {part.column: part.membership[group] for part in parts}
    with np.errstate(invalid="ignore", divide="ignore"):
        accuracies = [draws @ (label == np.where(own, YES, NO)) / (draws @ (label != UNKNOWN)) for own in selects]
        ratios = [{name: _ratio(draws, own, among) for name, among in members.items()} for own in selects]
    worst = [np.min([*own.values()], axis=0) if own else np.full(len(draws), np.nan) for own in ratios]
    shared = _ALPHA / max(models - 1, 1)
    return [
        PairedComparison(
            ratios={name: _defined(own[0]) for name, own in ratios[n].items()},
            ratio=_defined(worst[n][0]),
            ratio_interval=_interval(worst[n], _ALPHA),
            accuracy_interval=_interval(accuracies[n], _ALPHA),
            accuracy_change=_interval(accuracies[n] - accuracies[0], shared),
            ratio_change=_interval(worst[n] - worst[0], shared),
            gained=np.bincount(group, counts * (selects[n] & ~selects[0]), patterns.shape[1]) * 1.0,
            lost=np.bincount(group, counts * (selects[0] & ~selects[n]), patterns.shape[1]) * 1.0,
        )
        for n in range(models)
    ]


def _ratio(draws: Floats, selects: np.ndarray, membership: Floats) -> Floats:
    rates = draws @ (membership * selects[:, None]) / (draws @ membership)
    return np.asarray(rates.min(axis=1) / rates.max(axis=1))


def _defined(value: float) -> float | None:
    return None if np.isnan(value) else float(value)


def _interval(draws: Floats, alpha: float) -> Interval:
    """None where so few rows leave the figure undefined in more draws than the interval may miss."""
    if np.isnan(draws[0]) or np.isnan(draws).mean() > alpha / 2:
        return None
    low, high = np.nanquantile(draws[1:], [alpha / 2, 1 - alpha / 2])
    return float(min(low, draws[0])), float(max(high, draws[0]))
