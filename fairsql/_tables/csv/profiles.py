"""Count each column's cells by their shape, and answer the further questions that choosing a type raises."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from sqlglot import exp

from fairsql._engines.reader import Reader
from fairsql._model.errors import FairSQLError
from fairsql._sql import syntax as s
from fairsql._sql.syntax import Expr, Select
from fairsql._tables.csv import cells
from fairsql._tables.csv.cells import ColumnFormat

# Up to this many different values get a bin each, whether they are read as numbers or as text.
FEW_VALUES = 32
_LONGEST_EXAMPLE = 200


@dataclass(frozen=True)
class ShapeCount:
    """The cells of one column that have one shape."""

    count: int
    example: str
    any_time_of_day: bool
    all_start_with_plus: bool
    any_starts_with_apostrophe: bool


@dataclass(frozen=True)
class ColumnProfile:
    """What the cells of one column look like."""

    path: str
    name: str
    by_shape: Mapping[str, ShapeCount]
    reader: Reader
    text_rows: Expr  # the file's rows, with every cell as text

    @property
    def shapes(self) -> set[str]:
        """The shapes that occur, apart from the markers of a missing value."""
        return set(self.by_shape) - {"marker"}

    def count(self, shapes: Collection[str] | None = None) -> int:
        """Return the number of cells of those shapes, or of any shape."""
        return sum(counted.count for shape, counted in self.by_shape.items() if shapes is None or shape in shapes)

    def example(self, shapes: Collection[str]) -> str:
        """Return one cell of those shapes, short enough for a message."""
        shape = min(self.shapes & set(shapes))
        return self.by_shape[shape].example[:_LONGEST_EXAMPLE]

    def count_distinct(self, shapes: Collection[str]) -> int:
        """Return the number of different cells of those shapes, counted up to `FEW_VALUES` + 1."""
        cell = s.column(self.name)
        has_shape = s.is_in(cells.shape(cell), map(s.string, sorted(shapes)))
        where = s.all_of(s.negate(s.is_null(cell)), has_shape)
        distinct = s.select({"cell": cell}, self.text_rows, where=where, group=[cell], limit=FEW_VALUES + 1)
        return int(self.reader.fetch(s.select({"count": s.count_rows()}, distinct))["count"][0].as_py())

    def has_many_values(self, shapes: Collection[str]) -> bool:
        return self.count(shapes) > FEW_VALUES and self.count_distinct(shapes) > FEW_VALUES

    def is_readable_as(self, column_format: ColumnFormat) -> bool:
        return not unreadable_cells(self.reader, self.text_rows, {self.name: column_format})

    def error(self, problem: str) -> FairSQLError:
        return FairSQLError(f"The column {self.name!r} of {self.path!r} {problem}.")


def profile_columns(reader: Reader, path: str, text_rows: Expr, names: Sequence[str]) -> list[ColumnProfile]:
    """Return the profile of each column, from one pass over all the cells."""
    counts: dict[int, dict[str, ShapeCount]] = defaultdict(dict)
    for row in reader.fetch(_count_shapes(text_rows, names)).to_pylist():
        position = row.pop("position")
        shape = row.pop("shape")
        counts[position][shape] = ShapeCount(**row)
    return [ColumnProfile(path, name, counts[position], reader, text_rows) for position, name in enumerate(names)]


def unreadable_cells(reader: Reader, text_rows: Expr, formats: Mapping[str, ColumnFormat]) -> dict[str, str]:
    """Return one cell of each column that its format cannot read. Columns without such a cell are left out."""
    if not formats:
        return {}
    examples = {}
    for name, column_format in formats.items():
        cell = s.column(name)
        examples[name] = s.call("min", s.case([(cells.is_unreadable(cell, column_format), cell)]))
    (row,) = reader.fetch(s.select(examples, text_rows)).to_pylist()
    return {name: example for name, example in row.items() if example is not None}


def _count_shapes(text_rows: Expr, names: Sequence[str]) -> Select:
    """Return a query of the fields of `ShapeCount`, for each column's position and each shape."""
    one_cell_per_row = s.select(
        {
            "position": s.call("unnest", s.call("range", len(names))),
            "cell": s.call("unnest", exp.Array(expressions=[s.column(name) for name in names])),
        },
        text_rows,
    )
    cell = s.column("cell")
    shaped = s.extend(one_cell_per_row, {"shape": cells.shape(cell)}, where=s.negate(s.is_null(cell)))
    outputs = {
        "count": s.count_rows(),
        "example": s.call("max", cell),
        "any_time_of_day": s.call("bool_or", s.call("contains", cell, s.string(":"))),
        "all_start_with_plus": s.call("bool_and", s.call("starts_with", cell, s.string("+"))),
        "any_starts_with_apostrophe": s.call("bool_or", s.call("starts_with", cell, cells.literal("'"))),
    }
    keys = [s.column("position"), s.column("shape")]
    return s.select(outputs, shaped, carry=keys, group=keys)
