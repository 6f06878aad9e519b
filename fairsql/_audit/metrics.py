"""Accuracy and fairness from counts by group, decision and label. What is undefined is None."""

import math

import numpy as np
from numpy.typing import NDArray

from fairsql._model.arrays import NO, UNKNOWN, YES, Floats

_STRAY_ROWS, _STRAY_SHARE = 30, 0.1


# A rate for each group, as its numerators and denominators.
Shares = tuple[Floats, Floats]


def selection(counts: Floats) -> Shares:
    return counts[:, YES].sum(axis=1), counts[:, :UNKNOWN].sum(axis=(1, 2))


def unlabelled_sides(counts: Floats) -> NDArray[np.bool_]:
    """By group and decision: it has rows and none has a label, although others have."""
    labelled = counts[:, :UNKNOWN, :UNKNOWN].sum(axis=2)
    return np.asarray((counts[:, :UNKNOWN, UNKNOWN] > 0) & (labelled == 0) & labelled.any(axis=1, keepdims=True))


def one_sided(counts: Floats) -> bool:
    """Whether the refused, or the selected, have no labels: overall, or in a group that is more than stray rows."""
    in_groups = unlabelled_sides(counts)[beyond_strays(counts.sum(axis=(1, 2)))]
    return bool(in_groups.any() or unlabelled_sides(counts.sum(axis=0, keepdims=True)).any())


def shares(counts: Floats) -> dict[str, Shares]:
    """Rows with no decision are in no rate, and rows with no label only in the selection rate.

    Where only the selected have labels, the true-positive rate would be 1 whatever the truth, so it is undefined.
    """
    labelled = counts[:, :UNKNOWN, :UNKNOWN]
    judged = labelled * np.logical_not(unlabelled_sides(counts).any(axis=1))[:, None, None]
    return {
        "selection_rate": selection(counts),
        "true_positive_rate": (judged[:, YES, YES], judged[:, :, YES].sum(axis=1)),
        "false_positive_rate": (judged[:, YES, NO], judged[:, :, NO].sum(axis=1)),
        "precision": (labelled[:, YES, YES], labelled[:, YES].sum(axis=1)),
        "accuracy": (judged[:, NO, NO] + judged[:, YES, YES], judged.sum(axis=(1, 2))),
    }


def agreement(counts: Floats) -> tuple[float, float]:
    """The part and the whole of the overall accuracy, (8). Both are 0 where it cannot be known."""
    judged = counts[:, :UNKNOWN, :UNKNOWN].sum(axis=0)
    return (0.0, 0.0) if one_sided(counts) else (float(judged.trace()), float(judged.sum()))


def ratio(part: float, whole: float) -> float | None:
    return float(part / whole) if whole else None


def overall(share: Shares) -> float | None:
    return ratio(share[0].sum(), share[1].sum())


def by_group(share: Shares) -> list[float | None]:
    return [ratio(part, whole) for part, whole in zip(*share, strict=True)]


def compared(share: Shares, among: Floats) -> Shares:
    """The share for the groups that have any decision. `among` is their decided weight."""
    return share[0][among > 0], share[1][among > 0]


def gap(share: Shares) -> float | None:
    """The highest rate less the lowest. One undefined rate leaves it undefined."""
    parts, wholes = share
    return float(np.ptp(parts / wholes)) if len(wholes) > 1 and wholes.all() else None


def impact_ratio(selection: Shares) -> float | None:
    rates = selection[0] / selection[1]
    return ratio(rates.min(), rates.max()) if len(rates) > 1 else None


def discrimination_score(selection: Shares, privileged: int | None) -> float | None:
    """(9)"""
    parts, wholes = selection
    if privileged is None or len(wholes) != 2 or not wholes.all():
        return None
    return float((parts / wholes)[privileged] - (parts / wholes)[1 - privileged])


def _joint(selection: Shares) -> Floats:
    selected, decided = selection
    return np.asarray(np.stack([decided - selected, selected], axis=1) / decided.sum())


def npi(selection: Shares) -> float | None:
    """(10): the mutual information of decision and group, over the root of their entropies' product."""
    if not selection[1].any():
        return None
    joint = _joint(selection)
    groups, decisions = joint.sum(axis=1), joint.sum(axis=0)
    if min(np.count_nonzero(groups), np.count_nonzero(decisions)) < 2:
        return 0.0
    seen = joint > 0
    information = (joint[seen] * np.log(joint[seen] / np.outer(groups, decisions)[seen])).sum()
    return max(float(information), 0.0) / math.sqrt(_entropy(groups) * _entropy(decisions))


def _entropy(shares: Floats) -> float:
    return float(-(shares[shares > 0] * np.log(shares[shares > 0])).sum())


def eta(selection: Shares) -> float | None:
    """The smallest η at which the decisions are η-neutral (II-E3)."""
    if len(selection[1]) < 2:
        return None
    joint = _joint(selection)
    expected = np.outer(joint.sum(axis=1), joint.sum(axis=0))
    return max(float((joint[expected > 0] / expected[expected > 0]).max()) - 1, 0.0)


def beyond_strays(rows: Floats) -> NDArray[np.bool_]:
    """The groups that are more than a few stray rows."""
    return np.asarray((rows > 0) & (rows >= min(_STRAY_ROWS, _STRAY_SHARE * rows.sum())))
