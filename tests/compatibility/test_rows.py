"""Every result table has the rows that it had in each release, and new columns only at its end."""

from functools import cache

import pytest

from tests.compatibility.models import connect
from tests.compatibility.recordings import broken, recorded
from tests.compatibility.rows import RESULTS

pytestmark = pytest.mark.filterwarnings("ignore::fairsql.FairSQLWarning")

QUICK = set(RESULTS) - {"compare", "candidates", "saved audit"}

# What the second release changed. Undoing it would now break that one, so docs/api.md has an upgrade note.
_FEATURES = ["feature", "psi", "unseen", "missing", "fitted_missing"]
_MOVED_COLUMN = f"/features/column order was {[*_FEATURES, 'moved']} and is {[*_FEATURES, 'out_of_range']}"
KNOWN_BREAKS = {
    "0.1.0-c8d3323-fit blind": [
        f"/scorecard lost the row {[sex, feature]}" for sex in "FM" for feature in ("age", "job", "income", "owner")
    ],
    "0.1.0-c8d3323-check": [_MOVED_COLUMN],
    "0.1.0-c8d3323-check a blind model": [_MOVED_COLUMN],
}


@pytest.fixture(scope="module")
def observed():
    """A function that observes a result by its name, once for all releases."""
    with connect() as con:
        yield cache(lambda name: RESULTS[name](con))


@pytest.mark.parametrize(("name", "promised"), recorded("rows", QUICK))
def test_a_result_keeps_its_rows(observed, request, name, promised):
    assert sorted(broken(promised, observed(name))) == sorted(KNOWN_BREAKS.get(request.node.callspec.id, []))


def test_every_result_is_recorded():
    assert {entry.values[0] for entry in recorded("rows")} == set(RESULTS)
