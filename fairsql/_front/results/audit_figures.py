"""The figures of an audit, from which it is printed, saved and reported."""

from collections.abc import Mapping
from functools import cached_property
from types import MappingProxyType
from typing import Any, Self

import numpy as np
import pyarrow as pa

from fairsql._audit import figures, metrics
from fairsql._audit.notes import audit_notes
from fairsql._audit.outcomes import Outcomes
from fairsql._audit.ranking import Ranking
from fairsql._audit.statistics import Interval, wilson
from fairsql._front.results import tables
from fairsql._front.results.tables import plain_count
from fairsql._model.arrays import UNKNOWN
from fairsql._model.notes import Note

_SMALL_SHARE = 0.02


class AuditFigures:
    def __init__(self, outcomes: Outcomes) -> None:
        self._outcomes, self._standing = outcomes, outcomes.comparison
        self._selection = self._standing.among(self._standing.selection)

    def __reduce__(self) -> tuple[type[Self], tuple[Outcomes]]:
        return type(self), (self._outcomes,)

    def _error_gap(self, rate: str) -> float | None:
        return metrics.gap(self._standing.among(metrics.shares(self._outcomes.counts)[rate]))

    @property
    def rows(self) -> float:
        """All rows, weighted."""
        return plain_count(self._outcomes.counts.sum())

    @property
    def unscored(self) -> float:
        """Rows whose decision is NULL."""
        return plain_count(self._outcomes.counts[:, UNKNOWN].sum())

    @property
    def unknown_group(self) -> float:
        """Rows with a missing value in a sensitive column."""
        return plain_count(self._outcomes.counts[[None in member for member in self._outcomes.groups.members]].sum())

    @property
    def accuracy(self) -> float | None:
        """The paper's (8), over the rows that have a decision and a label."""
        return metrics.ratio(*metrics.agreement(self._outcomes.counts))

    @property
    def selection_rate(self) -> float | None:
        """The share selected, of the rows that have a decision."""
        return metrics.overall(self._standing.selection)

    @property
    def discrimination_score(self) -> float | None:
        """The paper's (9): the privileged group's selection rate less the other's."""
        privileged = None if any(self._standing.set_aside) else self._outcomes.privileged
        return metrics.discrimination_score(self._standing.selection, privileged)

    @property
    def npi(self) -> float | None:
        """The paper's (10), the normalised prejudice index."""
        return metrics.npi(self._selection)

    @property
    def eta(self) -> float | None:
        """The smallest η at which the decisions are η-neutral."""
        return metrics.eta(self._selection)

    @property
    def parity_gap(self) -> float | None:
        """The highest selection rate less the lowest."""
        return self._standing.gap

    @property
    def parity_gap_interval(self) -> Interval | None:
        """A 95% interval that allows for the number of groups."""
        return self._standing.gap_interval

    @property
    def impact_ratio(self) -> float | None:
        """The lowest selection rate over the reference's, which is the highest unless one was named."""
        return self._standing.ratio

    @property
    def impact_ratio_interval(self) -> Interval | None:
        """A 95% interval that allows for the number of groups."""
        return self._standing.ratio_interval

    @property
    def equal_opportunity_gap(self) -> float | None:
        """The highest true-positive rate less the lowest."""
        return self._error_gap("true_positive_rate")

    @property
    def equalized_odds_gap(self) -> float | None:
        """The larger of the gaps in true-positive and in false-positive rates."""
        true, false = self.equal_opportunity_gap, self._error_gap("false_positive_rate")
        return None if true is None or false is None else max(true, false)

    @property
    def four_fifths(self) -> str:
        """`"below"`, `"not below"` or `"too few to tell"`."""
        return self._standing.verdict

    @cached_property
    def _ranking(self) -> Ranking | None:
        return figures.overall_ranking(self._outcomes)

    @property
    def auc(self) -> float | None:
        """The chance that a row with a favorable label outscores one without. A model's score is its margin."""
        return self._ranking.auc if self._ranking else None

    @property
    def ks(self) -> float | None:
        """The widest distance between the two labels' distributions of score."""
        return self._ranking.ks if self._ranking else None

    @cached_property
    def bands(self) -> pa.Table | None:
        """Up to ten bands of score, worst first. It needs labels and a score."""
        return bands(self._outcomes)

    @cached_property
    def groups(self) -> pa.Table:
        """One row per group: counts, rates with their intervals, and its standing against the reference."""
        return groups(self._outcomes)

    @cached_property
    def marginals(self) -> Mapping[str, Self]:
        """An audit of each sensitive column alone, by its name."""
        names = self._outcomes.groups.names
        if len(names) == 1:
            return MappingProxyType({names[0]: self})
        return MappingProxyType({name: type(self)(self._outcomes.alone(i)) for i, name in enumerate(names)})

    @cached_property
    def by(self) -> Mapping[Any, Self]:
        """An audit for each value of `by=`, which for several columns is a tuple; empty without it."""
        slices = self._outcomes.by
        parts = {slices.key(i): type(self)(self._outcomes.within(i)) for i in range(len(slices))} if slices else {}
        return MappingProxyType(parts)

    @property
    def _alone(self) -> list[Self]:
        """The marginals, where they are not this audit itself."""
        return [part for part in self.marginals.values() if part is not self]

    @cached_property
    def _notes(self) -> list[Note]:
        return audit_notes(self._outcomes, [a._outcomes for a in self._alone], [a._outcomes for a in self.by.values()])

    @property
    def notes(self) -> tuple[str, ...]:
        """Sentences on what was counted, what was left out, and why a figure is `None`."""
        return tuple(note.text for note in self._notes)


