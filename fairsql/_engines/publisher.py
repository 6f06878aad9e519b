"""The interface through which views, batches of scores and the registry are written to an engine."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, ClassVar

import pyarrow as pa
from sqlglot import exp

from fairsql._engines import registry
from fairsql._engines.outputs import Destination, Replaced, models_in
from fairsql._engines.reader import Reader
from fairsql._engines.registry import Entry
from fairsql._sql import statements
from fairsql._sql.constant_rows import constant_rows
from fairsql._sql.syntax import Expr, Select
from fairsql._sql.tables import Table


class Publisher(ABC):
    streams: ClassVar[bool] = False  # whether it has `streaming`, by which a server's rows reach a local file

    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        self.warnings: list[str] = []  # what the user must see to, although the write succeeded
        self.replaced = Replaced({}, [])  # by the batch that `stage` published

    @abstractmethod
    def source_for_view(self, source: Table, view: str) -> Table:
        """Return the source in a form that the view of that name can read from any other session.

        Refuses a source that exists only in this session, such as a temporary table.
        """

    @abstractmethod
    def create_view(self, name: str, source: Table, query: Select, comment: str, *, replace: bool) -> None:
        """Create the view with its comment, which is fairsql's own plain text. A failure leaves the old view.

        `query` reads `source`, which came from `source_for_view`. The name is refused if a table has it, if the
        source reads it, or if a view has it and `replace` is false.
        """

    @abstractmethod
    def stage(
        self, into: Destination, source: Table, query: Select, hidden: Sequence[str]
    ) -> AbstractContextManager[Table]:
        """Run `query`, which reads `source`, into a staging table or file, and yield that for the caller to check.

        If the block succeeds, the rows are published without the `hidden` columns, which only the checks need, and
        a table gets `into.comment`. If it raises, they are discarded and the old output stays whole.

        "replace" and "append" create an output that does not exist yet. `into.replace_by` is carried out in the same
        transaction, or refused on an engine that has none. Also refused are an output that the source reads, a
        view's name, an existing output under "fail", and under "append" a table with other columns or types.
        """

    def streaming(self, table: Table) -> AbstractContextManager[Any]:
        """Yield a cursor whose `fetchmany` reads the table's rows without holding them all."""
        raise NotImplementedError

    def holding(self, rows: pa.Table, into: Destination) -> AbstractContextManager[Select]:
        """Yield a query of these rows, of which there are few, for `stage` to publish."""
        return nullcontext(constant_rows(self.reader.dialect, rows))

    @abstractmethod
    def view_comments(self) -> dict[str, str | None]:
        """The comment of each view in the current database or catalog. A name has its schema, unless it is current."""

    @abstractmethod
    def has_table(self, name: str) -> bool:
        """Whether the name finds a table. Creates nothing, and leaves a caller's transaction usable."""

    def register(self, entry: Entry) -> int:
        """Add a row to the registry, which is created if need be, and return the row's unique version number."""
        dialect = self.reader.dialect
        with self._lock_registry():
            version: int = self.reader.fetch(registry.next_version(dialect, entry.name))["version"][0].as_py()
            self.execute(registry.insert(dialect, entry, version))
        return version

    def execute(self, statement: Expr) -> None:
        """Run a statement that returns no rows."""
        self.reader.run(self.reader.dialect.render(statement), self._execute)

    def _delete_old(
        self, table: exp.Table, conditions: Sequence[Expr], model_column: str | None, comment: str | None
    ) -> None:
        """Delete the rows that meet a condition from `matching_batch`, and record them in `replaced`."""
        rows_by_model = Counter[str | None]()
        for condition in conditions:
            for entry in self.reader.fetch(statements.count_old(table, condition, model_column)).to_pylist():
                rows_by_model[entry.get("model")] += entry["rows"]
            self.execute(statements.delete_old(table, condition))
        self.replaced = Replaced(dict(+rows_by_model), models_in(comment))

    @abstractmethod
    def _lock_registry(self) -> AbstractContextManager[None]:
        """Create the registry's table if need be, and keep other writers waiting until the block ends."""

    @abstractmethod
    def _execute(self, sql: str) -> None: ...
