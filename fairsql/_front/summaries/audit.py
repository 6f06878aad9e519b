"""What a printed audit or comparison of methods says."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from fairsql._audit.comparison import GroupComparison
from fairsql._audit.statistics import BELOW, TOO_FEW
from fairsql._front.summaries.display import (
    Block,
    Facts,
    Grid,
    column_with_interval,
    count,
    figure,
    heading_of,
    note_line,
    with_interval,
)

if TYPE_CHECKING:
    from fairsql._front.results.audit import Audit

# The kinds of note that change what a figure covers.
CAVEATS = (
    "estimated",
    "indistinct",
    "clipped",
    "attributes",
    "undecided",
    "set_aside",
    "selective_labels",
    "reference",
    "people",
    "repeated_person",
    "no_step",
)
FLAGGED = "under 0.8, significant"  # shown in place of "too few to tell" for a group that is flagged
ADVERSE = (BELOW, FLAGGED)
_MAX_NAMES_LEFT_OUT = 4
_DISCRIMINATION = "the privileged group's rate minus the other's"
_NPI = "how much a decision reveals about the group, from 0 to 1"
_ETA = "the most that a group is over-represented among the selected or the refused"

Columns = dict[str, list[str]]  # each heading's cells, one for each group


def audit_blocks(audit: Audit) -> list[Block]:
    blocks: list[Block] = [f"Audit of {audit._outcomes.title}", Facts(audit_facts(audit))]
    for grouping in audit._groupings:
        blocks += [group_grid(grouping), *detail_grids(grouping)]
    if audit.stages:
        blocks += [steps_grid(audit), *map(step_grid, audit.marginals.values())]
    if audit._outcomes.by:
        blocks += [slice_grid(audit), *adverse_slice_grids(audit)]
    if any(audit.groups["small"].to_pylist()):
        blocks.append(f"* Under 2% of the {audit._outcomes.noun}.")
    notes = [note for note in audit._notes if not note.warning]
    remarks = [note.text for note in notes if note.kind not in CAVEATS]
    blocks.append(" ".join([*remarks, "Ranges are 95% intervals."]))
    if caveats := [("Note:", note.text) for note in notes if note.kind in CAVEATS]:
        blocks.append(Facts(caveats))
    return [*blocks, *(note_line(note) for note in audit._notes if note.warning)]


def rate_name(audit: Audit) -> str:
    """What the audit's rate is called. Without decisions, it is the share that scores above the median."""
    scoring = audit._outcomes.scoring
    return "scoring rate" if scoring and scoring.decides else "selection rate"


def group_verdicts(audit: Audit) -> list[str | None]:
    """Each group's four-fifths verdict as it is shown. A flagged group is never merely "too few to tell"."""
    verdicts = zip(audit._comparison.verdicts, audit._group_figures["flagged"].to_pylist(), strict=True)
    return [FLAGGED if verdict == TOO_FEW and is_flagged else verdict for verdict, is_flagged in verdicts]


def overall_verdict(audit: Audit) -> str:
    is_flagged = any(FLAGGED in group_verdicts(attribute) for attribute in audit._attributes)
    return FLAGGED if audit.four_fifths == TOO_FEW and is_flagged else audit.four_fifths


def worst_adverse_verdict(audit: Audit) -> str | None:
    """The worst verdict by any one column or by their combinations, if it is adverse."""
    verdicts = set(map(overall_verdict, audit._groupings))
    return next((verdict for verdict in ADVERSE if verdict in verdicts), None)


def _adverse_steps(audit: Audit) -> str:
    """The steps of a funnel at which a group is below or flagged, each with its worst verdict."""
    if len(audit.stages) < 2:  # a single step is the whole funnel
        return ""
    verdicts = {step_name(audit, step): worst_adverse_verdict(stage) for step, stage in audit.stages.items()}
    return "; ".join(f"{name}: {verdict}" for name, verdict in verdicts.items() if verdict)


