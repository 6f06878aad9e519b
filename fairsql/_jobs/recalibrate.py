"""Fresh cutoffs for a fitted model on new rows, which need no labels."""

import math

from msgspec.structs import replace

from fairsql._counting.crosstab import crosstab, weight_column
from fairsql._counting.rows import Rows
from fairsql._cutoffs import quantile, single
from fairsql._cutoffs.constraints import CONSTRAINTS
from fairsql._cutoffs.knockouts import knockout_notes
from fairsql._cutoffs.options import GoalOptions, stored_cutoff
from fairsql._cutoffs.problem import CutoffProblem, CutoffResult, left_out_notes, with_poor_ratio
from fairsql._jobs.inferred import with_rates_on
from fairsql._jobs.methods import METHODS
from fairsql._jobs.recording import baseline_of, group_fits
from fairsql._model.errors import FairSQLError, listing
from fairsql._model.fitted import Fitted
from fairsql._model.notes import Note, warning
from fairsql._model.options import require_number
from fairsql._model.roles import Groups
from fairsql._model.rule import Rule
from fairsql._roles.groups import GroupPlan, unknown_groups
from fairsql._roles.knockouts import require_rows_left, require_yes_or_no
from fairsql._scorecards.balanced import current_rates
from fairsql._scorecards.scorecard import Scorecard
from fairsql._scores.distribution import Scores
from fairsql._scores.goal import WARNING_GAP, WARNING_RATIO, Goal
from fairsql._scores.histogram import Tally
from fairsql._scores.outside import cutoff_aliases, score_cutoff
from fairsql._scores.points import scores_of_rule
from fairsql._tables.source import Source

_ALLOWED_EXTRA_GAP = 0.02  # how far a blind model's gap may exceed its tolerance before a warning
_STALE_NOTES = ("cutoffs", "unlabelled", "recalibration")  # the kinds that describe the old cutoffs


