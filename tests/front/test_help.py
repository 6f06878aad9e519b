"""help() on any public name describes each argument and shows an example that runs."""

import doctest
import inspect
import re
import subprocess
import sys
from dataclasses import dataclass
from functools import cached_property

import pytest

import fairsql
from fairsql._front.docstrings import documented
from fairsql._front.results.alternatives import Alternatives
from fairsql._front.results.audit import Comparison
from fairsql._front.results.batch import Batch
from fairsql._front.results.diff import Diff
from fairsql._model import options as declare
from tests.support.paths import ROOT

PUBLIC = [*(getattr(fairsql, name) for name in fairsql.__all__), Alternatives, Batch, Comparison, Diff]
CONSTRUCTED_BY_USERS = (fairsql.Query, fairsql.Registry)


def with_members(subject):
    """The subject, and after a class, the public methods and properties that fairsql gives it."""
    members = {subject.__name__: subject}
    for base in getattr(subject, "__mro__", ()):
        if base.__module__.startswith("fairsql"):
            for name in vars(base):
                if not name.startswith("_"):
                    members[f"{subject.__name__}.{name}"] = getattr(subject, name)
    return members


def parameters(member):
    if isinstance(member, property | cached_property):
        return []
    if inspect.isclass(member) and member not in CONSTRUCTED_BY_USERS:
        return []
    return [name for name in inspect.signature(member).parameters if name != "self"]


def described(member):
    return re.findall(r"^    \**(\w+): \S", inspect.getdoc(member).partition("\nArgs:")[2], re.MULTILINE)


@pytest.mark.parametrize("subject", PUBLIC, ids=lambda subject: subject.__name__)
def test_each_argument_is_described_and_there_is_an_example(subject):
    for name, member in with_members(subject).items():
        assert ">>> " in (member.__doc__ or ""), f"{name} has no example"
        assert [argument for argument in parameters(member) if argument not in described(member)] == [], name
        assert not re.search(r"--[a-z]|Exit 1|\bMODEL\b|\bTABLE\b", member.__doc__), f"{name} speaks of the shell"


@pytest.mark.slow_except("fit", "Model")
@pytest.mark.filterwarnings("ignore::fairsql.FairSQLWarning")
@pytest.mark.parametrize("subject", [fairsql, *PUBLIC], ids=lambda subject: subject.__name__)
def test_the_examples_run_and_give_what_they_show(subject, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    variables = {}  # the examples of a class's members continue that of the class
    for name, member in with_members(subject).items():
        examples = doctest.DocTestParser().get_doctest(member.__doc__, variables, name, None, None)
        runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS)
        failed, attempted = runner.run(examples, clear_globs=False)
        assert attempted and not failed, name
        if member is subject:
            variables = examples.globs


def test_options_that_are_passed_on_are_listed():
    options_of_fit = set(described(fairsql.fit))
    assert options_of_fit < set(described(fairsql.cross_validate))
    assert options_of_fit - set(described(fairsql.compare)) == {"method"}
    assert {"constraint", "blind"} <= options_of_fit - set(described(fairsql.alternatives))


def test_a_new_option_appears_by_itself():
    @dataclass(frozen=True)
    class Options(declare.Options):
        colour: str | None = declare.column("The column that holds the colour.")

    @documented(Options, name="What to call it.")
    def paint(name, *, colour=None):
        """Paint it.

        Example:
            >>> paint("door")
        """

    assert paint.__doc__ == (
        "Paint it.\n\nArgs:\n    name: What to call it.\n    colour: The column that holds the colour.\n\n"
        'Example:\n    >>> paint("door")'
    )


@pytest.mark.slow
def test_everything_imports_without_docstrings():
    code = "from fairsql import *; from fairsql._front.cli import main; assert not fit.__doc__; main(['fit', '-h'])"
    done = subprocess.run([sys.executable, "-OO", "-c", code], capture_output=True, text=True, cwd=ROOT)
    assert done.returncode == 0, done.stderr
    assert "--sensitive" in done.stdout
