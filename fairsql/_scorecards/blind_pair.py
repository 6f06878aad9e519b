"""One card for two groups: points(label) - λ points(group). With a single λ, the gap can be closed very nearly."""

from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction

import numpy as np

from fairsql._features.binned import BinnedRows
from fairsql._model.notes import Note
from fairsql._model.rule import Points
from fairsql._scorecards.blind_search import tally_at
from fairsql._scorecards.scorecard import Scorecard, as_points
from fairsql._scores.curves import CutoffCurve
from fairsql._scores.goal import WARNING_GAP, Goal
from fairsql._scores.histogram import Histogram, RateMetric

_ATTEMPTS = 4
_CLOSE_ENOUGH = 0.0005
_LARGEST = 64.0
_MOST_NARROWINGS = 14


def balance_two_groups(binned: BinnedRows, label: Points, proxy: Points, goal: Goal, privileged: int) -> Scorecard:
    def card(weight: float) -> Points:
        pairs = zip(label, proxy, strict=True)
        return as_points([np.array(own) - weight * np.array(other) for own, other in pairs])

    def histograms(weight: float) -> tuple[Histogram, Histogram]:
        found = binned.scores([card(weight)]).histograms()
        return found[1 - privileged], found[privileged]

    search = Search(histograms, goal.metric, goal.tolerance or 0.0, goal.splits_ties, goal.cost)
    for _ in range(_ATTEMPTS):
        trial = search.at_best_rate(binned.rows.base_rate) if goal.rate is None else search.at_rate(goal.rate)
        scores = binned.scores([card(trial.weight)])
        gap = scores.tally([scores.single_cutoff(trial.rate, goal.tie_break)] * 2, goal.tie_break).gap(goal.metric)
        too_wide = gap > (WARNING_GAP if goal.tolerance is None else goal.tolerance + 1e-12)
        if not (too_wide and goal.splits_ties and abs(trial.gap) <= search.tolerance):
            break
        # The search can only estimate how a split tie falls between the groups, so aim further inside.
        search.tolerance = max(2 * abs(trial.gap) - gap - 1e-6, 0.0)
    note = Note("blind", f"Blind: points(label) - {trial.weight:g} x points(group), with one cutoff.")
    return Scorecard([card(trial.weight)], blind=True, rate=trial.rate, notes=(note,))


_RATES = [Fraction(n, 200) for n in range(1, 200)]


@dataclass(frozen=True)
class Trial:
    weight: float
    rate: Fraction
    gap: float  # the privileged group's level less the other's
    accuracy: float


@dataclass
class Search:
    """`histograms` gives the protected and the privileged group's scores at a λ, for one pass over the table."""

    histograms: Callable[[float], tuple[Histogram, Histogram]]
    metric: RateMetric
    tolerance: float
    split_ties: bool
    cost: float = 1
    _seen: dict[float, tuple[tuple[Histogram, Histogram], CutoffCurve]] = field(default_factory=dict)

    def at_rate(self, rate: Fraction) -> Trial:
        """The λ nearest 0 that brings the gap within the tolerance, or else the closest found."""
        trials = [self._try(0.0, rate)]
        side = float(np.sign(trials[0].gap))
        aim = max(self.tolerance - _CLOSE_ENOUGH, 0.0)

        def excess(trial: Trial) -> float:
            return side * trial.gap - aim

        weight = 0.5
        while excess(trials[-1]) > _CLOSE_ENOUGH and weight <= _LARGEST:
            trials.append(self._try(side * weight, rate))
            weight *= 2
        if len(trials) > 1 and excess(trials[-1]) < 0:
            short, past = trials[-2:]
            for _ in range(_MOST_NARROWINGS):
                if abs(excess(trials[-1])) <= _CLOSE_ENOUGH:
                    break
                # Interpolate, but never so near an end that the bracket hardly shrinks.
                share = float(np.clip(excess(short) / (excess(short) - excess(past)), 0.2, 0.8))
                trials.append(self._try(short.weight + share * (past.weight - short.weight), rate))
                short, past = (trials[-1], past) if excess(trials[-1]) > 0 else (short, trials[-1])
        return min(trials, key=self._rank)

    def at_best_rate(self, start: Fraction) -> Trial:
        """Estimate the best rate from the passes already made, then search there."""
        first = self.at_rate(start)
        for factor in (0.5, 1.5, 2.5):
            self._try(first.weight * factor, start)
        self.at_rate(max(_RATES, key=self._estimate))
        # Ties may keep that rate from closing the gap, and every pass answers for the other rates as well.
        trials = [self._try(weight, rate) for weight in self._seen for rate in (start, *_RATES)]
        return min(trials, key=lambda trial: self._rank(trial, slack=0.002))

    def _rank(self, trial: Trial, slack: float = _CLOSE_ENOUGH) -> tuple[float, float]:
        return (max(abs(trial.gap), self.tolerance or slack), -trial.accuracy)

    def _estimate(self, rate: Fraction) -> float:
        """The accuracy where the gap first comes within the tolerance, between the weights tried."""
        trials = [self._try(weight, rate) for weight in sorted(self._seen, key=abs)]
        excess = [float(np.sign(trials[0].gap)) * trial.gap - self.tolerance for trial in trials]
        for i, trial in enumerate(trials):
            if excess[i] <= 0:
                share = excess[i - 1] / (excess[i - 1] - excess[i]) if i else 1.0
                return share * trial.accuracy + (1 - share) * trials[i - 1].accuracy
        return 0.0

    def _try(self, weight: float, rate: Fraction) -> Trial:
        weight = round(weight, 5) + 0.0
        if weight not in self._seen:
            pair = self.histograms(weight)
            self._seen[weight] = (pair, CutoffCurve.of(Histogram.merged(list(pair))))
        pair, curve = self._seen[weight]
        tally = tally_at(pair, curve.choose(rate, self.split_ties))
        levels = tally.rates(self.metric)
        return Trial(weight, rate, levels[1] - levels[0], tally.cost_weighted_accuracy(self.cost))
