"""Which columns and values play which role, and what is said when that is unclear."""

import re

import numpy as np
import pytest

import fairsql
from tests.support.expect import may_warn, never_warns, refused, text, warns
from tests.support.fitting import people, put, scored


def relabel(con, good, bad):
    con.execute(f"CREATE TABLE u AS SELECT * REPLACE (CASE y WHEN 'good' THEN {good} ELSE {bad} END AS y) FROM t")


def renamed(columns, **names):
    return {names.get(name, name): values for name, values in columns.items()}


@pytest.mark.slow
def test_the_summary_marks_the_inferred_roles_only(adult, adult_model):
    assert (adult_model.target, adult_model.favorable, adult_model.sensitive) == ("income", ">50K", ("sex",))
    for role in ("target income", "favorable >50K", "sensitive sex", "privileged Male"):
        assert f"{role} (inferred)" in text(adult_model)
    named = fairsql.fit(adult, "adult", target="income", favorable=">50K", sensitive="sex", privileged="male")
    assert "inferred" not in text(named)
    assert named.id == adult_model.id


@pytest.mark.slow_except("target", "y")
@pytest.mark.parametrize("name", ["target", "Label", "class", "y", "OUTCOME"])
def test_a_labels_name_beats_the_last_column(con, t, name):
    put(con, renamed(t, y=name) | {"flag": t["x1"] > 0})
    assert fairsql.fit(con, "t").target == name


def test_a_labels_name_on_many_values_does_not_count(con, t):
    put(con, renamed(t, x0="class", y="hired"))
    assert fairsql.fit(con, "t").target == "hired"


def test_two_values_in_the_first_rows_are_not_enough(con):
    columns = people(3000)
    put(con, columns | {"y": np.append(columns["y"][:-1], "odd")})
    with refused("No column has exactly two values"):
        fairsql.fit(con, "t")


def test_a_labels_name_that_only_starts_with_two_values_gives_way_to_the_last_column(con):
    columns = people(3000)
    put(con, {"class": np.arange(3000) % 2} | renamed(columns, y="hired"))
    con.execute("UPDATE t SET class = 5 WHERE rowid = 2999")
    assert fairsql.fit(con, "t").target == "hired"


def test_an_unclear_target_lists_the_candidates(con, t):
    put(con, t | {"label": t["x1"] > 0}, "two")
    put(con, renamed(t, y="hired") | {"race": t["x1"] > 0}, "protected_last")
    with refused("'y', 'label'"):
        fairsql.fit(con, "two")
    with refused("two values: 'hired'\\."):
        fairsql.fit(con, "protected_last")


def test_sensitive_is_sex_or_else_the_only_protected_column(con, t):
    put(con, renamed(t, sex="Gender", x0="race"), "sexed")
    put(con, renamed(t, sex="religion"), "one")
    put(con, renamed(t, sex="religion", x0="race"), "two")
    assert fairsql.fit(con, "sexed").sensitive == ("Gender",)
    assert fairsql.fit(con, "one").sensitive == ("religion",)
    with refused("'religion', 'race'"):
        fairsql.fit(con, "two")


@pytest.mark.slow_except("fairsql.fit(con, 't', exclude=['x1'])")
@may_warn("Ties in the score")
@pytest.mark.parametrize(
    "call", ["fairsql.fit(con, 't', exclude=['x1'])", "fairsql.calibrate(con, 't', score='x1', sensitive='team')"]
)
def test_the_suggested_calls_lead_to_a_model(con, t, call):
    put(con, renamed(t, sex="team", y="kind") | {"kind": np.where(t["y"] == "good", "a", "b"), "z": t["x1"]})
    first, model = call, None
    for _ in range(4):
        try:
            model = eval(call)
        except fairsql.FairSQLError as error:
            call = str(error).partition("as in ")[2]
    assert (model.target, model.sensitive) == ("kind", ("team",))
    assert call.partition("(")[0] == first.partition("(")[0]
    assert "x1" not in model.features


