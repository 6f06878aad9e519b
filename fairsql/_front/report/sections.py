"""The sections that pages and notebooks choose from."""

from fairsql._front.report.audit_sections import appendix, audit_sections, figure_section
from fairsql._front.report.model_sections import (
    drift_section,
    driver_sections,
    score_section,
    scorecard_section,
    tradeoff_section,
)
from fairsql._front.report.parts import Section

__all__ = [
    "Section",
    "appendix",
    "audit_sections",
    "drift_section",
    "driver_sections",
    "figure_section",
    "score_section",
    "scorecard_section",
    "tradeoff_section",
]
