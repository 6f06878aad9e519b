"""Run the examples in the README and the docs.

A page's `python` blocks run in order in one namespace, and its `bash` blocks' `fairsql` and `duckdb` commands between
them, all in an empty folder. A `cp` copies the repository's files there. The `text` blocks straight after a block must
appear in what that block printed, which for a shell includes standard error.
"""

import io
import re
import shlex
import shutil
import subprocess
import sysconfig
from pathlib import Path
from unittest import mock

import pytest

from fairsql._front.cli import main
from tests.support.paths import ROOT


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```$", page.read_text(encoding="utf-8"), flags=re.DOTALL | re.MULTILINE)


def run_commands(block):
    for line in block.replace("\\\n", " ").splitlines():
        if line.startswith("cp "):
            _, *sources, target = shlex.split(line)
            for source in sources:
                shutil.copy(ROOT / source, target)
        elif line.startswith("duckdb "):
            client = shutil.which("duckdb", path=sysconfig.get_path("scripts"))
            print(subprocess.check_output([client, "-bail", *shlex.split(line)[1:]], encoding="utf-8"))
        elif line.startswith("fairsql "):
            expected = int(found[1]) if (found := re.search(r"# exits (\d)", line)) else 0
            words = shlex.split(line, comments=True)[1:]
            typed = b""
            if "<" in words:
                *words, _, file = words
                typed = Path(file).read_bytes()
            with pytest.raises(SystemExit) as ended, mock.patch("sys.stdin", io.TextIOWrapper(io.BytesIO(typed))):
                main(words)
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
        captured = capsys.readouterr()
        printed = {"python": captured.out, "bash": captured.out + captured.err}.get(language)
