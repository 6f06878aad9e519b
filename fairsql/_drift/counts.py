"""Count a batch as the training rows were counted."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from fairsql._audit.favorable import FavorableValues
from fairsql._audit.metrics import LABEL_AXIS
from fairsql._audit.model_audit import audit_inferred, label_in, labels_in, margin_column, model_decisions, model_weight
from fairsql._audit.options import SliceOptions
from fairsql._audit.ranking import Ranking, Rankings, population_of
from fairsql._audit.score_counts import bucket_notes, rank_scores
from fairsql._audit.slices import SliceColumns, Slices, slice_axis, with_columns
from fairsql._counting.crosstab import Crosstab, crosstab
from fairsql._counting.results import grouped_counts_query, ints, split_by_set
from fairsql._counting.rows import Rows
from fairsql._drift.inferred import EstimatedGap
from fairsql._features.counter import COLUMNS_PER_STATEMENT
from fairsql._model.arrays import UNKNOWN, YES, Floats
from fairsql._model.bins import Bins, Categories
from fairsql._model.columns import Column
from fairsql._model.errors import FairSQLError
from fairsql._model.fitted import Fitted
from fairsql._model.knockouts import is_unclear
from fairsql._model.notes import Note, warning
from fairsql._model.roles import Groups, Target
from fairsql._roles.inference import shown
from fairsql._scoring.batch_warnings import key_warnings
from fairsql._scoring.query import decisions
from fairsql._scoring.statuses import Bounds, bounds_of, is_beyond, mostly_missing, out_of_range
from fairsql._sql import syntax as s
from fairsql._sql.syntax import Expr
from fairsql._sql.values import ValueExpressions
from fairsql._tables.source import Source

_EXTRA_BINS = 2  # after a feature's own bins come missing values that have no bin, and then unseen values


@dataclass(frozen=True, eq=False)
class BatchCounts:
    """What a check needs of a table or of one slice. All counts are weighted rows."""

    table: str
    counts: Floats  # by the model's group, decision and label; one more group at the end holds all other rows
    grouped: bool  # False when the table lacks the sensitive columns, which a blind model does not need
    unknown_names: list[str]  # the groups that the model has never seen, largest first
    bin_rows: list[Floats]  # for each feature, by its bins and then the two extra ones
    out_of_range_by_feature: list[float]
    # A model of format 1 lacks the facts for these two.
    out_of_range: float | None
    mostly_missing: float | None
    bands: Floats | None  # by the bands of the model's baseline
    auc: float | None
    knocked_out: float = 0.0
    sliced_by: tuple[str, ...] = ()  # for a slice, the columns that make it
    notes: tuple[Note, ...] = ()  # a warning among them fails the check
    by: Slices | None = None
    slices: tuple["BatchCounts", ...] = ()
    inferred_gaps: tuple[EstimatedGap, ...] = ()  # one for each of the model's, if the table has the probabilities

    @property
    def decisions(self) -> Floats:
        """The rows by group and decision."""
        return np.asarray(self.counts.sum(axis=LABEL_AXIS))

    @property
    def decisions_in_known_groups(self) -> Floats:
        return self.decisions[:-1]


@dataclass(frozen=True)
class DecisionCrosstab:
    """The first pass over a batch, which scores it. A model's report shares it between its check and its audit."""

    by: SliceColumns
    groups: Groups | None  # the model's, if the table has their columns
    counted: Crosstab  # by group, slice, label and decision
    decision: Column
    labels: FavorableValues | None
    flags_and_bands: Crosstab  # by slice, `flags` and `bands`
    flags: tuple[Column, ...]  # see `status_flags`
    bands: tuple[Column, ...]  # the margin cut into the baseline's bands, or nothing without a baseline
    notes: tuple[Note, ...]
    knockouts: tuple[Column, ...]

    def rows(self, groups: Groups | None = None, target: Target | None = None) -> Rows:
        """Return the table's rows before scoring, with all their columns. As in a fit, knocked-out rows are apart."""
        return Rows.of(replace(self.counted, source=self.by.source), groups, target, self.knockouts)


