"""Minimise one group's penalised log loss from sums that the database supplies.

The parameters are one coefficient per bin, in nats, and last the intercept. The penalty is half the squared
length of the coefficients: scikit-learn's `C=1`.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from fairsql._model.arrays import Floats
from fairsql._model.rule import POINTS_PER_NAT
from fairsql._scorecards.loss import LossDerivatives

_MEMORY = 30
_LONGEST_STEP = 4.0  # nats, in the mean log-odds of any one bin's rows
_LONGEST_OWN_STEP = 2.0  # the part of that which the bin's own gradient may ask for
_SLACK = 1e-9
_FLAT = 1e-24  # no step can change such an inequality
_SOFTNESS = 1e-9  # lets inequalities that repeat or contradict each other be met as nearly as they can


class Lbfgs:
    """L-BFGS, preconditioned by the latest measured curvature. It tries only whole points."""

    def __init__(self, start: Floats, rows: float, features: int, pairs: Sequence[tuple[int, int]] = ()) -> None:
        """In each of `pairs`, the second parameter stays at least as high as the first."""
        self._pairs = pairs
        self.trial = _whole_points(start)
        self.best = self.trial
        self.done = False
        # Done when a step promises less than this; rounding to whole points costs about a tenth of it.
        self._enough = 1e-7 * max(features, 10) * rows + 1e-4
        self._penalised = np.append(np.ones(len(start) - 1), 0.0)
        self._loss = np.inf
        self._gradient = np.zeros(len(start))
        self._history: list[tuple[Floats, Floats]] = []
        self._curvature: Floats = np.ones(len(start))

    @property
    def _exact(self) -> bool:
        return self._curvature.ndim == 2

    def observe(self, moments: LossDerivatives) -> None:
        """Take the sums at `trial`, and choose the next one."""
        shrink = self._penalised * self.trial
        loss, gradient = moments.loss + shrink @ shrink / 2, moments.gradient + shrink
        step = self.trial - self.best
        if loss > self._loss:
            # Back up to the lowest point of the parabola through what is known.
            slope = float(self._gradient @ step)
            share = float(np.clip(-slope / (2 * (loss - self._loss - slope)), 0.1, 0.5))
            self.trial = _whole_points(self.best + share * step)
            self.done = -slope * share <= self._enough
            return
        if moments.curvature is not None:
            self._curvature = moments.curvature
        change = gradient - self._gradient
        if moments.curvature is not None and self._exact:
            self._history = []
        elif step @ change > 0:
            self._history = [*self._history, (step, change)][-_MEMORY:]
        self.best, self._loss, self._gradient = self.trial, loss, gradient
        direction = -self._inverse_hessian_times(gradient[:, None])[:, 0]
        direction = solve_qp(direction, self._inverse_hessian_times, LinearConstraints(self.best, self._pairs))
        self.done = -float(gradient @ direction) / 2 <= self._enough * (1 if self._exact else 0.1)
        moved = self._mean_rows() @ direction if self._exact else direction
        self.trial = _whole_points(self.best + direction / max(1.0, np.abs(moved).max() / _LONGEST_STEP))
        if self.done and self._exact:
            self.best = self.trial

    def _mean_rows(self) -> Floats:
        """For each bin, the share of its rows in every bin, weighted by curvature."""
        return self._curvature / (np.diag(self._curvature)[:, None] + 1e-9)

    def _solve(self, columns: Floats) -> Floats:
        if not self._exact:
            return solve_hessian(columns, self._curvature)
        # A bin with one label is nearly flat. Its long step would overshoot, and so shorten all the others.
        lacking = np.abs(self._gradient) / _LONGEST_OWN_STEP - np.diag(self._curvature) - self._penalised
        lacking[np.array(self._pairs, dtype=np.int64).ravel()] = 0  # its neighbours hold it
        flat = self._mean_rows()[lacking > 0]
        return solve_hessian(columns, self._curvature + (flat.T * lacking[lacking > 0]) @ flat)

    def _inverse_hessian_times(self, columns: Floats) -> Floats:
        columns, shares = columns.copy(), []
        for step, change in reversed(self._history):
            shares.append(step @ columns / (step @ change))
            columns -= np.outer(change, shares[-1])
        columns = self._solve(columns)
        for (step, change), share in zip(self._history, reversed(shares), strict=True):
            columns += np.outer(step, share - change @ columns / (step @ change))
        return columns


def solve_hessian(columns: Floats, curvature: Floats) -> Floats:
    """Divide by the curvature, with the penalty's added to it."""
    if curvature.ndim == 2:
        return np.linalg.solve(curvature + np.diag(np.append(np.ones(len(curvature) - 1), 0.0) + 1e-9), columns)
    # Only the diagonal is known, so the features count as independent.
    shares = curvature[:-1] / (curvature[-1] + 1e-9)
    centred = (columns[:-1] - np.outer(shares, columns[-1])) / (curvature[:-1, None] + 1)
    return np.vstack([centred, columns[-1] / (curvature[-1] + 1e-9) - shares @ centred])


def _whole_points(nats: Floats) -> Floats:
    return np.rint(nats * POINTS_PER_NAT) / POINTS_PER_NAT


@dataclass(frozen=True)
class LinearConstraints:
    """Each of `rows`, times the step, must be at least its `least`. Then for each pair, x[second] >= x[first]."""

    at: Floats  # the point that the step starts from
    pairs: Sequence[tuple[int, int]] = ()
    rows: Floats | None = None
    least: Floats | None = None

    def shortfalls(self, step: Floats) -> Floats:
        first, second = np.array(self.pairs, dtype=np.int64).reshape(-1, 2).T
        reached = self.at + step
        general = np.zeros(0) if self.rows is None or self.least is None else self.least - self.rows @ step
        return np.concatenate([general, reached[first] - reached[second]])

    def normals(self, which: Sequence[int]) -> Floats:
        """A column for each of those inequalities."""
        general = np.zeros((0, len(self.at))) if self.rows is None else self.rows
        columns = np.zeros((len(self.at), len(which)))
        for place, i in enumerate(which):
            if i < len(general):
                columns[:, place] = general[i]
            else:
                columns[list(self.pairs[i - len(general)]), place] = -1, 1
        return columns


def solve_qp(free_step: Floats, solve: Callable[[Floats], Floats], limits: LinearConstraints) -> Floats:
    """`solve` divides columns by the curvature. Only the inequalities that come to matter enter the dual problem."""
    step, working = free_step, list[int]()
    while broken := sorted({*np.flatnonzero(limits.shortfalls(step) > _SLACK).tolist()} - {*working}):
        from scipy.optimize import nnls

        working += broken
        normals = limits.normals(working)
        moves = solve(normals)
        gram = normals.T @ moves
        scale = np.sqrt(np.where(np.diag(gram) > _FLAT, np.diag(gram), 1))
        sizes, axes = np.linalg.eigh((gram + gram.T) / 2 / np.outer(scale, scale))
        roots = np.sqrt(np.maximum(sizes, 0) + _SOFTNESS)
        wanted = axes.T @ (limits.shortfalls(free_step)[working] / scale) / roots
        pushes, _ = nnls(roots[:, None] * axes.T, wanted, maxiter=50 * len(working))
        step = free_step + moves @ (pushes / scale)
    return step
