"""The comparisons report what is broken, and let additions pass."""

from copy import deepcopy

import pyarrow as pa
import pytest

from tests.compatibility.command_line import keys
from tests.compatibility.csv_cases import described
from tests.compatibility.library import arguments, columns
from tests.compatibility.recordings import broken, recorded
from tests.compatibility.rows import outline


def released(con, table, *, score, folds=5): ...


BROKEN_CALLS = {
    "folds is gone": lambda con, table, *, score: None,
    "table is gone": lambda con, source, *, score, folds=5: None,
    "default was '5' and is '3'": lambda con, table, *, score, folds=3: None,
    "position was 0 and is 1": lambda table, con, *, score, folds=5: None,
    "table/kind was": lambda con, *, table, score, folds=5: None,
    "folds is now required": lambda con, table, *, score, folds: None,
    "seed is now required": lambda con, table, *, score, seed, folds=5: None,
    "score is gone": lambda con, table, **options: None,
}


@pytest.mark.parametrize(("problem", "function"), BROKEN_CALLS.items(), ids=BROKEN_CALLS)
def test_a_changed_signature_is_reported(problem, function):
    assert problem in "\n".join(broken(arguments(released), arguments(function)))


def test_new_and_newly_optional_arguments_pass():
    assert broken(arguments(released), arguments(lambda con, table, *, seed=0, folds=5, score=None: None)) == []


def test_columns_may_be_added_but_not_lost_or_retyped():
    promised = columns(pa.table({"rows": [1]}))
    assert broken(promised, columns(pa.table({"new": ["a"], "rows": pa.array([1], "int32")}))) == []
    assert broken(promised, columns(pa.table({"count": [1]}))) == ["/rows is gone"]
    assert broken(promised, columns(pa.table({"rows": [1.0]}))) == ["/rows was 'integer' and is 'float'"]


def test_json_keys_may_be_added_but_not_lost_or_retyped():
    promised = keys({"groups": [{"rows": 1}], "gap": None})
    assert broken(promised, keys({"groups": [{"rows": 2.5, "new": 1}], "gap": 0.1})) == []
    assert broken(promised, keys({"groups": [{"rows": "1"}]})) == ["/groups/list/rows/number is gone", "/gap is gone"]


@pytest.mark.parametrize(
    "query",
    [
        "FROM (VALUES (1, 'x'), (1, 'x'), (2, NULL)) t(a, B)",
        "FROM (VALUES (1::BIGINT, 'x'), (1, 'x'), (2, NULL)) t(a, b)",
        "FROM (VALUES (1, 'x'), (1, 'x'), (2, '')) t(a, b)",
        "FROM (VALUES (1, 'x'), (2, NULL)) t(a, b)",
        "FROM (VALUES (2, NULL), (1, 'x'), (1, 'x')) t(a, b)",
        "SELECT *, NULL AS c FROM (VALUES (1, 'x'), (1, 'x'), (2, NULL)) t(a, b)",
    ],
    ids=["name", "type", "value", "lost row", "order", "extra column"],
)
def test_any_change_to_a_files_table_is_reported(con, query):
    promised = described(con.sql("FROM (VALUES (1, 'x'), (1, 'x'), (2, NULL)) t(a, b)"))
    assert broken(promised, described(con.sql(query)))


CARD = pa.table({"sex": ["F", "M"], "feature": ["age", "age"], "points": [3, 4]})


@pytest.mark.parametrize(
    ("changed", "problems"),
    [
        (CARD.slice(0, 1), [" lost the row ['M', 'age']"]),
        (CARD.set_column(0, "sex", pa.nulls(2)), [" lost the row ['F', 'age']", " lost the row ['M', 'age']"]),
        (CARD.set_column(2, "points", pa.array([5, 6])), []),
        (pa.concat_tables([CARD, pa.table({"sex": ["X"], "feature": ["age"], "points": [1]})]), []),
    ],
    ids=["a row is lost", "the groups are lost", "other figures", "another row"],
)
def test_lost_rows_are_reported(changed, problems):
    assert broken(outline(CARD, "sex", "feature"), outline(changed, "sex", "feature")) == problems


def test_a_new_column_passes_only_at_the_end():
    woe = pa.array([0.1, 0.2])
    assert broken(outline(CARD, "sex"), outline(CARD.append_column("woe", woe), "sex")) == []
    assert broken(outline(CARD, "sex"), outline(CARD.add_column(2, "woe", woe), "sex"))


def entries(value):
    """Every key at any depth, with the mapping that holds it."""
    for key, item in list(value.items()):
        yield value, key
        if isinstance(item, dict):
            yield from entries(item)


@pytest.mark.slow_except("rows", "flags", "registry")
@pytest.mark.parametrize("kind", ["library", "rows", "flags", "runs", "models", "registry", "csv_imports", "csv_paths"])
def test_losing_or_changing_any_recorded_fact_is_reported(kind):
    for _, promised in (entry.values for entry in recorded(kind)):
        found = deepcopy(promised)
        for holder, key in entries(found):
            kept = holder.pop(key)
            assert broken(promised, found)
            holder[key] = ["something else"]
            assert broken(promised, found) or kept == {}
            holder[key] = kept
        assert broken(promised, found | {"added": 1}) == []
