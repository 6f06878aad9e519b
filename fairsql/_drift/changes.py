"""Compare a batch with the rows that a model was fitted on, figure by figure."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from fairsql._audit.metrics import Shares
from fairsql._drift.counts import BatchCounts
from fairsql._drift.statistics import FALSE_ALARMS, Estimate, differ, expected_unseen, psi
from fairsql._model import options as declare
from fairsql._model.arrays import UNKNOWN, YES, Floats
from fairsql._model.bins import Bins, Categories
from fairsql._model.fitted import Fitted, GroupFit
from fairsql._scoring.statuses import bounds_of


def _check_index(name: str, value: object) -> None:
    declare.require_number(name, value, "of 0 or more", lambda x: x >= 0)


def _limit(default: float, on: str, check: declare.Check = declare.require_share) -> Any:
    return declare.option(default, "LIMIT|none", f"Limits {on}; by default {default}.", check, form="number or word")


@dataclass(frozen=True)
class Thresholds(declare.Options):
    """None turns one off."""

    max_psi: float | None = _limit(0.2, "a feature's population stability index", _check_index)
    max_unseen: float | None = _limit(0.05, "a feature's share of values never seen, or out of range")
    max_missing_change: float | None = _limit(0.05, "the change in a feature's missing share")
    max_unknown_group: float | None = _limit(0.01, "the share of rows in groups never seen")
    max_rate_change: float | None = _limit(0.05, "the change in a selection rate")
    max_gap_rise: float | None = _limit(0.05, "the rise of a gap between groups")


Part = tuple[float, float]  # a part and its whole
_ALL = slice(None)


@dataclass(frozen=True)
class Change:
    """One figure, at the fit and now."""

    before: float
    now: float
    over: bool  # past its threshold
    moved: bool  # and by more than sampling noise


@dataclass(frozen=True)
class FeatureChanges:
    psi: Change | None
    unseen: Change | None
    missing: Change
    beyond: Change | None  # the share that is out of range

    @property
    def moved(self) -> bool:
        return any(reading and reading.moved for reading in (self.psi, self.unseen, self.missing, self.beyond))


@dataclass(frozen=True)
class Drift:
    """Whatever cannot be compared is left out."""

    features: dict[str, FeatureChanges]  # an outside score counts as a feature
    unknown_group: Change | None
    group_mix: Change | None  # the PSI of the groups themselves
    overall_rate: Change | None
    rates: dict[int, Change]  # by group
    gap: tuple[int, int, Change] | None  # the pair of groups that has most surely grown apart
    score_psi: Change | None = None


def measure_drift(fitted: Fitted, batch: BatchCounts, limits: Thresholds, among: int = 1) -> Drift:
    """The batch is one `among` several that share the false alarms."""
    rule, rows = fitted.rule, float(batch.decisions.sum())
    if not rows:
        return Drift({}, None, None, None, {}, None)
    bounded = {bounds.column for bounds in bounds_of(fitted)}
    alpha = FALSE_ALARMS / (3 * len(rule.features) + len(bounded) + len(rule.groups) + 6) / among
    features = {
        bins.column.name: _feature(
            bins, np.sum(then, axis=0), now, far if bins.column in bounded else None, limits, alpha
        )
        for bins, then, now, far in zip(rule.features, fitted.bin_rows, batch.bin_rows, batch.beyond, strict=True)
        if bins.column.name not in batch.sliced_by
    }
    before, now = fitted_rates(fitted), batch_rates(batch)
    trained, known = float(before[1].sum()) or fitted.rows, batch.decisions[:-1]
    if rule.score and known.any():
        then = (fitted.unscored, trained + fitted.unscored)
        missing = _missing(then, (known[:, UNKNOWN].sum(), known.sum()), limits, alpha)
        beyond = _beyond(trained, (batch.doubted[0], rows), limits, alpha) if bounded else None
        features[rule.score.name] = FeatureChanges(None, None, missing, beyond)

    unknown = overall = None
    if not rule.blind:
        strangers = (batch.decisions[-1].sum(), rows)
        unknown = _share((expected_unseen(before[1]), trained), strangers, limits.max_unknown_group, alpha, new=True)
    if decided := batch.decisions[:, :UNKNOWN].sum():
        selected = before[0].sum() if fitted.groups else float(fitted.rate) * trained
        overall = _share((selected, trained), (batch.decisions[:, YES].sum(), decided), limits.max_rate_change, alpha)
    both: list[int] = np.flatnonzero(before[1] * now[1]).tolist()
    rates = {
        g: _share((before[0][g], before[1][g]), (now[0][g], now[1][g]), limits.max_rate_change, alpha) for g in both
    }
    # A recalibration that lacked a group is no measure of the mix.
    usual = before[1] if before[1].all() or not fitted.trained_groups else _rates(fitted, fitted.trained_groups)[1]
    fixed = not set(batch.sliced_by).isdisjoint(rule.groups.names)
    mix = _shift(usual, now[1], limits.max_psi, alpha) if usual.any() and now[1].any() and not fixed else None
    scores = None
    if fitted.baseline and batch.bands is not None and batch.bands.any():
        scores = _shift(np.array(fitted.baseline.rows), batch.bands, limits.max_psi, alpha, ordered=True)
    return Drift(features, unknown, mix, overall, rates, _gap(fitted, now, limits.max_gap_rise, alpha), scores)


def _rates(fitted: Fitted, fits: tuple[GroupFit, ...]) -> Shares:
    selected, rows = np.array([(fit.selected, fit.rows) for fit in fits] or [(0.0, 0.0)] * len(fitted.rule.groups)).T
    return selected, rows


def fitted_rates(fitted: Fitted) -> Shares:
    """When the cutoffs were set. No rows, where the model keeps no figures by group."""
    return _rates(fitted, fitted.groups)


def accepted_rates(fitted: Fitted) -> Shares:
    """The rates whose gaps the model was made with. A gap that a recalibration merely met is not among them."""
    settings = fitted.settings
    if settings.recalibrated and fitted.trained_groups:
        return _rates(fitted, fitted.trained_groups)
    aims_at_parity = settings.constraint == "demographic_parity" and settings.method not in ("nb", "nbns")
    return _rates(fitted, () if settings.recalibrated and aims_at_parity else fitted.groups)


def batch_rates(batch: BatchCounts) -> Shares:
    return batch.decisions[:-1, YES], batch.decisions[:-1, :UNKNOWN].sum(axis=1)


def _feature(
    bins: Bins, own: Floats, now: Floats, beyond: float | None, limits: Thresholds, alpha: float
) -> FeatureChanges:
    trained, categorical = np.append(own, [0, 0]), isinstance(bins, Categories)
    usual = (expected_unseen(own) * categorical, own.sum())
    missing = bins.size if bins.missing_bin is None else bins.missing_bin
    return FeatureChanges(
        # Training has no unseen values by definition, so they get a test of their own.
        _shift(trained, now, limits.max_psi, alpha, ordered=not categorical, tested=slice(-1)),
        _share(usual, (now[-1], now.sum()), limits.max_unseen, alpha, new=True),
        _missing((trained[missing], own.sum()), (now[missing], now.sum()), limits, alpha),
        None if beyond is None else _beyond(own.sum(), (beyond, now.sum()), limits, alpha),
    )


def _missing(before: Part, now: Part, limits: Thresholds, alpha: float) -> Change:
    """A column that is wholly empty has moved, however little that adds, unless chance can explain it."""
    limit = limits.max_missing_change
    return _share(before, now, 0.0 if limit is not None and now[0] == now[1] else limit, alpha)


def _beyond(trained: float, now: Part, limits: Thresholds, alpha: float) -> Change:
    """No training row was out of range, so it is enough that a share over the limit is surely more than theirs."""
    share = _share((0.0, trained), now, 0.0, alpha, new=True)
    over = limits.max_unseen is not None and share.now > limits.max_unseen
    return Change(0.0, share.now, over, over and share.moved)


def _shift(
    before: Floats, now: Floats, limit: float | None, alpha: float, *, ordered: bool = False, tested: slice = _ALL
) -> Change:
    index = psi(before, now)
    over = limit is not None and index > limit
    return Change(0.0, index, over, over and differ(before[tested], now[tested], alpha, ordered=ordered))


def _share(before: Part, now: Part, limit: float | None, alpha: float, *, new: bool = False) -> Change:
    """For values that are `new`, `before` is what a like sample would bring, and only a rise counts."""

    def read(alpha: float | None) -> Change:
        first, second = (Estimate.of((np.array(part), np.array(whole)), alpha) for part, whole in (before, now))
        return _reading(float(first.value), float(second.value), second - first if new else abs(second - first), limit)

    # Sampling noise matters only past the limit.
    return read(alpha) if (plain := read(None)).over else plain


def _reading(before: float, now: float, change: Estimate, limit: float | None) -> Change:
    if limit is None:
        return Change(before, now, False, False)
    return Change(before, now, bool(change.value > limit), bool(change.least > limit))


def _gap(fitted: Fitted, now: Shares, limit: float | None, alpha: float) -> tuple[int, int, Change] | None:
    """Pair by pair, so that a tiny group's wide gap at the fit hides nothing among the others."""
    groups: list[int] = np.flatnonzero(now[1]).tolist()
    if len(groups) < 2:
        return None
    # Sampling noise matters only past the limit, or to choose among pairs.
    if len(groups) == 2 and not (plain := _worst_pair(fitted, now, groups, limit, None))[2].over:
        return plain
    return _worst_pair(fitted, now, groups, limit, alpha / math.comb(len(groups), 2))


def _worst_pair(
    fitted: Fitted, now: Shares, groups: list[int], limit: float | None, alpha: float | None
) -> tuple[int, int, Change]:
    firsts, seconds = np.triu_indices(len(groups), 1)
    rates = accepted_rates(fitted), now
    then, today = (Estimate.of((s[0][groups], s[1][groups]), alpha).gaps() for s in rates)
    # A pair without figures of its own is allowed what the model was asked for.
    allowed = np.nan_to_num(then.value, nan=fitted.settings.tolerance or 0.0)
    then = Estimate(allowed, np.nan_to_num(then.below), np.nan_to_num(then.above))
    rise = today - then
    worst = rise.least[firsts, seconds].argmax()
    pair = (firsts[worst], seconds[worst])
    change = Estimate(rise.value[pair], rise.below[pair], rise.above[pair])
    return groups[pair[0]], groups[pair[1]], _reading(float(then.value[pair]), float(today.value[pair]), change, limit)
