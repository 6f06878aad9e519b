"""How results print in a terminal and in a notebook."""

from xml.etree import ElementTree

import numpy as np
import pytest

import fairsql
from fairsql._front.summaries import display
from fairsql._front.summaries.display import escaped, figure
from tests.support.expect import text, warns
from tests.support.fitting import put


def test_the_summary_has_a_line_for_each_group(adult_model):
    assert f"fairsql model {adult_model.id}: affnb, fitted on 48,842 rows of adult" in str(adult_model)
    assert "race (named as protected)" in text(adult_model)
    for group in adult_model.groups.to_pylist():
        line = "{sex} {rows:,} {base_rate:.3f} {selection_rate:.3f} {cutoff}".format(**group)
        assert line in text(adult_model)


def test_a_tables_text_stays_text_in_a_terminal_and_a_notebook(con, t):
    names = ["<script>alert(1)</script>", "[bold]\x1b[2J\u202e"]
    put(con, {"<b>&": t["x0"], "sex": np.where(t["sex"] == "F", *names), "y": t["y"]})
    with warns("Ties") as caught:
        model = fairsql.fit(con, "t")
    assert "[bold]\\x1b[2J\\u202e" in str(model)
    assert not {"\x1b", "\u202e"} & set(str(model) + str(caught[0].message) + model._repr_html_())
    page = ElementTree.fromstring(model._repr_html_())
    assert {names[0], "<b>&"} <= {cell.text for cell in page.iter("td")}
    assert page.find(".//script") is None


def test_escaping_and_figures():
    assert escaped(escaped("a\u202e\n\x9bé")) == "a\\u202e\\n\\x9bé"
    assert escaped("a\r\nb", keep_lines=True) == "a\\r\nb"
    assert [figure(-0.0004), figure(-0.0), figure(-0.0006), figure(-1e-9, ".0%")] == ["0.000", "0.000", "-0.001", "0%"]


@pytest.mark.slow
def test_a_notebook_shows_charts_if_it_can(adult, adult_model, monkeypatch):
    adult.execute("CREATE TABLE older AS SELECT * REPLACE (age + 10 AS age) FROM adult")
    results = {
        "age": adult_model,
        "Female": adult_model.audit(adult, "adult"),
        "PSI": adult_model.check(adult, "older"),
    }
    for label, result in results.items():
        page = ElementTree.fromstring(result._repr_html_())
        assert page.find("table") is not None
        assert label in [part.text for part in page.iterfind(".//{*}svg//{*}text")]
    monkeypatch.setattr(display, "find_spec", lambda name: None)
    assert "<svg" not in adult_model._repr_html_()
