"""The errors and warnings fairsql raises, and the phrases they share."""

import difflib
import sys
from collections.abc import Iterable, Mapping


class FairSQLError(Exception):
    """The base of every error that fairsql raises. Its message names what is wrong, and how to fix it.

    Example:
        >>> import duckdb, fairsql
        >>> try:
        ...     fairsql.fit(duckdb.connect(), "applicants", rate=2)
        ... except fairsql.FairSQLError as error:
        ...     print(error)
        rate= must be a number between 0 and 1, or 'best', not 2.
    """

    __module__ = "fairsql"


class FairSQLWarning(UserWarning):
    """The base of every warning that fairsql gives. A warning is about something that you should act on.

    Example:
        >>> import fairsql, warnings
        >>> with warnings.catch_warnings():
        ...     warnings.simplefilter("error", fairsql.FairSQLWarning)  # a job in here stops at the first
    """

    __module__ = "fairsql"


class GateError(FairSQLError):
    """The input was sound, but the result did not pass a limit that you set.

    Example:
        >>> import duckdb, fairsql
        >>> con = duckdb.connect()
        >>> fairsql.load_example(con, "adult")
        >>> model = fairsql.fit(con, "adult", constraint="none")
        >>> try:
        ...     model.write_scores(con, "adult", "decisions", max_gap=0.05)
        ... except fairsql.GateError:
        ...     print("Nothing was written.")
        Nothing was written.
    """

    __module__ = "fairsql"
    _batch: object = None  # the counts of the batch of scores that was refused, for the command line to print


class UnclearRoleError(FairSQLError):
    """The target or the sensitive column cannot be inferred. `naming` holds options that would name it."""

    def __init__(self, problem: str, **naming: object) -> None:
        super().__init__(f"{problem} Name it, as in {keywords(naming)}")
        self.problem = problem
        self.naming = naming


class TableChangedError(FairSQLError):
    """Two queries of one call counted different rows."""

    def __init__(self, table: str) -> None:
        super().__init__(
            f"{table!r} changed between two passes over it, so the result would mix two versions. "
            "Run again on a snapshot or inside a transaction; a view must not be random."
        )


def keywords(options: Mapping[str, object]) -> str:
    """Write options as the keyword arguments of a call."""
    return ", ".join(f"{option}={value!r}" for option, value in options.items())


def listing(values: Iterable[object], limit: int = 12) -> str:
    """List values for a message. Those beyond the limit are only counted."""
    shown = ["NULL" if value is None else repr(value) for value in values]
    rest = f" and {len(shown) - limit:,} more" if len(shown) > limit else ""
    return ", ".join(shown[:limit]) + rest


def suggestion(name: str, known: Iterable[str]) -> str:
    """Return " Did you mean ...?" with the nearest known name, or an empty string if none is near."""
    by_lower_case = {option.lower(): option for option in known}
    nearest = difflib.get_close_matches(name.lower(), by_lower_case, n=1)
    return f" Did you mean {by_lower_case[nearest[0]]!r}?" if nearest else ""


def install_advice(extra: str) -> str:
    """Return a sentence with the command that installs an extra into the Python that is running."""
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    return f'Install it with: {python or "python"} -m pip install "fairsql[{extra}]"'
