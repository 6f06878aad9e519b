"""What held-out results say besides their figures."""

import warnings

import numpy as np
import pytest

import fairsql
from fairsql._jobs.cross_validate import HeldOutCounts, fold_warnings
from fairsql._model.notes import warning
from tests.support.expect import may_warn, text
from tests.support.fitting import people, put

WEIGHTS_ARE_COPIES = "Each row counts as w copies of itself, in intervals and tests too."


def warned_in(*folds):
    return [
        HeldOutCounts(fold, None, None, [warning("cutoffs", message) for message in messages])
        for fold, messages in enumerate(folds)
    ]


def test_warnings_that_differ_only_in_their_figures_are_given_once():
    results = warned_in(
        ["A gap of 0.012 in x1."], ["A gap of 1,300.5 in x1.", "A gap of 3 in x2."], [], ["Pooled: '1'."]
    )
    results += [HeldOutCounts(4, None, None, [warning("cutoffs", "Pooled: '2'.")])]
    assert [note.text for note in fold_warnings(results)] == [
        "In fold 1: A gap of 0.012 in x1. Likewise in fold 2.",
        "In fold 2: A gap of 3 in x2.",
        "In fold 4: Pooled: '1'.",
        "In fold 5: Pooled: '2'.",
    ]
    known = [warning("cutoffs", "A gap of 0.5 in x1.")]
    assert len(fold_warnings(results, already_given=known)) == 3


def test_every_fold_gets_its_warning_heard(con):
    """Each of three groups shares one key, so the fold that holds it out has no row of it to learn from."""
    columns = people(1000)
    row = np.arange(1000)
    put(con, columns | {"sex": np.where(row < 180, np.char.add("g", (row % 3).astype(str)), columns["sex"])})
    con.execute("CREATE TABLE u AS SELECT if(rowid < 180, rowid % 3, rowid) AS person, * FROM t")
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        fairsql.cross_validate(con, "u", fold_by="person", folds=10)
    pooled = [str(each.message) for each in caught if "cutoff of their own" in str(each.message)]
    assert len(pooled) > 1
    assert [sum(f"'g{group}'" in message for message in pooled) for group in range(3)] == [1, 1, 1]


@may_warn("Ties in the score", "Balancing has", "leaves a gap")
@pytest.mark.slow_except("cross_validate")
@pytest.mark.parametrize("call", ["cross_validate", "compare", "alternatives"])
def test_held_out_results_say_that_weights_count_as_copies(con, call):
    put(con, {"w": np.full(478, 1000)} | people(478))
    assert WEIGHTS_ARE_COPIES in text(getattr(fairsql, call)(con, "t", weight="w", folds=2))
