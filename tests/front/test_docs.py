"""The examples in the README and the docs run, and print what the page shows."""

import re

import pytest

from tests.support.expect import may_warn
from tests.support.pages import run_page
from tests.support.paths import ROOT

# The warehouse page needs servers, so the engine tests run it.
PAGES = [page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))] if page.name != "warehouses.md"]


@may_warn("Ties in the score", "that no labelled row has", "nearly spell out a group")
@pytest.mark.slow_except("api.md", "model-file.md", "paper.md", "performance.md")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    run_page(page, capsys, {})


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_lead_to_files_and_headings():
    pages = [ROOT / "README.md", *ROOT.glob("docs/**/*.md"), *ROOT.glob("sql/*.md"), *ROOT.glob("examples/*/*.md")]
    broken = []
    for page in pages:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []


@pytest.mark.parametrize(("code", "shown"), [("1 + 1", "2"), ("print(3)", "2"), ("print(2)", "")])
def test_a_page_fails_unless_its_example_prints_what_it_shows(tmp_path, capsys, code, shown):
    page = tmp_path / "page.md"
    page.write_text(f"```python\n{code}\n```\n\n```text\n{shown}\n```\n")
    with pytest.raises(AssertionError):
        run_page(page, capsys, {})