def count_batch(source: Source, fitted: Fitted, options: SliceOptions | None = None) -> BatchCounts:
    batch = batch_of(source, fitted, count_decided(source, fitted, options))
    return with_inferred_gaps(batch, source, fitted, options)


def with_inferred_gaps(
    batch: BatchCounts, source: Source, fitted: Fitted, options: SliceOptions | None = None
) -> BatchCounts:
    """Add the gaps between the model's inferred groups, in the whole table and in each slice."""
    audits = audit_inferred(source, fitted, options) if batch.counts.any() else []
    if not audits:
        return batch
    slices = tuple(
        replace(sliced, inferred_gaps=tuple(map(EstimatedGap.of, fitted.estimates, [a.within(i) for a in audits])))
        for i, sliced in enumerate(batch.slices)
    )
    return replace(batch, inferred_gaps=tuple(map(EstimatedGap.of, fitted.estimates, audits)), slices=slices)


def count_decided(source: Source, fitted: Fitted, options: SliceOptions | None = None) -> DecisionCrosstab:
    """Score the table, and count its decisions."""
    groups = _groups_in(source, fitted)
    weight, weight_notes = model_weight(source, fitted)
    by = SliceColumns.of(source, options or SliceOptions())
    label = label_in(source, fitted)
    flagged, flags = with_columns(by.source, status_flags(source.values, fitted))

    sensitive = groups.columns if groups else ()
    sensitive_in_table = [source.column(column.name, "the check") for column in sensitive]
    knockouts = fitted.rule.knockouts
    knockouts_in_table = [source.column(column.name, "the check") for column in knockouts]
    carried = [*sensitive_in_table, *knockouts_in_table, *by.columns, *filter(None, [label, weight]), *flags]
    scored, decision = decisions(flagged, fitted, carried)
    bands: tuple[Column, ...] = ()
    if fitted.baseline and fitted.baseline.cuts:
        bands = (Column(margin_column(decision).name, "number", fitted.baseline.cuts),)

    keys = [*sensitive, *knockouts, *by.columns, *filter(None, [label]), decision]
    if by.columns and (flags or bands):
        # Together with slices, flags and bands would make too many combinations, so they get a pass of their own.
        counted = crosstab(scored, keys, weight)
        flags_and_bands = crosstab(scored, [*by.columns, *flags, *bands], weight)
    else:
        counted = flags_and_bands = crosstab(scored, [*keys, *flags, *bands], weight)
    labels, label_notes = _readable_labels(counted, label, fitted)
    notes = (*weight_notes, *by.notes, *label_notes)
    return DecisionCrosstab(
        by, groups, counted, decision, labels, flags_and_bands, tuple(flags), bands, notes, knockouts
    )


