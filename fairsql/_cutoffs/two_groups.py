"""The paper's two rules for two groups: Calders and Verwer's loop (Figure 3) and reject option classification (II-E2).

Pairs are ordered by the paper's S: the protected group, then the privileged one.
"""

import math
from bisect import bisect_right
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from fairsql._cutoffs.priors import implied_prior, logit_points, prior_cutoff
from fairsql._cutoffs.problem import CutoffProblem, CutoffResult
from fairsql._model import options as declare
from fairsql._model.arrays import NO, YES, Floats, labelled
from fairsql._model.notes import Note, warning
from fairsql._model.rule import Cut
from fairsql._scores.goal import WARNING_GAP
from fairsql._scores.histogram import SELECTION_RATE, Histogram

DEFAULT_DELTA = 0.01
MAX_STEPS = 100_000
_PROTECTED, _PRIVILEGED = 0, 1


@dataclass(frozen=True)
class Cv2nbOptions(declare.Options):
    delta: float | None = declare.number(
        "For the method cv2nb, the size of each step towards equal rates; by default 0.01.",
        "between 0 and 1",
        lambda x: 0 < x <= 1,
    )


@dataclass(frozen=True)
class Cv2nbResult:
    cutoffs: tuple[int, int]
    steps: int
    stop: str  # why the loop ended


def cv2nb_cutoffs(problem: CutoffProblem, options: Cv2nbOptions) -> CutoffResult:
    loop = cv2nb(_histogram_pair(problem), options.delta or DEFAULT_DELTA, problem.scores.rows.unit)
    note = f"Calders and Verwer's loop (the paper's Figure 3) stopped after {loop.steps:,} steps: {loop.stop}."
    return _result(problem, "cv2nb", loop.cutoffs, note)


def cv2nb(histograms: tuple[Histogram, Histogram], delta: float, unit: int) -> Cv2nbResult:
    """Move counts between the labels, and so each group's prior, until the protected group is not behind.

    A step looks the new cutoffs up in the histograms, so none reads the table.
    """
    protected, privileged = map(_SelectedWeight, histograms)
    # By group and label: the paper's N(S, Y).
    counts = [(labelled(histogram.weights).sum(axis=0) / unit).tolist() for histogram in histograms]
    labels = labelled(Histogram.merged(histograms).weight_by_label).tolist()
    # Rows without a label count as favorable at the rate of the others.
    favorable_weight = Fraction(labels[YES] * (protected.total + privileged.total), sum(labels))
    steps = 0
    while True:
        priors = [by_label[YES] / sum(by_label) for by_label in counts]
        cutoffs = (prior_cutoff(priors[_PROTECTED]), prior_cutoff(priors[_PRIVILEGED]))
        protected_selected = protected.at(cutoffs[_PROTECTED])
        privileged_selected = privileged.at(cutoffs[_PRIVILEGED])
        if privileged_selected * protected.total <= protected_selected * privileged.total:
            return Cv2nbResult(cutoffs, steps, "the discrimination score was no longer above 0 (line 2)")
        if steps == MAX_STEPS:
            return Cv2nbResult(cutoffs, steps, "it reached the limit on steps")
        if protected_selected + privileged_selected < favorable_weight:
            group, rising, falling = _PROTECTED, YES, NO  # lines 5-6 raise the protected group's prior
        else:
            group, rising, falling = _PRIVILEGED, NO, YES  # lines 8-9 lower the other's
        step = delta * counts[1 - group][falling]
        if step == 0:
            return Cv2nbResult(cutoffs, steps, "the step was zero")
        if counts[group][falling] < step:
            return Cv2nbResult(cutoffs, steps, "a count would have turned negative (line 10)")
        counts[group][rising] += step
        counts[group][falling] -= step
        steps += 1


@dataclass(frozen=True)
class RocOptions(declare.Options):
    t: float | None = declare.number(
        "For the method roc, the probability that the privileged group must reach; the other needs 1 minus it. By "
        "default, the one that leaves the smallest gap.",
        "from 0.5 up to, but not including, 1",
        lambda x: 0.5 <= x < 1,
    )


def roc_cutoffs(problem: CutoffProblem, options: RocOptions) -> CutoffResult:
    cutoffs, t = roc(_histogram_pair(problem), options.t)
    return _result(problem, "roc", cutoffs, f"The threshold t is {t:.10g}.")


def roc(histograms: tuple[Histogram, Histogram], t: float | None) -> tuple[tuple[int, int], float]:
    """Return the cutoffs and the threshold `t`. Unless given, that is the smallest which minimises the absolute gap.

    The threshold lowers the protected group's cutoff, and raises the other's, by the same number of points.
    """
    protected, privileged = histograms
    protected_start = _even_odds_score(protected)
    privileged_start = _even_odds_score(privileged)
    if t is None:
        # The gap changes only where a cutoff passes a score, so try the shifts that go just beyond each one.
        shifts = np.concatenate([protected_start - protected.scores, privileged.scores - privileged_start]) + 1e-3
        shifts = np.unique(np.append(shifts[shifts > 0], 0.0))
        protected_rates = _SelectedWeight(protected).rates(np.ceil(protected_start - shifts))
        privileged_rates = _SelectedWeight(privileged).rates(np.ceil(privileged_start + shifts))
        shift = float(shifts[np.round(np.abs(privileged_rates - protected_rates), 12).argmin()])
        t = implied_prior(-shift)
    else:
        shift = logit_points(t)
    return (math.ceil(protected_start - shift), math.ceil(privileged_start + shift)), t


def _even_odds_score(histogram: Histogram) -> float:
    """Return the score at which the posterior is a half, under the group's own prior."""
    by_label = labelled(histogram.weights).sum(axis=0)
    return -logit_points(by_label[YES] / by_label.sum())


class _SelectedWeight:
    """Looks up the weight that a cutoff selects in one group. It uses lists, which are faster for one at a time."""

    def __init__(self, histogram: Histogram) -> None:
        self._negated_scores: list[float] = (-histogram.scores).tolist()  # negated so that they rise
        self._running: list[int] = [0, *histogram.weight_by_score.cumsum().tolist()]
        self.total = int(histogram.weight_by_label.sum())

    def at(self, cutoff: float) -> int:
        return self._running[bisect_right(self._negated_scores, -cutoff)]

    def rates(self, cutoffs: Floats) -> Floats:
        scores_selected = np.searchsorted(self._negated_scores, -cutoffs, side="right")
        return np.asarray(np.take(self._running, scores_selected) / self.total)


def _histogram_pair(problem: CutoffProblem) -> tuple[Histogram, Histogram]:
    first, second = problem.scores.histograms()
    return (first, second) if problem.privileged else (second, first)


def _result(problem: CutoffProblem, method: str, pair: tuple[int, int], note: str) -> CutoffResult:
    in_group_order = pair if problem.privileged else pair[::-1]
    cutoffs = [Cut(float(cutoff)) for cutoff in in_group_order]
    tally = problem.scores.tally(cutoffs)
    notes = [Note("cutoffs", note)]
    gap = tally.gap(SELECTION_RATE)
    if gap > WARNING_GAP:
        text = f"{method} leaves a gap of {gap:.3f} between the groups. {note} method='affnb' closes it."
        notes.append(warning("cutoffs", text))
    return CutoffResult(cutoffs, tally, notes=tuple(notes))
