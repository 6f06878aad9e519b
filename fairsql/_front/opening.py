"""Open the table of a public call: first try an engine that is not yet trusted, and afterwards log the passes."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager

from fairsql._front import trial
from fairsql._model.fitted import Fitted
from fairsql._tables import for_model
from fairsql._tables import source as sources
from fairsql._tables.passes import logging_passes
from fairsql._tables.source import Source


def open_to_learn(con: object, table: object, columns_needed: int | None) -> AbstractContextManager[Source]:
    return _opened(sources.open_to_learn(con, table, columns_needed), trial.TO_FIT)


def open_source(con: object, table: object) -> AbstractContextManager[Source]:
    return _opened(sources.open_source(con, table), trial.TO_AUDIT)


def open_for(fitted: Fitted, con: object, table: object, *, labelled: bool = False) -> AbstractContextManager[Source]:
    return _opened(for_model.open_for(fitted, con, table, labelled=labelled), trial.TO_AUDIT)


def open_to_score(fitted: Fitted, con: object, table: object) -> AbstractContextManager[Source]:
    return _opened(for_model.open_for(fitted, con, table), trial.TO_SCORE)


@contextmanager
def _opened(opening: AbstractContextManager[Source], steps: Sequence[trial.Step]) -> Iterator[Source]:
    # The table is opened first, so that a misspelled name is refused at once.
    with opening as source:
        if source.reader.needs_trial:
            trial.require_passed(source.reader, steps)
        with logging_passes(source):
            yield source
