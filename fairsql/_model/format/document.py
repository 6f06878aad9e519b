"""A model as JSON: the text of a model file, and of a row in the registry."""

import hashlib
import json
import math
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import msgspec

from fairsql._model.errors import FairSQLError
from fairsql._model.fitted import Fitted
from fairsql._model.format import v1, v2, v3
from fairsql._model.format.soundness import first_flaw

FORMAT = "fairsql-model"
MAX_BYTES = 256 * 2**20

# JSON has no infinity, and a string could be a category.
_INFINITIES = {math.inf: {"infinity": 1}, -math.inf: {"infinity": -1}}
_LONGEST_LINE = 100
_LARGE_BYTES = 4 * 2**20


# Each version's schema, and the function that upgrades a model from the version before.
_VERSIONS: dict[int, tuple[type[v1.Part], Callable[[Any], Any]]] = {
    1: (v1.Model, dict),
    2: (v2.Model, v2.upgrade),
    3: (v3.Model, v3.upgrade),
}
VERSION = max(_VERSIONS)


class _Document(v1.Part):
    format: str
    version: int
    id: str
    checksum: str
    model: dict[str, Any]


class _Body(msgspec.Struct):
    rule: msgspec.Raw


class _Outline(msgspec.Struct):
    """The fields that every version has. Decoding it skips all others without building them in memory."""

    format: str
    version: int
    checksum: str
    model: _Body


class _Heading(msgspec.Struct):
    """The fields that say whether a document is a model that this release can read."""

    format: str
    version: int = 0


def encode(fitted: Fitted, *, readable: bool = True) -> str:
    """Return the model as JSON: indented UTF-8 if `readable`, and otherwise one line of ASCII."""
    model = _without_infinities(msgspec.to_builtins(fitted))
    document = {"format": FORMAT, "version": VERSION, "id": fitted.rule.id, "checksum": checksum(model), "model": model}
    text = _indented(document, "") + "\n" if readable else json.dumps(document, separators=(",", ":"))
    # Better to fail now than on the day that the file is needed.
    decode(text.encode(), "The model to be saved")
    return text


def decode(data: bytes, origin: str) -> Fitted:
    """Read and validate a model of any format version. Error messages call the data `origin`."""

    def damaged(problem: object) -> FairSQLError:
        return FairSQLError(f"{origin} is damaged: {problem}. Restore it from a copy, or fit again.")

    if len(data) > MAX_BYTES:
        raise FairSQLError(f"{origin} is too large: a fairsql model takes at most {MAX_BYTES >> 20} MiB.")
    try:
        heading = _heading_if_not_a_model(data) if len(data) > _LARGE_BYTES else None
        parsed = heading or json.loads(data, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        raise FairSQLError(f"{origin} is cut off, damaged or not a model: it is not valid JSON ({error}).") from None
    if not isinstance(parsed, dict) or parsed.get("format") != FORMAT:
        raise FairSQLError(f"{origin} is not a fairsql model: its 'format' is not {FORMAT!r}.")
    version = parsed.get("version")
    if isinstance(version, int) and version > VERSION:
        raise FairSQLError(
            f"{origin} has format version {version}, and this fairsql reads up to version {VERSION}. Upgrade fairsql."
        )
    if type(version) is not int or version not in _VERSIONS:
        raise damaged(f"there is no format version {version!r:.40}")
    try:
        if parsed.get("checksum") != checksum(parsed.get("model")):
            raise damaged("its checksum does not match, so it was changed after it was saved")
        document = msgspec.convert(_with_infinities(parsed), _Document)
        fitted = _upgraded(document.model, version)
    except (ValueError, OverflowError, RecursionError, msgspec.ValidationError) as error:
        raise damaged(error) from None
    if flaw := first_flaw(fitted):
        raise damaged(flaw)
    if document.id != fitted.rule.id:
        raise damaged("its id is not that of its rule")
    return fitted


def _heading_if_not_a_model(data: bytes) -> dict[str, Any] | None:
    """Return the format and version of a document that is clearly no model, or None if it may be one.

    That is enough to refuse it, and parsing all of it would take ten times its size in memory.
    """
    encoding = json.detect_encoding(data)
    text = data if encoding == "utf-8" else data.decode(encoding)
    try:
        heading = msgspec.json.decode(text, type=_Heading)
    except msgspec.ValidationError:
        return {"format": None}
    if heading.format == FORMAT and heading.version in _VERSIONS:
        with suppress(msgspec.ValidationError):
            msgspec.json.decode(text, type=_Outline)
            return None
    return msgspec.structs.asdict(heading)


def _upgraded(model: dict[str, Any], version: int) -> Fitted:
    """Check a model against its own version's schema, then upgrade it one version at a time."""
    schema, _ = _VERSIONS[version]
    model = msgspec.to_builtins(msgspec.convert(model, schema))
    for later in range(version + 1, VERSION + 1):
        _, upgrade = _VERSIONS[later]
        model = upgrade(model)
    return msgspec.convert(model, Fitted)


def checksum(model: object) -> str:
    """Hash the JSON as it was parsed, so that neither its layout nor a later release's new fields change the sum."""
    canonical = json.dumps(model, sort_keys=True, separators=(",", ":"), ensure_ascii=False, allow_nan=False)
    return f"sha256:{hashlib.sha256(canonical.encode()).hexdigest()}"


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    # With a key given twice, a reviewer could read one value while the model used the other.
    fields = dict(pairs)
    if len(fields) < len(pairs):
        raise ValueError("a key is repeated")
    return fields


def _without_infinities(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_infinities(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [*map(_without_infinities, value)]
    return _INFINITIES.get(value, value)


def _with_infinities(value: Any) -> Any:
    if isinstance(value, list):
        return [*map(_with_infinities, value)]
    if not isinstance(value, dict):
        return value
    if value in _INFINITIES.values():
        return value["infinity"] * math.inf
    return {key: _with_infinities(item) for key, item in value.items()}


def _indented(value: Any, margin: str) -> str:
    """Write indented JSON, in which an array of plain values, or a short object of them, takes one line."""
    if not isinstance(value, dict | list):
        return json.dumps(value, ensure_ascii=False)
    items = value.values() if isinstance(value, dict) else value
    if not any(isinstance(item, dict | list) for item in items):
        line = json.dumps(value, ensure_ascii=False)
        if isinstance(value, list) or len(line) <= _LONGEST_LINE:
            return line
    inner = margin + "  "
    if isinstance(value, dict):
        lines = ",\n".join(f'{inner}"{key}": {_indented(item, inner)}' for key, item in value.items())
        return f"{{\n{lines}\n{margin}}}"
    lines = ",\n".join(inner + _indented(item, inner) for item in value)
    return f"[\n{lines}\n{margin}]"
