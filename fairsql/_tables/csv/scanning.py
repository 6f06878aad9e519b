"""Turn CSV files, or a sheet's cells, into a query of text rows, and have their types chosen.

DuckDB reads the files with its guessing off, so every cell arrives as text, in a column named after its position.
"""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from sqlglot import exp

from fairsql._engines.duckdb.reader import DuckDBReader
from fairsql._engines.spreadsheets import guarded, unguarded
from fairsql._model.errors import FairSQLError, listing
from fairsql._sql import syntax as s
from fairsql._sql.syntax import Expr, Select
from fairsql._sql.tables import FRAME, Table, named_table, table_function
from fairsql._tables import formats
from fairsql._tables.csv import cells
from fairsql._tables.csv.cells import literal
from fairsql._tables.csv.column_types import ColumnTypes, TextRows, choose_types
from fairsql._tables.csv.errors import LineEndError, ShortLineError, explained
from fairsql._tables.csv.layout import LINES_NEEDED, Layout, find_layout, refuse_footer
from fairsql._tables.csv.options import Expected, FileOptions

_FilesByLayout = Mapping[Layout, list[str]]

_NEVER_IN_TEXT = s.call("chr", 1)
_EMPTY = s.string("")
_NAMES_THAT_TELL_A_HEADER = 8  # a row that starts with this many of the header's names is the header again
# With more columns than this, DuckDB takes longer to plan a query than to read a small file.
_WIDE = 100
_MOST_CELLS_IN_MEMORY = 2_000_000


def open_csv(
    reader: DuckDBReader, probe: DuckDBReader, path: str, files: Sequence[str], options: FileOptions, expected: Expected
) -> tuple[DuckDBReader, Table]:
    """Describe the CSV `files` that `path` matches, and return the reader to read them with.

    They are examined through `probe`, whose errors cannot abort the transaction of `reader`.
    """
    by_layout: dict[Layout, list[str]] = defaultdict(list)
    for file in files:
        by_layout[_layout_of(probe, file, options, expected)].append(file)

    def attempt(*, padded: bool = False, mixed_line_ends: bool = False) -> tuple[DuckDBReader, Table]:
        adjusted = {
            replace(layout, padded=padded, mixed_line_ends=mixed_line_ends): alike
            for layout, alike in by_layout.items()
        }
        with explained(path, options):
            rows = _text_rows_of_files(probe, path, adjusted, options, expected)
        return _open_text_rows(reader, probe, rows, files, options, expected)

    try:
        try:
            return attempt()
        except ShortLineError:
            # Padding makes DuckDB read on one thread, so it is kept for the files that need it.
            return attempt(padded=True)
    except LineEndError:
        # DuckDB takes mixed line ends only in a mode that would also pass over a stray quote.
        if not all(_has_sound_quotes(probe, file, layout) for layout in by_layout for file in by_layout[layout]):
            raise
        return attempt(padded=True, mixed_line_ends=True)


def describe_sheet(probe: DuckDBReader, path: str, layout: Layout, options: FileOptions, expected: Expected) -> Table:
    """Describe a sheet, whose cells `probe` holds as its frame."""
    fields = named_table(FRAME)
    names = [name for name in layout.names if name]
    if "" in layout.names:
        _require_regular_rows(probe, fields, layout, [path])
    relation = _named_rows(fields, layout, [], {name: expected.markers(name, options) for name in names})
    types = choose_types(probe, TextRows(path, relation, names, layout.separator, is_csv=False), options, expected)
    return _describe(probe, path, types.apply_to(relation), types)


def field_name(position: int) -> str:
    """Return what SQL calls a column before it has its name from the header."""
    return f"{s.RESERVED_PREFIX}{position}"


def _open_text_rows(
    reader: DuckDBReader,
    probe: DuckDBReader,
    rows: TextRows,
    files: Sequence[str],
    options: FileOptions,
    expected: Expected,
) -> tuple[DuckDBReader, Table]:
    """Give the rows their types. A wide but small file is held in memory, so that its reading is planned only once."""
    frame = named_table(FRAME)
    if len(rows.names) > _WIDE and reader.reads_frames():
        most_rows = _MOST_CELLS_IN_MEMORY // len(rows.names)
        with explained(rows.path, options):
            text_cells = probe.fetch(s.select({}, rows.relation, carry=[s.STAR], limit=most_rows + 1))
        if text_cells.num_rows <= most_rows:
            probe = probe.with_frame(text_cells)
            types = choose_types(probe, replace(rows, relation=frame), options, expected)
            reader = reader.with_frame(probe.fetch(types.apply_to(frame)))
            table = _describe(reader, rows.path, frame, types)
            return reader, replace(table, files=tuple(files), from_files=types.apply_to(rows.relation))
    types = choose_types(probe, rows, options, expected)
    return reader, _describe(reader, rows.path, types.apply_to(rows.relation), types)


