"""Results on stdout, as text or JSON, and everything else on stderr in the command line's own terms."""

import ast
import os
import re
import shlex
import sys
from collections.abc import Mapping
from functools import cached_property
from importlib import import_module
from typing import Any, TextIO

import msgspec
import pyarrow as pa
import typer.main

from fairsql._front.cli.flags import FLAGS, flag_of
from fairsql._front.results.audit import Audit
from fairsql._front.summaries.display import Grid, as_text, escaped
from fairsql._model.errors import FairSQLError
from fairsql._model.options import Form

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_SINGLE = rf"{_QUOTED}|-?\d+(?:\.\d+)?(?:e[-+]?\d+)?|True|False|None"
_LIST = rf"[\[(](?:(?:{_SINGLE})(?:, ?|(?=[\])])))+[\])]"
_PLAIN = rf"{_SINGLE}|{_LIST}|\[(?:{_LIST},? ?)+\]"
_VALUE = rf"{_PLAIN}|\{{(?:(?:{_QUOTED}): (?:{_PLAIN}),? ?)+\}}"
_KEYWORD = rf"\b(?P<option>\w+)=(?P<value>{_VALUE})?(?P<comma>,(?= \w+=))?"
_CALL = rf"fairsql\.\w+\(con, (?:{_QUOTED}), (?P<keywords>.*)\)$"
# A quoted name or value is the user's own text, and is passed over.
_PYTHON = re.compile(
    rf"(?<![\w=])(?:{_QUOTED})|{_CALL}|{_KEYWORD}|(?P<importing>\bimport_file\b)|(?P<writing>\bwrite_scores\b)"
)


def say(text: object) -> None:
    _write(sys.stdout, escaped(str(text), keep_lines=True))


def say_sql(sql: str) -> None:
    """Exactly, since escaping would change the query. Values are written by their codes, but a name cannot be."""
    for line in sql.replace("\r\n", "\n").replace("\t", " ").split("\n"):
        if odd := next((character for character in line if escaped(character) != character), None):
            near = line[max(line.index(odd) - 30, 0) :][:60].strip()
            raise FairSQLError(
                f"The query holds {odd!a}, which a terminal would act on, near {near!a}. Rename that column or table, "
                "or get the query from Model.sql in Python."
            )
    _write(sys.stdout, sql)


def note(text: str) -> None:
    _write(sys.stderr, escaped(text, keep_lines=True))


def _write(stream: TextIO, text: str) -> None:
    try:
        print(text, file=stream, flush=True)
    except BrokenPipeError:
        # The reader has seen enough, as `head` does. The work, and so the exit code, must not depend on that.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def present(result: object, as_json: bool, **more: object) -> None:
    """`more` joins the JSON only."""
    if not as_json:
        say(grid(result) if isinstance(result, pa.Table) else result)
        return
    found = plain(result)
    # msgspec writes NaN and infinity as null.
    text = msgspec.json.format(msgspec.json.encode({**found, **more} if more else found)).decode()
    say(re.sub(r"[^\n -~]", lambda odd: odd[0] if escaped(odd[0]) == odd[0] else f"\\u{ord(odd[0]):04x}", text))


def plain(result: Any) -> Any:
    """A result as dictionaries and lists, with its public attributes as the keys."""
    if isinstance(result, pa.Table):
        return result.to_pylist()
    if isinstance(result, Mapping):
        return {key: plain(value) for key, value in result.items()}
    if not type(result).__module__.startswith("fairsql") or isinstance(result, tuple):
        return result
    declared = (item for owner in reversed(type(result).__mro__) for item in vars(owner).items())
    attributes = [name for name, kind in declared if isinstance(kind, property | cached_property)]
    found = {name: getattr(result, name) for name in attributes if not name.startswith("_")}
    if isinstance(result, Audit):
        found["by"] = [{"value": value, **plain(part)} for value, part in result.by.items()]
        found["marginals"] = {name: part for name, part in result.marginals.items() if part is not result}
    return plain(found)


def grid(table: pa.Table) -> str:
    def cell(value: object) -> str:
        return "-" if value is None else f"{value:,}" if type(value) in (int, float) else str(value)

    rows = [[*map(cell, row)] for row in zip(*(column.to_pylist() for column in table.columns), strict=True)]
    last_text = max((i for i, field in enumerate(table.schema) if pa.types.is_string(field.type)), default=0)
    return as_text([Grid(table.column_names, rows, last_text + 1)])


def in_flags(message: str) -> str:
    """The library advises `max_gap=0.1`, which here is `--max-gap 0.1`. A flag of another command is marked so."""
    named: list[str] = []

    def translated(match: re.Match[str]) -> str:
        if match["importing"] or match["writing"]:
            return "`fairsql import`" if match["importing"] else "`fairsql score`"
        if match["keywords"]:
            return _PYTHON.sub(translated, match["keywords"])
        if match["option"] not in FLAGS:
            return match[0]
        flag, form = flag_of(match["option"]), FLAGS[match["option"]].form
        named.append(flag)
        value = ast.literal_eval(match["value"] or "None")
        if value is None or (value is True and form == "switch"):
            return flag + (match["comma"] or "") * (value is None)
        if value is False and form == "switch":
            return f"no {flag}"
        words = [shlex.quote(word) if word.isprintable() else repr(word) for word in _arguments(value, form)]
        return " ".join(f"{flag} {word}" for word in words)

    return _PYTHON.sub(translated, message) + _elsewhere(named)


def _arguments(value: object, form: Form) -> list[str]:
    """One for each time that the flag is given."""

    def joined(items: object) -> str:
        if not isinstance(items, list | tuple):
            return str(items)
        return (";" if isinstance(items[0], list | tuple) else ",").join(map(joined, items))

    if isinstance(value, dict):
        return [f"{name}={joined(items)}" for name, items in value.items()]
    if form == "yes or no" and isinstance(value, bool):
        return ["yes" if value else "no"]
    return [*map(str, value)] if isinstance(value, list | tuple) and form != "pairs" else [joined(value)]


def _elsewhere(flags: list[str]) -> str:
    """Sentences on those that the running command lacks, each with a leading blank."""
    # Newer Typers have their own copy of Click.
    click: Any = typer.main if hasattr(typer.main, "get_current_context") else import_module("click")
    running = click.get_current_context(silent=True)
    if running is None or running.parent is None:
        return ""
    by_owners: dict[str, list[str]] = {}
    for flag in dict.fromkeys(flags):
        commands = running.parent.command.commands.items()
        owners = [name for name, command in commands if any(flag in own.opts for own in command.params)]
        if running.info_name not in owners:
            by_owners.setdefault(" and ".join(f"`fairsql {name}`" for name in owners[:2]), []).append(flag)
    return "".join(
        f" ({', '.join(lacking)}: {'a flag' if len(lacking) == 1 else 'flags'} of {owners or 'no command'}, "
        f"not of `fairsql {running.info_name}`.)"
        for owners, lacking in by_owners.items()
    )