def group_figures(outcomes: Outcomes) -> dict[str, pa.Array]:
    counts, comparison = outcomes.counts, outcomes.comparison
    rows = counts.sum(axis=(1, 2))
    found = {
        "rows": tables.weights(rows.tolist()),
        "selected": tables.weights(comparison.selection[0].tolist()),
        "unscored": tables.weights(counts[:, UNKNOWN].sum(axis=1).tolist()),
    }
    for name, share in metrics.shares(counts).items():
        found[name] = tables.floats(metrics.by_group(share))
        for end, limits in zip(("low", "high"), wilson(share), strict=True):
            found[f"{name}_{end}"] = pa.array(limits, mask=np.isnan(limits))
    found["impact_ratio"] = tables.floats(comparison.ratios)
    found["four_fifths"] = pa.array(comparison.verdicts, pa.string())
    found["small"] = pa.array(rows < _SMALL_SHARE * rows.sum())
    found["reference"] = pa.array([group == comparison.reference for group in range(len(rows))], pa.bool_())
    found["set_aside"] = pa.array(comparison.set_aside, pa.string())
    more = figures.against_reference(comparison) | figures.ranked(outcomes)
    if outcomes.scoring:
        more |= figures.scored(outcomes, outcomes.scoring)
    if outcomes.strata:
        more |= figures.controlled(comparison, outcomes.strata)
    return found | {name: tables.floats(values) for name, values in more.items()}


def groups(outcomes: Outcomes) -> pa.Table:
    return tables.keyed(tables.group_keys(outcomes.groups, range(len(outcomes.groups))), group_figures(outcomes))


def bands(outcomes: Outcomes) -> pa.Table | None:
    ranking = outcomes.ranking()
    if ranking is None or not (ranking.steps["favorable"] + ranking.steps["unfavorable"]).any():
        return None
    steps = ranking.steps.bands
    low, high = (
        (0 - steps.high, 0 - steps.low) if outcomes.scoring and outcomes.scoring.negated else (steps.low, steps.high)
    )
    labelled = steps["favorable"] + steps["unfavorable"]
    return pa.table(
        {
            "band": pa.array(range(1, len(low) + 1), pa.int64()),
            "low": tables.floats(low.tolist()),
            "high": tables.floats(high.tolist()),
            "rows": tables.weights(steps["rows"].tolist()),
            "labelled": tables.weights(labelled.tolist()),
            "favorable_rate": tables.floats(metrics.by_group((steps["favorable"], labelled))),
            "selection_rate": tables.floats(metrics.by_group((steps["selected"], steps["decided"]))),
        }
    )
