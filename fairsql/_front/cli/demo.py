"""A tour on the packaged example."""

from fairsql._front import api
from fairsql._front.cli.databases import connected
from fairsql._front.cli.terminal import print_out, table_as_text

_DASHBOARD = """\
SELECT sex, count(*) AS people,
       round(avg((income = '>50K')::INT), 3) AS labelled_high,
       round(avg(fair_decision::INT), 3) AS selected
FROM decisions GROUP BY sex ORDER BY sex"""


def demo() -> None:
    """Take a tour on the Adult census example. It fits, publishes a view and compares methods, in memory."""
    with connected(None) as con:
        api.load_example(con, "adult")
        _step("1. Fit on 48,842 people of the 1994 US census", 'model = fairsql.fit(con, "adult")')
        model = api.fit(con, "adult")
        print_out(model)

        _step("2. Publish the decisions as a plain SQL view", 'model.create_view(con, "adult", "decisions")')
        model.create_view(con, "adult", "decisions")
        first_rows = con.table("decisions").select("age, sex, education, COLUMNS('^fair_')").limit(3)
        print_out(table_as_text(first_rows.to_arrow_table()))

        _step("3. Query the view, as a BI tool would", _DASHBOARD)
        print_out(table_as_text(con.sql(_DASHBOARD).to_arrow_table()))

        _step("4. Compare the methods on held-out rows", 'fairsql.compare(con, "adult")')
        print_out(api.compare(con, "adult"))
    print_out("\nNext, on your own data: fairsql fit applicants.csv -o model.json")


def _step(title: str, code: str) -> None:
    print_out("\n".join(["", title, "=" * len(title), *(f"    {line}" for line in code.splitlines()), ""]))
