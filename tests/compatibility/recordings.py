"""What each release was seen to do, and the one comparison that holds today's code to it."""

import json
from pathlib import Path

import pytest

FOLDER = Path(__file__).parent / "releases"


def recorded(kind, quick=None):
    """A pytest parameter, `(name, entry)`, for every entry of that kind in every release.

    If `quick` names some entries, the others are marked slow.
    """
    paths = sorted(FOLDER.glob(f"*/{kind}.json"))
    assert paths, f"No release has recorded {kind}."
    return [
        pytest.param(
            name,
            entry,
            id=f"{path.parent.name}-{name}",
            marks=() if quick is None or name in quick else pytest.mark.slow,
        )
        for path in paths
        for name, entry in json.loads(path.read_text(encoding="utf-8")).items()
    ]


def broken(promised, found, where=""):
    """A sentence for each promise that is not kept.

    A mapping may gain keys, and an empty one promises only that its own key is there. A list under the key `required`
    may lose items, one under `row keys` may gain them, and one under `column order` may gain them at its end. All else
    must be equal.
    """
    if promised == {}:
        return []
    if isinstance(promised, dict) and isinstance(found, dict):
        problems = []
        for key, value in promised.items():
            if key not in found:
                problems.append(f"{where}/{key} is gone")
            elif key == "required":
                problems += [f"{where}/{name} is now required" for name in found[key] if name not in value]
            elif key == "row keys":
                problems += [f"{where} lost the row {row}" for row in value if row not in found[key]]
            elif key == "column order":
                problems += broken(value, found[key][: len(value)], f"{where}/{key}")
            else:
                problems += broken(value, found[key], f"{where}/{key}")
        return problems
    # As JSON, so that 1, 1.0 and True differ.
    return [] if json.dumps(promised) == json.dumps(found) else [f"{where} was {promised!r} and is {found!r}"]