@pytest.mark.slow_except(">50K-<=50K")
@pytest.mark.parametrize(
    ("good", "bad"), [(">50K", "<=50K"), ("Approved", "other"), ("accepted", "rejected"), ("pass", "fail")]
)
def test_words_say_which_label_is_favorable(con, t, good, bad):
    relabel(con, repr(good), repr(bad))
    with never_warns("favorable"):
        assert fairsql.fit(con, "u").favorable == good


@pytest.mark.parametrize(("good", "bad"), [("1", "2"), ("'a'", "'b'"), ("'>30 days late'", "'on time'")])
def test_other_labels_are_not_guessed(con, t, good, bad):
    relabel(con, good, bad)
    with refused("Cannot tell which value.*favorable="):
        fairsql.fit(con, "u")


@pytest.mark.slow_except("'yes'-'no'-labels0")
@pytest.mark.parametrize(
    ("good", "bad", "labels"),
    [
        ("'yes'", "'no'", ("yes", "no")),
        ("1", "0", (1, 0)),
        ("1", "-1", (1, -1)),
        ("1.0::DOUBLE", "0.0", (1.0, 0.0)),
        ("true", "false", (True, False)),
    ],
)
def test_truth_values_warn_match_any_spelling_and_come_back_as_written(con, t, good, bad, labels):
    relabel(con, good, bad)
    with warns(re.escape(f"pass favorable={labels[1]!r}")):
        model = fairsql.fit(con, "u")
    for favorable in ("yes", "1", 1, True, np.int64(1)):
        with never_warns("favorable"):
            assert fairsql.fit(con, "u", favorable=favorable).id == model.id
    found = model.predict(con, "u").select("fair_decision, fair_prediction").distinct().order("1 DESC").fetchall()
    assert repr(found) == repr([(True, labels[0]), (False, labels[1])])


def test_labels_1_and_2(con, t):
    relabel(con, 2, 1)
    model = fairsql.fit(con, "u", favorable="2")
    assert (scored(con, model, "u", "prediction") == 1 + scored(con, fairsql.fit(con, "t"))).all()
    with refused("never occurs.*1, 2"):
        fairsql.fit(con, "u", favorable="yes")


def test_wrong_labels_are_listed(con, t):
    with refused("favorable='great' never occurs.*'bad', 'good'"):
        fairsql.fit(con, "t", favorable="great")
    con.execute("UPDATE t SET y = 'odd' WHERE rowid = 7")
    with refused("exactly two values.*'bad', 'good', 'odd'"):
        fairsql.fit(con, "t", target="y")
    con.execute("UPDATE t SET y = 'bad'")
    with refused("exactly two values.*1: 'bad'"):
        fairsql.fit(con, "t", target="y")


def test_labels_and_groups_match_without_blanks_or_case(con, t):
    expected = fairsql.fit(con, "t")
    con.execute("UPDATE t SET y = ' ' || upper(y), sex = lower(sex) || chr(9), x0 = upper(x0) WHERE rowid % 3 = 0")
    assert fairsql.fit(con, "t") == expected


def test_privileged_sets_the_sign_of_the_discrimination_score(con, t):
    found = [fairsql.fit(con, "t", method="nb", privileged=p).audit(con, "t").discrimination_score for p in "MF"]
    assert found[0] == -found[1] > 0.1
    for wrong in ("X", 0):
        with refused("not one of the groups: 'F', 'M'"):
            fairsql.fit(con, "t", privileged=wrong)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "sex"}, "'sex' cannot be the target"),
        ({"features": ["x0", "y"]}, "'y' cannot be a feature"),
        ({"features": ["sex"]}, "'sex' cannot be a feature"),
        ({"tie_break": "y"}, "'y' is the target or sensitive"),
        ({"tie_break": "sex", "blind": True}, "'sex' is the target or sensitive"),
    ],
)
def test_a_column_has_one_role(con, t, options, message):
    with refused(message):
        fairsql.fit(con, "t", **options)
