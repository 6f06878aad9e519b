"""With `stages=`, each step is audited among those who reached the one before."""

import pickle

import numpy as np
import pandas as pd
import pytest

import fairsql
from tests.support.expect import refused
from tests.support.exports import STEPS, assert_equals_pandas, by_person, export

FUNNEL = {"decision": "stage", "stages": STEPS}


def as_columns(table):
    """The steps in columns of four types. Some earlier steps were not recorded, and later ones imply them."""
    step = table["step"]
    recorded = np.random.default_rng(0).random((3, len(table))) < 0.8
    reached = [(step == i) | ((step > i) & recorded[i]) for i in range(3)]
    return table.assign(
        applied=pd.Series(pd.Timestamp("2025-03-01"), table.index).where(reached[0]),
        screened=reached[1].map({True: "Yes", False: "n"}).where(reached[1] | recorded[0]),
        interviewed=reached[2].astype("boolean").where(reached[2] | recorded[0]),
        offered=(step == 3) * 1,
    )


@pytest.mark.slow_except("stage-counting0")
@pytest.mark.parametrize("counting", [{}, {"weight": "w"}, {"person": "who"}])
@pytest.mark.parametrize("decision", ["stage", None])
def test_steps_equal_pandas(con, decision, counting):
    table = as_columns(export(1))
    options = {"sensitive": ["sex", "race"], "control": "job", "by": "site", **counting}
    funnel = fairsql.audit(con, table, decision=decision, stages=STEPS, **options)
    if not decision:
        assert f"left out: {(table['step'].isna() & ((table['w'] > 0) | ('weight' not in counting))).sum()}." in str(
            funnel.notes
        )
        table = table.dropna(subset="step")
        assert funnel.unscored == 0
    if "person" in counting:
        table = by_person(table)
    assert list(funnel.stages) == STEPS[1:]
    for audit, start, goal in [(funnel, 0, 3), *((funnel.stages[STEPS[i]], i - 1, i) for i in (1, 2, 3))]:
        assert_equals_pandas(audit, table, start, goal, ["sex", "race"], **counting)
        assert_equals_pandas(
            audit.by[1].marginals["race"], table[table["site"] == 1], start, goal, ["race"], **counting
        )
    assert funnel.marginals["sex"].stages["offered"].groups == funnel.stages["offered"].marginals["sex"].groups


def test_a_step_is_the_audit_of_those_who_reached_the_one_before(con):
    table = export(2).eval("good = w > 1")
    options = {
        "sensitive": "race",
        "target": "good",
        "favorable": True,
        "reference": "b",
        "unknown": [],
        "control": "job",
    }
    step = pickle.loads(pickle.dumps(fairsql.audit(con, table, **FUNNEL, **options))).stages["interviewed"]
    alone = fairsql.audit(con, table[table["step"] >= 1], decision="stage", selected=STEPS[2:], **options)
    assert step.groups == alone.groups
    assert step.notes[0] == "Selected: reached interviewed, of those who reached screened."


@pytest.mark.slow_except("who")
@pytest.mark.parametrize("person", [None, "who"])
def test_steps_that_nobody_came_to_have_no_figures(con, tmp_path, person):
    table = export(0).query("step == 0 or (step == 1 and site == 1 and sex == 'M')")
    funnel = fairsql.audit(con, table, **FUNNEL, sensitive=["sex", "race"], by="site", control="job", person=person)
    empty = funnel.stages["offered"]
    assert (empty.rows, empty.impact_ratio, empty.four_fifths) == (0, None, "too few to tell")
    assert funnel.stages["interviewed"].by[0].rows == 0
    for audit in (funnel, empty):
        assert str(audit)
        audit.save(tmp_path / "audit.xlsx")
        audit.report(tmp_path / "audit.html")


@pytest.mark.parametrize(("earlier", "later"), [("offered", "screened"), ("interviewed", "applied")])
def test_columns_in_the_wrong_order_are_a_warning(con, earlier, later):
    with pytest.warns(fairsql.FairSQLWarning, match=f"'{later}' is reached in .* but '{earlier}', the step before it"):
        fairsql.audit(con, as_columns(export(0)), sensitive="sex", stages=[earlier, later])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"decision": "stage", "stages": STEPS[1:]}, "holds 'applied', which stages= does not list"),
        ({"decision": "stage", "stages": "applied"}, "takes 2 to 30 steps"),
        ({"decision": "stage", "stages": [*STEPS, "Applied"]}, "each step once"),
        ({**FUNNEL, "selected": "offered"}, "stages= cannot be combined with selected="),
        ({**FUNNEL, "score": "w"}, "stages= cannot be combined with score="),
        ({"stages": ["applied", "job"]}, "must hold dates, or yes and no, and 'job' holds"),
        ({"stages": ["applied", "hired"]}, "no column 'hired', which stages= without decision= needs"),
        ({"decision": "applied"}, "holds dates, not decisions.*stages="),
        ({"decision": "applied", "selected": "yes"}, "holds dates, not decisions"),
    ],
)
def test_refusals(con, options, message):
    with refused(message):
        fairsql.audit(con, as_columns(export(0)), sensitive="sex", **options)
