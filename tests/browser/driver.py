"""Start a server, and use the app as a person would."""

import os
import socket
import subprocess
import time
from contextlib import contextmanager

from playwright.sync_api import expect


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def serve(command, port_flag, cwd, **environment):
    port = free_port()
    process = subprocess.Popen(
        [*command, port_flag, str(port)], cwd=cwd, env={**os.environ, **environment}
    )
    try:
        for _ in range(3000):
            assert process.poll() is None, "the server stopped"
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.02)
        yield f"http://127.0.0.1:{port}"
    finally:
        process.kill()
        process.wait()


def settle(page):
    """Wait until the script has run, and check that it showed no traceback or fault."""
    page.wait_for_selector(
        '[data-testid="stMain"] [data-testid="stElementContainer"]', state="attached"
    )
    page.wait_for_timeout(300)
    page.wait_for_selector('[data-testid="stApp"][data-test-script-state="notRunning"]')
    expect(page.get_by_test_id("stSkeleton")).to_have_count(0, timeout=90_000)
    assert page.get_by_test_id("stException").count() == 0
    assert page.get_by_text("a fault in milviz").count() == 0


def chart(page, key):
    """The drawn chart that ``show_figure`` gave this key."""
    found = page.locator(f".st-key-{key} .js-plotly-plot")
    expect(found.locator(".main-svg").first).to_be_visible()
    return found


def select(page, key, option):
    """Choose in the select box that has this key."""
    box = page.locator(f".st-key-{key}").get_by_role("combobox")
    box.click()
    box.fill(option)
    page.get_by_role("option", name=option).first.click()
    settle(page)
