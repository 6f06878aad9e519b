"""Choose a table's features and bin them, once for each training set."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np

from fairsql._counting.buckets import NumberCounts
from fairsql._counting.crosstab import distinct_up_to_query, sure_features_query
from fairsql._counting.rows import Rows
from fairsql._counting.spellings import lookalike_values
from fairsql._features.binned import BinnedRows
from fairsql._features.binning import bin_feature, plain_bins
from fairsql._features.candidates import CandidateFeatures, require_within_limit
from fairsql._features.copies import find_copies
from fairsql._features.counter import (
    IDENTIFIER_MIN_ROWS,
    NAMED_IDENTIFIER_SHARE,
    CategoryCounts,
    FeatureCounter,
    Identifier,
)
from fairsql._features.feature_warnings import (
    date_warning,
    leakage_warning,
    numbers_as_text_warning,
    special_codes_warning,
)
from fairsql._features.given_bins import GivenBins
from fairsql._model.arrays import Ints, labelled
from fairsql._model.bins import Bins
from fairsql._model.columns import Column, key_of
from fairsql._model.errors import FairSQLError
from fairsql._model.fitted import Span
from fairsql._model.notes import Note, warning
from fairsql._model.roles import MAX_FEATURES
from fairsql._roles import vocabulary
from fairsql._roles.survey import Roles
from fairsql._scores.encoding import BinEncoding, common_refinement, stored_encoding

_UNIQUENESS_SPAN = 100_000


@dataclass(frozen=True)
class Features:
    whole: BinnedRows  # on all rows
    folds: list[BinnedRows]  # without each fold in turn
    folded: Rows | None
    totals: Ints  # by fold, group and label
    spans: tuple[Span, ...]
    left_out: tuple[tuple[str, str], ...]
    doubts: Mapping[str, Sequence[Note]]  # by feature

    @property
    def notes(self) -> tuple[Note, ...]:
        names = [bins.column.name for bins in self.whole.features]
        notes = [note for name in names for note in self.doubts[name]]
        if some := [name for name in names if vocabulary.names_sometimes_protected(name)]:
            notes.append(Note("protected", f"Protected in some uses, and kept: {', '.join(some)}. See exclude=."))
        return tuple(notes)

    @contextmanager
    def folds_binned_once(self, tie_break: Column | None) -> Iterator[list[BinnedRows]]:
        """The `folds`, all reading one table of bins that cover theirs."""
        assert self.folded
        fine = tuple(map(common_refinement, zip(*(binned.features for binned in self.folds), strict=True)))
        with stored_encoding(self.folded, BinEncoding.of(self.folded, fine), tie_break) as (rows, encoding):
            yield [
                replace(binned, rows=rows.holding_out(fold, self.totals[fold]), encoding=encoding)
                for fold, binned in enumerate(self.folds)
            ]

    def without(self, name: str) -> "Features":
        left_out = dict(self.left_out) | {name: "excluded"}
        return replace(
            self,
            whole=self.whole.without(name),
            spans=tuple(span for span in self.spans if span.column != name),
            left_out=tuple((c.name, left_out[c.name]) for c in self.whole.rows.source.columns if c.name in left_out),
        )


@dataclass(frozen=True)
class _Feature:
    """What is kept of a column's counts."""

    whole: tuple[Bins, Ints]
    folds: list[tuple[Bins, Ints]]
    plain: tuple[Bins, Ints]
    span: Span | None
    notes: list[Note]


def count_features(rows: Rows, roles: Roles, wanted: CandidateFeatures, folded: Rows | None = None) -> Features:
    """`folded` are the same rows, in folds."""
    _refuse_too_many(rows, wanted)
    found, left_out, totals = _count(rows, wanted, folded)
    copies = find_copies(rows, roles, dict(feature.plain for feature in found.values()))
    kept = [column for column in wanted.columns if column in found and (wanted.named or column not in copies)]
    left_out |= {column.name: reason for column, reason in copies.items() if not wanted.named}
    reasons = tuple((c.name, left_out[c.name]) for c in rows.source.columns if c.name in left_out)
    if not kept:
        why = "; ".join(f"{name}: {reason}" for name, reason in reasons[:12]) or "there is no other column"
        raise FairSQLError(f"{rows.source.name!r} has no usable feature ({why}). Name some with features=.")
    require_within_limit(len(kept), slack=0)

    def binned(own: Rows, parts: list[tuple[Bins, Ints]]) -> BinnedRows:
        chosen = tuple(bins for bins, _ in parts)
        return BinnedRows(own, chosen, [counts for _, counts in parts], BinEncoding.of(own, chosen))

    features = [found[column] for column in kept]
    folds = [
        binned(folded.holding_out(fold, its_totals), [feature.folds[fold] for feature in features])
        for fold, its_totals in enumerate(totals)
        if folded
    ]
    spans = tuple(feature.span for feature in features if feature.span)
    notes = {c.name: found[c].notes + ([_kept_copy(c, copies[c])] if c in copies else []) for c in kept}
    return Features(binned(rows, [feature.whole for feature in features]), folds, folded, totals, spans, reasons, notes)


