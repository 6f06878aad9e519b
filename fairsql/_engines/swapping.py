"""Publishing on an engine without transactions, by writing a new table and swapping it with the old one."""

import re
import time
import uuid
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import ClassVar, Literal

import pyarrow as pa
from sqlglot import exp

from fairsql._engines import outputs, registry
from fairsql._engines.outputs import Destination
from fairsql._engines.publisher import Publisher
from fairsql._model.errors import FairSQLError, listing
from fairsql._sql import statements
from fairsql._sql import syntax as s
from fairsql._sql.constant_rows import constant_rows
from fairsql._sql.syntax import Expr, Select
from fairsql._sql.tables import Table, named_table, table_from

_LOCK_SECONDS = 60
_BYTES_PER_STATEMENT = 150_000  # of Arrow data. As SQL it is up to four times that, and Trino takes a million.
_UNSUPPORTED = re.compile(r"not[ _](yet )?support|unsupported_?(operation|feature)", re.IGNORECASE)
_WITHOUT_REPLACE_BY = {
    "scores": "Write each day to a table of its own with if_exists='replace', or merge what predict returns with your "
    "own tools.",
    "figures": "Append without it, and read the rows with the latest run_at; or write all slices with "
    "if_exists='replace'.",
}


@dataclass(frozen=True)
class Relation:
    """A table or a view that exists in the catalog."""

    parts: list[str]  # catalog, schema and name, as far as it has them
    kind: statements.Kind
    comment: str | None
    temporary: bool = False
    external: bool = False  # its files are not the catalog's to delete

    @property
    def table(self) -> exp.Table:
        return table_from(self.parts)


def is_unsupported(error: FairSQLError) -> bool:
    """Whether the error says that this catalog or service has no such statement."""
    return bool(_UNSUPPORTED.search(str(error)))


