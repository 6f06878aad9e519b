"""Compare models on the same rows, with intervals from resampling the counts of those rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fairsql._audit.statistics import ALPHA
from fairsql._model.arrays import NO, UNKNOWN, YES, Floats, Ints
from fairsql._scorecards.balanced import BalancedColumn

_RESAMPLES = 2000

Interval = tuple[float, float] | None


@dataclass(frozen=True)
class PairedComparison:
    """One model's figures, and how they differ from the baseline's."""

    ratios: dict[str, float | None]  # the impact ratio by each sensitive column
    ratio: float | None  # the lowest of them
    ratio_interval: Interval
    accuracy_interval: Interval
    # In these two, all the models that are compared with the baseline share the 5%.
    accuracy_change: Interval
    ratio_change: Interval
    gained: Floats  # by group, the rows that this model selects and the baseline refuses
    lost: Floats  # the reverse
    selected: Floats  # by group

    @property
    def clearly_fairer(self) -> bool:
        return self.ratio_change is not None and self.ratio_change[0] > 0


@dataclass(frozen=True)
class _Resampled:
    """One model's figures in each sample. The first sample is the rows as they are. An undefined figure is NaN."""

    selects: np.ndarray  # by cell
    accuracy: Floats
    ratios: dict[str, Floats]
    lowest_ratio: Floats


def compare_with_baseline(patterns: Floats, models: int, columns: Sequence[BalancedColumn]) -> list[PairedComparison]:
    """Compare each model with the first, which is the baseline.

    `patterns` holds weighted rows by pattern, group and label. Bit n of a pattern says that model n selects the row.
    """
    pattern, group, label = np.nonzero(patterns)
    counts = patterns[pattern, group, label]
    # The Poisson bootstrap needs no rows: it draws each cell's count anew.
    samples = np.vstack([counts, np.random.default_rng(0).poisson(counts, (_RESAMPLES, len(counts)))])
    memberships = {column.column: column.membership[group] for column in columns}
    resampled = [_resample(samples, (pattern >> model) & 1 == 1, label, memberships) for model in range(models)]

    baseline = resampled[0]
    shared_alpha = ALPHA / max(models - 1, 1)
    group_count = patterns.shape[1]
    return [
        PairedComparison(
            ratios={name: _observed(ratio) for name, ratio in model.ratios.items()},
            ratio=_observed(model.lowest_ratio),
            ratio_interval=_interval(model.lowest_ratio, ALPHA),
            accuracy_interval=_interval(model.accuracy, ALPHA),
            accuracy_change=_interval(model.accuracy - baseline.accuracy, shared_alpha),
            ratio_change=_interval(model.lowest_ratio - baseline.lowest_ratio, shared_alpha),
            gained=np.bincount(group, counts * (model.selects & ~baseline.selects), group_count).astype(float),
            lost=np.bincount(group, counts * (baseline.selects & ~model.selects), group_count).astype(float),
            selected=np.bincount(group, counts * model.selects, group_count).astype(float),
        )
        for model in resampled
    ]


def _resample(samples: Floats, selects: np.ndarray, label: Ints, memberships: dict[str, Floats]) -> _Resampled:
    """`samples` holds counts by sample and cell. Each membership says which value of its column a cell has."""
    is_correct = label == np.where(selects, YES, NO)
    ratios = {}
    with np.errstate(invalid="ignore", divide="ignore"):
        accuracy = (samples @ is_correct) / (samples @ (label != UNKNOWN))
        for name, membership in memberships.items():
            rates = (samples @ (membership * selects[:, None])) / (samples @ membership)  # by sample and value
            rates = rates.clip(0, 1)  # those of inferred groups can lie outside
            ratios[name] = rates.min(axis=1) / rates.max(axis=1)
    lowest_ratio = np.min(list(ratios.values()), axis=0) if ratios else np.full(len(samples), np.nan)
    return _Resampled(selects, accuracy, ratios, lowest_ratio)


def _observed(by_sample: Floats) -> float | None:
    return None if np.isnan(by_sample[0]) else float(by_sample[0])


def _interval(by_sample: Floats, alpha: float) -> Interval:
    """Return the percentile interval, or None if the figure is undefined in more samples than one tail holds."""
    observed = _observed(by_sample)
    if observed is None or np.isnan(by_sample).mean() > alpha / 2:
        return None
    low, high = np.nanquantile(by_sample[1:], [alpha / 2, 1 - alpha / 2])
    return float(min(low, observed)), float(max(high, observed))
