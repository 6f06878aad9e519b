import os
import subprocess
import sys

import pytest

from tests.support.paths import ROOT

pytestmark = pytest.mark.slow


def test_publishing_to_attached_databases():
    packages = ROOT / ".venv-extensions"
    assert packages.is_dir(), "Run `make .venv-extensions/.ready`."
    command = [sys.executable, "-m", "pytest", "-q", "--tb=short", "tests/engines/attached_databases.py"]
    environment = os.environ | {"PYTHONPATH": str(packages)}
    done = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
