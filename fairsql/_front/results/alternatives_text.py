"""What a printed search for alternatives says."""

from typing import Any

import pyarrow as pa

from fairsql._front.results.display import Block, Grid, count, figure
from fairsql._jobs.alternatives import Candidate, SearchResult
from fairsql._model.errors import listing
from fairsql._model.notes import Note, texts


def alternatives_blocks(found: SearchResult, candidates: pa.Table) -> list[Block]:
    return [
        title(found),
        candidate_grid(found, candidates),
        " ".join([headline(found), *findings(found)]),
        basis(found),
        *(f"No model for {name}: {why}" for name, why in found.failed.items()),
        *(f"Warning: {text}" for text in texts(warnings(found), warnings=True)),
    ]


def title(found: SearchResult) -> str:
    fitted = found.candidates[0].fitted
    return f"Alternatives by {fitted.settings.method} on {fitted.source}, held out in {found.folds.folds} folds"


def headline(found: SearchResult) -> str:
    if fairer := [own.name for own in found.candidates if own.paired.clearly_fairer]:
        return f"A higher impact ratio than the baseline's, beyond sampling noise: {listing(fairer)}."
    return "No candidate's held-out impact ratio can be told to be higher than the baseline's."


def findings(found: SearchResult) -> list[str]:
    """What each clearly fairer candidate costs. It names no winner: how much accuracy to give up is not a statistic."""
    fairer = [own for own in found.candidates if own.paired.clearly_fairer and own.paired.accuracy_change]
    if free := [own.name for own in fairer if (own.paired.accuracy_change or (0, 0))[1] >= 0]:
        return [f"Of those, not clearly less accurate: {listing(free)}."]
    return ["Each of those is clearly less accurate."] if fairer else []


def basis(found: SearchResult) -> str:
    fitted = found.candidates[0].fitted
    sentences = [f"Each of the {fitted.rows:,} rows was decided by models fitted without it."]
    if target := fitted.target:
        sentences.append(f"Favorable: {target.column.name} = {target.column.show(target.favorable)}.")
    if fitted.unlabelled:
        sentences.append(f"Accuracy and AUC leave out the {fitted.unlabelled:,} rows with no label.")
    if others := [f"{part.column} = {listing(part.others, 30)}" for part in found.parts if part.others]:
        sentences.append(f"Small and missing groups are in no ratio: {'; '.join(others)}.")
    return " ".join([*sentences, "Ranges are 95% intervals. Gains and losses are rows, against the baseline."])


def warnings(found: SearchResult) -> list[Note]:
    """Those of the models fitted on all rows. One that the baseline lacks names its candidates."""
    owners: dict[Note, list[str]] = {}
    for own in found.candidates:
        for note in (note for note in own.fitted.notes if note.warning):
            owners.setdefault(note, []).append(own.name)
    shared = found.candidates[0].fitted.notes
    return [n if n in shared else Note(n.kind, f"{', '.join(names)}: {n.text}", True) for n, names in owners.items()]


def candidate_grid(found: SearchResult, candidates: pa.Table) -> Grid:
    columns = list(found.candidates[0].paired.ratios)
    each = columns if len(columns) > 1 else []
    rows = [
        [
            row["name"],
            _ranged(row, "accuracy"),
            figure(row["auc"]),
            _ranged(row, "impact_ratio"),
            *(figure(row[f"impact_ratio_by_{name}"]) for name in each),
            count(row["gained"]),
            count(row["lost"]),
            "yes" if row["dominated"] else "no",
        ]
        for row in candidates.to_pylist()
    ]
    return Grid(["candidate", "accuracy", "AUC", "impact ratio", *each, "gain", "lose", "beaten on both"], rows)


def change_grid(candidates: list[Candidate]) -> Grid:
    def span(interval: tuple[float, float] | None) -> str:
        return "-" if interval is None else " to ".join(figure(end, "+.3f") for end in interval)

    rows = [[own.name, span(own.paired.accuracy_change), span(own.paired.ratio_change)] for own in candidates]
    return Grid(["against the baseline", "change in accuracy", "change in impact ratio"], rows)


def _ranged(row: dict[str, Any], name: str) -> str:
    low, high = row[f"{name}_low"], row[f"{name}_high"]
    return figure(row[name]) + ("" if low is None else f" ({low:.3f}-{high:.3f})")
