import copy
import json
import os
import pickle
from contextlib import suppress

import duckdb
import pyarrow as pa
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import fairsql
from fairsql import FairSQLError, Model
from fairsql._model.format import document
from tests.compatibility.golden import cases
from tests.support.expect import may_warn
from tests.support.publishing import golden


@pytest.fixture(scope="module")
def people():
    with duckdb.connect() as con:
        cases.create_tables(con)
        yield con


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return tmp_path_factory.mktemp("models") / "model.json"


def content(name):
    return (cases.FOLDER / "v1" / f"{name}.json").read_bytes()


def id_of(parsed):
    return document._upgraded(document._with_infinities(parsed["model"]), parsed["version"]).rule.id


def forged(file, parsed):
    """With a checksum that matches, so that only validation stands in the way."""
    file.write_text(json.dumps(parsed | {"checksum": document.checksum(parsed["model"])}))
    return file


@pytest.mark.parametrize("name", cases.CASES)
def test_a_version_1_file_keeps_its_id_and_decisions(people, name):
    assert cases.decided(people, golden(name)) == cases.expected()[name]


@may_warn(
    "NULL or NaN score",
    "Ties in the score",
    "Too few rows for a cutoff",
    "blind model was built",
    "cv2nb leaves a gap",
    "Balancing has",
    "blind model leaves a gap",
    "The impact ratio is",
    "never seen",
)
@pytest.mark.slow_except("tie_break")
@pytest.mark.parametrize("name", cases.CASES)
def test_every_method_and_option_survives_saving(people, file, name):
    model = cases.CASES[name](people)
    model.save(file)
    loaded = Model.load(str(file))
    assert loaded == model
    assert (loaded.id, repr(loaded), loaded.sql("t", reasons=2)) == (model.id, repr(model), model.sql("t", reasons=2))


VALUES = {
    pa.string(): st.text(st.characters(codec="utf-8"), max_size=4),
    pa.float64(): st.floats(),
    pa.float32(): st.floats(width=32),
    pa.int64(): st.integers(-(2**52), 2**52),
    pa.bool_(): st.booleans(),
    pa.date32(): st.dates(),
    pa.timestamp("us"): st.datetimes(),
}


@st.composite
def tables(draw):
    def column(distinct):
        type_ = draw(st.sampled_from(list(VALUES)))
        values = draw(st.lists(st.none() | VALUES[type_], min_size=2, max_size=distinct, unique_by=repr))
        return pa.array([values[draw(st.integers(0, len(values) - 1))] for _ in range(24)], type_)

    return pa.table({"s": column(3), "a": column(6), "b": column(6), "y": [i % 3 == 0 for i in range(24)]})


@pytest.mark.filterwarnings("ignore::fairsql.FairSQLWarning")  # a random table may draw any of them
@pytest.mark.slow
@given(tables(), st.sampled_from(["affnb", "hffnb", "nb", "nbns"]), st.sampled_from([(), "a"]))
def test_any_model_survives_saving(people, file, table, method, categorical):
    people.register("drawn", table)
    try:
        model = fairsql.fit(people, "drawn", target="y", sensitive="s", method=method, categorical=categorical)
    except FairSQLError:
        assume(False)
    model.save(file)
    loaded = Model.load(file)
    assert (loaded, loaded.id, loaded.sql("t")) == (model, model.id, model.sql("t"))


def test_the_file_is_strict_readable_json(file):
    golden("awkward_types").save(file)
    text = file.read_text(encoding="utf-8")
    parsed = json.loads(text, parse_constant=pytest.fail)
    assert list(parsed) == ["format", "version", "id", "checksum", "model"]
    assert "größe" in text
    assert '{"infinity": -1}' in text
    assert json.dumps(parsed["model"]["rule"]["cards"][0]["points"][0]) in text


def test_layout_key_order_and_line_endings_are_not_damage(file, model):
    text = json.dumps(json.loads(content("affnb")), indent=4, sort_keys=True).replace("\n", "\r\n")
    file.write_bytes(text.encode("utf-8-sig"))
    assert Model.load(file) == model


