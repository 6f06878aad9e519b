"""The result of an audit, and of a comparison of methods."""

import os
from collections.abc import Iterator, Mapping

from fairsql._front.notebook import charts_of
from fairsql._front.report import write_audit_report
from fairsql._front.results.audit_figures import AuditFigures
from fairsql._front.results.audit_text import audit_blocks, comparison_blocks
from fairsql._front.results.audit_workbook import save_audit
from fairsql._front.results.display import Block, Displayed


class Audit(AuditFigures, Displayed):
    """Accuracy and fairness of a set of decisions. A figure that is undefined is `None`."""

    __module__ = "fairsql"

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the tables to a .csv file, or to an .xlsx workbook, which needs the extra `excel`."""
        save_audit(self, path)

    def report(self, path: str | os.PathLike[str]) -> None:
        """Write the audit as one HTML file that needs no network. Needs the extra `report`."""
        write_audit_report(self, path)

    def _blocks(self) -> list[Block]:
        return audit_blocks(self)

    def _chart(self) -> str:
        from fairsql._front.report.audit_sections import audit_sections

        return charts_of(lambda: audit_sections(self))


class Comparison(Displayed, Mapping[str, Audit]):
    """Each method's `Audit`, by its name."""

    def __init__(self, title: str, audits: dict[str, Audit], skipped: dict[str, str]) -> None:
        self._title, self._audits, self._skipped = title, audits, skipped

    def __getitem__(self, method: str) -> Audit:
        return self._audits[method]

    def __iter__(self) -> Iterator[str]:
        return iter(self._audits)

    def __len__(self) -> int:
        return len(self._audits)

    def _blocks(self) -> list[Block]:
        return comparison_blocks(self._title, self._audits, self._skipped)
