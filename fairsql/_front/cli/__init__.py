"""The `fairsql` command, a thin layer over the public library."""

import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

INTERRUPTED = 130  # the exit code after Ctrl-C


def main(arguments: list[str] | None = None) -> None:
    try:
        with _exiting_at_once_on_ctrl_c():
            from fairsql._front.cli import app
        app.main(arguments)
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        sys.exit(INTERRUPTED)


@contextmanager
def _exiting_at_once_on_ctrl_c() -> Iterator[None]:
    """An import may swallow KeyboardInterrupt or turn it into an ImportError, and there is nothing yet to clean up."""
    in_main_thread = threading.current_thread() is threading.main_thread()
    if not in_main_thread or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    signal.signal(signal.SIGINT, _exit_at_once)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)


def _exit_at_once(*_: object) -> None:
    os.write(2, b"Interrupted.\n")
    os._exit(INTERRUPTED)
