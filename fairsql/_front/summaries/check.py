"""What a check says: its problems, its notes and its printed tables."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from fairsql._audit.comparison import undecided
from fairsql._audit.model_audit import direction
from fairsql._audit.notes import label_notes, undecided_text
from fairsql._drift.changes import Change
from fairsql._front.summaries.display import Block, Facts, Grid, count, figure, heading_of, without_groups
from fairsql._model.arrays import UNKNOWN
from fairsql._model.errors import listing
from fairsql._model.notes import Note, texts, warning, worded
from fairsql._model.roles import Groups
from fairsql._roles.groups import unknown_groups

if TYPE_CHECKING:
    from fairsql._front.results.check import Check

_MAX_LINES = 25
_MAX_GROUP_NAMES = 5


def check_problems(check: Check) -> list[str]:
    """The problems of the batch as a whole, without those of its slices."""
    problems = []
    known_groups = check._batch.counts[:-1]  # the last holds the groups that the model has never seen
    left_out = [group for group in undecided(known_groups) if group not in unknown_groups(check._fitted)]
    if check.selection_rate is None:
        problems.append("No row gets a decision." if check.rows else "The batch has no rows.")
    elif left_out and check._thresholds.max_gap_rise is not None:
        problems.append(f"{undecided_text(check._fitted.rule.groups, known_groups, left_out)} The gap leaves them out.")
    problems += texts(check._batch.notes, warnings=True)
    if check._thresholds.max_auc_drop is not None and check._drift.auc is None:
        problems.append(
            "The change in AUC is unknown, so it cannot pass max_auc_drop=. Both these rows and those that set the "
            "cutoffs need both labels, and labels for refused rows too."
        )
    if (limit := check._thresholds.max_gap_rise) is not None:
        problems += [
            f"The estimated gap by {gap.attribute} went from {gap.before or 0:.1%} to {gap.now:.1%}."
            for gap in check._batch.inferred_gaps
            if gap.has_risen_by(limit)
        ]
    return problems + [sentence for change, sentence in _judged_changes(check) if change.moved]


def _judged_changes(check: Check) -> Iterator[tuple[Change, str]]:
    """Every figure that has a threshold, with the sentence to give if it has moved."""
    drift = check._drift
    groups = check._fitted.rule.groups
    for name, feature in drift.features.items():
        if psi := feature.psi:
            yield psi, f"{name}: its distribution has shifted, with a PSI of {psi.now:.2f}."
        if unseen := feature.unseen:
            yield unseen, f"{name}: {unseen.now:.1%} of rows hold a value never seen in training."
        if beyond := feature.out_of_range:
            at_fit = f"against {beyond.before:.1%} at the fit" if beyond.before else "far beyond the training values"
            yield beyond, f"{name}: {beyond.now:.1%} of rows are out of range, {at_fit}."
        yield feature.missing, f"{name}: the missing share {_went(feature.missing)}."
    if unknown := drift.unknown_group:
        names = listing(check._batch.unknown_names, _MAX_GROUP_NAMES)
        yield unknown, f"{unknown.now:.1%} of rows get no decision, as their group was never seen: {names}."
    if mix := drift.group_mix:
        yield mix, f"{heading_of(groups)}: the mix of groups has shifted, with a PSI of {mix.now:.2f}."
    if drift.overall_rate:
        yield drift.overall_rate, f"The overall selection rate {_went(drift.overall_rate)}."
    if drift.knocked_out:
        yield drift.knocked_out, f"The share of rows that are knocked out {_went(drift.knocked_out)}."
    for group, rate in drift.rates.items():
        yield rate, f"The selection rate of {groups.show(group)} {_went(rate)}."
    if drift.gap:
        first, second, gap = drift.gap
        yield gap, f"The gap between {groups.show(first)} and {groups.show(second)} {_went(gap)}."
    if psi := drift.score_psi:
        yield psi, f"The distribution of the score has shifted, with a PSI of {psi.now:.2f}."
    if drift.auc and check._thresholds.max_auc_drop is not None:
        yield drift.auc, _auc_fell(drift.auc)


def _auc_fell(auc: Change) -> str:
    return f"The AUC fell from {auc.before:.3f} to {auc.now:.3f}."


def check_warnings(check: Check) -> list[Note]:
    """A warning of a large fall in AUC, in the batch or in a slice, where no threshold makes that a problem."""
    notes = []
    for each in (check, *check.by.values()):
        if (auc := each._drift.auc) and auc.moved and check._thresholds.max_auc_drop is None:
            text = f"{_auc_fell(auc)[:-1]} on {each._batch.table}, which chance does not explain."
            notes.append(warning("auc", f"{text} To make that fail the check, pass max_auc_drop=."))
    return notes


def _went(change: Change) -> str:
    return f"went from {change.before:.1%} to {change.now:.1%}"


def _inferred_notes(check: Check) -> Iterator[str]:
    gaps = check._batch.inferred_gaps
    for attribute in [] if gaps else [estimate.attribute for estimate in check._fitted.estimates]:
        yield f"The gap by {attribute.name} is not checked, since that needs rows with {listing(attribute.names)}."
    for gap in gaps:
        if gap.now is None:
            yield f"The probabilities cannot tell the groups of {gap.attribute} apart, so their gap is not checked."
        else:
            yield (
                f"The gap by {gap.attribute}, {gap.now:.3f}, is the wider of two estimates from probabilities. "
                "An audit has each group's rate, and what the estimates assume."
            )
        if gap.indistinct:
            yield f"That gap may miss {listing(gap.indistinct)}, which these rows cannot tell from the other groups."


def check_notes(check: Check) -> list[str]:
    fitted = check._fitted
    batch = check._batch
    groups = fitted.rule.groups
    notes = [direction(fitted).text, *texts(batch.notes, warnings=False), *texts(check_warnings(check), warnings=True)]
    if uncertain := sum(change.over and not change.moved for change, _ in _judged_changes(check)):
        figures = "1 figure is" if uncertain == 1 else f"{uncertain:,} figures are"
        notes.append(f"{figures} past a threshold, but within sampling noise. More rows would tell.")
    if not batch.grouped:
        notes.append(f"{without_groups(groups)}, so no rate by group is checked.")
    elif not fitted.groups:
        notes.append("The model was recalibrated without groups, so their gaps are judged but not their rates.")
    notes += _inferred_notes(check)
    if unknown := unknown_groups(fitted):
        notes.append(f"The gap leaves out {listing(map(groups.show, unknown))}, which the model takes as unknown.")
    if check.unknown_group:
        notes.append(f"The gap leaves out {_unknown_groups(check)}.")
    if fitted.settings.recalibrated:
        if fitted.rule.features:
            notes.append("Features are compared with the training rows.")
        notes.append("Rates are compared with the recalibration, and gaps with what the model was first fitted to.")
    with_unknown = Groups(groups.columns, (*groups.members, (None,) * len(groups.columns)))
    notes += [note.text for note in label_notes(with_unknown, batch.counts)]
    if check.accuracy_change is not None and check._thresholds.max_auc_drop is None:
        notes.append(
            "Changes in accuracy and AUC are shown but not judged, since a model does best on the rows that it was "
            "fitted on."
        )
    if fitted.baseline is None:
        notes.append(
            "The model's file lacks its fitted scores, so the score's PSI and the change in accuracy are unknown. "
            "To get them, refit it."
        )
    return notes


def _unknown_groups(check: Check) -> str:
    names = listing(check._batch.unknown_names, _MAX_GROUP_NAMES)
    return f"{count(check.unknown_group)} rows of groups never seen: {names}"


def check_blocks(check: Check) -> list[Block]:
    problems = [("moved", problem) for problem in check.problems[:_MAX_LINES]]
    if len(check.problems) > _MAX_LINES:
        problems.append(("", worded(f"and {len(check.problems) - _MAX_LINES:,} more, in Check.problems")))
    title = f"Check of model {check._fitted.rule.id} on {check._batch.table}: {'ok' if check.ok else 'FAILED'}"
    return [title, Facts([*problems, *check_facts(check)]), *check_details(check)]


def check_facts(check: Check) -> list[tuple[str, str]]:
    doubtful_rows = {
        "with no decision": check.unscored,
        "out of range": check.out_of_range,
        "mostly missing": check.mostly_missing,
    }
    doubts = [f"{count(rows)} {doubt}" for doubt, rows in doubtful_rows.items() if rows]
    gap = f"{figure(check.parity_gap)} (fitted: {figure(check._fitted_gap)})"
    if check.unknown_group:
        gap += f", without {_unknown_groups(check)}"
    facts = [
        ("rows", "; ".join([count(check.rows), *doubts])),
        ("selection rate", figure(check.selection_rate)),
        ("parity gap", gap),
    ]
    return facts + [(name, text) for name, text in _performance(check).items() if text != "-"]


def _performance(check: Check) -> dict[str, str]:
    def with_change(value: float | None, change: float | None) -> str:
        return figure(value) if change is None else f"{figure(value)} ({figure(change, '+.3f')})"

    return {
        "score PSI": figure(check.score_psi),
        "accuracy": with_change(check.accuracy, check.accuracy_change),
        "AUC": with_change(check.auc, check.auc_change),
    }


def check_details(check: Check) -> list[Block]:
    """The tables by group, slice and feature, and then the notes."""
    blocks: list[Block] = []
    if check.rows and check._batch.grouped:
        blocks.append(_group_grid(check))
    if check.by:
        blocks.append(_slice_grid(check))
    if check.features.num_rows:
        blocks.append(_feature_grid(check))
    if (hidden := check.features.num_rows - _MAX_LINES) > 0:
        blocks.append(worded(f"{hidden:,} more features, which moved less, are in Check.features."))
    limits = asdict(check._thresholds)
    thresholds = ", ".join(f"{name}={limit}" for name, limit in limits.items() if limit is not None)
    return [*blocks, " ".join([*check.notes, f"Thresholds: {thresholds}."])]


def _group_grid(check: Check) -> Grid:
    groups = check._fitted.rule.groups
    lines = [
        [
            groups.show(group),
            count(row["rows"]),
            figure(row["selection_rate"]),
            figure(row["fitted_rate"]),
            _status(row["moved"]),
        ]
        for group, row in enumerate(check.groups.to_pylist())
    ]
    return Grid([heading_of(groups), "rows", "selection rate", "fitted rate", "status"], lines)


def _slice_grid(check: Check) -> Grid:
    slices = check._batch.by
    assert slices
    rows = [
        {
            "rows": count(sliced.rows),
            "left out of gap": count(_rows_outside_gap(sliced) or None),
            "selection rate": figure(sliced.selection_rate),
            "parity gap": figure(sliced.parity_gap),
            **_performance(sliced),
            "status": _status(not sliced.ok),
        }
        for sliced in check.by.values()
    ]
    header = [name for name in rows[0] if any(row[name] != "-" for row in rows)]
    lines = [[slices.show(i), *(row[name] for name in header)] for i, row in enumerate(rows)]
    return Grid([heading_of(slices), *header], lines)


def _rows_outside_gap(check: Check) -> float:
    """The rows of known groups that have no decision, and all rows of groups never seen."""
    return float(check._batch.decisions[:-1, UNKNOWN].sum()) + (check.unknown_group or 0)


def most_moved_features(check: Check) -> list[dict[str, Any]]:
    """The rows of `Check.features` to show: those that moved first, and then by falling PSI."""
    rows = sorted(check.features.to_pylist(), key=lambda row: (not row["moved"], -(row["psi"] or 0)))
    return rows[:_MAX_LINES]


def _feature_grid(check: Check) -> Grid:
    columns = {"PSI": "psi", "unseen": "unseen", "missing": "missing", "fitted missing": "fitted_missing"}
    if check.out_of_range:
        columns["out of range"] = "out_of_range"
    lines = [
        [row["feature"], *(figure(row[name]) for name in columns.values()), _status(row["moved"])]
        for row in most_moved_features(check)
    ]
    return Grid(["feature", *columns, "status"], lines)


def _status(moved: bool) -> str:
    return "MOVED" if moved else "ok"
