"""Decide which columns are the target and the sensitive ones, and which label and group come first."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction

from fairsql._counting.crosstab import any_row_query, crosstab_query, head
from fairsql._model import options as declare
from fairsql._model.arrays import YES, Ints
from fairsql._model.columns import TIME_KINDS, Column, Value, key_of
from fairsql._model.errors import FairSQLError, UnclearRoleError, listing
from fairsql._model.notes import Note, warning
from fairsql._model.options import Names, names_in
from fairsql._model.roles import Groups, Target
from fairsql._roles import vocabulary
from fairsql._sql import syntax as s
from fairsql._sql.syntax import Expr
from fairsql._tables.source import Source

MAX_SENSITIVE_COLUMNS = 8
_GLANCE_ROWS = 1000
_MOST_SPELLINGS = 100
_COLUMNS_PER_QUERY = 100


@dataclass(frozen=True)
class RoleOptions(declare.Options):
    target: str | None = declare.column("The label column.")
    favorable: object = declare.option(None, "VALUE", "The label that is good for a person.")
    sensitive: Names | None = declare.columns("The columns that define the groups.")
    privileged: object = declare.option(
        None, "VALUE", "The favored one of two groups; once per sensitive column.", form="values"
    )
    weight: str | None = declare.column("How many rows each row counts as.")


def sensitive_columns(source: Source, given: Names | None) -> tuple[Column, ...]:
    if given is not None:
        columns = tuple(dict.fromkeys(source.usable(n, "sensitive=") for n in names_in("sensitive", given)))
        if not 1 <= len(columns) <= MAX_SENSITIVE_COLUMNS:
            raise FairSQLError(f"sensitive= takes 1 to {MAX_SENSITIVE_COLUMNS} columns, not {len(columns)}.")
        return columns
    protected = [column for column in source.columns if vocabulary.names_protected(column.name)]
    candidates = [column for column in protected if vocabulary.names_sex(column.name)] or protected
    if len(candidates) == 1:
        return (source.usable(candidates[0].name, "sensitive="),)
    names = [column.name for column in candidates or sorted(source.columns, key=lambda c: c.kind != "text")]
    raise UnclearRoleError(
        f"Cannot tell which column of {source.name!r} is sensitive. Candidates: {listing(names, 30)}.",
        sensitive=names[0],
    )


def likely_target(source: Source, taken: Sequence[Column]) -> Column | None:
    """The inferred target, provided that it turns out to have two values: the first rows are taken on trust."""
    found = _possible_targets(source, taken, lambda column: _two_valued(source, column, trusting=True))
    return found[0] if len(found) == 1 else None


def target_column(source: Source, given: str | None, taken: Sequence[Column]) -> Column:
    if given is not None:
        return source.usable(given, "target=")
    found = _possible_targets(source, taken, lambda column: _two_valued(source, column))
    if len(found) == 1:
        return found[0]
    if not source.fetch(any_row_query(source.relation)).num_rows:
        raise FairSQLError(f"{source.name!r} is empty: it has no rows.")
    names = [column.name for column in found or _two_valued_among(source, _free(source, taken))]
    problem = f"Cannot tell which column of {source.name!r} is the target."
    if not names:
        raise FairSQLError(f"{problem} No column has exactly two values: make one in a view, and name it with target=.")
    raise UnclearRoleError(f"{problem} Columns with two values: {listing(names, 30)}.", target=names[-1])


def _free(source: Source, taken: Sequence[Column]) -> list[Column]:
    unfit = ("other", "null", *TIME_KINDS)
    names = {column.name for column in taken}
    return [c for c in source.columns if not (c.name in names or c.kind in unfit or vocabulary.names_protected(c.name))]


def _possible_targets(source: Source, taken: Sequence[Column], two_valued: Callable[[Column], bool]) -> list[Column]:
    free, last = _free(source, taken), source.columns[-1]
    named = [column for column in free if vocabulary.names_label(column.name) and two_valued(column)]
    return named or ([last] if last in free and two_valued(last) else [])


def _two_valued(source: Source, column: Column, *, trusting: bool = False) -> bool:
    # A glance at the first rows rules most columns out without a scan.
    for rows in (_GLANCE_ROWS, None):
        relation = head(source.relation, rows)
        query = crosstab_query(source.values, relation, [column], None, _MOST_SPELLINGS)
        keys = set(map(key_of, source.fetch(query)["key_0"].to_pylist())) - {None}
        if len(keys) > 2 or (trusting and len(keys) == 2):
            break
    return len(keys) == 2


def _two_valued_among(source: Source, columns: Sequence[Column]) -> list[Column]:
    """Return the columns that have exactly two values, asking about many of them in each query."""
    # A glance at the first rows rules most columns out, and in a small table it sees everything.
    counts = _count_values(source, columns, _GLANCE_ROWS)
    first_rows = s.select({"rows": s.count_rows()}, head(source.relation, _GLANCE_ROWS))
    if source.fetch(first_rows)["rows"][0].as_py() == _GLANCE_ROWS:
        counts = _count_values(source, [column for column in columns if counts[column] <= 2], None)
    return [column for column, count in counts.items() if count == 2]


def _count_values(source: Source, columns: Sequence[Column], rows: int | None) -> dict[Column, int]:
    """Return how many different values each column has in the first `rows`, without case, blanks or missing ones."""
    values = source.values

    def key(column: Column) -> Expr:
        value = values.value(column)
        if column.kind == "text":
            return s.call("nullif", values.key(value), s.string(""))
        return s.case([(values.dialect.is_missing(value), None)], value)

    count = s.count_distinct if rows is None else values.dialect.distinct_among_few
    counts: dict[Column, int] = {}
    for start in range(0, len(columns), _COLUMNS_PER_QUERY):
        batch = columns[start : start + _COLUMNS_PER_QUERY]
        keys = {f"key_{i}": key(column) for i, column in enumerate(batch)}
        query = s.select({name: count(s.column(name)) for name in keys}, s.select(keys, source.relation, limit=rows))
        (row,) = source.fetch(query).to_pylist()
        counts.update(zip(batch, row.values(), strict=True))
    return counts


def resolve_target(source: Source, column: Column, values: list[Value], favorable: object) -> tuple[Target, list[Note]]:
    """The target and any warning about it. `values` are its distinct labels."""
    if column.kind in TIME_KINDS:
        raise FairSQLError(f"The target {column.name!r} holds dates. Make a two-valued column in a view.")
    if len(values) != 2:
        found = f"{len(values):,}: {shown(column, values)}" if values else "none"
        raise FairSQLError(
            f"The target {column.name!r} must have exactly two values, and it has {found}. "
            "Choose another with target=, or map it to two values in a view."
        )
    index, warnings = favorable_index(source, column, values, favorable)
    labels = [value for value in values if value is not None]
    return Target(column, labels[1 - index], labels[index]), warnings


def favorable_index(source: Source, column: Column, values: list[Value], given: object) -> tuple[int, list[Note]]:
    """Which of two labels is favorable."""
    if given is not None:
        index = vocabulary.matching(given, column, values)
        if index is None:
            raise FairSQLError(
                f"favorable={given!r} never occurs in {column.name!r}, whose values are {shown(column, values)}."
            )
        return index, []
    said = [vocabulary.sentiment(value) for value in values]
    if said.count(True) == 1:
        return said.index(True), []
    truths = [vocabulary.truth(value) for value in values]
    if set(truths) == {True, False}:
        adverse = vocabulary.names_adverse(column.name)
        index = truths.index(not adverse)
        taken, other = column.native(values[index]), column.native(values[1 - index])
        doubt = (
            ", since the name sounds adverse. If not," if adverse else ". If it means something bad, such as a default,"
        )
        text = f"Took {column.name} = {taken!r} as the favorable outcome{doubt} pass favorable={other!r}."
        return index, [warning("direction", text)]
    raise UnclearRoleError(
        f"Cannot tell which value of {column.name!r} in {source.name!r} is favorable: {shown(column, values)}.",
        target=column.name,
        favorable=column.native(values[int(said[0] is False)]),
    )


def privileged_group(groups: Groups, given: object, totals: Ints | None) -> int | None:
    """The paper's S=1, where there are two groups. `totals` holds weights by group and label."""
    if given is None:
        if len(groups) != 2 or totals is None or not totals.sum(axis=1).all():
            return None
        return max((0, 1), key=lambda g: (Fraction(int(totals[g, YES]), int(totals[g].sum())), totals[g].sum()))
    names = listing(map(groups.show, range(len(groups))))
    if len(groups) != 2:
        raise FairSQLError(f"privileged= needs exactly two groups, and there are {len(groups)}: {names}.")
    parts = list(given) if isinstance(given, list | tuple) else [given]
    if len(parts) == len(groups.columns):
        bins = [groups.bins(position) for position in range(len(parts))]
        found = [vocabulary.matching(part, b.column, list(b.values)) for part, b in zip(parts, bins, strict=True)]
        member = tuple(b.values[i] for b, i in zip(bins, found, strict=True) if i is not None)
        if member in groups.members:
            return groups.members.index(member)
    raise FairSQLError(f"privileged={given!r} is not one of the groups: {names}.")


def shown(column: Column, values: Sequence[Value]) -> str:
    return listing(map(column.native, values))
