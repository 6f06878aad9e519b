"""Warn of faults in a batch's input that scoring survives: empty columns, odd spellings and doubtful rows."""

from collections.abc import Mapping, Sequence

from fairsql._counting.crosstab import head
from fairsql._counting.results import grouped_counts_query
from fairsql._counting.spellings import appearance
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
from fairsql._sql.values import ValueExpressions
from fairsql._tables.source import Source

_FIRST_ROWS = 1000
_CHANCE = 0.001  # an empty column that is less likely than this is no accident
_MOST_SHOWN = 5
_FEW = 0.01  # a smaller share of doubtful rows gets a note, not a warning
_MOST_MISSING_KEYS = 0.1
_MOST_VALUES = 2 * MAX_CATEGORIES


def batch_warnings(
    source: Source, fitted: Fitted, rows_by_status: Mapping[str, int], withheld: Sequence[str]
) -> list[Note]:
    """Return the notes and warnings on a scored batch. Its statuses tell where reading the source again can help."""
    rows = sum(rows_by_status.values())
    if not rows:
        return []
    return [
        *key_warnings(source, fitted.rule),
        *_empty_column_warnings(source, fitted, rows),
        *_unclear_knockout_warnings(source, fitted.rule),
        *_lookalike_warnings(source, fitted.rule, all_ok=set(rows_by_status) == {"ok"}),
        *_doubtful_row_notes(source, fitted, rows_by_status, withheld),
    ]


def key_warnings(source: Source, rule: Rule) -> list[Note]:
    """Warn if the `tie_break` key is often missing or repeated, since rows that share one fall on one side of a tie."""
    if rule.tie_break is None:
        return []
    (counts,) = source.fetch(key_counts_query(source.values, source.relation, rule.tie_break)).to_pylist()
    rows = counts["rows"]
    if counts["missing"] > _MOST_MISSING_KEYS * rows:
        problem = f"is missing in {counts['missing']:,} of {rows:,} rows"
    elif counts["keys"] == 1 and rows > 1:
        problem = f"has one value in all {rows:,} rows"
    elif 2 * counts["keys"] < rows:
        problem = f"has only {counts['keys']:,} different values in {rows:,} rows"
    else:
        return []
    text = (
        f"The tie_break key {rule.tie_break.name!r} {problem}. Rows on a cutoff that share a key are all selected "
        "or all refused, so the rates will not be the model's. Give each row its own key."
    )
    return [warning("tie_key", text)]


def key_counts_query(values: ValueExpressions, relation: Expr, key: Column) -> Select:
    """Count the `rows`, those whose key is `missing`, and the different `keys`."""
    text = values.dialect.as_text(values.raw(key))
    missing = s.call("count", s.case([(values.dialect.is_blank(text), 1)]))
    return s.select({"rows": s.count_rows(), "missing": missing, "keys": s.count_distinct(text)}, relation)


def count_rows_where(source: Source, relation: Expr, conditions: Sequence[Expr]) -> list[int]:
    """Return how many rows meet each condition, in one pass."""
    if not conditions:
        return []
    counts = {f"rows_{i}": s.call("count", s.case([(condition, 1)])) for i, condition in enumerate(conditions)}
    return [column[0].as_py() for column in source.fetch(s.select(counts, relation)).columns]


def _empty_column_warnings(source: Source, fitted: Fitted, rows: int) -> list[Note]:
    """Warn of columns that have no value in any row, unless training had so few that chance explains it."""
    rule = fitted.rule
    suspects = [
        bins.column for i, bins in enumerate(rule.features) if statuses.missing_share(fitted, i) ** rows < _CHANCE
    ]
    if rule.score:
        suspects.append(rule.score)
    # The first rows show a value for nearly every column, which leaves few to look for in all rows.
    for relation, size in ((head(source.relation, _FIRST_ROWS), min(rows, _FIRST_ROWS)), (source.relation, rows)):
        is_missing = [statuses.is_missing(source.values, column) for column in suspects]
        missing = count_rows_where(source, relation, is_missing)
        suspects = [column for column, count in zip(suspects, missing, strict=True) if count >= size]
    if not suspects:
        return []
    text = (
        f"No row has a value for {listing(column.name for column in suspects)}, unlike the rows that the model was "
        "fitted on. Check the feed."
    )
    return [warning("empty_column", text)]


def _unclear_knockout_warnings(source: Source, rule: Rule) -> list[Note]:
    """Warn of text in a knock-out column that means neither yes nor no."""
    columns = [column for column in rule.knockouts if column.kind == "text"]
    counts = count_rows_where(source, source.relation, [source.values.is_unclear(column) for column in columns])
    return [
        warning(
            "knockouts",
            f"In {rows:,} of the rows, the knock-out {column.name!r} is neither yes nor no. It does not refuse them, "
            "and their status is unseen_value. Spell it as yes or no in a view.",
        )
        for column, rows in zip(columns, counts, strict=True)
        if rows
    ]


