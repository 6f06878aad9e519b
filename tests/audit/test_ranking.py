"""AUC against scikit-learn: exact for few distinct scores, and within the stated bound for many."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import fairsql
from fairsql._audit import score_counts
from fairsql._tables.source import Source
from tests.support.audit_tables import FITS, people, store
from tests.support.expect import may_warn, text

ROLES = {"score": "p", "target": "y", "favorable": True, "higher_is_better": True}
SHAPES = {
    "uniform": lambda z, rng: 1 / (1 + np.exp(-z)),
    "narrow": lambda z, rng: 1e9 + z,
    "near one": lambda z, rng: 1 - 1e-7 * np.exp(-z),
    "long tails": lambda z, rng: np.sinh(8 * z),
    "half rounded": lambda z, rng: 600 + np.where(rng.random(len(z)) < 0.5, np.round(z), z),
    "sentinel": lambda z, rng: np.where(rng.random(len(z)) < 0.1, -999_999, 700 + z),
}


def scored(rows, shape="uniform"):
    """Rows with two large groups and a tiny one, in three slices."""
    rng = np.random.default_rng(0)
    z = rng.normal(size=rows)
    frame = pd.DataFrame({"p": SHAPES[shape](z, rng), "y": rng.logistic(size=rows) < z})
    frame["g"] = rng.choice(["a", "b", "tiny"], rows, p=[0.6, 0.39, 0.01])
    frame["h"] = rng.choice(["x", "y"], rows)
    frame["region"] = rng.integers(3, size=rows)
    frame["w"] = rng.integers(0, 5, rows) / 2
    return frame


def auc_errors(audit, frame):
    """Return how far each AUC of the audit is from scikit-learn's."""

    def error(auc, rows):
        return abs(auc - roc_auc_score(rows.y, rows.p, sample_weight=rows.w))

    errors = [error(audit.auc, frame)]
    for table in {audit, *audit.marginals.values()}:
        names = list(table._outcomes.groups.names)
        for row in table.groups.to_pylist():
            errors.append(error(row["auc"], frame[(frame[names] == [row[name] for name in names]).all(axis=1)]))
    for region, sliced in audit.by.items():
        errors += auc_errors(sliced, frame[frame.region == region])
    return errors


@pytest.fixture
def result_sizes(monkeypatch):
    """The number of rows in each result that the database has returned."""
    sizes = []
    fetch = Source.fetch

    def counting_fetch(source, query):
        result = fetch(source, query)
        sizes.append(result.num_rows)
        return result

    monkeypatch.setattr(Source, "fetch", counting_fetch)
    return sizes


@pytest.mark.slow_except("narrow")
@pytest.mark.parametrize("shape", SHAPES)
def test_buckets_keep_every_auc_within_the_bound(con, monkeypatch, shape):
    monkeypatch.setattr(score_counts, "MOST_EXACT_SCORES", 1000)
    frame = scored(12_000, shape)
    audit = fairsql.audit(con, store(con, "t", frame), sensitive="g", by="region", weight="w", **ROLES)
    bounds = [ranking.auc_error for ranking in audit._outcomes.rankings.values()]
    assert max(auc_errors(audit, frame)) <= max(bounds) + 1e-12
    assert 0 < max(bounds) < 0.0001
    assert "Every AUC is within 0.0001 of the exact one." in text(audit)
    counted = frame.p[frame.w > 0]
    assert (audit.bands["low"][0].as_py(), audit.bands["high"][-1].as_py()) == (counted.min(), counted.max())


def test_a_wider_bound_is_said(con, monkeypatch):
    monkeypatch.setattr(score_counts, "MOST_EXACT_SCORES", 1000)
    monkeypatch.setattr(score_counts, "_MOST_REFINEMENTS", 0)
    frame = scored(3000, "half rounded")
    audit = fairsql.audit(con, store(con, "t", frame), sensitive="g", weight="w", **ROLES)
    (note,) = [note for note in audit.notes if "except those of 'all rows', 'a'" in note]
    assert 0.0001 < max(auc_errors(audit, frame)) <= float(note.split()[-1].rstrip("."))


