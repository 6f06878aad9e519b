"""Faults of a feed that scoring survives, and that a batch should therefore name."""

import unicodedata
from collections.abc import Mapping, Sequence

from fairsql._counting.crosstab import head
from fairsql._features.counter import COLUMNS_PER_STATEMENT
from fairsql._model.bins import MAX_CATEGORIES, Categories
from fairsql._model.columns import Column, key_of
from fairsql._model.errors import listing
from fairsql._model.fitted import Fitted
from fairsql._model.notes import Note, warning
from fairsql._model.rule import Rule
from fairsql._scoring import statuses
from fairsql._sql import syntax as s
from fairsql._sql.syntax import Expr, Select
from fairsql._sql.values import Values
from fairsql._tables.source import Source

_FIRST_ROWS = 1000
_CHANCE = 0.001  # below this, an empty column is no accident
_MOST_SHOWN = 5
_FEW = 0.01  # fewer doubtful rows than this share are noted without a warning
_MOST_MISSING = 0.1

_MOST_VALUES = 2 * MAX_CATEGORIES


def batch_warnings(source: Source, fitted: Fitted, counts: Mapping[str, int], withheld: Sequence[str]) -> list[Note]:
    """`counts` are the batch's rows by status. They tell where it is worth reading the source again."""
    rows = sum(counts.values())
    if not rows:
        return []
    return [
        *key_warnings(source, fitted.rule),
        *_empty_columns(source, fitted, rows),
        *_lookalikes(source, fitted, any_unseen=set(counts) != {"ok"}),
        *_doubts(source, fitted, counts, withheld),
    ]


def _rows_where(source: Source, relation: Expr, conditions: Sequence[Expr]) -> list[int]:
    found = source.fetch(rows_where_query(relation, conditions)).columns if conditions else []
    return [column[0].as_py() for column in found]


def _empty_columns(source: Source, fitted: Fitted, rows: int) -> list[Note]:
    rule = fitted.rule
    suspects = [b.column for i, b in enumerate(rule.features) if statuses.missing_share(fitted, i) ** rows < _CHANCE]
    suspects += [rule.score] if rule.score else []
    # The first rows clear nearly every column.
    for relation, size in ((head(source.relation, _FIRST_ROWS), min(rows, _FIRST_ROWS)), (source.relation, rows)):
        missing = _rows_where(source, relation, [statuses.is_missing(source.values, column) for column in suspects])
        suspects = [column for column, count in zip(suspects, missing, strict=True) if count >= size]
    if not suspects:
        return []
    text = (
        f"No row has a value for {listing(column.name for column in suspects)}, unlike the rows that the model was "
        "fitted on. Check the feed."
    )
    return [warning("empty_column", text)]


def _doubts(source: Source, fitted: Fitted, counts: Mapping[str, int], withheld: Sequence[str]) -> list[Note]:
    meanings = {"mostly_missing": "they lack over half of the features that training rows usually had"}
    if counts.get("out_of_range"):
        bounds = statuses.bounds_of(fitted)
        beyond = _rows_where(source, source.relation, [statuses.is_beyond(source.values, own) for own in bounds])
        names = listing(own.column.name for own, rows in zip(bounds, beyond, strict=True) if rows)
        meanings["out_of_range"] = f"they have a number far beyond the training range, in {names}"
    notes, rows = [], sum(counts.values())
    for status, meaning in meanings.items():
        if found := counts.get(status):
            decided = status not in withheld
            fate = (
                f"They still got a decision; undecided={status!r} leaves them to a person."
                if decided
                else "They have no decision."
            )
            text = f"{found:,} of {rows:,} rows are {status}: {meaning}. {fate}"
            notes.append(Note(status, text, warning=decided and found >= _FEW * rows))
    return notes


