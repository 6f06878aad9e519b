"""The figures of a check, from which it is judged, printed and reported."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from functools import cached_property
from types import MappingProxyType
from typing import Any, Self

import pyarrow as pa

from fairsql._audit import metrics
from fairsql._drift.changes import Change, Thresholds, batch_rates, fitted_rates, measure_drift
from fairsql._drift.counts import BatchCounts
from fairsql._front.results import tables
from fairsql._front.results.tables import plain_count
from fairsql._model.arrays import UNKNOWN
from fairsql._model.fitted import Fitted


class CheckFigures(ABC):
    def __init__(self, fitted: Fitted, batch: BatchCounts, thresholds: Thresholds, among: int = 1) -> None:
        self._fitted, self._batch, self._thresholds = fitted, batch, thresholds
        self._among = among + len(batch.slices)  # the checks that share the false alarms
        self._movement = measure_drift(fitted, batch, thresholds, self._among)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "by"}

    def __bool__(self) -> bool:
        return self.ok

    @property
    def ok(self) -> bool:
        return not self.problems

    @property
    @abstractmethod
    def problems(self) -> tuple[str, ...]: ...

    @cached_property
    def by(self) -> Mapping[Any, Self]:
        """A check for each value of `by=`, which for several columns is a tuple; empty without it."""
        slices = self._batch.by
        checks = (type(self)(self._fitted, part, self._thresholds, self._among) for part in self._batch.slices)
        return MappingProxyType({slices.key(i): check for i, check in enumerate(checks)} if slices else {})

    @property
    def rows(self) -> float:
        """All rows, weighted."""
        return plain_count(self._batch.decisions.sum())

    @property
    def unscored(self) -> float:
        """Rows whose decision is NULL."""
        return plain_count(self._batch.decisions[:, UNKNOWN].sum())

    @property
    def unknown_group(self) -> float | None:
        """Rows in a group that the model has never seen."""
        return plain_count(self._batch.decisions[-1].sum()) if self._batch.grouped else None

    @property
    def out_of_range(self) -> float | None:
        """Rows with a number far beyond the training range."""
        return plain_count(self._batch.doubted[0]) if self._batch.doubted else None

    @property
    def mostly_missing(self) -> float | None:
        """Rows that lack over half of the features that training rows usually had."""
        return plain_count(self._batch.doubted[1]) if self._batch.doubted else None

    @property
    def selection_rate(self) -> float | None:
        """The share selected, of the rows that have a decision."""
        return _now(self._movement.overall_rate)

    @property
    def parity_gap(self) -> float | None:
        """The highest selection rate less the lowest, among the model's groups."""
        return gap(batch_rates(self._batch))

    @property
    def score_psi(self) -> float | None:
        """The population stability index of the margin, over ten bands of the fitted rows."""
        return _now(self._movement.score_psi)

    @property
    def accuracy(self) -> float | None:
        """Over the rows that have a decision and a label."""
        return metrics.ratio(*metrics.agreement(self._batch.counts))

    @property
    def auc(self) -> float | None:
        """Of the margin, over the same rows."""
        return None if self.accuracy is None else self._batch.auc

    @property
    def accuracy_change(self) -> float | None:
        """Since the cutoffs were set."""
        return _change(self.accuracy, self._fitted.baseline.accuracy if self._fitted.baseline else None)

    @property
    def auc_change(self) -> float | None:
        """Since the cutoffs were set."""
        return _change(self.auc, self._fitted.baseline.auc if self._fitted.baseline else None)

    @cached_property
    def features(self) -> pa.Table:
        """`feature`, `psi`, `unseen`, `missing`, `fitted_missing`, `out_of_range`, `moved`; an outside score too."""
        found = self._movement.features
        return pa.table(
            {
                "feature": pa.array(list(found), pa.string()),
                "psi": tables.floats([_now(own.psi) for own in found.values()]),
                "unseen": tables.floats([_now(own.unseen) for own in found.values()]),
                "missing": tables.floats([own.missing.now for own in found.values()]),
                "fitted_missing": tables.floats([own.missing.before for own in found.values()]),
                "out_of_range": tables.floats([_now(own.beyond) for own in found.values()]),
                "moved": pa.array([own.moved for own in found.values()], pa.bool_()),
            }
        )

    @cached_property
    def groups(self) -> pa.Table:
        """The sensitive columns, `rows`, `selected`, `selection_rate`, `fitted_rate` and `moved`."""
        groups, rates, now = self._fitted.rule.groups, self._movement.rates, batch_rates(self._batch)
        figures = {
            "rows": tables.weights(self._batch.decisions[:-1].sum(axis=1).tolist()),
            "selected": tables.weights(now[0].tolist()),
            "selection_rate": tables.floats(metrics.by_group(now)),
            "fitted_rate": tables.floats(metrics.by_group(fitted_rates(self._fitted))),
            "moved": pa.array([group in rates and rates[group].moved for group in range(len(groups))], pa.bool_()),
        }
        table = tables.keyed(tables.group_keys(groups, range(len(groups))), figures)
        return table if self._batch.grouped else table.slice(0, 0)


def _now(reading: Change | None) -> float | None:
    return reading.now if reading else None


def _change(now: float | None, before: float | None) -> float | None:
    return None if now is None or before is None else now - before


def gap(rates: metrics.Shares) -> float | None:
    return metrics.gap(metrics.compared(rates, rates[1]))
