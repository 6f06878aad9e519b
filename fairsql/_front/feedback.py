"""Progress bars and warnings."""

import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from rich import progress as bars
from rich.console import Console

from fairsql._front.summaries.display import escaped
from fairsql._jobs.progress import Progress, silent
from fairsql._model.errors import FairSQLWarning
from fairsql._model.notes import Note, texts


@contextmanager
def progress_bar(wanted: bool | None) -> Iterator[Progress]:
    """Yield the function that reports progress. By default only a terminal or a notebook gets a bar."""
    console = Console(stderr=True)
    if wanted is None:
        wanted = console.is_jupyter or bool(sys.stderr and sys.stderr.isatty())
    if not wanted:
        yield silent
    elif console.is_jupyter:
        yield from _notebook_bar()
    else:
        columns = (bars.SpinnerColumn(), "{task.description}", bars.BarColumn(), bars.TimeElapsedColumn())
        with bars.Progress(*columns, console=console, transient=console.is_terminal, redirect_stdout=False) as bar:
            task = bar.add_task("Starting", total=1)
            yield lambda stage, done: bar.update(task, description=stage, completed=done, refresh=True)


def _notebook_bar() -> Iterator[Progress]:
    # Rich would need ipywidgets here, which many notebooks lack.
    display = sys.modules["IPython"].display.display
    handle = display({"text/plain": ""}, raw=True, display_id=True)
    try:
        yield lambda stage, done: handle.update(
            {"text/plain": stage, "text/html": f'<progress value="{done}"></progress> {stage}'}, raw=True
        )
    finally:
        handle.update({"text/plain": "", "text/html": ""}, raw=True)


def warn(notes: Iterable[Note]) -> None:
    """Give each warning among the notes once. Call it straight from a public function, to point at the user's line."""
    for message in dict.fromkeys(texts(notes, warnings=True)):
        warnings.warn(escaped(message), FairSQLWarning, stacklevel=3)
