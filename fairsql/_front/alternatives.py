"""The result of a search for less discriminatory models."""

import os
from functools import cached_property

import pyarrow as pa

from fairsql._audit.bootstrap import Interval
from fairsql._front.audit import Audit
from fairsql._front.model import Model
from fairsql._front.notebook import charts_of
from fairsql._front.report import require_extra
from fairsql._front.results import tables
from fairsql._front.results.alternatives_text import alternatives_blocks
from fairsql._front.results.display import Block, Displayed
from fairsql._jobs.alternatives import SearchResult
from fairsql._model.errors import FairSQLError, listing, suggestion


class Alternatives(Displayed):
    """Models that never read the group, compared on held-out rows. A figure that is undefined is `None`."""

    def __init__(self, found: SearchResult) -> None:
        self._found = found

    @cached_property
    def candidates(self) -> pa.Table:
        """One row for each model, the baseline first."""
        found = self._found.candidates
        audits, paired = [Audit(own.outcomes) for own in found], [own.paired for own in found]
        accuracies = [audit.accuracy for audit in audits]
        points = [(accuracy, own.ratio) for accuracy, own in zip(accuracies, paired, strict=True)]
        return pa.table(
            {
                "name": pa.array([own.name for own in found], pa.string()),
                **_with_limits("accuracy", accuracies, [own.accuracy_interval for own in paired]),
                "auc": tables.floats([audit.auc for audit in audits]),
                "selection_rate": tables.floats([audit.selection_rate for audit in audits]),
                **_with_limits("impact_ratio", [p.ratio for p in paired], [p.ratio_interval for p in paired]),
                **{
                    f"impact_ratio_by_{name}": tables.floats([p.ratios[name] for p in paired])
                    for name in paired[0].ratios
                },
                "gained": tables.weights([own.gained.sum() for own in paired]),
                "lost": tables.weights([own.lost.sum() for own in paired]),
                "dominated": pa.array([any(_beats(other, own) for other in points) for own in points]),
                "clearly_fairer": pa.array([own.clearly_fairer for own in paired]),
            }
        )

    def model(self, name: str) -> Model:
        """That candidate, fitted on all rows."""
        fitted = {own.name: own.fitted for own in self._found.candidates}
        if name in self._found.failed:
            raise FairSQLError(f"The candidate {name!r} gave no model. {self._found.failed[name]}")
        if name not in fitted:
            hint = suggestion(str(name), fitted) or f" There are {listing(fitted)}."
            raise FairSQLError(f"There is no candidate {name!r}.{hint}")
        return Model(fitted[name])

    def report(self, path: str | os.PathLike[str]) -> None:
        """Write the record of the search as one HTML file. Needs the extra `report`."""
        require_extra()
        from fairsql._front.report.alternatives_page import alternatives_page
        from fairsql._front.report.pages import write

        write(path, lambda: alternatives_page(self._found, self.candidates))

    def _chart(self) -> str:
        from fairsql._front.report.alternatives_page import trade_off_section

        return charts_of(lambda: [trade_off_section(self._found, self.candidates)])

    def _blocks(self) -> list[Block]:
        return alternatives_blocks(self._found, self.candidates)


def _with_limits(name: str, values: list[float | None], intervals: list[Interval]) -> dict[str, pa.Array]:
    limits = [own if own and value is not None else (None, None) for value, own in zip(values, intervals, strict=True)]
    low, high = zip(*limits, strict=True)
    return {name: tables.floats(values), f"{name}_low": tables.floats(low), f"{name}_high": tables.floats(high)}


def _beats(one: tuple[float | None, ...], other: tuple[float | None, ...]) -> bool:
    pairs = list(zip(one, other, strict=True))
    return one != other and all(a is not None and b is not None and a >= b for a, b in pairs)
