"""`Audit.table`, `Check.table`, and writing them."""

from datetime import UTC, date, datetime

import duckdb
import pyarrow.parquet as pq
import pytest

import fairsql
from fairsql import FairSQLError
from tests.engines.warehouses import after_statement

pytestmark = pytest.mark.filterwarnings("ignore::fairsql.FairSQLWarning")

MONTHLY = {"by": "applied_on", "period": "month"}
RERUN = {"if_exists": "append", "replace_by": "applied_on"}


@pytest.fixture
def db():
    with duckdb.connect() as con:
        con.execute("""
            CREATE TABLE people AS SELECT
                range AS id, range // 2 AS person,
                if(range % 50 = 0, NULL, DATE '2025-01-01' + (range % 59)::INT) AS applied_on,
                ['F', 'M'][1 + person % 2] AS sex, ['a', 'b''; --', 'c'][1 + person % 3] AS race, range % 4 AS job,
                (range * 37 % 101) + 20 * (sex = 'M')::INT AS pay, pay > 50 AS screened, pay > 80 AS hired,
                true AS applied,
                pay + range % 41 > 85 AS good, 0.5 + range % 3 AS copies,
                0.05 + 0.9 * (person % 2) AS p_m, 1 - p_m AS p_f
            FROM range(1200)""")
        yield con


@pytest.fixture
def model(db):
    return fairsql.fit(db, "people", target="good", favorable=True, sensitive="sex", features=["pay", "job"])


def rows_where(table, **values):
    return [row for row in table.to_pylist() if all(row[name] == value for name, value in values.items())]


def slices_of(result):
    yield {"level": "table", "applied_on": None}, result
    for month, sliced in result.by.items():
        yield {"level": "slice", "applied_on": month}, sliced


@pytest.mark.slow_except("funnel")
@pytest.mark.parametrize(
    "options",
    [
        {"decision": "hired", "sensitive": ["sex", "race"], "target": "good", "score": "pay", "control": "job"},
        {"decision": "hired", "sensitive": "sex", "weight": "copies", "reference": "F"},
        {"stages": ["applied", "screened", "hired"], "sensitive": "sex", "person": "person"},
        {"decision": "hired", "sensitive": "race", "inferred": {"gender": ["p_f", "p_m"]}},
    ],
    ids=["every figure", "weighted", "funnel", "inferred"],
)
def test_every_published_figure_is_the_audits(db, options):
    audit = fairsql.audit(db, "people", **options, **MONTHLY)
    audit.write(db, "fairness")
    published = db.table("fairness").to_arrow_table()
    assert published.drop_columns("run_at").to_pylist() == audit.table.to_pylist()
    assert audit.table.schema == fairsql.audit(db, "people", decision="hired", sensitive="race", **MONTHLY).table.schema
    assert list(audit.by) == [date(2025, 1, 1), date(2025, 2, 1), None]

    compared = 0
    for where, sliced in slices_of(audit):
        for step, stage in [(None, sliced), *sliced.stages.items()]:
            crossed = {"sex / race": stage} if options["sensitive"] == ["sex", "race"] else {}
            for attribute, alone in {**stage.marginals, **crossed}.items():
                rows = rows_where(published, **where, stage=step, attribute=attribute)
                for row, group in zip(rows, alone.groups.to_pylist(), strict=True):
                    assert row["group_name"] == " / ".join(group.pop(name) for name in attribute.split(" / "))
                    assert {name: row[name] for name in group} == group
                    for name in ("rows", "parity_gap", "impact_ratio", "four_fifths", "accuracy", "auc"):
                        assert row[f"overall_{name}"] == getattr(alone, name)
                    assert (row["estimated"], row["unit"]) == (
                        attribute == "gender",
                        "people" if "person" in options else "rows",
                    )
                    assert row["notes"] == " ".join(alone.notes)
                    assert row["impact_ratio_low"] <= row["impact_ratio"] <= row["impact_ratio_high"]
                ends = tuple(min(row[f"impact_ratio_{end}"] for row in rows) for end in ("low", "high"))
                assert ends == alone.impact_ratio_interval
                compared += len(rows)
    assert compared == published.num_rows


def test_every_published_figure_is_the_checks(db, model):
    db.execute("UPDATE people SET pay = pay + 60 WHERE month(applied_on) = 2")
    check = model.check(db, "people", **MONTHLY)
    check.write(db, "drift")
    published = db.table("drift").to_arrow_table()
    assert published.drop_columns("run_at").to_pylist() == check.table.to_pylist()
    assert [sliced.ok for sliced in check.by.values()][:2] == [True, False]
    for where, sliced in slices_of(check):
        rows = rows_where(published, **where)
        groups = sliced.groups.rename_columns({"sex": "group_name"}).to_pylist()
        for row, figures in zip(rows, groups + sliced.features.to_pylist(), strict=True):
            assert {name: row[name] for name in figures} == figures
            assert (row["ok"], row["problems"], row["model"]) == (
                sliced.ok,
                " ".join(sliced.problems) or None,
                model.id,
            )
            assert all(row[name] == getattr(sliced, name[8:]) for name in row if name.startswith("overall_"))


