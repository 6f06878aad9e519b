"""A report shares its passes, and must still find what an audit and a check find by themselves."""

import numpy as np
import pytest

from fairsql._audit.model_audit import audit_model
from fairsql._drift.counts import count_batch
from fairsql._jobs.review import review
from fairsql._tables.source import Source, open_source
from tests.support.audit_tables import FITS, people, store
from tests.support.expect import may_warn

pytestmark = may_warn("NULL or NaN score", "Ties in the score", "The impact ratio is", "Balancing has")


def assert_agrees(con, model, frame):
    with open_source(con, store(con, "batch", frame)) as source:
        found, audit, batch = (step(source, model._fitted) for step in (review, audit_model, count_batch))
    assert (found.outcomes.groups, found.outcomes.notes) == (audit.groups, audit.notes)
    assert np.array_equal(found.outcomes.counts, audit.counts)
    assert found.batch.auc == pytest.approx(batch.auc)
    pairs = [(found.outcomes, audit), (found.outcomes.marginal(0), audit.marginal(0))]
    for shared, alone in pairs:
        for group in (None, *range(len(alone.groups))):
            ours, theirs = shared.ranking(group), alone.ranking(group)
            assert (ours is None) == (theirs is None)
            if theirs:
                assert (ours.auc, ours.ks) == pytest.approx((theirs.auc, theirs.ks))
                assert ours.true_positives == pytest.approx(theirs.true_positives)
                assert ours.false_positives == pytest.approx(theirs.false_positives)
    for column, values in vars(audit.ranking().bands).items():
        assert getattr(found.outcomes.ranking().bands, column) == pytest.approx(values)


@pytest.mark.slow_except("ties")
@pytest.mark.parametrize("name", ["affnb", "nb", "ties", "blind", "weighted", "calibrate_labelled"])
def test_with_a_new_group_an_absent_one_and_missing_labels(con, fit, name):
    model, frame = fit(people(900, groups=("B", "D", "F")), **FITS[name]), people(900, 1, groups=("A", "D", "F"))
    assert_agrees(con, model, frame.assign(outcome=frame.outcome.where(frame.id % 5 > 0)))


@pytest.mark.slow
@pytest.mark.parametrize("options", [FITS["ties"], FITS["blind"], {"sensitive": ["sex", "job"], "features": ["hours"]}])
def test_on_the_fitted_rows(con, fit, options):
    assert_agrees(con, fit(**options), people(2000))


@pytest.mark.slow
def test_with_groups_of_another_type(con, fit):
    frame = people(600, groups=(1, 2))
    assert_agrees(con, fit(frame), frame.astype({"sex": float}))


def test_the_table_is_read_three_times(con, fit, monkeypatch):
    model, queries, fetch = fit(), [], Source.fetch
    monkeypatch.setattr(Source, "fetch", lambda source, query: queries.append(query) or fetch(source, query))
    with open_source(con, "train") as source:
        assert review(source, model._fitted).tradeoff
    assert len(queries) == 3
