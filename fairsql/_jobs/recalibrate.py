"""Fresh cutoffs for a fitted model on new rows, which need no labels."""

import math
from dataclasses import replace as changed

from msgspec.structs import replace

from fairsql._counting.crosstab import crosstab, weight_column
from fairsql._counting.rows import Rows
from fairsql._cutoffs import quantile, single
from fairsql._cutoffs.constraints import CONSTRAINTS
from fairsql._cutoffs.options import GoalOptions
from fairsql._cutoffs.problem import CutoffProblem, CutoffResult, left_out_notes, with_poor_ratio
from fairsql._jobs.methods import METHODS
from fairsql._jobs.recording import baseline_of, group_fits
from fairsql._model.errors import FairSQLError, listing
from fairsql._model.fitted import Fitted
from fairsql._model.notes import Note, warning
from fairsql._model.options import require_number
from fairsql._model.roles import Groups
from fairsql._roles.groups import GroupPlan
from fairsql._scorecards.balanced import current_rates
from fairsql._scorecards.scorecard import Scorecard
from fairsql._scores.distribution import Scores
from fairsql._scores.goal import WARNING_GAP, WARNING_RATIO, Goal
from fairsql._scores.histogram import Tally
from fairsql._scores.points import scores_of_rule
from fairsql._tables.source import Source

_MOST_RISE = 0.02  # of a blind model's gap


def recalibrate(source: Source, fitted: Fitted, rate: float | None, places: int | None) -> Fitted:
    settings, rule = fitted.settings, fitted.rule
    _require_no_labels(fitted, rate, places)
    rows, notes = _new_rows(source, fitted, None if rule.blind else rule.groups)
    scores = scores_of_rule(rule, rows)
    if not scores.totals.any():
        raise FairSQLError(f"No row of {source.name!r} can be scored: the score is missing in all of them.")
    if rate is None and places is None:
        goal = Goal(fitted.rate, tie_break=rule.tie_break)
    else:
        goal = GoalOptions(rate=rate, places=places).goal(scores.totals, rule.tie_break)

    equalises = settings.method not in METHODS or METHODS[settings.method].aims_at_parity
    per_group = equalises and not rule.blind
    pooled = _small(fitted, scores) if per_group else [g for g, card in enumerate(rule.cards) if card.pooled]
    problem = CutoffProblem(Scorecard([card.points for card in rule.cards], pooled), scores, goal, rule.groups, None)
    result = quantile.quantile_cutoffs(problem) if per_group else single.single_cutoff(problem)
    result = with_poor_ratio(result, problem, aims_at_parity=per_group)
    tally = _by_group(source, fitted, result) if rule.blind else result.tally
    if rule.blind and equalises and not CONSTRAINTS[settings.constraint].ignores_groups:
        notes += _lost_balance(fitted, goal, tally, rows.unit)

    # Nothing new is known of an absent group, so at the same rate its own cutoff is the better guess.
    same_rate = abs((goal.rate or 0) - fitted.rate) <= WARNING_GAP
    kept = [g for g in pooled if same_rate and not scores.totals[g].any() and not rule.cards[g].pooled]
    if kept:
        absent = listing(map(rule.groups.show, kept), 100)
        text = (
            f"No rows in {source.name!r} for a fresh cutoff: {absent}. "
            "They keep the old one, so their rate is not equalised."
        )
        notes.append(warning("recalibration", text))
        problem = changed(problem, scorecard=changed(problem.scorecard, pooled=[g for g in pooled if g not in kept]))
    cards = tuple(
        card if g in kept else replace(card, cut=result.cuts[g], pooled=g in pooled)
        for g, card in enumerate(rule.cards)
    )
    level = result.tally.rate if result.rate is None else result.rate
    lasting = [note for note in fitted.notes if note.kind not in ("cutoffs", "unlabelled", "recalibration")]
    return replace(
        fitted,
        rule=replace(rule, cards=cards),
        settings=replace(settings, rate=(level.numerator, level.denominator), recalibrated=True, places=goal.places),
        groups=group_fits(tally, rows.unit, with_labels=False) if tally else (),
        trained_groups=fitted.trained_groups if settings.recalibrated else fitted.groups,
        source=source.name,
        rows=rows.count,
        unlabelled=fitted.unlabelled if fitted.labelled_only else 0,
        baseline=baseline_of(scores, result.cuts, result.tally),
        unscored=scores.unscored,
        notes=(*lasting, *notes, *left_out_notes(problem), *result.notes),
    )


