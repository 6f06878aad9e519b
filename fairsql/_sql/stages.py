"""Add computed columns to every row of a source, by way of helper columns that the result does not show.

Helper columns are computed in stages. A dialect's `helper_columns` says which of three forms its engine can run.
"""

from collections.abc import Sequence

from sqlglot import exp

from fairsql._sql import syntax as s
from fairsql._sql.dialects import Dialect
from fairsql._sql.syntax import Expr, Select

Stage = dict[str, Expr]  # columns by name
Stages = dict[str, Stage]  # by name, in order; each may use the columns of earlier ones


def qualifier(dialect: Dialect) -> str | None:
    """The table alias with which expressions in the stages must qualify the source's columns, if any."""
    # SQLite would read an unqualified name that is not a column as a string.
    return None if dialect.helper_columns == "except" else "source"


def select_in_stages(
    dialect: Dialect, source: Expr, stages: Stages, outputs: Stage, keep: Sequence[str] | None
) -> Select:
    """Select the source's columns in `keep` (all of them for None), and then the outputs."""
    if dialect.helper_columns == "except":
        return _as_common_tables(source, stages, outputs, keep)
    everything = exp.Column(this=s.STAR, table=s.name("source"))
    kept = [everything] if keep is None else [s.column(name, "source") for name in keep]
    if dialect.helper_columns == "lateral":
        return _as_lateral_joins(dialect, source, stages, outputs, kept)
    subqueries = {name: _as_subquery(dialect, stages, output) for name, output in outputs.items()}
    return s.select(subqueries, source, carry=kept)


def _as_lateral_joins(dialect: Dialect, source: Expr, stages: Stages, outputs: Stage, kept: Sequence[Expr]) -> Select:
    """Make each stage a lateral join to the source."""
    expressions = [value for stage in (*stages.values(), outputs) for value in stage.values()]
    references = [column for value in expressions for column in value.find_all(exp.Column)]
    if len(references) <= dialect.max_lateral_references:
        return _join_stages(dialect, s.select(outputs, source, carry=kept), stages)
    # PostgreSQL may cache a lateral join under a key with a column for each reference, and allows 1,664 columns.
    # It caches no join to a single row, so the stages are joined to a copy of the current one.
    row = s.select({column.name: column for column in references if column.table == "source"})
    scored = _join_stages(dialect, s.select(outputs, dialect.fence(row)), stages)
    query = s.select({}, source, carry=[*kept, *(s.column(name, "_fs_scored") for name in outputs)])
    return s.cross_join(query, exp.Lateral(this=s.relation(dialect.fence(scored), "_fs_scored")))


def _join_stages(dialect: Dialect, query: Select, stages: Stages) -> Select:
    for name, stage in stages.items():
        # The fences sit inside the lateral joins, so filters on the source can still use its indexes.
        s.cross_join(query, exp.Lateral(this=s.relation(dialect.fence(s.select(stage)), name)))
    return query


def _as_common_tables(source: Expr, stages: Stages, outputs: Stage, keep: Sequence[str] | None) -> Select:
    """Make each stage a common table expression, and drop the helper columns with `* EXCEPT`."""
    helpers = [s.column(name) for stage in stages.values() for name in stage]
    tables = {}
    # sqlglot moves every WITH to the top for Spark, so these names must differ from those inside the source.
    suffix = "_" * len([*source.find_all(exp.With)])
    # Redshift wants EXCLUDE last in the select list, so there the outputs need a stage too.
    if keep is None:
        stages = stages | {"_fs_outputs": outputs}
    for name, stage in stages.items():
        tables[name + suffix] = s.extend(source, stage)
        source = exp.Table(this=s.name(name + suffix))
    if keep is None:
        return _with(tables, s.select({}, source, carry=[exp.Star(except_=helpers)], alias=s.UNSHARED_ALIAS))
    return _with(tables, s.select(outputs, source, carry=[s.column(name) for name in keep], alias=s.UNSHARED_ALIAS))


def _as_subquery(dialect: Dialect, stages: Stages, output: Expr) -> Expr:
    """Compute one output in a scalar subquery on the current row of the source."""
    tables: dict[str, Select] = {}
    query = Select()
    for name, stage in _needed_for(stages, output).items():
        if tables:
            query.append("expressions", s.STAR)
        for alias in s.aliased(stage):
            query.append("expressions", alias)
        tables[name] = dialect.fence(query)
        query = Select().from_(exp.From(this=exp.Table(this=s.name(name))), copy=False)
    query.append("expressions", output)
    return exp.Subquery(this=_with(tables, query)) if tables else output


def _needed_for(stages: Stages, output: Expr) -> Stages:
    """The stages with only the helper columns that the output depends on."""
    wanted = {column.name for column in output.find_all(exp.Column)}
    kept = {}
    for name, stage in reversed(stages.items()):
        used = {helper: value for helper, value in stage.items() if helper in wanted}
        if used:
            kept[name] = used
            wanted |= {column.name for value in used.values() for column in value.find_all(exp.Column)}
    return dict(reversed(kept.items()))


def _with(tables: dict[str, Select], query: Select) -> Select:
    for name, table in tables.items():
        query.with_(exp.TableAlias(this=s.name(name)), as_=table, copy=False)
    return query
