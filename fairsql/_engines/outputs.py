"""Where a view or a batch of scores goes, and the checks on that place which every engine shares."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, get_args

from fairsql._model.errors import FairSQLError, listing
from fairsql._model.options import require_choice
from fairsql._sql.statements import Kind

IfExists = Literal["fail", "replace", "append"]

PARQUET_FILES = (".parquet", ".pq")
SCORE_FILES = (*PARQUET_FILES, ".csv", ".xlsx")
_SIGNATURE = re.compile(r"(?:rows added by )?fairsql model (\w+) \(\w+\)")
_FIGURES_COMMENT = "fairsql figures: aggregates only, but a group of any size appears, even of one row"


@dataclass(frozen=True)
class Destination:
    """The table or file that a batch of scores goes to, or the figures of an audit or a check."""

    name: str  # a table's name, or a file's path
    if_exists: str
    model: str | None  # the id of the model that made the scores, or None for figures
    method: str | None
    replace_by: tuple[str, ...] = ()  # under "append", old rows go if their values of these columns are in the batch
    model_column: str | None = None  # the column that holds each row's model, if there is one

    def __post_init__(self) -> None:
        require_choice("if_exists", self.if_exists, get_args(IfExists))
        if self.replace_by and self.if_exists != "append":
            raise FairSQLError("replace_by= replaces a part of a table, so it needs if_exists='append'.")

    @property
    def contents(self) -> str:
        return "scores" if self.model else "figures"

    @property
    def same_options(self) -> str:
        """The advice for an output whose columns would change."""
        if self.model:
            return "Pass the same keep=, prefix=, reasons= and other output options as before"
        return "Pass the same by= and period= as before"

    def comment(self, old: str | None = None, *, appending: bool = False) -> str:
        """The table's new comment. It keeps the user's part of the old one, and names each model that has rows."""
        parts = old.split("; ") if old else []
        if self.model is None or self.method is None:
            return "; ".join(dict.fromkeys([*parts, _FIGURES_COMMENT]))
        this_model = signature(self.model, self.method)
        if not appending:
            users_parts = [part for part in parts if not _SIGNATURE.fullmatch(part)]
            return "; ".join([*users_parts, this_model])
        if old and this_model in old:
            return old
        return "; ".join([*parts, f"rows added by {this_model}"])


@dataclass(frozen=True)
class Replaced:
    """The old rows that `replace_by` removed."""

    rows_by_model: dict[str | None, int]  # under None if the rows do not name their model
    table_models: list[str]  # those that the table's comment named before

    @property
    def rows(self) -> int:
        return sum(self.rows_by_model.values())


def models_in(comment: str | None) -> list[str]:
    """The ids of the models that the comment of a table or a view names."""
    return _SIGNATURE.findall(comment or "")


def signature(model: str, method: str) -> str:
    """The words that name a model in the comment of a table or a view."""
    return f"fairsql model {model} ({method})"


def overwrites_source(output: str, source: str) -> FairSQLError:
    """The error for an output that the source reads."""
    return FairSQLError(
        f"{output!r} is read by the source, {source!r}, so writing it would change the rows being scored. "
        "Choose another name for the output."
    )


def require_view_name(name: str, existing: Kind | None, replace: bool) -> None:
    """Refuse to create a view under a name that is taken. `existing` is the kind of object that has it, if any."""
    if existing == "TABLE":
        raise FairSQLError(f"{name!r} is a table, and a view never replaces a table. Choose another name.")
    if existing and not replace:
        raise FairSQLError(f"The view {name!r} already exists. Pass replace=True, or choose another name.")


def require_table_name(into: Destination, existing: Kind | None) -> None:
    """Refuse to write scores under a name that is taken. `existing` is the kind of object that has it, if any."""
    if existing == "VIEW":
        raise FairSQLError(f"{into.name!r} is a view, and {into.contents} never replace a view. Choose another name.")
    if existing and into.if_exists == "fail":
        raise FairSQLError(
            f"The table {into.name!r} already exists. Pass if_exists='replace' or 'append', or choose another name."
        )


def require_appendable(into: Destination, existing: Mapping[str, str], new: Mapping[str, str]) -> None:
    """Refuse new rows whose columns differ from the table's. `existing` and `new` map column names to type names.

    Order and case do not matter, since rows are inserted by name.
    """
    existing_types = {name.lower(): type_ for name, type_ in existing.items()}
    new_names = {name.lower() for name in new}
    problems = []
    if extra := [name for name in new if name.lower() not in existing_types]:
        problems.append(f"it lacks {listing(extra)}")
    if absent := [name for name in existing if name.lower() not in new_names]:
        problems.append(f"the {into.contents} lack {listing(absent)}")
    problems += [
        f"{name!r} is {existing_types[name.lower()]} there and {type_} in the {into.contents}"
        for name, type_ in new.items()
        if existing_types.get(name.lower(), type_) != type_
    ]
    if problems:
        raise FairSQLError(
            f"Cannot append to {into.name!r}: {'; '.join(problems[:12])}. {into.same_options}, "
            "and cast a column whose type has changed in a view."
        )
