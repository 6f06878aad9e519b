"""Choose a table's features and bin them, on all rows and once without each fold."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np
from msgspec import structs

from fairsql._counting.buckets import NumberCounts
from fairsql._counting.crosstab import sure_features_query
from fairsql._counting.rows import Rows
from fairsql._counting.spellings import lookalike_values
from fairsql._features import evidence, feature_warnings
from fairsql._features.binned import BinnedFeature, BinnedRows
from fairsql._features.binning import bin_feature, plain_bins, without_fold
from fairsql._features.candidates import CandidateFeatures, require_within_limit
from fairsql._features.copies import find_copies
from fairsql._features.counter import IDENTIFIER_MIN_ROWS, CategoryCounts, FeatureCounter, Identifier
from fairsql._features.given_bins import GivenBins
from fairsql._features.given_card import CountedCardFeature, count_card_feature, rows_with_card
from fairsql._features.screening import constant_reason, is_numeric_key
from fairsql._model.arrays import GROUP_AXIS, Ints, labelled
from fairsql._model.bins import Ranges
from fairsql._model.columns import Column
from fairsql._model.errors import FairSQLError
from fairsql._model.fitted import NoEvidence, Span
from fairsql._model.notes import Note
from fairsql._model.roles import MAX_FEATURES
from fairsql._model.rule import Rule
from fairsql._roles import vocabulary
from fairsql._roles.survey import Roles
from fairsql._scores.encoding import BinEncoding, coarse_bin_numbers, common_refinement, stored_encoding
from fairsql._tables.source import Source

_MOST_REASONS_SHOWN = 12


@dataclass(frozen=True)
class FeatureSummary:
    """What a model records about one feature."""

    binned: BinnedFeature  # on all rows, with every range that the user gave, even an empty one
    span: Span | None
    no_evidence: NoEvidence | None
    notes: tuple[Note, ...]
    on_card: CountedCardFeature | None = None  # if the scorecard is given

    @property
    def name(self) -> str:
        return self.binned.bins.column.name


@dataclass(frozen=True)
class Features:
    """The features that a fit uses, in the order of the table or of `features=`."""

    whole: BinnedRows  # binned on all rows
    folds: list[BinnedRows]  # binned without each fold in turn
    folded: Rows | None  # the rows with their folds, if there are folds
    totals: Ints  # by fold, group and label
    summaries: tuple[FeatureSummary, ...]
    left_out: tuple[tuple[str, str], ...]  # each column that is not a feature, with the reason
    card_notes: tuple[Note, ...] = ()  # on a given card as a whole

    @property
    def spans(self) -> tuple[Span, ...]:
        return tuple(feature.span for feature in self.summaries if feature.span)

    @property
    def no_evidence(self) -> tuple[NoEvidence, ...]:
        return tuple(feature.no_evidence for feature in self.summaries if feature.no_evidence)

    @property
    def notes(self) -> tuple[Note, ...]:
        notes = [note for feature in self.summaries for note in feature.notes]
        names = [feature.name for feature in self.summaries if vocabulary.names_sometimes_protected(feature.name)]
        if names:
            notes.append(Note("protected", f"Protected in some uses, and kept: {', '.join(names)}. See exclude=."))
        return (*notes, *self.card_notes)

    @property
    def bin_reasons(self) -> tuple[tuple[str | None, ...], ...]:
        """A given card's words for each feature and bin, or nothing if it has none."""
        on_card = [feature.on_card for feature in self.summaries if feature.on_card]
        reasons = tuple(tuple(row.reason if row else None for row in feature.rows) for feature in on_card)
        return reasons if any(map(any, reasons)) else ()

    def with_empty_ranges(self, rule: Rule) -> Rule:
        """Return a rule fitted on `whole` in the bins that the user gave. An empty range has its neighbour's points."""
        given = tuple(feature.binned.bins for feature in self.summaries)
        fitted_bins = [coarse_bin_numbers(merged, bins) for merged, bins in zip(rule.features, given, strict=True)]
        cards = []
        for card in rule.cards:
            points = tuple(
                tuple(by_bin[index] for index in indexes)
                for by_bin, indexes in zip(card.points, fitted_bins, strict=True)
            )
            cards.append(structs.replace(card, points=points))
        return structs.replace(rule, features=given, cards=tuple(cards))

    @contextmanager
    def folds_binned_once(self, tie_break: Column | None) -> Iterator[list[BinnedRows]]:
        """Yield the `folds`, all reading one temporary table whose bins are fine enough for each of them."""
        assert self.folded
        bins_by_feature = zip(*(binned.features for binned in self.folds), strict=True)
        finest = tuple(common_refinement(bins_by_fold) for bins_by_fold in bins_by_feature)
        with stored_encoding(self.folded, BinEncoding.of(self.folded, finest), tie_break) as (rows, encoding):
            yield [
                replace(binned, rows=rows.holding_out(fold, self.totals[fold]), encoding=encoding)
                for fold, binned in enumerate(self.folds)
            ]

    def without(self, name: str) -> "Features":
        """Return the features on all rows as if one had been excluded. The `folds` still have it."""
        return replace(
            self,
            whole=self.whole.without(name),
            summaries=tuple(feature for feature in self.summaries if feature.name != name),
            left_out=_in_table_order(self.whole.rows.source, dict(self.left_out) | {name: "excluded"}),
        )


