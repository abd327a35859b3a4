"""``milviz.neighbourhoods`` on a million cells. Each case has a process of its own."""

import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np

import milviz
from benchmarks.measuring import print_table, process_peak_megabytes, seconds

CELLS, FEATURES, TYPES = 1_000_000, 20, 15


def measure(n_bags: int, of: str | None) -> tuple[str, str]:
    random = np.random.default_rng(0)
    bags = milviz.Bags.from_instances(
        random.normal(size=(CELLS, FEATURES)),
        np.full(n_bags, CELLS // n_bags),
        coordinates=random.uniform(0, 5000, (CELLS, 2)),
        instance_metadata={"phenotype": random.choice([f"t{n}" for n in range(TYPES)], CELLS)},
    )
    start = time.process_time()
    milviz.neighbourhoods(bags, 10, of)
    return seconds(time.process_time() - start), f"{process_peak_megabytes():,.0f} MB"


def main() -> None:
    cases = [(n_bags, of) for n_bags in (1, 1000) for of in ("phenotype", None)]
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        rows = (
            (f"{n:,}", f"{TYPES} types" if of else f"{FEATURES} features", *result)
            for n, of in cases
            for result in [pool.submit(measure, n, of).result()]
        )
        print_table(("images", "neighbourhoods of", "CPU time", "peak of the process"), rows)
