"""Put a report's sections on a page, and write it."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

import jinja2

from fairsql._audit.model_audit import direction
from fairsql._drift.changes import Thresholds
from fairsql._engines.local_files import replacing
from fairsql._front.report import findings, sections
from fairsql._front.report.sections import Section
from fairsql._front.results.audit_figures import AuditFigures
from fairsql._front.results.audit_text import CAVEATS
from fairsql._front.results.check_figures import CheckFigures
from fairsql._front.results.display import Facts, escaped
from fairsql._front.results.model_text import model_facts
from fairsql._jobs.review import review
from fairsql._model.fitted import Fitted
from fairsql._model.notes import texts
from fairsql._tables.source import Source

_BASIS = ("direction", "basis", "fitted_rows", "other_rows", "weight", "unlabelled")
_LIMITS = (
    "Intervals treat the rows as an independent sample, and allow for the number of groups compared. The four-fifths "
    "rule is a rule of thumb. This report measures rates: it does not show that the labels are right, why the "
    "groups differ, or that the decisions are lawful."
)


@dataclass(frozen=True)
class Page:
    title: str
    headline: str
    verdict: str | None  # the answer of the four-fifths rule
    basis: str
    findings: Sequence[str]
    sections: Sequence[Section]
    about: str = ""  # what the subject is, straight after the headline


def audit_page(audit: AuditFigures) -> Page:
    first = [note for note in audit._notes if note.kind in _BASIS and not note.warning]
    limits = Section("What was assumed and left out", [*_other_notes(audit, _BASIS), _LIMITS])
    return Page(
        f"Audit of {audit._outcomes.title}",
        findings.headline(audit),
        audit.four_fifths,
        " ".join(note.text for note in first),
        findings.audit_findings(audit),
        [*sections.audit_sections(audit), sections.figure_section(audit), limits, *sections.appendix(audit)],
    )


def _other_notes(audit: AuditFigures, shown: Sequence[str]) -> list[str]:
    """Those that are not among the findings."""
    return [note.text for note in audit._notes if not note.warning and note.kind not in (*shown, *CAVEATS)]


def model_page(source: Source, fitted: Fitted, checking: type[CheckFigures]) -> Page:
    found = review(source, fitted)
    check, audit = checking(fitted, found.batch, Thresholds()), found.outcomes and AuditFigures(found.outcomes)
    facts = [
        (
            "recalibrated on" if fitted.settings.recalibrated else "fitted on",
            f"{fitted.rows:,} rows of {fitted.source}",
        ),
        *model_facts(fitted),
        *(("note", text) for text in texts(found.batch.notes, warnings=False)),
        *(("warning", text) for text in texts(fitted.notes, warnings=True)),
    ]
    rates, drift = findings.audit_findings(audit) if audit else [], findings.drift_findings(check)
    ungrouped = f"The table lacks {' or '.join(fitted.rule.groups.names)}, so the groups cannot be compared."
    return Page(
        f"fairsql report: {fitted.settings.method} model {fitted.rule.id} on {source.name}",
        findings.headline(audit) if audit else ungrouped,
        audit.four_fifths if audit else None,
        f"{direction(fitted).text} {found.basis.text}",
        rates + drift if check.ok else drift + rates,
        [
            *(sections.audit_sections(audit) if audit else ()),
            sections.score_section(fitted, found),
            *([] if fitted.rule.blind else [sections.tradeoff_section(found)]),
            *([sections.figure_section(audit)] if audit else ()),
            sections.scorecard_section(fitted),
            *sections.driver_sections(fitted),
            sections.drift_section(check),
            Section(
                "What was assumed and left out",
                [Facts(facts), *(_other_notes(audit, _BASIS) if audit else ()), _LIMITS],
            ),
        ],
        findings.what_it_does(fitted),
    )


def write(path: str | os.PathLike[str], build: Callable[[], Page]) -> None:
    with replacing(path) as draft:
        draft.write_text(_template().render(page=build()), encoding="utf-8")


@cache
def _template() -> jinja2.Template:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, ""),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_printable,
    )
    templates.filters["kind"] = lambda part: type(part).__name__
    return templates.get_template("report.html")


def _printable(value: object) -> object:
    """Markup, which is not plain `str`, is our own."""
    return escaped(value) if type(value) is str else value
