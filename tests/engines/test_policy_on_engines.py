"""Knock-outs and unknown groups give the same model and figures on every engine."""

import pyarrow as pa
import pytest

import fairsql
from tests.engines.test_same_model import both, remote, same_model  # noqa: F401
from tests.scoring.test_knockouts import FEATURES, ROLES, applicants

pytestmark = [pytest.mark.engines, pytest.mark.filterwarnings("ignore::fairsql.FairSQLWarning")]


def test_knockouts(both):  # noqa: F811
    connections = both(pa.Table.from_pandas(applicants(600), preserve_index=False))
    model = same_model(connections, lambda con: fairsql.fit(con, "t", features=FEATURES, unknown=[], **ROLES))
    expected, actual = (model.audit(con, "t") for con in connections)
    assert actual.groups == expected.groups
    assert actual.auc == pytest.approx(expected.auc)
    assert model.check(connections[1], "t").score_psi == pytest.approx(0, abs=1e-9)
