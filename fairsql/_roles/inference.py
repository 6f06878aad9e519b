"""Decide which columns are the target and the sensitive ones, and which label and group come first."""

from collections.abc import Iterable, Sequence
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
_MOST_SPELLINGS = 100  # of a target's two values
_COLUMNS_PER_QUERY = 100


@dataclass(frozen=True)
class RoleOptions(declare.Options):
    target: str | None = declare.column("The column that holds the label: the true outcome of each row.")
    favorable: object = declare.option(
        None, "VALUE", "The value of the target that is good for a person, such as 'hired'."
    )
    sensitive: Names | None = declare.columns(
        "The columns that define the groups, such as sex and race. Each combination of their values is a group."
    )
    privileged: object = declare.option(
        None,
        "VALUE",
        "Of two groups, the one that is favored today. Give a value for each sensitive column.",
        form="values",
    )
    weight: str | None = declare.column("A numeric column that says how many rows each row counts as.")


def sensitive_columns(source: Source, given: Names | None) -> tuple[Column, ...]:
    """The columns that `sensitive=` names. By default it is the one named for sex, or else the one protected one."""
    if given is not None:
        columns = tuple(dict.fromkeys(source.usable_column(n, "sensitive=") for n in names_in("sensitive", given)))
        if not 1 <= len(columns) <= MAX_SENSITIVE_COLUMNS:
            raise FairSQLError(f"sensitive= takes 1 to {MAX_SENSITIVE_COLUMNS} columns, not {len(columns)}.")
        return columns
    protected = [column for column in source.columns if vocabulary.names_protected(column.name)]
    candidates = [column for column in protected if vocabulary.names_sex(column.name)] or protected
    if len(candidates) == 1:
        return (source.usable_column(candidates[0].name, "sensitive="),)
    names = [column.name for column in candidates or sorted(source.columns, key=lambda c: c.kind != "text")]
    raise UnclearRoleError(
        f"Cannot tell which column of {source.name!r} is sensitive. Candidates: {listing(names, 30)}.",
        sensitive=names[0],
    )


def likely_target(source: Source, taken: Sequence[Column]) -> Column | None:
    """The target as inferred from the first rows. The caller must still confirm that it has only two values."""
    candidates = _target_candidates(source, taken, trust_first_rows=True)
    return candidates[0] if len(candidates) == 1 else None


def target_column(source: Source, given: str | None, taken: Sequence[Column]) -> Column:
    """The column that `target=` names, or else the one that can be inferred. `taken` have another role."""
    if given is not None:
        return source.usable_column(given, "target=")
    candidates = _target_candidates(source, taken, trust_first_rows=False)
    if len(candidates) == 1:
        return candidates[0]
    if not source.fetch(any_row_query(source.relation)).num_rows:
        raise FairSQLError(f"{source.name!r} is empty: it has no rows.")
    candidates = candidates or _two_valued_among(source, _eligible_as_target(source, taken))
    names = [column.name for column in candidates]
    problem = f"Cannot tell which column of {source.name!r} is the target."
    if not names:
        raise FairSQLError(f"{problem} No column has exactly two values: make one in a view, and name it with target=.")
    raise UnclearRoleError(f"{problem} Columns with two values: {listing(names, 30)}.", target=names[-1])


def _target_candidates(source: Source, taken: Sequence[Column], *, trust_first_rows: bool) -> list[Column]:
    """The two-valued columns that are named like a label, or else the last column if it has two values."""

    def two_valued(columns: Iterable[Column]) -> list[Column]:
        return [column for column in columns if _has_two_values(source, column, trust_first_rows=trust_first_rows)]

    eligible = _eligible_as_target(source, taken)
    named = two_valued(column for column in eligible if vocabulary.names_label(column.name))
    return named or two_valued(column for column in eligible if column == source.columns[-1])


def _eligible_as_target(source: Source, taken: Sequence[Column]) -> list[Column]:
    taken_names = {column.name for column in taken}
    return [
        column
        for column in source.columns
        if column.name not in taken_names
        and column.kind not in ("other", "null", *TIME_KINDS)
        and not vocabulary.names_protected(column.name)
    ]


def _has_two_values(source: Source, column: Column, *, trust_first_rows: bool = False) -> bool:
    # A glance at the first rows rules most columns out without a scan.
    for rows in (_GLANCE_ROWS, None):
        query = crosstab_query(source.values, head(source.relation, rows), [column], None, _MOST_SPELLINGS)
        keys = set(map(key_of, source.fetch(query)["key_0"].to_pylist())) - {None}
        if len(keys) > 2 or (trust_first_rows and len(keys) == 2):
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
        actual = f"{len(values):,}: {shown(column, values)}" if values else "none"
        raise FairSQLError(
            f"The target {column.name!r} must have exactly two values, and it has {actual}. "
            "Choose another with target=, or map it to two values in a view."
        )
    index, warnings = favorable_index(source, column, values, favorable)
    labels = [value for value in values if value is not None]
    return Target(column, labels[1 - index], labels[index]), warnings


def favorable_index(source: Source, column: Column, values: list[Value], given: object) -> tuple[int, list[Note]]:
    """The index of the favorable one of two labels, with a warning if that is only a guess."""
    if given is not None:
        index = vocabulary.matching(given, column, values)
        if index is None:
            raise FairSQLError(
                f"favorable={given!r} never occurs in {column.name!r}, whose values are {shown(column, values)}."
            )
        return index, []
    sentiments = [vocabulary.sentiment(value) for value in values]
    if sentiments.count(True) == 1:
        return sentiments.index(True), []
    truths = [vocabulary.truth(value) for value in values]
    if set(truths) == {True, False}:
        adverse = vocabulary.names_adverse(column.name)
        index = truths.index(not adverse)
        guess = column.native(values[index])
        other = column.native(values[1 - index])
        doubt = (
            ", since the name sounds adverse. If not," if adverse else ". If it means something bad, such as a default,"
        )
        text = f"Took {column.name} = {guess!r} as the favorable outcome{doubt} pass favorable={other!r}."
        return index, [warning("direction", text)]
    raise UnclearRoleError(
        f"Cannot tell which value of {column.name!r} in {source.name!r} is favorable: {shown(column, values)}.",
        target=column.name,
        favorable=column.native(values[int(sentiments[0] is False)]),
    )


def privileged_group(groups: Groups, given: object, totals: Ints | None) -> int | None:
    """The privileged one of two groups, which is the paper's S=1. `totals` holds weights by group and label.

    Unless the caller names it, it is the group with the higher share of favorable labels, or at a tie the larger one.
    """
    if given is None:
        if len(groups) != 2 or totals is None or not totals.sum(axis=1).all():
            return None
        sizes = totals.sum(axis=1).tolist()
        return max((0, 1), key=lambda group: (Fraction(int(totals[group, YES]), sizes[group]), sizes[group]))

    names = listing(map(groups.show, range(len(groups))))
    if len(groups) != 2:
        raise FairSQLError(f"privileged= needs exactly two groups, and there are {len(groups)}: {names}.")
    wanted = list(given) if isinstance(given, list | tuple) else [given]
    if len(wanted) == len(groups.columns):
        member = []
        for position, value in enumerate(wanted):
            bins = groups.bins(position)
            index = vocabulary.matching(value, bins.column, list(bins.values))
            if index is not None:
                member.append(bins.values[index])
        if tuple(member) in groups.members:
            return groups.members.index(tuple(member))
    raise FairSQLError(f"privileged={given!r} is not one of the groups: {names}.")


def shown(column: Column, values: Sequence[Value]) -> str:
    """A column's values as a list for a message."""
    return listing(map(column.native, values))
