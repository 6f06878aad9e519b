"""A model's scorecard as a table, and as a file for a person to edit."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from fairsql._engines.local_files import atomic_write, local_path
from fairsql._engines.spreadsheets import Sheet, write_csv, write_xlsx
from fairsql._features.bin_words import exact_labels
from fairsql._front.results.tables import counts, floats, key_columns, keyed, points_column
from fairsql._model.bins import Bins
from fairsql._model.errors import FairSQLError
from fairsql._model.fitted import Fitted
from fairsql._model.rule import BASE_POINTS
from fairsql._scorecards.information import BinStatistics, bin_statistics


class _Row(NamedTuple):
    group: int | None  # None stands for everybody
    feature: str
    bin: str | None
    points: int
    rows: float
    statistics: BinStatistics = BinStatistics()
    reason: str | None = None
    start_points: int | None = None


def scorecard_table(fitted: Fitted, labels_of: Callable[[Bins], list[str]] = lambda bins: bins.labels()) -> pa.Table:
    """Return a row for each group, feature and bin. A single card is listed once, with NULL for the group."""
    rows = list(_rows(fitted, [labels_of(bins) for bins in fitted.rule.features]))
    figures = {
        "feature": pa.array([row.feature for row in rows], pa.string()),
        "bin": pa.array([row.bin for row in rows], pa.string()),
        "points": points_column(fitted.rule, [row.points for row in rows]),
        "rows": counts([row.rows for row in rows]),
    }
    groups = fitted.rule.groups
    index = pa.array([len(groups) if row.group is None else row.group for row in rows], pa.int64())
    sensitive = key_columns(groups, [*range(len(groups)), None])
    table = keyed({name: values.take(index) for name, values in sensitive.items()}, figures)
    labelled = [row.statistics.labelled for row in rows]
    are_whole = all(total is None or float(total).is_integer() for total in labelled)
    added = {
        "labelled": floats(labelled).cast(pa.int64()) if are_whole else floats(labelled),
        "favorable_rate": floats([row.statistics.favorable_rate for row in rows]),
        "woe": floats([row.statistics.woe for row in rows]),
        "iv": floats([row.statistics.iv for row in rows]),
        "reason": pa.array([row.reason for row in rows], pa.string()),
        "start_points": _start_points(fitted, rows),
    }
    for name, values in added.items():
        while name in table.column_names:
            name += "_"
        table = table.append_column(name, values)
    return table


def _start_points(fitted: Fitted, rows: list[_Row]) -> pa.Array:
    """Return the column of the points before balancing, which is NULL for a model that has none."""
    stored = [row.start_points for row in rows if row.start_points is not None]
    return points_column(fitted.rule, stored) if fitted.balancing else pa.nulls(len(rows), pa.int64())


def _rows(fitted: Fitted, labels: list[list[str]]) -> Iterator[_Row]:
    rule = fitted.rule
    statistics_by_feature = [bin_statistics(fitted, feature) for feature in range(len(rule.features))]
    if rule.base_points:
        yield _Row(None, BASE_POINTS, None, rule.base_points, sum(fitted.training_rows), start_points=rule.base_points)
    for group in [None] if fitted.has_one_card else range(len(rule.groups)):
        card = rule.card_of(group or 0)
        for feature, bins in enumerate(rule.features):
            by_group = fitted.bin_rows[feature]
            bin_rows = list(map(sum, zip(*by_group, strict=True))) if group is None else by_group[group]
            statistics = statistics_by_feature[feature]
            for index, label in enumerate(labels[feature]):
                reason = fitted.bin_reasons[feature][index] if fitted.bin_reasons else None
                points = card.points[feature][index]
                start = fitted.balancing.start[feature][index] if fitted.balancing else None
                yield _Row(group, bins.column.name, label, points, bin_rows[index], statistics[index], reason, start)
        if fitted.settings.method == "nb" and group is not None:  # the group is itself a feature
            name = ", ".join(rule.groups.names)
            yield _Row(group, name, rule.groups.show(group), card.offset, fitted.training_rows[group])


def save_scorecard(fitted: Fitted, path: object) -> None:
    """Write the scorecard's table with each bin in words that read back exactly."""
    if fitted.rule.score:
        raise FairSQLError(f"This model has no scorecard: it sets cutoffs on {fitted.rule.score.name!r}.")
    writers: dict[str, Callable[[Path, Sheet], None]] = {
        ".csv": write_csv,
        ".xlsx": lambda draft, sheet: write_xlsx(draft, [sheet]),
    }
    file = local_path(path)
    if file.suffix.lower() not in writers:
        raise FairSQLError(f"A scorecard is saved as .csv or .xlsx, and {str(file)!r} is neither. Name such a file.")
    formats = {"favorable_rate": "0.0%", "woe": "0.000", "iv": "0.0000"}
    with atomic_write(path) as draft:
        writers[file.suffix.lower()](draft, Sheet.of("Scorecard", scorecard_table(fitted, exact_labels), formats))
