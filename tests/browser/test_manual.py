"""``make docs``, on the installed wheel and outside the checkout.

The build runs each tutorial, whose hidden assertions check the conclusions of its prose.
"""

import inspect
import os
import pkgutil
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from milviz.cli import COMMANDS
from milviz.io.features.pretrained.models import is_installed
from milviz.runtime.paths import ROOT
from tests.release.test_documented import NAMES
from tests.test_docs import PAGES

TUTORIALS = sorted((ROOT / "docs" / "tutorials").glob("*.py"))
PACKAGES = "datasets dissimilarity classifiers retrieval plots report lessons"


@pytest.fixture(scope="module")
def site(installed, tmp_path_factory):
    if not is_installed() and os.environ.get("CI") != "true":
        pytest.skip("install milviz[pretrained], with make pretrained")
    folder = tmp_path_factory.mktemp("manual")
    for name in ("docs", "data"):
        shutil.copytree(ROOT / name, folder / name)
    for name in ("Makefile", "README.md", "CHANGELOG.md", "LICENSE"):
        shutil.copy(ROOT / name, folder)
    variables = {"PYTHONPATH": str(installed), "MILVIZ_FEATURE_CACHE": str(folder / ".features")}
    make = ["make", "docs", f"BIN={Path(sys.executable).parent}"]
    make += ["--old-file=.venv/dev.installed", "--old-file=pretrained"]  # Install nothing.
    run = subprocess.run(make, cwd=folder, env=os.environ | variables, capture_output=True)
    assert run.returncode == 0, (run.stdout + run.stderr).decode()
    assert f"from {installed}" in run.stdout.decode()
    return folder / "build" / "site"


def reference(site):
    pages = (site / "build" / "reference").glob("*.html")
    return "".join(page.read_text(encoding="utf-8") for page in pages)


def test_the_reference_has_every_public_name_and_command(site):
    modules = ["milviz", *(f"milviz.{package}" for package in PACKAGES.split())]
    names = {f"{each}.{name}" for each in modules for name in pkgutil.resolve_name(each).__all__}
    names |= {f"milviz.{name}" for name in NAMES}
    for page in PAGES:
        names |= set(re.findall(r"`(milviz\.[\w.]+)[`(]", page.read_text(encoding="utf-8")))
    html = reference(site)
    entries = re.findall(r'"py (?:class|function|method)">\s*<dt [^>]*id="([\w.]+)"', html)
    shown = list(map(pkgutil.resolve_name, entries))
    missing = [
        name
        for name in sorted(names)
        if inspect.isclass(found := pkgutil.resolve_name(name)) or inspect.isroutine(found)
        if found not in shown
    ]
    assert not missing
    assert all(f"usage: milviz {command} " in html for command in COMMANDS)


@pytest.mark.parametrize("script", TUTORIALS, ids=lambda script: script.stem)
def test_a_tutorial_shows_its_figures_with_no_network(site, browser, script):
    figures = len(re.findall(r"^milviz\.plots\.", script.read_text(encoding="utf-8"), re.MULTILINE))
    with browser.new_context(offline=True) as context:
        page, faults = context.new_page(), []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("requestfailed", lambda request: faults.append(request.url))
        page.goto((site / "build" / "tutorials" / f"{script.stem}.html").as_uri())
        expect(page.locator(".js-plotly-plot:has(.main-svg)")).to_have_count(figures)
        assert "assert " not in page.inner_text("article")
    assert figures and not faults
    [download] = site.glob(f"_downloads/*/{script.name}")
    assert "assert " not in download.read_text(encoding="utf-8")