def _count(
    rows: Rows, wanted: CandidateFeatures, folded: Rows | None
) -> tuple[dict[Column, _Feature], dict[str, str], Ints]:
    spot_identifiers = not wanted.named and rows.count >= IDENTIFIER_MIN_ROWS
    counter = FeatureCounter(folded or rows, rows, wanted.categorical, spot_identifiers, wanted.given)
    found, left_out, totals = {}, dict(wanted.left_out), np.zeros(0, dtype=np.int64)
    for counted in counter.count(wanted.columns):
        column = counted.column
        if isinstance(counted, Identifier):
            left_out[column.name] = "an identifier or free text"
            continue
        seen = counted.counts.sum(axis=0) + counted.rest
        totals = totals if totals.size else seen
        rows.require_unchanged(np.array_equal(seen, totals) and np.array_equal(seen.sum(axis=0), rows.totals))
        if not wanted.named and (reason := _constant(counted)):
            left_out[column.name] = reason
        elif spot_identifiers and isinstance(counted, NumberCounts) and _is_key(rows, counted):
            left_out[column.name] = "an identifier"
        else:
            folds = range(folded.folds if folded else 0)
            _require_both_labels(totals, folds)
            found[column] = _feature(counted, wanted, folds, rows.unit)
    return found, left_out, totals


def _feature(counted: CategoryCounts | NumberCounts, wanted: CandidateFeatures, folds: range, unit: int) -> _Feature:
    column, given = counted.column, wanted.given.get(counted.column, GivenBins())
    whole, *without = (bin_feature(counted, fold, unit, given, wanted.min_share) for fold in (None, *folds))
    notes, span = [leakage_warning(column, whole[1], unit), *lookalike_values(whole[0])], None
    if isinstance(counted, CategoryCounts):
        notes.append(None if given.sets or column in wanted.categorical else numbers_as_text_warning(counted))
    elif column.family == "number":
        notes.append(None if given.cuts else special_codes_warning(counted, given.special))
        span = counted.span(given.special)
    elif not (wanted.named or given.cuts):
        notes.append(date_warning(column))
    return _Feature(whole, without, plain_bins(counted), span, [note for note in notes if note])


def _kept_copy(column: Column, reason: str) -> Note:
    return warning(
        "copy",
        f"{column.name!r} is {reason}, and is kept because features= names it. The model then reads "
        "that group through it, even with blind=True.",
    )


def _refuse_too_many(rows: Rows, wanted: CandidateFeatures) -> None:
    """Just over the limit, a glance often shows that too few columns can turn out to be constants or identifiers."""
    numbers = [c for c in wanted.columns if c.family == "number" and not vocabulary.names_key(c.name)]
    if len(numbers) > MAX_FEATURES:
        (found,) = rows.source.fetch(sure_features_query(rows.values, rows.relation, numbers)).to_pylist()
        require_within_limit(sum(map(bool, found.values())), slack=0)


def _require_both_labels(totals: Ints, folds: range) -> None:
    for fold in folds:
        if not labelled(totals.sum(axis=0) - totals[fold]).sum(axis=0).all():
            raise FairSQLError(
                f"Without fold {fold + 1} of {len(totals)} only one label is left to learn from. "
                "Use more rows, another seed=, or a fold_by= key with more values."
            )


def _constant(counted: CategoryCounts | NumberCounts) -> str | None:
    if isinstance(counted, CategoryCounts):
        keys = set(map(key_of, counted.values))
    else:
        keys = {*counted.low.tolist(), *counted.high.tolist(), *([None] if counted.missing.any() else [])}
    return None if len(keys) > 1 else "always missing" if keys == {None} else "constant"


def _is_key(rows: Rows, counted: NumberCounts) -> bool:
    """Unique integers that are nearly consecutive or named like a key; named as an identifier, they may repeat."""
    column, low = counted.column, counted.low
    # By value, since keys also arrive as DECIMAL, and as DOUBLE from pandas.
    ends = np.concatenate([low, counted.high])
    if column.family != "number" or len(low) <= 32 or not (np.isfinite(ends) & (ends == np.floor(ends))).all():
        return False
    weights = counted.counts.sum(axis=(1, 2, 3))
    # Rows that are left out take up numbers too, and rows with no value take none.
    numbered = (rows.count + rows.left_out) * (weights.sum() / rows.totals.sum())
    consecutive = counted.high[-1] - 1.25 * numbered < low[0]
    if not (consecutive or vocabulary.names_key(column.name)):
        return False
    share = NAMED_IDENTIFIER_SHARE if vocabulary.names_identifier(column.name) else 1
    room = counted.high - low + 1
    if rows.weight is None and np.minimum(weights, room).sum() < share * weights.sum() and low[-1] < 2**53:
        return False
    # The lowest values stand for all: proving every one unique would take memory in step with the rows.
    held = np.minimum(weights / rows.unit, room).cumsum()[:-1]
    bound = low[0] + _UNIQUENESS_SPAN if share == 1 else counted.high[np.searchsorted(held, _UNIQUENESS_SPAN)]
    (found,) = rows.source.fetch(distinct_up_to_query(rows.values, rows.relation, column, bound)).to_pylist()
    return bool(found["distinct"] >= share * found["rows"])
