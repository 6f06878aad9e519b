"""--inferred in a shell."""

import pyarrow.parquet as pq

from tests.support.probabilities import decisions_table

RACE = "--inferred race=white,black,hispanic"


def test_an_audit_gates_each_attribute_and_slice(run):
    pq.write_table(decisions_table(6000, [0.6, 0.35, 0.58]), "t.parquet")
    audit = f"audit t.parquet --decision approved {RACE}"
    assert run(f"{audit} --min-impact-ratio 0.4 --json").json["groups"][1]["weighted_ratio"] > 0.7
    done = run(f"{audit} --sensitive sex --by region --min-impact-ratio 0.7 --json", code=1)
    assert list(done.json["marginals"]) == ["sex", "race"]
    assert len(done.json["problems"]) == 3
    assert all("estimated impact ratio by race" in problem for problem in done.json["problems"])
    assert "--inferred race=" in run("audit t.parquet --decision approved --inferred white,black", code=2).err
