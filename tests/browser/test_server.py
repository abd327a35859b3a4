"""The promises of docs/hosting.md, under a plain ``streamlit run``."""

import sys
import time

import pytest
from playwright.sync_api import expect

from benchmarks.serving import serve
from milviz.runtime.paths import ROOT
from tests.browser.driver import settle
from tests.browser.test_upload import TABLE, drop

# Streamlit's own command, in a process that notes each spilled upload and each file that it frees.
WATCHED = """
import os, pathlib, tempfile, weakref
from milviz.io.files import File

marks, of_bytes = pathlib.Path(os.environ["MARKS"]), File.of_bytes
tempfile.SpooledTemporaryFile.rollover = lambda self: (marks / "spilled").touch()


def watched(name, content):
    file = of_bytes(name, content)
    weakref.finalize(file, (marks / f"freed {name}").touch)
    return file


File.of_bytes = watched
from streamlit.web.cli import main
main()
"""
LARGE = (TABLE + TABLE.partition("\n")[2] * 2000).encode()


@pytest.fixture(scope="module")
def watched(browser, tmp_path_factory):
    marks = tmp_path_factory.mktemp("marks")
    flags = ["--server.headless=true", "--server.disconnectedSessionTTL=2"]
    command = [sys.executable, "-c", WATCHED, "run", "app.py", "--server.address=127.0.0.1", *flags]
    limits = {"MILVIZ_KEPT_MB": "1", "MILVIZ_MAX_UPLOAD_MB": "3"}
    with serve([*command, "--server.port"], ROOT, MARKS=str(marks), **limits) as (address, _):
        yield address, marks


def data_page(context, address):
    page = context.new_page()
    page.set_default_timeout(90_000)
    page.goto(f"{address}/data")
    settle(page)
    return page


def test_an_upload_stays_off_the_disk_and_is_freed_with_no_next_visitor(browser, watched):
    address, marks = watched
    assert len(LARGE) > 2**20
    with browser.new_context() as context:
        page = data_page(context, address)
        drop(page, "large.csv", LARGE)
        expect(page.get_by_text("Loaded large.csv")).to_be_visible()
        settle(page)
        assert list(marks.iterdir()) == []
    deadline = time.monotonic() + 60
    while not (marks / "freed large.csv").exists():
        assert time.monotonic() < deadline
        time.sleep(0.2)


def test_the_server_itself_refuses_an_upload_over_the_limit(browser, watched):
    with browser.new_context() as context:
        page = data_page(context, watched[0])
        with page.expect_request("**/upload_file/**") as sent:
            drop(page, "cells.csv", TABLE.encode())
        file = {"name": "a.csv", "mimeType": "text/csv", "buffer": bytes(4 * 2**20 - 2**10)}
        headers = {"X-Xsrftoken": sent.value.headers["x-xsrftoken"]}
        answer = context.request.put(sent.value.url, headers=headers, multipart={"file": file})
        assert answer.status == 413


def test_each_tab_reloads_to_its_own_file(browser, watched):
    with browser.new_context() as context:
        first, second = (data_page(context, watched[0]) for _ in range(2))
        drop(first, "cells.csv", TABLE.encode())
        expect(first.get_by_text("Loaded cells.csv")).to_be_visible()
        settle(first)
        drop(second, "model.pkl", b"\x80\x04N.")
        expect(second.get_by_text("model.pkl is a pickle")).to_be_visible()
        settle(second)
        for page, text in ((first, "Loaded cells.csv"), (second, "model.pkl is a pickle")):
            page.reload()
            expect(page.get_by_text(text)).to_be_visible()
            settle(page)
