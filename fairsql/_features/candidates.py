"""What names and types alone say about a table's features."""

from collections.abc import Sequence
from dataclasses import dataclass

from fairsql._features.given_bins import GivenBins, SpecialArgument, given_for, require_features
from fairsql._model import options as declare
from fairsql._model.columns import Column
from fairsql._model.errors import FairSQLError, listing
from fairsql._model.options import Names, names_in
from fairsql._model.roles import MAX_FEATURES
from fairsql._roles import vocabulary
from fairsql._roles.bins_option import bins_by_column
from fairsql._roles.survey import Roles, SurveyOptions
from fairsql._tables.source import Source


@dataclass(frozen=True)
class FeatureOptions(SurveyOptions):
    features: Names | None = declare.columns("The columns to learn from; by default all that are usable.")
    exclude: Names = declare.columns("Columns not to learn from.", ())
    categorical: Names = declare.columns("Numeric columns that hold codes.", ())
    special: SpecialArgument | None = declare.option(
        None, "[COLUMN=]CODES", "Numbers that are codes and get a bin each, as in months=-9,-8.", form="pairs"
    )
    min_bin_share: float | None = declare.number(
        "No learned bin holds a smaller share of the rows.", "from 0 to 0.5", lambda x: 0 <= x <= 0.5
    )

    @property
    def columns_needed(self) -> int | None:
        """About how many a pass reads, with the group and the label; None for all."""
        return None if self.features is None else len(names_in("features", self.features)) + 2


@dataclass(frozen=True)
class CandidateFeatures:
    columns: list[Column]
    categorical: set[Column]
    named: bool  # the caller listed them, so none is left out
    left_out: dict[str, str]
    given: dict[Column, GivenBins]
    min_share: float


def candidate_features(
    source: Source, roles: Roles, options: FeatureOptions, fold_key: Column | None = None
) -> CandidateFeatures:
    excluded = {source.column(name, "exclude=") for name in names_in("exclude", options.exclude)}
    categorical = {source.usable(name, "categorical=") for name in names_in("categorical", options.categorical)}
    taken = {column.name for column in roles.columns}
    # A number whose bands make the groups, such as age, is a feature too if features= names it.
    banded = {column.name for column in roles.groups.columns if column.bands}
    if options.features is None:
        free = [column for column in source.columns if column.name not in taken]
        left_out = {c.name: reason for c in free if (reason := _unfit(source, c, excluded, fold_key))}
        columns = [source.usable(column.name, "features=") for column in free if column.name not in left_out]
    else:
        left_out, columns = {}, [c for c in _named(source, options.features, taken - banded) if c not in excluded]
    # Identifiers and constants may yet drop out, so a table just over the limit is counted first.
    require_within_limit(len(columns), slack=0 if options.features is not None else MAX_FEATURES // 10)
    own_bins = {c: bins for c, bins in bins_by_column(source, options.bins).items() if c.name not in banded}
    require_features("bins", own_bins, columns)
    given = given_for(source, columns, categorical, own_bins, options.special)
    return CandidateFeatures(
        columns, categorical, options.features is not None, left_out, given, options.min_bin_share or 0
    )


def _unfit(source: Source, column: Column, excluded: set[Column], fold_key: Column | None) -> str | None:
    if column in excluded:
        return "excluded"
    if column == fold_key:
        return "the fold key"
    if column.kind == "null":
        return "always missing"
    if column.kind == "other":
        return f"type {source.types.get(column.name)} cannot be binned"
    return "named as protected" if vocabulary.names_protected(column.name) else None


def _named(source: Source, features: Names, taken: set[str]) -> Sequence[Column]:
    named = list(dict.fromkeys(source.usable(name, "features=") for name in names_in("features", features)))
    if not named:
        raise FairSQLError("features= is empty. Name at least one column, or leave it out to use them all.")
    if clashes := [column.name for column in named if column.name in taken]:
        raise FairSQLError(
            f"{listing(clashes)} cannot be a feature as well as the target, sensitive, the weight or the "
            "tie_break key. Remove it from features=."
        )
    return named


def require_within_limit(features: int, slack: int) -> None:
    if features > MAX_FEATURES + slack:
        raise FairSQLError(
            f"There are {features:,} features, and the limit is {MAX_FEATURES}. Choose some with features= or exclude=."
        )
