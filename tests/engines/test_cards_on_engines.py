"""A given card and a scaled one give the same model, points and figures on every engine."""

import pyarrow as pa
import pytest

import fairsql
from tests.engines.test_same_model import both, remote, same_model  # noqa: F401
from tests.support.cards import CARD, ROLES, as_table, by_hand, loans

pytestmark = [pytest.mark.engines, pytest.mark.filterwarnings("ignore::fairsql.FairSQLWarning")]


def test_given_and_scaled_cards(both, remote):  # noqa: F811
    frame = loans(600)
    connections = both(pa.Table.from_pandas(frame.astype({"sex": object, "home": object}), preserve_index=False))
    model = same_model(connections, lambda con: fairsql.fit(con, "t", scorecard=as_table(CARD), cutoff=520, **ROLES))
    output = {"keep": "id", "points": True, "reasons": 2}
    rows = sorted(remote.rows(model.predict(remote.con, "t", **output)), key=lambda row: row["id"])
    assert [row["fair_points"] for row in rows] == pytest.approx(by_hand(frame).tolist())
    assert rows == [model.decide(row, **output) for row in frame.to_dict("records")]

    repair = {"scorecard": as_table(CARD), "cutoff": 520, "blind": True, "tolerance": 0.02}
    repaired = same_model(connections, lambda con: fairsql.fit(con, "t", **repair, **ROLES))
    assert repaired.scorecard["points"] != repaired.scorecard["start_points"]

    scaled = {"features": ["income", "home"], "constraint": "none", "scale": (600, 50, 20), "cutoff": 490}
    same_model(connections, lambda con: fairsql.fit(con, "t", **scaled, **ROLES))
    expected, actual = (fairsql.audit(con, "t", score="income", cutoff=45, sensitive="sex") for con in connections)
    assert actual.groups["selection_rate"] == expected.groups["selection_rate"]
