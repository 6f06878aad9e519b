"""What holds for every table: the same model in any order, exact quantiles, and only aggregates in Python."""

import re
from fractions import Fraction

import duckdb
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fairsql
from fairsql._engines.reader import Reader
from tests.support.expect import may_warn, refused
from tests.support.fitting import METHODS, assert_selects_what_it_says, people, put, scored
from tests.support.reference import nearest_cutoff

# A random table may draw any of them.
any_warning = pytest.mark.filterwarnings("ignore::fairsql.FairSQLWarning")
seeds = st.integers(0, 2**32 - 1)
QUANTILE_OPTIONS = {
    "rate": st.sampled_from([0.01, 0.5, 0.99, "best"]),
    "constraint": st.just("equal_opportunity"),
    "tolerance": st.sampled_from([0, 0.1, 1]),
    "tie_break": st.just("id"),
}
COMMON_OPTIONS = {"weight": st.just("w"), "min_group_size": st.sampled_from([0, 3, 100])}


def messy(rows, seed, groups="FM"):
    """People with continuous, missing and many-valued columns as well."""
    columns, rng = people(rows, seed, groups, features=3), np.random.default_rng(seed)
    amount = np.where(rng.random(rows) < 0.1, np.nan, np.exp(rng.normal(size=rows) + columns["x1"] / 2))
    city = np.char.add("c", (rng.integers(400, size=rows) * rng.random(rows)).astype(int).astype(str))
    return {"id": np.arange(rows), "w": rng.integers(1, 20, size=rows) / 10, "amount": amount, "city": city} | columns


@pytest.mark.slow_except("{}")
@pytest.mark.parametrize(
    "options", [{}, {"method": "afflr", "weight": "w"}, {"rate": "best", "tie_break": "id"}], ids=str
)
def test_the_model_is_the_same_in_any_order_on_any_threads_and_from_parquet(con, tmp_path, options):
    put(con, messy(5000, 0))
    path = tmp_path / "t.parquet"
    con.execute(f"COPY (FROM t ORDER BY amount) TO '{path}' (ROW_GROUP_SIZE 2048)")
    con.execute("CREATE TABLE shuffled AS FROM t ORDER BY hash(id)")
    models = []
    for threads, table in ((1, "t"), (2, "shuffled"), (2, path)):
        con.execute(f"SET threads = {threads}")
        models.append(fairsql.fit(con, table, **options))
    assert models[0] == models[1] == models[2]


def test_adult_from_parquet_is_the_same_model(adult, adult_model, tmp_path):
    adult.execute(f"COPY (FROM adult ORDER BY hash(rowid)) TO '{tmp_path}/adult.parquet'")
    assert fairsql.fit(adult, tmp_path / "adult.parquet").id == adult_model.id


@pytest.mark.slow
def test_the_id_is_of_what_decides_only(con, t):
    model = fairsql.fit(con, "t")
    assert fairsql.fit(con, "t", features=model.features[::-1], privileged="F").id == model.id
    assert fairsql.fit(con, "t", rate=0.5).id != model.id
    with pytest.raises(AttributeError):
        model.method = "nb"


@pytest.mark.slow
@may_warn("Ties in the score")
@any_warning
@settings(max_examples=15)
@given(seeds, st.integers(20, 300), st.integers(1, 3), st.integers(1, 19), st.booleans())
def test_the_sql_quantile_is_numpys(seed, rows, features, twentieths, weighted):
    columns = people(rows, seed, "FMX", features)
    columns["y"][:2] = ["good", "bad"]
    weights = np.random.default_rng(seed).integers(1, 4 if weighted else 2, size=rows)
    with duckdb.connect() as con:
        put(con, {"w": weights} | columns)
        model = fairsql.fit(con, "t", rate=twentieths / 20, weight="w", min_group_size=0)
        margins = np.rint(1000 * scored(con, model, column="margin"))
    for sex in np.unique(columns["sex"]):
        own = columns["sex"] == sex
        expected = nearest_cutoff(margins[own], Fraction(twentieths, 20), weights[own])
        assert min(expected, margins[own].max() + 1) == 0


