"""The aggregates behind a model's report, beyond its audit and its check."""

from dataclasses import dataclass

import numpy as np

from fairsql._audit import metrics
from fairsql._audit.model_audit import FITTED_ROWS, OTHER_ROWS, EarlierCounts, audit_model, lacking_probabilities
from fairsql._audit.options import GroupOptions, SliceOptions
from fairsql._audit.outcomes import Outcomes
from fairsql._audit.slices import SliceColumns
from fairsql._cutoffs.constraints import CONSTRAINTS
from fairsql._cutoffs.tolerance import cutoffs_within
from fairsql._drift.counts import BatchCounts, DecisionCrosstab, batch_of, count_decided, with_inferred_gaps
from fairsql._jobs.bands import CardBands, card_bands
from fairsql._model.arrays import UNKNOWN, Ints
from fairsql._model.fitted import Fitted
from fairsql._model.notes import Note
from fairsql._model.options import Names
from fairsql._model.roles import Target
from fairsql._model.rule import POINTS_PER_NAT, Cut, Rule
from fairsql._roles.groups import GroupPlan
from fairsql._scores.curves import CutoffCurve
from fairsql._scores.distribution import Scores
from fairsql._scores.histogram import Histogram, RateMetric, Tally, margins_by_group
from fairsql._scores.points import scores_of_rule
from fairsql._tables.source import Source

_STEPS = (0.02, 0.1, 0.2, 0.35, 0.5, 0.75)  # the tolerances tried, as shares of the gap without any

Point = tuple[float, float]  # a gap and an accuracy


@dataclass(frozen=True)
class Tradeoff:
    """The accuracy that cutoffs per group could reach at each gap, beside the model's own."""

    model: Point
    frontier: list[Point]  # by rising gap
    rate: float  # the overall selection rate that all points hold
    groups: int
    metric: RateMetric  # what the gap is in


def tradeoff(histograms: list[Histogram], tally: Tally, metric: RateMetric) -> Tradeoff:
    """The frontier from each group's scores, at the overall rate of `tally`, which holds the model's decisions."""
    curves = [CutoffCurve.of(histogram, metric) for histogram in histograms]
    totals = tally.totals
    rate = tally.rate

    def point(selected: Ints) -> Point:
        decisions = Tally(totals - selected, selected)
        return decisions.gap(metric), decisions.accuracy

    def most_accurate(tolerance: float) -> Ints:
        choices = cutoffs_within(curves, tolerance, rate)
        return np.array([scores.at_least(choice.cutoff) for scores, choice in zip(histograms, choices, strict=True)])

    unconstrained = most_accurate(1.0)
    widest_gap, _ = point(unconstrained)
    selections = [unconstrained, *(most_accurate(step * widest_gap) for step in _STEPS)]
    # Tied scores may allow a small gap only at quite another rate, such as selecting nobody.
    at_rate = [selected for selected in selections if abs(selected.sum() - unconstrained.sum()) <= 0.01 * totals.sum()]
    return Tradeoff(point(tally.selected), sorted(set(map(point, at_rate))), float(rate), len(curves), metric)


@dataclass(frozen=True)
class Review:
    """The counts and figures that a model's report shows for one table."""

    batch: BatchCounts
    outcomes: Outcomes | None  # None when the table lacks the sensitive columns
    basis: Note  # whether these are the fitted rows
    scores: dict[int, Histogram]  # by group, with weights in rows' units; a table without groups is group 0
    unit: int
    tradeoff: Tradeoff | None
    bands: CardBands | None = None  # of a scorecard, on a table with both labels