@dataclass(frozen=True)
class _BinnedColumn:
    """All that is kept of a column's counts, which would be too large to hold for every column of a wide table."""

    summary: FeatureSummary
    folds: list[BinnedFeature]  # without each fold in turn
    plain: BinnedFeature  # binned without regard to the labels


def count_features(rows: Rows, roles: Roles, candidates: CandidateFeatures, folded: Rows | None = None) -> Features:
    """Count and bin the candidates, and leave out the useless ones and the copies of a protected column.

    `folded` are the same rows split into folds, for cross-validation.
    """
    _refuse_too_many(rows, candidates)
    binned, left_out, totals = _count_and_bin(rows, candidates, folded)
    copies = find_copies(rows, roles, dict(column.plain for column in binned.values()))
    if not candidates.named:
        left_out |= {column.name: reason for column, reason in copies.items()}
    kept = [column for column in candidates.columns if column in binned and column.name not in left_out]
    reasons = _in_table_order(rows.source, left_out)
    if not kept:
        shown = "; ".join(f"{name}: {reason}" for name, reason in reasons[:_MOST_REASONS_SHOWN])
        raise FairSQLError(
            f"{rows.source.name!r} has no usable feature ({shown or 'there is no other column'}). "
            "Name some with features=."
        )
    require_within_limit(len(kept), slack=0)

    summaries = []
    for column in kept:
        summary = binned[column].summary
        if column in copies:
            option = "scorecard" if candidates.card else "features"
            copy_warning = feature_warnings.kept_copy_warning(column, copies[column], option)
            summary = replace(summary, notes=(*summary.notes, copy_warning))
        summaries.append(summary)

    def for_fitting(rows: Rows, features: Sequence[BinnedFeature]) -> BinnedRows:
        if candidates.card:
            on_card = [summary.on_card for summary in summaries if summary.on_card]
            return rows_with_card(rows, features, on_card, candidates.card.base)
        return BinnedRows.of(rows, [evidence.merge_empty_ranges(feature) for feature in features])

    whole = for_fitting(rows, [summary.binned for summary in summaries])
    folds = []
    if folded:
        for fold, fold_totals in enumerate(totals):
            features = [binned[column].folds[fold] for column in kept]
            folds.append(for_fitting(folded.holding_out(fold, fold_totals), features))
    return Features(
        whole, folds, folded, totals, tuple(summaries), reasons, candidates.card.notes if candidates.card else ()
    )


def _in_table_order(source: Source, reasons: dict[str, str]) -> tuple[tuple[str, str], ...]:
    return tuple((column.name, reasons[column.name]) for column in source.columns if column.name in reasons)