@pytest.mark.slow
@any_warning
@settings(max_examples=10)
@given(seeds, st.sampled_from(["FM", "FMX", "ABCDEFG"]), st.sampled_from(["affnb", "hffnb", "nb", "nbns"]))
def test_the_scoring_query_selects_what_the_model_says(tmp_path_factory, seed, groups, method):
    path = tmp_path_factory.mktemp("scoring") / "t.parquet"
    with duckdb.connect() as con:
        put(con, messy(400, seed, groups))
        con.execute("UPDATE t SET x0 = upper(x0) || ' ', x1 = NULL WHERE id % 7 = 0")
        con.table("t").write_parquet(str(path))
        model = fairsql.fit(con, path if seed % 2 else "t", method=method, weight="w", exclude="city")
        assert_selects_what_it_says(con, model, "t", "w")
        outputs = [model.predict(con, table, keep="id").fetchall() for table in ("t", path)]
    assert outputs[0] == outputs[1]
    assert [row[0] for row in outputs[0]] == list(range(400))


@st.composite
def tiny_tables(draw):
    rows = draw(st.integers(2, 20))
    rng = np.random.default_rng(draw(seeds))
    columns = {
        "id": np.arange(rows),
        "w": rng.choice([0, 0.5, 1, 7], rows),
        "sex": rng.choice(list(draw(st.sampled_from(["FM", "FMMMM", "FMX"]))), rows),
        "word": rng.choice(["a", "b", ""], rows),
        "p": rng.choice([0.0, 0.25, 0.5, np.nan, rng.normal()], rows),
        "y": rng.choice(["good", "bad", "bad", ""], rows),
    }
    columns["sex"][:2], columns["y"][:2], columns["w"][:2] = ["F", "M"], ["good", "bad"], 1
    return columns


fit_options = st.one_of(
    st.fixed_dictionaries({"method": st.sampled_from(METHODS)}, optional={"smoothing": st.just("laplace")}),
    st.fixed_dictionaries(
        {"method": st.sampled_from(["affnb", "afflr"])},
        optional=QUANTILE_OPTIONS | COMMON_OPTIONS | {"blind": st.just(True)},
    ),
)
calibrate_options = st.fixed_dictionaries({"score": st.just("p")}, optional=QUANTILE_OPTIONS | COMMON_OPTIONS)


def due_refusals(columns, options):
    """What a fit on all these rows has to be refused for, as patterns."""
    weights = columns["w"] if "weight" in options else np.ones(len(columns["w"]))
    rows = pd.DataFrame(columns).assign(weight=weights).query("weight > 0")
    if "score" in options and options.get("rate", "best") != "best" and not needs_labels(options):
        return ["NULL or NaN in every row"] if rows.p.isna().all() else []
    counted = rows.dropna(subset="p") if "score" in options else rows
    sizes, rows = counted.groupby("sex").weight.sum(), rows[rows.y != ""]
    least = options.get("min_group_size")
    small = (sizes < 30) & (sizes < 0.05 * sizes.sum()) if least is None else sizes < least
    favored = sizes.index.isin(counted.sex[counted.y == "good"])
    unfavored = (~favored & ~small).any() or not favored.any()
    two_groups = options.get("method") in ("cv2nb", "roc")
    features = ["id", "w", "word", "p"]
    features = [name for name in features if name not in (options.get("weight"), options.get("tie_break"))]
    due = {
        "NULL or NaN in every row": counted.empty,
        "No row has both a score and a label": (counted.y == "").all() and "rate" not in options,
        "needs exactly two groups": two_groups and len(sizes) > 2,
        "needs two groups large enough": (two_groups and small.any()) or ("blind" in options and sum(~small) < 2),
        "needs both labels in each group": two_groups and (rows.groupby("sex").y.nunique() < 2).any(),
        "needs favorable labels in every group": "constraint" in options and unfavored,
        "no usable feature": "score" not in options and (rows[features].nunique(dropna=False) == 1).all(),
    }
    return [pattern for pattern, holds in due.items() if holds]