def batch_of(source: Source, fitted: Fitted, decided: DecisionCrosstab, overall: Ranking | None = None) -> BatchCounts:
    """Count the features' bins and rank the scores. An unsliced table's `overall` ranking saves a pass."""
    counted = decided.counted
    slices = decided.by.slices(counted)
    answers = model_decisions(fitted, counted, decided.decision, decided.labels)
    # A row in none of the model's groups has the index -1, which is the extra group at the end.
    group = counted.group_indexes(decided.groups) if decided.groups else np.full(len(counted.rows), -1)
    counts = counted.summed(
        slice_axis(counted, slices),
        (group, len(fitted.rule.groups) + 1),
        (answers.decision_by_entry, UNKNOWN + 1),
        (answers.label_by_entry, UNKNOWN + 1),
    )
    slice_keys = slices.keys if slices else None
    rankings: Rankings = {(): overall} if overall and not slices else rank_scores(answers, None, slice_keys)
    notes = (*decided.notes, *bucket_notes(rankings))

    # Each of these has the slice as its first axis.
    bin_counts = _count_bins(decided.rows(), fitted, slices)
    flagged = [_rows_by_value(decided.flags_and_bands, slices, flag, 2)[:, YES] for flag in decided.flags]
    banded = [_rows_by_value(decided.flags_and_bands, slices, band, len(band.bands) + 1) for band in decided.bands]
    unknown_groups = _unknown_groups(counted, decided.groups, slices)
    knocked_out = _knocked_out_rows(counted, decided.knockouts, slices)

    def summed(chosen: slice, ranking: Ranking | None) -> BatchCounts:
        unknown = sum(unknown_groups[chosen], Counter[str]())
        by_feature = [rows[chosen].sum(axis=0) / counted.unit for rows in bin_counts]
        return BatchCounts(
            table=source.name,
            counts=counts[chosen].sum(axis=0) / counted.unit,
            grouped=bool(decided.groups),
            unknown_names=sorted(unknown, key=lambda name: (-unknown[name], name)),
            bin_rows=[in_range + beyond for in_range, beyond in by_feature],
            out_of_range_by_feature=[beyond.sum() for _, beyond in by_feature],
            out_of_range=float(flagged[0][chosen].sum()) if flagged else None,
            mostly_missing=float(flagged[1][chosen].sum()) if flagged else None,
            bands=banded[0][chosen].sum(axis=0) if banded else None,
            auc=ranking.auc if ranking else None,
            knocked_out=float(knocked_out[chosen].sum()),
            notes=notes,
        )

    def one_slice(slices: Slices, index: int) -> BatchCounts:
        batch = summed(slice(index, index + 1), rankings.get(population_of(slices.keys, index)))
        return replace(batch, table=f"{source.name} where {slices.where(index)}", sliced_by=slices.names)

    whole = summed(slice(None), rankings.get(()))
    return replace(
        whole,
        by=slices,
        slices=tuple(one_slice(slices, index) for index in range(len(slices))) if slices else (),
        notes=(*whole.notes, *key_warnings(source, fitted.rule), *_unclear_warnings(counted, decided.knockouts)),
    )


def status_flags(values: ValueExpressions, fitted: Fitted) -> dict[Column, Expr]:
    """Return 1-or-0 columns for rows out of range and rows mostly missing. A model of format 1 has neither."""
    if fitted.spans is None:
        return {}
    conditions = {"out_of_range": out_of_range(values, fitted), "mostly_missing": mostly_missing(values, fitted)}
    knocked_out = [(values.is_knocked_out(fitted.rule.knockouts), 0)] if fitted.rule.knockouts else []
    return {
        Column(name, "integer"): s.node(0) if condition is None else s.case([*knocked_out, (condition, 1)], 0)
        for name, condition in conditions.items()
    }


def _groups_in(source: Source, fitted: Fitted) -> Groups | None:
    """Return the model's groups, or None if the table lacks any of their columns."""
    groups = fitted.rule.groups
    if not (groups.columns or fitted.estimates) or not all(source.find(name) for name in groups.names):
        return None
    source.require_model_columns(groups.columns)
    return groups


def _readable_labels(
    counted: Crosstab, label: Column | None, fitted: Fitted
) -> tuple[FavorableValues | None, list[Note]]:
    """A check needs no labels, so labels that the model does not know make a note and not an error."""
    if not (label and fitted.target):
        return None, []
    try:
        return labels_in(counted, label, fitted.target), []
    except FairSQLError as error:
        return None, [Note("labels", f"The labels are not used. {error}")]


def _rows_by_value(counted: Crosstab, slices: Slices | None, column: Column, size: int) -> Floats:
    """Return the rows by slice and by a column whose values run from 0 to under `size`. Missing values are dropped."""
    values = np.array([size if value is None else value for value in counted.cells[column]], dtype=np.int64)
    with_missing = counted.summed(slice_axis(counted, slices), (values, size + 1))
    return with_missing[:, :size] / counted.unit


