"""ZetaSQL, Google's reference engine for BigQuery's SQL. It stores nothing, so tables are written into each query."""

import json
import re
from datetime import UTC, date, datetime, timedelta
from decimal import Context, Decimal
from functools import cache
from unittest import mock

_TYPES = {
    "string": "STRING",
    "bool": "BOOL",
    "float": "FLOAT64",
    "double": "FLOAT64",
    "decimal128(9, 2)": "NUMERIC",
    "decimal128(10, 2)": "NUMERIC",
    "date32[day]": "DATE",
    "timestamp[us]": "DATETIME",
    "timestamp[us, tz=UTC]": "TIMESTAMP",
}


@cache
def _service():
    import wasmtime
    from zetasql.core import local_service, wasm_client

    from tests.sql.zetasql_module import compiled, config

    module = mock.Mock(from_file=lambda engine, _: wasmtime.Module.deserialize_file(engine, str(compiled())))
    with mock.patch.multiple(wasm_client, Config=config, Module=module):
        return local_service.ZetaSqlLocalService()


class ZetaSQL:
    name = "bigquery"

    def __init__(self):
        self.tables = {}
        self.zone = "UTC"

    def load(self, name, table):
        kinds = [_TYPES.get(str(field.type), "INT64") for field in table.schema]

        def cell(value, kind):
            return "NULL" if value is None else f"CAST({json.dumps(str(value), ensure_ascii=False)} AS {kind})"

        columns = ", ".join(f"`{column}` {kind}" for column, kind in zip(table.column_names, kinds, strict=True))
        rows = ", ".join(f"({', '.join(map(cell, row.values(), kinds))})" for row in table.to_pylist())
        self.tables[name] = f"SELECT * FROM UNNEST(ARRAY<STRUCT<{columns}>>[{rows}])"

    def set_zone(self, zone):
        self.zone = zone

    def query(self, sql):
        columns, rows = self.typed_query(sql)
        return [dict(zip(dict(columns), row, strict=True)) for row in rows]

    def typed_query(self, sql):
        """Each column's name and type, and the rows as lists."""
        from zetasql import types

        if self.tables and re.search(rf"FROM\s+`?({'|'.join(map(re.escape, self.tables))})\b", sql):
            tables = ", ".join(f"`{name}` AS ({rows})" for name, rows in self.tables.items())
            sql = f"WITH {tables} SELECT * FROM (\n{sql.rstrip().removesuffix(';')}\n)"
        language = _service().get_language_options(maximum_features=True)
        language.product_mode = types.ProductMode.PRODUCT_EXTERNAL  # BigQuery's types only
        functions = types.ZetaSQLBuiltinFunctionOptions(language_options=language)
        result = _service().evaluate_query(
            sql=sql,
            options=types.AnalyzerOptions(language_options=language, default_timezone=self.zone),
            simple_catalog=types.SimpleCatalog(name="empty", builtin_function_options=functions),
        )
        columns = [
            (column.name, types.TypeKind(column.type.type_kind).name.removeprefix("TYPE_"))
            for column in result.prepared.columns
        ]
        return columns, [list(map(_plain, row.cell)) for row in result.content.to_proto().table_data.row]


def _plain(cell):
    field, value = next(iter(cell.ListFields()), (None, None))
    match field and field.name:
        case "date_value":
            return date(1970, 1, 1) + timedelta(days=value)
        case "timestamp_value":
            return value.ToDatetime(UTC)
        case "datetime_value":
            packed = value.bit_field_datetime_seconds
            fields = [(26, 14), (22, 4), (17, 5), (12, 5), (6, 6), (0, 6)]  # the year's bits, down to the second's
            return datetime(*(packed >> start & 2**width - 1 for start, width in fields), value.nanos // 1000)
        case "numeric_value" | "bignumeric_value":
            scale = 9 if field.name == "numeric_value" else 38
            exact = Context(prec=100)
            scaled = Decimal(int.from_bytes(value, "little", signed=True)).scaleb(-scale, exact)
            return Decimal(f"{scaled.normalize(exact):f}")
    return value