def test_a_models_tables_count_its_knock_outs_and_mark_its_unknown_groups(db):
    db.execute("CREATE VIEW flagged AS SELECT *, id % 7 = 0 AS bankrupt FROM people")
    roles = {"target": "good", "favorable": True, "sensitive": "race", "features": "pay", "tie_break": "id"}
    model = fairsql.fit(db, "flagged", **roles, knockout="bankrupt", unknown="c")
    model.create_view(db, "flagged", "decisions")
    by_hand = """
        SELECT race, count(*), count_if(fair_decision AND NOT bankrupt), if(race = 'c', 'unknown', NULL)
        FROM decisions GROUP BY race ORDER BY race"""
    for result in (model.audit(db, "flagged"), model.check(db, "flagged")):
        rows = rows_where(result.table, attribute="race")
        shown = [(row["group_name"], row["rows"], row["selected"], row["set_aside"]) for row in rows]
        assert shown == db.sql(by_hand).fetchall()


@pytest.mark.slow
def test_a_second_run_adds_no_rows_and_spares_the_slice_of_nulls(db, model):
    def months():
        return db.sql(
            "SELECT level, applied_on, count(*), sum(rows) FROM fairness GROUP BY ALL ORDER BY ALL"
        ).fetchall()

    started = datetime.now(UTC).replace(microsecond=0)
    audit = model.audit(db, "people", **MONTHLY)
    audit.write(db, "fairness", **RERUN)
    first = months()
    audit.write(db, "fairness", **RERUN)
    assert months() == first
    model.audit(db, fairsql.Query("FROM people WHERE month(applied_on) = 1"), **MONTHLY).write(db, "fairness", **RERUN)
    assert months()[:3] == first[:3]
    assert {row["model"] for row in audit.table.to_pylist()} == {model.id}
    assert started <= min(db.table("fairness").to_arrow_table()["run_at"].to_pylist()) <= datetime.now(UTC)
    ((comment,),) = db.sql("SELECT comment FROM duckdb_tables() WHERE table_name = 'fairness'").fetchall()
    assert "even of one row" in comment


def test_an_interrupted_run_leaves_the_old_table_whole(db, model):
    def interrupt():
        raise KeyboardInterrupt

    audit = model.audit(db, "people", **MONTHLY)
    audit.write(db, "fairness")
    old = db.table("fairness").to_arrow_table()
    with pytest.raises(KeyboardInterrupt), after_statement("DELETE", interrupt):
        audit.write(db, "fairness", **RERUN)
    assert db.table("fairness").to_arrow_table() == old


def test_what_would_be_lost_or_mixed_is_refused(db, model):
    audit = model.audit(db, "people")
    audit.write(db, "fairness")
    audit.write(db, "fairness", if_exists="replace")
    for result, into, options, message in [
        (audit, "fairness", {}, "already exists"),
        (audit, "people", {"if_exists": "replace"}, "not a table of fairsql's figures"),
        (audit, "main.people", {"if_exists": "replace"}, "not a table of fairsql's figures"),
        (audit, "fairness", RERUN, "It may be a column of by="),
        (model.audit(db, "people", by="job"), "fairness", {"if_exists": "append"}, "lacks 'job'. Pass the same by="),
    ]:
        with pytest.raises(FairSQLError, match=message):
            result.write(db, into, **options)
    assert db.sql("SELECT count(*) FROM people").fetchall() == [(1200,)]


def test_a_users_column_keeps_its_name_and_type_and_a_file_can_be_written(db, model, tmp_path):
    table = fairsql.Query('SELECT *, job AS "Level", hired AS run_at FROM people')
    audit = model.audit(db, table, by=["Level", "run_at"])
    audit.write(db, tmp_path / "fairness.parquet")
    last = pq.read_table(tmp_path / "fairness.parquet").to_pylist()[-1]
    assert (last["Level"], last["run_at"], last["level_"], type(last["run_at_"])) == (3, True, "slice", datetime)


@pytest.mark.slow
@pytest.mark.parametrize("command", ["audit", "check"])
def test_a_day_that_replaces_its_months_figures_draws_a_warning(db, model, command, recwarn):
    def warnings_of(condition):
        result = getattr(model, command)(db, fairsql.Query(f"FROM people WHERE {condition}"), **MONTHLY)
        recwarn.clear()
        result.write(db, "figures", **RERUN)
        return [str(warning.message) for warning in recwarn]

    january, day = "month(applied_on) = 1", "applied_on = '2025-01-02'"
    month_rows, day_rows = db.execute(f"SELECT count_if({january}), count_if({day}) FROM people").fetchone()
    assert warnings_of("true") == []
    assert warnings_of(january) == []
    (text,) = warnings_of(day)
    assert f"2025-01-01 (from {month_rows} to {day_rows})" in text
    assert warnings_of(january) == []
