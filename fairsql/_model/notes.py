"""The notes and warnings that come with a result."""

from collections.abc import Iterable

from fairsql._model.columns import Record


class Note(Record, frozen=True):
    """A remark on a result. It is a warning if the user should act on it."""

    kind: str  # code tells notes apart by this, since their text may be reworded
    text: str
    warning: bool = False


def warning(kind: str, text: str) -> Note:
    return Note(kind, text, warning=True)


def texts(notes: Iterable[Note], *, warnings: bool) -> list[str]:
    """Return the text of either the warnings or the other notes."""
    return [note.text for note in notes if note.warning == warnings]
