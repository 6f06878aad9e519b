"""Record what a release does: `python -m tests.compatibility.record VERSION-COMMIT`, with that release as `fairsql`.

A released recording is never rewritten. If a test fails against one, the code has broken a promise, and the code is
what changes. So this writes only the files that the release's folder lacks. Every release's folder is tested, so an
entry that another release has already recorded is left out.
"""

import argparse
import json
import warnings

import fairsql
from tests.compatibility import command_line, csv_cases, library, models, rows
from tests.compatibility.recordings import FOLDER

OBSERVERS = {
    "models": models.observe_models,  # first, since it writes the model files that the others read
    "library": library.observe,
    "rows": rows.observe,
    "flags": command_line.observe_flags,
    "runs": command_line.observe_runs,
    "pickles": models.observe_pickles,
    "registry": models.observe_registry,
    "csv_imports": csv_cases.observe_imports,
    "csv_paths": csv_cases.observe_paths,
}


def as_json(value, indent=""):
    """JSON in which a list, or a mapping that fits on a line, stays on one."""
    line = json.dumps(value, ensure_ascii=False)
    if len(line) <= 110 or not isinstance(value, dict):
        return line
    inner = indent + " "
    items = [f"{inner}{as_json(key)}: {as_json(item, inner)}" for key, item in value.items()]
    return "{\n" + ",\n".join(items) + f"\n{indent}}}"


def new_entries(kind, observed):
    """The entries that say more than other releases' recordings do."""
    others = [json.loads(path.read_text(encoding="utf-8")) for path in FOLDER.glob(f"*/{kind}.json")]
    if kind == "runs":
        others = [{name: command_line.stable(run) for name, run in other.items()} for other in others]
    entries = json.loads(json.dumps(observed))
    return {name: entry for name, entry in entries.items() if all(other.get(name) != entry for other in others)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release")
    folder = FOLDER / parser.parse_args().release
    folder.mkdir(parents=True, exist_ok=True)
    warnings.simplefilter("ignore", fairsql.FairSQLWarning)
    print(f"Recording {fairsql.__file__}")
    for kind, observe in OBSERVERS.items():
        path = folder / f"{kind}.json"
        if path.exists():
            print(f"Kept {path.name}")
        elif entries := new_entries(kind, observe()):
            path.write_text(as_json(entries) + "\n", encoding="utf-8")
            print(f"Wrote {path.name}")


if __name__ == "__main__":
    main()
