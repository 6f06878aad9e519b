"""Views and batches on DuckDB. Rows go to a staging table or file first, and are published in one step."""

import glob
import threading
import uuid
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path

import duckdb
from sqlglot import exp

from fairsql._engines import outputs, registry
from fairsql._engines.duckdb import score_files
from fairsql._engines.duckdb.catalog import Catalog, CatalogEntry
from fairsql._engines.duckdb.lineage import Lineage
from fairsql._engines.duckdb.reader import DuckDBReader
from fairsql._engines.duckdb.view_source import source_for_view
from fairsql._engines.local_files import atomic_write
from fairsql._engines.outputs import PARQUET_FILES, Destination
from fairsql._engines.publisher import Publisher
from fairsql._model.errors import FairSQLError
from fairsql._sql import statements
from fairsql._sql import syntax as s
from fairsql._sql.syntax import Expr, Select
from fairsql._sql.tables import Table, is_file, name_parts, table_from, table_function

# Only one process at a time can write a DuckDB file, so locks in this process make all its writers take turns.
_TABLE_LOCKS: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)  # by the table's own name


class DuckDBPublisher(Publisher):
    reader: DuckDBReader

    def source_for_view(self, source: Table, view: str) -> Table:
        return source_for_view(self.reader, source, view)

    def create_view(self, name: str, source: Table, query: Select, comment: str, *, replace: bool) -> None:
        with self._transaction():
            catalog = Catalog(self.reader)
            view = catalog.destination(name)
            outputs.require_view_name(name, view.kind, replace)
            self.execute(statements.create("VIEW", table_from(view.parts), query, replace=replace))
            if catalog.has_comments(view.database):
                self.execute(statements.comment("VIEW", table_from(view.parts), comment))

    def stage(
        self, into: Destination, source: Table, query: Select, hidden: Sequence[str]
    ) -> AbstractContextManager[Table]:
        stage = self._stage_file if is_file(into.name) else self._stage_table
        return stage(into, source, query, hidden)

    def has_table(self, name: str) -> bool:
        return Catalog(self.reader).find(name_parts(name)) is not None

    def view_comments(self) -> dict[str, str | None]:
        schema = s.column("schema_name")
        view = s.column("view_name")
        name = s.case([(s.eq(schema, s.call("current_schema")), view)], s.concat(schema, s.string("."), view))
        is_here = s.eq(s.column("database_name"), s.call("current_database"))
        query = s.select({"name": name, "comment": s.column("comment")}, table_function("duckdb_views"), where=is_here)
        return {row["name"]: row["comment"] for row in self.reader.fetch(query).to_pylist()}

    @contextmanager
    def _stage_table(self, into: Destination, source: Table, query: Select, hidden: Sequence[str]) -> Iterator[Table]:
        # A transaction cannot see, and so cannot delete, the rows of one that was still open when it began.
        lock = _table_lock(into.name) if into.replace_by else nullcontext()
        with lock, self._transaction() as is_callers_transaction:
            catalog = Catalog(self.reader)
            output = self._checked_output(catalog, into, source)
            is_native = catalog.is_native(output.database)
            target = table_from(output.parts)
            appending = bool(output.kind) and into.if_exists == "append"
            if appending and is_native:
                outputs.require_appendable(into, self._types(target), self._types(query, without=hidden))

            staged = table_from([output.database, output.schema, f"{s.RESERVED_PREFIX}{uuid.uuid4().hex}"])
            try:
                self.execute(statements.create("TABLE", staged, query))
                types = self._types(staged, without=hidden)
                if appending and not is_native:
                    # Other storage has types of its own, which show only once the rows are stored.
                    outputs.require_appendable(into, self._types(target), types)
                yield Table(into.name, staged, source.columns)

                rows = statements.columns_of(staged, list(types))
                old_comment = catalog.comment_of(output)
                if appending:
                    self._append(target, rows, types, into, old_comment)
                elif is_callers_transaction:
                    # DuckDB has no savepoints, so within the caller's transaction only one statement is atomic.
                    self.execute(statements.create("TABLE", target, rows, replace=True))
                else:
                    for column in hidden:
                        self.execute(statements.drop_column(staged, column))
                    self.execute(statements.drop("TABLE", target))
                    self.execute(statements.rename(staged, output.name))
                comment = into.comment(old_comment, appending=appending)
                # The lock ends before a caller's transaction does. So with replace_by the comment is always written,
                # which makes DuckDB refuse the second of two overlapping transactions as a conflict.
                must_comment = not appending or comment != old_comment or into.replace_by
                if must_comment and catalog.has_comments(output.database):
                    self.execute(statements.comment("TABLE", target, comment))
            except BaseException:
                with suppress(FairSQLError):  # an aborted transaction takes the table with it
                    self.execute(statements.drop("TABLE", staged))
                raise
            self.execute(statements.drop("TABLE", staged))

    def _checked_output(self, catalog: Catalog, into: Destination, source: Table) -> CatalogEntry:
        """Find where the scores go. Refuses a name that is taken, or that the source reads."""
        output = catalog.destination(into.name)
        lineage = Lineage(self.reader, catalog, source)
        if output in lineage.objects:
            raise outputs.overwrites_source(into.name, source.name)
        outputs.require_table_name(into, output.kind)
        if output.kind:
            _require_traced(lineage, into)
        return output

    def _append(
        self, table: exp.Table, rows: Select, types: Mapping[str, str], into: Destination, comment: str | None
    ) -> None:
        def comparable(column: Expr) -> Expr:
            # A collation must not make another spelling's rows match, and be deleted.
            return self.reader.dialect.as_text(column) if types[column.name] == "VARCHAR" else column

        keys = {name: name for name in into.replace_by}
        try:
            if keys:
                self._delete_old(table, statements.matching_batch(rows, keys, comparable), into.model_column, comment)
            self.execute(statements.insert(table, rows.named_selects, rows))
        except BaseException:
            # After Ctrl-C the caller could commit the deletion alone, so a deliberate error aborts the transaction.
            if keys:
                with suppress(FairSQLError):
                    self.execute(s.select({"aborted": s.call("error", s.string("The batch was not written."))}))
            raise

    @contextmanager
    def _stage_file(self, into: Destination, source: Table, query: Select, hidden: Sequence[str]) -> Iterator[Table]:
        path = score_files.checked_path(into)
        ending = path.suffix.lower()
        with atomic_write(path) as draft:
            lineage = Lineage(self.reader, Catalog(self.reader), source)
            if lineage.reads_file(path):
                raise outputs.overwrites_source(into.name, source.name)
            score_files.require_free(path, into)
            if path.exists():
                _require_traced(lineage, into)
            # The rows are staged as Parquet. That file is the output too, unless columns must be dropped from it.
            parquet = ending in PARQUET_FILES
            staging_file = draft if parquet and not hidden else draft.with_name("counted")
            # Keeping wide rows in order takes four times the memory, and whole rows need no order to be identified.
            whole_rows = {column.name for column in source.columns} <= {*query.named_selects}
            in_order = not (parquet and whole_rows)
            exact = score_files.without_loss(self.reader, query, path)
            self.execute(statements.copy_to_parquet(exact, str(staging_file), in_order=in_order, model=into.model))
            staged = read_parquet(staging_file)
            yield Table(into.name, staged, source.columns)
            rows = statements.columns_of(staged, [name for name in query.named_selects if name not in hidden])
            if ending == ".xlsx":
                score_files.write_workbook(self.reader, rows, draft)
            elif ending == ".csv":
                self.execute(statements.copy_to_csv(score_files.without_formulas(self.reader, rows), str(draft)))
            elif hidden:
                self.execute(statements.copy_to_parquet(rows, str(draft), model=into.model))
            score_files.require_free(path, into)

    @contextmanager
    def _lock_registry(self) -> Iterator[None]:
        with _table_lock(registry.TABLE), self._transaction():
            catalog = Catalog(self.reader)
            table = catalog.destination(registry.TABLE)
            # DuckLake, for one, has no primary keys.
            self.execute(registry.create_table(primary_key=catalog.is_native(table.database)))
            yield

    @contextmanager
    def _transaction(self) -> Iterator[bool]:
        """Run the block in a transaction, and yield whether that is the caller's, which is joined and never ended."""
        with self.reader.errors():
            joined = self.reader.in_transaction()
        if joined:
            yield True
            return
        with self.reader.errors(), self.reader.without_progress_bar():
            try:
                self.reader.con.begin()
                yield False
                self.reader.con.commit()
            except BaseException:
                with suppress(duckdb.Error):  # a failed commit has already ended it
                    self.reader.con.rollback()
                raise

    def _execute(self, sql: str) -> None:
        self.reader.run_interruptibly(lambda: self.reader.con.execute(sql))

    def _types(self, relation: Expr, without: Sequence[str] = ()) -> dict[str, str]:
        return {name: str(type_) for name, type_ in self.reader.types(relation).items() if name not in without}


def read_parquet(path: Path) -> exp.Table:
    # With hive_partitioning, a folder named like `sex=F` would become a column.
    return table_function("read_parquet", s.string(glob.escape(str(path))), hive_partitioning=exp.false())


def _table_lock(name: str) -> threading.Lock:
    return _TABLE_LOCKS[name_parts(name)[-1].lower()]


def _require_traced(lineage: Lineage, into: Destination) -> None:
    """Refuse to overwrite an output if the source has a part whose inputs are unknown."""
    if lineage.untraced:
        raise FairSQLError(
            f"There is no telling whether {lineage.untraced[0]!r} reads {into.name!r}, which would then be lost. "
            "Define it in plain SQL, or write to a new name."
        )
