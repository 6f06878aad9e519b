"""What a check says."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from fairsql._audit.comparison import undecided
from fairsql._audit.model_audit import direction
from fairsql._audit.notes import label_notes, undecided_text
from fairsql._drift.changes import Change, accepted_rates
from fairsql._front.results.check_figures import CheckFigures, gap
from fairsql._front.results.display import Block, Facts, Grid, count, figure
from fairsql._model.errors import listing
from fairsql._model.notes import texts
from fairsql._model.roles import Groups

_MOST_LINES = 25


def problems(check: CheckFigures) -> list[str]:
    """Of the batch as a whole."""
    found = [*texts(check._batch.notes, warnings=True), *(text for reading, text in _readings(check) if reading.moved)]
    counts = check._batch.counts[:-1]
    if check.selection_rate is None:
        found.insert(0, "No row gets a decision." if check.rows else "The batch has no rows.")
    elif (left_out := undecided(counts)) and check._thresholds.max_gap_rise is not None:
        found.insert(0, f"{undecided_text(check._fitted.rule.groups, counts, left_out)} The gap leaves them out.")
    return found


def _readings(check: CheckFigures) -> Iterator[tuple[Change, str]]:
    """Every figure that is judged, with its sentence."""
    found, groups = check._movement, check._fitted.rule.groups
    for name, own in found.features.items():
        if own.psi:
            yield own.psi, f"{name}: its distribution has shifted, with a PSI of {own.psi.now:.2f}."
        if own.unseen:
            yield own.unseen, f"{name}: {own.unseen.now:.1%} of rows hold a value never seen in training."
        if own.beyond:
            yield own.beyond, f"{name}: {own.beyond.now:.1%} of rows are out of range, far beyond the training values."
        yield own.missing, f"{name}: the missing share {_change(own.missing)}."
    if unknown := found.unknown_group:
        names = listing(check._batch.unknown_names, 5)
        yield unknown, f"{unknown.now:.1%} of rows get no decision, as their group was never seen: {names}."
    if mix := found.group_mix:
        yield mix, f"{' / '.join(groups.names)}: the mix of groups has shifted, with a PSI of {mix.now:.2f}."
    if found.overall_rate:
        yield found.overall_rate, f"The overall selection rate {_change(found.overall_rate)}."
    for group, rate in found.rates.items():
        yield rate, f"The selection rate of {groups.show(group)} {_change(rate)}."
    if found.gap:
        first, second, apart = found.gap
        yield apart, f"The gap between {groups.show(first)} and {groups.show(second)} {_change(apart)}."
    if scores := found.score_psi:
        yield scores, f"The distribution of the score has shifted, with a PSI of {scores.now:.2f}."


def _change(reading: Change) -> str:
    return f"went from {reading.before:.1%} to {reading.now:.1%}"


def notes(check: CheckFigures) -> list[str]:
    fitted, batch = check._fitted, check._batch
    groups, found = fitted.rule.groups, [direction(fitted).text, *texts(batch.notes, warnings=False)]
    if doubtful := sum(reading.over and not reading.moved for reading, _ in _readings(check)):
        found.append(f"Figures past a threshold, but within sampling noise: {doubtful:,}. More rows would tell.")
    if not batch.grouped:
        found.append(f"The table lacks {' or '.join(groups.names)}, so no rate by group is checked.")
    elif not fitted.groups:
        found.append("The model was recalibrated without groups, so their gaps are judged but not their rates.")
    if check.unknown_group:
        found.append(f"The gap leaves out {_strangers(check)}.")
    if fitted.settings.recalibrated:
        compared = (
            "Features are compared with the training rows, rates" if fitted.rule.features else "Rates are compared"
        )
        found.append(f"{compared} with the recalibration, and gaps with what the model was first fitted to.")
    with_others = Groups(groups.columns, (*groups.members, (None,) * len(groups.columns)))
    found += [note.text for note in label_notes(with_others, batch.counts)]
    if check.accuracy_change is not None:
        found.append("Changes in accuracy and AUC are shown but not judged: the fitted rows flatter a model.")
    if fitted.baseline is None:
        found.append(
            "The model's file lacks its fitted scores, which their PSI and changes in accuracy need: refit it."
        )
    return found


def _strangers(check: CheckFigures) -> str:
    return f"{count(check.unknown_group)} rows of groups never seen: {listing(check._batch.unknown_names, 5)}"


def check_blocks(check: CheckFigures) -> list[Block]:
    facts = [("moved", problem) for problem in check.problems[:_MOST_LINES]]
    if len(check.problems) > _MOST_LINES:
        facts.append(("", f"and {len(check.problems) - _MOST_LINES:,} more, in Check.problems"))
    title = f"Check of model {check._fitted.rule.id} on {check._batch.table}: {'ok' if check.ok else 'FAILED'}"
    return [title, Facts([*facts, *check_facts(check)]), *details(check)]


def check_facts(check: CheckFigures) -> list[tuple[str, str]]:
    doubts = {
        "with no decision": check.unscored,
        "out of range": check.out_of_range,
        "mostly missing": check.mostly_missing,
    }
    apart = f"{figure(check.parity_gap)} (fitted: {figure(gap(accepted_rates(check._fitted)))})"
    facts = [
        ("rows", "; ".join([count(check.rows), *(f"{count(rows)} {how}" for how, rows in doubts.items() if rows)])),
        ("selection rate", figure(check.selection_rate)),
        ("parity gap", f"{apart}, without {_strangers(check)}" if check.unknown_group else apart),
    ]
    return facts + [(name, text) for name, text in _performance(check).items() if text != "-"]


def _performance(check: CheckFigures) -> dict[str, str]:
    def changed(now: float | None, change: float | None) -> str:
        return figure(now) if change is None else f"{figure(now)} ({figure(change, '+.3f')})"

    return {
        "score PSI": figure(check.score_psi),
        "accuracy": changed(check.accuracy, check.accuracy_change),
        "AUC": changed(check.auc, check.auc_change),
    }


def details(check: CheckFigures) -> list[Block]:
    blocks: list[Block] = []
    if check.rows and check._batch.grouped:
        blocks.append(_group_grid(check))
    if check.by:
        blocks.append(_slice_grid(check))
    if check.features.num_rows:
        blocks.append(_feature_grid(check))
    if (hidden := check.features.num_rows - _MOST_LINES) > 0:
        blocks.append(f"{hidden:,} more features, which moved less, are in Check.features.")
    limits = (f"{name}={limit}" for name, limit in asdict(check._thresholds).items())
    return [*blocks, " ".join([*notes(check), f"Thresholds: {', '.join(limits)}."])]


def _group_grid(check: CheckFigures) -> Grid:
    groups = check._fitted.rule.groups
    rows = [
        [
            groups.show(g),
            count(row["rows"]),
            figure(row["selection_rate"]),
            figure(row["fitted_rate"]),
            _mark(row["moved"]),
        ]
        for g, row in enumerate(check.groups.to_pylist())
    ]
    return Grid([" / ".join(groups.names), "rows", "selection rate", "fitted rate", "status"], rows)


def _slice_grid(check: CheckFigures) -> Grid:
    slices = check._batch.by
    assert slices
    rows = [
        {
            "rows": count(part.rows),
            "in no gap": count(part._batch.decisions[:-1, -1].sum() + (part.unknown_group or 0) or None),
            "selection rate": figure(part.selection_rate),
            "parity gap": figure(part.parity_gap),
            **_performance(part),
            "status": _mark(not part.ok),
        }
        for part in check.by.values()
    ]
    header = [name for name in rows[0] if any(row[name] != "-" for row in rows)]
    lines = [[slices.show(i), *(row[name] for name in header)] for i, row in enumerate(rows)]
    return Grid([" / ".join(slices.names), *header], lines)


def ranked_features(check: CheckFigures) -> list[dict[str, Any]]:
    return sorted(check.features.to_pylist(), key=lambda row: (not row["moved"], -(row["psi"] or 0)))[:_MOST_LINES]


def _feature_grid(check: CheckFigures) -> Grid:
    shown = {"PSI": "psi", "unseen": "unseen", "missing": "missing", "fitted missing": "fitted_missing"}
    shown |= {"out of range": "out_of_range"} if check.out_of_range else {}
    rows = [
        [row["feature"], *(figure(row[name]) for name in shown.values()), _mark(row["moved"])]
        for row in ranked_features(check)
    ]
    return Grid(["feature", *shown, "status"], rows)


def _mark(moved: bool) -> str:
    return "MOVED" if moved else "ok"