def step_name(audit: Audit, step: object = None) -> str:
    """A step of the funnel together with the one before, or without a step the whole funnel."""
    steps = [audit._outcomes.first_step, *audit.stages]
    if step is None:
        return f"{steps[0]} to {steps[-1]}"
    return f"{steps[steps.index(step) - 1]} to {step}"


def groups_left_out(audit: Audit, max_names: int = _MAX_NAMES_LEFT_OUT) -> str:
    """The names of the groups that the gap and the ratio leave out, or their number if there are many."""
    if not audit.rows:  # as at a step of a funnel that nobody came to
        return ""
    noun = audit._outcomes.noun
    return ", ".join(filter(None, (_left_out_of(comparison, max_names, noun) for comparison in audit._comparisons)))


def _left_out_of(comparison: GroupComparison, max_names: int, noun: str) -> str:
    reasons = comparison.left_out
    if len(reasons) > max_names:
        share = comparison.counts[list(reasons)].sum() / comparison.counts.sum()
        return f"{len(reasons):,} groups, {share:.1%} of {noun}"
    return ", ".join(f"{comparison.groups.label(group)} ({reason})" for group, reason in reasons.items())


def audit_facts(audit: Audit) -> list[tuple[str, str]]:
    """The overall figures. Undefined ones are omitted, except for the gap and the ratio."""
    rows = count(audit.rows)
    if audit.unscored:
        lacking = "decision" if rate_name(audit) == "selection rate" else "score"
        rows += f"; {count(audit.unscored)} with no {lacking}"
    if audit.unknown_group:
        rows += f"; {count(audit.unknown_group)} with no known group"
    estimated = [heading_of(each._outcomes.groups) for each in audit._attributes if each._outcomes.moments]
    facts = [
        (audit._outcomes.noun, rows),
        ("estimated, not recorded", ", ".join(estimated) or "-"),
        ("accuracy", figure(audit.accuracy)),
        (rate_name(audit), figure(audit.selection_rate)),
        ("parity gap", with_interval(audit.parity_gap, audit.parity_gap_interval)),
        ("impact ratio", with_interval(audit.impact_ratio, audit.impact_ratio_interval)),
        ("four-fifths rule", overall_verdict(audit)),
        ("at single steps", _adverse_steps(audit) or "-"),
        ("groups left out", groups_left_out(audit) or "-"),
        ("equal-opportunity gap", figure(audit.equal_opportunity_gap)),
        ("equalised-odds gap", figure(audit.equalized_odds_gap)),
        ("AUC", figure(audit.auc)),
        ("KS", figure(audit.ks)),
        ("discrimination score", _explained(audit.discrimination_score, "+.3f", _DISCRIMINATION)),
        ("NPI", _explained(audit.npi, ".2e", _NPI)),
        ("eta", _explained(audit.eta, ".3f", _ETA)),
    ]
    if not any(attribute._outcomes.groups.columns for attribute in audit._attributes):
        overall = (audit._outcomes.noun, "accuracy", rate_name(audit), "AUC", "KS")
        facts = [(name, text) for name, text in facts if name in overall]
        facts.append(("groups", "none, as the model has no sensitive column; name some with sensitive="))
    return [(name, text) for name, text in facts if text != "-" or name in ("parity gap", "impact ratio")]


def _explained(value: float | None, form: str, meaning: str) -> str:
    return "-" if value is None else f"{figure(value, form)}: {meaning}"


def has_error_rates(audit: Audit) -> bool:
    return bool(audit.groups["accuracy"].null_count < audit.groups.num_rows)


def group_grid(audit: Audit, *, with_error_rates: bool = True) -> Grid:
    groups = audit._outcomes.groups
    counts = ["rows", "unscored", "selected"] if audit.unscored else ["rows", "selected"]
    others = {"weighted rate": "weighted_rate", "weighted ratio": "weighted_ratio"} if audit._outcomes.moments else {}
    if with_error_rates and has_error_rates(audit):
        others = {"TPR": "true_positive_rate", "FPR": "false_positive_rate", "accuracy": "accuracy"}
    verdicts = group_verdicts(audit)
    lines = [
        [
            groups.label(group) + (" *" if row["small"] else ""),
            *(count(row[name]) for name in counts),
            column_with_interval(row, "selection_rate"),
            figure(row["impact_ratio"]),
            verdicts[group] or "set aside",
            *(figure(row[name]) for name in others.values()),
        ]
        for group, row in enumerate(audit.groups.to_pylist())
    ]
    rate = "estimated rate" if audit._outcomes.moments else rate_name(audit)
    return Grid([heading_of(groups), audit._outcomes.noun, *counts[1:], rate, "ratio", "four-fifths", *others], lines)


