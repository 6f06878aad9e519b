"""One HTML file on a model or an audit. Jinja is an extra, so the pages are imported late."""

import os
from importlib.util import find_spec

from fairsql._front.results.audit_figures import AuditFigures
from fairsql._front.results.check_figures import CheckFigures
from fairsql._model.errors import FairSQLError
from fairsql._model.fitted import Fitted
from fairsql._tables.source import Source


def write_model_report(
    source: Source, fitted: Fitted, checking: type[CheckFigures], path: str | os.PathLike[str]
) -> None:
    require_extra()
    from fairsql._front.report.pages import model_page, write

    write(path, lambda: model_page(source, fitted, checking))


def write_audit_report(audit: AuditFigures, path: str | os.PathLike[str]) -> None:
    require_extra()
    from fairsql._front.report.pages import audit_page, write

    write(path, lambda: audit_page(audit))


def require_extra() -> None:
    if find_spec("jinja2") is None:
        raise FairSQLError("A report needs jinja2. Install the extra fairsql[report].")
