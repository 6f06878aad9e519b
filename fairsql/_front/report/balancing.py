"""What balancing did to a card, bin by bin, for the reports of a model and of a search."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from fairsql._front.report.page import MIN_ROWS_SHOWN, Section
from fairsql._front.report.scorecard import points_text
from fairsql._front.summaries.display import Grid, count
from fairsql._front.summaries.model import balancing_blocks
from fairsql._jobs.methods import GIVEN
from fairsql._model.bins import Categories
from fairsql._model.fitted import Fitted
from fairsql._model.notes import worded

_MOST_BINS = 60  # in a model's report


def balancing_sections(fitted: Fitted) -> list[Section]:
    """Return one section for a card that was balanced, and none for any other."""
    if not fitted.balancing:
        return []
    text = "These are the points at the fit, with each change in brackets."
    grid = changes_grid("before", {"after": fitted}, _MOST_BINS)
    if sum(bins.size for bins in fitted.rule.features) > _MOST_BINS:
        text += worded(" They are those of the bins that changed most, weighted by rows. Model.scorecard has all.")
    return [Section("What balancing changed", [*balancing_blocks(fitted), text, grid])]


def changes_grid(start_name: str, models: Mapping[str, Fitted], most_bins: int | None = None) -> Grid:
    """Return the points and the cutoff of a starting card, and beside them those of the models balanced from it.

    With `most_bins`, it has the bins that the first model changed most.
    """
    first, *_ = models.values()
    balancings = [model.balancing for model in models.values() if model.balancing]

    shown = partial(points_text, first.rule)

    def cells(old: float, balanced: Sequence[float]) -> list[str]:
        return [shown(old), *(shown(new) + (f" ({shown(new - old, '+')})" if new != old else "") for new in balanced)]

    lines = []
    squared_changes = []
    for feature, bins in enumerate(first.rule.features):
        rows_by_bin = np.sum(first.bin_rows[feature], axis=0)
        for index, (label, rows) in enumerate(zip(bins.labels(), rows_by_bin, strict=True)):
            if isinstance(bins, Categories) and rows < MIN_ROWS_SHOWN and first.settings.method != GIVEN:
                continue  # a learned category this rare could name a person
            old = balancings[0].start[feature][index]
            balanced = [model.rule.cards[0].points[feature][index] for model in models.values()]
            lines.append([bins.column.name, label, count(rows), *cells(old, balanced)])
            squared_changes.append(rows * (balanced[0] - old) ** 2)
    largest = np.argsort(-np.array(squared_changes), kind="stable")[:most_bins]
    lines = [lines[index] for index in sorted(largest)]
    if constant := first.rule.base_points:
        lines.insert(0, ["(constant)", "", "", *cells(constant, [constant] * len(models))])
    lines.append(["(cutoff)", "", "", *cells(balancings[0].before.cutoff, [each.after.cutoff for each in balancings])])
    return Grid(["feature", "bin", "rows", start_name, *models], lines, names=2)
