"""Print results on stdout, as text or JSON, and everything else on stderr. No control character gets through."""

import os
import re
import sys
from collections.abc import Mapping
from functools import cached_property
from typing import Any, TextIO

import msgspec
import pyarrow as pa

from fairsql._front.results.audit import Audit
from fairsql._front.results.check import Check
from fairsql._front.summaries.display import Grid, as_text, escaped
from fairsql._model.errors import FairSQLError


def print_out(text: object) -> None:
    _write(sys.stdout, escaped(str(text), keep_lines=True))


def print_err(text: str) -> None:
    _write(sys.stderr, escaped(text, keep_lines=True))


def print_sql(sql: str) -> None:
    """Print a query exactly. Escaping would change it, so one with a control character in a name is refused."""
    for line in sql.replace("\r\n", "\n").replace("\t", " ").split("\n"):
        for position, character in enumerate(line):
            if escaped(character) != character:
                near = line[max(position - 30, 0) :][:60].strip()
                raise FairSQLError(
                    f"The query holds {character!a}, which a terminal would act on, near {near!a}. Rename that column "
                    "or table, or get the query from Model.sql in Python."
                )
    _write(sys.stdout, sql)


def _write(stream: TextIO, text: str) -> bool:
    """Print a line, and return False if that shows the reader to have gone."""
    try:
        print(text, file=stream, flush=True)
    except BrokenPipeError:
        # The reader has seen enough, as `head` does. The work, and so the exit code, must not depend on that.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        return False
    return True


def print_result(result: object, as_json: bool, **extra_keys: object) -> None:
    """Print a result's summary, or its JSON together with the `extra_keys`."""
    if not as_json:
        print_out(table_as_text(result) if isinstance(result, pa.Table) else result)
        return
    value = json_value(result)
    if extra_keys:
        value |= extra_keys
    text = msgspec.json.format(msgspec.json.encode(value, enc_hook=str)).decode()  # NaN and infinity become null
    print_out(re.sub(r"[^\n -~]", _escaped_for_json, text))


def print_json_line(value: object) -> bool:
    """Print JSON on one line at once, since the reader may be waiting for it. Return False if the reader has gone."""
    return _write(sys.stdout, re.sub(r"[^ -~]", _escaped_for_json, msgspec.json.encode(value).decode()))


def _escaped_for_json(match: re.Match[str]) -> str:
    character = match[0]
    return character if escaped(character) == character else f"\\u{ord(character):04x}"


def json_value(result: Any) -> Any:
    """A result as dictionaries and lists, with its public properties as the keys."""
    if isinstance(result, pa.Table):
        return result.to_pylist()
    if isinstance(result, Mapping):
        return {key: json_value(value) for key, value in result.items()}
    if not type(result).__module__.startswith("fairsql") or isinstance(result, tuple):
        return result
    # The long `table` of an audit or a check only repeats the other figures.
    values = {name: getattr(result, name) for name in _public_properties(type(result)) if name != "table"}
    if isinstance(result, Audit | Check):  # a slice's value may be no valid key in JSON
        values["by"] = [{"value": value, **json_value(sliced)} for value, sliced in result.by.items()]
    if isinstance(result, Audit):  # an audit by one column is its own marginal
        values["marginals"] = {name: audit for name, audit in result.marginals.items() if audit is not result}
    return json_value(values)


def _public_properties(cls: type) -> list[str]:
    return [
        name
        for base in reversed(cls.__mro__)
        for name, member in vars(base).items()
        if isinstance(member, property | cached_property) and not name.startswith("_")
    ]


def table_as_text(table: pa.Table) -> str:
    def cell(value: object) -> str:
        if value is None:
            return "-"
        return f"{value:,}" if type(value) in (int, float) else str(value)

    columns = [column.to_pylist() for column in table.columns]
    rows = [[cell(value) for value in row] for row in zip(*columns, strict=True)]
    last_text_column = max((i for i, field in enumerate(table.schema) if pa.types.is_string(field.type)), default=0)
    return as_text([Grid(table.column_names, rows, names=last_text_column + 1)])
