"""Each group's figures beyond its rates, by the names of their columns. What is undefined is None."""

import numpy as np

from fairsql._audit import metrics
from fairsql._audit.comparison import GroupComparison, bonferroni_factor
from fairsql._audit.outcomes import Outcomes, Strata
from fairsql._audit.ranking import Ranking
from fairsql._audit.scores import ScoreSummary
from fairsql._audit.statistics import ControlledTest, mantel_haenszel, p_value, standardized_difference
from fairsql._model.arrays import NO, UNKNOWN, YES

Figures = dict[str, list[float | None]]


def tested(comparison: GroupComparison) -> list[int]:
    """The groups that are held against the reference."""
    return [] if comparison.reference is None else [g for g in comparison.compared if g != comparison.reference]


def against_reference(comparison: GroupComparison) -> Figures:
    (selected, decided), reference = comparison.selection, comparison.reference
    shortfall: list[float | None] = [None] * len(comparison.groups)
    p_values = shortfall.copy()
    if reference is not None:
        table, allowance = np.stack([selected, decided - selected], axis=1), bonferroni_factor(comparison)
        for group in comparison.compared:
            lacking = (selected[reference] * decided[group] - selected[group] * decided[reference]) / decided[reference]
            shortfall[group] = max(float(lacking), 0.0)
        for group in tested(comparison):
            p_values[group] = min(allowance * p_value(table[[group, reference]]), 1.0)
    return {"p_value": p_values, "shortfall": shortfall}


def controlled(comparison: GroupComparison, strata: Strata) -> Figures:
    found = [ControlledTest()] * len(comparison.groups)
    if comparison.reference is not None:
        reference, allowance = strata.cells.by_stratum(comparison.reference), bonferroni_factor(comparison)
        for group in tested(comparison):
            found[group] = mantel_haenszel(strata.cells.by_stratum(group), reference, allowance)
    return {
        "odds_ratio": [own.odds_ratio for own in found],
        "odds_ratio_low": [own.interval[0] if own.interval else None for own in found],
        "odds_ratio_high": [own.interval[1] if own.interval else None for own in found],
        "controlled_p_value": [own.p_value for own in found],
        "controlled_rows": [own.rows for own in found],
    }


def scored(outcomes: Outcomes, scoring: ScoreSummary) -> Figures:
    """Unless a reference is named, it is the group with the highest scoring rate."""
    sums, counts = scoring.cells.by_group(len(outcomes.groups)), np.zeros_like(outcomes.counts)
    moments = np.column_stack([sums[:, :2].sum(axis=1), sums[:, 2:]])
    counts[:, YES, UNKNOWN], counts[:, NO, UNKNOWN] = sums[:, 0], sums[:, 1]
    counts[:, UNKNOWN, UNKNOWN] = outcomes.counts.sum(axis=(1, 2)) - moments[:, 0]
    comparison = GroupComparison(outcomes.groups, counts, outcomes.scope)
    apart: list[float | None] = [None] * len(sums)
    if comparison.reference is not None:
        for group in comparison.compared:
            apart[group] = standardized_difference(moments[group], moments[comparison.reference])
    return {
        "mean_score": [float(scoring.median + total / rows) if rows else None for rows, total, _ in moments],
        "smd": apart,
        "scoring_rate": comparison.rates,
        "scoring_ratio": comparison.ratios,
    }


def ranked(outcomes: Outcomes) -> Figures:
    lacking = metrics.unlabelled_sides(outcomes.counts).any(axis=1)
    found = [None if one_sided else outcomes.ranking(g) for g, one_sided in enumerate(np.asarray(lacking))]
    return {"auc": [own.auc if own else None for own in found], "ks": [own.ks if own else None for own in found]}


def overall_ranking(outcomes: Outcomes) -> Ranking | None:
    """None where the refused, or the selected, have no labels."""
    return None if metrics.one_sided(outcomes.counts) else outcomes.ranking()
