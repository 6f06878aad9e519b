"""A prior and a cutoff stand for each other."""

import math

import numpy as np

from fairsql._cutoffs.problem import CutoffProblem, CutoffResult
from fairsql._model.rule import POINTS_PER_NAT, Cut

_SMALLEST_PRIOR = 1e-15


def prior_cutoff(prior: float) -> int:
    return math.ceil(-logit_points(prior))


def implied_prior(cutoff: float) -> float:
    """The paper's q (18): the prior that a cutoff stands for."""
    return math.exp(-float(np.logaddexp(0, cutoff / POINTS_PER_NAT)))


def logit_points(share: float) -> float:
    share = min(max(share, _SMALLEST_PRIOR), 1 - _SMALLEST_PRIOR)
    return POINTS_PER_NAT * math.log(share / (1 - share))


def prior_cutoffs(problem: CutoffProblem, options: object = None) -> CutoffResult:
    scores, groups = problem.scores, range(len(problem.groups))
    cutoff = float(prior_cutoff(float(scores.rows.base_rate)))
    # The offsets move the cutoffs here, so that nb and nbns can share one pass.
    tally = scores.tally([Cut(cutoff - problem.scorecard.offset(group)) for group in groups])
    return CutoffResult([Cut(cutoff) for _ in groups], tally)
