"""Views and batches on Spark, which has no transactions."""

import re

from sqlglot import exp

from fairsql._engines import outputs
from fairsql._engines.reader import server_table
from fairsql._engines.spark.reader import SparkReader
from fairsql._engines.swapping import Relation, SwappingPublisher, is_unsupported
from fairsql._model.errors import FairSQLError
from fairsql._sql import statements
from fairsql._sql import syntax as s
from fairsql._sql.syntax import Expr, Select
from fairsql._sql.tables import Table, named_table, table_from


class SparkPublisher(SwappingPublisher):
    reader: SparkReader
    engine = "Spark"

    def source_for_view(self, source: Table, view: str) -> Table:
        relation = self._find(source.relation) if source.origin == "name" else None
        if source.origin == "frame" or (relation and relation.temporary):
            raise FairSQLError(
                f"{source.name!r} is temporary, and Spark cannot keep a view of it. Save it with saveAsTable, use "
                "write_scores, or call createTempView on what predict returns."
            )
        return source

    def create_view(self, name: str, source: Table, query: Select, comment: str, *, replace: bool) -> None:
        view, old = self._find_output(name, source)
        outputs.require_view_name(name, old.kind if old else None, replace)
        if old is None:
            self.execute(statements.create_commented_view(view, query, comment))
        else:
            # CREATE OR REPLACE would drop the old view before it creates the new one.
            self.execute(exp.Alter(this=view, kind="VIEW", actions=[query]))
            self.execute(_comment_statement("VIEW", view, comment))

    def view_comments(self) -> dict[str, str | None]:
        ((current_schema,),) = self.reader.ask("SELECT current_schema()")
        comments = {}
        for (quoted_schema,) in self.reader.ask("SHOW NAMESPACES"):
            for schema, name, is_temporary in self.reader.ask(f"SHOW VIEWS IN {quoted_schema}"):
                if not is_temporary and (view := self._find(table_from([schema, name]))):
                    comments[name if schema == current_schema else f"{schema}.{name}"] = view.comment
        return comments

    def has_table(self, name: str) -> bool:
        relation = self._find(named_table(name))
        if relation:
            try:
                # A session remembers a table's files, and would miss what other sessions have added.
                self.reader.run(self.reader.dialect.render(relation.table), self.reader.con.catalog.refreshTable)
            except FairSQLError as error:
                if not is_unsupported(error):  # as on Databricks serverless, whose Delta tables need no refresh
                    raise
        return relation is not None

    def _execute(self, sql: str) -> None:
        with self.reader.interruptible(), self.reader.without_whole_stage_codegen(sql):
            self.reader.con.sql(sql)

    def _find_output(self, name: str, source: Table) -> tuple[exp.Table, Relation | None]:
        table = server_table(name, "Spark")
        old = self._find(table)
        if old and self._reads(source, old):
            raise outputs.overwrites_source(name, source.name)
        if old and old.temporary:
            raise FairSQLError(f"{name!r} is a temporary view, which would hide the output. Choose another name.")
        return old.table if old else table, old

    def _find(self, table: Expr) -> Relation | None:
        catalog = self.reader.con.catalog
        name = self.reader.dialect.render(table)
        if not self.reader.run(name, catalog.tableExists):
            return None
        entry = self.reader.run(name, catalog.getTable)
        parts = [part for part in (entry.catalog, *(entry.namespace or ()), entry.name) if part]
        kind: statements.Kind = "VIEW" if entry.isTemporary or entry.tableType == "VIEW" else "TABLE"
        return Relation(parts, kind, entry.description, entry.isTemporary, external=entry.tableType == "EXTERNAL")

    def _reads(self, source: Table, output: Relation) -> bool:
        """Whether the source reads the output, by its name or through its files."""
        everything = self.reader.dialect.render(s.extend(source.relation, {}))
        plan = self.reader.ask(f"EXPLAIN EXTENDED {everything}")[0][0].replace("`", "")
        name = ".".join(output.parts).replace("`", "")
        if re.search(rf"SubqueryAlias {re.escape(name)}$", plan, re.MULTILINE | re.IGNORECASE):
            return True
        return output.kind == "TABLE" and bool(self._input_files(source.relation) & self._input_files(output.table))

    def _input_files(self, relation: Expr) -> set[str]:
        everything = self.reader.dialect.render(s.extend(relation, {}))
        return set(self.reader.run(everything, lambda sql: self.reader.con.sql(sql).inputFiles()))

    def _types(self, name: str, relation: Expr) -> dict[str, str]:
        return self.reader.describe_relation(name, relation).types

    def _set_comment(self, table: exp.Table, comment: str) -> None:
        # Spark would substitute ${...} in the user's part, and sqlglot's versions escape a backslash differently.
        if "${" not in comment and "\\" not in comment:
            self.execute(_comment_statement("TABLE", table, comment))

    def _rename(self, table: exp.Table, to: exp.Table) -> None:
        # The new name needs its schema, or Spark would take it to be in the current one.
        to = table_from([part.name for part in to.parts[-2:]])
        render = self.reader.dialect.render
        self.reader.run(f"ALTER TABLE {render(table)} RENAME TO {render(to)}", self.reader.con.sql)


def _comment_statement(kind: statements.Kind, name: exp.Table, comment: str) -> Expr:
    setting = exp.Property(this=exp.Var(this="comment"), value=s.string(comment))
    action = exp.AlterSet(expressions=[exp.Properties(expressions=[setting])])
    return exp.Alter(this=name, kind=kind, actions=[action])
