"""BigQuery, through a `Client` of google-cloud-bigquery."""

from collections.abc import Mapping
from typing import Any, ClassVar

from google.api_core.exceptions import GoogleAPIError, NotFound
from google.auth.exceptions import GoogleAuthError
from google.cloud import bigquery

from fairsql._engines.warehouses.reader import CatalogEntry, WarehouseReader
from fairsql._model.columns import Kind
from fairsql._model.errors import FairSQLError
from fairsql._sql.dialects import DIALECTS


class _JobCursor:
    """A cursor over one query job. The client's own cannot cancel, and turns `%%` into `%` even inside quotes."""

    def __init__(self, client: bigquery.Client) -> None:
        self._client = client
        self._job: bigquery.QueryJob | None = None
        self.rows: Any = None

    def execute(self, sql: str) -> None:
        # The client's defaults, such as a cap on billed bytes, fill in the rest.
        self._job = self._client.query(sql, bigquery.QueryJobConfig(use_legacy_sql=False, dry_run=False))
        self.rows = self._job.result()

    @property
    def description(self) -> list[tuple[str, str]]:
        return [
            (field.name, "ARRAY" if field.mode == "REPEATED" else field.field_type) for field in self.rows.schema or []
        ]

    def fetchall(self) -> list[Any]:
        return list(self.rows)

    def cancel(self) -> None:
        if self._job:
            self._job.cancel()

    def close(self) -> None:
        """A job holds nothing open."""


class BigQueryReader(WarehouseReader):
    con: bigquery.Client
    dialect = DIALECTS["bigquery"]
    engine = "BigQuery"
    levels = ("project", "dataset")
    # The service reports some types by their older names.
    kinds: ClassVar[Mapping[str, Kind]] = {
        "STRING": "text",
        **dict.fromkeys(["INTEGER", "INT64"], "integer"),
        **dict.fromkeys(["FLOAT", "FLOAT64", "NUMERIC", "BIGNUMERIC"], "number"),
        **dict.fromkeys(["BOOLEAN", "BOOL"], "boolean"),
        "DATE": "date",
        "DATETIME": "timestamp",
        "TIMESTAMP": "instant",
    }
    client_errors = (GoogleAPIError, GoogleAuthError, OSError)

    def __init__(self, con: bigquery.Client) -> None:
        super().__init__(con)
        if con.default_query_job_config and con.default_query_job_config.destination:
            raise FairSQLError(
                "This BigQuery client has a default destination, so each of fairsql's queries would write to that "
                "table. Pass a client without one."
            )

    def open_cursor(self) -> _JobCursor:
        return _JobCursor(self.con)

    def error_text(self, error: Exception) -> str:
        # The text of a failed job's error ends with the whole query.
        return str(getattr(error, "message", error))

    def current_schema(self) -> list[str]:
        defaults = self.con.default_query_job_config
        dataset = defaults.default_dataset if defaults else None
        return [dataset.project, dataset.dataset_id] if dataset else [self.con.project, ""]

    def table_names(self, schema: list[str]) -> list[str]:
        with self.errors():
            try:
                return [table.table_id for table in self.con.list_tables(bigquery.DatasetReference(*schema))]
            except NotFound:
                return []

    def find(self, parts: list[str]) -> CatalogEntry | None:
        project, dataset, name = parts
        with self.errors():
            try:
                table = self.con.get_table(bigquery.DatasetReference(project, dataset).table(name))
            except NotFound:
                return None
        return CatalogEntry("VIEW", table.view_query or "") if table.table_type == "VIEW" else CatalogEntry("TABLE")

    def view_statements(self, view: str, sql: str, comment: str, *, replacing: bool) -> list[str]:
        return [f"CREATE {'OR REPLACE ' if replacing else ''}VIEW {view} OPTIONS (description = '{comment}') AS\n{sql}"]

    def _lazy(self, sql: str) -> Any:
        with self.executing(sql) as cursor:
            return cursor.rows
