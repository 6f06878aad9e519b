"""Every command, flag, exit code and JSON key of a release is still there."""

import pkgutil
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from tests.compatibility.command_line import LINES, flags, outcome, prepare, stable
from tests.compatibility.recordings import broken, recorded

pytestmark = [
    pytest.mark.filterwarnings("ignore::fairsql.FairSQLWarning"),
    # The oldest Typer imports names that the newest Click deprecates.
    pytest.mark.filterwarnings("ignore:'click[.]:DeprecationWarning"),
    # So does the oldest Matplotlib with the newest pyparsing.
    pytest.mark.filterwarnings("ignore::DeprecationWarning:matplotlib|pyparsing"),
]

ROOT = Path(__file__).parents[2]
QUICK = {
    "fit", "show", "show, no file", "sql", "import", "models", "view", "score", "audit, gap", "check, drift",
}  # fmt: skip


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    return prepare(tmp_path_factory.mktemp("command_line"))


@pytest.mark.parametrize(("command", "promised"), recorded("flags"))
def test_flags(command, promised):
    assert broken(promised, flags(command)) == []


@pytest.mark.parametrize(("name", "promised"), recorded("runs", QUICK))
def test_a_command_ends_as_it_did(prepared, name, promised):
    assert broken(stable(promised), outcome(prepared, LINES[name])) == []


@pytest.mark.parametrize(("command", "promised"), recorded("flags"))
def test_every_flag_is_run(command, promised):
    used = {word for words in map(shlex.split, LINES.values()) if command in ("", words[0]) for word in words}
    assert {command, *promised["flags"]} - used <= {"", "-h", "--help"}


def test_the_installed_command(monkeypatch, capsys):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    monkeypatch.setattr(sys, "argv", ["fairsql", "-h"])
    with pytest.raises(SystemExit) as ended:
        sys.exit(pkgutil.resolve_name(project["scripts"]["fairsql"])())
    assert not ended.value.code
    assert "calibrate" in capsys.readouterr().out


@pytest.mark.slow
@pytest.mark.parametrize(("gate", "code"), [("0.1", 0), ("1", 1), ("high", 2)])
def test_the_exit_code_of_a_real_process(prepared, gate, code):
    line = ["audit", "loans", "training", "--db", str(prepared / "hr.duckdb"), "--min-accuracy", gate]
    done = subprocess.run([sys.executable, "-m", "fairsql", *line], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == code, done.stderr
