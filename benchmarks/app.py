"""The app in Chromium, beside a bare Streamlit page: launching, and changing a control."""

import statistics
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle

from playwright.sync_api import Browser, Page

from benchmarks.measuring import print_table, seconds
from benchmarks.serving import BARE, MILVIZ, chromium, serve
from milviz.ui.navigation import PAGE_TITLES

_LAUNCHES = 3
_FIGURE = ".js-plotly-plot .main-svg, .riddle"
# The landing page's pictures are in a shadow root, into which querySelector does not look.
_HAS_FIGURE = f"""[document, ...[...document.querySelectorAll(".st-key-riddle *")]
    .map(each => each.shadowRoot)].some(root => root?.querySelector("{_FIGURE}"))"""
_AT_REST = "[data-test-script-state=notRunning]"
# From a click until that many charts have been drawn anew, and the page has what is awaited.
_TIME_A_CLICK = """async (target, [redrawn, awaited]) => {
    const charts = () => [...document.querySelectorAll(".js-plotly-plot")].map(c => c._fullData);
    const before = charts(), start = performance.now();
    target.click();
    const frame = () => new Promise(requestAnimationFrame);
    const done = () =>
        document.querySelector(awaited) &&
        charts().filter(data => data && !before.includes(data)).length >= redrawn;
    while (!done()) {
        if (performance.now() - start > 60000) throw new Error("The charts did not change.");
        await frame();
    }
    await frame();
    return (performance.now() - start) / 1000;
}"""
_FIRST_CURVES = "Classify: change the measure, first curves"
_ALL_REPEATS = "Classify: change the measure, all repeats"
# Page, control's key, charts that follow it, and the options that it goes through, each once.
_CONTROLS = {
    "Data: highlight a bag": ("/data", "highlight", 1, range(1, 9)),
    "Dissimilarity: choose a bag": ("/dissimilarity", "first", 2, (0, 1, 2, 3, 5, 6, 7)),
    "Dissimilarity: change the measure": ("/dissimilarity", "measure", 3, (0, *range(2, 9))),
    _FIRST_CURVES: ("/classify", "measure", 1, (0, 2, 3, 4, 5)),
    _ALL_REPEATS: ("/classify", "measure", 1, (0, 2, 3, 4, 5)),
}


def main() -> None:
    with chromium() as browser:
        print_table(("work", "bare page", "milviz", "ratio"), _rows(browser))


def _rows(browser: Browser) -> Iterator[tuple[str, ...]]:
    paths = ["/", *(f"/{name}" for name in PAGE_TITLES if name != "home")]
    launches = [(BARE, "/"), *((MILVIZ, path) for path in paths)]
    rounds = [[_launch(browser, *each) for each in launches] for _ in range(_LAUNCHES)]
    bare, *ours = map(statistics.median, zip(*rounds, strict=True))
    for path, taken in zip(paths, ours, strict=True):
        yield _row(f"launch to first figure, `{path}`", bare, taken)
    for path in ("/", "/dissimilarity"):
        with tempfile.TemporaryDirectory() as empty:
            taken = _launch(browser, MILVIZ, path, NUMBA_CACHE_DIR=empty)
        yield _row(f"very first launch, `{path}`", bare, taken)
    with _visit(browser, BARE, "/") as bare_page:
        seeds = cycle([*range(1, 9), 0])
        for title, (path, key, redrawn, options) in _CONTROLS.items():
            # The two pages take turns, which evens out the machine's drift.
            times, awaited = [], _FIGURE if title == _FIRST_CURVES else _AT_REST
            for _ in range(_LAUNCHES):
                with _visit(browser, MILVIZ, path) as page:
                    times += [
                        (
                            _choose(bare_page, "seed", next(seeds), 1),
                            _choose(page, key, at, redrawn, awaited),
                        )
                        for at in options
                    ]
            bare, taken = map(statistics.median, zip(*times, strict=True))
            yield _row(title, bare, taken)


def _row(work: str, bare: float, ours: float) -> tuple[str, ...]:
    return work, seconds(bare), seconds(ours), f"{ours / bare:.1f}×"


def _launch(browser: Browser, command: list[str], path: str, **variables: str) -> float:
    with browser.new_context() as context:
        page = context.new_page()
        start = time.perf_counter()
        with serve(command, None, **variables) as (address, _):
            page.goto(address + path)
            page.wait_for_function(_HAS_FIGURE, timeout=120_000)
            return time.perf_counter() - start


@contextmanager
def _visit(browser: Browser, command: list[str], path: str) -> Iterator[Page]:
    with serve(command) as (address, _), browser.new_context() as context:
        page = context.new_page()
        page.goto(address + path)
        page.wait_for_selector(_FIGURE, timeout=120_000)
        page.wait_for_timeout(5000)
        yield page


def _choose(page: Page, key: str, place: int, redrawn: int, awaited: str = _AT_REST) -> float:
    """The seconds that choosing a select box's option takes to show."""
    page.locator(f".st-key-{key}").get_by_role("combobox").click()
    page.wait_for_timeout(400)
    taken = float(page.get_by_role("option").nth(place).evaluate(_TIME_A_CLICK, [redrawn, awaited]))
    page.wait_for_timeout(400)
    page.wait_for_selector(_AT_REST)
    page.wait_for_timeout(400)
    return taken
