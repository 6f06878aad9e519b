"""Table names and file paths, and the description of a table's columns."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from sqlglot import exp

from fairsql._model.columns import Column, Habit
from fairsql._model.errors import FairSQLError, listing, suggestion
from fairsql._sql import syntax as s
from fairsql._sql.syntax import Expr

_FILE = re.compile(r"[/\\]|\.(parquet|pq|csv|tsv|txt|gz|zst|xls[xmb]?|arff)$", re.IGNORECASE)
_WORKBOOK = re.compile(r"\.(xls[xmb]?|ods)$", re.IGNORECASE)
_TEXT_FILE = re.compile(r"\.(csv|tsv|tab|psv|txt|data|dat|test)(\.gz|\.zst)?$", re.IGNORECASE)
_NAME_PART = r'"(?:[^"]|"")+"|[^."][^.]*'

FRAME = "_fs_frame"  # the table name by which SQL reads the data frame given to `Reader.with_frame`
# Where a table's rows come from. "cells" means a CSV file or a workbook, whose column types fairsql infers.
Origin = Literal["name", "query", "frame", "parquet", "cells"]


@dataclass(frozen=True)
class Table:
    """A table, a view, a query, a frame or files, as an engine has described them."""

    name: str
    relation: Expr  # what follows FROM: a table, or a query that reads the files
    columns: tuple[Column, ...]
    types: dict[str, str] = field(default_factory=dict)  # the engine's type names, for messages
    dictionary_coded: bool = False  # numbers arrive as dictionary codes, as from Parquet
    habits: tuple[Habit, ...] = ()  # how a file without types spells its numbers and dates
    origin: Origin = "name"
    files: tuple[str, ...] = ()  # files that were read into memory, and so are not named in `relation`
    from_files: Expr | None = None  # a relation that reads those files directly, if SQL can
    # For each column of unclear type, the error to raise if it is used. A column that nothing reads does no harm.
    column_errors: dict[str, str] = field(default_factory=dict)
    empty: dict[str, Column] = field(default_factory=dict)  # a model's columns that are all NULL here, in another type

    def __post_init__(self) -> None:
        for column in self.columns:
            if column.name.lower().startswith(s.RESERVED_PREFIX):
                raise FairSQLError(
                    f"The column {column.name!r} of {self.name!r} starts with {s.RESERVED_PREFIX!r}, "
                    "which fairsql uses for its own columns. Rename it."
                )

    def find(self, name: str) -> Column | None:
        """Return the column with that name, or else the only one whose name differs just in case."""
        exact = [column for column in self.columns if column.name == name]
        matches = exact or [column for column in self.columns if column.name.lower() == name.lower()]
        return matches[0] if len(matches) == 1 else None

    def column(self, name: object, wanted_for: str) -> Column:
        """Like `find`, but a missing column is an error, which says that `wanted_for` (such as `target=`) needs it."""
        if not isinstance(name, str):
            raise FairSQLError(f"{wanted_for} takes a column name, not {name!r}.")
        if column := self.find(name):
            return column
        names = [column.name for column in self.columns]
        hint = suggestion(name, names) or f" Its columns are {listing(names, 30)}."
        raise FairSQLError(f"{self.name!r} has no column {name!r}, which {wanted_for} needs.{hint}")

    def usable_column(self, name: object, wanted_for: str) -> Column:
        """Like `column`, but a column whose values cannot be binned is an error too."""
        column = self.column(name, wanted_for)
        if column.name in self.column_errors:
            leave_out = f" To leave it out, pass exclude=[{column.name!r}]." if wanted_for == "features=" else ""
            raise FairSQLError(self.column_errors[column.name] + leave_out)
        if column.name in self.empty or column.kind == "null":
            return self.empty.get(column.name, Column(column.name, "text"))
        if column.kind == "other":
            raise FairSQLError(
                f"{wanted_for} cannot use {column.name!r}, whose type is {self.types.get(column.name)}. "
                "Cast it to text, a number or a date in a view."
            )
        return column

    def require_model_columns(self, trained: Iterable[Column]) -> None:
        """Refuse a table that lacks one of a model's columns, or holds another kind of value in it."""
        for expected in trained:
            column = self.column(expected.name, "the model")
            if column.name in self.column_errors:
                raise FairSQLError(self.column_errors[column.name])
            has_no_values = column.family == "null" or column.name in self.empty
            is_numeric_category = expected.kind == "text" and column.kind == "integer"
            if column.family != expected.family and not has_no_values and not is_numeric_category:
                raise FairSQLError(
                    f"The column {column.name!r} of {self.name!r} is {self.types.get(column.name)}, but the "
                    f"model was fitted on {expected.kind} values there. Cast it in a view."
                )


def is_file(table: str) -> bool:
    """Whether a `table` argument is a file's path, and not a table's name."""
    return not table.endswith('"') and bool(_FILE.search(table))


def is_text_file(path: str) -> bool:
    return bool(_TEXT_FILE.search(path))


def is_workbook(path: str) -> bool:
    return bool(_WORKBOOK.search(path))


def require_distinct(table: str, names: Sequence[str], *, ignoring_case: bool = True) -> None:
    """Refuse repeated column names. An engine would rename one or pick one, so a model could read the wrong column."""
    keys = {name: name.encode().lower() if ignoring_case else name for name in names}  # bytes.lower folds only ASCII
    occurrences = Counter(keys[name] for name in names)
    if repeated := [name for name, key in keys.items() if occurrences[key] > 1]:
        raise FairSQLError(f"{table!r} has more than one column named {listing(repeated)}. Rename or drop one.")


def name_parts(table: str) -> list[str]:
    """Split a table's name at the dots outside quotes: `hr.applicants` has two parts, and `"a.b"` has one."""
    if not isinstance(table, str) or not re.fullmatch(rf"({_NAME_PART})(\.({_NAME_PART})){{0,2}}", table):
        raise FairSQLError(
            f"{table!r} is not a table name. Write name, schema.name or catalog.schema.name, "
            "with double quotes around a part that has a dot."
        )
    parts = [match[1] for match in re.finditer(rf"({_NAME_PART})(?:\.|$)", table)]
    return [part[1:-1].replace('""', '"') if part.startswith('"') else part for part in parts]


def table_from(parts: list[str]) -> exp.Table:
    """The table with these name parts, of which the last is its own name."""
    return exp.Table(**dict(zip(("this", "db", "catalog"), map(s.name, reversed(parts)), strict=False)))


def named_table(table: str) -> exp.Table:
    return table_from(name_parts(table))


def table_function(function: str, *arguments: Expr, **options: Expr) -> exp.Table:
    named = [s.eq(exp.Var(this=option), value) for option, value in options.items()]
    return exp.Table(this=s.call(function, *arguments, *named))


def parquet_files(path: str) -> exp.Table:
    # Without union_by_name, every file would be cast to the first one's types, which rounds silently.
    return table_function("read_parquet", s.string(path), union_by_name=exp.true())
