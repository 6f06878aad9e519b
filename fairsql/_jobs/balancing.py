"""Record what balancing did to a blind card: its starting points, and its figures before and after."""

from msgspec.structs import replace

from fairsql._audit.ranking import drift_baseline
from fairsql._features.binned import BinnedRows
from fairsql._features.features import Features
from fairsql._jobs.inferred import with_rates_on
from fairsql._jobs.learning import LearnedRule, learn
from fairsql._jobs.methods import FitOptions
from fairsql._model.fitted import Balancing, CardFigures, Fitted
from fairsql._model.rule import POINTS_PER_NAT
from fairsql._roles.survey import Roles
from fairsql._scorecards.age import with_age_warning
from fairsql._scorecards.balanced import columns_to_balance, estimated_ranges
from fairsql._scores.histogram import margins_by_group

_DIGITS = 6  # so that every machine stores the same figures


def with_balancing(
    fitted: Fitted, learned: LearnedRule, binned: BinnedRows, features: Features, roles: Roles, options: FitOptions
) -> Fitted:
    """Return the model with its `balancing`, or as it is if its card was not balanced.

    What it is compared with is the model of the same call without a constraint. The search started from that card, so
    its points and its scores are known already.
    """
    if not learned.scorecard.balanced:
        return fitted
    unbalanced = learn(binned, roles, options.unconstrained)
    start_rule = replace(features.with_empty_ranges(unbalanced.rule), groups=fitted.rule.groups)
    start_rule = replace(start_rule, knockouts=fitted.rule.knockouts)
    start_model = with_rates_on(binned.rows.source, replace(fitted, rule=start_rule))
    balancing = Balancing(
        start=start_rule.cards[0].points,
        before=_figures(start_model, unbalanced, roles),
        after=_figures(fitted, learned, roles),
    )
    if options.repairs:
        fitted = with_age_warning(fitted, balancing.start)
    return replace(fitted, balancing=balancing)


def _figures(fitted: Fitted, learned: LearnedRule, roles: Roles) -> CardFigures:
    """Return one card's figures. Those of inferred groups come from the model's estimates, as in an audit."""
    scores = learned.scores
    tally = learned.result.tally
    recorded = [column.rate_range(tally) for column in columns_to_balance(roles.plan) if not column.is_estimated]
    estimated = [rates for estimate in fitted.estimates for rates in estimated_ranges(estimate)]
    ratio = min((rates.ratio for rates in (*recorded, *estimated) if rates and rates.high), default=None)
    margins = margins_by_group(scores.histograms(), learned.cutoffs, tally, scores.rows.unit, POINTS_PER_NAT)
    by_labels = drift_baseline(margins)
    return CardFigures(
        cutoff=learned.rule.cards[0].cut.cutoff,
        rate=round(float(tally.rate), _DIGITS),
        impact_ratio=_rounded(ratio),
        accuracy=_rounded(by_labels.accuracy),
        auc=_rounded(by_labels.auc),
    )


def _rounded(figure: float | None) -> float | None:
    return None if figure is None else round(figure, _DIGITS)
