"""Fit a model on all rows of a table."""

from contextlib import nullcontext

from fairsql._features.candidates import candidate_features
from fairsql._features.features import count_features
from fairsql._jobs.learning import learn, refusal, showing_the_call, unsuitable
from fairsql._jobs.methods import FitOptions
from fairsql._jobs.progress import Progress
from fairsql._jobs.recording import record_fit
from fairsql._model.fitted import Fitted
from fairsql._roles.survey import survey
from fairsql._scorecards import monotone
from fairsql._tables.source import Source


def fit(source: Source, options: FitOptions, progress: Progress) -> Fitted:
    """Settle the roles, count and bin the features, learn points and cutoffs, and record the model."""
    progress("Finding groups", 0.0)
    with showing_the_call("fit", source, options):
        roles, rows = survey(source, options, options.min_group_size)
    if reason := unsuitable(rows, roles.plan, options):
        raise refusal(options, reason)

    progress("Counting", 0.1)
    monotone.requested_directions(source, options.monotone)  # refuses a bad monotone= before the long count
    features = count_features(rows, roles, candidate_features(source, roles, options))

    progress("Setting cutoffs", 0.55)
    with features.whole.for_search(roles.tie_break) if options.searches else nullcontext(features.whole) as binned:
        learned = learn(binned, roles, options)
        return record_fit(learned, features, roles, options)
