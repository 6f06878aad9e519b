"""What the training labels say about each bin: its weight of evidence and its information value."""

import math
from typing import NamedTuple

from fairsql._model.fitted import Fitted


class BinStatistics(NamedTuple):
    """A bin's figures over the labelled training rows of all groups together. Each is None if it cannot be known."""

    labelled: float | None = None
    favorable_rate: float | None = None
    woe: float | None = None  # the log of the bin's share of the favorable rows over its share of the unfavorable ones
    iv: float | None = None  # the difference of those shares, times `woe`


def bin_statistics(fitted: Fitted, feature: int) -> list[BinStatistics]:
    """Return the figures of each of a feature's bins. One that lacks either label has no finite weight of evidence."""
    if not fitted.bin_labels:
        return [BinStatistics()] * fitted.rule.features[feature].size
    by_bin = fitted.bin_labels[feature]
    all_unfavorable, all_favorable = map(math.fsum, zip(*by_bin, strict=True))
    statistics = []
    for unfavorable, favorable in by_bin:
        labelled = unfavorable + favorable
        entry = BinStatistics(labelled, favorable / labelled if labelled else None)
        if unfavorable and favorable:
            favorable_share = favorable / all_favorable
            unfavorable_share = unfavorable / all_unfavorable
            woe = math.log(favorable_share / unfavorable_share)
            entry = entry._replace(woe=woe, iv=(favorable_share - unfavorable_share) * woe)
        statistics.append(entry)
    return statistics


def information_value(fitted: Fitted, feature: int) -> float | None:
    """Return the sum of `iv` over the bins that have both labels, or None if none has."""
    values = [entry.iv for entry in bin_statistics(fitted, feature) if entry.iv is not None]
    return math.fsum(values) if values else None
