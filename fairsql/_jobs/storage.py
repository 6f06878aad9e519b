"""Keep models in files, and in the registry."""

import pyarrow as pa

from fairsql._engines import registry
from fairsql._engines.local_files import atomic_write, local_path
from fairsql._engines.outputs import models_in
from fairsql._engines.publisher import Publisher
from fairsql._engines.registry import Entry
from fairsql._model.errors import FairSQLError, listing, suggestion
from fairsql._model.fitted import Fitted
from fairsql._model.format import document
from fairsql._model.notes import Note, warning
from fairsql._model.options import require_whole

_MAX_NAME = 200
_VERSIONS = pa.schema(
    {
        "name": pa.string(),
        "version": pa.int64(),
        "id": pa.string(),
        "method": pa.string(),
        "added_at": pa.timestamp("s", "UTC"),
        "source": pa.string(),
        "rows": pa.int64(),
    }
)
_VIEWS = pa.schema({"view": pa.string(), "version": pa.int64(), "id": pa.string(), "current": pa.bool_()})


def save(fitted: Fitted, path: object) -> None:
    with atomic_write(path) as draft:
        draft.write_bytes(document.encode(fitted).encode())


def load(path: object) -> Fitted:
    file = local_path(path)
    try:
        with file.open("rb") as opened:
            data = opened.read(document.MAX_BYTES + 1)
    except OSError as error:
        raise FairSQLError(f"Cannot read the model file {str(file)!r}: {error.strerror}.") from error
    return document.decode(data, f"The file {str(file)!r}")


def register(publisher: Publisher, name: str, fitted: Fitted) -> int:
    """Add the model to the registry as the next version of the name, and return that version."""
    _require_name(name)
    text = document.encode(fitted, readable=False)
    return publisher.register(Entry(name, fitted.rule.id, fitted.settings.method, fitted.source, fitted.rows, text))


def versions(publisher: Publisher) -> pa.Table:
    """All versions of all models in the registry, sorted."""
    if not publisher.has_table(registry.TABLE):
        return _VERSIONS.empty_table()
    listed = publisher.reader.fetch(registry.versions(publisher.reader.dialect))
    # Drivers choose their own integer types, and only int64 casts to a timestamp.
    as_integers = _VERSIONS.set(_VERSIONS.get_field_index("added_at"), pa.field("added_at", pa.int64()))
    return listed.cast(as_integers).cast(_VERSIONS).sort_by([("name", "ascending"), ("version", "ascending")])


def registered(publisher: Publisher, name: str, version: int | None) -> Fitted:
    """A version of a model in the registry, by default the latest."""
    _require_name(name)
    if version is not None:
        require_whole("version", version, 1, 2**31 - 1)
    known = list(_ids_by_version(publisher, name))
    number = known[-1] if version is None else int(version)
    stored = publisher.reader.fetch(registry.stored(publisher.reader.dialect, name, number))["model"].to_pylist()
    if not stored:
        raise FairSQLError(f"The registry has no version {number} of {name!r}. Its latest is {known[-1]}.")
    if len(stored) > 1:
        raise FairSQLError(f"{registry.TABLE} holds version {number} of {name!r} twice. Delete the wrong row.")
    return document.decode(str(stored[0]).encode(), f"Version {number} of {name!r} in the registry")


def with_id(publisher: Publisher, id: object) -> Fitted:
    """The model in the registry that has this id. Of several, it is the one added last."""
    if not isinstance(id, str):
        raise FairSQLError(f"find takes a model's id, which is text of 16 hexadecimal digits, not {id!r:.80}.")
    entries = versions(publisher).to_pylist()
    matches = [entry for entry in entries if entry["id"] == id.strip().lower()]
    if not matches:
        named = " That is a model's name, which get takes." if any(e["name"] == id for e in entries) else ""
        hint = named or suggestion(id, (entry["id"] for entry in entries))
        raise FairSQLError(f"The registry has no model with the id {id!r:.80}.{hint}")
    latest = max(matches, key=lambda entry: (entry["added_at"], entry["version"]))
    fitted = registered(publisher, latest["name"], latest["version"])
    if fitted.rule.id != latest["id"]:
        raise FairSQLError(
            f"{registry.TABLE} lists version {latest['version']} of {latest['name']!r} under the id {id!r}, but that "
            f"model's id is {fitted.rule.id!r}. The table has been edited."
        )
    return fitted


def views(publisher: Publisher, name: str) -> pa.Table:
    """The views made from any version of a model. Of several versions with one id, a view has the latest."""
    _require_name(name)
    ids = _ids_by_version(publisher, name)
    version_by_id = {id: version for version, id in ids.items()}
    rows = [
        {"view": view, "version": version_by_id[id], "id": id, "current": version_by_id[id] == max(ids)}
        for view, comment in sorted(publisher.view_comments().items())
        for id in models_in(comment)
        if id in version_by_id
    ]
    return pa.Table.from_pylist(rows, _VIEWS)


def stale_view_warnings(publisher: Publisher, name: str) -> list[Note]:
    """Warn of the views that still decide with an older version of a model."""
    try:
        stale = [row for row in views(publisher, name).to_pylist() if not row["current"]]
    except FairSQLError as error:  # the version has been added, so the call must not fail
        return [
            warning("views", f"Any view of an older version of {name!r} stays on it. They cannot be listed: {error}")
        ]
    if not stale:
        return []
    named = ", ".join(f"{row['view']!r} (version {row['version']})" for row in stale)
    text = (
        f"These views still decide with an older version of {name!r}: {named}. "
        "To move one, replace it with create_view from the new version."
    )
    return [warning("views", text)]


def _ids_by_version(publisher: Publisher, name: str) -> dict[int, str]:
    """The id of each version of a model, from the first to the latest. A name that has none is an error."""
    entries = versions(publisher).select(["name", "version", "id"]).to_pylist()
    ids = {entry["version"]: entry["id"] for entry in entries if entry["name"] == name}
    if not ids:
        names = dict.fromkeys(entry["name"] for entry in entries)
        hint = suggestion(name, names) or (f" It has {listing(names)}." if names else " It is empty.")
        raise FairSQLError(f"The registry has no model {name!r}.{hint}")
    return ids


def _require_name(name: object) -> None:
    if not (isinstance(name, str) and 0 < len(name) <= _MAX_NAME and name.isprintable() and name == name.strip()):
        raise FairSQLError(
            f"A model's name must be 1 to {_MAX_NAME} printable characters with no blank at either end, "
            f"not {name!r:.80}."
        )