def _describe(reader: DuckDBReader, path: str, relation: Expr, types: ColumnTypes) -> Table:
    table = reader.describe_relation(path, relation)
    return replace(table, origin="cells", habits=types.habits, column_errors=types.column_errors)


def _layout_of(probe: DuckDBReader, file: str, options: FileOptions, expected: Expected) -> Layout:
    formats.require_text(file)
    wanted_lines = (options.skip or 0) + LINES_NEEDED
    with explained(file, options):
        first_lines = probe.fetch(_lines(file, options.encoding).limit(wanted_lines))["line"].to_pylist()
    if options.skip is None and not options.columns:
        formats.require_table_of_text(file, first_lines)
    layout = find_layout(file, first_lines, options)

    last_lines = first_lines[layout.skip :]
    if len(first_lines) == wanted_lines:
        with explained(file, options):
            last_lines = probe.fetch(_lines_from_the_end(file, options.encoding))["line"].to_pylist()[::-1]
    refuse_footer(file, _after_last_open_quote(last_lines), layout.separator)
    return replace(layout, names=tuple(_without_guard(name, layout, expected) for name in layout.names))


def _after_last_open_quote(lines: list[str]) -> list[str]:
    """Return the lines below the last value that spans several, since an empty line inside a value is no empty row."""
    open_quotes = [number for number, line in enumerate(lines) if line.count('"') % 2]
    return lines[open_quotes[-1] + 1 :] if open_quotes else lines


def _without_guard(name: str, layout: Layout, expected: Expected) -> str:
    """Return a column's name without the apostrophe that kept a spreadsheet from running it."""
    if expected.has_column(name) or unguarded(name) in layout.names:
        return name
    return unguarded(name)


def _has_sound_quotes(probe: DuckDBReader, file: str, layout: Layout) -> bool:
    """Return whether each line ends in LF or CRLF, and each quote encloses a whole field on one line."""
    separator = re.escape(layout.separator)
    cell = rf'("([^"\r\n]|"")*"|[^"\r\n{separator}]*)'
    line = rf"{cell}({separator}{cell})*"
    is_sound = s.call("regexp_full_match", s.column("content"), literal(rf"\x{{feff}}?({line}\r?\n)*{line}"))
    query = s.select({"sound": is_sound}, table_function("read_text", literal(file)))
    try:
        return bool(probe.fetch(query)["sound"][0].as_py())
    except FairSQLError:  # compressed, or not UTF-8
        return False


def _text_rows_of_files(
    probe: DuckDBReader, path: str, by_layout: _FilesByLayout, options: FileOptions, expected: Expected
) -> TextRows:
    """Return the rows of all the files together, matched by the names of their columns."""
    first_layout = next(iter(by_layout))
    queries: list[Select] = []
    names: list[str] = []
    for layout, files in by_layout.items():
        fields = _fields(files, layout, options.encoding)
        partitions = probe.lazy(s.extend(fields, {})).columns[_field_count(layout) :]
        names_here = [name for name in layout.names if name]
        names_here += [name for name in partitions if name.lower() not in map(str.lower, names_here)]
        names = names or names_here
        if differing := set(map(str.lower, names_here)) ^ set(map(str.lower, names)):
            raise FairSQLError(
                f"Only one of {by_layout[first_layout][0]!r} and {files[0]!r} has {listing(sorted(differing))}. "
                "Files that are read together need the same columns."
            )
        if layout.padded or "" in layout.names:
            _require_regular_rows(probe, fields, layout, files)
        markers = {name: expected.markers(name, options) for name in names}
        queries.append(_named_rows(fields, layout, partitions, markers))
    return TextRows(path, s.union_all(queries), names, first_layout.separator, is_csv=True)


def _require_regular_rows(probe: DuckDBReader, fields: Expr, layout: Layout, files: Sequence[str]) -> None:
    """Refuse a short row, which padding would hide, a long one, and a value in a column that has no name."""
    (first_cells,) = probe.fetch(_irregular_rows(fields, layout)).to_pylist()
    problems = {
        "short": f"has fewer than the {len(layout.names)} fields of the others. Complete or remove it.",
        "long": (
            f"has more than the {len(layout.names)} fields of the header. "
            "Put a value that holds the separator in double quotes."
        ),
        "unnamed": (
            f"has a value in a column that the header, line {layout.skip + 1}, does not name. Name the column, or "
            "pass the number of lines above the real header as skip= to import_file."
        ),
    }
    where = " or ".join(map(repr, files[:3]))
    for fault, problem in problems.items():
        if first_cells[fault] is not None:
            raise FairSQLError(f"The line of {where} that starts with {first_cells[fault]!r} {problem}")