def _doubtful_row_notes(
    source: Source, fitted: Fitted, rows_by_status: Mapping[str, int], withheld: Sequence[str]
) -> list[Note]:
    """Say how many rows are mostly missing, out of range, or have a value that no labelled row had."""
    all_rows = sum(rows_by_status.values())

    def note(status: str, rows: int, finding: str) -> Note:
        is_decided = status not in withheld
        fate = "They have no decision."
        if is_decided:
            fate = f"They still got a decision; undecided={status!r} leaves them to a person."
        text = f"{rows:,} of {all_rows:,} rows {finding}. {fate}"
        return Note(status, text, warning=is_decided and rows >= _FEW * all_rows)

    notes = []
    if rows := rows_by_status.get("mostly_missing"):
        finding = "are mostly_missing: they lack over half of the features that training rows usually had"
        notes.append(note("mostly_missing", rows, finding))
    if rows := rows_by_status.get("out_of_range"):
        notes.append(note("out_of_range", rows, f"are out_of_range: {_why_out_of_range(source, fitted)}"))
    unlabelled = statuses.unlabelled_values_of(fitted)
    if unlabelled and set(rows_by_status) != {"ok"}:
        conditions = [statuses.is_unlabelled_value(source.values, entry) for entry in unlabelled]
        rows, *by_feature = count_rows_where(source, source.relation, [s.any_of(*conditions), *conditions])
        names = [entry.categories.column.name for entry, count in zip(unlabelled, by_feature, strict=True) if count]
        if rows:
            finding = f"have a value that no labelled training row had, in {listing(names)}"
            notes.append(note("unseen_value", rows, finding))
    return notes


def _why_out_of_range(source: Source, fitted: Fitted) -> str:
    all_bounds = statuses.bounds_of(fitted)
    conditions = [statuses.is_beyond(source.values, bounds) for bounds in all_bounds]
    counts = count_rows_where(source, source.relation, conditions)
    exceeded = [bounds for bounds, count in zip(all_bounds, counts, strict=True) if count]
    where = "far beyond the training range"
    if any(bounds.gaps for bounds in exceeded):
        where += " or in a range where no training row had a label"
    return f"they have a number {where}, in {listing(bounds.column.name for bounds in exceeded)}"


def _lookalike_warnings(source: Source, rule: Rule, *, all_ok: bool) -> list[Note]:
    """Warn of text that differs from a value that the model knows only in ways that a reader cannot see."""
    sensitive = [] if rule.blind else [rule.groups.bins(i) for i in range(len(rule.groups.columns))]
    # If every status is ok, such a value can only have fallen in a bin `other`.
    suspects = [
        bins
        for bins in (*sensitive, *rule.features)
        if isinstance(bins, Categories) and bins.column.kind == "text" and (bins.other or not all_ok)
    ]
    notes = []
    for start in range(0, len(suspects), COLUMNS_PER_STATEMENT):
        batch = suspects[start : start + COLUMNS_PER_STATEMENT]
        query = commonest_values_query(source.values, source.relation, [bins.column for bins in batch], _MOST_VALUES)
        entries = sorted(source.fetch(query).to_pylist(), key=lambda entry: entry["value_rank"])
        for i, bins in enumerate(batch):
            rows = {entry["value"]: entry["weight"] for entry in entries if entry["which"] == i and entry["value"]}
            notes += _lookalikes_in(bins, rows)
    return notes


def _lookalikes_in(bins: Categories, rows_by_value: Mapping[str, int]) -> list[Note]:
    keys = set(bins.keys)
    known = {appearance(value): value for value in bins.values if isinstance(value, str)}
    alike = [value for value in rows_by_value if key_of(value) not in keys and appearance(value) in known]
    if not alike:
        return []
    rows = sum(rows_by_value[value] for value in alike)
    pairs = ", ".join(f"{value!a} is not {known[appearance(value)]!a}" for value in alike[:_MOST_SHOWN])
    text = (
        f"In {rows:,} of the rows, {bins.column.name!r} only looks like a value that "
        f"the model knows: {pairs}. They differ in spaces, such as a no-break space, or in hidden characters, a "
        "final period, non-ASCII case or Unicode form. Give them the model's spelling in a view."
    )
    return [warning("lookalikes", text)]


def commonest_values_query(values: ValueExpressions, relation: Expr, columns: Sequence[Column], most: int) -> Select:
    """Count the `most` commonest values of each text column, as `grouped_counts_query` does, with a `value_rank`."""
    counted = grouped_counts_query(relation, [values.value(column) for column in columns])
    rank = s.over(s.call("row_number"), [s.column("which")], [s.descending(s.column("weight")), s.column("value")])
    return s.extend(s.extend(counted, {"value_rank": rank}), {}, where=s.le(s.column("value_rank"), most))
