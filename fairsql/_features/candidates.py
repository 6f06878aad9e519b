"""Choose the columns that may be features, from their names and types alone."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from fairsql._features.given_bins import GivenBins, SpecialArgument, given_bins_by_feature, require_features
from fairsql._features.given_card import GivenCard, card_columns, given_card
from fairsql._model import options as declare
from fairsql._model.columns import Column
from fairsql._model.errors import FairSQLError, listing
from fairsql._model.options import Names, names_in
from fairsql._model.roles import MAX_FEATURES
from fairsql._roles import vocabulary
from fairsql._roles.bins_option import as_list, bins_by_column, is_list
from fairsql._roles.survey import Roles, SurveyOptions
from fairsql._tables.card_table import read_card
from fairsql._tables.source import Source


@dataclass(frozen=True)
class FeatureOptions(SurveyOptions):
    features: Names | None = declare.columns("The columns to learn from; by default all that are usable.")
    exclude: Names = declare.columns("Columns not to learn from.", ())
    categorical: Names = declare.columns("Numeric columns to treat as categories, because they hold codes.", ())
    special: SpecialArgument | None = declare.option(
        None,
        "[COLUMN=]CODES",
        "Numbers that are codes, not amounts, and get a bin each, as in special={'months': [-9, -8]}. Without a "
        "column, they apply to every numeric feature.",
        form="pairs",
    )
    min_bin_share: float | None = declare.number(
        "The smallest share of the rows that a learned bin may hold.", "from 0 to 0.5", lambda x: 0 <= x <= 0.5
    )
    scorecard: Any = declare.option(
        None,
        "FILE",
        "Take the points from this card, and learn none. It is a .csv or .xlsx file, a frame or an Arrow table, with "
        "the columns feature, bin, points and perhaps reason.",
    )

    def card_columns(self, source: Source) -> list[Column]:
        """Return the columns that a given scorecard has points for."""
        return [] if self.scorecard is None else card_columns(source, read_card(self.scorecard))

    def smoothed_columns(self, source: Source) -> Collection[Column]:
        """Return the columns whose points the fit will keep in order and smooth."""
        return ()

    @property
    def columns_needed(self) -> int | None:
        """About how many columns a pass reads, counting the group and the label, or None if it may read all."""
        return None if self.features is None else len(names_in("features", self.features)) + 2


@dataclass(frozen=True)
class CandidateFeatures:
    """The columns that are worth counting. Their counts may yet show that some are of no use."""

    columns: list[Column]
    categorical: set[Column]  # numbers and dates to be treated as categories
    named: bool  # whether `features=` lists them, in which case none is left out
    left_out: dict[str, str]  # why each other column is not a candidate
    given: dict[Column, GivenBins]
    min_share: float  # of the rows, in each learned bin
    card: GivenCard | None = None


def candidate_features(
    source: Source, roles: Roles, options: FeatureOptions, fold_key: Column | None = None
) -> CandidateFeatures:
    """Choose the candidates without reading a row, and check the options that name them."""
    excluded = {source.column(name, "exclude=") for name in names_in("exclude", options.exclude)}
    categorical = {source.usable_column(name, "categorical=") for name in names_in("categorical", options.categorical)}
    with_roles = {column.name for column in roles.columns}
    # A number whose bands make the groups, such as age, is a feature too if features= names it.
    banded = {column.name for column in roles.groups.columns if column.bands}
    if options.scorecard is not None:
        return _features_on_card(source, options, with_roles - banded, categorical, banded)
    left_out = {}
    columns = []
    if options.features is None:
        for column in source.columns:
            if column.name in with_roles:
                continue
            if reason := _reason_to_leave_out(source, column, excluded, fold_key):
                left_out[column.name] = reason
            else:
                columns.append(source.usable_column(column.name, "features="))
        # Identifiers and constants may yet drop out, so a table just over the limit is counted first.
        require_within_limit(len(columns), slack=MAX_FEATURES // 10)
    else:
        named = _named_features(source, options.features, with_roles - banded)
        columns = [column for column in named if column not in excluded]
        require_within_limit(len(columns), slack=0)

    bins = {
        column: entry for column, entry in bins_by_column(source, options.bins).items() if column.name not in banded
    }
    require_features("bins", bins, columns)
    categorical |= _categorical_by_type(source, columns, bins, options.special)
    given = given_bins_by_feature(source, columns, categorical, bins, options.special)
    for column in options.smoothed_columns(source):
        if column in columns and column.kind != "text" and column not in categorical:
            given[column] = replace(given.get(column, GivenBins()), is_smoothed=True)
    return CandidateFeatures(
        columns,
        categorical,
        named=options.features is not None,
        left_out=left_out,
        given=given,
        min_share=options.min_bin_share or 0,
    )


def _features_on_card(
    source: Source, options: FeatureOptions, with_roles: set[str], categorical: set[Column], banded: set[str]
) -> CandidateFeatures:
    for column in bins_by_column(source, options.bins):
        if column.name not in banded:
            raise FairSQLError(
                f"Beside scorecard=, bins= only makes groups, and {column.name!r} is not sensitive. Drop it."
            )
    card = given_card(source, read_card(options.scorecard), with_roles, categorical, options.special)
    require_within_limit(len(card.features), slack=0)
    return CandidateFeatures(
        list(card.features),
        card.categorical,
        named=True,
        left_out={},
        given=card.bins_to_count(),
        min_share=0,
        card=card,
    )


def _reason_to_leave_out(source: Source, column: Column, excluded: set[Column], fold_key: Column | None) -> str | None:
    if column in excluded:
        return "excluded"
    if column == fold_key:
        return "the fold key"
    if column.kind == "null":
        return "always missing"
    if column.kind == "other":
        return f"type {source.types.get(column.name)} cannot be binned"
    return "named as protected" if vocabulary.names_protected(column.name) else None


def _categorical_by_type(
    source: Source, features: Sequence[Column], given_bins: Mapping[Column, Any], special: object
) -> set[Column]:
    """Return the numbers that a frame types as categorical, unless the caller gives them cuts or special codes."""
    as_numbers = {column for column, bins in given_bins.items() if not any(map(is_list, as_list(bins)))}
    if isinstance(special, Mapping):
        as_numbers |= {source.usable_column(name, "special=") for name in special}
    numbers = {column for column in features if column.family == "number" and column.name in source.categoricals}
    return numbers - as_numbers


def _named_features(source: Source, features: Names, with_roles: set[str]) -> Sequence[Column]:
    named = list(dict.fromkeys(source.usable_column(name, "features=") for name in names_in("features", features)))
    if not named:
        raise FairSQLError("features= is empty. Name at least one column, or leave it out to use them all.")
    if clashes := [column.name for column in named if column.name in with_roles]:
        raise FairSQLError(
            f"{listing(clashes)} cannot be a feature as well as the target, sensitive, a knock-out, the weight or the "
            "tie_break key. Remove it from features=."
        )
    return named


def require_within_limit(features: int, slack: int) -> None:
    """Fail if there are more features than a model may have, by more than `slack`."""
    if features > MAX_FEATURES + slack:
        raise FairSQLError(
            f"There are {features:,} features, and the limit is {MAX_FEATURES}. Choose some with features= or exclude=."
        )
