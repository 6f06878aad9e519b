"""An audit's tables as a workbook, or stacked in one CSV file."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import Any

from fairsql._engines.local_files import local_path, replacing
from fairsql._engines.spreadsheets import Sheet, write_csv, write_xlsx
from fairsql._front.results.audit_figures import AuditFigures, group_figures
from fairsql._model.errors import FairSQLError

ENDINGS = (".xlsx", ".csv")
_OVERALL = (
    "rows", "unscored", "unknown_group", "selection_rate", "parity_gap", "impact_ratio", "four_fifths", "accuracy",
    "equal_opportunity_gap", "equalized_odds_gap", "auc", "ks",
)  # fmt: skip
_FIRST = ("rows", "selected", "selection_rate", "impact_ratio", "four_fifths", "scoring_rate", "scoring_ratio")
_COUNTS = ("rows", "selected", "unscored", "unknown_group", "labelled", "controlled_rows")
_LONGEST_SHEET_NAME = 31

Row = dict[str, Any]


def save_audit(audit: AuditFigures, path: str | os.PathLike[str]) -> None:
    ending = local_path(path).suffix.lower()
    if ending not in ENDINGS:
        raise FairSQLError(
            f"Tables are saved as .xlsx or .csv, and {os.fspath(path)!r} is neither. For HTML, use report."
        )
    with replacing(path) as draft:
        if ending == ".xlsx":
            write_xlsx(draft, _sheets(audit))
        else:
            counted = " ".join(note.text for note in audit._notes if note.kind == "direction" and not note.warning)
            rows = [row | {"counted": counted} for row in _stacked(audit, whole=True)]
            write_csv(draft, _sheet("audit", rows))


def _sheets(audit: AuditFigures) -> Iterator[Sheet]:
    parts = [*audit._alone, audit]
    yield _sheet("Summary", [{"groups": _heading(part), **_overall(part)} for part in parts])
    taken: set[str] = set()
    for part in parts:
        # Ours all start with another word, so only these can clash with each other.
        name = re.sub(r"[^\w -]", "_", f"By {' and '.join(part._outcomes.groups.names)}")[:_LONGEST_SHEET_NAME]
        name = f"{name[:-2]} {len(taken) + 1}" if name.lower() in taken else name
        taken.add(name.lower())
        keys = part.groups.column_names[: len(part._outcomes.groups.columns)]
        yield _sheet(name, part.groups.to_pylist(), keys)
    if slices := audit._outcomes.by:
        rows = [{"slice": slices.show(i), **_overall(part)} for i, part in enumerate(audit.by.values())]
        yield _sheet("Slices", rows)
        yield _sheet("Slices by group", list(_stacked(audit, whole=False)))
    if audit.bands:
        yield _sheet("Bands", audit.bands.to_pylist(), ["band", "low", "high"])
    said = [
        f"Audit of {audit._outcomes.title}.",
        *(f"Warning: {n.text}" if n.warning else n.text for n in audit._notes),
    ]
    if slices:
        said.append(f"Slices are by {' / '.join(slices.names)}.")
    said.append("Columns that end in _low and _high are 95% intervals. An empty cell or an absent column is undefined.")
    yield Sheet("What was counted", ["note"], [[text] for text in said])


def _heading(audit: AuditFigures) -> str:
    return " / ".join(audit._outcomes.groups.names)


def _overall(audit: AuditFigures) -> Row:
    row = {}
    for name in _OVERALL:
        row[name] = getattr(audit, name)
        if name in ("parity_gap", "impact_ratio"):
            row[f"{name}_low"], row[f"{name}_high"] = getattr(audit, f"{name}_interval") or (None, None)
    comparison = audit._standing
    return row | {"left_out": ", ".join(map(comparison.groups.show, comparison.left_out)) or None}


def _stacked(audit: AuditFigures, *, whole: bool) -> Iterator[Row]:
    """Each group of each table. The whole table's rows have no slice."""
    slices = audit._outcomes.by
    named = [(slices.show(i), part) for i, part in enumerate(audit.by.values())] if slices else []
    for name, own in [(None, audit), *named] if whole else named:
        for part in (*own._alone, own):
            figures = {key: values.to_pylist() for key, values in group_figures(part._outcomes).items()}
            groups = part._outcomes.groups
            for g in range(len(groups)):
                keys = {"slice": name, "groups": _heading(part), "group": groups.show(g)}
                yield keys | {key: values[g] for key, values in figures.items()}


def _sheet(name: str, rows: Sequence[Row], keys: Sequence[str] = ("slice", "groups", "group")) -> Sheet:
    """The names, then the main figures, then the rest; without the figures that are undefined throughout."""
    order = [*keys, *_FIRST] if "selected" in rows[0] else list(keys)
    header = [key for key in dict.fromkeys([*order, *rows[0]]) if any(row.get(key) is not None for row in rows)]
    formats = {key: _format(key, rows) for key in header if key not in keys}
    return Sheet(name, header, ([row[key] for key in header] for row in rows), formats)


def _format(column: str, rows: Sequence[Row]) -> str:
    if column in _COUNTS:
        return "#,##0" if all(float(row[column] or 0).is_integer() for row in rows) else "#,##0.00"
    if column.endswith("p_value"):
        return "[<0.0001]0.0E+00;0.0000"
    if re.match(r".*_rate|.*_gap|accuracy|precision", column):
        return "0.0%"
    return "#,##0.0" if column == "shortfall" else "0.000"
