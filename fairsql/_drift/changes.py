"""Compare a batch with the rows that a model was fitted on, figure by figure."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from fairsql._audit import metrics
from fairsql._audit.metrics import Shares
from fairsql._drift.counts import BatchCounts
from fairsql._drift.statistics import FALSE_ALARMS, Estimate, auc_estimate, distributions_differ, expected_unseen, psi
from fairsql._model import options as declare
from fairsql._model.arrays import NO, UNKNOWN, YES, Floats
from fairsql._model.bins import Categories
from fairsql._model.columns import Column
from fairsql._model.fitted import Fitted, GroupFit
from fairsql._roles.groups import unknown_groups
from fairsql._scoring.statuses import bounds_of, unseen_bins

WARNING_AUC_DROP = 0.1  # without `max_auc_drop`, a larger fall draws a warning
_TESTS_PER_FEATURE = 3  # its PSI, its unseen share and its missing share
_TESTS_PER_BATCH = 6  # unknown groups, the mix of groups, the overall rate, the gap, the score's PSI and missing share


def _check_index(name: str, value: object) -> None:
    declare.require_number(name, value, "of 0 or more", lambda x: x >= 0)


def _limit(default: float, on: str, check: declare.Check = declare.require_share) -> Any:
    return declare.option(
        default, "LIMIT|none", f"The limit on {on}; by default {default}.", check, form="number or word"
    )


@dataclass(frozen=True)
class Thresholds(declare.Options):
    """How far each figure of a check may move. A threshold of None is not checked."""

    max_psi: float | None = _limit(0.2, "a feature's population stability index", _check_index)
    max_unseen: float | None = _limit(0.05, "a feature's share of values never seen, or out of range")
    max_missing_change: float | None = _limit(0.05, "the change in a feature's missing share")
    max_unknown_group: float | None = _limit(0.01, "the share of rows in groups never seen")
    max_rate_change: float | None = _limit(0.05, "the change in a selection rate")
    max_gap_rise: float | None = _limit(0.05, "the rise of a gap between groups")
    max_auc_drop: float | None = declare.share(
        "The limit on how far the AUC may fall below that of the fitted rows; by default none. It needs labels."
    )


@dataclass(frozen=True)
class Change:
    """One figure, at the fit and now."""

    before: float
    now: float
    over: bool  # it has changed by more than its threshold
    moved: bool  # and sampling noise does not explain that


@dataclass(frozen=True)
class FeatureChanges:
    psi: Change | None
    unseen: Change | None
    missing: Change
    out_of_range: Change | None

    @property
    def moved(self) -> bool:
        return any(change and change.moved for change in (self.psi, self.unseen, self.missing, self.out_of_range))


@dataclass(frozen=True)
class Drift:
    """Every change that a check judges. One that cannot be measured is None, or absent."""

    features: dict[str, FeatureChanges]  # an outside score counts as a feature
    unknown_group: Change | None
    group_mix: Change | None  # the PSI of the groups themselves
    overall_rate: Change | None
    rates: dict[int, Change]  # by group
    gap: tuple[int, int, Change] | None  # the two groups that have most surely grown apart, and their gap
    score_psi: Change | None = None
    auc: Change | None = None  # judged by `max_auc_drop`, or else by `WARNING_AUC_DROP`
    knocked_out: Change | None = None  # the share of the rows, judged by `max_rate_change`


def measure_drift(fitted: Fitted, batch: BatchCounts, limits: Thresholds, checks: int = 1) -> Drift:
    """`checks` is how many checks share the false alarms: a table's own, and those of its slices."""
    if not batch.decisions.any():
        return Drift({}, None, None, None, {}, None)
    meter = _DriftMeter(fitted, batch, limits, checks)
    return Drift(
        features=meter.features() | meter.outside_score(),
        unknown_group=meter.unknown_group(),
        group_mix=meter.group_mix(),
        overall_rate=meter.overall_rate(),
        rates=meter.group_rates(),
        gap=meter.gap(),
        score_psi=meter.score_psi(),
        auc=meter.auc(),
        knocked_out=meter.knocked_out(),
    )


