"""Make a flag of each option that the library declares, and reword the library's messages in terms of those flags."""

import ast
import csv
import inspect
import re
import shlex
from collections.abc import Callable, Mapping
from dataclasses import replace
from importlib import import_module
from typing import Annotated, Any, NamedTuple

import typer
import typer.main

from fairsql._model.errors import FairSQLError
from fairsql._model.options import Form, Option, Options

Command = Callable[..., None]

FLAGS: dict[str, Option] = {}  # the options of all commands, by name; `with_flags` fills it


class Parsed(NamedTuple):
    """An option's value from an options file, which is already as the library takes it."""

    value: object


def flag_of(option: str) -> str:
    return "--" + option.replace("_", "-")


def with_flags(
    *option_classes: type[Options],
    without: tuple[str, ...] = (),
    required: tuple[str, ...] = (),
    help: Mapping[str, str] | None = None,
) -> Callable[[Command], Command]:
    """A decorator that gives a command a flag for each declared option.

    The command's `**options` get only the flags that were given, so the library's defaults hold for the rest.
    `help` has texts that replace an option's own.
    """
    options = {name: option for cls in option_classes for name, option in cls.declared().items() if name not in without}
    FLAGS.update(options)
    options |= {name: replace(options[name], help=text) for name, text in (help or {}).items()}
    flags = [_flag_parameter(name, option, required=name in required) for name, option in options.items()]

    def decorate(command: Command) -> Command:
        def run(**arguments: Any) -> None:
            for name, option in options.items():
                given = arguments.pop(name)
                if isinstance(given, Parsed):
                    arguments[name] = given.value
                elif given not in (None, []):
                    arguments[name] = _READERS[option.form].convert(given)
            command(**arguments)

        # Typer reads a command's arguments from its signature.
        *named_parameters, _ = inspect.signature(command).parameters.values()
        run.__dict__["__signature__"] = inspect.Signature([*named_parameters, *flags])
        run.__dict__["declared"] = tuple(options)
        run.__name__ = command.__name__
        run.__doc__ = command.__doc__
        return run

    return decorate


def _flag_parameter(name: str, option: Option, *, required: bool) -> inspect.Parameter:
    help_text, _ = _reworded(option.help)
    flag = typer.Option(flag_of(name), metavar=option.metavar, help=help_text, show_default=False)
    annotation: Any = Annotated[_READERS[option.form].typer_type | None, flag]
    default = inspect.Parameter.empty if required else None
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


# From a flag's text to the option's value.


def _names(given: list[str]) -> list[str]:
    """A flag may be repeated, or list names with commas. Double quotes keep a comma in a name."""
    return [name for text in given for line in csv.reader(text.splitlines(), skipinitialspace=True) for name in line]


def _number_or_word(text: str) -> float | str | None:
    """A word is passed on, since the library knows which words an option takes and explains the others."""
    try:
        return float(text)
    except ValueError:
        return None if text.lower() == "none" else text


def _one_or_several(given: list[str]) -> str | list[str]:
    return given if len(given) > 1 else given[0]


def _yes_or_no(text: str) -> bool | str:
    return {"yes": True, "true": True, "no": False, "false": False}.get(text.lower(), text)


def _pairs(given: list[str]) -> object:
    """Repeated COLUMN=VALUE as a mapping. A single value without a column is returned by itself."""
    pairs = [text.partition("=") for text in given]
    if all(equals for _, equals, _ in pairs):
        return {column: _pair_value(text) for column, _, text in pairs}
    if len(given) > 1:
        raise FairSQLError(f"Give one value for all columns, or COLUMN=VALUE for each, not {' and '.join(given)}.")
    return _pair_value(given[0])


def _pair_value(text: str) -> object:
    """`40` is 40, `25,40` is [25, 40], and `CA,OR;NY` is [["CA", "OR"], ["NY"]]."""
    lists = [[_number_or_text(item) for item in _names([listed])] for listed in text.split(";")]
    if len(lists) > 1:
        return [items for items in lists if items]
    (items,) = lists
    return items[0] if len(items) == 1 else items


def _number_or_text(text: str) -> object:
    """A number if it is plainly written as one. A code such as 007 stays text."""
    if re.fullmatch(r"-?(0|[1-9]\d*)", text):
        return int(text)
    return float(text) if re.fullmatch(r"-?(0|[1-9]\d*)?(\.\d+)?(?<=\d)(e[-+]?\d+)?", text) else text


class _Reader(NamedTuple):
    typer_type: Any
    convert: Callable[[Any], object]  # turns what Typer read into the library's value