def steps_grid(audit: Audit) -> Grid:
    """A line for each step of the funnel, with its lowest ratio by each sensitive column and by their combinations."""
    lines = [
        [
            step_name(audit, step),
            heading_of(grouping._outcomes.groups),
            count(stage.rows),
            figure(stage.selection_rate),
            with_interval(grouping.impact_ratio, grouping.impact_ratio_interval),
            overall_verdict(grouping),
        ]
        for step, stage in audit.stages.items()
        for grouping in stage._groupings
    ]
    return Grid(["step", "by", audit._outcomes.noun, "rate", "impact ratio", "four-fifths"], lines, names=2)


def step_grid(audit: Audit) -> Grid:
    """A line for each step of the funnel and each group that came to it."""
    outcomes = audit._outcomes
    tests = {"p-value": "p_value"} | ({"controlled p": "controlled_p_value"} if outcomes.strata else {})
    lines = []
    for step, stage in audit.stages.items():
        verdicts = group_verdicts(stage)
        lines += [
            [
                str(step),
                stage._outcomes.groups.label(group),
                count(row["rows"]),
                count(row["selected"]),
                figure(row["selection_rate"]),
                figure(row["impact_ratio"]),
                *(_p_value(row[name]) for name in tests.values()),
                verdicts[group] or "set aside",
            ]
            for group, row in enumerate(stage.groups.to_pylist())
            if row["rows"]
        ]
    header = ["step", heading_of(outcomes.groups), outcomes.noun, "passed", "rate", "ratio", *tests, "four-fifths"]
    return Grid(header, lines, names=2)


def detail_grids(audit: Audit) -> list[Grid]:
    """Each group's tests against the reference, and the figures of its scores. Empty rows and columns are dropped."""
    scoring = audit._outcomes.scoring
    tests = _test_columns(audit)
    scores = _score_columns(audit)
    # Beside a decision, a score may have another reference group, so it gets a table of its own.
    tables = [tests, scores] if scoring and not scoring.decides else [tests | scores]
    if audit._outcomes.strata:
        tables.append(_controlled_columns(audit))
    groups = audit._outcomes.groups
    grids = []
    for table in tables:
        if columns := {heading: cells for heading, cells in table.items() if set(cells) != {"-"}}:
            names = [groups.label(group) for group in range(len(groups))]
            lines = [line for line in zip(names, *columns.values(), strict=True) if set(line[1:]) != {"-"}]
            grids.append(Grid([heading_of(groups), *columns], lines))
    return grids


def _test_columns(audit: Audit) -> Columns:
    rows = audit.groups.to_pylist()
    return {
        "shortfall": [figure(row["shortfall"], ",.1f") for row in rows],
        "z-score": [figure(row["z_score"], ".2f") for row in rows],
        "p-value": ["reference" if row["reference"] else _p_value(row["p_value"]) for row in rows],
    }


def _controlled_columns(audit: Audit) -> Columns:
    rows = audit.groups.to_pylist()
    return {
        "controlled odds ratio": [column_with_interval(row, "odds_ratio") for row in rows],
        "controlled p-value": [_p_value(row["controlled_p_value"]) for row in rows],
        "controlled shortfall": [figure(row["controlled_shortfall"], ",.1f") for row in rows],
        "compared": [count(row["controlled_rows"]) for row in rows],
    }


