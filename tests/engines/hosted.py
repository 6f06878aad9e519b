"""The hosted warehouses' own clients, each with its network layer replaced by an engine in this process.

No client is given an address or credentials, and none opens a socket.
"""

import json
import re
from datetime import UTC, datetime
from types import SimpleNamespace
from urllib.parse import unquote, urlsplit

import duckdb
import pyarrow as pa
import sqlglot
from sqlglot import exp
from sqlglot.optimizer.normalize_identifiers import normalize_identifiers

from tests.engines.warehouses import Warehouse
from tests.sql.zetasql_engine import ZetaSQL


class BigQuery(Warehouse):
    """A real `Client`, whose REST calls are answered from ZetaSQL. It has one dataset, `my-project.hr`."""

    name = "bigquery"

    def __init__(self, **defaults):
        from google.auth.credentials import AnonymousCredentials
        from google.cloud import bigquery

        self.service = _BigQueryService()
        client = bigquery.Client(
            project="my-project",
            credentials=AnonymousCredentials(),
            _http=self.service,
            client_options={"api_endpoint": "https://bigquery.invalid"},
            default_query_job_config=bigquery.QueryJobConfig(**{"default_dataset": "my-project.hr"} | defaults),
        )
        super().__init__(client)
        self.load = self.service.engine.load
        self.set_zone = self.service.engine.set_zone

    def query(self, sql):
        return self.rows(self.con.query(sql).result())

    def execute(self, sql):
        self.query(sql)

    def rows(self, lazy):
        return [dict(row.items()) for row in lazy]


class _BigQueryService:
    """Stands where the client expects a `requests.Session`."""

    is_mtls = False
    _CREATE_VIEW = re.compile(r"CREATE (OR REPLACE )?VIEW `?([\w-]+)`?(?: OPTIONS \((.*?)\))? AS\s(.*)", re.DOTALL)

    def __init__(self):
        self.engine = ZetaSQL()
        self.views = {}
        self.jobs = {}
        self.cancelled = []

    def close(self):
        pass

    def request(self, method, url, data=None, **_):
        import requests

        kind, *path = unquote(urlsplit(url).path).removeprefix("/bigquery/v2/projects/my-project/").split("/")
        answer = self._on_dataset(path) if kind == "datasets" else self._on_job(kind, path, data)
        response = requests.Response()
        response.status_code = 404 if answer is None else 200
        response.request = requests.Request(method, url).prepare()
        response._content = json.dumps(answer or {"error": {"message": "Not found"}}).encode()
        return response

    def _on_dataset(self, path):
        def resource(name):
            reference = {"tableReference": {"projectId": "my-project", "datasetId": "hr", "tableId": name}}
            if name in self.views:
                return reference | {"type": "VIEW", "view": {"query": self.views[name]["query"]}}
            return reference | {"type": "TABLE"}

        match path:
            case ["hr", "tables"]:
                return {"tables": [resource(name) for name in self.engine.tables]}
            case ["hr", "tables", name] if name in self.engine.tables:
                return resource(name)

    def _on_job(self, kind, path, data):
        if not path:
            return self._start(json.loads(data))
        job, result = self.jobs[path[0]]
        if path[1:] == ["cancel"]:
            self.cancelled.append(path[0])
            return {"job": job}
        return job if kind == "jobs" else {"jobReference": job["jobReference"], "jobComplete": True, **result}

    def _start(self, job):
        job["status"] = {"state": "DONE"}
        try:
            result = self._run(job["configuration"]["query"]["query"])
        except Exception as error:
            result = {}
            job["status"]["errorResult"] = {"reason": "invalidQuery", "message": str(error)}
        self.jobs[job["jobReference"]["jobId"]] = job, result
        return job

    def _run(self, sql):
        unqualified = sql.replace("`my-project`.`hr`.", "")
        if view := self._CREATE_VIEW.fullmatch(unqualified):
            replacing, name, options, query = view.groups()
            assert name not in self.engine.tables or (replacing and name in self.views), f"Already Exists: {name}"
            self.engine.typed_query(f"SELECT * FROM (\n{query}\n) LIMIT 0")
            self.engine.tables[name] = f"\n{query}\n"
            self.views[name] = {"query": sql.split(" AS", 1)[1], "options": options}
            return {}
        types, rows = self.engine.typed_query(unqualified)
        legacy_names = {"INT64": "INTEGER", "DOUBLE": "FLOAT", "BOOL": "BOOLEAN"}
        return {
            "schema": {"fields": [{"name": name, "type": legacy_names.get(type_, type_)} for name, type_ in types]},
            "totalRows": str(len(rows)),
            "rows": [{"f": [{"v": _rest_value(value)} for value in row]} for row in rows],
        }


