import json
import shlex
import shutil
from dataclasses import dataclass

import duckdb
import pytest

import fairsql
from fairsql._front.cli import main
from tests.support.paths import ADULT


@dataclass
class Done:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out, parse_constant=lambda word: pytest.fail(f"{word} is not JSON"))


@pytest.fixture(scope="session")
def prepared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cli")
    with duckdb.connect(folder / "hr.duckdb") as con:
        con.execute(
            "CREATE TABLE applicants AS SELECT row_number() OVER () AS id, age, education, hours_per_week, race, sex, "
            "income FROM (FROM read_parquet(?) LIMIT 3000)",
            [ADULT],
        )
        people = con.table("applicants")
        people.write_csv(str(folder / "applicants.csv"))
        people.select("* EXCLUDE (income)").write_csv(str(folder / "new.csv"))
        people.select("*, age + hours_per_week / 7 AS p").write_csv(str(folder / "scored.csv"))
        fairsql.fit(con, "applicants").save(folder / "model.json")
    return folder


@pytest.fixture
def run(prepared, tmp_path, monkeypatch, capsys):
    """Run a command line beside applicants.csv, new.csv, scored.csv, model.json and hr.duckdb."""
    monkeypatch.chdir(shutil.copytree(prepared, tmp_path / "work"))

    def run(line, code=0):
        with pytest.raises(SystemExit) as ended:
            main(shlex.split(line))
        done = Done(ended.value.code, *capsys.readouterr())
        assert done.code == code, done.err
        assert "Unexpected" not in done.err
        return done

    return run
