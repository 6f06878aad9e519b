"""Short constructors for sqlglot nodes.

sqlglot's own builders parse plain strings, which would turn a column named `hours-per-week` into a
subtraction. Nothing here parses. Nodes may be shared between trees, since rendering copies them.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache, reduce

from sqlglot import exp

Expr = exp.Expression
Select = exp.Select
Operand = Expr | int | None

# Helper columns start with this, and a table that has such a column is refused.
RESERVED_PREFIX = "_fs_"
# The alias of a query's source when the query does not qualify its columns. No column can have this name, which
# matters because some engines read a name that is also a table's alias as the whole row.
UNSHARED_ALIAS = "_fs_source"
STAR = exp.Star()
_LONGEST_CHAIN = 24


def name(text: str) -> exp.Identifier:
    """A quoted identifier."""
    return exp.Identifier(this=text, quoted=True)


def column(text: str, table: str | None = None) -> Expr:
    return exp.Column(this=name(text), table=name(table) if table else None)


def node(operand: Operand) -> Expr:
    """Turn a Python integer or None into a literal, and leave an expression as it is."""
    if operand is None:
        return exp.Null()
    return operand if isinstance(operand, Expr) else exp.Literal(this=str(int(operand)), is_string=False)


def string(text: str) -> Expr:
    """A string literal of fairsql's own text. Users' text must go through `Dialect.text`, which escapes more."""
    return exp.Literal(this=text, is_string=True)


def call(function: str, *arguments: Operand) -> Expr:
    """A call of the function with exactly this name, which sqlglot does not translate between dialects."""
    return exp.Anonymous(this=function, expressions=[node(argument) for argument in arguments])


@cache
def _data_type(name: str) -> Expr:
    return exp.DataType.build(name)


def cast(value: Operand, to: str) -> Expr:
    return exp.Cast(this=node(value), to=_data_type(to))


def _operand(operand: Operand) -> Expr:
    """The operand, in parentheses if it is itself an operation."""
    value = node(operand)
    compound = isinstance(value, exp.Binary | exp.Not | exp.In)
    return exp.Paren(this=value) if compound else value


def _binary(operator: type[Expr], left: Operand, right: Operand) -> Expr:
    return operator(this=_operand(left), expression=_operand(right))


def _chain(operator: type[Expr], operands: Sequence[Operand]) -> Expr:
    """Join the operands with the operator. Long chains are nested, because engines limit an expression's depth."""
    if len(operands) > _LONGEST_CHAIN:
        starts = range(0, len(operands), _LONGEST_CHAIN)
        return _chain(operator, [_chain(operator, operands[start : start + _LONGEST_CHAIN]) for start in starts])
    if len(operands) == 1:
        return node(operands[0])
    return reduce(lambda left, right: operator(this=left, expression=right), map(_operand, operands))


def add(*terms: Operand) -> Expr:
    return _chain(exp.Add, terms)


def all_of(*conditions: Expr) -> Expr:
    return _chain(exp.And, conditions)


def any_of(*conditions: Expr) -> Expr:
    return _chain(exp.Or, conditions)


def concat(*parts: Expr) -> Expr:
    return _chain(exp.DPipe, parts)


def sub(left: Operand, right: Operand) -> Expr:
    return _binary(exp.Sub, left, right)


def mul(left: Operand, right: Operand) -> Expr:
    return _binary(exp.Mul, left, right)


def div(left: Operand, right: Operand) -> Expr:
    """Divide without rounding, even in a session where `/` on two integers gives an integer."""
    dividend = node(left)
    return _binary(exp.Div, dividend if _is_fractional(dividend) else cast(dividend, "DOUBLE"), right)


def _is_fractional(value: Expr) -> bool:
    """Whether the expression itself shows that its type is not an integer."""
    if isinstance(value, exp.Paren):
        return _is_fractional(value.this)
    if isinstance(value, exp.Add | exp.Sub | exp.Mul | exp.Div):
        return _is_fractional(value.this) or _is_fractional(value.expression)
    if isinstance(value, exp.Literal):
        return value.is_number and not value.is_int
    return isinstance(value, exp.Cast) and value.to == _data_type("DOUBLE")


def mod(left: Operand, right: Operand) -> Expr:
    return _binary(exp.Mod, left, right)


def bits(value: Operand, start: Operand, width: int) -> Expr:
    """The `width` bits of an integer that begin at bit `start`, counted from the lowest."""
    return low_bits(_binary(exp.BitwiseRightShift, value, start), width)


def low_bits(value: Operand, width: int) -> Expr:
    """The lowest `width` bits of an integer."""
    return _binary(exp.BitwiseAnd, value, 2**width - 1)


def eq(left: Operand, right: Operand) -> Expr:
    return _binary(exp.EQ, left, right)


def ne(left: Operand, right: Operand) -> Expr:
    return _binary(exp.NEQ, left, right)


def lt(left: Operand, right: Operand) -> Expr:
    return _binary(exp.LT, left, right)


def le(left: Operand, right: Operand) -> Expr:
    return _binary(exp.LTE, left, right)


def gt(left: Operand, right: Operand) -> Expr:
    return _binary(exp.GT, left, right)


