"""Any small audit, however degenerate, is refused in plain words or can be printed, reported and saved."""

import json
from datetime import date

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import fairsql
from fairsql._front.cli import main
from tests.support.expect import may_warn

pytestmark = may_warn("")


def random_table(rng):
    rows = int(rng.choice([1, 2, 4, 12, 40, 120]))

    def column(values, kind, missing=(0, 0, 0.2, 0.9)):
        """Uneven shares often leave a value out, or leave nothing else."""
        shares = rng.dirichlet(np.full(len(values), rng.choice([0.3, 5])))
        is_missing = rng.random(rows) < rng.choice(missing)
        return pa.array([values[i] for i in rng.choice(len(values), rows, p=shares)], kind, mask=is_missing)

    sex = column(["F", "M", "Declined"], pa.string())
    hired = column([True, False], pa.bool_()).to_pylist()
    if rng.random() < 0.3:
        hired = [False if group == "F" else decision for group, decision in zip(sex.to_pylist(), hired, strict=True)]
    scores = [[2, 5], [0.5], [-1e60, 0, 1e-200], rng.normal(size=50).tolist()][rng.integers(4)]
    return pa.table(
        {
            "sex": sex,
            "age": column([20, 39, 40, 65], pa.int64()),
            "hired": pa.array(hired, pa.bool_()),
            "good": column([True, False], pa.bool_()),
            "rating": column(scores, pa.float64()),
            "job": column(["cook", "=clerk", "<b>"], pa.string()),
            "applied": column([date(2024, 12, 31), date(2025, 1, 1), date(2025, 6, 2)], pa.date32()),
            "w": column([0, 0.01, 0.5, 1, 3000], pa.float64(), missing=[0]),
        }
    )


def random_options(rng):
    """Return the same options as keywords and as flags."""
    decision = ({"decision": "hired"}, "--decision hired")
    score = ({"score": "rating"}, "--score rating")
    chosen = [[decision], [score], [decision, score]][rng.integers(3)]
    alternatives = [
        [({"target": "good", "favorable": True}, "--target good --favorable true")] * 2,
        [({"weight": "w"}, "--weight w")],
        [({"control": "job"}, "--control job"), ({"control": ["job", "applied"]}, "--control job,applied")],
        [
            ({"by": "job"}, "--by job"),
            ({"by": "applied", "period": "month"}, "--by applied --period month"),
            ({"by": ["sex", "applied"], "period": "week"}, "--by sex,applied --period week"),
        ],
        [({"unknown": ["Declined"]}, "--unknown Declined")],
        [({"min_share": 0.3}, "--min-share 0.3")],
        [({"reference": {"sex": "F"}}, "--reference sex=F")],
        [({"privileged": "M"}, "--privileged M")] * (rng.random() < 0.2),
        [({"selected": False}, "--selected false")] * (decision in chosen),
        [({"higher_is_better": False}, "--higher-is-better no"), ({"higher_is_better": True}, "--higher-is-better yes")]
        * (score in chosen),
    ]
    chosen += [options[rng.integers(len(options))] for options in alternatives if options and rng.random() < 0.45]
    if rng.random() < 0.3:
        chosen.append(({"sensitive": ["sex", "age"], "bins": {"age": [40]}}, "--sensitive sex,age --bins age=40"))
    else:
        chosen.append(({"sensitive": "sex"}, "--sensitive sex"))
    keywords = {name: value for option, _ in chosen for name, value in option.items()}
    return keywords, [word for _, flags in chosen for word in flags.split()]


def show_and_save(audit, folder):
    for result in (audit, *list(audit.by.values())[:1], *list(audit.marginals.values())[1:]):
        assert "nan" not in str(result).lower().split()
        assert "<table" in result._repr_html_()
        result.report(folder / "audit.html")
        result.save(folder / "audit.xlsx")
        result.save(folder / "audit.csv")


def refuse_constant(name):
    raise AssertionError(f"{name} is not JSON")


@pytest.mark.slow_except("0")
@pytest.mark.parametrize("seed", range(150))
def test_every_result_can_be_shown_and_saved(con, tmp_path, capsys, seed):
    rng = np.random.default_rng(seed)
    path = tmp_path / "t.parquet"
    for _ in range(20):
        pq.write_table(random_table(rng), path)
        keywords, flags = random_options(rng)
        try:
            audit = fairsql.audit(con, path, **keywords)
            break
        except fairsql.FairSQLError:
            continue
    else:
        pytest.fail("Twenty audits in a row were refused.")

    show_and_save(audit, tmp_path)

    gates = "--max-gap 0.1 --min-impact-ratio 0.8 --min-accuracy 0.5 --max-unscored 0.5 --gate"
    with pytest.raises(SystemExit) as ended:
        main(["audit", str(path), *flags, *gates.split(), ["point", "interval"][seed % 2], "--json"])
    document = json.loads(capsys.readouterr().out, parse_constant=refuse_constant)
    assert ended.value.code == (0 if document["ok"] else 1)
    assert (document["rows"], document["four_fifths"]) == (audit.rows, audit.four_fifths)
    assert not document["ok"] or None not in (audit.parity_gap, audit.impact_ratio, audit.accuracy)


@pytest.fixture(scope="module")
def model():
    with duckdb.connect() as con:
        con.execute("""
            CREATE TABLE t AS SELECT ['F', 'M'][i % 2 + 1] AS sex, hash(i) / 2 ** 64 * 6 AS rating,
                hash(i, 1) / 2 ** 64 * 6 < rating AS good FROM range(2000) r(i)
        """)
        return fairsql.fit(con, "t", target="good", favorable=True, sensitive="sex")


@pytest.mark.slow_except("0")
@pytest.mark.parametrize("seed", range(30))
def test_so_can_every_audit_of_a_model(con, tmp_path, model, seed):
    rng = np.random.default_rng(seed)
    pq.write_table(random_table(rng), tmp_path / "t.parquet")
    keywords, _ = random_options(rng)
    names = ("sensitive", "bins", "control", "by", "period", "unknown", "min_share")
    options = {name: keywords[name] for name in names if name in keywords}
    show_and_save(model.audit(con, tmp_path / "t.parquet", **options), tmp_path)
