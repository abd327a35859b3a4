"""The app in Chromium, beside a bare Streamlit page: launching, and changing a control."""

import statistics
import tempfile
import time
from collections.abc import Iterator

from playwright.sync_api import Browser

from benchmarks.measuring import print_table, seconds, verdict
from benchmarks.serving import BARE, MILVIZ, chromium, serve

_LAUNCHES, _CHANGES = 5, 15
_FIGURE = ".js-plotly-plot .main-svg"
# From a click on the switch until the script has finished and the last chart has been drawn.
_TIME_A_CHANGE = """async () => {
    const charts = () => [...document.querySelectorAll(".js-plotly-plot")];
    const before = charts().map(chart => chart._fullData), start = performance.now();
    document.querySelector("[data-testid=stCheckbox] input").click();
    const frame = () => new Promise(requestAnimationFrame);
    const done = () =>
        document.querySelector("[data-test-script-state=notRunning]") &&
        charts().length === before.length &&
        charts().every(chart => chart._fullData && !before.includes(chart._fullData));
    while (!done()) await frame();
    await frame();
    return (performance.now() - start) / 1000;
}"""


def main() -> None:
    with chromium() as browser:
        print_table(("work", "bare page", "milviz", "ratio", "target"), _rows(browser))


def _rows(browser: Browser) -> Iterator[tuple[str, ...]]:
    bare = _median_launch(browser, BARE, "/")
    for path in ("/", "/data", "/dissimilarity"):
        yield _row(
            f"launch to first figure, `{path}`", bare, _median_launch(browser, MILVIZ, path), 2
        )
    for path in ("/", "/dissimilarity"):
        with tempfile.TemporaryDirectory() as empty:
            taken = _launch(browser, MILVIZ, path, NUMBA_CACHE_DIR=empty)
        yield (
            f"very first launch, `{path}`",
            seconds(bare),
            seconds(taken),
            f"{taken / bare:.1f}×",
            "",
        )
    bare = _change(browser, BARE, "/")
    yield _row(
        "a switch on Dissimilarity, seen before",
        bare,
        _change(browser, MILVIZ, "/dissimilarity"),
        2.5,
    )
    # With room for one result only, everything is computed and drawn anew.
    anew = _change(browser, MILVIZ, "/dissimilarity", MILVIZ_CACHE_MB="0.001")
    yield _row("the same, with nothing cached", bare, anew, 2.5)


def _row(work: str, bare: float, ours: float, target: float) -> tuple[str, ...]:
    held = verdict(f"≤ {target}×", ours <= target * bare)
    return work, seconds(bare), seconds(ours), f"{ours / bare:.1f}×", held


def _median_launch(browser: Browser, command: list[str], path: str) -> float:
    return statistics.median(_launch(browser, command, path) for _ in range(_LAUNCHES))


def _launch(browser: Browser, command: list[str], path: str, **variables: str) -> float:
    with browser.new_context() as context:
        page = context.new_page()
        start = time.perf_counter()
        with serve(command, None, **variables) as (address, _):
            page.goto(address + path)
            page.wait_for_function(f"document.querySelector('{_FIGURE}')", timeout=120_000)
            return time.perf_counter() - start


def _change(browser: Browser, command: list[str], path: str, **variables: str) -> float:
    with serve(command, None, **variables) as (address, _), browser.new_context() as context:
        page = context.new_page()
        page.goto(address + path)
        page.wait_for_selector(_FIGURE, timeout=120_000)
        page.wait_for_timeout(5000)
        times = []
        for _ in range(_CHANGES):
            times.append(float(page.evaluate(_TIME_A_CHANGE)))
            page.wait_for_timeout(500)
    return statistics.median(times)
