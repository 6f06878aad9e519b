"""A saved scorecard reads back as the same card, also after a person's tools have been at the file."""

import csv
import subprocess
from datetime import date, datetime, timedelta

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import fairsql
from tests.support.cards import CARD, ROLES, as_table, loans
from tests.support.expect import refused

pytestmark = pytest.mark.filterwarnings("ignore::fairsql.FairSQLWarning")

TEXTS = [
    *("missing", "other", "Special", "special -9", "any", "basepoints", "true", "NULL", "nan", "", None),
    *("a, b", "a", "b", 'say "hi"', "'quoted'", "back\\slash", "[1, 2)", "['x']", "<= 3", "x%,%y", "a;b", "two\nlines"),
    *(
        "=1+1",
        "-5",
        "+1",
        "@home",
        "007",
        "1-3",
        "1/2",
        "1e5",
        "10%",
        "$5",
        "May 5",
        " padded ",
        "Größe",
        "É",
        "é",
        "日本",
    ),
]
COLUMNS = {
    "text": lambda random, level: pa.array(np.array(random.permutation(TEXTS)[:12], dtype=object)[level], pa.string()),
    "many texts": lambda random, level: pa.array([f"t{n}" for n in level * 40 + random.integers(40, size=len(level))]),
    "fractions": lambda random, level: pa.array((level + random.random(len(level))) / 3 - 2),
    "tiny": lambda random, level: pa.array((level + random.random(len(level))) * 1e-9),
    "huge": lambda random, level: pa.array(np.where(level == 11, np.inf, (level + random.random(len(level))) * 1e17)),
    "float32": lambda random, level: pa.array(level / 10, pa.float32()),
    "integers": lambda random, level: pa.array(level * 1000 - 3000),
    "with codes": lambda random, level: pa.array(np.where(level < 2, level - 9, level * 1.5)),
    "zip codes": lambda random, level: pa.array(level * 7919 % 13 - 2),
    "boolean": lambda random, level: pa.array(level > 5),
    "date": lambda random, level: pa.array([date(1969, 6, 1) + timedelta(days=50 * int(n)) for n in level]),
    "time": lambda random, level: pa.array([datetime(2024, 1, 1) + timedelta(seconds=4001 * int(n)) for n in level]),
}
FITS = [
    {"constraint": "none"},
    {"constraint": "none", "min_bin_share": 0.08},
    {"constraint": "none", "scale": (600, 50, 20)},
    {"constraint": "none", "method": "afflr", "monotone": "auto"},
    {"blind": True, "tolerance": 0.1},
]


def awkward_table(kinds, seed, rows=700):
    random = np.random.default_rng(seed)
    merit = random.normal(size=rows)
    columns = {"id": np.arange(rows), "sex": random.choice(["F", "M"], rows)}
    for kind in kinds:
        level = np.clip(np.rint(5.5 + 2 * merit + 2 * random.normal(size=rows)), 0, 11).astype(int)
        values = COLUMNS[kind](random, level)
        columns[kind] = pc.if_else(random.random(rows) < random.choice([0, 0.1]), None, values)
    return pa.table(columns | {"repaid": (merit + random.normal(size=rows) > 0).astype(int)})


def learned(con, table, kinds, options):
    """Return a one-card model, and the options that go with its card."""
    shared = {"special": {"with codes": [-9, -8]}} if "with codes" in kinds else {}
    categorical = [kind for kind in kinds if kind == "zip codes"]
    model = fairsql.fit(con, table, features=kinds, categorical=categorical, **ROLES, **options, **shared)
    return model, shared | {"cutoff": model.groups["cutoff"][0].as_py(), **ROLES}


def outcomes(con, model, table):
    return model.predict(con, table, points=True).order("id").select("fair_points::DOUBLE, fair_decision").fetchall()


@pytest.mark.slow
@settings(max_examples=20)
@given(
    kinds=st.lists(st.sampled_from(list(COLUMNS)), min_size=2, max_size=4, unique=True),
    seed=st.integers(0, 10_000),
    options=st.sampled_from(FITS),
)
@example(kinds=list(COLUMNS), seed=0, options=FITS[0])
def test_a_saved_card_gives_the_same_totals_and_decisions(tmp_path_factory, kinds, seed, options):
    table = awkward_table(kinds, seed)
    with duckdb.connect() as con:
        model, card_options = learned(con, table, kinds, options)
        expected = outcomes(con, model, table)
        for name in ("card.csv", "card.xlsx"):
            model.save_scorecard(path := tmp_path_factory.mktemp("cards") / name)
            assert outcomes(con, fairsql.fit(con, table, scorecard=path, **card_options), table) == expected


@pytest.mark.slow
def test_a_models_own_table_is_a_card(con):
    model = fairsql.fit(con, loans(), features=["income", "bureau", "home"], special=[-9], constraint="none", **ROLES)
    cutoff = model.groups["cutoff"][0].as_py()
    for card in (model.scorecard, model.scorecard.to_pandas()):
        again = fairsql.fit(con, loans(), scorecard=card, cutoff=cutoff, **ROLES)
        assert outcomes(con, again, loans()) == outcomes(con, model, loans())


