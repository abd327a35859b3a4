"""Time ``milviz.load`` against ``pandas.read_csv`` on a million rows, both on one thread.

    python -m benchmarks.load_csv [--rows N]

The exit status is 1 if milviz takes more than twice as long on any of the files.
"""

import argparse
import tempfile
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import milviz
from milviz.datasets import DataNote

FEATURES, BAG_SIZE, REPEATS, TARGET = 10, 100, 5, 2


def make_table(rows: int) -> pd.DataFrame:
    bags = np.arange(rows) // BAG_SIZE
    values = np.random.default_rng(0).normal(size=(FEATURES, rows)).round(6)
    features = {f"f{number + 1}": column for number, column in enumerate(values)}
    return pd.DataFrame({"bag": [f"bag{bag}" for bag in bags], "label": bags % 2, **features})


def seconds(work: Callable[[], object]) -> float:
    """Processor time, which other work on the machine disturbs less than it does the clock."""
    start = time.process_time()
    work()
    return time.process_time() - start


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    table = make_table(parser.parse_args().rows)
    # pandas is told each file's dialect, and milviz has to find it.
    files: dict[str, tuple[pd.DataFrame, dict[str, Any]]] = {
        "Plain": (table, {}),
        "Rows shuffled": (table.sample(frac=1, random_state=0), {}),
        "No header": (table, {"header": None}),
        "Semicolons and decimal commas": (table, {"sep": ";", "decimal": ","}),
    }
    warnings.simplefilter("ignore", DataNote)
    print("| File | `pandas.read_csv` | `milviz.load` | Ratio |\n|---|---|---|---|")
    ratios = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        for name, (rows, dialect) in files.items():
            rows.to_csv(path, index=False, **dialect)
            assert milviz.load(path).instances.shape == (len(table), FEATURES)
            readers = partial(pd.read_csv, path, **dialect), partial(milviz.load, path)
            # In turns, so that a change in the machine's load meets both.
            times = [[seconds(reader) for reader in readers] for _ in range(REPEATS)]
            theirs, ours = np.median(times, axis=0)
            ratios.append(ours / theirs)
            print(f"| {name} | {theirs:.2f} s | {ours:.2f} s | {ratios[-1]:.2f} |", flush=True)
    return int(max(ratios) > TARGET)


if __name__ == "__main__":
    raise SystemExit(main())