def review(
    source: Source, fitted: Fitted, sensitive: Names | None = None, options: GroupOptions | None = None
) -> Review:
    """Count all that a model's report shows of a table. `sensitive` and `options` are those of its audit."""
    options = options or GroupOptions()
    periods = _periods(source, options)
    decided = count_decided(source, fitted, periods)
    any_decision = bool(decided.counted.values(decided.decision))
    target = _target(decided)
    rows = decided.rows(decided.groups, target)
    scores = scores_of_rule(fitted.rule, rows) if any_decision and rows.count else None
    histograms = {
        group: counts for group, counts in enumerate(scores.histograms() if scores else ()) if len(counts.scores)
    }
    outcomes = None
    has_groups = decided.groups or not any_decision or not fitted.rule.groups.columns
    if sensitive is not None or options.given:  # an audit that was asked for says what the table lacks
        outcomes = audit_model(source, fitted, sensitive, options)
    elif has_groups and not lacking_probabilities(source, fitted):
        margins = _margins(scores, fitted) if scores and target else None
        outcomes = audit_model(source, fitted, earlier=EarlierCounts(decided.counted, decided.decision, margins))
    batch = batch_of(source, fitted, decided, outcomes.ranking() if outcomes else None)
    batch = with_inferred_gaps(batch, source, fitted, periods)
    if scores is None:
        return Review(batch, outcomes, OTHER_ROWS, {}, 1, None)
    # Cutoffs per group are not a choice that a model which never reads the group has.
    has_tradeoff = target and outcomes and not fitted.rule.blind and metrics.agreement(outcomes.counts)[1]
    curve = _tradeoff(scores, fitted) if has_tradeoff else None
    bands = card_bands(fitted, scores, decided.rows(None, target)) if target and not fitted.rule.score else None
    return Review(batch, outcomes, _basis(fitted, batch, outcomes), histograms, scores.rows.unit, curve, bands)


def _periods(source: Source, options: GroupOptions) -> SliceOptions:
    """The slices of the drift check, which are periods alone: one product or region is meant to differ from the fit."""
    by = SliceColumns.of(source, options, options.bins)
    return SliceOptions(by=[by.names[position] for position in by.dated] or None, period=options.period)


def _basis(fitted: Fitted, batch: BatchCounts, outcomes: Outcomes | None) -> Note:
    """The note that says whether these are the rows that the model was fitted on.

    Equal counts in every bin are the best evidence. Where the model cannot supply those, the audit's verdict stands.
    """
    if fitted.bin_rows and not (fitted.unlabelled and fitted.labelled_only):
        at_fit = [np.hstack([rows, fitted.rows_in_no_bin(i)]).sum(axis=0) for i, rows in enumerate(fitted.bin_rows)]
        if all(np.allclose(then, now, rtol=1e-12) for then, now in zip(at_fit, batch.bin_rows, strict=True)):
            return FITTED_ROWS
        if not fitted.settings.recalibrated:
            return OTHER_ROWS
    kinds = {note.kind for note in outcomes.notes} if outcomes else set()
    return FITTED_ROWS if FITTED_ROWS.kind in kinds else OTHER_ROWS


def _target(decided: DecisionCrosstab) -> Target | None:
    """The model's target as this table spells it, or None unless both labels occur."""
    if not (labels := decided.labels):
        return None
    favorable = next(iter(labels.yes), None)
    unfavorable = next(iter(labels.no), None)
    return None if favorable is None or unfavorable is None else Target(labels.column, unfavorable, favorable)


def _margins(scores: Scores, fitted: Fitted) -> list[Histogram] | None:
    """The rows' margins from their histograms, which saves scoring the table again; None where those are not exact."""
    rule = fitted.rule
    rows = scores.rows
    # Another model's scores are counted in buckets, and a blind model also decides rows that are in no group.
    if rule.score or (rule.blind and rows.left_out) or not rows.totals[:, :UNKNOWN].any():
        return None
    cutoffs = _cutoffs(rule)
    return margins_by_group(
        scores.histograms(), cutoffs, scores.tally(cutoffs, rule.tie_break), rows.unit, POINTS_PER_NAT
    )


def _cutoffs(rule: Rule) -> list[Cut]:
    return [rule.card_of(group).cut for group in range(len(rule.groups))]


def _tradeoff(scores: Scores, fitted: Fitted) -> Tradeoff | None:
    """The trade-off among the groups that could have a cutoff of their own, if there are two."""
    rule = fitted.rule
    metric = CONSTRAINTS[fitted.settings.constraint].metric
    plan = GroupPlan.for_totals(
        rule.groups, scores.totals, scores.rows.unit, fitted.settings.min_group_size, scores.rows.knocked_out
    )
    covered = np.flatnonzero(metric.of(scores.totals)).tolist()
    compared = [group for group in covered if group not in plan.pooled and not rule.card_of(group).pooled]
    if len(compared) < 2:
        return None
    histograms = scores.histograms()
    tally = scores.tally(_cutoffs(rule), rule.tie_break)
    return tradeoff([histograms[group] for group in compared], tally.among(compared), metric)
