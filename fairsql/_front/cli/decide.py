"""`fairsql decide`: answer a stream of JSON lines, so that a program in any language can ask for decisions."""

import codecs
import sys
from collections.abc import Sequence
from datetime import datetime
from typing import Any

import msgspec

from fairsql._front.cli.arguments import Db, ModelName, load_model
from fairsql._front.cli.databases import connected
from fairsql._front.cli.flags import with_flags
from fairsql._front.cli.publishing import with_reason_labels
from fairsql._front.cli.terminal import print_json_line
from fairsql._model.columns import TIME_KINDS
from fairsql._model.errors import FairSQLError
from fairsql._model.fitted import Fitted
from fairsql._model.options import names_in
from fairsql._scoring.decider import Decider, field_name
from fairsql._scoring.output import OutputOptions

_IN_JSON_TERMS = {
    "which keep= needs": "which --keep needs",
    ", or None,": ", or null,",
    "Pass None": "Give null",
    "True or False": "true or false",
}


@with_flags(OutputOptions)
def decide(model: ModelName, db: Db = None, **options: Any) -> None:
    """Decide rows that arrive on standard input. Each line is a JSON object, and is answered at once with another.

    Only the fields in --keep are copied to the answer. A bad line is answered with its "line" number and an "error",
    and the command then ends with exit code 2.
    """
    with connected(db) as con:  # closed again at once, so that a long-running process locks no database
        loaded = load_model(con, model, db)
    fitted = loaded._fitted
    output = OutputOptions(**with_reason_labels(options, loaded.features))
    # Bad options are one error now, not one on every line.
    output.require_facts(fitted)
    output.wording(fitted)
    kept = list(names_in("keep", output.keep))
    output.require_no_clash(fitted, kept)

    decider = Decider(fitted)
    dates = _date_columns(fitted)
    bad_lines = []
    for number, line in enumerate(sys.stdin.buffer, start=1):
        try:
            row = _row(line)
            answer = decider.decide(_with_dates(row, dates), output)
            kept_fields = [field_name(row, name, "keep=") for name in kept]
            answer |= {name: row[name] for name in kept_fields}  # a date goes back as the text that it came as
        except FairSQLError as error:
            bad_lines.append(number)
            answer = {"line": number, "error": _in_json_terms(str(error))}
        if not print_json_line(answer):
            break  # nobody reads the answers, and the input may never end
    if bad_lines:
        raise FairSQLError(f"{len(bad_lines):,} of the lines got no decision. The first is line {bad_lines[0]:,}.")


def _row(line: bytes) -> dict[str, Any]:
    try:
        row = msgspec.json.decode(line.removeprefix(codecs.BOM_UTF8))
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise FairSQLError(f"The line is not valid JSON: {error}." if line.strip() else "The line is empty.") from None
    if not isinstance(row, dict):
        raise FairSQLError("The line must be one JSON object, with a field for each column that the model reads.")
    return row


def _date_columns(fitted: Fitted) -> list[str]:
    rule = fitted.rule
    columns = [*(bins.column for bins in rule.features), *(() if rule.blind else rule.groups.columns)]
    return [column.name for column in columns if column.kind in TIME_KINDS]


def _with_dates(row: dict[str, Any], columns: Sequence[str]) -> dict[str, Any]:
    """Return the row with the text of these columns as times, for which JSON has no type."""
    times = {}
    for column in columns:
        name = field_name(row, column, "the model")
        try:
            times[name] = None if row[name] is None else datetime.fromisoformat(row[name])
        except (TypeError, ValueError):
            raise FairSQLError(
                f"The field {name!r} must be a date such as '2025-01-31' or '2025-01-31T09:30:00Z', or null. "
                f"It is {row[name]!r:.80}."
            ) from None
    return row | times


def _in_json_terms(message: str) -> str:
    for python, json in _IN_JSON_TERMS.items():
        message = message.replace(python, json, 1)
    return message
