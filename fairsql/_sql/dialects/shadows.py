"""Keep the name of an output or of a table from hiding a column."""

from sqlglot import exp

from fairsql._sql import syntax as s
from fairsql._sql.syntax import Expr


def qualify_shadowed_columns(tree: Expr) -> None:
    """Qualify each column whose name is also an output's, or that of the table which it comes from, in place.

    In `SELECT sum(x) AS x, max(x)`, ClickHouse reads the second `x` as the sum. BigQuery does the like in GROUP BY, and
    reads a column that is named like its table as the whole row.
    """
    for query in list(tree.find_all(exp.Select)):
        source = next((child.this.alias for child in query.iter_expressions() if isinstance(child, exp.From)), None)
        if not source:
            continue
        shadows = {output.alias.lower() for output in query.expressions if _is_new_name(output)} | {source.lower()}
        for node in query.walk(prune=lambda node: isinstance(node, exp.From | exp.Join | exp.With | exp.Subquery)):
            if isinstance(node, exp.Column) and not node.table and node.name.lower() in shadows:
                node.set("table", s.name(source))


def _is_new_name(output: Expr) -> bool:
    """Whether the output has an alias, other than the name of the column that it merely repeats."""
    repeats_column = isinstance(output.this, exp.Column) and output.this.name == output.alias
    return isinstance(output, exp.Alias) and not repeats_column
