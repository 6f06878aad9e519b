"""Minimise one group's penalised log loss, from sums that the database supplies.

The parameters are one coefficient per bin, in nats, and last the intercept. "Curvature" is the Hessian, or its
diagonal where that is all that can be afforded.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from fairsql._model.arrays import Floats
from fairsql._model.rule import POINTS_PER_NAT
from fairsql._scorecards.loss import LossDerivatives
from fairsql._scorecards.penalty import Penalty

_MEMORY = 30  # the steps that L-BFGS remembers
_LONGEST_STEP = 4.0  # in nats: the most that a step may change the mean log-odds of any one bin's rows
_LONGEST_OWN_STEP = 2.0  # how much of that the bin's own gradient may ask for
_TINY = 1e-9  # keeps a divisor from 0
_SLACK = 1e-9  # a constraint that is missed by less counts as met
_FLAT = 1e-24  # no step can change a constraint whose normal is this short
_SOFTNESS = 1e-9  # lets constraints that repeat or contradict each other be met as nearly as they can
_ROW_SOFTNESS = 1e-4  # far more, so that where a general constraint contradicts the order of a pair, it gives way
_MOST_ADDED = 100  # broken constraints taken up at once; meeting the worst usually mends most others


class Lbfgs:
    """L-BFGS, preconditioned by the latest curvature that was measured.

    The caller measures the loss at `trial` and passes it to `observe`, until `done`. Then `best` is the answer. Every
    trial is a whole number of points, which is what the database can sum exactly.
    """

    def __init__(
        self,
        start: Floats,
        rows: float,
        features: int,
        pairs: Sequence[tuple[int, int]] = (),
        penalty: Penalty | None = None,
    ) -> None:
        """In each of `pairs`, the second parameter stays at least as high as the first."""
        self.trial = _whole_points(start)
        self.best = self.trial
        self.done = False
        self._pairs = pairs
        # The search ends when a step promises less than this. Rounding to whole points costs about a tenth of it.
        self._least_gain = 1e-7 * max(features, 10) * rows + 1e-4
        self._penalty = penalty or Penalty.plain(len(start))
        self._loss = np.inf  # this and the gradient are at `best`
        self._gradient: Floats = np.zeros(len(start))
        self._history: list[tuple[Floats, Floats]] = []  # steps, each with the change in the gradient
        self._curvature: Floats = np.ones(len(start))

    @property
    def curvature(self) -> Floats:
        """The latest that was measured, of the unpenalised loss."""
        return self._curvature

    @property
    def _has_hessian(self) -> bool:
        return self._curvature.ndim == 2

    def observe(self, measured: LossDerivatives) -> None:
        """Take the loss and its derivatives at `trial`, and choose the next trial."""
        of_penalty = self._penalty.gradient(self.trial)
        loss = measured.loss + float(self.trial @ of_penalty) / 2
        if loss > self._loss:
            self._backtrack(loss)
        else:
            self._accept(loss, measured.gradient + of_penalty, measured.curvature)
            self._step()

    def _backtrack(self, loss: float) -> None:
        """Shorten a step that raised the loss, to the lowest point of the parabola through what is known."""
        step = self.trial - self.best
        slope = float(self._gradient @ step)
        share = float(np.clip(-slope / (2 * (loss - self._loss - slope)), 0.1, 0.5))
        self.trial = _whole_points(self.best + share * step)
        self.done = -slope * share <= self._least_gain

    def _accept(self, loss: float, gradient: Floats, curvature: Floats | None) -> None:
        step = self.trial - self.best
        change = gradient - self._gradient
        if curvature is not None:
            self._curvature = curvature
        if curvature is not None and self._has_hessian:
            self._history = []  # a fresh Hessian says all that the history did
        elif step @ change > 0:
            self._history = [*self._history, (step, change)][-_MEMORY:]
        self.best = self.trial
        self._loss = loss
        self._gradient = gradient

    def _step(self) -> None:
        free_step = -self._inverse_hessian_times(self._gradient[:, None])[:, 0]
        step = solve_qp(free_step, self._inverse_hessian_times, LinearConstraints(self.best, self._pairs))
        promised_gain = -float(self._gradient @ step) / 2
        self.done = promised_gain <= self._least_gain * (1 if self._has_hessian else 0.1)
        change_by_bin = self._overlaps() @ step if self._has_hessian else step
        self.trial = _whole_points(self.best + step / max(1.0, np.abs(change_by_bin).max() / _LONGEST_STEP))
        if self.done and self._has_hessian:
            self.best = self.trial  # a Newton step this small needs no pass to confirm it

    def _overlaps(self) -> Floats:
        """Return, for each bin, the share of its rows that is in every other bin, weighted by curvature."""
        return self._curvature / (np.diag(self._curvature)[:, None] + _TINY)

    def _solve_damped(self, columns: Floats) -> Floats:
        """Do `solve_hessian`, with curvature added to the bins that have too little.

        The loss is nearly flat along a bin with one label, whose long step would overshoot and shorten all the others.
        """
        if not self._has_hessian:
            return solve_hessian(columns, self._curvature)
        lacking = np.abs(self._gradient) / _LONGEST_OWN_STEP - np.diag(self._curvature) - self._penalty.ridge
        lacking[np.array(self._pairs, dtype=np.int64).ravel()] = 0  # a monotone bin is held by its neighbours
        flat = self._overlaps()[lacking > 0]
        return solve_hessian(columns, self._curvature + (flat.T * lacking[lacking > 0]) @ flat, self._penalty)

    def _inverse_hessian_times(self, columns: Floats) -> Floats:
        """Multiply each column by the estimate of the inverse Hessian, by the two-loop recursion of L-BFGS."""
        columns = columns.copy()
        alphas = []
        for step, change in reversed(self._history):
            alphas.append(step @ columns / (step @ change))
            columns -= np.outer(change, alphas[-1])
        columns = self._solve_damped(columns)
        for (step, change), alpha in zip(self._history, reversed(alphas), strict=True):
            columns += np.outer(step, alpha - change @ columns / (step @ change))
        return columns


def solve_hessian(columns: Floats, curvature: Floats, penalty: Penalty | None = None) -> Floats:
    """Multiply each column by the inverse of the penalised Hessian. Only a whole Hessian takes a `penalty`."""
    if curvature.ndim == 2:
        of_penalty = (penalty or Penalty.plain(len(curvature))).hessian + _TINY * np.eye(len(curvature))
        return np.linalg.solve(curvature + of_penalty, columns)
    # Only the diagonal is known, so the features count as independent once the intercept has been taken out.
    of_bins = curvature[:-1]
    of_intercept = curvature[-1] + _TINY
    shares = of_bins / of_intercept
    for_bins = (columns[:-1] - np.outer(shares, columns[-1])) / (of_bins[:, None] + 1)
    return np.vstack([for_bins, columns[-1] / of_intercept - shares @ for_bins])


def _whole_points(nats: Floats) -> Floats:
    return np.rint(nats * POINTS_PER_NAT) / POINTS_PER_NAT


@dataclass(frozen=True)
class LinearConstraints:
    """The inequalities that a step must keep. They are numbered with those of `rows` first."""

    at: Floats  # the parameters that the step starts from
    pairs: Sequence[tuple[int, int]] = ()  # after the step, the second parameter is at least as high as the first
    rows: Floats | None = None  # rows @ step >= least
    least: Floats | None = None

    @property
    def row_count(self) -> int:
        return 0 if self.rows is None else len(self.rows)

    def most_broken(self, step: Floats, without: Sequence[int]) -> list[int]:
        """Return the constraints that the step misses by most, other than these."""
        shortfalls = self.shortfalls(step)
        shortfalls[list(without)] = 0
        worst = np.argsort(-shortfalls, kind="stable")[:_MOST_ADDED]
        return sorted(worst[shortfalls[worst] > _SLACK].tolist())

    def shortfalls(self, step: Floats) -> Floats:
        """Return how far the step falls short of each constraint; 0 or less where it is met."""
        lower, higher = np.array(self.pairs, dtype=np.int64).reshape(-1, 2).T
        reached = self.at + step
        of_rows = np.zeros(0) if self.rows is None or self.least is None else self.least - self.rows @ step
        return np.concatenate([of_rows, reached[lower] - reached[higher]])

    def normals(self, constraints: Sequence[int]) -> Floats:
        """Return a column for each of these constraints: the direction in which a step helps to meet it."""
        rows = np.zeros((0, len(self.at))) if self.rows is None else self.rows
        normals = np.zeros((len(self.at), len(constraints)))
        for column, constraint in enumerate(constraints):
            if constraint < len(rows):
                normals[:, column] = rows[constraint]
            else:
                lower, higher = self.pairs[constraint - len(rows)]
                normals[lower, column] = -1
                normals[higher, column] = 1
        return normals


def solve_qp(free_step: Floats, solve: Callable[[Floats], Floats], constraints: LinearConstraints) -> Floats:
    """Return the step that minimises a quadratic model of the loss within the constraints.

    `free_step` is the minimum without them, and `solve` multiplies columns by the inverse Hessian. The dual problem is
    solved as non-negative least squares, and holds only the constraints that some step so far has broken.
    """
    step = free_step
    working: list[int] = []
    while broken := constraints.most_broken(step, without=working):
        from scipy.optimize import nnls  # imported late: it would add to every fit's start-up time

        working += broken
        normals = constraints.normals(working)
        moves = solve(normals)
        gram = normals.T @ moves
        scale = np.sqrt(np.where(np.diag(gram) > _FLAT, np.diag(gram), 1))
        softness = np.diag(np.where(np.array(working) < constraints.row_count, _ROW_SOFTNESS, 0))
        eigenvalues, eigenvectors = np.linalg.eigh((gram + gram.T) / 2 / np.outer(scale, scale) + softness)
        roots = np.sqrt(np.maximum(eigenvalues, 0) + _SOFTNESS)
        targets = eigenvectors.T @ (constraints.shortfalls(free_step)[working] / scale) / roots
        multipliers, _ = nnls(roots[:, None] * eigenvectors.T, targets, maxiter=50 * len(working))
        step = free_step + moves @ (multipliers / scale)
    return step
