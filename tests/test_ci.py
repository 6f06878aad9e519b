"""CI runs every part of the suite whole, so it leaves no test out."""

import os
import re
import shlex
import subprocess

from tests.support.parts import PARTS
from tests.support.paths import ROOT

# Those that choose how tests run, and not which.
HARMLESS_OPTIONS = re.compile(r"-q|-n 2|--dist worksteal|-W \S+")


def commands_of_ci():
    """What the `make` lines of .ci/run would run, without running it."""
    lines = re.findall(r"^make (.*)", (ROOT / ".ci" / "run").read_text(encoding="utf-8"), re.MULTILINE)
    env = {name: value for name, value in os.environ.items() if not name.startswith("MAKE")}
    dry_runs = [["make", "--dry-run", *shlex.split(line)] for line in lines]
    return "".join(subprocess.check_output(command, cwd=ROOT, env=env, text=True) for command in dry_runs)


def test_ci_runs_each_part_once_and_whole():
    runs = re.findall(r"^(\S+)/bin/python -m pytest (.*)", commands_of_ci(), re.MULTILINE)
    selections = [(venv, HARMLESS_OPTIONS.sub("", options).strip()) for venv, options in runs]
    every_part = [(".venv", f"--part={part}") for part in PARTS]
    assert sorted(selections) == sorted([*every_part, (".venv-oldest", "--part=quick")])


def test_ci_runs_the_linters_and_the_benchmarks():
    commands = commands_of_ci()
    wanted = ["ruff check", "ruff format --check", "lint-imports", "bin/mypy", "benchmarks.speed"]
    assert [command for command in wanted if command not in commands] == []
