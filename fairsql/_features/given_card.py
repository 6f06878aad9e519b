"""The features of a given scorecard: match them with the table's columns, and count the rows in their bins."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from fairsql._counting.buckets import NumberCounts
from fairsql._counting.rows import Rows
from fairsql._counting.spellings import commonest_spellings
from fairsql._features import evidence, feature_warnings
from fairsql._features.binned import BinnedFeature, BinnedRows, GivenPoints, mean_points
from fairsql._features.binning import count_in_bins, fitted_to_numbers, without_fold
from fairsql._features.card_bins import CardBins, CardFeature
from fairsql._features.counter import CategoryCounts
from fairsql._features.given_bins import GivenBins, given_bins_by_feature, numbers_in_ranges
from fairsql._model.arrays import LABEL_AXIS, Ints, labelled, row_totals
from fairsql._model.bins import Categories, Ranges
from fairsql._model.columns import Column, Value, key_of
from fairsql._model.errors import FairSQLError, listing, suggestion
from fairsql._model.fitted import NoEvidence, Span
from fairsql._model.notes import Note, warning
from fairsql._model.rule import MOST_POINTS, STEPS_PER_POINT
from fairsql._tables.card_table import CardRow, CardTable
from fairsql._tables.source import Source

_CONSTANTS = ("basepoints", "base points", "base_points", "base", "base score", "intercept", "(intercept)", "constant")


@dataclass(frozen=True)
class GivenCard:
    features: dict[Column, CardFeature]
    base: int  # the constant, in thousandths

    @property
    def notes(self) -> tuple[Note, ...]:
        """A note if the card may have special codes that the caller has not named. Its table must then lack counts."""
        features = self.features.values()
        rows = [row for feature in features for row in feature.rows if feature.card.writer == "optbinning"]
        if any(feature.codes for feature in features) or all(row.had_rows is not None for row in rows):
            return ()
        text = "The card's rows for Special are not used. If it was made with special codes, name them with special=."
        return (Note("special", text),)

    @property
    def categorical(self) -> set[Column]:
        return {column for column, feature in self.features.items() if not feature.has_ranges}

    def bins_to_count(self) -> dict[Column, GivenBins]:
        """Return what the counting must keep apart in each column. This refuses most bad bins before any count."""
        given = {}
        for column, feature in self.features.items():
            if feature.has_ranges:
                ranges = feature.ranges().bins
                assert isinstance(ranges, Ranges)
                given[column] = numbers_in_ranges(ranges)
            else:
                given[column] = GivenBins(sets=(tuple(feature.possible_categories),))
        return given


@dataclass(frozen=True)
class CountedCardFeature:
    """One feature of the card, with the table's rows in its bins."""

    whole: BinnedFeature
    folds: list[BinnedFeature]  # without each fold in turn
    rows: tuple[CardRow | None, ...]  # the card's row for each bin
    unbinned: Ints  # by group: the weight of the missing values, and of the others, that are in no bin
    span: Span | None
    no_evidence: NoEvidence | None
    notes: tuple[Note, ...]


def card_columns(source: Source, card: CardTable) -> list[Column]:
    """Return the columns that a card gives points for, in its order."""
    return list(_rows_by_column(source, card)[0])


def given_card(
    source: Source, card: CardTable, with_roles: Collection[str], categorical: Collection[Column], special: object
) -> GivenCard:
    """Match a card with the table. `with_roles` are the columns that cannot be features."""
    rows_by_column, base = _rows_by_column(source, card)
    for column, rows in rows_by_column.items():
        if column.name in with_roles:
            raise card.error(
                rows[0],
                "this column is the target, sensitive, the weight or a key, so it cannot earn points too. Remove its "
                "rows from the card. To measure a card that does read it, add a copy under another name in a view.",
            )
    codes = given_bins_by_feature(source, list(rows_by_column), categorical, {}, special)
    features = {
        column: CardFeature(card, column, tuple(rows), codes.get(column, GivenBins()).special, column in categorical)
        for column, rows in rows_by_column.items()
    }
    largest = abs(base) + sum(max(abs(row.points) for row in rows) for rows in rows_by_column.values())
    if 2 * largest > MOST_POINTS:  # a total less a cutoff must fit too
        raise FairSQLError(
            f"The scorecard's points add up to as much as {largest / STEPS_PER_POINT:,.0f}, and at most "
            f"{MOST_POINTS // (2 * STEPS_PER_POINT):,} fit. Divide them and the cutoff by 1,000."
        )
    return GivenCard(features, base)


def _rows_by_column(source: Source, card: CardTable) -> tuple[dict[Column, list[CardRow]], int]:
    """Return each column's rows, and the card's constant."""
    rows_by_column: dict[Column, list[CardRow]] = {}
    constants: list[CardRow] = []
    for row in card.rows:
        column = source.find(row.feature) or source.find(row.feature.strip())
        if row.feature.strip().lower() in _CONSTANTS and not (column and row.bin):
            if constants:
                raise card.error(row, f"it is a second constant, after {constants[0]}. Keep one.")
            constants.append(row)
        elif column:
            rows_by_column.setdefault(source.usable_column(column.name, "scorecard="), []).append(row)
        elif row.feature.strip():
            names = [column.name for column in source.columns]
            hint = suggestion(row.feature, names) or f" Its columns are {listing(names, 30)}."
            raise card.error(row, f"{source.name!r} has no such column.{hint}")
        else:
            raise card.error(row, "it names no feature. Write the column's name in each of its rows.")
    if not rows_by_column:
        raise card.error(card.rows[0], "the card has only this constant. Add a row for each bin.")
    return rows_by_column, sum(row.points for row in constants)


