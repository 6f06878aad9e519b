"""Each command gives what the library gives."""

import inspect
import io
import re
from pathlib import Path

import duckdb
import pytest

import fairsql
from fairsql import Model
from fairsql._front.cli.app import EXAMPLES
from fairsql._front.cli.flags import flag_of
from tests.support.expect import may_warn
from tests.support.fitting import assert_nearest_rate

DB = "--db hr.duckdb"


@pytest.mark.slow
def test_every_help_has_an_example_that_runs(run, monkeypatch):
    Path("hr.duckdb").unlink()
    for name in ("new.json", "old.json"):
        Path(name).write_bytes(Path("model.json").read_bytes())
    for example in EXAMPLES.values():
        assert f"fairsql {example}" in run(f"{example.split()[0]} --help").out
        command, _, piped_file = example.partition(" < ")
        if piped_file:
            with duckdb.connect() as con:
                con.execute(f"COPY (SELECT 1 AS id, * FROM 'new.csv' LIMIT 1) TO '{piped_file}' (FORMAT json)")
            monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(Path(piped_file).read_bytes())))
        if command != "demo":
            run(command)
    assert "<html" in Path("report.html").read_text()


@pytest.mark.slow
def test_demo(run):
    before = set(Path().iterdir())
    printed = run("demo").out
    assert "Female  16,192          0.109     0.239" in printed
    assert all(f"\n{method} " in printed for method in ("affnb", "cv2nb", "hffnb", "roc", "nb", "nbns"))
    assert set(Path().iterdir()) == before


@pytest.mark.parametrize(
    ("command", "function"),
    [
        *((name, getattr(fairsql, name)) for name in ("fit", "calibrate", "compare", "audit")),
        *((name, getattr(Model, name)) for name in ("sql", "audit", "check")),
        ("view", Model.create_view),
        ("score", Model.write_scores),
        ("import", fairsql.import_file),
    ],
)
def test_every_option_has_its_flag(run, command, function):
    options = [p.name for p in inspect.signature(function).parameters.values() if p.kind is p.KEYWORD_ONLY]
    assert {flag_of(option) for option in options} - {"--progress"} <= set(run(f"{command} --help").out.split())


@may_warn("Ties in the score", "Balancing has", "Too few rows for a cutoff")
@pytest.mark.slow_except("--method afflr --rate best-options0")
@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ("--method afflr --rate best", {"method": "afflr", "rate": "best"}),
        ("--rate 0.3 --tie-break id --exclude age", {"rate": 0.3, "tie_break": "id", "exclude": "age"}),
        ("--constraint equal_opportunity --tolerance 0.05", {"constraint": "equal_opportunity", "tolerance": 0.05}),
        ("--blind --privileged Male", {"blind": True, "privileged": "Male"}),
        ("--sensitive sex,race", {"sensitive": ["sex", "race"]}),
        ("--features age --features '\"education\"'", {"features": ["age", "education"]}),
    ],
)
def test_fit(run, flags, options):
    printed = run(f"fit applicants {DB} {flags} -o new.json --json").json
    with duckdb.connect("hr.duckdb") as con:
        model = fairsql.fit(con, "applicants", **options)
    assert Model.load("new.json") == model
    assert (printed["id"], printed["groups"]) == (model.id, model.groups.to_pylist())


def test_without_a_database_any_name_is_a_file(run):
    Path("applicants.csv").rename("hr.data")
    assert run("fit hr.data").out.startswith(f"fairsql model {Model.load('model.json').id}")


def test_show_and_sql(run):
    model = Model.load("model.json")
    # The shell words a note's option as a flag, and says which commands have it.
    shown = re.sub(r"\(--exclude:.*?\)", "", run("show model.json").out, flags=re.DOTALL)
    assert shown.split() == str(model).replace("exclude=", "--exclude").split()
    assert run("show model.json --scorecard --json").json == model.scorecard.to_pylist()
    assert "Bachelors" in run("show model.json --scorecard").out
    wanted = model.sql("hr.t", dialect="postgres", keep=["id"], prefix="x_", reasons=2)
    assert run("sql model.json hr.t --dialect postgres --keep id --prefix x_ --reasons 2").out == f"{wanted}\n"


@pytest.mark.slow
def test_register_publish_and_roll_back(run):
    def assert_view_selects(rate):
        with duckdb.connect("hr.duckdb") as con:
            found = con.table("decisions").fetchnumpy()
        assert (found["fair_decision"] == (found["fair_margin"] >= 0)).all()
        assert_nearest_rate(found["fair_margin"], rate or (found["income"] == ">50K").mean(), found["sex"])

    assert run(f"models {DB} --json").json == []
    assert run(f"fit applicants --register hiring {DB} --json").json["version"] == 1
    assert run(f"fit applicants --rate 0.5 --register hiring {DB} --json").json["version"] == 2
    assert [entry["version"] for entry in run(f"models {DB} --json").json] == [1, 2]
    run(f"view hiring applicants decisions {DB}")
    assert_view_selects(0.5)
    assert "--replace" in run(f"view hiring@1 applicants decisions {DB}", 2).err
    run(f"view hiring@1 applicants decisions {DB} --replace")
    assert_view_selects(rate=None)


