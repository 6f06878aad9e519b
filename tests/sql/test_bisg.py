"""sql/bisg.sql, against the package surgeo on the census tables that it ships, and on names made to be awkward."""

from importlib.resources import files
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pytest

import fairsql

SCRIPT = (Path(__file__).parents[2] / "sql" / "bisg.sql").read_text()
GROUPS = ["white", "black", "api", "aian", "multiple", "hispanic"]


@pytest.mark.slow
@pytest.mark.parametrize("level", ["ZCTA", "TRACT"])
def test_it_agrees_with_surgeo(level):
    import surgeo

    data = files("surgeo") / "data"
    names = pd.read_csv(data / "prob_race_given_surname_2010.csv", keep_default_na=False)
    keys = ["zcta5"] if level == "ZCTA" else ["state", "county", "tract"]
    places = pd.read_csv(data / f"prob_{level.lower()}_given_race_2010.csv", dtype=dict.fromkeys(keys, str))
    places["place"] = places[keys].sum(axis=1)
    # surgeo also cuts JR, SR, III and IV from the end of a name that is one word, such as YANIV.
    plain = names[~names["name"].str.contains(r"(?:JR|SR|III|IV)$| ")]
    where = places.dropna().sample(5000, random_state=0).reset_index(drop=True)
    surnames = plain["name"].sample(5000, random_state=0).reset_index(drop=True).str.title()
    surnames[::7] += " Jr."
    model = surgeo.SurgeoModel(level)
    if level == "TRACT":
        # For tracts, surgeo multiplies by P(group | tract), which counts each group's size twice.
        model._PROB_GEO_GIVEN_RACE = places.set_index(keys).drop(columns="place")
    expected = model.get_probabilities(surnames, where["zcta5"] if level == "ZCTA" else where[keys])
    expected = expected[["white", "black", "api", "native", "multiple", "hispanic"]].to_numpy()

    with duckdb.connect() as con:
        con.register("names", names)
        con.register("census_places", places.rename(columns={"native": "aian"}))
        con.register("applicants", pd.DataFrame({"id": range(5000), "surname": surnames, "place": where["place"]}))
        con.execute("""
            CREATE TABLE census_surnames AS SELECT name, 100 * white AS pctwhite, 100 * black AS pctblack,
                100 * api AS pctapi, 100 * native AS pctaian, 100 * multiple AS pct2prace, 100 * hispanic AS pcthispanic
            FROM names
        """)
        con.execute(SCRIPT)
        actual = con.sql("FROM bisg ORDER BY id").df()
    has_both = (actual["bisg_basis"] == "surname and place").to_numpy()
    assert has_both.mean() > 0.98
    assert np.isnan(expected[~has_both]).all()
    np.testing.assert_allclose(actual[GROUPS][has_both], expected[has_both], atol=1e-9)


@pytest.fixture(scope="module")
def bisg():
    """A function that gives one applicant's probabilities and their basis, from a census of two places."""
    con = duckdb.connect()
    con.execute("""
        CREATE TABLE census_surnames AS FROM (VALUES
            ('OBRIEN', '90', '4', '2', '1', '1', '2'), ('DELACRUZ', '5', '1', '20', '1', '3', '70'),
            ('NUNEZ', '4', '1', '1', '0', '0', '94'), ('YANIV', '80', '(S)', '(S)', '0', '0', '10'),
            ('WU', '0', '0', '100', '0', '0', '0'), ('ALL OTHER NAMES', '60', '10', '10', '1', '4', '15')
        ) AS t(name, pctwhite, pctblack, pctapi, pctaian, pct2prace, pcthispanic);
        CREATE TABLE census_places AS FROM (VALUES
            ('02134', 50, 10, 20, 5, 5, 10), ('60621', 50, 90, 0, 5, 5, 30), ('99999', 0, 0, 0, 0, 0, 0)
        ) AS t(place, white, black, api, aian, multiple, hispanic);
        CREATE TABLE applicants (surname VARCHAR, place VARCHAR);
    """)
    con.execute(SCRIPT)

    def one(surname, place):
        con.execute("DELETE FROM applicants; INSERT INTO applicants VALUES (?, ?)", [surname, place])
        ((*probabilities, basis),) = con.sql("SELECT * EXCLUDE (surname, place) FROM bisg").fetchall()
        return probabilities, basis

    one.con = con
    yield one
    con.close()


def test_it_follows_bayes_rule(bisg):
    odds = np.array([90, 4, 2, 1, 1, 2]) * [0.5, 0.1, 1, 0.5, 0.5, 0.25]
    assert bisg("OBRIEN", "02134") == (pytest.approx(odds / odds.sum()), "surname and place")


@pytest.mark.parametrize(
    ("written", "listed"),
    [
        (" o'Brien, Jr. ", "OBRIEN"),
        ("Núñez III", "NUNEZ"),
        ("De la Cruz", "DELACRUZ"),
        ("Nunez-O'Brien", "NUNEZ"),
        ("Unlisted-Wu", "WU"),
    ],
)
def test_a_name_is_found_however_it_is_written(bisg, written, listed):
    assert bisg(written, "02134") == bisg(listed, "02134") != bisg("Unlisted", "02134")


@pytest.mark.parametrize("place", ["2134", "02134-1001", "021341001", "2134.0"])
def test_a_zip_code_is_found_however_it_is_written(bisg, place):
    assert bisg("OBRIEN", place) == bisg("OBRIEN", "02134")


def test_what_is_not_listed_leaves_the_other_to_decide(bisg):
    assert bisg("Yaniv", None) == (pytest.approx([0.8, 0.05, 0.05, 0, 0, 0.1]), "surname")
    assert bisg("Unlisted", "99999") == (pytest.approx([0.6, 0.1, 0.1, 0.01, 0.04, 0.15]), "surname")
    assert bisg("Wu", "60621") == ([0, 0, 1, 0, 0, 0], "surname")
    assert bisg(" ", "02134") == (pytest.approx([0.5, 0.1, 0.2, 0.05, 0.05, 0.1]), "place")
    assert bisg(None, "12345") == ([None] * 6, None)


def test_an_audit_reads_the_view(bisg):
    bisg(None, None)
    bisg.con.execute("INSERT INTO applicants VALUES ('Wu', '02134'), ('Nunez', '60621')")
    decided = fairsql.Query("SELECT *, place = '02134' AS approved FROM bisg")
    audit = fairsql.audit(bisg.con, decided, decision="approved", inferred={"race": GROUPS})
    assert (audit.rows, audit.unknown_group, audit.four_fifths) == (3, 1, "too few to tell")
