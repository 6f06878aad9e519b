"""The record of a search for less discriminatory models."""

from typing import Any

import numpy as np
import pyarrow as pa

from fairsql._front.report.charts import trade_off
from fairsql._front.report.pages import Page
from fairsql._front.report.parts import Chart, Section
from fairsql._front.results import alternatives_text as summary
from fairsql._front.results.display import Block, Facts, Grid, count, figure
from fairsql._front.results.model_text import driver_blocks, model_facts
from fairsql._jobs.alternatives import Candidate, SearchResult
from fairsql._model.arrays import UNKNOWN, YES

_MOST_DRIVERS = 10
_CHANGES = (
    "A row gains when the candidate selects it and the baseline does not, and loses when it is the other way round. "
    "The rates are selection rates."
)
_LIMITS = (
    "The search covers these candidates only: other features, bins or methods may do better. The drivers to leave out "
    "were chosen on all rows. Intervals treat the rows as an independent sample, and leave out how much the models "
    "themselves vary with the training rows. No candidate reads the group, but the blind ones weigh proxies for it. "
    "This record does not show that the labels are right or that a model is lawful."
)


def alternatives_page(found: SearchResult, candidates: pa.Table) -> Page:
    baseline = found.candidates[0]
    return Page(
        title=summary.title(found),
        headline=summary.headline(found),
        verdict=None,
        basis=summary.basis(found),
        findings=[*summary.findings(found), *_in_figures(candidates.to_pylist())],
        sections=[
            trade_off_section(found, candidates),
            Section("Who gains and who loses", [_CHANGES, _change_grid(found)]),
            Section("What drives the baseline's gap", [*driver_blocks(baseline.fitted, _MOST_DRIVERS)]),
            Section("What was tried", [_tried(found), Facts(_facts(found)), _LIMITS]),
        ],
    )


def _in_figures(rows: list[dict[str, Any]]) -> list[str]:
    """The two ends of the trade-off."""
    known = [row for row in rows if None not in (row["accuracy"], row["impact_ratio"])]
    if not known or known[0] is not rows[0]:
        return []

    def figures(row: dict[str, Any]) -> str:
        return f"{figure(row['impact_ratio'])}, at an accuracy of {row['accuracy']:.1%}"

    said = [f"The baseline, which holds nothing equal, has an impact ratio of {figures(rows[0])}."]
    if (highest := max(known, key=lambda row: row["impact_ratio"])) is not rows[0]:
        said.append(f"The highest impact ratio is that of {highest['name']!r}: {figures(highest)}.")
    return said


def trade_off_section(found: SearchResult, candidates: pa.Table) -> Section:
    trade: list[Block | Chart] = [summary.candidate_grid(found, candidates)]
    if drawn := [row for row in candidates.to_pylist() if None not in (row["accuracy_low"], row["impact_ratio_low"])]:
        caption = (
            "Held-out accuracy against the impact ratio, with 95% intervals. With several sensitive columns, the ratio "
            "is the lowest of theirs. Blue candidates are clearly fairer than the baseline, and grey ones are not."
        )
        trade.insert(0, Chart(trade_off(drawn), caption))
    paired = (
        "A candidate is beaten on both when another is better in accuracy or impact ratio, and no worse in the other. "
        "The changes below compare decisions on the same rows, and their 95% intervals allow for the number of "
        "candidates."
    )
    return Section("The trade-off", [*trade, paired, summary.change_grid(found.candidates[1:])])


def _change_grid(found: SearchResult) -> Grid:
    baseline, *others = found.candidates
    rows = [[own.name, *row] for own in others for row in _changes(baseline, own)]
    return Grid(["candidate", "group", "rows", "gain", "lose", "baseline's rate", "its rate"], rows, 2)


def _changes(baseline: Candidate, own: Candidate) -> list[list[str]]:
    groups, rows = own.outcomes.groups, []
    for position, column in enumerate(groups.columns):
        merge, values = groups.membership(position), groups.bins(position).values
        sizes = own.outcomes.counts[:, :UNKNOWN].sum(axis=(1, 2)) @ merge
        rates = [each.outcomes.counts[:, YES].sum(axis=1) @ merge / np.maximum(sizes, 1e-9) for each in (baseline, own)]
        counts = [sizes, own.paired.gained @ merge, own.paired.lost @ merge]
        for i, value in enumerate(values):
            name = f"{column.name} = {column.show(value)}"
            rows.append([name, *(count(each[i]) for each in counts), *(figure(each[i], ".1%") for each in rates)])
    return rows


def _tried(found: SearchResult) -> Grid:
    rows = [[own.name, _described(own), own.fitted.rule.id] for own in found.candidates]
    return Grid(
        ["candidate", "what it is", "id on all rows"], rows + [[*each, "-"] for each in found.failed.items()], 3
    )


def _described(own: Candidate) -> str:
    if ratio := own.fitted.settings.min_impact_ratio:
        return f"One card, balanced to an impact ratio of {ratio:g} on its training rows."
    return f"One card of {len(own.fitted.rule.features):,} features and one cutoff, with nothing held equal."


def _facts(found: SearchResult) -> list[tuple[str, str]]:
    fitted, folds = found.candidates[0].fitted, found.folds
    split = f"{folds.folds}, with seed {folds.seed}, by {folds.fold_by or 'the content of each row'}"
    facts = [("rows", f"{fitted.rows:,} of {fitted.source}"), ("folds", split), *model_facts(fitted)]
    return facts + [("warning", note.text) for note in summary.warnings(found)]
