"""The cards that optbinning and scorecardpy write load as they are, and give each row their total."""

import os
import subprocess

import pandas as pd
import pytest

from tests.support.paths import ROOT

PEERS = ROOT / ".venv-peers"
FEATURES = 20
FORMS = {
    "optbinning": ["summary", "summary from CSV", "detailed", "detailed from CSV"],
    "scorecardpy": ["dict", "frame", "frame from CSV"],
}


@pytest.mark.slow
@pytest.mark.parametrize("peer", FORMS)
def test_every_total_on_german_credit_equals_the_peers(peer, data, tmp_path):
    folders = [ROOT, PEERS / "pandas-2"] if peer == "scorecardpy" else [ROOT]
    command = [PEERS / "bin" / "python", "-m", "tests.scorecards.peer_cards", peer, data / "german.data", tmp_path]
    subprocess.run(command, check=True, env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, folders))})
    totals = pd.read_csv(tmp_path / "totals.csv")
    theirs = totals.pop("theirs")
    assert list(totals) == FORMS[peer]
    assert len(theirs) == 1000
    assert theirs.nunique() > 300
    for form in totals:
        assert totals[form].to_numpy() == pytest.approx(theirs.to_numpy(), abs=0.0005 * FEATURES), form
