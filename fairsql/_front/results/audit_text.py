"""What a printed audit or comparison says."""

from collections.abc import Mapping
from typing import Any

from fairsql._front.results.audit_figures import AuditFigures
from fairsql._front.results.display import Block, Facts, Grid, count, figure
from fairsql._model.notes import texts

CAVEATS = ("undecided", "set_aside", "selective_labels", "reference")  # the notes that change what a figure covers
_MOST_LEFT_OUT = 4


def audit_blocks(audit: AuditFigures) -> list[Block]:
    outcomes, parts = audit._outcomes, [*audit._alone, audit]
    blocks: list[Block] = [f"Audit of {outcomes.title}", Facts(audit_facts(audit))]
    for part in parts:
        blocks += [group_grid(part), *detail_grids(part)]
    if outcomes.by:
        blocks.append(slice_grid(audit))
    if any(audit.groups["small"].to_pylist()):
        blocks.append("* Under 2% of the rows.")
    caveats = [note for note in audit._notes if note.kind in CAVEATS and not note.warning]
    others = texts([note for note in audit._notes if note not in caveats], warnings=False)
    return [
        *blocks,
        " ".join([*others, "Ranges are 95% intervals."]),
        *([Facts([("Note:", note.text) for note in caveats])] if caveats else ()),
        *(f"Warning: {text}" for text in texts(audit._notes, warnings=True)),
    ]


def rate_name(audit: AuditFigures) -> str:
    scoring = audit._outcomes.scoring
    return "scoring rate" if scoring and scoring.decides else "selection rate"


def left_out(audit: AuditFigures, most: int = _MOST_LEFT_OUT) -> str:
    """The groups that the gap and the ratio do not speak for: their names, or how many there are."""
    comparison = audit._standing
    reasons = comparison.left_out
    if len(reasons) > most:
        return (
            f"{len(reasons):,} groups, {comparison.counts[list(reasons)].sum() / comparison.counts.sum():.1%} of rows"
        )
    return ", ".join(f"{comparison.groups.show(group)} ({reason})" for group, reason in reasons.items())


def with_interval(value: float | None, interval: tuple[float, float] | None) -> str:
    return figure(value) if value is None or interval is None else f"{value:.3f} ({interval[0]:.3f}-{interval[1]:.3f})"


def audit_facts(audit: AuditFigures) -> list[tuple[str, str]]:
    """The overall figures; of the undefined ones, only the gap and the ratio are listed."""
    rows = count(audit.rows)
    if audit.unscored:
        rows += f"; {count(audit.unscored)} with no {'decision' if rate_name(audit) == 'selection rate' else 'score'}"
    if audit.unknown_group:
        rows += f"; {count(audit.unknown_group)} with no known group"
    facts = [
        ("rows", rows),
        ("accuracy", figure(audit.accuracy)),
        (rate_name(audit), figure(audit.selection_rate)),
        ("parity gap", with_interval(audit.parity_gap, audit.parity_gap_interval)),
        ("impact ratio", with_interval(audit.impact_ratio, audit.impact_ratio_interval)),
        ("four-fifths rule", audit.four_fifths),
        ("groups left out", left_out(audit) or "-"),
        ("equal-opportunity gap", figure(audit.equal_opportunity_gap)),
        ("equalised-odds gap", figure(audit.equalized_odds_gap)),
        ("AUC", figure(audit.auc)),
        ("KS", figure(audit.ks)),
        ("discrimination score", _explained(audit.discrimination_score, "+.3f", "the privileged rate less the other")),
        ("NPI", _explained(audit.npi, ".2e", "how much a decision tells of the group, from 0 to 1")),
        ("eta", _explained(audit.eta, ".3f", "the most that a group is over-represented in a decision")),
    ]
    return [(name, text) for name, text in facts if text != "-" or name in ("parity gap", "impact ratio")]


def _explained(value: float | None, form: str, meaning: str) -> str:
    return "-" if value is None else f"{figure(value, form)}: {meaning}"


def group_grid(audit: AuditFigures, *, with_errors: bool = True) -> Grid:
    groups = audit._outcomes.groups
    labelled = {"TPR": "true_positive_rate", "FPR": "false_positive_rate", "accuracy": "accuracy"}
    rates = labelled if with_errors and has_errors(audit) else {}
    unscored = ["unscored"] if audit.unscored else []
    rows = [
        [
            groups.show(group) + " *" * row["small"],
            *(count(row[name]) for name in ("rows", *unscored, "selected")),
            _rate(row, "selection_rate"),
            figure(row["impact_ratio"]),
            row["four_fifths"] or "set aside",
            *(figure(row[name]) for name in rates.values()),
        ]
        for group, row in enumerate(audit.groups.to_pylist())
    ]
    header = [" / ".join(groups.names), "rows", *unscored, "selected", rate_name(audit), "ratio", "four-fifths"]
    return Grid([*header, *rates], rows)