def fitted_rates(fitted: Fitted) -> Shares:
    """Return each group's selection rate when the cutoffs were set."""
    return _rates(fitted, fitted.groups)


def accepted_rates(fitted: Fitted) -> Shares:
    """Return the rates whose gaps the model was made with. A gap that a recalibration came across is not accepted."""
    settings = fitted.settings
    if settings.recalibrated and fitted.trained_groups:
        return _rates(fitted, fitted.trained_groups)
    aims_at_parity = settings.constraint == "demographic_parity" and settings.method not in ("nb", "nbns")
    return _rates(fitted, () if settings.recalibrated and aims_at_parity else fitted.groups)


def batch_rates(batch: BatchCounts) -> Shares:
    """Return the selection rate of each of the model's groups in the batch."""
    by_decision = batch.decisions_in_known_groups
    return by_decision[:, YES], by_decision[:, :UNKNOWN].sum(axis=1)


def _rates(fitted: Fitted, fits: tuple[GroupFit, ...]) -> Shares:
    """Where the model keeps no figures by group, every group has no rows."""
    if not fits:
        return np.zeros(len(fitted.rule.groups)), np.zeros(len(fitted.rule.groups))
    return np.array([fit.selected for fit in fits]), np.array([fit.rows for fit in fits])


class _Share(NamedTuple):
    rows: float
    out_of: float

    def estimate(self, alpha: float | None) -> Estimate:
        return Estimate.of((np.array(self.rows), np.array(self.out_of)), alpha)


