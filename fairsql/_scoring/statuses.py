"""What makes a row's decision doubtful. Each condition is here in SQL, and in Python for a single row."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from fairsql._model.bins import Bins, Categories, Ranges
from fairsql._model.columns import Column, Value, key_of
from fairsql._model.fitted import Fitted, NoEvidence
from fairsql._model.floats import aliases_of
from fairsql._sql import syntax as s
from fairsql._sql.syntax import Expr
from fairsql._sql.values import ValueExpressions

_WITHOUT_A_SCORE = ("unknown_group", "missing_score")
# A row shows the first of these that applies.
STATUSES = ("knocked_out", *_WITHOUT_A_SCORE, "mostly_missing", "out_of_range", "pooled_group", "unseen_value")
DOUBTS = ("unseen_value", "out_of_range", "mostly_missing")  # the statuses that `undecided=` can name


@dataclass(frozen=True)
class Bounds:
    """The numbers of one column that are `out_of_range`: far beyond the labelled rows, or in a range with none."""

    column: Column
    low: float  # infinite for dates, since every new one is beyond those of training
    high: float
    special: tuple[float, ...] = ()  # codes and their aliases, which are never out of range
    gaps: tuple[tuple[float, float], ...] = ()  # the ranges with no labelled row

    def exclude(self, value: Value) -> bool:
        """Return whether a value is out of range, as `is_beyond` does in SQL."""
        if not isinstance(value, float) or value in self.special:
            return False
        in_gap = any(start <= value and (value < stop or stop == math.inf) for start, stop in self.gaps)
        return in_gap or not self.low <= value <= self.high


@dataclass(frozen=True)
class UnlabelledValues:
    """The values of one feature that have a bin and are an `unseen_value` anyway, since no labelled row had them."""

    categories: Categories  # those values, among any others that are needed to tell them apart
    flags: tuple[int, ...]  # for each bin of `categories`, 1 if it is such a value


def in_order(undecided: Sequence[str]) -> list[str]:
    """Return the statuses by priority. One that takes the decision away comes first, so that it explains the NULL."""
    return sorted(STATUSES, key=lambda status: status not in ("knocked_out", *_WITHOUT_A_SCORE, *undecided))


def bounds_of(fitted: Fitted) -> list[Bounds]:
    """Return the bounds of each feature or outside score that has any. A model of format version 1 has none."""
    rule = fitted.rule
    spans = {span.column: span.allowed for span in fitted.spans or ()}
    gaps = {lacking.column: lacking.ranges for lacking in fitted.no_evidence if lacking.ranges}
    codes = {bins.column: tuple(bins.bin_by_code) for bins in rule.features if isinstance(bins, Ranges)}
    if rule.score:
        codes[rule.score] = ()
    bounds = []
    for column, special in codes.items():
        if column.name in spans or column.name in gaps:
            low, high = spans.get(column.name, (-math.inf, math.inf))
            bounds.append(Bounds(column, low, high, special, gaps.get(column.name, ())))
    return bounds


def unlabelled_values_of(fitted: Fitted) -> list[UnlabelledValues]:
    """Return an entry for each feature that has such values. A model of format version 1 or 2 has none."""
    by_column = {lacking.column: lacking for lacking in fitted.no_evidence if lacking.values or lacking.other}
    return [
        _unlabelled_values(bins, by_column[bins.column.name])
        for bins in fitted.rule.features
        if bins.column.name in by_column
    ]


def _unlabelled_values(bins: Bins, lacking: NoEvidence) -> UnlabelledValues:
    if isinstance(bins, Ranges):
        aliases = tuple((alias, code) for alias, code in bins.aliases if code in lacking.values)
        return UnlabelledValues(Categories(bins.column, lacking.values, aliases=aliases), (1,) * len(lacking.values))
    # The other categories are listed too, which tells them from `other` and spares them the slow folding of text.
    keys = {key_of(value) for value in lacking.values}
    with_labels = [value for value in bins.values if key_of(value) not in keys]
    values = (*with_labels, *lacking.values)
    flags = [0] * len(with_labels) + [1] * len(lacking.values) + [1] * lacking.other
    return UnlabelledValues(Categories(bins.column, values, lacking.other, aliases=aliases_of(values)), tuple(flags))


def unseen_bins(fitted: Fitted, feature: int) -> list[int]:
    """Return the bins of codes and categories that no training row had, and whose rows are an `unseen_value`."""
    bins = fitted.rule.features[feature]
    if not any(lacking.column == bins.column.name and lacking.values for lacking in fitted.no_evidence):
        return []
    ranges = bins.rising if isinstance(bins, Ranges) else []
    rows = [sum(in_bin) for in_bin in zip(*fitted.bin_rows[feature], strict=True)]
    return [index for index in range(bins.size) if not rows[index] and index not in (*ranges, bins.missing_bin)]


def missing_share(fitted: Fitted, feature: int) -> float:
    """Return the share of the training rows in which a feature was missing."""
    missing_bin = fitted.rule.features[feature].missing_bin
    by_group = fitted.bin_rows[feature]
    in_no_bin = fitted.rows_in_no_bin(feature)
    if missing_bin is None:
        missing = sum(without_value for without_value, _ in in_no_bin)
    else:
        missing = sum(by_bin[missing_bin] for by_bin in by_group)
    return missing / (sum(map(sum, by_group)) + sum(map(sum, in_no_bin)))


def usual_features(fitted: Fitted) -> list[Bins]:
    """Return the features that most training rows had. A model of format version 1 has no such status, so none."""
    if fitted.spans is None:
        return []
    return [bins for i, bins in enumerate(fitted.rule.features) if missing_share(fitted, i) < 0.5]


def is_missing(values: ValueExpressions, column: Column) -> Expr:
    """Whether a column has no value. The result is never NULL."""
    value = values.value(column)
    return values.dialect.is_blank(value) if column.kind == "text" else values.dialect.is_missing(value)


def is_beyond(values: ValueExpressions, bounds: Bounds) -> Expr:
    """True if a column's number is out of range, and otherwise false or NULL."""
    value = values.value(bounds.column)
    double = values.dialect.double
    outside = [_is_in_gap(values, value, start, stop) for start, stop in bounds.gaps]
    if math.isfinite(bounds.low):
        outside = [s.lt(value, double(bounds.low)), s.gt(value, double(bounds.high)), *outside]
    # NaN compares above every number, so it must be ruled out like the codes.
    is_present = s.negate(values.dialect.is_missing(value))
    return s.all_of(s.any_of(*outside), is_present, *(s.ne(value, double(code)) for code in bounds.special))


