"""The paper's two rules for two groups: Calders and Verwer's loop (Figure 3) and reject option classification (II-E2).

Pairs are ordered by the paper's S: the protected group, then the privileged one.
"""

import math
from bisect import bisect_right
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from fairsql._cutoffs.priors import implied_prior, logit_points, prior_cutoff
from fairsql._cutoffs.problem import CutoffProblem, CutoffResult, as_warnings
from fairsql._model import options as declare
from fairsql._model.arrays import YES, Floats, labelled
from fairsql._model.notes import Note
from fairsql._model.rule import Cut
from fairsql._scores.goal import WARNING_GAP
from fairsql._scores.histogram import SELECTION_RATE, Histogram

DEFAULT_DELTA = 0.01
MAX_STEPS = 100_000


def pair_of(problem: CutoffProblem) -> tuple[Histogram, Histogram]:
    first, second = problem.scores.histograms()
    return (first, second) if problem.privileged else (second, first)


def _two_group_result(problem: CutoffProblem, method: str, cutoffs: tuple[int, int], note: str) -> CutoffResult:
    cuts = [Cut(float(cutoff)) for cutoff in (cutoffs if problem.privileged else cutoffs[::-1])]
    tally = problem.scores.tally(cuts)
    gap = tally.gap(SELECTION_RATE)
    missed = f"{method} leaves a gap of {gap:.3f} between the groups. {note} method='affnb' closes it."
    return CutoffResult(cuts, tally, notes=(Note("cutoffs", note), *as_warnings(missed if gap > WARNING_GAP else None)))


class SelectedWeight:
    """The weight that a cutoff selects in one group."""

    def __init__(self, histogram: Histogram) -> None:
        self.negated: list[float] = (-histogram.scores).tolist()
        self.running: list[int] = [0, *histogram.weights.sum(axis=1).cumsum().tolist()]
        self.total = self.running[-1]

    def __call__(self, cutoff: float) -> int:
        return self.running[bisect_right(self.negated, -cutoff)]

    def rates(self, cutoffs: Floats) -> Floats:
        return np.asarray(np.take(self.running, np.searchsorted(self.negated, -cutoffs, side="right")) / self.total)


@dataclass(frozen=True)
class Cv2nbOptions(declare.Options):
    delta: float | None = declare.number("The step of cv2nb.", "between 0 and 1", lambda x: 0 < x <= 1)


def cv2nb_cutoffs(problem: CutoffProblem, options: Cv2nbOptions) -> CutoffResult:
    found = cv2nb(pair_of(problem), options.delta or DEFAULT_DELTA, problem.scores.rows.unit)
    return _two_group_result(
        problem, "cv2nb", found.cutoffs, f"Figure 3 stopped after {found.steps:,} steps: {found.stop}."
    )


@dataclass(frozen=True)
class Cv2nbResult:
    cutoffs: tuple[int, int]
    steps: int
    stop: str


def cv2nb(histograms: tuple[Histogram, Histogram], delta: float, unit: int) -> Cv2nbResult:
    """Figure 3. A step looks the new cutoffs up in the histograms, so none reads the table."""
    selected = [SelectedWeight(histogram) for histogram in histograms]
    n = [(labelled(histogram.weights).sum(axis=0) / unit).tolist() for histogram in histograms]  # n[s][y]
    labels = labelled(Histogram.merged([*histograms]).weights).sum(axis=0).tolist()
    # Rows without a label count as favorable at the rate of the others.
    positives = Fraction(labels[YES] * (selected[0].total + selected[1].total), sum(labels))
    steps = 0
    while True:
        cutoffs = (prior_cutoff(n[0][1] / sum(n[0])), prior_cutoff(n[1][1] / sum(n[1])))
        chosen = [selected[s](cutoffs[s]) for s in (0, 1)]
        if chosen[1] * selected[0].total <= chosen[0] * selected[1].total:
            return Cv2nbResult(cutoffs, steps, "the discrimination score was no longer above 0 (line 2)")
        if steps == MAX_STEPS:
            return Cv2nbResult(cutoffs, steps, "it reached the limit on steps")
        # Lines 5-6 raise the protected group's prior; lines 8-9 lower the other's.
        s, y = (0, 1) if sum(chosen) < positives else (1, 0)
        step = delta * n[1 - s][1 - y]
        if step == 0:
            return Cv2nbResult(cutoffs, steps, "the step was zero")
        if n[s][1 - y] < step:
            return Cv2nbResult(cutoffs, steps, "a count would have turned negative (line 10)")
        n[s][y] += step
        n[s][1 - y] -= step
        steps += 1


@dataclass(frozen=True)
class RocOptions(declare.Options):
    t: float | None = declare.number(
        "The threshold of roc.", "from 0.5 up to, but not including, 1", lambda x: 0.5 <= x < 1
    )


def roc_cutoffs(problem: CutoffProblem, options: RocOptions) -> CutoffResult:
    cutoffs, t = roc(pair_of(problem), options.t)
    return _two_group_result(problem, "roc", cutoffs, f"The threshold t is {t:.10g}.")


def roc(histograms: tuple[Histogram, Histogram], t: float | None) -> tuple[tuple[int, int], float]:
    """The cutoffs, and t: as given, or else the smallest that minimises the absolute gap."""
    even = [-logit_points(h.weights[:, YES].sum() / labelled(h.weights).sum()) for h in histograms]
    if t is None:
        # The gap changes only where a cutoff passes a score, so try just beyond each such place.
        passes = np.concatenate([even[0] - histograms[0].scores, histograms[1].scores - even[1]]) + 1e-3
        shifts = np.unique(np.append(passes[passes > 0], 0.0))
        protected = SelectedWeight(histograms[0]).rates(np.ceil(even[0] - shifts))
        privileged = SelectedWeight(histograms[1]).rates(np.ceil(even[1] + shifts))
        shift = float(shifts[np.round(np.abs(privileged - protected), 12).argmin()])
        t = implied_prior(-shift)
    else:
        shift = logit_points(t)
    return (math.ceil(even[0] - shift), math.ceil(even[1] + shift)), t
