"""Turn a `table` argument into SQL without a connection, for `Model.sql`."""

from dataclasses import replace

from fairsql._model.errors import FairSQLError
from fairsql._sql.dialects import Dialect
from fairsql._sql.query import Query, filtered, query_name, query_relation
from fairsql._sql.tables import Table, is_file, is_text_file, is_workbook, named_table, parquet_files
from fairsql._tables.source import Filtered, WorkbookSheet, table_text


def unopened(table: object, dialect: Dialect) -> Table:
    """Return the table unchecked, and so without columns. Render a query over it with `pretty_sql`."""
    if isinstance(table, Filtered):
        whole = unopened(table.table, dialect)
        return replace(whole, relation=filtered(whole.relation, table.condition))
    if isinstance(table, Query):
        return Table(query_name(table.sql), query_relation(table), (), origin="query")
    name = table.path if isinstance(table, WorkbookSheet) else table_text(table)
    if not is_file(name):
        return Table(name, named_table(name), ())
    if dialect.name != "duckdb" or is_text_file(name) or is_workbook(name):
        raise FairSQLError(
            f"{name!r} is a file. SQL text can read Parquet files on duckdb, and otherwise needs a table's "
            "name; import_file makes a table of a CSV file."
        )
    return Table(name, parquet_files(name), (), dictionary_coded=True, origin="parquet")
