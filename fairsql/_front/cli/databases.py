"""Open what --db names. No message here repeats a URL, which may hold a password."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from fairsql._engines.duckdb.reader import open_database
from fairsql._engines.local_files import local_path
from fairsql._model.errors import FairSQLError, install_advice

_POSTGRES = ("postgresql://", "postgres://")
_LOGIN = re.compile(r"postgres[\w+]*:|trino[\w+]*://|://[^/]*:.*@|password\s*=", re.IGNORECASE)
_MALFORMED_POSTGRES = (
    "--db is not a valid PostgreSQL URL. Write postgresql://user@host:port/database, and put the password in "
    "PGPASSWORD or ~/.pgpass. Inside a URL, characters such as @, / and % must be percent-encoded."
)
_TRINO = ("trino://", "trino+https://")
_MALFORMED_TRINO = (
    "--db is not a valid Trino URL. Write trino://user@host:port/catalog/schema, or trino+https://... for TLS, and put "
    "the password in TRINO_PASSWORD. Inside a URL, characters such as @, / and % must be percent-encoded."
)


def refuse_stray_logins(arguments: Sequence[str]) -> None:
    """Refuse a URL anywhere but after --db, since it would be quoted in an error or stored as a name."""
    for before, argument in zip(["", *arguments], arguments, strict=False):
        if _LOGIN.search(argument) and before != "--db" and not argument.startswith("--db="):
            raise FairSQLError("A database URL belongs after --db.")


@contextmanager
def connected(db: str | None, *, write: bool = False, create: bool = False) -> Iterator[Any]:
    """Yield a connection, and close it afterwards. Without `db`, it is an empty DuckDB in memory that reads files."""
    connection: AbstractContextManager[Any]
    if db is None:
        connection = closing(open_database(":memory:", read_only=False))
    elif db.startswith(_TRINO):
        connection = closing(_connect_to_trino(db))
    elif db.startswith(_POSTGRES):
        connection = closing(_connect_to_postgres(db, write))
    else:
        connection = _duckdb_file(db, write=write, create=create)
    with connection as con:
        yield con


@contextmanager
def _duckdb_file(db: str, *, write: bool, create: bool) -> Iterator[Any]:
    """Open a DuckDB file. If it was created for a command that then fails on bad input, it is removed again."""
    path = local_path(db) if os.path.exists(db) else _new_path(db, create)  # noqa: PTH110 (Path.exists can raise)
    created = not path.exists()
    if not created:
        _require_duckdb(path)
    try:
        with open_database(str(path.absolute()), read_only=not write) as con:
            yield con
    except FairSQLError:
        if created:
            path.unlink(missing_ok=True)
        raise


def _new_path(db: str, create: bool) -> Path:
    if _LOGIN.search(db) or re.search("://|@|=", db):
        raise FairSQLError(_MALFORMED_TRINO if db.lower().startswith("trino") else _MALFORMED_POSTGRES)
    path = local_path(db)
    if not create and not path.exists():
        raise FairSQLError(f"There is no database {db!r}. Check the path; `fairsql import --create` starts a new one.")
    return path


def _require_duckdb(path: Path) -> None:
    # DuckDB would open a CSV or Parquet file as a database in memory, and what was written there would be lost.
    if path.is_file():
        with path.open("rb") as file:
            if file.read(12).endswith(b"DUCK"):
                return
    raise FairSQLError(f"{str(path)!r} is not a DuckDB database. A data file is given as TABLE, without --db.")


def _connect_to_trino(url: str) -> Any:
    try:
        import trino
    except ImportError:
        raise FairSQLError(f"Trino needs its client. {install_advice('trino')}") from None
    try:
        parts = urlsplit(url)
        port = parts.port
    except ValueError:
        raise FairSQLError(_MALFORMED_TRINO) from None
    catalog_and_schema = [unquote(name) for name in parts.path.split("/") if name]
    # After a bare /, ? or # in a password, the rest of it would be taken for a catalog, and be quoted.
    split_password = "@" in parts.path or re.search("[?#]", url)
    if not (parts.hostname and parts.username) or len(catalog_and_schema) > 2 or split_password:
        raise FairSQLError(_MALFORMED_TRINO)
    user = unquote(parts.username)
    secure = parts.scheme == "trino+https" or port == 443
    if parts.password and not secure:
        raise FairSQLError("Trino takes a password only over TLS. Start the URL with trino+https://.")
    password = unquote(parts.password or "") or (os.environ.get("TRINO_PASSWORD") if secure else None)
    if not f"{user}{password or ''}".isascii():  # the HTTP library would fail on it, and quote it
        raise FairSQLError("In --db, a Trino user and password must be ASCII. Connect from Python instead.")
    return trino.dbapi.connect(
        host=f"[{parts.hostname}]" if ":" in parts.hostname else parts.hostname,
        port=port or (443 if secure else 8080),
        user=user,
        http_scheme="https" if secure else "http",
        auth=trino.auth.BasicAuthentication(user, password) if password else None,
        source="fairsql",
        **dict(zip(("catalog", "schema"), catalog_and_schema, strict=False)),
    )


def _connect_to_postgres(url: str, write: bool) -> Any:
    try:
        import psycopg
    except ImportError:
        raise FairSQLError(f"PostgreSQL needs psycopg. {install_advice('postgres')}") from None
    try:
        parts = psycopg.conninfo.conninfo_to_dict(url)
    except (psycopg.Error, UnicodeError):
        raise FairSQLError(_MALFORMED_POSTGRES) from None
    # A bare @ or / in a password makes libpq take the rest of it for a host or a port, and quote that.
    after_login = re.sub(r"^\w+://([^@/]*@)?", "", url)
    if "@" in after_login or not re.fullmatch(r"[\d,]*", str(parts.get("port", ""))):
        raise FairSQLError(_MALFORMED_POSTGRES)
    try:
        con = psycopg.connect(url, autocommit=True, fallback_application_name="fairsql")
    except (psycopg.Error, UnicodeError) as error:
        reason = " ".join(str(error).split())
        if password := parts.get("password"):
            reason = reason.replace(str(password), "***")
        raise FairSQLError(f"Cannot connect to PostgreSQL: {reason}") from None
    if not write:
        con.read_only = True
    return con
