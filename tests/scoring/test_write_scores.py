from collections import Counter
from pathlib import Path

import duckdb
import pytest

from fairsql import FairSQLError, GateError
from tests.support.publishing import golden, names, rows

both = pytest.mark.parametrize("into", ["scores", "scores.parquet"])


def written(con, into):
    return rows(con, f"SELECT COLUMNS(*)::TEXT FROM '{into}' ORDER BY ALL")


def leftovers(con):
    return [name for name in [*names(con), *map(str, Path().iterdir())] if name.startswith(("_fs_", "."))]


@pytest.mark.slow_except("output0-scores", "output1-scores.parquet")
@both
@pytest.mark.parametrize("output", [{}, {"keep": "id"}, {"keep": [], "prefix": "", "reasons": 2}])
def test_it_writes_what_predict_gives_and_counts_it(db, model, into, output):
    batch = model.write_scores(db, "people", into, **output)
    model.predict(db, "people", **output).create("predicted")
    assert db.sql(f"FROM '{into}'").columns == db.table("predicted").columns
    assert written(db, into) == written(db, "predicted")

    scored = model.predict(db, "people", keep="sex").select("upper(trim(sex)), fair_decision, fair_status").fetchall()
    rates = {sex: [d for s, d, _ in scored if s == sex] for sex in "FM"}
    rates = {sex: sum(decisions) / len(decisions) for sex, decisions in rates.items()}
    assert (batch.rows, batch.unscored) == (440, 5)
    assert batch.statuses == Counter(status for *_, status in scored)
    assert {row["sex"]: row["selection_rate"] for row in batch.groups.to_pylist()} == rates | {"X": None}
    assert batch.parity_gap == abs(rates["F"] - rates["M"])
    assert f"{model.id} wrote 440 rows to {into}" in repr(batch)
    assert not leftovers(db)


@both
def test_an_output_is_replaced_only_on_request(db, model, into):
    model.write_scores(db, "people", into, if_exists="replace")
    with pytest.raises(FairSQLError, match="already exists"):
        model.write_scores(db, "training", into)
    assert len(written(db, into)) == 440
    model.write_scores(db, "training", into, if_exists="replace", keep="id")
    assert len(written(db, into)) == 400


def test_append_matches_columns_by_name_and_checks_types(db, model):
    model.write_scores(db, "training", "scores", if_exists="append", keep=["id", "age"])
    assert model.write_scores(db, "people", "scores", if_exists="append", keep=["age", "id"]).rows == 440
    assert rows(db, "SELECT count(*), max(id) FROM scores") == [(840, 439)]
    db.execute("CREATE VIEW halves AS SELECT * REPLACE (age + 0.5::DOUBLE AS age) FROM people")
    for table, keep, message in [
        ("people", ["id"], "the scores lack 'age'"),
        ("people", ["id", "age", "job"], "it lacks 'job'"),
        ("halves", ["id", "age"], "'age' is INTEGER there and DOUBLE"),
    ]:
        with pytest.raises(FairSQLError, match=message):
            model.write_scores(db, table, "scores", if_exists="append", keep=keep)
    assert len(written(db, "scores")) == 840


def test_an_append_that_breaks_a_constraint_adds_nothing(db, model):
    model.write_scores(db, "training", "scores", keep="id")
    db.execute("CREATE UNIQUE INDEX one_each ON scores (id)")
    with pytest.raises(FairSQLError, match="Constraint"):
        model.write_scores(db, "people", "scores", if_exists="append", keep="id")
    assert (len(written(db, "scores")), leftovers(db)) == (400, [])


@pytest.mark.slow_except("t-append")
@pytest.mark.parametrize(("into", "if_exists"), [("t", "replace"), ("t", "append"), ("t.parquet", "replace")])
def test_a_failed_gate_or_query_leaves_the_old_output(db, model, into, if_exists):
    options = {"if_exists": if_exists, "keep": "id"}
    batch = model.write_scores(db, "people", into, **options)
    old = written(db, into)
    db.execute("CREATE VIEW broken AS FROM people WHERE id < 430 OR error('lost')")
    with pytest.raises(GateError, match=r"Nothing was written.*'F'"):
        model.write_scores(db, "people", into, max_gap=batch.parity_gap * 0.999, **options)
    with pytest.raises(GateError, match="5 of 440 rows"):
        model.write_scores(db, "people", into, max_unscored=0.011, **options)
    with pytest.raises(FairSQLError, match="lost"):
        model.write_scores(db, "broken", into, **options)
    assert (written(db, into), leftovers(db)) == (old, [])
    assert model.write_scores(db, "people", into, max_gap=batch.parity_gap, max_unscored=5 / 440, **options).rows == 440