@pytest.mark.slow
@settings(max_examples=300)
@given(st.sampled_from(list(cases.CASES)), st.floats(0, 1), st.integers(0, 30) | st.just(10**6), st.binary(max_size=3))
def test_any_damage_is_refused(file, name, where, removed, inserted):
    whole = content(name)
    at = int(where * len(whole))
    file.write_bytes(whole[:at] + inserted + whole[at + removed :])
    with suppress(ValueError):
        assume(json.loads(file.read_bytes()) != json.loads(whole))
    with pytest.raises(FairSQLError, match=r"model\.json"):
        Model.load(file)


def entries(value):
    """Every container in parsed JSON, with each of its keys; of a long array, only the ends."""
    keys = (
        value if isinstance(value, dict) else sorted({0, len(value) - 1}) if isinstance(value, list) and value else ()
    )
    for key in keys:
        yield value, key
        yield from entries(value[key])


ATTACK = "'); DROP TABLE people; --"
JUNK = [
    None,
    True,
    False,
    0,
    -1,
    2,
    0.5,
    2**31,
    10**30,
    1e300,
    {"infinity": 1},
    "",
    "text",
    "date",
    ATTACK,
    [],
    [[]],
    {},
]


@pytest.mark.slow
@settings(max_examples=200)
@given(st.sampled_from(list(cases.CASES)), st.randoms(use_true_random=True))
def test_a_forged_file_is_refused_or_is_a_model_that_works(people, file, name, random):
    parsed = json.loads(content(name))
    assert id_of(parsed) == parsed["id"]
    holder, key = random.choice(list(entries(parsed["model"])))
    if random.random() < 0.15:
        del holder[key]
    else:
        holder[key] = random.choice(JUNK)
    with suppress(Exception):
        parsed["id"] = id_of(parsed)
    try:
        model = Model.load(forged(file, parsed))
    except FairSQLError:
        return
    assert model.id in repr(model)
    assert model.groups.num_rows
    assert "points" in model.scorecard.column_names
    assert len(duckdb.extract_statements(model.sql("people", reasons=1))) == 1
    with suppress(FairSQLError):  # it may now name a column that the table lacks
        assert len(model.predict(people, "people", keep="id").fetchall()) == 440


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        (["rule", "cards", 0, "points", 0], [1], "points for each bin"),
        (["rule", "cards", 0, "points", 0, 0], 2**31, "32 bits"),
        (["rule", "cards", 0, "points", 0, 0], "1); DROP TABLE t; --", "Expected `int`"),
        (["rule", "cards", 0, "points", 0, 0], 12345, "its id"),
        (["rule", "cards", 0, "cut", "cutoff"], {"infinity": 1}, "whole number"),
        (["rule", "features", 0, "cuts"], [2, 1], "must rise"),
        (["rule", "features", 0, "cuts"], [1, 1], "must rise"),
        (["groups", 0, "selected"], 401, "within its rows"),
        (["rule", "features", 1, "values", 0], 1.5, "of its kind"),
        (["rule", "groups", "members", 0], ["m"], "twice"),
        (["privileged"], 2, "privileged"),
        (["settings", "rate"], [1, 0], "rate"),
        (["bin_rows", 0], [], "training counts"),
        (["sql"], "SELECT 1", "unknown field `sql`"),
    ],
)
def test_parts_that_do_not_fit_are_named(file, path, value, message):
    parsed = json.loads(content("affnb"))
    holder = parsed["model"]
    for key in path[:-1]:
        holder = holder[key]
    holder[path[-1]] = value
    with pytest.raises(FairSQLError, match=message):
        Model.load(forged(file, parsed))


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        (["rule", "features", 0, "aliases"], [[1.0, 43.5]], "an alias must be a rounding"),
        (["rule", "features", 1, "aliases"], [[0.1, 0.1]], "an alias must be a rounding"),
        (["rule", "score_aliases"], [[-446.0, -446.0]], "an alias must be a rounding"),
        (["no_evidence"], [{"column": "nothing"}], "those of a feature"),
        (["no_evidence"], [{"column": "age", "ranges": [[2, 1]]}], "start before it stops"),
        (["no_evidence"], [{"column": "job", "values": [1.5]}], "of its kind"),
        (["no_evidence"], [{"column": "age", "rows_out_of_range": -1}], "0 or more"),
        (["spans"], [{"column": "age", "low": 0, "high": 1, "slack": -1}], "finite range"),
    ],
)
def test_the_fields_of_format_3_are_checked(file, path, value, message):
    golden("affnb").save(file)
    parsed = json.loads(file.read_bytes())
    holder = parsed["model"]
    for key in path[:-1]:
        holder = holder[key]
    holder[path[-1]] = value
    with pytest.raises(FairSQLError, match=message):
        Model.load(forged(file, parsed))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b'"version": 1', b'"version": 99', "version 99.*Upgrade"),
        (b'"version": 1', b'"version": "1"', "no format version"),
        (b"fairsql-model", b"other", "not a fairsql model"),
        (b'"approved"', b'"accepted"', "changed after it was saved"),
        (b'"blind": false', b'"blind": true, "blind": false', "repeated"),
        (b'"rows": 400', b'"rows": NaN', "damaged"),
        (b'"clerk"', rb'"\ud800"', "damaged"),
        (b"{", b"[" * 100_000, "not valid JSON"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_edits_are_explained(file, old, new, message):
    file.write_bytes(content("affnb").replace(old, new, 1))
    with pytest.raises(FairSQLError, match=message):
        Model.load(file)


@pytest.mark.slow
def test_an_oversized_file_is_refused(tmp_path):
    path = tmp_path / "large.json"
    path.touch()
    os.truncate(path, document.MAX_BYTES + 1)
    with pytest.raises(FairSQLError, match="too large"):
        Model.load(path)


@pytest.mark.parametrize(
    ("start", "end", "message"),
    [
        ("[", "]", "not a fairsql model"),
        ('{"format": "fairsql-model", "version": 1, "model": [', "]}", "damaged"),
        ('{"format": "fairsql-model", "version": 99, "model": [', "]}", "Upgrade fairsql"),
        ("[", "", "not valid JSON|not a fairsql model"),
    ],
)
def test_a_large_file_that_is_no_model_is_refused_without_being_built(monkeypatch, start, end, message):
    monkeypatch.setattr(document.json, "loads", lambda *_, **__: pytest.fail("parsed in full"))
    with pytest.raises(FairSQLError, match=message):
        document.decode((start + "{}," * 1_500_000 + "1" + end).encode(), "It")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_large_model_loads(model, encoding):
    padded = content("affnb").decode() + " " * 5_000_000
    assert Model(document.decode(padded.encode(encoding), "It")) == model


def test_bad_paths_are_explained(tmp_path, model):
    for path in [tmp_path, tmp_path / "absent" / "model.json", None, 3, "", "a\0b"]:
        for action in (Model.load, model.save):
            with pytest.raises(FairSQLError, match=r"Cannot|path"):
                action(path)
    assert not list(tmp_path.iterdir())


def test_saving_keeps_a_link_and_permissions_and_leaves_nothing_else(tmp_path, model):
    real, link = tmp_path / "real.json", tmp_path / "link.json"
    real.write_text("old")
    real.chmod(0o640)
    link.symlink_to(real)
    with real.open() as reader:
        model.save(link)
        assert reader.read() == "old"
    assert link.is_symlink()
    assert Model.load(real) == model
    assert real.stat().st_mode & 0o777 == 0o640
    assert sorted(tmp_path.iterdir()) == [link, real]


def test_a_model_pickles_and_copies_as_its_json(model):
    assert pickle.loads(pickle.dumps(model)) == copy.copy(model) == copy.deepcopy(model) == model
    assert b"_records" not in pickle.dumps(model)
    with pytest.raises(AttributeError, match="immutable"):
        del model._fitted
    with pytest.raises(FairSQLError, match=r"Model\.load"):
        Model("model.json")