def has_errors(audit: AuditFigures) -> bool:
    return bool(audit.groups["accuracy"].null_count < audit.groups.num_rows)


def detail_grids(audit: AuditFigures) -> list[Grid]:
    """Each group against the reference, and the figures of a score."""
    rows, scoring = audit.groups.to_pylist(), audit._outcomes.scoring
    tests = {
        "shortfall": [figure(row["shortfall"], ",.1f") for row in rows],
        "p-value": ["reference" if row["reference"] else _p(row["p_value"]) for row in rows],
    }
    if audit._outcomes.strata:
        tests["odds ratio, controlled"] = [_rate(row, "odds_ratio") for row in rows]
        tests["its p-value"] = [_p(row["controlled_p_value"]) for row in rows]
        tests["rows compared"] = [count(row["controlled_rows"]) for row in rows]
    forms = {"AUC": ("auc", ".3f"), "KS": ("ks", ".3f")}
    if scoring:
        rates = {} if scoring.decides else {"scoring rate": ("scoring_rate", ".3f"), "ratio": ("scoring_ratio", ".3f")}
        mean = "#.4g" if abs(scoring.median) < 100 else ",.1f"
        forms = {"mean score": ("mean_score", mean), "SMD": ("smd", "+.3f"), **rates, **forms}
    scores = {heading: [figure(row[name], form) for row in rows] for heading, (name, form) in forms.items()}
    # Beside a decision, a score may have another reference, so it gets a table of its own.
    tables = [tests, scores] if scoring and not scoring.decides else [tests | scores]
    groups, grids = audit._outcomes.groups, []
    for table in tables:
        if cells := {heading: own for heading, own in table.items() if set(own) != {"-"}}:
            lines = [[groups.show(g), *(own[g] for own in cells.values())] for g in range(len(rows))]
            grids.append(Grid([" / ".join(groups.names), *cells], lines))
    return grids


def _p(value: float | None) -> str:
    return "<0.001" if value is not None and value < 0.001 else figure(value)


def error_grid(audit: AuditFigures) -> Grid:
    groups, rates = audit._outcomes.groups, ("true_positive_rate", "false_positive_rate", "precision", "accuracy")
    rows = [[groups.show(g), *(_rate(row, name) for name in rates)] for g, row in enumerate(audit.groups.to_pylist())]
    return Grid([" / ".join(groups.names), "true-positive rate", "false-positive rate", "precision", "accuracy"], rows)


def _rate(row: Mapping[str, Any], name: str) -> str:
    return with_interval(row[name], (row[f"{name}_low"], row[f"{name}_high"]))


def slice_grid(audit: AuditFigures) -> Grid:
    slices, parts = audit._outcomes.by, list(audit.by.values())
    assert slices
    missed = [left_out(part, 1) for part in parts]
    rows = [
        [
            slices.show(i),
            count(part.rows),
            figure(part.selection_rate),
            with_interval(part.parity_gap, part.parity_gap_interval),
            with_interval(part.impact_ratio, part.impact_ratio_interval),
            part.four_fifths,
        ]
        for i, part in enumerate(parts)
    ]
    header = [" / ".join(slices.names), "rows", rate_name(audit), "parity gap", "impact ratio", "four-fifths"]
    if not any(missed):
        return Grid(header, rows)
    return Grid([*header, "left out"], [[*row, own] for row, own in zip(rows, missed, strict=True)])


def comparison_blocks(title: str, audits: Mapping[str, AuditFigures], skipped: Mapping[str, str]) -> list[Block]:
    rows = [
        [
            method,
            figure(audit.accuracy),
            figure(audit.discrimination_score, "+.3f"),
            figure(audit.npi, ".2e"),
            figure(audit.parity_gap),
            figure(audit.impact_ratio),
            figure(audit.selection_rate),
        ]
        for method, audit in audits.items()
    ]
    header = ["method", "accuracy", "discrimination", "NPI", "parity gap", "impact ratio", "selection rate"]
    said: dict[str, list[str]] = {}
    for method, audit in audits.items():
        for note in audit._notes:
            if note.kind in ("direction", "labels", *CAVEATS) and not note.warning:
                said.setdefault(note.text, []).append(method)
    notes = [text if len(methods) == len(audits) else f"{', '.join(methods)}: {text}" for text, methods in said.items()]
    notes.append(
        "Discrimination is the privileged group's rate less the other's. "
        "NPI is how much a decision tells of the group, from 0 to 1."
    )
    return [title, Grid(header, rows), *notes, *(f"Not run: {method} {why}." for method, why in skipped.items())]