@both
def test_gates_judge_the_very_rows_written(db, model, into):
    db.execute("CREATE VIEW moving AS FROM people WHERE random() < 0.5")
    batch = model.write_scores(db, "moving", into, keep="id")
    query = f"SELECT avg(fair_decision::INT) r FROM '{into}' JOIN people USING (id) GROUP BY upper(trim(sex))"
    assert rows(db, f"SELECT max(r) - min(r) FROM ({query})") == [(pytest.approx(batch.parity_gap),)]
    assert len(written(db, into)) == batch.rows


@pytest.mark.slow_except("scores.parquet")
@both
def test_what_is_undefined_never_passes(db, model, into):
    db.execute("CREATE VIEW women AS FROM people WHERE sex IN ('F', 'X'); CREATE VIEW nobody AS FROM people LIMIT 0")
    for table, gate in [("women", "max_gap"), ("nobody", "max_gap"), ("nobody", "max_unscored")]:
        with pytest.raises(GateError, match="undefined"):
            model.write_scores(db, table, into, **{gate: 1})
    batch = model.write_scores(db, "nobody", into, keep="id")
    assert (batch.rows, batch.parity_gap, batch.selection_rate, written(db, into)) == (0, None, None, [])
    assert "0 rows" in repr(batch)


def test_a_blind_model_needs_the_group_only_for_the_gap(db):
    model = golden("blind")
    db.execute("CREATE VIEW anonymous AS SELECT * EXCLUDE (sex) FROM people")
    with pytest.raises(FairSQLError, match="needs 'sex'"):
        model.write_scores(db, "anonymous", "a", max_gap=0.5)
    alone, grouped = model.write_scores(db, "anonymous", "a"), model.write_scores(db, "people", "b", keep="id")
    assert (alone.parity_gap, alone.selection_rate) == (None, grouped.selection_rate)
    assert grouped.parity_gap == model.audit(db, "people").parity_gap


@pytest.mark.slow_except("awkward_types-scores")
@both
@pytest.mark.parametrize("name", ["weights", "pooled_groups", "calibrate", "awkward_types"])
def test_the_summary_agrees_with_the_audit(db, name, into):
    model = golden(name)
    batch, audit = model.write_scores(db, "people", into, keep="id"), model.audit(db, "people")
    assert batch.groups == audit.groups.select(batch.groups.column_names)
    assert (batch.rows, batch.parity_gap) == (440, audit.parity_gap)


@pytest.mark.slow_except(
    'SELECT 1-people-shop.main."PEOPLE"',
    "SELECT 1-l*.parquet-in/a.parquet",
    "SELECT 1-in/**/*.parquet-in/deep/new.parquet",
)
@pytest.mark.parametrize(
    ("setup", "table", "into"),
    [
        ("SELECT 1", "people", 'shop.main."PEOPLE"'),
        ("CREATE VIEW u AS FROM people; CREATE VIEW v AS WITH people AS (FROM u) FROM people", "v", "people"),
        ("CREATE VIEW v AS WITH people AS (FROM people) FROM people", "v", "people"),
        ("CREATE VIEW v AS FROM people WHERE id IN (SELECT id FROM training)", "v", "training"),
        ("CREATE MACRO m() AS TABLE FROM people; CREATE VIEW v AS FROM m()", "v", "people"),
        ("CREATE VIEW v AS FROM query_table('people')", "v", "people"),
        ("SELECT 1", "in/a.parquet", "in/../in/a.parquet"),
        ("SELECT 1", "link.parquet", "in/a.parquet"),
        ("SELECT 1", "l*.parquet", "in/a.parquet"),
        ("SELECT 1", "in/a.parquet", "link.parquet"),
        ("SELECT 1", "in/*.parquet", "in/new.parquet"),
        ("SELECT 1", "in/*.parquet", "linked/new.parquet"),
        ("SELECT 1", "in/**/*.parquet", "in/deep/new.parquet"),
        ("CREATE VIEW v AS FROM 'in/a.parquet'", "v", "in/a.parquet"),
        ("SET VARIABLE p = 'in/a'; CREATE VIEW v AS FROM read_parquet(getvariable('p') || '*')", "v", "in/a.parquet"),
    ],
)
def test_it_never_overwrites_its_own_source(db, model, setup, table, into):
    Path("in/deep").mkdir(parents=True)
    db.execute("COPY people TO 'in/a.parquet'")
    Path("link.parquet").symlink_to("in/a.parquet")
    Path("linked").symlink_to("in")
    db.execute(setup)
    with pytest.raises(FairSQLError, match="read by the source"):
        model.write_scores(db, table, into, if_exists="replace")
    assert db.sql("FROM 'in/a.parquet'").columns == db.table("people").columns == db.table("training").columns