@pytest.mark.slow
@pytest.mark.parametrize(("distinct", "exact"), [(100_000, True), (101_000, False)])
def test_auc_is_exact_up_to_100000_distinct_scores(con, distinct, exact):
    frame = scored(250_000)
    frame["p"] = np.floor((frame.p.rank(method="first") - 1) * distinct / len(frame))
    frame = frame.sort_values("p").assign(w=1)  # so that the first rows do not show how many scores there are
    audit = fairsql.audit(con, store(con, "t", pd.concat([frame, frame[:1].assign(p=np.nan)])), sensitive="g", **ROLES)
    assert max(auc_errors(audit, frame)) < (1e-12 if exact else 0.0001)
    assert ("narrow ranges" in text(audit)) != exact


@pytest.mark.slow
@pytest.mark.parametrize(("limit", "entries"), [("ENTRIES_PER_BATCH", 1500), ("MOST_ENTRIES", 500)])
def test_counting_in_batches_changes_nothing(con, monkeypatch, result_sizes, limit, entries):
    frame = scored(3000).query("g != 'tiny'")
    options = {"sensitive": ["g", "h"], "by": "region", "weight": "w", **ROLES}
    at_once = fairsql.audit(con, store(con, "t", frame), **options)
    queries = len(result_sizes)
    monkeypatch.setattr(score_counts, limit, entries)
    in_batches = fairsql.audit(con, "t", **options)
    assert len(result_sizes) > 2 * queries
    assert max(auc_errors(in_batches, frame)) < 1e-12
    assert in_batches.by[1].bands.equals(at_once.by[1].bands)


@pytest.mark.slow
def test_many_slices_are_fetched_a_batch_at_a_time(con, monkeypatch, result_sizes):
    monkeypatch.setattr(score_counts, "MOST_EXACT_SCORES", 1000)
    monkeypatch.setattr(score_counts, "ENTRIES_PER_BATCH", 5000)
    frame = scored(30_000).assign(region=np.arange(30_000) % 100, g="a", w=1)
    audit = fairsql.audit(con, store(con, "t", frame), sensitive="g", by="region", **ROLES)
    assert result_sizes[-8:-1] == [4800] * 6 + [1200]  # the last query sums the scores
    assert max(auc_errors(audit.by[99], frame[frame.region == 99])) < 1e-12


def test_a_band_has_the_selection_rate_of_its_decided_rows(con):
    frame = scored(1000).sort_values("p")
    frame["d"] = np.where(np.arange(1000) % 3 == 0, np.nan, np.arange(1000) % 2)
    frame.iloc[:100, frame.columns.get_loc("d")] = np.nan
    audit = fairsql.audit(con, store(con, "t", frame), decision="d", sensitive="g", **ROLES)
    rates = audit.bands["selection_rate"].to_pylist()
    assert rates[0] is None
    assert rates[1:] == pytest.approx(frame.d.groupby(np.arange(1000) // 100).mean()[1:].tolist())


@pytest.mark.slow
@may_warn("NULL or NaN score")
def test_a_models_infinite_scores_rank_at_the_ends(con, fit, monkeypatch):
    model = fit(people(1000).assign(w=1), **FITS["calibrate_labelled"])
    batch = people(700, 1).assign(w=1)
    batch.loc[:4, "p"] = np.inf
    batch.loc[5:9, "p"] = -np.inf
    rows = model.predict(con, store(con, "batch", batch)).df().dropna(subset="fair_margin")
    expected = roc_auc_score(rows.outcome == "approved", rows.fair_margin.rank())
    assert model.audit(con, "batch").auc == pytest.approx(expected, abs=1e-12)
    monkeypatch.setattr(score_counts, "MOST_EXACT_SCORES", 100)
    monkeypatch.setattr(score_counts, "_BUCKET_BITS", 6)
    for result in (model.audit(con, "batch"), model.check(con, "batch")):
        assert result.auc == pytest.approx(expected, abs=0.0001)
        assert "narrow ranges" in text(result)
