"""The label and the sensitive groups of a table."""

import numpy as np

from fairsql._model.arrays import Floats
from fairsql._model.bins import Categories
from fairsql._model.columns import Column, Native, Record, Value

MAX_GROUPS = 100
MAX_FEATURES = 500
_EVERYONE = "all rows"  # the name of the one group that there is without a sensitive column
BLANK_LABEL = "(blank)"


class Target(Record, frozen=True):
    """The label column and its two values."""

    column: Column
    unfavorable: str | float
    favorable: str | float

    @property
    def bins(self) -> Categories:
        """The labels as bins: 0 is the unfavorable one, and 1 the favorable one."""
        return Categories(self.column, (self.unfavorable, self.favorable))


class Groups(Record, frozen=True):
    """The combinations of sensitive values that are present, each value in its commonest spelling."""

    columns: tuple[Column, ...]
    members: tuple[tuple[Value, ...], ...]  # for each group, its value in each column

    def __len__(self) -> int:
        return len(self.members)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    def native(self, group: int) -> tuple[Native, ...]:
        """Return a group's values as the user knows them."""
        return tuple(column.native(value) for column, value in zip(self.columns, self.members[group], strict=True))

    def show(self, group: int) -> str:
        """Return a group's name, such as "Female / Black"."""
        return (
            " / ".join(column.show(value) for column, value in zip(self.columns, self.members[group], strict=True))
            or _EVERYONE
        )

    def label(self, group: int) -> str:
        """Return a group's name for a reader who knows no SQL, in which a missing value is "(blank)"."""
        values = zip(self.columns, self.members[group], strict=True)
        return " / ".join(BLANK_LABEL if value is None else column.show(value) for column, value in values) or _EVERYONE

    def bins(self, position: int) -> Categories:
        """Return the values of the sensitive column at this position, as bins."""
        values = dict.fromkeys(member[position] for member in self.members)
        return Categories(self.columns[position], tuple(values))

    def membership(self, position: int) -> Floats:
        """Return a matrix of groups by the `bins` of one sensitive column, with 1 where the group has that value."""
        values = self.bins(position).values
        return np.array([[member[position] == value for value in values] for member in self.members], dtype=float)


class InferredAttribute(Record, frozen=True):
    """A sensitive attribute that is not recorded. Each group has a column of probabilities, and goes by its name."""

    name: str
    columns: tuple[Column, ...]

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    @property
    def groups(self) -> Groups:
        return Groups((Column(self.name, "text"),), tuple((name,) for name in self.names))
