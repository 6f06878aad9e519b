"""How a long job says where it is."""

from collections.abc import Callable

# Called with the stage that is starting and the share of the job that is done.
Progress = Callable[[str, float], None]


def silent(stage: str, done: float) -> None:
    """Report no progress."""
