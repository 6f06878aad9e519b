"""Where the median score stands in for a decision, ties at the median must not hide a gap."""

import pandas as pd
import pytest

import fairsql
from fairsql._audit.gates import failures
from fairsql._front.cli import main
from tests.support.audit_tables import store
from tests.support.expect import may_warn, text, warns

pytestmark = may_warn("So many rows have the median")
LIMITS = [{"max_gap": 0.05}, {"min_impact_ratio": 0.8}]
TWO_RATINGS = {"F": {2: 700, 5: 300}, "M": {2: 100, 5: 900}}
# Equal shares lie above the median of 4, and there are enough of them for a verdict.
THREE_RATINGS = {"F": {2: 1500, 4: 300, 5: 1200}, "M": {2: 100, 4: 1700, 5: 1200}}


def ratings(by_sex):
    rows = [(sex, rating) for sex, counts in by_sex.items() for rating, count in counts.items() for _ in range(count)]
    return pd.DataFrame(rows, columns=["sex", "rating"])


@pytest.mark.parametrize("by_sex", [TWO_RATINGS, THREE_RATINGS])
@pytest.mark.parametrize("sign", [1, -1])
def test_ties_that_hide_a_gap_fail_the_gates(con, by_sex, sign):
    store(con, "t", ratings(by_sex).eval(f"rating = {sign} * rating"))
    with warns("Ties at the median rating of .* hide a gap by sex.*To audit a threshold"):
        audit = fairsql.audit(con, "t", score="rating", sensitive="sex", higher_is_better=sign > 0)
    assert (audit.parity_gap, audit.four_fifths) == (0, "too few to tell")
    assert text(audit).count("hide a gap") == 1
    for limits in LIMITS:
        for gate in ("point", "interval"):
            (failure,) = failures(audit._outcomes, limits, gate)
            assert "If rows tied at the median count as selected" in failure
            assert "as in cutoff=" in failure


@pytest.mark.slow
def test_the_command_fails_and_its_advice_finds_the_gap(tmp_path, capsys):
    ratings(TWO_RATINGS).to_csv(tmp_path / "t.csv", index=False)
    command = ["audit", str(tmp_path / "t.csv"), "--sensitive", "sex", "--max-gap", "0.05"]
    for options, expected in [
        (["--score", "rating"], "name it, as in --cutoff "),
        (["--decision", "rating", "--selected", "5"], "The parity gap is 0.6, over --max-gap 0.05"),
    ]:
        with pytest.raises(SystemExit) as ended:
            main([*command, *options])
        assert ended.value.code == 1
        assert expected in text(capsys.readouterr().err)


def test_ties_that_the_groups_share_pass(con):
    store(con, "t", ratings({sex: {2: 1000, 4: 800, 5: 1200} for sex in "FM"}))
    audit = fairsql.audit(con, "t", score="rating", sensitive="sex")
    assert audit.four_fifths == "not below"
    assert not any(failures(audit._outcomes, limits) for limits in LIMITS)


def test_ties_may_hide_a_gap_in_one_slice_only(con):
    opposite = {"F": THREE_RATINGS["M"], "M": THREE_RATINGS["F"]}
    store(con, "t", pd.concat([ratings(THREE_RATINGS).assign(team="a"), ratings(opposite).assign(team="b")]))
    audit = fairsql.audit(con, "t", score="rating", sensitive="sex", by="team")
    assert "Ties at the median score hide a gap within 'a', 'b'." in audit.notes
    assert not failures(audit._outcomes, LIMITS[0])
    assert failures(audit.by["a"]._outcomes, LIMITS[0])
    assert (audit.four_fifths, audit.by["a"].four_fifths) == ("not below", "too few to tell")


def test_a_median_that_separates_nobody_passes_no_gate(con):
    low = ratings({"F": {1: 50}, "M": {2: 50}}).assign(team="low")
    store(con, "t", pd.concat([low, low.assign(team="high", rating=low.rating + 2)]))
    audit = fairsql.audit(con, "t", score="rating", sensitive="sex", by="team")
    assert "No rating is above the median" in failures(audit.by["low"]._outcomes, LIMITS[0])[0]
    assert "Every rating is above the median" in failures(audit.by["high"]._outcomes, LIMITS[1])[0]
    constant = fairsql.audit(con, store(con, "t", low.assign(rating=3)), score="rating", sensitive="sex")
    assert "No rating is above the median of 3" in failures(constant._outcomes, LIMITS[0])[0]


def test_beside_a_decision_the_gates_judge_the_decision(con):
    store(con, "t", ratings(THREE_RATINGS).eval("hired = rating == 5"))
    with warns("hide a gap"):
        audit = fairsql.audit(con, "t", score="rating", decision="hired", sensitive="sex")
    assert audit.four_fifths == "not below"
    assert not failures(audit._outcomes, LIMITS[0])
