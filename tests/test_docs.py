"""The manual's examples run, and its links lead somewhere."""

import re

import pytest

from milviz.bags.targets import TARGETS
from milviz.plots.classification.views import VIEWS
from milviz.runtime.paths import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("d*/*.md"))]


def scripts(page):
    return re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


def named(page):
    return str(page.relative_to(ROOT))


@pytest.mark.parametrize("page", [page for page in PAGES if scripts(page)], ids=named)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for table in (TARGETS, VIEWS):
        # The example of a new target adds a row to each, which is taken out again afterwards.
        monkeypatch.setitem(table, "order", None)
    variables = {"__name__": "__main__"}
    for script in scripts(page):
        exec(script, variables)
    assert "milviz" in variables


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", each.lower()).replace(" ", "-") for each in headings}


@pytest.mark.parametrize("page", PAGES, ids=named)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text(encoding="utf-8"))
    for path, anchor in links:
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"
