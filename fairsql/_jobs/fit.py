"""Fit a model on all rows of a table."""

from dataclasses import replace

import msgspec

from fairsql._features.binned import BinnedRows
from fairsql._features.candidates import candidate_features
from fairsql._features.features import Features, count_features
from fairsql._jobs.balancing import with_balancing
from fairsql._jobs.learning import explaining_unclear_roles, learn, unsuitable_method_error, why_method_unsuitable
from fairsql._jobs.methods import FitOptions
from fairsql._jobs.progress import Progress
from fairsql._jobs.recording import record_fit
from fairsql._model.fitted import Fitted
from fairsql._model.notes import warning
from fairsql._roles.survey import Roles, survey
from fairsql._scorecards import monotone
from fairsql._scorecards.balanced import estimated_ranges
from fairsql._scores.goal import WARNING_GAP, out_of_reach
from fairsql._tables.source import Source

_MOST_SEARCHES = 4
_MARGIN = 0.002  # added to what a search fell short by, so that the next one does not just miss again


def fit(source: Source, options: FitOptions, progress: Progress) -> Fitted:
    """Settle the roles, count and bin the features, learn points and cutoffs, and record the model."""
    progress("Finding groups", 0.0)
    # A column of a given scorecard must not be guessed to be the target.
    card_columns = options.card_columns(source) if options.target is None else []
    with explaining_unclear_roles("fit", source, options):
        roles, rows = survey(
            source,
            options,
            options.min_group_size,
            labelled=options.reads_labels,
            taken=card_columns,
            probabilities=options.inferred,
        )
    if reason := why_method_unsuitable(rows, roles.plan, options):
        raise unsuitable_method_error(options, reason)

    progress("Counting", 0.1)
    monotone.requested_directions(source, options.monotone)  # refuses a bad monotone= before the long count
    features = count_features(rows, roles, candidate_features(source, roles, options))

    progress("Setting cutoffs", 0.55)
    if not options.searches:
        return learn_and_record(features.whole, features, roles, options)
    with features.whole.for_search(roles.tie_break) as binned:
        return learn_and_record(binned, features, roles, options)


def learn_and_record(binned: BinnedRows, features: Features, roles: Roles, options: FitOptions) -> Fitted:
    """Learn a model from all rows, and hold it to its goal by the figures that an audit of those rows would give.

    The search sees inferred groups through their strata, and an audit through each row's own probabilities. The two
    differ a little, so a search that falls short is repeated with its goal raised by as much.
    """
    stricter = options
    for _ in range(_MOST_SEARCHES):
        learned = learn(binned, roles, stricter)
        fitted = record_fit(learned, features, roles, options)
        fitted = with_balancing(fitted, learned, binned, features, roles, options)
        ranges = [rates for estimate in fitted.estimates for rates in estimated_ranges(estimate)]
        if not (options.blind and ranges):
            return fitted
        ratio = min(rates.ratio for rates in ranges)
        gap = max(rates.gap for rates in ranges)
        ratio_shortfall = (options.min_impact_ratio or 0) - ratio
        excess_gap = 0 if options.tolerance is None else gap - options.tolerance
        if ratio_shortfall > 0:
            raised_ratio = (stricter.min_impact_ratio or 0) + ratio_shortfall + _MARGIN
            stricter = replace(stricter, min_impact_ratio=min(raised_ratio, 1))
        elif excess_gap > 0 and stricter.tolerance:
            stricter = replace(stricter, tolerance=max(stricter.tolerance - excess_gap - _MARGIN, 0))
        else:
            break
    if ratio_shortfall > 0:
        why = "That is by the worse of the two estimates for inferred groups."
        raise out_of_reach(options.goal(binned.rows.totals, None), ratio, why)
    sets_no_limit = options.tolerance is None and not options.min_impact_ratio
    if excess_gap > 0 or (sets_no_limit and gap > WARNING_GAP):
        text = f"By the worse of the two estimates, blind=True leaves a gap of {gap:.3f} between inferred groups."
        return msgspec.structs.replace(fitted, notes=(*fitted.notes, warning("cutoffs", text)))
    return fitted
