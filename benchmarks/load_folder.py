"""A folder of slides in the app: the time of each page in turn, and the server's peak memory."""

import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import h5py
import numpy as np

from benchmarks.measuring import print_table, process_peak_megabytes, seconds
from benchmarks.serving import MILVIZ, chromium, serve

SLIDES, TILES, FEATURES = 500, 2000, 512
# Each address, and words that are there once its work is done.
_WALK = {
    "/data": "Show the Python",
    "/data?view=health": "Show the Python",
    "/dissimilarity": "exact pairs is",
    "/classify": "Folds and scores",
    "/instances": "most typical members",
    "/instances?view=telling": "Click one to open its bag",
}


def write_folder(folder: Path) -> None:
    random = np.random.default_rng(0)
    for number in range(SLIDES):
        with h5py.File(folder / f"slide{number}.h5", "w") as file:
            file["features"] = random.random((TILES, FEATURES), np.float32)
            file["coords"] = 256 * np.column_stack(np.divmod(np.arange(TILES), 50))
    rows = "".join(f"slide{number},{number % 2}\n" for number in range(SLIDES))
    (folder / "labels.csv").write_text(f"slide_id,label\n{rows}")


def _rows(folder: str) -> Iterator[tuple[str, ...]]:
    data = 4 * SLIDES * TILES * FEATURES / 1e6
    with chromium() as browser, serve([*MILVIZ[:3], folder, *MILVIZ[3:]]) as (address, server):
        page = browser.new_page(base_url=address)
        for path, words in _WALK.items():
            start = time.perf_counter()
            page.goto(path)
            done, consent = page.get_by_text(words), page.get_by_role("button", name="Run it")
            done.or_(consent).first.wait_for(timeout=600_000)
            if consent.count():
                consent.click()
                done.wait_for(timeout=600_000)
            taken, peak = time.perf_counter() - start, process_peak_megabytes(server)
            yield f"`{path}`", seconds(taken), f"{peak:,.0f} MB", f"{peak / data:.2f}×"


def main() -> None:
    if sys.platform != "linux":
        print("Another process's peak memory can be read only on Linux.\n")
        return
    with tempfile.TemporaryDirectory() as folder:
        write_folder(Path(folder))
        print_table(("page", "time", "server's peak memory so far", "of the data"), _rows(folder))
