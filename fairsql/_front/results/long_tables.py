"""`Audit.table` and `Check.table`: every figure in one long table, whose columns depend only on `by=`.

Runs are appended to one another in a user's database. So each column is always there and always has the same type, and
a change to these lists makes an append to an older table fail.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from fairsql._audit.slices import Slices
from fairsql._front.results import tables
from fairsql._front.summaries.display import heading_of
from fairsql._jobs.figures import unclashed
from fairsql._roles.groups import unknown_groups

if TYPE_CHECKING:
    from fairsql._front.results.audit import Audit
    from fairsql._front.results.check import Check

Row = dict[str, Any]
Judge = Callable[["Audit"], Sequence[str]]  # returns a sentence for each gate that an audit fails

_MOST_PROBLEMS = 25


def _numbers(*names: str) -> dict[str, pa.DataType]:
    # Counts too are floats, since weights and probabilities make fractions of them.
    return dict.fromkeys(names, pa.float64())


def _texts(*names: str) -> dict[str, pa.DataType]:
    return dict.fromkeys(names, pa.string())


def _flags(*names: str) -> dict[str, pa.DataType]:
    return dict.fromkeys(names, pa.bool_())


def _with_intervals(*names: str) -> dict[str, pa.DataType]:
    return _numbers(*(name + end for name in names for end in ("", "_low", "_high")))


def _overall(columns: Mapping[str, Any]) -> dict[str, Any]:
    return {f"overall_{name}": value for name, value in columns.items()}


_OF_THE_RUN = _flags("ok") | _texts("problems", "notes", "model", "source")
_AUDIT_OVERALL = {
    **_numbers("rows", "unscored", "unknown_group", "selection_rate"),
    **_with_intervals("parity_gap", "impact_ratio"),
    **_texts("four_fifths"),
    **_numbers("accuracy", "equal_opportunity_gap", "equalized_odds_gap", "auc", "ks"),
    **_numbers("discrimination_score", "npi", "eta"),
}
_AUDIT_COLUMNS = {
    **_texts("level", "stage", "attribute", "group_name", "unit"),
    **_flags("estimated"),
    **_numbers("rows", "selected", "unscored"),
    **_with_intervals("selection_rate", "impact_ratio"),
    **_texts("four_fifths", "set_aside"),
    **_flags("flagged", "small", "reference"),
    **_numbers("p_value", "z_score", "shortfall", "weighted_rate", "weighted_ratio"),
    **_with_intervals("true_positive_rate", "false_positive_rate", "precision", "accuracy"),
    **_numbers("auc", "ks", "mean_score", "smd", "scoring_rate", "scoring_ratio"),
    **_with_intervals("odds_ratio"),
    **_numbers("controlled_p_value", "controlled_rows", "controlled_shortfall"),
    **_overall(_AUDIT_OVERALL),
    **_OF_THE_RUN,
}
_CHECK_OVERALL = {
    **_numbers("rows", "unscored", "unknown_group", "out_of_range", "mostly_missing", "selection_rate", "parity_gap"),
    **_numbers("score_psi", "accuracy", "auc", "accuracy_change", "auc_change"),
}
_CHECK_GROUP = _numbers("rows", "selected", "selection_rate", "fitted_rate")
_CHECK_COLUMNS = {
    **_texts("level", "attribute", "group_name", "set_aside", "feature"),
    **_flags("moved"),
    **_CHECK_GROUP,
    **_numbers("psi", "unseen", "missing", "fitted_missing", "out_of_range"),
    **_overall(_CHECK_OVERALL),
    **_OF_THE_RUN,
}


def audit_table(audit: Audit, judge: Judge | None = None) -> pa.Table:
    """Return a row for each slice, stage, attribute and group. Without a `judge`, no gate was set."""
    outcomes = audit._outcomes
    run = {"model": outcomes.model, "source": outcomes.title}
    rows_by_slice = []
    for sliced in (audit, *audit.by.values()):
        verdict = _verdict(judge(sliced)) if judge else {}
        rows_by_slice.append([row | verdict | run for row in _audit_rows(sliced)])
    return _long_table(outcomes.by, rows_by_slice, _AUDIT_COLUMNS)


def check_table(check: Check) -> pa.Table:
    """Return a row for each slice and group, and for each slice and feature."""
    run = {"model": check._fitted.rule.id, "source": check._batch.table}
    rows_by_slice = [[row | run for row in _check_rows(sliced)] for sliced in (check, *check.by.values())]
    return _long_table(check._batch.by, rows_by_slice, _CHECK_COLUMNS)


def _audit_rows(audit: Audit) -> Iterator[Row]:
    for step, stage in [(None, audit), *audit.stages.items()]:
        for grouping in stage._groupings:
            groups = grouping._outcomes.groups
            shared = {
                "stage": None if step is None else str(step),
                "attribute": heading_of(groups),
                "unit": grouping._outcomes.noun,
                "estimated": grouping._outcomes.moments is not None,
                "notes": " ".join(grouping.notes),
                **_overall(_overall_figures(grouping)),
            }
            intervals = grouping._comparison.ratio_intervals
            for group, figures in enumerate(pa.table(grouping._group_figures).to_pylist()):
                low, high = intervals[group] or (None, None)
                ratio_interval = {"impact_ratio_low": low, "impact_ratio_high": high}
                yield {"group_name": groups.show(group), **shared, **figures, **ratio_interval}


def _overall_figures(audit: Audit) -> Row:
    figures = {name: getattr(audit, name) for name in _AUDIT_OVERALL if not name.endswith(("_low", "_high"))}
    for name in ("parity_gap", "impact_ratio"):
        figures[f"{name}_low"], figures[f"{name}_high"] = getattr(audit, f"{name}_interval") or (None, None)
    return figures


def _check_rows(check: Check) -> Iterator[Row]:
    overall = _overall({name: getattr(check, name) for name in _CHECK_OVERALL})
    shared = overall | _verdict(check.problems) | {"notes": " ".join(check.notes)}
    groups = check._fitted.rule.groups
    unknown = unknown_groups(check._fitted)
    for group, figures in enumerate(check.groups.select([*_CHECK_GROUP, "moved"]).to_pylist()):
        names = {"attribute": heading_of(groups), "group_name": groups.show(group)}
        yield names | {"set_aside": "unknown" if group in unknown else None} | figures | shared
    for figures in check.features.to_pylist():
        yield figures | shared


def _verdict(problems: Sequence[str]) -> Row:
    more = len(problems) - _MOST_PROBLEMS
    lines = [*problems[:_MOST_PROBLEMS], *([f"And {more:,} more."] if more > 0 else [])]
    return {"ok": not problems, "problems": " ".join(lines) or None}


def _long_table(slices: Slices | None, rows_by_slice: list[list[Row]], columns: Mapping[str, pa.DataType]) -> pa.Table:
    """Stack the whole table's rows, which come first, and each slice's. The slices' own columns lead."""
    indexes = [None, *range(len(rows_by_slice) - 1)]
    pairs = [(index, row) for index, rows in zip(indexes, rows_by_slice, strict=True) for row in rows]
    keys = {}
    if slices:
        values = tables.key_columns(slices.keys, [index for index, _ in pairs]).values()
        keys = dict(zip(slices.names, values, strict=True))
    rows = [row | {"level": "table" if index is None else "slice"} for index, row in pairs]
    figures = pa.Table.from_pylist(rows, pa.schema(columns))
    return pa.table(keys | {unclashed(name, list(keys)): figures[name] for name in columns})
