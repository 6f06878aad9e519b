"""Whatever the library can do, the shell can too, or there is a reason why not."""

import inspect
import re

import pytest

import fairsql
from fairsql._front.results.alternatives import Alternatives

# For each public call: its command, and the flag that makes that call if the command does more than one thing.
COMMANDS = {
    "fit": "fit",
    "calibrate": "calibrate",
    "compare": "compare",
    "cross_validate": "compare --methods",
    "alternatives": "alternatives",
    "audit": "audit",
    "import_file": "import",
    "Model.sql": "sql",
    "Model.decide": "decide",
    "Model.create_view": "view",
    "Model.write_scores": "score",
    "Model.diff": "diff",
    "Model.audit": "audit",
    "Model.check": "check",
    "Model.report": "report",
    "Model.recalibrate": "recalibrate",
    "Model.save": "show --output",
    "Model.save_scorecard": "show --scorecard --output",
    "Model.load": "show",
    "Audit.save": "audit --output",
    "Audit.report": "audit --output",
    "Audit.write": "audit --into",
    "Check.write": "check --into",
    "Alternatives.report": "alternatives --output",
    "Registry.add": "register",
    "Registry.get": "show --db",
    "Registry.find": "show --db",
    "Registry.list": "models",
    "Registry.views": "views",
}
WITHOUT_A_COMMAND = {
    "load_example": "`demo` uses the example, and nobody's own job needs it.",
    "Model.predict": "A lazy result means nothing to a shell; `score` writes the rows, and `sql` prints the query.",
    "Alternatives.model": "The search prints each candidate's flags, and `fit` makes it from them.",
}
WITHOUT_A_FLAG = {"progress"}  # a terminal gets a bar, and a pipe does not


def public_calls():
    calls = {}
    for subject in [*(getattr(fairsql, name) for name in fairsql.__all__), Alternatives]:
        if inspect.isfunction(subject):
            calls[subject.__name__] = subject
        elif not issubclass(subject, BaseException):
            methods = inspect.getmembers(subject, lambda member: inspect.isfunction(member) or inspect.ismethod(member))
            calls |= {f"{subject.__name__}.{name}": method for name, method in methods if not name.startswith("_")}
    return calls


def test_each_public_call_has_a_command_or_a_reason():
    assert sorted(public_calls()) == sorted([*COMMANDS, *WITHOUT_A_COMMAND])


@pytest.mark.slow_except("Model.recalibrate", "Audit.write")
@pytest.mark.parametrize("call", COMMANDS)
def test_the_command_has_a_flag_for_each_option(run, call):
    command, *flags = COMMANDS[call].split()
    parameters = inspect.signature(public_calls()[call]).parameters.values()
    options = {parameter.name for parameter in parameters if parameter.kind is parameter.KEYWORD_ONLY}
    flags += ["--" + option.replace("_", "-") for option in options - WITHOUT_A_FLAG]
    listed = re.findall(r"^  (?:-\w, )?(--[\w-]+)", run(f"{command} --help").out, re.MULTILINE)
    assert set(flags) <= set(listed)