def _is_in_gap(values: ValueExpressions, value: Expr, start: float, stop: float) -> Expr:
    conditions = []
    if math.isfinite(start):
        conditions.append(s.ge(value, values.dialect.double(start)))
    if math.isfinite(stop):
        conditions.append(s.lt(value, values.dialect.double(stop)))
    return s.all_of(*conditions) if conditions else s.negate(s.is_null(value))


def is_unlabelled_value(values: ValueExpressions, unlabelled: UnlabelledValues) -> Expr:
    """True if a feature has one of these values, and otherwise false or NULL."""
    return s.eq(values.lookup(unlabelled.categories, unlabelled.flags), 1)


def out_of_range(values: ValueExpressions, fitted: Fitted) -> Expr | None:
    """Whether any of a row's numbers is out of range, or None if the model has no bounds."""
    conditions = [is_beyond(values, bounds) for bounds in bounds_of(fitted)]
    return s.any_of(*conditions) if conditions else None


def unseen_value(values: ValueExpressions, fitted: Fitted, in_no_bin: Expr) -> Expr:
    """Whether a row has a value that is `in_no_bin`, or one that no labelled row had."""
    return s.any_of(in_no_bin, *(is_unlabelled_value(values, entry) for entry in unlabelled_values_of(fitted)))


def mostly_missing(values: ValueExpressions, fitted: Fitted, in_no_bin: Expr | None = None) -> Expr | None:
    """Whether a row lacks over half of the usual features, or None if there are none.

    `in_no_bin`, whether any of the row's values has no bin, only saves work.
    """
    usual = usual_features(fitted)
    if not usual:
        return None
    half = len(usual) // 2
    lacks_most = s.gt(s.add(*(s.case([(is_missing(values, bins.column), 1)], 0) for bins in usual)), half)
    # If at most half of them have a missing bin, then a row that lacks more has a value in no bin.
    if in_no_bin is not None and sum(bins.missing_bin is not None for bins in usual) <= half:
        return s.case([(in_no_bin, lacks_most)])
    return lacks_most
