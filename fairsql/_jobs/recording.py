"""Put what a job learned into a model, with the facts that a reviewer needs."""

from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np
from msgspec.structs import replace

from fairsql._audit import ranking
from fairsql._counting.rows import Rows
from fairsql._cutoffs.constraints import CONSTRAINTS
from fairsql._cutoffs.options import GoalOptions
from fairsql._features.features import Features
from fairsql._jobs.inferred import without_strata
from fairsql._jobs.learning import LearnedRule
from fairsql._jobs.methods import METHODS, FitOptions
from fairsql._jobs.refit_options import with_options
from fairsql._model.arrays import GROUP_AXIS, LABEL_AXIS, UNKNOWN, YES, Floats, labelled
from fairsql._model.errors import listing
from fairsql._model.fitted import Baseline, Fitted, GroupFit, Odds, Settings
from fairsql._model.notes import Note, warning
from fairsql._model.rule import Cut
from fairsql._roles.groups import listed_unknown
from fairsql._roles.survey import Roles, SurveyOptions
from fairsql._scorecards import monotone
from fairsql._scorecards.age import with_age_note
from fairsql._scorecards.odds import flat_odds_notes, odds_by_card
from fairsql._scores.distribution import Scores
from fairsql._scores.histogram import Tally
from fairsql._scoring.no_evidence import with_rows_lacking_evidence

_MANY_UNLABELLED = 0.05  # the share of the rows above which a warning says what that means


def record_fit(learned: LearnedRule, features: Features, roles: Roles, options: FitOptions) -> Fitted:
    """Return a learned scorecard as a model, with its training counts and what they lack evidence for."""
    binned = features.whole
    rows = binned.rows
    fitted = record(learned, roles, rows, options, options.method_name, options.smoothing)
    directions = monotone.directions(binned, options.monotone)
    by_name = tuple((binned.features[i].column.name, direction) for i, direction in directions.items())
    bin_counts = [feature.binned.counts for feature in features.summaries]
    unbinned = np.array([feature.on_card.unbinned for feature in features.summaries if feature.on_card]) / rows.unit
    odds: tuple[Odds, ...] = ()
    bin_labels = ()
    if roles.target:
        odds = odds_by_card(learned.rule, learned.points.labelled_in_bands(learned.cutoffs), rows.unit)
        bin_labels = tuple(_as_tuples(labelled(counts).sum(axis=GROUP_AXIS) / rows.unit) for counts in bin_counts)
    scale = None if options.scale is None else tuple(map(float, options.scale))
    fitted = replace(
        fitted,
        rule=features.with_empty_ranges(fitted.rule),
        settings=replace(fitted.settings, monotone=by_name, scale=scale),
        bin_rows=tuple(_as_tuples(counts.sum(axis=LABEL_AXIS).T / rows.unit) for counts in bin_counts),
        bin_labels=bin_labels,
        bin_reasons=features.bin_reasons,
        unbinned=tuple(map(_as_tuples, unbinned)) if unbinned.any() else (),
        spans=features.spans,
        no_evidence=features.no_evidence,
        odds=odds,
        left_out=features.left_out,
        notes=features.notes + fitted.notes + flat_odds_notes(learned.rule, odds),
    )
    return without_strata(with_rows_lacking_evidence(with_age_note(fitted), rows), roles.plan, rows.source)