def _rest_value(value):
    """A cell as BigQuery's REST interface spells it."""
    if isinstance(value, bool | float):
        return json.dumps(value)
    if isinstance(value, datetime) and value.tzinfo:
        return str((value - datetime(1970, 1, 1, tzinfo=UTC)) // datetime.resolution)
    if isinstance(value, datetime):
        return value.isoformat()
    return None if value is None else str(value)


class Databricks(Warehouse):
    """The connector's real connection, cursor and result set, whose Thrift client is replaced by a Spark session."""

    name = "databricks"

    def __init__(self, spark):
        from databricks.sql.client import Connection

        # Its constructor would log in.
        con = Connection.__new__(Connection)
        con.session = SimpleNamespace(
            is_open=True, backend=_SparkBackend(spark.con), session_id=None, guid_hex="0", host="databricks.invalid"
        )
        vars(con).update(_cursors=[], lz4_compression=False, use_cloud_fetch=False, disable_pandas=False)
        super().__init__(con)
        self.load = spark.load
        self.set_zone = spark.set_zone
        self.execute = spark.execute
        self.query = spark.query

    def rows(self, lazy):
        with lazy:
            return lazy.fetchall_arrow().to_pylist()

    def close(self):
        self.con.session.is_open = False


class _SparkBackend:
    def __init__(self, session):
        self.session = session

    def execute_command(self, operation, cursor, **_):
        from databricks.sql.backend.types import CommandState, ExecuteResponse
        from databricks.sql.exc import ServerOperationError
        from databricks.sql.result_set import ThriftResultSet
        from databricks.sql.utils import ArrowQueue
        from pyspark.errors import PySparkException

        try:
            frame = self.session.sql(operation)
            rows = frame.toArrow() if frame.columns else pa.table({})
        except PySparkException as error:
            raise ServerOperationError(str(error)) from None
        # Thrift has one type for both kinds of timestamp.
        names = [re.sub(r"_ntz|\(.*", "", field.dataType.simpleString()) for field in frame.schema]
        description = [(name, type_, *[None] * 5) for name, type_ in zip(frame.columns, names, strict=True)]
        response = ExecuteResponse(None, CommandState.CLOSED, description, has_been_closed_server_side=True)
        thrift = SimpleNamespace(fetch_results=lambda **_: (ArrowQueue(rows, rows.num_rows), False, 0))
        return ThriftResultSet(cursor.connection, response, thrift)


class Snowflake(Warehouse):
    """The connector's connection class, column descriptions and errors, around DuckDB running translated SQL.

    It shows nothing about Snowflake's own behaviour. `fault` changes the text of each statement, to plant a difference.
    """

    name = "snowflake"

    def __init__(self, fault=str):
        from snowflake.connector import SnowflakeConnection

        class Offline(SnowflakeConnection):
            def __init__(_):
                """The real one would log in."""

            def __del__(_):
                pass

            def cursor(_):
                return _SnowflakeCursor(self)

        super().__init__(Offline())
        self.fault = fault
        self.statements = []
        self.duck = duckdb.connect()
        self.duck.execute("""
            ATTACH ':memory:' AS DB; CREATE SCHEMA DB.PUBLIC; USE DB.PUBLIC; SET TimeZone = 'UTC';
            CREATE VIEW memory.main.views AS SELECT schema_name AS table_schema, view_name AS table_name,
                sql AS view_definition FROM duckdb_views()
        """)

    def load(self, name, table):
        self.duck.from_arrow(table).create(name.upper())

    def execute(self, sql):
        self.con.cursor().execute(sql)

    def query(self, sql):
        return self.rows(self.con.cursor().execute(sql))


class _SnowflakeCursor:
    def __init__(self, warehouse):
        self.warehouse = warehouse

    def execute(self, sql):
        from snowflake.connector.errors import ProgrammingError

        self.warehouse.statements.append(sql)
        statement = sqlglot.parse_one(self.warehouse.fault(sql), "snowflake")
        assert not isinstance(statement, exp.Command), f"not parsed: {sql}"
        normalize_identifiers(statement, "snowflake")  # so that the catalog has plain names in upper case
        for node in reversed(list(statement.walk())):
            node.replace(_for_duckdb(node))
        try:
            result = self.warehouse.duck.execute(statement.sql("duckdb", unsupported_level=sqlglot.ErrorLevel.IGNORE))
        except duckdb.Error as error:
            raise ProgrammingError(msg=str(error), errno=2003, send_telemetry=False) from None
        self.description = [_snowflake_column(name, str(type_)) for name, type_, *_ in result.description]
        self.rows = result.fetchall()
        return self

    def fetchall(self):
        return self.rows

    def close(self):
        pass


def _for_duckdb(node):
    """What sqlglot does not translate."""
    if isinstance(node, exp.ToNumber):
        return exp.cast(exp.DPipe(this=exp.Literal.string("0x"), expression=node.this), "BIGINT")
    if isinstance(node, exp.Literal) and node.name.endswith(" +00:00"):
        return exp.Literal.string(node.name.replace(" +", "+"))
    if isinstance(node, exp.Collate):
        return node.this
    if isinstance(node, exp.Anonymous) and node.name.lower() == "to_timestamp_ntz":
        return exp.cast(node.expressions[0], "TIMESTAMP")
    if isinstance(node, exp.Extract | exp.TimeToUnix):  # its translation would round the seconds
        moment = node.expression or node.this
        return exp.Floor(this=exp.Anonymous(this="epoch", expressions=[moment]))
    if isinstance(node, exp.Table) and node.db == "INFORMATION_SCHEMA":
        table = exp.to_table("memory.main.views" if node.name == "VIEWS" else "information_schema.tables")
        table.set("alias", node.args["alias"])
        return table
    return node


def _snowflake_column(name, duckdb_type):
    from snowflake.connector.constants import FIELD_NAME_TO_ID
    from snowflake.connector.cursor import ResultMetadata

    names = {"VARCHAR": "TEXT", "DOUBLE": "REAL", "FLOAT": "REAL", "BOOLEAN": "BOOLEAN", "DATE": "DATE"}
    names |= {"TIMESTAMP": "TIMESTAMP_NTZ", "TIMESTAMP WITH TIME ZONE": "TIMESTAMP_TZ"}
    decimal = re.fullmatch(r"DECIMAL\(\d+,(\d+)\)", duckdb_type)
    type_code = FIELD_NAME_TO_ID[names.get(duckdb_type, "FIXED")]
    return ResultMetadata(name, type_code, None, None, 38, int(decimal[1]) if decimal else 0, True)