def _require_no_labels(fitted: Fitted, rate: float | None, places: int | None) -> None:
    """A blind model's tolerance or ratio lies in its points, so only its one cutoff is set again."""
    settings = fitted.settings
    searched = settings.tolerance is not None or settings.min_impact_ratio is not None
    if CONSTRAINTS[settings.constraint].needs_labels or (searched and not fitted.rule.blind) or str(rate) == "best":
        raise FairSQLError(
            "Equal opportunity, equalized odds, tolerance=, min_impact_ratio= and rate='best' need labels, which "
            "recalibrate does not read. Fit again on labelled rows."
        )
    require_number("rate", rate, "between 0 and 1", lambda x: 0 < x < 1)
    if places is not None and settings.weight:
        raise FairSQLError("places= counts rows, so it does not go with a model that has a weight. Pass rate=.")


def _small(fitted: Fitted, scores: Scores) -> list[int]:
    """The groups too small for a fresh cutoff of their own."""
    least, now = fitted.settings.min_group_size, scores.totals.sum(axis=1) / scores.rows.unit
    small = GroupPlan.for_totals(fitted.rule.groups, scores.totals, scores.rows.unit, least).pooled
    if least is not None:
        return small
    # Format version 1 did not keep min_group_size=, but a group that had its own cutoff when no larger shows it.
    if fitted.bin_rows:
        trained = [sum(by_bin) for by_bin in fitted.bin_rows[0]]
    else:
        trained = [math.inf if fitted.settings.recalibrated else fit.rows for fit in fitted.groups]
    return [g for g in small if fitted.rule.cards[g].pooled or not now[g] or now[g] < trained[g] - 1e-7]


def _new_rows(source: Source, fitted: Fitted, groups: Groups | None) -> tuple[Rows, list[Note]]:
    """The rows that the model can score, and warnings about the rest."""
    weight, warnings = fitted.settings.weight, []
    if weight and not source.find(weight):
        warnings.append(f"{source.name!r} has no weight column {weight!r}, so each row counts once.")
        weight = None
    counted = crosstab(source, groups.columns if groups else (), weight_column(source, weight))
    counted.require_rows()
    rows = Rows.of(counted, groups, None)
    if groups and not rows.count and not fitted.rule.blind:
        known = listing(map(groups.show, range(len(groups))))
        raise FairSQLError(f"No row of {source.name!r} is in one of the model's groups: {known}.")
    if unknown := int(counted.rows.sum()) - rows.count:
        warnings.append(f"{unknown:,} rows are in groups that the model has never seen. They get no cutoff.")
    return rows, [warning("recalibration", text) for text in warnings]


def _by_group(source: Source, fitted: Fitted, result: CutoffResult) -> Tally | None:
    """Whom a blind model's new cutoff selects, if the table tells the groups."""
    groups = fitted.rule.groups
    try:
        source.require(groups.columns)
    except FairSQLError:
        return None
    rows, _ = _new_rows(source, fitted, groups)
    return (
        scores_of_rule(fitted.rule, rows).tally(result.cuts * len(groups), fitted.rule.tie_break)
        if rows.count
        else None
    )


def _lost_balance(fitted: Fitted, goal: Goal, tally: Tally | None, unit: int) -> list[Note]:
    """One cutoff cannot close a gap."""
    settings, groups = fitted.settings, fitted.rule.groups
    notes = []
    if abs((goal.rate or 0) - fitted.rate) > WARNING_GAP:
        text = (
            f"This blind model was built to close the gap at a rate of {float(fitted.rate):.3f}, and may not at "
            f"{float(goal.rate or 0):.3f}. Measure it with Model.audit, or fit again with that rate=."
        )
        notes.append(warning("recalibration", text))
    if tally is None:
        return [*notes, Note("recalibration", f"The table lacks {' or '.join(groups.names)}, so no gap was measured.")]
    for ends in current_rates(replace(fitted, groups=group_fits(tally, unit, with_labels=False))):
        wide = ends.gap > (settings.tolerance or 0) + _MOST_RISE and not settings.min_impact_ratio
        if wide or ends.ratio < (settings.min_impact_ratio or WARNING_RATIO) - 1e-9:
            text = (
                f"This blind model leaves a gap of {ends.gap:.3f} on these rows: {ends}. One cutoff cannot close "
                "it, so fit again on recent rows."
            )
            notes.append(warning("recalibration", text))
    return notes
