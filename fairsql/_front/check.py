"""The result of checking a batch against the rows that a model was fitted on."""

from functools import cached_property

from fairsql._front.notebook import charts_of
from fairsql._front.results.check_figures import CheckFigures
from fairsql._front.results.check_text import check_blocks, notes, problems
from fairsql._front.results.display import Block, Displayed


class Check(CheckFigures, Displayed):
    """Whether a batch still looks like the fitted rows. A figure that is undefined is `None`."""

    __module__ = "fairsql"

    @cached_property
    def problems(self) -> tuple[str, ...]:
        """A sentence for each thing that moved past its threshold by more than sampling noise."""
        found, slices = problems(self), self._batch.by
        for i, part in enumerate(self.by.values()):
            found += [f"Where {slices.where(i)}: {problem}" for problem in part.problems if slices]
        return tuple(found)

    @property
    def notes(self) -> tuple[str, ...]:
        """Sentences on what was compared, and on what could not be."""
        return tuple(notes(self))

    def _blocks(self) -> list[Block]:
        return check_blocks(self)

    def _chart(self) -> str:
        from fairsql._front.report.model_sections import drift_section

        return charts_of(lambda: [drift_section(self)])
