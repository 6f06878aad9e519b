"""What users keep: model files, pickles and a registry table."""

import base64
import pickle

import duckdb

import fairsql
from tests.compatibility.golden import cases


def connect():
    """A connection that has every table of the golden cases."""
    con = duckdb.connect(config={"threads": 1})
    cases.create_tables(con)
    cases.create_tables_of_format_2(con)
    return con


def path_of(name):
    """The file of a golden model, such as `v2/places`. The first release's names have no folder."""
    return cases.FOLDER / (f"{name}.json" if "/" in name else f"v1/{name}.json")


def loaded(name):
    return fairsql.Model.load(path_of(name))


def rounded(values):
    """The last digits of a logarithm differ between machines."""
    return [float(f"{value:.9g}") if isinstance(value, float) else value for value in values]


def facts(model):
    tables = {"scorecard": model.scorecard, "groups": model.groups}
    return {
        **{name: getattr(model, name) for name in ("id", "method", "target", "favorable", "sensitive", "features")},
        **{
            name: {column: rounded(values) for column, values in table.to_pydict().items()}
            for name, table in tables.items()
        },
    }


def listed(registry):
    """The registry's list, with times in seconds since 1970."""
    table = registry.list()
    seconds = table["added_at"].cast("timestamp[s]").cast("int64").to_pylist()
    return table.drop_columns("added_at").to_pydict() | {"added_at": seconds}


def restore(con, stored):
    con.execute(stored["create"])
    for row in stored["rows"]:
        con.execute(f"INSERT INTO fairsql_models VALUES ({', '.join('?' * len(row))})", row)


def observe_models():
    """Write the golden files that are missing, and return what each one holds and decides."""
    observed = {}
    with connect() as con:
        for case, make in cases.CASES_OF_FORMAT_2.items():
            name = f"v2/{case}"
            if not path_of(name).exists():
                path_of(name).parent.mkdir(exist_ok=True)
                make(con).save(path_of(name))
            observed[name] = {"facts": facts(loaded(name)), "decided": cases.decided(con, loaded(name), "applicants")}
    return observed


def observe_pickles():
    names = ("v2/blind_ratio", "v2/calibrate")
    return {name: base64.b64encode(pickle.dumps(loaded(name), 4)).decode() for name in names}


def observe_registry():
    added = [("loans", "v2/special"), ("loans", "v2/blind"), ("O'Brien's", "v2/calibrate_unlabelled")]
    with duckdb.connect() as con:
        con.execute("SET TimeZone = 'UTC'")
        registry = fairsql.Registry(con)
        versions = [[name, registry.add(name, loaded(case)), case] for name, case in added]
        [(create,)] = con.sql("SELECT sql FROM duckdb_tables() WHERE table_name = 'fairsql_models'").fetchall()
        rows = con.sql("SELECT COLUMNS(*)::VARCHAR FROM fairsql_models").fetchall()
        return {"duckdb": {"create": create, "rows": rows, "versions": versions, "list": listed(registry)}}