def recalibrate(
    source: Source, fitted: Fitted, rate: float | None, places: int | None, cutoff: float | None = None
) -> Fitted:
    """The model with the same points, and cutoffs that select the given share of these rows, by default the old one."""
    settings = fitted.settings
    rule = fitted.rule
    _require_recalibratable(fitted, rate, places)
    rows, notes = _scorable_rows(source, fitted, None if rule.blind else rule.groups)
    require_rows_left(rows, rule.knockouts, needs_labels=False)
    scores = scores_of_rule(rule, rows)
    if not (scores.totals - rows.knocked_out).any():
        raise FairSQLError(f"No row of {source.name!r} can be scored: the score is missing in all of them.")
    if cutoff is not None:
        goal = _goal_at_cutoff(fitted.rule, GoalOptions(rate=rate, places=places, cutoff=cutoff, constraint="none"))
    elif rate is None and places is None:
        goal = Goal(fitted.rate, tie_break=rule.tie_break)
    else:
        goal = GoalOptions(rate=rate, places=places).goal(scores.totals, rule.tie_break)

    aims_at_parity = settings.method not in METHODS or METHODS[settings.method].aims_at_parity
    per_group = aims_at_parity and not rule.blind
    pooled = _pooled_groups(fitted, scores) if per_group else [g for g, card in enumerate(rule.cards) if card.pooled]

    unknown = unknown_groups(fitted)
    if per_group:
        pooled = sorted({*pooled, *unknown})

    def problem_pooling(groups: list[int]) -> CutoffProblem:
        return CutoffProblem(
            Scorecard([card.points for card in rule.cards], groups), scores, goal, rule.groups, None, unknown
        )

    problem = problem_pooling(pooled)
    result = quantile.quantile_cutoffs(problem) if per_group else single.single_cutoff(problem)
    result = with_poor_ratio(result, problem, aims_at_parity=per_group)
    tally = _blind_tally(source, fitted, result) if rule.blind else result.tally

    # Nothing new is known of an absent group, so at the same rate its old cutoff is the better guess.
    same_rate = abs((goal.rate or 0) - fitted.rate) <= WARNING_GAP
    unchanged = [g for g in pooled if same_rate and not scores.totals[g].any() and not rule.cards[g].pooled]
    if unchanged:
        text = (
            f"No rows in {source.name!r} for a fresh cutoff: {listing(map(rule.groups.show, unchanged), 100)}. "
            "They keep the old one, so their rate is not equalised."
        )
        notes.append(warning("recalibration", text))
        problem = problem_pooling([group for group in pooled if group not in unchanged])
    cards = tuple(
        card if group in unchanged else replace(card, cut=result.cutoffs[group], pooled=group in pooled)
        for group, card in enumerate(rule.cards)
    )

    new_rule = replace(rule, cards=cards)
    aliases = cutoff_aliases(new_rule, rows)
    if cards == rule.cards:
        # A model from before format version 3 has no aliases, and must keep its id where no cutoff moves.
        aliases = tuple(pair for pair in aliases if pair in rule.score_aliases)
    new_rate = result.tally.rate if result.rate is None else result.rate
    recalibrated = replace(
        fitted,
        rule=replace(new_rule, score_aliases=aliases),
        settings=replace(
            settings,
            rate=new_rate.as_integer_ratio(),
            recalibrated=True,
            places=goal.places,
            cutoff=None if cutoff is None else float(cutoff),
        ),
        groups=group_fits(tally, rows.unit, with_labels=False) if tally else (),
        trained_groups=fitted.trained_groups if settings.recalibrated else fitted.groups,
        source=source.name,
        rows=rows.count + rows.knocked_out_count,
        unlabelled=fitted.unlabelled if fitted.labelled_only else 0,
        baseline=baseline_of(scores, result.cutoffs, result.tally),
        unscored=scores.unscored,
    )
    recalibrated = with_rates_on(source, recalibrated)
    if rule.blind and aims_at_parity and not CONSTRAINTS[settings.constraint].ignores_groups:
        notes += _lost_balance_notes(fitted, recalibrated)
    lasting = [note for note in fitted.notes if note.kind not in _STALE_NOTES]
    return replace(
        recalibrated,
        notes=(*lasting, *notes, *left_out_notes(problem), *knockout_notes(rows, rule.groups), *result.notes),
    )


def _require_recalibratable(fitted: Fitted, rate: float | None, places: int | None) -> None:
    """Refuse a goal that needs labels, and a bad `rate` or `places`."""
    settings = fitted.settings
    # A blind model's tolerance or ratio lies in its points, so its one cutoff can be set again without labels.
    allows_a_gap = settings.tolerance is not None or settings.min_impact_ratio is not None
    if CONSTRAINTS[settings.constraint].needs_labels or (allows_a_gap and not fitted.rule.blind) or str(rate) == "best":
        raise FairSQLError(
            "Equal opportunity, equalized odds, tolerance=, min_impact_ratio= and rate='best' need labels, which "
            "recalibrate does not read. Fit again on labelled rows."
        )
    require_number("rate", rate, "between 0 and 1", lambda x: 0 < x < 1)
    if places is not None and settings.weight:
        raise FairSQLError("places= counts rows, so it does not go with a model that has a weight. Pass rate=.")


def _goal_at_cutoff(rule: Rule, options: GoalOptions) -> Goal:
    assert options.cutoff is not None
    if not rule.blind:
        raise FairSQLError("cutoff= is for a model with one cutoff, and this one has one for each group. Pass rate=.")
    if rule.score:
        return Goal(None, cutoff=score_cutoff(options.cutoff, rule.lower_is_better))
    return Goal(None, cutoff=stored_cutoff(options.cutoff, own_unit=rule.own_unit is not None))


