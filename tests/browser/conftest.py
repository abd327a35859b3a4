"""A real server and Chromium. The server is the wheel, installed and started in another folder."""

import subprocess
import sys
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from benchmarks.serving import chromium, serve
from milviz.runtime.paths import ROOT

expect.set_options(timeout=90_000)


@pytest.fixture(scope="session")
def browser(needs_chromium):
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """The folder that holds the installed wheel, with the wheel itself beside it."""
    folder = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    [wheel] = folder.glob("*.whl")
    install = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", wheel]
    subprocess.run([*install, "--target", folder / "site"], check=True, capture_output=True)
    return folder / "site"


@pytest.fixture(scope="session")
def launch(browser, installed):
    """Start the installed ``milviz`` command: ``with launch(*arguments) as address``."""
    command = [sys.executable, installed / "bin" / "milviz", "--no-browser"]

    @contextmanager
    def start(*arguments):
        words = [*command, *arguments, "--port"]
        with serve(words, installed.parent, PYTHONPATH=str(installed)) as (address, _):
            yield address

    return start


@pytest.fixture(scope="session")
def server(launch):
    with launch() as address:
        yield address


@pytest.fixture
def page(browser, server):
    """A new visitor's 1280×720 tab: ``page.goto("/data")``. It may contact no other host."""
    context = browser.new_context(base_url=server, viewport={"width": 1280, "height": 720})
    context.set_default_timeout(90_000)
    requests = []
    context.on("request", lambda request: requests.append(request.url))
    yield context.new_page()
    context.close()
    assert not [url for url in requests if url.startswith("http") and "//127.0.0.1:" not in url]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """One worker takes all browser tests, so the wheel is built and its kernels compiled once."""
    for item in items:
        if "installed" in item.fixturenames:
            item.add_marker(pytest.mark.xdist_group("browser"))
