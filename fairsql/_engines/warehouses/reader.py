"""What the readers of these warehouses add to a cursor: their catalog, and their statement for a view."""

from abc import abstractmethod
from dataclasses import dataclass

from fairsql._engines.cursor_reader import CursorReader
from fairsql._sql.statements import Kind
from fairsql._sql.tables import table_from


@dataclass(frozen=True)
class CatalogEntry:
    kind: Kind  # "VIEW" only for a plain view, since nothing else may be replaced by one
    definition: str = ""  # the SQL of a view, where this user may see it


class WarehouseReader(CursorReader):
    needs_trial = True

    @abstractmethod
    def find(self, parts: list[str]) -> CatalogEntry | None:
        """Return what has this full name, or None if nothing has."""

    @abstractmethod
    def view_statements(self, view: str, sql: str, comment: str, *, replacing: bool) -> list[str]:
        """Return the statements that make the view with this quoted name. The comment is fairsql's own plain text."""

    def is_temporary(self, name: list[str]) -> bool:
        """Whether the name, as the user gave it, finds a table that a view cannot read but would be allowed to name."""
        return False

    def exists(self, parts: list[str]) -> bool:
        return self.find(parts) is not None

    def quoted(self, parts: list[str]) -> str:
        """Return a name as SQL."""
        return table_from(parts).sql(self.dialect.name)