def count_card_feature(
    feature: CardFeature, counted: CategoryCounts | NumberCounts, rows: Rows, folds: range
) -> CountedCardFeature:
    """Add up a column's counts in the card's bins, and say what the card leaves open."""
    has_labels = bool(labelled(rows.totals).any())
    notes: list[Note | None] = []
    span = None
    if isinstance(counted, NumberCounts):
        bins, card_rows = feature.ranges()
        assert isinstance(bins, Ranges)
        bins = fitted_to_numbers(bins, counted, numbers_in_ranges(bins))
    else:
        spellings = commonest_spellings(counted.values, row_totals(counted.counts).tolist())
        bins, card_rows = feature.categories(list(spellings.values()))
    whole = count_in_bins(bins, counted, None)
    unbinned = _unbinned(counted, whole)

    if isinstance(counted, NumberCounts):
        assert isinstance(bins, Ranges)
        beyond_the_card = _ranges_beyond(feature, CardBins(bins, card_rows), whole, rows)
        if has_labels:
            no_evidence = evidence.no_evidence_in_numbers(counted, whole, rows)
        else:
            lacking = NoEvidence(bins.column.name, beyond_the_card, rows_out_of_range=counted.infinite / rows.unit)
            no_evidence = lacking if beyond_the_card or counted.infinite else None
        if bins.column.family == "number":
            span = counted.span(list(bins.bin_by_code), labelled=has_labels)
            named_cuts = replace(bins, cuts_start_bins=True)  # which may already keep a code apart
            notes.append(feature_warnings.special_codes_warning(counted, named_cuts, evidence.row_weight(rows)))
    else:
        no_evidence = evidence.no_evidence_in_categories(counted, whole, rows) if has_labels else None
    notes.append(_unbinned_warning(feature, counted, whole, unbinned, rows))
    by_fold = [count_in_bins(bins, counted, fold) for fold in folds]
    return CountedCardFeature(whole, by_fold, card_rows, unbinned, span, no_evidence, tuple(filter(None, notes)))


def _unbinned(counted: CategoryCounts | NumberCounts, binned: BinnedFeature) -> Ints:
    if isinstance(counted, NumberCounts):
        missing = counted.missing
    else:
        missing = counted.counts[[key_of(value) is None for value in counted.values]].sum(axis=0)
    everyone = without_fold(counted.counts.sum(axis=0) + counted.rest, None).sum(axis=LABEL_AXIS)
    in_no_bin = everyone - binned.counts.sum(axis=(0, LABEL_AXIS))
    missing_in_no_bin = without_fold(missing, None).sum(axis=LABEL_AXIS) * (binned.bins.missing_bin is None)
    return np.stack([missing_in_no_bin, in_no_bin - missing_in_no_bin], axis=1)


def _ranges_beyond(
    feature: CardFeature, card_bins: CardBins, binned: BinnedFeature, rows: Rows
) -> tuple[tuple[float, float], ...]:
    """Return the ranges below and above the card's own. If the table has rows there, they are a gap."""
    bins = card_bins.bins
    assert isinstance(bins, Ranges)
    edges = bins.edges
    beyond = [index for index in bins.rising if card_bins.rows[index] is None]
    for index in beyond:
        if weight := int(binned.counts[index].sum()):
            neighbour = card_bins.rows[index - 1 if index else 1]
            assert neighbour
            raise feature.card.error(
                neighbour,
                f"there is a gap {'above' if index else 'below'} it: {weight / rows.unit:,.10g} rows are "
                f"{bins.names[index]!r}, and in no bin. Extend this range, or add a row for them.",
            )
    return tuple((edges[index], edges[index + 1]) for index in beyond)


def _unbinned_warning(
    feature: CardFeature, counted: CategoryCounts | NumberCounts, binned: BinnedFeature, unbinned: Ints, rows: Rows
) -> Note | None:
    """Warn of the rows that are in no bin of a given card. If every row is, that is an error."""
    if not unbinned.any():
        return None
    bins = binned.bins
    values: list[Value] = [None] if unbinned[:, 0].any() else []
    if isinstance(counted, CategoryCounts) and isinstance(bins, Categories) and not bins.other:
        spellings = commonest_spellings(counted.values, row_totals(counted.counts).tolist())
        listed = {None, *map(key_of, bins.bin_by_value)}
        values += sorted((value for key, value in spellings.items() if key not in listed), key=str)
    shown = listing(map(bins.column.native, values), 6) or "rare values"
    if not binned.counts.any():
        problem = f"no row of {rows.source.name!r} is in any bin of this feature, whose values are {shown}."
        raise feature.card.error(feature.rows[0], f"{problem} Write the bins in the column's own values and type.")
    return warning(
        "no_bin",
        f"The scorecard has no bin of {bins.column.name!r} for {unbinned.sum() / rows.unit:,.10g} rows "
        f"({unbinned.sum() / rows.totals.sum():.1%}), which hold {shown}. They get the feature's mean points, as "
        "unseen_value. To give them points, add a row for them, or one for missing or other.",
    )


def rows_with_card(
    rows: Rows, features: Sequence[BinnedFeature], counted: Sequence[CountedCardFeature], base: int
) -> BinnedRows:
    """Return binned rows that carry the card's points. What has no row on the card gets its feature's mean."""
    points = []
    for (_, counts), feature in zip(features, counted, strict=True):
        mean = mean_points([row.points if row else 0 for row in feature.rows], counts)
        points.append(tuple(row.points if row else mean for row in feature.rows))
    return BinnedRows.of(rows, features, GivenPoints(tuple(points), base))