@pytest.mark.slow
def test_score_into_a_file_or_a_table(run):
    assert run("score model.json new.csv -o out.parquet --keep id --json").json["rows"] == 3000
    run(f"score model.json applicants -o second.parquet {DB}")
    run(f"score model.json applicants -o scores --keep id {DB}")
    with duckdb.connect("hr.duckdb") as con:
        assert con.table("scores").order("id").fetchall() == con.read_parquet("out.parquet").order("id").fetchall()


def test_a_failed_gate_writes_nothing(run):
    assert "--max-gap 0" in run("score model.json new.csv -o out.parquet --max-gap 0", 1).err
    assert not Path("out.parquet").exists()


def write_decisions(**cells):
    """Each keyword is a region, with the selected of ten women and of ten men."""
    lines = [
        f"{region},{sex},{'yes' if i < selected else 'no'}\n"
        for region, counts in cells.items()
        for sex, selected in zip("FM", counts, strict=False)
        for i in range(10)
    ]
    Path("decided.csv").write_text("region,sex,hired\n" + "".join(lines))
    return "audit decided.csv --decision hired --sensitive sex"


@pytest.mark.slow
def test_an_audit_gates_each_slice(run):
    audit = write_decisions(north=(2, 8), south=(8, 2))
    assert run(f"{audit} --max-gap 0 --min-impact-ratio 1 --max-unscored 0 --json").json["ok"]
    failed = run(f"{audit} --max-gap 0.5 --by region --json", 1)
    assert "where region is 'north' is 0.6, over --max-gap 0.5" in failed.err
    assert [(part["value"], part["impact_ratio"]) for part in failed.json["by"]] == [("north", 0.25), ("south", 0.25)]
    assert len(failed.json["problems"]) == 2
    run(f"{audit} --max-gap 0.6 --by region -o audit.html")
    assert "north" in Path("audit.html").read_text()


@pytest.mark.parametrize(
    ("cells", "gate"),
    [
        ({"north": (0, 0)}, "--min-impact-ratio 0"),
        ({"north": (5, 5)}, "--min-accuracy 0"),
        ({"north": (5, 5), "south": (5,)}, "--max-gap 1 --by region"),
    ],
)
def test_what_is_undefined_never_passes(run, cells, gate):
    failed = run(f"{write_decisions(**cells)} {gate} --json", 1)
    assert "undefined" in failed.err
    assert failed.json["ok"] is False


@pytest.mark.slow
def test_audit_of_a_model(run, con):
    audit = Model.load("model.json").audit(con, "applicants.csv", sensitive=["sex", "race"])
    printed = run("audit model.json applicants.csv --sensitive sex --sensitive race --json").json
    assert (printed["accuracy"], printed["groups"]) == (audit.accuracy, audit.groups.to_pylist())
    assert printed["marginals"]["race"]["parity_gap"] == audit.marginals["race"].parity_gap


@pytest.mark.slow
def test_check(run, con):
    assert run("check model.json new.csv --json").json["ok"]
    con.sql("SELECT * REPLACE (hours_per_week * 4 AS hours_per_week) FROM 'new.csv'").write_parquet("monthly.parquet")
    failed = run("check model.json monthly.parquet", 1)
    assert "hours_per_week" in failed.err
    assert "FAILED" in failed.out
    run("check model.json monthly.parquet --max-psi none --max-unseen none --max-rate-change 1 --max-gap-rise 1")


def test_compare(run):
    printed = run(f"compare applicants {DB} --methods affnb,nb --folds 2 --fold-by id --json").json
    assert list(printed) == ["affnb", "nb"]
    assert printed["affnb"]["parity_gap"] < printed["nb"]["parity_gap"]


def test_import_takes_the_options_that_an_error_names(run):
    Path("odd.txt").write_text("1.234\t03/05/2024\tn.a.\n7\t04/05/2024\t5\n")
    assert "--columns to `fairsql import`" in run("fit odd.txt", 2).err
    run(rf"import odd.txt odd {DB} --columns a,b,c --separator '\t' --decimal , --date-format %d/%m/%Y --missing n.a.")
    with duckdb.connect("hr.duckdb") as con:
        assert con.sql("SELECT a, month(b), c FROM odd").fetchall() == [(1234, 5, None), (7, 5, 5)]


def test_score_takes_every_output_option_and_a_filter(run):
    flags = "--reasons 1 --reason-labels 'age=Age, in years; 2=b' --probability --scale 600,50,20 --model-id"
    done = run(f"score model.json new.csv -o out.csv --keep id --where 'age < 25' {flags} --undecided out_of_range")
    written = duckdb.sql("FROM 'out.csv'").df()
    assert list(written.columns[-3:]) == ["fair_probability", "fair_score", "fair_model"]
    assert "Age, in years; 2=b" in set(written["fair_reason_1"])
    assert (len(written),) == duckdb.sql("SELECT count(*) FROM 'new.csv' WHERE age < 25").fetchall()[0]
    assert f"wrote {len(written):,} rows" in done.out


def test_sql_takes_a_query(run):
    assert "FROM {{ ref('people') }}" in run("""sql model.json "{{ ref('people') }}" --query""").out


@pytest.mark.slow
def test_diff(run):
    run("fit applicants.csv --rate 0.5 -o new.json")
    found = run("diff new.json applicants.csv model.json --json").json
    assert (found["rows"], found["lost"], found["old_id"]) == (3000, 0, Model.load("model.json").id)
    assert found["gained"] == sum(group["gained"] for group in found["groups"]) > 0
    assert "The order is" in run("diff new.json model.json applicants.csv", 2).err
