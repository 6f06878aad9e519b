"""The result of a search for less discriminatory models."""

from __future__ import annotations

import os
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING

import pyarrow as pa

from fairsql._audit.bootstrap import Interval
from fairsql._front.report.page import notebook_charts, write_page
from fairsql._front.results import tables
from fairsql._front.results.audit import Audit
from fairsql._front.summaries.alternatives import alternatives_blocks
from fairsql._front.summaries.display import Block, Displayed
from fairsql._jobs.alternatives import SearchResult
from fairsql._model.errors import FairSQLError, listing, suggestion

if TYPE_CHECKING:
    from fairsql._front.model import Model


class Alternatives(Displayed):
    """Models that never read the group, compared on held-out rows. Print it for a summary.

    Get one from `fairsql.alternatives`. A figure that is undefined is `None`.

    Example:
        >>> import duckdb, fairsql
        >>> con = duckdb.connect()
        >>> fairsql.load_example(con, "adult")
        >>> features = ["age", "education", "occupation"]
        >>> search = fairsql.alternatives(con, "adult", target="income", features=features, folds=2)
    """

    def __init__(self, search: SearchResult, models: Mapping[str, Model]) -> None:
        self._search = search
        self._models = models

    @cached_property
    def candidates(self) -> pa.Table:
        """A table with a row for each model, the baseline first.

        It gives the held-out `accuracy` and `impact_ratio` with their 95% intervals, and the rows `gained` and `lost`
        against the baseline. A model is `dominated` if another is better in accuracy or ratio and no worse in the
        other, and `clearly_fairer` if its ratio is above the baseline's by more than sampling noise.

        >>> search.candidates.select(["name", "gained", "lost"]).to_pylist()[0]
        {'name': 'baseline', 'gained': 0, 'lost': 0}
        """
        candidates = self._search.candidates
        audits = [Audit(candidate.outcomes) for candidate in candidates]
        paired = [candidate.paired for candidate in candidates]
        accuracies = [audit.accuracy for audit in audits]
        ratios = [figures.ratio for figures in paired]
        ratios_by_column = {
            f"impact_ratio_by_{column}": tables.floats([figures.ratios[column] for figures in paired])
            for column in paired[0].ratios
        }
        points = list(zip(accuracies, ratios, strict=True))
        return pa.table(
            {
                "name": pa.array([candidate.name for candidate in candidates], pa.string()),
                **_with_limits("accuracy", accuracies, [figures.accuracy_interval for figures in paired]),
                "auc": tables.floats([audit.auc for audit in audits]),
                "selection_rate": tables.floats([audit.selection_rate for audit in audits]),
                **_with_limits("impact_ratio", ratios, [figures.ratio_interval for figures in paired]),
                **ratios_by_column,
                "gained": tables.counts([figures.gained.sum() for figures in paired]),
                "lost": tables.counts([figures.lost.sum() for figures in paired]),
                "dominated": pa.array([any(_dominates(other, point) for other in points) for point in points]),
                "clearly_fairer": pa.array([figures.clearly_fairer for figures in paired]),
            }
        )

    def model(self, name: str) -> Model:
        """Return one candidate's model, fitted on all rows.

        Args:
            name: The candidate's `name` in `candidates`.

        Example:
            >>> search.model("baseline").features
            ('age', 'education', 'occupation')
        """
        if name in self._search.failed:
            raise FairSQLError(f"The candidate {name!r} gave no model. {self._search.failed[name]}")
        if name not in self._models:
            hint = suggestion(str(name), self._models) or f" There are {listing(self._models)}."
            raise FairSQLError(f"There is no candidate {name!r}.{hint}")
        return self._models[name]

    def report(self, path: str | os.PathLike[str]) -> None:
        """Write the record of the search as one HTML file. This needs the extra `report`.

        Args:
            path: The file to write. An existing file is replaced.

        Example:
            >>> search.report("search.html")
        """
        from fairsql._front.report.alternatives_page import alternatives_page

        write_page(path, lambda: alternatives_page(self._search, self.candidates))

    def _blocks(self) -> list[Block]:
        return alternatives_blocks(self._search, self.candidates)

    def _chart(self) -> str:
        from fairsql._front.report.alternatives_page import trade_off_section

        return notebook_charts([trade_off_section(self._search, self.candidates)])


def _with_limits(name: str, values: list[float | None], intervals: list[Interval]) -> dict[str, pa.Array]:
    """The columns `name`, `name_low` and `name_high`. An undefined value has no limits."""
    limits = [
        interval if interval and value is not None else (None, None)
        for value, interval in zip(values, intervals, strict=True)
    ]
    low, high = zip(*limits, strict=True)
    return {name: tables.floats(values), f"{name}_low": tables.floats(low), f"{name}_high": tables.floats(high)}


def _dominates(first: tuple[float | None, ...], second: tuple[float | None, ...]) -> bool:
    """Whether the first is at least as high in every figure, and higher in one."""
    pairs = zip(first, second, strict=True)
    return first != second and all(a is not None and b is not None and a >= b for a, b in pairs)
