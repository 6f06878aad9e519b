"""Open a table that a model is to read."""

from collections.abc import Iterator
from contextlib import contextmanager

from fairsql._model.bins import Categories
from fairsql._model.columns import Column
from fairsql._model.fitted import Fitted
from fairsql._tables.csv.options import Expected, Spellings
from fairsql._tables.source import Source, open_source


@contextmanager
def open_for(fitted: Fitted, con: object, table: object, *, labelled: bool = False) -> Iterator[Source]:
    """Open a table in the way that the model's training table was read, and check that it has the model's columns."""
    rule = fitted.rule
    key = rule.tie_break
    label = [fitted.target.column] if labelled and fitted.target else []
    expected = Expected(
        columns=[*rule.columns, *rule.groups.columns, *label],
        habits=fitted.habits,
        spellings=_spellings(fitted),
        tie_break=key.name if key else None,
    )
    with open_source(con, table, expected) as source:
        # A key is hashed as text, so text may stand in for an integer key.
        key_here = source.find(key.name) if key else None
        key_is_text = key_here is not None and key_here.kind == "text"
        source.require_model_columns(
            Column(column.name, "text") if column == key and key_is_text else column for column in rule.columns
        )
        yield source


def _spellings(fitted: Fitted) -> Spellings:
    """Return the text categories of the model's features, groups and label."""
    groups = fitted.rule.groups
    categories = [bins for bins in fitted.rule.features if isinstance(bins, Categories)]
    categories += [groups.bins(position) for position in range(len(groups.columns))]
    if target := fitted.target:
        categories.append(Categories(target.column, (target.unfavorable, target.favorable)))
    return {bins.column.name.lower(): [key for key in bins.keys if isinstance(key, str)] for bins in categories}
