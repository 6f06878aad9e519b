"""The columns of `Audit.groups` that go beyond rates, by their names. A figure that is undefined is None."""

import numpy as np

from fairsql._audit import metrics
from fairsql._audit.comparison import GroupComparison
from fairsql._audit.estimates import InferredComparison
from fairsql._audit.outcomes import Outcomes, Strata
from fairsql._audit.ranking import Ranking
from fairsql._audit.scores import ScoreSummary
from fairsql._audit.statistics import (
    ALPHA,
    FOUR_FIFTHS,
    ControlledTest,
    mantel_haenszel,
    p_value,
    standardized_difference,
    z_score,
)
from fairsql._model.arrays import Floats

Figures = dict[str, list[float | None]]


def against_reference(comparison: GroupComparison) -> Figures:
    """Return each group's p-value, and its shortfall: how many more it would need selected to match the reference."""
    shortfalls: list[float | None] = [None] * len(comparison.groups)
    p_values: list[float | None] = [None] * len(comparison.groups)
    reference = comparison.reference
    if reference is not None:
        selected, decided = comparison.selection
        # One division, and that last, leaves equal rates with a shortfall of exactly 0.
        lacking = (selected[reference] * decided - selected * decided[reference]) / decided[reference]
        for group in comparison.compared:
            shortfalls[group] = max(float(lacking[group]), 0.0)
        table = np.column_stack([selected, decided - selected])
        for group in comparison.tested:
            if isinstance(comparison, InferredComparison):
                chance = comparison.p_value(group)
            else:
                chance = p_value(table[[group, reference]])
            p_values[group] = None if chance is None else min(comparison.bonferroni_factor * chance, 1.0)
    return {"p_value": p_values, "shortfall": shortfalls}


def z_scores(comparison: GroupComparison) -> list[float | None]:
    """Return each group's difference from the reference, in standard deviations."""
    selected, decided = comparison.selection
    table = np.column_stack([selected, decided - selected])
    scores: list[float | None] = [None] * len(comparison.groups)
    if comparison.reference is not None:
        for group in comparison.tested:
            if isinstance(comparison, InferredComparison):
                scores[group] = comparison.z_score(group)
            else:
                scores[group] = z_score(table[[group, comparison.reference]])
    return scores


def flagged(ratios: list[float | None], p_values: list[float | None]) -> list[bool | None]:
    """Return whether each group's ratio is under 0.8 and its difference significant, or None without a ratio."""
    # Rounded, because 0.08 / 0.1 is a hair under 0.8 in floating point.
    return [
        None if ratio is None else round(ratio, 12) < FOUR_FIFTHS and p is not None and p < ALPHA
        for ratio, p in zip(ratios, p_values, strict=True)
    ]


def estimated(comparison: InferredComparison) -> Figures:
    """Return the figures of inferred groups that are not those of their counts, and then the weighted ones."""
    selected, _ = comparison.selection
    low, high = comparison.rate_limits

    def where_rated(values: Floats) -> list[float | None]:
        return [None if rate is None else float(value) for rate, value in zip(comparison.rates, values, strict=True)]

    by_label = [name for name in metrics.shares(comparison.counts) if name != "selection_rate"]
    unknowable: Figures = {name + end: [None] * len(low) for name in by_label for end in ("", "_low", "_high")}
    return unknowable | {
        "selected": where_rated(selected),
        "selection_rate": comparison.rates,
        "selection_rate_low": where_rated(low),
        "selection_rate_high": where_rated(high),
        "weighted_rate": comparison.weighted.rates,
        "weighted_ratio": comparison.weighted.ratios,
    }


def controlled(comparison: GroupComparison, strata: Strata) -> Figures:
    """Return each group's odds ratio, p-value and shortfall against the reference, within the strata."""
    tests = [ControlledTest()] * len(comparison.groups)
    if comparison.reference is not None:
        reference = strata.cells.by_stratum(comparison.reference)
        for group in comparison.tested:
            pairs = None
            if strata.pairs:
                pairs = (strata.pairs.of_group(group), strata.pairs.of_group(comparison.reference))
            in_strata = strata.cells.by_stratum(group)
            tests[group] = mantel_haenszel(in_strata, reference, comparison.bonferroni_factor, pairs)
    return {
        "odds_ratio": [test.odds_ratio for test in tests],
        "odds_ratio_low": [test.interval[0] if test.interval else None for test in tests],
        "odds_ratio_high": [test.interval[1] if test.interval else None for test in tests],
        "controlled_p_value": [test.p_value for test in tests],
        "controlled_rows": [test.rows for test in tests],
        "controlled_shortfall": [test.shortfall for test in tests],
    }


def scored(outcomes: Outcomes, scoring: ScoreSummary) -> Figures:
    """Return each group's figures of the score. Unless a reference is named, it is the highest scoring rate."""
    moments = scoring.moments(len(outcomes.groups))
    counts = scoring.as_counts(metrics.rows_by_group(outcomes.counts))
    comparison = GroupComparison(outcomes.groups, counts, outcomes.scope)
    differences: list[float | None] = [None] * len(outcomes.groups)
    if comparison.reference is not None:
        for group in comparison.compared:
            differences[group] = standardized_difference(moments[group], moments[comparison.reference])
    return {
        "mean_score": [float(scoring.median + total / rows) if rows else None for rows, total, _ in moments],
        "smd": differences,
        "scoring_rate": comparison.rates,
        "scoring_ratio": comparison.ratios,
    }


def ranked(outcomes: Outcomes) -> Figures:
    """Return each group's AUC and KS. A group whose labels are one-sided has neither."""
    is_one_sided = metrics.one_sided_groups(outcomes.counts)
    rankings = [None if is_one_sided[group] else outcomes.ranking(group) for group in range(len(outcomes.groups))]
    return {
        "auc": [ranking.auc if ranking else None for ranking in rankings],
        "ks": [ranking.ks if ranking else None for ranking in rankings],
    }


def overall_ranking(outcomes: Outcomes) -> Ranking | None:
    """Return the ranking of all rows, or None where the refused or the selected have no labels."""
    return None if metrics.has_one_sided_labels(outcomes.counts) else outcomes.ranking()