class SwappingPublisher(Publisher):
    """Drops the old output only once the new one is in place."""

    engine: ClassVar[str]  # its name in messages

    @abstractmethod
    def _find_output(self, name: str, source: Table) -> tuple[exp.Table, Relation | None]:
        """Return the output's full name, and whatever has that name now. Refuses an output that the source reads."""

    @abstractmethod
    def _find(self, table: exp.Table) -> Relation | None: ...

    @abstractmethod
    def _set_comment(self, table: exp.Table, comment: str) -> None: ...

    @abstractmethod
    def _rename(self, table: exp.Table, to: exp.Table) -> None: ...

    def _types(self, name: str, relation: Expr) -> dict[str, str]:
        """The relation's column types, without any detail that may differ in an append."""
        return self.reader.describe_query(name, relation).types

    def _storable(self, name: str, query: Select, table: exp.Table) -> Select:
        """The query with its columns cast to types that the table's catalog can store."""
        return query

    @contextmanager
    def stage(self, into: Destination, source: Table, query: Select, hidden: Sequence[str]) -> Iterator[Table]:
        if into.replace_by:
            raise FairSQLError(
                f"replace_by= needs a transaction, and fairsql has none on {self.engine}, so a failure could lose the "
                f"old rows. {_WITHOUT_REPLACE_BY[into.contents]}"
            )
        table, old = self._find_output(into.name, source)
        outputs.require_table_name(into, old.kind if old else None)
        query = self._storable(into.name, query, table)
        types = {name: type_ for name, type_ in self._types(into.name, query).items() if name not in hidden}
        appending = old is not None and into.if_exists == "append"
        if appending:
            outputs.require_appendable(into, self._types(into.name, table), types)
        elif old and old.external:
            raise FairSQLError(
                f"{into.name!r} is an external table, whose files {self.engine} cannot replace without first deleting "
                "them. Pass if_exists='append', or write a new table."
            )

        with self._scratch_tables() as scratch:
            staged = self._create_scratch(table, query, scratch)
            yield self.reader.describe_query(into.name, staged)

            rows = statements.columns_of(staged, list(types))
            if old and appending:
                self.execute(statements.insert(table, list(types), rows))
                comment = into.comment(old.comment, appending=True)
                if comment != old.comment:
                    self._try_comment(table, comment)
                return
            new = self._create_scratch(table, rows, scratch) if hidden else staged
            self._try_comment(new, into.comment())
            if old:
                backup = self._swap(old, new, into.comment())
                scratch.append(backup)
            else:
                self._rename_or_copy(new, table, into.comment())

    @contextmanager
    def holding(self, rows: pa.Table, into: Destination) -> Iterator[Select]:
        """More rows than one statement can hold go through a scratch table."""
        step = max(rows.num_rows * _BYTES_PER_STATEMENT // rows.nbytes, 1)
        first, *others = (
            constant_rows(self.reader.dialect, rows.slice(start, step)) for start in range(0, rows.num_rows, step)
        )
        if not others:
            yield first
            return
        with self._scratch_tables() as scratch:
            table = self._create_scratch(named_table(into.name), first, scratch)
            for query in others:
                self.execute(statements.insert(table, rows.column_names, query))
            yield statements.columns_of(table, rows.column_names)

    def _try_comment(self, table: exp.Table, comment: str) -> None:
        """Set the comment, unless the catalog has no comments or this user may not alter the table."""
        with suppress(FairSQLError):
            self._set_comment(table, comment)

    @contextmanager
    def _scratch_tables(self) -> Iterator[list[exp.Table]]:
        """Yield a list of tables to drop when the block ends. An error or a warning names any that would not go."""
        tables: list[exp.Table] = []
        try:
            yield tables
        except BaseException as error:
            if problem := self._drop_all(tables):
                _extend_message(error, problem)
            raise
        if problem := self._drop_all(tables):
            self.warnings.append(problem)

    def _create_scratch(self, output: exp.Table, query: Expr, scratch: list[exp.Table]) -> exp.Table:
        table = _scratch_name(output, "new")
        scratch.append(table)  # first, since an interrupted statement may still create it
        self.execute(statements.create("TABLE", table, query))
        return table

    def _drop_all(self, tables: Sequence[exp.Table]) -> str | None:
        """Drop the tables that exist, and return a message about any that could not be dropped."""
        errors = {}
        for table in tables:
            try:
                self.execute(statements.drop("TABLE", table))
            except FairSQLError as error:
                errors[".".join(part.name for part in table.parts)] = error
        if not errors:
            return None
        first_error = next(iter(errors.values()))
        return (
            f"Scratch tables with scored rows may be left behind, so drop them: {listing(errors)}. "
            f"fairsql could not: {first_error}"
        )

    def _swap(self, old: Relation, new: exp.Table, comment: str) -> exp.Table:
        """Give the new table the old one's name, and return where the old one is now. A failure puts it back."""
        table = old.table
        backup = _scratch_name(table, "old")
        try:
            self._move(table, backup, old.comment)
            self._rename_or_copy(new, table, comment)
        except BaseException as error:
            try:
                if not self._find(table):
                    self._move(backup, table, old.comment)
                elif self._find(backup):
                    _extend_message(error, f"A copy of the old rows of {table.name!r} is in {backup.name!r}.")
            except FairSQLError:
                _extend_message(error, f"If {table.name!r} is missing, its old rows are in {backup.name!r}.")
            raise
        return backup

    def _move(self, table: exp.Table, to: exp.Table, comment: str | None) -> None:
        """Give the table another name, and free its old one."""
        if self._rename_or_copy(table, to, comment) == "copied":
            self.execute(statements.drop("TABLE", table))

    def _rename_or_copy(self, table: exp.Table, to: exp.Table, comment: str | None) -> Literal["renamed", "copied"]:
        """Rename the table. In a catalog that cannot, such as AWS Glue, copy it and give the copy this comment."""
        try:
            self._rename(table, to)
            return "renamed"
        except FairSQLError as error:
            if not is_unsupported(error):
                raise
        try:
            self.execute(statements.create("TABLE", to, s.extend(table, {})))
        except BaseException as error:
            is_another_writers = "ALREADY_EXISTS" in str(error)
            if not is_another_writers and (problem := self._drop_all([to])):
                _extend_message(error, problem)
            raise
        if comment:
            self._try_comment(to, comment)
        return "copied"

    @contextmanager
    def _lock_registry(self) -> Iterator[None]:
        with self._locked(f"{registry.TABLE}_lock"):
            if not self.has_table(registry.TABLE):
                self.execute(registry.create_table(primary_key=False))
            yield

    @contextmanager
    def _locked(self, name: str) -> Iterator[None]:
        """Hold a lock until the block ends. The lock is a view, since only one session can create a given name."""
        lock = named_table(name)
        deadline = time.monotonic() + _LOCK_SECONDS
        while True:
            try:
                self.execute(statements.create("VIEW", lock, s.select({"held": 1})))
                break
            except FairSQLError as error:
                if "ALREADY_EXISTS" not in str(error):
                    raise
                if time.monotonic() > deadline:
                    raise FairSQLError(
                        f"Another writer has held the view {name!r} as a lock for {_LOCK_SECONDS} seconds. "
                        f"If that writer was killed, run DROP VIEW {name}."
                    ) from error
                time.sleep(0.25)
        try:
            yield
        finally:
            self.execute(statements.drop("VIEW", lock))


def _scratch_name(table: exp.Table, purpose: str) -> exp.Table:
    """A new name in the table's schema, which shows what it belongs to."""
    *schema, name = (part.name for part in table.parts)
    return table_from([*schema, f"{name}_fairsql_{purpose}_{uuid.uuid4().hex[:8]}"])


def _extend_message(error: BaseException, sentence: str) -> None:
    """Add a sentence to one of fairsql's errors, or a note to any other, such as a KeyboardInterrupt."""
    if isinstance(error, FairSQLError):
        error.args = (f"{error} {sentence}",)
    else:
        error.add_note(sentence)
