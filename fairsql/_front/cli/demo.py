"""A tour on the packaged example."""

from fairsql._front import api
from fairsql._front.api import load_example
from fairsql._front.cli.databases import connected
from fairsql._front.cli.terminal import grid, say

_DASHBOARD = """\
SELECT sex, count(*) AS people,
       round(avg((income = '>50K')::INT), 3) AS labelled_high,
       round(avg(fair_decision::INT), 3) AS selected
FROM decisions GROUP BY sex ORDER BY sex"""


def demo() -> None:
    """Take a tour on the Adult census example. It fits, publishes a view and compares methods, in memory."""
    with connected(None) as con:
        load_example(con, "adult")
        _step("1. Fit on 48,842 people of the 1994 US census", 'model = fairsql.fit(con, "adult")')
        model = api.fit(con, "adult")
        say(model)

        _step("2. Publish the decisions as a plain SQL view", 'model.create_view(con, "adult", "decisions")')
        model.create_view(con, "adult", "decisions")
        say(grid(con.table("decisions").select("age, sex, education, COLUMNS('^fair_')").limit(3).to_arrow_table()))

        _step("3. Query the view, as a BI tool would", _DASHBOARD)
        say(grid(con.sql(_DASHBOARD).to_arrow_table()))

        _step("4. Compare the methods on held-out rows", 'fairsql.compare(con, "adult")')
        say(api.compare(con, "adult"))
    say("\nNext, on your own data: fairsql fit applicants.csv -o model.json")


def _step(title: str, code: str) -> None:
    say("\n".join(["", title, "=" * len(title), *(f"    {line}" for line in code.splitlines()), ""]))
