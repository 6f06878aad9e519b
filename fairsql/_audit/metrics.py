"""Accuracy and fairness figures. A figure that is undefined is None.

`counts` is always an array of weighted rows by group, decision and label. The last two axes are indexed by NO, YES and
UNKNOWN, so `:UNKNOWN` takes the rows that have a decision, or a label. Equation numbers are those of Kamishima et al.
"""

import math

import numpy as np
from numpy.typing import NDArray

from fairsql._model.arrays import NO, UNKNOWN, YES, Floats
from fairsql._roles.groups import is_small

GROUP_AXIS = 0
DECISION_AXIS = 1
LABEL_AXIS = 2

# A rate for each group, as its numerators and its denominators.
Shares = tuple[Floats, Floats]


def rows_by_group(counts: Floats) -> Floats:
    return np.asarray(counts.sum(axis=(DECISION_AXIS, LABEL_AXIS)))


def selection(counts: Floats) -> Shares:
    """Return each group's selected rows, and its rows that have a decision."""
    by_decision = counts.sum(axis=LABEL_AXIS)
    return by_decision[:, YES], by_decision[:, NO] + by_decision[:, YES]


def decisions_without_labels(counts: Floats) -> NDArray[np.bool_]:
    """Return, by group and decision, whether none of those rows has a label while some with the other decision do."""
    has_labelled = counts[:, :UNKNOWN, :UNKNOWN].sum(axis=LABEL_AXIS) > 0
    has_unlabelled = counts[:, :UNKNOWN, UNKNOWN] > 0
    group_has_labelled = has_labelled.any(axis=DECISION_AXIS, keepdims=True)
    return np.asarray(has_unlabelled & ~has_labelled & group_has_labelled)


def one_sided_groups(counts: Floats) -> NDArray[np.bool_]:
    """Return, for each group, whether only its selected rows, or only its refused ones, have labels."""
    return np.asarray(decisions_without_labels(counts).any(axis=DECISION_AXIS))


def has_one_sided_labels(counts: Floats) -> bool:
    """Whether labels are one-sided in the whole table, or in any group that is not small."""
    in_groups = one_sided_groups(counts) & ~is_small(rows_by_group(counts))
    in_whole_table = one_sided_groups(counts.sum(axis=GROUP_AXIS, keepdims=True))
    return bool(in_groups.any() or in_whole_table.any())


def shares(counts: Floats) -> dict[str, Shares]:
    """Return each rate of `Audit.groups`, by its name.

    Rows with no decision are in no rate, and rows with no label are only in the selection rate. Where only the selected
    have labels, the true-positive rate would be 1 whatever the truth, so the error rates are left undefined.
    """
    labelled = counts[:, :UNKNOWN, :UNKNOWN]
    usable = labelled * ~one_sided_groups(counts)[:, None, None]
    true_positives = usable[:, YES, YES]
    false_positives = usable[:, YES, NO]
    true_negatives = usable[:, NO, NO]
    false_negatives = usable[:, NO, YES]
    return {
        "selection_rate": selection(counts),
        "true_positive_rate": (true_positives, true_positives + false_negatives),
        "false_positive_rate": (false_positives, false_positives + true_negatives),
        "precision": (labelled[:, YES, YES], labelled[:, YES, YES] + labelled[:, YES, NO]),
        "accuracy": (true_positives + true_negatives, rows_by_group(usable)),
    }


def agreement(counts: Floats) -> tuple[float, float]:
    """Return the numerator and denominator of the overall accuracy (equation 8). Both are 0 if it cannot be known."""
    if has_one_sided_labels(counts):
        return 0.0, 0.0
    confusion_matrix = counts[:, :UNKNOWN, :UNKNOWN].sum(axis=GROUP_AXIS)
    return float(confusion_matrix.trace()), float(confusion_matrix.sum())


def ratio(numerator: float, denominator: float) -> float | None:
    return float(numerator / denominator) if denominator else None


def overall(share: Shares) -> float | None:
    """Return the rate of all groups together."""
    numerators, denominators = share
    return ratio(numerators.sum(), denominators.sum())


def by_group(share: Shares) -> list[float | None]:
    return [ratio(numerator, denominator) for numerator, denominator in zip(*share, strict=True)]


def compared(share: Shares, decided: Floats) -> Shares:
    """Return the share without the groups that have no `decided` rows."""
    numerators, denominators = share
    return numerators[decided > 0], denominators[decided > 0]


def gap(share: Shares) -> float | None:
    """Return the highest rate less the lowest. It is undefined if any group's rate is."""
    numerators, denominators = share
    if len(denominators) < 2 or not denominators.all():
        return None
    return float(np.ptp(numerators / denominators))


def discrimination_score(selection: Shares, privileged: int | None) -> float | None:
    """Return the privileged group's selection rate less the other group's (equation 9)."""
    selected, decided = selection
    if privileged is None or len(decided) != 2 or not decided.all():
        return None
    rates = selected / decided
    return float(rates[privileged] - rates[1 - privileged])


def npi(selection: Shares) -> float | None:
    """Return the normalised prejudice index (equation 10).

    It is the mutual information of decision and group, over the square root of the product of their entropies.
    """
    _, decided = selection
    if not decided.any():
        return None
    joint, group_shares, decision_shares = _joint_distribution(selection)
    if np.count_nonzero(group_shares) < 2 or not decision_shares.all():
        return 0.0
    independent = np.outer(group_shares, decision_shares)
    seen = joint > 0
    information = float((joint[seen] * np.log(joint[seen] / independent[seen])).sum())
    return max(information, 0.0) / math.sqrt(_entropy(group_shares) * _entropy(decision_shares))


def eta(selection: Shares) -> float | None:
    """Return the smallest η at which the decisions are η-neutral (section II-E3)."""
    _, decided = selection
    if len(decided) < 2:
        return None
    joint, group_shares, decision_shares = _joint_distribution(selection)
    independent = np.outer(group_shares, decision_shares)
    possible = independent > 0
    return max(float((joint[possible] / independent[possible]).max()) - 1, 0.0)


def _joint_distribution(selection: Shares) -> tuple[Floats, Floats, Floats]:
    """Return the shares of the decided rows by group and decision, by group alone, and by decision alone."""
    selected, decided = selection
    joint = np.column_stack([decided - selected, selected]) / decided.sum()
    return joint, joint.sum(axis=DECISION_AXIS), joint.sum(axis=GROUP_AXIS)


def _entropy(distribution: Floats) -> float:
    positive = distribution[distribution > 0]
    return float(-(positive * np.log(positive)).sum())