def _count_and_bin(
    rows: Rows, candidates: CandidateFeatures, folded: Rows | None
) -> tuple[dict[Column, _BinnedColumn], dict[str, str], Ints]:
    """Return the usable columns, why each other one is left out, and the rows by fold, group and label."""
    spot_identifiers = not candidates.named and rows.count >= IDENTIFIER_MIN_ROWS
    counter = FeatureCounter(folded or rows, rows, candidates.categorical, spot_identifiers, candidates.given)
    folds = range(folded.folds if folded else 0)
    binned = {}
    left_out = dict(candidates.left_out)
    totals = np.zeros(0, dtype=np.int64)
    for counted in counter.count(candidates.columns):
        column = counted.column
        if isinstance(counted, Identifier):
            left_out[column.name] = "an identifier or free text"
            continue
        # Every column must have counted the same rows as the first one, and as the pass that found the groups.
        column_totals = counted.counts.sum(axis=0) + counted.rest
        if not totals.size:
            totals = column_totals
        rows.require_unchanged(np.array_equal(column_totals, totals))
        rows.require_unchanged(np.array_equal(without_fold(totals, None), rows.totals))

        if candidates.card:
            on_card = count_card_feature(candidates.card.features[column], counted, rows, folds)
            summary = FeatureSummary(on_card.whole, on_card.span, on_card.no_evidence, on_card.notes, on_card)
            binned[column] = _BinnedColumn(summary, on_card.folds, plain_bins(counted))
        elif not candidates.named and (reason := constant_reason(counted)):
            left_out[column.name] = reason
        elif spot_identifiers and isinstance(counted, NumberCounts) and is_numeric_key(rows, counted):
            left_out[column.name] = "an identifier"
        else:
            _require_both_labels(totals, folds)
            binned[column] = _bin_column(counted, rows, candidates, folds)
    return binned, left_out, totals


def _bin_column(
    counted: CategoryCounts | NumberCounts, rows: Rows, candidates: CandidateFeatures, folds: range
) -> _BinnedColumn:
    """Bin one column on all rows and without each fold, and collect the warnings about it."""
    column = counted.column
    given = candidates.given.get(column, GivenBins())
    whole = bin_feature(counted, None, rows.unit, given, candidates.min_share)
    by_fold = [bin_feature(counted, fold, rows.unit, given, candidates.min_share) for fold in folds]

    notes = [feature_warnings.leakage_warning(column, whole.counts, rows.unit), *lookalike_values(whole.bins)]
    span = None
    if isinstance(counted, CategoryCounts):
        no_evidence = evidence.no_evidence_in_categories(counted, whole, rows)
        if not given.sets and column not in candidates.categorical:
            notes.append(feature_warnings.numbers_as_text_warning(counted))
    else:
        assert isinstance(whole.bins, Ranges)
        no_evidence = evidence.no_evidence_in_numbers(counted, whole, rows)
        notes.append(feature_warnings.empty_ranges_note(whole))
        if column.family == "number":
            span = counted.span(list(whole.bins.bin_by_code), labelled=True)
            notes.append(feature_warnings.special_codes_warning(counted, whole.bins, evidence.row_weight(rows)))
        elif not (candidates.named or given.cuts):
            notes.append(feature_warnings.date_warning(column))
    summary = FeatureSummary(whole, span, no_evidence, tuple(note for note in notes if note))
    return _BinnedColumn(summary, by_fold, plain_bins(counted))


def _refuse_too_many(rows: Rows, candidates: CandidateFeatures) -> None:
    """Fail before counting, if the first rows show that too many columns are neither constants nor identifiers."""
    numeric = [
        column for column in candidates.columns if column.family == "number" and not vocabulary.names_key(column.name)
    ]
    if len(numeric) > MAX_FEATURES:
        (is_feature,) = rows.source.fetch(sure_features_query(rows.values, rows.relation, numeric)).to_pylist()
        require_within_limit(sum(map(bool, is_feature.values())), slack=0)


def _require_both_labels(totals: Ints, folds: range) -> None:
    for fold in folds:
        if not labelled(without_fold(totals, fold)).sum(axis=GROUP_AXIS).all():
            raise FairSQLError(
                f"Without fold {fold + 1} of {len(totals)} only one label is left to learn from. "
                "Use more rows, another seed=, or a fold_by= key with more values."
            )
