"""Cutoffs that come from a prior.

Naive Bayes selects a row when its points, plus the log-odds of the prior, reach 0. So every prior is a cutoff.
"""

import math

import numpy as np

from fairsql._cutoffs.problem import CutoffProblem, CutoffResult
from fairsql._model.rule import POINTS_PER_NAT, Cut

_SMALLEST_PRIOR = 1e-15


def prior_cutoff(prior: float) -> int:
    """Return the fewest points at which the favorable label is at least as likely as not."""
    return math.ceil(-logit_points(prior))


def implied_prior(cutoff: float) -> float:
    """Return the prior that gives this cutoff, which is q in the paper's equation 18."""
    return math.exp(-float(np.logaddexp(0, cutoff / POINTS_PER_NAT)))


def logit_points(share: float) -> float:
    """Return the log-odds of a share, in points."""
    share = min(max(share, _SMALLEST_PRIOR), 1 - _SMALLEST_PRIOR)
    return POINTS_PER_NAT * math.log(share / (1 - share))


def prior_cutoffs(problem: CutoffProblem, options: object = None) -> CutoffResult:
    """Give every group the overall share of favorable labels as its prior."""
    scores = problem.scores
    groups = range(len(problem.groups))
    cutoff = float(prior_cutoff(float(scores.rows.base_rate)))
    # A group's offset is taken off its cutoff rather than added to its scores, so that nb and nbns can share one pass.
    tally = scores.tally([Cut(cutoff - problem.scorecard.offset(group)) for group in groups])
    return CutoffResult([Cut(cutoff) for _ in groups], tally)
