"""Describing tables and running queries on Spark."""

import re
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, Self

import pyarrow as pa
from pyspark.errors import PySparkException
from pyspark.sql import DataFrame, SparkSession

from fairsql._engines.reader import Reader, no_such_table, server_table
from fairsql._model.columns import Column, Kind
from fairsql._model.errors import FairSQLError
from fairsql._sql import syntax as s
from fairsql._sql.dialects import DIALECTS
from fairsql._sql.syntax import Expr
from fairsql._sql.tables import FRAME, Table, require_distinct, table_from

_KINDS: dict[str, Kind] = {
    **dict.fromkeys(["string", "char", "varchar"], "text"),
    **dict.fromkeys(["byte", "short", "integer", "long"], "integer"),
    **dict.fromkeys(["float", "double", "decimal"], "number"),
    "boolean": "boolean",
    "date": "date",
    "timestamp_ntz": "timestamp",
    "timestamp": "instant",
    "void": "null",
}
# A failed job arrives as an error of PySpark's own, or of the layer that carries its calls.
_DRIVER_PACKAGES = ("pyspark", "py4j", "grpc")
_WHOLE_STAGE = "spark.sql.codegen.wholeStage"
_LONG_STATEMENT = 6000  # characters
_ERROR_LINE = re.compile(r"\[[A-Z_.]{6,}\] .*?(?= SQLSTATE|$)", re.MULTILINE)


class _WithFrame:
    """A session whose queries can also read one DataFrame, as the table `FRAME`.

    The frame is passed as a parameter. A temporary view would have to outlive every lazy result on Spark Connect.
    """

    def __init__(self, con: SparkSession, frame: DataFrame) -> None:
        self._con = con
        self._frame = frame

    def __getattr__(self, name: str) -> Any:
        return getattr(self._con, name)

    def sql(self, sql: str) -> DataFrame:
        from_frame = f"FROM `{FRAME}`"
        if from_frame not in sql:
            return self._con.sql(sql)
        template = sql.replace("{", "{{").replace("}", "}}").replace(from_frame, "FROM {frame}")
        return self._con.sql(template, frame=self._frame)


class SparkReader(Reader):
    con: SparkSession
    dialect = DIALECTS["spark"]

    def describe(self, name: str) -> Table:
        table = server_table(name, "Spark")
        if not self.run(self.dialect.render(table), self.con.catalog.tableExists):
            raise no_such_table(name, self._tables_in([part.name for part in table.parts[:-1]]))
        return self.describe_relation(name, table)

    def describe_query(self, name: str, relation: Expr) -> Table:
        table = self.describe_relation(name, relation)
        require_distinct(name, [column.name for column in table.columns])
        return table

    def with_frame(self, frame: DataFrame) -> Self:
        # Spark makes a view of a parameter, and uncaches its plan afterwards. The filter spares the caller's cache.
        return type(self)(_WithFrame(self.con, frame.filter("true")))

    def describe_relation(self, name: str, relation: Expr) -> Table:
        """Like `describe_query`, but repeated column names are allowed."""
        fields = self.lazy(s.extend(relation, {})).schema.fields
        columns = tuple(Column(field.name, _KINDS.get(field.dataType.typeName(), "other")) for field in fields)
        return Table(name, relation, columns, {field.name: field.dataType.simpleString() for field in fields})

    def ask(self, sql: str) -> list[Any]:
        """Run a statement that sqlglot cannot build, and return its rows."""
        return self.run(sql, lambda sql: self.con.sql(sql).collect())

    def _tables_in(self, schema: list[str]) -> list[str]:
        """The names of the tables in a schema, or in the current one if none is given."""
        if not schema:
            return [row["tableName"] for row in self.ask("SHOW TABLES")]
        quoted = self.dialect.render(table_from(schema))
        if not self.run(quoted, self.con.catalog.databaseExists):
            return []
        return [".".join([*schema, row["tableName"]]) for row in self.ask(f"SHOW TABLES IN {quoted}")]

    def _fetch(self, sql: str) -> pa.Table:
        with self.interruptible(), self.without_whole_stage_codegen(sql):
            return self.con.sql(sql).toArrow()

    def _lazy(self, sql: str) -> DataFrame:
        frame = self.con.sql(sql)
        _ = frame.schema  # Spark Connect would otherwise report a faulty query only when it is read
        return frame

    @contextmanager
    def without_whole_stage_codegen(self, sql: str) -> Iterator[None]:
        """Turn it off for a long statement, of which it would make one Java method too large for the JVM to compile."""
        conf = self.con.conf
        with ExitStack() as restore:
            # Some managed clusters hide this setting, and the query is then only slower.
            with suppress(PySparkException):
                if len(sql) > _LONG_STATEMENT and conf.get(_WHOLE_STAGE) == "true":
                    conf.set(_WHOLE_STAGE, "false")
                    restore.callback(conf.set, _WHOLE_STAGE, "true")
            yield

    @contextmanager
    def interruptible(self) -> Iterator[None]:
        """On Ctrl-C, stop the jobs that the block has started."""
        tag = f"fairsql-{uuid.uuid4().hex}"
        self.con.addTag(tag)
        try:
            yield
        except BaseException as error:
            if not _follows_interrupt(error):
                raise
            self.con.interruptTag(tag)
            raise KeyboardInterrupt from None
        finally:
            self.con.removeTag(tag)

    @contextmanager
    def errors(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            package = type(error).__module__.partition(".")[0]
            if package not in _DRIVER_PACKAGES and not isinstance(error, ConnectionError):
                raise
            # Most of the text is a query plan and a Java stack trace.
            text = str(error).strip()
            error_line = _ERROR_LINE.search(text)
            cause = error_line[0] if error_line else " ".join(text.splitlines()[:2])
            raise FairSQLError(f"Spark: {cause[:1000]}") from error


def _follows_interrupt(error: BaseException | None) -> bool:
    """Whether Ctrl-C caused the error. PySpark raises the cancelled job's error in place of the interrupt."""
    return error is not None and (isinstance(error, KeyboardInterrupt) or _follows_interrupt(error.__context__))