def test_namesakes_of_the_source_can_be_written(db, model):
    Path("sex=X [1]").mkdir()
    db.execute("CREATE SCHEMA bi; COPY people TO 'people.parquet'")
    assert model.write_scores(db, "people", "bi.people").rows == 440
    assert model.write_scores(db, "*.parquet", Path("sex=X [1]/people.parquet"), keep="id").groups.num_rows == 3


@pytest.mark.slow_except(
    "out.tsv-options0-Parquet", "absent.out-options4-no schema 'absent'", "out-options8-from 0 to 1"
)
@pytest.mark.parametrize(
    ("into", "options", "message"),
    [
        ("out.tsv", {}, "Parquet"),
        ("./shop.duckdb", {"if_exists": "replace"}, "Parquet"),
        ("out.parquet", {"if_exists": "append"}, "cannot be appended"),
        ("absent/out.parquet", {}, "no folder"),
        ("absent.out", {}, "no schema 'absent'"),
        ("v", {"if_exists": "replace"}, "is a view"),
        ("out", {"if_exists": "overwrite"}, "not one of"),
        ("out", {"max_gap": 5}, "from 0 to 1"),
        ("out", {"max_unscored": float("nan")}, "from 0 to 1"),
        ("out", {"max_unscored": 0}, "no decision"),
    ],
)
def test_a_refusal_leaves_the_callers_transaction_as_it_was(db, model, into, options, message):
    db.execute("BEGIN; CREATE VIEW v AS SELECT 1")
    with pytest.raises(FairSQLError, match=message):
        model.write_scores(db, "people", into, **options)
    db.commit()
    assert (names(db), leftovers(db)) == (["people", "training", "v"], [])


@pytest.mark.parametrize(("if_exists", "total"), [("replace", 440), ("append", 840)])
def test_a_table_follows_the_callers_transaction(db, model, if_exists, total):
    model.write_scores(db, "training", "scores", keep="id")
    db.begin()
    model.write_scores(db, "people", "scores", if_exists=if_exists, keep="id")
    assert (len(written(db, "scores")), len(written(db.cursor(), "scores")), leftovers(db)) == (total, 400, [])
    db.rollback()
    assert len(written(db, "scores")) == 400


def test_a_read_only_connection_writes_only_files(db, model):
    db.close()
    with duckdb.connect("shop.duckdb", read_only=True) as con:
        assert model.write_scores(con, "people", "scores.parquet", keep="id").rows == 440
        with pytest.raises(FairSQLError, match="read-only"):
            model.write_scores(con, "people", "scores")


@pytest.mark.parametrize("locked", [False, True])
def test_the_connection_is_taken_and_left_as_users_have_it(db, model, locked):
    db.execute(f"SET enable_progress_bar = true; SET lock_configuration = {locked}")
    db.execute("SELECT count(*) FROM people").fetchone()
    model.write_scores(db, "people", "scores")
    with pytest.raises(GateError):
        model.write_scores(db, "people", "more", max_gap=0)
    assert rows(db, "SELECT current_setting('enable_progress_bar')") == [(True,)]


def test_a_gap_on_the_limit_passes_though_its_double_is_above_it(db, model):
    model.predict(db, "training").create("scored")
    cells = [("F", True, 3), ("F", False, 7), ("M", True, 4), ("M", False, 6)]
    parts = (f"(FROM scored WHERE sex = '{sex}' AND fair_decision = {yes} LIMIT {n})" for sex, yes, n in cells)
    db.execute(f"CREATE TABLE twenty AS {' UNION ALL '.join(parts)}")
    assert model.write_scores(db, "twenty", "scores", keep="id", max_gap=0.1).parity_gap == 0.4 - 0.3 > 0.1
