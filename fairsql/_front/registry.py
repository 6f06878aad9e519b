"""Versions of models, kept in the user's own database."""

from typing import Any

import pyarrow as pa

from fairsql._engines import publisher_for, reader_for
from fairsql._front.feedback import warn
from fairsql._front.model import Model
from fairsql._jobs import storage
from fairsql._model.errors import FairSQLError


class Registry:
    """Numbered versions of named models, kept in your database's table `fairsql_models`.

    Versions are never changed or removed, and only `add` writes.

    Args:
        con: Your DuckDB, psycopg 3 or Trino connection, or a SparkSession.

    Example:
        >>> import duckdb, fairsql
        >>> con = duckdb.connect()
        >>> fairsql.load_example(con, "adult")
        >>> model = fairsql.fit(con, "adult")
        >>> registry = fairsql.Registry(con)
        >>> registry.add("hiring", model)
        1
    """

    __module__ = "fairsql"

    def __init__(self, con: Any) -> None:
        self._publisher = publisher_for(reader_for(con))

    def add(self, name: str, model: Model) -> int:
        """Store a model as the next version of a name, and return that version, counted from 1.

        A warning names the views that stay on an older version.

        Args:
            name: The name under which its versions are kept.
            model: The `Model` to store.

        Example:
            >>> registry.add("lending", model)
            1
        """
        if not isinstance(model, Model):
            raise FairSQLError(f"add takes a name and a Model, not {type(model).__name__}. For a file, use Model.load.")
        version = storage.register(self._publisher, name, model._fitted)
        if version > 1:
            warn(storage.stale_view_warnings(self._publisher, name))
        return version

    def get(self, name: str, version: int | None = None) -> Model:
        """Return one version of a model.

        Args:
            name: The name that it was added under.
            version: The version; by default the latest.

        Example:
            >>> registry.get("hiring", 1) == model
            True
        """
        return Model(storage.registered(self._publisher, name, version))

    def find(self, id: str) -> Model:
        """Return the model with an id. If several versions have it, this is the one added last.

        Args:
            id: A `Model.id`, as the column `fair_model` or a view's comment gives it.

        Example:
            >>> registry.find(model.id) == model
            True
        """
        return Model(storage.with_id(self._publisher, id))

    def views(self, name: str) -> pa.Table:
        """Return a table of the views made from any version of a model. One is `current` if it has the latest.

        Args:
            name: The name that the model was added under.

        Example:
            >>> model.create_view(con, "adult", "decisions")
            >>> registry.views("hiring").select(["view", "version", "current"]).to_pylist()
            [{'view': 'decisions', 'version': 1, 'current': True}]
        """
        return storage.views(self._publisher, name)

    def list(self) -> pa.Table:
        """Return a table of every version, with the `source` and `rows` that it was fitted on.

        Example:
            >>> registry.list().column_names
            ['name', 'version', 'id', 'method', 'added_at', 'source', 'rows']
        """
        return storage.versions(self._publisher)
