"""Write the snapshot of what may change between releases: `python -m tests.compatibility.snapshot [PREFIX ...]`.

It holds the id that each golden case refits to, and the wording of warnings, errors and printed results. None of
that is a promise, so the snapshot is written again whenever it changes on purpose, and its diff is reviewed.
"""

import argparse
import warnings
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import fairsql
from tests.compatibility import command_line
from tests.compatibility.golden import cases
from tests.compatibility.models import connect, loaded

FOLDER = Path(__file__).parent / "snapshots"


def refit(make, con):
    """The model's id and warnings. A blank line between them lets git merge changes to each."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", fairsql.FairSQLWarning)
        model = make(con)
    warned = [f"Warning: {warning.message}" for warning in caught if warning.category is fairsql.FairSQLWarning]
    return "\n\n".join([f"id {model.id}", *warned])


def command_line_ids(con):
    with TemporaryDirectory() as folder:
        prepared = command_line.prepare(Path(folder))
        lines = {name: line for name, line in command_line.LINES.items() if " out.json" in line}
        return "\n\n".join(f"{name}: {command_line.outcome(prepared, line)['id']}" for name, line in lines.items())


def refusal(call, con):
    try:
        call(con)
    except fairsql.FairSQLError as error:
        return str(error)
    raise AssertionError("The call was not refused.")


PRINTED = {
    "model": cases.CASES["pooled_groups"],
    "blind_model": cases.CASES_OF_FORMAT_2["blind_ratio"],
    "audit": lambda con: loaded("v2/affnb").audit(con, "people"),
    "check": lambda con: loaded("v2/affnb").check(con, "people"),
    "batch": lambda con: loaded("v2/affnb").write_scores(con, "people", "scores"),
    "diff": lambda con: loaded("v2/affnb").diff(con, "people", loaded("v2/blind")),
}
REFUSED = {
    "unknown_column": cases.fit(weight="nothing"),
    "unknown_label": cases.fit(favorable="maybe"),
    "unused_option": cases.fit(method="nb", tolerance=0.1),
    "gate": lambda con: loaded("v2/affnb").write_scores(con, "people", "gated", max_unscored=0),
}
# Each takes a connection, and gives the text of the file with its name.
SNAPSHOTS = {
    **{f"refits/{name}": partial(refit, make) for name, make in (cases.CASES | cases.CASES_OF_FORMAT_2).items()},
    "refits/command_line": command_line_ids,
    **{f"printed/{name}": call for name, call in PRINTED.items()},
    **{f"errors/{name}": partial(refusal, call) for name, call in REFUSED.items()},
}


def path_of(name):
    return FOLDER / f"{name}.txt"


def text_of(name, con):
    return "".join(f"{line.rstrip()}\n" for line in str(SNAPSHOTS[name](con)).splitlines())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefixes", nargs="*", default=[""], help="such as printed or refits/blind; by default all")
    prefixes = tuple(parser.parse_args().prefixes)
    names = [name for name in SNAPSHOTS if name.startswith(prefixes)]
    if not names:
        parser.error(f"No snapshot starts so. They are: {', '.join(SNAPSHOTS)}.")
    warnings.simplefilter("ignore", fairsql.FairSQLWarning)
    with connect() as con:
        for name in names:
            path = path_of(name)
            text = text_of(name, con)
            if not path.exists() or path.read_text(encoding="utf-8") != text:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(text, encoding="utf-8")
                print(f"Wrote {path}")


if __name__ == "__main__":
    main()
