"""Model files, pickles and registries that a release wrote mean what they meant."""

import base64
import json
import pickle

import pytest

import fairsql
from tests.compatibility.golden import cases
from tests.compatibility.models import connect, facts, listed, loaded, path_of, restore
from tests.compatibility.recordings import broken, recorded

pytestmark = pytest.mark.filterwarnings("ignore::fairsql.FairSQLWarning")


@pytest.fixture(scope="module")
def people():
    with connect() as con:
        yield con


def changed_decisions(con, name, model):
    """How the model's decisions and statuses differ from those of the golden model `name` at its release."""
    if name in cases.CASES:
        return broken(cases.expected()[name], cases.decided(con, model))
    promised = dict(entry.values for entry in recorded("models"))[name]
    return broken(promised["decided"], cases.decided(con, model, "applicants"))


@pytest.mark.parametrize(("name", "promised"), recorded("models"))
def test_a_golden_model_loads_and_decides_as_it_did(people, name, promised):
    model = loaded(name)
    assert broken(promised["facts"], facts(model)) == []
    assert changed_decisions(people, name, model) == []


@pytest.mark.parametrize(("name", "promised"), recorded("models"))
def test_a_golden_model_survives_being_saved_again(people, tmp_path, name, promised):
    loaded(name).save(tmp_path / "model.json")
    model = fairsql.Model.load(tmp_path / "model.json")
    assert broken(promised["facts"], facts(model)) == []
    assert str(model) == str(loaded(name))
    assert {model} == {loaded(name)}


@pytest.mark.parametrize("name", ["pooled_groups", "v2/pooled_groups"])
def test_a_golden_model_prints_the_notes_in_its_file(name):
    stored = json.loads(path_of(name).read_text(encoding="utf-8"))["model"]
    notes = stored["warnings"] if name in cases.CASES else [note["text"] for note in stored["notes"]]
    printed = " ".join(str(loaded(name)).split())
    assert notes
    assert [note for note in notes if note not in printed] == []


def test_the_golden_models_show_every_status():
    statuses = "".join(entry.values[1].get("decided", {}).get("statuses", "") for entry in recorded("models"))
    assert set(statuses) >= set(".GPVSMR")


@pytest.mark.parametrize(("name", "pickled"), recorded("pickles"))
def test_a_pickle_loads(people, name, pickled):
    model = pickle.loads(base64.b64decode(pickled))
    assert model == loaded(name)
    assert changed_decisions(people, name, model) == []


@pytest.mark.parametrize(("engine", "stored"), recorded("registry"))
def test_a_registry_lists_gets_and_grows(con, engine, stored):
    restore(con, stored)
    registry = fairsql.Registry(con)
    assert broken(stored["list"], listed(registry), engine) == []
    assert registry.get("loans") == registry.get("loans", 2)

    assert registry.add("loans", loaded("afflr")) == 3
    assert registry.add("new", loaded("nb")) == 1
    assert registry.get("loans") == loaded("afflr")
    assert registry.list().num_rows == len(stored["rows"]) + 2
    for name, version, case in stored["versions"]:
        assert registry.get(name, version) == loaded(case)
        assert registry.find(loaded(case).id) == loaded(case)