def _lookalikes(source: Source, fitted: Fitted, *, any_unseen: bool) -> list[Note]:
    rule = fitted.rule
    groups = [] if rule.blind else [rule.groups.bins(i) for i in range(len(rule.groups.columns))]
    # A value that falls in the bin `other` shows in no status.
    listed = [
        bins
        for bins in (*groups, *rule.features)
        if isinstance(bins, Categories) and bins.column.kind == "text" and (any_unseen or bins.other)
    ]
    notes = []
    for start in range(0, len(listed), COLUMNS_PER_STATEMENT):
        some = listed[start : start + COLUMNS_PER_STATEMENT]
        query = commonest_values_query(source.values, source.relation, [b.column for b in some], _MOST_VALUES)
        found = sorted(source.fetch(query).to_pylist(), key=lambda entry: entry["place"])
        for i, bins in enumerate(some):
            notes += _taken_for(bins, {e["value"]: e["rows"] for e in found if e["which"] == i and e["value"]})
    return notes


def _taken_for(bins: Categories, rows: Mapping[str, int]) -> list[Note]:
    keys, known = set(bins.keys), {_look(value): value for value in bins.values if isinstance(value, str)}
    alike = [value for value in rows if key_of(value) not in keys and _look(value) in known]
    if not alike:
        return []
    pairs = ", ".join(f"{value!a} is not {known[_look(value)]!a}" for value in alike[:_MOST_SHOWN])
    text = (
        f"In {sum(rows[value] for value in alike):,} of the rows, {bins.column.name!r} only looks like a value that "
        f"the model knows: {pairs}. They differ in spaces, such as a no-break space, or in hidden characters, a "
        "final period, non-ASCII case or Unicode form. Give them the model's spelling in a view."
    )
    return [warning("lookalikes", text)]


def _look(value: str) -> str:
    visible = "".join(c for c in unicodedata.normalize("NFKC", value) if unicodedata.category(c) != "Cf")
    return " ".join(visible.casefold().split()).removesuffix(".")


def rows_where_query(relation: Expr, conditions: Sequence[Expr]) -> Select:
    """For each condition in turn, how many rows meet it."""
    return s.select({f"rows_{i}": s.call("count", s.case([(met, 1)])) for i, met in enumerate(conditions)}, relation)


def commonest_values_query(values: Values, relation: Expr, columns: Sequence[Column], most: int) -> Select:
    """`which` text column, a `value` of it and its `rows`, for at most so many values of each."""
    read = {f"key_{i}": values.value(column) for i, column in enumerate(columns)}
    keys = [s.column(name) for name in read]
    counted = s.select(
        {"which": s.which_set(keys), "value": s.coalesce(*keys), "rows": s.count_rows()},
        s.select(read, relation),
        group=s.grouping_sets([key] for key in keys),
    )
    place = s.over(s.call("row_number"), [s.column("which")], [s.descending(s.column("rows")), s.column("value")])
    return s.extend(s.extend(counted, {"place": place}), {}, where=s.le(s.column("place"), most))


def key_warnings(source: Source, rule: Rule) -> list[Note]:
    """One warning of the kind "tie_key", or none. Rows that share a key all fall on one side of a tie."""
    if rule.tie_break is None:
        return []
    (found,) = source.fetch(key_counts_query(source.values, source.relation, rule.tie_break)).to_pylist()
    rows, missing, keys = found["rows"], found["missing"], found["keys"]
    if missing > _MOST_MISSING * rows:
        problem = f"is missing in {missing:,} of {rows:,} rows"
    elif keys == 1 < rows:
        problem = f"has one value in all {rows:,} rows"
    elif 2 * keys < rows:
        problem = f"has only {keys:,} different values in {rows:,} rows"
    else:
        return []
    text = (
        f"The tie_break key {rule.tie_break.name!r} {problem}. Rows on a cutoff that share a key are all selected "
        "or all refused, so the rates will not be the model's. Give each row its own key."
    )
    return [warning("tie_key", text)]


def key_counts_query(values: Values, relation: Expr, key: Column) -> Select:
    """The `rows`, those whose key is `missing`, and the different `keys`."""
    text = values.dialect.as_text(values.raw(key))
    missing = s.call("count", s.case([(values.dialect.is_blank(text), 1)]))
    return s.select({"rows": s.count_rows(), "missing": missing, "keys": s.count_distinct(text)}, relation)
