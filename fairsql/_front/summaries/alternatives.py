"""What a printed search for alternatives says."""

import pyarrow as pa

from fairsql._front.summaries.display import Block, Grid, column_with_interval, count, figure, note_line
from fairsql._jobs.alternatives import SearchResult
from fairsql._model.errors import listing
from fairsql._model.notes import Note

DOMINATED = "A candidate is dominated when another is better in accuracy or impact ratio, and no worse in the other."
_MAX_GROUP_NAMES = 30


def alternatives_blocks(search: SearchResult, candidates: pa.Table) -> list[Block]:
    return [
        title(search),
        candidate_grid(search, candidates),
        " ".join([headline(search), *accuracy_findings(search)]),
        f"{basis(search)} {DOMINATED}",
        *(f"No model for {name}: {reason}" for name, reason in search.failed.items()),
        *map(note_line, warnings(search)),
    ]


def title(search: SearchResult) -> str:
    baseline = search.candidates[0].fitted
    origin = "to the given scorecard" if search.has_given_card else f"by {baseline.settings.method}"
    return f"Alternatives {origin} on {baseline.source}, held out in {search.folds.folds} folds"


def headline(search: SearchResult) -> str:
    if fairer := [candidate.name for candidate in search.candidates if candidate.paired.clearly_fairer]:
        return f"These have a higher impact ratio than the baseline, beyond sampling noise: {listing(fairer)}."
    return "No candidate's held-out impact ratio is clearly higher than the baseline's."


def accuracy_findings(search: SearchResult) -> list[str]:
    """Whether the clearly fairer candidates cost accuracy. How much to give up is the reader's choice, so none wins."""
    changes = {
        candidate.name: candidate.paired.accuracy_change
        for candidate in search.candidates
        if candidate.paired.clearly_fairer and candidate.paired.accuracy_change
    }
    if as_accurate := [name for name, (_, high) in changes.items() if high >= 0]:
        return [f"Of those, these are not clearly less accurate: {listing(as_accurate)}."]
    return ["Each of those is clearly less accurate."] if changes else []


def basis(search: SearchResult) -> str:
    """Which rows the figures cover."""
    baseline = search.candidates[0].fitted
    sentences = [f"Each of the {baseline.rows:,} rows was decided by models fitted without it."]
    if search.has_given_card:
        sentences.append("But if the given card was built on these rows, every accuracy and AUC is optimistic.")
    if target := baseline.target:
        sentences.append(f"Favorable: {target.column.name} = {target.column.show(target.favorable)}.")
    sentences += [note.text for note in search.candidates[0].outcomes.notes if note.kind == "weight"]
    if baseline.unlabelled:
        sentences.append(f"Accuracy and AUC leave out the {baseline.unlabelled:,} rows with no label.")
    left_out = [
        f"{balanced.column} = {listing(balanced.others, _MAX_GROUP_NAMES)}"
        for balanced in search.columns
        if balanced.others
    ]
    if left_out:
        sentences.append(f"The impact ratios leave out small and missing groups: {'; '.join(left_out)}.")
    sentences += [
        f"The ratios by {estimate.attribute.name} are estimates from probabilities, by a regression that assumes that "
        "name and address say nothing of the decision once the group is known. Audit a candidate for weighted ones."
        for estimate in baseline.estimates
    ]
    sentences.append("Ranges are 95% intervals. Gained and lost count the rows that differ from the baseline.")
    return " ".join(sentences)


def warnings(search: SearchResult) -> list[Note]:
    """The candidates' warnings, also from their folds. One that the baseline lacks starts with their names."""
    names_by_warning: dict[Note, list[str]] = {}
    for candidate in search.candidates:
        for note in (*candidate.fitted.notes, *candidate.fold_warnings):
            if note.warning:
                names_by_warning.setdefault(note, []).append(candidate.name)
    baseline = search.candidates[0]
    baseline_notes = (*baseline.fitted.notes, *baseline.fold_warnings)
    return [
        note if note in baseline_notes else Note(note.kind, f"{', '.join(names)}: {note.text}", True)
        for note, names in names_by_warning.items()
    ]


def candidate_grid(search: SearchResult, candidates: pa.Table) -> Grid:
    sensitive = list(search.candidates[0].paired.ratios)
    separate_ratios = sensitive if len(sensitive) > 1 else []
    lines = [
        [
            row["name"],
            column_with_interval(row, "accuracy"),
            figure(row["auc"]),
            column_with_interval(row, "impact_ratio"),
            *(figure(row[f"impact_ratio_by_{column}"]) for column in separate_ratios),
            count(row["gained"]),
            count(row["lost"]),
            "yes" if row["dominated"] else "no",
        ]
        for row in candidates.to_pylist()
    ]
    header = ["candidate", "accuracy", "AUC", "impact ratio", *separate_ratios, "gained", "lost", "dominated"]
    return Grid(header, lines)