def _read_csv(files: Sequence[str], width: int, encoding: str, options: Mapping[str, Expr]) -> Expr:
    columns = [exp.PropertyEQ(this=s.name(field_name(i)), expression=s.string("VARCHAR")) for i in range(width)]
    return table_function(
        "read_csv",
        exp.Array(expressions=[literal(file) for file in files]),
        columns=exp.Struct(expressions=columns),
        auto_detect=exp.false(),
        encoding=literal(encoding),
        **options,
    )


def _lines(file: str, encoding: str) -> Select:
    """Return a query of the file's lines, unsplit and in order."""
    unsplit = {
        "header": exp.false(),
        "delim": _NEVER_IN_TEXT,
        "quote": _EMPTY,
        "escape": _EMPTY,
        "strict_mode": exp.false(),
        "parallel": exp.false(),
    }
    return s.select({"line": s.coalesce(s.column(field_name(0)), _EMPTY)}, _read_csv([file], 1, encoding, unsplit))


def _lines_from_the_end(file: str, encoding: str) -> Select:
    """Return a query of the file's last lines, the very last one first."""
    numbered = s.extend(_lines(file, encoding), {"number": s.over(s.call("row_number"))})
    last = s.call("max_by", s.column("line"), s.column("number"), LINES_NEEDED)
    return s.select({"line": s.call("unnest", last)}, numbered)


def _field_count(layout: Layout) -> int:
    # With mixed line ends DuckDB drops surplus fields in silence, so one more column catches them.
    return len(layout.names) + layout.mixed_line_ends


def _fields(files: Sequence[str], layout: Layout, encoding: str) -> Expr:
    """Return the files' own columns by position, and then any that folders named key=value add."""
    options = {
        "header": exp.Boolean(this=layout.header),
        "skip": s.node(layout.skip),
        "delim": literal(layout.separator),
        "quote": s.string('"'),
        "escape": s.string('"'),
        "hive_types_autocast": exp.false(),
    }
    if layout.padded:
        # An empty field is then no NULL, which is kept for a field that is absent.
        options |= {"null_padding": exp.true(), "parallel": exp.false(), "nullstr": _NEVER_IN_TEXT}
    if layout.mixed_line_ends:
        options["strict_mode"] = exp.false()
    return _read_csv(files, _field_count(layout), encoding, options)


def _all_empty(row: Sequence[Expr]) -> Expr:
    if len(row) > _WIDE:  # quicker to plan, though it cannot stop at the first value
        return s.eq(s.call("concat", *row), cells.exactly(""))
    first_value = s.coalesce(*(s.call("nullif", cell, cells.exactly("")) for cell in row), _EMPTY)
    return s.eq(first_value, cells.exactly(""))


def _irregular_rows(fields: Expr, layout: Layout) -> Select:
    """Return a query of the first cell of one `short` row, one `long` row and one with an `unnamed` value, or NULLs."""
    row = [cells.trimmed(s.column(field_name(i))) for i in range(len(layout.names))]
    surplus = [cells.trimmed(s.column(field_name(len(row))))] if layout.mixed_line_ends else []
    unnamed = [cell for cell, name in zip(row, layout.names, strict=True) if not name]
    faults = {
        "short": s.all_of(s.is_null(row[-1]), s.negate(_all_empty(row))) if layout.padded else exp.false(),
        "long": s.negate(_all_empty(surplus)),
        "unnamed": s.negate(_all_empty(unnamed)),
    }
    first_cell = s.coalesce(row[0], _EMPTY)
    return s.select({name: s.call("min", s.case([(fault, first_cell)])) for name, fault in faults.items()}, fields)


def _named_rows(
    fields: Expr, layout: Layout, partitions: Sequence[str], markers: Mapping[str, Sequence[str]]
) -> Select:
    """Return a query of trimmed cells under their names, without empty rows and repeats of the header.

    `markers` lists the columns to give, each with the cells that become NULL in it.
    """
    header = {name.lower(): name for name in layout.names}
    field_of = {name.lower(): name for name in partitions}
    field_of |= {name.lower(): field_name(i) for i, name in enumerate(layout.names)}
    trimmed = s.select({name: cells.trimmed(s.column(field_of[name.lower()])) for name in markers}, fields)

    def repeats_header(name: str) -> Expr:
        heading = header[name.lower()]
        return s.is_in(s.column(name), map(literal, sorted({heading, guarded(heading)})))

    in_file = [name for name in markers if name.lower() in header]
    is_empty = _all_empty([s.column(name) for name in in_file])
    is_header = s.all_of(*map(repeats_header, in_file[:_NAMES_THAT_TELL_A_HEADER]))
    is_unwanted = s.case([(is_empty, 1), (is_header, 1)], 0)
    outputs = {name: cells.unless_missing(s.column(name), markers[name]) for name in markers}
    return s.select(outputs, trimmed, where=s.eq(is_unwanted, 0))
