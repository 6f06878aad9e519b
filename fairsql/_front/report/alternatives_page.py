"""The record of a search for less discriminatory models."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from fairsql._audit.bootstrap import Interval
from fairsql._front.report import charts
from fairsql._front.report.balancing import changes_grid
from fairsql._front.report.page import Chart, Content, Page, Section
from fairsql._front.summaries import alternatives as summary
from fairsql._front.summaries.display import Facts, Grid, count, figure
from fairsql._front.summaries.model import driver_blocks, model_facts
from fairsql._jobs.alternatives import BASELINE, Candidate, SearchResult
from fairsql._jobs.methods import GIVEN
from fairsql._roles.groups import GroupPlan

_MAX_DRIVERS = 10
_GAINS_AND_LOSSES = (
    "A row gains when the candidate selects it and the baseline does not, and loses when it is the other way round. "
    "The rates are selection rates."
)
_REPAIRS = (
    "Each repair's points, fitted on all rows, with the change from the given card in brackets. A row is selected when "
    "its total reaches that card's cutoff."
)
_LIMITS = (
    "The search covers these candidates only: other features, bins or methods may do better. The drivers to leave out "
    "were chosen on all rows. Intervals treat the rows as an independent sample, and leave out how much the models "
    "themselves vary with the training rows. No candidate reads the group, but the blind ones use proxies for it. "
    "This record does not show that the labels are right or that a model is lawful."
)


def alternatives_page(search: SearchResult, candidates: pa.Table) -> Page:
    baseline = search.candidates[0]
    return Page(
        title=summary.title(search),
        headline=summary.headline(search),
        verdict=None,
        basis=summary.basis(search),
        findings=[*summary.accuracy_findings(search), *_baseline_and_fairest(candidates.to_pylist())],
        sections=[
            trade_off_section(search, candidates),
            Section("Who gains and who loses", [_GAINS_AND_LOSSES, _gains_grid(search)]),
            *_repair_sections(search),
            Section("What drives the baseline's gap", driver_blocks(baseline.fitted, _MAX_DRIVERS)),
            Section("What was tried", [_attempts_grid(search), _search_facts(search), _LIMITS]),
        ],
    )


def _baseline_and_fairest(rows: list[dict[str, Any]]) -> list[str]:
    """A sentence on each end of the trade-off."""
    baseline = rows[0]
    measured = [row for row in rows if None not in (row["accuracy"], row["impact_ratio"])]
    if baseline not in measured:
        return []

    def figures(row: dict[str, Any]) -> str:
        return f"{figure(row['impact_ratio'])}, at an accuracy of {row['accuracy']:.1%}"

    sentences = [f"The baseline, which has no fairness constraint, has an impact ratio of {figures(baseline)}."]
    fairest = max(measured, key=lambda row: row["impact_ratio"])
    if fairest is not baseline:
        sentences.append(f"The highest impact ratio is that of {fairest['name']!r}: {figures(fairest)}.")
    return sentences


def trade_off_section(search: SearchResult, candidates: pa.Table) -> Section:
    contents: list[Content] = []
    if rows := [row for row in candidates.to_pylist() if None not in (row["accuracy_low"], row["impact_ratio_low"])]:
        caption = (
            "Held-out accuracy against the impact ratio, with 95% intervals. With several sensitive columns, the ratio "
            "is the lowest of theirs. Blue candidates are clearly fairer than the baseline, and grey ones are not."
        )
        contents.append(Chart(charts.accuracy_against_ratio(rows), caption))
    contents += [
        summary.candidate_grid(search, candidates),
        f"{summary.DOMINATED} The changes below compare decisions on the same rows, and their 95% intervals allow for "
        "the number of candidates.",
        _changes_grid(search.candidates[1:]),
    ]
    return Section("The trade-off", contents)


def _changes_grid(candidates: list[Candidate]) -> Grid:
    def span(interval: Interval) -> str:
        return "-" if interval is None else " to ".join(figure(end, "+.3f") for end in interval)

    lines = [
        [candidate.name, span(candidate.paired.accuracy_change), span(candidate.paired.ratio_change)]
        for candidate in candidates
    ]
    return Grid(["against the baseline", "change in accuracy", "change in impact ratio"], lines)


def _gains_grid(search: SearchResult) -> Grid:
    baseline, *others = search.candidates
    lines = [line for candidate in others for line in _gains_by_group(search.plan, baseline, candidate)]
    header = ["candidate", "group", "rows", "gained", "lost", "baseline's rate", "candidate's rate"]
    return Grid(header, lines, names=2)


def _gains_by_group(plan: GroupPlan, baseline: Candidate, candidate: Candidate) -> Iterator[list[str]]:
    """A line for each value of each sensitive column."""
    for position in range(len(plan.groups.columns)):
        attribute = plan.attribute(position)
        column = attribute.column
        is_inferred = plan.is_inferred(position)
        membership = plan.membership(position)  # multiplying by it adds up the groups that share a value
        decided = plan.rows @ membership
        # An estimate can be negative, and is then shown as 0.
        gained = np.maximum(candidate.paired.gained @ membership, 0)
        lost = np.maximum(candidate.paired.lost @ membership, 0)
        divisor = np.maximum(decided, 1e-9)
        baseline_rates = np.clip(baseline.paired.selected @ membership / divisor, 0, 1)
        candidate_rates = np.clip(candidate.paired.selected @ membership / divisor, 0, 1)
        for i, value in enumerate(attribute.values):
            if is_inferred and not plan.balanced[position][i]:
                continue
            yield [
                candidate.name,
                f"{column.name} = {column.show(value)}" + (" (estimated)" if is_inferred else ""),
                count(decided[i]),
                count(gained[i]),
                count(lost[i]),
                figure(baseline_rates[i], ".1%"),
                figure(candidate_rates[i], ".1%"),
            ]


def _repair_sections(search: SearchResult) -> list[Section]:
    """One section with each repair's points beside those of the given card, or none if there is no repair."""
    repairs = {candidate.name: candidate.fitted for candidate in search.candidates if candidate.fitted.balancing}
    if not (search.has_given_card and repairs):
        return []
    return [Section("The repairs, bin by bin", [_REPAIRS, changes_grid("given card", repairs)])]


def _attempts_grid(search: SearchResult) -> Grid:
    lines = [[candidate.name, _description(candidate), candidate.fitted.rule.id] for candidate in search.candidates]
    lines += [[name, reason, "-"] for name, reason in search.failed.items()]
    return Grid(["candidate", "what it is", "id on all rows"], lines, names=3)


def _description(candidate: Candidate) -> str:
    if candidate.fitted.settings.method == GIVEN:
        if ratio := candidate.fitted.settings.min_impact_ratio:
            return f"The given card, repaired to an impact ratio of {ratio:g} on its training rows."
        return "The given card." if candidate.name == BASELINE else "The given card, with that feature's mean for all."
    if ratio := candidate.fitted.settings.min_impact_ratio:
        return f"One card, balanced to an impact ratio of {ratio:g} on its training rows."
    return f"One card of {len(candidate.fitted.rule.features):,} features and one cutoff, with no fairness constraint."


def _search_facts(search: SearchResult) -> Facts:
    baseline = search.candidates[0].fitted
    folds = search.folds
    return Facts(
        [
            ("rows", f"{baseline.rows:,} of {baseline.source}"),
            ("folds", f"{folds.folds}, with seed {folds.seed}, by {folds.fold_by or 'the content of each row'}"),
            *model_facts(baseline),
            *(("warning", note.text) for note in summary.warnings(search)),
        ]
    )
