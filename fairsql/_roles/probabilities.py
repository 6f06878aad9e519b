"""Attributes that are not recorded, and whose groups are given by a column of probabilities each."""

from collections.abc import Mapping, Sequence
from typing import Any

from fairsql._model import options as declare
from fairsql._model.columns import key_of
from fairsql._model.errors import FairSQLError, listing
from fairsql._model.options import Names, names_in
from fairsql._model.roles import InferredAttribute
from fairsql._sql import syntax as s
from fairsql._sql.syntax import Expr
from fairsql._sql.values import ValueExpressions
from fairsql._tables.source import Source

InferredArgument = Mapping[str, Names]

MAX_INFERRED_GROUPS = 12
_SUM_TOLERANCE = 0.0301  # six probabilities that were each rounded to two decimals can be 0.03 off

# The columns that `with_probabilities` adds, besides those of `probability`.
STATE = "_fs_state"
# The values of `STATE`.
KNOWN = 0
ALL_MISSING = -1
INVALID = -2


def inferred_option() -> Any:
    """Declare `inferred=`, which audits and fits share."""
    return declare.option(
        None,
        "NAME=COLUMNS",
        "An attribute that is not recorded, and the columns that hold each group's probability, as in "
        "inferred={'race': ['white', 'black', 'other']}. Its figures are estimates.",
        form="pairs",
    )


def inferred_attributes(source: Source, given: object) -> tuple[InferredAttribute, ...]:
    """Return the attributes that `inferred=` names, with their columns as the table has them."""
    if given is None:
        return ()
    if not isinstance(given, Mapping) or not all(isinstance(name, str) and name.strip() for name in given):
        raise FairSQLError(
            "inferred= takes an attribute's name and its probability columns, as in "
            f"inferred={{'race': ['white', 'black', 'other']}}, not {given!r}."
        )
    if len(set(map(key_of, given))) < len(given):
        raise FairSQLError(f"inferred= names an attribute twice: {listing(given)}.")
    return tuple(_attribute(source, name, columns) for name, columns in given.items())


def _attribute(source: Source, name: str, given: Names) -> InferredAttribute:
    columns = tuple(dict.fromkeys(source.usable_column(column, "inferred=") for column in names_in("inferred", given)))
    if not 2 <= len({key_of(column.name) for column in columns} - {None}) == len(columns) <= MAX_INFERRED_GROUPS:
        raise FairSQLError(
            f"inferred= needs 2 to {MAX_INFERRED_GROUPS} different columns for {name!r}, one for each group, and has "
            f"{len(columns)}. Add or merge columns in a view, so that a row's probabilities add up to 1."
        )
    for column in columns:
        if column.family != "number" and column.kind != "boolean":
            raise FairSQLError(
                f"inferred= needs numeric columns, and {column.name!r} is {source.types.get(column.name)}."
            )
    return InferredAttribute(name, columns)


def require_no_other_role(attributes: Sequence[InferredAttribute], sensitive: Sequence[str]) -> None:
    """Refuse an attribute that is also among the `sensitive` columns, or whose probabilities are."""
    for attribute in attributes:
        if key_of(attribute.name) in map(key_of, sensitive):
            raise FairSQLError(
                f"{attribute.name!r} is both in sensitive= and in inferred=. Give the inferred attribute another name."
            )
        if clashes := [name for name in attribute.names if name in sensitive]:
            raise FairSQLError(
                f"{listing(clashes)} holds probabilities for inferred=, so it cannot be in sensitive= too."
            )


def probability(group: int) -> Expr:
    """The column of `with_probabilities` that holds one group's probability."""
    return s.column(f"_fs_probability_{group}")


def with_probabilities(values: ValueExpressions, relation: Expr, attribute: InferredAttribute) -> Expr:
    """Add each row's `STATE`, and its probabilities scaled to add up to 1. They are NULL unless the state is KNOWN."""
    dialect = values.dialect
    read = [values.value(column) for column in attribute.columns]
    given = [s.coalesce(value, 0) for value in read]
    total = s.column("_fs_total")
    is_valid = s.all_of(
        s.ge(total, dialect.double(1 - _SUM_TOLERANCE)),
        s.le(total, dialect.double(1 + _SUM_TOLERANCE)),
        *(s.ge(value, 0) for value in given),
    )
    scale = s.column("_fs_scale")
    summed = s.extend(relation, {total.name: s.add(*given)})
    checked = dialect.fence(s.extend(summed, {scale.name: s.case([(is_valid, s.div(1, total))])}))

    all_missing = s.all_of(*map(dialect.is_missing, read))
    added = {STATE: s.case([(s.negate(s.is_null(scale)), KNOWN), (all_missing, ALL_MISSING)], INVALID)}
    for group, value in enumerate(given):
        # Adding 1 and taking it away turns a minute probability into 0. PostgreSQL fails if a product underflows.
        added[probability(group).name] = s.sub(s.add(s.mul(value, scale), 1), 1)
    return dialect.fence(s.extend(checked, added))


def require_valid(source: Source, attribute: InferredAttribute, invalid_rows: int, known_rows: int) -> None:
    """Refuse a table in which any row's probabilities are INVALID, or none are KNOWN."""
    columns = listing(attribute.names, MAX_INFERRED_GROUPS)
    if invalid_rows:
        raise FairSQLError(
            f"In {invalid_rows:,} of the rows of {source.name!r}, the probabilities of {attribute.name!r} ({columns}) "
            "are negative or do not add up to about 1. In inferred=, name a column for every group, divide "
            "percentages by 100, and leave all of a row's probabilities NULL if they are not known."
        )
    if not known_rows:
        raise FairSQLError(f"The probabilities of {attribute.name!r} ({columns}) are missing in every row.")
