"""Run the examples in the README and the docs.

A page's `python` blocks run in order in one namespace, and its `bash` blocks' `fairsql` commands between them,
all in an empty folder. A `cp` copies one of the repository's files there. The `text` blocks straight after a block must
appear in what that block printed.
"""

import re
import shlex
import shutil

import pytest

from fairsql._front.cli import main
from tests.support.paths import ROOT


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```$", page.read_text(encoding="utf-8"), flags=re.DOTALL | re.MULTILINE)


def run_commands(block):
    for line in block.replace("\\\n", " ").splitlines():
        if line.startswith("cp "):
            _, source, target = shlex.split(line)
            shutil.copy(ROOT / source, target)
        elif line.startswith("fairsql "):
            expected = int(found[1]) if (found := re.search(r"# exits (\d)", line)) else 0
            with pytest.raises(SystemExit) as ended:
                main(shlex.split(line, comments=True)[1:])
            assert ended.value.code == expected, line


def run_page(page, capsys, namespace):
    printed = None  # by the block before, if that was run
    for language, block in blocks(page):
        if language == "python":
            exec(compile(block, str(page), "exec"), namespace)
        elif language == "bash":
            run_commands(block)
        elif language == "text" and printed is not None:
            assert block.strip() and block.strip() in printed
            continue
        elif language == "sql" and printed is not None and page.name == "README.md":
            assert "".join(block.split()) == "".join(printed.split())
        output = capsys.readouterr().out
        printed = output if language in ("python", "bash") else None
