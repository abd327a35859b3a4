"""Servers on 127.0.0.1, and a Chromium to visit them with."""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

MILVIZ = [sys.executable, "-m", "milviz", "--no-browser", "--port"]
BARE = [
    *(sys.executable, "-m", "streamlit", "run", str(Path(__file__).with_name("bare_page.py"))),
    *(
        "--server.address=127.0.0.1",
        "--server.headless=true",
        "--logger.level=error",
        "--server.port",
    ),
]
# The shell is Chromium without a window's own parts, and opens a page in half the CPU time.
_BROWSERS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome", "chrome")


def find_chromium() -> str | None:
    return next(filter(None, map(shutil.which, _BROWSERS)), None)


@contextmanager
def chromium() -> Iterator[Browser]:
    if (path := find_chromium()) is None:
        raise SystemExit("This needs Chromium on PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@contextmanager
def serve(
    command: list[str], cwd: Path | None = None, **variables: str
) -> Iterator[tuple[str, int]]:
    """Run ``command`` with a free port after it. Once it listens: its address and process id."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    process = subprocess.Popen(
        [*command, str(port)], cwd=cwd, env={**os.environ, **variables}, stdout=subprocess.DEVNULL
    )
    try:
        deadline = time.monotonic() + 120
        while not _listens(port):
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"No server came up from {command}.")
            time.sleep(0.01)
        yield f"http://127.0.0.1:{port}", process.pid
    finally:
        process.kill()
        process.wait()


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
