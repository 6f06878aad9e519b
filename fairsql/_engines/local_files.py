"""Writing a local file atomically, so that a reader sees either the old file or the whole new one."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from fairsql._model.errors import FairSQLError


def local_path(path: object) -> Path:
    """Return the user's path with `~` expanded. Refuses a URL, and anything that is not a path."""
    text = os.fsdecode(path) if isinstance(path, str | os.PathLike) else ""
    if not text or "\0" in text:
        raise FairSQLError(f"A file is given by its path, not by {path!r:.80}.")
    if "://" in text:
        raise FairSQLError(f"{text!r} is a URL, and this needs a local file. Use a local path, and copy the file.")
    return Path(os.path.expanduser(text))  # noqa: PTH111, since Path.expanduser raises on an unknown ~name


@contextmanager
def atomic_write(path: object) -> Iterator[Path]:
    """Yield a path to write to, in a temporary folder. If the block succeeds, that file is moved to `path`."""
    given = local_path(path)
    with explaining_failures(given):
        # A symbolic link is followed, so that it still points at the output afterwards.
        target = Path(os.path.realpath(given))
        if target.exists() and not target.is_file():
            raise FairSQLError(f"Cannot write {str(given)!r}: it is a folder or a device. Name a file.")
        if not target.parent.is_dir():
            raise FairSQLError(f"Cannot write {str(given)!r}: there is no folder {str(target.parent)!r}. Create it.")
        with tempfile.TemporaryDirectory(prefix=".fairsql-", dir=target.parent, ignore_cleanup_errors=True) as folder:
            draft = Path(folder, "draft")
            yield draft
            with draft.open("r+b") as written:
                os.fsync(written.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)


@contextmanager
def explaining_failures(path: Path) -> Iterator[None]:
    """Turn the system's errors while writing this file into `FairSQLError`."""
    try:
        yield
    except OSError as error:
        raise FairSQLError(f"Cannot write {str(path)!r}: {error.strerror or error}.") from error
