"""What is not promised still changes only on purpose."""

import pytest

from tests.compatibility.models import connect
from tests.compatibility.snapshot import FOLDER, SNAPSHOTS, path_of, text_of

pytestmark = pytest.mark.filterwarnings("ignore::fairsql.FairSQLWarning")


@pytest.fixture(scope="module")
def people():
    with connect() as con:
        yield con


@pytest.mark.slow_except("refits/affnb", "refits/cv2nb", "refits/afflr", "refits/calibrate")
@pytest.mark.parametrize("name", SNAPSHOTS)
def test_the_snapshot_is_current(people, name):
    advice = f"If this change is meant, run: python -m tests.compatibility.snapshot {name}"
    assert text_of(name, people) == path_of(name).read_text(encoding="utf-8"), advice


def test_no_snapshot_is_left_over():
    assert set(FOLDER.rglob("*.txt")) == set(map(path_of, SNAPSHOTS))
