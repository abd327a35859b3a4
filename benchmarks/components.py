"""Principal components while reading: time and memory on a folder of slides, and the AUC kept."""

import os
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import h5py
import numpy as np

import milviz
from benchmarks.large_data import FOLDER, PRODUCTS, boot_bags
from benchmarks.measuring import in_turns, print_table, process_peak_megabytes, seconds

SLIDES, TILES, FEATURES, COMPONENTS = 200, 5000, 1024, 64
_DIRECTIONS, _WITNESSES, _SEEDS = 40, 100, 3


def main() -> None:
    with tempfile.TemporaryDirectory() as temporary:
        few, many = Path(temporary, "few"), Path(temporary, "many")
        write_slides(few)
        _link(few, many, 10)
        print_table(("reading the files", "`load`", "ratio"), [_time_row(few)])
        headings = ("slides", "files", "components", "peak after `load`", "after `attention`")
        rows = (_in_new_process(_memory_row, *each) for each in ((few, True), (many, False)))
        print_table(headings, rows)
    if not FOLDER.is_dir():
        print(f"The AUCs need Fashion-MNIST in {FOLDER}, or in $FASHION_MNIST.\n")
        return
    print_table(("witnesses", "all features", f"{COMPONENTS} components"), _auc_rows())


def write_slides(folder: Path) -> None:
    """Noise around a few wide directions. In every other slide, 2% of the tiles lie apart."""
    folder.mkdir()
    random = np.random.default_rng(0)
    mixing = random.standard_normal((_DIRECTIONS, FEATURES), np.float32) / 10
    for number in range(SLIDES):
        hidden = random.standard_normal((TILES, _DIRECTIONS), np.float32)
        hidden[: _WITNESSES * (number % 2), :4] += 3
        with h5py.File(folder / f"slide{number}.h5", "w") as file:
            file["features"] = hidden @ mixing + random.random((TILES, FEATURES), np.float32)
            file["coords"] = 256 * np.column_stack(np.divmod(np.arange(TILES), 50))
    _write_labels(folder, SLIDES)


def _link(source: Path, folder: Path, times: int) -> None:
    """The same slides again under other names, which takes no room on the disk."""
    folder.mkdir()
    for number in range(times * SLIDES):
        os.link(source / f"slide{number % SLIDES}.h5", folder / f"slide{number}.h5")
    _write_labels(folder, times * SLIDES)


def _write_labels(folder: Path, count: int) -> None:
    rows = "".join(f"slide{number},{number % 2}\n" for number in range(count))
    (folder / "labels.csv").write_text(f"slide_id,label\n{rows}")


def _time_row(folder: Path) -> tuple[str, ...]:
    def read() -> None:
        for path in folder.glob("*.h5"):
            with h5py.File(path) as file:
                file["features"][()], file["coords"][()]

    (plain, _), (ours, _) = in_turns(read, lambda: milviz.load(folder, components=COMPONENTS))
    return seconds(plain), seconds(ours), f"{ours / plain:.1f}×"


def _in_new_process(work: Callable[..., Any], *arguments: object) -> Any:
    with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
        return fresh.submit(work, *arguments).result()


def _memory_row(folder: Path, validates: bool) -> tuple[str, ...]:
    bags = milviz.load(folder, components=COMPONENTS)
    sizes = 4 * bags.n_instances * FEATURES / 1e6, bags.instances.nbytes / 1e6
    row = f"{len(bags):,}", *(f"{each:,.0f} MB" for each in (*sizes, process_peak_megabytes()))
    if not validates:
        return *row, ""
    # Each running fold holds 32 numbers an instance.
    auc = milviz.evaluate(bags, "attention", repeats=1, folds=5, n_jobs=2).auc
    return *row, f"{process_peak_megabytes():,.0f} MB (AUC {auc:.2f})"


def _auc_rows() -> Iterator[tuple[str, ...]]:
    """Five folds of ``attention`` on the large-bag data, for each seed."""
    for product in PRODUCTS:
        aucs = []
        for seed in range(_SEEDS):
            with tempfile.TemporaryDirectory() as folder:
                whole, path = boot_bags(seed=seed, product=product), Path(folder, "bags.npz")
                whole.replace(thumbnails=None).save(path)
                both = whole, milviz.load(path, components=COMPONENTS)
            aucs.append([milviz.evaluate(b, "attention", repeats=1, folds=5).auc for b in both])
        yield product, *(", ".join(f"{auc:.3f}" for auc in each) for each in np.transpose(aucs))
