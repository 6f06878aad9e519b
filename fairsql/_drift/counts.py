"""Count a batch as the training rows were counted."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fairsql._audit.favorable import FavorableValues
from fairsql._audit.model_audit import label_in, labels_in, model_weight
from fairsql._audit.options import SliceOptions
from fairsql._audit.ranking import Ranking, Rankings, margin_beside, rankings
from fairsql._audit.slices import Slices, Slicing, slice_numbers, slicing, with_columns
from fairsql._counting.crosstab import Crosstab, crosstab
from fairsql._counting.results import ints, split_by_set
from fairsql._counting.rows import WEIGHT, Rows
from fairsql._features.bin_counts import bin_code
from fairsql._features.counter import COLUMNS_PER_STATEMENT
from fairsql._model.arrays import UNKNOWN, YES, Floats
from fairsql._model.bins import Bins, Categories
from fairsql._model.columns import Column
from fairsql._model.errors import FairSQLError
from fairsql._model.fitted import Fitted
from fairsql._model.notes import Note
from fairsql._model.roles import Groups, Target
from fairsql._scoring.batch_warnings import key_warnings
from fairsql._scoring.query import decisions
from fairsql._scoring.statuses import Bounds, bounds_of, is_beyond, mostly_missing, out_of_range
from fairsql._sql import syntax as s
from fairsql._sql.syntax import Expr, Select
from fairsql._sql.values import Values
from fairsql._tables.source import Source


@dataclass(frozen=True, eq=False)
class BatchCounts:
    """All counts are weighted rows."""

    table: str
    counts: Floats  # by the model's group, decision and label; a last group holds all other rows
    grouped: bool  # False when the table lacks the sensitive columns, which a blind model does not need
    unknown_names: list[str]  # the groups that the model has never seen, largest first
    bin_rows: list[Floats]  # by feature and bin, then missing values that have no bin, then unseen values
    beyond: list[float]  # by feature, the values that are out of range
    doubted: tuple[float, ...]  # the rows out of range, and those mostly missing; empty for a model without the facts
    bands: Floats | None  # by the bands of the model's baseline
    auc: float | None
    sliced_by: tuple[str, ...] = ()  # of a slice, the columns that are the same throughout
    notes: tuple[Note, ...] = ()  # a warning among them fails the check
    by: Slices | None = None
    slices: tuple["BatchCounts", ...] = ()

    @property
    def decisions(self) -> Floats:
        return self.counts.sum(axis=2)  # type: ignore[no-any-return]


@dataclass(frozen=True)
class DecisionCrosstab:
    cut: Slicing
    groups: Groups | None  # the model's, if the table has their columns
    counted: Crosstab  # of the scored source, by group, slice, label and decision
    decision: Column
    labels: FavorableValues | None
    others: Crosstab  # by slice, `flags` and `bands`
    flags: tuple[Column, ...]  # out of range, and mostly missing
    bands: tuple[Column, ...]  # of the margin, if the model has a baseline
    notes: tuple[Note, ...]

    def rows(self, groups: Groups | None = None, target: Target | None = None) -> Rows:
        """The table's own, with all their columns."""
        return Rows.of(replace(self.counted, source=self.cut.source), groups, target)


def count_decided(source: Source, fitted: Fitted, options: SliceOptions | None = None) -> DecisionCrosstab:
    groups, (weight, notes) = _groups_in(source, fitted), model_weight(source, fitted)
    cut, label = slicing(source, options or SliceOptions()), label_in(source, fitted)
    flagged, flags = with_columns(cut.source, status_flags(source.values, fitted))
    sensitive = groups.columns if groups else ()
    keys = [*cut.columns, *filter(None, [label])]
    read = [*(source.column(column.name, "the check") for column in sensitive), *keys, *filter(None, [weight])]
    scored, decision = decisions(flagged, fitted, [*read, *flags])
    margin, baseline = margin_beside(decision), fitted.baseline
    bands = (Column(margin.name, margin.kind, baseline.cuts),) if baseline and baseline.cuts else ()

    # With slices, these would multiply the combinations past their limit, so they get a pass of their own.
    apart = bool(cut.columns and (flags or bands))
    counted = crosstab(scored, [*sensitive, *keys, decision, *(() if apart else (*flags, *bands))], weight)
    others = crosstab(scored, [*cut.columns, *flags, *bands], weight) if apart else counted
    labels, unread = _labels(counted, label, fitted)
    return DecisionCrosstab(
        cut, groups, counted, decision, labels, others, tuple(flags), bands, (*notes, *cut.notes, *unread)
    )