def needs_labels(options):
    """To set cutoffs again. A blind model's tolerance lies in its points."""
    return "constraint" in options or ("tolerance" in options and "blind" not in options)


@pytest.mark.slow
@any_warning
@settings(max_examples=40)
@given(tiny_tables(), fit_options | calibrate_options)
def test_tiny_tables_give_a_sound_model_or_the_refusal_that_is_due(columns, options):
    train = fairsql.calibrate if "score" in options else fairsql.fit
    with duckdb.connect() as con:
        put(con, columns)
        if due := due_refusals(columns, options):
            with refused("|".join(due)):
                train(con, "t", sensitive="sex", **options)
            return
        model = train(con, "t", sensitive="sex", **options)
        assert_selects_what_it_says(con, model, "t", options.get("weight", "1"))
        assert model.id in str(model)
        if needs_labels(options):
            with refused("need labels"):
                model.recalibrate(con, "t")
        else:
            fresh = model.recalibrate(con, "t")
            assert fresh.scorecard == model.scorecard
            assert fresh.id in str(fresh)


@pytest.mark.slow
@any_warning
@settings(max_examples=20)
@given(tiny_tables(), fit_options)
def test_tiny_tables_are_held_out_whole_or_refused_for_what_a_fold_lacks(columns, options):
    due = due_refusals(columns, options)
    weights = columns["w"] if "weight" in options else np.ones(len(columns["w"]))
    # Which rows share a fold is the engine's choice, so any fold may lack what these options need.
    possible = [*due, "Without fold . of 2 only one label"]
    if options["method"] in ("cv2nb", "roc"):
        possible.append("needs (two groups large enough|both labels).* without fold")
    if "blind" in options:
        possible.append("needs two groups large enough")
    if "constraint" in options:
        possible.append("needs favorable labels in every group")
    with duckdb.connect() as con:
        put(con, columns)
        try:
            audit = fairsql.cross_validate(con, "t", sensitive="sex", folds=2, **options)
        except fairsql.FairSQLError as error:
            assert re.search("|".join(possible), str(error))
        else:
            assert audit.rows == weights.sum()
            assert 0 <= audit.unscored <= audit.rows


@may_warn("NULL or NaN score", "Ties in the score")
@pytest.mark.slow
@pytest.mark.parametrize(
    "job",
    [
        lambda con: fairsql.fit(con, "t"),
        lambda con: fairsql.fit(con, "t", method="afflr", features=["x0", "x1", "x2"], tie_break="id"),
        # An AUC takes a count for each total of points, and many features would leave most totals empty.
        lambda con: fairsql.fit(con, "t", features=["x0", "x1", "x2"]).audit(con, "t"),
        lambda con: fairsql.cross_validate(con, "t", folds=2, features=["x0", "x1", "x2"]),
        lambda con: fairsql.calibrate(con, "t", score="amount", sensitive="sex", rate="best"),
        lambda con: fairsql.audit(con, "t", decision="y", sensitive="sex"),
    ],
    ids=["fit", "afflr", "model audit", "cross_validate", "calibrate", "audit"],
)
def test_ten_times_the_rows_fetch_hardly_more(con, monkeypatch, job):
    fetch, cells = Reader.fetch, []

    def watched(engine, query):
        found = fetch(engine, query)
        cells[-1] += found.num_rows * found.num_columns
        return found

    monkeypatch.setattr(Reader, "fetch", watched)
    for rows in (20_000, 200_000):  # enough to fill the bins, which bound what is fetched
        put(con, messy(rows, 0))
        con.execute("ALTER TABLE t ADD COLUMN note TEXT; UPDATE t SET note = 'n' || id, w = 1")
        cells.append(0)
        job(con)
    assert 0 < cells[1] < 1.5 * cells[0]
