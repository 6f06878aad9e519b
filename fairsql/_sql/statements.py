"""Statements that create, fill, rename and drop tables and views."""

from collections.abc import Callable, Mapping, Sequence
from typing import Literal

from sqlglot import exp

from fairsql._sql import syntax as s
from fairsql._sql.syntax import Expr, Select

Kind = Literal["TABLE", "VIEW"]


def create(kind: Kind, name: exp.Table, query: Expr, *, replace: bool = False) -> Expr:
    return exp.Create(this=name, kind=kind, expression=query, replace=replace)


def create_commented_view(name: exp.Table, query: Expr, comment: str, *, replace: bool = False) -> Expr:
    """CREATE VIEW with a COMMENT clause, which Spark and Trino have. The comment is fairsql's own plain text."""
    properties = exp.Properties(expressions=[exp.SchemaCommentProperty(this=s.string(comment))])
    return exp.Create(this=name, kind="VIEW", expression=query, replace=replace, properties=properties)


def create_temporary(name: exp.Table, query: Expr) -> Expr:
    temporary = exp.Properties(expressions=[exp.TemporaryProperty()])
    return exp.Create(this=name, kind="TABLE", expression=query, properties=temporary)


def comment(kind: Kind, name: exp.Table, text: str) -> Expr:
    """COMMENT ON. Only on DuckDB may the text be a user's, since other dialects need `Dialect.text` to escape it."""
    return exp.Comment(this=name, kind=kind, expression=s.string(text))


def drop(kind: Kind, name: exp.Table) -> Expr:
    """DROP ... IF EXISTS."""
    return exp.Drop(this=name, tables=[name], kind=kind, exists=True)


def truncate(table: exp.Table) -> Expr:
    return exp.TruncateTable(expressions=[table])


def rename(table: exp.Table, new_name: str) -> Expr:
    return exp.Alter(this=table, kind="TABLE", actions=[exp.AlterRename(this=exp.Table(this=s.name(new_name)))])


def drop_column(table: exp.Table, column: str) -> Expr:
    name = s.column(column)
    return exp.Alter(this=table, kind="TABLE", actions=[exp.Drop(this=name, tables=[name], kind="COLUMN")])


def columns_of(relation: Expr, columns: Sequence[str]) -> Select:
    return s.select({}, relation, carry=[s.column(name) for name in columns])


def insert(table: exp.Table, columns: Sequence[str], query: Expr) -> Expr:
    return exp.Insert(this=exp.Schema(this=table, expressions=[s.name(name) for name in columns]), expression=query)


def matching_batch(batch: Expr, columns: Mapping[str, str], comparable: Callable[[Expr], Expr] = s.node) -> list[Expr]:
    """Conditions for the rows of a table `old` whose values of some columns occur in the batch, NULL included.

    `columns` maps the batch's column names to the table's, and `comparable` gives the form in which to compare one.
    No row meets two conditions. NULLs have their own, since PostgreSQL can use a hash or an index only for a plain
    equality.
    """
    old_keys = [comparable(s.column(name, "old")) for name in columns.values()]
    new_keys = [s.column(name, "source") for name in columns]

    def occurs_in(keys: Select, equals: type[Expr]) -> Expr:
        same_key = s.all_of(*(equals(this=old, expression=new) for old, new in zip(old_keys, new_keys, strict=True)))
        return exp.Exists(this=s.select({"found": 1}, keys.distinct(), where=same_key))

    old_has_null = s.any_of(*map(s.is_null, old_keys))
    new_has_null = s.any_of(*map(s.is_null, new_keys))
    batch_keys = s.select({name: comparable(s.column(name)) for name in columns}, batch)
    with_null = s.all_of(old_has_null, occurs_in(batch_keys.where(new_has_null), exp.NullSafeEQ))
    return [occurs_in(batch_keys, exp.EQ), with_null]


def delete_old(table: exp.Table, condition: Expr) -> Expr:
    """DELETE, with a condition from `matching_batch`."""
    return exp.Delete(this=s.relation(table, "old"), where=exp.Where(this=condition))


def count_old(table: exp.Table, condition: Expr, model_column: str | None) -> Select:
    """Count the `rows` that `delete_old` would delete, by their `model` if a column holds it."""
    keys = {"model": s.column(model_column, "old")} if model_column else {}
    return s.select(keys | {"rows": s.count_rows()}, table, where=condition, group=list(keys.values()), alias="old")


def with_strings(tree: Expr, replacements: Mapping[str, str]) -> Expr:
    """A copy of the tree, with some of its string literals replaced."""
    copy = tree.copy()
    for literal in copy.find_all(exp.Literal):
        if literal.is_string:
            literal.set("this", replacements.get(literal.name, literal.name))
    return copy


def copy_to_parquet(query: Expr, path: str, *, in_order: bool = True, model: str | None = None) -> Expr:
    """DuckDB's COPY to a Parquet file. `model` is a model's id, which goes into the file's metadata."""
    options: dict[str, Expr] = {"FORMAT": exp.Var(this="PARQUET")}
    if not in_order:
        options["PRESERVE_ORDER"] = exp.false()
    if model:
        entry = exp.PropertyEQ(this=exp.Identifier(this="fairsql_model"), expression=s.string(model))
        options["KV_METADATA"] = exp.Struct(expressions=[entry])
    return _copy(query, path, options)


def copy_to_csv(query: Expr, path: str) -> Expr:
    """DuckDB's COPY to a CSV file with a header."""
    return _copy(query, path, {"FORMAT": exp.Var(this="CSV"), "HEADER": exp.true()})


def _copy(query: Expr, path: str, options: Mapping[str, Expr]) -> Expr:
    options = {**options, "USE_TMP_FILE": exp.false()}
    return exp.Copy(
        this=exp.Subquery(this=query),
        kind=False,
        files=[s.string(path)],
        params=[exp.CopyParameter(this=exp.Var(this=option), expression=value) for option, value in options.items()],
    )