def _pooled_groups(fitted: Fitted, scores: Scores) -> list[int]:
    """The groups that have too few of the new rows for a fresh cutoff of their own."""
    min_group_size = fitted.settings.min_group_size
    plan = GroupPlan.for_totals(
        fitted.rule.groups, scores.totals, scores.rows.unit, min_group_size, scores.rows.knocked_out
    )
    if min_group_size is not None:
        return plan.pooled
    # Format 1 did not store min_group_size=. But a group that had its own cutoff with no more rows keeps that right.
    if fitted.bin_rows:
        rows_at_fit = GroupPlan.for_model(fitted).rows.tolist()
    else:
        rows_at_fit = [math.inf if fitted.settings.recalibrated else group.rows for group in fitted.groups]
    return [
        group
        for group in plan.pooled
        if fitted.rule.cards[group].pooled
        or not scores.rows.totals[group].any()
        or not plan.rows[group]
        or plan.rows[group] < rows_at_fit[group] - 1e-7
    ]


def _scorable_rows(source: Source, fitted: Fitted, groups: Groups | None) -> tuple[Rows, list[Note]]:
    """The rows that are in one of these groups (all rows, for None), and warnings about the rest."""
    weight = fitted.settings.weight
    warnings = []
    if weight and not source.find(weight):
        warnings.append(f"{source.name!r} has no weight column {weight!r}, so each row counts once.")
        weight = None
    knockouts = fitted.rule.knockouts
    counted = crosstab(source, [*(groups.columns if groups else ()), *knockouts], weight_column(source, weight))
    counted.require_rows()
    require_yes_or_no(counted, knockouts)
    rows = Rows.of(counted, groups, None, knockouts)
    in_groups = rows.count + rows.knocked_out_count
    if groups and not in_groups and not fitted.rule.blind:
        known = listing(map(groups.show, range(len(groups))))
        raise FairSQLError(f"No row of {source.name!r} is in one of the model's groups: {known}.")
    if unknown := int(counted.rows.sum()) - in_groups:
        warnings.append(f"{unknown:,} rows are in groups that the model has never seen. They get no cutoff.")
    return rows, [warning("recalibration", text) for text in warnings]


def _blind_tally(source: Source, fitted: Fitted, result: CutoffResult) -> Tally | None:
    """The rows of each group that a blind model's new cutoff selects, or None if the table does not show the groups."""
    groups = fitted.rule.groups
    try:
        source.require_model_columns(groups.columns)
    except FairSQLError:
        return None
    rows, _ = _scorable_rows(source, fitted, groups)
    if not rows.count:
        return None
    return scores_of_rule(fitted.rule, rows).tally(result.cutoffs * len(groups), fitted.rule.tie_break)


def _lost_balance_notes(old: Fitted, new: Fitted) -> list[Note]:
    """Warn where a blind model may no longer meet its goal. Moving its one cutoff cannot close a gap."""
    settings = new.settings
    notes = []
    if abs(new.rate - old.rate) > WARNING_GAP:
        text = (
            f"This blind model was built to close the gap at a rate of {float(old.rate):.3f}, and may not at "
            f"{float(new.rate):.3f}. Measure it with Model.audit, or fit again with that rate=."
        )
        notes.append(warning("recalibration", text))
    unmeasured = [name for estimate in new.estimates if not estimate.groups for name in estimate.attribute.names]
    if unmeasured or not new.groups:
        missing = " or ".join(unmeasured or new.rule.groups.names)
        return [*notes, Note("recalibration", f"The table lacks {missing}, so no gap was measured.")]
    # A ratio alone sets no limit on the gap.
    limits_the_gap = settings.tolerance is not None or not settings.min_impact_ratio
    for rates in current_rates(new):
        too_wide = limits_the_gap and rates.gap > (settings.tolerance or 0) + _ALLOWED_EXTRA_GAP
        if too_wide or rates.ratio < (settings.min_impact_ratio or WARNING_RATIO) - 1e-9:
            text = (
                f"This blind model leaves a gap of {rates.gap:.3f} on these rows: {rates}. One cutoff cannot close "
                "it, so fit again on recent rows."
            )
            notes.append(warning("recalibration", text))
    return notes
