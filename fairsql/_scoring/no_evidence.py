"""Count the training rows that are unlike any labelled row, and warn of them."""

import math
from collections.abc import Sequence

from msgspec.structs import replace

from fairsql._counting.rows import Rows, whole_sum
from fairsql._features.evidence import MANY_ROWS, row_weight
from fairsql._model.arrays import UNKNOWN
from fairsql._model.bins import Ranges
from fairsql._model.columns import Column
from fairsql._model.errors import listing
from fairsql._model.fitted import Fitted, NoEvidence
from fairsql._model.notes import Note
from fairsql._scoring import statuses
from fairsql._sql import syntax as s
from fairsql._sql.syntax import Expr

_MOST_SHOWN = 4


def with_rows_lacking_evidence(fitted: Fitted, rows: Rows) -> Fitted:
    """Return a new model with the count of its training rows that lack evidence, and a note or a warning of them.

    That takes one pass, and only if some rows have no label and the counts by bin leave room for such rows.
    """
    if not fitted.no_evidence or not rows.totals[:, UNKNOWN].any():
        return fitted
    names = {lacking.column for lacking in fitted.no_evidence if lacking.ranges or lacking.rows_out_of_range}
    beyond = {
        bounds.column: statuses.is_beyond(rows.values, bounds)
        for bounds in statuses.bounds_of(fitted)
        if bounds.column.name in names
    }
    unseen = {
        entry.categories.column: statuses.is_unlabelled_value(rows.values, entry)
        for entry in statuses.unlabelled_values_of(fitted)
        if _may_have_rows(fitted, entry)
    }
    conditions = [*beyond.values(), *unseen.values()]
    if not conditions:
        return fitted
    total, *weights = _weights_where(rows, [s.any_of(*conditions), *conditions])
    weight_beyond = {column.name: weight for column, weight in zip(beyond, weights, strict=False)}
    no_evidence = tuple(
        replace(lacking, rows_out_of_range=weight_beyond.get(lacking.column, 0) / rows.unit)
        for lacking in fitted.no_evidence
    )
    fitted = replace(fitted, no_evidence=no_evidence)
    if not total:
        return fitted

    weight_by_column: dict[Column, int] = {}
    for column, weight in zip([*beyond, *unseen], weights, strict=True):
        if weight:
            weight_by_column[column] = weight_by_column.get(column, 0) + weight
    columns = sorted(weight_by_column, key=lambda column: -weight_by_column[column])
    applying = {"out_of_range": any(weights[: len(beyond)]), "unseen_value": any(weights[len(beyond) :])}
    note = _note(fitted, rows, total, columns, [status for status, applies in applying.items() if applies])
    return replace(fitted, notes=(*fitted.notes, note))


def _may_have_rows(fitted: Fitted, unlabelled: statuses.UnlabelledValues) -> bool:
    """Return False for special codes that no training row had, as in most features when one list serves them all."""
    feature = [bins.column for bins in fitted.rule.features].index(unlabelled.categories.column)
    bins = fitted.rule.features[feature]
    if not isinstance(bins, Ranges):
        return True
    empty = statuses.unseen_bins(fitted, feature)
    return any(code is None or bins.bin_of(float(code)) not in empty for code in unlabelled.categories.values)


def _weights_where(rows: Rows, conditions: Sequence[Expr]) -> list[int]:
    weight = rows.weight or s.node(1)
    sums = {f"weight_{i}": whole_sum(s.case([(condition, weight)], 0)) for i, condition in enumerate(conditions)}
    return [column[0].as_py() or 0 for column in rows.source.fetch(s.select(sums, rows.relation)).columns]


def _note(fitted: Fitted, rows: Rows, weight: int, columns: Sequence[Column], applying: list[str]) -> Note:
    by_name = {lacking.column: lacking for lacking in fitted.no_evidence}
    shown = [f"{column.name!r} {_described(column, by_name[column.name])}" for column in columns[:_MOST_SHOWN]]
    if len(columns) > _MOST_SHOWN:
        shown.append(f"and more in {listing(column.name for column in columns[_MOST_SHOWN:])}")
    text = (
        f"{weight / rows.unit:,.10g} of the {rows.totals.sum() / rows.unit:,.10g} rows "
        f"({weight / rows.totals.sum():.1%}) have a value that no labelled row has: {'; '.join(shown)}. The labels say "
        f"nothing about such applicants, so their status is {' or '.join(applying)}. They still get a decision, "
        f"unless you score with undecided={applying}."
    )
    return Note("no_evidence", text, warning=weight >= MANY_ROWS * row_weight(rows))


def _described(column: Column, lacking: NoEvidence) -> str:
    phrases = [_described_range(column, start, stop) for start, stop in lacking.ranges[:_MOST_SHOWN]]
    if present := [column.show(value) for value in lacking.values if value is not None]:
        phrases.append(listing(present, _MOST_SHOWN))
    if None in lacking.values:
        phrases.append("missing")
    if lacking.other:
        phrases.append("in the bin 'other'")
    return "is " + (" or ".join(phrases) or "far beyond the labelled range")


def _described_range(column: Column, start: float, stop: float) -> str:
    def show(edge: float) -> str:
        return f"{edge:.7g}" if column.family == "number" else column.show(edge)

    if math.isinf(start):
        return "any value" if math.isinf(stop) else f"under {show(stop)}"
    return f"over {show(start)}" if math.isinf(stop) else f"between {show(start)} and {show(stop)}"