def _groups_in(source: Source, fitted: Fitted) -> Groups | None:
    groups = fitted.rule.groups
    if not all(source.find(name) for name in groups.names):
        return None
    source.require(groups.columns)
    return groups


def _labels(counted: Crosstab, label: Column | None, fitted: Fitted) -> tuple[FavorableValues | None, list[Note]]:
    """A check needs no labels, so strange ones do not stop it."""
    try:
        return labels_in(counted, label, fitted.target) if label and fitted.target else None, []
    except FairSQLError as error:
        return None, [Note("labels", f"The labels are not used. {error}")]


def count_batch(source: Source, fitted: Fitted, options: SliceOptions | None = None) -> BatchCounts:
    return batch_of(source, fitted, count_decided(source, fitted, options))


def batch_of(source: Source, fitted: Fitted, found: DecisionCrosstab, overall: Ranking | None = None) -> BatchCounts:
    """A table without slices needs no pass to rank its scores if their `overall` ranking is given."""
    groups, counted, others, labels = found.groups, found.counted, found.others, found.labels
    slices, decided = found.cut.slices(counted), FavorableValues.of_boolean(found.decision)
    judged = labels.answers(counted) if labels else counted.answers(None, None)
    number = counted.numbers_in(groups) if groups else np.full(len(counted.rows), -1)
    parts = slice_numbers(counted, slices)
    axes = parts, (number, len(fitted.rule.groups) + 1), (decided.answers(counted), 3), (judged, 3)
    counts = counted.summed(*axes) / counted.unit
    has_labels = labels and counts[:, :, :UNKNOWN, :UNKNOWN].any()
    ranked: Rankings = {}
    if overall and not slices:
        ranked = {(None, ()): overall}
    elif labels and has_labels:
        margin = margin_beside(found.decision)
        ranked = rankings(counted, None, slices, margin, labels, decided, points=not fitted.rule.score)

    binned = _count_bins(found.rows(), fitted, slices)
    doubted = [_by_value(others, slices, flag, 2)[:, YES] for flag in found.flags]
    banded = [_by_value(others, slices, band, len(band.bands) + 1) for band in found.bands]
    sensitive = groups.columns if groups else ()
    strangers = _strangers(counted, sensitive, [*zip(parts[0].tolist(), number.tolist(), strict=True)], parts[1])

    def batch(part: int | None) -> BatchCounts:
        own = slice(None) if part is None else slice(part, part + 1)
        unknown, ranking = sum(strangers[own], Counter[str]()), ranked.get((part, ()))
        return BatchCounts(
            table=source.name if part is None or not slices else f"{source.name} where {slices.where(part)}",
            counts=counts[own].sum(axis=0),
            grouped=bool(groups),
            unknown_names=sorted(unknown, key=lambda name: (-unknown[name], name)),
            bin_rows=[rows[own].sum(axis=(0, 1)) / counted.unit for rows in binned],
            beyond=[rows[own, YES].sum() / counted.unit for rows in binned],
            doubted=tuple(float(rows[own].sum()) for rows in doubted),
            bands=banded[0][own].sum(axis=0) if banded else None,
            auc=ranking.auc if ranking else None,
            sliced_by=slices.names if slices and part is not None else (),
            notes=found.notes,
        )

    whole = batch(None)
    each = tuple(map(batch, range(len(slices)))) if slices else ()
    return replace(whole, by=slices, slices=each, notes=(*whole.notes, *key_warnings(source, fitted.rule)))


