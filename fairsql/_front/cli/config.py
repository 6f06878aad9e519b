"""`--config FILE`: defaults for a command's flags, from a TOML file with a table for each command."""

import inspect
import os
import tomllib
from pathlib import Path
from typing import Annotated, Any

import typer

from fairsql._engines.local_files import local_path
from fairsql._front.cli.databases import refuse_stray_logins
from fairsql._front.cli.flags import Command, Parsed
from fairsql._model.errors import FairSQLError, listing, suggestion
from fairsql._sql.tables import is_file

_HELP = "A TOML file with a table of options for each command, such as [fit]. Flags win over it."
_PARSED = "fairsql.parsed"  # the key in the context's `meta` for the values that are no flag's text


def with_config(command: Command) -> Command:
    """A decorator that gives a command the flag --config."""

    def run(**arguments: Any) -> None:
        context = arguments.pop("context")
        del arguments["config"]
        for name, value in context.meta.get(_PARSED, {}).items():
            if context.get_parameter_source(name).name == "DEFAULT_MAP":
                arguments[name] = Parsed(value)
        command(**arguments)

    flag = typer.Option("--config", metavar="FILE", help=_HELP, callback=_set_defaults, is_eager=True)
    keyword = inspect.Parameter.KEYWORD_ONLY
    added = [
        inspect.Parameter("config", keyword, default=None, annotation=Annotated[str | None, flag]),
        inspect.Parameter("context", keyword, annotation=typer.Context),
    ]
    run.__dict__.update(command.__dict__)
    run.__dict__["__signature__"] = inspect.Signature([*inspect.signature(command).parameters.values(), *added])
    run.__name__ = command.__name__
    run.__doc__ = command.__doc__
    return run


def _set_defaults(context: typer.Context, file: str | None) -> None:
    """Check the whole file, and make its table for the running command the defaults of that command's flags."""
    if file is None:
        return
    path = local_path(file)
    commands = context.find_root().command.commands  # type: ignore[attr-defined]
    defaults: dict[str, object] = {}
    parsed: dict[str, object] = {}
    for command, table in _read(path).items():
        where = f"[{command}] in {file!r}"
        if not isinstance(table, dict):
            raise FairSQLError(f"In {file!r}, {command!r} is outside any table. Put it under a command, such as [fit].")
        if command not in commands:
            raise FairSQLError(f"There is no command for {where}.{_hint(command, list(commands))}")
        for flag, value in _by_flag(table, commands[command], where):
            if command != context.info_name:
                continue
            if isinstance(value, str):
                text = _beside(path, value) if _takes_path(flag, value) else value
                defaults[flag.name] = [text] if flag.multiple else text
            elif flag.is_flag:
                defaults[flag.name] = value
            else:
                # A number, an array or a table goes to the library as it is. As text, '007' or a comma would change.
                parsed[flag.name] = value
                defaults[flag.name] = ["0"] if flag.multiple else "0"
    context.default_map = defaults
    context.meta[_PARSED] = parsed


def _read(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise FairSQLError(f"Cannot read the options file {str(path)!r}: {error.strerror}.") from None
    except ValueError as error:
        raise FairSQLError(f"The options file {str(path)!r} is not valid TOML: {error}.") from None


def _by_flag(table: dict[str, Any], command: Any, where: str) -> list[tuple[Any, Any]]:
    """Return each entry's flag and value. A key is the flag's name, with hyphens or underscores."""
    flags = {
        spelling[2:].replace("-", "_"): flag
        for flag in command.params
        for spelling in flag.opts
        if spelling.startswith("--") and flag.name != "config"
    }
    entries = {}
    for key, value in table.items():
        name = key.replace("-", "_")
        if name in (argument.name for argument in command.params if argument.param_type_name == "argument"):
            raise FairSQLError(f"{where} sets {key!r}, which is an argument. Give it on the command line.")
        if name not in flags:
            raise FairSQLError(f"{where} has no option {key!r}.{_hint(name, list(flags))}")
        if name in entries:
            raise FairSQLError(f"{where} sets {name!r} twice, with hyphens and with underscores. Drop one.")
        flag = flags[name]
        if flag.is_flag and not isinstance(value, bool):
            raise FairSQLError(f"{where}: {key} must be true or false, without quotes.")
        is_library_option = flag.name in getattr(command.callback, "declared", ())
        if not (is_library_option or flag.is_flag or isinstance(value, str)):
            raise FairSQLError(f"{where}: {key} must be text in quotes.")
        if name != "db":
            refuse_stray_logins([str(value)])
        entries[name] = (flag, value)
    return list(entries.values())


def _hint(name: str, known: list[str]) -> str:
    return suggestion(name, known) or f" There are {listing(known, 60)}."


def _takes_path(flag: Any, value: str) -> bool:
    if flag.metavar == "DATABASE":
        return "://" not in value
    return bool(flag.metavar == "FILE" or (flag.metavar in ("INTO", "TABLE") and is_file(value)))


def _beside(config: Path, path: str) -> str:
    """Return a path from the file, which is relative to that file's folder, as one that works from here."""
    return os.fspath(config.parent / local_path(path))
