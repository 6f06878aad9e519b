"""Re-running a day, telling which model decided, other file formats, and comparing two models."""

import csv

import numpy as np
import openpyxl
import pyarrow.parquet as pq
import pytest

import fairsql
from tests.engines.warehouses import after_statement
from tests.support.expect import refused, text
from tests.support.publishing import golden, rows

NIGHTLY = {"if_exists": "append", "replace_by": "region", "keep": ["id", "region"], "model_id": True}


def contents(db):
    return rows(db, "FROM scores ORDER BY ALL")


@pytest.mark.parametrize("joined", [False, True])
def test_ctrl_c_after_the_deletion_loses_nothing(db, model, joined):
    def interrupt():
        raise KeyboardInterrupt

    model.write_scores(db, "training", "scores", **NIGHTLY)
    old = contents(db)
    if joined:
        db.begin()
    with pytest.raises(KeyboardInterrupt), after_statement("DELETE", interrupt):
        golden("blind").write_scores(db, "training", "scores", **NIGHTLY)
    db.commit()
    assert contents(db) == old


def test_a_rerun_keeps_a_unique_key(db, model):
    model.write_scores(db, "training", "scores", **NIGHTLY)
    db.execute("CREATE UNIQUE INDEX one_each ON scores (id)")
    other = golden("blind")
    with pytest.warns(fairsql.FairSQLWarning, match=f"400 were decided by another model, '{model.id}'"):
        other.write_scores(db, "training", "scores", **NIGHTLY | {"replace_by": ["ID", "region"]})
    assert rows(db, "SELECT fair_model, count(*) FROM scores GROUP BY ALL") == [(other.id, 400)]


def test_a_batch_counts_the_rows_that_it_replaces(db, model):
    db.execute("CREATE TABLE days AS SELECT *, nullif(id % 3, 0) AS day FROM training")
    options = {"if_exists": "append", "replace_by": "day", "keep": ["id", "day"]}
    assert model.write_scores(db, "days", "scores", **options).replaced == 0
    assert model.write_scores(db, "days", "scores", **options).replaced == 400
    ((old_rows,),) = rows(db, "SELECT count(*) FROM days WHERE day IS NULL")
    few = fairsql.Query("FROM days WHERE day IS NULL ORDER BY id LIMIT 22")
    with pytest.warns(fairsql.FairSQLWarning, match=f"removed {old_rows} rows of 'scores', and only 22 were written"):
        batch = model.write_scores(db, few, "scores", **options)
    assert f"replaced {old_rows} older rows" in " ".join(str(batch).split())

    # Without a column of models, the table's comment is all that there is to go by.
    with pytest.warns(fairsql.FairSQLWarning, match=f"decided by another model: its comment names '{model.id}'"):
        golden("blind").write_scores(db, few, "scores", **options)
    assert "Some may have been decided by" in str(model.write_scores(db, few, "scores", **options))


@pytest.mark.parametrize(
    ("into", "change", "message"),
    [
        ("scores", {"if_exists": "replace"}, "needs if_exists='append'"),
        ("scores", {"replace_by": "age"}, "'age', which is not among the columns written"),
        ("scores", {"replace_by": []}, "is empty"),
        ("scores.csv", {}, "cannot be appended"),
    ],
)
def test_replace_by_is_refused_where_it_has_no_meaning(db, model, into, change, message):
    with refused(message):
        model.write_scores(db, "training", into, **NIGHTLY | change)


@pytest.mark.slow_except("None")
@pytest.mark.parametrize("keep", [None, "id"])
def test_a_parquet_file_names_the_model_and_the_registry_finds_it(db, model, keep):
    registry = fairsql.Registry(db)
    with refused("no model with the id"):
        registry.find(model.id)
    registry.add("loans", model)
    registry.add("loans", golden("blind"))
    model.write_scores(db, "training", "out.parquet", keep=keep)
    assert registry.find(pq.read_metadata("out.parquet").metadata[b"fairsql_model"].decode()) == model
    with refused("a model's name"):
        registry.find("loans")


def test_text_stays_text_in_a_csv_file_and_a_workbook(db, model):
    notes = ["=1+1", " @x", "007", 'a,"b"\nc']
    db.execute('CREATE TABLE noted AS SELECT *, ?[id + 1] AS "+note", -id::HUGEINT AS debt FROM training', [notes])
    options = {"keep": ["+note", "debt"], "reasons": 1}
    expected = model.predict(db, "noted", **options).fetchall()
    for name in ("out.csv", "out.xlsx"):
        assert model.write_scores(db, "noted", name, **options).rows == 400

    header, *cells = openpyxl.load_workbook("out.xlsx").active.iter_rows()
    assert [tuple(cell.value for cell in row) for row in cells] == expected
    assert {row[0].data_type for row in (header, *cells[:4])} == {"s"}
    with open("out.csv", newline="", encoding="utf-8") as file:  # noqa: PTH123
        header, *lines = csv.reader(file)
    assert [line[0] for line in (header, *lines[:4])] == ["'+note", "'=1+1", "' @x", *notes[2:]]
    assert [(int(line[1]), float(line[2])) for line in lines] == [row[1:3] for row in expected]


