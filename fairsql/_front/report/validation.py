"""The parts of a model's report that test it against the fit: figures then and now, and predictions by band."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from fairsql._audit.metrics import ratio
from fairsql._audit.outcomes import Outcomes
from fairsql._audit.statistics import wilson
from fairsql._front.report.page import MIN_ROWS_SHOWN, Section
from fairsql._front.report.scorecard import points_text
from fairsql._front.summaries.display import Grid, count, figure, with_interval
from fairsql._jobs.bands import CardBands
from fairsql._jobs.methods import GIVEN
from fairsql._model.arrays import NO, UNKNOWN, YES
from fairsql._model.fitted import Fitted

if TYPE_CHECKING:
    from fairsql._front.results.audit import Audit
    from fairsql._front.results.check import Check


def fit_and_table_section(fitted: Fitted, audit: Audit | None, check: Check) -> Section:
    """Each figure on the rows that set the cutoffs, beside the same figure on this table."""
    baseline = fitted.baseline
    fitted_auc = baseline.auc if baseline else None
    by_label = check._batch.counts.sum(axis=(0, 1))
    labelled = by_label[NO] + by_label[YES]
    rows = sum(fit.rows for fit in fitted.groups) or fitted.rows
    fitted_labelled, fitted_favorable = _fitted_labels(fitted)
    selected = sum(fit.selected for fit in fitted.groups) / rows if fitted.groups else float(fitted.rate)
    figures = [
        ("favorable share of the labels", ratio(fitted_favorable, fitted_labelled), ratio(by_label[YES], labelled)),
        ("selection rate", selected, check.selection_rate),
        *_ratios_by_column(fitted, audit),
        *((f"estimated gap by {gap.attribute}", gap.before, gap.now) for gap in check._batch.inferred_gaps),
        ("accuracy", baseline.accuracy if baseline else None, check.accuracy),
        ("AUC", fitted_auc, check.auc),
        ("Gini", _gini(fitted_auc), _gini(check.auc)),
    ]
    lines = [
        ["rows", count(rows), count(check.rows), ""],
        ["labelled rows", count(fitted_labelled or None), count(labelled or None), ""],
    ]
    for name, before, now in figures:
        if before is not None or now is not None:
            change = None if before is None or now is None else now - before
            lines.append([name, figure(before), figure(now), figure(change, "+.3f")])

    event = "recalibration" if fitted.settings.recalibrated else "fit"
    text = f"The {event} was measured on the rows that set the cutoffs, which can flatter the model."
    if fitted_auc is not None:
        text += " Its AUC comes from narrow bands of the score, which can move the last digit."
    if fitted_auc is not None or check.auc is not None:
        text += " Gini is twice the AUC, less 1."
    grid = Grid(["figure", f"at the {event}", "this table", "change"], lines)
    return Section(f"The {event} beside this table", [f"{text} A dash is not known.", grid])


def _fitted_labels(fitted: Fitted) -> tuple[float, float]:
    """The labelled and the favorable rows at the fit, or zeros where the model does not know them."""
    if any(fit.labelled is None or fit.favorable is None for fit in fitted.groups):
        return 0, 0
    return sum(fit.labelled or 0 for fit in fitted.groups), sum(fit.favorable or 0 for fit in fitted.groups)


def _gini(auc: float | None) -> float | None:
    return None if auc is None else 2 * auc - 1


def _ratios_by_column(fitted: Fitted, audit: Audit | None) -> Iterator[tuple[str, float | None, float | None]]:
    """Each recorded column's impact ratio at the fit and now, both with the audit's reference and groups set aside."""
    if audit is None or audit._attributes[0]._outcomes.moments:
        return
    now = audit._attributes[0]._outcomes
    groups = fitted.rule.groups
    counts = np.zeros((len(fitted.groups), UNKNOWN + 1, UNKNOWN + 1))
    counts[:, YES, UNKNOWN] = [fit.selected for fit in fitted.groups]
    counts[:, NO, UNKNOWN] = [fit.rows - fit.selected for fit in fitted.groups]
    for position, column in enumerate(now.groups.columns):
        before = None
        for fitted_position, fitted_column in enumerate(groups.columns if fitted.groups else ()):
            if (fitted_column.name, fitted_column.bands) == (column.name, column.bands):
                before = Outcomes(groups, counts, scope=now.scope).marginal(fitted_position).comparison.ratio
        yield f"impact ratio by {column.name}", before, now.marginal(position).comparison.ratio


def bands_section(fitted: Fitted, card: CardBands) -> Section:
    rule = fitted.rule
    bands = card.bands
    cutoffs = {each.cut.cutoff for each in rule.cards}
    start = min(cutoffs) if len(cutoffs) == 1 else 0
    low, high = wilson((bands.favorable, bands.labelled))
    lines = []
    for band, rows in enumerate(bands.rows):
        ends = [
            points_text(rule, start + end[band]) if rows >= MIN_ROWS_SHOWN else "-" for end in (bands.low, bands.high)
        ]
        predicted = None
        if card.predicted is not None and bands.labelled[band] >= MIN_ROWS_SHOWN:
            predicted = card.predicted[band]
        actual = with_interval(ratio(bands.favorable[band], bands.labelled[band]), (low[band], high[band]))
        counts = [count(rows), count(bands.labelled[band])]
        lines.append([str(band + 1), *ends, *counts, figure(predicted), actual, figure(bands.selected[band] / rows)])
    if card.knocked_out.any():
        favorable = card.knocked_out[YES]
        labelled = favorable + card.knocked_out[NO]
        (low,), (high,) = wilson((np.array([favorable]), np.array([labelled])))
        actual = with_interval(ratio(favorable, labelled), (low, high))
        lines.append(["knocked out", "", "", count(card.knocked_out.sum()), count(labelled), "-", actual, figure(0)])

    ends_are = "total points" if len(cutoffs) == 1 else "points above the row's own cutoff"
    text = (
        f"The rows are cut into bands of about equal size, by {ends_are}. Actual is the share of favorable labels, "
        "with its 95% interval, and predicted is the model's mean probability for the same labelled rows."
    )
    if card.predicted is None:
        text += " This model holds no probabilities, so it predicts nothing."
    elif fitted.settings.method == GIVEN:
        text += " A given card states no odds, so that probability was fitted to the labels of the fit."
    if bands.labelled.sum() < bands.rows.sum():
        text += " Rows without a label may differ from those with one, above all if they were refused."
    header = ["band", "from", "to", "rows", "labelled", "predicted", "actual", "selection rate"]
    return Section("Predicted and actual, by band", [text, Grid(header, lines)])