def ge(left: Operand, right: Operand) -> Expr:
    return _binary(exp.GTE, left, right)


def is_null(value: Expr) -> Expr:
    return _binary(exp.Is, value, None)


def negate(condition: Expr) -> Expr:
    return exp.Not(this=_operand(condition))


def is_in(value: Expr, options: Iterable[Operand]) -> Expr:
    return exp.In(this=_operand(value), expressions=[node(option) for option in options])


def coalesce(*values: Operand) -> Expr:
    """The first value that is not NULL. Nested calls are flattened into one."""
    arguments: list[Expr] = []
    for value in map(node, values):
        is_nested = isinstance(value, exp.Anonymous) and value.this == "coalesce"
        arguments += value.expressions if is_nested else [value]
    return arguments[0] if len(arguments) == 1 else call("coalesce", *arguments)


def case(branches: Iterable[tuple[Operand, Operand]], default: Operand = None, *, on: Expr | None = None) -> Expr:
    """A CASE of (when, then) pairs. With `on`, each `when` is a value to compare with it, and not a condition."""
    ifs = [exp.If(this=node(when), true=node(then)) for when, then in branches]
    if not ifs:
        return node(default)
    return exp.Case(this=on, ifs=ifs, default=None if default is None else node(default))


def pick(index: Expr, outputs: Sequence[Operand]) -> Expr:
    """The output at position `index`, counted from 0. It is NULL if the index is."""
    return case(enumerate(outputs), on=index)


def count_rows() -> Expr:
    return call("count", STAR)


def count_distinct(value: Expr) -> Expr:
    return call("count", exp.Distinct(expressions=[value]))


def over(
    function: Expr, partition: Sequence[Expr] = (), order: Sequence[Expr] = (), *, peers_only: bool = False
) -> Expr:
    """A window function. Its sort keys are ascending unless they come from `descending`.

    `peers_only` limits the frame to the rows that tie with the current one, which needs no further sort.
    """
    sort_keys = [key if isinstance(key, exp.Introducer) else ascending(key) for key in order]
    return exp.Window(
        this=function,
        partition_by=list(partition),
        order=exp.Order(expressions=sort_keys) if order else None,
        spec=exp.WindowSpec(kind="RANGE", start="CURRENT ROW", end="CURRENT ROW") if peers_only else None,
    )


def ascending(value: Expr) -> Expr:
    return _sort_key(value, "ASC")


def descending(value: Expr) -> Expr:
    return _sort_key(value, "DESC")


def _sort_key(value: Expr, direction: str) -> Expr:
    # A DuckDB session can change the default direction and the default place of NULLs, so both are spelled out.
    # sqlglot's Ordered node leaves out what it takes for a default; an Introducer writes its two parts as they are.
    return exp.Introducer(this=value, expression=exp.Var(this=f"{direction} NULLS LAST"))


def aliased(outputs: Mapping[str, Operand]) -> list[Expr]:
    """The select list `value AS name, ...`."""
    return [exp.Alias(this=node(value), alias=name(alias)) for alias, value in outputs.items()]


def relation(source: Expr, alias: str = "source") -> Expr:
    """A table or a query with an alias, ready for a FROM clause."""
    table_alias = exp.TableAlias(this=name(alias))
    if isinstance(source, exp.Query):
        return exp.Subquery(this=source, alias=table_alias)
    return exp.Table(**{**source.args, "alias": table_alias})


def select(
    outputs: Mapping[str, Operand],
    source: Expr | None = None,
    *,
    carry: Sequence[Expr] = (),
    where: Expr | None = None,
    group: Sequence[Expr] = (),
    limit: int | None = None,
    alias: str = "source",
) -> Select:
    """A SELECT of the `carry` expressions as they are, and then of the `outputs` under their names."""
    query = Select(expressions=[*carry, *aliased(outputs)])
    if source is not None:
        query.from_(exp.From(this=relation(source, alias)), copy=False)
    if where is not None:
        query.set("where", exp.Where(this=where))
    if group:
        query.set("group", exp.Group(expressions=list(group)))
    if limit is not None:
        query.set("limit", exp.Limit(expression=node(limit)))
    return query


def extend(source: Expr, outputs: Mapping[str, Operand], *, where: Expr | None = None) -> Select:
    """A SELECT of every column of the source, and then of the `outputs`."""
    return select(outputs, source, carry=[STAR], where=where, alias=UNSHARED_ALIAS)


def grouping_sets(sets: Iterable[Sequence[Expr]]) -> list[Expr]:
    return [exp.GroupingSets(expressions=[exp.Tuple(expressions=list(keys)) for keys in sets])]


def union_all(queries: Sequence[Select]) -> Expr:
    query: Expr = queries[0]
    for following in queries[1:]:
        query = exp.Union(this=query, expression=following, distinct=False)
    return query


def cross_join(query: Select, other: Expr) -> Select:
    query.append("joins", exp.Join(this=other, kind="CROSS"))
    return query


def grouping_set_index(keys: Sequence[Expr]) -> Expr:
    """The index of the grouping set that a result row belongs to, given one key that is unique to each set."""
    return case((eq(call("grouping", key), 0), i) for i, key in enumerate(keys))