@pytest.mark.slow_except("weights-blind")
@pytest.mark.parametrize(("new", "old"), [("weights", "blind"), ("blind", "calibrate"), ("affnb", "awkward_types")])
@pytest.mark.filterwarnings("ignore:The new model selects for")
def test_a_diff_is_the_join_of_two_views(db, new, old):
    weight = "w" if new == "weights" else "1"
    new, old = golden(new), golden(old)
    new.create_view(db, "people", "n")
    old.create_view(db, "people", "o", keep="id", prefix="old_")
    expected = rows(
        db,
        f"""SELECT sum(k), sum(k * up::INT), sum(k * down::INT),
          sum(k * (old_decision IS NULL OR fair_decision IS NULL)::INT),
          weighted_avg(old_decision::INT, k), weighted_avg(fair_decision::INT, k),
          weighted_avg(good, k * up::INT), weighted_avg(good, k * down::INT)
        FROM (SELECT *, {weight} AS k, (lower(trim(outcome)) = 'approved')::INT AS good,
            fair_decision IS TRUE AND old_decision IS NOT TRUE AS up,
            old_decision IS TRUE AND fair_decision IS NOT TRUE AS down
          FROM n JOIN o USING (id))
        GROUP BY upper(trim(sex)) HAVING sum(k) > 0 ORDER BY upper(trim(sex))""",
    )
    diff = new.diff(db, "people", old)
    found = [[*row.values()][1:] for row in diff.groups.to_pylist()]
    np.testing.assert_allclose(np.array(found, float), np.array(expected, float), atol=1e-5)
    assert [diff.rows, diff.gained, diff.lost] == pytest.approx(np.array(expected, float).sum(axis=0)[:3])
    assert "no decision from one model or both" in text(diff)


def test_a_diff_needs_no_label_and_no_group(db):
    db.execute("CREATE VIEW bare AS SELECT * EXCLUDE (sex, outcome) FROM training")
    diff = golden("blind").diff(db, "bare", golden("blind"))
    assert (diff.rows, diff.gained, diff.lost, diff.groups["lost_label_rate"].to_pylist()) == (400, 0, 0, [None])
    with refused("no column 'sex'"):
        golden("blind").diff(db, "bare", golden("affnb"))
    with refused("Model.load"):
        golden("blind").diff(db, "bare", "model.json")


@pytest.mark.slow
def test_the_interval_gate_passes_honest_days_and_fails_a_real_gap(adult, adult_model):
    adult_model.write_scores(adult, "adult", "scored")

    def fails(query):
        adult.execute(f"CREATE OR REPLACE TABLE day AS {query}")
        try:
            adult_model.write_scores(adult, "day", "day_scores", keep=[], **gated)
        except fairsql.GateError as error:
            return "95% interval" in str(error)
        return False

    gated = {"if_exists": "replace", "max_gap": 0.05, "gate": "interval"}
    assert sum(fails(f"FROM adult WHERE rowid // 49 = {day}") for day in range(40)) <= 2
    assert fails("FROM scored WHERE sex = 'Male' OR fair_decision OR rowid % 4 = 0 LIMIT 1000")


@pytest.fixture
def thin_model(db):
    """A model of 16 groups, each of which it selects from a `pay` of 30 out of 0 to 59."""
    db.execute("""
        CREATE TABLE thin AS SELECT sex, race, pay, (pay >= 30) != (pay % 5 = 0) AS good
        FROM unnest(['F', 'M']) s(sex), range(8) r(race), range(60) p(pay)""")
    return fairsql.fit(db, "thin", target="good", favorable=True, sensitive=["sex", "race"], bins={"pay": [30]})


def test_a_batch_does_not_pass_an_interval_gate_because_its_groups_are_thin(db, thin_model):
    gated = {"max_gap": 0.1, "gate": "interval"}
    thin_model.write_scores(db, "thin", "even", **gated)
    db.execute("CREATE TABLE day AS SELECT sex, race, if(sex = 'F' AND pay < 45, 0, pay) AS pay FROM thin")
    assert thin_model.audit(db, "day").parity_gap_interval[0] < 0.1
    with pytest.raises(fairsql.GateError, match=r"gap by sex is 0\.25, .* recalibrate"):
        thin_model.write_scores(db, "day", "uneven", **gated)


@pytest.mark.parametrize(("limit", "noted"), [(0.05, True), (0.2, False)])
def test_a_batch_that_passes_only_for_lack_of_evidence_says_so(db, thin_model, limit, noted):
    day = fairsql.Query("FROM thin WHERE race = 0 AND (sex = 'M' OR pay < 50)")
    batch = thin_model.write_scores(db, day, "day_scores", max_gap=limit, gate="interval")
    assert batch.parity_gap == pytest.approx(30 / 60 - 20 / 50)
    assert ("chance could explain" in " ".join(str(batch).split())) == noted
