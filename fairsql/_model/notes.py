"""The notes and warnings that come with a result."""

from collections.abc import Callable, Iterable
from contextvars import ContextVar

from fairsql._model.columns import Record

# Notes are written and stored in Python's terms. The command line sets this to a function that puts them in flags.
REWORDING: ContextVar[Callable[[str], str]] = ContextVar("REWORDING", default=str)


class Note(Record, frozen=True):
    """A remark on a result. It is a warning if the user should act on it."""

    kind: str  # code tells notes apart by this, since their text may be reworded
    text: str
    warning: bool = False


def warning(kind: str, text: str) -> Note:
    return Note(kind, text, warning=True)


def worded(text: str) -> str:
    """Return fairsql's own text in the caller's terms, to be shown."""
    return REWORDING.get()(text)


def texts(notes: Iterable[Note], *, warnings: bool) -> list[str]:
    """Return the text of either the warnings or the other notes, in the caller's terms."""
    return [worded(note.text) for note in notes if note.warning == warnings]
