"""The sheets of an audit's workbook that are written for people: its findings in words, and its tables to print."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING, Any

from fairsql._engines.spreadsheets import Cell, LaidOutSheet, row_height
from fairsql._front.report import findings
from fairsql._front.summaries.audit import (
    ADVERSE,
    CAVEATS,
    group_verdicts,
    has_error_rates,
    overall_verdict,
    rate_name,
    step_name,
)
from fairsql._front.summaries.display import heading_of
from fairsql._model.arrays import YES
from fairsql._roles.groups import UNKNOWN_VALUE

if TYPE_CHECKING:
    from fairsql._front.results.audit import Audit

_TEXT_WIDTH = 104  # in characters, as are the next
_NAME_WIDTH = 30
_WIDTHS = (_NAME_WIDTH, 10, 11, 10, 9, 10, 9, 9, 22)
_PAGE_HEIGHT = 800  # in points, before the sheet is shrunk to the width of a page
_ROWS_PER_TABLE = 45  # a longer table is continued under a new heading
_LONGEST_PARAGRAPH = 1500  # Excel limits a row's height

_TITLE = {"bold": True, "font_size": 15, "text_wrap": True}
_HEADLINE = {"bold": True, "font_size": 12, "text_wrap": True}
_HEADING = {"bold": True, "font_size": 12, "font_color": "#1f4e79"}
_TEXT = {"text_wrap": True, "valign": "top"}
_COLUMN_HEADING = {"bold": True, "bottom": 1, "text_wrap": True}
_ADVERSE = {"bold": True, "font_color": "#a84300"}

_COUNT = "count"  # whole, unless weights made it a fraction
_PERCENT = "0.0%"
_RATIO = "0.000"
_P_VALUE = '[<0.001]"<0.001";0.000'
_PEOPLE = "#,##0.0"
_WORDS = "General"

Row = Mapping[str, Any]


@dataclass(frozen=True)
class _Table:
    title: str
    name_heading: str
    rows: Sequence[Row]  # each has a `name`
    columns: Sequence[tuple[str, str, str]]  # for each, its key in the rows, its heading and its number format


def findings_sheet(audit: Audit) -> LaidOutSheet:
    outcomes = audit._outcomes
    counted = [note.text for note in audit._notes if not note.warning and note.kind not in CAVEATS]
    sections = {
        "Findings": findings.audit_findings(audit),
        "Groups left out": [note.text for note in audit._notes if note.kind == "set_aside"],
        "What was counted": [*counted, *([f"Source, in full: {outcomes.query}"] if outcomes.query else [])],
        "How to read the sheet Tables": [*findings.terms(audit), findings.LIMITS],
    }
    margin = Cell(None, {})
    rows = [
        [margin, Cell(f"Audit of {outcomes.title}", _TITLE)],
        [margin, Cell(f"Made on {date.today().isoformat()}", _TEXT)],
        [],
        [margin, Cell(findings.headline(audit), _HEADLINE)],
    ]
    for heading, paragraphs in sections.items():
        if paragraphs:
            rows += [[], [margin, Cell(heading, _HEADING)]]
        for paragraph in paragraphs:
            pieces = textwrap.wrap(paragraph, _LONGEST_PARAGRAPH, replace_whitespace=False, expand_tabs=False)
            lines = [line for piece in pieces for line in piece.splitlines()]
            rows += [[Cell(None if i else "•", _TEXT), Cell(line, _TEXT)] for i, line in enumerate(lines)]
    return LaidOutSheet("Findings", [2, _TEXT_WIDTH], rows, opens_first=True)


def tables_sheet(audit: Audit) -> LaidOutSheet:
    """Return the tables one below another, with page breaks that keep each of them whole."""
    rows: list[list[Cell]] = []
    page_breaks = []
    height_on_page = 0.0
    for table in _tables(audit):
        for start in range(0, len(table.rows), _ROWS_PER_TABLE):
            shown = table.rows[start : start + _ROWS_PER_TABLE]
            title = f"{table.title}, continued" if start else table.title
            new_rows = [[Cell(title, _HEADING)], _heading_cells(table), *(_cells(table, row) for row in shown), []]
            height = sum(row_height(cells, _WIDTHS) for cells in new_rows)
            if height_on_page and height_on_page + height > _PAGE_HEIGHT:
                page_breaks.append(len(rows))
                height_on_page = 0
            height_on_page += height
            rows += new_rows
    return LaidOutSheet("Tables", _WIDTHS, rows, page_breaks)


def _heading_cells(table: _Table) -> list[Cell]:
    cells = [Cell(table.name_heading, _COLUMN_HEADING)]
    for _, heading, form in table.columns:
        cells.append(Cell(heading, _COLUMN_HEADING | _alignment(form)))
    return cells


def _cells(table: _Table, row: Row) -> list[Cell]:
    has_verdicts = any(key == "finding" for key, _, _ in table.columns)
    emphasis = _ADVERSE if has_verdicts and row["finding"] in ADVERSE else {}
    cells = [Cell(row["name"], _TEXT | emphasis)]
    for key, _, form in table.columns:
        if form == _COUNT:
            form = "#,##0" if float(row[key] or 0).is_integer() else _PEOPLE
        cells.append(Cell(row[key], {"num_format": form, "valign": "top"} | _alignment(form) | emphasis))
    return cells


def _alignment(form: str) -> dict[str, object]:
    return {"align": "left", "indent": 1} if form == _WORDS else {"align": "right"}


def _tables(audit: Audit) -> Iterator[_Table]:
    whole = f"{step_name(audit)}: " if audit.stages else ""
    for grouping in audit._groupings:
        yield from _group_tables(grouping, whole)
    for step, stage in audit.stages.items():
        for grouping in stage._groupings if stage.rows else ():
            yield from _group_tables(grouping, f"{step_name(audit, step)}: ")
    if audit.by:
        for column in audit.marginals.values():
            yield _slice_table(column, whole)
            for step, stage in column.stages.items() if len(audit.stages) > 1 else ():
                yield _slice_table(stage, f"{step_name(audit, step)}: ")


def _group_tables(audit: Audit, prefix: str) -> Iterator[_Table]:
    outcomes = audit._outcomes
    noun = outcomes.noun.capitalize()
    rate = "estimated rate" if outcomes.moments else rate_name(audit)
    columns_by_subject = {
        f"{rate}s": [
            ("decided", noun, _COUNT),
            ("selected", "Selected", _COUNT),
            ("selection_rate", rate.capitalize(), _PERCENT),
            ("impact_ratio", "Impact ratio", _RATIO),
            ("z_score", "Standard deviations", "0.00"),
            ("p_value", "p-value", _P_VALUE),
            ("shortfall", "Shortfall", _PEOPLE),
            ("finding", "Four-fifths rule", _WORDS),
        ]
    }
    if outcomes.strata and (reference := audit._comparison.reference) is not None:
        subject = f"against {outcomes.groups.label(reference)} within each {' and '.join(outcomes.strata.names)},"
        columns_by_subject[subject] = [
            ("controlled_rows", "Compared", _COUNT),
            ("odds_ratio", "Odds ratio", _RATIO),
            ("odds_ratio_low", "95% from", _RATIO),
            ("odds_ratio_high", "95% to", _RATIO),
            ("controlled_p_value", "p-value", _P_VALUE),
            ("controlled_shortfall", "Shortfall", _PEOPLE),
        ]
    if outcomes.scoring:
        columns_by_subject[outcomes.scoring.name] = [
            ("rows", noun, _COUNT),
            ("mean_score", "Mean score", "#,##0.000"),
            ("scoring_rate", "Scoring rate", _PERCENT),
            ("scoring_ratio", "Impact ratio", _RATIO),
        ]
    if has_error_rates(audit):
        columns_by_subject["errors"] = [
            ("true_positive_rate", "True positives", _PERCENT),
            ("false_positive_rate", "False positives", _PERCENT),
            ("precision", "Precision", _PERCENT),
            ("accuracy", "Accuracy", _PERCENT),
        ]
    if outcomes.moments:
        columns_by_subject["rates weighted by probability,"] = [
            ("weighted_rate", "Weighted rate", _PERCENT),
            ("weighted_ratio", "Weighted ratio", _RATIO),
        ]
    groups = outcomes.groups
    all_rows = _group_rows(audit)
    for subject, columns in columns_by_subject.items():
        keys = [key for key, _, _ in columns]
        rows = [row for row in all_rows if any(row.get(key) is not None for key in keys)]
        title = f"{prefix}{subject} by {_attribute_name(audit)}"
        yield _Table(title[0].upper() + title[1:], heading_of(groups), rows, columns)


def _attribute_name(audit: Audit) -> str:
    names = " and ".join(audit._outcomes.groups.names)
    return f"estimated {names}" if audit._outcomes.moments else names


def _group_rows(audit: Audit) -> list[dict[str, Any]]:
    outcomes = audit._outcomes
    verdicts = group_verdicts(audit)
    rows: list[dict[str, Any]] = audit.groups.to_pylist()
    for group, row in enumerate(rows):
        finding = verdicts[group]
        if row["reference"]:
            finding = "reference group"
        elif row["set_aside"] == UNKNOWN_VALUE:
            finding = "left out: unknown"
        elif row["set_aside"]:
            finding = f"left out: under {100 * (outcomes.scope.min_share or 0):g}%"
        row.update(name=outcomes.groups.label(group), finding=finding, decided=row["rows"] - row["unscored"])
    return rows


def _slice_table(audit: Audit, prefix: str) -> _Table:
    slices = audit._outcomes.by
    assert slices
    rows = []
    for index, sliced in enumerate(audit.by.values()):
        low, high = sliced.impact_ratio_interval or (None, None)
        rows.append(
            {
                "name": slices.label(index),
                "decided": sliced.rows - sliced.unscored,
                "selected": round(float(sliced._outcomes.counts[:, YES].sum()), 6),  # estimates need not add up
                "rate": sliced.selection_rate,
                "ratio": sliced.impact_ratio,
                "low": low,
                "high": high,
                "left_out": len(sliced._comparison.left_out),
                "finding": overall_verdict(sliced),
            }
        )
    columns = [
        ("decided", audit._outcomes.noun.capitalize(), _COUNT),
        ("selected", "Selected", _COUNT),
        ("rate", rate_name(audit).capitalize(), _PERCENT),
        ("ratio", "Lowest ratio", _RATIO),
        ("low", "95% from", _RATIO),
        ("high", "95% to", _RATIO),
        ("left_out", "Groups left out", _COUNT),
        ("finding", "Four-fifths rule", _WORDS),
    ]
    title = f"{prefix}impact ratios by {_attribute_name(audit)}, for each {heading_of(slices)}"
    return _Table(title[0].upper() + title[1:], heading_of(slices), rows, columns)