def _score_columns(audit: Audit) -> Columns:
    rows = audit.groups.to_pylist()

    def cells(name: str, form: str = ".3f") -> list[str]:
        return [figure(row[name], form) for row in rows]

    columns = {}
    if scoring := audit._outcomes.scoring:
        columns["mean score"] = cells("mean_score", "#.4g" if abs(scoring.median) < 100 else ",.1f")
        columns["SMD"] = cells("smd", "+.3f")
        if not scoring.decides:
            columns["scoring rate"] = cells("scoring_rate")
            columns["ratio"] = cells("scoring_ratio")
    return columns | {"AUC": cells("auc"), "KS": cells("ks")}


def _p_value(value: float | None) -> str:
    return "<0.001" if value is not None and value < 0.001 else figure(value)


def error_rate_grid(audit: Audit) -> Grid:
    groups = audit._outcomes.groups
    rates = {
        "true-positive rate": "true_positive_rate",
        "false-positive rate": "false_positive_rate",
        "precision": "precision",
        "accuracy": "accuracy",
    }
    lines = [
        [groups.label(group), *(column_with_interval(row, name) for name in rates.values())]
        for group, row in enumerate(audit.groups.to_pylist())
    ]
    return Grid([heading_of(groups), *rates], lines)


def slice_grid(audit: Audit) -> Grid:
    slices = audit._outcomes.by
    assert slices
    header = [heading_of(slices), audit._outcomes.noun, rate_name(audit), "parity gap", "impact ratio", "four-fifths"]
    lines = [
        [
            slices.label(i),
            count(sliced.rows),
            figure(sliced.selection_rate),
            with_interval(sliced.parity_gap, sliced.parity_gap_interval),
            with_interval(sliced.impact_ratio, sliced.impact_ratio_interval),
            overall_verdict(sliced),
        ]
        for i, sliced in enumerate(audit.by.values())
    ]
    left_out = [groups_left_out(sliced, max_names=1) for sliced in audit.by.values()]
    if any(left_out):
        header.append("left out")
        for line, text in zip(lines, left_out, strict=True):
            line.append(text)
    return Grid(header, lines)


def adverse_slice_grids(audit: Audit) -> list[Grid]:
    """A table of the adverse verdicts that a slice's own line can hide: by one column alone, or at a single step."""
    slices = audit._outcomes.by
    assert slices
    lines = []
    for index, sliced in enumerate(audit.by.values()):
        steps = sliced.stages if len(sliced.stages) > 1 else {}
        parts = [(None, column) for column in sliced._single_column_audits]
        parts += [(step, grouping) for step, stage in steps.items() for grouping in stage._groupings]
        lines += [
            [
                slices.label(index),
                *([step_name(audit, step)] if audit.stages else []),
                heading_of(part._outcomes.groups),
                with_interval(part.impact_ratio, part.impact_ratio_interval),
                overall_verdict(part),
            ]
            for step, part in parts
            if overall_verdict(part) in ADVERSE
        ]
    names = [heading_of(slices), *(["step"] if audit.stages else []), "falls short by"]
    return [Grid([*names, "impact ratio", "four-fifths"], lines, names=len(names))] if lines else []


def comparison_blocks(title: str, audits: Mapping[str, Audit], skipped: Mapping[str, str]) -> list[Block]:
    header = ["method", "accuracy", "discrimination", "NPI", "parity gap", "impact ratio", "selection rate"]
    lines = [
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
    return [
        title,
        Grid(header, lines),
        *_comparison_notes(audits),
        f"Discrimination is {_DISCRIMINATION}. NPI is {_NPI}.",
        *(f"Not run: {method} {reason}." for method, reason in skipped.items()),
    ]


def _comparison_notes(audits: Mapping[str, Audit]) -> list[str]:
    """Each note once. One that does not hold for all methods starts with the names of those that it holds for."""
    methods_by_note: dict[str, list[str]] = {}
    for method, audit in audits.items():
        for note in audit._notes:
            if note.kind in ("direction", "labels", "weight", *CAVEATS) and not note.warning:
                methods_by_note.setdefault(note.text, []).append(method)
    return [
        text if len(methods) == len(audits) else f"{', '.join(methods)}: {text}"
        for text, methods in methods_by_note.items()
    ]
