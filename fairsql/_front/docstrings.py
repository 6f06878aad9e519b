"""Write the `Args:` section of a public docstring from the options' declarations, so that each text stands once."""

import inspect
import textwrap
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cache
from typing import Any, TypeVar

from fairsql._model.options import Options

_Function = TypeVar("_Function", bound=Callable[..., Any])

_WIDTH = 88
# Arguments that many calls take. They have no flag, and so no declaration.
_COMMON_ARGUMENTS = {
    "con": "Your DuckDB, psycopg 3 or Trino connection, or a SparkSession.",
    "table": (
        "The rows to read: the name of a table or view, a fairsql.Query, a data frame, "
        "or on DuckDB the path or glob of files."
    ),
    "progress": "Whether to show a progress bar. By default a terminal or a notebook gets one, and a pipe does not.",
}


def documented(
    *option_classes: type[Options], without: Collection[str] = (), **texts: str
) -> Callable[[_Function], _Function]:
    """A decorator that describes each argument in the function's docstring, just before its `Example:`.

    An argument's text comes from `texts`, or else from its declaration in `option_classes`. If the function takes
    `**options`, the declared options that it does not name are listed too, apart from those in `without`.
    """

    def decorate(function: _Function) -> _Function:
        if function.__doc__ is None:  # python -OO strips docstrings
            return function
        declared = {name: option.help for cls in option_classes for name, option in cls.declared().items()}
        passed_on = [name for name in (*declared, "progress") if name not in without]
        entries = _entries(function, _COMMON_ARGUMENTS | declared | texts, passed_on)
        description, heading, example = inspect.cleandoc(function.__doc__).partition("\n\nExample:")
        paragraphs = [textwrap.fill(paragraph, _WIDTH) for paragraph in description.split("\n\n")]
        arguments = "\n".join(["Args:", *entries])
        function.__doc__ = "\n\n".join([*paragraphs, arguments]) + heading + example
        return function

    return decorate


def _entries(function: Callable[..., Any], texts: Mapping[str, str], passed_on: list[str]) -> Iterator[str]:
    parameters = inspect.signature(function).parameters
    for name, parameter in parameters.items():
        if parameter.kind is parameter.VAR_KEYWORD:
            yield _entry(f"**{name}", "Any of the following.")
            yield from (_entry(option, texts[option]) for option in passed_on if option not in parameters)
        elif name in texts:
            yield _entry(name, texts[name])


@cache  # many functions share their options
def _entry(name: str, text: str) -> str:
    return textwrap.fill(
        f"{name}: {text}", _WIDTH, initial_indent=" " * 4, subsequent_indent=" " * 8, break_on_hyphens=False
    )