class _DriftMeter:
    """Measures each change between one model and one batch that has rows."""

    def __init__(self, fitted: Fitted, batch: BatchCounts, limits: Thresholds, checks: int) -> None:
        self.fitted = fitted
        self.batch = batch
        self.limits = limits
        self.batch_rows = float(batch.decisions.sum())
        self.selected_before, self.decided_before = fitted_rates(fitted)
        self.selected_now, self.decided_now = batch_rates(batch)
        self.fitted_rows = float(self.decided_before.sum()) or fitted.rows
        self.bounded_columns = {bounds.column for bounds in bounds_of(fitted)}
        feature_tests = _TESTS_PER_FEATURE * len(fitted.rule.features) + len(self.bounded_columns)
        self.alpha = FALSE_ALARMS / (feature_tests + len(fitted.rule.groups) + _TESTS_PER_BATCH) / checks

    def features(self) -> dict[str, FeatureChanges]:
        """Within a slice, a feature that makes the slices is constant, so it is left out."""
        if not any(rows.any() for rows in self.batch.bin_rows):  # every row is knocked out
            return {}
        names = [bins.column.name for bins in self.fitted.rule.features]
        return {name: self._feature(i) for i, name in enumerate(names) if name not in self.batch.sliced_by}

    def _feature(self, feature: int) -> FeatureChanges:
        bins = self.fitted.rule.features[feature]
        is_categorical = isinstance(bins, Categories)
        trained = np.sum(self.fitted.bin_rows[feature], axis=0)
        # A batch has two more counts than there are bins: missing values that have no bin, and unseen values.
        before = np.append(trained, np.sum(self.fitted.rows_in_no_bin(feature), axis=0))
        now = self.batch.bin_rows[feature]
        missing = bins.size if bins.missing_bin is None else bins.missing_bin
        unseen = bins.size + 1

        # Only a given card has unseen values in training, so they are kept out of the G-test and get their own test.
        usual_unseen = _Share(before[unseen] + (expected_unseen(trained) if is_categorical else 0.0), before.sum())
        now_unseen = _Share(now[[*unseen_bins(self.fitted, feature), unseen]].sum(), now.sum())
        out_of_range = _Share(self.batch.out_of_range_by_feature[feature], now.sum())
        return FeatureChanges(
            psi=self._psi(before, now, ordered=not is_categorical, tested_bins=unseen),
            unseen=self._share(usual_unseen, now_unseen, self.limits.max_unseen, rise_only=True),
            missing=self._missing(_Share(before[missing], before.sum()), _Share(now[missing], now.sum())),
            out_of_range=self._out_of_range(bins.column, before.sum(), out_of_range),
        )

    def outside_score(self) -> dict[str, FeatureChanges]:
        """Return the changes of a calibrated model's score, under its name."""
        score = self.fitted.rule.score
        known = self.batch.decisions_in_known_groups
        if not score or not known.any():
            return {}
        missing_before = _Share(self.fitted.unscored, self.fitted_rows + self.fitted.unscored)
        missing = self._missing(missing_before, _Share(known[:, UNKNOWN].sum(), known.sum()))
        out_of_range = self._out_of_range(
            score, self.fitted_rows, _Share(self.batch.out_of_range or 0, self.batch_rows)
        )
        return {score.name: FeatureChanges(psi=None, unseen=None, missing=missing, out_of_range=out_of_range)}

    def unknown_group(self) -> Change | None:
        if self.fitted.rule.blind:
            return None
        usual = _Share(expected_unseen(self.decided_before), self.fitted_rows)
        now = _Share(self.batch.decisions[-1].sum(), self.batch_rows)
        return self._share(usual, now, self.limits.max_unknown_group, rise_only=True)

    def group_mix(self) -> Change | None:
        before = self.decided_before
        if not before.all() and self.fitted.trained_groups:
            # A recalibration that lacked a group says nothing of the usual mix.
            _, before = _rates(self.fitted, self.fitted.trained_groups)
        is_sliced_by_group = not set(self.batch.sliced_by).isdisjoint(self.fitted.rule.groups.names)
        if is_sliced_by_group or not before.any() or not self.decided_now.any():
            return None
        return self._psi(before, self.decided_now, ordered=False)

    def overall_rate(self) -> Change | None:
        now = _Share(self.batch.decisions[:, YES].sum(), self.batch.decisions[:, :UNKNOWN].sum())
        if not now.out_of:
            return None
        selected = self.selected_before.sum() if self.fitted.groups else float(self.fitted.rate) * self.fitted_rows
        return self._share(_Share(selected, self.fitted_rows), now, self.limits.max_rate_change)

    def knocked_out(self) -> Change | None:
        """Rules that now refuse nobody have moved, however few they refused before, unless chance can explain it."""
        fitted = self.fitted
        names = {column.name for column in fitted.rule.knockouts}
        if not names or names & set(self.batch.sliced_by):
            return None
        refused = sum(fitted.knocked_out)
        if fitted.rule.features:
            rows = sum(fitted.training_rows) + refused
        else:
            rows = sum(fit.rows for fit in fitted.trained_groups) or self.fitted_rows
        limit = self.limits.max_rate_change
        if limit is not None and not self.batch.knocked_out:
            limit = 0.0
        return self._share(_Share(refused, rows), _Share(self.batch.knocked_out, self.batch_rows), limit)

    def group_rates(self) -> dict[int, Change]:
        changes = {}
        for group in np.flatnonzero(self.decided_before * self.decided_now).tolist():
            before = _Share(self.selected_before[group], self.decided_before[group])
            now = _Share(self.selected_now[group], self.decided_now[group])
            changes[group] = self._share(before, now, self.limits.max_rate_change)
        return changes

    def gap(self) -> tuple[int, int, Change] | None:
        """Gaps are judged pair by pair, so that a tiny group's wide gap at the fit hides nothing among the others."""
        unknown = unknown_groups(self.fitted)
        groups = [group for group in np.flatnonzero(self.decided_now).tolist() if group not in unknown]
        if len(groups) < 2:
            return None
        # Sampling noise matters only past the limit, or to choose among several pairs.
        if len(groups) == 2:
            first, second, change = self._worst_pair(groups, alpha=None)
            if not change.over:
                return first, second, change
        return self._worst_pair(groups, self.alpha / math.comb(len(groups), 2))

    def _worst_pair(self, groups: list[int], alpha: float | None) -> tuple[int, int, Change]:
        selected, decided = accepted_rates(self.fitted)
        before = Estimate.of((selected[groups], decided[groups]), alpha).gaps()
        now = Estimate.of((self.selected_now[groups], self.decided_now[groups]), alpha).gaps()
        # A pair that has no figures from the fit is allowed the gap that the model was asked for.
        allowed = np.nan_to_num(before.value, nan=self.fitted.settings.tolerance or 0.0)
        rise = now - Estimate(allowed, np.nan_to_num(before.below), np.nan_to_num(before.above))
        firsts, seconds = np.triu_indices(len(groups), 1)
        worst = rise.lower_limit[firsts, seconds].argmax()
        pair = (firsts[worst], seconds[worst])
        change = _judge(float(allowed[pair]), float(now.value[pair]), rise[pair], self.limits.max_gap_rise)
        return groups[firsts[worst]], groups[seconds[worst]], change

    def score_psi(self) -> Change | None:
        baseline = self.fitted.baseline
        if not baseline or self.batch.bands is None or not self.batch.bands.any():
            return None
        return self._psi(np.array(baseline.rows), self.batch.bands, ordered=True)

    def auc(self) -> Change | None:
        """There is none unless both the fitted rows and the batch have both labels, and labels for refused rows."""
        before = self.fitted.baseline.auc if self.fitted.baseline else None
        now = self.batch.auc
        if before is None or now is None or metrics.ratio(*metrics.agreement(self.batch.counts)) is None:
            return None
        favorable = sum(fit.favorable or 0 for fit in self.fitted.groups)
        unfavorable = sum(fit.labelled or 0 for fit in self.fitted.groups) - favorable
        by_label = self.batch.counts[:, :UNKNOWN].sum(axis=(0, 1))
        at_fit = auc_estimate(before, favorable, unfavorable, self.alpha)
        drop = at_fit - auc_estimate(now, by_label[YES], by_label[NO], self.alpha)
        limit = WARNING_AUC_DROP if self.limits.max_auc_drop is None else self.limits.max_auc_drop
        return _judge(before, now, drop, limit)

    def _missing(self, before: _Share, now: _Share) -> Change:
        """A column that is wholly empty has moved, however small the change, unless chance can explain it."""
        limit = self.limits.max_missing_change
        is_empty = now.rows == now.out_of
        return self._share(before, now, 0.0 if is_empty and limit is not None else limit)

    def _out_of_range(self, column: Column, fitted_rows: float, now: _Share) -> Change | None:
        """The share has moved if it exceeds the fitted rows' share by the limit, and is surely above theirs at all."""
        if column not in self.bounded_columns:
            return None
        rows_before = sum(
            values.rows_out_of_range for values in self.fitted.no_evidence if values.column == column.name
        )
        before = _Share(min(rows_before, fitted_rows), fitted_rows)
        any_rise = self._share(before, now, 0.0, rise_only=True)
        limit = self.limits.max_unseen
        over = limit is not None and any_rise.now - any_rise.before > limit
        return Change(any_rise.before, any_rise.now, over, over and any_rise.moved)

    def _psi(self, before: Floats, now: Floats, *, ordered: bool, tested_bins: int | None = None) -> Change:
        """The G-test, which tells a large PSI from noise, takes the first `tested_bins` bins, or all of them."""
        index = psi(before, now)
        over = self.limits.max_psi is not None and index > self.limits.max_psi
        moved = over and distributions_differ(before[:tested_bins], now[:tested_bins], self.alpha, ordered=ordered)
        return Change(0.0, index, over, moved)

    def _share(self, before: _Share, now: _Share, limit: float | None, *, rise_only: bool = False) -> Change:
        def measure(alpha: float | None) -> Change:
            share_before = before.estimate(alpha)
            share_now = now.estimate(alpha)
            rise = share_now - share_before
            return _judge(float(share_before.value), float(share_now.value), rise if rise_only else abs(rise), limit)

        # Sampling noise matters only past the limit.
        without_noise = measure(None)
        return measure(self.alpha) if without_noise.over else without_noise


def _judge(before: float, now: float, change: Estimate, limit: float | None) -> Change:
    if limit is None:
        return Change(before, now, over=False, moved=False)
    return Change(before, now, over=bool(change.value > limit), moved=bool(change.lower_limit > limit))