def _knocked_out_rows(counted: Crosstab, knockouts: tuple[Column, ...], slices: Slices | None) -> Floats:
    """Return the knocked-out rows of each slice."""
    slice_index, slice_count = slice_axis(counted, slices)
    weights = counted.weights * np.array(counted.knocked_out(knockouts) if knockouts else False)
    return np.bincount(slice_index, weights, slice_count) / counted.unit


def _unclear_warnings(counted: Crosstab, knockouts: tuple[Column, ...]) -> Iterator[Note]:
    """Warn of words that a knock-out rule cannot read, since each may stand for a row that should be refused."""
    for column in knockouts:
        if words := [value for value in counted.values(column) if is_unclear(value)]:
            text = f"{column.name}: {shown(column, words)} is neither yes nor no, so it knocks nobody out."
            yield warning("knockout", text)


def _unknown_groups(counted: Crosstab, groups: Groups | None, slices: Slices | None) -> list[Counter[str]]:
    """Return, for each slice, the weight of each group that the model has never seen."""
    slice_index, slice_count = slice_axis(counted, slices)
    weights = [Counter[str]() for _ in range(slice_count)]
    if groups:
        group_by_entry = Groups(groups.columns, tuple(counted.members(groups.columns)))
        for entry in np.flatnonzero(counted.group_indexes(groups) < 0).tolist():
            weights[slice_index[entry]][group_by_entry.show(entry)] += int(counted.weights[entry])
    return weights


def _count_bins(rows: Rows, fitted: Fitted, slices: Slices | None) -> list[Floats]:
    """Return, for each feature, the weight by slice, by whether the value is out of range, and by bin."""
    bounds = {bounds.column: bounds for bounds in bounds_of(fitted)}
    by = {"slice": rows.values.group(slices.keys)} if slices else {}
    slice_count = len(slices) if slices else 1
    bin_counts: list[Floats] = []
    for start in range(0, len(fitted.rule.features), COLUMNS_PER_STATEMENT):
        features = fitted.rule.features[start : start + COLUMNS_PER_STATEMENT]
        codes = [_bin_and_range_code(rows.values, bins, bounds) for bins in features]
        result = rows.source.fetch(grouped_counts_query(rows.relation, codes, rows.weight, by))
        rows.require_unchanged(not slices or not result["slice"].null_count)
        for bins, feature_result in zip(features, split_by_set(result, len(features)), strict=True):
            counts = np.zeros((slice_count, 2 * (bins.size + _EXTRA_BINS)), dtype=np.int64)
            slice_index = ints(feature_result["slice"]) if slices else 0
            counts[slice_index, ints(feature_result["value"])] = ints(feature_result["weight"])
            rows.require_unchanged(counts.sum() == rows.totals.sum())
            bin_counts.append(counts.reshape(slice_count, 2, -1).astype(float))
    return bin_counts


def _bin_and_range_code(values: ValueExpressions, bins: Bins, bounds: Mapping[Column, Bounds]) -> Expr:
    """Return a row's bin. For a value that is out of range, the number of bins is added to it."""
    code = _bin_code(values, bins)
    if bins.column not in bounds:
        return code
    return s.add(code, s.case([(is_beyond(values, bounds[bins.column]), bins.size + _EXTRA_BINS)], 0))


def _bin_code(values: ValueExpressions, bins: Bins) -> Expr:
    """Return a row's bin. Two more follow the feature's own: a missing value that has no bin, and an unseen value."""
    value = values.value(bins.column)
    is_text = bins.column.kind == "text"
    missing = s.eq(values.key(value), s.string("")) if is_text else values.dialect.is_missing(value)
    code = s.coalesce(values.lookup(bins), s.case([(missing, bins.size)], bins.size + 1))
    if not (is_text and isinstance(bins, Categories)) or bins.other:
        return code
    # That trims and lowers the text twice, and DuckDB does so for every row unless it is in a branch of a CASE.
    usual = values.quick_lookup(bins, range(bins.size))
    return s.coalesce(usual, s.case([(s.is_null(usual), code)]))