def resaved(paths, folder, file_type):
    """Open the files in LibreOffice and save them in a folder. CSV is UTF-8, with dates and percentages detected."""
    profile = f"-env:UserInstallation={(folder.parent / 'profile').as_uri()}"
    reading = ["--infilter=CSV:44,34,76,1,,1033,false,true"] if paths[0].suffix == ".csv" else []
    command = ["soffice", profile, "--headless", *reading, "--convert-to", file_type, "--outdir", folder, *paths]
    subprocess.run(command, check=True, capture_output=True, timeout=300)
    return [folder / path.with_suffix("." + file_type.split(":")[0]).name for path in paths]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("suffix", "file_type"),
    [
        (".csv", "csv:Text - txt - csv (StarCalc):44,34,76"),
        (".csv", "xlsx"),
        (".xlsx", "xlsx"),
        (".xlsx", "csv:Text - txt - csv (StarCalc):59,34,76"),
    ],
    ids=["csv", "csv as xlsx", "xlsx", "xlsx as csv with semicolons"],
)
def test_a_card_is_the_same_after_a_spreadsheet_has_saved_it(con, tmp_path, suffix, file_type):
    cases = [
        (fairsql.fit(con, loans(), scorecard=as_table(CARD), cutoff=520, **ROLES), {"cutoff": 520, **ROLES}, loans())
    ]
    for seed, options in enumerate(FITS[:2]):
        table = awkward_table(list(COLUMNS), seed)
        cases.append((*learned(con, table, list(COLUMNS), options), table))
    every_text = pa.table(
        {"id": range(len(TEXTS) * 2), "text": TEXTS * 2, "repaid": [0] * len(TEXTS) + [1] * len(TEXTS)}
    )
    every_text = pa.concat_tables([every_text, every_text.slice(0, 9)])
    plain = {"target": "repaid", "favorable": 1, "sensitive": [], "cutoff": 0}
    cases.append((fairsql.fit(con, every_text, features=["text"], constraint="none", **plain), plain, every_text))

    paths = [tmp_path / f"card{number}{suffix}" for number in range(len(cases))]
    for (model, _, _), path in zip(cases, paths, strict=True):
        model.save_scorecard(path)
    for (model, options, table), path in zip(cases, resaved(paths, tmp_path / "resaved", file_type), strict=True):
        again = fairsql.fit(con, table, scorecard=path, **options)
        assert outcomes(con, again, table) == outcomes(con, model, table)


def written(path, rows, separator=",", encoding="utf-8"):
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=separator).writerows(rows)
    return path


HEADER = ("feature", "bin", "points", "reason")
WITH_COMMAS = [(feature, name, str(points).replace(".", ","), reason) for feature, name, points, reason in CARD]
SPELLINGS = {
    "semicolons": ([HEADER, *CARD], ";"),
    "tabs": ([HEADER, *CARD], "\t"),
    "decimal commas": ([HEADER, *WITH_COMMAS], ";"),
    "decimal commas in quotes": ([HEADER, *WITH_COMMAS], ","),
    "capitals": ([[str(cell or "").upper() for cell in row] for row in (HEADER, *CARD)], ","),
    "a title and an empty row": ([["Our card"], [], HEADER, *CARD[:4], [], *CARD[4:]], ","),
    "another order": ([row[::-1] for row in (HEADER, *CARD[::-1])], ","),
}


@pytest.mark.slow_except("decimal commas")
@pytest.mark.parametrize(("rows", "separator"), SPELLINGS.values(), ids=SPELLINGS)
def test_another_spelling_of_the_file_gives_the_same_model(con, tmp_path, rows, separator):
    cards = [as_table(CARD), written(tmp_path / "card.csv", rows, separator)]
    expected, actual = (fairsql.fit(con, loans(200), scorecard=card, cutoff=520, **ROLES) for card in cards)
    assert actual.id == expected.id


UNCLEAR = {
    "thousands or decimals": ([("income", "under 40", "1,234"), ("income", "40+", "7")], "row 2 .*may group thousands"),
    "two marks": ([("income", "under 40", "1,5"), ("income", "40+", "7.5")], "row 2 .*one decimal mark"),
    "a comma in a cut": ([("income", "under 40,5", "1"), ("income", "40,5+", "7")], "row 2 .*decimal point"),
    "commas in an interval": ([("income", "[0,5, 40,5)", "1"), ("income", "40.5+", "7")], "row 2 .*cannot be read"),
    "a range made a date": ([("income", "under 1", "1"), ("income", "03-Jan", "7")], "row 3 .*cannot be read"),
}


@pytest.mark.parametrize(("rows", "message"), UNCLEAR.values(), ids=UNCLEAR)
def test_what_could_be_misread_is_an_error_that_names_the_files_row(con, tmp_path, rows, message):
    path = written(tmp_path / "card.csv", [HEADER[:3], *rows], ";")
    with refused(message):
        fairsql.fit(con, loans(50), scorecard=path, cutoff=2, **ROLES)


def test_a_file_that_is_no_card_is_an_error_that_names_the_cause(con, tmp_path):
    files = {
        "not in UTF-8": written(tmp_path / "latin.csv", [HEADER, ("home", "Größe", 1, None)], encoding="cp1252"),
        "no column 'points'": written(tmp_path / "short.csv", [("feature", "bin", "score"), ("home", "own", 1)]),
        "No such file": tmp_path / "absent.csv",
    }
    for message, path in files.items():
        with refused(message):
            fairsql.fit(con, loans(50), scorecard=path, cutoff=2, **ROLES)


def test_a_reason_is_saved_as_text_and_not_as_a_formula(con, tmp_path):
    card = as_table([("income", "under 40", 1, "=1+1"), ("income", "40+", 7, None)])
    model = fairsql.fit(con, loans(50), scorecard=card, cutoff=2, **ROLES)
    model.save_scorecard(tmp_path / "card.csv")
    assert "'=1+1" in (tmp_path / "card.csv").read_text(encoding="utf-8")
    assert fairsql.fit(con, loans(50), scorecard=tmp_path / "card.csv", cutoff=2, **ROLES) == model
    with refused(r"saved as \.csv or \.xlsx"):
        model.save_scorecard(tmp_path / "card.txt")
