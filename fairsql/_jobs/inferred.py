"""Turn what a fit counted by strata into figures of the recorded groups, and estimates for the inferred ones."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import msgspec
import numpy as np

from fairsql._audit.estimates import InferredComparison
from fairsql._audit.inferred import with_moments
from fairsql._audit.model_audit import audit_inferred
from fairsql._audit.moments import Moments
from fairsql._audit.notes import estimated_note
from fairsql._audit.outcomes import Outcomes
from fairsql._audit.ranking import rank_groups
from fairsql._audit.sums import sum_by_index
from fairsql._model.arrays import LABEL_AXIS, Floats, Ints
from fairsql._model.fitted import Fitted, GroupFit, InferredFit, InferredGroupFit
from fairsql._model.notes import Note
from fairsql._roles.groups import GroupPlan
from fairsql._scorecards.balanced import balanced_columns, estimated_ranges
from fairsql._scores.histogram import Histogram
from fairsql._tables.source import Source

# Sums of fractions differ in their last digits with the order of the rows, and a model must not.
_RATE_DIGITS = 6
_ROW_DIGITS = 2
_POOLED_PROBABILITIES = Note(
    "strata", "For held-out figures, each row's probabilities are replaced by their mean among similar rows."
)


def without_strata(fitted: Fitted, plan: GroupPlan, source: Source) -> Fitted:
    """Return a model that was counted by the plan's strata with its recorded groups only, and with its estimates."""
    if not plan.strata:
        return fitted
    groups, index = plan.recorded_groups
    by_strata = [np.array(by_group) for by_group in fitted.bin_rows]
    columns = balanced_columns(plan)[len(groups.columns) :]
    estimates = tuple(
        InferredFit(
            strata.attribute,
            compared=tuple(column.names),
            bin_rows=tuple(_as_tuples(column.membership.T @ rows, _ROW_DIGITS) for rows in by_strata),
        )
        for strata, column in zip(plan.strata, columns, strict=True)
    )
    fitted = msgspec.structs.replace(
        fitted,
        rule=msgspec.structs.replace(fitted.rule, groups=groups),
        groups=_summed_fits(fitted.groups, index, len(groups)),
        bin_rows=tuple(_as_tuples(sum_by_index(index, rows, len(groups)), _RATE_DIGITS) for rows in by_strata),
        unbinned=tuple(
            _as_tuples(sum_by_index(index, np.array(rows), len(groups)), _RATE_DIGITS) for rows in fitted.unbinned
        ),
        knocked_out=tuple(np.bincount(index, fitted.knocked_out).tolist()) if fitted.knocked_out else (),
        estimates=estimates,
        notes=(*fitted.notes, *(estimated_note(strata.attribute.name) for strata in plan.strata)),
    )
    fitted = with_rates_on(source, fitted)
    return msgspec.structs.replace(fitted, estimates=tuple(map(_with_fitted_gap, fitted.estimates)))


def with_rates_on(source: Source, fitted: Fitted) -> Fitted:
    """Return the model with the rates that an audit of this table gives, or with none if it lacks the probabilities."""
    audits = audit_inferred(source, fitted)
    rates = [*map(_group_fits, audits)] if audits else [()] * len(fitted.estimates)
    pairs = zip(fitted.estimates, rates, strict=True)
    estimates = tuple(msgspec.structs.replace(estimate, groups=groups) for estimate, groups in pairs)
    return msgspec.structs.replace(fitted, estimates=estimates)


def held_out_without_strata(outcomes: Outcomes, plan: GroupPlan, margins: Sequence[Histogram]) -> Outcomes:
    """Return held-out outcomes by the plan's strata as those of the recorded groups and the inferred attributes."""
    if not plan.strata:
        return outcomes
    groups, index = plan.recorded_groups
    merged = [
        Histogram.merged([margins[g] for g in np.flatnonzero(index == group).tolist()]) for group in range(len(groups))
    ]
    recorded = replace(
        outcomes,
        groups=groups,
        counts=sum_by_index(index, outcomes.counts, len(groups)),
        rankings=rank_groups(groups, merged),
        notes=(*outcomes.notes, _POOLED_PROBABILITIES),
    )
    rows = outcomes.counts.sum(axis=LABEL_AXIS)
    stratum, decision = np.nonzero(rows)
    moments = []
    for position, strata in enumerate(plan.strata, start=len(groups.columns)):
        means = strata.probabilities([member[position] for member in plan.groups.members])[stratum]
        products = np.einsum("c,cg,ch->cgh", rows[stratum, decision], means, means)
        moments.append(Moments(np.zeros_like(decision), decision, products))
    return with_moments(recorded, [strata.attribute for strata in plan.strata], moments)


def _group_fits(outcomes: Outcomes) -> tuple[InferredGroupFit, ...]:
    comparison = outcomes.comparison
    assert isinstance(comparison, InferredComparison)

    def rounded(rate: float | None) -> float | None:
        return None if rate is None else round(rate, _RATE_DIGITS)

    return tuple(
        InferredGroupFit(
            name=None if name is None else str(name),
            rows=round(float(outcomes.counts[group].sum()), _ROW_DIGITS),
            rate=rounded(comparison.rates[group]),
            weighted_rate=rounded(comparison.weighted.rates[group]),
        )
        for group, (name,) in enumerate(outcomes.groups.members)
    )


def _with_fitted_gap(estimate: InferredFit) -> InferredFit:
    gap = max((round(rates.gap, _RATE_DIGITS) for rates in estimated_ranges(estimate)), default=None)
    return msgspec.structs.replace(estimate, fitted_gap=gap)


def _summed_fits(fits: Sequence[GroupFit], index: Ints, size: int) -> tuple[GroupFit, ...]:
    has_labels = fits[0].labelled is not None
    counts = np.array([(fit.rows, fit.favorable or 0, fit.selected, fit.labelled or 0) for fit in fits])
    return tuple(
        GroupFit(rows, favorable if has_labels else None, selected, labelled if has_labels else None)
        for rows, favorable, selected, labelled in _as_tuples(sum_by_index(index, counts, size), _RATE_DIGITS)
    )


def _as_tuples(values: Floats, digits: int) -> Any:
    return tuple(map(tuple, (values.round(digits) + 0.0).tolist()))
