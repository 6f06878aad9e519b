"""The tables and the fits behind the model files in this folder, which has a subfolder for each format.

A released file is never written again: every later release must load it and decide as it did.
"""

import hashlib
import json
from pathlib import Path

import fairsql

FOLDER = Path(__file__).parent
TYPES = {
    "id": "INTEGER",
    "sex": "VARCHAR",
    "region": "VARCHAR",
    "age": "INTEGER",
    "job": "VARCHAR",
    "income": "DOUBLE",
    "ratio": "FLOAT",
    "price": "DECIMAL(8, 2)",
    "owner": "BOOLEAN",
    "born": "DATE",
    "seen": "TIMESTAMPTZ",
    "level": "DOUBLE",
    'größe "x".y': "VARCHAR",
    "w": "DOUBLE",
    "p": "DOUBLE",
    "repaid": "BOOLEAN",
    "outcome": "VARCHAR",
}
LABELS = {"target": "outcome", "favorable": "approved", "sensitive": "sex"}
USUAL = LABELS | {"features": ["age", "job", "income", "owner"]}
AWKWARD = ["ratio", "price", "born", "seen", "level", 'größe "x".y']


def fit(table="training", **options):
    return lambda con: fairsql.fit(con, table, **USUAL | options)


def calibrate(**options):
    return lambda con: fairsql.calibrate(con, "training", score="p", **{"sensitive": "sex"} | options)


def recalibrated(make, **options):
    return lambda con: make(con).recalibrate(con, "people", **options or {"rate": 0.25})


# The files of format 1.
CASES = {
    **{method: fit(method=method) for method in ["affnb", "cv2nb", "hffnb", "roc", "nb", "nbns", "afflr"]},
    "laplace": fit(smoothing="laplace"),
    "best_rate": fit(rate="best"),
    "blind": fit(blind=True),
    "tie_break": fit(features=["owner", "job"], tie_break="id"),
    "equal_opportunity": fit(constraint="equal_opportunity"),
    "tolerance": fit(tolerance=0.05),
    "pooled_groups": fit(sensitive=["sex", "region"]),
    "weights": fit(weight="w"),
    "awkward_types": fit(target="repaid", favorable=True, features=AWKWARD, categorical="level"),
    "other_bin": fit(categorical="income"),
    "calibrate": calibrate(**LABELS),
    "calibrate_unlabelled": calibrate(rate=0.3, tie_break="id"),
    "recalibrated": recalibrated(fit()),
    "recalibrated_blind": recalibrated(fit(blind=True)),
}

_AGAIN = ["affnb", "cv2nb", "roc", "afflr", "blind", "tie_break", "pooled_groups", "weights", "awkward_types"]
_WITH_MONTHS = ["age", "job", "months"]
CASES_OF_FORMAT_2 = {
    **{name: CASES[name] for name in [*_AGAIN, "calibrate", "calibrate_unlabelled"]},
    "blind_ratio": fit(blind=True, min_impact_ratio=0.8),
    "blind_many_groups": fit(blind=True, sensitive=["sex", "owner"], features=["age", "job", "income", "p"]),
    "blind_monotone": fit(blind=True, method="afflr", monotone={"income": "up"}, min_impact_ratio=0.8),
    "no_constraint": fit(constraint="none"),
    "monotone": fit(monotone={"income": "up", "age": "auto"}),
    # Nobody in training is under 10.
    "given_bins": fit(bins={"age": [10, 35, 50], "job": [["clerk", "driver"], ["nurse"]]}),
    "binned_groups": fit(sensitive="age", bins={"age": [40]}, features=["job", "income", "owner"]),
    # Nobody in training has the code -8.
    "special": fit("history", features=_WITH_MONTHS, special={"months": [-9, -8]}),
    "partly_labelled": fit("history", features=_WITH_MONTHS, target="known_outcome"),
    "min_bin_share": fit(min_bin_share=0.2),
    "places": fit(places=100, tie_break="id"),
    "min_impact_ratio": fit(min_impact_ratio=0.9),
    "equalized_odds": fit(constraint="equalized_odds", tolerance=0.1),
    "cost_ratio": fit(rate="best", cost_ratio=3),
    "calibrate_lower_is_better": calibrate(higher_is_better=False, places=120),
    "recalibrated_places": recalibrated(fit(), places=80),
}


def create_tables(con):
    """`people` ends with rows that `training` lacks: unknown groups, unseen values and other spellings."""
    con.execute(
        "CREATE TABLE people AS FROM read_csv(?, columns = ?, header = true)", [str(FOLDER / "people.csv"), TYPES]
    )
    con.execute("CREATE TABLE training AS FROM people WHERE id < 400")


def create_tables_of_format_2(con):
    """Add `history`, which has a code and rows with no label, and `applicants`, which ends with doubtful rows."""
    con.execute("""
        CREATE TABLE applicants AS
        SELECT *, if(id % 9 = 0, -9, id % 50) AS months,
               if(age < 55 AND job <> 'driver', outcome, NULL) AS known_outcome
        FROM people;
        CREATE TABLE history AS FROM applicants WHERE id < 400;
        INSERT INTO applicants (id, sex, region, age, job, income, owner, months, p) VALUES
            (1000, 'F', 'south', NULL, NULL, NULL, NULL, NULL, 0.5),
            (1001, 'M', 'north', 500, 'clerk', 30000, true, 12, 0.5),
            (1002, 'F', 'north', 5, 'nurse', 30000, true, 12, 40),
            (1003, 'M', 'south', 40, 'nurse', 30000, false, -8, 0.5),
            (1004, 'F', 'south', 70, 'clerk', -1e9, false, -7, 0.5),
            (1005, NULL, 'south', 40, 'clerk', 30000, false, 12, 0.5)
    """)


_STATUS_LETTERS = {
    "ok": ".",
    "unknown_group": "G",
    "pooled_group": "P",
    "unseen_value": "V",
    "missing_score": "S",
    "mostly_missing": "M",
    "out_of_range": "R",
}


def decided(con, model, table="people"):
    """A character a row for decisions and statuses, and a digest of the margins and predictions."""
    rows = model.predict(con, table, keep="id").order("id").fetchall()
    _, margins, decisions, predictions, statuses = zip(*rows, strict=True)
    return {
        "id": model.id,
        "decisions": "".join({True: "1", False: "0", None: "-"}[decision] for decision in decisions),
        "statuses": "".join(_STATUS_LETTERS[status] for status in statuses),
        "digest": hashlib.sha256(json.dumps([margins, predictions]).encode()).hexdigest(),
    }


def expected():
    """What `decided` gave for each file of format 1. Later formats have this in their release's recordings."""
    return json.loads((FOLDER / "decisions.json").read_text())