def record(learned: LearnedRule, roles: Roles, rows: Rows, options: GoalOptions, method: str, smoothing: str) -> Fitted:
    """Return a model with its rule, roles and settings. Both `fit` and `calibrate` record these."""
    result = learned.result
    takes_rate = method not in METHODS or "rate" in METHODS[method].options
    rate = result.tally.rate if result.rate is None else result.rate
    settings = Settings(
        method=method,
        rate=(rate.numerator, rate.denominator),
        smoothing=smoothing,
        constraint=options.constraint,
        tolerance=CONSTRAINTS[options.constraint].tolerance if options.tolerance is None else float(options.tolerance),
        min_group_size=_optional_float(options.min_group_size),
        min_impact_ratio=_optional_float(options.min_impact_ratio),
        cost_ratio=_optional_float(options.cost_ratio),
        cutoff=_optional_float(options.cutoff) if result.rate is None else None,
        places=options.places and int(options.places),
        weight=roles.weight.name if roles.weight else None,
        unknown=_storable_values(listed_unknown(options.unknown if isinstance(options, SurveyOptions) else None)),
    )
    fitted = Fitted(
        rule=replace(learned.rule, knockouts=roles.knockouts),
        settings=settings,
        target=roles.target,
        privileged=roles.privileged,
        groups=group_fits(result.tally, rows.unit, with_labels=roles.target is not None),
        bin_rows=(),
        source=rows.source.name,
        rows=rows.count + rows.knocked_out_count,
        knocked_out=tuple((rows.knocked_out_totals.sum(axis=1) / rows.unit).tolist()) if roles.knockouts else (),
        unlabelled=roles.unlabelled,
        habits=rows.source.habits,
        baseline=baseline_of(learned.scores, learned.cutoffs, result.tally),
        inferred=roles.guessed,
        notes=(*roles.notes, *unlabelled_notes(rows, roles, options, takes_rate=takes_rate), *learned.notes),
    )
    return with_options(fitted, options)


def baseline_of(scores: Scores, cutoffs: Sequence[Cut], tally: Tally) -> Baseline:
    """The spread of the margins, for later checks to compare with."""
    return ranking.drift_baseline(scores.coarse_margins(cutoffs, tally))


def group_fits(tally: Tally, unit: int, *, with_labels: bool) -> tuple[GroupFit, ...]:
    """Each group's weighted rows and selected rows, and with labels also its labelled and favorable rows."""
    return tuple(
        GroupFit(
            rows=int(by_label.sum()) / unit,
            favorable=int(by_label[YES]) / unit if with_labels else None,
            selected=int(selected.sum()) / unit,
            labelled=int(labelled(by_label).sum()) / unit if with_labels else None,
        )
        for by_label, selected in zip(tally.totals, tally.selected, strict=True)
    )


def _storable_values(values: Sequence[object] | None) -> tuple[str | float, ...] | None:
    """Return values as a model file can hold them. A date or a truth value still matches as text."""
    if values is None:
        return None
    return tuple(float(v) if isinstance(v, Real) and not isinstance(v, bool) else str(v) for v in values)


def _optional_float(value: float | None) -> float | None:
    return None if value is None else float(value)


def _as_tuples(counts: Floats) -> Any:
    return tuple(map(tuple, counts.tolist()))


def unlabelled_notes(rows: Rows, roles: Roles, options: GoalOptions, *, takes_rate: bool = True) -> list[Note]:
    """Warnings about what rows without a label mean for the rate, the constraint and any group that has no labels."""
    if roles.target is None:
        return []
    by_label = rows.all_totals.sum(axis=0)
    share = by_label[UNKNOWN] / by_label.sum()
    constraint = CONSTRAINTS[options.constraint]
    notes = []
    start = f"{share:.0%} of the rows have no label."
    if share > _MANY_UNLABELLED and options.rate in (None, "best") and not options.places and options.cutoff is None:
        base_rate = by_label[YES] / labelled(by_label).sum()
        origin = "the most accurate on" if options.rate else f"{base_rate:.3f}, the favorable share of"
        if takes_rate:
            text = f"The overall rate is {origin} the labelled rows alone"
        else:
            text = "The cutoffs rest on the favorable share of the labelled rows alone"
        advice = "Pass the share to select as rate=" + ("." if takes_rate else ", with method='affnb'.")
        notes.append(
            warning("unlabelled", f"{start} {text}, which is too high if only past approvals have labels. {advice}")
        )
    if share > _MANY_UNLABELLED and constraint.needs_labels:
        text = f"{constraint.title} holds among the labelled rows only, and says nothing about those who were refused."
        notes.append(warning("unlabelled", f"{start} {text}"))
    groups, index = roles.plan.recorded_groups
    labels_by_group = np.bincount(index, labelled(rows.all_totals).sum(axis=1))
    if names := [groups.show(group) for group, labels in enumerate(labels_by_group) if not labels]:
        text = f"No row of {listing(names)} has a label, so nothing was learned from them."
        notes.append(warning("unlabelled", text))
    return notes