def _by_value(counted: Crosstab, slices: Slices | None, column: Column, size: int) -> Floats:
    """Rows by slice and by a column's small whole numbers, without the missing ones."""
    values = np.array([size if value is None else value for value in counted.cells[column]], dtype=np.int64)
    return counted.summed(slice_numbers(counted, slices), (values, size + 1))[:, :size] / counted.unit


def _strangers(
    counted: Crosstab, sensitive: tuple[Column, ...], places: Sequence[tuple[int, int]], parts: int
) -> list[Counter[str]]:
    """For each slice, the weight of the groups never seen. `places` are the entries' slices and groups."""
    found, named = [Counter[str]() for _ in range(parts)], Groups(sensitive, tuple(counted.members(sensitive)))
    for entry, (part, group) in enumerate(places):
        if sensitive and group < 0:
            found[part][named.show(entry)] += int(counted.weights[entry])
    return found


def _count_bins(rows: Rows, fitted: Fitted, slices: Slices | None) -> list[Floats]:
    """For each feature, the weight by slice, by whether it is out of range, and by bin."""
    binned, features = list[Floats](), fitted.rule.features
    bounds, part = {own.column: own for own in bounds_of(fitted)}, rows.values.group(slices.parts) if slices else None
    for start in range(0, len(features), COLUMNS_PER_STATEMENT):
        some = features[start : start + COLUMNS_PER_STATEMENT]
        fetched = rows.source.fetch(batch_bin_counts_query(rows, some, bounds, part))
        rows.require_unchanged(not slices or not fetched["part"].null_count)
        for bins, found in zip(some, split_by_set(fetched, len(some)), strict=True):
            counts = np.zeros((len(slices) if slices else 1, 2 * (bins.size + 2)), dtype=np.int64)
            counts[ints(found["part"]) if slices else 0, ints(found["bin"])] = ints(found["weight"])
            rows.require_unchanged(counts.sum() == rows.totals.sum())
            binned.append(counts.reshape(len(counts), 2, -1).astype(float))
    return binned


def batch_bin_counts_query(
    rows: Rows, features: Sequence[Bins], bounds: Mapping[Column, Bounds], part: Expr | None = None
) -> Select:
    """`which` feature, its `bin` and the `weight` there; for each `part`, if there are parts.

    Two more numbers follow a feature's own bins: a missing value that has no bin, and a value never seen.
    All those numbers then come again, for the values that are out of range.
    """
    codes = {}
    for i, bins in enumerate(features):
        beyond = [is_beyond(rows.values, bounds[bins.column])] if bins.column in bounds else []
        codes[f"key_{i}"] = s.add(_code(rows.values, bins), *(s.case([(far, bins.size + 2)], 0) for far in beyond))
    keys, parts = [s.column(name) for name in codes], [] if part is None else [s.column("part")]
    return s.select(
        {"which": s.which_set(keys), "bin": s.coalesce(*keys), "weight": rows.total()},
        s.select(codes | {own.name: part for own in parts}, rows.query(), carry=[s.column(WEIGHT)]),
        carry=parts,
        group=s.grouping_sets([*parts, key] for key in keys),
    )


def _code(values: Values, bins: Bins) -> Expr:
    if not isinstance(bins, Categories) or bins.column.kind != "text" or bins.other:
        return bin_code(values, bins)
    # `bin_code` folds the text twice, which DuckDB then does for every row, unless it is in a branch of a CASE.
    usual = values.quick_lookup(bins, range(bins.size))
    return s.coalesce(usual, s.case([(s.is_null(usual), bin_code(values, bins))]))


def status_flags(values: Values, fitted: Fitted) -> dict[Column, Expr]:
    """Whether a row is out of range, and whether it is mostly missing; neither for a model that lacks the facts."""
    if fitted.spans is None:
        return {}
    conditions = {"out_of_range": out_of_range(values, fitted), "mostly_missing": mostly_missing(values, fitted)}
    return {Column(name, "integer"): s.case([] if met is None else [(met, 1)], 0) for name, met in conditions.items()}
