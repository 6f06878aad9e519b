"""Save an audit's tables as the sheets of a workbook, or stacked in one CSV file."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from fairsql._engines.local_files import atomic_write, local_path
from fairsql._engines.spreadsheets import LaidOutSheet, Sheet, write_csv, write_xlsx
from fairsql._front.results.handover import findings_sheet, tables_sheet
from fairsql._front.summaries.audit import FLAGGED, group_verdicts, overall_verdict
from fairsql._front.summaries.display import heading_of, note_line
from fairsql._model.errors import FairSQLError

if TYPE_CHECKING:
    from fairsql._front.results.audit import Audit

TABLE_SUFFIXES = (".xlsx", ".csv")
_OVERALL_FIGURES = (
    "rows", "unscored", "unknown_group", "selection_rate", "parity_gap", "impact_ratio", "four_fifths", "accuracy",
    "equal_opportunity_gap", "equalized_odds_gap", "auc", "ks",
)  # fmt: skip
_MAIN_FIGURES = ("rows", "selected", "selection_rate", "impact_ratio", "four_fifths", "scoring_rate", "scoring_ratio")
_COUNTS = ("rows", "selected", "unscored", "unknown_group", "labelled", "controlled_rows")
_MAX_SHEET_NAME = 31  # Excel's limit

Row = dict[str, Any]


def save_audit(audit: Audit, path: str | os.PathLike[str]) -> None:
    suffix = local_path(path).suffix.lower()
    if suffix not in TABLE_SUFFIXES:
        raise FairSQLError(
            f"Tables are saved as .xlsx or .csv, and {os.fspath(path)!r} is neither. For HTML, use report."
        )
    with atomic_write(path) as draft:
        if suffix == ".xlsx":
            write_xlsx(draft, _sheets(audit), font="Arial")  # as wide on every system, so the layout holds
        else:
            write_csv(draft, _stacked_sheet(audit))


def _stacked_sheet(audit: Audit) -> Sheet:
    """Every group of the whole table, of each slice and of each step. Each row also says what counted as selected."""
    counted = _counted(audit)
    rows = [*_group_rows(audit, slice_name=None), *_group_rows_of_slices(audit)]
    rows = [row | {"counted": counted, "stage": None} for row in rows]
    for row in _group_rows_of_stages(audit):
        rows.append(row | {"counted": _counted(audit.stages[row["stage"]]), "stage": str(row["stage"])})
    return _sheet("audit", rows)


def _counted(audit: Audit) -> str:
    return " ".join(note.text for note in audit._notes if note.kind in ("direction", "estimated") and not note.warning)


def _sheets(audit: Audit) -> Iterator[Sheet | LaidOutSheet]:
    """Programs read the sheets up to the notes by their positions, so newer ones follow them."""
    groupings = audit._groupings
    summary = [{"groups": heading_of(grouping._outcomes.groups), **_overall_row(grouping)} for grouping in groupings]
    yield _sheet("Summary", summary)
    yield from _group_sheets(groupings)
    if slices := audit._outcomes.by:
        rows = [{"slice": slices.show(i), **_overall_row(sliced)} for i, sliced in enumerate(audit.by.values())]
        yield _sheet("Slices", rows)
        yield _sheet("Slices by group", list(_group_rows_of_slices(audit)))
    if audit.bands:
        yield _sheet("Bands", audit.bands.to_pylist(), ["band", "low", "high"])
    yield _notes_sheet(audit)
    yield findings_sheet(audit)
    yield tables_sheet(audit)
    if audit.stages:
        yield _sheet("Stages by group", list(_group_rows_of_stages(audit)), ("stage", "slice", "groups", "group"))


def _group_sheets(groupings: Sequence[Audit]) -> Iterator[Sheet]:
    # No other sheet's name starts with "By", so these can clash only with each other.
    taken: set[str] = set()
    for audit in groupings:
        sensitive = audit._outcomes.groups.names
        name = re.sub(r"[^\w -]", "_", f"By {' and '.join(sensitive)}")[:_MAX_SHEET_NAME]
        if name.lower() in taken:
            name = f"{name[:-2]} {len(taken) + 1}"
        taken.add(name.lower())
        rows = [row | _words(audit, group) | row for group, row in enumerate(audit.groups.to_pylist())]
        yield _sheet(name, rows, audit.groups.column_names[: len(sensitive)])


def _notes_sheet(audit: Audit) -> Sheet:
    lines = [f"Audit of {audit._outcomes.title}.", *map(note_line, audit._notes)]
    if slices := audit._outcomes.by:
        lines.append(f"Slices are by {heading_of(slices)}.")
    lines.append(
        "Columns that end in _low and _high are 95% intervals. An empty cell or an absent column is undefined."
    )
    return Sheet("What was counted", ["note"], [[line] for line in lines], fits_page=True)


def _overall_row(audit: Audit) -> Row:
    row = {}
    for name in _OVERALL_FIGURES:
        row[name] = getattr(audit, name)
        if name in ("parity_gap", "impact_ratio"):
            row[f"{name}_low"], row[f"{name}_high"] = getattr(audit, f"{name}_interval") or (None, None)
    left_out = [comparison.groups.show(group) for comparison in audit._comparisons for group in comparison.left_out]
    estimated = [heading_of(each._outcomes.groups) for each in audit._attributes if each._outcomes.moments]
    finding = FLAGGED if overall_verdict(audit) == FLAGGED else None
    return row | {
        "left_out": ", ".join(left_out) or None,
        "estimated": ", ".join(estimated) or None,
        "finding": finding,
    }


def _words(audit: Audit, group: int) -> Row:
    """What a person needs beside the columns that programs read: a name for a blank, and what a flag means."""
    groups = audit._outcomes.groups
    return {
        "finding": FLAGGED if group_verdicts(audit)[group] == FLAGGED else None,
        "label": groups.label(group) if None in groups.members[group] else None,
    }


def _group_rows_of_stages(audit: Audit) -> Iterator[Row]:
    for step, stage in audit.stages.items():
        for row in (*_group_rows(stage, slice_name=None), *_group_rows_of_slices(stage)):
            yield {"stage": step, **row}


def _group_rows_of_slices(audit: Audit) -> Iterator[Row]:
    if slices := audit._outcomes.by:
        for i, sliced in enumerate(audit.by.values()):
            yield from _group_rows(sliced, slices.show(i))


def _group_rows(audit: Audit, slice_name: str | None) -> Iterator[Row]:
    """A row for each group of each sensitive column alone, and then for each of their combinations."""
    for grouping in audit._groupings:
        figures = {name: values.to_pylist() for name, values in grouping._group_figures.items()}
        groups = grouping._outcomes.groups
        for group in range(len(groups)):
            keys = {"slice": slice_name, "groups": heading_of(groups), "group": groups.show(group)}
            yield keys | {name: values[group] for name, values in figures.items()} | _words(grouping, group)


def _sheet(name: str, rows: Sequence[Row], keys: Sequence[str] = ("slice", "groups", "group")) -> Sheet:
    """A sheet with the keys first, then the main figures, then the rest. Wholly empty columns are dropped."""
    leading = [*keys, *_MAIN_FIGURES] if "selected" in rows[0] else keys
    columns = dict.fromkeys([*leading, *(column for row in rows for column in row)])
    header = [column for column in columns if any(row.get(column) is not None for row in rows)]
    formats = {column: _number_format(column, rows) for column in header if column not in keys}
    return Sheet(name, header, ([row.get(column) for column in header] for row in rows), formats, fits_page=True)


def _number_format(column: str, rows: Sequence[Row]) -> str:
    if column in _COUNTS:
        return "#,##0" if all(float(row[column] or 0).is_integer() for row in rows) else "#,##0.00"
    if column.endswith("p_value"):
        return "[<0.0001]0.0E+00;0.0000"
    if re.match(r".*_rate|.*_gap|accuracy|precision", column):
        return "0.0%"
    return "#,##0.0" if column.endswith("shortfall") else "0.000"