_READERS: dict[Form, _Reader] = {
    "text": _Reader(str, str),
    "values": _Reader(list[str], _one_or_several),
    "names": _Reader(list[str], _names),
    "number": _Reader(float, float),
    "number or word": _Reader(str, _number_or_word),
    "whole": _Reader(int, int),
    "switch": _Reader(bool, bool),
    "yes or no": _Reader(str, _yes_or_no),
    "pairs": _Reader(list[str], _pairs),
}


# From Python in a message to flags.

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_SCALAR = rf"{_QUOTED}|-?\d+(?:\.\d+)?(?:e[-+]?\d+)?|True|False|None"
_LIST = rf"[\[(](?:(?:{_SCALAR})(?:, ?|(?=[\])])))+[\])]"
_SCALAR_OR_LISTS = rf"{_SCALAR}|{_LIST}|\[(?:{_LIST},? ?)+\]"
_VALUE = rf"{_SCALAR_OR_LISTS}|\{{(?:(?:{_QUOTED}): (?:{_SCALAR_OR_LISTS}),? ?)+\}}"
_KEYWORD = rf"\b(?P<option>\w+)=(?P<value>{_VALUE})?(?P<comma>,(?= \w+=))?"
_CALL = rf"fairsql\.\w+\(con, (?:(?:{_QUOTED}), )+(?P<keywords>.*)\)$"
_COMMANDS = {
    "import_file": "`fairsql import`",
    "write_scores": "`fairsql score`",
    "create_view": "`fairsql view`",
    "Model.audit": "`fairsql audit`",
    "Model.scorecard": "`fairsql show --scorecard`",
    "Check.problems": "the output of --json",
    "Check.features": "the output of --json",
}
_FUNCTIONS = "|".join(map(re.escape, _COMMANDS))
# A quoted name or value is the user's own text. It is matched first, so that nothing inside it is reworded.
_PYTHON = re.compile(rf"(?<![\w=])(?:{_QUOTED})|{_CALL}|{_KEYWORD}|\b(?P<function>{_FUNCTIONS})\b")


def in_flags(message: str) -> str:
    """The message with `max_gap=0.1` as `--max-gap 0.1`, and a remark on any flag that the running command lacks."""
    text, flags = _reworded(message)
    return " ".join([text, *_remarks_on_other_commands(flags)])


def _reworded(message: str) -> tuple[str, list[str]]:
    """The message in the shell's terms, and the flags that it now names."""
    flags: list[str] = []

    def reword(match: re.Match[str]) -> str:
        if match["function"]:
            return _COMMANDS[match["function"]]
        if match["keywords"]:
            return _PYTHON.sub(reword, match["keywords"])
        if match["option"] not in FLAGS:
            return match[0]
        flag = flag_of(match["option"])
        flags.append(flag)
        value = ast.literal_eval(match["value"] or "None")
        if value is None:
            return flag + (match["comma"] or "")
        return _flag_with_value(flag, value, FLAGS[match["option"]].form)

    return _PYTHON.sub(reword, message), flags


def _flag_with_value(flag: str, value: object, form: Form) -> str:
    if form == "switch" and isinstance(value, bool):
        return flag if value else f"no {flag}"
    words = [shlex.quote(word) if word.isprintable() else repr(word) for word in _words(value, form)]
    return " ".join(f"{flag} {word}" for word in words)


def _words(value: object, form: Form) -> list[str]:
    """What follows the flag, for each time that it must be given."""
    if isinstance(value, dict):
        return [f"{column}={_joined(items)}" for column, items in value.items()]
    if form == "yes or no" and isinstance(value, bool):
        return ["yes" if value else "no"]
    if isinstance(value, list | tuple) and form != "pairs":
        return [str(item) for item in value]
    return [_joined(value)]


def _joined(value: object) -> str:
    """The inverse of `_pair_value`."""
    if not isinstance(value, list | tuple):
        return str(value)
    separator = ";" if isinstance(value[0], list | tuple) else ","
    return separator.join(map(_joined, value))


def _remarks_on_other_commands(flags: list[str]) -> list[str]:
    """Sentences that name the commands that have these flags, where the running one does not."""
    # Newer Typers have their own copy of Click.
    click: Any = typer.main if hasattr(typer.main, "get_current_context") else import_module("click")
    context = click.get_current_context(silent=True)
    if context is None or context.parent is None:
        return []
    commands = context.parent.command.commands
    flags_by_owners: dict[str, list[str]] = {}
    for flag in dict.fromkeys(flags):
        owners = [name for name, command in commands.items() if any(flag in param.opts for param in command.params)]
        if context.info_name not in owners:
            named = " and ".join(f"`fairsql {name}`" for name in owners[:2]) or "no command"
            flags_by_owners.setdefault(named, []).append(flag)
    return [
        f"({', '.join(lacking)}: {'a flag' if len(lacking) == 1 else 'flags'} of {named}, "
        f"not of `fairsql {context.info_name}`.)"
        for named, lacking in flags_by_owners.items()
    ]
