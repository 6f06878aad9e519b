"""Everything that a source reads, through any views and macros, as found by DuckDB's own parser.

This keeps an output from overwriting its own input, and a view from breaking in another process. DuckDB records no
dependencies for views, and a plan no longer shows views, macros or globs, so their definitions are parsed instead.
"""

import json
import os
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import duckdb

from fairsql._engines.duckdb.catalog import Catalog, CatalogEntry
from fairsql._engines.duckdb.reader import DuckDBReader
from fairsql._sql import syntax as s
from fairsql._sql.tables import FRAME, Table, table_from

_CREATE_VIEW_AS = re.compile(r'CREATE (?:"[^"]*"|[^"])*? AS ')
_READS_FILES = re.compile(r"read_\w+|parquet_scan|delta_scan|iceberg_scan")
_READS_PYTHON = re.compile(r"(python_)?(arrow|pandas)_scan|python_\w+")
_READS_TEXT_AS_SQL = ("query", "query_table")

Node = dict[str, Any]


class Lineage:
    def __init__(self, reader: DuckDBReader, catalog: Catalog, source: Table, view: CatalogEntry | None = None) -> None:
        """Trace the source. With a `view`, names are resolved as they would be in that view's query."""
        self._reader = reader
        self._catalog = catalog
        self.objects: list[CatalogEntry] = []  # tables, views and macros; first the source, if it has a name
        self.files = list(source.files)  # paths and globs, as written
        self.transient: list[str] = []  # descriptions of other inputs that end with the session
        self.untraced: list[str] = []  # the names of views and macros whose inputs could not be found
        self._source = source
        self._trace_sql(self._reader.dialect.render(s.extend(source.relation, {})), view)

    def reads_file(self, path: Path) -> bool:
        """Whether the source reads that file, or would once it existed."""
        for pattern in self.files:
            if "://" in pattern:
                continue
            spelled = os.path.expanduser(pattern)  # noqa: PTH111
            for resolve in (os.path.abspath, os.path.realpath):
                resolved = Path(resolve(spelled))
                glob_parts = (*resolved.parts, "**") if resolved.is_dir() else resolved.parts
                if _matches_glob(Path(resolve(path)).parts, glob_parts):
                    return True
            if path.exists():
                files = self._reader.files_matching(pattern)
                if any(Path(file).exists() and path.samefile(file) for file in files):
                    return True
        return False

    def _call(self, function: str, text: str) -> Any:
        """The result of one of DuckDB's functions for this text."""
        query = s.select({"value": s.call(function, s.string(text))})
        return self._reader.fetch(query)["value"][0].as_py()

    def _trace_sql(self, sql: str, within: CatalogEntry | None) -> None:
        """Record what a query reads. `within` is the view or macro that it defines, if any."""
        parsed = json.loads(self._call("json_serialize_sql", sql))
        if parsed["error"] or not parsed["statements"]:
            self._trace_plan(within)
        else:
            self._walk(parsed, within, frozenset())

    def _walk(self, node: Any, within: CatalogEntry | None, cte_names: frozenset[str]) -> None:
        """Record what a part of a syntax tree reads. `cte_names` are those that a WITH clause has defined."""
        if isinstance(node, list):
            for item in node:
                self._walk(item, within, cte_names)
        if not isinstance(node, dict):
            return
        for entry in (node.get("cte_map") or {}).get("map", ()):
            self._walk(entry, within, cte_names)
            cte_names |= {entry["key"].lower()}
        if node.get("type") == "RECURSIVE_CTE_NODE":
            cte_names |= {node["cte_name"].lower()}
        if node.get("type") == "BASE_TABLE":
            parts = [node[key] for key in ("catalog_name", "schema_name", "table_name") if node.get(key)]
            if len(parts) > 1 or parts[0].lower() not in cte_names:
                self._trace_table(parts, within)
        elif node.get("type") == "TABLE_FUNCTION":
            self._trace_table_function(node["function"], within)
        elif node.get("class") == "FUNCTION" and (within or self._source.origin in ("query", "frame")):
            self._trace_function(node["function_name"].lower())
        self._walk([value for key, value in node.items() if key != "cte_map"], within, cte_names)

    def _trace_table(self, parts: list[str], within: CatalogEntry | None) -> None:
        if parts == [FRAME]:
            self._trace_frame()
        elif entry := self._catalog.find(parts, within):
            self._trace_entry(entry)
        elif "." in (path := ".".join(parts)) and self._reader.files_matching(path):
            self.files.append(path)
        elif len(parts) == 1 and not parts[0].lower().startswith(("duckdb_", "pg_", "sqlite_")):
            self.transient.append(f"the Python variable {parts[0]!r}")

    def _trace_frame(self) -> None:
        frame = getattr(self._reader.con, "frame", None)
        if isinstance(frame, duckdb.DuckDBPyRelation) and "a relation" not in self.transient:
            self.transient.append("a relation")
            self._trace_sql(frame.sql_query(), None)

    def _trace_entry(self, entry: CatalogEntry) -> None:
        if entry in self.objects:
            return
        self.objects.append(entry)
        if entry.kind != "TABLE":
            head = _CREATE_VIEW_AS.match(entry.definition)
            self._trace_sql(entry.definition[head.end() if head else 0 :], entry)

    def _trace_function(self, name: str) -> None:
        if name == "getvariable":
            self.transient.append("a variable of this session")
        for macro in self._catalog.macros:
            if macro.name.lower() == name:
                self._trace_entry(macro)

    def _trace_table_function(self, function: Node, within: CatalogEntry | None) -> None:
        name = function["function_name"].lower()
        if _READS_PYTHON.fullmatch(name):
            self.transient.append("a DataFrame")
        elif name in _READS_TEXT_AS_SQL:
            self._trace_plan(within)
        elif _READS_FILES.fullmatch(name):
            # DuckDB 2 has `arguments`, and DuckDB 1 `children`.
            first = function["arguments"][0]["expression"] if "arguments" in function else function["children"][0]
            if any(node.get("class") == "COLUMN_REF" for node in _nodes(first)):
                self._trace_plan(within)
            else:
                paths = self._evaluate(first)
                self.files += [paths] if isinstance(paths, str) else paths

    def _evaluate(self, constant: Node) -> Any:
        """The value of a constant expression, such as a path or a list of paths."""
        query = json.loads(self._call("json_serialize_sql", "SELECT 1"))
        query["statements"][0]["node"]["select_list"] = [constant]
        sql = self._call("json_deserialize_sql", json.dumps(query))
        return self._reader.ask(sql)[0][0]

    def _trace_plan(self, view: CatalogEntry | None) -> None:
        """Record what a view's plan scans, for when its text does not show that, or DuckDB 1 has kept no text."""
        if view is None or not view.kind:
            if self._source.origin in ("query", "frame"):
                self.untraced.append(self._source.name)
            return
        plan: Node = {"error": True}
        if view.kind == "VIEW":
            everything = self._reader.dialect.render(s.extend(table_from(view.parts), {}))
            plan = json.loads(self._call("json_serialize_plan", everything))
        scans = [node for node in _nodes(plan) if node.get("type") == "LOGICAL_GET"]
        scans_python = any(_READS_PYTHON.match(scan.get("name") or "") for scan in scans)
        if "Pandas" in plan.get("error_message", "") or scans_python:
            self.transient.append("a DataFrame")
        elif plan["error"]:
            self.untraced.append(view.name)
        for scan in scans:
            details = scan.get("function_data") or {}
            self.files += details.get("files", [])
            if "table" in details:
                self._trace_table([details["catalog"], details["schema"], details["table"]], None)


def _nodes(tree: Any) -> Iterator[Node]:
    """Every dictionary in a JSON tree."""
    if isinstance(tree, dict):
        yield tree
        yield from _nodes(list(tree.values()))
    elif isinstance(tree, list):
        for child in tree:
            yield from _nodes(child)


def _matches_glob(parts: Sequence[str], pattern: Sequence[str]) -> bool:
    """Whether a path's parts match a glob's. DuckDB's glob needs the file to exist, and pathlib's lacks `**`."""
    if pattern and pattern[0] == "**":
        return any(_matches_glob(parts[skipped:], pattern[1:]) for skipped in range(len(parts) + 1))
    if not parts or not pattern:
        return not parts and not pattern
    first_matches = parts[0] == pattern[0] or fnmatchcase(parts[0], pattern[0])
    return first_matches and _matches_glob(parts[1:], pattern[1:])
